"""The rule for comparisons that allow an error."""

from __future__ import annotations

import ast
import contextlib
import re

from freezegate.weakening.assertions import Assertion
from freezegate.weakening.pairs import Pair
from freezegate.weakening.syntax import argument, called, resolved
from freezegate.weakening.version import Version

NEAR = re.compile(r"approx|[Aa]lmost|close|round|tol|abs\(")
# For each function: its tolerances as (keyword, position, kind), and what it allows when none is given.
FUNCTIONS: dict[str, tuple[list[tuple[str, int | None, str]], dict[str, float]]] = {
    "approx": ([("rel", 1, "relative"), ("abs", 2, "absolute")], {"relative": 1e-6}),
    "isclose": (
        [
            ("rel_tol", None, "relative"),
            ("abs_tol", None, "absolute"),
            ("rtol", 2, "relative"),
            ("atol", 3, "absolute"),
        ],
        {"relative": 1e-9},
    ),
    "allclose": ([("rtol", 2, "relative"), ("atol", 3, "absolute")], {"relative": 1e-5}),
    "assert_allclose": ([("rtol", 2, "relative"), ("atol", 3, "absolute")], {"relative": 1e-7}),
    "assert_close": ([("rtol", None, "relative"), ("atol", None, "absolute")], {"relative": 1.3e-6}),
    "assertAlmostEqual": ([("places", 2, "digits"), ("delta", None, "absolute")], {"absolute": 1e-7}),
    "assert_almost_equal": ([("decimal", 2, "digits")], {"absolute": 1e-7}),
    "assert_array_almost_equal": ([("decimal", 2, "digits")], {"absolute": 1e-6}),
    "round": ([("ndigits", 1, "digits")], {"absolute": 1.0}),
}


def tolerance_widened(pair: Pair) -> str | None:
    """An assertion allows a larger error than it did, or allows one where it was exact."""
    if not any(NEAR.search(one.text) for one in pair.new.assertions):
        return None
    before, after = _allowances(pair.old, pair.dropped), _allowances(pair.new, pair.added)
    kept = [one for one in before if one in after]
    before, after = ([one for one in side if one not in kept] for side in (before, after))
    for _, allowed in after if before else ():
        for kind, size in allowed.items():
            if size > (most := max(old.get(kind, 0) for _, old in before)):
                return f"allows a{'n' * (kind == 'absolute')} {kind} error of {size:g}, where it allowed {most:g}"
    return None


def _allowances(test: Version, edited: list[Assertion]) -> list[tuple[str, dict[str, float]]]:
    """The errors allowed by each assertion that was edited, or whose tolerance may have a name."""
    assigned = {
        target.id: statement.value
        for statement in test.function.node.body
        if isinstance(statement, ast.Assign) and isinstance(target := statement.targets[0], ast.Name)
    }

    def number(node: ast.expr | None) -> float | None:
        with contextlib.suppress(ValueError, TypeError, OverflowError):
            given = assigned.get(node.id, node) if isinstance(node, ast.Name) else node
            return float(ast.literal_eval(resolved(given, test.module))) if given else None
        return None

    found = []
    for assertion in (one for one in test.assertions if NEAR.search(one.text) or one in edited):
        allowed: dict[str, float] = {}
        for node in ast.walk(assertion.node):
            if isinstance(node, ast.Call) and called(node) in FUNCTIONS:
                tolerances, usual = FUNCTIONS[called(node)]
                given = [(kind, number(argument(node, name, place))) for name, place, kind in tolerances]
                allowed |= dict(_as_error(kind, size) for kind, size in given if size is not None) or usual
            elif (
                isinstance(node, ast.Compare)
                and called(node.left) == "abs"
                and isinstance(node.ops[0], ast.Lt | ast.LtE)
            ):
                allowed["absolute"] = number(node.comparators[0]) or 0
        found.append((assertion.key, allowed))
    return found


def _as_error(kind: str, size: float) -> tuple[str, float]:
    return ("absolute", 10 ** -max(-99, min(size, 99))) if kind == "digits" else (kind, size)
