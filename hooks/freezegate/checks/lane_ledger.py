"""The ledger is valid, its lanes are within their caps, its freezes are in date and its locks match."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial

from freezegate import clock
from freezegate.change.borrowers import borrowers
from freezegate.change.change import Change
from freezegate.change.finding import ERROR, WARNING, Finding
from freezegate.change.snapshot import Snapshot
from freezegate.change.unlisted import can_read, gone_from
from freezegate.checks import SYNC
from freezegate.formats.policy import Policy
from freezegate.ledger import names
from freezegate.ledger.outline import Row, is_ordinary, locked_items
from freezegate.text import count, quote, some

NOTICE = 7 * clock.DAY
USUAL_FREEZE_DAYS = 30


def check(change: Change) -> Iterator[Finding]:
    yield from invalid(change.head, change.head.outline.problems)
    if change.head.ledger_error:
        return
    yield from invalid(change.head, [*_against_policy(change), *_ambiguous_names(change)])
    yield from _caps(change)
    yield from _expiries(change)
    yield from _locks(change)
    yield from _left_behind(change)


def invalid(head: Snapshot, problems: list[tuple[str, str]]) -> Iterator[Finding]:
    """A problem with no subject is about the whole file, and names it already."""
    path = head.ledger_path
    for subject, wrong in problems:
        file = head.file_of_row(subject) if subject else wrong.partition(":")[0]
        message = f"{file}: {wrong}" if subject else wrong
        yield Finding("invalid-ledger", ERROR, subject or path, message, f"edit {file}", path)


def freeze_problems(row: Row, old: Row | None, rules: Policy, now: float) -> Iterator[str]:
    """The policy's bounds bind a freeze when it is set or moved, so that a stricter policy breaks no ledger."""
    old = old if old and old.get("lane") == "freeze" else {}
    expiry, earlier = clock.parse_day(row.get("expiry")), clock.parse_day(old.get("expiry")) or 0
    if expiry and expiry > earlier and expiry > now + rules.max_freeze_days * clock.DAY:
        yield f"expiry {row['expiry']} is more than max_freeze_days ({rules.max_freeze_days}) away"
    attempts = row.get("promotions", [])
    if (old and attempts == old.get("promotions", [])) or not isinstance(attempts, list):
        return
    attempts = [attempt for attempt in attempts if isinstance(attempt, dict)]
    untried = [lane for lane in ("property", "fixture") if lane not in [one.get("lane_attempted") for one in attempts]]
    if len(attempts) < rules.min_promotions or (untried and rules.min_promotions):
        needed = f"{count(rules.min_promotions, 'dated attempt')} in promotions, at both property and fixture"
        yield f"a freeze needs {needed}; it has {len(attempts)}" + "".join(f", none at {lane}" for lane in untried)
    for attempt in attempts:
        if (clock.parse_day(attempt.get("at")) or clock.parse_time(attempt.get("at")) or 0) > now + clock.SKEW:
            yield f"the attempt dated {attempt['at']} is in the future (dates are in UTC)"


def _against_policy(change: Change) -> Iterator[tuple[str, str]]:
    if not change.ledger_changed and not change.adopting:
        return
    rules = change.rules.policy
    is_fresh = change.adopting or bool(change.base.ledger_error)
    for row in change.head.outline.freezes:
        old = None if is_fresh else change.base.outline.row(row["name"])
        for wrong in freeze_problems(row, old, rules, change.now):
            yield row["name"], wrong
    if is_fresh or change.ledger_file_changed:
        yield from _tokens_against_policy(change, {} if is_fresh else change.base.tokens)


def _tokens_against_policy(change: Change, old_tokens: dict[str, Row]) -> Iterator[tuple[str, str]]:
    rules = change.rules.policy
    for key, token in change.head.tokens.items():
        old = old_tokens.get(key, {})
        replays, had = token.get("remaining_replays"), old.get("remaining_replays")
        if isinstance(replays, int) and replays > max(rules.max_replays, had if isinstance(had, int) else 0):
            yield f"token {key}", f"remaining_replays {replays} is over max_replays ({rules.max_replays})"
        minted, ends = clock.parse_time(token.get("minted_at")), clock.parse_time(token.get("expires_at"))
        ended = clock.parse_time(old.get("expires_at"))
        latest = min(minted or 0, change.now + clock.SKEW) + rules.max_freeze_days * clock.DAY
        if minted and ends and ends > max(latest, ended or 0):
            yield f"token {key}", f"it would live longer than max_freeze_days ({rules.max_freeze_days})"


def _ambiguous_names(change: Change) -> Iterator[tuple[str, str]]:
    """Counting a bare name's tests reads the whole suite, so it waits until the count could have grown."""
    bare = change.head.outline.bare_names
    if not bare:
        return
    base, head = change.base, change.head
    new = (one for path in change.test_files for one in head.tests_in(path).keys() - base.tests_in(path))
    is_fresh = change.whole or change.adopting or bare - base.outline.bare_names
    if is_fresh or not bare.isdisjoint(map(names.function_of, new)):
        ids = list(filter(names.is_python, change.suite.ids))
        fits = Counter(map(names.function_of, ids))
        for name in sorted(name for name in bare if fits[name] > 1):
            found = (test_id for test_id in ids if names.function_of(test_id) == name)
            yield name, f"this bare name fits {fits[name]} tests; use one of {some(found)}"


