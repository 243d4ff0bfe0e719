"""The rule for a plain `pytest` and a plain `coverage report` in a folder, whether or not a recipe has them."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.python.folders import folder_of
from freezegate.text import digest
from freezegate.weakening.harness.commands import environment
from freezegate.weakening.harness.commands.comparison import Comparison
from freezegate.weakening.harness.commands.reading import Reading
from freezegate.weakening.harness.commands.run import COVERAGE_REPORT, PYTEST, PYTEST_8, Run
from freezegate.weakening.harness.files import files_read
from freezegate.weakening.harness.names import DEPENDENCY_GLOBS
from freezegate.weakening.harness.rules import asking
from freezegate.weakening.harness.ways.project import project_of

BEFORE_PYTEST_9 = r"""(?x)
      \bpytest \ * (?: [=~]=\ *[1-8]\b | (?:>=?[\d.]+,\ *)? <=?\ *[1-9]\b )   # pytest==8.3  pytest>=7,<9
    | \bpytest \ =\ "[\^~]?[1-8]\b                                             # pytest = "^8.0"
    | name\ =\ "pytest"\r?\nversion\ =\ "[1-8]\b                               # in a lock file
"""
WIDTH = 200  # of a line of details


def finding(change: Change, comparison: Comparison, folder: str, paths: list[str]) -> Finding | None:
    """`paths` hold a file of settings in this folder."""
    base, head = project_of(change.base), project_of(change.head)
    if not base.files.has(folder) or not head.files.has(folder):
        return None
    own = [path for path in paths if posixpath.dirname(path) == folder]
    for run in plain_runs(folder):
        readable = base.readings([run])
        is_as_before = head.files.agrees(readable[0].answers) if readable else not head.readings([run])
        if is_as_before:
            continue
        old = readable[0] if readable else Reading(base.files, run, has_settings=False)
        if folder and old.is_pytest and not any(map(old.picker.picks_file, change.base.tree.files())):
            continue
        try:
            new = head.reading(run)
        except Invalid as error:
            return asking(change, "settings", own[0], str(error))
        found = comparison.shortfall(old, [new])
        if found and (run.runner != PYTEST_8 or _counts_for_pytest_8(change, comparison, new)):
            suspects = [new.source, old.source, *sorted(files_read(new.answers)), *own]
            path = next((one for one in suspects if one in change.paths), own[0])
            message, value = f"the project {found[0]}", partial(value_of, plain_runs(folder))
            return asking(change, "settings", path, message, value)._replace(details=details(old, new))
    return None


def plain_runs(folder: str) -> list[Run]:
    return [Run(runner, (), folder) for runner in (PYTEST, PYTEST_8, COVERAGE_REPORT)]


def _counts_for_pytest_8(change: Change, comparison: Comparison, new: Reading) -> bool:
    """Settings that only pytest 9 reads are fine, unless pytest 8 is pinned or falls back on some that run less."""
    bare = Reading(project_of(change.base).files, new.run, has_settings=False)
    return bool(comparison.shortfall(bare, [new])) or _pins_an_older_pytest(change.head, new.run.folder)


def _pins_an_older_pytest(side: Snapshot, folder: str) -> bool:
    """For the project in this folder, or for one around it."""
    for path in side.tree.search(["pytest"], DEPENDENCY_GLOBS):
        project = side.layout.starts(folder_of(path))[0].folder
        if f"{folder}/".startswith(project) and re.search(BEFORE_PYTEST_9, side.tree.text(path)):
            return True
    return False


def details(old: Reading, new: Reading | None) -> tuple[str, ...]:
    lines = f"was: {old.beside(new)}", f"now: {new.beside(old) if new else 'nothing like it'}"
    return tuple(line if len(line) <= WIDTH else line[: WIDTH - 3] + "..." for line in lines)


def value_of(runs: list[Run], snapshot: Snapshot) -> str:
    """Only the terms and the choice of tests, so that an approval survives harmless edits of the same file."""
    readings = project_of(snapshot).readings(runs)
    mattering = environment.mattering(snapshot, (name for one in readings for name in one.variables))
    named = {pair for one in readings for pair in one.variables.items() if pair[0] in mattering}
    return digest(sorted({one.facts for one in readings}), sorted(named))
