"""`freezegate status`: lanes against caps, freezes, tokens, and the last weeks."""

from __future__ import annotations

import math
import time
from argparse import Namespace
from typing import Any

from freezegate import clock
from freezegate.change.snapshot import Snapshot, snapshot_at
from freezegate.cli.commands import weeks
from freezegate.cli.output import machine, status_tables
from freezegate.doors import ci, target
from freezegate.errors import Problem
from freezegate.gate.spending import Wallet
from freezegate.git.repo import Repo
from freezegate.git.tree import Tree, WorkTree
from freezegate.ledger import tokens
from freezegate.review.log import Log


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
        "weeks": weeks.figures(repo, tip, log, min(args.weeks, 520)),
        "notes": notes,
    }
    if args.format == "json":
        machine.emit(status)
    else:
        render = status_tables.markdown if args.format == "markdown" else status_tables.terminal
        print("\n".join(render(status)))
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
