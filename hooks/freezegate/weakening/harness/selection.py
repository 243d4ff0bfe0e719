"""Whether the ways that a project runs its tests still pick a test that moved, was renamed or was relabelled."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from typing import NamedTuple

from freezegate.change.change import Change


class Place(NamedTuple):
    id: str
    labels: frozenset[str]  # marker names, or Django's tags
    is_unittest: bool


def left_out(change: Change, old: Place, new: Place) -> str | None:
    """Why a test that ran at `old` would run less often at `new`."""
    settings = change.head.layout.settings_for(new.id.partition("::")[0])
    for flag in ("-m", "-k", "--deselect"):
        for given in settings.arguments(flag):
            if _picks(flag, given, old) and not _picks(flag, given, new):
                return f"is left out by `{flag} {given}` in {settings.path}"
    return None


def _picks(flag: str, given: str, test: Place) -> bool:
    if flag == "--deselect":
        return not test.id.startswith(given)
    keywords = " ".join([test.id, *test.labels]).lower()
    return _holds(given, lambda word: word in test.labels if flag == "-m" else word.lower() in keywords)


def _holds(expression: str, is_true: Callable[[str], bool]) -> bool:
    def value(node: ast.expr) -> bool:
        if isinstance(node, ast.BoolOp):
            return (all if isinstance(node.op, ast.And) else any)(map(value, node.values))
        return not value(node.operand) if isinstance(node, ast.UnaryOp) else bool(getattr(node, "value", True))

    known = re.sub(r"[^\s()]+", lambda w: w[0] if w[0] in ("and", "or", "not") else str(is_true(w[0])), expression)
    try:
        return value(ast.parse(known.strip() or "True", mode="eval").body)
    except SyntaxError:
        return True
