"""`freezegate status`: lanes against caps, freezes, tokens, flaky tests, and the last weeks."""

from __future__ import annotations

import math
import time
from argparse import Namespace

from freezegate import clock
from freezegate.change.snapshot import Snapshot, snapshot_at
from freezegate.cli.commands import weeks
from freezegate.cli.output import machine, status_tables
from freezegate.doors import ci, target
from freezegate.errors import Problem
from freezegate.gate import sightings
from freezegate.gate.wallet import Wallet
from freezegate.git.repo import Repo
from freezegate.git.tree import Tree, WorkTree
from freezegate.hints import Any
from freezegate.ledger import caps, names, tokens
from freezegate.review.log import Log
from freezegate.text import quote, some

MOST_WEEKS = 520
TO_FREEZE = "--owner OWNER --reason WHY --not-property WHY --not-fixture WHY"


def run(args: Namespace) -> int:
    repo = Repo()
    tip = target.find(repo, build=ci.Build()).tip
    here = Snapshot(Tree.of(repo, tip) if repo.bare else WorkTree(repo))
    if not here.policy.exists and not here.has_ledger:
        raise Problem("there is no policy or ledger here; run `freezegate init`")
    if here.ledger_error:
        raise Problem(here.ledger_error)
    notes = []
    if invalid := dict(here.outline.problems):
        notes.append(f"the ledger is invalid at {some(invalid)}, so counts may be wrong; `freezegate doctor` says why")
    try:
        log = Log(repo).open(whole=True)
    except Problem as problem:
        log = Log(repo).open(fetch=False)
        notes.append(f"the log is as last fetched: {problem}")
    if repo.shallow:
        notes.append("this clone is shallow, so earlier weeks may be incomplete")
    lanes = []
    for lane, rows in here.outline.counts.items():
        lanes.append({"lane": lane, "rows": rows, "cap": here.policy.budget[lane]})
        if caps.is_nearly_full(rows, here.policy.budget[lane]):
            notes.append(f"the {lane} lane has little or no room; `{caps.command(lane)}` proposes a higher cap")
    number = min(args.weeks, MOST_WEEKS)
    since = clock.stamp(time.time() - number * weeks.WEEK)
    flakes = sightings.flakes(entry for entry in log.entries() if entry.get("time", "") >= since)
    found = _tokens(here, snapshot_at(repo, tip), log)
    status = {
        "lanes": lanes,
        "baseline": len(here.baseline),
        "freezes": [_freeze(row) for row in here.outline.freezes],
        "tokens": found,
        "flakes": [_flake(flake, here, found) for flake in flakes],
        "weeks": weeks.figures(repo, tip, log, number),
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


def _flake(flake: sightings.Flake, here: Snapshot, known: list[dict[str, Any]]) -> dict[str, Any]:
    """A property has no command, since it is never waived. Nor has a test that has its token."""
    lanes = {row.get("lane") for row in here.outline.rows_for(flake.name)}
    spellings = names.spellings(flake.name)
    has_token = any(one["replays_left"] and names.without_parameters(one["test_id"]) in spellings for one in known)
    shown = flake._asdict() | {"rate": round(flake.failures / flake.runs, 3)}
    if "property" in lanes:
        return shown | {"state": "a property", "command": None}
    if has_token:
        return shown | {"state": "has a token", "command": None}
    command = f"freezegate flake {quote(flake.name)}"
    return shown | {"state": "no token", "command": command if "freeze" in lanes else f"{command} {TO_FREEZE}"}


def _tokens(here: Snapshot, landed: Snapshot, log: Log) -> list[dict[str, Any]]:
    """Those on the target, which are the ones that can be spent, and those still on their way there."""
    wallet = Wallet(landed, here.policy)
    waiting = [token for token in Wallet(here, here.policy).tokens if tokens.key(token) not in landed.tokens]
    found = []
    for token in wallet.tokens + waiting:
        try:
            left = wallet.replays_left(token, log)
            state = "not on the target yet" if token in waiting else "live" if left else "dead"
            warning = wallet.warning(token, left, log.now()) if state == "live" else ""
        except Problem:
            left, state, warning = 0, "its log is gone", ""
        shown = {key: token[key] for key in ("signature", "test_id", "remaining_replays")}
        shown |= {"replays_left": left, "expires_at": clock.stamp(tokens.expires(token)), "state": state}
        found.append(shown | {"warning": warning or None})
    return found
