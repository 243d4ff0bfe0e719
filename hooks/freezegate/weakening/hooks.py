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


def findings(change: Change, causes: dict[str, list[str]]) -> Iterator[Finding]:
    """For each file that may act around tests, `causes` has the changed files that bear on it."""
    for path, changed in causes.items():
        if fate := _fate(path, change.base.python, change.head.python):
            for cause in changed:
                message = fate.message if cause == path else f"{fate.message}, in {path}"
                yield levels.finding(change, fate.kind, cause, cause, message)._replace(details=fate.details)


def _fate(path: str, base: Python, head: Python) -> levels.Fate | None:
    try:
        before, after = _acts(path, base, base), _acts(path, head, base)
    except (Invalid, RecursionError) as error:
        return levels.Fate(levels.LOST, f"cannot be compared: {error}")
    added = next((act for key, act in after.items() if key not in before and not act.may_come), None)
    removed = next((act for key, act in before.items() if key not in after and not act.may_go), None)
    if not added and not removed:
        return None
    details = shown.lines(str(removed or "(none)"), str(added or "(none)"))
    return levels.Fate(levels.LOST, "changes what happens around existing tests", details)


def _acts(path: str, side: Python, base: Python) -> dict[tuple[str, int], Act]:
    """A conftest that cannot be parsed has a finding of its own."""
    if not side.modules.readable(path):
        return {}
    return {(act.where, act.value.shape): act for act in Hooks(path, side, base).acts()}
