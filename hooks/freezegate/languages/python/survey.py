"""The top of a file or a class, statement by statement: what each binds, and whether it does more than that."""

from __future__ import annotations

import ast
from functools import lru_cache

from freezegate.hints import NamedTuple
from freezegate.languages import model
from freezegate.languages.python import on_import
from freezegate.languages.python.conventions import is_see_through
from freezegate.languages.python.module import Module, imported
from freezegate.languages.python.natures import nature
from freezegate.languages.python.scopes import Function, Scope, blocks
from freezegate.languages.python.source import BLOCK, Def

SKIPS = ("pytest.skip", "pytest.importorskip", "pytest.xfail")
SUSPECT = ("skip", "xfail", "attr", "exec", "eval", "exit", "start", "reload")  # these spare walking a large table


class Statement(NamedTuple):
    node: ast.stmt
    names: tuple[str, ...]  # those that it binds or alters
    text: str
    acts: bool  # it does something even if no name of it is ever used
    effects: list[str]  # what expressions inside it do to the file as it is imported


@lru_cache(maxsize=8)  # a file's reach is worked out, and then its tests are expanded
def statements(module: Module, scope: Scope) -> list[Statement]:
    """All but its imports."""
    survey, found = _Survey(module), []
    for node in scope.body:
        names: list[str] = []
        acts = survey.acts(node, scope, names)
        effects = [] if scope.node else on_import.effects(node, module)
        found.append(Statement(node, tuple(dict.fromkeys(names)), text_of(node, module), acts, effects))
    return found


class _Survey:
    def __init__(self, module: Module) -> None:
        self.module = module

    def acts(self, node: ast.stmt, scope: Scope, names: list[str]) -> bool:
        """Adds the names that it binds or alters, and says whether it acts."""
        if isinstance(node, Def | ast.ClassDef):
            names.append(node.name)
            return self._registers(node, scope, names)
        if isinstance(node, ast.Import | ast.ImportFrom):
            names += (name for name, _ in imported(node))
            return False
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Delete):
            return self._assigns(node, scope, names)
        if isinstance(node, ast.Expr):
            is_only_read = isinstance(node.value, ast.Constant) or _is_a_dotted_name(node.value)
            return not is_only_read and self._alters(node.value, scope, names)
        if isinstance(node, ast.If) and self.module.is_never(node.test):
            surveyed = [self.acts(inner, scope, names) for inner in node.orelse]
            return any(surveyed)
        inside = [self.acts(inner, scope, names) for body, _ in blocks(node) for inner in body]
        if isinstance(node, ast.For | ast.With):
            heads = [node.target] if isinstance(node, ast.For) else [item.optional_vars for item in node.items]
            names += (one.id for head in heads if head for one in ast.walk(head) if isinstance(one, ast.Name))
        for case in getattr(node, "cases", ()):
            captures = (getattr(one, "name", None) or getattr(one, "rest", None) for one in ast.walk(case.pattern))
            names += filter(None, captures)
        is_bare = not inside and not isinstance(node, ast.Pass | ast.Global)
        return is_bare or any(inside) or self._patches(getattr(node, "test", None))

    def _registers(self, node: Def | ast.ClassDef, scope: Scope, names: list[str]) -> bool:
        """A decorated function that nobody names is there for what its decorator does."""
        if not node.decorator_list or scope.node or is_test(node, scope):
            return False
        acts = False
        for decorator in node.decorator_list:
            dotted = self.module.dotted(decorator)
            if not is_see_through(dotted) and not dotted.startswith(("pytest_bdd.", "pytest.hook")):
                acts = self._alters(decorator, scope, names) or acts
        return acts and isinstance(node, Def) and not is_named_again(node.name, self.module.source.text)

    def _assigns(
        self, node: ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Delete, scope: Scope, names: list[str]
    ) -> bool:
        targets = list(node.targets) if isinstance(node, ast.Assign | ast.Delete) else [node.target]
        acts, bound = False, []
        while targets:
            target = targets.pop()
            if isinstance(target, ast.Tuple | ast.List | ast.Starred):
                targets += getattr(target, "elts", None) or [getattr(target, "value", None)]
            elif isinstance(target, ast.Name):
                bound.append(target.id)
            elif target:
                acts = self._alters(target, scope, names) or acts
        names += bound
        value = getattr(node, "value", None)
        if (
            isinstance(value, ast.Call)
            and bound
            and not scope.node
            and "test" in self.module.path.rpartition("/")[2]
            and nature(self.module.dotted(value)) not in (model.PURE, model.MAKES)
        ):
            rewraps = any(isinstance(scope.names.get(name), Function) for name in bound)
            acts = acts or rewraps or not any(is_named_again(name, self.module.source.text) for name in bound)
        return acts or self._patches(value)

    def _alters(self, node: ast.expr, scope: Scope, names: list[str]) -> bool:
        """A change to a variable that functions use waits until one does."""
        root: ast.AST | None = node
        while isinstance(root, ast.Attribute | ast.Subscript | ast.Call):
            root = root.func if isinstance(root, ast.Call) else root.value
        if not isinstance(root, ast.Name) or not isinstance(scope.names.get(root.id), ast.expr):
            return True
        names.append(root.id)
        is_used = any(_places(root.id, function.written, 1) for function in self.module.functions.values())
        return not (is_used or isinstance(scope.names[root.id], ast.List)) or self._patches(node)

    def _patches(self, node: ast.expr | None) -> bool:
        text = text_of(node, self.module) if node else ""
        if not node or not any(word in text for word in SUSPECT):
            return False
        called = (self.module.dotted(one) for one in ast.walk(node) if isinstance(one, ast.Call))
        return any(
            name in SKIPS or (nature(name) == model.PATCHES and "mock" not in name) or name.endswith(".start")
            for name in called
        )


