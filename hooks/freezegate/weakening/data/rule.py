"""Every entry of a file is kept: in that file, in the file that it moved to, or as a new entry of another."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.text import count, digest
from freezegate.weakening import levels
from freezegate.weakening.data import entries, files, users
from freezegate.weakening.data.entries import Entry
from freezegate.weakening.data.files import DOCTESTS, FEATURE, RECORDING, ROWS, SNAPSHOTS
from freezegate.weakening.levels import CHANGED, LOST

NOUNS = {DOCTESTS: "doctest example", FEATURE: "scenario", SNAPSHOTS: "snapshot", RECORDING: "recording", ROWS: "row"}
MOST_SHOWN = 3
WIDTH = 100

Loss = tuple[Entry, "Entry | None"]  # an old entry, and the one that took its place


class Difference(NamedTuple):
    path: str
    kind: str
    losses: list[Loss]
    gains: list[Entry]


def findings(change: Change, data: list[str], doctests: list[str], unread: list[str]) -> Iterator[Finding]:
    """`unread` are deleted files that look like tests."""
    yield from _deleted_tests(change, unread)
    kinds = {path: kind for path in sorted({*data} - {*unread}) if (kind := files.kind_of(change.base, path))}
    for path in doctests:
        if path not in kinds or not change.base.tree.entry(path) or ">>>" in files.content(change.base, path):
            kinds[path] = DOCTESTS
    before, after = users.Users(change.base), users.Users(change.head)
    moves = _moves(change, kinds, after)
    arrived = set(moves.values())
    differences = [_compare(change, path, moves.get(path, path), kinds[path]) for path in kinds if path not in arrived]
    standing = [
        one
        for one in _less_what_moved(change, differences, after)
        if not users.is_locked(change, one.path) and _is_relied_on(one, before)
    ]
    strict = users.held_strictly(change, [one.path for one in standing if one.kind != DOCTESTS])
    for one in standing:
        yield _finding(change, one, one.path in strict)


def _is_relied_on(difference: Difference, before: users.Users) -> bool:
    if difference.kind in (ROWS, RECORDING) and before.import_it(difference.path):
        return False
    return difference.kind != ROWS or before.could_use(difference.path)


def _deleted_tests(change: Change, paths: list[str]) -> Iterator[Finding]:
    layout = change.head.layout
    added = (path for path in change.paths if paths and not change.base.tree.entry(path))
    homes = (path for path in added if layout.looks_like_tests(path) or layout.holds_tests(path))
    arrived = Counter(_identity(change.head, path) for path in homes)
    for path in paths:
        identity = _identity(change.base, path)
        arrived[identity] -= 1
        if arrived[identity] < 0:
            yield levels.finding(
                change, LOST, path, path, "removed, and it looks like tests that freezegate does not read"
            )


def _identity(snapshot: Snapshot, path: str) -> str:
    return digest(posixpath.splitext(path)[1], files.content(snapshot, path))


def _moves(change: Change, kinds: dict[str, str], after: users.Users) -> dict[str, str]:
    """{deleted file: the added one that has its content, or else its name}, where tests still find it."""
    data = [path for path, kind in kinds.items() if kind != DOCTESTS]
    gone = [path for path in data if not change.head.tree.entry(path)]
    added = [path for path in data if gone and not change.base.tree.entry(path)]
    moves: dict[str, str] = {}
    for mark in (_identity, lambda _, path: posixpath.basename(path)):
        homes: dict[str, list[str]] = {}
        for path in sorted(set(added) - set(moves.values()), reverse=True):
            homes.setdefault(mark(change.head, path), []).append(path)
        for path in gone:
            if path not in moves and (candidates := homes.get(mark(change.base, path))):
                home = candidates.pop()
                is_alike = kinds[path] != FEATURE and _place(home) == _place(path)
                if is_alike or kinds[home] == SNAPSHOTS or "__snapshots__/" in home or after.reach(home):
                    moves[path] = home
    return moves


def _place(path: str) -> tuple[str, bool]:
    """What a glob or a plugin finds a file by: its folder's name, and whether it is named as a test."""
    folder, name = ["", *path.split("/")][-2:]
    return folder, name.startswith("test")


