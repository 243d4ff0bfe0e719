"""What the product's source says of the names that tests use: where they are defined, and what they take."""

from __future__ import annotations

import ast
import re

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.languages.python.module import Module
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.parts import heading_of
from freezegate.languages.python.scopes import Function, Scope

HEADING = re.compile(r"(?m)^[ \t]*(?:class (\w+)|(?:async )?def (\w+)(\([^)]*))|^    (\w+):")  # or a dataclass's field


def origin(modules: Modules, path: str, dotted: str, depth: int = 0) -> tuple[str, bool]:
    """The definition that a name leads to, and whether it was found in this tree."""
    home, rest = modules.locate(path, dotted) or ("", [])
    module = modules.readable(home)
    if not module or depth > limits.NESTING // 8:
        return dotted, False
    if not rest or rest[0] in module.top.names:
        inner = module.top.names.get(rest[0]) if rest[1:] else None
        is_there = not isinstance(inner, Scope) or rest[1] in inner.names or bool(inner.bases)
        return f"{home}:{'.'.join(rest)}", is_there
    if rest[0] in module.imports:
        return origin(modules, home, ".".join([module.imports[rest[0]], *rest[1:]]), depth + 1)
    starred = (origin(modules, home, star + ".".join(rest), depth + 1) for star in reversed(module.star_imports))
    return next((found for found in starred if found[1]), (dotted, False))


def resigned(before: str, after: str) -> set[str]:
    """The functions and classes of a file whose parameters may differ. It reads only their headings."""
    return {name for name, _ in _headings(after) ^ _headings(before)}


def _headings(text: str) -> set[tuple[str, str]]:
    found, owner = set(), ""
    for a_class, function, heading, field in HEADING.findall(text):
        owner = a_class or owner
        if not a_class:
            found.add((owner if field or function in ("__init__", "__new__") else function, heading or field))
    return found


def definitions(module: Module | None, name: str) -> list[str]:
    """The text of each function, class and variable of this name in a file."""
    found = []
    for scope in (module.top, *module.scopes.values()) if module else ():
        definition = scope.names.get(name)
        if isinstance(definition, Function):
            found.append(definition.written)
        elif definition:
            found.append(ast.unparse(definition) if isinstance(definition, ast.expr) else heading_of(definition))
    return found


def parameters(module: Module | None, name: str) -> list[str] | None:
    """Those of the one function, method or class of this name in a file."""
    if not module:
        return None
    found: list[Function | Scope] = [one for one in module.functions.values() if one.name == name]
    found += (one for one in module.scopes.values() if one.node and one.node.name == name)
    found = [one for one in found if not (isinstance(one, Function) and "overload" in one.decorators)]
    if len(found) != 1:
        return None
    function = (
        found[0].names.get("__init__") or found[0].names.get("__new__") if isinstance(found[0], Scope) else found[0]
    )
    if not isinstance(function, Function):
        body = found[0].body if isinstance(found[0], Scope) else []
        return [one.target.id for one in body if isinstance(one, ast.AnnAssign) and isinstance(one.target, ast.Name)]
    try:
        given = function.node.args
    except Invalid:
        return None
    is_bound = function.owner.node is not None and "staticmethod" not in function.decorators
    return [one.arg for one in (*given.posonlyargs, *given.args, *given.kwonlyargs)][is_bound:]