def _caps(change: Change) -> Iterator[Finding]:
    """Only a change that adds to a lane hears that it is nearly full."""
    budget = (change.head.policy if change.policy_changed else change.rules.policy).budget
    for lane, rows in change.head.outline.counts.items():
        cap, had = budget[lane], change.base.outline.counts[lane]
        if cap is None or (rows <= cap and rows <= had):
            continue
        from freezegate.ledger import caps

        fix = caps.command(lane) if change.head.has_policy else "freezegate init"
        if rows > cap:
            level = WARNING if change.bookkeeping_only and rows < had else ERROR
            message = f"the {lane} lane has {count(rows, 'row')}, over its cap of {cap}; a higher cap needs approval"
            yield Finding("over-cap", level, lane, message, fix, change.head.ledger_path, is_a_bound=True)
        elif caps.is_nearly_full(rows, cap):
            message = f"the {lane} lane has {count(rows, 'row')}, and its cap is {cap}; a higher cap needs approval"
            yield Finding("near-cap", WARNING, lane, message, fix, change.head.ledger_path)


def is_due(freeze: Row, now: float) -> bool:
    """Whether it has expired, or will within the days of warning."""
    expiry = freeze.get("expiry")
    return isinstance(expiry, str) and expiry[4:5] == "-" and expiry <= clock.day(now + NOTICE)


def _expiries(change: Change) -> Iterator[Finding]:
    blocks = change.rules.policy.expiry_blocks and not change.bookkeeping_only and not change.adopting
    days = min(USUAL_FREEZE_DAYS, change.rules.policy.max_freeze_days)
    for row in change.head.outline.freezes:
        if is_due(row, change.now):
            name, expiry = row["name"], row["expiry"]
            fix = f"freezegate lane unfreeze {quote(name)}"
            expired = expiry <= clock.day(change.now)
            message = f"the freeze by {row.get('owner')} {'expired' if expired else 'expires'} on {expiry}"
            extend = (f"if it is still flaky, extend it instead: freezegate lane freeze {quote(name)} --days {days}",)
            level = ERROR if expired and blocks else WARNING
            found = Finding("expired", level, name, message, fix, change.head.ledger_path, details=extend)
            yield found._replace(is_a_bound=True, is_the_calendars=True)


def _locks(change: Change) -> Iterator[Finding]:
    head = change.head
    paths = [*change.paths, *borrowers(change)] if head.outline.counts["fixture"] else change.paths
    rows = {row["name"]: row for path in paths for row in head.outline.rows_at(path)}
    if change.whole or change.adopting or change.base.ledger_error:
        rows = head.rows
    elif change.ledger_changed:
        before, after = change.edited_rows
        rows |= {name: row for name, row in after.items() if row != before.get(name)}
    for row in filter(locked_items, rows.values()):
        yield from _lock(change, row)


def _lock(change: Change, row: Row) -> Iterator[Finding]:
    from freezegate.change.locks import lock_of

    name, items = row["name"], locked_items(row)
    actual = partial(lock_of, items)
    found = actual(change.head)
    if found == row.get("lock_hash"):
        return
    if not found.startswith("sha256:"):
        rule, message, fix = "lock-missing", f"its lock covers {found}", _fix_for_what_is_missing(change, row)
    elif is_ordinary(row):
        rule, message, fix = "lock-mismatch", "its code has changed, and its lock has not", SYNC
    else:
        message = f"{some(items)} no longer matches its lock; if you meant that, the new lock needs approval"
        rule, fix = "lock-mismatch", f"freezegate lane lock {quote(name)}"
    yield Finding(rule, ERROR, name, message, fix, names.file_of(items[0]), actual)


def _fix_for_what_is_missing(change: Change, row: Row) -> str:
    base, head, name = change.base, change.head, row["name"]
    home, items = names.file_of(name), locked_items(row)
    for item in items:
        path = names.file_of(item)
        entry = head.tree.entry(path)
        if (entry and not entry.is_file) or (path != item and not can_read(head, path)):
            return f"correct {path}"
    if is_ordinary(row) or names.without_parameters(name) in gone_from(base, head, home):
        return SYNC
    if base.tree.entry(home) and not head.tree.entry(home):
        return f"freezegate lane remove {quote(name)}"
    left = [item for item in items if head.locked_content(item) is not None]
    if not left and head.test(name):
        left = [names.without_parameters(name)]
    if not left:
        return f"freezegate lane remove {quote(name)}"
    return f"freezegate lane lock {quote(name)} " + " ".join(f"--locked {quote(item)}" for item in left)


def _left_behind(change: Change) -> Iterator[Finding]:
    """A row whose test has gone would be owed a run in every later gate. A lock on its code says so by itself."""
    head = change.head
    if not head.outline.counts["property"] and not head.outline.counts["fixture"]:
        return
    paths = filter(change.may_alter_tests, change.paths)
    for test_id in (test_id for path in paths for test_id in gone_from(change.base, head, path)):
        for row in head.outline.rows_for(test_id):
            name = names.without_parameters(row["name"])
            has_followed = names.is_bare(name) and name in map(names.function_of, change.suite.ids)
            if row.get("lane") != "freeze" and test_id not in locked_items(row) and not has_followed:
                message = "its test is gone, so its row would stop every later gate"
                fix = SYNC if name == test_id else f"freezegate lane remove {quote(row['name'])}"
                yield Finding("row-without-test", ERROR, row["name"], message, fix, head.ledger_path)
