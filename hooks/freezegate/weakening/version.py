"""A test on one side of a change, with what the rules ask of it."""

from __future__ import annotations

import ast
from collections import Counter
from functools import cached_property

from freezegate.change.snapshot import Snapshot
from freezegate.languages.python.module import Test
from freezegate.languages.python.scopes import Function, Scope
from freezegate.weakening.assertions import Assertion, assertions
from freezegate.weakening.syntax import vocabulary, words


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
        return Counter(assertion.key for assertion in assertions(self.function, self.module, self.owner))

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
