"""The value of each kind of expression."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from freezegate.languages import model
from freezegate.languages.expansion import folding, loops
from freezegate.languages.expansion.calls import Calls, Closure
from freezegate.languages.expansion.names import Frame, Space
from freezegate.languages.expansion.trace import EFFECT
from freezegate.languages.expansion.values import (
    GENERATOR,
    LIGHT_OBJECTS,
    NONE,
    Value,
    callee_of,
    constant,
    expose,
    is_a_sequence,
    is_as_written,
    is_operator,
    operator,
)
from freezegate.languages.model import Language, Node

LAZY = Value("outside", "something asks the generator for it")


class Expressions(Calls):
    def __init__(self, language: Language) -> None:
        super().__init__(language)
        self.givens: dict[str, Value] = {}
        self.state = Value("instance", None, (), ([], {}))

    def evaluate(self, node: Node, frame: Frame) -> Value:
        kind, label, parts = node
        if kind == "name":
            return self.look_up(label, frame)
        if kind == "constant":
            return constant(label)
        if kind == "call":
            return self._call(node, frame)
        if kind == "attribute":
            return self.attribute(self.evaluate(parts[0], frame), label)
        if kind == "operator" and label in ("and", "or", "if"):
            return self._short_circuit(node, frame)
        if kind == "operator" and label == "in place":
            return self._in_place(parts[0], frame)
        if kind == "operator":
            return folding.operated(label, self.terms(parts, frame))
        if kind in ("list", "tuple", "set", "dict"):
            return self._container(node, frame)
        if kind == "index":
            owner, key = self.terms(parts, frame)
            return folding.indexed(owner, key) or self.trace.stamp(Value("index", None, (owner, key)))
        if kind == "import":
            return self.imported(frame.path, label)
        if kind == "function":
            return self._closure(node, frame)
        if kind == "class":
            return Value("class", label.name, self.terms(parts, frame), (self.space(label, frame),))
        if kind == "collect":
            return self._collect(node, frame)
        if kind == "yield":
            return self._yield(self.evaluate(parts[0], frame), frame)
        if kind == "state":
            return self.state
        if kind == "bind":
            self.execute(node, frame)
            return self.evaluate(parts[0], frame)
        return Value(kind, label, self.terms(parts, frame))

    def terms(self, nodes: tuple[Node, ...], frame: Frame) -> tuple[Value, ...]:
        return tuple([self.term(self.evaluate(node, frame)) for node in nodes])

    @contextmanager
    def guarded(self, *conditions: Value) -> Iterator[None]:
        trace, outer = self.trace, self.trace.guards
        trace.guards += tuple(part for condition in conditions for part in folding.split(condition))
        yield
        trace.guards = outer

    def given(self, name: str) -> Value:
        """Something that the runner hands to the test."""
        return self.givens.setdefault(name, Value("given", name))

    def attribute(self, owner: Value, name: str) -> Value:
        source = owner.held if owner.kind == "members" else owner
        if owner.kind == "outside":
            return self.trace.date(Value("outside", f"{owner.label}.{name}"))
        if callee_of(owner) == model.RECORD and not owner.is_exposed:
            for field in owner.parts:
                if (field.kind, field.label) == ("keyword", name):
                    return field.parts[0]
        if source.kind == "instance":
            return self._of_instance(source, name)
        if source.kind == "class" and (found := self._of_class(source, name)):
            return found
        if source.kind == "file":
            return super().attribute(source, name)
        return super().attribute(self.term(owner), "value" if (owner.kind, name) == ("caught", "exception") else name)

    def _of_class(self, owner: Value, name: str) -> Value | None:
        """A base, such as Enum, can make another thing of a member, but leaves a method as it is."""
        found = self.member(owner.held[0], name)
        if found and found.kind == "closure":
            return None if found.held.function.role == "property" else found
        return None if owner.parts else found

    def _of_instance(self, instance: Value, name: str) -> Value:
        """It holds its classes, its fields and, if it came from `super()`, the instance that it stands for."""
        spaces, fields, *itself = instance.held
        if name in fields and not itself:
            return self.current(fields[name])
        for space in spaces:
            if found := self.member(space, name):
                if found.kind != "closure" or found.held.function.role == "staticmethod":
                    return found
                method: Value = found.held._replace(bound=(itself[0] if itself else instance,)).as_value()
                return self.call(method, []) if found.held.function.role == "property" else method
        if name == "__class__":
            return instance
        return Value("outside", f"self.{name}") if self.language.library(f"self.{name}") else self.given(name)

    def _call(self, node: Node, frame: Frame) -> Value:
        callee = self.evaluate(node.parts[0], frame)
        placed: list[Value] = []
        named: list[Value] = []
        for part in node.parts[1:]:
            if part.kind == "keyword":
                named.append(self._keyword(part.label, self.evaluate(part.parts[0], frame)))
            elif part.kind != "spread":
                placed.append(self.evaluate(part, frame))
            else:
                self._spread(part.label, self.term(self.evaluate(part.parts[0], frame)), placed, named)
        if len(named) > 1:
            named.sort(key=lambda one: str(one.label))
        if callee.kind == "outside":
            if callee.label == "super" and len(placed) == 1 and placed[0].held == _class_around(frame):
                placed = []
            if callee.label == "super" and not placed and (above := self._super(frame)):
                return above
            if callee.label == "getattr" and len(placed) == 2 and isinstance(placed[1].held, str):
                return self.attribute(placed[0], placed[1].held)
        return self.call(callee, placed + named, node.label)

    def _keyword(self, name: str, value: Value) -> Value:
        return Value("keyword", name, (self.term(value),))

    def _spread(self, sign: str, value: Value, placed: list[Value], named: list[Value]) -> None:
        if sign == "*" and is_a_sequence(value):
            placed += value.parts
        elif sign == "**" and is_as_written(value) and all(isinstance(pair.parts[0].held, str) for pair in value.parts):
            named += (self._keyword(pair.parts[0].held, pair.parts[1]) for pair in value.parts)
        else:
            (placed if sign == "*" else named).append(Value("spread", sign, (value,)))

    def _super(self, frame: Frame) -> Value | None:
        instance = next(iter(frame.names.values()), NONE)
        space: Space | None = frame.outer.space if frame.outer else None
        if instance.kind != "instance" or space not in instance.held[0]:
            return None
        spaces, fields = instance.held[:2]
        return Value("instance", None, (), (spaces[spaces.index(space) + 1 :], fields, instance))

    def _in_place(self, operation: Node, frame: Frame) -> Value:
        """`a += b` also alters what `a` was, which matters if anything else may hold that."""
        parts = self.terms(operation.parts, frame)
        result, before = folding.operated(operation.label, parts), parts[0]
        before.reads -= 1
        if _may_be_shared(before):
            step = self.trace.record(EFFECT, operator(f"{operation.label}=", *parts))
            step.is_ambient = not before.has_objects
            expose([before])
        return result

    def _short_circuit(self, node: Node, frame: Frame) -> Value:
        first = self.term(self.evaluate(node.parts[0], frame))
        known = folding.truth(first)
        if known is not None and node.label == "if":
            return self.evaluate(node.parts[1 if known else 2], frame)
        if known is not None:
            return self.evaluate(node.parts[1], frame) if known == (node.label == "and") else first
        conditions = {"and": [first], "or": [folding.negated(first)], "if": [first, folding.negated(first)]}
        others = []
        for condition, part in zip(conditions[node.label], node.parts[1:], strict=True):
            with self.guarded(condition):
                others.append(self.term(self.evaluate(part, frame)))
        return operator(node.label, first, *others)

    def _container(self, node: Node, frame: Frame) -> Value:
        found: list[loops.Item] = []
        for part in node.parts:
            if part.kind != "spread":
                found.append((self.term(self.evaluate(part, frame)), ()))
                continue
            value = self.term(self.evaluate(part.parts[0], frame))
            if node.kind != "dict":
                found += loops.rounds(value)
            elif value.kind == "dict" and is_as_written(value):
                found += ((pair, ()) for pair in value.parts)
            else:
                found.append((value, (value,)))
        self.spend(len(found) // 8)
        return folding.container(node.kind, found)

    def _closure(self, node: Node, frame: Frame) -> Value:
        closure = Closure(node.label, frame, {})
        if not frame.space:  # inside a function, a default's variables may be bound again
            for parameter in node.label.code().parameters:
                if parameter.default:
                    self.default(closure, parameter)
        return closure.as_value()

    def _collect(self, node: Node, frame: Frame) -> Value:
        is_a_generator = node.label == "tuple"
        with self.guarded(LAZY) if is_a_generator else self.guarded():
            inner = Frame(frame, len(self.trace.guards))
            self.execute(node.parts[0], inner)
        return folding.container(node.label, inner.results, GENERATOR if is_a_generator else None)

    def _yield(self, value: Value, frame: Frame) -> Value:
        if rest := self.on_yield.pop(frame, None):
            rest(value)
            return NONE
        return self.trace.record(EFFECT, operator("yield", self.term(value))).value


def _may_be_shared(value: Value) -> bool:
    """Not if it cannot change, or was made here and never read. It is one of two if it was bound under a condition."""
    pending, seen = [value], set()
    while pending:
        one = pending.pop()
        if one in seen or one.kind in ("constant", "tuple", "unbound"):
            continue
        if one.reads > 0 or one.kind not in (*LIGHT_OBJECTS, "operator", "carried"):
            return True
        seen.add(one)
        pending += one.parts[1:] if is_operator(one, "if") else ()
    return False


def _class_around(frame: Frame) -> str:
    while frame.outer and not frame.space:
        frame = frame.outer
    return frame.space.scope.name if frame.space else ""
