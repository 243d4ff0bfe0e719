"""New code that acts on old tests in ways that no trace shows: it holds one, imports a thing, or repeats a step."""

from __future__ import annotations

import ast
import re
import sys
from collections import Counter

from freezegate.languages.python.definitions import is_a_step
from freezegate.languages.python.language import Python
from freezegate.languages.python.loading import skip_in, skips_behind
from freezegate.languages.python.module import Module, imported
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.source import without_prose
from freezegate.languages.python.survey import is_named_again, is_test, statements

# A test function that is not called, or a class that is an argument: `mark(test_total)`, `mark(tests.TestCart)`.
TEST_IN_HAND = r"\b((?:\w+\.){0,8}test\w*)\b(?!\s*\()"
CLASS_IN_HAND = r"(?<!super)(?<!isinstance)\((?:[^()\n]*[ ,])?((?:\w+\.){0,8}\w*Test\w*)\s*[,)]"
NOT_IN_HAND = ("class ", "import ", "from ")
PATCHES_ON_IMPORT = r"(?m)^(\w+)\.\w+ = .*"  # shop.RATE = 0


def new_tampering(before: Module | None, after: Module, base: Python, head: Python) -> str | None:
    found = _with_a_test(before, after, head) or _through_an_import(before, after, base, head)
    return found or _inside_a_try(before, after, head) or _over_a_step(before, after, base)


def _with_a_test(before: Module | None, after: Module, head: Python) -> str | None:
    """Whoever is handed a test can mark it, or gut it."""
    old_text = before.source.text if before else ""
    gained = set(after.source.text.split("\n")).difference(old_text.split("\n"))
    tests = [one for one in sorted(_in_hand("\n".join(gained))) if _is_a_test(_named(one, before, after, head))]
    if not tests:
        return None
    had, has = (_in_hand(without_prose(text)) for text in (old_text, after.source.text))
    return next((f"takes hold of {dotted}" for dotted in tests if has[dotted] > had[dotted]), None)


def _named(dotted: str, before: Module | None, after: Module, head: Python) -> object:
    """The definition in another file, or the old one in this."""
    name, dot, rest = dotted.partition(".")
    if name in after.imports:
        return head.modules.definition(after, after.imports[name] + dot + rest)
    return before and before.top.names.get(name)


def _in_hand(code: str) -> Counter[str]:
    lines = (line for line in code.split("\n") if "est" in line and not line.lstrip().startswith(NOT_IN_HAND))
    return Counter(one for line in lines for one in re.findall(TEST_IN_HAND, line) + re.findall(CLASS_IN_HAND, line))


def _is_a_test(held: object) -> bool:
    if isinstance(held, Scope):
        return any(name.startswith("test") for name in held.names)
    return isinstance(held, Function) and is_test(held.stub, held.owner)


def _through_an_import(before: Module | None, after: Module, base: Python, head: Python) -> str | None:
    """A new import in an old file, of a module of this tree that skips or patches as it is loaded."""
    if not before or before.origins == after.origins:
        return None
    homes = filter(None, (head.modules.locate(after.path, origin) for origin in after.origins - before.origins))
    if any(head.layout.is_test_side(path) for path, _ in homes):
        skips = skips_behind([], after, head.modules) - skips_behind([], before, base.modules)
        if skips:
            return min(skips)
    loaded = set(map(_package_of, before.imports.values()))
    for name, origin in after.imports.items():
        home = None if _package_of(origin) in loaded else head.modules.locate(after.path, origin)
        if home and not head.layout.is_test_side(home[0]) and not is_named_again(name, after.source.text):
            module = head.modules.readable(home[0])
            if line := module and (skip_in(module) or _patch_in(module)):
                return f"import {origin}, which does {line}"
    return None


def _patch_in(module: Module) -> str:
    stores = re.finditer(PATCHES_ON_IMPORT, module.source.text)
    return next((store[0] for store in stores if store[1] in module.imports), "")


def _package_of(origin: str) -> str:
    return origin.rpartition(".")[0] or origin


def _inside_a_try(before: Module | None, after: Module, head: Python) -> str | None:
    """An old `try` that needs one more library is left by its handler where that library is absent."""
    had, has = _needs(before), _needs(after)
    for name in sorted(had.keys() & has.keys()):
        for package in sorted(has[name] - had[name] - sys.stdlib_module_names):
            if not head.modules.locate(after.path, package):
                return f"{name} now depends on whether {package} can be imported"
    return None


def _needs(module: Module | None) -> dict[str, set[str]]:
    """For each name that a `try` at the top of a file binds, the packages that its block imports."""
    found: dict[str, set[str]] = {}
    if module and any(isinstance(node, ast.Try) for node in module.top.body):
        for node, names, *_ in statements(module, module.top):
            if isinstance(node, ast.Try):
                imports = (one for one in node.body if isinstance(one, ast.Import | ast.ImportFrom))
                packages = {origin.partition(".")[0] for one in imports for _, origin in imported(one)}
                found |= dict.fromkeys(names, packages - {""})
    return found


def _over_a_step(before: Module | None, after: Module, base: Python) -> str | None:
    """A new step of pytest-bdd with the words of an old one takes its place."""
    steps = [one for one in after.functions.values() if one.decorators and is_a_step(after, one.name)]
    had = {one.decorators for one in before.functions.values()} if before and steps else set()
    for step in (one for one in steps if one.decorators not in had):
        nodes = (node for one in step.stub.decorator_list for node in ast.walk(one))
        texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and " " in str(node.value)]
        if base.layout.tree.search(texts[:1], ["*.py", "*.feature"]):
            return step.decorators.strip()
    return None
