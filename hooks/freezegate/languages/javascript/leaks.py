"""What one test or suite leaves changed for the others of its file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from freezegate.languages.javascript import forms
from freezegate.languages.javascript.forms import callee_of, chain, contains
from freezegate.languages.javascript.projects import MOCHA, PLAYWRIGHT
from freezegate.languages.javascript.survey import HOOK, SUITE, Survey
from freezegate.languages.syntax.tidy import has, tidied
from freezegate.languages.syntax.trees import Syntax, arguments, children, part, text, text_at
from freezegate.text import words

GLOBALS = {"expect", "assert", "globalThis", "global", "require", "Math", "Object", "Array", "JSON", "Number", "String"}
# The methods that patch their first argument, and those that take items from a list.
PATCHES = ("spyOn", "stub", "method", "replace", "replaceProperty", "defineProperty", "defineProperties", "assign")
CUTS = ("pop", "shift", "splice", "fill")
DECIDES = r"\bthis\.(skip|currentTest|test|retries)\b|process\.exit"  # what becomes of a test


class Leak:
    def __init__(self, node: Syntax, names: set[str], home: Syntax | None, suite: Syntax, *, is_early: bool) -> None:
        self.node = node
        self.names = names  # a test that mentions one of these feels it. With none, every test does
        self.home = home  # for the tests in this it is their own set-up
        self.suite = suite  # no test outside this feels it
        self.is_early = is_early  # it happens before any test runs

    @cached_property
    def written(self) -> str:
        """Its text, whatever the quotes and the layout."""
        return " ".join(re.findall(r"\w+|[^\s'\"`;,()]", text(self.node)))

    def reaches(self, test: Syntax, mentioned: set[str]) -> bool:
        if self.names and self.names.isdisjoint(mentioned):
            return False
        is_earlier = self.is_early or self.node.start_byte < test.start_byte
        return is_earlier and contains(self.suite, test) and not (self.home and contains(self.home, test))


def leaks(survey: Survey, *, runner_restores: bool) -> list[Leak]:
    changes = [*_assignments(survey), *_altering_calls(survey), *(() if runner_restores else _patches(survey))]
    return [*_stray_hooks(survey), *filter(None, (_leak(survey, *change) for change in changes))]


def over_the_run(survey: Survey, found: list[Leak], runner: str) -> Iterator[str]:
    """Mocha runs all files as one suite in one process, and Playwright too takes `.only` for the whole run."""
    if runner in (MOCHA, PLAYWRIGHT) and survey.onlies:
        yield "`.only`"
    if runner != MOCHA:
        return
    hooks = [one.node for one in survey.registrations.values() if one.kind == HOOK and not _suite_of(survey, one.node)]
    for leak in found:
        is_in_a_hook = any(contains(hook, leak.node) for hook in hooks)
        if leak.suite == survey.root and (is_in_a_hook or (leak.is_early and not leak.names)):
            yield f"`{leak.written}`"
    yield from (f"the hook `{' '.join(text(hook).split())}`" for hook in hooks if has(DECIDES, text(hook)))


Change = tuple[Syntax, str, set[str]]  # the code, the variable that holds what it changes, and the changed names


def _assignments(survey: Survey) -> Iterator[Change]:
    """A place that is assigned to twice is taken to be put back."""
    times = Counter(map(text, survey.targets))
    for target in survey.targets:
        root, links = chain(target)
        if target.parent and (links or text(root) in GLOBALS) and times[text(target)] == 1:
            yield target.parent, text(root), {links[-1].word if links else text(root)} - {"*"}


def _altering_calls(survey: Survey) -> Iterator[Change]:
    """What changes the run itself has no variable."""
    for node in survey.occurrences.calls((*CUTS, "exit", "extend", "mock")):
        callee = callee_of(node)
        owner, _, method = callee.partition(".")
        if method in CUTS:
            yield node, owner, {owner}
        elif callee in ("process.exit", "vi.mock"):
            yield node, "", set()
        elif callee in ("expect.extend", "jest.mock"):
            yield node, "", words(text(next(iter(arguments(node)), None)))


def _patches(survey: Survey) -> Iterator[Change]:
    """Those that nothing restores. node:test does so itself for `t.mock`."""
    restored = set(_restored(survey))
    for node in survey.occurrences.calls(PATCHES):
        callee, given = callee_of(node), arguments(node)
        is_a_method = "." in callee and "(" not in callee and not callee.startswith(("t.mock", "ctx.mock"))
        if is_a_method and given and restored.isdisjoint(forms.ancestors(node)):
            yield node, text(chain(given[0])[0]), words(text(given[1]) if given[1:] else "")


def _restored(survey: Survey) -> Iterator[Syntax]:
    """Where patches are undone: in a test with a call such as `spy.mockRestore()`, or in a suite whose hook has one."""
    restoring = (word for word in survey.occurrences.words if "restore" in word.lower())
    for node in survey.occurrences.calls(restoring):
        outer = filter(None, map(survey.registrations.get, forms.ancestors(node)))
        yield next((one.node for one in outer if one.kind != HOOK), survey.root)


def _leak(survey: Survey, node: Syntax, variable: str, names: set[str]) -> Leak | None:
    """None if no other test feels the change, or if it is in a helper, which is compared wherever it is called."""
    is_global = not variable or variable in survey.imported or variable in GLOBALS
    is_in_a_callback, function, owner = False, None, None
    for one in (one for one in forms.ancestors(node) if one.type in forms.ANY_FUNCTION):
        owner = survey.registrations.get(_call_given(one))
        if owner or one in survey.holders:
            function = one
            break
        if not (variable and is_global and _may_run_at_once(one)):
            return None
        is_in_a_callback = True
    is_early = not owner or owner.kind == SUITE or callee_of(node) == "vi.mock"  # which Vitest moves up
    if not (is_global or is_early) or (function and _is_declared_in(function, variable, node)):
        return None
    if not is_global:
        names = {variable}
    elif is_early and variable:
        names = set()
    is_no_set_up = (owner and owner.is_teardown) or (is_in_a_callback and is_early)
    return Leak(node, names, None if is_no_set_up else _home(survey, node), survey.root, is_early=is_early)


def _stray_hooks(survey: Survey) -> Iterator[Leak]:
    """One in an `if`, a loop or a function with tests is a hook of the whole suite around that."""
    for hook in (one.node for one in survey.registrations.values() if one.kind == HOOK):
        home, suite = _home(survey, hook), _suite_of(survey, hook) or survey.root
        if suite not in (home, home.parent):
            yield Leak(hook, set(), home, suite, is_early=True)


def _call_given(function: Syntax) -> Syntax:
    """The call that has it as an argument, if there is one."""
    outer = next(one for one in forms.ancestors(function) if one.type not in forms.WRAPPERS)
    return outer.parent if outer.type == "arguments" and outer.parent else function


def _may_run_at_once(function: Syntax) -> bool:
    """A callback or a constructor, as in `const unused = rows.map(() => ...)`."""
    return next(forms.ancestors(function)).type in ("arguments", "class_body")


def _home(survey: Survey, node: Syntax) -> Syntax:
    return next((one for one in forms.ancestors(node) if one in survey.holders), survey.root)


def _suite_of(survey: Survey, node: Syntax) -> Syntax | None:
    """The nearest function around it that a registration is given, or another call with a title."""
    for function in (one for one in forms.ancestors(node) if one.type in forms.FUNCTIONS):
        call = _call_given(function)
        if call in survey.registrations or any(one.type in forms.STRINGS for one in arguments(call)[:1]):
            return function
    return None


def _is_declared_in(function: Syntax, name: str, node: Syntax) -> bool:
    """Whether a name in the node means a variable of the function's own. What it imports is not its own."""
    blocks = (one for one in forms.ancestors(node) if one.type == "statement_block" and contains(function, one))
    statements = (one for block in blocks for one in block.named_children if one.type in forms.VARIABLES)
    for one in (one for statement in statements for one in children(statement)):
        if name in map(text, forms.names_in(part(one, "name"))):
            return not tidied(text_at(one, "value")).lstrip("(").startswith(("require", "await import"))
    return False
