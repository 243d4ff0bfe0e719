"""The hook inside a commit: it keeps the ledger up, and lets a change that needs a reviewer be proposed."""

from __future__ import annotations

from collections.abc import Sequence

from freezegate.change.finding import WARNING, Finding
from freezegate.checks import IDS, SYNC
from freezegate.cli.output import text
from freezegate.cli.output.report import report
from freezegate.cli.output.text import HOW_TO_PROPOSE, REQUESTED, ROUTINE
from freezegate.doors import commit, handover, target
from freezegate.git.repo import Repo
from freezegate.review import verdict
from freezegate.review.proposal import Proposal
from freezegate.review.verdict import Verdict


def run(repo: Repo, checks: Sequence[str], message_file: str | None = None) -> int:
    proposal = commit.propose(repo)
    found = commit.findings(proposal, checks or IDS)
    behind = [finding for finding in found if finding.fix.endswith(SYNC)]
    if all(finding.level == WARNING for finding in behind):
        return _settle(proposal, found, checks, message_file)
    from freezegate.cli.commands.hook import ledger_edits
    from freezegate.doors import stage

    if message_file := message_file or stage.message_file(repo, checks):  # git has settled what the commit holds
        return _settle(proposal, found, checks, message_file)
    outcome = ledger_edits.write(proposal)
    if outcome.in_the_way:
        report(Verdict(behind, notes=outcome.advice()))
        return 1
    if outcome.done:
        text.say(*outcome.lines())
        proposal = commit.propose(repo)
        found = commit.findings(proposal, checks or IDS)
    return _say_what_is_next(proposal, found) if outcome.must_repeat else _settle(proposal, found, checks, None)


def _say_what_is_next(proposal: Proposal, found: list[Finding]) -> int:
    """So that the next commit can be the last."""
    result = verdict.settle(proposal, found)
    if not result.refused or (result.is_routine and proposal.repo.remote):
        text.say("", "Commit again.")
    else:
        text.say("")
        result = result.with_note(HOW_TO_PROPOSE) if result.awaits_review else result
        report(result, title="commit again, once you have seen to these")
    return 1


def _settle(proposal: Proposal, found: list[Finding], checks: Sequence[str], message_file: str | None) -> int:
    message = ""
    if message_file:
        from freezegate.review import trailers

        message = trailers.in_file(message_file)
    result = verdict.settle(proposal, found, message)
    if result.is_routine and proposal.repo.remote:
        report(result, title=ROUTINE)
    elif result.awaits_review and message_file:
        return handover.give(_answer(proposal, result, is_requested=trailers.requests_review(message)))
    elif result.awaits_review:
        return _wait_for_the_message(proposal, found, result, checks)
    elif (found or result.notes) and report(result):
        return 1
    if not message_file:
        assert proposal.staged
        handover.leave(proposal.staged, checks, handover.NOTHING_MORE, handover.NOTHING_MORE)
    return 0


def _wait_for_the_message(proposal: Proposal, found: list[Finding], result: Verdict, checks: Sequence[str]) -> int:
    """It may bring an approval, or ask for a review."""
    from freezegate.doors import installed, stage

    repo = proposal.repo
    if not installed.runs(repo, "commit-msg", stage.hook_id(checks)):
        how = installed.how_to_install(repo, "commit-msg")
        return report(result.with_note(f"{HOW_TO_PROPOSE}; that needs this hook at commit-msg: {how}"))
    if message_file := stage.message_file(repo, checks):
        return _settle(proposal, found, checks, message_file)
    assert proposal.staged
    usual, if_requested = (_answer(proposal, result, is_requested=asked) for asked in (False, True))
    handover.leave(proposal.staged, checks, usual, if_requested)
    return report(Verdict([]), title="approval is needed; the commit-msg stage will look for it")


def _answer(proposal: Proposal, result: Verdict, *, is_requested: bool) -> handover.Answer:
    repo = proposal.repo
    if not repo.remote and target.guards(repo, proposal.target.default, repo.branch):
        note = f"with no remote, a commit on {repo.branch} becomes the rules; propose it on another branch"
        return 1, list(text.lines(result.with_note(note)))
    if is_requested:
        return 0, list(text.lines(result, REQUESTED))
    return 1, list(text.lines(result.with_note(HOW_TO_PROPOSE)))
