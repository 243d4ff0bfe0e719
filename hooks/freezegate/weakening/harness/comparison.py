"""Whether the runs of the head, taken together, do all that one run of the base did."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import cached_property, lru_cache

from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot
from freezegate.text import some
from freezegate.weakening.harness import coverage, expressions, options
from freezegate.weakening.harness.files import TOP, joined
from freezegate.weakening.harness.readings import READ_BY_RUNNERS, UNITTESTS, Reading
from freezegate.weakening.harness.terms import DEMAND, Term, Terms, exact, loss

# Variables that are read into a run's words, or that are the shell's own.
ACCOUNTED_FOR = ("PYTEST_ADDOPTS", "PYTHONWARNINGS", "COVERAGE_RCFILE", "TOXENV", "TOX_ENV", "TERM", "0", "BASH_SOURCE")
HARMLESS_VARIABLES = ("COLOR", "COLUMNS", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "COVERAGE_", "VERSION")
STAND_INS = ("pytest", "python", "python3")
MOST_NAMES = 10  # in the `-m` and `-k` of the runs that are compared


class Comparison:
    def __init__(self, change: Change, *, has_floor: bool) -> None:
        self.change = change
        self.has_floor = has_floor

    def shortfall(self, old: Reading, runs: list[Reading]) -> tuple[str, Reading | None] | None:
        """What is lost, and the run that comes nearest."""
        if self._is_idle(old):
            return None
        heirs = [new for new in runs if _can_stand_for(old, new) and not new.runs_nothing]
        if any(new.terms == old.terms and new.choice == old.choice and new.run == old.run for new in heirs):
            return None
        reasons = {new: self._weaker(old, new, runs) for new in heirs}
        as_strict = [new for new in heirs if not reasons[new]]
        missed = self._missed(old, as_strict) if old.picks_files and as_strict else None
        if not missed and (as_strict or (not heirs and self._has_no_tests_left(old))):
            return None
        if not heirs:
            return f"no longer runs {old.run.runner}", None
        nearest = min(
            heirs,
            key=lambda new: (
                bool(reasons[new]) and new.choice != old.choice,
                not reasons[new],
                len(new.terms ^ old.terms),
            ),
        )
        return f"now runs {old.run.runner} {reasons[nearest] or missed}", nearest

    def _is_idle(self, old: Reading) -> bool:
        if old.run.runner == "coverage report":
            return not coverage.has_floor(old.terms)
        if old.run.runner == "pre-commit":
            return not self.change.base.tree.search(["freezegate", "pytest"], [".pre-commit-config.yaml", "prek.toml"])
        return old.runs_nothing

    def _has_no_tests_left(self, old: Reading) -> bool:
        """Whether every path that it names is gone, which is judged test by test."""
        head = self.change.head.tree
        stay = (
            head.has_folder(root) or head.entry(root) or "*" in root or root == "." for root in old.collection.roots
        )
        return bool(old.named) and not any(stay)

    def _weaker(self, old: Reading, new: Reading, runs: list[Reading]) -> str | None:
        moot: tuple[str, ...] = () if self._coverage_counts(old, new, runs) else (coverage.PREFIX,)
        if not any(term.name.startswith(options.WARNINGS) for term in old.terms):
            moot += (options.WARNINGS,)
        before, after = (frozenset(t for t in side.terms if not t.name.startswith(moot)) for side in (old, new))
        if Term(DEMAND, options.WARNINGS + "error") in after:
            after |= {term for term in before if term.name.startswith(options.WARNINGS + "error:")}
        differing = {name for name, _ in old.variables.items() ^ new.variables.items()}
        return loss(before, after) or loss(self._variables(old, differing), self._variables(new, differing))

    def _coverage_counts(self, old: Reading, new: Reading, runs: list[Reading]) -> bool:
        """For a run that checks a floor, unless a report now does; and for one that measures for another's floor."""
        if not coverage.has_floor(old.terms):
            return self.has_floor and old.measures and new.measures
        own = frozenset(term for term in old.terms - coverage.MEASURED if term.name.startswith(coverage.PREFIX))
        reports = [one for one in runs if one.run.runner == "coverage report" and old.is_pytest and new.measures]
        return all(loss(own | old.run.terms, report.terms | new.terms) for report in reports)

    def _variables(self, reading: Reading, names: set[str]) -> Terms:
        found = []
        for name in sorted(names & reading.variables.keys()):
            value = reading.variables[name]
            if name == "PYTHONPATH":
                roots = (root.removeprefix(TOP).strip("./") for root in value.split(":"))
                value = ":".join(root for root in roots if root not in ("", "src"))
            if name == "PATH":
                places = (joined(reading.run.folder, f"{root}/{one}") for root in value.split(":") for one in STAND_INS)
                value = ":".join(place for place in places if reading.files.tree.entry(place))
            if value and matters(self.change.base, name):
                found.append(f"`{name}={value}`")
        return exact(*found)

    def _missed(self, old: Reading, runs: list[Reading]) -> str | None:
        """The tests that none of the runs picks any more."""
        if any(new.choice == old.choice and new.run.runner == old.run.runner for new in runs):
            return None
        groups: dict[tuple[Reading, ...], list[str]] = {}
        for test, picking in self._pickers(old, runs):
            groups.setdefault(tuple(picking), []).append(test)
        if () in groups:
            return f"without {some(groups[()])}"
        for pickers in groups or [tuple(runs)]:
            if pickers and not self._implies(old, pickers):
                given = [f"{flag} '{text}'" for flag, text in pickers[-1].expressions.items() if text]
                return f"only for `{' '.join(given)}`"
        return None

    def _pickers(self, old: Reading, runs: list[Reading]) -> Iterator[tuple[str, list[Reading]]]:
        """Each file that the old run picked, or each test where whole files do not tell, with the runs that pick it."""
        for path in filter(old.picks_file, self._lasting):
            pickers = [new for new in runs if new.picks_file(path)]
            if pickers and not all(_takes_as_much_of(path, old, new) for new in pickers):
                for test in self.change.base.tests_in(path) or [path]:
                    # A class that pytest would not pick by its name is a TestCase.
                    is_unittest = not old.picks_name(test, is_unittest=False)
                    if old.picks_name(test, is_unittest=is_unittest):
                        yield test, [new for new in pickers if new.picks_name(test, is_unittest=is_unittest)]
            elif self.change.base.layout.holds_tests(path) or path in old.collection.roots or not old.is_pytest:
                yield path, pickers
        for path in self._with_examples if old.is_pytest else ():
            if old.picks_examples(path):
                yield path, [new for new in runs if new.picks_examples(path)]

    @cached_property
    def _lasting(self) -> list[str]:
        head = self.change.head.tree
        return [path for path in self.change.base.tree.files() if path.endswith(".py") and head.entry(path)]

    @cached_property
    def _with_examples(self) -> list[str]:
        found = self.change.base.tree.search([">>>"], ["*.py", "*.txt", "*.rst", "*.md"])
        return [path for path in found if self.change.head.tree.entry(path)]

    def _implies(self, old: Reading, runs: tuple[Reading, ...]) -> bool:
        """Whether any test that the old `-m` and `-k` pick is picked by those of some run."""
        if any(new.expressions == old.expressions or not any(new.expressions.values()) for new in runs):
            return True
        given = [pair for side in (old, *runs) for pair in side.expressions.items()]
        atoms = {(flag, name) for flag, text in given for name in expressions.names(text)}
        # A marker that the patch introduces is on no test of the base. To put it on one is judged with that test.
        base, head = self.change.base, self.change.head
        free = [(f, n) for f, n in atoms if f == "-k" or _says(base, n) or not _says(head, f"mark.{n}")]
        if len(free) > MOST_NAMES:
            return False
        for values in itertools.product((False, True), repeat=len(free)):
            true = set(itertools.compress(free, values))
            if _picks(old, true) and not any(_picks(new, true) for new in runs):
                return False
        return True


