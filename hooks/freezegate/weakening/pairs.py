"""The tests of a change, each old one beside its new self."""

from __future__ import annotations

import ast
import contextlib
import re
from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property
from operator import attrgetter

from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.python.module import Module
from freezegate.languages.python.scopes import Scope
from freezegate.weakening.assertions import Assertion
from freezegate.weakening.growth import only_grew
from freezegate.weakening.matching import matches
from freezegate.weakening.retired import Retired
from freezegate.weakening.syntax import words
from freezegate.weakening.version import Version
from freezegate.weakening.written import Written


class Pair:
    def __init__(self, old: Version, new: Version, pairing: Pairing) -> None:
        self.old = old
        self.new = new
        self.pairing = pairing

    @cached_property
    def is_touched(self) -> bool:
        """Whether it could say less than it did: its text differs, or that of something that it uses."""
        old, new = self.old.function, self.new.function
        rebound = _rebound(self.old.module, self.new.module)
        if self.old.id != self.new.id or old.decorators != new.decorators or self.is_edited_property:
            return True
        for name in rebound & words(old.written) if any(name in old.written for name in rebound) else ():
            is_made = isinstance(self.new.module.top.names.get(name), ast.Call)  # such an object asserts nothing
            if not is_made or name in old.decorators or f"{name}(" in old.text or self.is_property:
                return True
        return old.text != new.text and not only_grew(old.text, new.text, self.new.module)

    @property
    def is_property(self) -> bool:
        return self.pairing.is_property(self.old)

    @property
    def is_edited_property(self) -> bool:
        return self.old.function.text != self.new.function.text and self.is_property

    @property
    def left_with_a_feature(self) -> bool:
        """Whether what the test stopped using is something that the product no longer has."""
        return self.pairing.retired.explaining(self.old.vocabulary - self.new.vocabulary) is not None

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
        for key in (attrgetter("text"), attrgetter("key")):  # the first is cheap, and leaves few for the second
            old, new = _surplus(old, new, key), _surplus(new, old, key)
        return old, new

    def forget(self) -> None:
        """Free the syntax trees once the pair is judged, so that a large change fits in little memory."""
        for holder, name in ((self.old, "assertions"), (self.new, "assertions"), (self, "_differences")):
            vars(holder).pop(name, None)


class Pairing:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.unreadable: dict[str, str] = {}
        self.retired = Retired(change)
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
        gone = [old for name, old in before.items() if name not in after]
        fresh = [new for name, new in after.items() if name not in before]
        moved = matches(gone, fresh)
        self.pairs += [Pair(old, new, self) for old, new in moved.items()]
        self.gone = [old for old in gone if old not in moved]
        edited = [(pair.new, pair.old.function.written) for pair in self.pairs]
        self.written = Written([*edited, *((new, "") for new in set(fresh).difference(moved.values()))])

    def is_property(self, test: Version) -> bool:
        return any(row.get("lane") == "property" for row in self.change.rules.target.outline.rows_for(test.id))

    @staticmethod
    def _tests(side: Snapshot, path: str, other: Snapshot) -> dict[str, Version]:
        module = side.module(path)
        if module:
            module.parse_what_differs(other.readable_module(path))
        return {name: Version(test, side) for name, test in module.tests.items()} if module else {}


def _surplus(ours: list[Assertion], theirs: list[Assertion], key: Callable[[Assertion], str]) -> list[Assertion]:
    keys = list(map(key, ours))
    extra = Counter(keys) - Counter(map(key, theirs))
    return [one for one, its in zip(ours, keys, strict=True) if its in extra]


@cache
def _rebound(old: Module, new: Module) -> set[str]:
    """The names in a file whose definition changed, with those that depend on them. Tests apart."""
    before, after = _definitions(old), _definitions(new)
    changed = spreading = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    while spreading:
        spreading = {name for name, text in after.items() if name not in changed and spreading & words(text)}
        changed = changed | spreading
    return changed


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
