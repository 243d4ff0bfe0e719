"""Every test has a row in the ledger or a line in the baseline."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, ERROR, Finding
from freezegate.checks.lane_ledger import invalid
from freezegate.errors import Invalid
from freezegate.ledger import baseline, names
from freezegate.text import quote

FIX = "freezegate lane add --new"
UNREADABLE_FIX = "correct the file; if its syntax is only newer, run freezegate on a newer Python"


def check(change: Change) -> Iterator[Finding]:
    head = change.head
    if head.ledger_error:
        yield from invalid(change, head.outline.problems)
        return
    suspects: list[str] = []
    for path in change.test_files:
        try:
            suspects += _new_tests(change, path)
        except Invalid as error:
            yield Finding("unreadable-test-file", APPROVAL, path, str(error), UNREADABLE_FIX, path)
    if change.whole or _collects_otherwise(change):
        suspects += change.suite.ids
        for path, why in change.suite.unreadable.items():
            if path not in change.paths and baseline.line_for(path) not in head.baseline:
                fix = f"{UNREADABLE_FIX}; if it is no test, add the line {quote(path)} to {head.baseline_path}"
                yield Finding("unreadable-test-file", ERROR, path, why, fix, path)
    elif change.ledger_changed or change.baseline_changed:
        suspects += _delisted(change)
    for test_id in dict.fromkeys(suspects):
        if not head.is_listed(test_id):
            message = "has no lane: it is in neither the ledger nor the baseline"
            yield Finding("anonymous-test", ERROR, test_id, message, FIX, names.file_of(test_id), lambda _: "")


def _new_tests(change: Change, path: str) -> list[str]:
    module = change.head.modules.get(path)
    if module is None:
        return []
    module.parse_what_differs(change.base.modules.readable(path))
    known = change.base.tests_in(path)
    return [test_id for test_id in change.head.collect(path) if test_id not in known]


def _collects_otherwise(change: Change) -> bool:
    """Wider settings make tests of files that did not change."""
    if not any("/" not in path and path.endswith((".toml", ".ini", ".cfg")) for path in change.paths):
        return False
    return change.base.layout.settings_for("").reach != change.head.layout.settings_for("").reach


def _delisted(change: Change) -> Iterable[str]:
    """The tests that are still there though their row or line is gone."""
    base, head = change.base, change.head
    gone = base.baseline - head.baseline if change.baseline_changed else set()
    if change.ledger_changed and not base.ledger_error:
        gone |= base.rows.keys() - head.rows.keys()
    if not all(map(names.is_python, gone)):
        return change.suite.ids
    files = {names.file_of(name) for name in gone}
    wanted = {names.without_parameters(name) for name in gone}
    tests = (i for path in sorted(files) if head.layout.holds_tests(path) for i in head.tests_in(path))
    return [test_id for test_id in tests if test_id in wanted]
