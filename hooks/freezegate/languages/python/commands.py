"""The product's commands: functions that store something and give no answer, such as `configure(exact=True)`.

A call of one is set-up, even where an assertion takes its result.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache, lru_cache

from freezegate.errors import Invalid
from freezegate.languages import model
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.natures import nature
from freezegate.languages.python.scopes import Function
from freezegate.languages.python.signatures import Signatures

GLOBAL, GIVEN = "global", "given"  # where a function stores: in its module, or in `self` or an argument


@lru_cache(maxsize=2)
def of(modules: Modules) -> Commands:
    return Commands(modules)


class Commands:
    def __init__(self, modules: Modules) -> None:
        self._signatures = Signatures(modules)
        self._in_a_file = cache(self._places_in_a_file)

    def places(self, path: str, callee: str, near: list[str]) -> set[str]:
        """Where a test file's callee stores, if it is a command. It is looked for where the names `near` lead."""
        name = callee.rpartition(".")[2]
        is_a_method = callee not in near or not self._signatures.origin(path, callee)[0].endswith(f":{name}")
        homes = self._signatures.homes(path, near)
        return {place for home in homes for place in self._in_a_file(home, name, is_a_method)}

    def sets_a_global(self, path: str, callee: str) -> bool:
        return GLOBAL in self.places(path, callee, [callee])

    def _places_in_a_file(self, path: str, name: str, is_a_method: bool) -> set[str]:
        found: set[str] = set()
        named = (one for one in self._functions(path, name) if bool(one.owner.node) == is_a_method)
        try:
            pending = [one for one in named if not _gives_an_answer(one.node)]
            for function in pending:  # which grows by the functions of the file that it calls
                nodes = list(ast.walk(function.node))
                found.update(_places(nodes))
                callees = {one for callee in _callees(nodes) for one in self._functions(path, callee)}
                pending += callees.difference(pending)
        except Invalid:  # no test that calls it can pass
            pass
        return found

    def _functions(self, path: str, name: str) -> list[Function]:
        return [one for one in self._signatures.called(path, name) if isinstance(one, Function)]


def _gives_an_answer(function: ast.AST) -> bool:
    """Whether its result can be more than one thing. `None`, `True` or `self` every time is no answer."""
    nodes = list(ast.walk(function))
    if any(isinstance(one, ast.Yield | ast.YieldFrom) for one in nodes):
        return True
    results = [one.value for one in nodes if isinstance(one, ast.Return) and one.value]
    is_fixed = all(isinstance(one, ast.Constant) or getattr(one, "id", "") == "self" for one in results)
    return not is_fixed or len(set(map(ast.dump, results))) > 1


def _places(nodes: list[ast.AST]) -> Iterator[str]:
    parameters = {one.arg for one in nodes if isinstance(one, ast.arg)}
    variables = {one.id for one in nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)}
    for node in nodes:
        name = _altered_by(node)
        if name in parameters:
            yield GIVEN
        elif isinstance(node, ast.Global) or (name and name not in variables):
            yield GLOBAL


def _altered_by(node: ast.AST) -> str:
    """`cart` of `cart.items[0] = 1` and of `cart.items.clear()`."""
    match node:
        case ast.Call(ast.Attribute(ast.Name("os"))):  # whose `remove` and `write` are about files
            return ""
        case ast.Call(ast.Attribute(owner, method)) if nature(f".{method}") in (model.ALTERS, model.TAKES):
            pass
        case ast.Attribute(owner, _, ast.Store() | ast.Del()) | ast.Subscript(owner, _, ast.Store() | ast.Del()):
            pass
        case _:
            return ""
    while isinstance(owner, ast.Attribute | ast.Subscript):
        owner = owner.value
    return getattr(owner, "id", "")


def _callees(nodes: list[ast.AST]) -> Iterator[str]:
    """`f` of `f()` and of `self.f()`."""
    for node in nodes:
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("self"), name)):
                yield name
