"""Rules for a test that still runs, but proves less."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import chain

from freezegate.discovery.meaning import is_prose, meaning
from freezegate.discovery.module import Function
from freezegate.text import count
from freezegate.weakening import mutes
from freezegate.weakening.assertions import swallows
from freezegate.weakening.pairs import Pair, Version
from freezegate.weakening.syntax import argument, called, calls, resolved, shown, words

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


def assertion_removed(pair: Pair) -> str | None:
    """An assertion is deleted, made vacuous, put out of reach or swallowed, and no exact one takes its place."""
    lost = len(pair.old.assertions) - len(pair.new.assertions)
    if lost <= 0 or not all(_is_vague(one.node) for one in pair.added):
        return None
    dropped = [one.node for one in pair.dropped if not pair.pairing.is_written_elsewhere(one, pair.new)]
    if not dropped or _left_with_a_feature(pair) or pair.pairing.writes_again(dropped, pair.new):
        return None
    return f"has {count(min(lost, len(dropped)), 'assertion')} fewer that can fail, such as {shown(dropped[0])}"


def assertion_guarded(pair: Pair) -> str | None:
    """An assertion that always ran now runs only under an `if` that has no other assertion in its `else`."""
    already = {one.text for one in pair.old.assertions if one.conditional}
    guarded = [one for one in pair.new.assertions if one.conditional and one.text not in already]
    always = [{one.key for one in side.assertions if not one.conditional} for side in (pair.old, pair.new) if guarded]
    found = next((one for one in guarded if one.key in always[0] - always[1]), None)
    return found and f"now checks {shown(found.node)} only sometimes"


def assertion_loosened(pair: Pair) -> str | None:
    """An exact comparison became a vague one about the same value, or an expected exception became any exception."""
    vague = {subject: new for new in pair.added if pair.dropped for subject in _vague_subjects(new.node)}
    any_error = next((new for new in pair.added if _raises(new.node) == 2), None)
    if not vague and not any_error:
        return None
    still_exact = {_exact_subject(new.node) for new in pair.added}
    for old in pair.dropped:
        subject = _exact_subject(old.node)
        new = (
            any_error
            if _raises(old.node) == 1
            else vague.get(subject)
            if subject and subject not in still_exact
            else None
        )
        if new:
            return f"{shown(old.node)} became {shown(new.node)}"
    return None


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


def cases_removed(pair: Pair) -> str | None:
    """Fewer parameter cases run: the list was emptied or cut, or cases were marked to skip."""
    before, after = _cases(pair.old), _cases(pair.new)
    for names, cases in before.items():
        if len(after.get(names, cases)) < len(cases) and not (after[names] and _left_with_a_feature(pair)):
            return f"runs {count(len(after[names]), 'case')} of {names}, where it ran {len(cases)}"
    if empty := [names for names, cases in after.items() if not cases and names not in before]:
        return f"has no case of {empty[0]} to run"
    return None


def subject_replaced(pair: Pair) -> str | None:
    """The function that the test asserts on is newly patched, or replaced by a copy in the test's own file."""
    old, new = pair.old, pair.new
    suspects = set(_patched(new)) - set(_patched(old)) if "patch" in new.function.text else set()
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
    if lost := [one for one in dropped if not pair.pairing.is_written_elsewhere(one, pair.new)]:
        return f"no longer checks {shown(lost[0].node)}"
    before, after = (_expectations(side) for side in (pair.old, pair.new))
    edited = [node for key, node in before.items() if key not in after]
    return f"no longer expects {shown(edited[0])}" if edited else None


def _expectations(test: Version) -> dict[str, ast.expr]:
    """The values that stand apart from its assertions: parameter cases, and variables named as expected values."""
    assigned = (one for one in test.function.node.body if isinstance(one, ast.Assign))
    named = [one.value for one in assigned if getattr(one.targets[0], "id", "").startswith(("expect", "want"))]
    return {meaning(node): node for node in chain(named, *_cases(test).values())}


def _left_with_a_feature(pair: Pair) -> bool:
    """Whether what the test stopped using is something that the product no longer has."""
    return pair.pairing.retired.explaining(pair.old.vocabulary - pair.new.vocabulary) is not None


def _is_vague(node: ast.expr) -> bool:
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


def _raises(node: ast.expr) -> int:
    """2 for expecting any exception, 1 for a particular one, 3 for an assertion of another kind."""
    if not isinstance(node, ast.Call) or called(node) not in ("raises", "assertRaises") or not node.args:
        return 3
    return 2 if words(ast.unparse(node.args[0])) & {"Exception", "BaseException"} else 1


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


def _cases(test: Version) -> dict[str, list[ast.expr]]:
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


def _patched(test: Version) -> Iterator[str]:
    for call in calls(test.function.node):
        if called(call) in ("setattr", "patch", "object"):
            named = (one.value for one in call.args[:2] if isinstance(one, ast.Constant) and isinstance(one.value, str))
            yield from (name.rpartition(".")[2] for name in named)
