"""The statements of a conftest or plugin that drop, skip or patch tests, or rewrite their results."""

from __future__ import annotations

import ast
import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from freezegate.change.snapshot import Snapshot
from freezegate.languages.python.meaning import meaning
from freezegate.languages.python.module import Module
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.source import Def
from freezegate.weakening.assertions import swallows
from freezegate.weakening.mutes import SKIP_CALLS
from freezegate.weakening.syntax import called, resolved

# A hook of these, by returning something, takes the place of collecting or running a test.
DECIDING_HOOKS = {
    *("pytest_ignore_collect", "pytest_pycollect_makeitem", "pytest_pyfunc_call", "pytest_runtest_protocol"),
    *("pytest_runtestloop", "pytest_cmdline_main", "pytest_collection", "pytest_report_teststatus"),
}
RESULTS = {"outcome", "exitstatus", "testsfailed", "wasxfail", "excinfo", "_excinfo", "obj", "_obj", "runtest"}
SELECTION = {"keyword", "markexpr", "deselect", "ignore", "ignore_glob", "collectonly", "reruns"}
ENDINGS = {"os._exit", "sys.exit", "pytest.exit"}


class Act(NamedTuple):
    what: str
    node: ast.AST
    identity: str  # the statement, the conditions around it and the constants that these name


def new_act(before: Module | None, after: Module, base: Snapshot, *, is_shared: bool, is_test_file: bool) -> Act | None:
    """In a shared file, functions that were there before count too: existing tests may call them."""
    existing = {function.name for function in before.functions} if before and is_shared else set()
    old_names = before.top.names if before else {}
    new_classes = [one for name, one in after.top.names.items() if isinstance(one, Scope) and name not in old_names]
    for_new_tests = {member for scope in new_classes if is_test_file for member in scope.names.values()}

    def acts(module: Module) -> Iterator[Act]:
        reader = _Reader(module, base)
        for statement in module.top.statements if module.path.endswith("conftest.py") else ():
            yield from reader.acts_in(statement, None, ())
        for function in module.functions:
            if (reaches_every_test(function) or function.name in existing) and function not in for_new_tests:
                yield from (act for statement in function.node.body for act in reader.acts_in(statement, function, ()))

    found = [act for act in acts(after) if not (is_test_file and act.what == "skips tests")]  # `skipped` has those
    added = Counter(act.identity for act in found) - Counter(
        act.identity for act in (acts(before) if before and found else ())
    )
    return next((act for act in found if act.identity in added), None)


def reaches_every_test(function: Function) -> bool:
    return function.name.startswith("pytest_") or "autouse" in function.written.partition("def ")[0]


