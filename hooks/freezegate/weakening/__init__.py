"""The rules of the `weakened-tests` check. Each is a function whose name is the rule's and whose docstring says it."""
