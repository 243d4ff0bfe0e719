"""The other expressions of JavaScript and TypeScript. Types are left out, but in checks of types."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import pairwise

from freezegate.languages.javascript import forms, library
from freezegate.languages.javascript.calls import Calls, maybe
from freezegate.languages.javascript.effects import patches
from freezegate.languages.javascript.forms import bare, is_a_hole
from freezegate.languages.javascript.nodes import member, record
from freezegate.languages.model import NOTHING, Node, operator, outside_call
from freezegate.languages.syntax.lowering import Lowering, operation
from freezegate.languages.syntax.nodes import ACTS, WORDS, constant, inline
from freezegate.languages.syntax.trees import Syntax, children, has_token, part, text, text_at

UNLIKE_PYTHONS = ("==", "!=", "in")
KEYS = ("property_identifier", "private_property_identifier")
TYPE_PARTS = ("type_annotation", "type_arguments", "type_parameters", "implements_clause", "accessibility_modifier")


class Expressions(Calls):
    as_written = Lowering.opaque

    def opaque(self, node: Syntax) -> Node:
        """A call or an assignment in it counts even if nothing uses the value."""
        has_a_call = any(one.type in ("call_expression", "new_expression") for one in forms.run_at_once(node))
        return outside_call(ACTS, self.as_written(node)) if has_a_call or patches(node) else self.as_written(node)

    value_as_expression = value_satisfies_expression = value_non_null_expression = Calls.inner
    value_instantiation_expression = value_computed_property_name = value_jsx_expression = Calls.inner
    value_shorthand_property_identifier = value_this = Lowering.value_identifier

    def value_type_assertion(self, node: Syntax) -> Node:
        return self.expression(bare(node))

    def value_true(self, node: Syntax) -> Node:
        """Of these words, only `undefined` can be the name of a variable."""
        return self.name("undefined") if text(node) in self.variables else WORDS[text(node)]

    value_false = value_null = value_undefined = value_true

    def value_number(self, node: Syntax) -> Node | None:
        written = text(node).lower()
        if written[0] == "0" and written[1:2].isdigit():  # which may be octal
            return None
        with suppress(ValueError, OverflowError):
            number = float(int(written, 0) if written.startswith(("0x", "0o", "0b")) else written)
            return constant(int(number) if number.is_integer() else number)
        return None

    def value_string(self, node: Syntax) -> Node:
        return constant(forms.string(node))

    def value_template_string(self, node: Syntax) -> Node:
        pieces = (
            operator("format", self.inner(one), constant("s:")) if is_a_hole(one) else constant(forms.piece(one))
            for one in children(node)
        )
        return operator("text", *pieces)

    def value_regex(self, node: Syntax) -> Node:
        return Node("opaque", text(node))

    def value_array(self, node: Syntax) -> Node:
        marks = [one.type for one in node.children if not one.is_extra]
        has_holes = any(one in ("[", ",") and after == "," for one, after in pairwise(marks))
        return self.opaque(node) if has_holes else Node("list", None, self.all(children(node)))

    def value_spread_element(self, node: Syntax) -> Node:
        return Node("spread", "*", self.all(children(node)))

    def value_object(self, node: Syntax) -> Node:
        fields = self.fields(node)
        return outside_call("Object", self.structure(node)) if fields is None else record(fields)

    def fields(self, node: Syntax) -> dict[str, Node] | None:
        """None if a spread, a getter, or a key that is worked out or given twice could stand in for one."""
        plain = (one for one in children(node) if not has_token(one, "get") and not has_token(one, "set"))
        entries = {key: one for one in plain if (key := forms.key_of(one)) is not None}
        if len(entries) != len(children(node)):
            return None
        return {key: self.entry(one) for key, one in entries.items()}

    def entry(self, node: Syntax) -> Node:
        """The value of an object's entry."""
        if node.type == "method_definition":
            return self.function(node)
        return self.expression(node.child_by_field_name("value") or node)

    def value_member_expression(self, node: Syntax) -> Node:
        name = text_at(node, "property")
        if name in ("dirname", "filename") and text_at(node, "object") == "import.meta":
            return Node("import", f"__{name}")  # which no variable can shadow
        return member(self.owner(node), name)

    def value_subscript_expression(self, node: Syntax) -> Node:
        owner, key = self.owner(node), self.field(node, "index")
        if key.kind == "constant" and isinstance(key.label, str) and key.label.isidentifier():
            return member(owner, key.label)
        return Node("index", None, (owner, maybe(key) if has_token(node, "optional_chain") else key))

    def value_binary_expression(self, node: Syntax) -> Node:
        return _operation(text_at(node, "operator"), self.field(node, "left"), self.field(node, "right"))

    def value_unary_expression(self, node: Syntax) -> Node:
        sign, operand = text(node.children[0]), children(node)[-1]
        if sign == "delete":
            return self.assign(bare(operand), Node("opaque", "deleted"))
        if sign == "typeof":
            return outside_call("typeOf", self.expression(operand))
        return self.opaque(node) if (sign, text(operand)) == ("-", "0") else super().value_unary_expression(node)

    def value_assignment_expression(self, node: Syntax) -> Node:
        if part(node, "left").type.endswith("_pattern"):
            return inline(self.code([], lambda: self.do_assignment_expression(node)).body)
        return self.do_assignment_expression(node)

    def do_assignment_expression(self, node: Syntax) -> Node:
        value = self.field(node, "right")
        if sign := text_at(node, "operator")[:-1]:
            value = _operation(sign, self.field(node, "left"), value)
        return self.unpack(part(node, "left"), value, self.assign)

    value_augmented_assignment_expression = do_augmented_assignment_expression = do_assignment_expression

    def do_update_expression(self, node: Syntax) -> Node:
        place, sign = bare(part(node, "argument")), text_at(node, "operator")[0]
        return self.assign(place, operator(sign, self.expression(place), constant(1)))

    def value_update_expression(self, node: Syntax) -> Node:
        stored = self.do_update_expression(node)
        return operator(f"before {text(node)[-1]}", stored) if node.children[0].is_named else stored

    def value_yield_expression(self, node: Syntax) -> Node:
        return Node("yield", None, (self.structure(node),))

    def structure(self, node: Syntax) -> Node:
        """Its keywords and its parts, whatever their layout."""
        signs = [one.type for one in node.children if not one.is_named and one.type not in (",", ";")]
        name = node.child_by_field_name("name") if "jsx" not in node.type else None
        parts = []
        for one in children(node):
            if one.type in KEYS or (one == name and "identifier" in one.type):
                parts.append(constant(text(one)))
            elif node.type == "method_definition" and one.type == "statement_block":
                parts.append(self.function(node))
            elif one.type == "jsx_text":
                parts += _jsx_text(text(one))
            elif one.type not in (*TYPE_PARTS, "formal_parameters"):
                parts.append(self.expression(one))
        return operator("".join(signs) or node.type, *parts)

    value_class = value_class_body = value_class_heritage = value_extends_clause = value_method_definition = structure
    value_field_definition = value_public_field_definition = value_pair = value_sequence_expression = structure
    value_jsx_element = value_jsx_opening_element = value_jsx_self_closing_element = value_jsx_attribute = structure

    def value_jsx_closing_element(self, node: Syntax) -> Node:
        return NOTHING


def _jsx_text(written: str) -> list[Node]:
    """The white space around a line's end counts as one space, or as none beside a tag."""
    shown = re.sub(r"\s*\n\s*", "\n", written).strip("\n").replace("\n", " ")
    return [constant(shown)] if shown else []


def _operation(sign: str, left: Node, right: Node) -> Node:
    if sign in ("===", "!=="):
        same = outside_call(library.SAME, left, right)
        return same if sign == "===" else operator("not", same)
    if sign == "instanceof":
        return outside_call("isInstance", left, right)
    if sign == "??":
        return operator("or", operator("defined", left), right)
    return operation(f"{sign} (loosely)" if sign in UNLIKE_PYTHONS else sign, left, right)
