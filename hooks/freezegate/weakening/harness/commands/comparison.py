"""Whether the runs of the head, taken together, do all that one run of the base did."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property

from freezegate.change.change import Change
from freezegate.weakening.harness import runners
from freezegate.weakening.harness.commands import coverage, environment, options
from freezegate.weakening.harness.commands.omissions import Omissions
from freezegate.weakening.harness.commands.reading import Reading
from freezegate.weakening.harness.commands.run import COVERAGE_REPORT, DIFF_COVER, UNITTESTS
from freezegate.weakening.harness.terms import DEMAND, Term, Terms, loss

HOOK_CONFIGS = (".pre-commit-config.yaml", "prek.toml")
TESTING_HOOK = r"freezegate|\b(?:id|entry)\b.*test|entry: *[|>]"  # entry: python -m pytest


class Comparison:
    def __init__(self, change: Change, has_floor: Callable[[], bool]) -> None:
        """`has_floor` says whether any run of the base checks a floor of coverage."""
        self._change = change
        self._has_floor = has_floor
        self._omissions = Omissions(change)

    def shortfall(self, old: Reading, runs: list[Reading]) -> tuple[str, Reading | None] | None:
        """What is lost, and the run that comes nearest."""
        heirs = [new for new in runs if _can_stand_for(old, new) and not new.runs_nothing]
        if any(new.run == old.run and new.terms == old.terms and new.choice == old.choice for new in heirs):
            return None
        if self._is_idle(old):
            return None
        if not heirs:
            return None if self._has_no_tests_left(old) else (f"no longer runs {old.run.runner}", None)
        reasons: dict[Reading, str | None] = {}
        for new in sorted(heirs, key=lambda new: len(new.variables.items() ^ old.variables.items())):
            reasons[new] = self._weaker(old, new, runs)
            if not reasons[new] and new.run.runner == old.run.runner and new.choice == old.choice:
                return None
        as_strict = [new for new in heirs if not reasons[new]]
        missed = self._omissions.missed(old, as_strict) if old.picks_files and as_strict else None
        if as_strict and not missed:
            return None

        def distance(new: Reading) -> tuple[bool, bool, int]:
            """Best is a run that differs in one way: in its terms alone, or else in its choice alone."""
            return bool(reasons[new]) and new.choice != old.choice, not reasons[new], len(new.terms ^ old.terms)

        nearest = min(heirs, key=distance)
        return f"now runs {old.run.runner} {reasons[nearest] or missed}", nearest

    def _is_idle(self, old: Reading) -> bool:
        """Whether it checked nothing."""
        if old.run.runner in (COVERAGE_REPORT, DIFF_COVER):
            return not coverage.has_floor(old.terms)
        if old.run.runner == "pre-commit":
            return not any(re.search(TESTING_HOOK, self._change.base.tree.text(path)) for path in HOOK_CONFIGS)
        return old.runs_nothing

    def _has_no_tests_left(self, old: Reading) -> bool:
        """Whether every path that it names is gone, which is judged test by test."""
        head, roots = self._change.head.tree, old.picker.collection.roots
        return bool(old.named) and not any(
            root == "." or "*" in root or head.has_folder(root) or head.entry(root) for root in roots
        )

    def _weaker(self, old: Reading, new: Reading, runs: list[Reading]) -> str | None:
        moot: tuple[str, ...] = () if self._coverage_counts(old, new, runs) else (coverage.PREFIX,)
        if not any(term.name.startswith(options.WARNINGS) for term in old.terms):
            moot += (options.WARNINGS,)
        before, after = (
            frozenset(term for term in side.terms if not term.name.startswith(moot)) for side in (old, new)
        )
        after -= coverage.idle_exclusions(after - before)
        if Term(DEMAND, options.WARNINGS + "error") in after:
            after |= {term for term in before if term.name.startswith(options.WARNINGS + "error:")}
        if any(term.name.startswith(coverage.OMITTED) for term in after - before):
            after -= coverage.idle_omissions(after, self._head_paths) | self._moved_omissions(before, after)
        return loss(before, after) or loss(*environment.differences(self._change.base, old, new))

    def _moved_omissions(self, before: Terms, after: Terms) -> Terms:
        """Those of a file that coverage left out under its old name."""
        base, head = self._change.base.tree, self._change.head.tree
        contents = {base.entry(path) for path in coverage.omissions(before) if not head.entry(path)} - {None}
        new = {path: term for path, term in coverage.omissions(after).items() if not base.entry(path)}
        return frozenset(term for path, term in new.items() if head.entry(path) in contents)

    @cached_property
    def _head_paths(self) -> list[str]:
        return list(self._change.head.tree.files())

    def _coverage_counts(self, old: Reading, new: Reading, runs: list[Reading]) -> bool:
        """For a run that checks a floor, unless a report now does; and for one that measures for another's floor."""
        if not coverage.has_floor(old.terms):
            return old.measures and new.measures and self._has_floor()
        own = frozenset(term for term in old.terms - coverage.MEASURED if term.name.startswith(coverage.PREFIX))
        reports = [one for one in runs if one.run.runner == COVERAGE_REPORT and old.is_pytest and new.measures]
        return all(loss(own | old.run.terms, report.terms | new.terms) for report in reports)


def _can_stand_for(old: Reading, new: Reading) -> bool:
    """pytest runs what unittest or a file of tests does, and not the other way round. It can check a floor too."""
    was, now = old.run, new.run
    if was.runner == COVERAGE_REPORT and new.terms >= coverage.MEASURED:
        return True
    if {was.runner, now.runner} <= runners.BY_FOLDER:
        return not now.folder or f"{was.folder}/".startswith(f"{now.folder}/")
    if new.is_pytest and was.runner.endswith(".py") and old.files.holds_tests(was.runner):
        return (
            new.picker.picks_file(was.runner)
            and not new.picker.nodes_in(was.runner)
            and not any(new.expressions.values())
        )
    return now.runner == was.runner or (was.runner in UNITTESTS and new.picks_files)
