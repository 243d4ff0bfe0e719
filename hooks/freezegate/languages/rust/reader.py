"""A tree's Rust tests."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from freezegate.errors import Invalid
from freezegate.languages.layout import Layout
from freezegate.languages.model import Node, Scope
from freezegate.languages.rust import library, macros, source
from freezegate.languages.rust.contents import Contents, is_shared, serves_tests
from freezegate.languages.rust.crates import Module, crates_of, is_an_include, marked
from freezegate.languages.rust.definitions import Definitions, readable
from freezegate.languages.rust.examples import Example
from freezegate.languages.rust.paths import is_a_test
from freezegate.languages.rust.plans import Plan
from freezegate.languages.rust.source import CALL, Item
from freezegate.languages.syntax import reader, trees
from freezegate.languages.syntax.reader import Unit
from freezegate.languages.syntax.trees import Syntax, children
from freezegate.text import digest

WITH_CASES = ("rstest", "test_case", "test_matrix")


class Test(reader.Test):
    """It has no nodes. Its item gives its text, so that an edit of one test does not parse the file's others."""

    item: Item

    @property
    def line(self) -> int:
        return self.item.line + self.item.heading.count("\n")

    @cached_property
    def written(self) -> str:
        marks = (source.spelled(source.tokens(mark)) if "\n" in mark else mark for mark in self.item.marks)
        return "".join(f"#[{mark}]\n" for mark in marks) + readable(self.item)

    @property
    def body_text(self) -> str:
        return f"{{{self.item.inside}}}"

    @property
    def body(self) -> str:
        return digest(trees.tokens(self._parsed()[-1].children_by_field_name("body")))

    @property
    def code(self) -> str:
        nodes = self._parsed()
        return trees.tokens(nodes, without=[name.byte_range for name in nodes[-1].children_by_field_name("name")])

    def _parsed(self) -> list[Syntax]:
        """Its attributes and its function. If the grammar cannot read those, it is given them as mere tokens."""
        root = macros.parsed(self.written) or macros.parsed(f"fn {self.name}() {{ unread! {{ {self.item.text} }} }}")
        if not root:
            raise Invalid(f"{self.home}: cannot be parsed")
        return children(root)


class Reader(reader.Reader):
    GLOBS = ("*.rs",)
    SIDE = ("rust.side", "RustSide")
    LIBRARY = library.FUNCTIONS

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.crates = crates_of(layout)
        self.contents = Contents(self.crates)
        self.definitions = Definitions(self.contents)

    def grammar(self, path: str) -> str:
        return macros.GRAMMAR

    def nature_of(self, name: str) -> str:
        return library.nature(name)

    def imported(self, path: str, origin: str) -> tuple[Scope, list[str]] | str:
        return self.definitions.imported(origin)

    def open_imports(self, path: str, name: str) -> Sequence[str]:
        return ()

    def homes(self, name: str) -> list[str]:
        return self.tree.search([name.rpartition(".")[2]], self.GLOBS)

    def users(self, path: str) -> list[str]:
        """The files that it brings in; and those around it too, if they can see anything that it has for tests."""
        try:
            home = self.crates.home(path)
            found = [one.path for one in self.crates.below(home)]
            items = ((module, item) for module in self.contents.modules(home) for item in self.contents.items(module))
            if not any(is_shared(module, item) for module, item in items):
                return found
        except Invalid:
            found = []
        top = self.crates.package(path).folder
        folder = top + path[len(top) :].partition("/")[0] + "/"
        around = [one for one in self.layout.folders.files_below(folder) if one.endswith(".rs")]
        return [*found, *around, *(self.tree.search([path.rpartition("/")[2] + '"'], self.GLOBS))]

    def unit(self, path: str) -> Unit:
        """No parser is needed to list the tests."""
        if path not in self._units:
            self._units[path] = self.read(path)
        return self._units[path]

    def read(self, path: str, root: Syntax | None = None) -> Unit:
        seen: Counter[str] = Counter()
        tests = []
        for module, item in self._written_in(path):
            if not item.code.endswith("}"):
                raise Invalid(f"{path}: cannot be parsed: a test has no body")
            name = "::".join((path, *module.names[len(self.crates.home(path).names) :], item.name))
            seen[name] += 1  # several of one name are each under a `cfg` of its own
            tests.append(self._test(f"{name}#{seen[name]}" if seen[name] > 1 else name, module, item))
        return Unit(Scope(path, "", [], is_class=False), tests=tests, inherits=True)

    def example(self, root: str, example: Example) -> Test:
        """One from a doc comment, as a crate of its own. `root` is its library's first file."""
        item = example.as_a_test()
        module = Module(root, "", [item], None, marked("cfg(test)"))
        return self._test(f"{root}::an example", module, item)

    def _written_in(self, path: str) -> list[tuple[Module, Item]]:
        found = []
        for module in self.contents.modules(self.crates.home(path)):
            for item in self.contents.items(module):
                if is_a_test(item):
                    found.append((module, item))
                elif item.kind == CALL and self._may_write_tests(module, item):
                    found.append((module, _as_one_test(item)))
        return sorted(found, key=lambda one: one[1].line)

    def _may_write_tests(self, module: Module, call: Item) -> bool:
        """For a macro that cannot be expanded."""
        if is_an_include(call) or not self.layout.holds_tests(module.path):
            return False
        if library.is_named_for_tests(call.name) and ("test" in call.name or serves_tests(module, call)):
            return True
        return bool(self.contents.macros(module, call.last_name, call.line))

    def _test(self, test_id: str, module: Module, item: Item) -> Test:
        around = f"{module.marks} {item.heading if readable(item) != item.code else ''}"

        def plan() -> Node:
            return Plan(self.definitions, module, item).statement()

        reported = self._reported(module, item)
        test = Test(test_id, item.name, module.path, (), None, None, around, plan, reported)  # type: ignore[arg-type]
        test.item = item
        return test

    def _reported(self, module: Module, item: Item) -> tuple[str, ...]:
        """As nextest writes it. Cases are tests of their own there."""
        package = self.crates.package(module.root.path)
        target = package.targets.get(module.root.path)
        binary = f"{package.name}*"
        if target and (module.root.path == module.path or target.kind != "test"):
            ending = {"lib": "", "test": f"::{target.name}"}.get(target.kind, f"::{target.kind}/{target.name}")
            binary = package.name + ending
        name = f"{binary}::{'::'.join((*module.names, item.name))}"
        has_cases = any(word in mark for mark in item.marks for word in WITH_CASES)
        return (name, f"{name}::*") if has_cases else (name,)


def _as_one_test(call: Item) -> Item:
    """In place of all those that a macro may write. It is named after the macro and its first word."""
    name = re.sub(r"\W+", "_", " ".join([call.name, *re.findall(r"\w+", call.inside)[:1]]))
    return Item("fn", name, (*call.marks, "test"), f"fn {name}() {{ {call.code} }}", f" {call.code} ", call.line)
