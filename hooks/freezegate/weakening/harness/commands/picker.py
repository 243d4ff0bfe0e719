"""Which files, doctests and tests a run of pytest, unittest or Django picks."""

from __future__ import annotations

import posixpath
from fnmatch import fnmatchcase
from functools import cached_property

from freezegate.git.tree import Tree
from freezegate.hints import NamedTuple
from freezegate.languages.python.settings import Settings
from freezegate.weakening.harness.commands import expressions
from freezegate.weakening.place import Place


class Choice(NamedTuple):
    """What a command's own words ask for."""

    named: list[str]  # paths and node ids, from the top
    deselected: list[str]
    doctests: list[str]  # globs for the files whose examples it runs
    expressions: dict[str, str]  # of `-m` and `-k`


class Picker:
    def __init__(self, tree: Tree, collection: Settings, choice: Choice, *, is_pytest: bool) -> None:
        self.tree = tree
        self.collection = collection  # with every path from the top
        self.named, self.deselected, self.doctests, self.expressions = choice
        self.is_pytest = is_pytest
        self.names_tests = any("::" in name for name in self.named)  # and not only whole files

    def picks_file(self, path: str) -> bool:
        if not self.collection.collects(path):
            return False
        if self.is_pytest or path in self.collection.roots:
            return True
        folder = posixpath.dirname(path)
        while folder and folder not in self.collection.roots:  # unittest and Django search only packages
            if not self.tree.entry(f"{folder}/__init__.py"):
                return False
            folder = posixpath.dirname(folder)
        return True

    def picks_examples(self, path: str) -> bool:
        if path in self.collection.roots:
            return True
        fits = any(fnmatchcase(posixpath.basename(path), glob) for glob in self.doctests)
        return fits and self._any_name.collects(path.removesuffix(".py") + ".py")

    @cached_property
    def _any_name(self) -> Settings:
        return Settings("", {**self.collection.options, "python_files": ["*"]})

    def nodes_in(self, path: str) -> set[str]:
        """The tests and classes of a file that the command names."""
        return {name for name in self.named if name.startswith(path + "::")}

    def picks_name(self, test_id: str, *, is_unittest: bool) -> bool:
        """Apart from `-m` and `-k`."""
        path, *classes, function = test_id.partition("[")[0].split("::") if "::" in test_id else (test_id, "test")
        nodes = self.nodes_in(path)
        if not self.picks_file(path) or (nodes and not any(f"{test_id}::".startswith(f"{one}::") for one in nodes)):
            return False
        if any(test_id.startswith(prefix) for prefix in self.deselected):
            return False
        if is_unittest or not self.is_pytest:
            return is_unittest
        classes = [name for name in classes if not name.startswith("describe")]
        is_test = self.collection.is_test
        return is_test(function, "python_functions") and all(is_test(name, "python_classes") for name in classes)

    def picks(self, test: Place) -> bool:
        keywords = " ".join([test.id, *test.labels]).lower()
        return (
            self.picks_name(test.id, is_unittest=test.is_unittest)
            and expressions.holds(self.expressions["-m"], test.labels.__contains__)
            and expressions.holds(self.expressions["-k"], lambda word: word.lower() in keywords)
        )
