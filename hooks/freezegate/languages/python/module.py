"""The names that a Python file binds, and the tests among them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from freezegate.errors import Invalid
from freezegate.languages.python.scopes import Function, Guards, Scope
from freezegate.languages.python.settings import Settings
from freezegate.languages.python.source import Def, Source
from freezegate.limits import NESTING


class Test(NamedTuple):
    id: str
    function: Function
    classes: tuple[Scope, ...]  # outermost first
    module: Module


class Module:
    def __init__(self, source: Source, settings: Settings) -> None:
        self.path = source.path
        self.source = source
        self.imports: dict[str, str] = {}
        self.functions: list[Function] = []
        self.top = Scope()
        self._settings = settings
        self._is_sound = False
        self.scopes = [self.top]
        self._bind(self.top, self.source.outline(), ())
        self.tests = {test.id: test for test in self._collect(self.top, self.path, ())}

    def under(self, settings: Settings) -> Module:
        return Module(self.source, settings)

    def with_imports_of(self, function: Function) -> Module:
        """The module as the function's own imports make it look."""
        if "import " not in function.text:
            return self
        import copy

        inside = copy.copy(self)
        inside.imports = dict(self.imports)
        for node in ast.walk(function.node):
            if isinstance(node, ast.Import | ast.ImportFrom):
                inside._import(Scope(), node)
        return inside

    def written(self, value: Function | ast.AST) -> str:
        """The lines that hold a function or a node of the outline."""
        if isinstance(value, Function):
            return value.written
        return "\n".join(self.source.lines[getattr(value, "lineno", 1) - 1 : getattr(value, "end_lineno", 0)])

    def dotted(self, node: ast.AST) -> str:
        """The name that an expression (or the thing it calls) stands for, through imports and aliases."""
        parts: list[str] = []
        for _ in range(NESTING):
            if isinstance(node, ast.Call):
                node = node.func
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

    def parse_what_differs(self, other: Module | None) -> None:
        """Raises Invalid if a function that `other` does not have cannot be parsed."""
        known = {function.text for function in other.functions} if other else set()
        for function in () if self._is_sound else self.functions:
            if function.text not in known:
                self.source.check(function.stub)
        self._is_sound = True

    def _bind(self, scope: Scope, body: list[ast.stmt], guards: Guards) -> None:
        for statement in body:
            if isinstance(statement, Def):
                self.functions.append(Function(self.source, statement, guards))
                scope.names[statement.name] = self.functions[-1]
            elif isinstance(statement, ast.ClassDef):
                scope.names[statement.name] = self._class(scope, statement, guards)
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                self._import(scope, statement)
            else:
                if not guards:
                    scope.statements.append(statement)
                self._assign(scope, statement)
                for block, guard in _blocks(statement):
                    self._bind(scope, block, (*guards, guard))

    def _class(self, outer: Scope, node: ast.ClassDef, guards: Guards) -> Scope:
        scope = Scope(node, guards)
        self.scopes.append(scope)
        for base in node.bases:
            local = (outer.names.get(base.id) or self.top.names.get(base.id)) if isinstance(base, ast.Name) else None
            if isinstance(local, Scope):
                scope.bases.append(local)
            else:
                scope.foreign_bases.append(self.dotted(base))
        _ = scope.lineage  # now, while its bases' lineage is known, so that a long chain never recurses
        self._bind(scope, node.body, ())
        return scope

    def _import(self, scope: Scope, statement: ast.Import | ast.ImportFrom) -> None:
        for alias in statement.names:
            name = alias.asname or alias.name.partition(".")[0]
            if isinstance(statement, ast.ImportFrom):
                self.imports[name] = f"{'.' * statement.level}{statement.module or ''}.{alias.name}"
            else:
                self.imports[name] = alias.name if alias.asname else name
            scope.names.pop(name, None)

    def _assign(self, scope: Scope, statement: ast.stmt) -> None:
        if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.Delete):
            return
        value = getattr(statement, "value", None) or ast.Constant(None)
        for target in [statement.target] if isinstance(statement, ast.AnnAssign) else statement.targets:
            if isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
                owner = scope.names.get(target.value.id)
                if isinstance(owner, Scope):
                    owner.names[target.attr] = value
                elif isinstance(owner, Function) and target.attr == "__test__" and _is_off(value):
                    del scope.names[target.value.id]
            for name in target.elts if isinstance(target, ast.Tuple) else [target]:
                if isinstance(name, ast.Name) and not _wraps(scope.names.get(name.id), name.id, value):
                    scope.names[name.id] = value

    def _collect(self, scope: Scope, prefix: str, classes: tuple[Scope, ...]) -> Iterator[Test]:
        if len(classes) > NESTING:
            raise Invalid(f"{self.path}: classes nest deeper than the limit of {NESTING}; flatten them")
        if _is_off(scope.members.get("__test__")):
            return
        unittest = self._is_unittest(scope)
        for name, value in scope.members.items():
            if isinstance(value, Function):
                named = name.startswith("test") if unittest else self._settings.is_test(name, "python_functions")
                if named and not any(self._is_not_a_test(mark) for mark in value.stub.decorator_list):
                    yield Test(f"{prefix}::{name}", value, classes, self)
            elif (
                isinstance(value, Scope) and not unittest and value not in classes and self._is_test_class(name, value)
            ):
                yield from self._collect(value, f"{prefix}::{name}", (*classes, value))

    def _is_not_a_test(self, decorator: ast.expr) -> bool:
        return self.dotted(decorator).endswith(("fixture", "property", "nottest"))

    def _is_test_class(self, name: str, scope: Scope) -> bool:
        functions = [value for value in scope.members.values() if isinstance(value, Function)]
        if any(self.dotted(mark) == "abc.abstractmethod" for f in functions for mark in f.stub.decorator_list):
            return False
        named = self._settings.is_test(name, "python_classes") or "__test__" in scope.members
        return self._is_unittest(scope) or (named and not {"__init__", "__new__"} & scope.members.keys())

    def _is_unittest(self, scope: Scope) -> bool:
        """A base from another file cannot be followed, so its name, or the use of self.assert..., must tell."""
        bases = [base for owner in scope.lineage for base in owner.foreign_bases if base not in ("object", "abc.ABC")]
        if not bases or any("TestCase" in base for base in bases):
            return bool(bases)
        assert scope.node
        methods = (value.text for value in scope.members.values() if isinstance(value, Function))
        return "Mixin" not in scope.node.name and any("self.assert" in text for text in methods)


def _blocks(statement: ast.stmt) -> Iterator[tuple[list[ast.stmt], ast.expr]]:
    """The blocks inside a statement, each with the condition under which it runs."""
    condition = getattr(statement, "test", None) or getattr(statement, "iter", None)
    if isinstance(statement, ast.If | ast.For | ast.While):
        assert condition
        yield statement.body, condition
        yield statement.orelse, ast.UnaryOp(ast.Not(), condition)
    elif isinstance(statement, ast.With | ast.Try):
        handlers = [handler.body for handler in getattr(statement, "handlers", [])]
        for block in (*handlers, statement.body, getattr(statement, "orelse", []), getattr(statement, "finalbody", [])):
            yield block, ast.Name("try") if isinstance(statement, ast.Try) else ast.Constant(True)


def _is_off(value: object) -> bool:
    return isinstance(value, ast.Constant) and not value.value


def _wraps(current: object, name: str, value: ast.expr) -> bool:
    """`test_x = decorate(test_x)` is a decorator written out. Records it as one."""
    if isinstance(current, Function) and isinstance(value, ast.Call):
        first = value.args[0] if value.args else None
        if isinstance(first, ast.Name) and first.id == name:
            current.stub.decorator_list.insert(0, value.func)
            return True
    return False
