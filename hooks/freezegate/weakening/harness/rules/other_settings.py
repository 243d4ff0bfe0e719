"""The rule for the settings of other languages' runners, and for their tests that move."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages import language_of
from freezegate.ledger import names as test_names
from freezegate.text import digest, some
from freezegate.weakening.harness import names
from freezegate.weakening.harness.files import Files
from freezegate.weakening.harness.rules import asking
from freezegate.weakening.harness.runners import Runners, of
from freezegate.weakening.harness.terms import Terms, exact, loss
from freezegate.weakening.place import Place


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    """`paths` are the files of settings that changed. They matter only above tests that stay."""
    files = change.base.tree.files()
    for path in paths:
        language, folder = names.settings_language(path), names.project_folder(path)
        below = (one for one in files if one.startswith(folder) and language_of(one) == language)
        tests = [one for one in below if change.head.tree.entry(one) and change.base.layout.holds_tests(one)]
        if tests and (message := _weaker(change, of(language), path, tests)):
            value = partial(_value, of(language), path, tests)
            yield asking(change, "settings", path, message, value)


def left_out(change: Change, old: Place, new: Place) -> str | None:
    """Why a test that ran at `old` would not at `new`."""
    before, after = test_names.file_of(old.id), test_names.file_of(new.id)
    if before == after:
        return None
    runners = of(language_of(before))
    if _picked(runners, change.base, [before]) and not _picked(runners, change.head, [after]):
        return f"is now in {after}, which its runner's settings leave out"
    return None


def _weaker(change: Change, runners: Runners, path: str, tests: list[str]) -> str | None:
    if why := loss(_terms(runners, change.base, path), _terms(runners, change.head, path)):
        return f"the tests now run {why}"
    missed = _picked(runners, change.base, tests) - _picked(runners, change.head, tests)
    return f"the tests now run without {some(sorted(missed))}" if missed else None


def _terms(runners: Runners, side: Snapshot, path: str) -> Terms:
    try:
        return runners.settings(side, path)
    except Invalid as error:
        return exact(f"settings that cannot be read ({error}; {Files(side).short_id(path)})")


def _picked(runners: Runners, side: Snapshot, tests: list[str]) -> set[str]:
    try:
        return {test for test in tests if runners.picks(side, test)}
    except Invalid:
        return set()


def _value(runners: Runners, path: str, tests: list[str], side: Snapshot) -> str:
    """So that an approval survives harmless edits of the same file."""
    return digest(sorted(_terms(runners, side, path)), sorted(set(tests) - _picked(runners, side, tests)))
