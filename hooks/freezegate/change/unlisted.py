"""Tests with no row and no baseline line that are not the patch's fault.

A target has such tests when freezegate has learned to read more than it could at adoption.
"""

from __future__ import annotations

from collections.abc import Iterable

from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.ledger import names


def ids_in(snapshot: Snapshot, path: str) -> list[str]:
    """The tests that the runners take from a file."""
    tests = list(snapshot.tests_in(path)) if snapshot.layout.holds_tests(path) else []
    return [*tests, names.doctests_of(path)] if snapshot.layout.shows_examples(path) else tests


def has_test(snapshot: Snapshot, test_id: str) -> bool:
    path = names.file_of(test_id)
    if names.is_doctests(test_id) and snapshot.layout.shows_examples(path):
        return True
    return snapshot.layout.holds_tests(path) and test_id in snapshot.tests_in(path)


def is_overlooked(target: Snapshot, name: str) -> bool:
    """Whether the target has this test, or this test file that cannot be read, and does not list it."""
    if target.ledger_error or target.is_listed(name):
        return False
    if "::" in name:
        return has_test(target, name)
    try:
        if target.layout.holds_tests(name):
            target.collect(name)
    except Invalid:
        return True
    return False


def overlooked_in(target: Snapshot, paths: Iterable[str]) -> list[str]:
    return [test_id for path in paths for test_id in ids_in(target, path) if is_overlooked(target, test_id)]
