"""The Python files of one tree, each parsed on first use, and where their imports lead."""

from __future__ import annotations

import sys
from weakref import WeakValueDictionary

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.languages.python.layout import Layout
from freezegate.languages.python.module import Module
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.source import Source

_IN_USE: WeakValueDictionary[tuple[str, str], Module] = WeakValueDictionary()  # both sides of a change share most


class Modules:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._tree = layout.tree
        self._parsed: dict[str, Module | None] = {}
        self._found: dict[tuple[str, str], str | None] = {}
        self._files: dict[tuple[str, str], str | None] = {}
        self._lineages: dict[Scope, list[Scope | str]] = {}

    def get(self, path: str) -> Module | None:
        """None if the file is absent. Raises Invalid."""
        if path not in self._parsed:
            key = path, self._tree.state(path)
            module = _IN_USE.get(key)
            if not module and self._tree.entry(path):
                module = _IN_USE[key] = Module(Source(lambda: self._tree.read(path, limits.SOURCE) or b"", path))
            self._parsed[path] = module
        return self._parsed[path]

    def readable(self, path: str) -> Module | None:
        """None if the file is absent or cannot be parsed."""
        try:
            return self.get(path) if path.endswith(".py") else None
        except Invalid:
            return None

    def check_syntax(self, path: str, before: Modules) -> None:
        """Raises Invalid. What the file had before is not parsed again."""
        if module := self.get(path):
            module.parse_what_differs(before.readable(path))

    def forget(self, path: str) -> None:
        """Free a parsed file, so that memory follows the largest file and not their number."""
        self._parsed.pop(path, None)
        self._lineages.clear()

    def locate(self, importer: str, dotted: str) -> tuple[str, list[str]] | None:
        """The file of this tree that holds an imported name, and the rest of the name. None for a library's."""
        folder = importer[: importer.rfind("/") + 1]
        level = len(dotted) - len(dotted.lstrip("."))
        words = [word for word in dotted.split(".") if word]
        if level:
            place: str | None = "".join(name + "/" for name in importer.split("/")[:-level])
        else:
            place = self._root_of(folder, words[0]) if words else None
        if place is None:
            return None
        while words and self._tree.has_folder(place + words[0]) and not self._tree.entry(f"{place}{words[0]}.py"):
            place += words.pop(0) + "/"
        if words and self._tree.entry(f"{place}{words[0]}.py"):
            return f"{place}{words[0]}.py", words[1:]
        return place + "__init__.py", words

    def test_side_file(self, importer: str, dotted: str) -> str | None:
        """The file of the test side that a module's name stands for."""
        key = importer.rpartition("/")[0], dotted
        if key not in self._files:
            path, rest = self.locate(importer, dotted) or ("", [])
            self._files[key] = path if path and not rest and self.layout.is_test_side(path) else None
        return self._files[key]

    def is_from_the_test_side(self, module: Module, name: str) -> bool:
        """Whether a file imports this name from another file of the test side."""
        origin = module.imports.get(name, "")
        if origin.partition(".")[0] in sys.stdlib_module_names:
            return False
        return bool(origin and self.test_side_file(module.path, origin[: origin.rfind(".") + 1] or origin))

    def has_a_star_from_the_test_side(self, module: Module) -> bool:
        return any(self.test_side_file(module.path, star) for star in module.star_imports)

    def name_of(self, path: str) -> str:
        """A file's dotted name, from the top of its package."""
        *folders, name = path.removesuffix(".py").split("/")
        words = [] if name == "__init__" else [name]
        while folders and self._tree.entry("/".join([*folders, "__init__.py"])):
            words.insert(0, folders.pop())
        return ".".join(words)

    def definition(self, module: Module, dotted: str, depth: int = 0) -> Function | Scope | None:
        """The function or class of the test side that a name of this file stands for, through imports."""
        if depth >= limits.NESTING:
            return None
        homes = [dotted] if "." in dotted else [star + dotted for star in reversed(module.star_imports)]
        for origin in homes:
            path, rest = self.locate(module.path, origin) or ("", [])
            home = self.readable(path) if rest and self.layout.is_test_side(path) else None
            if not home:
                continue
            found: object = home.top.names.get(rest[0])
            if not isinstance(found, Function | Scope):
                found = self.definition(home, home.imports.get(rest[0], rest[0]), depth + 1)
            for name in rest[1:]:
                found = found.names.get(name) if isinstance(found, Scope) else None
            if isinstance(found, Function | Scope):
                return found
        return None

    def lineage(self, scope: Scope) -> list[Scope | str]:
        """A class, then its bases in the order of look-up. One from outside the test side is its dotted name."""
        if scope not in self._lineages:
            self._lineages[scope] = [scope]  # which ends a cycle
            module = self.readable(scope.source.path)
            found: list[Scope | str] = [scope]
            for base in scope.bases:
                known = self.definition(module, base) if module and isinstance(base, str) else base
                found += self.lineage(known) if isinstance(known, Scope) else [base]
            self._lineages[scope] = list(dict.fromkeys(reversed(found)))[::-1]
        return self._lineages[scope]

    def _root_of(self, folder: str, top: str) -> str | None:
        if (folder, top) not in self._found:
            roots = self.layout.import_roots(folder)
            holding = (root for root in roots if self._tree.entry(f"{root}{top}.py") or self._is_package(root + top))
            self._found[folder, top] = next(holding, None)
        return self._found[folder, top]

    def _is_package(self, folder: str) -> bool:
        """A folder with no `__init__.py` yields to a library of its name, so it counts only on the test side."""
        marker = folder + "/__init__.py"
        if folder.rpartition("/")[2] in sys.stdlib_module_names and not self._tree.entry(marker):
            return False
        return bool(self._tree.entry(marker)) or (self._tree.has_folder(folder) and self.layout.is_test_side(marker))
