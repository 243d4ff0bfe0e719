"""One module for each command, with `run(args) -> exit code`. The modules without `run` are parts of those."""
