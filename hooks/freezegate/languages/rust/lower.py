"""Rust's functions, values and statements as the model's.

`Flow`, `Naming`, `Calls`, `Expressions` and `RustLowering` are the layers of one lowering, in that order.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from freezegate.languages import model
from freezegate.languages.model import EMPTY, NOTHING, Code, Node, bind, block, call, do, operator
from freezegate.languages.rust import library, literals, macros
from freezegate.languages.rust.flow import MARKS, Finish, item_at, with_marks
from freezegate.languages.rust.lower_calls import Calls, without_braces
from freezegate.languages.rust.lower_names import PATH, where_compiled
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.lowering import SIGNS, Given, closure, operation
from freezegate.languages.syntax.trees import Syntax, children, has_token, part, text, text_at


class Expressions(Calls):
    def function(self, node: Syntax, *, is_strict: bool = False, has_fixtures: bool = False) -> Code:
        """The types that it is called with, as in `f::<u8>()`, are one more argument."""
        listed = [one for one in children(node.child_by_field_name("parameters")) if one.type not in MARKS]
        patterns = [children(one)[-1] if one.type == "self_parameter" else _pattern_of(one) for one in listed]
        given = [Given(one, default=self.fixture(text(one)) if has_fixtures else None) for one in patterns]
        generics = [one for one in children(node.child_by_field_name("type_parameters")) if "lifetime" not in one.type]
        if generics:
            given.append(Given(None, default=NOTHING))
        result, body = node.child_by_field_name("return_type"), node.child_by_field_name("body")

        def returned(last: Syntax | None) -> Node:
            value = self.unwrapped(last) if is_strict else self.expression(last)
            return Node("exit", "return", (self._typed(value, result, last),))

        def lower() -> Node:
            values = [Node("name", f"argument {at}") for at in range(len(given))]
            names = (one.child_by_field_name("name") or one for one in generics)
            declared = [self.declare(name, item_at(values[-1], at)) for at, name in enumerate(names)]
            if generics and not children(body):  # the compiler checks the bounds, as in `fn is_send<T: Send>() {}`
                bounds = (self.opaque(one) for one in children(node) if one.type.endswith(("parameters", "_clause")))
                return block(*declared, Node("check", None, (operator("fits", *bounds, *values), NOTHING)))
            return block(*declared, self.into(body, self.returned))

        is_async = any(one.type == "function_modifiers" and "async" in text(one) for one in children(node))
        with self._returning(returned if result else self.dropped, is_strict=is_strict):
            return self.code(given, lower, is_async=is_async)

    @contextmanager
    def _returning(self, returned: Finish, *, is_strict: bool) -> Iterator[None]:
        outer = self.returned, self._is_strict, self.loops
        self.returned, self._is_strict, self.loops = returned, is_strict, []
        yield
        self.returned, self._is_strict, self.loops = outer

    def closure(self, patterns: list[Syntax | None], body: Syntax | None, *, is_async: bool = False) -> Node:
        def returned(last: Syntax | None) -> Node:
            return Node("exit", "return", (self.expression(last),))

        with self._returning(returned, is_strict=False):
            given = [Given(one) for one in patterns]
            return closure(self.code(given, lambda: self.into(body, returned), is_async=is_async))

    def fixture(self, name: str) -> Node:
        return Node("call", None, (self.path(name.removeprefix("_")),))

    def value_of(self, code: str) -> Node:
        """An expression that has no place in a function, such as that of a `const`."""
        found = macros.arguments(code)
        if not found or len(found) > 1:
            return self.as_written(code)
        return Node("call", None, (self.settled(lambda: self.closure([], found[0])),))

    # Values

    def value_boolean_literal(self, node: Syntax) -> Node:
        return Node("constant", text(node) == "true")

    def value_unit_expression(self, node: Syntax) -> Node:
        return NOTHING

    def value_integer_literal(self, node: Syntax) -> Node | None:
        return literals.number(text(node))

    value_float_literal = value_integer_literal

    def value_string_literal(self, node: Syntax) -> Node:
        return literals.string(text(node))

    value_raw_string_literal = value_string_literal

    def value_char_literal(self, node: Syntax) -> Node:
        return literals.character(text(node))

    def value_tuple_expression(self, node: Syntax) -> Node:
        return Node("tuple", None, self.all(children(node)))

    def value_array_expression(self, node: Syntax) -> Node:
        values = self.all(children(node))
        return call(model.RECORD, *values) if node.child_by_field_name("length") else Node("list", None, values)

    def value_struct_expression(self, node: Syntax) -> Node:
        fields = []
        for one in children(node.child_by_field_name("body")):
            said, first = with_marks(children(one))[0]
            name = ".." if one.type == "base_field_initializer" else text(first)
            fields.append(Node("keyword", name, (where_compiled(said, self.expression(children(one)[-1])),)))
        path = trees.tokens(node.children_by_field_name("name"))
        if not fields and PATH.fullmatch(path):
            return self.path(path)
        return call(model.RECORD, self.field(node, "name"), *fields)

    def value_field_expression(self, node: Syntax) -> Node:
        owner, name = self.field(node, "value"), text_at(node, "field")
        return item_at(owner, int(name)) if name.isdecimal() else Node("attribute", name, (owner,))

    def value_index_expression(self, node: Syntax) -> Node:
        return Node("index", None, self.all(children(node)))

    def value_range_expression(self, node: Syntax) -> Node:
        ends = self.all(children(node))
        form = "".join("_" if one.is_named else one.type for one in node.children if not one.is_extra)
        if form == "_..=_":
            return call("range", ends[0], operator("+", ends[1], Node("constant", 1)))
        return call("range", *ends) if form == "_.._" else call(model.RECORD, Node("constant", form), *ends)

    def value_type_cast_expression(self, node: Syntax) -> Node:
        return operator("as", self.field(node, "value"), self.opaque(children(node)[-1]))

    def value_reference_expression(self, node: Syntax) -> Node:
        """A shared reference is read as what it refers to."""
        if not has_token(node, "mutable_specifier"):
            value = self.field(node, "value")
            return Node("tuple") if value == Node("list") else value  # nothing can fill it
        return call(library.LENT, self._lent(node.child_by_field_name("value")))

    def value_unary_expression(self, node: Syntax) -> Node:
        is_a_read = node.children[0].type == "*"
        return self.expression(children(node)[0]) if is_a_read else super().value_unary_expression(node)

    def value_binary_expression(self, node: Syntax) -> Node:
        sign = text_at(node, "operator")
        if sign in SIGNS:
            return self.lazily(SIGNS[sign], self.field(node, "left"), partial(self.field, node, "right"))
        return super().value_binary_expression(node)

    def value_closure_expression(self, node: Syntax) -> Node:
        listed = part(node, "parameters").children
        patterns = [_pattern_of(one) for one in listed if one.type not in ("|", ",") and not one.is_extra]
        is_async, body = has_token(node, "async"), children(node)[-1]
        callee = _only_called(patterns, body)
        if not is_async and self.outside(callee):
            return self.expression(callee)
        return self.closure(patterns, body, is_async=is_async)

    def value_async_block(self, node: Syntax) -> Node:
        return Node("call", None, (self.closure([], children(node)[0], is_async=True),))

    # Statements

    def do_let_declaration(self, node: Syntax) -> Node:
        pattern, given = part(node, "pattern"), node.child_by_field_name("value")
        kind = node.child_by_field_name("type")
        if pattern.type == "_":
            return do(operator("as", self.expression(given), self.opaque(kind))) if kind else self.statement(given)
        if kind and not given and text(pattern).startswith("_"):  # the test is that the type compiles
            self.before.append(do(self.opaque(kind)))
        value = self._typed(self.expression(given), kind, given)
        if value.kind not in ("call", "list") and has_token(node, "mutable_specifier"):
            self.plain.add(pattern.start_byte)
        otherwise = self.statement(node.child_by_field_name("alternative"))
        if otherwise == EMPTY:
            return self.pattern(pattern, value if pattern.type == "identifier" else self.held(value))
        return Node("branch", None, (self.matched(pattern, self.held(value)), EMPTY, otherwise))

    def flow_assignment_expression(self, node: Syntax, finish: Finish) -> Node:
        place, value = part(node, "left"), self.field(node, "right")
        if sign := text_at(node, "operator")[:-1]:
            value = operation(sign, self.expression(place), value)
        return self._assigned(place, value)

    flow_compound_assignment_expr = flow_assignment_expression

    def _assigned(self, place: Syntax, value: Node) -> Node:
        if text(place) == "_":
            return do(value)
        if text(place) in self.variables:
            return bind(self.target(text(place)), value)
        if place.type == "tuple_expression":
            whole = self.held(value)
            parts = (item_at(whole, at) for at in range(len(children(place))))
            return block(*map(self._assigned, children(place), parts))
        target = self.expression(place)
        is_a_place = place.type in ("field_expression", "index_expression")
        return bind(target if is_a_place else Node("attribute", "*", (target,)), value)


def _only_called(patterns: list[Syntax | None], body: Syntax) -> Syntax | None:
    """`f` for the closure `|a, b| f(a, &b)`."""
    called = without_braces(body)
    if called.type != "call_expression":
        return None
    callee, arguments = children(called)
    names = [text(one).lstrip("&") for one in patterns]
    hands_on = names == [text(one).lstrip("&*") for one in children(arguments)] and all(map(str.isidentifier, names))
    return callee if hands_on and PATH.fullmatch(text(callee)) and text(callee) not in names else None


def _pattern_of(parameter: Syntax) -> Syntax | None:
    return parameter.child_by_field_name("pattern") if parameter.type == "parameter" else parameter
