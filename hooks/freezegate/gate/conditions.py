"""Whether the tests or the harness say that a Python test may be skipped or left out, and which names decide that."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.expansion.trace import Run, Step
from freezegate.languages.expansion.values import Value, is_operator, shapes_within
from freezegate.languages.python.collect import Test
from freezegate.languages.python.conventions import IGNORED
from freezegate.languages.python.dependencies import DOTTED
from freezegate.languages.python.scopes import Function, Scope
from freezegate.text import words
from freezegate.weakening.harness import deadline
from freezegate.weakening.harness.ways.project import project_of
from freezegate.weakening.place import Place

SPEAKS_OF_SKIPPING = re.compile(r"(?i)skip|xfail|expected_?fail")
NEVER_SKIP = ("pytest.mark.parametrize", "hypothesis.", "unittest.mock.", "mock.")  # decorators
IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}
DROPS_TESTS = (*IGNORED, "pytest_ignore_collect", "pytest_collection_modifyitems", "pytest_runtest_setup")

Condition = set[str]  # the dotted names that it reads, as the test's file would import them; it may read none


def to_skip(side: Snapshot, test: Test) -> Condition | None:
    """A plugin may skip by any marker, and so may a decorator that is written elsewhere. Raises Invalid."""
    cases = side.python.runs(test)
    muting = _muting(test, cases)
    decorators = {name for name in _decorators(side, test) if not name.startswith(NEVER_SKIP)}
    says_so = any(SPEAKS_OF_SKIPPING.search(text) for _, text in side.python.sources_of(test))
    hooks = _singling_out(side, test, muting)
    if says_so or decorators or hooks or any(case.labels for case in cases):
        return muting | decorators | hooks
    return None


def to_be_left_out(side: Snapshot, test: Test) -> Condition | None:
    """By pytest's settings, a marker that some command deselects, a conftest, or an `if` around it. Raises Invalid."""
    cases = side.python.runs(test)
    labels = frozenset(label for case in cases for label in case.labels)
    guards = [guard for one in _definitions(test) for guard in one.guards]
    hooks = _singling_out(side, test, _muting(test, cases))
    picker = project_of(side).plain_pytest("").picker
    is_picked = picker.picks(Place(test.id, labels, test.is_unittest))
    if guards or hooks or not is_picked or (labels and labels & _deselecting_words(side)):
        return hooks | {test.module.dotted(node) for guard in guards for node in _uses(guard)}
    return None


def _muting(test: Test, cases: list[Run]) -> set[str]:
    """What decides whether a step counts. Where an error leads to the skip, that is what was tried."""
    first: dict[Value, Step] = {}
    for step in (step for case in cases for step in case.steps):
        for value in (value for mute in step.mutes for value in mute):
            first.setdefault(value, step)
    found: set[str] = set()
    for value, step in first.items():
        if value.kind == "caught" and _names_in(value) & IMPORT_ERRORS:
            always = {name for _, name, _ in test.module.top.imports}
            found |= {origin for name, origin in test.module.imports.items() if name not in always}
            found |= test.module.dotted_imports
        elif value.kind == "caught":
            found |= _names_in(step.value)
        elif value.kind != "expected" and not is_operator(value, "fails"):  # those are `pytest.raises`
            found |= _names_in(value)
    return found


def _names_in(value: Value) -> set[str]:
    """Strings name things too, as in `importorskip("shop.gpu")` and `hasattr(shop, "gpu")`."""
    parts = list(shapes_within([value]).values())
    outside = {str(one.label) for one in parts if one.kind == "outside"}
    strings = {name for one in parts if isinstance(one.held, str) for name in re.findall(DOTTED, one.held)}
    return outside | strings | {f"{owner}.{name}" for owner in outside for name in strings}


def _uses(node: ast.AST) -> Iterator[ast.AST]:
    """`a.b` and `c` of `a.b > f(c)`, with `f`."""
    if isinstance(node, ast.Name | ast.Attribute):
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from _uses(child)


def _definitions(test: Test) -> list[Function | Scope]:
    return [*test.scopes, test.function]


def _decorators(side: Snapshot, test: Test) -> Iterator[str]:
    for one in _definitions(test):
        node, module = one.stub if isinstance(one, Function) else one.node, side.modules.get(one.source.path)
        if node and module:
            yield from map(module.dotted, node.decorator_list)


def _singling_out(side: Snapshot, test: Test, muting: set[str]) -> set[str]:
    """The conftests' ways to drop a test, if one names this test, its file or one of its markers."""
    is_named = any(not watcher.startswith(("pytest_", *IGNORED)) for watcher in side.python.watchers(test))
    if not is_named and not any(name.startswith("pytest.mark.") for name in muting):
        return set()
    levels = range(1, test.module.path.count("/") + 2)
    return {f"{'.' * level}conftest.{name}" for level in levels for name in DROPS_TESTS}


@lru_cache(maxsize=2)
def _deselecting_words(side: Snapshot) -> set[str]:
    """Those of each `-m "not ..."` that a recipe, one of the gate's commands or the environment gives."""
    project, gate = project_of(side), side.policy.gate
    texts = [gate.get("property", ""), gate.get("fixture", ""), os.environ.get("PYTEST_ADDOPTS", "")]
    with suppress(deadline.Overdue), deadline.limited(side.tree.repo):
        for run in (run for way in project.ways().values() for run in way.runs):
            with suppress(Invalid):
                texts.append(project.reading(run).expressions["-m"])
    return {word for text in texts for word in words(text.partition("not ")[2])}
