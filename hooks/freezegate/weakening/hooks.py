"""Conftests, plugins and shared helpers: only what is known to be harmless may change in what they do around tests."""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.errors import Invalid
from freezegate.languages.expansion import shown
from freezegate.languages.python.hooks import Act, Hooks
from freezegate.languages.python.language import Python
from freezegate.weakening import levels


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    base, head = change.base.python, change.head.python
    for path in paths:
        try:
            before, after = _acts(path, base, base), _acts(path, head, base)
        except (Invalid, RecursionError) as error:
            yield levels.finding(change, levels.LOST, path, path, f"cannot be compared: {error}")
            continue
        added = next((act for key, act in after.items() if key not in before and not act.may_come), None)
        removed = next((act for key, act in before.items() if key not in after and not act.may_go), None)
        if added or removed:
            found = levels.finding(change, levels.LOST, path, path, "changes what happens around existing tests")
            yield found._replace(details=shown.lines(str(removed or "(none)"), str(added or "(none)")))


def _acts(path: str, side: Python, base: Python) -> dict[tuple[str, int], Act]:
    """A conftest that cannot be parsed has a finding of its own."""
    if not side.modules.readable(path):
        return {}
    return {(act.where, act.value.shape): act for act in Hooks(path, side, base).acts()}
