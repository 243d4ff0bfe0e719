"""The functions and classes of a file."""

from __future__ import annotations

import ast
from functools import cached_property, lru_cache

from freezegate.languages.python.meaning import meaning
from freezegate.languages.python.source import Def, Source
from freezegate.text import digest

Guards = tuple[ast.expr, ...]  # the conditions of the `if` blocks around a definition


class Function:
    def __init__(self, source: Source, stub: Def, guards: Guards) -> None:
        self.source = source
        self.stub = stub
        self.name = stub.name
        self.guards = guards
        self.text = source.text_of(stub)

    @property
    def decorators(self) -> str:
        places = (slice(mark.lineno - 1, mark.end_lineno) for mark in self.stub.decorator_list)
        return "".join(line + "\n" for place in places for line in self.source.lines[place])

    @property
    def written(self) -> str:
        return self.decorators + self.text if self.stub.decorator_list else self.text

    @property
    def node(self) -> Def:
        return _parsed(self)[0]

    def segment(self, part: ast.AST) -> str:
        """The lines that hold a part of `node`, and where in them it starts."""
        node, lines = _parsed(self)
        first, last = (getattr(part, field) - node.lineno for field in ("lineno", "end_lineno"))
        return f"{getattr(part, 'col_offset', 0)} " + "\n".join(lines[first : last + 1])

    @cached_property
    def statements(self) -> set[str]:
        """The meaning of each simple statement."""
        return {meaning(one) for one in ast.walk(self.node) if isinstance(one, ast.stmt) and not hasattr(one, "body")}

    @cached_property
    def body(self) -> str:
        """A digest of the body alone, which a move or a rename keeps."""
        return digest(meaning(self.node.body))

    @property
    def code(self) -> str:
        """The meaning of everything but the name."""
        return meaning(type(self.node).__name__, self.stub.decorator_list, self.node.args, meaning(self.node.body))


@lru_cache(maxsize=16)  # a syntax tree is far larger than its text, so only the last few are kept
def _parsed(function: Function) -> tuple[Def, list[str]]:
    return function.source.node_of(function.stub), function.text.split("\n")


class Scope:
    """A module or a class. As in Python, the last binding of a name wins."""

    def __init__(self, node: ast.ClassDef | None = None, guards: Guards = ()) -> None:
        self.node = node
        self.guards = guards
        self.names: dict[str, Function | Scope | ast.expr] = {}
        self.statements: list[ast.stmt] = []  # all but definitions and imports
        self.bases: list[Scope] = []  # those in the same file
        self.foreign_bases: list[str] = []

    @cached_property
    def lineage(self) -> list[Scope]:
        return list(dict.fromkeys([self, *(scope for base in self.bases for scope in base.lineage)]))

    @cached_property
    def members(self) -> dict[str, Function | Scope | ast.expr]:
        """Its own names and those that it inherits."""
        return {name: value for scope in reversed(self.lineage) for name, value in scope.names.items()}
