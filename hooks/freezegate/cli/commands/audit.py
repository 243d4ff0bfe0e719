"""`freezegate audit`: what the log holds, and whether a token was ever misused."""

from __future__ import annotations

import json
import sqlite3
from argparse import Namespace
from collections import Counter

from freezegate.change.snapshot import snapshot_at
from freezegate.cli.output.text import say
from freezegate.doors import ci, target
from freezegate.errors import Problem
from freezegate.git import history
from freezegate.git.repo import Repo
from freezegate.hints import Any
from freezegate.review.log import Entry, Log
from freezegate.text import count

COLUMNS = (
    *("id", "time", "kind", "patch_id", "property", "fixture"),
    *("token_signature", "write_bit", "action", "reason", "regenerable", "reviewer"),
)
MOST_SHOWN = 40


def run(args: Namespace) -> int:
    repo = Repo()
    log = Log(repo).open(whole=True)
    entries = list(log.entries())
    violations = _violations(repo, log, entries)
    if args.sql is not None:
        columns, rows = _query(entries, args.sql)
        document: dict[str, Any] = {"rows": [dict(zip(columns, row, strict=True)) for row in rows]}
        lines = [" | ".join("" if value is None else str(value) for value in row) for row in rows]
    else:
        document, lines = {"entries": entries}, _summary(entries)
    if args.format == "json":
        print(json.dumps(document | {"violations": violations}, default=repr))
    else:
        say(*lines, *(f"violation: {violation}" for violation in violations))
    return int(bool(violations))


def _summary(entries: list[Entry]) -> list[str]:
    kinds = Counter(str(entry.get("action", entry["kind"])) for entry in entries)
    lines = [f"freezegate: the log has {', '.join(count(n, kind) for kind, n in kinds.items()) or 'no entries'}"]
    if len(entries) > MOST_SHOWN:
        lines.append(f"the last {MOST_SHOWN}, and every incident and override:")
    rare = [entry for entry in entries[:-MOST_SHOWN] if entry["kind"] in ("incident", "override")]
    return lines + [_line(entry) for entry in rare + entries[-MOST_SHOWN:]]


def _line(entry: Entry) -> str:
    about = [entry.get(key) for key in ("reviewer", "reason", "token_signature", "test_id", "new")]
    about += [f"{key.removesuffix('_id')} {entry[key]!s:.12}" for key in ("patch_id", "replay") if key in entry]
    subjects = entry.get("subjects", entry.get("failed"))
    if isinstance(subjects, list):
        about += subjects[:3]
    return f"{entry.get('time')}  {entry.get('action', entry['kind'])!s:10}  {'  '.join(map(str, filter(None, about)))}"


def _violations(repo: Repo, log: Log, entries: list[Entry]) -> list[str]:
    found = [
        f"the admit {entry['id']} wrote a token"
        for entry in entries
        if entry.get("action") == "admit" and (entry.get("write_bit") or entry.get("spent"))
    ]
    if any(entry["kind"] == "unreadable" for entry in entries):
        found.append("a commit on the log is not an entry")
    tip = target.find(repo, build=ci.Build()).tip
    for key, token in snapshot_at(repo, tip).tokens.items():
        if "log_tip" in token and not log.knows(key):
            found.append(f"token {key} is not on the log, which was rewound or deleted, or its mint was cut short")
    minted = {entry["token"]: entry.get("remaining_replays") for entry in entries if entry["kind"] == "mint"}
    for key, spent in Counter(key for entry in entries for key in entry.get("spent", ())).items():
        budget = minted.get(key)
        if isinstance(budget, int) and spent <= budget:
            continue
        most = _most_ever_allowed(repo, tip, key)
        if spent > most:
            found.append(f"token {key} was spent {count(spent, 'time')}, but never allowed more than {most}")
    return found


def _most_ever_allowed(repo: Repo, tip: str | None, key: str) -> int:
    """A reviewer may have raised the budget, and the token may be gone by now."""
    if not tip:
        return 0
    history.ensure_all(repo)
    path = snapshot_at(repo, tip).ledger_path
    versions = (snapshot_at(repo, commit) for commit in repo.rev_list(tip, "--", path))
    budgets = (one.tokens.get(key, {}).get("remaining_replays") for one in versions if not one.ledger_error)
    return max((budget for budget in budgets if isinstance(budget, int)), default=0)


def _query(entries: list[Entry], sql: str) -> tuple[list[str], list[Any]]:
    def cell(value: object) -> object:
        return value if value is None or isinstance(value, bool) else str(value).encode(errors="replace").decode()

    database = sqlite3.connect(":memory:")
    database.execute(f"create table patch_gate_log ({', '.join(COLUMNS)})")
    rows = ([cell(entry.get(column)) for column in COLUMNS] for entry in entries)
    database.executemany(f"insert into patch_gate_log values ({', '.join('?' * len(COLUMNS))})", rows)
    reading = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
    database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in reading else sqlite3.SQLITE_DENY)
    try:
        cursor = database.execute(sql)
        return [column[0] for column in cursor.description or ()], cursor.fetchall()
    except (sqlite3.Error, sqlite3.Warning) as error:
        raise Problem(f"--sql: {error}; it takes one SELECT over patch_gate_log ({', '.join(COLUMNS)})") from None
