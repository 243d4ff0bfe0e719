"""Tightening the ledger or the baseline is free. Loosening either needs a reviewer, as does what would block others."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from freezegate import clock
from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, ERROR, Finding
from freezegate.change.moves import follow_rows, moved
from freezegate.change.snapshot import Snapshot
from freezegate.change.unlisted import is_overlooked, overlooked_in
from freezegate.checks import SYNC
from freezegate.checks.lane_ledger import invalid, is_due
from freezegate.errors import Invalid
from freezegate.ledger import names
from freezegate.ledger.outline import Row


def check(change: Change) -> Iterator[Finding]:
    if change.ledger_changed:
        yield from _ledger(change)
    if change.baseline_changed and not (change.adopting and not change.base.tree.entry(change.base.baseline_path)):
        yield from _baseline(change)


def _ledger(change: Change) -> Iterator[Finding]:
    from freezegate.ledger import schema

    base, head = change.base, change.head
    path, undo = base.ledger_path, change.undo(base.ledger_path)
    yield from invalid(head, [one for one in head.outline.problems if not one[0] or one[1] == schema.TWICE])
    if head.ledger_error:
        return
    if base.ledger_error:
        message = "replaces a ledger that could not be read"  # and so may bring any token
        yield Finding("ledger-replaced", APPROVAL, path, message, undo, path, _place, adds_replays=True)
        return
    if base.has_ledger and (not head.has_ledger or head.ledger_path != path):
        message = f"the ledger moved to {head.ledger_path}" if head.has_ledger else "the ledger is deleted"
        yield Finding("ledger-moved", APPROVAL, path, message, undo, path, _place)
    yield from _rows(change)
    if change.ledger_file_changed:
        yield from _beside_the_rows(change)


def _beside_the_rows(change: Change) -> Iterator[Finding]:
    from freezegate.ledger import ratchet

    base, head = change.base, change.head
    for key in base.tokens | head.tokens:
        old, new = base.tokens.get(key), head.tokens.get(key)
        if old != new and (how := list(ratchet.token_loosenings(old, new))):
            yield _more_replays(change, "loosened-tokens", f"token {key}", how, partial(_entry, "tokens", key))
    for key in head.ledger.keys() - {"tests", "tokens"}:
        if how := list(ratchet.counters_raised({key: base.ledger.get(key)}, {key: head.ledger[key]})):
            yield _more_replays(change, "loosened-field", key, how, partial(_entry, "ledger", key))
    yield from proposed_tokens(change).values()


def _more_replays(change: Change, rule: str, subject: str, how: list[str], value: Callable[[Snapshot], str]) -> Finding:
    path = change.base.ledger_path
    return Finding(rule, APPROVAL, subject, "; ".join(how), change.undo(path), path, value, adds_replays=True)


def _rows(change: Change) -> Iterator[Finding]:
    from freezegate.checks import own_locks
    from freezegate.ledger import ratchet

    base, head = change.base, change.head
    before, after = change.edited_rows
    pairs = moved(base, head, before.keys() - after.keys(), after.keys() - before.keys())
    before = follow_rows(before, pairs)
    edited = set()  # the tests whose rows only follow them
    for name in before | after:
        old, new, was_called = before.get(name), after.get(name), pairs.get(name, name)
        if old and old != new and own_locks.follows_its_test(change, was_called, new):
            edited.add(was_called)
            old = old | {"lock_hash": new.get("lock_hash")} if new else None
        if old != new and (how := _row_objections(change, old, new)):
            undo, value = _undo_row(change, was_called, name), partial(_row, name)
            found = Finding("loosened-rows", APPROVAL, name, "; ".join(how), undo, base.ledger_path, value)
            yield found._replace(adds_replays=any(ratchet.counters_raised(base.outline.row(name), new)))
    if edited:
        yield from own_locks.objections(change, edited)


def _undo_row(change: Change, old_name: str, new_name: str) -> str:
    sides = ((change.base, old_name), (change.head, new_name))
    files = {side.file_of_row(name) for side, name in sides if side.outline.row(name)}
    return " && ".join(map(change.undo, sorted(files)))


def proposed_tokens(change: Change) -> dict[str, Finding]:
    """By signature. One waives nothing, but it would merge unminted if it asked for no reviewer."""
    if not change.ledger_file_changed or change.head.outline.problems:
        return {}
    from freezegate.ledger.tokens import PROPOSED

    path, found = change.head.ledger_path, {}
    before = None if change.base.ledger_error else change.base.ledger.get(PROPOSED)
    for signature, proposed in change.head.ledger.get(PROPOSED, {}).items():
        if not isinstance(before, dict) or before.get(signature) != proposed:
            message = (
                f"proposes a token for {proposed['test_id']}, with {proposed['replays']} replays; approve mints it"
            )
            value = partial(_entry, "ledger", PROPOSED)
            found[signature] = Finding(
                "loosened-tokens", APPROVAL, f"token {signature}", message, change.undo(path), path, value
            )._replace(adds_replays=True)
    return found


def _row_objections(change: Change, old: Row | None, new: Row | None) -> list[str]:
    """What loosens the ledger, and what tightens it at other people's cost."""
    from freezegate.change.burdens import burdens
    from freezegate.ledger import ratchet

    found = list(ratchet.row_loosenings(old, new))
    if found or new is None or change.adopting:
        return found
    if old is None:
        return list(burdens(change, new))
    was, expiry = old.get("expiry"), new.get("expiry")
    cuts_the_warning = new.get("lane") == "freeze" and expiry != was and is_due(new, change.now - clock.DAY)
    if cuts_the_warning and change.rules.policy.expiry_blocks:
        return [f"expiry moved from {was} to {expiry}, which would block every merge without a week's warning"]
    return []


