"""Code that runs for other tests than its own: conftests, plugins, and whatever patches the product for good."""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.errors import Invalid
from freezegate.languages.expansion import shown
from freezegate.languages.python import hooks
from freezegate.weakening import levels


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    for path in paths:
        try:
            lines = _first_change(change, path)
        except (Invalid, RecursionError) as error:
            lines = (str(error),) if path.endswith("conftest.py") and change.head.modules.readable(path) else ()
        if lines:
            message = "changes what happens around existing tests"
            yield levels.finding(change, levels.LOST, path, path, message)._replace(details=lines)


def _first_change(change: Change, path: str) -> tuple[str, ...]:
    base, head = change.base.python, change.head.python
    if not hooks.may_differ(path, base, head):
        return ()
    try:
        before = hooks.acts(path, base, base)
    except Invalid:
        before = {}
    after = hooks.acts(path, head, base)
    added = next((act for key, act in after.items() if key not in before and not act.may_come), None)
    removed = next((act for key, act in before.items() if key not in after and not act.may_go), None)
    if not added and not removed:
        return ()
    return shown.lines(*(act.text() if act else "(none)" for act in (removed, added)))
