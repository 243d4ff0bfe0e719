"""Which tests of a file leave something changed for other tests.

Only a test whose text could do that is written out, so most changes do not load the expansion.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING, NamedTuple
from freezegate.languages import model
from freezegate.text import words

if TYPE_CHECKING:
    from freezegate.languages.syntax.reader import Test
    from freezegate.languages.syntax.side import SyntaxSide

# Where a library's function stores, if not in a place of its own. `A_KEY` stands for its first argument.
ITS_RECEIVER, ITS_ARGUMENTS, A_KEY = "its receiver", "its arguments", "{}"


class Patch(NamedTuple):
    place: str
    undone_by: tuple[str, ...] = ()  # the names of functions, rules or settings


class Trail(NamedTuple):
    """The dotted names of what one test changes."""

    line: int
    left: set[str]
    touched: set[str]  # also those that it puts back


def overlap(place: str, other: str) -> bool:
    return f"{place}.".startswith(f"{other}.") or f"{other}.".startswith(f"{place}.")


class Leaks(ABC):
    """What one language has of shared state."""

    SUSPECT: str  # a pattern for the text of all that may change it
    VARIABLE: str  # a pattern whose group is a variable that outlives a test
    PATCHES: dict[str, Patch]  # by a function's name, or by the last word of that
    LEAD_ON: tuple[str, ...]  # the functions that give a shared object, or a part of their receiver
    WATCH: tuple[str, ...] = ()  # those that give a handle on what their arguments name

    def __init__(self, side: SyntaxSide) -> None:
        self.side = side
        self.of = cache(self._trails)
        self.helpers_of = cache(self.helper_files)
        self.homes = cache(self.homes_of)
        self.stored_by = cache(self._stored_by)

    @abstractmethod
    def helper_files(self, path: str) -> list[str]:
        """The other files of the test side whose code a file may call. Raises Invalid."""

    @abstractmethod
    def is_the_products(self, name: str) -> bool: ...

    def suspect(self, path: str) -> str:
        return self.SUSPECT

    def definitions(self, path: str) -> list[tuple[str, str]]:
        return list(self.side.definitions(path).items())

    def homes_of(self, name: str) -> list[str]:
        return self.side.reader.homes(name)

    def is_shared(self, name: str) -> bool:
        """Whether other tests meet what is assigned to an outside name."""
        return self.is_the_products(name)

    def undoers(self, test: Test, texts: list[str]) -> set[str] | None:
        """The names that undo patches and that a trace does not show. None if all is taken to be put back."""
        return set()

    def over_the_run(self, path: str) -> set[str]:
        return {f"`{place}`, which a test leaves changed," for one in self.of(path).values() for place in one.left}

    def is_in_a_variable(self, name: str) -> bool:
        """Whether a name of the product is a member of an object, and not of a module or a class."""
        variables = {one for home in self.homes(name) for one in self.variables(home)}
        owners = name.rpartition("/")[2].split(".")[1:-1]
        return not variables.union(self.LEAD_ON).isdisjoint(owners)

    def variables(self, path: str) -> set[str]:
        return set(re.findall(self.VARIABLE, self.side.text_of(path)))

    def _stored_by(self, function: str) -> set[str]:
        """The variables that a function of the product changes, itself or through others of its file."""
        found: set[str] = set()
        for home in self.homes(function):
            variables = self.variables(home)
            names = [function.rpartition(".")[2]] if variables else []
            for name in names:  # which grows
                text = "\n".join(self.side.signatures.definitions(home, name))
                found.update(one for one in variables & words(text) if self._changes(text, one))
                names += set(re.findall(r"[;{\n]\s*(\w+)\(", text)).difference(names)
        return found

    def _changes(self, text: str, variable: str) -> bool:
        if re.search(rf"\bassign\({variable}\b", text):
            return True
        for rest in re.findall(rf"(?:[;{{)*\n]\s*|[A-Z]\w*\.){variable}\b([^;\n]*)", text):
            methods = (one for one in re.findall(r"\.(\w+)\(", rest) if one not in self.LEAD_ON)
            if re.match(r"[^ ]* ?[-+*|]?=[^=>]", rest) or any(map(self.alters, methods)):
                return True
        return False

    def alters(self, method: str) -> bool:
        return self.side.reader.nature(f".{method}") == model.ALTERS

    def _trails(self, path: str) -> dict[str, Trail]:
        """By test id. A file that cannot be read has a finding for that."""
        groups: list[list[Test]] = []
        with suppress(Invalid):
            groups += self._suspects(path)
        if not groups:
            return {}
        from freezegate.languages.syntax import lasting

        found: dict[str, Trail] = {}
        for tests in groups:
            trail = lasting.trail_of(min(tests, key=lambda test: len(test.written)), self)
            found |= {test.id: trail._replace(line=test.line) for test in tests}
        return found

    def _suspects(self, path: str) -> Iterator[list[Test]]:
        """Those that are suspect only for the same set-up go together, since one of them shows what that does."""
        side = self.side
        tests = side.reader.unit(path).tests if side.reader.layout.holds_tests(path) else ()
        if not tests:
            return
        files, suspect = [path, *self.helpers_of(path)], self.suspect(path)
        if not any(re.search(self.suspect(one), side.text_of(one)) for one in files):
            return
        helpers = self._suspect_helpers(files)
        may_change = cache(lambda text: bool(re.search(suspect, text) or words(text) & helpers))
        by_set_up: dict[str, list[Test]] = {}
        for test in tests:
            if may_change(test.written):
                yield [test]
            elif may_change(test.around):
                by_set_up.setdefault(test.around, []).append(test)
        yield from by_set_up.values()

    def _suspect_helpers(self, files: list[str]) -> set[str]:
        """The names whose code is suspect, or uses such a name."""
        found: set[str] = set()
        more: set[str] = set()
        mentions = []
        for path in files:
            definitions, suspect = self.definitions(path), self.suspect(path)
            more.update(name for name, text in definitions if re.search(suspect, text))
            mentions += [(name, words(text)) for name, text in definitions]
        while more:
            found |= more
            more = {name for name, mentioned in mentions if mentioned & more} - found
        return found
