"""The names that a Python file binds."""

from __future__ import annotations

import ast
import re
import sys
from functools import cached_property

from freezegate.languages.python.meaning import is_prose
from freezegate.languages.python.prose import without_prose
from freezegate.languages.python.scopes import Function, Guards, Scope, blocks
from freezegate.languages.python.source import BLOCK, Def, Source
from freezegate.limits import NESTING


class Module:
    def __init__(self, source: Source) -> None:
        self.path = source.path
        self.source = source
        self.imports: dict[str, str] = {}  # each name's dotted origin
        self.rebound_imports: list[tuple[str, str]] = []  # those of a name that is bound twice, in order
        self.star_imports: list[str] = []
        self.functions: dict[int, Function] = {}  # by the line of the `def`
        self.dotted_imports: set[str] = set()  # `a.b` of `import a.b`
        self.scopes: dict[int, Scope] = {}  # by the line of the `class`
        self.top = Scope(source)
        self._is_sound = False
        self._fill(self.top, source.outline())

    def dotted(self, node: ast.AST) -> str:
        """The name that an expression (or the thing it calls) stands for, through imports and aliases."""
        parts: list[str] = []
        for _ in range(NESTING):
            if isinstance(node, ast.Call):
                node = node.func
            elif isinstance(node, ast.Subscript):
                node = node.value
            elif isinstance(node, ast.Attribute):
                parts.append(node.attr)
                node = node.value
            elif isinstance(node, ast.Name):
                alias = self.top.names.get(node.id)
                if node.id in self.imports or not isinstance(alias, ast.Name | ast.Attribute | ast.Call):
                    parts.append(self.imports.get(node.id, node.id))
                    break
                node = alias
            else:
                break
        return ".".join(reversed(parts))

    @property
    def origins(self) -> set[str]:
        """The dotted names of all that it imports."""
        return {*self.imports.values(), *self.dotted_imports, *self.star_imports}

    def exports(self, name: str) -> bool:
        """Whether `import *` takes this name. If `__all__` is not written out, it may."""
        if "__all__" not in self.top.names:
            return not name.startswith("_")
        return self._all is None or name in self._all

    @cached_property
    def _all(self) -> list[str] | None:
        return self.listed("__all__")

    def listed(self, name: str) -> list[str] | None:
        """All that the top of the file may put in a list. None unless each use of the list adds written strings."""
        found: list[ast.expr | None] = []
        uses = 0
        for node in (node for one in self.top.body if not isinstance(one, Def) for node in ast.walk(one)):
            match node:
                case (
                    ast.Assign([ast.Name(target)], value)
                    | ast.AnnAssign(ast.Name(target), _, value)
                    | ast.AugAssign(ast.Name(target), ast.Add(), value)
                    | ast.Call(ast.Attribute(ast.Name(target), "append" | "extend"), [value])
                ) if target == name:
                    found += value.elts if isinstance(value, ast.List | ast.Tuple) else [value]
                    uses += 1
        is_all = uses == len(re.findall(rf"\b{name}\b", without_prose(self.source.text)))
        strings = [one.value for one in found if isinstance(one, ast.Constant) and isinstance(one.value, str)]
        return strings if uses and is_all and len(strings) == len(found) else None

    def is_never(self, condition: ast.expr) -> bool:
        """Whether it is one that does not hold under a runner."""
        if isinstance(condition, ast.Compare) and getattr(condition.left, "id", "") == "__name__":
            return ast.unparse(condition) == "__name__ == '__main__'"
        return self.dotted(condition) == "typing.TYPE_CHECKING"

    def parse_what_differs(self, other: Module | None) -> None:
        """Raises Invalid if a function that `other` does not have cannot be parsed."""
        if self._is_sound:
            return
        known = {function.text for function in other.functions.values()} if other else set()
        for function in self.functions.values():
            if function.text not in known:
                self.source.check(function.stub)
        self._is_sound = True

    def _fill(self, scope: Scope, body: list[ast.stmt]) -> None:
        self._bind(scope, body, ())
        for statement in body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                scope.imports += [(place_of(statement), name, origin) for name, origin in imported(statement)]
            elif not is_prose(statement):
                scope.body.append(statement)

    def _bind(self, scope: Scope, body: list[ast.stmt], guards: Guards) -> None:
        for statement in body:
            if isinstance(statement, Def) and not statement.name.startswith(BLOCK):
                function = Function(scope, statement, guards)
                self.functions[statement.lineno] = scope.names[statement.name] = function
            elif isinstance(statement, ast.ClassDef | Def):
                scope.names[statement.name] = self._scope(scope, statement, guards)
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                self._import(scope, statement)
            else:
                self._assign(scope, statement)
                for block, conditions in blocks(statement):
                    self._bind(scope, block, guards + conditions)
                if scope.node and any(isinstance(node, ast.Return) for node in ast.walk(statement)):
                    guards += (ast.Name("the block has not returned"),)

    def _scope(self, outer: Scope, node: ast.ClassDef | Def, guards: Guards) -> Scope:
        scope = self.scopes[node.lineno] = Scope(self.source, node, guards, outer)
        for base in getattr(node, "bases", ()):
            local = (outer.names.get(base.id) or self.top.names.get(base.id)) if isinstance(base, ast.Name) else None
            scope.bases.append(local if isinstance(local, Scope) else self.dotted(base))
        self._fill(scope, node.body)
        return scope

    def _import(self, scope: Scope, statement: ast.Import | ast.ImportFrom) -> None:
        if isinstance(statement, ast.Import):
            self.dotted_imports.update(one.name for one in statement.names if "." in one.name and not one.asname)
        for name, origin in imported(statement):
            if name == "*":
                self.star_imports.append(origin.removesuffix("*"))
            else:
                if name in self.imports or name in scope.names:
                    self.rebound_imports.append((name, f"{self.imports.get(name, 'defined')} {origin}"))
                self.imports[name] = origin
                scope.names.pop(name, None)

    def _assign(self, scope: Scope, statement: ast.stmt) -> None:
        if isinstance(statement, ast.For | ast.With):
            heads = [statement.target] if isinstance(statement, ast.For) else statement.items
            for node in (node for head in heads for node in ast.walk(head)):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    scope.names[node.id] = ast.Constant(...)
        if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.Delete):
            return
        value = getattr(statement, "value", None) or ast.Constant(None)
        targets = [statement.target] if isinstance(statement, ast.AnnAssign) else statement.targets
        for target in targets:
            if isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
                owner = scope.names.get(target.value.id)
                if isinstance(owner, Scope):
                    owner.names[target.attr] = value
                elif isinstance(owner, Function) and target.attr == "__test__" and is_off(value):
                    del scope.names[target.value.id]
            names = target.elts if isinstance(target, ast.Tuple) else [target]
            for name in names:
                if isinstance(name, ast.Name) and not _wraps(scope.names.get(name.id), name.id, value):
                    scope.names[name.id] = value


def imported(statement: ast.Import | ast.ImportFrom) -> list[tuple[str, str]]:
    """Each name that the statement binds, with its dotted origin. A relative one starts with its dots."""
    if isinstance(statement, ast.ImportFrom):
        home = "." * statement.level + (f"{statement.module}." if statement.module else "")
        return [(alias.asname or alias.name, sys.intern(home + alias.name)) for alias in statement.names]
    tops = [alias.name.partition(".")[0] for alias in statement.names]
    return [
        (alias.asname, alias.name) if alias.asname else (top, top)
        for alias, top in zip(statement.names, tops, strict=True)
    ]


def place_of(node: ast.stmt) -> int:
    return (node.lineno << 24) + node.col_offset


def is_off(value: object) -> bool:
    return isinstance(value, ast.Constant) and not value.value


def _wraps(current: object, name: str, value: ast.expr) -> bool:
    """`test_x = decorate(test_x)` is a decorator written out. Records it as one."""
    if isinstance(current, Function) and isinstance(value, ast.Call):
        first = value.args[0] if value.args else None
        if isinstance(first, ast.Name) and first.id == name:
            current.decorate(value.func)
            return True
    return False
