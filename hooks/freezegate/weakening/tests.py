"""Every test that a change could affect, held to the one rule."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, WARNING, Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.python.collect import Test
from freezegate.text import count, digest
from freezegate.weakening import levels
from freezegate.weakening.checks import Checks
from freezegate.weakening.comparison import Comparison, Outcome, is_strict
from freezegate.weakening.fates import Fate, worst
from freezegate.weakening.harness.selection import Place
from freezegate.weakening.pool import Pool, Search
from freezegate.weakening.reach import Reach

ENOUGH = 25  # tests that one changed file is known to affect, after which its other users are not read

Pair = tuple[Test, "Test | None"]


class Affected:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.unreadable: dict[str, str] = {}
        paths = [path for path in change.test_side if path.endswith(".py")]
        self.reach = Reach(change, [path for path in paths if self._is_readable(path)])
        self.pairs: list[Pair] = []
        written: list[Test] = []
        for path in self.reach.stale:
            before, after = _tests(change.base, path), _tests(change.head, path)
            written += (new for name, new in after.items() if not _is_same(before.get(name), new))
            self.pairs += (
                (old, after.get(name)) for name, old in before.items() if self._is_touched(old, after.get(name))
            )
        self.comparison = Comparison(change, written, self.reach.new_words)

    def _is_readable(self, path: str) -> bool:
        """A file that is neither a test nor a conftest may be broken on purpose: that shows if a test reaches it."""
        change = self.change
        try:
            if module := change.head.modules.get(path):
                module.parse_what_differs(change.base.modules.readable(path))
        except Invalid as error:
            if path in change.test_files or path.endswith("conftest.py"):
                self.unreadable[path] = str(error)
        return path not in self.unreadable

    def _is_touched(self, old: Test, new: Test | None) -> bool:
        python = self.change.head.python
        if (
            not new
            or old.by_usual_runner != new.by_usual_runner
            or old.function.source.path != new.function.source.path
        ):
            return True
        mentions = python.mentions(old)
        if self.reach.touches(old.module.path, mentions, old.function.name):
            return True
        if old.function.source.path != old.module.path and self.reach.touches(
            old.function.source.path, mentions, old.function.name
        ):
            return True
        return not _is_same(old, new) and not python.only_grew(old, new)


def findings(change: Change) -> Iterator[Finding]:
    """One for each test. Those that changed only through another file share one, on that file."""
    affected = Affected(change)
    for path, why in affected.unreadable.items():
        yield Finding("unreadable-test-file", APPROVAL, path, why, change.undo(path), path)
    through: dict[str, list[Finding]] = {}
    others = 0
    target = change.rules.target
    for old, new in sorted(affected.pairs, key=lambda pair: not is_strict(target, pair[0].id)):
        causes = affected.reach.causes[old.module.path]
        if old.module.path not in change.paths:
            if all(_is_settled(through.get(path, [])) for path in causes):
                continue
            others += 1
            if others > limits.DEPENDENTS:
                for path in causes:
                    why = f"reaches more than {limits.DEPENDENTS:,} tests, which is too many to compare"
                    through.setdefault(path, []).extend([levels.finding(change, levels.LOST, path, path, why)] * ENOUGH)
                continue
        outcome = affected.comparison.of(old, new)
        if outcome.fate:
            found = _finding(change, old, new, outcome)
            shared = _shared_causes(change, old, new, causes)
            for path in shared:
                through.setdefault(path, []).append(found)
            if not shared:
                yield found
    for path, group in through.items():
        yield _for_a_file(change, path, group)
    yield from _of_loose_code(change, affected.reach)


def successors(change: Change) -> dict[str, str]:
    """The new id of each test that has moved or has another name."""
    affected = Affected(change)
    outcomes = {old.id: affected.comparison.of(old, None) for old, new in affected.pairs if not new}
    return {old: outcome.tests[0] for old, outcome in outcomes.items() if outcome.tests}


def _tests(side: Snapshot, path: str) -> dict[str, Test]:
    return side.tests_in(path) if side.layout.holds_tests(path) else {}


def _is_same(old: Test | None, new: Test) -> bool:
    return old is not None and old.function.written == new.function.written


def _is_settled(found: list[Finding]) -> bool:
    return len(found) >= ENOUGH and any(one.level != WARNING for one in found)


def _finding(change: Change, old: Test, new: Test | None, outcome: Outcome) -> Finding:
    assert outcome.fate
    kind, message, details, _ = outcome.fate
    home = old.function.source.path if old.module.path not in change.paths else old.module.path
    found = levels.finding(change, kind, old.id, home, message, strict=is_strict(change.rules.target, old.id))
    value = partial(_state, tuple(dict.fromkeys([old.id, *sorted(outcome.tests)])))
    line = new.function.stub.lineno if new and new.function.source.path == home else 0
    return found._replace(details=details, line=line, value=value)


def _state(test_ids: tuple[str, ...], snapshot: Snapshot) -> str:
    """The text of the tests and of all that they reach, so that an approval survives other edits and no more."""
    tests = filter(None, map(snapshot.test, test_ids))
    return digest([(test.id, snapshot.python.state_of(test)) for test in tests])


def _shared_causes(change: Change, old: Test, new: Test | None, causes: set[str]) -> list[str]:
    """The other files that changed the test, if nothing in its own did."""
    if old.module.path in change.paths and not (new and _is_same(old, new)):
        return []
    differing = change.base.python.sources_of(old) ^ (change.head.python.sources_of(new) if new else set())
    files = {path for path, _ in differing if path in change.paths}
    if old.module.path in change.paths:
        return [] if old.module.path in files else sorted(files)
    return sorted(files or causes)


def _for_a_file(change: Change, path: str, group: list[Finding]) -> Finding:
    found = max(group, key=lambda one: (one.level != WARNING, not one.is_routine, levels.FATES.index(one.rule)))
    if found.subject != path:
        more = f" and {'at least ' * (len(group) >= ENOUGH)}{count(len(group) - 1, 'other test')}" if group[1:] else ""
        found = found._replace(message=f"changes {found.subject}{more}: {found.message}")
    return found._replace(subject=path, path=path, fix=change.undo(path), value=None, line=0)


def _of_loose_code(change: Change, reach: Reach) -> Iterator[Finding]:
    """Code that a framework finds by itself, such as a step of a feature or a test project's settings."""
    base, head = change.base.python, change.head.python
    for path, stale in reach.stale.items():
        place, fate = Place(path, frozenset(), False), None
        for name in base.loose_names(path, stale, is_imported=path in reach.imported):
            try:
                search = Search([Checks(base.expand_name(path, name), place)], lambda *_: True)
                pool = Pool([Checks(head.expand_name(path, name), place)])
                search.look_in(pool)
                fate = worst(search, [pool], lambda *_: None) if search.missing else None
            except (Invalid, RecursionError) as error:
                fate = Fate(levels.LOST, f"cannot be compared: {error}")
            if fate:
                cause = path if path in change.paths else min(reach.causes[path])
                kind = (
                    levels.CHANGED
                    if head.definitions(path).get(name) and fate.kind == levels.LOST and not fate.details
                    else fate.kind
                )
                message = f"{name}, which tests use without naming it, is not what it was"
                yield levels.finding(change, kind, cause, cause, message)._replace(details=fate.details)
                break
