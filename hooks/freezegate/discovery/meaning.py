"""What code says, blind to formatting, comments and docstrings."""

from __future__ import annotations

import ast
from collections.abc import Iterable

UNSPOKEN = {"ctx", "kind", "type_comment", "type_ignores", "simple", "str"}
_FIELDS: dict[type, list[str]] = {}


def meaning(*nodes: object) -> str:
    """Syntax trees as text that is the same on every Python version. Lock hashes rest on it: it is a stored format.

    Empty fields are left out, since each version adds some.
    """
    words: list[str] = []
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            words.append(node)
        elif isinstance(node, ast.Constant):
            words.append(hex(node.value) if type(node.value) is int else ascii(node.value))
        elif isinstance(node, ast.Name):
            words.append("$" + node.id)
        elif isinstance(node, list):
            pending += ["]", *reversed([item for item in node if not is_prose(item)]), "["]
        elif isinstance(node, ast.JoinedStr):
            pending += [_joined(node.values), "f"]
        elif isinstance(node, ast.AST):
            kind = type(node)
            if kind not in _FIELDS:
                _FIELDS[kind] = sorted(set(kind._fields) - UNSPOKEN, reverse=True)
            words.append(kind.__name__ + "(")
            pending.append(")")
            for field in _FIELDS[kind]:
                if (value := getattr(node, field, None)) is not None and value != []:
                    pending += [ascii(value) if isinstance(value, str) else value, field + "="]
        else:
            words.append(repr(node))
    return " ".join(words)


def is_prose(node: object) -> bool:
    """A docstring, or another string that stands alone."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def _joined(parts: Iterable[ast.expr]) -> list[ast.expr]:
    """Versions differ in how they split the plain text of an f-string."""
    joined: list[ast.expr] = []
    for part in parts:
        if isinstance(part, ast.Constant) and joined and isinstance(joined[-1], ast.Constant):
            joined[-1] = ast.Constant(f"{joined[-1].value!s}{part.value!s}")
        elif not isinstance(part, ast.Constant) or part.value:
            joined.append(part)
    return joined
