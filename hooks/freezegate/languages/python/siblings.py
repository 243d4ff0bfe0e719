"""A file without the tests that stand beside the frozen ones."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from freezegate.languages.python.collect import Test
from freezegate.languages.python.meaning import is_prose
from freezegate.languages.python.module import Module
from freezegate.languages.python.source import Def
from freezegate.ledger import names


def without_siblings(module: Module, collected: Iterable[Test], frozen: set[str]) -> list[str]:
    """The lines that remain, blank ones apart. A sibling takes its decorators and the comments above it along."""
    tests = [test for test in collected if test.function.source is module.source]
    kept = {test.function.stub.lineno for test in tests if frozen & set(names.spellings(test.id))}
    if not kept:
        return [module.source.text]
    siblings = {test.function.stub.lineno for test in tests} - kept
    around = [scope for test in tests if test.function.stub.lineno in kept for scope in test.scopes]
    homes = {scope.node.lineno for scope in around if scope.node}

    def is_sibling(node: ast.AST) -> bool:
        if isinstance(node, ast.ClassDef):
            inside = [child for child in node.body if not is_prose(child)]
            return node.lineno not in homes and bool(inside) and all(map(is_sibling, inside))
        return isinstance(node, Def) and node.lineno in siblings

    lines = module.source.text.split("\n")
    dropped: set[int] = set()
    for node in ast.walk(module.source.whole()):
        if isinstance(node, Def | ast.ClassDef) and is_sibling(node):
            first, last = min(part.lineno for part in (node, *node.decorator_list)) - 1, node.end_lineno or 0
            while first and lines[first - 1].lstrip().startswith("#"):
                first -= 1
            while last < len(lines) and lines[last].startswith(" " * (node.col_offset + 1)):
                last += 1
            dropped.update(range(first, last))
    return [line for number, line in enumerate(lines) if number not in dropped and line.strip()]
