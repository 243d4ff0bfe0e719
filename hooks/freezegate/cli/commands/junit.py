"""`freezegate junit`: judge the reports of a test run."""

from __future__ import annotations

from argparse import Namespace

from freezegate.change.snapshot import Snapshot
from freezegate.cli.output import text
from freezegate.cli.output.report import report as show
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
    result = Verdict([run_findings.failed(case) for case in run_findings.failing(report)])
    counts = report.counts
    if report.cases and counts["skipped"] == len(report.cases):
        result.findings.append(
            run_findings.finding("not-run", args.reports[0], "every test was skipped", "let them run")
        )
    if listing := _listing(args.base):
        result.findings.extend(run_findings.unrun(report, listing, ["property", "freeze"]))
        result.findings.extend(run_findings.anonymous(report, listing))
    if args.base_report:
        lost = _lost(args.base, base, report)
        result = lost._replace(findings=result.findings + lost.findings)
    if not listing and not args.base_report and result.findings:
        result = result._replace(notes=["there is no ledger here, so only the outcomes were judged"])
    tally = ", ".join(f"{number:,} {outcome}" for outcome, number in counts.items())
    retried = sum(case.retried and not case.failures for case in report.cases)
    return show(result, args.format, f"{text.headline(result)}: {tally}", counts=counts, passed_after_retry=retried)


def _listing(base_revision: str | None) -> Listing | None:
    """The ledger beside the code that ran. The hooks see to it that its edits were approved."""
    try:
        here = Snapshot(WorkTree(Repo()))
    except Problem as problem:
        if "not a git repository" in str(problem):
            return None
        raise
    if not here.policy.exists and not here.has_ledger:
        return None
    return Listing(here.rows, here.baseline, lambda: _excused(here, base_revision))


def _excused(here: Snapshot, base_revision: str | None) -> set[str]:
    from freezegate.doors import range as range_door
    from freezegate.gate import excused

    try:
        base = range_door.propose(here.tree.repo, base_revision).change.base
    except Problem:  # with no target in sight, no test is known to be there
        base = None
    return excused.everywhere(here, base)


def _lost(base_revision: str | None, base: Report, report: Report) -> Verdict:
    from freezegate.doors import range as range_door
    from freezegate.gate.base_report import stopped

    proposal = range_door.propose(Repo(), base_revision)
    found = stopped(proposal, base, report)
    return verdict.settle(proposal, found) if verdict.is_guarded(proposal) else Verdict(found)
