"""One tree's Python, as the expansion reads it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from freezegate.languages import model
from freezegate.languages.expansion.calls import Closure
from freezegate.languages.expansion.names import Frame, Space
from freezegate.languages.expansion.statements import Expansion
from freezegate.languages.python import library
from freezegate.languages.python.conventions import FOR_THE_FILE
from freezegate.languages.python.module import Module, place_of
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.natures import nature
from freezegate.languages.python.parts import Parts
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.source import Source

FILES_KEPT = 8  # in their lowered form, which is far larger than their text
OLDER_NAMES = {"mock": "unittest.mock", "unittest2": "unittest", "builtins": ""}


class Reader:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.library = library.function
        self.nature = nature
        self.parts = lru_cache(maxsize=FILES_KEPT)(self._parts)
        self._homes: dict[tuple[str, str], tuple[str, list[str]] | str] = {}

    def _parts(self, path: str) -> Parts:
        """A package with no `__init__.py` is an empty file. Raises Invalid."""
        module = self.modules.get(path) or Module(Source(bytes, path))
        return Parts(module, list(self._starred(module)))

    def _starred(self, module: Module) -> Iterator[tuple[int, str, str]]:
        """What a star import from this tree binds again, or brings for the runner. The later binding wins."""
        for place, name, origin in module.top.imports:
            home = self.modules.locate(module.path, origin) if name == "*" else None
            if home and (other := self.modules.readable(home[0])):
                wanted = {*module.imports, *module.top.names, *FOR_THE_FILE}
                for shared in sorted(wanted & {*other.top.names, *other.imports}):
                    if other.exports(shared) and other.imports.get(shared, "?") != module.imports.get(shared):
                        yield place, shared, origin.removesuffix("*") + shared

    def imported(self, path: str, origin: str) -> tuple[model.Scope, list[str]] | str:
        key = path.rpartition("/")[0], origin
        if key not in self._homes:
            self._homes[key] = self._home(path, origin)
        if isinstance(home := self._homes[key], str):
            return home
        parts = self.parts(home[0])
        return parts.scope(parts.module.top), home[1]

    def open_imports(self, path: str, name: str) -> list[str]:
        stars = self.parts(path).module.star_imports if path else []
        homes = [self.modules.readable(self.modules.test_side_file(path, star) or "") for star in stars]
        return [star for star, home in zip(stars, homes, strict=True) if not home or home.exports(name)]

    def _home(self, path: str, origin: str) -> tuple[str, list[str]] | str:
        found = self.modules.locate(path, origin)
        if found and self.modules.layout.is_test_side(found[0]):
            return found
        if found and origin.startswith("."):
            return ".".join([self.modules.name_of(found[0]), *found[1]])
        top, dot, rest = origin.partition(".")
        return (OLDER_NAMES.get(top, top) + dot + rest).removeprefix(".")

    def space(self, expansion: Expansion, scope: Scope) -> Space:
        outer = self.frame(expansion, scope.outer, place_of(scope.node)) if scope.outer and scope.node else None
        module = self.parts(scope.source.path)
        return expansion.space(module.scope(scope), outer)

    def frame(self, expansion: Expansion, scope: Scope, place: int) -> Frame:
        return Frame.at(self.space(expansion, scope), place)

    def closure(self, expansion: Expansion, function: Function) -> Closure:
        expansion.read[function.source.path, function.written] = None
        frame = self.frame(expansion, function.owner, place_of(function.stub))
        return Closure(self.parts(function.source.path).function(function), frame, {})
