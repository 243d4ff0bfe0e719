"""Lowering the names in a class. Java's rules are applied here, so the expansion meets only what they lead to."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from freezegate.languages import model
from freezegate.languages.java import library, objects, types
from freezegate.languages.java.classes import Type
from freezegate.languages.java.instance import Instance
from freezegate.languages.java.marks import Mark
from freezegate.languages.java.objects import label
from freezegate.languages.java.outline import METHOD, OTHER, Class, Member, erased
from freezegate.languages.model import NOTHING, Node, Part, Scope, operator
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.lowering import Lowering
from freezegate.languages.syntax.nodes import acts, inline, invoke, returns
from freezegate.languages.syntax.trees import Syntax, text, text_at

THIS = Node("import", "this")


class Names(Lowering, ABC):
    def __init__(self, instance: Instance, where: Class) -> None:
        super().__init__()
        self.instance = instance
        self.classes = instance.classes
        self.where = where

    @abstractmethod
    def definition(self, member: Member) -> Node:
        """A method's function, or a field's first value."""

    def inside(self, where: Class) -> Names:
        return type(self)(self.instance, where)

    def member(self, member: Member) -> Node:
        """Those of a local class are all part of its value, so their names are enough."""
        owner = member.owner
        if owner.is_local:
            return Node("attribute", member.name, (THIS,))
        is_foreign = owner not in self.instance.all

        def value() -> Node:
            lowering = self.inside(owner)
            found = lowering.settled(lambda: lowering.definition(member))
            return Node("list", None, (found,)) if is_foreign and member.can_change else found

        found = self.instance.refer(member, member, owner.file.path, text(member.node), value)
        if not is_foreign or owner in self.where.around:
            return found
        loaded = self.instance.refer((owner, "load"), owner, owner.file.path, "", self.inside(owner)._loading)
        return operator("or", loaded, found)

    def _loading(self) -> Node:
        """What happens when a class is first used. It gives nothing."""
        members = (member for one in reversed(self.classes.line(self.where)) for member in one.members)
        statements = []
        for member in (one for one in members if "static" in one.modifiers and one.kind != METHOD):
            found = self.inside(member.owner).member(member)
            is_a_block = member.node.type == "static_initializer"
            statements.append(model.do(invoke(found)) if is_a_block else model.bind(NOTHING, found))
        return inline(model.block(*statements))

    def variable(self, field: Member) -> Node:
        """One that can change and is no slot of the test's own object is a place in a list."""
        if field.kind == OTHER:
            return Node("attribute", field.name, (self.type_value(field.owner),))
        if not field.can_change or field.owner.is_local:
            return self.member(field)
        return self.instance.slot(field) or Node("attribute", "value", (self.member(field),))

    def field_called(self, name: str) -> Member | None:
        for owner in self.where.around:
            if found := self.classes.field(owner, name):
                return found
        owners = self.classes.static_owners(self.where.file, name)
        return next(filter(None, (self.classes.field(one, name) for one in owners if isinstance(one, Class))), None)

    def outer_name(self, name: str) -> Node:
        if field := self.field_called(name):
            return self.variable(field)
        return self.type_value(self._not_a_variable(name))

    def _not_a_variable(self, name: str) -> Type:
        """A class, a package, or a constant from outside."""
        found = self.classes.called(self.where, name)
        if found == name and name not in library.COMMON:
            owners = self.classes.static_owners(self.where.file, name)
            return next((f"{owner}.{name}" for owner in owners if isinstance(owner, str)), name)
        return found

    def outer_target(self, name: str) -> Node:
        found = self.outer_name(name)
        return found if found.kind == "attribute" else Node("attribute", name, (found,))

    def static_member(self, owner: Type, name: str) -> Node:
        if isinstance(owner, Class) and (field := self.classes.field(owner, name)):
            return self.variable(field)
        if isinstance(found := self.classes.below(self.where.file, owner, name), Class):
            return self.type_value(found)
        if isinstance(owner, Class):
            return Node("attribute", name, (self.type_value(owner),))
        return Node("import", library.member(owner, name))

    def owner(self, node: Syntax) -> Type | None:
        """The class or package that stands before a dot, or the class of `this`. None for any other value."""
        if node.type == "this":
            return self.where
        if node.type == "identifier":
            name = text(node)
            return None if name in self.variables or self.field_called(name) else self._not_a_variable(name)
        if node.type == "field_access" and (outer := self.owner(node.children[0])):
            name = text_at(node, "field")
            if name == "this":
                return outer
            found = self.classes.below(self.where.file, outer, name)
            if isinstance(outer, Class):
                return found if isinstance(found, Class) and not self.classes.field(outer, name) else None
            return found
        return None

    def callee(self, receiver: Syntax | None, name: str, given: list[str]) -> tuple[Node, Member | None]:
        """With the method itself, if it is one of the test side's. `given` has the arguments' types."""
        is_super = bool(receiver and receiver.type == "super")
        owners = self.owners_of_a_method(receiver, name)
        if receiver and not owners:
            return Node("attribute", name, (self.expression(receiver),)), None
        own = [method for one in owners if isinstance(one, Class) for method in self.classes.methods(one, name)]
        methods = [one if is_super else self._dispatched(one, owners[0]) for one in types.fitting(own, given)]
        others = dict.fromkeys(library.member(one, name) for one in owners if isinstance(one, str))
        found = [self.member(one) for one in sorted(methods, key=lambda one: one.types)]
        found += (Node("import", one) for one in others)
        if len(found) > 1:
            return operator("one of", *found), None
        if not found:
            return Node("import", library.SHARED + name), None
        return found[0], (methods[0] if methods else None)

    def owners_of_a_method(self, receiver: Syntax | None, name: str) -> list[Type]:
        """Empty if the receiver is just a value."""
        if not receiver:
            nearest = next((one for one in self.where.around if self.classes.methods(one, name)), None)
            return [nearest] if nearest else self._lenders(name)
        if receiver.type == "super":
            base = self.superclass()
            if isinstance(base, Class) and self.classes.methods(base, name):
                return [base]
            return [library.TEST_CASE if self._is_a_test_case(self.where) else "super"]
        owner = self.owner(receiver)
        if not owner or (isinstance(owner, Class) and not self.classes.methods(owner, name)):
            return []
        return [owner]

    def superclass(self) -> Type | None:
        return next(iter(self.classes.bases(self.where)), None)

    def _lenders(self, name: str) -> list[Type]:
        """Where a method may come from that no class around here has."""
        if any(map(self._is_a_test_case, self.where.around)) and library.has_member(library.TEST_CASE, name):
            return [library.TEST_CASE]
        return self.classes.static_owners(self.where.file, name)

    def _is_a_test_case(self, one: Class) -> bool:
        return library.TEST_CASE in self.classes.outside_bases(one)

    def _dispatched(self, method: Member, owner: Type) -> Member:
        if method.is_virtual and isinstance(owner, Class):
            return self.classes.override(self.instance.concrete(owner), method)
        return method

    def kind(self, node: Syntax | None) -> Node:
        """A type as a value."""
        name, bracket, dimensions = erased(node).partition("[")
        found = self.name(name) if name in self.variables else self.type_value(self.classes.called(self.where, name))
        return operator(bracket + dimensions, found) if bracket else found

    def type_value(self, one: Type) -> Node:
        """A class with side effects acts wherever it is named."""
        if isinstance(one, str) or one.is_local:
            return Node("import", library.short(one if isinstance(one, str) else one.name))
        heading = " ".join(map(text, one.heading))
        found = self.instance.refer(one, one, one.file.path, heading, self.inside(one)._with_its_members)
        if one in self.where.around or not objects.has_side_effects(self.classes, one):
            return found
        members = (member for each in self.classes.line(one) for member in sorted(each.members, key=label))
        making = [self.member(member) for member in members if member.kind != METHOD]
        return inline(model.block(acts(*making), returns(found)))

    def _with_its_members(self) -> Node:
        def bound(member: Member) -> Node:
            return model.bind(Node("name", label(member)), self.annotated(member, self.member(member)))

        one = self.where
        members = objects.members_of(self.classes, one)
        parts = [Part(0, (label(member),), "", False, partial(bound, member)) for member in members]
        bases = (*map(self.type_value, self.classes.bases(one)), *self.heading(one))
        return Node("class", Scope(one.file.path, one.name, parts, is_class=True), bases)

    def heading(self, one: Class) -> list[Node]:
        """Its annotations, and the components of a record."""
        components = one.node.children_by_field_name("parameters")
        return [*map(self.mark, self.classes.marks(one)), *map(self.opaque, components)]

    def annotated(self, member: Member, value: Node) -> Node:
        said = [self.mark(mark) for mark in self.classes.marks(member)]
        return operator("annotated", value, *said) if said else value

    def mark(self, mark: Mark) -> Node:
        """With the members that its strings may name."""
        lowering = self.inside(mark.where)
        given = [Node("keyword", key, (lowering.expression(one),)) for key, one in sorted(mark.arguments.items())]
        strings = (text(one)[1:-1] for one in trees.walk(mark.node) if one.type == "string_literal")
        named = [self.member(member) for name in strings for member in lowering.named_by(name)]
        return operator("@", lowering.kind(mark.node.child_by_field_name("name")), *given, *named)

    def named_by(self, name: str) -> list[Member]:
        """The methods or the field that `rows` or `shop.Carts#rows` means to JUnit."""
        written, _, name = name.partition("(")[0].rpartition("#")
        owners: list[Type] = [self.instance.concrete(one) for one in self.where.around]
        if written:
            owners = [self.classes.at(self.where.file, written.replace("$", "."))]
        for owner in (one for one in owners if isinstance(one, Class)):
            if methods := [one for one in self.classes.methods(owner, name) if not self.classes.is_run_by_junit(one)]:
                return methods
            if field := self.classes.field(owner, name):
                return [field]
        return []

    def value_this(self, node: Syntax | None) -> Node:
        """The test's own object, as the methods that other code could call."""
        if self.where not in self.instance.all:
            return THIS
        return self.offered(self.instance.concrete(self.where), lambda one: "private" not in one.modifiers)

    def offered(self, one: Class, is_wanted: Callable[[Member], bool]) -> Node:
        """An object of one of the test's own classes, as the wanted ones among its helpers."""
        line = self.classes.line(one)
        methods = (member for member in self.instance.members if member.is_virtual and member.owner in line)
        helpers = (each for each in methods if not (self.classes.is_run_by_junit(each) or each.name.startswith("test")))
        held = sorted(filter(is_wanted, helpers), key=label)
        return operator("this", *(Node("keyword", label(member), (self.member(member),)) for member in held))
