"""One module for each kind of finding. Each has `findings(change, paths)`."""

from __future__ import annotations

from collections.abc import Callable

from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, Finding
from freezegate.change.snapshot import Snapshot


def asking(
    change: Change, rule: str, path: str, message: str, value: Callable[[Snapshot], str] | None = None
) -> Finding:
    """A file's change needs approval, which is for the whole file unless `value` picks a part."""
    return Finding(rule, APPROVAL, path, message, change.undo(path), path, value)
