"""The ways in which one tree runs its tests. They are cached with what they rest on, file by file."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache

from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING, Any
from freezegate.weakening.harness import names
from freezegate.weakening.harness.commands.reading import Reading
from freezegate.weakening.harness.commands.run import PYTEST, Run
from freezegate.weakening.harness.files import Answers, Files, joined
from freezegate.weakening.harness.ways.way import Key, Way, packed, unpacked

if TYPE_CHECKING:
    from freezegate.weakening.harness.ways.entries import Entries

USUAL_FOLDERS = ("", *names.WORKFLOW_FOLDERS, *names.PIPELINE_FOLDERS, *names.SCRIPT_FOLDERS)
CACHE_KEY = "ways of running tests"
MOST_VERSIONS = 3  # of one file's ways in the cache: the target's, the branch's and one more

Place = tuple[str, str]  # a key's kind and place
Version = tuple[Answers, list[tuple[Any, ...]]]  # what some packed ways rest on, and those ways


class Project:
    def __init__(self, snapshot: Snapshot) -> None:
        self.files = Files(snapshot)
        self._snapshot = snapshot
        self._ways: dict[Place, list[Way]] = {}
        self._readings: dict[Run, Reading] = {}
        self._has_news = False  # for the cache

    def reading(self, run: Run) -> Reading:
        """Raises Invalid."""
        if run not in self._readings:
            self._readings[run] = Reading(self.files, run)
        return self._readings[run]

    def readings(self, runs: Iterable[Run]) -> list[Reading]:
        """A command whose settings cannot be read runs no test, and is left out."""
        found = []
        for run in dict.fromkeys(runs):
            with suppress(Invalid):
                found.append(self.reading(run))
        return found

    def plain_pytest(self, folder: str) -> Reading:
        """`pytest` with no arguments. Raises Invalid."""
        return self.reading(Run(PYTEST, (), folder))

    def ways(self, paths: Iterable[str] = ()) -> dict[Key, Way]:
        """Those in the usual places, in the files given, and in the folders of those files."""
        listed = self._snapshot.layout.folders.names
        usual = [joined(folder, name) for folder in USUAL_FOLDERS for name in listed(folder and folder + "/")]
        places = {place for path in (*paths, *usual) for place in self._places_of(path)}
        found = {way.key: way for place in sorted(places) for way in self.ways_in(place)}
        if self._has_news:
            self._snapshot.tree.repo.cache.store(CACHE_KEY, self._cached)
            self._has_news = False
        return found

    def files_in(self, folders: Iterable[str]) -> tuple[str, ...]:
        """Those that a tool finds by their names. The top's are left out, since `ways` always reads them."""
        listed = self._snapshot.layout.folders.names
        return tuple(sorted(one + name for one in folders if one for name in names.KNOWN & listed(one)))

    def ways_in(self, place: Place) -> list[Way]:
        if place not in self._ways:
            versions = self._cached.get(place, [])
            known = next((ways for answers, ways in versions if self.files.agrees(answers)), None)
            self._ways[place] = self._read(place) if known is None else list(map(unpacked, known))
        return self._ways[place]

    def _read(self, place: Place) -> list[Way]:
        with self.files.noting() as answers:
            ways = self._entries.ways(*place)
        earlier = self._cached.get(place, [])[: MOST_VERSIONS - 1]
        self._cached[place] = [(answers, list(map(packed, ways))), *earlier]
        self._has_news = True
        return ways

    def _places_of(self, path: str) -> list[Place]:
        folder, name = posixpath.split(path)
        found = [(tool, folder) for tool, files in names.TOOL_FILES.items() if name in files]
        kind = names.kind_of(path)
        return [*found, (kind, path)] if kind and self.files.is_file(path) else found

    @property
    def _cached(self) -> dict[Place, list[Version]]:
        """Shared by all the trees of this process."""
        return self._snapshot.tree.repo.cache.get(CACHE_KEY, dict)

    @cached_property
    def _entries(self) -> Entries:
        from freezegate.weakening.harness.ways.entries import Entries  # heavy, and the cache often spares it

        return Entries(self.files)


project_of = lru_cache(maxsize=4)(Project)
