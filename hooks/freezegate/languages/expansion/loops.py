"""What a loop meets: the items of a written container, and the rows of `range`, `zip` and their like."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterable

from freezegate import limits
from freezegate.hints import Any
from freezegate.languages import model
from freezegate.languages.expansion import folding
from freezegate.languages.expansion.values import (
    CONTAINERS,
    Value,
    callee_of,
    constant,
    is_a_sequence,
    is_as_written,
    is_operator,
    operator,
    tuple_of,
)

Item = tuple[Value, tuple[Value, ...]]  # with the conditions under which it is there
VIEWS = (".items", ".keys", ".values")


def rounds(value: Value, around: int = 1) -> list[Item]:
    """`around` is how often the loop itself is written out."""
    return items(_written_out(value, around))


def items(value: Value) -> list[Item]:
    """Those of a container. One item stands for all unknown ones."""
    if is_operator(value, "+") and any(part.kind in CONTAINERS or is_operator(part, "+", "if") for part in value.parts):
        return [item for part in value.parts for item in items(part)]
    if is_operator(value, "if"):
        return _of_either(*value.parts)
    if callee_of(value) == "range" and len(value.parts) in (2, 3):  # so that a longer one covers a shorter
        number = Value("item", None, value.parts[:-1])
        return [(number, (operator("<", number, value.parts[-1]),))]
    if value.kind == "tuple" or (value.kind in ("list", "set") and value.parts and not value.is_exposed):
        return [(part.parts[0], part.parts[1:]) if part.kind == "each" else (part, ()) for part in value.parts]
    if value.kind == "dict" and value.parts and is_as_written(value):
        return [(pair.parts[0], ()) for pair in value.parts]
    unknown = Value("item", None, (value,))
    return [(unknown, (unknown,))]


def _of_either(condition: Value, one: Value, other: Value) -> list[Item]:
    """What both containers have is there in any case."""
    then, otherwise = dict(items(one)), dict(items(other))
    both = {item: guards for item, guards in then.items() if otherwise.get(item) == guards}
    found = list(both.items())
    for side, holds in ((then, condition), (otherwise, folding.negated(condition))):
        found += ((item, (*folding.split(holds), *guards)) for item, guards in side.items() if item not in both)
    return found


def _written_out(value: Value, around: int) -> Value:
    """A container of what the value gives a loop, if that is known; else the value itself."""
    if value.kind == "constant" and isinstance(value.held, str) and 0 < len(value.held) <= limits.UNROLLED:
        return tuple_of(map(constant, value.held))
    if value.kind == "set" and is_as_written(value):
        return _as_a_set(value)
    if value.kind not in ("call", "pure") or any(part.kind in ("keyword", "spread") for part in value.parts):
        return value
    callee, *given = value.parts
    if callee.kind == "attribute":
        return _of_a_method(callee.parts[0], callee.label, given) or value
    is_an_altered_copy = value.is_exposed and callee.label in ("list", "set", "sorted")
    if callee.kind == "outside" and given and not is_an_altered_copy:
        return _of_a_function(callee.label, [_written_out(one, around) for one in given], around) or value
    return value


def _of_a_method(owner: Value, name: str, given: list[Value]) -> Value | None:
    if f".{name}" in VIEWS and owner.kind == "dict" and is_as_written(owner) and not given:
        if name == "items":
            return tuple_of(owner.parts)
        return tuple_of(pair.parts[0 if name == "keys" else 1] for pair in owner.parts)
    if name == "split" and len(given) <= 1 and all(isinstance(one.held, str) and one.held for one in (owner, *given)):
        return tuple_of(map(constant, owner.held.split(*(one.held for one in given))))
    return None


def _of_a_function(name: str, given: list[Value], around: int) -> Value | None:
    if name == "range" and len(given) <= 3 and all(type(one.held) is int for one in given):
        with contextlib.suppress(ValueError, OverflowError):
            numbers = range(*(one.held for one in given))
            if len(numbers) * around <= limits.UNROLLED:
                return tuple_of(map(constant, numbers))
    if name in (model.VALUES, model.PAIRS):
        return _entries(folding.as_a_dict(given[0]), with_keys=name == model.PAIRS)
    if name in ("list", "tuple", "set", "sorted", "reversed") and len(given) == 1 and is_as_written(given[0]):
        return _copied(name, tuple_of(item for item, _ in items(given[0])))
    if not all(map(is_a_sequence, given)):
        return None
    columns = [one.parts for one in given]
    if name == "itertools.chain":
        return tuple_of(itertools.chain(*columns))
    if name == "itertools.product":
        return _table(itertools.product(*columns))
    if name == "zip":
        return _table(zip(*columns, strict=False))
    return _table(_numbered(given[0])) if name == "enumerate" and len(given) == 1 else None


def _copied(how: str, row: Value) -> Value | None:
    if how == "reversed":
        return tuple_of(reversed(row.parts))
    if how == "sorted":
        return _sorted(row.parts)
    return _as_a_set(row) if how == "set" else row


def _sorted(row: Iterable[Value]) -> Value | None:
    with contextlib.suppress(TypeError):  # some are not known, or have no order
        return tuple_of(sorted(row, key=_sort_key))
    return None


def _sort_key(value: Value) -> list[Any]:
    """A row's first columns may be enough. What is not known has no order, and equals nothing."""
    known = map(folding.literal, value.parts if value.kind == "tuple" else [value])
    return [object() if one is folding.UNKNOWN else one for one in known]


def _as_a_set(row: Value) -> Value:
    """Each item once, and not in the order in which they are written."""
    distinct = {one if one.has_objects else one.shape: one for one in row.parts}.values()
    return _sorted(distinct) or Value("set", None, tuple(distinct))


def _entries(table: Value, *, with_keys: bool) -> Value | None:
    if table.kind == "dict" and is_as_written(table):
        return tuple_of(pair if with_keys else pair.parts[1] for pair in table.parts)
    if not with_keys:
        return table
    return tuple_of(map(tuple_of, _numbered(table))) if is_a_sequence(table) else None


def _numbered(sequence: Value) -> Iterable[tuple[Value, Value]]:
    return ((constant(number), item) for number, item in enumerate(sequence.parts))


def _table(rows: Iterable[tuple[Value, ...]]) -> Value | None:
    kept = list(itertools.islice(rows, limits.RUNS + 1))
    return tuple_of(map(tuple_of, kept)) if 0 < len(kept) <= limits.RUNS else None