def _baseline(change: Change) -> Iterator[Finding]:
    base, head, path = change.base, change.head, change.head.baseline_path
    try:
        added = head.baseline - base.baseline
    except Invalid as error:
        yield Finding("invalid-baseline", ERROR, path, str(error), change.undo(path), path)
        return
    added -= {line for line in added if is_overlooked(base, line)}
    if added:
        left = [*base.baseline - head.baseline, *overlooked_in(base, change.paths)]
        added -= moved(base, head, left, added).keys()
    for line in sorted(added):
        message = "a new baseline line, which would excuse this test from having a lane"
        fix = f"{change.undo(path)} && {SYNC}"
        yield Finding("baseline-grew", APPROVAL, line, message, fix, path, partial(_is_in_baseline, line))
    for line in sorted(base.baseline - head.baseline):
        if _is_still_run(change, line):
            message = "its baseline line is removed, so every later run would refuse it for having no lane"
            yield Finding(
                "baseline-lost", APPROVAL, line, message, change.undo(path), path, partial(_is_in_baseline, line)
            )


def _is_still_run(change: Change, line: str) -> bool:
    """A reported name that gets no row, of a file that did not change. A test's id is for `anonymous-tests`."""
    if names.is_python(line) or change.base.test(line) or change.head.outline.rows_for(line):
        return False
    from freezegate.change.burdens import files_that_spell

    return any(path not in change.paths for path in files_that_spell(change, line))


def _place(snapshot: Snapshot) -> str:
    return f"{snapshot.ledger_path} {snapshot.state(snapshot.ledger_path)}"


def _entry(section: str, key: str, snapshot: Snapshot) -> str:
    from freezegate.ledger.ratchet import canonical

    return snapshot.ledger_error or canonical(getattr(snapshot, section).get(key))


def _row(name: str, snapshot: Snapshot) -> str:
    from freezegate.ledger.ratchet import canonical

    return snapshot.ledger_error or canonical(snapshot.outline.row(name))


def _is_in_baseline(line: str, snapshot: Snapshot) -> str:
    return "listed" if line in snapshot.baseline else "not listed"
