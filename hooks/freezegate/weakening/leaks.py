"""New code of the test side that leaves something behind for other tests."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.errors import Invalid
from freezegate.languages.python.leaks import new_leak
from freezegate.weakening import levels

MANY = 50  # files, past which another core reads them


def started(change: Change, paths: list[str]) -> Callable[[], list[Finding]]:
    """The function that gives the findings."""
    if len(paths) < MANY:
        return lambda: list(findings(change, paths))
    from freezegate import parallel

    return parallel.meanwhile(lambda: list(findings(change, paths)), change.base.tree.repo.refresh)


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    for path in paths:
        try:
            leak = new_leak(path, change.base.python, change.head.python)
        except (Invalid, RecursionError) as error:
            leak = f"cannot be told: {error}" if _parses(change, path) else None
        if leak and change.head.python.may_be_loaded(path):
            found = levels.finding(change, levels.LOST, path, path, "does something that other tests will meet")
            yield found._replace(details=("was: (none)", f"now: {leak[:110]}"))


def _parses(change: Change, path: str) -> bool:
    """A test file that does not has a finding for that, and no test can import any other."""
    try:
        change.head.check_syntax(path, change.base)
    except Invalid:
        return False
    return True
