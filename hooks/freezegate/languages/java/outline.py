"""A Java file's imports, classes and members, before any name is looked up."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from freezegate.languages.python.folders import folder_of
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.trees import Syntax, children, has_token, text

CLASSES = tuple(f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type"))
EXITS = ("return_statement", "break_statement", "continue_statement", "yield_statement")
METHOD, CONSTRUCTOR, FIELD, OTHER = "method", "constructor", "field", "other"
KINDS = {
    "method_declaration": METHOD,
    "constructor_declaration": CONSTRUCTOR,
    "field_declaration": FIELD,
    "constant_declaration": FIELD,
}


class Declaration:
    def __init__(self, node: Syntax, named: Syntax | None = None) -> None:
        self.node = node
        self.title = (named or node).child_by_field_name("name")
        self.name = text(self.title)
        first = node.child(0)
        modifiers = first.children if first and first.type == "modifiers" else []
        self.modifiers = {one.type for one in modifiers}
        self.annotations = [one for one in modifiers if one.type.endswith("annotation")]


class Member(Declaration):
    """Each variable of a declaration is one. Initializer blocks and the constants of an enum are OTHER."""

    def __init__(self, owner: Class, node: Syntax, declarator: Syntax | None = None) -> None:
        super().__init__(node, declarator)
        self.owner = owner
        self.kind = KINDS.get(node.type, OTHER)
        self.declarator = declarator
        self.body = declarator.child_by_field_name("value") if declarator else node.child_by_field_name("body")
        if node.type in ("constant_declaration", "static_initializer", "enum_constant"):
            self.modifiers |= {"static", "final"}

    @cached_property
    def parameters(self) -> list[Syntax]:
        return children(self.node.child_by_field_name("parameters"))

    @cached_property
    def types(self) -> list[str]:
        """Those of its parameters."""
        return [declared_type(one) for one in self.parameters]

    @property
    def can_change(self) -> bool:
        """Whether it is a field that gets a value elsewhere than in its declaration."""
        return self.kind == FIELD and not ("final" in self.modifiers and self.body)

    @property
    def takes_more(self) -> bool:
        """Whether its last parameter takes any number of arguments."""
        return bool(self.parameters) and self.parameters[-1].type == "spread_parameter"

    @property
    def is_virtual(self) -> bool:
        return self.kind == METHOD and self.modifiers.isdisjoint({"static", "private"})

    def overrides(self, other: Member) -> bool:
        """For two methods of one name. A type such as `T` stands for any."""
        if len(self.types) != len(other.types):
            return False
        return all(own == its or len(its) == 1 for own, its in zip(self.types, other.types, strict=True))


class Class(Declaration):
    def __init__(self, file: File, node: Syntax, outer: Class | None, *, is_local: bool = False) -> None:
        """A local class, which may have no name, is declared inside a method."""
        super().__init__(node)
        self.file, self.outer, self.is_local = file, outer, is_local
        self.names: tuple[str, ...] = (*(outer.names if outer else ()), self.name)
        self.members: list[Member] = []
        self.inner: dict[str, Class] = {}
        self.body = node.child_by_field_name("body") or node.children[-1]
        for one in _flat(self.body):
            if one.type in CLASSES:
                inner = Class(file, one, self, is_local=is_local)
                self.inner[inner.name] = inner
            elif declarators := one.children_by_field_name("declarator"):
                self.members += (Member(self, one, each) for each in declarators)
            else:
                self.members.append(Member(self, one))
        self.called: dict[tuple[str, str], list[Member]] = {}  # by kind and name
        for member in self.members:
            self.called.setdefault((member.kind, member.name), []).append(member)

    @property
    def dotted(self) -> str:
        return self.file.prefix + ".".join(self.names)

    @property
    def around(self) -> list[Class]:
        """Itself, then each class that it is written in."""
        return [self, *(self.outer.around if self.outer else ())]

    @property
    def heading(self) -> list[Syntax]:
        """Without its name."""
        return [one for one in self.node.children if one not in (self.title, self.body) and not one.is_extra]

    @cached_property
    def written_bases(self) -> list[Syntax]:
        """Its superclass comes first."""
        found = []
        for one in self.node.children:
            if one.type == "superclass":
                found += children(one)
            elif one.type in ("super_interfaces", "extends_interfaces"):
                found += children(children(one)[0])
        return found or self.node.children_by_field_name("type")


class File:
    def __init__(self, path: str, root: Syntax) -> None:
        self.path = path
        self.prefix = ""  # its package and a dot
        self.imports: dict[str, list[str]] = {}  # by name, or by `*`: the packages and classes that it is taken from
        self.static_imports: dict[str, list[str]] = {}
        self.classes: dict[str, Class] = {}
        for node in children(root):
            if node.type == "package_declaration":
                self.prefix = trees.tokens(children(node)[-1:]) + "."
            elif node.type == "import_declaration":
                owner, _, name = ".".join(trees.tokens([one]) for one in children(node)).rpartition(".")
                imports = self.static_imports if has_token(node, "static") else self.imports
                imports.setdefault(name, []).append(owner)
            elif node.type in CLASSES:
                one = Class(self, node, None)
                self.classes[one.name] = one
        self.folder = folder_of(path)
        self.stem = path[len(self.folder) :].removesuffix(".java")
        self.is_in_place = f"/{self.folder}".endswith("/" + self.prefix.replace(".", "/"))
        self.root = self.folder[: len(self.folder) - len(self.prefix)] if self.is_in_place else self.folder

    def all_classes(self) -> Iterator[Class]:
        pending = list(self.classes.values())
        for one in pending:
            yield one
            pending += one.inner.values()


def _flat(body: Syntax) -> Iterator[Syntax]:
    for one in children(body):
        yield from children(one) if one.type == "enum_body_declarations" else [one]


def erased(kind: Syntax | None) -> str:
    """`Map.Entry[]` for `Map.Entry<K, V>[]`."""
    return re.sub(r"<.*>", "", trees.tokens([kind])) if kind else ""


def has(node: Syntax, kinds: tuple[str, ...]) -> bool:
    """Whether it is or holds a node of these kinds, outside the functions in it."""
    inner = (one for one in node.named_children if one.type not in ("lambda_expression", "class_body"))
    return node.type in kinds or any(has(one, kinds) for one in inner)


def is_assigned(name: str, body: Syntax) -> bool:
    """To assign to an item of an array is not to assign to the array."""
    changes = (one for one in trees.walk(body) if one.type in ("assignment_expression", "update_expression"))
    return any(name in re.findall(r"[\w$]+(?![\w$]*\[)", text(children(one)[0])) for one in changes)


def variable_of(parameter: Syntax) -> Syntax:
    """The name that a parameter declares."""
    declarator = children(parameter)[-1] if parameter.type == "spread_parameter" else parameter
    return declarator.child_by_field_name("name") or parameter


def declared_type(node: Syntax, declarator: Syntax | None = None) -> str:
    """That of a parameter, a variable or a method's result, without its package."""
    if node.type == "spread_parameter":
        return erased(children(node)[-2]).rpartition(".")[2] + "[]"
    dimensions = erased((declarator or node).child_by_field_name("dimensions"))
    return erased(node.child_by_field_name("type")).rpartition(".")[2] + dimensions
