"""Which test of the head is which test of the base."""

from __future__ import annotations

import ast
import contextlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from freezegate.change import Change
from freezegate.discovery.module import Function, Module, Scope, Test
from freezegate.errors import Invalid
from freezegate.snapshot import Snapshot
from freezegate.weakening.assertions import Assertion, assertions
from freezegate.weakening.retired import Retired, vocabulary
from freezegate.weakening.syntax import words

ENOUGH_TO_TELL = 5  # words, before two pieces of code can be called alike
MOST_COMPARISONS = 2_000  # between tests that were renamed and edited at once


class Version:
    """A test on one side of the change."""

    def __init__(self, test: Test, snapshot: Snapshot) -> None:
        self.id, self.function, self.classes, self.module = test
        self.snapshot = snapshot
        self.owner = self.classes[-1] if self.classes else None

    @cached_property
    def assertions(self) -> list[Assertion]:
        return assertions(self.function, self.module, self.owner)

    @cached_property
    def claims(self) -> Counter[str]:
        return Counter(assertion.key for assertion in self.assertions)

    @cached_property
    def vocabulary(self) -> set[str]:
        return vocabulary([self.function.node])

    @cached_property
    def scopes(self) -> list[Scope]:
        """The module, the classes around the test, and their bases."""
        return [self.module.top, *(scope for outer in self.classes for scope in outer.lineage)]

    @cached_property
    def uses(self) -> dict[str, Function | ast.expr]:
        """The helpers, fixtures and constants of its file that it names, and those that they name."""
        known = {**self.module.top.names, **(self.owner.members if self.owner else {})}
        found: dict[str, Function | ast.expr] = {}
        pending = [self.function.written]
        while pending:
            for name in words(pending.pop()) & known.keys() - found.keys():
                if not isinstance(value := known[name], Scope) and value is not self.function:
                    found[name] = value
                    pending.append(self.module.written(value))
        return dict(sorted(found.items()))


class Pair:
    def __init__(self, old: Version, new: Version, pairing: Pairing) -> None:
        self.old = old
        self.new = new
        self.pairing = pairing

    @cached_property
    def is_touched(self) -> bool:
        """Whether its text differs, or that of something that it uses."""
        old, new = self.old, self.new
        if old.function.written != new.function.written or old.id != new.id:
            return True
        return any(name in new.function.written for name in self.pairing.rebound(old.module, new.module))

    def only_in(self, side: Version) -> list[Assertion]:
        """The assertions that the other side lacks."""
        extra = side.claims - (self.new if side is self.old else self.old).claims
        return [assertion for assertion in side.assertions if assertion.key in extra] if extra else []


