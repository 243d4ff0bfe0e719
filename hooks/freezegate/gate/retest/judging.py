"""From a proposal to the findings of its retest."""

from __future__ import annotations

from functools import cached_property

from freezegate.change.finding import WARNING, Finding
from freezegate.errors import Problem
from freezegate.formats.junit import PASSED, Case
from freezegate.gate import logged_tests, run_findings
from freezegate.gate.listing import Listing
from freezegate.gate.retest.differences import Comparison, Difference
from freezegate.gate.retest.door import Door
from freezegate.gate.retest.evidence import NOTHING, Evidence
from freezegate.gate.retest.runs import Outcome, Runs
from freezegate.gate.retest.scope import scope_of
from freezegate.gate.retest.sides import Sides
from freezegate.gate.wallet import Wallet
from freezegate.ledger import names, tokens
from freezegate.review.proposal import Proposal
from freezegate.text import count, some

MORE_TRIES = 2  # for a frozen test that fails in a way that no token knows
WHOLE = "the target's tests"


class Retest:
    def __init__(self, proposal: Proposal) -> None:
        self._proposal, self._change = proposal, proposal.change
        self._sides = Sides(self._change)
        self._is_off = self._change.rules.policy.gate.get("retest") is False
        self.scope = scope_of(self._change, self._sides.paths) if self._sides.paths and not self._is_off else {}
        self.notes: list[str] = []

    @property
    def is_needed(self) -> bool:
        return self.scope is None or bool(self.scope)

    def run(self, seconds: int, own: list[Case]) -> Evidence:
        """`own` is the gate's run of the patch's tests, if any. Where it shows no difference, it spares a second."""
        if not self.is_needed:
            return NOTHING
        runs = Runs(self._proposal, self._sides, self.scope, seconds)
        old = runs.of_the_target()
        for _ in range(MORE_TRIES):
            doubtful = {case.id for case in old.cases if case.failures and self._may_be_a_new_flake(case)}
            if not doubtful:
                break
            again = runs.of_the_target()
            if not again.trouble:
                passed = {case.id: case for case in again.cases if case.id in doubtful and case.outcome == PASSED}
                old = old._replace(cases=[passed.get(case.id, case) for case in old.cases])
        if own and old.cases and not old.trouble:
            evidence = Evidence(old, Outcome(own))
            if not any(self._compare(evidence, own).differences()):
                return evidence
        return Evidence(old, runs.of_the_patch())

    def findings(self, evidence: Evidence, own: list[Case]) -> list[Finding]:
        """Raises Problem if the runs show nothing either way."""
        old, new = evidence
        if not self.is_needed:
            what = "only adds tests" if self._sides.paths else "leaves the tests alone"
            why = "the target's policy turns retest off" if self._is_off else f"the patch {what}"
            self.notes.append(f"{why}, so there is nothing to retest")
            return []
        if new.trouble:
            raise Problem(f"the patch's tests could not run in a copy: {new.trouble}")
        if not any(case.is_test for case in old.cases + new.cases) and (self.scope is None or not new.is_green):
            raise Problem("no test could run in a copy; see the output above, and the policy's `gate` commands")
        comparison = self._compare(evidence, own)
        differences = [one for one in comparison.differences() if not self._is_a_known_flake(one.cases)]
        if old.trouble:
            differences.append(Difference(logged_tests.UNRUN, WHOLE, f"could not run on this code: {old.trouble}", []))
        self.notes.append(f"retest ran {count(sum(case.is_test for case in old.cases), 'case')} of the target's")
        if comparison.either_way:
            self.notes.append(f"not blamed, as the patch's own version fails too: {some(comparison.either_way)}")
        if not differences:
            return []
        door = Door(self._proposal, self._sides.paths)
        return [self._finding(one, door) for one in differences if not door.covers(one)]

    def _compare(self, evidence: Evidence, own: list[Case]) -> Comparison:
        return Comparison(self._change, self._sides.paths, *evidence, own)

    def _finding(self, difference: Difference, door: Door) -> Finding:
        paths, file = self._sides.paths, names.file_of(difference.test)
        edited = [path for path in paths if self._change.base.tree.entry(path)] or paths
        path = file if file in paths else edited[0]
        found = logged_tests.finding(self._change, difference.rule, difference.test, path)
        details = [f"{case.name} {run_findings.failed(case).message}" for case in difference.cases if case.failures][:1]
        if file not in paths:
            details.append(f"the patch changes {some(edited)}")
        found = found._replace(message=difference.message, details=tuple(details))
        return found._replace(level=WARNING) if door.only_warns(difference) else found

    def _is_a_known_flake(self, cases: list[Case]) -> bool:
        """Whether each is a failure that a token of the target waives. Nothing is spent."""
        if not cases or not all(case.failures for case in cases):
            return False
        wallet = Wallet(self._change.rules.target, self._change.rules.policy)
        groups = [group for case in cases for group in wallet.fitting(case, self._listing)]
        return all(any(tokens.expires(token) > self._change.now for token in group) for group in groups)

    def _may_be_a_new_flake(self, case: Case) -> bool:
        is_frozen = any(row.get("lane") == "freeze" for row in self._listing.rows_of(case))
        return is_frozen and not self._is_a_known_flake([case])

    @cached_property
    def _listing(self) -> Listing:
        return Listing.of(self._change.base)
