"""Calls. A function of the test side is written out; one that outside code will call is quoted whole."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable

from freezegate import limits
from freezegate.hints import NamedTuple
from freezegate.languages import model
from freezegate.languages.expansion import folding, loops
from freezegate.languages.expansion.claims import Claim
from freezegate.languages.expansion.names import Frame, Names, Space
from freezegate.languages.expansion.trace import CALL, CHECK, EFFECT, ON_IMPORT, READ, Trace
from freezegate.languages.expansion.values import (
    NONE,
    OBJECTS,
    Value,
    callee_of,
    constant,
    expose,
    is_as_written,
    name_of,
    operator,
    owner_of,
    tuple_of,
)
from freezegate.languages.model import Function, Language, Node


class Closure(NamedTuple):
    function: Function
    frame: Frame | None
    defaults: dict[str, Value]  # those worked out so far
    bound: tuple[Value, ...] = ()  # a method's `self`

    def as_value(self) -> Value:
        return Value("closure", None, (), self)


class Heading(NamedTuple):
    """The label of a quoted function."""

    parameters: tuple[str, ...]  # the kind of each
    is_async: bool
    role: str


class Calls(Names):
    def __init__(self, language: Language) -> None:
        super().__init__(language)
        self.on_yield: dict[Frame, Callable[[Value], None]] = {}
        self.hears_output = False  # the test captures what is printed
        self._running: list[object] = []
        self._quoted: dict[Value, Value] = {}

    @abstractmethod
    def evaluate(self, node: Node, frame: Frame) -> Value: ...

    def call(self, callee: Value, given: list[Value], how: str | None = None) -> Value:
        """`given` holds the arguments by position, then those by keyword."""
        if how == model.WAIT:
            is_plain = callee.kind in ("closure", "function") and not callee.held.function.code().is_async
            is_known = callee.kind == "outside" and self.language.library(name_of(callee))
            return self._waited_for(self.call(callee, given, None if is_plain or is_known else "await"))
        if callee.kind == "native":
            return callee.held(given)  # type: ignore[no-any-return]
        name = name_of(callee)
        closure = callee.held if callee.kind in ("closure", "function") else None
        if callee.kind == "outside" and (function := self.language.library(name)):
            closure = Closure(function, None, {})
        if closure and closure.function.code not in self._running and len(self._running) < limits.NESTING:
            code = closure.function.code()
            is_run = not code.is_generator and code.is_async == (how == "await")
            if is_run and (arguments := self._arguments(closure, given)) is not None:
                return self.run(closure, arguments)
        if name == model.LEFT_OUT:
            return constant(given[0].shape == NONE.shape)
        if name == model.SKIP:
            self.skip()
            return NONE
        return self._outside(name, tuple(map(self.term, (callee, *given))), how)

    def _waited_for(self, value: Value) -> Value:
        """A call that has only just been made is as good as awaited on the spot."""
        if value.kind == "call" and value.held in self.trace.steps[-1:]:
            value.label = "await"
            value.reshape()
        if value.label == "await" or value.kind in ("constant", "pure", "list", "closure", "function", "file"):
            return value
        return self._outside("await", (Value("outside", "await"), self.term(value)), "await")

    def run(self, closure: Closure, arguments: dict[str, Value], rest: Callable[[Value], None] | None = None) -> Value:
        """`rest` is what happens while the function waits at its `yield`."""
        code = closure.function.code()
        frame = Frame(closure.frame, len(self.trace.guards), code.names)
        frame.is_call = True
        frame.names.update(arguments)
        if rest:
            self.on_yield[frame] = rest
        self._running.append(closure.function.code)
        if not self.execute(code.body, frame):
            frame.results.append((NONE, ()))
        self._running.pop()
        self.trace.end_exits(frame)
        *earlier, (result, _) = frame.results or [(NONE, ())]
        for value, guards in reversed(earlier):
            result = self.gated(self.term(value), self.term(result), guards)
        return result

    def term(self, value: Value) -> Value:
        """The value as a part of another. Code of the test side is spelled out, so that its name does not matter."""
        if value.kind not in ("closure", "class", "file", "instance"):
            return value
        if value not in self._quoted:
            self._quoted[value] = Value("itself")
            self._quoted[value] = self._function(value.held) if value.kind == "closure" else self._members(value)
        return self._quoted[value]

    def default(self, closure: Closure, parameter: model.Parameter) -> Value:
        if parameter.name not in closure.defaults and parameter.default:
            closure.defaults[parameter.name] = self.evaluate(parameter.default, closure.frame or Frame(None, 0))
        return closure.defaults[parameter.name]

    def _arguments(self, closure: Closure, given: list[Value]) -> dict[str, Value] | None:
        """Each parameter's value; None if that cannot be told."""
        if any(one.kind == "spread" for one in given):
            return None
        placed = [*closure.bound, *(one for one in given if one.kind != "keyword")]
        named = {one.label: one.parts[0] for one in given if one.kind == "keyword"}
        found = {}
        for parameter in closure.function.code().parameters:
            if parameter.kind == "*":
                found[parameter.name], placed = tuple_of(map(self.term, placed)), []
            elif parameter.kind == "**":
                pairs = (tuple_of((constant(key), self.term(value))) for key, value in named.items())
                found[parameter.name], named = Value("dict", None, tuple(pairs), "arguments"), {}
            elif placed and not parameter.kind:
                found[parameter.name] = placed.pop(0)
            elif parameter.name in named:
                found[parameter.name] = named.pop(parameter.name)
            elif parameter.default:
                found[parameter.name] = self.default(closure, parameter)
            else:
                return None
        return None if placed or named else found

    def _outside(self, name: str, parts: tuple[Value, ...], how: str | None) -> Value:
        nature, trace = self.language.nature(name), self.trace
        if nature == model.PRINTS and not self._is_heard() and all(map(_is_for_the_terminal, parts)):
            return NONE
        if name in loops.VIEWS and parts[0].parts and is_as_written(parts[0].parts[0]):
            nature = model.PURE
        if nature == model.PURE and any(part.name and self._counts_out(part) for part in parts):
            nature = model.TAKES
        if nature == model.PURE:
            value = Value("pure", None, parts)
            is_of_a_variable = len(parts) == 2 and parts[1].kind == "outside"  # len(shop.LOG)
            may_change = any(part.has_objects for part in parts) or is_of_a_variable
            return trace.stamp(value) if may_change else value
        if how == "decorate" and _is_one_more_route(*parts):
            parts = (parts[0], parts[1].parts[1])
        value = Value("call", how if how == "await" else None, parts)
        expose(parts)
        is_local = owner_of(parts[0]).kind in OBJECTS or (
            nature == model.TAKES and any(part.has_objects for part in parts)
        )
        registers = how == "decorate" and trace.is_import and _is_a_method(parts[0])
        acts = registers or nature in model.CHANGING
        kind = EFFECT if acts else CALL
        value.held = step = trace.record(CHECK if nature == model.ASSERTS else kind, value)
        is_tried_out = trace.is_own and len(parts) > 1  # the test's own `Cart(3)` shows that it takes that
        step.may_be_idle = nature == model.MAKES and not trace.is_quoted and not is_tried_out
        step.is_ambient = nature == model.PATCHES or not is_local
        return trace.stamp(value)

    def _is_heard(self) -> bool:
        """Whether anything could capture what is printed here. A framework's TestCase does not."""
        may_listen = any(not name_of(context.parts[0]).endswith("TestCase") for context in self.trace.contexts)
        return self.hears_output or self.trace.is_quoted or may_listen

    def _counts_out(self, value: Value) -> bool:
        return self.language.nature(callee_of(value)) == model.COUNTS_OUT

    def skip(self) -> None:
        if self.trace.is_quoted:
            self.trace.record(EFFECT, Value("outside", model.SKIP))
        else:
            self.mute(*self.trace.all_guards())

    def mute(self, *conditions: Value) -> None:
        """From here on, nothing counts when all of the conditions hold."""
        if len(conditions) == 1:
            self.trace.mutes += tuple(folding.split(one) for one in folding.split(conditions[0], "or"))
        else:
            self.trace.mutes += (conditions,)

    def _function(self, closure: Closure) -> Value:
        """Its effects and its result. Its checks become the test's, so that one more of them changes nothing."""
        function, code = closure.function, closure.function.code()
        if self._running.count(function.code) > 1:
            return Value("itself")
        outer, self.trace = self.trace, Trace(is_quoted=True)
        self.trace.is_kept = bool(function.name)
        arguments = dict(zip((one.name for one in code.parameters), closure.bound, strict=False))
        for number, parameter in enumerate(code.parameters[len(arguments) :]):
            name = parameter.name if function.name else f"argument {number}"
            arguments[parameter.name] = Value("parameter", name).at(0 if parameter.kind else number + 1)
        defaults = [
            operator("default", arguments[one.name], self.term(self.default(closure, one)))
            for one in code.parameters
            if one.default
        ]
        result = self.term(self.run(closure, arguments))
        inner, self.trace = self.trace, outer
        if not function.name and not defaults and _only_hands_on(result, arguments, inner):
            return result.parts[0]
        inner.settle([result])
        effects = [step for step in inner.steps if step.kind == EFFECT]
        done = (operator("when", step.value, *step.guards, *step.contexts) for step in effects)
        label = Heading(tuple(one.kind for one in code.parameters), code.is_async, function.role)
        quoted = Value("function", label, (*defaults, *done, result), closure)
        for step in inner.steps:
            if step.kind == CHECK:
                earlier = sum(effect.time < step.time for effect in effects)
                step.value = Value("inside", earlier, (step.value, quoted, *step.contexts))
                step.claim = Claim(step.claim.relation, step.value, step.claim.expected)
                step.time, step.contexts, step.mutes = ON_IMPORT, (), outer.mutes + step.mutes
                outer.steps.append(step)
        return quoted

    def _members(self, value: Value) -> Value:
        """A class, a file or the test's own instance, as all that it holds."""
        is_an_instance = value.kind == "instance"
        spaces: list[Space] = value.held[0] if is_an_instance else [value.held[0]]
        members: dict[str, Value | None] = {}
        for space in reversed(spaces):
            for part in space.scope.parts:
                if not (is_an_instance and part.names and part.names[0].startswith("test")):
                    members |= self.run_part(space, part)
        if is_an_instance:
            members |= value.held[1]
        held = (Value("keyword", name, (self.term(member),)) for name, member in members.items() if member)
        return Value("members", value.label, (*map(self.term, value.parts), *held), value)


