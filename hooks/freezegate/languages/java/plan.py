"""One test, as its JUnit runs it: the objects, the hooks, the rows, and all that its annotations add."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from freezegate.languages.java import library, marks, rows
from freezegate.languages.java.assertions import ends_within
from freezegate.languages.java.handlers import NO_EXCEPTION_YET
from freezegate.languages.java.instance import Instance
from freezegate.languages.java.library import JUPITER, RULES
from freezegate.languages.java.marks import Mark
from freezegate.languages.java.nodes import check, raises
from freezegate.languages.java.outline import (
    CONSTRUCTOR,
    FIELD,
    METHOD,
    OTHER,
    Class,
    Declaration,
    Member,
    declared_type,
)
from freezegate.languages.java.statements import JavaLowering
from freezegate.languages.java.suites import Method, Suite
from freezegate.languages.model import EMPTY, NOTHING, Node, bind, block, do, operator, outside_call
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.nodes import SKIP, acts, around, constant, invoke, loop, skip_if
from freezegate.languages.syntax.trees import children

ROW, CLASS_ROW = Node("name", "row"), Node("name", "row of the class")
PARAMETERS, PARAMETER = (f"org.junit.runners.Parameterized.{name}" for name in ("Parameters", "Parameter"))
READ_ELSEWHERE = (PARAMETERS, PARAMETER, marks.DISPLAY_NAME)
# A field with one of these bears only on the tests that use it.
GIVES_A_VALUE = {"TempDir", "Mock", "Spy", "Captor", "Autowired", "Inject", "Value", "LocalServerPort"}
QUIET_RULES = (
    outside_call(RULES + "TemporaryFolder"),
    outside_call(RULES + "TestName"),
    outside_call(NO_EXCEPTION_YET),
)
PLAIN_RUNNERS = ("org.junit.runners.JUnit4", "org.junit.runners.BlockJUnit4ClassRunner")
MOCKITO, SPRING = "org.mockito.junit.", "org.springframework.test.context."
EXTENSIONS = {  # what JUnit 4's runner and JUnit 5's extension both do
    **dict.fromkeys((MOCKITO + "MockitoJUnitRunner", MOCKITO + "jupiter.MockitoExtension"), "Mockito"),
    **dict.fromkeys((SPRING + "junit4.SpringRunner", SPRING + "junit.jupiter.SpringExtension"), "Spring"),
}
EXTEND_WITH = JUPITER + "extension.ExtendWith"


class Plan:
    def __init__(self, suite: Suite, test: Method, instance: Instance, is_chosen_by: Callable[[str], bool]) -> None:
        """`is_chosen_by` says whether the build could pick or drop tests by a tag."""
        self._suite, self._test, self._instance = suite, test, instance
        self._classes = instance.classes
        self._is_chosen_by = is_chosen_by
        self._members = instance.members
        self._lowering = self._inside(test.member.owner)

    def _inside(self, where: Class) -> JavaLowering:
        return JavaLowering(self._instance, where)

    def statement(self) -> Node:
        first = block(*self._conditions(), *self._fields(are_static=True), *self._hooks(marks.BEFORE_ALL))
        return _between(first, self._for_each_row(), block(*self._hooks(marks.AFTER_ALL)))

    def _for_each_row(self) -> Node:
        test = self._test
        said = [mark for mark in test.marks if self._is_a_source(mark)]
        tables = [table for mark in said for table in rows.tables(mark, test.member, self._inside(mark.where))]
        found = self._once(has_rows=bool(tables))
        if tables:
            found = block(*(_loop(ROW, table, found) for table in tables))
        if shared := self._marked(PARAMETERS):
            found = _loop(CLASS_ROW, invoke(self._lowering.member(shared[-1])), found)
        return found

    def _is_a_source(self, mark: Mark) -> bool:
        return rows.is_a_source(mark) and any(one.word == "ParameterizedTest" for one in self._test.marks)

    def _once(self, *, has_rows: bool) -> Node:
        first = block(*self._fields(are_static=False), *self._constructors(), *self._hooks(marks.BEFORE))
        test, lowering = self._test.member, self._inside(self._test.member.owner)
        lowering.test_body = test.body if self._test.version == 4 else None
        code = lowering.settled(lambda: lowering.definition(test))
        result = invoke(code, *self._arguments(test, ROW if has_rows else None))
        is_a_claim = declared_type(test.node).lower() == "boolean"  # as in jqwik
        body = check(result) if is_a_claim else do(result)
        for mark in self._test.marks:
            if mark.name == marks.TEST_4 and "expected" in mark.arguments:
                body = raises(self._inside(mark.where).expression(mark.arguments["expected"]), NOTHING, body)
        return _between(first, body, block(*self._hooks(marks.AFTER)))

    def _run(self, member: Member, row: Node | None = None) -> Node:
        return do(invoke(self._inside(member.owner).member(member), *self._arguments(member, row)))

    def _arguments(self, member: Member, row: Node | None) -> list[Node]:
        """A parameter that no row fills is given by an extension, by its type and its annotations."""
        lowering, given = self._inside(member.owner), []
        for number, parameter in enumerate(member.parameters):
            said = list(map(lowering.mark, self._classes.marks_among(Declaration(parameter).annotations, member.owner)))
            value = _column(row, number, len(member.parameters)) if row else None
            if said or not value:
                kind = lowering.kind(parameter.child_by_field_name("type"))
                value = outside_call("Object", kind, *said, value or constant(number))
            given.append(value)
        return given

    def _marked(self, name: str) -> list[Member]:
        return [member for member in self._members if any(mark.name == name for mark in self._classes.marks(member))]

    def _hooks(self, role: str) -> Iterator[Node]:
        hooks = [one for suite in self._suite.chain for one in suite.hooks if one.role == role]
        hooks = [one for one in hooks if self._test.version in (one.version, marks.UNKNOWN)]
        if role in (marks.AFTER, marks.AFTER_ALL):
            hooks.reverse()
        for hook in hooks:
            yield from (acts(self._lowering.mark(mark)) for mark in hook.marks if mark.name not in marks.ROLES)
            yield self._run(hook.member)

    def _fields(self, *, are_static: bool) -> Iterator[Node]:
        """Every first value is worked out, since that may do something. Initializer blocks run in their places."""
        for member in (one for one in self._members if ("static" in one.modifiers) == are_static):
            if member.kind == FIELD:
                yield bind(self._instance.slot(member) or NOTHING, self._first_value(member))
            elif member.kind == OTHER:
                yield self._run(member)

    def _first_value(self, field: Member) -> Node:
        for mark in self._classes.marks(field):
            if mark.name == PARAMETER:
                return _column(CLASS_ROW, rows.place_of(mark), len(self._marked(PARAMETER)))
        return self._lowering.member(field)

    def _constructors(self) -> Iterator[Node]:
        """One that does not name another runs its base's first."""
        row = CLASS_ROW if self._marked(PARAMETERS) else None
        for suite in self._suite.chain:
            calls: list[Node] = []
            for one in suite.line:
                found = one.called.get((CONSTRUCTOR, one.name), [])
                found = [each for each in found if one is suite.own or not each.types]
                calls[:0] = (self._run(each, row) for each in found)
                statements = (statement for each in found for statement in children(each.body))
                if any(statement.type == "explicit_constructor_invocation" for statement in statements):
                    break
            yield from calls

    def _conditions(self) -> Iterator[Node]:
        """A project may lack the engine for an older JUnit, so a test may only move to a newer one."""
        for version in range(self._test.version, 5):
            yield skip_if(Node("import", f"the build does not run JUnit {version}"))
        said = [mark for suite in self._suite.chain for mark in suite.marks]
        for mark in sorted(said + self._test.marks, key=lambda mark: mark.name):
            yield from self._of_a_mark(mark, is_heeded=mark in self._test.marks or self._is_on_the_class_itself(mark))
        for member in sorted(self._members, key=lambda member: member.name):
            if self._bears_on_every_test(member):
                value = self._lowering.member(member)
                yield acts(self._lowering.annotated(member, value), constant("public" in member.modifiers))
        for suite in self._suite.chain:
            yield from self._of_outside_bases(suite.own)

    def _is_on_the_class_itself(self, mark: Mark) -> bool:
        return any(mark.node in suite.own.annotations for suite in self._suite.chain)

    def _of_a_mark(self, mark: Mark, *, is_heeded: bool) -> Iterator[Node]:
        """A subclass does not inherit what disables a class."""
        lowering, version = self._inside(mark.where), self._test.version
        role = marks.ROLES.get(mark.name)
        if role == (version, marks.SKIP) and is_heeded:
            yield SKIP
        elif mark.name.startswith(JUPITER + "condition.") and version == 5 and is_heeded:
            yield skip_if(lowering.mark(mark))
        elif mark.name == JUPITER + "Timeout":
            yield check(lowering.mark(mark))
        elif mark.name == marks.TEST_4:
            yield from map(ends_within, lowering.all(mark.values("timeout")))
        elif mark.name == JUPITER + "RepeatedTest":
            yield check(operator("runs as often as", *lowering.all(mark.values())))
        elif mark.name in (marks.RUN_WITH, EXTEND_WITH):
            is_in_force = mark.name == (marks.RUN_WITH if version == 4 else EXTEND_WITH)
            for kind in lowering.all(mark.values()):
                name = kind.parts[0].label if kind.kind == "attribute" else ""
                if name not in PLAIN_RUNNERS:
                    yield acts(Node("import", EXTENSIONS[name]) if name in EXTENSIONS else kind, constant(is_in_force))
        elif not self._is_accounted_for(mark):
            yield acts(lowering.mark(mark))

    def _is_accounted_for(self, mark: Mark) -> bool:
        if mark.name == JUPITER + "Tag":
            written = trees.tokens(mark.values())
            return bool(re.fullmatch(r'"[\w-]+"', written)) and not self._is_chosen_by(written[1:-1])
        is_plain = mark.name in (marks.TEST_5, marks.PARAMETERIZED, marks.NESTED, marks.DISPLAY_NAME)
        return is_plain or self._is_a_source(mark)

    def _bears_on_every_test(self, member: Member) -> bool:
        """A rule, an extension, or whatever else a framework finds by an annotation."""
        said = [mark for mark in self._classes.marks(member) if mark.name not in READ_ELSEWHERE]
        if member.kind == METHOD and marks.roles(said):
            return False
        if member.kind == METHOD and not said:  # JUnit 4 runs what this gives in place of the class
            return member.name == "suite" and "static" in member.modifiers
        words = {mark.word for mark in said}
        if words == {"Rule"} and self._inside(member.owner).expression(member.body) in QUIET_RULES:
            return False
        if not words or words - GIVES_A_VALUE:
            return bool(words)
        return any(mark.word == "InjectMocks" for one in self._members for mark in self._classes.marks(one))

    def _of_outside_bases(self, one: Class) -> Iterator[Node]:
        """Such a base may call any method that it can see. JUnit 3's calls those that run the test."""
        for base in sorted(self._classes.outside_bases(one)):
            if base != library.TEST_CASE:
                yield acts(Node("import", library.short(base)), self._lowering.offered(one, _is_visible))
            elif (offered := self._lowering.offered(one, _runs_the_test)).parts:
                yield acts(Node("import", base), offered)


def _is_visible(member: Member) -> bool:
    return not member.modifiers.isdisjoint({"public", "protected"})


def _runs_the_test(member: Member) -> bool:
    return _is_visible(member) and member.name.startswith("run")


def _between(first: Node, body: Node, last: Node) -> Node:
    """What comes last runs in any case, and could still end the run."""
    return block(around(first), Node("handler", False, (body, EMPTY, around(last))))


def _loop(row: Node, table: Node, body: Node) -> Node:
    return loop(row, table, Node("case", None, (body,)))


def _column(row: Node, number: int, width: int) -> Node:
    return row if width == 1 else Node("index", None, (row, constant(number)))
