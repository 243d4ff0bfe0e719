"""What any file of the test side can do to the tests that run after it: change something for good, or end the run."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from freezegate.languages import model
from freezegate.languages.python.definitions import STEP
from freezegate.languages.python.language import Python
from freezegate.languages.python.module import Module, imported
from freezegate.languages.python.natures import nature
from freezegate.languages.python.scopes import Function
from freezegate.languages.python.survey import is_named_again
from freezegate.text import words

SHARED = ("pytest", "_pytest", "unittest", "hypothesis", "builtins", "sys.modules", "os.environ")  # with every test
ENDS_THE_RUN = ("pytest.exit", "os._exit")
THE_RUN = {"items", "testsfailed", "exitstatus", "shouldstop", "shouldfail"}  # of pytest's session
RESTORES = {"finally", "yield", "addCleanup", "addfinalizer", "stop", "stopall", "pop", "raises", "assertRaises"}
RESTORES |= {"monkeypatch"}
# A module's own top-level line that skips or patches: `np = pytest.importorskip("numpy")`, `shop.RATE = 0`.
ACTS_ON_IMPORT = r"(?m)^(?:\w+ = )?pytest\.(?:importor)?skip\(.*|^ +pytest\.skip\(.*allow_module.*|^(\w+)\.\w+ = .*"
STORE = r"(\.\w+|\]) *=[^=]|setattr|globals|exit\(|\.start\(|global |session\."  # a.b = 1, a["b"] = 1
BARE_CALL = r"(?m)^\s+((?:\w+\.)*[a-z_]\w*)\("  # a line that starts with `shop.configure(`


def new_leak(path: str, base: Python, head: Python) -> str | None:
    """The first such statement that the file gains."""
    before, after = base.modules.readable(path), head.modules.readable(path)
    if not after:
        return None
    known = {one.text for one in before.functions.values()} if before else set()
    edited = [one for one in after.functions.values() if one.text not in known]
    new_lines = set(after.source.lines).difference(before.source.lines if before else ())
    found = list(_leaks(after, head, edited, new_lines))
    if found and before:
        had = set(_leaks(before, base, list(before.functions.values()), set(before.source.lines)))
        found = [one for one in found if one not in had]
    return next(iter(found), None) or _through_an_import(before, after, head) or _over_a_step(edited, before, base)


def _leaks(module: Module, side: Python, functions: list[Function], lines: set[str]) -> Iterator[str]:
    """Those in these functions, and in the statements outside any function that have one of these lines."""
    if any(not line.startswith(("def ", "from ", "import ")) and line.strip() for line in lines):
        for statement in (one for scope in (module.top, *module.scopes.values()) for one in scope.body):
            written = module.source.lines[statement.lineno - 1 : statement.end_lineno]
            if not hasattr(statement, "decorator_list") and not lines.isdisjoint(written):
                yield from _Code(module, side, statement, module.imports, None).leaks()
    for function in functions:
        is_for_the_run = "autouse" in function.decorators and "session" in function.decorators
        if is_for_the_run or _may_store(function, module):
            said = None if is_for_the_run and "yield" not in function.text else words(function.written)
            yield from _Code(module, side, function.node, _imports_in(function, module), said).leaks()


def _may_store(function: Function, module: Module) -> bool:
    """By its text, which spares parsing most functions."""
    text = function.text
    if re.search(STORE, text):
        return True
    for callee in re.findall(BARE_CALL, text):
        name = callee.partition(".")[0]
        is_known = name in module.imports or isinstance(module.top.names.get(name), ast.expr) or "import " in text
        if is_known and _is_called_once(callee, module):
            return True
    return False


def _is_called_once(callee: str, module: Module) -> bool:
    """A file that calls it twice may be putting things back."""
    return module.source.text.count(f"{callee}(") <= 1


def _imports_in(function: Function, module: Module) -> dict[str, str]:
    parameters = {one.arg for one in ast.walk(function.node.args) if isinstance(one, ast.arg)}
    found = {name: origin for name, origin in module.imports.items() if name not in parameters}
    if "import " in function.text:
        for node in ast.walk(function.node):
            if isinstance(node, ast.Import | ast.ImportFrom):
                found.update(imported(node))
    return found


class _Code:
    """One function, or one statement outside any."""

    def __init__(
        self, module: Module, side: Python, root: ast.stmt, imports: dict[str, str], said: set[str] | None
    ) -> None:
        """`said` holds the words of a function, which may put things back. Code that runs once for all has none."""
        self._module = module
        self._modules = side.modules
        self._nodes = list(ast.walk(root))
        self._imports = imports
        self._said = said or set()
        self._runs_once = said is None
        self._may_restore = not RESTORES.isdisjoint(self._said) or {"patch", "dict"} <= self._said

    def leaks(self) -> Iterator[str]:
        for node in self._nodes:
            if self._ends_the_run(node) or (not self._may_restore and self._lasts(node)):
                yield ast.unparse(node)

    def _ends_the_run(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Call):
            name = self._dotted(node.func)
            return (name in ENDS_THE_RUN and "fork" not in self._said) or (name == "sys.exit" and self._runs_once)
        if isinstance(node, ast.Attribute) and node.attr in THE_RUN and isinstance(node.value, ast.Attribute):
            return ast.unparse(node.value) in ("request.session", "request.node.session")
        return False

    def _lasts(self, node: ast.AST) -> bool:
        """Whether it changes something that other tests use."""
        match node:
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                if self._runs_once:
                    return self._is_shared(node)
                return (self._is_shared(node) or self._is_a_table(node.value)) and self._is_set_once(node)
            case ast.Global(names):
                return any(name in self._imports and name in self._stored_names() for name in names)
            case ast.Call(ast.Attribute(ast.Call(patch), "start")):
                return nature(self._dotted(patch)) == model.PATCHES
            case ast.Call(ast.Name("setattr" | "delattr"), [owner, *_]):
                return self._is_shared(owner)
            case ast.Call(callee) if self._runs_once:
                name = self._dotted(callee)
                return nature(name) == model.ALTERS and not _only_registers(name) and self._is_shared(callee)
            case ast.Expr(ast.Call(callee)):
                return _is_called_once(ast.unparse(callee), self._module) and self._sets_state(callee)
        return False

    def _sets_state(self, callee: ast.expr) -> bool:
        """`CASES.clear()` or `os.environ.update(...)` in a function, or one of the product's commands."""
        if isinstance(callee, ast.Attribute) and self._is_a_table(callee.value):
            return not self._runs_once and nature(f".{callee.attr}") in (model.ALTERS, model.TAKES)
        name = self._dotted(callee)
        if not name or _only_registers(name) or not self._modules.locate(self._module.path, name):
            return False
        from freezegate.languages.python import commands  # few new tests get this far

        return commands.GLOBAL in commands.of(self._modules).places(self._module.path, name, [name])

    def _is_set_once(self, place: ast.expr) -> bool:
        """Whether nothing else in the file sets it, such as a fixture that puts it back."""
        name = ast.unparse(place).partition("[")[0]
        stores = re.findall(re.escape(name) + r"(\[.*\])? *=[^=]", self._module.source.text)
        return len(stores) <= (2 if name in self._module.top.names else 1)

    def _is_a_table(self, node: ast.expr) -> bool:
        """The environment, a file's globals, or a list or a dict that this file writes out at its top."""
        match node:
            case ast.Call(ast.Name("globals")) | ast.Attribute(_, "__globals__"):
                return True
        if self._dotted(node) == "os.environ":
            return True
        name = getattr(node, "id", "")
        written = self._module.top.names.get(name)
        is_written_out = getattr(written, "elts", None) or getattr(written, "keys", None)
        return bool(is_written_out) and name not in self._stored_names()

    def _stored_names(self) -> set[str]:
        return {one.id for one in self._nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)}

    def _dotted(self, node: ast.expr) -> str:
        """The imported thing that an expression starts from; empty if there is none."""
        if isinstance(node, ast.Name):
            return self._imports.get(node.id, "")
        if not isinstance(node, ast.Attribute | ast.Subscript) or not (owner := self._dotted(node.value)):
            return ""
        return f"{owner}.{node.attr}" if isinstance(node, ast.Attribute) else owner

    def _is_shared(self, node: ast.expr) -> bool:
        """Whether it is part of the runner, or of a module of this tree."""
        dotted = self._dotted(node)
        is_the_runners = any(f"{dotted}.".startswith(f"{one}.") for one in SHARED)
        return bool(dotted) and (is_the_runners or self._modules.locate(self._module.path, dotted) is not None)


