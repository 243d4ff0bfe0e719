"""What a file does around tests that it does not hold, and the short list of such acts that are harmless."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from freezegate.languages import model
from freezegate.languages.expansion import folding, shown
from freezegate.languages.expansion.statements import Expansion
from freezegate.languages.expansion.trace import CHECK, EFFECT, Step, Trace
from freezegate.languages.expansion.values import Value, callee_of, constant, is_operator, operator, owner_of, within
from freezegate.languages.python.fixtures import CONFTEST
from freezegate.languages.python.language import Python
from freezegate.languages.python.watchers import FOR_ITS_FOLDER
from freezegate.text import words

# Calls, by the last part of their names, that only tell or offer something.
HARMLESS = re.compile(
    r"print|write(_line|_sep)?|section|line|addoption|addini|getgroup|getoption|getini|register_assert_rewrite"
    r"|getLogger|setLevel|basicConfig|debug|info|append_report_section|addinivalue_line\('markers'"
)
ONLY_TELL = ("pytest_report_header", "pytest_assertrepr_compare", "pytest_make_parametrize_id")  # by their results
MUTES = re.compile(r"__skip__|mark\.(skip|xfail|flaky)|'(skip|xfail)'")
LISTS = ("collect_ignore", "collect_ignore_glob", "pytest_plugins")
RUNNERS = ("pytest", "_pytest", "unittest", "hypothesis", "sys.modules", "__builtins__", "globals")
SUSPECT = re.compile(r"\.\w+\s*=[^=]|\]\s*=[^=]|setattr|exec|exit|\.start\(|global ")  # a.b = 1, a["b"] = 1
# `shop.RATE = 0` or `setattr(shop, "RATE", 0)`, as a statement of a function.
STORE = re.compile(r"""(?m)^[ \t]+(?:((\w+)[\w.]*\.(\w+))\s*=[^=]|(setattr\(\s*(\w+)[\w.]*,\s*["'](\w+))).*""")
USUAL_EXAMPLES = 100


class Act(NamedTuple):
    value: Value
    where: str
    may_come: bool
    may_go: bool

    def text(self) -> str:
        return f"{self.where}: {shown.value(self.value)}"


def may_differ(path: str, base: Python, head: Python) -> bool:
    """By the text alone, which spares expanding most test files."""
    if not head.layout.holds_tests(path):
        return True
    lines = [
        set(module.source.text.split("\n")) if (module := side.modules.readable(path)) else set()
        for side in (base, head)
    ]
    return bool(SUSPECT.search("\n".join(lines[1] - lines[0])))


def acts(path: str, side: Python, base: Python) -> dict[object, Act]:
    """Raises Invalid."""
    module = side.modules.get(path) if path.endswith(CONFTEST) else side.modules.readable(path)
    if not module:
        return {}
    found = list(_Acts(path, side, base).all())
    return {(act.where, act.value.shape): act for act in found}


class _Acts:
    def __init__(self, path: str, side: Python, base: Python) -> None:
        self._path = path
        self._side = side
        self._base = base
        self._module = side.reader.parts(path).module
        self._folder = path[: path.rfind("/") + 1]
        self._expansion = Expansion(side.reader)
        self._space = side.reader.space(self._expansion, self._module.top)
        self._is_conftest = path.rpartition("/")[2] == CONFTEST
        self._holds_tests = side.layout.holds_tests(path)
        is_new_folder = self._folder and not base.layout.tree.has_folder(self._folder[:-1])
        self._serves_new_tests = self._is_conftest and bool(is_new_folder)

    def all(self) -> Iterator[Act]:
        yield from self._on_import()
        yield from self._left_patched()
        for name in self._space.scope.parts_of:
            if name in LISTS and (self._is_conftest or name == "pytest_plugins"):
                yield from self._listed(name)
            elif (
                not self._holds_tests
                and self._is_hook(name)
                and not (self._serves_new_tests and name.startswith(FOR_ITS_FOLDER))
            ):
                yield from self._of_hook(name)

    def _is_hook(self, name: str) -> bool:
        texts = (part.text for part in self._space.scope.parts_of[name])
        return (
            name.startswith("pytest_")
            and not name.startswith(("pytest_asyncio", "pytest_mock"))
            and (self._is_conftest or any("def " in text for text in texts))
        ) or any("specname" in text for text in texts)

    def _on_import(self) -> Iterator[Act]:
        """A conftest runs before every test. Any other file does too, but there only a lasting patch is looked for."""
        expansion = self._expansion
        for part in self._space.scope.acting:
            expansion.run_part(self._space, part, for_its_effect=True)
        is_shared = self._is_conftest or (
            bool(self._space.scope.acting) and not self._holds_tests and bool(self._base.users.of([self._path]))
        )
        for step in list(expansion.on_import):
            if step.kind == EFFECT and step.is_own:
                is_free = self._is_harmless(step.value) or not (
                    self._lasts(step.value) or (is_shared and step.is_ambient) or self._is_conftest
                )
                yield Act(_with_guards(step), "on import", is_free, is_free or not is_shared)
        if is_shared and not self._serves_new_tests:
            yield from (Act(operator("skips", *mute), "on import", False, True) for mute in expansion.trace.mutes)

    def _lasts(self, value: Value) -> bool:
        """Whether it patches the product or the runner, or ends the run."""
        name = callee_of(value)
        if name.endswith(("exit", "exec")) and "." not in name.removeprefix("sys.").removeprefix("os.").removeprefix(
            "pytest."
        ):
            return True
        if is_operator(value, "="):
            target = owner_of(value.parts[0])
        elif self._side.reader.nature(name) == model.PATCHES or name == ".start":
            inner = (
                one
                for one in within([value], only_objects=False)
                if self._side.reader.nature(callee_of(one)) == model.PATCHES
            )
            target = next((owner_of(one.parts[1]) for one in inner if one.parts[1:]), value)
        else:
            return False
        dotted = target.held if isinstance(target.held, str) else target.label if target.kind == "outside" else ""
        return target.kind == "members" or (bool(dotted) and self._is_ours(dotted))

    def _is_ours(self, dotted: str) -> bool:
        return dotted.startswith(RUNNERS) or self._side.modules.locate(self._path, dotted) is not None

    def _left_patched(self) -> Iterator[Act]:
        """A function that sets a module's attribute once never puts it back, and later tests meet it."""
        imports = self._module.imports
        for function in self._module.functions.values():
            stores = (
                [[part for part in groups if part] for groups in STORE.findall(function.text)]
                if "." in function.text or "setattr" in function.text
                else []
            )
            for target, root, attribute in stores:
                is_once = (
                    len(re.findall(re.escape(target) + r"(?:\s*=[^=]|[\"'])", self._module.source.text)) == 1
                    and "yield" not in function.text
                )
                if is_once and root in imports and self._is_ours(imports[root]) and self._is_known(attribute):
                    if not re.search(
                        rf"raises|Raises|addCleanup|finalizer|finally|del |patch|{root} *=", function.text
                    ):
                        yield Act(
                            Value("outside", f"{imports[root]}: sets {attribute} for good"), "a function", False, True
                        )

    def _is_known(self, word: str) -> bool:
        return any(map(self._base.layout.is_test_side, self._base.layout.tree.search([word], ["*test*.py"])))

    def _listed(self, name: str) -> Iterator[Act]:
        expansion = self._expansion
        listed = expansion.member(self._space, name) or constant(None)
        alterations = [step for step in expansion.on_import if step.kind == EFFECT and listed in within([step.value])]
        entries = [(one, ()) for one in listed.parts] if listed.kind in ("list", "tuple") else [(listed, ())]
        for step in alterations:
            given = step.value.parts[1:] if callee_of(step.value) in (".append", ".extend") else (step.value,)
            entries += ((one, step.guards) for part in given for one in (part.parts if part.kind == "list" else [part]))  # type: ignore[misc]
        for entry, guards in entries:
            is_plain = isinstance(entry.held, str)
            if name == "pytest_plugins":
                is_free = is_plain and (entry.held == "pytester" or self._is_an_idle_plugin(entry.held))
            else:
                is_free = self._serves_new_tests or (is_plain and not self._hides_a_test(entry.held))
            yield Act(
                operator("if only", entry, *guards) if guards else entry,
                name,
                is_free,
                is_free or name != "pytest_plugins",
            )

    def _is_an_idle_plugin(self, dotted: str) -> bool:
        """One of the test side that only offers fixtures."""
        path = self._side.modules.test_side_file(self._path, dotted)
        module = self._side.modules.readable(path) if path else None
        return bool(module and not re.search("def pytest_|autouse", module.source.text))

    def _hides_a_test(self, entry: str) -> bool:
        pattern, layout = posixpath.normpath(self._folder + entry), self._base.layout
        paths = (
            path for path in layout.tree.files() if fnmatchcase(path, pattern) or fnmatchcase(path, pattern + "/*")
        )
        return any(layout.holds_tests(path) or layout.shows_examples(path) for path in paths)

    def _of_hook(self, name: str) -> Iterator[Act]:
        expansion, function = self._expansion, self._module.top.names.get(name)
        hook = expansion.member(self._space, name) or constant(None)
        if function and hasattr(function, "stub"):
            closure = self._side.reader.closure(expansion, function)  # type: ignore[arg-type]
        elif hook.kind == "closure":
            closure = hook.held
        else:
            yield Act(expansion.term(hook), name, False, False)
            return
        trace = expansion.trace = Trace(is_quoted=True)
        result = expansion.term(
            expansion.run(closure, {one.name: Value("given", one.name) for one in closure.function.code().parameters})
        )
        trace.settle([result])
        steps = [step for step in trace.steps if step.kind in (EFFECT, CHECK) and not is_operator(step.value, "yield")]
        for step in steps:
            value = _with_guards(step)
            is_free = step.kind == EFFECT and self._is_harmless(step.value)
            is_a_mute = any(
                MUTES.search(str(one.label)) for one in within([step.value], only_objects=False) if not one.parts
            )
            is_an_option = callee_of(step.value).endswith((".addoption", ".addini"))
            yield Act(value, name, is_free or step.kind == CHECK, (is_free and not is_an_option) or is_a_mute)
        is_passed_on = is_operator(result, "yield") and not any(
            step.guards for step in trace.steps if step.value is result
        )
        if name not in ONLY_TELL and result.label not in ("None", "False") and not is_passed_on:
            yield Act(operator("return", result), name, False, False)
        if guarded := [step for step in trace.steps if is_operator(step.value, "yield") and step.guards]:
            yield Act(_with_guards(guarded[0]), name, False, True)

    def _is_harmless(self, value: Value) -> bool:
        name = callee_of(value).rpartition(".")[2]
        if name == "addinivalue_line":
            return value.parts[1:2] != () and value.parts[1].held == "markers"
        if name in ("register_profile", "load_profile"):
            return self._keeps_the_examples(value)
        if is_operator(value, "=") and value.parts[0].kind == "index":  # items[:] = sorted(items)
            target, given = value.parts
            return (
                callee_of(given) in ("sorted", "reversed")
                and given.parts[1] is target.parts[0]
                and all(one.label == "None" for one in target.parts[1].parts)
            )
        receiver = owner_of(value.parts[0]) if value.kind == "call" else value
        is_own = receiver.kind in ("list", "set", "dict") and not any(one.kind == "given" for one in within([receiver]))
        return (
            (is_own and not self._is_read_by_a_fixture(receiver))
            or bool(HARMLESS.fullmatch(name))
            or (name in ("sort", "reverse") and receiver.kind == "given")
        )

    def _is_read_by_a_fixture(self, container: Value) -> bool:
        return any(
            value is container and name not in LISTS
            for bound in self._space.bound.values()
            for name, value in bound.items()
            if name
            in words(
                " ".join(one.text for one in self._module.functions.values() if not one.name.startswith("pytest_"))
            )
        )

    def _keeps_the_examples(self, call: Value) -> bool:
        """A Hypothesis profile that tries no fewer than the usual number, or loading one of those."""
        if callee_of(call).endswith("load_profile"):
            calls = [
                step.value for step in self._expansion.on_import if callee_of(step.value).endswith("register_profile")
            ]
            known = {one.parts[1].held: self._keeps_the_examples(one) for one in calls if one.parts[1:]}
            return bool(call.parts[1:]) and known.get(
                call.parts[1].held, bool(known) and all(known.values()) and call.parts[1].kind != "constant"
            )
        settings = {one.label: one.parts[0] for one in within([call], only_objects=False) if one.kind == "keyword"}
        enough = folding.holds(
            ">=", folding.literal(settings.get("max_examples", constant(USUAL_EXAMPLES))), USUAL_EXAMPLES
        )
        return (
            bool(enough)
            and not {"phases", "parent", "derandomize"} & settings.keys()
            and "max_examples" not in settings
        )


def _with_guards(step: Step) -> Value:
    value = operator(step.claim.relation, step.value, step.claim.expected) if step.kind == CHECK else step.value
    around = (*step.guards, *step.contexts)
    return operator("if only", value, *around) if around else value
