"""What any file of the test side can do to the tests that run after it: change something for good, or end the run.

Only code whose new lines could do that is written out, so most new tests do not load the expansion.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from freezegate.hints import TYPE_CHECKING
from freezegate.languages import model
from freezegate.languages.python.conventions import ANY_SET_UP, FILE_TEARDOWN, TEARDOWN
from freezegate.languages.python.folders import folder_of
from freezegate.languages.python.language import Python
from freezegate.languages.python.module import Module, place_of
from freezegate.languages.python.natures import nature
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.tampering import new_tampering
from freezegate.text import words

if TYPE_CHECKING:
    from freezegate.languages.python.lasting import Lasting

# a.b = 1   a["b"] += 1   a.b, c = pair   for a.b in rows   del a[0]
STORE = r"(\.\s*\w+|\])[\s)]*([,:][^=\n]{0,200})?[-+|*/]?=(?!=)|\b(for|as|del) [\w, ]*[.\[]"
ASSERTION = r"(?m)^[ \t]*assert [^;\n]*$"
BARE_CALL = r"(?m)^[ \t]*((?:\w+\.)*[a-z_]\w*)\("  # a line that starts with `shop.configure(`
CALLED = r"(?<!def )\b(\w+)[\s)]*\("  # the last word of a callee
SUSPECT_WORDS = {"global", "session", "pluginmanager", "__enter__", "exit", "_exit", "execv", "execl", "execvp"}
AROUND_TESTS = {*ANY_SET_UP, *TEARDOWN, *FILE_TEARDOWN}


def new_leak(path: str, base: Python, head: Python) -> str | None:
    """The first such statement that the file gains. Raises Invalid."""
    before, after = base.modules.readable(path), head.modules.readable(path)
    if not after:
        return None
    old_names = {*before.top.names, *before.imports} if before else set()
    found = _File(after, head, old_names).leaks(before)
    if found and before:
        had = _File(before, base, old_names).leaks(None)
        found = {place: said for place, said in found.items() if place not in had}
    return next(iter(found.values()), None) or new_tampering(before, after, base, head)


class _File:
    def __init__(self, module: Module, side: Python, old_names: set[str]) -> None:
        self._module = module
        self._side = side
        self._old_names = old_names

    def leaks(self, before: Module | None) -> dict[str, str]:
        """The places that its new code leaves changed, each with a step that does so."""
        found: dict[str, str] = {}
        if places := set(self._new_statements(before)):
            lasting = self._lasting(self._module)
            lasting.run_statements(places)
            found |= {place: lasting.said(place) for place in lasting.left}
        for function in self._new_functions(before):
            lasting = self._lasting(self._module)
            lasting.run_function(function, stays_open=self._stays_open(function))
            found |= {place: lasting.said(place) for place in lasting.left if not self._is_put_back(place, function)}
        return found

    def _new_statements(self, before: Module | None) -> Iterator[int]:
        lines = self._module.source.lines
        new = set(lines).difference(before.source.lines if before else ())
        if all(line.startswith(("def ", "from ", "import ")) or not line.strip() for line in new):
            return
        for scope in (self._module.top, *self._module.scopes.values()):
            for statement in scope.body:
                if isinstance(statement, ast.ClassDef):
                    written = list(map(ast.unparse, statement.decorator_list))
                else:
                    written = lines[statement.lineno - 1 : statement.end_lineno]
                    if statement.lineno in self._module.functions or new.isdisjoint(written):
                        continue
                if self._may_change("\n".join(written)):
                    yield place_of(statement)

    def _new_functions(self, before: Module | None) -> Iterator[Function]:
        old = {one.full_name: one.written for one in before.functions.values()} if before else {}
        for function in self._module.functions.values():
            if old.get(function.full_name) == function.written:
                continue
            had = set(old.get(function.full_name, "").split("\n"))
            if self._may_change("\n".join(line for line in function.written.split("\n") if line not in had)):
                yield function

    def _may_change(self, text: str, seen: frozenset[str] = frozenset()) -> bool:
        """By the text of some code, and of the file's functions that it calls."""
        module, modules = self._module, self._side.modules
        if not SUSPECT_WORDS.isdisjoint(words(text)) or re.search(STORE, re.sub(ASSERTION, "", text)):
            return True
        if any("import " in text or self._is_a_command(callee) for callee in re.findall(BARE_CALL, text)):
            return True
        called = {*re.findall(CALLED, text), *re.findall(r"@(\w+)", text)} - seen
        for name in called:
            if nature(f".{name}") in model.CHANGING or modules.is_from_the_test_side(module, name):
                return True
        helpers = [text for name in called for text in self._texts.get(name, ())]
        return bool(helpers) and self._may_change("\n".join(helpers), seen | called)

    @cached_property
    def _texts(self) -> dict[str, list[str]]:
        """Those of its functions, by name."""
        found: dict[str, list[str]] = {}
        for function in self._module.functions.values():
            found.setdefault(function.name, []).append(function.text)
        return found

    def _is_a_command(self, callee: str) -> bool:
        name, dot, rest = callee.partition(".")
        if name not in self._module.imports:
            return False
        from freezegate.languages.python import commands

        origin = self._module.imports[name] + dot + rest
        return commands.of(self._side.modules).sets_a_global(self._module.path, origin)

    def _stays_open(self, function: Function) -> bool:
        """Whether it is a fixture that is still set up when tests that did not ask for it run."""
        for fixture in self._side.fixtures.defined_in(function.owner):
            if fixture.function is function:
                is_for_old_tests = fixture.scope == "module" and bool(self._old_names) and not fixture.is_autouse
                return is_for_old_tests or fixture.scope not in ("function", "class", "module")
        return False

    def _is_put_back(self, place: str, function: Function) -> bool:
        """By a set-up, a teardown or a fixture around the function."""
        from freezegate.languages.python.lasting import is_among

        if self._stays_open(function):
            return False
        shared = self._side.fixtures.shared_files(folder_of(self._module.path))
        classes = (one for one in self._side.modules.lineage(function.owner) if isinstance(one, Scope))
        for scope in {*classes, self._module.top, *(module.top for module in shared)}:
            fixtures = self._side.fixtures.defined_in(scope)
            around = [one.function for one in fixtures if one.is_autouse or one.name in function.written]
            around += (one for name in AROUND_TESTS if isinstance(one := scope.names.get(name), Function))
            for other in around:
                if other is not function:
                    lasting = self._lasting(self._side.reader.parts(other.source.path).module)
                    lasting.run_function(other)
                    if is_among(place, lasting.tended):
                        return True
        return False

    def _lasting(self, module: Module) -> Lasting:
        from freezegate.languages.python.lasting import Lasting

        return Lasting(self._side.reader, module, self._old_names)
