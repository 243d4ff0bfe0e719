"""What the tests of one language share, and how the product and the libraries change it."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from functools import cache

from freezegate.hints import TYPE_CHECKING, NamedTuple
from freezegate.languages import model
from freezegate.languages.syntax.tidy import tidied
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


class Sharing(ABC):
    VARIABLE: str  # a pattern whose group is a variable that outlives a test
    PATCHES: dict[str, Patch]  # by a function's name, or by the last word of that
    LEAD_ON: tuple[str, ...]  # the functions that give a shared object, or a part of their receiver
    WATCH: tuple[str, ...] = ()  # those that give a handle on what their arguments name

    def __init__(self, side: SyntaxSide) -> None:
        self.side = side
        self.homes = cache(self.homes_of)
        self.stored_by = cache(self._stored_by)

    @abstractmethod
    def is_the_products(self, name: str) -> bool: ...

    def homes_of(self, name: str) -> list[str]:
        return self.side.reader.homes(name)

    def is_shared(self, name: str) -> bool:
        """Whether other tests meet what is assigned to an outside name."""
        return self.is_the_products(name)

    def undoers(self, test: Test, texts: list[str]) -> set[str] | None:
        """The names that undo patches and that a trace does not show. None if all is taken to be put back."""
        return set()

    def is_in_a_variable(self, name: str) -> bool:
        """Whether a name of the product is a member of an object, and not of a module or a class."""
        variables = {one for home in self.homes(name) for one in self.variables(home)}
        owners = name.rpartition("/")[2].split(".")[1:-1]
        return not variables.union(self.LEAD_ON).isdisjoint(owners)

    def variables(self, path: str) -> set[str]:
        return set(re.findall(self.VARIABLE, tidied(self.side.text_of(path))))

    def _stored_by(self, function: str) -> set[str]:
        """The variables that a function of the product changes, itself or through others of its file."""
        found: set[str] = set()
        for home in self.homes(function):
            variables = self.variables(home)
            names = [function.rpartition(".")[2]] if variables else []
            for name in names:  # which grows
                text = tidied("\n".join(self.side.signatures.definitions(home, name)))
                found.update(one for one in variables & words(text) if self._changes(text, one))
                names += set(re.findall(r"[;{\n]\s*(\w+)\(", text)).difference(names)
        return found

    def _changes(self, text: str, variable: str) -> bool:
        if re.search(rf"\bassign\({variable}\b", text):
            return True
        for rest in re.findall(rf"(?:[;{{)*\n]\s*|\b[a-z\d_]*[A-Z]\w*\.){variable}\b([^;\n]*)", text):
            methods = (one for one in re.findall(r"\.(\w+)\(", rest) if one not in self.LEAD_ON)
            if re.match(r"[^ ]* ?[-+*|]?=[^=>]", rest) or any(map(self.alters, methods)):
                return True
        return False

    def alters(self, method: str) -> bool:
        return self.side.reader.nature(f".{method}") == model.ALTERS
