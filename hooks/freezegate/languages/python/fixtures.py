"""Which fixtures a test can ask for."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache, lru_cache

from freezegate import limits
from freezegate.hints import NamedTuple
from freezegate.languages.python.collect import Test
from freezegate.languages.python.folders import folder_of
from freezegate.languages.python.module import Module, is_off
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.survey import is_fixture

CONFTEST = "conftest.py"


class Fixture(NamedTuple):
    name: str
    function: Function
    options: dict[str | None, ast.expr]

    @property
    def is_autouse(self) -> bool:
        return "autouse" in self.options and not is_off(self.options["autouse"])

    @property
    def scope(self) -> object:
        """Empty if it is not written out."""
        return getattr(self.options["scope"], "value", "") if "scope" in self.options else "function"


class Fixtures:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._of_scope: dict[Scope, list[Fixture]] = {}
        self.shared_files = cache(self._shared_files)
        self.marker_readers = lru_cache(maxsize=16)(self._marker_readers)

    def defined_in(self, scope: Scope) -> list[Fixture]:
        if scope not in self._of_scope:
            self._of_scope[scope] = list(self._defined_in(scope, 0))
        return self._of_scope[scope]

    def for_test(self, test: Test) -> dict[str, list[Fixture]]:
        """Under each name, the one that the test gets comes last."""
        files = [*self.shared_files(folder_of(test.module.path)), test.module]
        classes = [one for scope in test.scopes for one in reversed(self._modules.lineage(scope))]
        found: dict[str, list[Fixture]] = {}
        for scope in (*(module.top for module in files), *(one for one in classes if isinstance(one, Scope))):
            for fixture in self.defined_in(scope):
                found.setdefault(fixture.name, []).append(fixture)
        return found

    def _marker_readers(self, path: str) -> list[Function]:
        """The hooks and fixtures around a test file that look at markers."""
        files = [*self.shared_files(folder_of(path)), self._modules.get(path)]
        functions = (one for module in files if module for one in module.functions.values())
        readers = (one for one in functions if "_marker" in one.text or "keywords" in one.text)
        return [one for one in readers if one.name != "pytest_configure" and not one.name.startswith("test")]

    def _shared_files(self, folder: str) -> list[Module]:
        """The conftests above a folder, outermost first, each after the test-side plugins that it names."""
        names = folder.split("/")[:-1]
        found: list[Module] = []
        for end in range(len(names) + 1):
            if conftest := self._modules.get("/".join([*names[:end], CONFTEST])):
                found += (*self.plugins(conftest), conftest)
        return found

    def plugins(self, conftest: Module) -> list[Module]:
        """Those of the test side that it names."""
        listed = conftest.top.names.get("pytest_plugins")
        names = (getattr(one, "value", None) for one in getattr(listed, "elts", [listed]))
        return list(filter(None, (self._test_side(conftest, name) for name in names if isinstance(name, str))))

    def _defined_in(self, scope: Scope, depth: int) -> Iterator[Fixture]:
        candidates = dict(scope.names)
        module = self._modules.readable(scope.source.path)
        if module and not scope.node and depth < limits.IMPORTS:
            for star in module.star_imports:
                if home := self._test_side(module, star):
                    yield from self._defined_in(home.top, depth + 1)
            for name, origin in module.imports.items():
                if name.islower() and self._modules.is_from_the_test_side(module, name):
                    candidates.setdefault(name, self._modules.definition(module, origin) or scope)
        for name, function in candidates.items():
            if isinstance(function, Function):
                for decorator in filter(is_fixture, function.stub.decorator_list):
                    options = {one.arg: one.value for one in getattr(decorator, "keywords", ())}
                    yield Fixture(str(getattr(options.get("name"), "value", name)), function, options)

    def _test_side(self, importer: Module, origin: str) -> Module | None:
        path = self._modules.test_side_file(importer.path, origin)
        return self._modules.get(path) if path else None
