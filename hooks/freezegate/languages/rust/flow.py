"""Rust's blocks, branches, loops and patterns as the model's statements.

Each of them can have a value too. Their statements then go before the one that uses it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from freezegate.languages.model import EMPTY, NOTHING, Node, bind, block, call, do, operator
from freezegate.languages.rust import marks
from freezegate.languages.rust.marks import ALWAYS, NEVER
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.lowering import Lowering, endless_loop
from freezegate.languages.syntax.trees import Syntax, children, part, text, text_at

Finish = Callable[[Syntax | None], Node]  # the statement that takes the value which a block ends in
MARKS = ("attribute_item", "inner_attribute_item")
NOT_EXPRESSIONS = ("_item", "_statement", "_declaration", "_definition", "label")
BREAK = Node("exit", "break", (NOTHING,))


class Flow(Lowering, ABC):
    """A subclass adds a method `flow_TYPE` for each other expression that is more than a value."""

    def __init__(self) -> None:
        super().__init__()
        self.before: list[Node] = []  # what must run before the present statement
        self.returned: Finish = self.dropped
        self.loops: list[tuple[str, Finish]] = []  # each with its label
        self.plain: set[int] = set()  # the places of the `mut` variables that hold no object of their own

    @abstractmethod
    def with_the_items_of(self, node: Syntax) -> AbstractContextManager[None]: ...

    @abstractmethod
    def rows(self, node: Syntax | None) -> Node:
        """What a `for` runs over."""

    @abstractmethod
    def is_variant(self, value: Node, variant: Syntax) -> Node:
        """The condition that a pattern's `Ok` or `Shape::Circle` sets."""

    def expression(self, node: Syntax | None) -> Node:
        if node and hasattr(self, f"flow_{node.type}") and not hasattr(self, f"value_{node.type}"):
            return self.hoisted(node)
        return super().expression(node)

    def hoisted(self, node: Syntax) -> Node:
        """The variable that holds its value once it has run."""
        held = self.temporary()
        statement = self.into(node, lambda last: bind(held, self.expression(last)))
        self.before.append(statement)
        return held

    def into(self, node: Syntax | None, finish: Finish) -> Node:
        """The statement that runs an expression, and hands its value to `finish`."""
        known = getattr(self, f"flow_{node.type}", None) if node else None
        return self.whole(lambda: (known and known(node, finish)) or finish(node))

    def apart(self, lower: Callable[[], Node]) -> tuple[list[Node], Node]:
        """The statements that must run before something, and the thing itself."""
        outer, self.before = self.before, []
        last = lower()
        earlier, self.before = self.before, outer
        return earlier, last

    def whole(self, lower: Callable[[], Node]) -> Node:
        """A statement, after those that its values need."""
        earlier, last = self.apart(lower)
        return block(*earlier, last) if earlier else last

    def statement(self, node: Syntax | None) -> Node:
        if not node or not node.type.endswith(NOT_EXPRESSIONS):
            return self.into(node, self.dropped)
        known = getattr(self, f"do_{node.type}", None)
        return self.whole(lambda: known(node)) if known else EMPTY

    def dropped(self, node: Syntax | None) -> Node:
        return do(self.expression(node)) if node else EMPTY

    def held(self, value: Node) -> Node:
        """The value, worked out once."""
        self.before.append(bind(held := self.temporary(), value))
        return held

    def lazily(self, sign: str, left: Node, lower: Callable[[], Node]) -> Node:
        """`&&` and `||`, whose right side may not run."""
        needed, right = self.apart(lower)
        if needed:
            left = self.held(left)
            self.before.append(only_if(left if sign == "and" else operator("not", left), block(*needed)))
        elif sign == "and" and ALWAYS in (left, right):
            return marks.joined(sign, [left, right])
        return operator(sign, left, right)

    # Blocks and branches

    def flow_block(self, node: Syntax, finish: Finish) -> Node:
        with self.scope(), self.with_the_items_of(node):
            return self.sequence(node, finish)

    def sequence(self, node: Syntax, finish: Finish) -> Node:
        inside = with_marks(children(node))
        found = []
        value = _last_value(inside[-1][1]) if inside else None
        for said, one in inside:
            lowered = self.into(value, finish) if value and one == inside[-1][1] else self.statement(one)
            found.append(only_if(marks.compiled_if(said), lowered))
        return block(*found, EMPTY if value else self.whole(lambda: finish(None)))

    def flow_unsafe_block(self, node: Syntax, finish: Finish) -> Node:
        return self.into(children(node)[0], finish)

    flow_else_clause = flow_parenthesized_expression = flow_unsafe_block

    def flow_if_expression(self, node: Syntax, finish: Finish) -> Node:
        with self.scope():
            condition = self.field(node, "condition")
            then = self.into(node.child_by_field_name("consequence"), finish)
        return branch(condition, then, self.into(node.child_by_field_name("alternative"), finish))

    def value_let_condition(self, node: Syntax) -> Node:
        return self.matched(node.child_by_field_name("pattern"), self.held(self.field(node, "value")))

    def value_let_chain(self, node: Syntax) -> Node:
        first, *others = children(node)
        whole = self.expression(first)
        for one in others:
            whole = self.lazily("and", whole, partial(self.expression, one))
        return whole

    def flow_match_expression(self, node: Syntax, finish: Finish) -> Node:
        subject = self.held(self.field(node, "value"))
        arms = children(node.child_by_field_name("body"))

        def from_arm(number: int) -> Node:
            arm = arms[number]
            with self.scope():
                gate = marks.compiled_if(with_marks(children(arm))[0][0])
                condition = marks.joined("and", [gate, self.arm(arm, subject)])
                then = self.into(arm.child_by_field_name("value"), finish)
            if number + 1 == len(arms) and gate == ALWAYS:  # the compiler knows that it takes all the rest
                return then
            rest = self.whole(lambda: from_arm(number + 1)) if arms[number + 1 :] else EMPTY
            return branch(condition, then, rest)

        return from_arm(0) if arms else EMPTY

    def arm(self, node: Syntax, subject: Node) -> Node:
        pattern = part(node, "pattern")
        condition, guard = self.matched(pattern.children[0], subject), pattern.child_by_field_name("condition")
        return self.lazily("and", condition, lambda: self.expression(guard)) if guard else condition

    # Loops and exits

    @contextmanager
    def _in_a_loop(self, node: Syntax, finish: Finish) -> Iterator[None]:
        self.loops.append((_label(node), finish))
        with self.scope():
            yield
        self.loops.pop()

    def flow_for_expression(self, node: Syntax, finish: Finish) -> Node:
        over, row = self.rows(node.child_by_field_name("value")), self.temporary()
        with self._in_a_loop(node, self.dropped):
            named = self.pattern(node.child_by_field_name("pattern"), row)
            body = self.body(node)
        return Node("loop", None, (row, over, block(named, body), EMPTY))

    def flow_while_expression(self, node: Syntax, finish: Finish) -> Node:
        def one_round() -> Node:
            condition = self.field(node, "condition") if node.type == "while_expression" else ALWAYS
            return Node("branch", None, (condition, self.body(node), BREAK))

        with self._in_a_loop(node, finish if node.type == "loop_expression" else self.dropped):
            rounds = self.whole(one_round)
        return endless_loop(ALWAYS, rounds)

    flow_loop_expression = flow_while_expression

    def flow_break_expression(self, node: Syntax, finish: Finish) -> Node:
        """The model can leave only the innermost loop. Any other jump is a step that is compared as it is."""
        how, label = text(node.children[0]), _label(node)
        value = next((one for one in children(node) if one.type != "label"), None)
        if not self.loops or label not in ("", self.loops[-1][0]):
            return do(call(f"{how} {label}", self.expression(value)))
        return block(self.into(value, self.loops[-1][1]) if value else EMPTY, Node("exit", how, (NOTHING,)))

    flow_continue_expression = flow_break_expression

    def flow_return_expression(self, node: Syntax, finish: Finish) -> Node:
        return block(self.into(next(iter(children(node)), None), self.returned), Node("exit", "return", (NOTHING,)))

    # Patterns

    def pattern(self, node: Syntax | None, value: Node) -> Node:
        declarations, _ = self.apart(lambda: self.matched(node, value, is_sure=True))
        return block(*declarations)

    def matched(self, node: Syntax | None, value: Node, *, is_sure: bool = False) -> Node:
        """Declares the names of a pattern, and gives the condition on which it fits."""
        if not node or node.type in ("_", "remaining_field_pattern"):
            return ALWAYS
        kind = node.type
        if _is_a_variable(node, is_sure):
            self.before.append(self.declare(node, value))
            return ALWAYS
        if kind in ("ref_pattern", "mut_pattern", "reference_pattern"):
            return self.matched(node.children[-1], value, is_sure=is_sure)
        if kind == "captured_pattern":
            self.matched(children(node)[0], value)
            return self.matched(node.children[-1], value)
        if kind.endswith("_literal") or kind in ("identifier", "scoped_identifier"):
            return operator("==", value, self.expression(node))
        if kind in ("tuple_pattern", "tuple_struct_pattern", "struct_pattern") and not _has_a_gap(node):
            named = node.child_by_field_name("type")
            fits = [self.is_variant(value, named)] if named else []
            fits += (self.matched(inner, field, is_sure=is_sure) for inner, field in _fields(node, value))
            return marks.joined("and", fits)
        shape = operator("matches", value, self.opaque(node))
        for number, name in enumerate(one for one in trees.walk(node) if _is_a_variable(one, is_sure)):
            self.before.append(self.declare(name, operator(f"part {number}", shape)))
        return shape


