"""The one rule of `weakened-tests`: every check is kept, or a reviewer has seen it."""
