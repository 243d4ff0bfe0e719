"""The text behind each name of a file, from which a change's reach is worked out without parsing a function."""

from __future__ import annotations

import ast
import re
from collections import Counter

from freezegate.errors import Invalid
from freezegate.languages.model import EVERY_TEST
from freezegate.languages.python.collect import tests_of
from freezegate.languages.python.conventions import FOR_THE_FILE
from freezegate.languages.python.fixtures import CONFTEST, Fixtures
from freezegate.languages.python.module import Module
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.scopes import Function, Scope, outside_functions
from freezegate.languages.python.survey import heading_of, is_fixture, is_test, statements
from freezegate.text import words

NOT_EXPORTED = "-*"  # marks a name that `import *` leaves out
STEPS = ("given", "when", "then", "step")  # of pytest-bdd and behave


def definitions(module: Module, modules: Modules, fixtures: Fixtures) -> dict[str, str]:
    """Under EVERY_TEST stands what bears on tests that do not name it. A conftest's hooks are judged apart."""
    found = {name: [origin] for name, origin in module.imports.items() if not origin.startswith("__future__")}
    is_conftest = module.path.endswith(CONFTEST)
    everywhere = [] if is_conftest else [*module.star_imports, *sorted(FOR_THE_FILE)]
    lines: dict[str, int] = {}
    for node, names, text, acts, effects in statements(module, module.top):
        for name in names:
            if name in lines and not isinstance(module.top.names.get(name), Function):
                found[name] += module.source.lines[lines[name] : node.lineno]  # these meet the earlier value
            found.setdefault(name, []).append(text)
            lines[name] = node.lineno
        if not is_conftest:
            everywhere += [text, *effects] if acts else effects
    for name, origin in module.rebound_imports:
        found.setdefault(name, []).append(origin)
    for name, texts in found.items():
        if not module.exports(name):
            texts.append(NOT_EXPORTED)
    plugins = fixtures.plugins(module) if is_conftest else []
    for fixture in (one for file in (*plugins, module) for one in fixtures.defined_in(file.top)):
        texts = everywhere if fixture.is_autouse else found.setdefault(fixture.name, [])
        texts.append(f"{fixture.name} {fixture.function.name}")
    everywhere += (text for file in (*plugins, module) for text in fixtures.opaque_in(file))
    for scope in module.scopes.values():
        _add_tests(scope, modules, found)
    return {name: "\n".join(texts) for name, texts in (found | {EVERY_TEST: everywhere}).items() if texts}


def _add_tests(scope: Scope, modules: Modules, found: dict[str, list[str]]) -> None:
    """A class's tests stand apart from it, but one that hides an inherited test changes the class."""
    assert scope.node
    inherited = {name for base in modules.lineage(scope)[1:] if isinstance(base, Scope) for name in base.names}
    for name, function in scope.names.items():
        if isinstance(function, Function) and is_test(function.stub, scope):
            found.setdefault(name, []).append(function.written)
            if name in inherited:
                found.setdefault(scope.node.name, []).append(name)


def uncalled_tests(module: Module, modules: Modules) -> set[str]:
    """The tests that run from this file and that no other code of it names, so that nothing depends on them."""
    if not modules.layout.holds_tests(module.path):
        return set()
    written = [one for one in module.functions.values() if is_test(one.stub, one.owner)]
    if module.scopes:  # a class may be only a base for those of other files
        run = {test.function for test in tests_of(module, modules).values()}
        written = [one for one in written if one in run]
    named = Counter(re.findall(r"test\w*", module.source.text))
    return {name for name, times in Counter(one.name for one in written).items() if named[name] <= times}


def exported(stale: set[str], module: Module, after: Module | None, modules: Modules) -> set[str]:
    """Those of a file's stale names that another file could be using. It reaches a method through its class."""
    if modules.layout.holds_tests(module.path):
        passed_on = (name for name in stale & module.imports.keys() if modules.is_from_the_test_side(module, name))
        found = {name for name in stale & module.top.names.keys() if not _is_only_a_test(module, name)}.union(passed_on)
    elif module.path.endswith(CONFTEST) or "autouse" in module.source.text:
        found = set(stale)
    else:
        found = stale - {EVERY_TEST}
    now = {one.full_name: one.written for one in after.functions.values()} if after and module.scopes else {}
    for function in module.functions.values():
        if function.owner.node and function.name in stale and is_test(function.stub, function.owner):
            only_grew = f"{now.get(function.full_name)}\n".startswith(function.written + "\n")
            if not only_grew or words(function.written) & stale != {function.name}:
                found |= {function.name, function.owner.node.name}
    return found


def _is_only_a_test(module: Module, name: str) -> bool:
    """One that gives another file nothing, so that its own comparison covers whoever calls it."""
    function = module.top.names[name]
    if not isinstance(function, Function) or not is_test(function.stub, module.top):
        return False
    if "return" not in function.text and "yield" not in function.text:
        return True
    try:
        nodes = outside_functions(function.node.body)
    except Invalid:
        return False
    return not any(isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) and node.value for node in nodes)


def for_the_runner(module: Module, name: str) -> str | None:
    """What a runner reads of a definition, and no caller: its marks, its fixtures, and whether a star takes it.

    None if that cannot be told.
    """
    found = module.top.names.get(name)
    if found is None and name not in module.imports:
        return None
    scopes = [one for one in module.scopes.values() if one is found or _is_inside(one.outer, found)]
    read = [*map(heading_of, scopes), "" if module.exports(name) else NOT_EXPORTED]
    for function in module.functions.values():
        if function is found or function.owner in scopes:
            if "getfixturevalue" in function.text:
                return None
            read.append(function.decorators)
            if any(map(is_fixture, function.stub.decorator_list)) or is_test(function.stub, function.owner):
                read += (one.arg for one in ast.walk(function.node.args) if isinstance(one, ast.arg))
    return " ".join(filter(None, read))


def _is_inside(scope: Scope | None, outer: object) -> bool:
    return scope is not None and (scope is outer or _is_inside(scope.outer, outer))


def made_tests(module: Module, stale: set[str]) -> list[str]:
    """`test_three = make(3)`, also in a class. In a file with no written test, whatever it does makes them."""
    found = []
    for scope in (module.top, *module.scopes.values()):
        for name, value in scope.names.items():
            owner = scope.node.name if scope.node else name
            if isinstance(value, ast.Call) and name.startswith("test") and owner in stale:
                found.append(f"{owner}::{name}" if scope.node else name)
    if EVERY_TEST in stale and not any(is_test(one.stub, one.owner) for one in module.functions.values()):
        found.append(EVERY_TEST)
    return found


def is_a_step(module: Module, name: str) -> bool:
    function = module.top.names.get(name)
    marks = map(module.dotted, function.stub.decorator_list) if isinstance(function, Function) else ()
    has_steps = "pytest_bdd" in module.source.text or "behave" in module.source.text
    return has_steps and any(mark.rpartition(".")[2].lower() in STEPS for mark in marks)
