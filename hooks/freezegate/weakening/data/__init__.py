"""What tests read and are compared with: data, snapshots, feature files and doctests."""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding


def findings(change: Change) -> Iterator[Finding]:
    yield from ()