class _Reader(NamedTuple):
    module: Module
    base: Snapshot

    def acts_in(self, node: ast.AST, function: Function | None, guards: tuple[ast.expr, ...]) -> Iterator[Act]:
        if what := self._what(node, function):
            yield from (Act(what, node, identity) for identity in self._identities(node, guards))
            return
        if isinstance(node, ast.If):
            guards = (*guards, node.test)
        if function or not isinstance(node, Def):
            for child in ast.iter_child_nodes(node):
                yield from self.acts_in(child, function, guards)

    def _identities(self, node: ast.AST, guards: tuple[ast.expr, ...]) -> list[str]:
        """A plain list for collect_ignore counts once for each path that was there before. A skip's reason is free."""
        leaves = [one for part in (node, *guards) for one in ast.walk(part) if isinstance(one, ast.Name | ast.Constant)]
        own = [one for one in ast.walk(node) if one in leaves]
        listed = [one.value for one in own if isinstance(one, ast.Constant) and isinstance(one.value, str)]
        if "$collect_ignore " in meaning(node) and len(listed) == len(own) - 1:
            paths = (posixpath.normpath(posixpath.join(posixpath.dirname(self.module.path), one)) for one in listed)
            tree = self.base.tree
            return [f"{path} {bool(guards)}" for path in paths if tree.entry(path) or tree.has_folder(path)]
        constants = [value for name in leaves if (value := resolved(name, self.module)) is not name]
        spoken = node.func if isinstance(node, ast.Call) and called(node) in ("skip", "xfail") else node
        return [meaning(spoken, *guards, *constants)]

    def _what(self, node: ast.AST, function: Function | None) -> str | None:
        hook = function.name if function and function.name.startswith("pytest_") else ""
        everywhere = function is None or reaches_every_test(function)
        if isinstance(node, ast.Call | ast.Attribute):
            name = self.module.dotted(node)
            last = name.rpartition(".")[2]
            if (
                last in SKIP_CALLS | {"flaky"}
                and name.startswith(("pytest.", "unittest."))
                and (function or "mark." not in name)
            ):
                return "skips tests"
        if isinstance(node, ast.Call):
            return self._of_call(node, hook, everywhere)
        if (
            isinstance(node, ast.Return)
            and hook in DECIDING_HOOKS
            and node.value
            and meaning(node.value) not in ("None", "False")
        ):
            return "decides what is collected or run"
        if hook.startswith(("pytest_runtest", "pytest_pyfunc")) and swallows(node):
            return "swallows failures"
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Delete):
            targets = node.targets if isinstance(node, ast.Assign | ast.Delete) else [node.target]
            return next(filter(None, (self._of_assignment(one, node, hook, everywhere) for one in targets)), None)
        return None

    def _of_call(self, call: ast.Call, hook: str, everywhere: bool) -> str | None:
        name, last = self.module.dotted(call), called(call)
        if name.startswith("collect_ignore") or (hook and name.endswith(("items.remove", "items.pop", "items.clear"))):
            return "drops tests"
        if hook and last == "add_marker" and isinstance(given := next(iter(call.args), None), ast.Constant):
            return "skips tests" if given.value in SKIP_CALLS else None
        if (
            (hook and last == "force_result")
            or (everywhere and name in ENDINGS and hook != "")
            or (everywhere and name == "os._exit")
        ):
            return "rewrites results"
        if everywhere and last in ("setattr", "patch", "object") and call.args:
            target = call.args[0]
            return self._patches(str(target.value) if isinstance(target, ast.Constant) else self.module.dotted(target))
        return None

    def _of_assignment(self, target: ast.expr, statement: ast.stmt, hook: str, everywhere: bool) -> str | None:
        if isinstance(target, ast.Name):
            return (
                "drops tests"
                if target.id.startswith("collect_ignore") and meaning(getattr(statement, "value", None)) != "List( )"
                else None
            )
        if isinstance(target, ast.Subscript):
            name = self.module.dotted(target.value)
            reorders = called(getattr(statement, "value", statement)) in ("sorted", "reversed")
            if name == "sys.modules" and everywhere and isinstance(target.slice, ast.Constant):
                return self._patches(str(target.slice.value))
            return "drops tests" if hook and name.endswith("items") and not reorders else None
        if not isinstance(target, ast.Attribute):
            return None
        if hook and target.attr in RESULTS | SELECTION | {"items"}:
            return "rewrites results" if target.attr in RESULTS else "drops tests"
        return self._patches(self.module.dotted(target.value)) if everywhere and self._is_imported(target) else None

    def _is_imported(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        return isinstance(node, ast.Name) and node.id in self.module.imports

    def _patches(self, dotted: str) -> str | None:
        """Patching the clock or the network for every test is ordinary. Patching the product, or the runner, is not."""
        root, tree = dotted.partition(".")[0], self.base.tree
        places = (folder + root for folder in ("", "src/", "lib/"))
        ours = (
            root and "test" not in root and any(tree.has_folder(place) or tree.entry(place + ".py") for place in places)
        )
        return f"patches {dotted} for every test" if ours or root in ("pytest", "_pytest", "unittest") else None
