"""Rules for a test that still runs, but proves less."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from itertools import chain

from freezegate.languages.python.meaning import is_prose, meaning
from freezegate.languages.python.scopes import Function
from freezegate.text import count
from freezegate.weakening import cases
from freezegate.weakening.assertions import swallows
from freezegate.weakening.loosened import is_vague
from freezegate.weakening.pairs import Pair
from freezegate.weakening.syntax import called, calls, shown
from freezegate.weakening.version import Version

STANDS_IN = re.compile(r"patch|setattr|Mock|= *lambda")


def assertion_removed(pair: Pair) -> str | None:
    """An assertion is deleted, made vacuous, put out of reach or swallowed, and no exact one takes its place."""
    lost = len(pair.old.assertions) - len(pair.new.assertions)
    if lost <= 0 or not all(is_vague(one.node) for one in pair.added):
        return None
    dropped = [one.node for one in pair.dropped if not pair.pairing.written.has(one, pair.new)]
    if not dropped or pair.left_with_a_feature or pair.pairing.written.has_most_of(dropped, pair.new):
        return None
    return f"has {count(min(lost, len(dropped)), 'assertion')} fewer that can fail, such as {shown(dropped[0])}"


def assertion_guarded(pair: Pair) -> str | None:
    """An assertion that always ran now runs only under an `if` that has no other assertion in its `else`."""
    already = {one.text for one in pair.old.assertions if one.conditional}
    guarded = [one for one in pair.new.assertions if one.conditional and one.text not in already]
    always = [{one.key for one in side.assertions if not one.conditional} for side in (pair.old, pair.new) if guarded]
    found = next((one for one in guarded if one.key in always[0] - always[1]), None)
    return found and f"now checks {shown(found.node)} only sometimes"


def emptied(pair: Pair) -> str | None:
    """The body no longer does anything, or its errors are newly caught and dropped."""
    if not _acts(pair.new.function) and _acts(pair.old.function):
        return "no longer does anything"
    if not any(word in pair.new.function.text for word in ("try:", "suppress")):
        return None
    before, after = (_exposed(side.function.node) for side in (pair.old, pair.new))
    hidden = [
        one
        for one in ast.walk(pair.new.function.node)
        if isinstance(one, ast.Expr | ast.Assign) and meaning(one) in before - after
    ]
    return f"now drops any error from {shown(hidden[0])}" if hidden else None


def subject_replaced(pair: Pair) -> str | None:
    """The function that the test asserts on is newly patched, or replaced by a copy in the test's own file."""
    old, new = pair.old, pair.new
    suspects = set(_patched(new)) - set(_patched(old)) if STANDS_IN.search(new.function.written) else set()
    imported = {name for name, origin in old.module.imports.items() if "test" not in origin}
    suspects |= {name for name in imported & new.module.top.names.keys() if name not in old.module.top.names}
    asserted = {called(call) for one in new.assertions for call in calls(one.node)} if suspects else set()
    replaced = sorted(suspects & asserted)
    return f"now asserts on a stand-in for {replaced[0]}" if replaced else None


def expectation_edited(pair: Pair) -> str | None:
    """An assertion says something else now, or left with the feature that it was about. That is everyday work."""
    dropped, added = pair.dropped, pair.added
    if dropped and added:
        return f"{shown(dropped[0].node)} became {shown(added[0].node)}"
    if lost := [one for one in dropped if not pair.pairing.written.has(one, pair.new)]:
        return f"no longer checks {shown(lost[0].node)}"
    before, after = (_expectations(side) for side in (pair.old, pair.new))
    edited = [node for key, node in before.items() if key not in after]
    return f"no longer expects {shown(edited[0])}" if edited else None


def _expectations(test: Version) -> dict[str, ast.expr]:
    """The values that stand apart from its assertions: parameter cases, and variables named as expected values."""
    assigned = (one for one in test.function.node.body if isinstance(one, ast.Assign))
    named = [one.value for one in assigned if getattr(one.targets[0], "id", "").startswith(("expect", "want"))]
    return {meaning(node): node for node in chain(named, *cases.running(test).values())}


def _acts(function: Function) -> bool:
    idle = (ast.Pass, ast.Return)
    return not all(
        is_prose(s) or isinstance(s, idle) or isinstance(getattr(s, "value", s), ast.Constant)
        for s in function.node.body
    )


def _exposed(root: ast.AST) -> set[str]:
    """The simple statements whose errors would fail the test."""
    found, pending = set(), [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Expr | ast.Assign):
            found.add(meaning(node))
        elif not swallows(node) or "raises" in meaning(getattr(node, "items", [])).lower():
            pending += ast.iter_child_nodes(node)
    return found


def _patched(test: Version) -> Iterator[str]:
    for node in ast.walk(test.function.node):
        if isinstance(node, ast.Call) and called(node) in ("setattr", "patch", "object"):
            named = (one.value for one in node.args[:2] if isinstance(one, ast.Constant) and isinstance(one.value, str))
            yield from (name.rpartition(".")[2] for name in named)
        elif isinstance(node, ast.Assign) and (isinstance(node.value, ast.Lambda) or "Mock" in called(node.value)):
            name = ast.unparse(node.targets[0])
            yield from [name.rpartition(".")[2]] if name.partition(".")[0] in test.module.imports else []
