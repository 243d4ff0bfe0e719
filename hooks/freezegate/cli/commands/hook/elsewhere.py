"""The hook outside a commit: before a push, in CI, or run by hand."""

from __future__ import annotations

import os
from collections.abc import Sequence

from freezegate.cli.output.report import report
from freezegate.cli.output.text import REQUESTED, ROUTINE
from freezegate.doors import ci, target, working
from freezegate.doors import range as range_door
from freezegate.git.repo import Repo
from freezegate.review import trailers, verdict
from freezegate.review.target import Target


def run(repo: Repo, checks: Sequence[str]) -> int:
    head = os.environ.get("PRE_COMMIT_TO_REF")
    pushed = os.environ.get("PRE_COMMIT_REMOTE_BRANCH", "").removeprefix("refs/heads/")
    if pushed:
        head = head or os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    found = _target(repo, ci.Build(pushed=pushed) if pushed else ci.build(), pushed)
    proposal = range_door.propose(repo, head=head, target=found) if head else working.propose(repo, target=found)
    result = verdict.judge(proposal, checks)
    is_a_proposal = pushed and result.awaits_review and not target.guards(repo, proposal.target.default, pushed)
    if is_a_proposal and result.is_routine:
        report(result, title=ROUTINE)
    elif is_a_proposal and any(trailers.requests_review(one.message) for one in proposal.commits):
        report(result, title=REQUESTED)
    else:
        return report(result)
    return 0


def _target(repo: Repo, build: ci.Build, pushed: str) -> Target:
    """A ref's previous tip is the target only when that ref is guarded."""
    found = target.find(repo, build=build)
    before = os.environ.get("PRE_COMMIT_FROM_REF")
    if before and not build.target:
        given = target.find(repo, before, build)
        name = pushed or given.branch.name or build.pushed or repo.branch
        if name and target.guards(repo, found.default, name):
            return given if given.branch.name else found.rewound_to(given.branch.commit)
    return found
