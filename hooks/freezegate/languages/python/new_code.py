"""The functions and statements of a file that another version of it does not have."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator

from freezegate.languages.python.module import Module
from freezegate.languages.python.scopes import Function
from freezegate.languages.python.survey import heading_of, text_of


def functions(module: Module, other: Module | None) -> list[Function]:
    known = {one.full_name: one.written for one in other.functions.values()} if other else {}
    return [one for one in module.functions.values() if known.get(one.full_name) != one.written]


def statements(module: Module, other: Module | None) -> Iterator[tuple[ast.stmt, str]]:
    """Those at the top of the file and of its classes, each with its text. Of a class, that is its heading."""
    known = Counter(text for _, text in _statements(other)) if other else Counter()
    for node, text in _statements(module):
        known[text] -= 1
        if known[text] < 0:
            yield node, text


def own_parts(node: ast.stmt) -> list[ast.AST]:
    """What a statement's text stands for."""
    return [*node.decorator_list, *node.bases, *node.keywords] if isinstance(node, ast.ClassDef) else [node]


def _statements(module: Module) -> Iterator[tuple[ast.stmt, str]]:
    for scope in (module.top, *module.scopes.values()):
        for node in scope.body:
            if isinstance(node, ast.ClassDef):
                yield node, heading_of(module.scopes[node.lineno])
            elif node.lineno not in module.functions:
                yield node, text_of(node, module)
