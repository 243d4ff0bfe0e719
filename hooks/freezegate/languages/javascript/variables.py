"""JavaScript's variables, and the patterns that take a value apart."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from freezegate.languages.javascript import forms
from freezegate.languages.javascript.forms import bare
from freezegate.languages.javascript.nodes import member
from freezegate.languages.model import EMPTY, NOTHING, Node, bind, block, operator
from freezegate.languages.syntax.lowering import Lowering
from freezegate.languages.syntax.nodes import constant
from freezegate.languages.syntax.trees import Syntax, children, has_token, part, text

Store = Callable[[Syntax, Node], Node]  # the statement that puts a value in a variable or another place


class Variables(Lowering):
    def __init__(self) -> None:
        super().__init__()
        self._assigned: set[int] = set()  # the places of the variables that get a second value
        self._captured: set[int] = set()  # and of those that an inner function reads

    def name(self, name: str) -> Node:
        if (variable := self.variables.get(name)) and variable.depth < self._depth:
            self._captured.add(variable.place)
            self._shared |= self._assigned & self._captured
        return super().name(name)

    def outer_name(self, name: str) -> Node:
        return super().outer_name("globalThis" if name == "global" else name)

    def assign(self, place: Syntax, value: Node) -> Node:
        if variable := self.variables.get(text(place)):
            self._assigned.add(variable.place)
            self._shared |= self._assigned & self._captured
        if "identifier" in place.type:
            return bind(self.target(text(place)), value)
        target = self.expression(place)
        return bind(target if target.kind in ("attribute", "index") else Node("attribute", "*", (target,)), value)

    def initialise(self, name: Syntax, value: Node) -> Node:
        """`var` may declare again what has a value already."""
        variable = self.variables.get(text(name))
        if variable and variable.place == name.start_byte:
            return bind(variable.node, value)
        return self.assign(name, value)

    def reserve(self, names: Iterable[Syntax]) -> Node:
        """A declaration holds from the start of its block. One without a value has nothing left to do after that."""
        declared = ((name.parent, self.declare(name, NOTHING)) for name in names)
        return block(*(one for where, one in declared if one.parts[1] is not NOTHING or has_no_value(where)))

    def pattern(self, node: Syntax, value: Node) -> Node:
        return self.unpack(node, value, self.declare)

    def unpack(self, pattern: Syntax, value: Node, store: Store) -> Node:
        pattern = bare(pattern)
        if pattern.type == "rest_pattern":
            return self.unpack(children(pattern)[0], value, store)
        if pattern.type.endswith(("_parameter", "assignment_pattern")):
            inner = pattern.child_by_field_name("pattern") or part(pattern, "left")
            default = pattern.child_by_field_name("value") or pattern.child_by_field_name("right")
            if default:
                value = operator("if", operator("is", value, NOTHING), self.expression(default), value)
            return self.unpack(inner, value, store)
        if pattern.type not in ("object_pattern", "array_pattern"):
            return store(pattern, value)
        whole = value if value.kind == "import" else self.temporary()
        steps, position = [EMPTY if whole is value else bind(whole, value)], 0
        for one in pattern.children:
            position += one.type == ","
            if one.is_named and not one.is_extra:
                inner = part(one, "value") if one.type == "pair_pattern" else one
                steps.append(self.unpack(inner, self._share(whole, pattern, one, position), store))
        return block(*steps)

    def _share(self, whole: Node, pattern: Syntax, entry: Syntax, position: int) -> Node:
        """What one entry of a pattern takes."""
        if entry.type == "rest_pattern":
            taken = map(forms.key_of, children(pattern)) if pattern.type == "object_pattern" else [position]
            return operator("without", whole, *map(constant, taken))
        if pattern.type == "array_pattern":
            return Node("index", None, (whole, constant(position)))
        key = forms.key_of(entry)
        return Node("index", None, (whole, self.field(entry, "key"))) if key is None else member(whole, key)


def has_no_value(declaration: Syntax | None) -> bool:
    """As in `let a;`."""
    return bool(declaration and declaration.type == "variable_declarator" and not has_token(declaration, "="))
