"""A tree's Go tests."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from freezegate.languages.go import collect, library, parts, paths
from freezegate.languages.go.commands import Commands
from freezegate.languages.go.packages import GRAMMAR, IN_A_FILE, File, Packages
from freezegate.languages.layout import Layout
from freezegate.languages.model import Scope
from freezegate.languages.python.folders import folder_of
from freezegate.languages.syntax import reader
from freezegate.languages.syntax.reader import Unit
from freezegate.languages.syntax.trees import Syntax


class Reader(reader.Reader):
    GLOBS = ("*.go",)
    SIDE = ("go.side", "GoSide")

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._packages = Packages(self)
        self._commands = Commands(self._packages)
        self._top = cache(self._declarations)
        self._acts = cache(self._may_act)

    def grammar(self, path: str) -> str:
        return GRAMMAR

    def nature_of(self, name: str) -> str:
        return library.nature(name)

    def library_text(self, name: str) -> str | None:
        return library.function(name)

    def forget(self, path: str) -> None:
        super().forget(path)
        self._packages.files.clear()
        self._top.cache_clear()

    def open_imports(self, path: str, name: str) -> Sequence[str]:
        return ()

    def unit(self, path: str) -> Unit:
        """A file that is only loaded beside a test has IN_A_FILE after its path. Its own tests are not parsed."""
        return Unit(self._top(path.removesuffix(IN_A_FILE))) if path.endswith(IN_A_FILE) else super().unit(path)

    def read(self, path: str, root: Syntax) -> Unit:
        file, top = self._packages.file(path), self._top(path)
        imports = [name for name, _ in file.imports]
        if not self.layout.holds_tests(path):
            return Unit(top, private=imports)
        return Unit(top, tests=list(collect.tests_of(file)), loads=self._loads(file), private=imports)

    def imported(self, path: str, origin: str) -> tuple[Scope, list[str]] | str:
        """The lowering has found each name's home. A name is asked for in itself only by a type that holds itself."""
        home, is_declared, name = origin.rpartition(IN_A_FILE)
        return (self._top(home), [name]) if is_declared and "." not in name else name

    def homes(self, name: str) -> list[str]:
        """The product's names are `./cart.Total`, and `Total` in the top folder."""
        if name.startswith("./"):
            parent, slash, rest = name[2:].rpartition("/")
            return self._packages.product(f"{parent}{slash}{rest.partition('.')[0]}/")
        return self._packages.product("") if "." not in name or name[0].isupper() else []

    def users(self, path: str) -> list[str]:
        if paths.is_passed_over(path):
            return []
        folder = folder_of(path)
        folders = {folder}
        if not path.endswith("_test.go") and (origin := self._packages.import_path(folder)):
            folders.update(map(folder_of, self.tree.search([f'{origin}"'], self.GLOBS)))
        return [user for one in sorted(folders) for user in self._packages.test_side(one)]

    def _declarations(self, path: str) -> Scope:
        found = parts.of(self._packages.file(path), self._commands.left_by(path))
        return Scope(path, "", list(found), is_class=False, is_ordered=False)

    def _loads(self, file: File) -> list[str]:
        """Helper packages count only if their names say so, or the whole product would be read."""
        packages = self._packages
        found = [path for path in packages.paths_in(file.folder) if path.endswith("_test.go")]
        for folder in (packages.folder_of_import(file.folder, origin) for _, origin in file.imports):
            if folder and re.search(paths.HELPER_FOLDER, folder):
                found += (path for path in packages.paths_in(folder) if not path.endswith("_test.go"))
        return [path + IN_A_FILE for path in found if self._acts(path)]

    def _may_act(self, path: str) -> bool:
        """Whether a file could do something to the tests of other files."""
        sketch = self._packages.sketch(path)
        return bool(sketch.may_act or sketch.may_extend or sketch.leaks or self._commands.left_by(path))