def text_of(node: ast.stmt | ast.expr, module: Module) -> str:
    """With its decorators. A class is given without its tests, which stand on their own."""
    if isinstance(node, Def) and node.lineno in module.functions:
        return module.functions[node.lineno].written
    if isinstance(node, ast.ClassDef | Def):
        scope = module.scopes[node.lineno]
        inside = (one for one in node.body if not (isinstance(one, Def) and is_test(one, scope)))
        return "\n".join([heading_of(scope), *(text_of(one, module) for one in inside)])
    text = "\n".join(module.source.lines[node.lineno - 1 : node.end_lineno])
    if isinstance(node, ast.stmt) and "def " in text:  # the outline has only stubs
        inner = (module.functions.get(line) for line in range(node.lineno, (node.end_lineno or 0) + 1))
        text += "".join(f"\n{function.text}" for function in inner if function)
    return text


def heading_of(scope: Scope) -> str:
    """A class's decorators and bases."""
    assert scope.node
    heads = [*scope.node.decorator_list, *getattr(scope.node, "bases", ()), *getattr(scope.node, "keywords", ())]
    return " ".join([scope.node.name, *map(ast.unparse, heads)])


def is_test(node: Def | ast.ClassDef, scope: Scope) -> bool:
    """By its name alone. One with another name is taken for a helper too, which costs only time."""
    if isinstance(node, ast.ClassDef) or any(map(is_fixture, node.decorator_list)):
        return False
    return node.name.startswith("test") or (isinstance(scope.node, Def) and not node.name.startswith(("_", BLOCK)))


def is_fixture(decorator: ast.expr) -> bool:
    inner = decorator.func if isinstance(decorator, ast.Call) else decorator
    return str(getattr(inner, "attr", None) or getattr(inner, "id", "")).endswith("fixture")


def _is_a_dotted_name(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and _is_a_dotted_name(node.value))


def is_named_again(name: str, text: str) -> bool:
    return _places(name, text, 2) and name != "_"


def _places(name: str, text: str, wanted: int) -> bool:
    """Whether the text has the word that many times."""
    start = text.find(name)
    while start >= 0 and wanted:
        end = start + len(name)
        wanted -= not any(one.isalnum() or one == "_" for one in text[start - 1 : start] + text[end : end + 1])
        start = text.find(name, end)
    return not wanted
