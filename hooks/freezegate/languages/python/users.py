"""Which files of the test side use a given one, by their text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.languages.python.fixtures import CONFTEST
from freezegate.languages.python.folders import folder_of
from freezegate.languages.python.layout import Layout
from freezegate.languages.python.prose import without_prose
from freezegate.languages.python.spelling import as_read
from freezegate.text import raw, words

# At the start of a statement, with what its brackets hold.
IMPORT = r"[\n;:][ \t\f]*((?:from|import|pytest_plugins)\b[^\n;(\[]*(?:[(\[](?:[^)\]#]|#.*)*)?)"
FROM = r"(?s)\s*from\s*([\w.]+)\s*\bimport\b([^;]*)$"  # from .a.b import c, d
QUOTED = r""""[^"\n]*"|'[^'\n]*'"""
HEADING = r"(?s)\bdef\s+(?!__)\w+(.*?)(?:\)[^\n]*:[ \t]*\n|\Z)"  # to the line that ends in `):`
MOST_SEARCHED = 4  # names, past which it is quicker to read every file

Link = tuple[str, str]  # two neighbours in a dotted name
OWN = ("", ".")  # an import from a file's own package


class Users:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.text = lru_cache(maxsize=2)(self._text)  # one file is asked about several times in a row
        self._imports: dict[str, set[Link]] = {}

    def _text(self, file: str) -> str:
        """With continued lines joined. Empty for a file that Python cannot load."""
        try:
            return as_read(self._layout.tree.read(file, limits.SOURCE) or b"").replace("\\\n", " ")
        except (Invalid, SyntaxError, ValueError, LookupError):
            return ""

    def plain_words(self, file: str) -> set[str]:
        """Those of its imports by which `of` finds it."""
        data = self._layout.tree.read(file, limits.SOURCE) or b""
        return {word for word in {word for _, word in self._imported_by(file)} if raw(word) in data}

    def of(self, paths: list[str]) -> dict[str, list[str]]:
        """The files that import one of these, or lie below it if it is a conftest; and for each, which."""
        by_name: dict[Link, list[str]] = {}
        for path in paths:
            package, _, stem = _module(path).rpartition("/")
            for link in (("", stem), (package.rpartition("/")[2], stem)):
                by_name.setdefault(link, []).append(path)
        stems = set(map(_stem, paths))
        above = [path for path in paths if path.endswith((CONFTEST, "__init__.py"))]
        files = self._all if above or len(stems) > MOST_SEARCHED else self._holding(stems)
        found = {}
        for file in files:
            may_import = len(stems) > MOST_SEARCHED or any(stem in self.text(file) for stem in stems)
            links = self._imported_by(file) if may_import else set()
            used = [path for link in sorted(links & by_name.keys()) for path in by_name[link]]
            for path in above:
                if self._is_served_by(path, file):
                    used.append(path)
            if others := [path for path in dict.fromkeys(used) if path != file]:
                found[file] = others
        return found

    def _is_served_by(self, path: str, file: str) -> bool:
        """A helper anywhere may hold a test, or a fixture, that a file below a conftest takes."""
        is_below = file.startswith(folder_of(path))
        if path.endswith(CONFTEST):
            return is_below or not (self._layout.holds_tests(file) or file.endswith(CONFTEST))
        return is_below and OWN in self._imported_by(file)

    def name_it(self, path: str) -> bool:
        """Whether a string of the test side could lead to a file, by its name or that of its folder."""
        names = {_stem(path), folder_of(path)[:-1].rpartition("/")[2]} - {"", "test", "tests"}
        others = (self.text(file) for file in self._holding(names) if file != path)
        return "settings" in path or any(names & words(" ".join(re.findall(QUOTED, text))) for text in others)

    def is_named(self, path: str) -> bool:
        """Whether any other Python file, or pytest's settings, has its name."""
        others = set(self._layout.tree.search([_stem(path)], ["*.py"])) - {path}
        return bool(others) or self.is_a_plugin(path) or self.name_it(path)

    def is_a_plugin(self, path: str) -> bool:
        """Whether pytest's settings load it, or a file that lists plugins has its name."""
        given = self._layout.settings_for(folder_of(path)).arguments("-p")
        texts = [*given, *map(self.text, self._holding({"pytest_plugins"}))]
        return any(_stem(path) in words(text) for text in texts)

    def _holding(self, names: set[str]) -> list[str]:
        return list(filter(self._layout.is_test_side, self._layout.tree.search(names, ["*.py"])))

    def _imported_by(self, file: str) -> set[Link]:
        if file not in self._imports:
            self._imports[file] = {link for statement in _imports(self.text(file)) for link in _links(statement)}
        return self._imports[file]

    def hands_on(self, file: str, path: str) -> bool:
        """Whether its own users could reach any name of `path` through it: it takes them all, or the module itself."""
        text = self.text(file)
        if re.search(r"import\s*\*", text) or "pytest_plugins" in text:
            return True
        if self._layout.holds_tests(file):
            return False
        return _stem(path) in words(" ".join(statement.partition("import")[2] for statement in _imports(text)))

    @cached_property
    def _all(self) -> list[str]:
        return [path for path in self._layout.tree.files() if path.endswith(".py") and self._layout.is_test_side(path)]


def requested_in(text: str) -> set[str]:
    """At least the fixtures that a file asks for: the words of its functions' headings, and of its strings."""
    return words(" ".join([*re.findall(HEADING, without_prose(text)), *re.findall(QUOTED, text)]))


def _imports(text: str) -> list[str]:
    return re.findall(IMPORT, "\n" + text)


@cache  # a project's files have many imports in common
def _links(statement: str) -> set[Link]:
    """`from a.b import c` has ("", "a"), ("a", "b") and ("b", "c")."""
    statement = re.sub(r"[ \t\f]*\.[ \t\f]*", ".", statement)
    found = re.match(FROM, statement)
    if not found:
        return {link for name in re.findall(r"[\w.]+", statement) for link in _along(name)}
    package = found[1].strip(".")
    taken = {(package.rpartition(".")[2], name) for name in ("*", *words(found[2]))}
    return taken.union(_along(package) if package else [OWN])


def _along(dotted: str) -> Iterator[Link]:
    return pairwise(["", *dotted.strip(".").split(".")])


def _module(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")


def _stem(path: str) -> str:
    return _module(path).rpartition("/")[2]