def _only_registers(name: str) -> bool:
    return "register" in name or name.startswith("hypothesis")


def _through_an_import(before: Module | None, after: Module, head: Python) -> str | None:
    """A new import in an old file, of a module of this tree that skips or patches as it is loaded."""
    if not before or before.imports == after.imports:
        return None
    loaded = set(map(_package_of, before.imports.values()))
    for name, origin in after.imports.items():
        home = None if _package_of(origin) in loaded else head.modules.locate(after.path, origin)
        if not home:
            continue
        is_test_side = head.layout.is_test_side(home[0])
        if is_test_side or not is_named_again(name, after.source.text):
            text = head.users.text(home[0])
            for match in re.finditer(ACTS_ON_IMPORT, text):
                if not match[1] or (not is_test_side and f"import {match[1]}" in text):
                    return f"import {origin}, which does {match[0].strip()}"
    return None


def _package_of(origin: str) -> str:
    return origin.rpartition(".")[0] or origin


def _over_a_step(edited: list[Function], before: Module | None, base: Python) -> str | None:
    """A new step of pytest-bdd with the words of an old one takes its place."""
    steps = [one for one in edited if re.match(STEP, one.decorators) and "pytest_bdd" in one.source.text]
    had = {one.decorators for one in before.functions.values()} if before and steps else set()
    for step in (one for one in steps if one.decorators not in had):
        nodes = (node for one in step.stub.decorator_list for node in ast.walk(one))
        texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and " " in str(node.value)]
        if base.layout.tree.search(texts[:1], ["*.py", "*.feature"]):
            return step.decorators.strip()
    return None
