"""Test code as plain data. A reader lowers its language to these, and nothing above it sees a parser's nodes.

| Expression | Label | Parts |
|---|---|---|
| constant, name, import | the value, the name, the dotted origin | |
| attribute, index | the attribute's name | the owner; for an index also the key |
| call | "await", WAIT, "decorate" or None | the callee, then arguments, each maybe a `keyword` or a `spread` |
| list, tuple, set, dict | | the items; those of a dict are tuples of two |
| collect | the container's kind | a block whose `emit` statements give the items |
| operator | its sign | the operands |
| function, class | a Function, a Scope | the bases of a class |
| yield | | the value |
| opaque | its syntax | what it mentions |
| state | | none: it is the object whose attributes are the variables that a test shares with its hooks |

| Statement | Label | Parts |
|---|---|---|
| block | | statements |
| bind, do, emit | | the target (only of a bind), the value |
| check | | the condition, the message |
| branch | | the condition, two blocks |
| loop | | the target, what it runs over, a block, its `else` |
| context | | the manager, the target, a block |
| handler | whether a failure can get lost | the block, its `else`, its `finally`, then each `catch` |
| catch | whether it carries on | what it catches, the target, a block |
| exit | "return", "raise", "break" or "continue" | the value |
| case | | a block that runs apart from its siblings: a subtest, or a row of a table |
| around | | a block of set-up or teardown, which is not the test's own |
| within | a Scope | a block that sees the scope's names, after its acting parts have run |
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from freezegate.hints import Any, NamedTuple, Protocol


class Node(NamedTuple):
    kind: str
    label: Any = None
    parts: tuple[Node, ...] = ()


NOTHING = Node("constant")
EMPTY = Node("block")
STATE = Node("state")
WAIT = "wait"  # JavaScript's `await`, which also takes what a plain function returns


def operator(sign: str, *parts: Node) -> Node:
    return Node("operator", sign, parts)


def block(*statements: Node) -> Node:
    return Node("block", None, statements)


def call(name: str, *given: Node) -> Node:
    return Node("call", None, (Node("name", name), *given))


def outside_call(name: str, *given: Node) -> Node:
    """Of a function that no name of the test side can stand in for."""
    return Node("call", None, (Node("import", name), *given))


def method_call(receiver: Node, name: str, *given: Node) -> Node:
    return Node("call", None, (Node("attribute", name, (receiver,)), *given))


def do(value: Node) -> Node:
    return Node("do", None, (value,))


def bind(target: Node, value: Node) -> Node:
    return Node("bind", None, (target, value))


class Parameter(NamedTuple):
    name: str
    kind: str  # "", "*" or "**", or "keyword" if it cannot be given by position
    default: Node | None


class Code(NamedTuple):
    parameters: tuple[Parameter, ...]
    body: Node
    names: frozenset[str]  # its own variables
    is_async: bool = False
    is_generator: bool = False


class Function(NamedTuple):
    name: str  # empty if it has none
    code: Callable[[], Code]  # read only when it is needed
    role: str = ""  # of a method: "staticmethod" or "property"


class Part(NamedTuple):
    """One statement at the top of a file or a class."""

    place: int  # higher for a later one
    names: tuple[str, ...]  # those that it binds or alters
    text: str
    acts: bool  # it does something even if no name of it is ever used
    code: Callable[[], Node]


class Scope:
    """A file or a class. Its parts are expanded only as their names are used."""

    def __init__(self, path: str, name: str, parts: list[Part], *, is_class: bool, is_ordered: bool = True) -> None:
        self.path = path
        self.name = name
        self.parts = parts
        self.is_class = is_class  # the functions inside do not see its names
        self.is_ordered = is_ordered  # a part sees only those before it
        self.acting = [part for part in parts if part.acts]
        self.parts_of: dict[str, list[Part]] = {}
        for part in parts:
            for bound in part.names:
                self.parts_of.setdefault(bound, []).append(part)


class Language(Protocol):
    """What the expansion asks of a reader."""

    def imported(self, path: str, origin: str) -> tuple[Scope, list[str]] | str:
        """The test-side file that an import in `path` leads to, and the rest of the name; else the outside name."""

    def open_imports(self, path: str, name: str) -> Sequence[str]:
        """The origins, each ending in a dot, from which this file may take a name that it does not list."""

    def library(self, name: str) -> Function | None:
        """What a runner's function does, such as `assertEqual`, written with the model's own statements."""

    def nature(self, name: str) -> str:
        """What calling an outside function of this name does: one of the natures below, or empty if unknown."""


EVERY_TEST = ""  # in place of a name: what bears on every test of a file

PURE = "pure"  # it only gives a value
MAKES = "makes"  # a new object
COUNTS_OUT = "counts_out"  # an iterator, which gives each item once
PRINTS = "prints"
ALTERS = "alters"  # it changes its receiver, unless it is asked for a result
TAKES = "takes"  # it changes what it is given, and has a result too
PATCHES = "patches"  # it can change anything
ASSERTS = "asserts"
CHANGING = (ALTERS, TAKES, PATCHES)
# The names that a library function may use.
SKIP, NEAR, RAISES, WARNS = "__skip__", "__near__", "__raises__", "__warns__"
VALUES, PAIRS = "__values__", "__pairs__"  # what a loop meets in a list or a dict: each value, or each key with it
PLAIN_BLOCK, RECORD, LEFT_OUT = "__block__", "__record__", "__left_out__"
