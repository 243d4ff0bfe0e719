"""What the product's source says of the names that tests use: where they are defined, and what they take."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.survey import heading_of

if TYPE_CHECKING:
    from freezegate.languages.protocols import Parameters

OPENING = r"[ \t]*(?:async )?(def|class) (\w+)"
MAKERS = ("__init__", "__new__")


class Signatures:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules

    def origin(self, path: str, dotted: str, depth: int = 0) -> tuple[str, bool]:
        """The definition that a name leads to, as `FILE:NAME`, and whether it was found in this tree."""
        home, rest = self._modules.locate(path, dotted) or ("", [])
        module = self._modules.readable(home)
        if not module or depth > limits.IMPORTS:
            return dotted, False
        if not rest or rest[0] in module.top.names:
            owner = module.top.names[rest[0]] if rest[1:] else None
            is_there = not isinstance(owner, Scope) or rest[1] in owner.names or bool(owner.bases)
            return f"{home}:{'.'.join(rest)}", is_there
        if rest[0] in module.imports:
            return self.origin(home, ".".join([module.imports[rest[0]], *rest[1:]]), depth + 1)
        starred = (self.origin(home, star + ".".join(rest), depth + 1) for star in reversed(module.star_imports))
        return next((found for found in starred if found[1]), (dotted, False))

    def homes(self, path: str, names: Iterable[str]) -> set[str]:
        """The files of this tree that define these names of a test file."""
        origins = (self.origin(path, name) for name in names)
        return {home.partition(":")[0] for home, is_there in origins if is_there}

    def called(self, path: str, name: str) -> list[Function | Scope | ast.expr]:
        """The functions, classes and variables of this name, at the top of a file and in its classes."""
        module = self._modules.readable(path)
        scopes = (module.top, *module.scopes.values()) if module else ()
        return [scope.names[name] for scope in scopes if name in scope.names]

    def definitions(self, path: str, name: str) -> list[str]:
        return list(map(_written, self.called(path, name)))

    def parameters(self, path: str, name: str) -> Parameters | None:
        match self.called(path, name):
            case [Function() as function]:
                return _of_a_function(function)
            case [Scope() as scope]:
                return _of_a_class(scope)
        return None

    def parameters_through(self, path: str, names: set[str], callee: str) -> Parameters | None:
        found = [home for home in self.homes(path, names) if self.called(home, callee)]
        return self.parameters(found[0], callee) if len(found) == 1 else None

    def defined_in(self, text: str) -> list[str]:
        return re.findall(r"def (\w+)", text) + re.findall(r"class (\w+)", text)

    def headed_by(self, lines: set[str], text: str) -> set[str]:
        """The functions whose headings, and the classes whose constructors or fields, have one of these lines."""
        found: set[str] = set()
        owner = name = ""
        if not lines:
            return found
        for line in text.split("\n"):
            if ("def " in line or "class " in line) and (opening := re.match(OPENING, line)):
                owner = opening[2] if opening[1] == "class" else owner
                name = owner if opening[2] in MAKERS else opening[2]
            if name and line in lines:
                found.add(name)
            if name != owner and line.endswith(":"):
                name = ""
        return found


def _written(definition: Function | Scope | ast.expr) -> str:
    if isinstance(definition, Function):
        return definition.written
    return heading_of(definition) if isinstance(definition, Scope) else ast.unparse(definition)


def _of_a_class(scope: Scope) -> Parameters | None:
    """Those of its constructor, else its fields."""
    if maker := next(filter(None, map(scope.names.get, MAKERS)), None):
        return _of_a_function(maker) if isinstance(maker, Function) else None
    fields = (one for one in scope.body if isinstance(one, ast.AnnAssign))
    return None if scope.bases else {ast.unparse(one.target): _text(one.value) for one in fields}


def _of_a_function(function: Function) -> Parameters | None:
    try:
        given = function.node.args
    except Invalid:
        return None
    is_bound = function.owner.node is not None and "staticmethod" not in function.decorators
    placed = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(placed) - len(given.defaults)), *given.defaults]
    by_place = [(one.arg, _text(default)) for one, default in zip(placed, defaults, strict=True)][is_bound:]
    by_keyword = [(one.arg, _text(default)) for one, default in zip(given.kwonlyargs, given.kw_defaults, strict=True)]
    return dict([*by_place, ("*", "()"), *by_keyword])


def _text(default: ast.expr | None) -> str:
    return ast.unparse(default) if default else ""
