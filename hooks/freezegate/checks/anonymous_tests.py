"""Every test has a row in the ledger or a line in the baseline."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from freezegate.change.borrowers import borrowers
from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, ERROR, WARNING, Finding
from freezegate.change.snapshot import Snapshot
from freezegate.change.unlisted import has_test, ids_in, is_overlooked
from freezegate.checks import SYNC
from freezegate.checks.lane_ledger import invalid
from freezegate.errors import Invalid
from freezegate.languages.python.conventions import DJANGO_FILES, PROJECT_FILES
from freezegate.languages.python.folders import folder_of
from freezegate.languages.python.settings import CONFIG_FILES
from freezegate.ledger import baseline, names
from freezegate.text import count, quote, some

UNREADABLE_FIX = "correct the file; if its syntax is only newer, run freezegate on a newer Python"
LAYOUT_FILES = {*CONFIG_FILES, *PROJECT_FILES, *DJANGO_FILES}


def check(change: Change) -> Iterator[Finding]:
    base, head = change.base, change.head
    if head.ledger_error:
        yield from invalid(head, head.outline.problems)
        return
    with_examples = filter(head.layout.shows_examples, change.paths)
    suspects = [names.doctests_of(path) for path in with_examples if not base.layout.shows_examples(path)]
    for path in change.test_files:
        try:
            suspects += _new_tests(change, path)
        except Invalid as error:
            yield Finding("unreadable-test-file", APPROVAL, path, str(error), UNREADABLE_FIX, path)
    if change.whole or _collects_otherwise(change):
        suspects += (test_id for test_id in change.suite.ids if test_id not in change.suite.repeats)
        yield from _unreadable(change)
    else:
        suspects += (test_id for path in borrowers(change) for test_id in ids_in(head, path))
        suspects += _delisted(change)
    overlooked = []
    for test_id in _without_repeats(head, [one for one in dict.fromkeys(suspects) if not head.is_listed(one)]):
        if is_overlooked(base, test_id):
            overlooked.append(test_id)
        else:
            message = "has no lane: it is in neither the ledger nor the baseline"
            yield Finding("anonymous-test", ERROR, test_id, message, SYNC, names.file_of(test_id), lambda _: "")
    if overlooked and change.whole:
        message = f"lacks {count(len(overlooked), 'test')} that the target has already: {some(overlooked)}"
        yield Finding("baseline-behind", WARNING, head.baseline_path, message, SYNC, head.baseline_path)


def _new_tests(change: Change, path: str) -> list[str]:
    change.head.check_syntax(path, change.base)
    known = change.base.tests_in(path) if change.base.layout.holds_tests(path) else {}
    return [test_id for test_id in change.head.collect(path) if test_id not in known]


def _unreadable(change: Change) -> Iterator[Finding]:
    head = change.head
    for path, why in change.suite.unreadable.items():
        if path not in change.paths and baseline.line_for(path) not in head.baseline:
            fix = f"{UNREADABLE_FIX}; if it is no test, add the line {quote(path)} to {head.baseline_path}"
            level = WARNING if is_overlooked(change.base, path) else ERROR
            yield Finding("unreadable-test-file", level, path, why, fix, path)


def _collects_otherwise(change: Change) -> bool:
    """Wider settings, or a new project, make tests of files that did not change."""
    folders = {folder_of(path) for path in change.paths if path.rpartition("/")[2] in LAYOUT_FILES}
    return any(change.base.layout.reach(folder) != change.head.layout.reach(folder) for folder in folders)


def _without_repeats(head: Snapshot, ids: list[str]) -> list[str]:
    if not any(map(names.is_python, ids)):
        return ids
    from freezegate.languages.python.collect import repeats

    covered = repeats(filter(None, map(head.python_test, ids)), head.modules)
    return [test_id for test_id in ids if test_id not in covered]


def _delisted(change: Change) -> Iterable[str]:
    """The tests that are still there though their row or line is gone."""
    base, head = change.base, change.head
    gone = base.baseline - head.baseline if change.baseline_changed else set()
    if change.ledger_changed and not base.ledger_error:
        before, after = change.edited_rows
        gone |= before.keys() - after.keys()
    if not all(names.is_python(name) or base.test(name) for name in gone):
        return change.suite.ids
    return [test_id for test_id in sorted(map(names.without_parameters, gone)) if has_test(head, test_id)]
