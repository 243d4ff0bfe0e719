"""Working out what needs no run: sums of constants, conditions that always hold, the item under a key."""

from __future__ import annotations

import contextlib
import operator as python
from collections.abc import Callable, Sized

from freezegate import limits
from freezegate.hints import Any
from freezegate.languages import model
from freezegate.languages.expansion.values import (
    CONTAINERS,
    Value,
    callee_of,
    constant,
    is_a_sequence,
    is_as_written,
    is_operator,
    operator,
    shapes_within,
    tuple_of,
)

ARITHMETIC: dict[str, Callable[..., Any]] = {
    **{"+": python.add, "-": python.sub, "*": python.mul, "/": python.truediv, "//": python.floordiv},
    "**": python.pow,
    "negative": python.neg,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    **{"==": python.eq, "!=": python.ne, "<": python.lt, "<=": python.le, ">": python.gt, ">=": python.ge},
    "is": lambda one, other: repr(one) == repr(other),
    "is not": lambda one, other: repr(one) != repr(other),
    "in": lambda one, other: one in other,
    "not in": lambda one, other: one not in other,
}
OPPOSITE = {"==": "!=", "is": "is not", "in": "not in", "<": ">=", ">": "<="}
OPPOSITE |= {other: one for one, other in OPPOSITE.items()}
ORDERINGS = ("<", "<=", ">", ">=")
BY_NEGATION = object()  # held by the `a >= b` that stands for `not a < b`, which is also true of NaN and of most sets
ANY_FAILURE = ("AssertionError", "Exception", "BaseException")
UNKNOWN = object()
TYPES: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "dict": dict, "str": str, "bytes": bytes, "int": int}


def literal(value: Value) -> Any:
    """The constant, or the container of constants, that a value is written as; else UNKNOWN."""
    if value.kind == "constant":
        return value.held
    if value.kind not in CONTAINERS or value.label or (value.is_exposed and value.kind != "tuple"):
        return UNKNOWN
    items = [literal(part) for part in value.parts]
    if not any(item is UNKNOWN for item in items):
        with contextlib.suppress(TypeError):  # a key that cannot be hashed
            return TYPES[value.kind](items)
    return UNKNOWN


def holds(sign: str, one: Any, other: Any) -> bool | None:
    if one is not UNKNOWN and other is not UNKNOWN:
        with contextlib.suppress(TypeError):
            return bool(COMPARISONS[sign](one, other))
    return None


def truth(value: Value) -> bool | None:
    """What a condition always is; None if that depends on the run."""
    if value.kind == "constant":
        return bool(value.held)
    if is_as_written(value):
        return bool(value.parts or value.label)  # a generator is true even if it is empty
    if is_operator(value, "not"):
        inner = truth(value.parts[0])
        return None if inner is None else not inner
    if value.kind == "pure" and callee_of(value) == "isinstance" and len(value.parts) == 3:
        return _is_an_instance(*value.parts[1:])
    if not is_operator(value, *COMPARISONS):
        return None
    if value.label in ("is", "is not") and value.parts[1].label == "None" and value.parts[0].kind in CONTAINERS:
        return bool(value.label == "is not")
    return holds(value.label, *map(_known, value.parts))


def _is_an_instance(value: Value, kinds: Value) -> bool | None:
    named = kinds.parts if kinds.kind == "tuple" else (kinds,)
    types = tuple(TYPES[one.label] for one in named if one.kind == "outside" and one.label in TYPES)
    if len(types) < len(named):
        return None
    if value.kind == "constant":
        return isinstance(value.held, types)
    if value.kind == "tuple" and (tuple in types or list in types):  # a generator and a `*rest` are held as tuples too
        return None
    return TYPES[value.kind] in types if value.kind in CONTAINERS else None


def _known(value: Value) -> Any:
    if callee_of(value) == "len" and isinstance(sized := _known(value.parts[-1]), Sized):
        return len(sized)
    return literal(value) if value.kind == "constant" or is_as_written(value) else UNKNOWN


def negated(value: Value) -> Value:
    if is_operator(value, "not"):
        return value.parts[0]
    if is_operator(value, *OPPOSITE):
        is_inexact = value.label in ORDERINGS and value.held is not BY_NEGATION
        return Value("operator", OPPOSITE[value.label], value.parts, BY_NEGATION if is_inexact else None)
    if is_operator(value, "and", "or"):
        return operator("or" if value.label == "and" else "and", *map(negated, value.parts))
    return operator("not", value)


