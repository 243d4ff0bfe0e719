"""One form for every way to spell an assertion, and when one of them says all that another does."""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.hints import NamedTuple
from freezegate.languages.expansion import folding, loops
from freezegate.languages.expansion.values import (
    NONE,
    Value,
    callee_of,
    constant,
    is_a_sequence,
    is_as_written,
    is_operator,
    name_of,
    operator,
    tuple_of,
)
from freezegate.languages.model import NEAR

MIRROR = {"==": "==", "!=": "!=", "is": "is", "is not": "is not", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
CONTAINS = {"in": "contains", "not in": "lacks"}
STRICTER = {("is", "=="), ("!=", "is not")}
STRICTER_BOUNDS = {("<", "<="), (">", ">="), ("==", "<="), ("==", ">=")}
ORDERED = operator("not", Value("outside", "the two have no order"))
ROUNDING = 1 + 1e-9  # so that 0.005 and half of 10 ** -2 are one tolerance


class Claim(NamedTuple):
    relation: str
    subject: Value
    expected: Value = NONE

    def mirrored(self) -> Claim | None:
        if self.relation in MIRROR and self.expected.kind != "constant":
            return Claim(MIRROR[self.relation], self.expected, self.subject)
        return None

    def of_the_length(self, length: Value, time: int) -> Claim | None:
        """`a == [1, 2]` says that `len(a) == 2`. `length` is the `len` of another thing that is written alike."""
        if self.relation != "==" or not is_a_sequence(self.expected):
            return None
        own = Value("pure", None, (length.parts[0], self.subject))
        own.time = time
        return Claim("==", own, constant(len(self.expected.parts)))


def claims(condition: Value) -> Iterator[tuple[Claim, tuple[Value, ...]]]:
    """Each with the conditions under which it is made."""
    for part in folding.split(condition):
        if callee_of(part) == "bool" and len(part.parts) == 2:
            yield from claims(part.parts[1])
        elif callee_of(part) == "all" and len(part.parts) == 2 and part.parts[1].kind in ("list", "tuple"):
            for item, guards in loops.items(part.parts[1]):
                yield from ((claim, guards + more) for claim, more in claims(item))
        elif is_operator(part, "not"):
            yield Claim("false", part.parts[0]), ()
        elif is_operator(part, *folding.COMPARISONS):
            may_be_unordered = part.held is folding.BY_NEGATION and "len" not in map(callee_of, part.parts)
            guards = (ORDERED,) if may_be_unordered else ()
            yield from ((claim, guards) for claim in _compared(part.label, *part.parts))
        else:
            yield Claim("true", part), ()


def _compared(sign: str, left: Value, right: Value) -> Iterator[Claim]:
    if _is_plain(left) and not _is_plain(right):
        sign, left, right = (MIRROR | CONTAINS)[sign], right, left
    is_a_truth = right.kind == "constant" and right.label.lower() in ("true", "false")
    if sign == "==" and is_a_truth and is_operator(left, *folding.COMPARISONS):  # `(a > b) == True`
        said = left if right.held else folding.negated(left)
        if said.held is not folding.BY_NEGATION:
            yield from _compared(said.label, *said.parts)
            return
    if right.kind == "constant" and right.held is None:
        sign = {"==": "is", "!=": "is not"}.get(sign, sign)
    are_tuples = left.kind == right.kind == "tuple" and not left.label and not right.label  # as against generators
    alike = are_tuples and len(left.parts) == len(right.parts) > 0
    if sign == "==" and alike and is_as_written(left) and is_as_written(right):
        for one, other in zip(left.parts, right.parts, strict=True):
            yield from _compared(sign, one, other)
    else:
        yield _as_tolerance(sign, left, right) or Claim(sign, left, right)


def _is_plain(value: Value) -> bool:
    return callee_of(value) == NEAR or folding.literal(value) is not folding.UNKNOWN


def _as_tolerance(sign: str, left: Value, right: Value) -> Claim | None:
    """`abs(a - b) < 0.1` and `round(a - b, 2) == 0`."""
    given = left.parts[1:]
    if callee_of(left) == "abs" and sign in ("<", "<="):
        difference, error = given[0], _just_below(right) if sign == "<" else right
    elif callee_of(left) == "round" and sign == "==" and right.held == 0 and len(given) == 2:
        if type(given[1].held) is not int or abs(given[1].held) > 99:
            return None
        difference, error = given[0], constant(0.5 * 10 ** -given[1].held)
        difference = difference.parts[1] if callee_of(difference) == "abs" else difference
    else:
        return None
    if not is_operator(difference, "-"):
        return None
    subject, centre = sorted(difference.parts, key=_is_plain)
    return Claim("==", subject, Value("pure", None, (Value("outside", NEAR), centre, constant(0), error)))


def _just_below(bound: Value) -> Value:
    """A difference can be exactly 1 or 0.5. It hardly ever is 0.001, which no float is."""
    if not isinstance(bound.held, int | float):
        return operator("just below", bound)
    return constant(bound.held / ROUNDING**2) if bound.held * 1024 % 1 == 0 else bound


def implies(new: Claim, old: Claim) -> bool:
    """For two claims about one subject: whether the old one holds whenever the new one does."""
    relations = (new.relation, old.relation)
    is_a_bound = relations in STRICTER_BOUNDS and old.expected.kind != "call"  # of two objects, `<=` itself is tested
    is_as_strict = new.relation == old.relation or relations in STRICTER or is_a_bound
    if is_as_strict and new.expected.shape == old.expected.shape:
        return True
    if callee_of(old.expected) == NEAR:
        return old.relation == new.relation == "==" and _is_inside(new.expected, old.expected)
    if new.relation == old.relation == "meets":
        return _names_the_error(new.expected, old.expected)
    if new.relation == "true":
        return old.relation == "is not" and old.expected.shape == NONE.shape
    if relations in (("==", "in"), ("is", "in")) and _is_among(tuple_of([new.expected]), old.expected):
        return True
    if new.relation == old.relation in CONTAINS:
        fewer, more = (new.expected, old.expected) if new.relation == "in" else (old.expected, new.expected)
        return _is_among(fewer, more)
    now, then = folding.literal(new.expected), folding.literal(old.expected)
    if now is folding.UNKNOWN or then is folding.UNKNOWN:
        return False
    if new.relation in ("==", "is"):
        return _fits(now, old.relation, then)
    if new.relation[0] == old.relation[0] and new.relation[0] in "<>":
        return bool(folding.holds(new.relation[0], now, then))
    return False


def _names_the_error(new: Value, old: Value) -> bool:
    """`raises(KeyError)` in place of `raises(Exception)`."""
    if len(new.parts) != len(old.parts) or len(old.parts) < 2 or old.parts[1].label != "Exception":
        return False
    others = zip((new.parts[0], *new.parts[2:]), (old.parts[0], *old.parts[2:]), strict=True)
    return name_of(new.parts[1]).endswith("Error") and all(one.shape == other.shape for one, other in others)


def _is_among(fewer: Value, more: Value) -> bool:
    """For two lists of what is allowed."""
    is_listed = fewer.kind == more.kind != "dict" and is_as_written(fewer) and is_as_written(more)
    return is_listed and {one.shape for one in fewer.parts} <= {one.shape for one in more.parts}


def _fits(value: object, relation: str, expected: object) -> bool:
    if relation in ("true", "false"):
        return bool(value) is (relation == "true")
    if relation in ("contains", "lacks"):
        return bool(folding.holds("in" if relation == "contains" else "not in", expected, value))
    sign = "!=" if relation == "is not" else relation  # what equals 0 may be False
    return sign in folding.COMPARISONS and sign != "is" and bool(folding.holds(sign, value, expected))


def _is_inside(new: Value, old: Value) -> bool:
    centre, *allowed = old.parts[1:]
    if callee_of(new) != NEAR:
        return new.shape == centre.shape
    new_centre, *allows = new.parts[1:]
    if new_centre.shape != centre.shape or not all(isinstance(one.held, int | float) for one in (*allowed, *allows)):
        return False
    before, after = ([one.held for one in side] for side in (allowed, allows))
    if isinstance(centre.held, int | float):
        before, after = ([max(relative * abs(centre.held), absolute)] for relative, absolute in (before, after))
    return all(now <= then * ROUNDING for now, then in zip(after, before, strict=True))
