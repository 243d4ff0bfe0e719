"""Whether a test of another language than Python still runs, and on the same terms, after a move or a rename."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache

from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.formats.pattern_timer import PatternTimer
from freezegate.languages import language_of
from freezegate.languages.python.folders import above, folder_of
from freezegate.ledger.names import file_of
from freezegate.weakening.harness import deadline, names, runners
from freezegate.weakening.harness.rules.other_settings import picked, terms_of
from freezegate.weakening.harness.starts import Start, starts_of
from freezegate.weakening.harness.terms import NONE, Terms, limit, loss


def left_out(change: Change, old: str, new: str) -> str | None:
    """Why a test that ran under the one id would not under the other. A file's path stands for a script's id."""
    return _by_settings(change, file_of(old), file_of(new)) or by_a_command(change, old, new)


@lru_cache(maxsize=1)  # the tests of a file move together
def _by_settings(change: Change, before: str, after: str) -> str | None:
    if before == after:
        return None
    of_language = runners.of(language_of(before))
    if picked(of_language, change.base, [before]) and not picked(of_language, change.head, [after]):
        return f"is now in {after}, which its runner's settings leave out"
    old, new = _settings_over(change.base, before), _settings_over(change.head, after)
    if old != new:
        old_terms = NONE.union(*(terms_of(of_language, change.base, path) for path in old))
        new_terms = NONE.union(*(terms_of(of_language, change.head, path) for path in new))
        if why := loss(old_terms, new_terms):
            return f"is now in {after}, where tests run {why}"
    return None


def by_a_command(change: Change, before: str, after: str) -> str | None:
    """Each command of the most used kind that ran the one test needs its like for the other."""
    try:
        with deadline.limited(change.base.tree.repo):
            old, new = starts_of(change.base).of(file_of(before)), starts_of(change.head).of(file_of(after))
    except deadline.Overdue:
        return f"may be left out: {deadline.WHY}"
    except Invalid as error:
        return f"may be left out: {error}"
    top = max(map(_rank, old), default=None)
    old = [start for start in old if _rank(start) == top]
    for lost in [start for start in old if start.is_sure] or old:
        heirs = [heir for heir in new if heir.runner == lost.runner and _rank(heir) >= _rank(lost)]
        if all(loss(_terms_for(lost, before), _terms_for(heir, after)) for heir in heirs):
            verb = "may be" if heirs else "is"
            return f"{verb} left out by `{lost.command}` in {lost.way.subject}"
    return None


def _terms_for(start: Start, test: str) -> Terms:
    return start.terms | limit(*(f"`{pattern}` {_meeting(pattern, test)}" for pattern in start.filters))


def _meeting(pattern: str, test: str) -> list[object]:
    """What a filter could make of a test, whether it is a regular expression, a glob or a formula.

    That is whether it matches as the first, and where each of its words stands in the test's file and in its name.
    """
    file, _, name = test.replace(" > ", " ").partition("::")
    found: list[object] = []
    with suppress(re.error, Invalid), PatternTimer("a filter of tests"):
        found.append(bool(re.search(pattern, name)))
    for word in re.findall(r"\w{2,}", pattern):
        for text in (file.rpartition(".")[0], name):
            neighbours = re.findall(rf"(?i)(\w?){word}(\w?)", text)
            found.append(sorted({(bool(before), bool(after)) for before, after in neighbours}))
    return found


def _rank(start: Start) -> tuple[bool, bool]:
    return start.way.is_ci, start.way.is_ci or start.way.is_usual


def _settings_over(side: Snapshot, test_file: str) -> list[str]:
    paths = (folder + name for folder in above(folder_of(test_file)) for name in side.layout.folders.names(folder))
    return sorted(path for path in paths if names.settings_language(path) == language_of(test_file))
