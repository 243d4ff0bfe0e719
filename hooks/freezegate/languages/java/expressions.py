"""Java's expressions as the model's."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from functools import partial, reduce

from freezegate.languages.java import assertions, library, objects, synonyms, types
from freezegate.languages.java.instance import Instance, is_outside
from freezegate.languages.java.names import Names
from freezegate.languages.java.nodes import class_of
from freezegate.languages.java.outline import FIELD, METHOD, Class, Member, declared_type, erased, variable_of
from freezegate.languages.model import NOTHING, Code, Node, bind, call, method_call, operator, outside_call
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.lowering import Given, closure, operation
from freezegate.languages.syntax.nodes import ACTS, constant, invoke
from freezegate.languages.syntax.trees import Syntax, arguments, children, has_token, text, text_at

EXECUTABLE = library.JUPITER + "function.Executable"
FUNCTIONAL = (  # an anonymous class of one of these is as good as a lambda
    *("Runnable", "Callable", "Supplier", "Consumer", "Function", "BiFunction", "Predicate", "Comparator"),
    *(EXECUTABLE, "org.junit.function.ThrowingRunnable", "org.mockito.stubbing.Answer"),
)
OWN_CLASS = outside_call(library.SHARED + "getClass")


class Expressions(Names):
    def __init__(self, instance: Instance, where: Class) -> None:
        super().__init__(instance, where)
        self.declared: dict[int, str] = {}  # the type of each variable, by its place

    @abstractmethod
    def result(self, body: Syntax) -> Node:
        """The statement for a block, or for an expression whose value is returned."""

    def function(self, parameters: list[Syntax], body: Callable[[], Node]) -> Code:
        self.declared |= {variable_of(one).start_byte: declared_type(one) for one in parameters}
        given = [Given(variable_of(one), "*" if one.type == "spread_parameter" else "") for one in parameters]
        return self.code(given, body)

    def type_of(self, node: Syntax) -> str:
        """As far as it shows without the product's source."""
        parts = children(node)
        if node.type in types.OF_SYNTAX:
            return types.OF_SYNTAX[node.type]
        if node.type.endswith("_literal"):
            return types.number_type(text(node))
        if node.type == "identifier" and text(node) in self.variables:
            return self.declared.get(self.variables[text(node)].place, "")
        if node.type == "identifier" and (field := self.field_called(text(node))):
            return declared_type(field.node, field.declarator)
        if node.type in ("cast_expression", "object_creation_expression"):
            return declared_type(node)
        if node.type == "array_creation_expression":
            return declared_type(node).partition("[")[0] + "[]" * trees.tokens(parts[1:]).partition("{")[0].count("[")
        if node.type in ("parenthesized_expression", "unary_expression"):
            return self.type_of(parts[0])
        if node.type == "binary_expression" and text_at(node, "operator") == "+":
            return types.TEXT if any(self.type_of(one) == types.TEXT for one in _terms(node)) else ""
        if node.type == "method_invocation":
            return self._result_type(node)
        return "int" if text_at(node, "field") == "length" else ""

    def _result_type(self, node: Syntax) -> str:
        """What the method's name suggests, unless the test side declares it otherwise."""
        receiver, name = node.child_by_field_name("object"), text_at(node, "name")
        if name not in types.OF_METHODS:
            return ""
        owners = self.owners_of_a_method(receiver, name)
        if receiver and not owners and (kind := self.type_of(receiver)):
            owners = [self.classes.called(self.where, kind)]
        methods = (method for one in owners if isinstance(one, Class) for method in self.classes.methods(one, name))
        usual = types.OF_METHODS[name]
        return usual if all(declared_type(method.node) == usual for method in methods) else ""

    def opaque(self, node: Syntax) -> Node:
        """Its own tokens, with its parts."""
        own = trees.tokens(one for one in node.children if not one.is_named) if node.child_count else text(node)
        return Node("opaque", f"{node.type} {own}", self.all(children(node)))

    def value_null_literal(self, node: Syntax) -> Node:
        return NOTHING

    def value_decimal_integer_literal(self, node: Syntax) -> Node:
        return types.number(text(node))

    value_hex_integer_literal = value_octal_integer_literal = value_decimal_integer_literal
    value_binary_integer_literal = value_decimal_floating_point_literal = value_decimal_integer_literal

    def value_string_literal(self, node: Syntax) -> Node:
        return constant(types.string(text(node)))

    def value_character_literal(self, node: Syntax) -> Node:
        return operator("char", self.value_string_literal(node))

    def value_type_identifier(self, node: Syntax) -> Node:
        return self.kind(node)

    value_scoped_type_identifier = value_generic_type = value_array_type = value_type_identifier

    def value_class_literal(self, node: Syntax) -> Node:
        """A class of tests names only itself, as it does to find a resource."""
        return OWN_CLASS if self.own_class(node) in self.instance.all else class_of(self.kind(children(node)[0]))

    def own_class(self, literal: Syntax) -> Class | None:
        """What `Rows.class` names, if that is of the test side."""
        found = self.classes.called(self.where, erased(children(literal)[0]))
        return found if isinstance(found, Class) else None

    def value_field_access(self, node: Syntax) -> Node:
        receiver, name = node.children[0], text_at(node, "field")
        owner = self.superclass() if receiver.type == "super" else self.owner(receiver)
        if name == "this":
            return self.inside(owner).value_this(node) if isinstance(owner, Class) else self.opaque(node)
        return self.static_member(owner, name) if owner else Node("attribute", name, (self.expression(receiver),))

    def value_array_access(self, node: Syntax) -> Node:
        return Node("index", None, self.all(children(node)))

    def value_array_initializer(self, node: Syntax) -> Node:
        return Node("list", None, self.all(children(node)))

    value_element_value_array_initializer = value_array_initializer

    def value_array_creation_expression(self, node: Syntax) -> Node | None:
        items = node.child_by_field_name("value")
        return self.stored(items, self.type_of(node)) if items else outside_call("Array", self.opaque(node))

    def stored(self, node: Syntax, kind: str) -> Node:
        """A value for a variable of this type."""
        if node.type == "array_initializer":
            return Node("list", None, tuple(self.stored(one, kind.removesuffix("[]")) for one in children(node)))
        return types.converted(self.expression(node), kind)

    def value_cast_expression(self, node: Syntax) -> Node:
        value, kinds = self.field(node, "value"), tuple(map(self.kind, node.children_by_field_name("type")))
        return value if kinds == (Node("import", EXECUTABLE),) else operator("as", value, *kinds)

    def value_instanceof_expression(self, node: Syntax) -> Node | None:
        kind, name = node.child_by_field_name("right"), node.child_by_field_name("name")
        if not kind:
            return None
        subject = self.field(node, "left")
        subject = self.declare(name, subject) if name else subject
        return call("isinstance", subject, class_of(self.kind(kind)))

    def value_binary_expression(self, node: Syntax) -> Node:
        """`==` on objects asks whether they are the same one. A product may overflow, so it is not folded."""
        sign, sides = text_at(node, "operator"), children(node)
        if sign == "+":
            return self._sum(node)
        if sign in ("==", "!=") and not any(self.type_of(one) in types.PRIMITIVES for one in sides):
            sign = "is" if sign == "==" else "is not"
        if sign.startswith("is") and sides[0].type == "null_literal":
            sides.reverse()
        return operation("times" if sign == "*" else sign, *self.all(sides))

    def _sum(self, node: Syntax) -> Node:
        """Strings that follow each other are one, however the lines are broken."""
        joined: list[Node] = []
        for term in self.all(_terms(node)):
            if joined and all(one.kind == "constant" and isinstance(one.label, str) for one in (joined[-1], term)):
                term = constant(joined.pop().label + term.label)
            joined.append(term)
        return reduce(partial(operator, "+"), joined)

    def value_assignment_expression(self, node: Syntax) -> Node:
        place, value = children(node)
        if sign := text_at(node, "operator")[:-1]:
            return self._assigned(place, operator(sign + "=", *self.all([place, value])))
        return self._assigned(place, self.stored(value, self.type_of(place)))

    def value_update_expression(self, node: Syntax) -> Node:
        place, sign = children(node)[0], "++" if has_token(node, "++") else "--"
        done = self._assigned(place, operator(sign, self.expression(place)))
        return done if text(node).startswith(sign) else operator("before", done)

    def _assigned(self, place: Syntax, value: Node) -> Node:
        if place.type == "parenthesized_expression":
            return self._assigned(children(place)[0], value)
        target = self.target(text(place)) if place.type == "identifier" else self.expression(place)
        return bind(Node("attribute", "value", (target,)) if target.kind == "import" else target, value)

    def value_lambda_expression(self, node: Syntax) -> Node:
        listed, body = children(node)
        parameters = [listed] if listed.type == "identifier" else children(listed)
        return closure(self.function(parameters, lambda: self.result(body)))

    def value_method_reference(self, node: Syntax) -> Node:
        receiver, name = children(node)[0], text(node.children[-1])
        if name == "new":
            return self.kind(receiver)
        owner = self.owner(receiver)
        methods = self.classes.methods(owner, name) if isinstance(owner, Class) else []
        if methods[1:]:
            return operator("one of", *map(self.member, methods))
        return self.callee(receiver, name, methods[0].types if methods else [])[0]

    def value_method_invocation(self, node: Syntax) -> Node:
        receiver, name = node.child_by_field_name("object"), text_at(node, "name")
        listed = arguments(node)
        if name == "getClassLoader" and receiver and receiver.type == "class_literal" and self.own_class(receiver):
            return method_call(OWN_CLASS, name)  # all classes of the test side have one loader
        kinds = list(map(self.type_of, listed))
        callee, method = self.callee(receiver, name, kinds)
        if method:
            return self.call_of(method, callee, listed)
        given = list(self.all(listed))
        if callee.kind == "attribute":
            return synonyms.of_a_method(callee.parts[0], name, given)
        if callee.kind == "import":
            known = assertions.of_a_call(callee.label, given, kinds)
            return known or synonyms.of_a_function(callee.label, given, kinds)
        return invoke(callee, *given)

    def call_of(self, method: Member, callee: Node, listed: list[Syntax]) -> Node:
        """An array may stand for all the last arguments."""
        kinds = method.types + [""] * len(listed)
        given = list(map(self.stored, listed, kinds))
        if method.takes_more and len(listed) == len(method.types) and self.type_of(listed[-1]).endswith("[]"):
            given[-1] = Node("spread", "*", (given[-1],))
        return invoke(callee, *given)

    def value_object_creation_expression(self, node: Syntax) -> Node:
        listed = arguments(node)
        given = self.all(listed)
        if node.children[-1].type == "class_body":
            return self._as_a_lambda(node) or outside_call("Object", self.local_class(node), *given)
        outer = self.all(node.children[:1]) if node.children[0].type != "new" else ()
        kind = self.kind(node.child_by_field_name("type"))
        if is_outside(kind):
            return synonyms.of_a_function(kind.label, [*outer, *given], list(map(self.type_of, listed)))
        return outside_call("Object", kind, *outer, *given)

    def _as_a_lambda(self, node: Syntax) -> Node | None:
        one = Class(self.where.file, node, self.where, is_local=True)
        base = self.classes.called(self.where, erased(node.child_by_field_name("type")))
        if not isinstance(base, str) or library.short(base) not in FUNCTIONAL or one.inner:
            return None
        if [member.kind for member in one.members] != [METHOD] or any(each.type == "this" for each in trees.walk(node)):
            return None
        return self.definition(one.members[0])

    def local_class(self, node: Syntax) -> Node:
        """All of it, lowered here, since it sees the variables around it."""
        outer, self.where = self.where, Class(self.where.file, node, self.where, is_local=True)
        found = self._whole(self.where)
        if objects.has_side_effects(self.classes, self.where):
            found = outside_call(ACTS, found)
        self.where = outer
        return found

    def _whole(self, one: Class) -> Node:
        held = []
        with self.scope():
            fields = (member for each in self.classes.line(one) for member in each.members if member.kind == FIELD)
            for field in fields:
                self.variables.pop(field.name, None)
            for member in sorted(one.members, key=objects.label):
                held.append(Node("keyword", objects.label(member), (self.annotated(member, self.definition(member)),)))
            held += (self.local_class(each.node) for each in one.inner.values())
        return operator("class", *map(self.kind, one.written_bases), *held, *self.heading(one))


def _terms(node: Syntax) -> list[Syntax]:
    """Those of `a + b + c`, which may be hundreds."""
    found = []
    while node.type == "binary_expression" and text_at(node, "operator") == "+":
        node, last = children(node)
        found.append(last)
    return [node, *reversed(found)]
