"""Which tests a patch's test side could affect. Whatever is in doubt runs."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator
from importlib.util import decode_source

from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.hints import NamedTuple
from freezegate.languages.python.folders import folder_of
from freezegate.text import raw, words
from freezegate.weakening import leaks
from freezegate.weakening.data.files import content
from freezegate.weakening.harness.files import syntax

# For each file to run, the tests in it that are left out, such as `TestCart::test_total`. None is the whole suite.
Scope = dict[str, list[str]] | None
Function = ast.FunctionDef | ast.AsyncFunctionDef


class Parts(NamedTuple):
    tests: dict[str, tuple[str, Function]]  # with its text
    rest: list[str]
    variables: set[str]
    additions: list[Function]


def scope_of(change: Change, paths: list[str]) -> Scope:
    """Empty if the patch only adds tests."""
    are_python_tests = all(path in change.test_files and path.endswith(".py") for path in paths)
    if not are_python_tests or any(leaks.findings(change, paths)):
        return None
    if any("pytest_plugins" in content(side, path) for path in paths for side in (change.base, change.head)):
        return None
    scope: dict[str, list[str]] = {}
    grown: dict[str, list[str]] = {}
    for path in paths:
        same, is_all = _untouched(change, path)
        (grown if is_all else scope)[path] = same
    pending = list(scope)
    while pending:
        users = change.base.python.users.of(pending)
        if not all(map(change.base.layout.holds_tests, users)):
            return None
        pending = [user for user in users if scope.get(user) != []]
        scope |= {user: [] for user in users}
    return grown | scope if scope else {}  # a test may have moved into a file that only grew


def _untouched(change: Change, path: str) -> tuple[list[str], bool]:
    """The target's tests in this file that the rest of its edits cannot reach, and whether that is all of them."""
    if not change.base.tree.entry(path):
        return [], True
    try:
        before, after = (decode_source(raw(content(side, path))) for side in (change.base, change.head))
        old = _parts(change.base, path, before)
        new = _parts(change.head, path, after, known=words(before))
    except (Invalid, SyntaxError, ValueError, LookupError):
        return [], False
    same = [name for name, (text, _) in old.tests.items() if name in new.tests and new.tests[name][0] == text]
    edited = [node for parts in (old, new) for name, (_, node) in parts.tests.items() if name not in same]
    edited += new.additions
    is_in_order = same == [name for name in new.tests if name in same]
    if old.rest != new.rest or not is_in_order or not all(_keeps_to_itself(node, new.variables) for node in edited):
        return [], False
    return same, len(same) == len(old.tests)


def _parts(side: Snapshot, path: str, text: str, known: set[str] | None = None) -> Parts:
    """A function counts as a test only if nothing else in the file has its name, so it replaces and serves none.

    Imports and definitions whose names are not `known` are left out of the rest, since no old test can use them.
    """
    lines = text.split("\n")
    module = syntax(path, text)
    collected = side.tests_in(path)
    parts = Parts({}, [], set(), [])
    mentioned = set(re.findall(r"(?<!def )\b\w+", text))

    def read(body: list[ast.stmt], prefix: str) -> None:
        defined = Counter(node.name for node in body if isinstance(node, Function))
        for node in body:
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                parts.rest.extend(_imports(node, side, path, known))
            elif known is not None and not prefix and (added := _new_functions(node, known)):
                parts.additions.extend(added)
            elif isinstance(node, ast.ClassDef):
                parts.rest.append(f"class {node.name} {[ast.dump(one) for one in _heading(node)]}")
                read(node.body, f"{prefix}{node.name}::")
                parts.rest.append("end")
            elif (
                isinstance(node, Function)
                and f"{path}::{prefix}{node.name}" in collected
                and defined[node.name] == 1
                and node.name not in mentioned
            ):
                first = min(one.lineno for one in (node, *node.decorator_list))
                parts.tests[prefix + node.name] = "\n".join(lines[first - 1 : node.end_lineno]), node
            else:
                parts.rest.append(ast.dump(node))
                if isinstance(node, (ast.Assign, ast.AnnAssign)):
                    parts.variables.update(words(ast.unparse(node).partition("=")[0]))

    read(module.body, "")
    return parts


def _imports(node: ast.Import | ast.ImportFrom, side: Snapshot, path: str, known: set[str] | None) -> Iterator[str]:
    """One from the test side always counts: it may bring a fixture that every test uses."""
    origin = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else ""
    for alias in node.names:
        module, name = origin or alias.name, alias.asname or alias.name.partition(".")[0]
        beside = folder_of(path) + module.partition(".")[0]
        is_near = side.tree.entry(f"{beside}.py") or (folder_of(path) and side.tree.has_folder(beside))
        is_plain = not is_near and not re.search(r"^\.|test|fixture|__future__", module.removeprefix("pytest"))
        if known is None or not is_plain or not _is_fresh(name, known):
            yield f"{origin} {alias.name} {name}"


def _new_functions(node: ast.stmt, known: set[str]) -> list[Function]:
    """A new function, or the methods of a new class that has nothing else."""
    if isinstance(node, Function) and _is_fresh(node.name, known):
        return [node]
    if isinstance(node, ast.ClassDef) and _is_fresh(node.name, known) and not _heading(node):
        methods = [one for one in node.body if isinstance(one, Function)]
        return methods if len(methods) + bool(ast.get_docstring(node)) == len(node.body) else []
    return []


def _is_fresh(name: str, known: set[str]) -> bool:
    """Whether neither the old file nor a runner has a use for it."""
    return name not in known and not re.match(r"(?i)\*|__|pytest.|set_?up|tear_?down|load_tests", name)


def _heading(node: ast.ClassDef) -> list[ast.AST]:
    return [*node.decorator_list, *node.bases, *node.keywords]


def _keeps_to_itself(test: Function, variables: set[str]) -> bool:
    """Whether it leaves the file's variables alone, and its definition calls nothing but pytest's marks."""
    for node in ast.walk(test):
        name = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
        if isinstance(node, ast.Global) or name in variables or name in ("globals", "session", "__class__"):
            return False
    at_import = [node for part in (*test.decorator_list, test.args) for node in ast.walk(part)]
    called = [*test.decorator_list, *(node.func for node in at_import if isinstance(node, ast.Call))]
    is_marks = all(ast.unparse(one).startswith(("pytest.mark.", "pytest.param")) for one in called)
    return is_marks and not any(isinstance(node, ast.NamedExpr) for node in at_import)
