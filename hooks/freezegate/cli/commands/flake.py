"""`freezegate flake`: measure a test, freeze it, and propose its token. Only a reviewer's `approve` mints it."""

from __future__ import annotations

from argparse import Namespace

from freezegate.cli.commands import lane, minting
from freezegate.cli.commands.workspace import Workspace
from freezegate.cli.output.text import say
from freezegate.doors import target
from freezegate.errors import Problem
from freezegate.gate import measuring, runner, shapes
from freezegate.gate.listing import Listing
from freezegate.gate.shapes import Shape
from freezegate.git import local
from freezegate.git.repo import Repo
from freezegate.ledger import names, tokens
from freezegate.ledger.outline import locked_items
from freezegate.text import count

USUAL_REPLAYS = 10
MOST_TOKENS = 3


def run(args: Namespace) -> int:
    try:
        return _propose(Repo(), args)
    except lane.Refused as refusal:
        return refusal.report()


def _propose(repo: Repo, args: Namespace) -> int:
    space = Workspace(repo)
    name, policy = lane.resolve(space, args.test), space.policy
    replays = args.replays or min(USUAL_REPLAYS, policy.max_replays)
    hours = args.hours or 24 * lane.days_to_freeze(space, args)
    fixture_id = minting.own_fixture_id(space.snapshot, name) or name
    _freeze(space, name, args)  # a rehearsal, so that a refusal comes before the wait
    minting.check_bounds(replays, hours, policy)
    failures, found = _measure(space, name, args)
    with local.turn(repo):
        space = Workspace(repo)
        _freeze(space, name, args)
        terms = {"test_id": name, "fixture_id": fixture_id, "reason_code": "flake", "replays": replays, "hours": hours}
        terms["measured"] = {"runs": args.runs, "failures": failures}
        proposed = dict(space.ledger.get(tokens.PROPOSED, {}))
        for shape, times in found.items():
            signature = tokens.signature(name, shape.text, fixture_id)
            proposed[signature] = terms | shape.fields
            say(f"token {signature}, seen {count(times, 'time')}: {shape.text[:300]}")
            if times == 1 and shapes.numbers(shape.text):
                say("  one sample cannot show that a number varies; if one does, run this again with more --runs")
        space.ledger[tokens.PROPOSED] = proposed
        message = f"Propose a token for {name}\n\nReview-requested: it failed {failures} of {args.runs} runs\n"
        is_committed = _save(space, message)
    say(
        f"frozen until {space.rows[name]['expiry']}; proposed {count(len(found), 'token')} of "
        f"{count(replays, 'replay')}, {'in a new commit' if is_committed else 'staged'}",
        "next: a reviewer runs `freezegate approve` on this branch, which signs the freeze and mints; then merge it",
    )
    return 0


def _freeze(space: Workspace, name: str, args: Namespace) -> None:
    """A test that is frozen already needs no owner, reason or attempt."""
    row = space.rows.get(name, {})
    if row.get("lane") == "fixture" and names.is_python(name) and not locked_items(row):
        raise lane.Refused(f"{name} needs its row for the `locked` fixture; a reviewer can run `freezegate mint`")
    results = {"property": args.not_property, "fixture": args.not_fixture}
    for attempted, given in results.items():
        for result in given:
            if not result.strip():
                raise Problem(f"--not-{attempted} must say why")
            lane.record_attempt(space, name, attempted, result)
    lane.record_freeze(space, name, args, expiry=None, hint='  add --not-{lane} "why it cannot be a {lane}"')
    lane.check(space)


def _measure(space: Workspace, name: str, args: Namespace) -> tuple[int, dict[Shape, int]]:
    """How many runs failed, and in what ways."""
    listing, policy = Listing.of(space.snapshot), space.policy
    failed = measuring.failures_in(args.report, name, listing)
    runs = measuring.measure(name, args.runs, policy, space.repo.top, listing, runner.time_limit(args.timeout, policy))
    failures = sum(map(bool, runs))
    say(f"{name} failed {failures} of {count(args.runs, 'run')}")
    failed += [case for cases in runs for case in cases]
    if failures == args.runs:
        raise lane.Refused("it never passed, so it is broken and not flaky; fix it, or pass more --runs")
    if not failed:
        raise lane.Refused("it never failed here; pass more --runs, or the red build's JUnit report with --report")
    found = minting.shapes_of(failed, policy)
    if len(found) > MOST_TOKENS:
        fix = "If they are one, add a `normalize` rule."
        raise lane.Refused(f"it fails in {len(found)} ways:{minting.listed(found)}\n{fix}")
    return failures, found


def _save(space: Workspace, message: str) -> bool:
    """Stages the ledger, and says whether it also committed. It does not if other edits would go along, or if the
    commit would at once be the target."""
    repo, snapshot = space.repo, space.snapshot
    paths = (snapshot.ledger_path, snapshot.rows_folder, snapshot.baseline_path)
    is_busy = local.run(repo, "status", "--porcelain", "--", *paths) or repo.resolve("MERGE_HEAD")
    would_land = not repo.remote and target.guards(repo, target.find(repo).default, repo.branch)
    space.save()
    if is_busy or would_land:
        return False
    if changed := local.run(repo, "diff", "--cached", "--name-only", "-z", "--", *paths).split("\0")[:-1]:
        local.run(repo, "commit", "--quiet", "--message", message, "--", *changed, may_prompt=True)
    return bool(changed)
