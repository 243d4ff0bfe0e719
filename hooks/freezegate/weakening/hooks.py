"""Code that runs for other tests than its own: conftests, plugins, and whatever patches the product for good."""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.errors import Invalid
from freezegate.languages.expansion import shown
from freezegate.languages.python import leaks
from freezegate.languages.python.hooks import Act, Hooks
from freezegate.languages.python.language import Python
from freezegate.weakening import levels


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    for path in paths:
        try:
            lines = _first_change(change, path)
        except (Invalid, RecursionError) as error:
            lines = (f"cannot be compared: {error}",)
        if lines:
            message = "changes what happens around existing tests"
            yield levels.finding(change, levels.LOST, path, path, message)._replace(details=lines)


def _first_change(change: Change, path: str) -> tuple[str, ...]:
    base, head = change.base.python, change.head.python
    if path not in change.test_files or _names_plugins(path, head):
        before, after = _acts(path, base, base), _acts(path, head, base)
        added = next((act for key, act in after.items() if key not in before and not act.may_come), None)
        removed = next((act for key, act in before.items() if key not in after and not act.may_go), None)
        if added or removed:
            return shown.lines(str(removed or "(none)"), str(added or "(none)"))
    leak = leaks.new_leak(path, base, head)
    return shown.lines("(none)", leak) if leak else ()


def _names_plugins(path: str, side: Python) -> bool:
    module = side.modules.readable(path)
    return bool(module and "pytest_plugins" in module.top.names)


def _acts(path: str, side: Python, base: Python) -> dict[tuple[str, int], Act]:
    """A conftest that cannot be parsed has a finding of its own."""
    if not side.modules.readable(path):
        return {}
    return {(act.where, act.value.shape): act for act in Hooks(path, side, base).acts()}
