"""What each language's `reader` module fills in."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from freezegate import limits
from freezegate.hints import NamedTuple
from freezegate.languages import model
from freezegate.languages.layout import Layout
from freezegate.languages.model import Node, Scope
from freezegate.languages.python import natures
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.trees import Syntax
from freezegate.text import digest


class Test(NamedTuple):
    id: str  # the file, then `::` and a name that is unique in it
    name: str  # the last part of that
    home: str  # the file that it is written in
    nodes: Sequence[Syntax]  # all of it, with its marks
    title: Syntax | None  # its name among those, which a lock leaves out
    block: Syntax  # its body
    around: str  # the text that bears on it from outside: the headings of its suites, their hooks, a sibling's `.only`
    plan: Callable[[], Node]  # a statement that runs it as its runner would, from the top of its file
    reported: tuple[str, ...]  # its `classname::name` in each runner's report, with `*` for what only a run knows
    is_unittest: bool = False
    by_usual_runner: bool = True

    @property
    def path(self) -> str:
        return self.id.partition("::")[0]

    @property
    def line(self) -> int:
        return self.block.start_point.row + 1

    @property
    def written(self) -> str:
        return "\n".join(map(trees.text, self.nodes))

    @property
    def body_text(self) -> str:
        return trees.text(self.block)

    @property
    def body(self) -> str:
        return digest(trees.tokens([self.block]))

    @property
    def code(self) -> str:
        return trees.tokens(self.nodes, without=[self.title.byte_range] if self.title else ())


class Unit(NamedTuple):
    """One file."""

    top: Scope
    inner: Sequence[Scope] = ()  # its classes, modules and suites
    tests: Sequence[Test] = ()
    open_imports: Sequence[str] = ()  # as in model.Language
    loads: Sequence[str] = ()  # the files of the test side whose acting parts run before its tests
    inherits: bool = False  # which tests it has depends on other files too
    private: Sequence[str] = ()  # the names that no other file can take from it, such as those of its imports
    over_the_run: Sequence[str] = ()  # what it has that can mute the tests of every other file


class Reader(ABC):
    """One tree's files of one language, as the expansion reads them."""

    GLOBS: tuple[str, ...]  # pathspecs for its files
    SIDE = ("syntax.side", "SyntaxSide")  # the module and the class through which the rule asks it
    LIBRARY: dict[str, str]  # its runners' functions, each as the text of a Python function after its name

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.tree = layout.tree
        self._units: dict[str, Unit] = {}

    @abstractmethod
    def grammar(self, path: str) -> str:
        """For `trees.parse`."""

    @abstractmethod
    def read(self, path: str, root: Syntax) -> Unit:
        """Only the outline: bodies are lowered when they are asked for. Raises Invalid."""

    @abstractmethod
    def imported(self, path: str, origin: str) -> tuple[Scope, list[str]] | str:
        """As in model.Language. An outside name is dotted, and ends in the word that the test used."""

    @abstractmethod
    def homes(self, name: str) -> list[str]:
        """The files of the product that could define an outside name."""

    @abstractmethod
    def users(self, path: str) -> list[str]:
        """The files that may take names from one of the test side. Too many cost only time."""

    @abstractmethod
    def nature_of(self, name: str) -> str:
        """As `nature` in model.Language."""

    def hands_on(self, file: str, path: str) -> bool:
        """As in protocols.Users."""
        return not self.layout.holds_tests(file)

    def nature(self, name: str) -> str:
        """The model's own functions, such as `__record__`, are the same in every language."""
        return natures.nature(name) if name.startswith("__") else self.nature_of(name)

    def library(self, name: str) -> model.Function | None:
        text = self.library_text(name)
        if not text:
            return None
        from freezegate.languages.python import library

        return library.written(name, text)

    def library_text(self, name: str) -> str | None:
        return self.LIBRARY.get(name)

    def open_imports(self, path: str, name: str) -> Sequence[str]:
        return self.unit(path).open_imports if path else ()

    def text(self, path: str) -> str:
        """Empty for a file that is absent or cannot be read."""
        return self.tree.text(path)

    def parse(self, path: str) -> Syntax:
        """Raises Invalid. A file that is absent is empty."""
        return trees.parse(self.tree.read(path, limits.SOURCE) or b"", path, self.grammar(path))

    def unit(self, path: str) -> Unit:
        """Raises Invalid."""
        if path not in self._units:
            self._units[path] = self.read(path, self.parse(path))
        return self._units[path]

    def forget(self, path: str) -> None:
        self._units.pop(path, None)
