"""One case of a test: its set-up, its body and its teardown, in the runner's order."""

from __future__ import annotations

import ast
from collections.abc import Callable

from freezegate.hints import NamedTuple
from freezegate.languages.expansion.calls import Closure
from freezegate.languages.expansion.names import Frame, Space
from freezegate.languages.expansion.statements import Expansion
from freezegate.languages.expansion.trace import CALL, CHECK, ON_IMPORT, READ, Run, Trace
from freezegate.languages.expansion.values import LIGHT_OBJECTS, NONE, Value, callee_of, constant, operator
from freezegate.languages.model import Node
from freezegate.languages.python.conventions import CLASS_SET_UP, FILE_SET_UP, FILE_TEARDOWN, SET_UP, TEARDOWN
from freezegate.languages.python.fixtures import Fixture
from freezegate.languages.python.marks import Marks, Row
from freezegate.languages.python.reader import Reader
from freezegate.languages.python.scopes import Function

CAPTURING = {"capsys", "capfd", "capsysbinary", "capfdbinary", "capteesys"}
# The fixtures of the runner that do nothing until they are used.
IDLE = {"tmp_path", "tmpdir", "tmp_path_factory", "tmpdir_factory", "caplog", "recwarn", "pytestconfig", *CAPTURING}
WIDER_SCOPES = ("class", "module", "package", "session")
TOOLS = {"monkeypatch", "mocker", "subtests"}  # and those that act on no object of their own
# The names of set-up and teardown that only a TestCase has called, and those that depend on a version or on a base.
OF_UNITTEST = {"setUp", "tearDown", "setUpClass", "tearDownClass", "setUpTestData"}
UNSURE = {"setup", "teardown", "asyncSetUp", "asyncTearDown"}


class Plan(NamedTuple):
    """What all the cases of a test share."""

    test: Closure
    is_bound: bool
    is_unittest: bool
    file: Space
    classes: list[Space]  # its class, then the bases
    marks: Marks
    guards: tuple[Value, ...]
    fixtures: dict[str, list[Fixture]]
    order: list[Fixture]
    marker_readers: list[Function]
    is_a_command: Callable[[Value], bool]

    def fixture(self, name: str, asker: Fixture | None) -> Fixture | None:
        """A fixture that asks for its own name gets the one that it overrides."""
        found = self.fixtures.get(name, [])
        if asker and asker in found:
            found = found[: found.index(asker)]
        return found[-1] if found else None


