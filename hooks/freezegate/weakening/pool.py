"""The head's checks, among which each of the target's is looked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from freezegate.languages.expansion.claims import implies
from freezegate.languages.expansion.trace import RUNS, Step
from freezegate.weakening import kept
from freezegate.weakening.checks import Checks
from freezegate.weakening.harness.selection import Place
from freezegate.weakening.kept import Side

MOST_TRIES = 200  # checks of the head that claim as much as one of the target


class Pool:
    def __init__(self, runs: Iterable[Checks] = ()) -> None:
        self.runs: list[Checks] = []
        self._by_claim: dict[object, list[Side]] = {}
        self._by_subject: dict[int, list[Side]] = {}
        self._by_step: dict[int, list[Side]] = {}
        self._with_steps = 0
        self.add(runs)

    def add(self, runs: Iterable[Checks]) -> None:
        for run in runs:
            self.runs.append(run)
            for step in run.made:
                for claim in filter(None, (step.claim, step.claim.mirrored())):
                    side = Side(run, step, claim)
                    self._by_subject.setdefault(claim.subject.shape, []).append(side)
                    self._by_claim.setdefault((claim.subject.shape, claim.expected.shape), []).append(side)

    def about(self, step: Step) -> list[Side]:
        """The checks of the same subject."""
        return self._by_subject.get(step.value.shape, [])

    def claiming(self, step: Step) -> Iterator[Side]:
        """The checks that claim as much as this one. Any step that does the same thing shows that it runs."""
        old = step.claim
        if old.relation == RUNS:
            for run in self.runs[self._with_steps :]:
                for one in run.steps:
                    self._by_step.setdefault(one.value.shape, []).append(
                        Side(run, one, one.claim._replace(expected=old.expected))
                    )
            self._with_steps = len(self.runs)
            yield from self._by_step.get(step.value.shape, ())
            return
        same = self._by_claim.get((old.subject.shape, old.expected.shape), [])
        others = (
            side for side in islice(self.about(step), MOST_TRIES) if side.claim.expected.shape != old.expected.shape
        )
        yield from (side for group in (same, others) for side in group if implies(side.claim, old))


class Search:
    """The checks of one test of the target that are still to be found."""

    def __init__(self, runs: list[Checks], may_keep: Callable[[Place, Place], bool]) -> None:
        self.runs = runs
        self.missing = [Side(run, step, step.claim) for run in runs for step in run.owed()]
        self.keepers: dict[str, int] = {}  # how many checks each test of the head keeps
        self.used: set[Step] = set()
        self._may_keep = may_keep
        self._taken: set[object] = set()  # a check that one run makes twice must still be made twice

    def look_in(self, pool: Pool) -> None:
        self.missing = [old for old in self.missing if not self._is_kept(old, pool)]

    def _is_kept(self, old: Side, pool: Pool) -> bool:
        claim = (old.run, old.claim.relation, old.claim.expected.shape)
        free = (new for new in pool.claiming(old.step) if (claim, new.step) not in self._taken)
        for new in islice(free, MOST_TRIES + len(self.runs)):
            if not kept.difference(old, new) and self._may_keep(old.run.place, new.run.place):
                self._taken.add((claim, new.step))
                self.used.add(new.step)
                self.keepers[new.run.place.id] = self.keepers.get(new.run.place.id, 0) + 1
                return True
        return False
