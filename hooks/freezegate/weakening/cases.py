"""The rule for parameter cases."""

from __future__ import annotations

import ast

from freezegate.languages.python.scopes import Function
from freezegate.text import count
from freezegate.weakening import mutes
from freezegate.weakening.pairs import Pair
from freezegate.weakening.syntax import argument, called, calls, resolved, words
from freezegate.weakening.version import Version


def cases_removed(pair: Pair) -> str | None:
    """Fewer parameter cases run: the list was emptied or cut, or cases were marked to skip."""
    before, after = running(pair.old), running(pair.new)
    for names, cases in before.items():
        if len(after.get(names, cases)) < len(cases) and not (after[names] and pair.left_with_a_feature):
            return f"runs {count(len(after[names]), 'case')} of {names}, where it ran {len(cases)}"
    if empty := [names for names, cases in after.items() if not cases and names not in before]:
        return f"has no case of {empty[0]} to run"
    return None


def running(test: Version) -> dict[str, list[ast.expr]]:
    """The cases that run, for each literal list of them: in parametrize, or in the params of a fixture."""
    lists: dict[str, ast.expr | None] = {}
    for mark in (resolved(mark, test.module) for mark in mutes.marks(test)):
        if isinstance(mark, ast.Call) and called(mark) == "parametrize" and (names := argument(mark, "argnames", 0)):
            lists[", ".join(sorted(words(ast.unparse(names))))] = argument(mark, "argvalues", 1)
    for name, value in test.uses.items():
        for call in (
            calls(*value.stub.decorator_list) if isinstance(value, Function) and "params" in value.written else ()
        ):
            lists.setdefault(name, argument(call, "params"))
    literal = {names: resolved(given, test.module) for names, given in lists.items() if given}
    return {
        names: [case for case in given.elts if not _is_muted(case, test)]
        for names, given in literal.items()
        if isinstance(given, ast.List | ast.Tuple | ast.Set) and not any(isinstance(e, ast.Starred) for e in given.elts)
    }


def _is_muted(case: ast.expr, test: Version) -> bool:
    given = argument(case, "marks") if isinstance(case, ast.Call) else None
    return bool(given) and any(
        mutes.is_muting_mark(m, test.module, test.snapshot) for m in getattr(given, "elts", [given])
    )
