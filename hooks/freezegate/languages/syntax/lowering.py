"""Lowering a grammar's nodes to the model. What a language leaves out is opaque, and is compared by its syntax."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from freezegate.hints import NamedTuple, TypeVar
from freezegate.languages import model
from freezegate.languages.model import EMPTY, NOTHING, Code, Node, Parameter
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.trees import Syntax

SIGNS = {"&&": "and", "||": "or"}
UNARY_SIGNS = {"!": "not", "-": "negative"}
T = TypeVar("T")


class Given(NamedTuple):
    """A parameter."""

    pattern: Syntax | None
    kind: str = ""  # or "*" for the rest
    default: Node | None = None


class Variable(NamedTuple):
    node: Node  # what reads it
    place: int  # where the source declares it
    depth: int  # how many functions are around that


class Lowering:
    """One for each definition of a file's outline.

    A subclass has a method `value_TYPE` for each expression that it knows, and `do_TYPE` for each statement. One that
    returns None leaves its node opaque.

    The model's variables live as long as their function, so each declaration gets a name of its own, which ends in
    spaces. A variable that other code can write to is a place in an object.
    """

    def __init__(self) -> None:
        self.variables: dict[str, Variable] = {}  # those that can be seen from here
        self._own: set[str] = set()  # the model's names for those of the innermost function
        self._depth = 0
        self._declared: Counter[str] = Counter()
        self._shared: set[int] = set()  # the places of those that other code can write to

    def settled(self, lower: Callable[[], T]) -> T:
        """Lowers once more if a variable turns out to be shared only after its declaration."""
        known = len(self._shared)
        lowered = lower()
        return lowered if len(self._shared) == known else lower()

    def expression(self, node: Syntax | None) -> Node:
        if not node:
            return NOTHING
        known = getattr(self, f"value_{node.type}", None)
        return (known and known(node)) or self.opaque(node)

    def statement(self, node: Syntax | None) -> Node:
        if not node:
            return EMPTY
        known = getattr(self, f"do_{node.type}", None)
        return (known and known(node)) or model.do(self.expression(node))

    def all(self, nodes: Iterable[Syntax]) -> tuple[Node, ...]:
        return tuple([self.expression(node) for node in nodes])

    def field(self, node: Syntax, name: str) -> Node:
        return self.expression(node.child_by_field_name(name))

    def body(self, node: Syntax) -> Node:
        return self.statement(node.child_by_field_name("body"))

    def statements(self, node: Syntax | None) -> Node:
        return model.block(*map(self.statement, trees.children(node)))

    @contextmanager
    def scope(self) -> Iterator[None]:
        """What is declared inside is not seen afterwards."""
        outer = dict(self.variables)
        yield
        self.variables = outer

    def opaque(self, node: Syntax) -> Node:
        """Its tokens, with the values of the names in it."""
        names = dict.fromkeys(trees.text(one) for one in trees.walk(node) if one.type.endswith("identifier"))
        return Node("opaque", trees.tokens([node]), tuple(map(self.name, names)))

    def name(self, name: str) -> Node:
        return self.variables[name].node if name in self.variables else self.outer_name(name)

    def outer_name(self, name: str) -> Node:
        """One that no function around here declares."""
        return Node("name", name)

    def outer_target(self, name: str) -> Node:
        """The same, where it is assigned to."""
        return Node("attribute", name, (Node("opaque", "globals"),))

    def declare(self, name: Syntax, value: Node) -> Node:
        """The statement that makes a new variable. Lower the value first, since it cannot see the variable."""
        word = trees.text(name)
        self._declared[word] += 1
        own = read = Node("name", word + " " * self._declared[word])
        self._own.add(own.label)
        if name.start_byte in self._shared:
            read, value = Node("attribute", "value", (own,)), Node("list", None, (value,))
        self.variables[word] = Variable(read, name.start_byte, self._depth)
        return model.bind(own, value)

    def temporary(self) -> Node:
        """A variable that the source does not have."""
        self._declared[""] += 1
        self._own.add(name := " " * self._declared[""])
        return Node("name", name)

    def target(self, name: str, *, is_lent: bool = False) -> Node:
        """A variable that is assigned to, or that is lent to other code which may."""
        if name not in self.variables:
            return self.outer_target(name)
        variable = self.variables[name]
        if is_lent or variable.depth < self._depth:
            self._shared.add(variable.place)
        return variable.node

    def code(self, parameters: Sequence[Given], body: Callable[[], Node], *, is_async: bool = False) -> Code:
        outer_names, self._own = self._own, set()
        self._depth += 1
        with self.scope():
            listed, unpacked = [], []
            for number, (pattern, kind, default) in enumerate(parameters):
                listed.append(Parameter(f"argument {number}", kind, default))
                unpacked.append(self.pattern(pattern, Node("name", listed[-1].name)) if pattern else EMPTY)
            lowered = model.block(*unpacked, body())
        self._depth -= 1
        own, self._own = self._own, outer_names
        return Code(tuple(listed), lowered, frozenset(own), is_async)

    def pattern(self, node: Syntax, value: Node) -> Node:
        """The statement that declares the names of a parameter. A language with patterns takes them apart."""
        return self.declare(node, value)

    # These have one name and one shape in every grammar that has them.

    def value_identifier(self, node: Syntax) -> Node:
        return self.name(trees.text(node))

    def value_parenthesized_expression(self, node: Syntax) -> Node:
        return self.expression(trees.children(node)[0])

    def value_true(self, node: Syntax) -> Node:
        return Node("constant", True)

    def value_false(self, node: Syntax) -> Node:
        return Node("constant", False)

    def value_binary_expression(self, node: Syntax) -> Node:
        sign = trees.text_at(node, "operator")
        return operation(sign, self.field(node, "left"), self.field(node, "right"))

    def value_unary_expression(self, node: Syntax) -> Node:
        sign = trees.text(node.children[0])
        return model.operator(UNARY_SIGNS.get(sign, f"unary {sign}"), self.expression(trees.children(node)[-1]))

    def value_ternary_expression(self, node: Syntax) -> Node:
        return model.operator("if", *(self.field(node, name) for name in ("condition", "consequence", "alternative")))

    def do_block(self, node: Syntax) -> Node:
        with self.scope():
            return self.statements(node)

    def do_expression_statement(self, node: Syntax) -> Node:
        return self.statements(node)

    def do_empty_statement(self, node: Syntax) -> Node:
        return EMPTY

    def do_if_statement(self, node: Syntax) -> Node:
        condition = self.field(node, "condition")
        blocks = (self.statement(node.child_by_field_name(name)) for name in ("consequence", "alternative"))
        return Node("branch", None, (condition, *blocks))

    def do_else_clause(self, node: Syntax) -> Node:
        return self.statements(node)

    def do_while_statement(self, node: Syntax) -> Node:
        return endless_loop(self.field(node, "condition"), self.body(node))

    def do_return_statement(self, node: Syntax) -> Node:
        return Node("exit", "return", self.all(trees.children(node)) or (NOTHING,))

    def do_break_statement(self, node: Syntax) -> Node:
        return self._leaving("break", node)

    def do_continue_statement(self, node: Syntax) -> Node:
        return self._leaving("continue", node)

    def _leaving(self, how: str, node: Syntax) -> Node:
        """One with a label may leave more than its own loop."""
        return Node("exit", "return" if trees.children(node) else how, (NOTHING,))


def operation(sign: str, left: Node, right: Node) -> Node:
    """`/` is kept apart from Python's, which would fold 3 / 2 to 1.5 in a language that gives 1."""
    return model.operator("divided by" if sign == "/" else SIGNS.get(sign, sign), left, right)


def endless_loop(condition: Node, body: Node) -> Node:
    """`while`. It runs over what nothing is known of."""
    stop = Node("branch", None, (condition, EMPTY, Node("exit", "break", (NOTHING,))))
    return Node("loop", None, (NOTHING, Node("opaque", "while"), model.block(stop, body), EMPTY))


def closure(code: Code) -> Node:
    return Node("function", model.Function("", lambda: code))


def outlined(name: str, lower: Callable[[], Code]) -> Node:
    """A function of a file's outline, which is lowered when it is first called."""
    return Node("function", model.Function(name, cache(lower)))


def breakable(switch: Syntax, arms: Node) -> Node:
    """A loop of one round, if a `break` may leave it. A `continue` beside that cannot be told from it."""
    kinds = {one.type for one in trees.walk(switch)}
    if "break_statement" not in kinds:
        return arms
    as_written = model.do(Node("opaque", trees.tokens([switch]))) if "continue_statement" in kinds else EMPTY
    return model.block(as_written, Node("loop", None, (NOTHING, Node("tuple", None, (NOTHING,)), arms, EMPTY)))
