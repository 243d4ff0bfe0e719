"""Where Go's kinds of equality, which `library` keeps apart, are one: on plain data that a test writes out."""

from __future__ import annotations

from freezegate.languages import model
from freezegate.languages.expansion.claims import Claim
from freezegate.languages.expansion.values import NONE, Value, callee_of, constant, is_operator
from freezegate.languages.go import library

BY_VALUE = {"is": "==", "is not": "!="}
ARITHMETIC = ("+", "-", "*", "divided by", "%", "<<", ">>", "|", "^", "&^", "negative")
GIVE_SCALARS = ("len", "cap", "min", "max", ".String", ".Error", "cmp.Diff", "string", *library.NUMBERS.split())
FAMILIES_THAT_GIVE_SCALARS = ("strings.", "strconv.", "math.", "path.", "path/filepath.", "fmt.Sprint")


def plainest(claim: Claim) -> Claim:
    """The claim as `reflect.DeepEqual` would make it, if that is sure to say the same."""
    relation, subject, expected = claim
    is_a_length = callee_of(subject) == "len"
    if relation in BY_VALUE and expected.shape != NONE.shape:
        if is_a_length and expected.held == 0:  # unlike `Empty`, it refuses a nil that is no string or slice
            is_the_same = _is_a_scalar(subject.parts[-1])
        else:
            is_the_same = _has_no_pointer(subject) or _has_no_pointer(expected)
        return claim._replace(relation=BY_VALUE[relation]) if is_the_same else claim
    if relation == "in" and is_a_length and [one.held for one in expected.parts] == [0, None]:  # `Zero`
        return Claim("==", subject, constant(0))
    way = callee_of(subject)
    if way in library.VIEWS and way == callee_of(expected):
        for got, want in ((subject, expected), (expected, subject)):
            if _is_plain_data(want.parts[1], may_be_empty=way == library.BY_METHODS):
                return Claim(relation, got.parts[1], want.parts[1])
    return claim


def _is_a_scalar(value: Value) -> bool:
    """A number, a string or a boolean."""
    if value.kind == "pure":
        return callee_of(value) in GIVE_SCALARS or callee_of(value).startswith(FAMILIES_THAT_GIVE_SCALARS)
    is_a_literal = value.kind == "opaque" and value.label.startswith(("'", '"'))  # a rune, or a rare escape
    return value.kind == "constant" or is_a_literal or is_operator(value, *ARITHMETIC)


def _has_no_pointer(value: Value) -> bool:
    """A struct of the test side may stand for its own address."""
    if callee_of(value) == model.RECORD and value.parts[1].kind == "outside":
        return all(_has_no_pointer(one.parts[0] if one.kind == "keyword" else one) for one in value.parts[2:])
    return _is_a_scalar(value)


def _is_plain_data(value: Value, *, may_be_empty: bool) -> bool:
    """A scalar, the bytes of a string, or a slice or a map of such."""
    if is_operator(value, "as") and value.parts[1].label == "[]byte":
        return may_be_empty or (value.parts[0].kind == "constant" and bool(value.parts[0].held))
    if value.kind in ("list", "dict", "tuple"):
        has_plain_items = all(_is_plain_data(one, may_be_empty=True) for one in value.parts)
        return has_plain_items and (may_be_empty or bool(value.parts))
    return may_be_empty and _is_a_scalar(value) and not is_operator(value, "+")  # which may be `append`