def with_marks(nodes: Iterable[Syntax]) -> list[tuple[tuple[str, ...], Syntax]]:
    """Each that is no attribute, after the attributes that hold for it."""
    found = []
    for_all: list[str] = []
    for_the_next: list[str] = []
    for node in nodes:
        if node.type == "attribute_item":
            for_the_next += map(text, children(node))
        elif node.type == "inner_attribute_item":
            for_all += map(text, children(node))
        else:
            found.append(((*for_all, *for_the_next), node))
            for_the_next = []
    return found


def branch(condition: Node, then: Node, otherwise: Node) -> Node:
    """If one side always fails the test, the other is as good as unconditional."""
    if always_fails(otherwise):
        return block(Node("branch", None, (condition, EMPTY, otherwise)), then)
    if always_fails(then):
        return block(only_if(condition, then), otherwise)
    return Node("branch", None, (condition, then, otherwise))


def always_fails(statement: Node) -> bool:
    if statement.kind != "block":
        return statement.kind == "check" and statement.parts[0] == NEVER
    for one in statement.parts:
        if always_fails(one):
            return True
        if has_an_exit(one):
            break
    return False


def has_an_exit(statement: Node) -> bool:
    return statement.kind == "exit" or any(map(has_an_exit, statement.parts))


def only_if(condition: Node, statement: Node) -> Node:
    return statement if condition == ALWAYS else Node("branch", None, (condition, statement, EMPTY))


