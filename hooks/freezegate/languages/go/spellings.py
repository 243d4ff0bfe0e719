"""One form for the lowered expressions that Go lets one write in several ways."""

from __future__ import annotations

import re

from freezegate.languages.go.library import FALSE, TRUE
from freezegate.languages.model import NOTHING, Node, operator, outside_call

SIGNS = {"assert.Equal": "==", "assert.Greater": ">"}
# A function's result against a number, as another function's truth: `len(all) > 0` is `not is_empty(all)`.
TRUTHS = {
    "len": ("go.is_empty", {"== 0": True, "<= 0": True, "< 1": True, "!= 0": False, "> 0": False, ">= 1": False}),
    "strings.Index": ("strings.Contains", {"!= -1": True, ">= 0": True, "== -1": False, "< 0": False}),
    "bytes.Compare": ("slices.Equal", {"== 0": True, "!= 0": False}),
}
CONDITIONS = ("==", "!=", "<", "<=", ">", ">=", "not", "and", "or")


def operation(value: Node, equality: str = "go.same") -> Node:
    """One with two sides. `equality` is the library's function for the kind that `==` stands for."""
    sign, (left, right) = value.label, value.parts
    if callee_of(left) in TRUTHS:
        function, truths = TRUTHS[callee_of(left)]
        if (truth := truths.get(f"{sign} {_number(right)}")) is not None:
            return _negated_if(not truth, outside_call(function, *left.parts[1:]))
    if sign not in ("==", "!="):
        return value
    for one, other in ((left, right), (right, left)):
        if one.label in (TRUE, FALSE):  # done == true
            return _negated_if(bool(one.label) == (sign == "!="), other)
        if one.kind == "operator" and one.label in CONDITIONS and other.kind != "constant":
            return _negated_if(sign == "!=", outside_call("go.agree", one, other))  # (err != nil) != row.wantErr
    if any(one.kind == "constant" and one.label != "" for one in value.parts):
        return value
    return _negated_if(sign == "!=", outside_call(equality, left, right))


def called(function: Node, given: tuple[Node, ...]) -> Node:
    name = function.label if function.kind == "import" else ""
    if name == "append" and given[1:]:
        more = given[1].parts[0] if given[1].kind == "spread" else Node("list", None, given[1:])
        return operator("+", given[0], more)
    if name in SIGNS and given[2:] and any(one.kind in ("constant", "operator") for one in given[1:3]):
        tester, first, second, *why = given
        sides = (second, first) if name == "assert.Equal" else (first, second)
        return outside_call("assert.True", tester, operation(operator(SIGNS[name], *sides), "go.equal"), *why)
    if name == "os.MkdirTemp" and _is_any_folder(given):
        return Node("tuple", None, (outside_call("os.NewFolder"), NOTHING))
    return Node("call", None, (function, *given))


def of_http(name: str) -> Node | None:
    """`http.StatusOK` is 200, and `http.MethodGet` is "GET"."""
    if name.startswith("Method"):
        return Node("constant", name.removeprefix("Method").upper())
    if name.startswith("Status"):
        from http import HTTPStatus  # slow to import

        for status in HTTPStatus:
            if name.upper() == "STATUS" + status.name.replace("_", ""):
                return Node("constant", status.value)
    return None


def callee_of(value: Node) -> str:
    """The outside function that it calls, if any."""
    return str(value.parts[0].label) if value.kind == "call" and value.parts[0].kind == "import" else ""


def _number(value: Node) -> str:
    if (value.kind, value.label) == ("operator", "negative"):
        return f"-{_number(value.parts[0])}"
    return repr(value.label) if value.kind == "constant" else ""


def _is_any_folder(given: tuple[Node, ...]) -> bool:
    """In the usual place, and with a name that tests nothing."""
    written = [one.label for one in given if one.kind == "constant"]
    return len(written) == 2 and written[0] == "" and bool(re.fullmatch(r"[\w*-]*", str(written[1]), re.ASCII))


def _negated_if(is_negated: bool, condition: Node) -> Node:
    return operator("not", condition) if is_negated else condition
