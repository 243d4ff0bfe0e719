"""The skips, xfails and reruns that bear on a test, however they are spelled."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from freezegate.change.snapshot import Snapshot
from freezegate.languages.python.meaning import meaning
from freezegate.languages.python.module import Module
from freezegate.languages.python.scopes import Function, Scope
from freezegate.weakening.assertions import swallows
from freezegate.weakening.syntax import argument, called, resolved, truth
from freezegate.weakening.version import Version

SKIPS = re.compile(r"(?i)skip|xfail|expectedFailure")
RERUNS = re.compile(r"(?i)flaky|rerun|retry")
SKIP_CALLS = {"skip", "skipif", "xfail", "importorskip", "skipTest", "SkipTest", "Skipped"}
ENDS_THE_RUN = {"pytest.exit", "os._exit"}
RUNS_FIRST = re.compile(r"(?i)(async)?set_?up(_?(method|function|class|module))?")


class Mute(NamedTuple):
    rerun: bool  # else a skip or an xfail
    when: frozenset[str]  # the conditions, of which any one mutes; empty for always
    node: ast.AST

    def covers(self, other: Mute) -> bool:
        """Whether this one already muted the test whenever the other does."""
        return self.rerun == other.rerun and (not self.when or (bool(other.when) and other.when <= self.when))


def mutes(test: Version) -> list[Mute]:
    own = [*_of_marks(test.function.stub.decorator_list, test.module, test.snapshot), *_of_guards(test.function.guards)]
    for value in (test.function, *test.uses.values()):
        if isinstance(value, Function):
            own += _of_function(value, test.module)
    return own + shared_mutes(test)


def of_shared_fixtures(test: Version, names: set[str]) -> list[Mute]:
    """The skips in those of the named fixtures that a conftest above the test defines."""
    folders = test.module.path.split("/")[:-1]
    paths = ("/".join([*folders[:end], "conftest.py"]) for end in range(len(folders) + 1))
    conftests = [module for path in paths if names and (module := test.snapshot.readable_module(path))]
    fixtures = ((module.top.names.get(name), module) for module in conftests for name in sorted(names))
    return [mute for one, module in fixtures if isinstance(one, Function) for mute in _of_function(one, module)]


def shared_mutes(test: Version) -> list[Mute]:
    return [mute for scope in test.scopes for mute in _of_scope(scope, test.module, test.snapshot)]


def marks(test: Version) -> list[ast.expr]:
    return [
        *test.function.stub.decorator_list,
        *(mark for scope in test.scopes for mark in _scope_marks(scope, test.module)),
    ]


def is_muting_mark(mark: ast.expr, module: Module, snapshot: Snapshot) -> bool:
    return any(_of_marks([mark], module, snapshot))


@cache
def _of_scope(scope: Scope, module: Module, snapshot: Snapshot) -> list[Mute]:
    found = [*_of_marks(_scope_marks(scope, module), module, snapshot), *_of_guards(scope.guards)]
    for statement in scope.statements:
        if _skip_words(module).search(module.written(statement)):
            found += (mute for mute in _of_code(statement, module, ()) if "mark." not in module.dotted(mute.node))
    for name, value in scope.names.items():
        if isinstance(value, Function) and (RUNS_FIRST.fullmatch(name) or "autouse" in value.decorators):
            found += _of_function(value, module)
    return found


@cache
def _scope_marks(scope: Scope, module: Module) -> list[ast.expr]:
    """A class's decorators, and whatever is assigned or added to `pytestmark`."""
    found = list(scope.node.decorator_list) if scope.node else []
    for statement in scope.statements if "pytestmark" in module.source.text else ():
        for node in ast.walk(statement) if "pytestmark" in module.written(statement) else ():
            if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) and node.value:
                found += getattr(node.value, "elts", [node.value])
            elif isinstance(node, ast.Call) and "pytestmark" in meaning(node.func):
                found += node.args
    return found


