"""The statements of JavaScript and TypeScript."""

from __future__ import annotations

from freezegate.languages.javascript import forms, type_checks
from freezegate.languages.javascript.expressions import Expressions
from freezegate.languages.javascript.variables import Store, has_no_value
from freezegate.languages.model import EMPTY, NOTHING, Node, bind, block, operator, outside_call
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.lowering import Lowering, breakable, endless_loop
from freezegate.languages.syntax.nodes import WORDS, acts, loop, when
from freezegate.languages.syntax.trees import Syntax, children, has_token, part, text_at


class JsLowering(Expressions):
    do_parenthesized_expression = do_sequence_expression = do_finally_clause = Lowering.statements
    do_lexical_declaration = do_variable_declaration = Lowering.statements
    do_interface_declaration = do_ambient_declaration = Lowering.do_empty_statement
    do_function_signature = do_debugger_statement = Lowering.do_empty_statement

    def do_type_alias_declaration(self, node: Syntax) -> Node:
        return type_checks.alias(node, self.expression)

    def do_statement_block(self, node: Syntax) -> Node:
        """Functions are declared first, wherever they stand."""
        statements = sorted(children(node), key=lambda one: one.type not in forms.DECLARED_FUNCTIONS)
        own = (name for one in statements if one.type != "variable_declaration" for name in forms.declared_by(one))
        with self.scope():
            return block(self.reserve(own), *map(self.statement, statements))

    def declaration(self, node: Syntax, store: Store) -> Node:
        """Of one variable or pattern, or of a function or a class."""
        if node.type == "variable_declarator":
            return self.unpack(part(node, "name"), self.field(node, "value"), store)
        value = self.function(node) if node.type in forms.DECLARED_FUNCTIONS else self.structure(node)
        return store(part(node, "name"), value)

    def do_variable_declarator(self, node: Syntax) -> Node:
        return EMPTY if has_no_value(node) else self.declaration(node, self.initialise)

    do_function_declaration = do_generator_function_declaration = do_variable_declarator
    do_class_declaration = do_abstract_class_declaration = do_enum_declaration = do_variable_declarator

    def do_labeled_statement(self, node: Syntax) -> Node:
        return acts(self.as_written(node))

    do_with_statement = do_using_declaration = do_labeled_statement

    def do_throw_statement(self, node: Syntax) -> Node:
        return Node("exit", "raise", (self.inner(node),))

    def do_for_in_statement(self, node: Syntax) -> Node:
        over, item = self.field(node, "right"), self.temporary()
        if text_at(node, "operator") == "in":
            over = outside_call("Object.keys", over)
        elif has_token(node, "await"):
            over = operator("for await", over)
        with self.scope():
            store = self.declare if has_token(node, "const") or has_token(node, "let") else self.assign
            body = block(self.unpack(part(node, "left"), item, store), self.body(node))
        return loop(item, over, body)

    def do_for_statement(self, node: Syntax) -> Node:
        first, condition = part(node, "initializer"), part(node, "condition")
        with self.scope():
            own = forms.declared_by(first) if first.type == "lexical_declaration" else []
            start = block(self.reserve(own), self.statement(first))
            goes_on = WORDS["true"] if condition.type == "empty_statement" else self.expression(condition)
            rounds = block(self.body(node), self.statement(node.child_by_field_name("increment")))
        return block(start, endless_loop(goes_on, rounds))

    def do_do_statement(self, node: Syntax) -> Node:
        goes_on = operator("or", Node("opaque", "the first round"), self.field(node, "condition"))
        return endless_loop(goes_on, self.body(node))

    def do_switch_statement(self, node: Syntax) -> Node:
        """An arm is reached by its own label, or from the one above it."""
        subject, arms, labels = self.temporary(), [], []
        first = bind(subject, self.field(node, "value"))
        with self.scope():
            bodies = {arm: arm.children_by_field_name("body") for arm in children(part(node, "body"))}
            own = (one for body in bodies.values() for one in body if one.type != "variable_declaration")
            reserved = self.reserve(name for one in own for name in forms.declared_by(one))
            every_label = operator("cases", *(self.field(arm, "value") for arm in bodies))
            for arm, body in bodies.items():
                labels.append(self.field(arm, "value") if arm.type == "switch_case" else every_label)
                done = block(*map(self.statement, body))
                arms.append(when(operator("case", subject, *labels), done))
        return block(first, reserved, breakable(node, block(*arms)))

    def do_try_statement(self, node: Syntax) -> Node:
        handler, last = node.child_by_field_name("handler"), node.child_by_field_name("finalizer")
        body, catches = self.body(node), []
        if handler:
            with self.scope():
                error, pattern = self.temporary(), handler.child_by_field_name("parameter")
                caught = block(self.pattern(pattern, error) if pattern else EMPTY, self.body(handler))
                catches.append(Node("catch", True, (NOTHING, error, caught)))
        leaves = last and any(one.type in forms.EXITS for one in trees.walk(last))
        return Node("handler", bool(handler or leaves), (body, EMPTY, self.statement(last), *catches))
