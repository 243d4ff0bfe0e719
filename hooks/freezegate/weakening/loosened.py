"""The rule for assertions that became vaguer."""

from __future__ import annotations

import ast

from freezegate.languages.python.meaning import meaning
from freezegate.weakening.pairs import Pair
from freezegate.weakening.syntax import called, shown, words

ANY_ERROR = {"Exception", "BaseException"}
INEXACT = (ast.NotEq, ast.IsNot, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
WEAK_ASSERTS = {
    "assertTrue",
    "assertIsNotNone",
    "assertIsInstance",
    "assertNotEqual",
    "assertGreater",
    "assertGreaterEqual",
    "assertLess",
    "assertLessEqual",
}


def assertion_loosened(pair: Pair) -> str | None:
    """An exact comparison became a vague one, or an expected exception became any exception."""
    vague = {subject: new for new in pair.added if pair.dropped for subject in _vague_subjects(new.node)}
    exact = {_exact_subject(new.node) for new in pair.added if vague}
    any_error = next((new for new in pair.added if _expected_errors(new.node) & ANY_ERROR), None)
    for old in pair.dropped if vague else ():
        subject, errors = _exact_subject(old.node), _expected_errors(old.node)
        if any_error and errors and not errors & ANY_ERROR:
            return f"{shown(old.node)} became {shown(any_error.node)}"
        if subject and subject in vague.keys() - exact:
            return f"{shown(old.node)} became {shown(vague[subject].node)}"
    lost_exact = next((old for old in pair.dropped if _exact_subject(old.node)), None) if vague else None
    if lost_exact and all(is_vague(one.node) for one in pair.new.assertions):
        return f"{shown(lost_exact.node)} is gone, and only vague assertions are left"
    return None


def is_vague(node: ast.expr) -> bool:
    if isinstance(node, ast.Compare):
        return isinstance(node.ops[0], INEXACT)
    return isinstance(node, ast.Name | ast.BoolOp) or called(node) in {"isinstance", "callable", *WEAK_ASSERTS}


def _exact_subject(node: ast.expr) -> str | None:
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq):
        sides = (node.left, node.comparators[0])
        if meaning(sides[1]) in ("True", "False", "None"):
            return None
        return meaning(sides[isinstance(node.left, ast.Constant)])
    return meaning(node.args[0]) if isinstance(node, ast.Call) and called(node) == "assertEqual" and node.args else None


def _vague_subjects(node: ast.expr) -> list[str | None]:
    if isinstance(node, ast.BoolOp):
        return [_exact_subject(part) for part in node.values]
    if isinstance(node, ast.Compare):
        one_of = isinstance(node.ops[0], ast.In) and isinstance(node.comparators[0], ast.Tuple | ast.List | ast.Set)
        return [meaning(side) for side in (node.left, *node.comparators) if one_of or isinstance(node.ops[0], INEXACT)]
    if isinstance(node, ast.Call) and called(node) in {"isinstance", *WEAK_ASSERTS}:
        return [meaning(*node.args[:1])]
    return [meaning(node)]


def _expected_errors(node: ast.expr) -> set[str]:
    expects = isinstance(node, ast.Call) and called(node) in ("raises", "assertRaises") and node.args
    return words(ast.unparse(expects[0])) if expects else set()
