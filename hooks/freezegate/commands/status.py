"""`freezegate status`: lanes against caps, freezes, tokens, and the last weeks."""

from __future__ import annotations

import math
import time
from argparse import Namespace
from typing import Any

from freezegate import clock
from freezegate.change import Change, Rules
from freezegate.checks.frozen_paths import edits_only_frozen_paths
from freezegate.doors import ci, target
from freezegate.doors.branches import snapshot_at
from freezegate.errors import Problem
from freezegate.gate.log import Log
from freezegate.gate.spending import Wallet
from freezegate.git.repo import Repo
from freezegate.git.tree import Tree, WorkTree
from freezegate.ledger import tokens
from freezegate.output import machine, status_tables
from freezegate.output.progress import progress
from freezegate.snapshot import Snapshot

WEEK = 7 * clock.DAY
FIRST_MONDAY = 4 * clock.DAY


def run(args: Namespace) -> int:
    repo = Repo()
    tip = target.find(repo, build=ci.Build()).tip
    here = Snapshot(Tree.of(repo, tip) if repo.bare else WorkTree(repo))
    if not here.policy.exists and not here.has_ledger:
        raise Problem("there is no policy or ledger here; run `freezegate init`")
    notes = []
    try:
        log = Log(repo).open(whole=True)
    except Problem as problem:
        log = Log(repo).open(fetch=False)
        notes.append(f"the log is as last fetched: {problem}")
    if repo.shallow:
        notes.append("this clone is shallow, so earlier weeks may be incomplete")
    _ = here.ledger
    status = {
        "lanes": [
            {"lane": lane, "rows": rows, "cap": here.policy.budget[lane]} for lane, rows in here.outline.counts.items()
        ],
        "baseline": len(here.baseline),
        "freezes": [_freeze(row) for row in here.outline.freezes],
        "tokens": _tokens(here, snapshot_at(repo, tip), log),
        "weeks": _weeks(repo, tip, log, min(args.weeks, 520)),
        "notes": notes,
    }
    if args.format == "json":
        machine.emit(status)
    else:
        print(
            "\n".join(status_tables.markdown(status) if args.format == "markdown" else status_tables.terminal(status))
        )
    return 0


def _freeze(row: dict[str, Any]) -> dict[str, Any]:
    days_left = math.ceil(((clock.parse_day(row.get("expiry")) or 0) - time.time()) / clock.DAY)
    return {"name": row["name"], "owner": row.get("owner"), "expiry": row.get("expiry"), "days_left": days_left}


def _tokens(here: Snapshot, landed: Snapshot, log: Log) -> list[dict[str, Any]]:
    """Those on the target, which are the ones that can be spent, and those still on their way there."""
    wallet = Wallet(landed, here.policy)
    waiting = [token for token in Wallet(here, here.policy).tokens if tokens.key(token) not in landed.tokens]
    found = []
    for token in wallet.tokens + waiting:
        try:
            left = wallet.replays_left(token, log)
            state = "not on the target yet" if token in waiting else "live" if left else "dead"
        except Problem:
            left, state = 0, "its log is gone"
        shown = {key: token[key] for key in ("signature", "test_id", "remaining_replays")}
        found.append(shown | {"replays_left": left, "expires_at": clock.stamp(tokens.expires(token)), "state": state})
    return found


def _weeks(repo: Repo, tip: str | None, log: Log, number: int) -> list[dict[str, Any]]:
    """Weeks start on Monday, in UTC. A patch counts once, however often it met the gate."""
    first = (time.time() - FIRST_MONDAY) // WEEK * WEEK + FIRST_MONDAY - (number - 1) * WEEK
    starts = [first + WEEK * week for week in range(number)]
    blocked: list[set[str]] = [set() for _ in starts]
    only_frozen: list[set[str]] = [set() for _ in starts]

    def week_of(seconds: float) -> int:
        return min(int((seconds - first) // WEEK), number - 1)

    for entry in log.entries():
        if (entry.get("property") == "fail" or entry.get("only_frozen")) and (
            week := week_of(clock.parse_time(entry["time"]) or 0)
        ) >= 0:
            blocked[week] |= {str(entry.get("patch_id"))} if entry.get("property") == "fail" else set()
            only_frozen[week] |= {str(entry.get("patch_id"))} if entry.get("only_frozen") else set()
    landed = (
        repo.run("rev-list", "--first-parent", "--timestamp", "--parents", f"--since={int(first)}", tip) if tip else ""
    )
    commits = [line.split() for line in landed.splitlines()][::-1]
    oldest = next(iter(commits[0][2:]), None) if commits else tip
    before = snapshot_at(repo, oldest)
    frozen = [before.outline.counts["freeze"]] * number
    for seconds, commit, *_ in progress(commits, "history"):
        week, after = max(week_of(int(seconds)), 0), snapshot_at(repo, commit)
        frozen[week:] = [after.outline.counts["freeze"]] * (number - week)
        if before.has_policy and not before.policy_error and (before.outline.freezes or before.policy.frozen_paths):
            change = Change(before, after, Rules(before, before), "")
            only_frozen[week] |= {change.fingerprint} if edits_only_frozen_paths(change) else set()
        before = after
    return [
        {
            "week": clock.day(start),
            "frozen_tests": frozen[n],
            "property_blocks": len(blocked[n]),
            "frozen_only_patches": len(only_frozen[n]),
        }
        for n, start in enumerate(starts)
    ]
