"""The harness: runner settings, coverage floors, and the recipes that lead to a test command."""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding


def findings(change: Change) -> Iterator[Finding]:
    yield from ()