class Pairing:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.unreadable: dict[str, str] = {}
        self.retired = Retired(change)
        self._rebound: dict[Module, set[str]] = {}
        before: dict[str, Version] = {}
        after: dict[str, Version] = {}
        for path in change.test_files:
            try:
                now = self._tests(change.head, path, change.base) if change.head.settings.collects(path) else {}
            except Invalid as error:
                self.unreadable[path] = str(error)
                continue
            after |= now
            with contextlib.suppress(Invalid):  # a file that could not be parsed ran no test
                before |= self._tests(change.base, path, change.head) if change.base.settings.collects(path) else {}
        self.pairs = [Pair(old, after[name], self) for name, old in before.items() if name in after]
        self.gone = [old for name, old in before.items() if name not in after]
        self.fresh = [new for name, new in after.items() if name not in before]
        self._match_by(lambda test: (test.function.name, test.function.body))
        self._match_by(lambda test: test.function.body)
        self._match_by(lambda test: test.function.name)
        self._match_by_likeness()

    @cached_property
    def gained(self) -> Counter[str]:
        """The assertions that are new to their test, anywhere in the change."""
        found: Counter[str] = Counter()
        for pair in self.pairs:
            if pair.is_touched:
                found.update(pair.new.claims - pair.old.claims)
        for test in self.fresh:
            found.update(test.claims)
        return found

    def writes_again(self, nodes: Iterable[ast.AST], apart_from: Pair | None = None) -> bool:
        """Whether nearly all the names and values of some code are in the tests that the change adds or extends."""
        wanted = vocabulary(nodes)
        writers = (self._writers.get(word, ()) for word in wanted)
        found = sum(any(not apart_from or test is not apart_from.new for test in tests) for tests in writers)
        return len(wanted) >= ENOUGH_TO_TELL and found >= 0.8 * len(wanted)

    @cached_property
    def _writers(self) -> dict[str, list[Version]]:
        extended = [p.new for p in self.pairs if p.is_touched and p.new.vocabulary - p.old.vocabulary]
        found: dict[str, list[Version]] = {}
        for test in self.fresh + extended:
            for word in test.vocabulary:
                found.setdefault(word, []).append(test)
        return found

    def rebound(self, old: Module, new: Module) -> set[str]:
        """The names in a file whose definition changed, with those that depend on them. Tests apart."""
        if new not in self._rebound:
            before, after = _definitions(old), _definitions(new)
            changed = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
            spreading = changed
            while spreading:
                spreading = {name for name, text in after.items() if name not in changed and spreading & words(text)}
                changed = changed | spreading
            self._rebound[new] = changed - (new.imports.keys() - before.keys())
        return self._rebound[new]

    @staticmethod
    def _tests(side: Snapshot, path: str, other: Snapshot) -> dict[str, Version]:
        module = side.module(path)
        if module:
            module.parse_what_differs(other.readable_module(path))
        return {name: Version(test, side) for name, test in module.tests.items()} if module else {}

    def _match_by(self, key: Callable[[Version], object]) -> None:
        waiting: dict[object, list[Version]] = {}
        for new in reversed(self.fresh) if self.gone else ():
            waiting.setdefault(key(new), []).append(new)
        self._take([(old, same.pop()) for old in self.gone if waiting and (same := waiting.get(key(old)))])

    def _match_by_likeness(self) -> None:
        """A test that was renamed and edited at once is still itself if most of it is left."""
        scored = sorted(self._likenesses(), key=lambda found: -found[0])
        used: set[Version] = set()
        matches = []
        for _, old, new in scored:
            if not {old, new} & used:
                used |= {old, new}
                matches.append((old, new))
        self._take(matches)

    def _likenesses(self) -> Iterator[tuple[float, Version, Version]]:
        if not self.gone or not self.fresh:
            return
        everywhere = len(self.gone) * len(self.fresh) <= MOST_COMPARISONS
        nearby: dict[str, list[Version]] = {}
        for new in self.fresh:
            nearby.setdefault("" if everywhere else new.module.path, []).append(new)
        for old in self.gone:
            for new in nearby.get("" if everywhere else old.module.path, [])[:200]:
                if score := _likeness(old, new):
                    yield score, old, new

    def _take(self, matches: list[tuple[Version, Version]]) -> None:
        taken = {test for match in matches for test in match}
        self.pairs += [Pair(old, new, self) for old, new in matches]
        self.gone = [test for test in self.gone if test not in taken]
        self.fresh = [test for test in self.fresh if test not in taken]


def _likeness(old: Version, new: Version) -> float:
    """0 unless half of the assertions are left, or half of the code and of the name's words."""
    name = _overlap(set(old.function.name.split("_")[1:]), set(new.function.name.split("_")[1:]))
    code = _overlap(old.function.statements, new.function.statements)
    kept = (old.claims & new.claims).total() / max(1, old.claims.total())
    return name + code + kept if kept >= 0.5 or code >= 0.5 or (code and name >= 0.5) else 0


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / max(1, len(ours), len(theirs))


def _definitions(module: Module) -> dict[str, str]:
    tests = {test.function for test in module.tests.values()}
    found = dict(module.imports)
    for scope in module.scopes:
        for name, value in scope.names.items():
            if not isinstance(value, Scope) and value not in tests:
                found[name] = found.get(name, "") + module.written(value)
    return found
