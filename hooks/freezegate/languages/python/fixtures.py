"""Which fixtures a test can ask for."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from functools import cache, lru_cache

from freezegate import limits
from freezegate.hints import NamedTuple
from freezegate.languages.model import EVERY_TEST
from freezegate.languages.python.collect import Test
from freezegate.languages.python.conventions import ASKED_BY_PLUGINS
from freezegate.languages.python.folders import folder_of
from freezegate.languages.python.module import Module, is_off
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.prose import names_in
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.survey import is_fixture
from freezegate.text import words

CONFTEST = "conftest.py"


class Fixture(NamedTuple):
    name: str
    function: Function
    options: dict[str | None, ast.expr]
    is_autouse: bool  # a test gets it without asking

    @property
    def is_written_out(self) -> bool:
        return None not in self.options and isinstance(self.options.get("name"), ast.Constant | None)

    @property
    def scope(self) -> object:
        """Empty if it is not written out."""
        return getattr(self.options["scope"], "value", "") if "scope" in self.options else "function"


class Fixtures:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._of_scope: dict[Scope, list[Fixture]] = {}
        self.shared_files = cache(self._shared_files)
        self.opaque_in = lru_cache(maxsize=16)(self._opaque_in)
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

    def asking_for(self, names: set[str], path: str) -> set[str]:
        """The fixtures above a file that ask for one of these, also through others. Raises Invalid."""
        files = (module for module in self.shared_files(folder_of(path)) if module.path != path)
        outer = [fixture for module in files for fixture in self.defined_in(module.top)]
        found = set(names)
        while more := {one.name for one in outer if not found.isdisjoint(words(one.function.text))} - found:
            found |= more
        return found | {EVERY_TEST for one in outer if one.is_autouse and one.name in found}

    def _opaque_in(self, module: Module) -> list[str]:
        """The code of each fixture that is made by a call, or whose name or options are not written out."""
        found = [one.function.written for one in self.defined_in(module.top) if not one.is_written_out]
        for value in module.top.names.values():
            if isinstance(value, ast.Call):
                callee = module.dotted(value)
                maker = module.top.names.get(callee) or self._imported(module, callee)
                text = maker.written if isinstance(maker, Function) else ""
                if callee.endswith(".fixture") or "fixture" in names_in(text):
                    found.append(f"{ast.unparse(value)} {text}")
        return found

    def _defined_in(self, scope: Scope, depth: int) -> Iterator[Fixture]:
        candidates: dict[str, object] = dict(scope.names)
        module = self._modules.readable(scope.source.path)
        if module and not scope.node and depth < limits.IMPORTS:
            for star in module.star_imports:
                if home := self._test_side(module, star):
                    yield from self._defined_in(home.top, depth + 1)
            for name, origin in module.imports.items():
                if name not in candidates and self._modules.is_from_the_test_side(module, name):
                    candidates[name] = self._modules.definition(module, origin)
            for name, value in scope.names.items():
                if isinstance(value, ast.Attribute):
                    candidates[name] = self._imported(module, module.dotted(value))
        for name, function in candidates.items():
            if isinstance(function, Function) and function.decorators:
                yield from self._of_function(name, function)

    def _of_function(self, name: str, function: Function) -> Iterator[Fixture]:
        home = self._modules.get(function.source.path)
        assert home
        for decorator in function.stub.decorator_list:
            if is_fixture(decorator) or home.dotted(decorator) == "pytest.fixture":
                call = home.top.names.get(decorator.id) if isinstance(decorator, ast.Name) else decorator
                options = {one.arg: one.value for one in getattr(call, "keywords", ())}
                given = str(getattr(options.get("name"), "value", name))
                listed = " ".join(self._modules.layout.settings_for(home.path).options.get("usefixtures", ()))
                is_autouse = "autouse" in options and not is_off(options["autouse"])
                yield Fixture(given, function, options, is_autouse or given in (*ASKED_BY_PLUGINS, *listed.split()))

    def _imported(self, module: Module, dotted: str) -> Function | Scope | None:
        is_a_library = dotted.partition(".")[0] in sys.stdlib_module_names
        return None if is_a_library or not dotted else self._modules.definition(module, dotted)

    def _test_side(self, importer: Module, origin: str) -> Module | None:
        path = self._modules.test_side_file(importer.path, origin)
        return self._modules.get(path) if path else None
