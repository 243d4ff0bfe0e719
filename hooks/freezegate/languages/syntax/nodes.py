"""The shapes of the model that more than one language makes."""

from __future__ import annotations

from freezegate.languages import model
from freezegate.languages.model import EMPTY, NOTHING, Code, Node, Parameter
from freezegate.languages.syntax.lowering import closure

ACTS = "acts"  # the function that is given what may bear on anything, and is not understood
SKIP = model.do(model.outside_call(model.SKIP))


class Word:
    """`true`, `false` or `null`. Python's own would be equal to 1 and 0, and None stands for `undefined`."""

    def __init__(self, written: str) -> None:
        self._written = written

    def __bool__(self) -> bool:
        return self._written == "true"

    def __repr__(self) -> str:
        return self._written


WORDS = {word: Node("constant", Word(word)) for word in ("true", "false", "null")} | {"undefined": NOTHING}


def constant(value: object) -> Node:
    return Node("constant", value)


def invoke(callee: Node, *given: Node) -> Node:
    return Node("call", None, (callee, *given))


def returns(value: Node) -> Node:
    return Node("exit", "return", (value,))


def when(condition: Node, statement: Node) -> Node:
    return Node("branch", None, (condition, statement, EMPTY))


def skip_if(condition: Node) -> Node:
    return when(condition, SKIP)


def loop(item: Node, over: Node, body: Node) -> Node:
    return Node("loop", None, (item, over, body, EMPTY))


def around(*statements: Node) -> Node:
    """Set-up or teardown, which is not the test's own."""
    return Node("around", None, (model.block(*statements),))


def acts(*values: Node) -> Node:
    """The statement for what may bear on any check after it."""
    return model.do(model.outside_call(ACTS, *values))


def argument(number: int) -> Node:
    return Node("name", f"argument {number}")


def inline(body: Node, *given: Node) -> Node:
    """A statement as an expression. It reads what it is given as `argument(0)` and so on."""
    parameters = tuple(Parameter(argument(number).label, "", None) for number in range(len(given)))
    return invoke(closure(Code(parameters, body, frozenset())), *given)
