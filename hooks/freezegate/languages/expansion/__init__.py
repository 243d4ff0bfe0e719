"""Reading a test as the checks that it makes: running it on symbols, with the test side's own code written out.

`Names`, `Calls`, `Expressions` and `Expansion` are the layers of one interpreter, each built on the one before.
"""
