"""Every entry of a file is kept: in that file, in the file that it moved to, or as a new entry of another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.hints import NamedTuple
from freezegate.languages import is_other_code
from freezegate.text import count
from freezegate.weakening import levels
from freezegate.weakening.data import entries, files, users
from freezegate.weakening.data.entries import Entry
from freezegate.weakening.data.files import DOCTESTS, FEATURE, RECORDING, ROWS, SNAPSHOTS
from freezegate.weakening.data.moves import identity, moves
from freezegate.weakening.data.reading import entries_of
from freezegate.weakening.levels import CHANGED, LOST

NOUNS = {DOCTESTS: "doctest example", FEATURE: "scenario", SNAPSHOTS: "snapshot", RECORDING: "recording", ROWS: "row"}
UNREAD = "removed, and it looks like tests that freezegate does not read"
TABLES = (".csv", ".tsv")
MOST_SHOWN = 3
WIDTH = 100

Loss = tuple[Entry, "Entry | None"]  # an old entry, and the one that took its place


class Difference(NamedTuple):
    path: str
    kind: str
    losses: list[Loss]
    gains: list[Entry]


def findings(change: Change, kinds: dict[str, str], unread: list[str]) -> Iterator[Finding]:
    """`kinds` has that of each changed file of data. `unread` are deleted files that look like tests."""
    yield from _deleted_tests(change, unread)
    before, after = users.Users(change.base), users.Users(change.head)
    homes = moves(change, kinds, after)
    compared = sorted(kinds.keys() - homes.values())
    differences = [_compare(change, path, homes.get(path, path), kinds[path]) for path in compared]
    grown = [one.path for one in differences if one.kind == ROWS and one.gains and not one.losses]
    recorded = before.compare_whole(grown) if grown else set()
    differences += (_compare(change, path, homes.get(path, path), RECORDING) for path in sorted(recorded))
    for path in kinds:
        if files.is_a_switch(change, path) and before.look_for(path):
            yield levels.finding(change, CHANGED, path, path, "added, and tests look for such a file to skip cases")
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
    arrived: dict[str, list[str]] = {}
    for home in homes:
        arrived.setdefault(identity(change.head, home), []).append(home)
    for path in paths:
        copies = arrived.get(identity(change.base, path))
        if why := _left_out(change, path, copies.pop(0)) if copies else UNREAD:
            yield levels.finding(change, LOST, path, path, why)


def _left_out(change: Change, path: str, home: str) -> str | None:
    if not is_other_code(path):
        return None
    from freezegate.weakening.harness.rules import moved_files

    return moved_files.left_out(change, path, home)


def _compare(change: Change, path: str, home: str, kind: str) -> Difference:
    is_new = not change.base.tree.entry(path) or (kind == DOCTESTS and not change.base.layout.has_doctests(path))
    if is_new and kind in (ROWS, RECORDING):  # nothing can move into these
        return Difference(path, kind, [], [])
    texts = files.content(change.base, path), files.content(change.head, home)
    old, new = (entries_of(text, path, kind) for text in texts)
    if is_new:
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
        losses = _out_of_order(old, new, has_a_header=path.endswith(TABLES))
    return Difference(path, kind, losses, [entry for group in successors.values() for entry in group])


def _out_of_order(old: list[Entry], new: list[Entry], *, has_a_header: bool) -> list[Loss]:
    """For entries that are all kept: the first place that another has taken, unless they are in their old order."""
    rest = iter(new)
    if all(entry in rest for entry in old) and not (has_a_header and old and old[0] != new[0]):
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
    if kind == SNAPSHOTS:  # one goes by its test's name
        return bool(change.test_code)
    return kind == DOCTESTS and change.head.layout.has_doctests(path)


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
