"""What `approve` and `mint` share: who is reviewing, asking them, signing, and the record on the log."""

from __future__ import annotations

import os
import sys
from argparse import Namespace

from freezegate.change.finding import Finding
from freezegate.errors import Problem
from freezegate.formats.policy import Reviewer, email_of
from freezegate.hints import NamedTuple
from freezegate.review import ssh, trailers
from freezegate.review.approvals import approval_digest
from freezegate.review.log import Entry
from freezegate.review.proposal import Proposal
from freezegate.review.trailers import Approval
from freezegate.text import some


class Signer(NamedTuple):
    reviewer: Reviewer
    key: str  # empty under `approval: trailer`


def identify(proposal: Proposal, args: Namespace) -> Signer:
    policy, repo = proposal.change.rules.trusted, proposal.repo
    if not policy.exists or not proposal.rules_commit:
        raise Problem("no policy is committed yet, so there is no reviewer; run `freezegate init` and commit its files")
    known = some(reviewer.email for reviewer in policy.reviewers) or "nobody"
    if not policy.signed and not args.key:
        email = email_of(args.reviewer or repo.config("user.email"))
        if reviewer := next((one for one in policy.reviewers if one.email == email), None):
            return Signer(reviewer, "")
        raise Problem(f"{email} is not a reviewer; the policy lists {known}. Name one with --reviewer")
    usual = (repo.config("freezegate.key"), ssh.DEFAULT_KEY, repo.config("user.signingkey"))
    keys = [args.key] if args.key else list(filter(None, usual))
    for key in map(os.path.expanduser, keys):
        if args.key or os.path.isfile(key):
            public = ssh.public_key(key)
            if reviewer := next((one for one in policy.reviewers if public in map(ssh.bare, one.keys)), None):
                return Signer(reviewer, key if policy.signed else "")
    which = f"{args.key} is not a" if args.key else "found no"
    raise Problem(f"{which} reviewer's key; the trusted policy lists {known}. Pass yours with --key")


def confirmed(question: str, args: Namespace) -> bool:
    if args.yes:
        return True
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        raise Problem("nobody is there to answer; pass --yes")
    return answer.strip().lower() in ("y", "yes")


def sign(proposal: Proposal, findings: list[Finding], signer: Signer, incident: str = "") -> Approval:
    lines = (f"{f.check} {trailers.readable(f.subject)} {approval_digest(f, proposal.change)}" for f in findings)
    approval = Approval(tuple(dict.fromkeys(lines)), str(signer.reviewer), incident)
    if not signer.key:
        return approval
    branch = proposal.target.branch.name or trailers.ANY_BRANCH
    approval = approval._replace(commit=proposal.rules_commit or "", branch=branch)
    return approval._replace(signature=ssh.sign(approval.statement(), signer.key))


def log_entry(proposal: Proposal, approval: Approval) -> Entry:
    """For the audit and, with a remote, for the doors: some hosts' squash drops the commit's message."""
    return {
        "kind": "incident" if approval.incident else "approval",
        "reviewer": approval.email,
        "reason": approval.incident.rpartition(" ")[0],
        "patch_id": proposal.change.fingerprint,
        "subjects": [line.rpartition(" ")[0] for line in approval.approves],
        "trailers": str(approval),
        "digests": approval.digests if approval.signature and proposal.repo.remote else [],
    }