def _compare(change: Change, path: str, home: str, kind: str) -> Difference:
    texts = files.content(change.base, path), files.content(change.head, home)
    old, new = (files.entries_of(text, path, kind) for text in texts)
    if not change.base.tree.entry(path) or (kind == DOCTESTS and not change.base.layout.has_doctests(path)):
        return Difference(path, kind, [], new or [])
    if not change.head.tree.entry(home):
        new = []
        if old is None or (not old and kind != DOCTESTS):
            old = entries.whole(texts[0])
    elif old is None or new is None:
        old, new = entries.whole(texts[0]), entries.whole(texts[1])
    missing, gains = Counter(old) - Counter(new), Counter(new) - Counter(old)
    successors: dict[str, list[Entry]] = {}
    for entry in reversed(list(gains.elements())):
        successors.setdefault(entry.name, []).append(entry)
    losses = [
        (entry, successors[entry.name].pop() if successors.get(entry.name) else None) for entry in missing.elements()
    ]
    if kind in (ROWS, RECORDING) and not losses:
        losses = _out_of_order(old, new)
    return Difference(path, kind, losses, [entry for group in successors.values() for entry in group])


def _out_of_order(old: list[Entry], new: list[Entry]) -> list[Loss]:
    rest = iter(new)
    if all(entry in rest for entry in old):
        return []
    return [next(pair for pair in zip(old, new, strict=False) if pair[0] != pair[1])]


def _less_what_moved(change: Change, differences: list[Difference], after: users.Users) -> Iterator[Difference]:
    """A snapshot, a scenario or an example may take another name, or go to another file that is run."""
    arrived: Counter[tuple[str, tuple[str, ...]]] = Counter()
    wanted = {entry.lines for one in differences for entry, successor in one.losses if not successor}
    for path, kind, _, gains in differences:
        taken = [(kind, entry.lines) for entry in gains if entry.lines in wanted]
        if taken and _is_run(change, path, kind, after):
            arrived.update(taken)
    for one in differences:
        losses = []
        for entry, successor in one.losses:
            if not successor and arrived[one.kind, entry.lines]:
                arrived[one.kind, entry.lines] -= 1
            else:
                losses.append((entry, successor))
        if losses:
            yield one._replace(losses=losses)


def _is_run(change: Change, path: str, kind: str, after: users.Users) -> bool:
    if kind == FEATURE:
        return bool(change.base.tree.entry(path)) or after.reach(path)
    return kind == SNAPSHOTS or (kind == DOCTESTS and change.head.layout.has_doctests(path))


def _finding(change: Change, difference: Difference, strict: bool) -> Finding:
    path, kind, losses, _ = difference
    removed = sum(not successor for _, successor in losses)
    numbers = {"changed": len(losses) - removed, "removed": removed}
    message = " and ".join(f"{count(number, NOUNS[kind])} {verb}" for verb, number in numbers.items() if number)
    if kind in (ROWS, RECORDING):
        verb = "changed" if numbers["changed"] else change.verb(path)
        message = f"{verb}, but it is {'data' if kind == ROWS else 'an output'} that tests rely on"
    fate = LOST if removed and kind in (DOCTESTS, FEATURE) else CHANGED
    details = tuple(line for loss in losses[:MOST_SHOWN] for line in _show(*loss))
    return levels.finding(change, fate, path, path, message, strict=strict)._replace(details=details)


def _show(old: Entry, new: Entry | None) -> tuple[str, str]:
    """The two in a line each, from shortly before the place where they part."""
    was, now = (" \u23ce ".join(line.strip() for line in entry.lines) if entry else "" for entry in (old, new))
    if new and was == now:
        was, now = (repr("\n".join(entry.lines)) for entry in (old, new))
    shorter = min(len(was), len(now))
    parting = next((index for index in range(shorter) if was[index] != now[index]), shorter)
    start = max(0, parting - WIDTH // 2) if max(len(was), len(now)) > WIDTH else 0

    def line(entry: Entry, text: str) -> str:
        name = entry.name.partition("#")[0] if entry.name.startswith("/") else entry.name
        shown = ("..." if start else "") + text[start : start + WIDTH] + ("..." if text[start + WIDTH :] else "")
        return (f"{name}: " if name else "") + shown.lstrip("\0")

    return f"was: {line(old, was)}", f"now: {line(new, now) if new else '(nothing)'}"
