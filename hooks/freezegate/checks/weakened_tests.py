"""Every check is kept, or a reviewer has seen it.

This module only picks the parts of the rule that a change could break, so that other changes import none of them.
"""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.weakening import data, harness


def check(change: Change) -> Iterator[Finding]:
    yield from data.findings(change)
    yield from harness.findings(change)