def split(value: Value, sign: str = "and") -> tuple[Value, ...]:
    """The conditions that `and`, or `or`, joins."""
    if is_operator(value, "not") and is_operator(value.parts[0], "not", "and", "or", *OPPOSITE):
        return split(negated(value.parts[0]), sign)
    if is_operator(value, sign):
        return tuple(inner for part in value.parts for inner in split(part, sign))
    return (value,)


def all_of(conditions: tuple[Value, ...]) -> Value:
    return conditions[0] if len(conditions) == 1 else operator("and", *conditions)


def operated(sign: str, parts: tuple[Value, ...]) -> Value:
    if sign == "text":
        return _text(parts)
    if sign == "format":
        return _formatted(*parts)
    if sign == "besides the failure" and not any(one.label in ANY_FAILURE for one in shapes_within(parts).values()):
        return parts[0]
    joins_lists = sign == "+" and all(part.kind == "list" and not part.is_exposed for part in parts)
    if joins_lists and len(parts[0].parts) + len(parts[1].parts) <= limits.EXPANSION:
        return Value("list", None, parts[0].parts + parts[1].parts)
    if sign in ARITHMETIC and all(part.kind == "constant" for part in parts):
        operands = [part.held for part in parts]
        if _stays_small(sign, operands):
            with contextlib.suppress(ArithmeticError, TypeError):
                return constant(ARITHMETIC[sign](*operands))
    return Value("operator", sign, parts)


def _formatted(value: Value, form: Value) -> Value:
    """`f"{str(a)}"` is `f"{a}"`, and `f"{repr(a)}"` is `f"{a!r}"`."""
    if form.held == "s:" and callee_of(value) in ("str", "repr") and len(value.parts) == 2:
        value, form = value.parts[1], constant("s:" if callee_of(value) == "str" else "r:")
    if form.held in ("s:", "r:") and value.kind == "constant":
        return constant(str(value.held) if form.held == "s:" else repr(value.held))
    return operator("format", value, form)


def _stays_small(sign: str, operands: list[Any]) -> bool:
    if all(isinstance(one, int | float) for one in operands):
        return all(abs(one) < 1e18 for one in operands) and (sign != "**" or abs(operands[1]) <= 64)
    return sign == "+" and all(isinstance(one, str | bytes) and len(one) < 64 * limits.KB for one in operands)


def _text(parts: tuple[Value, ...]) -> Value:
    joined: list[Value] = []
    for part in parts:
        if joined and part.kind == joined[-1].kind == "constant" and _stays_small("+", [joined[-1].held, part.held]):
            joined[-1] = constant(joined[-1].held + part.held)
        elif part.label != "''":
            joined.append(part)
    if len(joined) == 1 and joined[0].kind == "constant":
        return joined[0]
    return operator("text", *joined) if joined else constant("")


def as_a_dict(value: Value) -> Value:
    """A record can be looked into and looped over as a dict is."""
    if callee_of(value) != model.RECORD or value.is_exposed or any(one.kind != "keyword" for one in value.parts[1:]):
        return value
    return Value("dict", None, tuple(tuple_of((constant(one.label), *one.parts)) for one in value.parts[1:]))


def indexed(owner: Value, key: Value) -> Value | None:
    owner = as_a_dict(owner)
    if key.kind != "constant":
        return None
    if owner.kind == "dict" and is_as_written(owner) and all(pair.parts[0].kind == "constant" for pair in owner.parts):
        return next((pair.parts[1] for pair in reversed(owner.parts) if pair.parts[0].shape == key.shape), None)
    if is_a_sequence(owner) and type(key.held) is int and -len(owner.parts) <= key.held < len(owner.parts):
        return owner.parts[key.held]
    return None


def container(kind: str, found: list[tuple[Value, tuple[Value, ...]]], label: str | None = None) -> Value:
    """Each item comes with the conditions under which it is there."""
    if kind == "dict" and not any(guards for _, guards in found):
        by_key = {_as_a_key(pair.parts[0]): pair for pair, _ in found}  # of two equal keys, the later has the value
        if len(by_key) == len(found) or not any(pair.parts[0].has_objects for pair, _ in found):
            return Value(kind, None, tuple(by_key.values()))
        found = [(pair, (pair,)) for pair, _ in found]  # two objects that are written alike may or may not be equal
    return Value(kind, label, tuple(Value("each", None, (item, *guards)) if guards else item for item, guards in found))


def _as_a_key(key: Value) -> object:
    return key.held if key.kind == "constant" else (key.shape,)
