"""The commands that run a test file of another language than Python, and the terms on which each does."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache

from freezegate.change.snapshot import Snapshot
from freezegate.hints import NamedTuple
from freezegate.languages import language_of
from freezegate.languages.python.folders import above, folder_of
from freezegate.weakening.harness import runners
from freezegate.weakening.harness.commands.run import Run
from freezegate.weakening.harness.files import Files, table
from freezegate.weakening.harness.terms import NONE, ONLY, Terms, exact, limit
from freezegate.weakening.harness.ways import fan_out
from freezegate.weakening.harness.ways.project import project_of
from freezegate.weakening.harness.ways.way import Way


class Start(NamedTuple):
    way: Way
    command: str
    runner: str
    terms: Terms
    filters: tuple[str, ...] = ()  # by the tests' names
    is_sure: bool = True  # else it has filters, or chooses among the files in a way that is not understood


class Starts:
    def __init__(self, side: Snapshot) -> None:
        self._side = side
        self._project = project_of(side)
        self._ways = cache(self._project.ways)
        self.of = cache(self._of)

    def _of(self, test_file: str) -> list[Start]:
        """Raises Invalid."""
        found: list[Start] = []
        for way in self._ways(self._project.files_in(above(folder_of(test_file)))).values():
            for run in way.runs:
                is_spread = run.runner == fan_out.RUNNER and language_of(test_file) == "javascript"
                found += self._in_packages(way, run, test_file) if is_spread else self._by(way, run, test_file)
        return found

    def _by(self, way: Way, run: Run, test_file: str) -> Iterator[Start]:
        runner = runners.RUNNERS.get(run.runner)
        if not runner or runner.language != language_of(test_file):
            return
        reading = self._project.reading(run)
        command = runners.Command(run.runner, reading.words, run.folder and f"{run.folder}/")
        doubts = runners.of(runner.language).takes(self._side, command, test_file)
        if doubts is not None:
            terms = frozenset(term for term in reading.terms if term.kind != ONLY or term in run.terms)
            name = "go test" if run.runner in runners.BY_FOLDER else run.runner
            filters = tuple(runners.of(runner.language).filters(command))
            yield Start(way, str(reading), name, terms | doubts, filters, is_sure=not (doubts or filters))

    def _in_packages(self, way: Way, run: Run, test_file: str) -> Iterator[Start]:
        """A command for a whole workspace starts the scripts of each listed package around the file."""
        (command,) = run.arguments
        for package in self._members(run.folder, test_file):
            manifest = Files(self._side).json(f"{package}/package.json")
            words = fan_out.words_for(command, str(manifest.get("name")), package.removeprefix(f"{run.folder}/"))
            terms = run.terms | exact(*(f"`{word}`" for word in words))
            yield Start(way, command, run.runner, terms)
            for script in fan_out.scripts_of(command):
                for start in self._of_a_script(package, script, table(manifest, "scripts").get(script), test_file):
                    yield start._replace(way=way, command=command, terms=start.terms | terms)

    def _of_a_script(self, package: str, script: str, text: object, test_file: str) -> list[Start]:
        """A task runner may go on from a name that is no script to any that is. An unknown runner goes by its text."""
        ways = self._project.ways_in(("npm", package))
        starts = [start for way in ways for run in way.runs for start in self._by(way, run, test_file)]
        if text is None:
            return [start._replace(terms=start.terms | limit(f"no script `{script}`")) for start in starts]
        if not starts:
            return [Start(way, "", str(text), NONE) for way in ways if way.key.name == script and not way.runs]
        return [start for start in starts if start.way.key.name == script]

    def _members(self, folder: str, test_file: str) -> list[str]:
        """Where nothing lists the packages, as Nx allows, each one is taken to be run. Raises Invalid."""
        from freezegate.weakening.harness import workspace

        packages = [one for one in above(folder_of(test_file)) if one and self._side.tree.entry(one + "package.json")]
        for top in above(folder and f"{folder}/"):
            path = top + "pnpm-workspace.yaml"
            if globs := workspace.in_force(path, self._side, workspace.listed_in):
                packages = sorted(workspace.members(path, globs, [one for one in packages if one.startswith(top)]))
                break
        return [one.rstrip("/") for one in packages]


starts_of = lru_cache(maxsize=2)(Starts)  # for the two sides of one change
