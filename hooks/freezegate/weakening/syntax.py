"""Small questions about syntax trees that several rules ask."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

from freezegate.languages.python.module import Module
from freezegate.languages.python.scopes import Function, Scope

TERM = re.compile(r"\w+(?:-\w+)*")  # a name, or a flag with dashes in it


def called(node: ast.AST) -> str:
    """The last part of the name of what a call calls, as written."""
    target = node.func if isinstance(node, ast.Call) else None
    return target.attr if isinstance(target, ast.Attribute) else target.id if isinstance(target, ast.Name) else ""


def calls(*roots: ast.AST) -> Iterator[ast.Call]:
    return (node for root in roots for node in ast.walk(root) if isinstance(node, ast.Call))


def argument(call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
    given = next((keyword.value for keyword in call.keywords if keyword.arg == name), None)
    return given or (call.args[position] if position is not None and position < len(call.args) else None)


def resolved(node: ast.expr, module: Module) -> ast.expr:
    """A module's constant in place of its name."""
    for _ in range(4):
        value = module.top.names.get(node.id) if isinstance(node, ast.Name) else None
        node = value if isinstance(value, ast.expr) else node
    return node


def truth(node: ast.expr) -> bool | None:
    """What a condition always is; None if that depends on the run."""
    if isinstance(node, ast.Constant):
        return bool(node.value)
    if isinstance(node, ast.Tuple | ast.List | ast.Set) and not any(isinstance(one, ast.Starred) for one in node.elts):
        return bool(node.elts)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        inner = truth(node.operand)
        return None if inner is None else not inner
    if isinstance(node, ast.BoolOp):
        decisive, parts = isinstance(node.op, ast.Or), [truth(part) for part in node.values]
        return decisive if decisive in parts else None if None in parts else not decisive
    if isinstance(node, ast.Call) and called(node) == "range" and len(node.args) == 1:
        return truth(node.args[0])
    return True if isinstance(node, ast.Lambda | ast.GeneratorExp | ast.JoinedStr) else None


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def vocabulary(nodes: Iterable[ast.AST]) -> set[str]:
    """The names, attributes, keywords and literals that code uses, apart from its own variables."""
    found, own = set[str](), set[str]()
    for node in (part for root in nodes for part in ast.walk(root)):
        if isinstance(node, ast.Constant):
            found.update(TERM.findall(str(node.value)))
        elif isinstance(node, ast.Name):
            (found if isinstance(node.ctx, ast.Load) else own).add(node.id)
        elif isinstance(node, ast.Attribute | ast.keyword | ast.alias):
            found.add(getattr(node, "attr", None) or getattr(node, "arg", None) or getattr(node, "name", ""))
    return found - own


def local_function(node: ast.AST, module: Module, owner: Scope | None) -> Function | None:
    """The function of this file that a name, or `self.name`, stands for."""
    found = None
    if isinstance(node, ast.Name):
        found = module.top.names.get(node.id)
    elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"):
        found = owner.members.get(node.attr) if owner else None
    return found if isinstance(found, Function) else None


def shown(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return f"`{text[:77]}...`" if len(text) > 80 else f"`{text}`"
