"""Which files of the test side use a given one, by their text."""

from __future__ import annotations

import re
from functools import cached_property

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.languages.python.fixtures import CONFTEST
from freezegate.languages.python.folders import folder_of
from freezegate.languages.python.layout import Layout
from freezegate.text import decoded, words

IMPORT = r"\n[ \t]*(?:from|import|pytest_plugins)\b[^\n(\[]*(?:[(\[][^)\]]*)?"  # with what its brackets hold
FROM_A_PACKAGE = r"from \.+ import"
QUOTED = r""""[^"\n]*"|'[^'\n]*'"""
MOST_SEARCHED = 4  # names, past which it is quicker to read every file


class Users:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._imports: dict[str, set[str]] = {}

    def of(self, paths: list[str]) -> dict[str, list[str]]:
        """The files that import one of these, or lie below it if it is a conftest; and for each, which."""
        by_stem: dict[str, list[str]] = {}
        for path in paths:
            by_stem.setdefault(_stem(path), []).append(path)
        above = [path for path in paths if path.endswith((CONFTEST, "__init__.py"))]
        files = self._all if above or len(by_stem) > MOST_SEARCHED else self._holding(set(by_stem), paths)
        found = {}
        for file in files:
            used = [path for stem in sorted(self._imported_by(file) & by_stem.keys()) for path in by_stem[stem]]
            for path in above:
                if file.startswith(folder_of(path)) and (path.endswith(CONFTEST) or "." in self._imported_by(file)):
                    used.append(path)
            if others := [path for path in dict.fromkeys(used) if path != file]:
                found[file] = others
        return found

    def name_it(self, path: str) -> bool:
        """Whether a string of the test side could lead to a file, by its name or that of its folder."""
        names = {_stem(path), folder_of(path)[:-1].rpartition("/")[2]} - {"", "test", "tests"}
        others = (self.text(file) for file in self._holding(names, [path]) if file != path)
        return "settings" in path or any(names & words(" ".join(re.findall(QUOTED, text))) for text in others)

    def text(self, path: str) -> str:
        try:
            return decoded(self._layout.tree.read(path, limits.SOURCE) or b"")
        except Invalid:
            return ""

    def _holding(self, names: set[str], near: list[str]) -> list[str]:
        globs = ["*test*.py", *(folder_of(path) + "*.py" for path in near)]
        return list(filter(self._layout.is_test_side, self._layout.tree.search(names, globs)))

    def _imported_by(self, file: str) -> set[str]:
        """The words of its imports, and a dot if it imports from its own package."""
        if file not in self._imports:
            imports = " ".join(re.findall(IMPORT, "\n" + self.text(file).removeprefix("\ufeff")))
            self._imports[file] = words(imports) | ({"."} if re.search(FROM_A_PACKAGE, imports) else set())
        return self._imports[file]

    @cached_property
    def _all(self) -> list[str]:
        return [path for path in self._layout.tree.files() if path.endswith(".py") and self._layout.is_test_side(path)]


def _stem(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
