"""The model's scopes and functions for one file. Each statement is lowered only when a test reaches it."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import cache, lru_cache, partial

from freezegate.languages import model
from freezegate.languages.model import Node, Part
from freezegate.languages.python.lower import Lowering, lazily
from freezegate.languages.python.module import Module, place_of
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.survey import statements


class Parts:
    def __init__(self, module: Module, starred: Iterable[tuple[int, str, str]]) -> None:
        """`starred` holds what a star import binds again, as the module's own imports are held."""
        self.module = module
        self._starred = starred
        self.scope = cache(self._scope)
        self.function = lru_cache(maxsize=64)(self._function)

    def expression(self, node: ast.expr) -> Node:
        return Lowering(self.module).expression(node)

    def as_a_script(self) -> Node:
        """With what stands under `if __name__ == "__main__"`."""
        top, run = self.module.top, []
        for statement in statements(self.module, top):
            node = statement.node
            if isinstance(node, ast.If) and self.module.is_never(node.test) and isinstance(node.test, ast.Compare):
                run += node.body
            elif statement.acts:
                run.append(node)
        return model.block(*(self._code(node, top) for node in run))

    def _scope(self, scope: Scope) -> model.Scope:
        parts = []
        for node, names, text, acts, effects in statements(self.module, scope):
            parts.append(Part(place_of(node), names, text, acts, partial(self._code, node, scope)))
            parts += (Part(place_of(node), (), effect, True, partial(_opaque, effect)) for effect in effects)
        imports = scope.imports if scope.node else [*scope.imports, *self._starred]
        for place, name, origin in imports:
            parts.append(Part(place, (name,), f"{name} {origin}", False, partial(_import, name, origin)))
        parts.sort(key=lambda part: part.place)
        is_class = isinstance(scope.node, ast.ClassDef)
        return model.Scope(self.module.path, scope.node.name if scope.node else "", parts, is_class=is_class)

    def _function(self, function: Function) -> model.Function:
        code = lazily(self.module, lambda: function.node, function.text)
        return model.Function(function.name, code, Lowering(self.module).role(function.stub))

    def _code(self, node: ast.stmt, scope: Scope) -> Node:
        lowering = Lowering(self.module, self._outlined)
        lowering.in_a_class = isinstance(scope.node, ast.ClassDef)
        if hasattr(node, "body") or isinstance(node, ast.Expr):
            lowering.lists = {name for name, value in scope.names.items() if isinstance(value, ast.List)}
        return lowering.statement(node)

    def _outlined(self, node: ast.stmt) -> Node:
        if node.lineno in self.module.functions:
            return Node("function", self.function(self.module.functions[node.lineno]))
        return Node("class", self.scope(self.module.scopes[node.lineno]))


def _import(name: str, origin: str) -> Node:
    return model.bind(Node("name", name), Node("import", origin))


def _opaque(text: str) -> Node:
    return model.do(model.call("eval", Node("constant", text)))