class OneRun:
    def __init__(self, plan: Plan, expansion: Expansion, reader: Reader) -> None:
        self._plan = plan
        self._expansion = expansion
        self._reader = reader
        self._instance = Value("instance", None, (), (plan.classes, {}))
        self._cleanups: list[list[Value]] = []
        self._later = Value("native", held=self._clean_up_later)
        self._instance.held[1].update(addCleanup=self._later, addClassCleanup=self._later)
        self._arguments: dict[str, Value] = {}
        self._passed_on: dict[str, Value] = {}
        self._values: dict[Function, Value] = {}  # of the fixtures
        self._wrappers = list(plan.marks.wrappers)
        self._guards = plan.guards
        self._is_set_up = False
        self.trace = expansion.trace = Trace()
        expansion.givens = {}

    def run(self, case: tuple[Row, ...]) -> Run:
        plan, expansion = self._plan, self._expansion
        own = Marks([])
        self._take(case, own)
        self.trace.mutes = (*plan.marks.mutes, *own.mutes)
        labels = plan.marks.labels | own.labels
        self._wrappers += own.wrappers
        self._read_labels(labels)
        self._call_all(FILE_SET_UP, plan.file)
        self._call_all(CLASS_SET_UP)
        if any(step.kind != READ for step in self.trace.steps):
            self._share_with("class")
        if not plan.classes:
            self._call_all(("setup_function",), plan.file)
        self._from_fixture(0)
        self._call_all(TEARDOWN)
        for function, *given in reversed(self._cleanups):
            expansion.call(function, given)
        self._call_all(FILE_TEARDOWN, plan.file)
        return Run([*expansion.on_import, *self.trace.close()], frozenset(labels), plan.is_a_command)

    def _clean_up_later(self, call: list[Value]) -> Value:
        if self._expansion.trace is self.trace and call and not self.trace.all_guards():
            self._cleanups.append(call)
            return NONE
        return self._expansion.call(Value("outside", "addCleanup"), call)

    def _take(self, case: tuple[Row, ...], own: Marks) -> None:
        frame = Frame(None, 0)
        for table, row in zip(self._plan.marks.tables, case, strict=True):
            targets = tuple(Node("name", name) for name in table.names)
            self._expansion.assign(Node("tuple", None, targets) if table.is_unpacked else targets[0], row.value, frame)
            for name in table.names:
                (self._passed_on if name in table.indirect else self._arguments)[name] = frame.names[name]
            self._guards += row.guards
            for mark in row.marks:
                own.add(mark)

    def _read_labels(self, labels: set[str]) -> None:
        """A marker that a hook looks for may skip the test, and one that a fixture looks for is part of its set-up."""
        for reader in self._plan.marker_readers:
            for label in sorted(labels):
                if f'"{label}"' in reader.text or f"'{label}'" in reader.text:
                    mark = Value("outside", f"pytest.mark.{label}")
                    if reader.name.startswith("pytest_"):
                        self._expansion.mute(mark)
                    else:
                        self._wrappers.append(mark)

    def _call_all(self, names: tuple[str, ...], file: Space | None = None) -> None:
        for name in names:
            if any(name in space.scope.parts_of for space in ([file] if file else self._plan.classes)):
                found = self._expansion.member(file, name) if file else self._expansion.attribute(self._instance, name)
                if found and not self._is_a_fixture(name):
                    self._call_for_the_runner(name, found)

    def _call_for_the_runner(self, name: str, function: Value) -> None:
        expansion = self._expansion
        code = function.held.function.code() if function.kind == "closure" else None  # else it is decorated
        is_async = bool(code and code.is_async)
        if is_async or name in UNSURE or (name in OF_UNITTEST and not self._plan.is_unittest):
            expansion.mute(constant(f"its runner passes over {name}"))
        if code:
            given = [expansion.given("node")] * (len(code.parameters) - len(function.held.bound))
            expansion.call(function, given, "await" if is_async else None)
        else:
            expansion.call(function, [self._instance])

    def _is_a_fixture(self, name: str) -> bool:
        return any(one.function.name == name for one in self._plan.fixtures.get(name, ()))

    def _from_fixture(self, start: int) -> None:
        """The fixtures from this one on, and the body. One that yields has the rest run in the middle of it."""
        for number, fixture in enumerate(self._plan.order[start:], start):
            if not fixture.is_autouse:
                self._set_up_once()
            if self._reader.closure(self._expansion, fixture.function).function.code().is_generator:
                self._around(fixture, number)
                return
            self._value_of(fixture)
        self._set_up_once()
        self._body()

    def _set_up_once(self) -> None:
        if not self._is_set_up:
            self._is_set_up = True
            self._call_all(SET_UP)

    def _around(self, fixture: Fixture, number: int) -> None:
        trace, start = self.trace, len(self.trace.steps)

        def rest(value: Value) -> None:
            self._keep(fixture, value, start)
            guards, exits, trace.guards, trace.exits = trace.guards, trace.exits, (), []
            self._from_fixture(number + 1)
            trace.guards, trace.exits = guards, exits

        self._expansion.run(*self._call_of(fixture), rest)
        if fixture.function not in self._values:  # it never reaches its `yield`
            rest(NONE)

    def _value_of(self, fixture: Fixture) -> Value:
        if fixture.function not in self._values:
            self._values[fixture.function] = Value("itself")
            start, yielded = len(self.trace.steps), list[Value]()
            returned = self._expansion.run(*self._call_of(fixture), yielded.append)
            self._keep(fixture, (*yielded, returned)[0], start)
        return self._values[fixture.function]

    def _keep(self, fixture: Fixture, value: Value, start: int) -> None:
        self._values[fixture.function] = value
        is_an_object = value.kind in LIGHT_OBJECTS and fixture.name not in self._passed_on
        has_state = is_an_object or any(step.kind != READ for step in self.trace.steps[start:])
        if has_state and fixture.scope != "function":
            self._share_with(fixture.scope)

    def _share_with(self, scope: object) -> None:
        """Set-up that outlives a test may reach it changed. A scope that cannot be told is the widest."""
        for one in WIDER_SCOPES:
            self.trace.mutes += ((constant(f"an earlier test of the {one} has changed its set-up"),),)
            if one == scope:
                break

    def _call_of(self, fixture: Fixture) -> tuple[Closure, dict[str, Value]]:
        closure = self._reader.closure(self._expansion, fixture.function)
        is_bound = isinstance(fixture.function.owner.node, ast.ClassDef) and closure.function.role != "staticmethod"
        return closure, self._arguments_of(closure, [self._instance] if is_bound else [], fixture)

    def _arguments_of(self, closure: Closure, first: list[Value], asker: Fixture | None) -> dict[str, Value]:
        found = {}
        for number, parameter in enumerate(closure.function.code().parameters):
            if number < len(first):
                found[parameter.name] = first[number]
            elif parameter.kind in ("*", "**"):  # a runner looks for no fixture of that name
                found[parameter.name] = self._expansion.given(parameter.name)
            elif parameter.default:
                found[parameter.name] = self._expansion.default(closure, parameter)
            else:
                found[parameter.name] = self._asked(parameter.name, asker)
        return found

    def _asked(self, name: str, asker: Fixture | None) -> Value:
        if name in self._arguments:
            return self._arguments[name]
        if fixture := self._plan.fixture(name, asker):
            return self._value_of(fixture)
        if name == "request":
            return self._request(asker)
        if name in TOOLS:
            return Value("outside", name)
        self._expansion.hears_output |= name in CAPTURING
        is_new, given = name not in self._expansion.givens, self._expansion.given(name)
        if is_new and name not in IDLE:  # a plugin's fixture that the test never uses is there for what it does
            asked = operator("when", given, self._passed_on[name]) if name in self._passed_on else given
            self.trace.record(CALL, asked)
        return given

    def _request(self, asker: Fixture | None) -> Value:
        def by_name(given: list[Value]) -> Value:
            if len(given) == 1 and isinstance(given[0].held, str):
                return self._asked(given[0].held, asker)
            everything = [self._asked(name, None) for name in self._plan.fixtures if not asker or name != asker.name]
            parts = tuple(map(self._expansion.term, (NONE, *given, *everything)))
            return Value("call", None, parts, self.trace.record(READ, NONE))

        fields = {"cls": self._instance, "instance": self._instance, "getfixturevalue": Value("native", held=by_name)}
        fields["addfinalizer"] = self._later
        if asker and asker.name in self._passed_on:
            fields["param"] = self._passed_on[asker.name]
        return Value("instance", "request", (), ([], fields))

    def _body(self) -> None:
        plan, expansion, trace = self._plan, self._expansion, self.trace
        for name in plan.marks.fixtures:
            self._asked(name, None)
        code, contexts = plan.test.function.code(), trace.contexts
        first = [self._instance] if plan.is_bound else []
        mocks: list[Value] = []
        for wrapper in reversed(self._wrappers):
            step = expansion.enter(wrapper)
            if wrapper.kind != "call":  # a base class or a marker, which the fixtures meet too
                step.time = step.since = ON_IMPORT
            if _gives_a_mock(wrapper):
                mocks.insert(0, step.value)
        arguments = self._arguments_of(plan.test, first + mocks, None)
        if plan.marks.examples:
            trace.record(CHECK, Value("outside", "max_examples"), ">=", plan.marks.examples)
        for example in plan.marks.pinned:
            trace.record(CHECK, example)
        trace.guards, trace.is_own = self._guards, True
        if code.is_generator:  # its body never runs
            expansion.mute()
        if code.is_async:
            expansion.mute(constant("no plugin awaits it"))
        expansion.run(plan.test, arguments)
        trace.guards, trace.is_own, trace.contexts = (), False, contexts


def _gives_a_mock(wrapper: Value) -> bool:
    """`@patch("a.b")` passes the test its mock, unless it was given the replacement."""
    arguments = {"unittest.mock.patch": 1, "unittest.mock.patch.object": 2}.get(callee_of(wrapper))
    return arguments == sum(part.kind != "keyword" or part.label == "new" for part in wrapper.parts[1:])
