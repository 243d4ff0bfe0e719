"""What a function, or the top of a file, changes for other tests and does not put back."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

from freezegate.languages import model
from freezegate.languages.expansion import shown
from freezegate.languages.expansion.statements import Expansion
from freezegate.languages.expansion.trace import CALL, EFFECT, Step
from freezegate.languages.expansion.values import Value, callee_of, is_operator, name_of, shapes_within
from freezegate.languages.python.conventions import ANY_SET_UP
from freezegate.languages.python.module import Module, place_of
from freezegate.languages.python.natures import nature
from freezegate.languages.python.reader import Reader
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.shared_state import (
    A_COMMAND,
    A_PATCH,
    PATCH,
    TABLES,
    SharedState,
    holds_test_code,
    is_pytests,
)
from freezegate.languages.python.survey import is_fixture, is_test
from freezegate.text import words

MOST_PLACES = 200  # that stand changed at once, past which nothing counts as put back
THE_RUN = "the run"  # in place of a place
ENDS_THE_RUN = ("pytest.exit", "os._exit", "os.exec")  # how their names start
STEERING = {
    *(("session", name) for name in ("items", "testsfailed", "exitstatus", "shouldstop", "shouldfail")),
    ("pluginmanager", "register"),
}
CLEANUPS = (".addCleanup", ".addClassCleanup", ".addfinalizer", ".callback", "unittest.addModuleCleanup")
EMPTYING = ("clear", "pop", "remove", "discard")
ENDS_A_PATCH = {"stop", "stopall", "undo", "__exit__"}


class Lasting:
    """One piece of code, written out. Raises Invalid."""

    def __init__(self, reader: Reader, module: Module, old_names: Collection[str]) -> None:
        """`old_names` are those of the file's variables that tests of the target may use."""
        self._reader = reader
        self._module = module
        self._expansion = Expansion(reader)
        self._state = SharedState(reader.modules, module.path, self._expansion.spaces.values(), old_names)
        self.left: dict[str, Value] = {}  # each place that stays changed, and the step that changed it
        self.tended: set[str] = set()  # the last words of the places that it stores in, or has a tool put back

    def run_statements(self, places: Collection[int]) -> None:
        """Those at these places, at the top of the file or of a class."""
        expansion = self._expansion
        for scope in (self._module.top, *self._module.scopes.values()):
            space = self._reader.space(expansion, scope)
            for part in space.scope.parts:
                if part.place in places:
                    expansion.run_part(space, part, for_its_effect=True)
        steps = [step for step in expansion.on_import if step.is_own]
        for step in filter(_may_store, steps):
            self._take(step.value, on_import=True)
        self._look_for_an_end(steps, (*ENDS_THE_RUN, "sys.exit"))

    def run_function(self, function: Function, *, stays_open: bool = False) -> None:
        """`stays_open`: it is a fixture that other tests meet while it waits at its `yield`."""
        steps = self._steps_of(function)
        pause = next((step.time for step in steps if is_operator(step.value, "yield")), len(steps))
        refused = {step.value.parts[0] for step in steps if step.claim.relation == "meets"}
        if stays_open:
            steps = steps[:pause]
        for step in steps:
            if _may_store(step) and step.value not in refused:
                self._take(step.value, may_restore=step.time > pause or not _comes_before_tests(function))
            if stays_open and step.until > pause and _opens_a_patch(step.value):
                self.left[f"{step.value.shape}.{A_PATCH}"] = step.value
        if not stays_open:
            self._allow_for_tools(steps)
        if "fork" not in function.text:
            self._look_for_an_end(steps, ENDS_THE_RUN)

    def _steps_of(self, function: Function) -> list[Step]:
        reader, expansion = self._reader, self._expansion
        closure = reader.closure(expansion, function)
        frame = reader.frame(expansion, function.owner, place_of(function.stub))
        for decorator in function.stub.decorator_list:
            value = expansion.evaluate(reader.parts(function.source.path).expression(decorator), frame)
            if value.kind == "closure":
                expansion.call(value, [expansion.given(function.name)])
        given = {}
        for parameter in closure.function.code().parameters:
            given[parameter.name] = expansion.given(parameter.name)
            if parameter.default:
                expansion.default(closure, parameter)
        if "self" in given:
            classes = [one for one in reader.modules.lineage(function.owner) if isinstance(one, Scope)]
            given["self"] = Value("instance", None, (), ([reader.space(expansion, one) for one in classes], {}))
        expansion.run(closure, given)
        return expansion.trace.close()

    def _take(self, step: Value, *, on_import: bool = False, may_restore: bool = False) -> None:
        """`may_restore`: it runs after tests, so that it may be putting back what they changed."""
        store = self._state.store_by(step, on_import=on_import)
        if not store or len(self.left) > MOST_PLACES:
            return
        self.tended.add(_word_of(store.place))
        commands = {one: earlier for one, earlier in self.left.items() if one.endswith(A_COMMAND)}
        within = {one: earlier for one, earlier in self.left.items() if f"{one}.".startswith(f"{store.place}.")}
        if store.place.endswith(A_PATCH):
            restores = False
        elif store.place.endswith(A_COMMAND):
            restores = may_restore or any(one.shape != step.shape for one in commands.values())
        elif store.value:
            restores = self._is_the_old_value(store.place, store.value, is_second=may_restore or bool(within))
        else:
            empties = _word_of(callee_of(step)) in EMPTYING and (bool(commands) or store.place in TABLES)
            restores = may_restore or empties or any(callee_of(one) != callee_of(step) for one in within.values())
        if restores:
            for place in commands | within:
                del self.left[place]
        else:
            self.left[store.place] = step

    def _is_the_old_value(self, place: str, value: Value, *, is_second: bool) -> bool:
        """Where that cannot be told, a second store is taken for it, unless it stores the test's own code."""
        is_unset = place.startswith(TABLES) and value.label == "deleted"
        if is_unset or self._state.name_of(value) == place:
            return True
        at_first = self._state.written_at(place)
        if isinstance(at_first, ast.Constant) and value.kind == "constant":
            return bool(at_first.value == value.held)
        return is_second and not holds_test_code(value)

    def _allow_for_tools(self, steps: list[Step]) -> None:
        """A patch, a cleanup or a `with` block that names a place puts it back. A callback counts as run last."""
        inside = shapes_within(step.value for step in steps).values()
        for step in _done_by_callbacks(inside):
            self._take(step, may_restore=True)
        tools = shapes_within(step.value for step in steps if _may_put_back(step.value)).values()
        named = words(" ".join(str(one.label) for one in tools))
        if any(one.kind in ("attribute", "outside") and _word_of(one.label) in ENDS_A_PATCH for one in inside):
            named.add(A_PATCH)
        if any(callee_of(one) in CLEANUPS for one in tools):
            named.add(A_COMMAND)
        self.tended |= named
        self.left = {place: step for place, step in self.left.items() if not is_among(place, named)}

    def _look_for_an_end(self, steps: list[Step], endings: tuple[str, ...]) -> None:
        for value in shapes_within(step.value for step in steps).values():
            if name_of(value).startswith(endings) or _steers_the_run(value):
                self.left[THE_RUN] = value

    def said(self, place: str) -> str:
        return shown.value(self.left[place])


