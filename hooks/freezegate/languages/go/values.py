"""Go's expressions as the model's."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress

from freezegate.languages import model
from freezegate.languages.go import library, spellings
from freezegate.languages.go.packages import File, names_of
from freezegate.languages.model import NOTHING, STATE, Node, method_call, operator, outside_call
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.lowering import Lowering
from freezegate.languages.syntax.trees import Syntax, children, text, text_at

NIL_TYPES = ("pointer_type", "slice_type", "map_type", "function_type", "interface_type", "channel_type")
LISTS = ("slice_type", "implicit_length_array_type")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "\\": "\\"}
POINTED_TO = "*"  # the attribute that stands for `*pointer`


class Values(Lowering):
    def __init__(self, file: File, suite: Collection[str] = ()) -> None:
        """`suite` has the names of the receiver's methods, if that is a suite."""
        super().__init__()
        self.file = file
        self.suite = suite
        self.receiver = -1  # the place of the suite's variable
        self.local_types: dict[int, Syntax | None] = {}  # by the place of each one's name
        self.kept_from = 0  # the depth of the innermost function that may be called at any time
        self.zeros: set[int] = set()  # the places of the objects that are declared and not yet assigned to
        self._captured: set[int] = set()  # the places of the variables that such a function reads
        self._types: dict[tuple[Syntax | None, int], Node] = {}

    def place(self, node: Syntax | None) -> int | None:
        """Where the variable that an expression is was declared."""
        variable = self.variables.get(text(node)) if node and not node.child_count else None
        return variable.place if variable else None

    def name(self, name: str) -> Node:
        if name in self.variables and self.variables[name].depth < self.kept_from:
            self._captured.add(self.variables[name].place)
        return super().name(name)

    def target(self, name: str, *, is_lent: bool = False) -> Node:
        place = self.variables[name].place if name in self.variables else -1
        self.zeros.discard(place)
        return super().target(name, is_lent=is_lent or place in self._captured)

    def outer_name(self, name: str) -> Node:
        return self.file.name(name)

    def is_built_in(self, node: Syntax | None, name: str) -> bool:
        return text(node) == name and self.name(name) == Node("import", name)

    def opaque(self, node: Syntax) -> Node:
        """A field's name is no variable, `row.want` needs no more of the row, and `interface{}` is `any`."""
        named, pending = {}, [node]
        while pending:
            one = pending.pop()
            if member := self._member(one):
                named[text(one)] = member
            elif one.type == "selector_expression" and self.place(children(one)[0]) is not None:
                named[text(one)] = self.expression(one)
            elif one.type in ("identifier", "type_identifier") and text(one) not in library.ZEROS:
                named[text(one)] = self.name(text(one))
            else:
                pending += one.named_children
        return Node("opaque", trees.tokens([node]).replace("interface{}", "any"), tuple(named.values()))

    def _member(self, node: Syntax) -> Node | None:
        """Of an imported package."""
        if node.type not in ("selector_expression", "qualified_type"):
            return None
        package, name = children(node)
        if package.child_count or text(package) in self.variables:
            return None
        return self.file.member(text(package), text(name))

    value_qualified_type = _member
    value_parenthesized_type = Lowering.value_parenthesized_expression
    value_type_identifier = value_true = value_false = value_nil = Lowering.value_identifier

    def value_interface_type(self, node: Syntax) -> Node | None:
        return None if children(node) else Node("import", "any")

    def value_struct_type(self, node: Syntax) -> Node:
        """Only the fields that other code sees have an order."""
        fields = children(children(node)[0])
        unseen = sorted(filter(is_unseen, fields), key=text)
        return operator("struct", *self.all(one for one in fields if not is_unseen(one)), *self.all(unseen))

    def value_int_literal(self, node: Syntax) -> Node | None:
        with suppress(ValueError):
            return Node("constant", int(re.sub(r"^0(?=\d+$)", "0o", text(node)), 0))
        return None

    def value_float_literal(self, node: Syntax) -> Node | None:
        with suppress(ValueError):
            return Node("constant", float(text(node)))
        return None

    def value_interpreted_string_literal(self, node: Syntax) -> Node | None:
        with suppress(KeyError):
            return Node("constant", re.sub(r"\\(.)", lambda escape: ESCAPES[escape[1]], text(node)[1:-1]))
        return None

    def value_raw_string_literal(self, node: Syntax) -> Node:
        return Node("constant", text(node)[1:-1])

    def value_expression_list(self, node: Syntax) -> Node:
        values = self.all(children(node))
        return values[0] if len(values) == 1 else Node("tuple", None, values)

    def value_selector_expression(self, node: Syntax) -> Node:
        owner, name = children(node)
        if self.suite and self.place(owner.child_by_field_name("operand")) == self.receiver:
            embedded = f"{text_at(owner, 'field')}.{text(name)}"  # s.Base.SetupTest
            if embedded in self.suite:
                return Node("attribute", embedded, (STATE,))
        if member := self._member(node):
            return member
        value = self.expression(owner)
        value = pointer_to(value) or value
        if extensions := self.file.extensions.get(text(name)):
            value = operator("with", value, *extensions)
        return Node("attribute", text(name), (value,))

    def value_index_expression(self, node: Syntax) -> Node:
        return Node("index", None, (self.field(node, "operand"), self.field(node, "index")))

    def value_slice_expression(self, node: Syntax) -> Node:
        return operator(":", *(self.field(node, name) for name in ("operand", "start", "end", "capacity")))

    def value_type_assertion_expression(self, node: Syntax) -> Node:
        return operator("as", self.field(node, "operand"), self.field(node, "type"))

    def value_type_conversion_expression(self, node: Syntax) -> Node:
        """The grammar takes `handlers[i](x)` for one too."""
        if children(node)[0].type == "generic_type":
            return Node("call", None, self.all(children(node)))
        return self.value_type_assertion_expression(node)

    def value_variadic_argument(self, node: Syntax) -> Node:
        return Node("spread", "*", self.all(children(node)))

    def value_unary_expression(self, node: Syntax) -> Node:
        sign, operand = text(node.children[0]), children(node)[-1]
        if sign == "<-":
            return outside_call("receive", self.expression(operand))
        if sign == "*":
            return pointed_to(self.expression(operand))
        return self._address(operand) if sign == "&" else super().value_unary_expression(node)

    def _address(self, of: Syntax) -> Node:
        """Whoever gets it can change the variable, or the object that it is a part of."""
        if of.type == "composite_literal":
            is_a_row = self._written_out(of.child_by_field_name("type"))
            return self.expression(of) if is_a_row else method_call(self.expression(of), "new")
        if self.place(of) is not None:
            self.target(text(of), is_lent=True)
        value = self.expression(of)
        if pointer := pointer_to(value):
            return pointer
        if value.kind == "index":
            return outside_call("go.address_of_item", *value.parts)
        if value.kind == "attribute":
            return operator("&", Node("keyword", value.label, value.parts))
        return operator("&", value)

    def value_call_expression(self, node: Syntax) -> Node:
        callee, given = node.child_by_field_name("function"), trees.arguments(node)
        self._shared |= self.zeros.intersection(map(self.place, given))  # so that a copy is not its address
        values = self.all(given)
        if self.is_built_in(callee, "new") and len(given) == 1:
            return method_call(outside_call(model.RECORD, *values), "new")
        if self.is_built_in(callee, "make") and given and given[0].type == "map_type":
            return Node("dict")
        types = self.all(node.children_by_field_name("type_arguments"))
        return spellings.called(self.expression(callee), values + types)

    def value_binary_expression(self, node: Syntax) -> Node:
        return spellings.operation(super().value_binary_expression(node))

    def value_composite_literal(self, node: Syntax) -> Node:
        return self._literal(node.child_by_field_name("type"), children(node)[-1])

    def _literal(self, kind: Syntax | None, body: Syntax) -> Node:
        shape = self._written_out(kind)
        elements = [children(one) if one.type == "keyed_element" else [one] for one in children(body)]
        if shape and shape.type == "struct_type":
            return self._row(kind, shape, elements)
        if (declared := self._declared_as(kind)) and declared.type == "struct_type":
            return self._record(kind, self._fields(declared, elements))
        inner = shape and (shape.child_by_field_name("element") or shape.child_by_field_name("value"))
        values = [self._element(inner, one[-1]) for one in elements]
        if shape and shape.type == "map_type":
            keys = [self._element(shape.child_by_field_name("key"), one[0]) for one in elements]
            return Node("dict", None, tuple(Node("tuple", None, pair) for pair in zip(keys, values, strict=True)))
        if shape and shape.type in LISTS and not any(one[1:] for one in elements):
            return Node("list", None, tuple(values))
        parts = (self._keyed(one, value) if one[1:] else value for one, value in zip(elements, values, strict=True))
        return outside_call(model.RECORD, self._type(kind), *parts)

    def _keyed(self, element: list[Syntax], value: Node) -> Node:
        """In a type that the test side does not declare, a name before the colon may be a field's or a variable's."""
        key, written = map(text, element)
        is_a_variable = key in self.variables or (key[0].islower() and self.file.definitions(key))
        if key.isidentifier() and (key == written or not is_a_variable):
            return Node("keyword", key, (value,))
        as_a_field = Node("constant", key if is_a_variable else None)
        return Node("tuple", None, (as_a_field, self._element(None, element[0]), value))

    def _element(self, kind: Syntax | None, node: Syntax) -> Node:
        inner = children(node)[0]
        return self._literal(kind, inner) if inner.type == "literal_value" else self.expression(inner)

    def _row(self, kind: Syntax | None, struct: Syntax, elements: list[list[Syntax]]) -> Node:
        """It has every field, so that a row which leaves one out is known to hold its zero."""
        values = self._fields(struct, elements)
        values |= {name: self.zero(of) for name, of in fields_of(struct).items() if name not in values}
        values["_"] = NOTHING  # by which `go.address_of_item` knows a row
        return self._record(kind, values)

    def _fields(self, struct: Syntax, elements: list[list[Syntax]]) -> dict[str, Node]:
        """By their names, also those that are given by their places."""
        fields = fields_of(struct)
        values = {}
        placed = iter(fields)
        for element in elements:
            name = text(element[0]) if element[1:] else next(placed, "")
            values[name] = self._element(fields.get(name), element[-1])
        return values

    def _record(self, kind: Syntax | None, values: dict[str, Node]) -> Node:
        fields = (Node("keyword", name, (one,)) for name, one in values.items())
        return outside_call(model.RECORD, self._type(kind), *fields)

    def _type(self, kind: Syntax | None) -> Node:
        """Every row of a table has the same, so it is lowered once for as long as no variable is declared."""
        key = (kind, self._declared.total())
        if key not in self._types:
            self._types[key] = self.expression(kind)
        return self._types[key]

    def _written_out(self, kind: Syntax | None) -> Syntax | None:
        """What a type is, unless it has methods."""
        found = self.file.type_called(kind) if self.place(_pointed_type(kind)) is None else None
        return None if found and found[0].has_methods(names_of(found[1])[0]) else self._declared_as(kind)

    def _declared_as(self, kind: Syntax | None) -> Syntax | None:
        """What a type is, if the package's test side says so."""
        kind = _pointed_type(kind)
        if not kind or kind.type not in ("type_identifier", "qualified_type", "generic_type"):
            return kind
        if (place := self.place(kind)) is not None:
            return self.local_types.get(place)
        found = self.file.type_called(kind)
        return found[1].child_by_field_name("type") if found and found[0].folder == self.file.folder else None

    def zero(self, kind: Syntax | None) -> Node:
        if text(kind) in library.ZEROS:
            return Node("constant", library.ZEROS[text(kind)])
        return NOTHING if not kind or kind.type in NIL_TYPES else outside_call(model.RECORD, self._type(kind))


