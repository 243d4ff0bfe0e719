"""Which test of the head is which test of the base."""

from __future__ import annotations

import ast
import contextlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from operator import attrgetter

from freezegate.change import Change
from freezegate.discovery.module import Function, Module, Scope, Test
from freezegate.errors import Invalid
from freezegate.snapshot import Snapshot
from freezegate.weakening.assertions import Assertion, assertions
from freezegate.weakening.growth import only_grew
from freezegate.weakening.retired import Retired, vocabulary
from freezegate.weakening.syntax import called, calls, words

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
    def words(self) -> set[str]:
        return words(self.function.text)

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
        """Whether it could say less than it did: its text differs, or that of something that it uses."""
        old, new = self.old.function, self.new.function
        rebound = self.pairing.rebound(self.old.module, self.new.module)
        if self.old.id != self.new.id or old.decorators != new.decorators or self.is_edited_property:
            return True
        for name in rebound & words(old.written) if any(name in old.written for name in rebound) else ():
            is_made = isinstance(self.new.module.top.names.get(name), ast.Call)  # such an object asserts nothing
            if not is_made or name in old.decorators or f"{name}(" in old.text or self.is_property:
                return True
        return old.text != new.text and not only_grew(old.text, new.text, self.new.module)

    @property
    def is_property(self) -> bool:
        return "property" in self.pairing.change.rules.target.outline.lanes_of(self.old.id)

    @property
    def is_edited_property(self) -> bool:
        return self.old.function.text != self.new.function.text and self.is_property

    @property
    def dropped(self) -> list[Assertion]:
        """The assertions that only the old side has."""
        return self._differences[0]

    @property
    def added(self) -> list[Assertion]:
        return self._differences[1]

    @cached_property
    def _differences(self) -> tuple[list[Assertion], list[Assertion]]:
        old, new = self.old.assertions, self.new.assertions
        for key in (attrgetter("text"), attrgetter("key")):
            keys = [list(map(key, side)) for side in (old, new)]
            extra = Counter(keys[0]) - Counter(keys[1]), Counter(keys[1]) - Counter(keys[0])
            old, new = (
                [one for one, k in zip(side, keys[n], strict=True) if k in extra[n]]
                for n, side in enumerate((old, new))
            )
        return old, new

    def forget(self) -> None:
        """Free the syntax trees once the pair is judged, so that a large change fits in little memory."""
        for side in (self.old, self.new):
            side.function.forget()
            vars(side).pop("assertions", None)
        vars(self).pop("_differences", None)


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
        self._match_by(lambda test: (test.function.name, test.function.text.partition("\n")[2]))
        self._match_by_body()
        self._match_by(lambda test: test.function.name)
        self._match_by_likeness()

    def is_written_elsewhere(self, assertion: Assertion, apart_from: Version) -> bool:
        """Whether a test that the change adds or edits now makes this assertion."""
        names = vocabulary([assertion.node]) & words(assertion.text)
        holders = min((self._writers.get(name, []) for name in names), key=len, default=[])
        likely = (test for test in holders if test is not apart_from and all(n in test.function.text for n in names))
        return any(assertion.key in test.claims for test in likely)

    def writes_again(self, nodes: Iterable[ast.AST], apart_from: Version) -> bool:
        """Whether nearly all the names and values of some code are in the tests that the change adds or edits."""
        wanted = vocabulary(nodes)
        found = sum(any(test is not apart_from for test in self._writers.get(word, ())) for word in wanted)
        return len(wanted) >= ENOUGH_TO_TELL and found >= 0.8 * len(wanted)

    @cached_property
    def _writers(self) -> dict[str, list[Version]]:
        """By word, the tests that have a new line with it."""
        edited = [
            (p.new, p.old.function.written) for p in self.pairs if p.old.function.written != p.new.function.written
        ]
        found: dict[str, list[Version]] = {}
        for test, before in [*((test, "") for test in self.fresh), *edited]:
            for word in words("\n".join(set(test.function.written.split("\n")) - set(before.split("\n")))):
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
            self._rebound[new] = changed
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

    def _match_by_body(self) -> None:
        """Only a new test that calls all that some gone one calls is worth parsing."""
        needs = {frozenset(map(called, calls(*old.function.node.body))) - {""} for old in self.gone if self.fresh}
        self._match_by(lambda test: test.function.body if any(need <= test.words for need in needs) else test)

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
    if len(old.words & new.words) < len(old.words) / 3:
        return 0
    name = _overlap(set(old.function.name.split("_")[1:]), set(new.function.name.split("_")[1:]))
    code = _overlap(old.function.statements, new.function.statements)
    kept = (old.claims & new.claims).total() / max(1, old.claims.total())
    return name + code + kept if kept >= 0.5 or code >= 0.5 or (code and name >= 0.5) else 0


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / max(1, len(ours), len(theirs))


def _definitions(module: Module) -> dict[str, str]:
    tests = {test.function for test in module.tests.values()}
    found = {
        name: origin
        for name, origin in module.imports.items()
        if re.match("_?pytest|unittest|.*(?i:skip|mark)", origin)
    }
    for scope in module.scopes:
        for name, value in scope.names.items():
            if not isinstance(value, Scope) and value not in tests:
                found[name] = found.get(name, "") + module.written(value)
    return found
