"""The tests of the target that fail or stop running, where the patch's own version does not."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, partial

from freezegate.change.change import Change
from freezegate.formats.junit import SKIPPED, Case
from freezegate.gate import signatures
from freezegate.gate.logged_tests import FAILS, MESSAGES, STOPS
from freezegate.gate.retest.ids import Ids
from freezegate.gate.retest.runs import Outcome
from freezegate.hints import NamedTuple
from freezegate.languages import language_of
from freezegate.text import count, words
from freezegate.weakening.affected import Affected
from freezegate.weakening.data.files import content
from freezegate.weakening.levels import FOLLOWED

NO_CHECK = r"(?:import|package) |const [^=]*= require\([^)]*\);?$|//|# |\W*$"  # a line that a move may lose


class Difference(NamedTuple):
    rule: str
    test: str
    message: str
    cases: list[Case]  # the target's that failed, or that ran


class Heirs(NamedTuple):
    """The patch's version of a test."""

    tests: list[str]
    keep_every_check: bool = False


class Comparison:
    def __init__(self, change: Change, paths: list[str], old: Outcome, new: Outcome, own: list[Case]) -> None:
        """`own` is the gate's run of the patch's tests, in the checkout."""
        self._change, self._paths = change, paths
        ids = Ids(change.head)
        self._old, self._new = _by_test(old.cases, Ids(change.base)), _by_test(new.cases, ids)
        self._own = _by_test(own, ids)
        self._hides_failures = new.is_green and not old.is_green
        self._fresh = [test for test, cases in self._new.items() if test not in self._old and _ran(cases)]
        self._affected = cache(partial(Affected, change))
        self.either_way: list[str] = []

    def differences(self) -> Iterator[Difference]:
        for test, cases in self._old.items():
            failed = _failed(cases)
            if failed and self._fails_too(test, failed):
                self.either_way.append(test)
            elif failed:
                yield Difference(FAILS, test, MESSAGES[FAILS], failed)
            elif message := self._shortfall(test, cases):
                yield Difference(STOPS, test, message, cases)

    def _fails_too(self, test: str, failed: list[Case]) -> bool:
        """If the gate saw the patch's version pass, it is excused only by the very same failure, as a flake's is."""
        versions = [] if self._hides_failures else self._failing_versions(test, failed)
        in_the_gate = [case for version in versions for case in self._own.get(version, ())]
        if in_the_gate and not _failed(in_the_gate):
            return _texts(failed) <= _texts([case for version in versions for case in self._new[version]])
        return bool(versions)

    def _failing_versions(self, test: str, failed: list[Case]) -> list[str]:
        now = self._new.get(test, [])
        mended = {case.name for case in now} - {case.name for case in _failed(now)}
        if len(_failed(now)) >= len(failed) and mended.isdisjoint(case.name for case in failed):
            return [test]
        heirs = self._heirs(test)
        if now and not heirs.keep_every_check:
            return []
        return [heir for heir in heirs.tests if _failed(self._new.get(heir, []))]

    def _shortfall(self, test: str, cases: list[Case]) -> str:
        """Cases are counted, since editing a parameter renames its case."""
        now = self._new.get(test, [])
        if not _ran(cases) or _runs_as_much(now, cases):
            return ""
        heirs = self._heirs(test)
        theirs = [case for heir in heirs.tests for case in self._new.get(heir, ())]
        all_ran = all(_ran(self._new.get(heir, [])) for heir in heirs.tests)
        if all_ran and (_runs_as_much(theirs, cases) or (heirs.keep_every_check and self._run_whole(heirs, cases))):
            return ""
        if not _ran(now):
            return "" if not now and test in self._renamed else "runs in the target's version, and no longer runs"
        if _ran(now) < _ran(cases):
            return f"runs {count(_ran(cases), 'case')} in the target's version, and {_ran(now)} now"
        return f"skips {count(_skips(now), 'subtest')}, and {_skips(cases)} in the target's version"

    def _run_whole(self, heirs: Heirs, cases: list[Case]) -> bool:
        """Whether each has all the cases that its tables hold, and no more are skipped than of the target's `cases`."""
        head = self._change.head
        theirs = [case for heir in heirs.tests for case in self._new[heir]]
        written = sum(
            head.side(language_of(test.path)).expand(test).cases for test in map(head.test, heirs.tests) if test
        )
        skips_more = _skipped(theirs) > _skipped(cases) or _skips(theirs) > _skips(cases)
        return len(theirs) >= written and not skips_more

    def _heirs(self, test: str) -> Heirs:
        """The patch's tests that hold this one's checks, by reading. The caller sees to it that they ran."""
        old, new = self._change.base.test(test), self._change.head.test(test)
        if not old:
            title = _title(test)
            return Heirs([test] if test in self._new else [one for one in self._fresh if _title(one) == title])
        affected = self._affected(language_of(old.path))
        pair = next((pair for pair in affected.pairs_in(old.path) if pair.old.id == test), None)
        if not pair or (new and pair.has_the_same_text):
            return Heirs([test])
        outcome = affected.comparison.of(pair.old, pair.new)
        if outcome.fate and outcome.fate.kind != FOLLOWED:
            successors = outcome.tests or [outcome.fate.test]
            return Heirs([test] if new else [one for one in successors[:1] if one in self._fresh])
        return Heirs(list(dict.fromkeys(outcome.tests)) or [test], keep_every_check=bool(outcome.tests))

    @cached_property
    def _renamed(self) -> set[str]:
        """With no reader: the gone tests, if as many new ones run and no line is lost but those with their names."""
        old, new = self._old, self._new
        gone = [test for test in old if test not in new and not self._change.base.test(test)]
        more_are_skipped = sum(map(_skipped, new.values())) > sum(map(_skipped, old.values()))
        if more_are_skipped or sum(_ran(new[test]) for test in self._fresh) < sum(_ran(old[test]) for test in gone):
            return set()
        before, after = (
            Counter(line.strip() for path in self._paths for line in content(side, path).split("\n"))
            for side in (self._change.base, self._change.head)
        )
        old_words, new_words = words(" ".join(gone)), words(" ".join(self._fresh))
        lost = [line for line in before - after if not re.match(NO_CHECK, line)]
        gained = [words(line) for line in after - before]

        def only_has_another_name(line: str) -> bool:
            said = words(line)
            return bool(said & old_words) and any(said - one <= old_words and one - said <= new_words for one in gained)

        return set(gone) if before != after and all(map(only_has_another_name, lost)) else set()


def _by_test(cases: list[Case], ids: Ids) -> dict[str, list[Case]]:
    found: dict[str, list[Case]] = {}
    for case in cases:
        found.setdefault(ids.of(case), []).append(case)
    return found


def _title(test: str) -> str:
    return test.rpartition("::")[2].rpartition(" > ")[2]


def _failed(cases: list[Case]) -> list[Case]:
    return [case for case in cases if case.failures]


def _texts(cases: list[Case]) -> set[str]:
    return {signatures.normalize(signatures.texts(failure)[0], []) for case in cases for failure in case.failures}


def _runs_as_much(new: list[Case], old: list[Case]) -> bool:
    return _ran(new) >= _ran(old) and _skips(new) <= _skips(old)


def _ran(cases: list[Case]) -> int:
    return sum(case.ran for case in cases)


def _skipped(cases: list[Case]) -> int:
    return sum(case.outcome == SKIPPED for case in cases)


def _skips(cases: list[Case]) -> int:
    """Of subtests."""
    return sum(case.skips for case in cases)
