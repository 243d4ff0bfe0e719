"""A test that ran on the base must still run, unless a reviewer approved its removal. This holds for any runner."""

from __future__ import annotations

from collections import Counter

from freezegate.change.finding import APPROVAL, Finding
from freezegate.change.snapshot import Snapshot, snapshot_at
from freezegate.formats.junit import Report
from freezegate.gate.listing import Listing, listed_name
from freezegate.gate.run_findings import finding
from freezegate.languages.python.folders import folder_of
from freezegate.ledger import names
from freezegate.review import verdict
from freezegate.review.proposal import Proposal
from freezegate.text import count
from freezegate.weakening.tests import successors

FIX = "let it run again; unless the gate has logged this, `approve` needs --base-report BASE --report REPORT"


def stopped(proposal: Proposal, base: Report, head: Report) -> list[Finding]:
    """Cases are counted for each test, since editing a parameter renames its case."""
    change = proposal.change
    before, skipped_before = _cases_run(base, change.base)
    after, skipped = _cases_run(head, change.head)
    short = {name: ran for name, ran in before.items() if after[name] < ran or skipped[name] > skipped_before[name]}
    if not short:
        return []
    renamed: dict[str, str] = {}
    for old, new in successors(change).items():
        renamed.update(zip(_from_each_folder(old), _from_each_folder(new), strict=False))
        renamed.update(zip(_reported(change.base, old), _reported(change.head, new), strict=False))
    # Where each classname went, for the tests in it that only a run can see.
    homes = {old.partition("::")[0]: new.partition("::")[0] for old, new in renamed.items()}
    weakened = verdict.judge(proposal, ["weakened-tests"]).approved
    approved = {name for one in weakened if "::" in one.subject for name in _from_each_folder(one.subject)}
    approved.update(name for one in weakened for name in change.base.reported(one.subject))
    dropped = _dropped_by_the_target(proposal)
    found = []
    for name, ran in short.items():
        classname, _, function = name.partition("::")
        moved = renamed.get(name) or f"{homes.get(classname, classname)}::{function}"
        now = moved if after[moved] else name
        if not after[now]:
            message = "ran on the base, and no longer runs"
        elif after[now] < ran:
            message = f"ran {count(ran, 'case')} on the base, and runs {after[now]} now"
        elif skipped[now] > skipped_before[name]:
            message = f"skips {count(skipped[now], 'subtest')}, and skipped {skipped_before[name]} on the base"
        else:
            continue
        if name not in approved and name not in dropped:
            found.append(finding("stopped-running", name, message, FIX, APPROVAL)._replace(after=change.fingerprint))
    return found


def _dropped_by_the_target(proposal: Proposal) -> set[str]:
    """When a merged result is tested, the base's report may come from where the branch was cut."""
    repo, target = proposal.repo, proposal.change.base
    parents = repo.commit(proposal.tips[0]).parents if proposal.tips else []
    if len(parents) != 2 or not proposal.rules_commit:
        return set()
    cut = snapshot_at(repo, repo.merge_base(proposal.rules_commit, parents[1]))
    paths = filter(cut.layout.holds_tests, cut.tree.changed_paths(target.tree))
    gone = (test_id for path in paths for test_id in cut.tests_in(path) if not target.test(test_id))
    return {name for test_id in gone for name in _reported(cut, test_id)}


def _from_each_folder(test_id: str) -> list[str]:
    """`--rootdir` can name any folder above a test. The top comes first."""
    return [names.junit_form(test_id.split("/", depth)[-1]) for depth in range(names.file_of(test_id).count("/") + 1)]


def _reported(side: Snapshot, test_id: str) -> list[str]:
    """A test's name from each folder that has settings or a project, whose depth a move may change."""
    if reported := side.reported(test_id):
        return list(reported)
    starts = side.layout.starts(folder_of(names.file_of(test_id)))
    return [names.junit_form(test_id.removeprefix(start.folder)) for start in reversed(starts)]


def _cases_run(report: Report, side: Snapshot) -> tuple[Counter[str], Counter[str]]:
    """Each test's cases, and its skipped subtests. A failure with a teardown error is two elements, and one case."""
    plain = Listing.of(side).without_prefix
    ran = [case for case in report.cases if case.ran]
    failed = {case.key for case in ran if case.failures}
    once = {case.key: case for case in ran if case.key in failed}
    cases, skips = Counter[str](), Counter[str]()
    for case in [*once.values(), *(case for case in ran if case.key not in failed)]:
        name = listed_name(case._replace(classname=plain(case.classname)))
        cases[name] += 1
        skips[name] += case.skips
    return cases, skips
