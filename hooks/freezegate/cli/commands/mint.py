"""`freezegate mint`: the only way that a token comes to be."""

from __future__ import annotations

from argparse import Namespace

from freezegate import clock, files
from freezegate.cli.commands import reviewing
from freezegate.cli.commands.workspace import Workspace
from freezegate.cli.output.text import say
from freezegate.doors import range as range_door
from freezegate.errors import Problem
from freezegate.formats import junit
from freezegate.formats.policy import Policy
from freezegate.gate import signatures
from freezegate.gate.listing import Listing
from freezegate.git import writing
from freezegate.git.repo import Repo
from freezegate.ledger import names, tokens
from freezegate.ledger.outline import Row
from freezegate.review import verdict
from freezegate.review.log import Entry, Log
from freezegate.text import count


def run(args: Namespace) -> int:
    repo = Repo()
    proposal = range_door.propose(repo, args.base)
    signer = reviewing.identify(proposal, args)
    space = Workspace(repo)
    path = space.snapshot.ledger_path
    if (proposal.staged and proposal.staged.edits) or repo.run("status", "--porcelain", "--", path):
        raise Problem(f"mint makes a commit of its own; first commit or stash what is staged, and any edit of {path}")
    token = _token(args, space, proposal.change.rules.policy, signer.reviewer.email)
    say(f"token {token['signature']} for {token['test_id']}", f"  waives:  {token['message']}")
    if not reviewing.confirmed(f"Allow {count(args.replays, 'replay')} within {count(args.hours, 'hour')}?", args):
        say("freezegate: nothing was minted")
        return 1

    def minted(log: Log) -> Entry:
        now = int(log.now())
        while log.knows(tokens.key(token | {"minted_at": clock.stamp(now)})):
            now += 1
        token.update(minted_at=clock.stamp(now), expires_at=clock.stamp(now + args.hours * clock.HOUR))
        shown = {key: token[key] for key in ("test_id", "reviewer", "remaining_replays", "expires_at")}
        about = {"token": tokens.key(token), "token_signature": token["signature"], "reason": token["reason_code"]}
        return {"kind": "mint", **about, **shown}

    log = Log(repo)
    log.append(minted)
    token["log_tip"] = log.tip
    old = space.on_disk(path)
    space.ledger["tokens"] = [one for one in space.ledger.get("tokens", []) if not _is_replaced(one, token)] + [token]
    try:
        space.save()
        _sign_and_commit(repo, args, signer, token, path)
    except BaseException:
        files.write({space.full(path): old})
        writing.stage(repo, [path])
        raise
    target = proposal.target.branch.name or "the target"
    say(f"freezegate: minted until {token['expires_at']}; the token goes live when this commit reaches {target}")
    return 0


def _is_replaced(old: object, new: Row) -> bool:
    return isinstance(old, dict) and old.get("signature") == new["signature"]


def _token(args: Namespace, space: Workspace, policy: Policy, reviewer: str) -> Row:
    for flag in ("test", "reason_code", "fixture"):
        if getattr(args, flag) is not None and not getattr(args, flag).strip():
            raise Problem(f"--{flag.replace('_', '-')} is empty; no part of a token may be")
    if args.replays > policy.max_replays:
        raise Problem(f"--replays {args.replays} is over the policy's max_replays ({policy.max_replays})")
    if args.hours > 24 * policy.max_freeze_days:
        raise Problem(f"--hours {args.hours} is over the policy's max_freeze_days ({policy.max_freeze_days})")
    plain = names.without_parameters(args.test)
    if names.is_bare(plain):
        space.only_test_called(plain)
    rows = [row for name, row in space.snapshot.rows.items() if name == args.test or name in names.spellings(plain)]
    if any(row.get("lane") == "property" for row in rows):
        raise Problem(f"{args.test} is a property, and a failed property is never waived")
    own = next((row["fixture_id"] for row in rows if "fixture_id" in row), None)
    if own and args.fixture not in (None, own):
        raise Problem(
            f"the row of {args.test} has the fixture_id {own}, so a token for {args.fixture} would fit nothing"
        )
    fixture_id, message = args.fixture or own or args.test, _message(args, policy)
    return {
        "signature": tokens.signature(args.test, message, fixture_id),
        "test_id": args.test,
        "message": message,
        "fixture_id": fixture_id,
        "reviewer": reviewer,
        "reason_code": args.reason_code,
        "remaining_replays": args.replays,
    }


def _message(args: Namespace, policy: Policy) -> str:
    samples = list(args.message)
    if args.report:
        wanted = Listing({args.test: {"name": args.test}}, set())
        cases = [case for case in junit.read(args.report).cases if case.failures and wanted.rows_of(case)]
        if not cases:
            raise Problem(f"{', '.join(args.report)}: holds no failure of {args.test}")
        samples += [signatures.texts(failure)[0] for case in cases for failure in case.failures]
    normal = sorted({signatures.normalize(sample, policy.normalize) for sample in samples})
    if not normal or not normal[0]:
        raise Problem("a token needs the failure's text; pass --message TEXT or --report REPORT")
    if len(normal) > 1:
        listed = "".join(f"\n  {message[:300]}" for message in normal[:5])
        raise Problem(f"the samples are different failures:{listed}\nMint one for each, or add a `normalize` rule.")
    return normal[0]


def _sign_and_commit(repo: Repo, args: Namespace, signer: reviewing.Signer, token: Row, path: str) -> None:
    """The signature covers the token, and the ledger's path if that has owners; nothing else on the branch."""
    proposal = range_door.propose(repo, args.base)
    found = verdict.findings(proposal, ("protected-paths", "ledger-ratchet"))
    ours = (("ledger-ratchet", f"token {tokens.key(token)}"), ("protected-paths", path))
    approval = reviewing.sign(proposal, [one for one in found if (one.check, one.subject) in ours], signer)
    if repo.remote:
        reviewing.record(proposal, approval)
    writing.commit_staged(repo, f"Mint token {token['signature']}\n\n{approval}\n")
