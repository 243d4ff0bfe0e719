"""Hypothesis tries a saved example first, so one that is committed is a case of its test."""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.weakening.harness.rules import asking


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    kept = {(path.partition("/examples/")[2], change.head.state(path)) for path in paths}
    for path in paths:
        if change.base.tree.entry(path) and (path.partition("/examples/")[2], change.base.state(path)) not in kept:
            yield asking(change, "examples", path, "a saved Hypothesis example is gone")
