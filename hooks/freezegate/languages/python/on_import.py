"""What a statement does as its file is imported, besides binding its names: in a default, a table or a class's body."""

from __future__ import annotations

import ast
import re

from freezegate.languages import model
from freezegate.languages.python.module import Module
from freezegate.languages.python.natures import nature
from freezegate.languages.python.prose import names_in
from freezegate.languages.python.scopes import Function
from freezegate.languages.python.source import Def

NAMESPACES = ("globals", "vars", "locals", "sys.modules")
PLAIN_HEADING = r"[^(]*\([^()#'\"]*\)[^(#'\"\n]*:\n"  # def test_total(cart, count=2) -> None:


def effects(statement: ast.stmt, module: Module) -> list[str]:
    """The expressions inside it that bind or alter something of the file's."""
    found = []
    pending: list[tuple[ast.AST, bool]] = [(statement, False)] if _may_have_one(statement, module) else []
    while pending:
        node, in_a_class = pending.pop()
        if isinstance(node, ast.NamedExpr) or (isinstance(node, ast.Call) and _alters(node, module)):
            found.append(ast.unparse(node))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and not in_a_class:
            pending += ((part, False) for part in ast.iter_child_nodes(node.value))  # the call is a part by itself
        else:
            pending += ((part, in_a_class or isinstance(node, ast.ClassDef)) for part in _run_now(node, module))
    return found


def _run_now(node: ast.AST, module: Module) -> list[ast.AST]:
    """Its children, without the body of a function."""
    if isinstance(node, ast.Lambda):
        return [node.args]
    if not isinstance(node, Def) or node.lineno not in module.functions:
        return list(ast.iter_child_nodes(node))
    function = module.functions[node.lineno]
    heading = [] if _has_a_plain_heading(function, module) else [function.node.args, function.node.returns]
    return [*node.decorator_list, *filter(None, heading)]


def _may_have_one(statement: ast.stmt, module: Module) -> bool:
    """By its text, which spares parsing most functions and walking most tables."""
    if isinstance(statement, Def) and (function := module.functions.get(statement.lineno)):
        return _is_suspect(function.decorators, module) or not _has_a_plain_heading(function, module)
    first = min([statement, *getattr(statement, "decorator_list", ())], key=lambda node: node.lineno).lineno
    lines = range(first, (statement.end_lineno or first) + 1)
    inner = filter(None, map(module.functions.get, lines))
    text = "\n".join(module.source.lines[lines.start - 1 : lines.stop - 1])
    return _is_suspect(text, module) or not all(_has_a_plain_heading(one, module) for one in inner)


def _is_suspect(text: str, module: Module) -> bool:
    called = names_in(text) if "(" in text else ()
    return ":=" in text or any(_is_a_change(name) or _sets_globals(name, module) for name in called)


def _has_a_plain_heading(function: Function, module: Module) -> bool:
    """One with no call in it, on one line or on several."""
    return bool(re.match(PLAIN_HEADING, function.text)) or not _is_suspect(function.text.partition("(")[2], module)


def _alters(call: ast.Call, module: Module) -> bool:
    if isinstance(call.func, ast.Name):
        return _sets_globals(call.func.id, module)
    if not isinstance(call.func, ast.Attribute) or not _is_a_change(call.func.attr):
        return False
    owner = call.func.value
    while isinstance(owner, ast.Attribute | ast.Subscript) and module.dotted(owner) not in NAMESPACES:
        owner = owner.value
    written = module.top.names.get(owner.id) if isinstance(owner, ast.Name) else None
    return isinstance(written, ast.List | ast.Dict | ast.Set) or module.dotted(owner) in NAMESPACES


def _is_a_change(method: str) -> bool:
    return nature(f".{method}") in model.CHANGING


def _sets_globals(name: str, module: Module) -> bool:
    function = module.top.names.get(name)
    return isinstance(function, Function) and not {"global", "globals"}.isdisjoint(names_in(function.text))