def _last_value(last: Syntax) -> Syntax | None:
    """The expression that gives a block its value, from the block's last statement."""
    if last.type == "expression_statement" and last.children[-1].type != ";":
        last = children(last)[0]
    return None if last.type.endswith(NOT_EXPRESSIONS) else last


def _is_a_variable(pattern: Syntax, is_sure: bool) -> bool:
    """Unless the whole pattern is sure to fit, a name with a capital is a constant or a variant."""
    if pattern.type == "identifier":
        return is_sure or not text(pattern)[0].isupper()
    return pattern.type in ("self", "shorthand_field_identifier")


def _fields(pattern: Syntax, value: Node) -> list[tuple[Syntax | None, Node]]:
    """Each pattern in it, with the part of the value that it is held against."""
    if pattern.type == "struct_pattern":
        fields = {text_at(one, "name"): one for one in children(pattern) if one.type == "field_pattern"}
        return [(one.children[-1], Node("attribute", name, (value,))) for name, one in fields.items()]
    parts = [one for one in pattern.children if (one.is_named and not one.is_extra) or one.type == "_"]
    if pattern.type == "tuple_struct_pattern":
        parts = parts[1:]
    elif len(parts) == 1 and pattern.children[-2].type != ",":  # mere brackets
        return [(parts[0], value)]
    return [(one, item_at(value, at)) for at, one in enumerate(parts)]


def item_at(value: Node, at: int) -> Node:
    return Node("index", None, (value, Node("constant", at)))


def _label(node: Syntax) -> str:
    return next((text(one) for one in children(node) if one.type == "label"), "")


def _has_a_gap(pattern: Syntax) -> bool:
    """`(a, .., z)`."""
    return any(one.type == "remaining_field_pattern" for one in children(pattern)[:-1])
