"""The functions and classes of a file."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property, lru_cache

from freezegate.languages.python.meaning import meaning
from freezegate.languages.python.source import Def, Source
from freezegate.text import digest

Guards = tuple[ast.expr, ...]  # the conditions of the blocks around a definition


class Function:
    def __init__(self, owner: Scope, stub: Def, guards: Guards) -> None:
        self.owner = owner
        self.source = owner.source
        self.stub = stub
        self.name = stub.name
        self.guards = guards
        self.text = self.source.text_of(stub)
        self.decorators = "".join(map(self.source.lines_of, stub.decorator_list))

    def decorate(self, decorator: ast.expr) -> None:
        """Put one more above the others."""
        self.stub.decorator_list.insert(0, decorator)
        self.decorators = self.source.lines_of(decorator) + self.decorators

    @property
    def full_name(self) -> tuple[str, str]:
        """Its class's name, if it has one, and its own."""
        return self.owner.node.name if self.owner.node else "", self.name

    @property
    def written(self) -> str:
        return self.decorators + self.text

    @property
    def node(self) -> Def:
        return _parsed(self)

    @cached_property
    def body(self) -> str:
        """A digest of the body alone, which a move or a rename keeps."""
        return digest(meaning(self.node.body))

    @property
    def code(self) -> str:
        """The meaning of everything but the name."""
        return meaning(type(self.node).__name__, self.stub.decorator_list, self.node.args, meaning(self.node.body))


@lru_cache(maxsize=16)  # a syntax tree is far larger than its text, so only the last few are kept
def _parsed(function: Function) -> Def:
    return function.source.node_of(function.stub)


class Scope:
    """A module, a class or one of pytest-describe's blocks. As in Python, the last binding of a name wins."""

    def __init__(
        self, source: Source, node: ast.ClassDef | Def | None = None, guards: Guards = (), outer: Scope | None = None
    ) -> None:
        self.outer = outer
        self.source = source
        self.node = node
        self.body: list[ast.stmt] = []  # all but its imports, of which a file has many
        self.imports: list[tuple[int, str, str]] = []  # their places, names and origins
        self.guards = guards
        self.names: dict[str, Function | Scope | ast.expr] = {}
        self.bases: list[Scope | str] = []  # a class of the same file, or a dotted name


def outside_functions(body: list[ast.stmt]) -> Iterator[ast.AST]:
    """All the nodes of a block, without the functions that it defines."""
    pending: list[ast.AST] = list(body)
    for node in pending:
        if not isinstance(node, Def):
            yield node
            pending += ast.iter_child_nodes(node)


def blocks(statement: ast.stmt) -> Iterator[tuple[list[ast.stmt], Guards]]:
    """The blocks inside a statement, each with the condition under which it runs."""
    if isinstance(statement, ast.If | ast.For | ast.While):
        condition = statement.iter if isinstance(statement, ast.For) else statement.test
        yield statement.body, (condition,)
        yield statement.orelse, (ast.UnaryOp(ast.Not(), condition),)
    elif isinstance(statement, ast.With):
        yield statement.body, tuple(item.context_expr for item in statement.items)
    elif isinstance(statement, ast.Try):
        works = ast.Name("try")
        for handler in statement.handlers:
            yield handler.body, (ast.UnaryOp(ast.Not(), works),)
        for block in (statement.body, statement.orelse, statement.finalbody):
            yield block, (works,)
    elif isinstance(statement, ast.Match):
        for case in statement.cases:
            yield case.body, (statement.subject, ast.Name(meaning(case.pattern, case.guard)))
