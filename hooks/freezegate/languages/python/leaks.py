"""What any file of the test side can do to the tests that run after it: change something for good, or end the run.

Only new code that could do that is written out, so most new tests do not load the expansion.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property

from freezegate.hints import TYPE_CHECKING
from freezegate.languages import model
from freezegate.languages.python import new_code
from freezegate.languages.python.conventions import ANY_SET_UP, FILE_TEARDOWN, TEARDOWN
from freezegate.languages.python.folders import folder_of
from freezegate.languages.python.language import Python
from freezegate.languages.python.module import Module, place_of
from freezegate.languages.python.natures import nature
from freezegate.languages.python.prose import names_in
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.tampering import new_tampering

if TYPE_CHECKING:
    from freezegate.languages.python.lasting import Lasting

SUSPECT_WORDS = {"global", "session", "pluginmanager", "__enter__", "exit", "_exit", "execv", "execl", "execvp"}
AROUND_TESTS = {*ANY_SET_UP, *TEARDOWN, *FILE_TEARDOWN}


def new_leak(path: str, base: Python, head: Python) -> str | None:
    """The first such statement that the file gains. Raises Invalid."""
    before, after = base.modules.readable(path), head.modules.readable(path)
    if not after:
        return None
    old_names = {*before.top.names, *before.imports} if before else set()
    found = _File(after, head, old_names).leaks(before)
    if found and before:
        had = _File(before, base, old_names).leaks(None)
        found = {place: said for place, said in found.items() if place not in had}
    return next(iter(found.values()), None) or new_tampering(before, after, base, head)


class _File:
    def __init__(self, module: Module, side: Python, old_names: set[str]) -> None:
        self._module = module
        self._side = side
        self._old_names = old_names

    def leaks(self, before: Module | None) -> dict[str, str]:
        """The places that its new code leaves changed, each with a step that does so."""
        found: dict[str, str] = {}
        new = new_code.statements(self._module, before)
        if places := {place_of(node) for node, text in new if self._may_change(new_code.own_parts(node), text)}:
            lasting = self._lasting(self._module)
            lasting.run_statements(places)
            found |= {place: lasting.said(place) for place in lasting.left}
        for function in filter(self._may_leak, new_code.functions(self._module, before)):
            lasting = self._lasting(self._module)
            lasting.run_function(function, stays_open=self._stays_open(function))
            found |= {place: lasting.said(place) for place in lasting.left if not self._is_put_back(place, function)}
        return found

    def _may_leak(self, function: Function) -> bool:
        return self._may_change([function.node], function.written)

    def _may_change(self, code: list[ast.AST], text: str) -> bool:
        """By some code, and by the file's functions that it names."""
        pending, seen = [(code, text)], set[str]()
        for code, text in pending:
            names = names_in(text)
            if any(map(self._is_suspect, names - seen)) or self._stores(code, names):
                return True
            pending += (([one.node], one.written) for name in names - seen for one in self._helpers.get(name, ()))
            seen |= names
        return self._side.modules.has_a_star_from_the_test_side(self._module)

    def _is_suspect(self, name: str) -> bool:
        if name in SUSPECT_WORDS or nature(f".{name}") in model.CHANGING:
            return True
        return self._side.modules.is_from_the_test_side(self._module, name)

    def _stores(self, code: list[ast.AST], names: set[str]) -> bool:
        """In an attribute or an item, or by a statement that calls one of the product's commands."""
        for node in _statements_and_targets(code, may_comprehend="for" in names):
            match node:
                case ast.Attribute() | ast.Subscript() if _is_a_target(node):
                    return True
                case ast.AugAssign(value=value) if not isinstance(value, ast.Constant):  # it may extend a list
                    return True
                case ast.Expr(ast.Call(callee)) if "import" in names or self._is_a_command(callee):
                    return True
        return False

    @cached_property
    def _helpers(self) -> dict[str, list[Function]]:
        found: dict[str, list[Function]] = {}
        for function in self._module.functions.values():
            found.setdefault(function.name, []).append(function)
        return found

    def _is_a_command(self, callee: ast.expr) -> bool:
        origin = self._module.dotted(callee)
        if not any(f"{origin}.".startswith(f"{one}.") for one in self._module.imports.values()):
            return False
        from freezegate.languages.python import commands

        return commands.of(self._side.modules).sets_a_global(self._module.path, origin)

    def _stays_open(self, function: Function) -> bool:
        """Whether it is a fixture that is still set up when tests that did not ask for it run."""
        for fixture in self._side.fixtures.defined_in(function.owner):
            if fixture.function is function:
                is_for_old_tests = fixture.scope == "module" and bool(self._old_names) and not fixture.is_autouse
                return is_for_old_tests or fixture.scope not in ("function", "class", "module")
        return False

    def _is_put_back(self, place: str, function: Function) -> bool:
        """By a set-up, a teardown or a fixture around the function."""
        from freezegate.languages.python.lasting import is_among

        if self._stays_open(function):
            return False
        shared = self._side.fixtures.shared_files(folder_of(self._module.path))
        classes = (one for one in self._side.modules.lineage(function.owner) if isinstance(one, Scope))
        for scope in {*classes, self._module.top, *(module.top for module in shared)}:
            fixtures = self._side.fixtures.defined_in(scope)
            around = [one.function for one in fixtures if one.is_autouse or one.name in function.written]
            around += (one for name in AROUND_TESTS if isinstance(one := scope.names.get(name), Function))
            for other in around:
                if other is not function:
                    lasting = self._lasting(self._side.reader.parts(other.source.path).module)
                    lasting.run_function(other)
                    if is_among(place, lasting.tended):
                        return True
        return False

    def _lasting(self, module: Module) -> Lasting:
        from freezegate.languages.python.lasting import Lasting

        return Lasting(self._side.reader, module, self._old_names)


def _statements_and_targets(code: list[ast.AST], *, may_comprehend: bool) -> Iterator[ast.AST]:
    """Other expressions are most of a test, and only a comprehension among them has a target."""
    pending = list(code)
    for node in pending:
        yield node
        children = ast.iter_child_nodes(node)
        pending += (one for one in children if may_comprehend or not isinstance(one, ast.expr) or _is_a_target(one))


def _is_a_target(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
