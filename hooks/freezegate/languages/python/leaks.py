"""What any file of the test side can do to the tests that run after it: patch something for good, or end the run."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from freezegate.languages import model
from freezegate.languages.python import library
from freezegate.languages.python.definitions import STEP
from freezegate.languages.python.language import Python
from freezegate.languages.python.module import Module, imported
from freezegate.languages.python.parts import is_named_again
from freezegate.languages.python.scopes import Function
from freezegate.text import words

SHARED = ("pytest", "_pytest", "unittest", "hypothesis", "builtins", "sys.modules", "os.environ")  # with every test
ENDS_THE_RUN = ("pytest.exit", "os._exit")
THE_RUN = {"items", "testsfailed", "exitstatus", "shouldstop", "shouldfail"}  # of pytest's session
RESTORES = {"finally", "yield", "addCleanup", "addfinalizer", "stop", "stopall", "pop", "raises", "assertRaises"}
RESTORES |= {"monkeypatch", "dict"}
# A module's own top-level line that skips or patches: `np = pytest.importorskip("numpy")`, `shop.RATE = 0`.
ACTS_ON_IMPORT = r"(?m)^(?:\w+ = )?pytest\.(?:importor)?skip\(.*|^ +pytest\.skip\(.*allow_module.*|^(\w+)\.\w+ = .*"
STORE = r"(\.\w+|\]) *=[^=]|setattr|exit\(|\.start\(|global |session\."  # a.b = 1, a["b"] = 1


def new_leak(path: str, base: Python, head: Python) -> str | None:
    """The first such statement that the file gains."""
    before, after = base.modules.readable(path), head.modules.readable(path)
    if not after:
        return None
    known = {one.text for one in before.functions.values()} if before else set()
    edited = [one for one in after.functions.values() if one.text not in known]
    outline = set(after.source.lines).difference(before.source.lines if before else ())
    found = list(_Leaks(after, head).all(edited, outline))
    if found and before:
        had = set(_Leaks(before, base).all(list(before.functions.values()), set(before.source.lines)))
        found = [one for one in found if one not in had]
    return next(iter(found), None) or _through_an_import(before, after, head) or _over_a_step(edited, before, base)


class _Leaks:
    def __init__(self, module: Module, side: Python) -> None:
        self._module = module
        self._side = side

    def all(self, functions: list[Function], lines: set[str]) -> Iterator[str]:
        """In these functions, and in the top-level statements that have one of these lines."""
        module = self._module
        if any(not line.startswith(("def ", "from ", "import ")) and line.strip() for line in lines):
            for statement in (one for scope in (module.top, *module.scopes.values()) for one in scope.body):
                written = module.source.lines[statement.lineno - 1 : statement.end_lineno]
                if not hasattr(statement, "decorator_list") and not lines.isdisjoint(written):
                    yield from self._in(statement, module.imports, None)
        for function in functions:
            is_for_the_run = "autouse" in function.decorators and "session" in function.decorators
            if is_for_the_run or re.search(STORE, function.text):
                nodes = ast.walk(function.node)
                local = [
                    pair for one in nodes if isinstance(one, ast.Import | ast.ImportFrom) for pair in imported(one)
                ]
                names = {one.arg for one in ast.walk(function.node.args) if isinstance(one, ast.arg)}
                imports = {name: origin for name, origin in module.imports.items() if name not in names} | dict(local)
                yield from self._in(
                    function.node,
                    imports,
                    None if is_for_the_run and "yield" not in function.text else words(function.written),
                )

    def _in(self, root: ast.stmt, imports: dict[str, str], said: set[str] | None) -> Iterator[str]:
        """`said` holds the words of a function, which may put things back. Code that runs on import has none."""
        nodes = list(ast.walk(root))
        rebound = {name for node in nodes if isinstance(node, ast.Global) for name in node.names} & imports.keys()
        may_restore = said is not None and not RESTORES.isdisjoint(said)
        for node in nodes:
            is_stored = isinstance(getattr(node, "ctx", None), ast.Store) and not may_restore
            if isinstance(node, ast.Call) and self._dotted(node.func, imports) in ENDS_THE_RUN:
                leaks = "fork" not in (said or ())
            elif isinstance(node, ast.Call):
                leaks = not may_restore and self._call_leaks(node, imports, on_import=said is None)
            elif isinstance(node, ast.Attribute) and node.attr in THE_RUN and not is_stored:
                leaks = _is_the_session(node.value)
            elif isinstance(node, ast.Attribute | ast.Subscript) and is_stored:
                is_shared = self._is_shared(self._dotted(node, imports)) or (
                    getattr(node, "attr", "") in THE_RUN and _is_the_session(node.value)
                )
                is_shared = is_shared or (said is not None and self._is_a_constant(node.value, root))
                leaks = is_shared and (said is None or self._is_set_once(node))
            else:
                leaks = is_stored and isinstance(node, ast.Name) and node.id in rebound
            if leaks:
                yield ast.unparse(node)

    def _is_a_constant(self, node: ast.expr, function: ast.stmt) -> bool:
        """A list or a dict that the file writes out, and that the function has no variable for."""
        name = getattr(node, "id", "")
        written = self._module.top.names.get(name)
        is_written_out = bool(getattr(written, "elts", None) or getattr(written, "keys", None))
        own = (one for one in ast.walk(function) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store))
        return is_written_out and name not in (one.id for one in own)

    def _is_set_once(self, place: ast.Attribute | ast.Subscript) -> bool:
        """Whether nothing else in the file sets it, such as a fixture that puts it back."""
        name = ast.unparse(place).partition("[")[0]
        return len(re.findall(re.escape(name) + r"(\[.*\])? *=[^=]", self._module.source.text)) <= 1 + (
            name in self._module.top.names
        )

    def _call_leaks(self, call: ast.Call, imports: dict[str, str], *, on_import: bool) -> bool:
        name = self._dotted(call.func, imports)
        inner = call.func.value if isinstance(call.func, ast.Attribute) and call.func.attr == "start" else None
        if isinstance(inner, ast.Call):
            return library.nature(self._dotted(inner.func, imports)) == model.PATCHES
        if getattr(call.func, "id", "") in ("setattr", "delattr") and call.args:
            return self._is_shared(self._dotted(call.args[0], imports))
        alters = library.nature(name) == model.ALTERS and "register" not in name and not name.startswith("hypothesis")
        return on_import and (name == "sys.exit" or (alters and self._is_shared(name)))

    def _dotted(self, node: ast.expr, imports: dict[str, str]) -> str:
        """The imported thing that an expression starts from; empty if there is none."""
        if isinstance(node, ast.Name):
            return imports.get(node.id, "")
        if not isinstance(node, ast.Attribute | ast.Subscript) or not (owner := self._dotted(node.value, imports)):
            return ""
        return f"{owner}.{node.attr}" if isinstance(node, ast.Attribute) else owner

    def _is_shared(self, dotted: str) -> bool:
        is_the_runners = any(f"{dotted}.".startswith(one + ".") for one in SHARED)
        return bool(dotted) and (is_the_runners or self._side.modules.locate(self._module.path, dotted) is not None)


def _is_the_session(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and ast.unparse(node) in ("request.session", "request.node.session")


def _through_an_import(before: Module | None, after: Module, head: Python) -> str | None:
    """A new import in an old file, of a module of this tree that skips or patches as it is loaded."""
    if not before or before.imports == after.imports:
        return None
    homes = [{origin.rpartition(".")[0] or origin for origin in side.imports.values()} for side in (before, after)]
    for origin in sorted(set(after.imports.values()) - set(before.imports.values())):
        home = None if (origin.rpartition(".")[0] or origin) in homes[0] else head.modules.locate(after.path, origin)
        is_test_side = bool(home and head.layout.is_test_side(home[0]))
        name = next(name for name, one in after.imports.items() if one == origin)
        if home and (is_test_side or not is_named_again(name, after.source.text)):
            for match in re.finditer(ACTS_ON_IMPORT, text := head.users.text(home[0])):
                if not match[1] or (not is_test_side and f"import {match[1]}" in text):
                    return f"import {origin}, which does {match[0].strip()}"
    return None


def _over_a_step(edited: list[Function], before: Module | None, base: Python) -> str | None:
    """A new step of pytest-bdd with the words of an old one takes its place."""
    had = {one.decorators for one in before.functions.values()} if before else set()
    for function in edited:
        if function.stub.decorator_list and function.decorators not in had:
            is_a_step = re.match(STEP, function.decorators)
            if is_a_step and "pytest_bdd" in function.source.text:
                nodes = (node for one in function.stub.decorator_list for node in ast.walk(one))
                texts = [node.value for node in nodes if isinstance(node, ast.Constant) and " " in str(node.value)]
                if base.layout.tree.search([str(text) for text in texts[:1]], [*base.layout.globs, "*.feature"]):
                    return function.decorators.strip()
    return None