def matters(side: Snapshot, variable: str) -> bool:
    """Whether a runner reads an environment variable, or the project's Python names it."""
    if variable in ACCOUNTED_FOR or any(word in variable for word in HARMLESS_VARIABLES):
        return False
    if variable.startswith(READ_BY_RUNNERS) or "SNAPSHOT" in variable or variable in ("SKIP", "PATH"):
        return True
    return variable.isupper() and _says(side, f'"{variable}"', f"'{variable}'")


@lru_cache(maxsize=1024)
def _says(side: Snapshot, *words: str) -> bool:
    return bool(set(side.tree.search(words, ["*.py"])) - {"noxfile.py"})


def _picks(reading: Reading, true: set[tuple[str, str]]) -> bool:
    return all(
        expressions.holds(text, {name for its, name in true if its == flag}.__contains__)
        for flag, text in reading.expressions.items()
    )


def _can_stand_for(old: Reading, new: Reading) -> bool:
    """pytest runs what unittest does, and not the other way round. Either can check a floor of coverage."""
    if old.run.runner == "coverage report" and new.terms >= coverage.MEASURED:
        return True
    return new.run.runner == old.run.runner or (old.run.runner in UNITTESTS and new.picks_files)


def _takes_as_much_of(path: str, old: Reading, new: Reading) -> bool:
    before, after = ({name for name in side.named if name.startswith(path + "::")} for side in (old, new))
    kinds = ("python_classes", "python_functions")
    same_names = all(set(old.collection.options[kind]) <= set(new.collection.options[kind]) for kind in kinds)
    return same_names and (not after or (bool(before) and before <= after))
