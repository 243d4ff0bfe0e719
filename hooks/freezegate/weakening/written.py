"""What a change writes into tests, to tell code that moved from code that is lost."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from functools import cached_property

from freezegate.weakening.assertions import Assertion
from freezegate.weakening.syntax import vocabulary, words
from freezegate.weakening.version import Version

ENOUGH_TO_TELL = 5  # words, before two pieces of code can be called alike
PROSE = re.compile(r"(?:^|\s)#.*|(?s:^\s*('{3}|\"{3}).*?\1)", re.MULTILINE)  # where a test may lie commented out


class Written:
    def __init__(self, tests: list[tuple[Version, str]]) -> None:
        """Each test of the head, with its text on the base."""
        self._tests = tests

    def has(self, assertion: Assertion, apart_from: Version) -> bool:
        """Whether another test now makes this assertion."""
        names = vocabulary([assertion.node]) & words(assertion.text)
        holders = min((self._by_word.get(name, []) for name in names), key=len, default=[])
        return any(test is not apart_from and names <= test.words and assertion.key in test.claims for test in holders)

    def has_most_of(self, nodes: Iterable[ast.AST], apart_from: Version) -> bool:
        """Whether other tests now have nearly all the names and values of some code."""
        wanted = vocabulary(nodes)
        found = sum(any(test is not apart_from for test in self._by_word.get(word, ())) for word in wanted)
        return len(wanted) >= ENOUGH_TO_TELL and found >= 0.8 * len(wanted)

    @cached_property
    def _by_word(self) -> dict[str, list[Version]]:
        """The tests that have a new line with each word."""
        found: dict[str, list[Version]] = {}
        for test, before in self._tests:
            if test.function.written != before:
                lines = set(PROSE.sub("", test.function.written).split("\n")) - set(PROSE.sub("", before).split("\n"))
                for word in words("\n".join(lines)):
                    found.setdefault(word, []).append(test)
        return found
