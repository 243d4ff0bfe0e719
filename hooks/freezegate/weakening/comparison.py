"""One test of the target against the head."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.expansion import shown
from freezegate.languages.expansion.names import TooLarge
from freezegate.languages.expansion.trace import Run
from freezegate.languages.expansion.values import within
from freezegate.languages.python.collect import Test
from freezegate.ledger import names
from freezegate.ledger.outline import locked_items
from freezegate.text import words
from freezegate.weakening import fates
from freezegate.weakening.checks import Checks
from freezegate.weakening.fates import Fate
from freezegate.weakening.harness.selection import Place, left_out
from freezegate.weakening.levels import FOLLOWED, LOST
from freezegate.weakening.pool import Pool, Search
from freezegate.weakening.product import Product, Respelling, Vocabulary

BY_ROW = 16  # cases, past which a table is first compared row by row
FEW = 40_000  # characters of new tests, which are then all looked in
MOST_CANDIDATES = 12  # other tests in which one missing check is looked for, when there are more


class Outcome(NamedTuple):
    fate: Fate | None  # None if every check is kept
    tests: list[str]  # those of the head that hold its checks, the main one first


class Comparison:
    def __init__(self, change: Change, written: list[Test], new_words: set[str]) -> None:
        """`written` holds the head's new and edited tests, to which a check may have moved."""
        self._change = change
        self._written = written
        self._new_words = new_words
        self._product = Product(change)
        self._pool = Pool()
        self._pooled: dict[str, list[Run]] = {}
        self.why_not = cache(self._why_not)

    def of(self, old: Test, new: Test | None) -> Outcome:
        try:
            return self._of(old, new)
        except (TooLarge, RecursionError) as error:
            why = error if isinstance(error, TooLarge) else "it nests too deeply"
            return Outcome(Fate(LOST, f"is changed, and cannot be compared: {why}"), [])
        except Invalid as error:
            return Outcome(Fate(LOST, f"cannot be compared: {error}"), [])

    def _of(self, old: Test, new: Test | None) -> Outcome:
        base, head = self._change.base.python, self._change.head.python
        try:
            before = base.expand(old)
        except TooLarge:
            raise
        except Invalid:  # the target could not run it
            return Outcome(None, [])
        after = head.expand(new) if new else None
        if new and after and max(before.cases, after.cases) > BY_ROW:
            search, own = self._search(old, before.by_row()), Pool(_checks(after.by_row(), new))
            search.look_in(own)
            if not search.missing or max(before.cases, after.cases) > limits.RUNS:
                return self._outcome(search, [own])
        runs, new_runs = before.runs(), after.runs() if after else []
        search, own = self._search(old, runs), Pool(_checks(new_runs, new) if new else ())
        search.look_in(own)
        others = self._look_elsewhere(search, old) if search.missing else []
        if not search.missing:
            return self._outcome(search, [own])
        if not new and others:
            new = self._successor(search, others, runs)
            new_runs = self._pooled[new.id] if new else []
            own = Pool(run for run in self._pool.runs if new and run.place.id == new.id)
        outcome = self._outcome(search, [own, self._pool])
        if not new:
            assert outcome.fate
            is_plain = outcome.fate.message.startswith("a check is removed") and not search.keepers
            return (
                outcome._replace(fate=outcome.fate._replace(message=base.why_gone(old, head))) if is_plain else outcome
            )
        return self._respelled(old, Vocabulary.of(runs), new, Vocabulary.of(new_runs), outcome)

    def _search(self, old: Test, runs: list[Run]) -> Search:
        return Search(_checks(runs, old), lambda was, now: not self.why_not(was, now))

    def _outcome(self, search: Search, pools: list[Pool]) -> Outcome:
        fate = fates.worst(search, pools, self.why_not) if search.missing else None
        tests = sorted(search.keepers, key=lambda test: -search.keepers[test])
        return Outcome(fate, [*tests, fate.test] if fate and fate.test else tests)

    def _respelled(self, old: Test, was: Vocabulary, new: Test, now: Vocabulary, outcome: Outcome) -> Outcome:
        """Once more, with the names that mean the same, and then with all that the product's diff explains."""
        path = old.module.path
        same = self._product.same_things(path, was, now)
        if same:
            outcome = self._under(old, new, [same])
        if outcome.fate and (explained := self._product.explanations(path, was, now)):
            followed = self._under(old, new, [explained, same] if same else [explained])
            fate = followed.fate or outcome.fate._replace(kind=FOLLOWED, message="follows the product's change")
            return followed._replace(fate=fate)
        return outcome

    def _under(self, old: Test, new: Test, respellings: list[tuple[Respelling, Respelling]]) -> Outcome:
        runs, new_runs = self._change.base.python.expand(old).runs(), self._change.head.python.expand(new).runs()
        for ours, theirs in respellings:
            ours.apply(runs)
            theirs.apply(new_runs)
        search, pools = self._search(old, runs), [Pool(_checks(new_runs, new)), self._pool]
        for pool in pools:
            search.look_in(pool)
        return self._outcome(search, pools)

    def _look_elsewhere(self, search: Search, old: Test) -> list[Test]:
        search.look_in(self._pool)
        tried = []
        for test in self._candidates(search, old):
            tried.append(test)
            if test.id not in self._pooled:
                try:
                    self._pooled[test.id] = self._change.head.python.expand(test).runs()
                except (Invalid, RecursionError):  # then it keeps nothing
                    self._pooled[test.id] = []
                runs = _checks(self._pooled[test.id], test)
                self._pool.add(runs)
                search.look_in(Pool(runs))
            if not search.missing:
                break
        return tried

    def _candidates(self, search: Search, old: Test) -> Iterator[Test]:
        """The likeliest first: the same body, the same name, and the rarest word of a missing check."""
        for key in _keys(old):
            yield from self._by_key.get(key, [])[:MOST_CANDIDATES]
        if self._is_few:
            yield from self._written
        else:
            said = words(old.function.written)
            while search.missing:
                missing = search.missing[0]
                leaves = (one for one in within(missing.claim[1:], only_objects=False) if one.kind != "call")
                wanted = words(" ".join(shown.value(one) if not one.parts else str(one.label) for one in leaves)) & said
                holders = [self._by_key.get(word, []) for word in sorted(wanted - self._new_words or wanted)]
                likely = (
                    test for test in min(holders, key=len, default=[]) if wanted - self._new_words <= self._words(test)
                )
                yield from (test for test, _ in zip(likely, range(MOST_CANDIDATES), strict=False))
                if missing in search.missing:
                    break
        if not self._change.head.test(old.id):  # it may have had a twin
            body = _keys(old)[0]
            yield from self._twins(old.module.path).get(body, [])[:1]

    @cache  # noqa: B019
    def _twins(self, path: str) -> dict[str, list[Test]]:
        found: dict[str, list[Test]] = {}
        for test in self._change.head.tests_in(path).values() if self._change.head.layout.holds_tests(path) else ():
            found.setdefault(_keys(test)[0], []).append(test)
        return found

    def _words(self, test: Test) -> set[str]:
        return words(test.function.written)

    @cached_property
    def _is_few(self) -> bool:
        return sum(len(test.function.text) for test in self._written) <= FEW

    @cached_property
    def _by_key(self) -> dict[str, list[Test]]:
        found: dict[str, list[Test]] = {}
        for test in self._written:
            for key in (*_keys(test), *(() if self._is_few else self._words(test))):
                found.setdefault(key, []).append(test)
        return found

    def _successor(self, search: Search, tried: list[Test], runs: list[Run]) -> Test | None:
        """The new test that a gone one has most likely become."""
        fresh = [test for test in tried if not self._change.base.test(test.id)]
        said = Vocabulary.of(runs).words

        def likeness(test: Test) -> tuple[int, bool, float]:
            now = Vocabulary.of(self._pooled[test.id]).words
            is_namesake = names.function_of(test.id) == names.function_of(search.runs[0].place.id)
            return search.keepers.get(test.id, 0), is_namesake, len(said & now) / max(1, len(said | now))

        best = max(fresh[:50], key=likeness, default=None)
        return best if best and likeness(best) > (0, False, 0.6) else None

    def _why_not(self, old: Place, new: Place) -> str | None:
        """Why a test at the new place cannot keep a check of one at the old."""
        if old == new:
            return None
        change = self._change
        was, now = change.base.test(old.id), change.head.test(new.id)
        assert was
        assert now
        if old.id != new.id and is_strict(change.rules.target, old.id) and not is_strict(change.head, new.id):
            return "a check has left its lane"
        if watchers := change.head.python.watchers(now) - change.head.python.watchers(was):
            return f"now falls under {min(watchers)}"
        if was.by_usual_runner and not now.by_usual_runner:
            return "the project's runner no longer collects it"
        return left_out(change, old, new)


def is_strict(snapshot: Snapshot, test_id: str) -> bool:
    """Frozen, a property, or locked to something other than its own code."""
    rows = snapshot.outline.rows_for(test_id)
    own_code = (row.get("lane") == "fixture" and locked_items(row) == [test_id] for row in rows)
    return not all(own_code) or bool(
        snapshot.policy_error or snapshot.policy.frozen_paths.match(names.file_of(test_id))
    )


def _checks(runs: list[Run], test: Test) -> list[Checks]:
    return [Checks(run, Place(test.id, run.labels, test.is_unittest)) for run in runs]


def _keys(test: Test) -> tuple[str, str]:
    return " ".join(test.function.text.partition(":")[2].split()) + ":", test.function.name + "("
