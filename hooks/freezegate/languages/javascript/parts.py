"""The statements of a file or a suite that are not tests, as the parts of a scope."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache

from freezegate.languages import model
from freezegate.languages.javascript import forms, type_checks
from freezegate.languages.javascript.effects import holds_a_name, is_fresh, patches
from freezegate.languages.javascript.forms import bare, chain
from freezegate.languages.javascript.nodes import imported, member
from freezegate.languages.javascript.runs import TestLowering
from freezegate.languages.model import EVERY_TEST, NOTHING, Node, Part, bind, block, do, operator
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.nodes import inline
from freezegate.languages.syntax.trees import Syntax, children, has_token, part, text, text_at
from freezegate.text import words

DEFAULT, WHOLE = "default", "module.exports"  # the names of what a file exports without one
Lower = Callable[[TestLowering], Node]


def holder_of(name: str) -> Node:
    """It leads to the shared state, once the variable has its first value there."""
    return Node("name", f"{name} =")


class Parts:
    def __init__(self, key: str, lowering: Callable[[], TestLowering], assigned: set[str]) -> None:
        """`key` tells this scope's text from another's. `assigned`: the names that may get a second value."""
        self.found: list[Part] = []
        self.open_imports: list[str] = []
        self.shared: dict[str, Node] = {}  # how to read the variables that hooks assign, and the names of exports
        self._key = key
        self._lowering = lowering
        self._assigned = assigned
        self._fresh: set[str] = set()

    def add(self, names: Iterable[str], written: str, lower: Lower, *, acts: bool = False) -> None:
        def code() -> Node:
            one = self._lowering()
            return one.settled(lambda: lower(one))

        names = [*names]
        for name in [name for name in names if "$" in name]:  # a change is traced by words, and `$` is none
            names += words(name) or [EVERY_TEST]
        self.found.append(Part(0, tuple(names), f"{self._key} {written}", acts, cache(code)))

    def read(self, node: Syntax, is_a_helper: Callable[[str], bool]) -> None:
        if node.type == "import_statement":
            self._import(node)
        elif node.type == "export_statement":
            self._export(node, is_a_helper)
        elif node.type in forms.VARIABLES:
            for one in children(node):
                self._declaration(one, is_a_helper)
        elif forms.declared_by(node):
            self._declaration(node, is_a_helper)
        elif node.type == forms.TYPE_ALIAS:
            name = part(node, "name")
            names, checks = [type_checks.variable_of(name).label, text(name)], type_checks.is_a_checking_alias(node)
            self.add(names, f"{text(node)}{type_checks.silencers(node)}", lambda one: one.statement(node), acts=checks)
        elif node.type not in (*forms.TYPES, "empty_statement", "hash_bang_line") and not self._old_export(node):
            self._statement(node)

    def hide_open_imports(self, used: Iterable[str]) -> None:
        """What `export *` hands on is not for the file's own code, whose undeclared names stay the global ones."""
        declared = {name for one in self.found for name in one.names}
        self.shared = {name: Node("import", name) for name in used if name not in declared} | self.shared

    def _import(self, node: Syntax) -> None:
        clause = children(node)[0]
        module = forms.string(node.child_by_field_name("source") or part(clause, "source")) or ""
        if clause.type == "string":
            self.add([], f"import {module}", lambda _: do(imported(module)), acts=True)
        for one in trees.walk(clause):
            if one.type == "import_specifier":
                name, alias = _names_of(one)
                self._bind(alias, member(imported(module), name))
            elif one.type == "identifier" and one.parent and one.parent.type != "import_specifier":
                is_whole = one.parent.type != "import_clause"
                self._bind(text(one), imported(module) if is_whole else member(imported(module), DEFAULT))

    def _bind(self, name: str, value: Node) -> None:
        self.add(_exported(name), f"{name} {value.label}", lambda _: bind(Node("name", name), value))

    def _export(self, node: Syntax, is_a_helper: Callable[[str], bool]) -> None:
        module = forms.string(node.child_by_field_name("source"))
        source = imported(module) if module else None
        first = children(node)[0]
        if declaration := node.child_by_field_name("declaration"):
            self.read(declaration, is_a_helper)
            if has_token(node, DEFAULT):
                self._bind(DEFAULT, Node("name", text_at(declaration, "name")))
        elif first.type == "export_clause":
            for one in children(first):
                name, alias = _names_of(one)
                if source or alias != name:
                    self._offer_value(alias, member(source, name) if source else Node("name", name))
        elif source and first.type == "namespace_export":
            self._offer_value(text(children(first)[0]), source)
        elif source:
            self.open_imports.append(f"{source.label}.")
        else:
            self._offer(DEFAULT if has_token(node, DEFAULT) else WHOLE, first)

    def _offer_value(self, name: str, value: Node) -> None:
        self._hide(name)
        self._bind(name, value)

    def _hide(self, name: str) -> None:
        """An export that is no variable has a name that means something else to the file's own code."""
        self.shared.setdefault(name, operator("not the export", Node("name", name)))

    def _old_export(self, statement: Syntax) -> bool:
        """Takes `exports.a = ...` and `module.exports = ...`."""
        node = children(statement)[0] if statement.type == "expression_statement" else statement
        target = text_at(node, "left") if node.type == "assignment_expression" else ""
        owner, _, name = target.rpartition(".")
        if owner in ("exports", WHOLE):
            self._offer(name, part(node, "right"))
        elif target == WHOLE:
            self._offer_all(part(node, "right"))
        else:
            return False
        return True

    def _offer_all(self, value: Syntax) -> None:
        if value.type != "object" or not all(map(forms.key_of, children(value))):
            self._offer(WHOLE, value)
            return
        for one in children(value):
            self._offer(forms.key_of(one) or "", one.child_by_field_name("value") or one)

    def _offer(self, name: str, value: Syntax) -> None:
        def lower(one: TestLowering) -> Node:
            return bind(Node("name", name), one.entry(value))

        if text(value) != name:
            self._hide(name)
            self.add(_exported(name), f"{name} = {text(value)}", lower, acts=patches(value))

    def _declaration(self, node: Syntax, is_a_helper: Callable[[str], bool]) -> None:
        """One that calls a helper is run for what that may do, also if no test uses it."""
        names = [text(name) for name in forms.names_in(part(node, "name"))]
        value = node.child_by_field_name("value")
        if value and is_fresh(bare(value)) and not holds_a_name(bare(value)):
            self._fresh.update(names)
        self._variables(names, text(node), lambda one: one.declaration(node, self._store), acts=patches(node))
        calls = (one for one in forms.run_at_once(node) if one.type == "call_expression")
        if names and any(is_a_helper(text(chain(one)[0])) for one in calls):
            self.add([], text(node), lambda one: bind(one.temporary(), Node("name", names[0])), acts=True)

    def _variables(self, names: list[str], written: str, lower: Lower, *, acts: bool = False) -> None:
        assigned = [name for name in names if name in self._assigned]
        holders = [holder_of(name).label for name in assigned]
        self.add([*names, *holders], f"{written} (assigned)" if assigned else written, lower, acts=acts)

    def _store(self, name: Syntax, value: Node) -> Node:
        """If a variable is assigned to, its declaration does not tell what it holds: another test may have run."""
        own = Node("name", text(name))
        if own.label not in self._assigned:
            return bind(own, value)
        first = bind(own, operator("variable", value))
        place = self.shared.get(own.label)
        if not place or place.kind != "attribute":
            return first
        return block(first, bind(holder_of(own.label), model.STATE), bind(place._replace(parts=(model.STATE,)), own))

    def _hoist(self, name: Syntax) -> None:
        self._variables([text(name)], f"var {text(name)}", lambda _: self._store(name, NOTHING))

    def _statement(self, node: Syntax) -> None:
        """One that only alters an object of this scope is run when that is used."""
        inner = bare(children(node)[0]) if node.type == "expression_statement" else node
        if inner.type == "string":  # "use strict"
            return
        for name in forms.hoisted_from(node):
            self._hoist(name)
        root, links = chain(inner.child_by_field_name("left") or inner)
        others = [inner.child_by_field_name("right"), *(link.given for link in links)]
        is_local = text(root) in self._fresh and bool(links) and not any(one and patches(one) for one in others)
        names = [text(root)] if is_local else []
        self.add(names, text(node), lambda one: do(inline(one.statement(node))), acts=not is_local)


def _names_of(specifier: Syntax) -> tuple[str, str]:
    """Those of `a as b`, in an import or an export."""
    name, alias = (text_at(specifier, field).strip("'\"") for field in ("name", "alias"))
    return name, alias or name


def _exported(name: str) -> list[str]:
    """The files that take a nameless export do not mention its name."""
    return [name, EVERY_TEST] if name in (DEFAULT, WHOLE) else [name]
