"""The rule for the settings of other languages' runners."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages import language_of
from freezegate.text import digest, some
from freezegate.weakening.harness import names
from freezegate.weakening.harness.files import Files
from freezegate.weakening.harness.rules import asking
from freezegate.weakening.harness.runners import Runners, of
from freezegate.weakening.harness.terms import Terms, exact, loss


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    """`paths` are the files of settings that changed. They matter only above tests that stay."""
    files = change.base.tree.files()
    for path in paths:
        language = names.settings_language(path)
        tests = tests_below(change, names.project_folder(path), language, files)
        if tests and (message := _weaker(change, of(language), path, tests)):
            value = partial(_value, of(language), path, tests)
            yield asking(change, "settings", path, message, value)


def tests_below(change: Change, folder: str, language: str, files: Iterable[str]) -> list[str]:
    """Those of the target's files that hold tests, and stay."""
    below = (one for one in files if one.startswith(folder) and language_of(one) == language)
    return [one for one in below if change.head.tree.entry(one) and change.base.layout.holds_tests(one)]


def _weaker(change: Change, runners: Runners, path: str, tests: list[str]) -> str | None:
    if why := loss(terms_of(runners, change.base, path), terms_of(runners, change.head, path)):
        return f"the tests now run {why}"
    missed = picked(runners, change.base, tests) - picked(runners, change.head, tests)
    return f"the tests now run without {some(sorted(missed))}" if missed else None


def terms_of(runners: Runners, side: Snapshot, path: str) -> Terms:
    try:
        return runners.settings(side, path)
    except Invalid as error:
        return exact(f"settings that cannot be read ({error}; {Files(side).short_id(path)})")


def picked(runners: Runners, side: Snapshot, tests: list[str]) -> set[str]:
    try:
        return {test for test in tests if runners.picks(side, test)}
    except Invalid:
        return set()


def _value(runners: Runners, path: str, tests: list[str], side: Snapshot) -> str:
    """So that an approval survives harmless edits of the same file."""
    return digest(sorted(terms_of(runners, side, path)), sorted(set(tests) - picked(runners, side, tests)))
