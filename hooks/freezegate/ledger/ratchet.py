"""Whether one version of a row or a token is looser than another. Pure functions over parsed JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator

from freezegate import clock
from freezegate.hints import Any
from freezegate.ledger import tokens
from freezegate.ledger.outline import Row, locked_items

ONLY_FALL = ("remaining_replays", "expires_at")
# The known fields of a row that cannot change freely, with the value that their absence stands for.
FIXED: dict[str, object] = {"reads_diff": False, "lock_writable_by_agent": False, "scope": "file"}
FIXED |= dict.fromkeys(("predicate", "lock_hash", "fixture_id", "owner", "reason"))


def canonical(value: Any) -> str:
    """The same text for values that differ only in order."""
    if isinstance(value, list):
        return "[" + ",".join(sorted(map(canonical, value))) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key!a}:{canonical(value[key])}" for key in sorted(value)) + "}"
    return json.dumps(value)


def row_loosenings(old: Row | None, new: Row | None) -> Iterator[str]:
    if new is None:
        yield "unfrozen" if old and old.get("lane") == "freeze" else "its row is removed"
    elif old is None:
        if new.get("lane") not in ("property", "fixture"):
            yield f"a new freeze, by {new.get('owner')} until {new.get('expiry')}"
        elif new["lane"] == "fixture" and not locked_items(new):
            yield "a new fixture row without `locked`, so no hook can check its lock"
        yield from counters_raised(None, new)
    elif old.get("lane") != new.get("lane"):
        yield f"moved from the {old.get('lane')} lane to {new.get('lane')}"
    else:
        for field, absent in FIXED.items():
            if old.get(field, absent) != new.get(field, absent):
                yield f"{field} changed"
        if locked_items(old) != locked_items(new):
            yield "locked changed"
        if _rose(old.get("expiry"), new.get("expiry")):
            yield f"expiry moved from {old.get('expiry')} to {new.get('expiry')}"
        if _attempts(old) - _attempts(new):
            yield "a promotion record is removed or rewritten"
        yield from counters_raised(old, new)


def token_loosenings(old: Row | None, new: Row | None) -> Iterator[str]:
    if new is None:
        return
    if old is None:
        yield f"a new token for {new.get('test_id')}, with {new.get('remaining_replays')} replays"
        if isinstance(measured := new.get("measured"), dict):
            yield f"its proposer saw {measured.get('failures')} of {measured.get('runs')} runs fail"
        if new.get("varies"):
            yield "a number in the failure may vary"
    else:
        fixed = (*tokens.IDENTITY, "log_tip", "varies")
        yield from (f"{field} changed" for field in fixed if old.get(field) != new.get(field))
        yield from counters_raised(old, new)


def counters_raised(old: Any, new: Any) -> Iterator[str]:
    """`remaining_replays` and `expires_at` only fall, wherever they stand."""
    before, after = dict(_counters(old, "")), dict(_counters(new, ""))
    for place, counters in after.items():
        for field in ONLY_FALL:
            was, now = before.get(place, {}).get(field), counters.get(field)
            if _rose(was, now):
                yield f"{field} went from {was} to {now}"


def _counters(value: Any, place: str) -> Iterator[tuple[str, Row]]:
    """Each object that has one of the two fields. In a list it is known by its other fields, not its position."""
    if isinstance(value, dict):
        if any(field in value for field in ONLY_FALL):
            yield place, value
        for key, inner in value.items():
            yield from _counters(inner, f"{place}/{key!a}")
    elif isinstance(value, list):
        seen: dict[str, int] = {}
        for item in sorted((item for item in value if isinstance(item, dict | list)), key=canonical):
            plain = item.items() if isinstance(item, dict) else ()
            label = canonical({k: v for k, v in plain if k not in ONLY_FALL and not isinstance(v, dict | list)})
            seen[label] = seen.get(label, 0) + 1
            yield from _counters(item, f"{place}/{label}{seen[label]}")


def _rose(old: Any, new: Any) -> bool:
    """Anything but provably the same or lower."""
    if type(old) is type(new) and old == new:
        return False
    if type(old) is int and type(new) is int:
        return bool(new > old)
    was, now = (clock.parse_time(value) or clock.parse_day(value) for value in (old, new))
    return was is None or now is None or now > was


def _attempts(row: Row) -> set[str]:
    attempts = row.get("promotions")
    return set(map(canonical, attempts)) if isinstance(attempts, list) else set()
