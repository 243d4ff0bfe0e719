"""The assertions of a function that can really fail it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from freezegate.languages.python.meaning import meaning
from freezegate.languages.python.module import Module
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.source import Def
from freezegate.weakening.syntax import called, calls, local_function, resolved, truth

ASSERTS = re.compile(r"_?(assert|check|verify|expect).*|fail|raises|warns|\w+_(raises|warns)|\w+match_lines")
CATCHES_ALL = {"AssertionError", "Exception", "BaseException"}
HELPER_DEPTH = 3


class Assertion(NamedTuple):
    node: ast.expr  # the condition, or the call
    conditional: bool  # only some paths through the test reach it
    text: str  # as written, which is far cheaper to compare than its meaning

    @property
    def key(self) -> str:
        return meaning(self.node)


def assertions(function: Function, module: Module, owner: Scope | None = None) -> list[Assertion]:
    """With those of the helpers that it calls in the same file. Dead, swallowed and vacuous ones are left out."""
    return list(_Walk(module, owner, (function,)).block(function.node.body, False))


def swallows(node: ast.AST) -> bool:
    """Whether a `try` or `with` lets a failed assertion inside it go unnoticed."""
    if isinstance(node, ast.With | ast.AsyncWith):
        managers = (item.context_expr for item in node.items)
        return any(called(one) in ("suppress", "raises", "assertRaises") and _catches_all(one) for one in managers)
    if not isinstance(node, ast.Try):
        return False
    handlers = (handler for handler in node.handlers if handler.type is None or _catches_all(handler.type))
    return any(isinstance(last, ast.Return) for last in node.finalbody) or any(map(_carries_on, handlers))


def _catches_all(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Name) and part.id in CATCHES_ALL for part in ast.walk(node))


def _carries_on(handler: ast.ExceptHandler) -> bool:
    return not any(isinstance(part, ast.Raise | ast.Assert) or called(part) == "fail" for part in ast.walk(handler))


class _Walk(NamedTuple):
    module: Module
    owner: Scope | None
    inside: tuple[Function, ...]

    def block(self, body: list[ast.stmt], conditional: bool) -> Iterator[Assertion]:
        for statement in body:
            yield from self._statement(statement, conditional)
            if isinstance(statement, ast.Return | ast.Raise | ast.Continue | ast.Break):
                return

    def _statement(self, node: ast.stmt, conditional: bool) -> Iterator[Assertion]:
        if isinstance(node, ast.Assert):
            both = isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.And)
            parts = node.test.values if both else [node.test]  # type: ignore[attr-defined]
            yield from (self._found(part, conditional) for part in parts if not _is_vacuous(part))
        elif isinstance(node, ast.If | ast.While | ast.For | ast.AsyncFor):
            always = _always(node, self.module)
            otherwise = list(self.block(node.orelse, conditional)) if not (always and isinstance(node, ast.If)) else []
            if always is not False:
                one_armed = isinstance(node, ast.If) and always is None and not otherwise
                yield from self.block(node.body, conditional or one_armed)
            yield from otherwise
        elif isinstance(node, Def | ast.ClassDef):
            if (
                node.decorator_list
                or self.inside[-1].text.count(node.name) > 1
                or (isinstance(node, Def) and node.args.args)
            ):
                yield from self.block(node.body, conditional)
        elif isinstance(node, ast.Try | ast.With | ast.AsyncWith):
            inner = list(self.block(node.body, conditional))
            if not (inner and swallows(node)):
                for item in getattr(node, "items", ()):
                    yield from self._calls(item.context_expr, conditional)
                yield from inner
            for block in (
                *(one.body for one in getattr(node, "handlers", ())),
                *(getattr(node, f, []) for f in ("orelse", "finalbody")),
            ):
                yield from self.block(block, conditional)
        elif isinstance(node, ast.Raise) and node.exc and "AssertionError" in meaning(node.exc):
            yield self._found(node.exc, False)
        elif cases := getattr(node, "cases", None):
            for case in cases:
                yield from self.block(case.body, conditional)
        else:
            yield from self._calls(node, conditional)

    def _may_assert(self, node: ast.AST) -> bool:
        """By the text alone, which spares walking most statements."""
        callees = re.findall(r"(\w+)\s*\(", self.inside[-1].segment(node))
        known = (self.module.top.names, self.owner.members if self.owner else {})
        return any(ASSERTS.fullmatch(name) or name in known[0] or name in known[1] for name in callees)

    def _found(self, node: ast.expr, conditional: bool) -> Assertion:
        return Assertion(node, conditional, self.inside[-1].segment(node))

    def _calls(self, root: ast.AST, conditional: bool) -> Iterator[Assertion]:
        for call in calls(root) if self._may_assert(root) else ():
            helper = local_function(call.func, self.module, self.owner)
            if helper and helper not in self.inside and len(self.inside) <= HELPER_DEPTH:
                yield from self._replace(inside=(*self.inside, helper)).block(helper.node.body, conditional)
            elif ASSERTS.fullmatch(called(call)) and not _is_vacuous_call(call):
                yield self._found(call, conditional and called(call) != "fail")


def _always(node: ast.If | ast.While | ast.For | ast.AsyncFor, module: Module) -> bool | None:
    """A loop over a constant of the module counts too, unless code elsewhere could fill it."""
    if isinstance(node, ast.If | ast.While):
        return truth(node.test)
    name = getattr(node.iter, "id", "")
    return truth(resolved(node.iter, module) if name and module.source.text.count(name) == 2 else node.iter)


def _is_vacuous(node: ast.expr) -> bool:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or):
        return any(map(_is_vacuous, node.values))
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        left, op, right = node.left, node.ops[0], node.comparators[0]
        if isinstance(op, ast.GtE) and called(left) in ("len", "abs") and truth(right) is False:
            return True
        literal = isinstance(left, ast.Constant) and isinstance(right, ast.Constant)
        return literal or (isinstance(op, ast.Eq | ast.Is | ast.LtE | ast.GtE) and _are_same(left, right))
    if isinstance(node, ast.Call) and called(node) == "isinstance":
        return meaning(node.args[1:]) == meaning([ast.Name("object")])
    return truth(node) is True


def _is_vacuous_call(call: ast.Call) -> bool:
    name, given = called(call), call.args
    if name == "warns":  # a deprecation is meant to end
        return bool(re.search("Deprecat|^None$", meaning(*given[:1])))
    if name in ("assertTrue", "assertFalse") and given:
        return truth(given[0]) is (name == "assertTrue") or (name == "assertTrue" and _is_vacuous(given[0]))
    return name.startswith(("assertEqual", "assertIs")) and len(given) > 1 and _are_same(given[0], given[1])


def _are_same(left: ast.expr, right: ast.expr) -> bool:
    return type(left) is type(right) and called(left) == called(right) and meaning(left) == meaning(right)
