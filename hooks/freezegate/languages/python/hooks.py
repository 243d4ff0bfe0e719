"""What a conftest, a plugin or a shared helper does around tests, and the short list of such acts that are harmless."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from freezegate.hints import NamedTuple
from freezegate.languages.expansion import loops, shown
from freezegate.languages.expansion.statements import Expansion
from freezegate.languages.expansion.trace import CHECK, EFFECT, Step, Trace
from freezegate.languages.expansion.values import (
    NONE,
    Value,
    callee_of,
    is_operator,
    operator,
    owner_of,
    shapes_within,
    within,
)
from freezegate.languages.model import CHANGING
from freezegate.languages.python.conventions import FILE_SET_UP, FILE_TEARDOWN, FOR_ITS_FOLDER, IGNORED, PLUGINS
from freezegate.languages.python.fixtures import CONFTEST
from freezegate.languages.python.folders import folder_of
from freezegate.languages.python.language import Python
from freezegate.languages.python.marks import USUAL_EXAMPLES
from freezegate.languages.python.natures import nature
from freezegate.languages.python.scopes import Function
from freezegate.languages.python.settings import DEFAULTS
from freezegate.text import words

OPTIONS = {"addoption", "addini"}  # a new one is harmless, but an old one's default may decide what runs
ONLY_TELL = {
    *("print", "write", "write_line", "write_sep", "section", "line", "getgroup", "getoption", "getini"),
    *("register_assert_rewrite", "getLogger", "setLevel", "basicConfig", "debug", "info", *OPTIONS),
}
TELL_BY_THEIR_RESULT = ("pytest_report_header", "pytest_assertrepr_compare")
MUTES = re.compile(r"__skip__|mark\.(skip|xfail|flaky)|'(skip|xfail)'")  # pytest.mark.skip, "xfail"
DECIDING = (*FOR_ITS_FOLDER, "pytest_collect", "pytest_runtest", "pytest_session", "pytest_config")
PYTESTS_OWN = {*DEFAULTS, "testpaths", "addopts", "usefixtures", "filterwarnings", "xfail_strict"}  # settings


class Act(NamedTuple):
    where: str
    value: Value
    may_come: bool  # without a reviewer
    may_go: bool

    def __str__(self) -> str:
        return f"{self.where}: {shown.value(self.value)}"


class Hooks:
    def __init__(self, path: str, side: Python, base: Python) -> None:
        """Raises Invalid."""
        self._path = path
        self._side = side
        self._base = base
        self._module = side.reader.parts(path).module
        self._expansion = Expansion(side.reader)
        self._space = side.reader.space(self._expansion, self._module.top)
        self._is_conftest = path.rpartition("/")[2] == CONFTEST
        self._is_a_package = path.endswith("/__init__.py")  # which is loaded, and set up, before the tests in it
        folder = folder_of(path)
        is_in_a_new_folder = bool(folder) and not base.layout.tree.has_folder(folder[:-1])
        self._serves_new_tests = is_in_a_new_folder and (self._is_conftest or self._is_a_package)

    def acts(self) -> Iterator[Act]:
        is_loaded = self._is_conftest or (self._is_a_package and not self._serves_new_tests)
        if is_loaded or (self._space.scope.acting and self._base.users.of([self._path])):
            yield from self._on_import()
        for name, parts in self._space.scope.parts_of.items():
            if name == PLUGINS or name in IGNORED:
                yield from self._listed(name)
            elif self._is_a_hook(name, " ".join(part.text for part in parts)):
                yield from self._of_hook(name)
        yield from self._of_a_plugins_fixtures()

    def _of_a_plugins_fixtures(self) -> Iterator[Act]:
        """The autouse ones, unless a conftest lists the plugin, so that they are judged with the tests."""
        fixtures = self._side.fixtures
        autouse = [] if self._is_conftest else [one for one in fixtures.defined_in(self._module.top) if one.is_autouse]
        if not autouse or self._module in fixtures.shared_files(folder_of(self._path)):
            return
        if self._side.users.is_a_plugin(self._path):
            for fixture in autouse:
                code = self._side.reader.closure(self._expansion, fixture.function).as_value()
                yield Act(fixture.name, self._expansion.term(code), may_come=False, may_go=False)

    def _is_a_hook(self, name: str, text: str) -> bool:
        if self._serves_new_tests and name.startswith(FOR_ITS_FOLDER):
            return False
        if self._is_a_package and name in (*FILE_SET_UP, *FILE_TEARDOWN):
            return not self._serves_new_tests
        is_a_module = name in self._module.imports and "." not in self._module.imports[name]
        is_code = self._is_conftest or "def" in words(text) or name.startswith(DECIDING)
        return name.startswith("pytest_") and is_code and not is_a_module

    def _on_import(self) -> Iterator[Act]:
        """Of a helper, what it does to its own objects is part of the tests that use them."""
        expansion = self._expansion
        for part in self._space.scope.acting:
            expansion.run_part(self._space, part, for_its_effect=True)
        for step in list(expansion.on_import):
            if step.kind == EFFECT and step.is_own and (step.is_ambient or self._is_conftest):
                is_harmless = self._is_harmless(step.value)
                yield Act("on import", _whole(step), is_harmless, is_harmless or "sys.path." in callee_of(step.value))
        if not self._serves_new_tests:
            for mute in expansion.trace.mutes:
                yield Act("on import", operator("skips if", *mute), may_come=False, may_go=True)

    def _listed(self, name: str) -> Iterator[Act]:
        listed = self._expansion.member(self._space, name) or NONE
        if listed.kind == "constant" or not listed.parts:
            entries: list[tuple[Value, tuple[Value, ...]]] = [(listed, ())] if listed.held else []
        else:
            entries = loops.items(listed)
        changes = (step for step in self._expansion.on_import if step.kind == EFFECT)
        entries += ((step.value, step.guards) for step in changes if listed in within([step.value]))
        for entry, guards in entries:
            text = entry.held if isinstance(entry.held, str) else ""
            if name == PLUGINS:
                is_harmless = text == "pytester" or (bool(text) and self._only_offers_fixtures(text))
            else:
                is_known = self._is_conftest and bool(text)  # another file's list is for whichever conftest imports it
                is_harmless = self._serves_new_tests or (is_known and not self._hides_a_test(text))
            value = operator("if only", entry, *guards) if guards else entry
            yield Act(name, value, is_harmless, is_harmless or name != PLUGINS)

    def _only_offers_fixtures(self, plugin: str) -> bool:
        """Those that every test uses are judged with the tests."""
        path = self._side.modules.test_side_file(self._path, plugin)
        module = self._side.modules.readable(path) if path else None
        return bool(module and self._is_conftest and not any(one.startswith("pytest_") for one in module.top.names))

    def _hides_a_test(self, entry: str) -> bool:
        pattern, layout = posixpath.normpath(folder_of(self._path) + entry), self._base.layout
        paths = (
            path for path in layout.tree.files() if fnmatchcase(path, pattern) or fnmatchcase(path, pattern + "/*")
        )
        return any(layout.holds_tests(path) or layout.shows_examples(path) for path in paths)

    def _of_hook(self, name: str) -> Iterator[Act]:
        expansion, function = self._expansion, self._module.top.names.get(name)
        if not isinstance(function, Function) or function.guards or not self._is_plain(function):
            yield Act(name, expansion.term(expansion.member(self._space, name) or NONE), may_come=False, may_go=False)
            return
        closure = self._side.reader.closure(expansion, function)
        trace = expansion.trace = Trace(is_quoted=True)
        given = {one.name: Value("given", one.name) for one in closure.function.code().parameters}
        result = expansion.term(expansion.run(closure, given))
        trace.settle([result])
        for step in trace.steps:
            if step.kind == CHECK:
                yield Act(name, _whole(step), may_come=False, may_go=False)
            elif step.kind == EFFECT and (step.guards or not is_operator(step.value, "yield")):
                yield self._act_of_a_hook(name, step)
        is_passed_on = is_operator(result, "yield") or result.label in ("None", "False")
        if not is_passed_on and name not in TELL_BY_THEIR_RESULT:
            yield Act(name, operator("return", result), may_come=False, may_go=False)

    def _is_plain(self, function: Function) -> bool:
        marks = map(self._module.dotted, function.stub.decorator_list)
        return all(mark == "pytest.hookimpl" for mark in marks) and "specname" not in function.decorators

    def _act_of_a_hook(self, name: str, step: Step) -> Act:
        is_harmless = self._is_harmless(step.value)
        labels = (str(one.label) for one in shapes_within([step.value]).values() if not one.parts)
        may_go = any(map(MUTES.search, labels)) or (is_harmless and _ending(step.value) not in OPTIONS)
        is_local = not step.is_ambient or _ending(step.value) == "add_marker"
        is_for_new_tests = is_local and any(map(self._picks_only_new_tests, step.guards))
        return Act(name, _whole(step), is_harmless or is_for_new_tests, may_go)

    def _picks_only_new_tests(self, guard: Value) -> bool:
        """`"net" in item.keywords`, where no test of the target has that word."""
        if is_operator(guard, "in") and guard.parts[1].label in ("keywords", "fixturenames"):
            word = guard.parts[0].held
        else:
            word = guard.parts[-1].held if _ending(guard) == "get_closest_marker" else None
        if not isinstance(word, str) or not word.isidentifier():
            return False
        layout = self._base.layout
        holders = [*layout.tree.search([word], ["*.py"]), *(path for path in layout.tree.files() if word in path)]
        return not any(map(layout.is_test_side, holders))

    def _is_harmless(self, value: Value) -> bool:
        name = _ending(value)
        if any(map(_has_an_effect, shapes_within(value.parts).values())):
            return False
        if name == "addini":
            return PYTESTS_OWN.isdisjoint(one.held for one in value.parts[1:2] if one.kind == "constant")
        if name == "addinivalue_line":
            return [one.held for one in value.parts[1:2]] == ["markers"]
        if name in ("register_profile", "load_profile"):
            return self._keeps_the_examples(value)
        if is_operator(value, "="):
            return _reorders(*value.parts)
        return name in ONLY_TELL or (name in ("sort", "reverse") and owner_of(value.parts[0]).kind == "given")

    def _keeps_the_examples(self, call: Value) -> bool:
        """Making a Hypothesis profile that leaves their number alone, or loading one that tries no fewer than usual."""
        if _ending(call) == "register_profile":
            return bool(_examples(call) == USUAL_EXAMPLES.held)
        profiles = [step.value for step in self._expansion.on_import if _ending(step.value) == "register_profile"]
        name = call.parts[-1]
        chosen = [one for one in profiles if name.kind != "constant" or one.parts[1].shape == name.shape]
        return bool(chosen) and all(_examples(one) == USUAL_EXAMPLES.held for one in chosen)


def _examples(profile: Value) -> object:
    settings = {one.label: one.parts[0] for one in shapes_within([profile]).values() if one.kind == "keyword"}
    return None if settings.keys() & {"phases", "parent"} else settings.get("max_examples", USUAL_EXAMPLES).held


def _has_an_effect(value: Value) -> bool:
    """A function that other code will call, such as the key of a sort."""
    inside = shapes_within([value]).values() if value.kind == "function" else ()
    return any(is_operator(one, "when") or nature(callee_of(one)) in CHANGING for one in inside)


def _reorders(place: Value, given: Value) -> bool:
    """`items[:] = sorted(items)`."""
    is_whole = place.kind == "index" and [one.label for one in place.parts[1].parts] == ["None"] * 3
    return is_whole and callee_of(given) in ("sorted", "reversed") and given.parts[1] is place.parts[0]


def _ending(value: Value) -> str:
    return callee_of(value).rpartition(".")[2]


def _whole(step: Step) -> Value:
    value = operator(step.claim.relation, step.value, step.claim.expected) if step.kind == CHECK else step.value
    around = (*step.guards, *step.contexts)
    return operator("if only", value, *around) if around else value