def _only_hands_on(result: Value, arguments: dict[str, Value], trace: Trace) -> bool:
    """`lambda text: int(text)` is `int`."""
    if result.kind not in ("call", "pure") or result.parts[0].kind != "outside" or result.label:
        return False
    is_all = all(step.value is result and step.kind in (CALL, READ) for step in trace.steps)
    return is_all and result.parts[1:] == tuple(arguments.values())


def _is_for_the_terminal(argument: Value) -> bool:
    is_a_file = (argument.kind, argument.label) == ("keyword", "file")
    return not is_a_file or argument.parts[0].label in ("sys.stderr", "sys.stdout")


def _is_one_more_route(decorator: Value, decorated: Value) -> bool:
    """`@app.route("/a")` above `@app.route("/b")`: both are given the function itself."""
    if decorated.kind != "call" or len(decorated.parts) != 2:
        return False
    both = (decorator, decorated.parts[0])
    are_routes = all(one.kind == "call" and one.parts[1:] and str(one.parts[1].held).startswith("/") for one in both)
    return are_routes and both[0].parts[0].shape == both[1].parts[0].shape


def _is_a_method(decorator: Value) -> bool:
    """`app.route("/")` is one of `app`, with which it registers what it decorates."""
    method = decorator.parts[0] if decorator.kind == "call" else decorator
    return method.kind == "attribute" and owner_of(method).kind in OBJECTS
