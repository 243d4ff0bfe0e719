"""A test that ran on the base must still run, unless a reviewer approved its removal. This holds for any runner."""

from __future__ import annotations

from collections import Counter

from freezegate.change.finding import APPROVAL, Finding
from freezegate.change.snapshot import Snapshot
from freezegate.formats.junit import SKIPPED, Report
from freezegate.gate.listing import listed_name
from freezegate.gate.run_findings import finding
from freezegate.languages.python.folders import folder_of
from freezegate.ledger import names
from freezegate.review import verdict
from freezegate.review.proposal import Proposal
from freezegate.text import count
from freezegate.weakening.tests import successors

FIX = "let it run again, or have a reviewer run `freezegate approve --base-report BASE --report REPORT`"


def stopped(proposal: Proposal, base: Report, head: Report) -> list[Finding]:
    """Cases are counted for each test, since editing a parameter renames its case."""
    before, after = _cases_run(base), _cases_run(head)
    short = {name: ran for name, ran in before.items() if after[name] < ran}
    if not short:
        return []
    change = proposal.change
    renamed = {
        was: now
        for old, new in successors(change).items()
        for was, now in zip(_reported(change.base, old), _reported(change.head, new), strict=False)
    }
    files = _moved_modules(renamed)
    weakened = verdict.judge(proposal, ["weakened-tests"]).approved
    approved = {name for one in weakened if "::" in one.subject for name in _reported(change.base, one.subject)}
    found = []
    for name, ran in short.items():
        classname, _, function = name.partition("::")
        runs = after[renamed.get(name) or f"{files.get(classname)}::{function}"] or after[name]
        if runs < ran and name not in approved:
            message = (
                f"ran {count(ran, 'case')} on the base, and runs {runs} now"
                if runs
                else "ran on the base, and no longer runs"
            )
            found.append(finding("stopped-running", name, message, FIX, APPROVAL)._replace(after=change.fingerprint))
    return found


def _reported(side: Snapshot, test_id: str) -> list[str]:
    """A test's name from each rootdir that pytest may have, the top first."""
    starts = side.layout.starts(folder_of(names.file_of(test_id)))
    return [names.junit_form(test_id.removeprefix(start.folder)) for start in reversed(starts)]


def _cases_run(report: Report) -> Counter[str]:
    """A failure with a teardown error is two elements, and one case."""
    ran = [case for case in report.cases if case.is_test and case.outcome != SKIPPED]
    failed = {case[:2] for case in ran if case.failures}
    once = {case[:2]: case for case in ran if case[:2] in failed}
    return Counter(map(listed_name, [*once.values(), *(case for case in ran if case[:2] not in failed)]))


def _moved_modules(renamed: dict[str, str]) -> dict[str, str]:
    """Where each classname went, for the tests in it that only a run can see."""
    return {old.partition("::")[0]: new.partition("::")[0] for old, new in renamed.items()}
