"""The rule for settings and recipes: each way of running the tests still runs them, on terms as strict."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cache, partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.text import digest
from freezegate.weakening.harness import deadline, names
from freezegate.weakening.harness.commands import coverage
from freezegate.weakening.harness.commands.comparison import Comparison
from freezegate.weakening.harness.commands.reading import Reading
from freezegate.weakening.harness.rules import asking, settings
from freezegate.weakening.harness.rules.settings import details, plain_runs, value_of
from freezegate.weakening.harness.ways.project import project_of
from freezegate.weakening.harness.ways.succession import Succession
from freezegate.weakening.harness.ways.way import Key, Way


def findings(change: Change, paths: list[str]) -> list[Finding]:
    """`paths` are the harness files that changed, or that name a file that did."""
    try:
        with deadline.limited(change.base.tree.repo):
            return list(_findings(change, paths))
    except deadline.Overdue:
        path = next((one for one in paths if one in change.paths), paths[0])
        named = [one for one in change.paths if not one.endswith(names.INERT) or one in paths]
        message = f"cannot be compared: {deadline.WHY}; simplify them"
        return [asking(change, "command", path, message, partial(_texts_value, named))]


def scripts_run(side: Snapshot, paths: list[str], scripts: set[str]) -> set[str]:
    """Those of the scripts of assertions that a recipe may run, in these files or in the usual ones."""
    try:
        with deadline.limited(side.tree.repo):
            return scripts & {run.runner for way in project_of(side).ways(paths).values() for run in way.runs}
    except deadline.Overdue:
        return scripts


def _findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    base, head = project_of(change.base), project_of(change.head)
    before, after = base.ways(paths), head.ways(paths)
    folders = sorted({posixpath.dirname(path) for path in paths if posixpath.basename(path) in names.SETTINGS_FILES})

    @cache
    def has_floor() -> bool:
        runs = [run for way in before.values() for run in way.runs]
        runs += (run for folder in ("", *folders) for run in plain_runs(folder))
        return any(coverage.has_floor(one.terms) for one in base.readings(runs))

    comparison = Comparison(change, has_floor)
    of_settings = list(filter(None, (settings.finding(change, comparison, folder, paths) for folder in folders)))
    yield from of_settings

    def is_in_question(old: Reading, now: Way | None) -> bool:
        if not now or old.run not in now.runs:
            return True
        if of_settings:  # an unchanged command has lost what the settings have
            return not old.named_files.isdisjoint(change.paths)
        return not head.files.agrees(old.answers)

    succession = Succession(base, head, before, after)
    # Ways that lose the same by the same file share a finding. It names the one that is in that file.
    alike: dict[tuple[str, str], tuple[Finding, list[Key]]] = {}
    for way in sorted(before.values(), key=lambda way: (way.path not in change.paths, way.is_ci, not way.key.name)):
        for old in base.readings(way.runs):
            if is_in_question(old, after.get(way.key)) and (found := comparison.shortfall(old, succession.heirs(way))):
                finding = _finding(change, way, after, old, *found)
                alike.setdefault((finding.path, finding.message), (finding, []))[1].append(way.key)
                break
    for finding, keys in alike.values():
        yield finding._replace(value=partial(_ways_value, keys))


def _finding(
    change: Change, way: Way, after: dict[Key, Way], old: Reading, message: str, new: Reading | None
) -> Finding:
    """It blames the first changed file among those that could be the cause."""
    same = after.get(way.key)
    now = same or after.get(way.key._replace(name=""))
    if now and now.error:
        message = f"{message}: {now.error}"
    suspects = [way.path, now.path if now else "", *sorted(old.named_files)]
    if not same or same.runs == way.runs:
        suspects.append(old.source)
    suspects += sorted({*way.sources, *(same.sources if same else ())})
    path = next((one for one in suspects if one in change.paths), way.path)
    return asking(change, "command", path, message)._replace(subject=way.subject, details=details(old, new))


def _texts_value(paths: list[str], snapshot: Snapshot) -> str:
    return digest([snapshot.state(path) for path in paths])


def _ways_value(keys: list[Key], snapshot: Snapshot) -> str:
    """A way that is gone is as good as the others of its file."""
    values = []
    for key in keys:
        ways = project_of(snapshot).ways_in((key.kind, key.place))
        own = [way for way in ways if way.key == key]
        values.append(value_of([run for way in own or ways for run in way.runs], snapshot))
    return digest(values)
