"""A test as pytest or unittest would run it: once for each case, with its marks and its fixtures."""

from __future__ import annotations

import ast
import itertools
import math
from functools import partial

from freezegate import limits
from freezegate.languages.expansion.names import Frame, TooLarge
from freezegate.languages.expansion.statements import Expansion
from freezegate.languages.expansion.trace import CHECK, Run, Trace
from freezegate.languages.expansion.values import Value, callee_of, constant, operator, shapes_within
from freezegate.languages.python import commands, marks
from freezegate.languages.python.collect import Test
from freezegate.languages.python.conventions import CLASS_TAKES_OVER, FILE_TAKES_OVER
from freezegate.languages.python.fixtures import Fixture, Fixtures
from freezegate.languages.python.folders import folder_of
from freezegate.languages.python.marks import Marks, Row
from freezegate.languages.python.module import place_of
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.one_run import OneRun, Plan
from freezegate.languages.python.reader import Reader
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.survey import heading_of

PLAIN_BASES = {"object", "abc.ABC", "typing.Generic", "unittest.TestCase", "unittest.case.TestCase"}


class Expanded:
    """One test's runs. Raises Invalid if a file that it reaches cannot be read, and TooLarge."""

    def __init__(self, test: Test, reader: Reader, fixtures: Fixtures) -> None:
        self._test = test
        self._reader = reader
        self._expansion = expansion = Expansion(reader)
        self.read = expansion.read
        lineage = [reader.modules.lineage(scope) for scope in test.scopes]
        self._classes = [one for line in reversed(lineage) for one in line if isinstance(one, Scope)]
        closure = reader.closure(expansion, test.function)
        parameters = [one.name for one in closure.function.code().parameters if not one.default]
        is_method = bool(test.scopes) and isinstance(test.scopes[-1].node, ast.ClassDef)
        is_bound = is_method and closure.function.role != "staticmethod"
        given = Marks(parameters[is_bound:])
        expansion.trace = Trace(is_import=True)
        self._act_on_import()
        self._read_marks(given)
        self._read_opaque_fixtures(fixtures, given)
        self._read_bases([one for line in lineage for one in line if isinstance(one, str)], given)
        own = [reader.space(expansion, one) for one in lineage[-1] if isinstance(one, Scope)] if is_method else []
        definitions: list[Function | Scope] = [*test.scopes, test.function]
        guards = [self._value(one, where) for where in definitions for one in where.guards]
        self._plan = Plan(
            test=closure,
            is_bound=is_bound,
            is_unittest=test.is_unittest,
            file=reader.space(expansion, test.module.top),
            classes=own,
            marks=given,
            guards=tuple(guards),
            fixtures=fixtures.for_test(test),
            order=[],
            marker_readers=fixtures.marker_readers(test.module.path),
            is_a_command=partial(_is_a_command, reader.modules, test.module.path),
        )
        given.mutes += expansion.trace.mutes
        self._order_fixtures()

    @property
    def spent(self) -> int:
        return self._expansion.spent

    @property
    def cases(self) -> int:
        return math.prod(len(table.rows) for table in self._plan.marks.tables)

    def runs(self) -> list[Run]:
        if self.cases > limits.RUNS:
            raise TooLarge(f"it has more than {limits.RUNS:,} cases")
        rows = itertools.product(*(table.rows for table in self._plan.marks.tables))
        return [OneRun(self._plan, self._expansion, self._reader).run(case) for case in rows]

    def by_row(self) -> list[Run]:
        """One run on symbols, and each row as a check of its own. It knows fewer rewrites, at the cost of one case."""
        tables = self._plan.marks.tables
        symbols = tuple(Row(Value("item", table.names)) for table in tables)
        found = [OneRun(self._plan, self._expansion, self._reader).run(symbols)]
        for table in tables:
            for row in table.rows:
                given, trace = Marks([]), Trace()
                for mark in row.marks:
                    given.add(mark)
                trace.guards, trace.mutes, trace.contexts = row.guards, tuple(given.mutes), tuple(given.wrappers)
                case = operator("case", constant(table.names), row.value, *trace.contexts)
                trace.record(CHECK, case)
                found.append(Run([*self._expansion.on_import, *trace.steps], frozenset(given.labels)))
        return found

    def _value(self, node: ast.expr, where: Function | Scope) -> Value:
        """An expression that stands at a definition, such as its decorator."""
        owner, place = (where.owner, where.stub) if isinstance(where, Function) else (where.outer, where.node)
        assert owner
        assert place
        frame: Frame = self._reader.frame(self._expansion, owner, place_of(place))
        lowered = self._reader.parts(where.source.path).expression(node)
        return self._expansion.term(self._expansion.evaluate(lowered, frame))

    def _act_on_import(self) -> None:
        files = (self._reader.parts(one.source.path).module for one in self._classes)
        for scope in (self._test.module.top, *(file.top for file in files), *self._classes):
            self._expansion.act(self._reader.space(self._expansion, scope))

    def _read_marks(self, given: Marks) -> None:
        test, expansion = self._test, self._expansion
        for decorator in reversed(test.function.stub.decorator_list):
            given.add(self._value(decorator, test.function))
        for scope in (*self._classes, test.module.top):
            if scope.node:
                expansion.read[scope.source.path, heading_of(scope)] = None
                for one in (*reversed(scope.node.decorator_list), *getattr(scope.node, "keywords", ())):
                    given.add(self._value(one.value if isinstance(one, ast.keyword) else one, scope))
            space = self._reader.space(expansion, scope)
            if listed := expansion.member(space, "pytestmark"):
                given.add(expansion.term(listed))
            if (switch := expansion.member(space, "__test__")) and switch.kind != "constant":
                given.mutes.append((operator("not", expansion.term(switch)),))
            taking_over = CLASS_TAKES_OVER if scope.node else FILE_TAKES_OVER
            for name in sorted(taking_over & space.scope.parts_of.keys()):
                if member := expansion.member(space, name):
                    given.wrappers.append(Value("keyword", name, (expansion.term(member),)))

    def _read_opaque_fixtures(self, fixtures: Fixtures, given: Marks) -> None:
        for module in (*fixtures.shared_files(folder_of(self._test.path)), self._test.module):
            for text in fixtures.opaque_in(module):
                self.read[module.path, text] = None
                given.wrappers.append(constant(text))

    def _read_bases(self, foreign: list[str], given: Marks) -> None:
        """A framework's class sets things up by itself, and reads the attributes that the test's own code does not."""
        bases = [base for base in foreign if base not in PLAIN_BASES]
        given.wrappers += (Value("outside", base.rpartition(".")[2]) for base in bases)
        if not bases:
            return
        for scope in self._classes:
            given.wrappers += self._computed_bases(scope)
            for name, value in scope.names.items():
                is_setting = isinstance(value, ast.expr) and f".{name}" not in scope.source.text and name != "maxDiff"
                if is_setting and (member := self._expansion.member(self._reader.space(self._expansion, scope), name)):
                    given.wrappers.append(Value("keyword", name, (self._expansion.term(member),)))

    def _computed_bases(self, scope: Scope) -> list[Value]:
        """Those that are a variable of the test side, or the result of a call, and so are not followed as classes."""
        written = zip(getattr(scope.node, "bases", ()), scope.bases, strict=True)
        module, modules = self._reader.parts(scope.source.path).module, self._reader.modules
        unknown = (node for node, base in written if isinstance(base, str) and not modules.definition(module, base))
        values = (self._value(node, scope) for node in unknown)
        return [value for value in values if value.kind in ("members", "call", "pure")]

    def _order_fixtures(self) -> None:
        """Each after those that it asks for. One with `params` is a table."""
        plan = self._plan
        direct = {name for table in plan.marks.tables for name in table.names if name not in table.indirect}
        autouse = [name for name, found in plan.fixtures.items() if any(one.is_autouse for one in found)]
        passed_on = {name for table in plan.marks.tables for name in table.indirect}

        def visit(name: str, asker: Fixture | None) -> None:
            fixture = None if name in direct else plan.fixture(name, asker)
            if fixture and fixture.function not in seen:
                seen.add(fixture.function)
                for needed in self._reader.closure(self._expansion, fixture.function).function.code().parameters:
                    visit(needed.name, fixture)
                plan.order.append(fixture)
                if "params" in fixture.options and name not in passed_on:
                    cases = self._value(fixture.options["params"], fixture.function)
                    plan.marks.tables.append(marks.table((name,), cases, is_unpacked=False, indirect=(name,)))

        seen: set[Function] = set()
        for name in (*autouse, *plan.marks.fixtures, *plan.marks.parameters):
            visit(name, None)


def _is_a_command(modules: Modules, path: str, call: Value) -> bool:
    """A method is looked for in the files of the names that its object was made from."""
    names = [one.label for one in shapes_within(call.parts[:1]).values() if one.kind == "outside"]
    return bool(commands.of(modules).places(path, callee_of(call), names))