def pointed_to(pointer: Node) -> Node:
    return Node("attribute", POINTED_TO, (pointer,))


def pointer_to(value: Node) -> Node | None:
    """The `pointer` of `*pointer`."""
    return value.parts[0] if (value.kind, value.label) == ("attribute", POINTED_TO) else None


def _pointed_type(kind: Syntax | None) -> Syntax | None:
    return children(kind)[0] if kind and kind.type == "pointer_type" else kind


def fields_of(struct: Syntax | None) -> dict[str, Syntax | None]:
    """The type of each. One that is embedded goes by its type's name."""
    fields: dict[str, Syntax | None] = {}
    if struct and struct.type == "struct_type":
        for one in children(children(struct)[0]):
            kind = one.child_by_field_name("type")
            names = [text(name) for name in one.children_by_field_name("name")]
            fields |= dict.fromkeys(names or [text(kind).rpartition(".")[2]], kind)
    return fields


def is_unseen(field: Syntax) -> bool:
    """Whether encoders and their like pass over it: it has no tag, and it is private or a function."""
    names, kind = field.children_by_field_name("name"), field.child_by_field_name("type")
    is_private = all(text(name)[0].islower() for name in names)
    is_a_function = bool(kind and kind.type == "function_type")
    return bool(names) and not field.child_by_field_name("tag") and (is_private or is_a_function)


def embedded_in(spec: Syntax) -> list[Syntax]:
    struct = spec.child_by_field_name("type")
    kinds = filter(None, fields_of(struct).values())
    return [kind for kind in kinds if kind.parent and not kind.parent.child_by_field_name("name")]
