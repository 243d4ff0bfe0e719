"""Which findings a reviewer has excused."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from freezegate import clock
from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Problem
from freezegate.formats.policy import Reviewer
from freezegate.git import history
from freezegate.git.tree import Tree
from freezegate.hints import TYPE_CHECKING
from freezegate.review import trailers
from freezegate.review.authors import may_have_written, wrote_part_of
from freezegate.review.log import Log
from freezegate.review.proposal import Proposal
from freezegate.review.signed_only import takes_the_trailer
from freezegate.review.trailers import Approval
from freezegate.text import digest, quote, some

if TYPE_CHECKING:
    from freezegate.review.host_reviews import HostReviews

INCIDENT_LIFE = 24 * clock.HOUR


def approval_digest(finding: Finding, change: Change) -> str:
    """What an approval is for. An incident's is for this one patch. This is a stored format."""
    if finding.yields_to_incident:
        return digest(finding.check, finding.subject, finding.rule, change.fingerprint)
    return digest(finding.check, finding.subject, finding.before, finding.after)


class Approvals:
    def __init__(self, proposal: Proposal, message: str = "", reviews: HostReviews | None = None) -> None:
        self.refusals: dict[str, None] = {}  # why an approval that was found does not count
        self._proposal = proposal
        self._message = message
        self._reviews = reviews
        self._change = proposal.change
        self._policy = proposal.change.rules.trusted
        self._flaws: dict[int, str] = {}  # by `id`, since hashing an approval costs as much as it has lines
        self._in_file = cache(self._read_from_the_log)
        self._since = cache(self._target_since)
        self._at = cache(lambda commit: Snapshot(Tree.of(proposal.repo, commit), self._change.rules.target))
        self._versions = cache(self._versions_since)
        self._wrote = cache(lambda email, apart: wrote_part_of(proposal, email, apart_from=apart))

    def covered(self, findings: list[Finding]) -> set[int]:
        """The `id`s of the findings that have all the approvals they need."""
        if self._policy.signed and any(not approval.signature for _, approval in self._in_messages):
            self._refuse("a Reviewed-by line without its Review-signature proves nothing")
        covered = set()
        for finding in findings:
            emails = set()
            for email in self._approvers(finding):
                emails.add(email)
                if self._is_enough(finding, emails):
                    covered.add(id(finding))
                    break
        if self._reviews:
            self.refusals |= self._reviews.refusals
        return covered

    def may_approve(self, reviewer: Reviewer, finding: Finding) -> bool:
        return any(reviewer in group for group, _ in self._groups(finding))

    def _groups(self, finding: Finding) -> list[tuple[list[Reviewer], int]]:
        """Who may approve, and how many of them must. Any reviewer stands in for owners that the policy lacks."""
        everyone = self._policy.reviewers
        groups = []
        for requirement in self._change.rules.requirements(finding.path):
            eligible = [one for one in everyone if one.speaks_for(requirement.owners)] or everyone
            groups.append((eligible, max(1, min(requirement.approvals, len({one.email for one in eligible})))))
        return groups or [(everyone, 1)]

    def _is_enough(self, finding: Finding, emails: set[str]) -> bool:
        return all(len(emails & {one.email for one in group}) >= needed for group, needed in self._groups(finding))

    def whom_to_ask(self, findings: list[Finding]) -> str:
        if not self._policy.exists:
            return "no reviewer is known yet: run `freezegate init` and land the policy first"
        asked = [finding for finding in findings if finding.excusable]
        names = dict.fromkeys(one.name for finding in asked for group, _ in self._groups(finding) for one in group)
        who = f"one of {some(names)}" if len(names) > 1 else some(names) or "a reviewer (the policy lists none)"
        if self._proposal.site and not any(takes_the_trailer(finding, self._change) for finding in asked):
            return f"{who} approves the pull request, or runs `{self._command()}`"
        return f"{who} runs `{self._command()}`"

    def _command(self) -> str:
        source, (target, default, _) = self._proposal.source, self._proposal.target
        if not source or source == target.name or not target.name or source.startswith("-"):
            return "freezegate approve"
        base = "" if target.name == default.name else f" --base {quote(target.label)}"
        return f"freezegate approve {quote(source)}{base}"

    def outdated(self, standing: list[Finding], found: list[Finding]) -> Iterator[str]:
        """A note for each standing finding whose subject a reviewer has approved only in another state."""
        current = {approval_digest(finding, self._change) for finding in found}
        signed: dict[str, dict[str, set[str]]] = {}  # the digests, by subject and by reviewer
        for _, approval in self._in_messages:
            for line in approval.approves:
                about, _, signed_for = line.rpartition(" ")
                signed.setdefault(about, {}).setdefault(approval.email, set()).add(signed_for)
        for finding in standing:
            by_reviewer = signed.get(f"{finding.check} {trailers.readable(finding.subject)}", {})
            if finding.excusable and any(current.isdisjoint(digests) for digests in by_reviewer.values()):
                yield (
                    f"the approval of {finding.subject} must be signed again: "
                    "it has changed since, or an earlier freezegate signed it"
                )

    def _approvers(self, finding: Finding) -> Iterator[str]:
        """The cheapest sources first: the commits, the log, the host."""
        if self._policy.signed:
            signed_for = approval_digest(finding, self._change)
            yield from self._signers(finding, self._signed_in_messages.get(signed_for, []))
            yield from self._signers(finding, self._on_the_log(signed_for))
        else:
            yield from self._vouchers(finding)
        if self._reviews:
            yield from self._reviews.reviewers(finding)

    @cached_property
    def _signed_in_messages(self) -> dict[str, list[Approval]]:
        return _by_digest(approval for _, approval in self._in_messages)

    @cached_property
    def _in_messages(self) -> list[tuple[str | None, Approval]]:
        """Each with its commit; None for the commit that is being made."""
        messages = [(commit.id, commit.message) for commit in self._proposal.commits]
        return [(oid, one) for oid, text in [*messages, (None, self._message)] for one in trailers.approvals(text)]

    def _on_the_log(self, signed_for: str) -> list[Approval]:
        file_ids = self._log.approvals(signed_for) if self._log else []
        return [approval for file_id in file_ids for approval in self._in_file(file_id).get(signed_for, [])]

    def _read_from_the_log(self, file_id: str) -> dict[str, list[Approval]]:
        assert self._log
        return _by_digest(trailers.approvals(self._log.trailers_in(file_id)))

    @cached_property
    def _log(self) -> Log | None:
        log = Log(self._proposal.repo)
        try:
            log.open(fetch=self._proposal.may_fetch)
        except Problem as problem:
            self._refuse(f"approvals on the log could not be read: {problem}")
            return None
        return log

    def _signers(self, finding: Finding, approvals: list[Approval]) -> Iterator[str]:
        for approval in approvals:
            if approval.signature and self._is_proven(approval) and self._is_timely(finding, approval):
                if self._is_unused(finding, approval):
                    yield approval.email
                else:
                    self._refuse(f"{finding.subject} has changed on the target since {approval.email} approved it")

    def _is_proven(self, approval: Approval) -> bool:
        if id(approval) not in self._flaws:
            self._flaws[id(approval)] = self._flaw_in(approval)
        if flaw := self._flaws[id(approval)]:
            self._refuse(flaw)
        return not flaw

    def _flaw_in(self, approval: Approval) -> str:
        """Why a signed approval proves nothing here; empty if it is sound."""
        from freezegate.review import ssh  # which loads subprocess

        keys = [key for one in self._policy.reviewers if one.email == approval.email for key in one.keys]
        branch = self._proposal.target.branch.name
        if not keys or not ssh.verifies(approval.statement(), approval.signature, keys):
            return f"the signature is not by a key that the trusted policy gives to {approval.email}"
        if branch and approval.branch not in (branch, trailers.ANY_BRANCH):
            return f"{approval.email} approved this for {approval.branch}, not for {branch}"
        if self._since(approval.commit) is None:
            return f"{approval.email} approved this against {approval.commit[:12]}, which the target lacks"
        return ""

    def _is_timely(self, finding: Finding, approval: Approval) -> bool:
        if not finding.yields_to_incident:
            return True
        signed = clock.parse_time(approval.incident.rpartition(" ")[2]) or 0
        is_timely = signed - clock.SKEW <= self._change.now < signed + INCIDENT_LIFE
        if approval.incident and not is_timely:
            self._refuse("an incident approval lasts 24 hours")
        return is_timely

    def _is_unused(self, finding: Finding, approval: Approval) -> bool:
        """Whether the subject has stayed the same on the target. If not, the approved change may have landed once."""
        versions = self._versions(approval.commit, finding.path)
        if finding.yields_to_incident or len(versions) == 1:
            return True
        return len({finding.value_in(self._at(oid)) for oid in versions}) == 1

    def _versions_since(self, commit: str, path: str) -> list[str]:
        """A commit for each state that the path has had on the target, from the signed commit on."""
        return list({self._at(oid).state(path): oid for oid in self._since(commit) or ()}.values())

    def _target_since(self, commit: str) -> list[str] | None:
        """The signed commit and its descendants on the target; None if the target does not descend from it."""
        repo, tip = self._proposal.repo, self._proposal.rules_commit
        if commit == tip:
            return [commit]
        if self._proposal.may_fetch:
            history.ensure_all(repo)
        later = repo.rev_list("--ancestry-path", f"{commit}..{tip}") if tip and repo.resolve(commit) == commit else []
        return [commit, *later] if later else None

    def _vouchers(self, finding: Finding) -> Iterator[str]:
        """Under `approval: trailer`, a Reviewed-by line excuses a subject as it stands at that commit."""
        final, staged = {finding.after}, self._proposal.staged
        if self._proposal.tips and not (staged and staged.edits):  # the last commit, before the merge in memory
            final.add(finding.value_in(self._at(self._proposal.tips[0])))
        for commit, approval in self._in_messages:
            made_by_us = may_have_written(self._change, approval.email) if approval.approves else ()
            if finding.yields_to_incident:
                fits = approval_digest(finding, self._change) in approval.digests and self._is_timely(finding, approval)
            else:
                fits = commit is None or finding.value_in(self._at(commit)) in final
            if fits and (self._policy.self_approval or not self._wrote(approval.email, made_by_us)):
                yield approval.email
            elif fits:
                self._refuse(f"{approval.email} wrote part of this change, and self_approval is off")

    def _refuse(self, why: str) -> None:
        self.refusals[why] = None


def _by_digest(approvals: Iterable[Approval]) -> dict[str, list[Approval]]:
    found: dict[str, list[Approval]] = {}
    for approval in approvals:
        for signed_for in approval.digests:
            found.setdefault(signed_for, []).append(approval)
    return found
