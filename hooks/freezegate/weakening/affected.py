"""The tests of the target that a change could have touched, each beside its namesake in the head."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING, NamedTuple
from freezegate.languages import is_other_code
from freezegate.weakening.reach import Reach

if TYPE_CHECKING:
    from freezegate.languages.protocols import Test
    from freezegate.weakening.comparison import Comparison


class Pair(NamedTuple):
    old: Test
    new: Test | None
    is_edited: bool  # the change of its own file may bear on it

    @property
    def has_the_same_text(self) -> bool:
        return self.new is not None and self.old.written == self.new.written


class Affected:
    def __init__(self, change: Change, language: str) -> None:
        self._change = change
        self.base, self.head = change.base.side(language), change.head.side(language)
        self.unreadable: dict[str, str] = {}
        self.reach = Reach(
            change, language, [path for path in change.test_code.get(language, ()) if self._is_readable(path)]
        )
        self._language = language
        self._written: list[tuple[Test, str]] = []
        self.pairs_in = cache(self._pairs_in)
        self._direct = cache(self._direct_pairs)
        self._altered = cache(self._altered_in)
        self.pairs = [pair for path in self.reach.stale if path in change.paths for pair in self.pairs_in(path)]
        for path in self.reach.stale:
            before = _tests(change.base, path)
            for name, new in _tests(change.head, path).items():
                had = before[name].written if name in before else ""
                if new.written != had:
                    self._written.append((new, had))

    @property
    def edited(self) -> set[str]:
        """The ids of the new tests, and of those that the change of their own file bears on."""
        return {test.id for test, _ in self._written} | {pair.old.id for pair in self.pairs if pair.is_edited}

    @property
    def other_files(self) -> list[str]:
        """The unchanged files that the change reaches. Their tests are not among `pairs`."""
        return sorted(self.reach.wholly.union(self.reach.stale).difference(self._change.paths))

    @property
    def gone(self) -> Iterator[Test]:
        for path in self.reach.stale:
            after = _tests(self._change.head, path)
            yield from (old for name, old in _tests(self._change.base, path).items() if name not in after)

    def _pairs_in(self, path: str) -> list[Pair]:
        """Also those that only meet another state, which an earlier test leaves."""
        direct, after = self._direct(path), _tests(self._change.head, path)
        pairs = []
        for name, old in _tests(self._change.base, path).items():
            if name in direct:
                pairs.append(direct[name])
            elif self._left_otherwise(old, after[name]):
                pairs.append(Pair(old, after[name], path in self._change.paths))
        return pairs

    def _direct_pairs(self, path: str) -> dict[str, Pair]:
        after = _tests(self._change.head, path)
        pairs = {name: self._pair(old, after.get(name)) for name, old in _tests(self._change.base, path).items()}
        return {name: pair for name, pair in pairs.items() if pair}

    def _altered_in(self, path: str) -> frozenset[str]:
        before = _tests(self._change.base, path)
        added = (new.id for name, new in _tests(self._change.head, path).items() if name not in before)
        return frozenset([*added, *(pair.old.id for pair in self._direct(path).values())])

    def _left_otherwise(self, old: Test, new: Test) -> tuple[str, str] | None:
        return self.base.left_otherwise(old, new, self.head, self._altered(old.path))

    @cached_property
    def comparison(self) -> Comparison:
        """Most changes only add tests, and never load it."""
        from freezegate.weakening.comparison import Comparison
        from freezegate.weakening.neighbours import Neighbours

        neighbours = Neighbours(self._change.head, self._language, self._written, self.reach.new_words)
        return Comparison(self._change, self._language, neighbours, self._left_otherwise)

    def _is_readable(self, path: str) -> bool:
        """A file that is neither a test nor a conftest may be broken on purpose: that shows if a test reaches it."""
        change = self._change
        try:
            if is_other_code(path):  # its runner may well have run what our parser cannot read
                change.base.collect(path)
            change.head.check_syntax(path, change.base)
            if path in change.test_files:
                change.head.collect(path)
        except Invalid as error:
            if path in change.test_files or path.endswith("conftest.py"):
                self.unreadable[path] = str(error)
        return path not in self.unreadable

    def _pair(self, old: Test, new: Test | None) -> Pair | None:
        """None if nothing in the change bears on the test."""
        is_in_the_change = old.path in self._change.paths
        around = self.base.surroundings(old)
        if not new or self._differs(old, new, around):
            return Pair(old, new, is_in_the_change)
        mentions = f"{old.written} {around}"
        if any(self.reach.touches(path, mentions, old.name) for path in {old.path, old.home}):
            is_edited = old.written != new.written or old.home != old.path
            is_edited = is_edited or self.reach.touches_from_within(old.path, mentions, old.name)
            return Pair(old, new, is_in_the_change and is_edited)
        return None

    def _differs(self, old: Test, new: Test, around: str) -> bool:
        if (old.home, old.by_usual_runner, old.is_unittest) != (new.home, new.by_usual_runner, new.is_unittest):
            return True
        if around != self.head.surroundings(new):
            return True
        return old.written != new.written and not self.head.only_grew(old, new)


@lru_cache(maxsize=1)  # the tests are compared, and then the hooks around them
def affected_by(change: Change, language: str) -> Affected:
    return Affected(change, language)


def _tests(side: Snapshot, path: str) -> dict[str, Test]:
    return side.tests_in(path) if side.layout.holds_tests(path) else {}
