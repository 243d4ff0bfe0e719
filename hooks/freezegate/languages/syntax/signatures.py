"""What the product's source says of the names that tests use. Every grammar names these fields alike."""

from __future__ import annotations

import re
from functools import cache

from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.reader import Reader
from freezegate.languages.syntax.trees import Syntax
from freezegate.text import words

if TYPE_CHECKING:
    from freezegate.languages.protocols import Parameters

DEFINITIONS = ("declaration", "definition", "declarator", "item", "spec")  # how their nodes' types end


class Signatures:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._by_name = cache(self._definitions_in)

    def origin(self, path: str, dotted: str) -> tuple[str, bool]:
        word = dotted.rpartition(".")[2]
        return dotted, any(word in words(self._reader.text(home)) for home in self._reader.homes(dotted))

    def definitions(self, path: str, name: str) -> list[str]:
        return list(map(trees.text, self._defining(path, name)))

    def parameters(self, path: str, name: str) -> Parameters | None:
        found = self._defining(path, name)
        if len(found) != 1:
            return None
        function = found[0].child_by_field_name("value") or found[0]
        listed = function.child_by_field_name("parameters")
        if not listed:
            return None
        parameters = {}
        for one in trees.children(listed):
            default = one.child_by_field_name("right") or one.child_by_field_name("value")
            for named in _names_in(one):
                if "self" not in named.type:
                    parameters[trees.text(named)] = trees.text(default) or ("None" if "optional" in one.type else "")
        return parameters

    def parameters_through(self, path: str, names: set[str], callee: str) -> Parameters | None:
        """These languages pass no argument by its name."""
        return None

    def defined_in(self, text: str) -> list[str]:
        return re.findall(r"\w+(?= *[(<=\[])", text)

    def headed_by(self, lines: set[str], text: str) -> set[str]:
        return set(self.defined_in(text)) if lines else set()

    def _defining(self, path: str, name: str) -> list[Syntax]:
        return self._by_name(path).get(name, [])

    def _definitions_in(self, path: str) -> dict[str, list[Syntax]]:
        try:
            nodes = trees.walk(self._reader.parse(path))
        except Invalid:
            return {}
        found: dict[str, list[Syntax]] = {}
        for node in nodes:
            if node.type.endswith(DEFINITIONS):
                found.setdefault(trees.text_at(node, "name").removeprefix("r#"), []).append(node)
        return found


def _names_in(parameter: Syntax) -> list[Syntax]:
    """Go's `a, b int` has two. JavaScript's plain one is its own name."""
    for field in ("name", "pattern", "left"):
        if names := parameter.children_by_field_name(field):
            return names
    return [parameter]
