"""The values that checks read and return."""
