"""The failures that users see."""


class Problem(Exception):
    """freezegate could not judge. The message names the cause and the fix; the exit code is 2."""


class Invalid(Problem):
    """A file cannot be understood. A check turns this into a finding when the patch brought the file."""
