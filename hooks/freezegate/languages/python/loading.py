"""The files that skip whatever loads them, as `numpy = pytest.importorskip("numpy")` at the top of a helper does."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from freezegate.languages.python.module import Module
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.scopes import outside_functions

SIGNS = ("importorskip", "allow_module_level", "SkipTest")


def skips_behind(loaded: Iterable[Module], importer: Module, modules: Modules) -> set[str]:
    """Those in these files, and in all of the test side that they or the importer import."""
    found = set()
    pending = [*loaded, *_imported_by(importer, modules)]
    seen = {importer}
    while pending:
        module = pending.pop()
        if module not in seen:
            seen.add(module)
            pending += _imported_by(module, modules)
            if line := skip_in(module):
                found.add(f"`{line}`, as {module.path.rpartition('/')[2]} is loaded")
    return found


def skip_in(module: Module) -> str:
    """Code outside its functions that skips, or that calls a function which does."""
    if not any(sign in module.source.text for sign in SIGNS):
        return ""
    nodes = outside_functions(module.top.body)
    return next((ast.unparse(node) for node in nodes if _skips(node, module) or _calls_a_skip(node, module)), "")


def _skips(node: ast.AST, module: Module) -> bool:
    match node:
        case ast.Raise(ast.expr() as error):
            return module.dotted(error).endswith("SkipTest")
        case ast.Call(callee, _, keywords):
            return module.dotted(callee).endswith("importorskip") or any(one.arg in SIGNS for one in keywords)
    return False


def _calls_a_skip(node: ast.AST, module: Module) -> bool:
    name = module.dotted(node).rpartition(".")[2] if isinstance(node, ast.Call) else None
    called = (one for one in module.functions.values() if one.name == name) if name else ()
    return any(_skips(inner, module) for function in called for inner in ast.walk(function.node))


def _imported_by(module: Module, modules: Modules) -> list[Module]:
    paths = {home[0] for origin in module.origins if (home := modules.locate(module.path, origin))}
    return list(filter(None, (modules.readable(path) for path in sorted(paths) if modules.layout.is_test_side(path))))
