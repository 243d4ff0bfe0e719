"""The rule for the files of Turborepo, Nx and Lerna."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.formats.patterns import PathList
from freezegate.languages.javascript import configs
from freezegate.languages.javascript.projects import MANIFEST
from freezegate.languages.python.folders import above, folder_of
from freezegate.text import digest, some
from freezegate.weakening.harness import names, task_graphs
from freezegate.weakening.harness.commands import environment
from freezegate.weakening.harness.files import Files
from freezegate.weakening.harness.rules import asking
from freezegate.weakening.harness.task_graphs import Matters, Table
from freezegate.weakening.harness.terms import Terms, exact, loss

PICKS_BY_LABEL = r"\b(nx|turbo|lerna) .{0,200}(tag:|--(exclude|projects|scope|ignore)| -p )"
A_SCRIPTS_NAME = r"(?!nx:)[\w-]+(:[\w-]+)*"


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    files = change.base.tree.files()
    tests = [path for path in files if change.base.layout.holds_tests(path) and change.head.tree.entry(path)]
    matters = cache(partial(_matters, change))
    for path in paths:
        if path.endswith(names.IGNORE_FILES):
            if hidden := _hidden(path, change.head, tests) - _hidden(path, change.base, tests):
                yield asking(change, "settings", path, f"Nx no longer finds {some(sorted(hidden))}")
        elif not path.endswith((*names.TASK_RUNNER_FILES, MANIFEST)):
            if change.head.tree.entry(path):
                yield asking(change, "settings", path, "could stand in for a run of the tests, as a cached result")
        elif _bears_on(tests, path, change.head):
            top = _top_for(path, change.base)
            if why := loss(_terms(path, change.base, top, matters), _terms(path, change.head, top, matters)):
                yield asking(change, "settings", path, f"the test tasks now run {why}", partial(_value, path))


def _bears_on(tests: list[str], path: str, head: Snapshot) -> bool:
    """A project may name another folder as its own."""
    return any(test.startswith(folder_of(path)) for test in tests) or '"root"' in head.tree.text(path)


def _terms(path: str, side: Snapshot, top: Table, matters: Matters) -> Terms:
    settings = _read(path, side)
    if settings is None:
        return exact(f"settings that cannot be read ({Files(side).short_id(path)})")
    return task_graphs.of_lerna(settings) if path.endswith("lerna.json") else task_graphs.terms(settings, top, matters)


def _read(path: str, side: Snapshot) -> Table | None:
    """None if it is not a table that is written out."""
    try:
        settings = configs.document(side.layout, path, "nx") if side.tree.entry(path) else {}
    except Invalid:
        return None
    return settings if isinstance(settings, dict) and "settings" not in settings else None


def _top_for(path: str, side: Snapshot) -> Table:
    own = ("turbo.json", "turbo.jsonc") if "turbo." in path.rpartition("/")[2] else ("nx.json",)
    outer = (folder + name for folder in reversed(above(folder_of(path))) for name in own)
    return next((_read(one, side) or {} for one in outer if one != path and side.tree.entry(one)), {})


def _matters(change: Change, kind: str, name: str) -> bool:
    """A task that the target does not know can only run more."""
    if kind == "variable":
        return "*" in name or bool(environment.mattering(change.head, [name]))
    if kind == "label":
        return _picks_by_label(change.base)
    globs = [*names.GLOBS, *(f"*{one}" for one in names.TASK_RUNNER_FILES)]
    return not re.fullmatch(A_SCRIPTS_NAME, name) or bool(change.base.tree.search([name], globs))


@lru_cache(maxsize=1)  # each project's name and tags ask
def _picks_by_label(side: Snapshot) -> bool:
    recipes = side.tree.search(("nx", "turbo", "lerna"), names.GLOBS)
    return any(re.search(PICKS_BY_LABEL, side.tree.text(one)) for one in recipes)


def _hidden(path: str, side: Snapshot, tests: list[str]) -> set[str]:
    """The files that make a project of a folder with tests, and that this one ignores."""
    top = folder_of(path)
    folders = {folder for test in tests for folder in above(folder_of(test)) if folder.startswith(top)}
    marks = [one + name for one in folders for name in (MANIFEST, "project.json") if side.tree.entry(one + name)]
    try:
        lines = [line.strip() for line in Files(side).text(path).splitlines()]
        globs = [line for line in lines if line and not line.startswith("#")]
        ignored = PathList(globs, PathList.index(globs), path)
        return {mark for mark in marks if any(map(ignored.match, _way_to(mark.removeprefix(top))))}
    except (ValueError, Invalid):
        return {f"what {path} ({Files(side).short_id(path)}), which cannot be read, ignores"}


def _way_to(file: str) -> list[str]:
    """No pattern can take a file back from a folder that is ignored."""
    return [file, *above(folder_of(file))[:-1]]


def _value(path: str, side: Snapshot) -> str:
    return digest(sorted(_terms(path, side, _top_for(path, side), lambda *_: True)))
