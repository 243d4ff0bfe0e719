"""Go's statements as the model's. The calls that `testing` gives a meaning to are in `functions`."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from functools import partial, reduce

from freezegate.languages import model
from freezegate.languages.go import library, skim, spellings
from freezegate.languages.go.packages import File, name_nodes, specs_in
from freezegate.languages.go.values import Values, pointed_to
from freezegate.languages.model import EMPTY, NOTHING, Node, bind, block, do, method_call, operator, outside_call
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.lowering import breakable, endless_loop, operation
from freezegate.languages.syntax.trees import Syntax, children, has_token, text, text_at
from freezegate.text import words

FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
FAILS = "fails"  # labels a statement that fails the test
COUNTING = r"(\w+):=\w+;\1<[^;]+;\1\+\+"  # i := 0; i < n; i++

Store = Callable[[Syntax, Node], Node]


class Statements(Values):
    def __init__(self, file: File, suite: Collection[str] = ()) -> None:
        super().__init__(file, suite)
        self.results: list[Node] = []  # the named ones of the innermost function
        self.loop_variables: set[int] = set()  # their places

    def as_written(self, *nodes: Syntax) -> Node:
        """For code whose flow the model cannot follow: any change to it is one of the set-up."""
        return do(outside_call("as written", *map(self.opaque, nodes)))

    do_var_declaration = do_const_declaration = do_var_spec_list = do_type_declaration = Values.statements

    def do_type_spec(self, node: Syntax) -> Node:
        name, kind = children(node)[0], node.child_by_field_name("type")
        self.local_types[name.start_byte] = kind
        return self.declare(name, self.expression(kind))

    do_type_alias = do_type_spec

    def do_var_spec(self, node: Syntax) -> Node:
        names = name_nodes(node)
        kind, value = node.child_by_field_name("type"), node.child_by_field_name("value")
        if not value:
            return block(*(self.zeroed(name, kind) for name in names))
        if kind and self.zero(kind).kind == "call" and not names[1:]:  # such a type has methods
            return self.declare(names[0], method_call(self.expression(value), "new", self.expression(kind)))
        return self._unpacked(names, self.expression(value), self.declare)

    def zeroed(self, name: Syntax, kind: Syntax | None) -> Node:
        """A variable without a value. Two buffers are two objects, and the address of one is `new(Buffer)`."""
        zero = self.zero(kind)
        if zero.kind != "call":
            return self.declare(name, zero)
        self.zeros.add(name.start_byte)
        made = method_call(zero, "new")
        pointer = self.declare(name, made).parts[0]
        if name.start_byte in self._shared:
            self.variables[text(name)] = self.variables[text(name)]._replace(node=pointed_to(pointer))
        return bind(pointer, made)

    def do_const_spec(self, node: Syntax) -> Node:
        """One without a value repeats the last that has one."""
        assert node.parent
        group = specs_in(node.parent)
        number = group.index(node)
        source = next((one for one in group[number::-1] if one.child_by_field_name("value")), node)
        value = self.field(source, "value")
        if "iota" in text(source):
            value = operator("counted", value, Node("constant", number))
        if (kind := source.child_by_field_name("type")) and text(kind) not in library.ZEROS:
            value = operator("as", value, self.expression(kind))
        return self._unpacked(name_nodes(node), value, self.declare)

    def do_short_var_declaration(self, node: Syntax) -> Node:
        """It only assigns to a variable that its own block has declared, or the function whose block that is."""
        scope = node.parent if node.parent and node.parent.type == "statement_list" else node
        scope = function_around(node) or scope

        def store(name: Syntax, value: Node) -> Node:
            is_known = (self.place(name) or -1) >= scope.start_byte
            return self._assign(name, value) if is_known else self.declare(name, value)

        return self._unpacked(children(node.child_by_field_name("left")), self.field(node, "right"), store)

    def do_assignment_statement(self, node: Syntax) -> Node:
        sign, value = text_at(node, "operator")[:-1], self.field(node, "right")
        if sign:
            value = operation(sign, self.field(node, "left"), value)
        return self._unpacked(children(node.child_by_field_name("left")), value, self._assign)

    def do_inc_statement(self, node: Syntax) -> Node:
        place = children(node)[0]
        return self._assign(place, operator(text(node)[-1], self.expression(place), Node("constant", 1)))

    do_dec_statement = do_inc_statement

    def _assign(self, place: Syntax, value: Node) -> Node:
        if place.type == "parenthesized_expression":
            return self._assign(children(place)[0], value)
        if not place.child_count:
            return bind(self.target(text(place)), value)
        target = self.expression(place)
        return bind(target if target.kind in ("attribute", "index") else pointed_to(target), value)

    def _unpacked(self, places: list[Syntax], value: Node, store: Store) -> Node:
        if all(text(place) == "_" for place in places):
            return dropped(value)
        if not places[1:]:
            return store(places[0], value)
        if value.kind == "call":  # its results are parts of one object, so to alter one bears on nothing else
            whole = self.temporary()
            held = [Node("index", None, (whole, Node("constant", number))) for number in range(len(places))]
        else:
            held = [self.temporary() for _ in places]
            whole = Node("tuple", None, tuple(held))
        stores = (store(place, one) for place, one in zip(places, held, strict=True) if text(place) != "_")
        return block(bind(whole, value), *stores)

    def do_send_statement(self, node: Syntax) -> Node:
        return do(outside_call("send", *self.all(children(node))))

    def do_return_statement(self, node: Syntax) -> Node:
        if children(node) or not self.results:
            return super().do_return_statement(node)
        result = Node("tuple", None, tuple(self.results)) if self.results[1:] else self.results[0]
        return Node("exit", "return", (result,))

    def do_if_statement(self, node: Syntax) -> Node:
        """Once a test has failed, it does not matter how it goes on. So the other branch needs no condition."""
        with self.scope():
            first = self.statement(node.child_by_field_name("initializer"))
            branch = super().do_if_statement(node)
        condition, then, otherwise = branch.parts
        if _ends_in_a_failure(then):
            return block(first, Node("branch", None, (condition, then, EMPTY)), otherwise)
        if _ends_in_a_failure(otherwise):
            return block(first, Node("branch", None, (condition, EMPTY, otherwise)), then)
        return block(first, branch)

    def do_for_statement(self, node: Syntax) -> Node:
        *heads, body = children(node)
        head = heads[0] if heads else None
        with self.scope():
            if head and head.type == "range_clause":
                store = self._loop_variable if has_token(head, ":=") else self._assign
                return self._range(children(head.child_by_field_name("left")), self.field(head, "right"), store, body)
            if not head or head.type != "for_clause":
                return endless_loop(self.expression(head) if head else Node("constant", True), self.statement(body))
            if counted := self._counted(head, body):
                return counted
            first = self.statement(head.child_by_field_name("initializer"))
            condition = head.child_by_field_name("condition")
            goes_on = self.expression(condition) if condition else Node("constant", True)
            rounds = block(self.statement(body), self.statement(head.child_by_field_name("update")))
            return block(first, endless_loop(goes_on, rounds))

    def _counted(self, head: Syntax, body: Syntax) -> Node | None:
        """As a range, if the body leaves alone all that the heading names."""
        if not re.fullmatch(COUNTING, trees.tokens([head])):
            return None
        if any(skim.assignments(text(body), word) for word in words(text(head))):
            return None
        first, condition, _ = children(head)
        names, start = children(children(first)[0]), self.field(first, "right")
        end = self.field(condition, "right")
        if condition.type != "binary_expression" or text_at(condition, "operator") != "<":
            return None
        if not skim.mentions(text(body), text(names[0])):
            names = []
        if start != Node("constant", 0):
            return self._loop(names, outside_call("range", start, end), self._loop_variable, body)
        return self._range(names, end, self._loop_variable, body)

    def _range(self, names: list[Syntax], over: Node, store: Store, body: Syntax) -> Node:
        if over.kind == "constant" and isinstance(over.label, int):
            return self._loop(names, outside_call("range", over), store, body)
        over = outside_call("go.rows", over.parts[-1] if spellings.callee_of(over) == "len" else over)
        if not names or text(names[0]) == "_":
            return self._loop(names[1:], outside_call(model.VALUES, over), store, body)
        return self._loop(names, outside_call(model.PAIRS, over), store, body)

    def _loop(self, names: list[Syntax], rows: Node, store: Store, body: Syntax) -> Node:
        held = (self.temporary(), self.temporary())
        named = [store(name, one) for name, one in zip(names, held, strict=False) if text(name) != "_"]
        target = Node("tuple", None, held) if rows.parts[0].label == model.PAIRS else held[0]
        return Node("loop", None, (target, rows, block(*named, self.statement(body)), EMPTY))

    def _loop_variable(self, name: Syntax, value: Node) -> Node:
        self.loop_variables.add(name.start_byte)
        return self.declare(name, value)

    def do_expression_switch_statement(self, node: Syntax) -> Node:
        arms = sorted((one for one in children(node) if one.type.endswith("_case")), key=_is_the_default)
        with self.scope():
            first = self.statement(node.child_by_field_name("initializer"))
            tag, subject = node.child_by_field_name("value"), self.temporary()
            value = self.expression(tag) if tag else Node("constant", True)
            if node.type == "select_statement":
                value = outside_call("select", *map(self._communication, arms))
            names = children(node.child_by_field_name("alias"))
            first = block(first, bind(subject, value), *(self.declare(name, subject) for name in names))
            rest = EMPTY
            for number, arm in reversed(list(enumerate(arms))):
                with self.scope():
                    matches = self._matches(arm, subject if tag or node.type == "select_statement" else None, number)
                    done = block(self._received(arm, subject), *map(self.statement, _of_type(arm, "statement_list")))
                rest = done if _is_the_default(arm) else Node("branch", None, (matches, done, rest))
        return block(first, breakable(node, rest))

    do_type_switch_statement = do_select_statement = do_expression_switch_statement

    def _matches(self, arm: Syntax, subject: Node | None, number: int) -> Node:
        if arm.type == "type_case" and subject:
            return operator("is a", subject, *self.all(arm.children_by_field_name("type")))
        values = self.all(children(arm.child_by_field_name("value"))) or (Node("constant", number),)
        matches = (spellings.operation(operator("==", subject, one)) if subject else one for one in values)
        return reduce(partial(operator, "or"), matches)

    def _communication(self, arm: Syntax) -> Node:
        """The channel that an arm of `select` waits for, and what it sends."""
        how = arm.child_by_field_name("communication")
        received = how and how.child_by_field_name("right")
        return Node("tuple", None, self.all(children(received or how)))

    def _received(self, arm: Syntax, subject: Node) -> Node:
        for how in _of_type(arm, "receive_statement"):
            if names := children(how.child_by_field_name("left")):
                store = self.declare if has_token(how, ":=") else self._assign
                return self._unpacked(names, operator("received", subject), store)
        return EMPTY

    def do_labeled_statement(self, node: Syntax) -> Node:
        return block(self.as_written(node), *map(self.statement, children(node)[1:]))

    def do_goto_statement(self, node: Syntax) -> Node:
        outer = node
        while outer.parent and outer.type not in FUNCTIONS:
            outer = outer.parent
        return self.as_written(children(outer)[-1])

    def _leaving(self, how: str, node: Syntax) -> Node:
        """The statement with the label is compared as it is written."""
        return EMPTY if children(node) else super()._leaving(how, node)


def dropped(value: Node) -> Node:
    """A value that nothing takes. `f()` is `_ = f()`, and does nothing if `f` only gives a value."""
    is_pure = value.kind != "call" or library.nature(spellings.callee_of(value)) == model.PURE
    return bind(NOTHING, value) if is_pure else do(value)


def function_around(statement: Syntax) -> Syntax | None:
    """If the statement stands in that function's own block."""
    listed = statement.parent
    outer = listed and listed.parent and listed.parent.parent
    return outer if outer and outer.type in FUNCTIONS else None


def _of_type(node: Syntax, kind: str) -> list[Syntax]:
    return [one for one in children(node) if one.type == kind]


def _is_the_default(arm: Syntax) -> bool:
    return arm.type == "default_case"


def _ends_in_a_failure(statement: Node) -> bool:
    if statement.kind == "block":
        return bool(statement.parts) and _ends_in_a_failure(statement.parts[-1])
    return bool(statement.label == FAILS)
