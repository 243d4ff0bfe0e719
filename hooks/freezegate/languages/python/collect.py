"""The tests of a Python file, as its runner would collect them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from freezegate.errors import Invalid
from freezegate.languages.python.module import Module, is_off
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.scopes import Function, Scope
from freezegate.limits import NESTING


class Test(NamedTuple):
    id: str
    function: Function  # an inherited one may be written in another file
    scopes: tuple[Scope, ...]  # the classes or describe blocks around it, outermost first
    module: Module  # the file that it is collected from
    is_unittest: bool
    by_usual_runner: bool = True  # false if only a runner that the project may not use would collect it


def tests_of(module: Module, modules: Modules) -> dict[str, Test]:
    return {test.id: test for test in _Collector(module, modules).tests(module.top, module.path, ())}


class _Collector:
    def __init__(self, module: Module, modules: Modules) -> None:
        self._module = module
        self._modules = modules
        layout, path = modules.layout, module.path
        collecting = layout.collecting(path)
        self._by_pytest = bool(collecting)
        self._only_unittest = not collecting and layout.unittest_collects(path)
        self._prefers_unittest = layout.prefers_unittest(path)
        self._by_unittest = self._only_unittest or (self._prefers_unittest and layout.unittest_collects(path))
        self._settings = collecting or [layout.settings_for(path)]

    def tests(self, scope: Scope, prefix: str, around: tuple[Scope, ...]) -> Iterator[Test]:
        if len(around) > NESTING:
            raise Invalid(f"{self._module.path}: classes nest deeper than the limit of {NESTING}; flatten them")
        members = self._members(scope)
        if is_off(members.get("__test__")):
            return
        unittest = self._is_unittest(scope)
        usual = (unittest and self._by_unittest) if self._prefers_unittest else self._by_pytest
        for name, value in members.items():
            if isinstance(value, Function):
                if self._is_named_as_a_test(name, scope, unittest) and not self._is_a_fixture(value):
                    yield Test(f"{prefix}::{name}", value, around, self._module, unittest, usual)
            elif isinstance(value, Scope) and not unittest and value not in around and self._holds_tests(name, value):
                yield from self.tests(value, f"{prefix}::{name}", (*around, value))

    def _members(self, scope: Scope) -> dict[str, Function | Scope | ast.expr]:
        """Its own names and those that it inherits."""
        owners = [owner for owner in self._modules.lineage(scope) if isinstance(owner, Scope)]
        return {name: value for owner in reversed(owners) for name, value in owner.names.items()}

    def _is_named_as_a_test(self, name: str, scope: Scope, unittest: bool) -> bool:
        if _is_a_block(scope):
            return not name.startswith("_")
        return name.startswith("test") if unittest else self._pytest_takes(name, "python_functions")

    def _pytest_takes(self, name: str, kind: str) -> bool:
        return not self._only_unittest and any(settings.is_test(name, kind) for settings in self._settings)

    def _decorators(self, function: Function) -> list[str]:
        module = self._modules.readable(function.source.path) if function.stub.decorator_list else None
        return [module.dotted(mark) for mark in function.stub.decorator_list] if module else []

    def _is_a_fixture(self, function: Function) -> bool:
        names = self._decorators(function)
        return any(name.endswith(("fixture", "property", "nottest")) and ".mark." not in name for name in names)

    def _holds_tests(self, name: str, scope: Scope) -> bool:
        if _is_a_block(scope):
            return not self._only_unittest
        members = self._members(scope)
        if any("abc.abstractmethod" in self._decorators(one) for one in members.values() if isinstance(one, Function)):
            return False
        named = self._pytest_takes(name, "python_classes") or ("__test__" in members and not self._only_unittest)
        return self._is_unittest(scope) or (named and not {"__init__", "__new__"} & members.keys())

    def _is_unittest(self, scope: Scope) -> bool:
        """A base from outside the test side cannot be followed, so its name, or a `self.assert...`, must tell."""
        lineage = self._modules.lineage(scope)
        bases = [base for base in lineage if isinstance(base, str) and base not in ("object", "abc.ABC")]
        if not bases or any("TestCase" in base for base in bases):
            return bool(bases)
        assert scope.node
        methods = (value.text for value in self._members(scope).values() if isinstance(value, Function))
        return "Mixin" not in scope.node.name and any("self.assert" in text for text in methods)


def _is_a_block(scope: Scope) -> bool:
    return isinstance(scope.node, ast.FunctionDef | ast.AsyncFunctionDef)
