"""A tree's Java tests."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.languages import model
from freezegate.languages.java import library, marks, paths, types
from freezegate.languages.java.classes import Classes
from freezegate.languages.java.instance import IT, OWN, Instance
from freezegate.languages.java.outline import FIELD, METHOD, Class, File, Member
from freezegate.languages.java.suites import Method, Suite, suites_of
from freezegate.languages.layout import Layout
from freezegate.languages.model import Node, Part, Scope
from freezegate.languages.syntax import reader, trees
from freezegate.languages.syntax.reader import Test, Unit
from freezegate.languages.syntax.trees import Syntax, text

# The compiler reads the escape of an ASCII character before anything else, so one can end a comment or a string.
ESCAPE = rb"\\\\|\\u+00(0[aAdD]|[2-6][0-9a-fA-F]|7[0-9a-eA-E])"
TEST_FILES = ("*[tT]est*.java", "*src/it/*.java")
BUILD_FILES = ("*pom.xml", "*.gradle", "*.kts", "*.properties", "*.config", "*.yml", "*.yaml", "*.sh", "*akefile")
SUITE = "the suite"  # the name of what a file's `@Suite` classes run
CALLED = ("Given", "When", "Then", "And", "But", "ArchTest")  # by Cucumber, JBehave and ArchUnit
SELECTS = ("SuiteClasses", "SelectClasses", "SelectPackages")


class Reader(reader.Reader):
    GLOBS = ("*.java",)
    SIDE = ("java.side", "JavaSide")
    LIBRARY = dict.fromkeys(library.ENDS_THE_TEST, f"(*why): {model.SKIP}()")

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._text = lru_cache(maxsize=512)(super().text)
        self.classes = Classes(self)
        self._scopes: dict[str, Scope] = {}
        self._instance = cache(self._instance_of)
        self._is_chosen_by = cache(self._is_in_the_build)

    def grammar(self, path: str) -> str:
        return "tree_sitter_java.language"

    def text(self, path: str) -> str:
        return self._text(path)

    def parse(self, path: str) -> Syntax:
        data = self.tree.read(path, limits.SOURCE) or b""
        if b"\\u" in data:
            data = re.sub(ESCAPE, lambda found: bytes([int(found[1], 16)]) if found[1] else found[0], data)
        return trees.parse(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"), path, self.grammar(path))

    def nature_of(self, name: str) -> str:
        return library.nature(name)

    nature = nature_of  # it knows the model's own functions too, so Python's reader is not loaded

    def forget(self, path: str) -> None:
        super().forget(path)
        self.classes = Classes(self)

    def read(self, path: str, root: Syntax) -> Unit:
        file = self.classes.file(path)  # the one that other files get too
        top = Scope(file.path, "", list(self._suites_in(file)), is_class=False)
        if not self.layout.holds_tests(file.path):
            return Unit(top)
        self.classes.check_places(file)
        tests = [test for suite in suites_of(self.classes, file) for test in self._tests(file, suite)]
        members = (member for one in file.all_classes() for member in one.members)
        has_own_marks = any("." not in mark.name for member in members for mark in self.classes.marks(member))
        return Unit(top, (), tests, inherits=has_own_marks or any(one.written_bases for one in file.all_classes()))

    def _suites_in(self, file: File) -> Iterator[Part]:
        """A list of each class or package that a suite selects, with the other annotations that may narrow it.

        With them stand the members that a framework calls by itself, and that are no tests.
        """
        listed: list[str] = []
        for one in file.all_classes():
            said = self.classes.marks(one)
            terms = sorted(trees.tokens([mark.node]) for mark in said if mark.word not in SELECTS)
            chosen = (value for mark in said if mark.word in SELECTS for value in mark.values())
            listed += (" ".join([trees.tokens([value]), *terms]) for value in chosen)
            found = (each for each in one.members if any(mark.word in CALLED for mark in self.classes.marks(each)))
            listed += (trees.tokens([member.node]) for member in found)
        if listed:
            value = Node("tuple", None, tuple(Node("constant", one) for one in listed))
            yield Part(0, (SUITE,), " ".join(listed), False, lambda: model.bind(Node("name", SUITE), value))

    def _tests(self, file: File, suite: Suite) -> Iterator[Test]:
        tests = suite.tests
        around = _around(suite) if tests else ""
        names = suite.names[1:] if suite.names[0] == file.stem else suite.names
        uses = Counter(test.member.name for test in tests)
        is_usual = suite.chain[0].names == (file.stem,) and not paths.is_an_integration_test(file.path)
        for test in tests:
            member = test.member
            name = f"{member.name}({','.join(member.types)})" if uses[member.name] > 1 and member.types else member.name
            namesakes = (text(one.node) for one in self.classes.methods(suite.own, member.name) if one is not member)
            yield Test(
                "::".join((file.path, *names, name)),
                member.name,
                member.owner.file.path,
                [member.node],
                member.title,
                member.body or member.node,
                " ".join((around, *namesakes)),
                partial(self._plan, suite, test),
                _reported(suite, test, is_overloaded=uses[member.name] > 1),
                by_usual_runner=is_usual,
            )

    def _plan(self, suite: Suite, test: Method) -> Node:
        from freezegate.languages.java.plan import Plan  # a change that only adds tests lowers none

        return Plan(suite, test, self._instance(suite), self._is_chosen_by).statement()

    def _instance_of(self, suite: Suite) -> Instance:
        return Instance(suite.classes, [one.own for one in suite.chain], self._scopes)

    def _is_in_the_build(self, tag: str) -> bool:
        search = self.tree.search
        return bool(search([tag, "none()", "any()"], BUILD_FILES) or search(["cludeTags"], self.GLOBS))

    def imported(self, path: str, origin: str) -> tuple[Scope, list[str]] | str:
        """An outside name is its own origin."""
        return (self._scopes[origin], [IT]) if origin in self._scopes else origin.rpartition(OWN)[2]

    def homes(self, name: str) -> list[str]:
        owner = next((word for word in name.split(".") if word[:1].isupper()), None)
        found = self.tree.search([owner], [f"*/{owner}.java"]) if owner else []
        return [path for path in found if not self.layout.holds_tests(path)]

    def hands_on(self, file: str, path: str) -> bool:
        """A class has the members of its bases, without naming them."""
        if "extends" not in self.text(file) and "implements" not in self.text(file):
            return False
        try:
            lines = (self.classes.line(one) for one in self.classes.file(file).all_classes())
            return any(base.file.path == path for line in lines for base in line)
        except Invalid:
            return True

    def users(self, path: str) -> list[str]:
        names = {path.rpartition("/")[2].removesuffix(".java")}
        with suppress(Invalid):
            names.update(self.classes.file(path).classes)
        found = filter(self.layout.holds_tests, self.tree.search(names, TEST_FILES))
        whole_word = rf"(?<!\w)({'|'.join(map(re.escape, sorted(names)))})(?!\w)"
        return [user for user in found if re.search(whole_word, self.text(user))]


def _around(suite: Suite) -> str:
    """The annotations of its classes, and each member that may run without being named by a test."""
    classes = suite.classes
    found: list[str] = []
    for link in suite.chain:
        bases = [*classes.outside_bases(link.own), *map(_place, link.line)]
        found.append(" ".join(bases).encode().hex())  # by their names, any edit of a base would touch every test
        hooks = {one.member for one in link.hooks}
        tests = {one.member for one in link.tests} - hooks
        is_open = bool(link.own.written_bases or re.search(r"this(?!\.|\s*\w)", classes.text(link.own.file.path)))
        for one in link.line:
            members = (member for member in one.members if member not in tests)
            found += map(text, one.annotations)
            found += (text(member.node) for member in members if member in hooks or _runs_unasked(member, is_open))
    return " ".join(found)


def _place(one: Class) -> str:
    """With the imports that could give any of its names another meaning."""
    file = one.file
    return " ".join([file.path, one.dotted, *file.imports.get("*", []), *file.static_imports.get("*", [])])


def _runs_unasked(member: Member, is_open: bool) -> bool:
    """`is_open`: a base, or code that is given `this`, may call the methods that are not private."""
    if member.annotations:
        return True
    if member.kind == FIELD:
        return bool(member.body and not member.body.type.endswith(("literal", "true", "false")))
    return member.kind != METHOD or member.name == "suite" or (member.is_virtual and is_open)


def _reported(suite: Suite, test: Method, *, is_overloaded: bool) -> tuple[str, ...]:
    """Surefire writes `half`, `half(int)[1]` or `half[0]`. Gradle writes `half()`, or the display name."""
    owner, name = suite.own.file.prefix + "$".join(suite.own.names), test.member.name
    shown = (one for mark in test.marks if mark.name == marks.DISPLAY_NAME for one in mark.values())
    listed = ", ".join(test.member.types)
    endings = (f"({listed})*", f"{{{listed}}}*") if is_overloaded else ("(*", "{*")
    names = [name + ending for ending in endings]
    if not (is_overloaded and listed):
        names += (name, f"{name}[*")
    names += (types.string(text(one)) for one in shown if one.type == "string_literal")
    return tuple(f"{owner}::{one}" for one in names)
