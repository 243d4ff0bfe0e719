"""One test of the target against the head."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property

from freezegate import limits
from freezegate.change.change import Change
from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING, NamedTuple
from freezegate.languages import PYTHON
from freezegate.languages.expansion import shown
from freezegate.languages.expansion.trace import Run
from freezegate.weakening.levels import CHANGED, FOLLOWED, LOST, Fate, is_strict
from freezegate.weakening.neighbours import Neighbours
from freezegate.weakening.place import Place
from freezegate.weakening.pool import Pool, Search, checks_of

if TYPE_CHECKING:
    from freezegate.languages.protocols import Test
    from freezegate.weakening.successors import Successors

BY_ROW = 16  # cases, past which a table is first compared row by row


class Outcome(NamedTuple):
    fate: Fate | None  # None if every check is kept
    tests: list[str]  # those of the head that hold its checks, the main one first


class Comparison:
    def __init__(
        self,
        change: Change,
        language: str,
        neighbours: Neighbours,
        left_otherwise: Callable[[Test, Test], tuple[str, str] | None],
    ) -> None:
        self._change = change
        self._base, self._head = change.base.side(language), change.head.side(language)
        self._language = language
        self._neighbours = neighbours
        self._left_otherwise = left_otherwise
        self._why_not = cache(self._why_not_there)

    def of(self, old: Test, new: Test | None) -> Outcome:
        try:
            return self._after_earlier_tests(old, self._compared(old, new))
        except RecursionError:
            return Outcome(Fate(LOST, "cannot be compared: it nests too deeply"), [])
        except Invalid as error:
            return Outcome(Fate(LOST, f"cannot be compared: {error}"), [])

    def _compared(self, old: Test, new: Test | None) -> Outcome:
        before = self._base.expand(old)
        after = self._head.expand(new) if new else None
        if new and after and max(before.cases, after.cases) > BY_ROW:
            rows = Pool.of(self._head.runs(new, by_row=True), new)
            search = self._search(old, self._base.runs(old, by_row=True), rows)
            if not search.missing or max(before.cases, after.cases) > limits.RUNS:
                return self._outcome(search, search.pools[0])
        own = Pool.of(self._head.runs(new, after), new) if new else Pool([])
        search = self._search(old, self._base.runs(old, before), own)
        self._look_elsewhere(search, old)
        if not search.missing:
            return self._outcome(search, own)
        if new:
            return self._respelled(old, new, search, own) or self._outcome(search, own)
        return self._of_a_gone_test(old, search)

    def _after_earlier_tests(self, old: Test, outcome: Outcome) -> Outcome:
        """A check is not kept if the tests before it leave it in another state."""
        if outcome.fate and outcome.fate.kind != FOLLOWED:
            return outcome
        for new in filter(None, map(self._change.head.test, outcome.tests)):
            if places := self._left_otherwise(old, new):
                lines = shown.lines(*(f"another test leaves `{one}`" if one else "(none)" for one in places))
                return outcome._replace(fate=Fate(CHANGED, "the tests before it leave another state", lines, new.id))
        return outcome

    def _of_a_gone_test(self, old: Test, search: Search) -> Outcome:
        successor, is_alike = self._successors.of(search) or ("", False)
        if successor and (new := self._change.head.test(successor)):
            pool = self._neighbours.pool(successor)
            outcome = self._respelled(old, new, search, pool) or self._outcome(search, pool)
            if is_alike or not outcome.fate or outcome.fate.kind == FOLLOWED:
                return outcome
        outcome = self._outcome(search, Pool([]))
        assert outcome.fate
        if outcome.tests:
            return outcome
        why = "its runner no longer collects it" if self._head.is_still_written(old) else "no other test has its checks"
        return outcome._replace(fate=outcome.fate._replace(message=f"is gone: {why}"))

    def _search(self, old: Test, runs: list[Run], own: Pool) -> Search:
        search = Search(checks_of(runs, old), self._why_not)
        search.look_in(own)
        return search

    def _look_elsewhere(self, search: Search, old: Test) -> None:
        neighbours = self._neighbours
        is_alone = self._change.head.test(old.id) and not neighbours.are_more_than(old)

        def look_in(tests: list[str]) -> None:
            for test in tests:
                if search.missing:
                    search.look_in(neighbours.pool(test))

        if is_alone or not search.missing:
            return
        look_in(neighbours.like(old))
        if search.missing and neighbours.are_few:
            search.look_in(neighbours.all)
            return
        while search.missing:  # until one is nowhere, which is enough to ask
            sought = search.missing[0]
            look_in(neighbours.with_the_words_of(sought.claim, old))
            if sought in search.missing[:1]:
                break

    def _outcome(self, search: Search, successor: Pool) -> Outcome:
        tests = [test for test, _ in search.keepers.most_common()]
        if not search.missing:
            return Outcome(None, tests)
        from freezegate.weakening import fates

        fate = fates.worst(search, successor)
        return Outcome(fate, [*tests, fate.test] if fate.test else tests)

    def _respelled(self, old: Test, new: Test, search: Search, own: Pool) -> Outcome | None:
        """Once more with the spellings that mean the same, and then with all that the product's diff explains."""
        outcome = None
        for fate, respellings in self._successors.respellings(old.path, search, own):
            runs, new_runs = self._base.runs(old), self._head.runs(new)
            for ours, theirs in respellings:
                ours.apply(runs)
                theirs.apply(new_runs)
            again = self._search(old, runs, Pool.of(new_runs, new))
            for pool in search.pools[1:]:
                again.look_in(pool)
            if not again.missing and fate == FOLLOWED:
                seen = outcome or self._outcome(search, own)
                assert seen.fate
                return seen._replace(fate=seen.fate._replace(kind=FOLLOWED, message="follows the product's change"))
            outcome = self._outcome(again, again.pools[0])
            if not outcome.fate:
                break
        return outcome

    @cached_property
    def _successors(self) -> Successors:
        from freezegate.weakening.successors import Successors

        return Successors(self._change, self._language)

    def _why_not_there(self, old: Place, new: Place) -> str | None:
        if old == new:
            return None
        change = self._change
        was, now = change.base.test(old.id), change.head.test(new.id)
        assert was
        assert now
        if old.id != new.id and is_strict(change.rules.target, old.id) and not is_strict(change.head, new.id):
            return "a check has left its lane"
        if watchers := self._head.watchers(now) - self._head.watchers(was):
            return f"now falls under {min(watchers)}"
        if was.by_usual_runner and not now.by_usual_runner:
            return "the project's runner no longer collects it"
        if self._language == PYTHON:
            from freezegate.weakening.harness.rules import moved_tests

            return moved_tests.left_out(change, old, new)
        if was.id == now.id:
            return None
        from freezegate.weakening.harness.rules import moved_files

        return moved_files.left_out(change, was.id, now.id)
