"""Whether the ways that a project runs its tests still pick a test that moved, was renamed or was relabelled."""

from __future__ import annotations

from functools import cache, lru_cache

from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot
from freezegate.hints import NamedTuple
from freezegate.languages.python.folders import above, folder_of
from freezegate.weakening.harness import deadline
from freezegate.weakening.harness.commands.reading import Reading
from freezegate.weakening.harness.commands.run import OWN_CODE, PYTEST, UNITTESTS, Run
from freezegate.weakening.harness.terms import LIMIT
from freezegate.weakening.harness.ways.project import project_of
from freezegate.weakening.harness.ways.way import Key, Way
from freezegate.weakening.place import Place

# How often a way is taken.
OTHER, USUAL, ALWAYS = range(3)
PLAIN = "plain"  # the kind of a run with no recipe


class Habit(NamedTuple):
    """A run that picks tests, and how often it is made."""

    key: Key
    rank: int
    reading: Reading
    source: str


def left_out(change: Change, old: Place, new: Place) -> str | None:
    """Why a test that ran at `old` would run less often at `new`."""
    folders = tuple(sorted({folder_of(place.id.partition("::")[0]) for place in (old, new)}))
    was, now = habits_of(change.base).around(folders), habits_of(change.head).around(folders)
    if was is None or now is None:
        return f"may be left out: {deadline.WHY}"
    before = [habit for habit in was if habit.reading.picker.picks(old)]
    after = [habit for habit in now if habit.reading.picker.picks(new)]
    lasting = {habit.key for habit in now}
    picked_before = {habit.key for habit in before}

    def stands_for(lost: Habit, heir: Habit) -> bool:
        if heir.key == lost.key or lost.key not in lasting:
            return heir.rank >= lost.rank
        if heir.key.kind == PLAIN:  # from one package to another
            return lost.key.kind == PLAIN and bool(lost.key.place) and heir.key not in picked_before
        is_peer = lost.rank == ALWAYS or (lost.rank == OTHER and heir.key not in picked_before)
        return heir.rank > lost.rank or (heir.rank == lost.rank and is_peer)

    for lost in before:
        if not any(stands_for(lost, heir) for heir in after):
            return f"is left out by `{lost.reading}`" + (f" in {lost.source}" if lost.source else "")
    return None


class Habits:
    """The runs that pick tests in one tree."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._project = project_of(snapshot)
        self._is_overdue = False
        self._around: dict[tuple[str, ...], list[Habit]] = {}
        self._of_recipes = cache(self._read_recipes)

    def around(self, folders: tuple[str, ...]) -> list[Habit] | None:
        """None for a tree whose recipes take too long, which is found out once."""
        if folders not in self._around and not self._is_overdue:
            try:
                with deadline.limited(self._snapshot.tree.repo):
                    self._around[folders] = self._read(folders)
            except deadline.Overdue:
                self._is_overdue = True
        return self._around.get(folders)

    def _read(self, folders: tuple[str, ...]) -> list[Habit]:
        """The runs in the usual files and in those above these folders, and pytest as it is started with no recipe."""
        layout = self._snapshot.layout
        outer = {one for folder in folders for one in above(folder)}
        habits = self._of_recipes(self._project.files_in(outer))
        starts = [start for folder in folders for start in layout.starts(folder)]
        has_conftest = any("conftest.py" in layout.folders.names(one) for one in outer)
        is_for_pytest = has_conftest or any(start.settings.path for start in starts)
        runners = {habit.reading.run.runner for habit in habits}
        if not is_for_pytest and PYTEST not in runners and not runners.isdisjoint(UNITTESTS):
            return habits
        plain = self._project.readings(
            Run(PYTEST, (), folder) for folder in sorted({one.folder[:-1] for one in starts})
        )
        habits = [habit for habit in habits if not (is_for_pytest and habit.key.kind == "python")]
        return habits + [Habit(Key(PLAIN, one.run.folder, ""), USUAL, one, one.source) for one in plain]

    def _read_recipes(self, paths: tuple[str, ...]) -> list[Habit]:
        habits: dict[object, Habit] = {}
        for way in self._project.ways(paths).values():
            for reading in self._project.readings(run for run in way.runs if run.runner in (PYTEST, *UNITTESTS)):
                if not reading.runs_nothing:
                    rank = _rank(way, reading.run)
                    owner = way.path if way.is_ci else way.key  # jobs that differ in their interpreter pick alike
                    alike = (owner, rank, reading.run.runner, repr(reading.choice), *reading.deselected)
                    habits.setdefault(alike, Habit(way.key, rank, reading, way.subject))
        return list(habits.values())


habits_of = lru_cache(maxsize=2)(Habits)  # for the two sides of one change, since each keeps its whole snapshot alive


def _rank(way: Way, run: Run) -> int:
    if any(term.kind == LIMIT and not term.name.startswith(OWN_CODE) for term in run.terms):
        return OTHER
    if way.is_ci:
        return ALWAYS
    return USUAL if way.is_usual else OTHER
