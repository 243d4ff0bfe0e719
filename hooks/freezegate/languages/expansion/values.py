"""What an expression comes to once every variable and helper in it is written out."""

from __future__ import annotations

from collections.abc import Iterable

from freezegate.hints import Any

TIMELESS = 1 << 60
CONTAINERS = frozenset({"list", "tuple", "set", "dict"})
# Two of these can be written alike and still be different things. Of the lighter ones that matters only once altered.
LIGHT_OBJECTS = frozenset({"list", "set", "dict", "pure"})
OBJECTS = LIGHT_OBJECTS | {"call", "given", "item", "enter", "caught", "parameter", "carried"}
GENERATOR = "generator"  # the label of a tuple that is one
ITERATORS = frozenset({"zip", "enumerate", "reversed", "itertools.chain", "itertools.product"})


class Value:
    __slots__ = (
        "contexts",
        "has_objects",
        "held",
        "is_exposed",
        "kind",
        "label",
        "moment",
        "name",
        "parts",
        "reads",
        "shape",
        "time",
    )

    def __init__(self, kind: str, label: Any = None, parts: tuple[Value, ...] = (), held: Any = None) -> None:
        self.kind = kind
        self.label = label
        self.parts = parts
        self.held = held  # a constant's value, a function's closure, a call's step
        self.name = ""  # the first variable that held it, to show it by
        self.reads = 0  # how often a variable has given it
        self.time = TIMELESS  # how many steps came before it was read
        self.contexts: tuple[Value, ...] = ()  # the `with` blocks around that place
        self.is_exposed = False  # other code has had it, so a container may no longer hold what was written
        self.moment = 0  # in code that outside code calls: its time and its contexts, or a parameter's position
        has_objects, written = kind in OBJECTS, [kind, label]
        for part in parts:
            written.append(part.shape)
            has_objects = has_objects or part.has_objects
        self.has_objects: bool = has_objects
        self.shape: int = hash(tuple(written))  # equal for values that are written alike

    def at(self, moment: int) -> Value:
        self.shape ^= self.moment ^ moment
        self.moment = moment
        return self

    def reshape(self) -> None:
        self.shape = Value(self.kind, self.label, self.parts).shape ^ self.moment


def constant(value: object) -> Value:
    return Value("constant", hex(value) if type(value) is int else repr(value), (), value)


NONE, TRUE, FALSE, UNBOUND = constant(None), constant(True), constant(False), Value("unbound")


def operator(sign: str, *parts: Value) -> Value:
    return Value("operator", sign, parts)


def tuple_of(items: Iterable[Value]) -> Value:
    return Value("tuple", None, tuple(items))


def is_operator(value: Value, *signs: str) -> bool:
    return value.kind == "operator" and value.label in signs


def callee_of(value: Value) -> str:
    """The full name of an outside function that the value calls, or a dot and the name of a method."""
    if value.kind not in ("call", "pure"):
        return ""
    return name_of(value.parts[0])


def name_of(callee: Value) -> str:
    if callee.kind in ("attribute", "given"):
        return f".{callee.label}"
    return str(callee.label) if callee.kind == "outside" else ""


def is_as_written(value: Value) -> bool:
    """Whether it is a container whose items are all known. An empty list is there to be filled."""
    if value.kind not in CONTAINERS:
        return False
    is_empty = not value.parts and not value.held
    if value.kind != "tuple" and (value.is_exposed or is_empty):
        return False
    return not any(part.kind == "each" for part in value.parts)


def is_a_sequence(value: Value) -> bool:
    """A list or a tuple whose items are all known."""
    return value.kind in ("list", "tuple") and is_as_written(value)


def is_an_iterator(value: Value) -> bool:
    return value.label == GENERATOR if value.kind == "tuple" else callee_of(value) in ITERATORS


def within(roots: Iterable[Value]) -> set[Value]:
    """The values that are or hold an object."""
    found = set()
    pending = list(roots)
    while pending:
        value = pending.pop()
        if value.has_objects and value not in found:
            found.add(value)
            pending += value.parts
    return found


def shapes_within(roots: Iterable[Value]) -> dict[int, Value]:
    """One value of each shape."""
    found: dict[int, Value] = {}
    pending = list(roots)
    while pending:
        value = pending.pop()
        if value.shape not in found:
            found[value.shape] = value
            pending += value.parts
    return found


def objects(*roots: Value) -> set[Value]:
    return {value for value in within(roots) if value.kind in OBJECTS}


def expose(values: Iterable[Value]) -> None:
    pending = list(values)
    while pending:
        value = pending.pop()
        if value.has_objects and not value.is_exposed:
            value.is_exposed = True
            pending += value.parts


def owner_of(value: Value) -> Value:
    """What is left without attributes and keys: `cart` of `cart.items[0]`."""
    while value.kind in ("attribute", "index"):
        value = value.parts[0]
    return value
