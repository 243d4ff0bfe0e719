"""`freezegate mint`: a reviewer makes a token from samples of a failure, and commits it."""

from __future__ import annotations

from argparse import Namespace

from freezegate.cli.commands import minting, reviewing
from freezegate.cli.commands.workspace import Workspace
from freezegate.cli.output.text import say
from freezegate.doors import range as range_door
from freezegate.errors import Problem
from freezegate.formats.policy import Policy
from freezegate.gate import measuring
from freezegate.gate.listing import Listing
from freezegate.gate.shapes import Shape
from freezegate.git import local
from freezegate.git.repo import Repo
from freezegate.ledger import document, names, tokens
from freezegate.ledger.outline import Row
from freezegate.review import verdict
from freezegate.review.log import Log
from freezegate.review.proposal import Proposal
from freezegate.review.trailers import Approval
from freezegate.text import count


def run(args: Namespace) -> int:
    repo = Repo()
    with local.turn(repo):
        return _mint(repo, args)


def _mint(repo: Repo, args: Namespace) -> int:
    """The log comes last, so that it never tells of a token that was not signed and committed."""
    proposal = range_door.propose(repo, args.base)
    signer = reviewing.identify(proposal, args)
    space = Workspace(repo)
    path, head = space.snapshot.ledger_path, repo.head()
    is_edited = local.run(repo, "status", "--porcelain", "--", path)
    if not head or is_edited or (proposal.staged and proposal.staged.edits):
        raise Problem(f"mint makes a commit of its own; first commit or stash what is staged, and any edit of {path}")
    token, message = _token(args, space, proposal.change.rules.policy, signer.reviewer.email)
    say(f"token {token['signature']} for {token['test_id']}")
    if not args.yes:  # the text may hold a password, and a script's output is often kept
        say(f"  waives:  {message}")
    if not reviewing.confirmed(f"Allow {count(args.replays, 'replay')} within {count(args.hours, 'hour')}?", args):
        say("freezegate: nothing was minted")
        return 1
    log = Log(repo).open()
    token = minting.dated(token, args.hours, log, head)
    tree = local.tree_with(repo, head, {path: document.dump(tokens.added(space.ledger, [token]))})
    proposal = range_door.propose(repo, args.base, minting.draft_commit(repo, tree, [head]))
    approval = _sign(proposal, signer, token, path)
    commit = local.commit_tree(repo, tree, head, f"Mint token {token['signature']}\n\n{approval}\n")
    approved = reviewing.log_entry(proposal, approval)
    try:  # one entry holds the mint and its approval, so the log gets both or neither
        minting.record(log, token, {field: approved[field] for field in ("trailers", "digests")})
    except BaseException:
        local.take_back(repo, commit)
        raise
    target = proposal.target.branch.name or "the target"
    say(f"freezegate: minted until {token['expires_at']}; the token goes live when this commit reaches {target}")
    return 0


def _token(args: Namespace, space: Workspace, policy: Policy, reviewer: str) -> tuple[Row, str]:
    """With the text that it waives. No rule can tell what in that is secret, so the token holds only a digest."""
    for flag in ("test", "reason_code", "fixture"):
        if getattr(args, flag) is not None and not getattr(args, flag).strip():
            raise Problem(f"--{flag.replace('_', '-')} is empty; no part of a token may be")
    minting.check_bounds(args.replays, args.hours, policy)
    plain = names.without_parameters(args.test)
    if names.is_bare(plain):
        space.only_test_called(plain)  # which refuses a name that fits several
    own = minting.own_fixture_id(space.snapshot, args.test)
    if own and args.fixture not in (None, own):
        raise Problem(f"the row of {args.test} has the fixture_id {own}, so a token for {args.fixture} fits nothing")
    fixture_id, shape = args.fixture or own or args.test, _shape(args, Listing.of(space.snapshot), policy)
    terms = {"test_id": args.test, "fixture_id": fixture_id, "reason_code": args.reason_code, "replays": args.replays}
    signature = tokens.signature(args.test, shape.text, fixture_id)
    return tokens.from_proposal(signature, terms | shape.fields, reviewer), shape.text


def _shape(args: Namespace, listing: Listing, policy: Policy) -> Shape:
    found = sorted(minting.shapes_of(measuring.failures_in(args.report, args.test, listing), policy, args.message))
    if not found or not found[0].text:
        raise Problem("a token needs the failure's text; pass --message TEXT or --report REPORT")
    if len(found) > 1:
        fix = "Mint one for each, or add a `normalize` rule."
        raise Problem(f"the samples are different failures:{minting.listed(found)}\n{fix}")
    return found[0]


def _sign(proposal: Proposal, signer: reviewing.Signer, token: Row, path: str) -> Approval:
    """The signature covers the token, and the ledger's path if that has owners; nothing else on the branch."""
    found = verdict.findings(proposal, ("protected-paths", "ledger-ratchet"))
    ours = (("ledger-ratchet", f"token {tokens.key(token)}"), ("protected-paths", path))
    return reviewing.sign(proposal, [one for one in found if (one.check, one.subject) in ours], signer)
