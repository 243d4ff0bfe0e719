"""`freezegate approve`: show the net findings, ask, sign and commit."""

from __future__ import annotations

import sys
from argparse import Namespace

from freezegate import clock, limits
from freezegate.change.finding import APPROVAL, WARNING, Finding
from freezegate.cli.commands import reviewing
from freezegate.cli.commands.minting import Minting
from freezegate.cli.commands.places import Checkout, OtherBranch
from freezegate.cli.output import diff, text
from freezegate.errors import Problem
from freezegate.formats import junit
from freezegate.formats.policy import Reviewer
from freezegate.gate import base_report, logged_tests
from freezegate.gate.retest import step
from freezegate.git import local
from freezegate.git.repo import Repo
from freezegate.review import trailers, verdict
from freezegate.review.approvals import Approvals
from freezegate.review.authors import may_have_written, wrote_part_of
from freezegate.review.log import Log
from freezegate.review.proposal import Proposal
from freezegate.review.trailers import Approval
from freezegate.review.verdict import Verdict
from freezegate.text import count, printable

ALLOW_IT = """\
  As the only reviewer, you can allow that. On a branch with no other change, run:
    freezegate init --self-approval && freezegate approve -m 'Allow self-approval'
  Merge that into the default branch, and then approve this change."""


def run(args: Namespace) -> int:
    repo = Repo()
    with local.turn(repo):
        return _approve(repo, args)


def _approve(repo: Repo, args: Namespace) -> int:
    if args.incident is not None and not args.incident.strip():
        raise Problem("--incident needs the ticket's name")
    place = Checkout(repo, args) if args.branch is None else OtherBranch(repo, args)
    signer = reviewing.identify(place.proposal, args)
    minting = Minting(place.proposal, signer.reviewer, args)
    proposal, email = minting.proposal, signer.reviewer.email
    mine, rest = _sorted_out(proposal, signer.reviewer, args)
    if not mine or any(finding.is_from_a_parser for finding in rest.findings):
        title = f"{printable(email)} cannot approve what stands" if rest.refused else "nothing needs approval"
        _tell(*text.lines(rest, title))
        return int(rest.refused)
    if _is_barred_as_its_author(proposal, email):
        _tell(f"freezegate: refused: {printable(email)} wrote part of this change, and may not approve their own work")
        _tell(ALLOW_IT if len(proposal.change.rules.trusted.reviewers) == 1 else "  ask another reviewer")
        return 1
    _tell(*diff.review(proposal.change, mine, place.staged))
    what = count(len(mine), "finding")
    along = f", and commit {count(len(place.staged), 'staged file')}" if place.staged else ""
    if not reviewing.confirmed(f"Approve {what} as {printable(str(signer.reviewer))}{along}?", args):
        _tell("freezegate: nothing was approved")
        return 1
    incident = f"{trailers.readable(args.incident)} {clock.stamp(proposal.change.now)}" if args.incident else ""
    parts = [mine[start : start + limits.APPROVED] for start in range(0, len(mine), limits.APPROVED)]
    signed = [reviewing.sign(proposal, part, signer, incident) for part in parts]
    if not args.no_push:
        place.check_unchanged()
        _record(proposal, signed)
    if args.print:
        print(*signed, sep="\n\n")
    else:
        place.check_unchanged()
        minting.record()
        subjects = (args.message or f"Approve {count(len(part), 'freezegate finding')}" for part in parts)
        messages = [f"{subject}\n\n{approval}\n" for subject, approval in zip(subjects, signed, strict=True)]
        outcome = place.commit(minting.files, messages)
        where = "a new commit" if len(parts) == 1 else f"{len(parts)} new commits"
        text.say(*minting.announcements(), f"freezegate: approved {what} in {where}{outcome}")
    if rest.refused:
        _tell(*text.lines(rest, "these still stand"))
    return 0


def _sorted_out(proposal: Proposal, reviewer: Reviewer, args: Namespace) -> tuple[list[Finding], Verdict]:
    """The findings that this reviewer can approve, and the verdict on the others."""
    result = verdict.settle(proposal, verdict.findings(proposal) + _found_by_running(proposal, args))
    approvals = Approvals(proposal)
    mine, others = [], []
    for finding in result.findings:
        is_excusable = finding.level == APPROVAL or (args.incident and finding.yields_to_incident)
        if is_excusable and approvals.may_approve(reviewer, finding):
            mine.append(finding)
        elif finding.level != WARNING:
            others.append(finding)
    return mine, result._replace(findings=others, notes=())


def _is_barred_as_its_author(proposal: Proposal, email: str) -> bool:
    if proposal.change.rules.trusted.self_approval:
        return False
    return wrote_part_of(proposal, email, apart_from=may_have_written(proposal.change, email))


def _record(proposal: Proposal, signed: list[Approval]) -> None:
    try:
        for approval in signed:
            Log(proposal.repo).record(reviewing.log_entry(proposal, approval))
    except Problem as problem:
        raise Problem(
            f"{problem}\nNothing was committed. With --no-push the approval goes in the commit alone."
        ) from None


def _found_by_running(proposal: Proposal, args: Namespace) -> list[Finding]:
    """From the reports if there are any, else from the gate's last decision on this patch."""
    if bool(args.base_report) != bool(args.report):
        raise Problem("--base-report and --report go together")
    found = step.from_report(proposal, args.retest_report) if args.retest_report else []
    if args.report:
        found += base_report.stopped(proposal, junit.read(args.base_report), junit.read(args.report))
    if args.retest_report:
        return found
    try:
        logged = logged_tests.read(Log(proposal.repo).open(fetch=not args.no_push), proposal.change)
    except Problem as problem:
        _tell(f"note: the gate's findings could not be read from the log: {printable(str(problem))}")
        return found
    known = {(one.check, one.subject) for one in found}
    return found + [one for one in logged if (one.check, one.subject) not in known]


def _tell(*lines: str) -> None:
    """On standard error, so that --print gives only the trailers."""
    print("\n".join(lines), file=sys.stderr)
