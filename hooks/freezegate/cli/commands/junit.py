"""`freezegate junit`: judge the reports of a test run. It is a hook, so the readers of tests load only when needed."""

from __future__ import annotations

from argparse import Namespace
from functools import cache, partial

from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot
from freezegate.cli.output import text
from freezegate.cli.output.report import report as show
from freezegate.doors import range as range_door
from freezegate.errors import Invalid, Problem
from freezegate.formats import junit
from freezegate.formats.junit import Report
from freezegate.gate import run_findings
from freezegate.gate.listing import Listing
from freezegate.git.repo import Repo
from freezegate.git.tree import WorkTree
from freezegate.review import verdict
from freezegate.review.verdict import Verdict


def run(args: Namespace) -> int:
    if not args.reports:
        raise Problem("name the reports to judge; under pre-commit, put them in the hook's args")
    try:
        report = junit.read(args.reports)
        base = junit.read(args.base_report)
    except Invalid as error:
        refusal = run_findings.finding("no-report", str(error).partition(": ")[0], str(error), "write the report again")
        return show(Verdict([refusal]), args.format, counts=Report([], []).counts)
    found = [run_findings.failed(case) for case in report.failing]
    counts = report.counts
    if report.cases and counts["skipped"] == len(report.cases):
        found.append(run_findings.finding("not-run", args.reports[0], "every test was skipped", "let them run"))
    listed = Verdict([])
    if here := _working_copy():
        listed = _against_the_ledger(here, args.base, base, report)
    elif found and not args.base_report:
        listed = listed.with_note("there is no ledger here, so only the outcomes were judged")
    lost = _lost(args.base, base, report) if args.base_report else Verdict([])
    result = lost._replace(findings=found + listed.findings + lost.findings, notes=[*lost.notes, *listed.notes])
    tally = ", ".join(f"{number:,} {outcome}" for outcome, number in counts.items())
    retried = sum(case.retried and not case.failures for case in report.cases)
    return show(result, args.format, f"{text.headline(result)}: {tally}", counts=counts, passed_after_retry=retried)


def _working_copy() -> Snapshot | None:
    """The ledger beside the code that ran. The hooks see to it that its edits were approved."""
    try:
        here = Snapshot(WorkTree(Repo()))
    except Problem as problem:
        if "not a git repository" in str(problem):
            return None
        raise
    return here if here.policy.exists or here.has_ledger else None


def _against_the_ledger(here: Snapshot, base_revision: str | None, base: Report, report: Report) -> Verdict:
    """The target is looked for only once a test lacks a lane, or a row lacks a run."""
    patch = cache(partial(_patch, here, base_revision))
    listing = Listing.of(here, lambda: _excused(here, patch()))
    lanes = ["property", "freeze"]
    unrun = list(run_findings.unrun(report, listing, lanes))
    if unrun and (change := patch()):
        from freezegate.gate.optional import OptionalTests

        optional = OptionalTests(here, change.base, change, run_findings.answered_for(base, listing))
        unrun = list(run_findings.unrun(report, listing, lanes, optional))
    return Verdict([*unrun, *run_findings.anonymous(report, listing)], notes=run_findings.vanished(report, listing))


def _patch(here: Snapshot, base_revision: str | None) -> Change | None:
    try:
        return range_door.propose(here.tree.repo, base_revision).change
    except Problem:  # with no target in sight, no test is known to be there
        return None


def _excused(here: Snapshot, change: Change | None) -> set[str]:
    from freezegate.gate import laneless

    return laneless.everywhere(here, change.base if change else None)


def _lost(base_revision: str | None, base: Report, report: Report) -> Verdict:
    from freezegate.gate.base_report import stopped

    proposal = range_door.propose(Repo(), base_revision)
    found = stopped(proposal, base, report)
    return verdict.settle(proposal, found) if verdict.is_guarded(proposal) else Verdict(found)