def is_among(place: str, tended: set[str]) -> bool:
    """Whether these have its last word, or that of the table which holds it."""
    return any(_word_of(one) in tended for one in (place, *TABLES) if place.startswith(one))


def _word_of(place: str) -> str:
    return place.rpartition(".")[2]


def _comes_before_tests(function: Function) -> bool:
    """Any other is a teardown, or a helper, which is judged as a part of its callers."""
    is_set_up = function.name in ANY_SET_UP or function.name.startswith("pytest_")
    return is_set_up or is_test(function.stub, function.owner) or any(map(is_fixture, function.stub.decorator_list))


def _may_store(step: Step) -> bool:
    return step.kind == EFFECT or (step.kind == CALL and nature(callee_of(step.value)) in model.CHANGING)


def _opens_a_patch(step: Value) -> bool:
    callee = callee_of(step.parts[0]) if step.kind == "enter" else ""
    return callee.startswith(PATCH) or "MonkeyPatch" in callee


def _steers_the_run(value: Value) -> bool:
    """It is the running pytest's list of tests or its score, or a way to give it a plugin."""
    return value.kind == "attribute" and is_pytests(value) and (value.parts[0].label, value.label) in STEERING


def _may_put_back(step: Value) -> bool:
    callee = callee_of(step)
    is_a_tool = callee.startswith(PATCH) or (callee.startswith(".") and nature(callee) == model.PATCHES)
    return step.kind == "enter" or callee in CLEANUPS or is_a_tool


def _done_by_callbacks(values: Collection[Value]) -> Iterator[Value]:
    functions = (value for value in values if value.kind == "function")
    return (part.parts[0] for function in functions for part in function.parts if is_operator(part, "when"))
