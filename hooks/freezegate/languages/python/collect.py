"""The tests of a Python file, as its runner would collect them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from fnmatch import translate

from freezegate.errors import Invalid
from freezegate.hints import NamedTuple
from freezegate.languages.python.module import Module, is_off, place_of
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.scopes import Function, Scope
from freezegate.limits import NESTING

Members = dict[str, Function | Scope | ast.expr]
NAME_SETTINGS = ("python_classes", "python_functions")
NO_TESTS = ("fixture", "yield_fixture", "async_fixture", "property", "cached_property", "nottest")  # decorators


class Test(NamedTuple):
    id: str
    function: Function  # an inherited one may be written in another file
    scopes: tuple[Scope, ...]  # the classes or describe blocks around it, outermost first
    module: Module  # the file that it is collected from
    is_unittest: bool
    by_usual_runner: bool = True  # false if only a run that the project may never make would collect it

    @property
    def path(self) -> str:
        return self.module.path

    @property
    def home(self) -> str:
        return self.function.source.path

    @property
    def name(self) -> str:
        return self.function.name

    @property
    def line(self) -> int:
        return self.function.stub.lineno

    @property
    def written(self) -> str:
        return self.function.written

    @property
    def body_text(self) -> str:
        return self.function.text.partition(":")[2]

    @property
    def body(self) -> str:
        return self.function.body

    @property
    def code(self) -> str:
        return self.function.code


def tests_of(module: Module, modules: Modules) -> dict[str, Test]:
    return {test.id: test for test in _Collector(module, modules).tests(module.top, module.path, ())}


def repeats(tests: Iterable[Test], modules: Modules) -> set[str]:
    """The ids of those that import or inherit a test which another file runs too. Its lane there covers them."""
    borrowed: dict[str, list[Test]] = {}
    for test in tests:
        if test.function.source.path != test.module.path:
            borrowed.setdefault(test.function.source.path, []).append(test)
    found = set()
    for path, group in borrowed.items():
        if modules.layout.holds_tests(path) and (home := modules.readable(path)):
            lines = {one.function.stub.lineno for one in tests_of(home, modules).values() if _is_at_home(one)}
            found |= {test.id for test in group if test.function.stub.lineno in lines}
    return found


def on_offer(module: Module, modules: Modules, tests: Iterable[Test]) -> set[tuple[str, ...]]:
    """What another file could import or inherit as a test with no lane here: each starts with a top-level name."""
    collector = _Collector(module, modules)
    laned = {test.function for test in tests if _is_at_home(test)} if modules.layout.holds_tests(module.path) else set()
    found: set[tuple[str, ...]] = set()
    for name, value in module.top.names.items():
        members = collector.members(value) if isinstance(value, Scope) else {name: value}
        for method, function in members.items():
            if isinstance(function, Function) and function not in laned and collector.may_be_a_test(method):
                found.add((name, method, function.written))
        if isinstance(value, Scope) and laned.isdisjoint(members.values()):
            found |= {(name, base) for base in modules.lineage(value) if isinstance(base, str) and "Test" in base}
    return found


def uses_scenarios(module: Module) -> bool:
    return any(origin in ("pytest_bdd", "pytest_bdd.scenarios") for origin in module.imports.values())


class _Collector:
    def __init__(self, module: Module, modules: Modules) -> None:
        self._module = module
        self._modules = modules
        layout, path = modules.layout, module.path
        collecting = layout.collecting(path)
        self._settings = collecting or [layout.settings_for(path)]
        self._prefers_unittest = layout.prefers_unittest(path)
        self._by_pytest = bool(layout.reaching(path))
        self._by_unittest = (self._prefers_unittest or not collecting) and layout.unittest_collects(path)
        self._only_unittest = self._by_unittest and not collecting
        words = (word for one in self._settings for kind in NAME_SETTINGS for word in one.options[kind])
        # To follow every import would cost more than the parse, so a name must hint at a test.
        self._likely = re.compile(
            "|".join(["Test", "Case", "^describe_", *(f"^{translate(word + '*')}" for word in words)])
        )

    def tests(self, scope: Scope, prefix: str, around: tuple[Scope, ...]) -> Iterator[Test]:
        if len(around) > NESTING:
            raise Invalid(f"{self._module.path}: classes nest deeper than the limit of {NESTING}; flatten them")
        members = self.members(scope) if around else self._top_members()
        if is_off(members.get("__test__")):
            return
        unittest = self._is_unittest(scope)
        usual = (unittest and self._by_unittest) if self._prefers_unittest else self._by_pytest
        for name, value in members.items():
            if isinstance(value, Function):
                if self._is_named_as_a_test(name, scope, unittest) and not self._is_a_fixture(value):
                    yield Test(f"{prefix}::{name}", value, around, self._module, unittest, usual)
            elif (
                isinstance(value, Scope)
                and not unittest
                and value not in around
                and self._holds_tests(name, value, scope)
            ):
                yield from self.tests(value, f"{prefix}::{name}", (*around, value))

    def members(self, scope: Scope) -> Members:
        """Its own names and those that it inherits."""
        owners = [owner for owner in self._modules.lineage(scope) if isinstance(owner, Scope)]
        return {name: value for owner in reversed(owners) for name, value in owner.names.items()}

    def may_be_a_test(self, name: str) -> bool:
        return name.startswith("test") or self._pytest_takes(name, "python_functions")

    def _top_members(self) -> Members:
        module = self._module
        members: Members = dict(self._imported(module, {module.path}))
        if self._only_unittest:  # which knows a class by its home, and runs it once
            holds_tests = self._modules.layout.holds_tests
            members = {n: v for n, v in members.items() if isinstance(v, Scope) and not holds_tests(v.source.path)}
        if uses_scenarios(module):
            from freezegate.languages.python import scenarios

            members |= scenarios.generated(module, self._modules.layout)
        return members | module.top.names | dict(self._hidden_by_a_star(module))

    def _hidden_by_a_star(self, module: Module) -> Iterator[tuple[str, Function | Scope | ast.expr]]:
        """The tests that a star import below them binds again, each with its new value."""
        stars = [(place, origin.removesuffix("*")) for place, name, origin in module.top.imports if name == "*"]
        for place, star in stars:
            if home := self._modules.readable(self._modules.test_side_file(module.path, star) or ""):
                above = (one for one in module.top.body if place_of(one) < place)
                for hidden in home.top.names.keys() & {getattr(one, "name", "") for one in above}:
                    if home.exports(hidden):
                        yield hidden, home.top.names[hidden]

    def _imported(self, module: Module, seen: set[str]) -> Iterator[tuple[str, Function | Scope]]:
        """What a file imports from the test side that could be a test or hold some."""
        for star in module.star_imports:
            path, rest = self._modules.locate(module.path, star + "*") or ("", [])
            is_new = rest == ["*"] and path not in seen and self._modules.layout.is_test_side(path)
            if is_new and (home := self._modules.readable(path)):
                seen.add(path)
                for name, value in [*self._imported(home, seen), *home.top.names.items()]:
                    if home.exports(name) and isinstance(value, Function | Scope):
                        yield name, value
        for name, origin in module.imports.items():
            if self._likely.search(name) and (found := self._modules.definition(module, origin)):
                yield name, found

    def _is_named_as_a_test(self, name: str, scope: Scope, unittest: bool) -> bool:
        if _is_a_block(scope):
            return not name.startswith("_")
        return name.startswith("test") if unittest else self._pytest_takes(name, "python_functions")

    def _pytest_takes(self, name: str, kind: str) -> bool:
        return not self._only_unittest and any(settings.is_test(name, kind) for settings in self._settings)

    def _decorators(self, function: Function) -> list[str]:
        module = self._modules.readable(function.source.path) if function.stub.decorator_list else None
        return [module.dotted(mark) for mark in function.stub.decorator_list] if module else []

    def _makers(self, member: Function | Scope | ast.expr) -> list[str]:
        """A function's decorators, or what is called to give a variable."""
        if isinstance(member, Function):
            return self._decorators(member)
        return [self._module.dotted(member)] if isinstance(member, ast.Call) else []

    def _is_a_fixture(self, function: Function) -> bool:
        """A marker may have any name, and so may a file's alias for one: only the built-in `property` is bare."""
        if not function.decorators:
            return False
        names = (name for name in self._decorators(function) if ".mark." not in name and not name.endswith(".property"))
        return any(name.rpartition(".")[2] in NO_TESTS for name in names)

    def _holds_tests(self, name: str, scope: Scope, outer: Scope) -> bool:
        if _is_a_block(scope) or _is_a_block(outer):
            return _is_a_block(scope) and not self._only_unittest
        members = self.members(scope)
        if any(name.startswith("abc.abstract") for one in members.values() for name in self._makers(one)):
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
        if "Mixin" in scope.node.name:
            return False
        if self._by_unittest and any("Mixin" not in base and not base.startswith("typing.") for base in bases):
            return True  # in unittest's own files, nothing else has test methods
        methods = (one for one in self.members(scope).values() if isinstance(one, Function))
        return any(re.search(r"\bself[\s\\)]*\.[\s\\]*assert", one.text) for one in methods)


def _is_at_home(test: Test) -> bool:
    return test.function.source.path == test.module.path


def _is_a_block(scope: Scope) -> bool:
    return isinstance(scope.node, ast.FunctionDef | ast.AsyncFunctionDef)
