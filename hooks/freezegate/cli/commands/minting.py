"""Making tokens: what `mint` and `flake` share, and how `approve` mints those that a change proposes."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence

from freezegate import clock
from freezegate.change.snapshot import Snapshot
from freezegate.checks.ledger_ratchet import proposed_tokens
from freezegate.doors import range as range_door
from freezegate.errors import Problem
from freezegate.formats.junit import Case
from freezegate.formats.policy import Policy, Reviewer
from freezegate.gate import shapes, signatures
from freezegate.gate.shapes import Shape
from freezegate.git import local
from freezegate.git.repo import IDENTITY, Repo
from freezegate.git.tree import Tree
from freezegate.ledger import document, names, tokens
from freezegate.ledger.outline import Row
from freezegate.review.approvals import Approvals
from freezegate.review.log import Entry, Log
from freezegate.review.proposal import Proposal
from freezegate.text import count


def check_bounds(replays: int, hours: int, policy: Policy) -> None:
    if replays > policy.max_replays:
        raise Problem(f"--replays {replays} is over the policy's max_replays ({policy.max_replays})")
    if hours > 24 * policy.max_freeze_days:
        raise Problem(f"--hours {hours} is over the policy's max_freeze_days ({policy.max_freeze_days})")


def own_fixture_id(snapshot: Snapshot, test: str) -> str | None:
    """That of the test's row. A property is refused, since it can have no token."""
    spellings = names.spellings(names.without_parameters(test))
    rows = [row for name, row in snapshot.rows.items() if name == test or name in spellings]
    if any(row.get("lane") == "property" for row in rows):
        raise Problem(f"{test} is a property, and a failed property is never waived")
    return next((row["fixture_id"] for row in rows if "fixture_id" in row), None)


def shapes_of(failed: list[Case], policy: Policy, messages: Sequence[str] = ()) -> dict[Shape, int]:
    """The ways in which these cases and messages fail, each of which needs a token."""
    samples = [*messages, *(signatures.texts(failure)[0] for case in failed for failure in case.failures)]
    return shapes.of([signatures.normalize(sample, policy.normalize) for sample in samples])


def listed(found: Iterable[Shape]) -> str:
    return "".join(f"\n  {shape.text[:300]}" for shape in list(found)[:5])


def dated(token: Row, hours: int, log: Log, head: str) -> Row:
    """The time of minting is part of the key that spends are counted under, so it must be one that the log lacks."""
    now = int(log.now())
    while log.knows(tokens.key(token | {"minted_at": clock.stamp(now)})):
        now += 1
    dates = {"minted_at": clock.stamp(now), "expires_at": clock.stamp(now + hours * clock.HOUR)}
    return token | dates | {"log_tip": log.tip or "0" * len(head)}


def record(log: Log, token: Row, more: Entry) -> None:
    shown = {key: token[key] for key in ("test_id", "reviewer", "remaining_replays", "expires_at")}
    about = {"token": tokens.key(token), "token_signature": token["signature"], "reason": token["reason_code"]}

    def minted(log: Log) -> Entry:
        if log.knows(tokens.key(token)):
            raise Problem("someone else has just minted this very token; run the command again if you want a second")
        return {"kind": "mint", **about, **shown, **more}

    log.append(minted)


def draft_commit(repo: Repo, tree: str, parents: list[str]) -> str:
    """One that no ref names, so that a change can be judged before it is committed."""
    options = [word for parent in parents for word in ("-p", parent)]
    return repo.run("commit-tree", "--no-gpg-sign", "-m", "draft", *options, tree, env=IDENTITY).strip()


class Minting:
    """`proposal` is the given one with a token in place of each that it proposes, so one signature covers them too."""

    def __init__(self, proposal: Proposal, reviewer: Reviewer, args: Namespace) -> None:
        self.proposal = proposal
        self._tokens: list[Row] = []
        self.files: dict[str, bytes] = {}  # for the commit
        repo, approvals = proposal.repo, Approvals(proposal)
        proposed = proposed_tokens(proposal.change)
        mine = [signature for signature in proposed if approvals.may_approve(reviewer, proposed[signature])]
        if not mine:
            return
        if args.print or args.no_push or not proposal.tips:
            raise Problem(
                "this change proposes a token, and minting it takes a commit and an entry on the log; "
                "run approve without --print or --no-push"
            )
        here = Snapshot(proposal.staged or Tree.of(repo, proposal.tips[0]), proposal.change.rules.target)
        if proposal.staged and local.run(repo, "diff", "--name-only", "--", here.ledger_path):
            raise Problem(f"approve must write a token to {here.ledger_path}; first stage or undo your edit of it")
        log, wanted = Log(repo).open(), here.ledger[tokens.PROPOSED]
        for signature in mine:
            token = tokens.from_proposal(signature, wanted[signature], reviewer.email)
            self._tokens.append(dated(token, wanted[signature]["hours"], log, proposal.tips[0]))
        self.files = {here.ledger_path: document.dump(tokens.added(here.ledger, self._tokens))}
        self.proposal = _with_files(proposal, self.files, args.base)

    def record(self) -> None:
        """Once they are signed, and just before the commit."""
        for token in self._tokens:
            record(Log(self.proposal.repo), token, {})

    def announcements(self) -> Iterator[str]:
        for token in self._tokens:
            terms = f"{count(token['remaining_replays'], 'replay')} until {token['expires_at']}"
            yield f"freezegate: minted {terms} for {token['test_id']}; the token goes live with the merge"


def _with_files(proposal: Proposal, files: dict[str, bytes], base: str | None) -> Proposal:
    """As if they were staged. Who wrote the change, and who has approved it, stay as they are."""
    repo = proposal.repo
    tree = local.tree_with(repo, local.run(repo, "write-tree") if proposal.staged else proposal.tips[0], files)
    drafted = range_door.propose(repo, base, draft_commit(repo, tree, proposal.tips), target=proposal.target)
    drafted.tips, drafted.staged = proposal.tips, proposal.staged
    return drafted
