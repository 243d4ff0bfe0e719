"""`freezegate approve`: show the net findings, ask, sign and commit."""

from __future__ import annotations

import sys
from argparse import Namespace

from freezegate import clock
from freezegate.change.finding import APPROVAL, WARNING, Finding
from freezegate.cli.commands import reviewing
from freezegate.cli.output import diff, text
from freezegate.doors import range as range_door
from freezegate.errors import Problem
from freezegate.git import writing
from freezegate.git.repo import Repo
from freezegate.review import trailers, verdict
from freezegate.review.approvals import Approvals
from freezegate.review.authors import wrote_part_of
from freezegate.review.proposal import Proposal
from freezegate.text import count, printable


def run(args: Namespace) -> int:
    proposal = range_door.propose(Repo(), args.base)
    signer = reviewing.identify(proposal, args)
    change, email = proposal.change, signer.reviewer.email
    if args.incident is not None and not args.incident.strip():
        raise Problem("--incident needs the ticket's name")
    result = verdict.settle(proposal, verdict.findings(proposal) + _stopped_tests(proposal, args))
    approvals = Approvals(proposal)
    mine = [
        finding
        for finding in result.findings
        if finding.level == APPROVAL or (args.incident and finding.yields_to_incident)
        if any(signer.reviewer in group for group, _ in approvals.groups(finding))
    ]
    rest = result._replace(findings=[f for f in result.findings if f not in mine and f.level != WARNING], notes=())
    if not mine or any(finding.rule.startswith("invalid-") for finding in rest.findings):
        title = f"{printable(email)} cannot approve what stands" if rest.refused else "nothing needs approval"
        _tell(*text.lines(rest, title))
        return int(rest.refused)
    if not change.rules.trusted.self_approval and wrote_part_of(proposal, email, apart_from=change.ledger_files):
        alone = len(change.rules.trusted.reviewers) == 1
        way_out = "have someone else commit a second reviewer to the policy" if alone else "ask another reviewer"
        _tell(f"freezegate: refused: {printable(email)} wrote part of this change; {way_out}")
        return 1
    _tell(*diff.review(change, mine))
    if not reviewing.confirmed(f"Approve {count(len(mine), 'finding')} as {printable(str(signer.reviewer))}?", args):
        _tell("freezegate: nothing was approved")
        return 1
    incident = f"{trailers.readable(args.incident)} {clock.stamp(change.now)}" if args.incident else ""
    approval = reviewing.sign(proposal, mine, signer, incident)
    if not args.no_push:
        try:
            reviewing.record(proposal, approval)
        except Problem as problem:
            raise Problem(
                f"{problem}\nNothing was approved. With --no-push the approval goes in the commit alone."
            ) from None
    if args.print:
        print(approval)
    else:
        subject = args.message or f"Approve {count(len(mine), 'freezegate finding')}"
        writing.commit_staged(proposal.repo, f"{subject}\n\n{approval}\n")
        print(f"freezegate: approved {count(len(mine), 'finding')} in a new commit; push it")
    if rest.refused:
        _tell(*text.lines(rest, "these still stand"))
    return 0


def _stopped_tests(proposal: Proposal, args: Namespace) -> list[Finding]:
    if bool(args.base_report) != bool(args.report):
        raise Problem("--base-report and --report go together")
    if not args.report:
        return []
    from freezegate.formats import junit
    from freezegate.gate.base_report import stopped

    return stopped(proposal, junit.read(args.base_report), junit.read(args.report))


def _tell(*lines: str) -> None:
    """On standard error, so that --print gives only the trailers."""
    print("\n".join(lines), file=sys.stderr)