def _of_marks(given: list[ast.expr], module: Module, snapshot: Snapshot, *, follow: bool = True) -> Iterator[Mute]:
    for written in given:
        mark = resolved(written, module)
        name = module.dotted(mark)
        last = name.rpartition(".")[2]
        if name.startswith("pytest.mark.") and last not in SKIP_CALLS and not RERUNS.search(last):
            continue  # the project's own marker: `deselected` judges those
        if SKIPS.search(last) or RERUNS.search(last):
            condition = argument(mark, "condition", 0) if isinstance(mark, ast.Call) and last != "skip" else None
            if last == "skipUnless" and condition:
                condition = ast.UnaryOp(ast.Not(), condition)
            if not name.startswith(("pytest.", "unittest.")) and not RERUNS.search(last):
                condition = mark
            if condition is None or truth(resolved(condition, module)) is not False:
                yield Mute(bool(RERUNS.search(last)), _alternatives(condition, module), written)
        elif isinstance(wrapper := module.top.names.get(name), Function):
            if _of_function(wrapper, module) or any(map(swallows, ast.walk(wrapper.node))):
                yield Mute(False, frozenset({name}), written)
        elif follow and (home := _home_of(name, module, snapshot)):
            yield from (
                mute._replace(node=written) for mute in _of_marks([ast.Name(last)], home, snapshot, follow=False)
            )


def _home_of(name: str, module: Module, snapshot: Snapshot) -> Module | None:
    """The test helper file that a decorator is imported from."""
    stem = name.lstrip(".").rpartition(".")[0].replace("/", "").replace(".", "/")
    folders = module.path.split("/")[:-1]
    for end in range(len(folders), -1, -1) if stem else ():
        for ending in (".py", "/__init__.py"):
            path = "/".join([*folders[:end], stem + ending])
            if "test" in path and snapshot.tree.entry(path):
                return snapshot.readable_module(path)
    return None


def _of_guards(guards: tuple[ast.expr, ...]) -> list[Mute]:
    """A definition under `if` exists only sometimes."""
    return [Mute(False, frozenset({meaning(guard)}), guard) for guard in guards if not truth(guard)]


@cache
def _skip_words(module: Module) -> re.Pattern[str]:
    """What a function's text must hold for it to skip: the usual words, or this file's aliases for them."""
    aliases = [name for name, origin in module.imports.items() if SKIPS.search(origin)]
    aliases += [
        n for n, value in module.top.names.items() if isinstance(value, ast.Attribute) and SKIPS.search(value.attr)
    ]
    return re.compile(
        "|".join([r"skip|Skip|xfail|exit\(", *(name for name in aliases if name.lower() not in SKIP_CALLS)])
    )


@cache
def _of_function(function: Function, module: Module) -> list[Mute]:
    if not _skip_words(module).search(function.text):
        return []
    seen_inside = module.with_imports_of(function)
    return [mute for statement in function.node.body for mute in _of_code(statement, seen_inside, ())]


def _of_code(node: ast.AST, module: Module, guards: tuple[ast.expr, ...]) -> Iterator[Mute]:
    if isinstance(node, ast.Call | ast.Raise):
        spelled = node.exc if isinstance(node, ast.Raise) and node.exc else node
        name = module.dotted(spelled)
        skips = name.rpartition(".")[2] in SKIP_CALLS and re.match(r"self\.skipTest|\w+$|.*test", name)
        if skips or name in ENDS_THE_RUN:
            needs = spelled.args[:1] if isinstance(spelled, ast.Call) and called(spelled) == "importorskip" else []
            conditions = [*guards, *needs]
            when = (
                _alternatives(conditions[0], module)
                if len(conditions) == 1 and not needs
                else frozenset(filter(None, [meaning(*conditions)]))
            )
            yield Mute(False, when, spelled)
            return
    for field, value in ast.iter_fields(node):
        inner = guards
        if isinstance(node, ast.If) and field != "test":
            inner = (*guards, node.test if field == "body" else ast.UnaryOp(ast.Not(), node.test))
        elif isinstance(node, ast.ExceptHandler):
            inner = (*guards, node.type or ast.Name("BaseException"))
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                yield from _of_code(child, module, inner)


def _alternatives(condition: ast.expr | None, module: Module) -> frozenset[str]:
    condition = condition and resolved(condition, module)
    if condition is None or truth(condition):
        return frozenset()
    either = isinstance(condition, ast.BoolOp) and isinstance(condition.op, ast.Or)
    return frozenset(meaning(resolved(part, module)) for part in (condition.values if either else [condition]))  # type: ignore[attr-defined]
