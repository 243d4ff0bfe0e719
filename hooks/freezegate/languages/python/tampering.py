"""New code that acts on old tests in ways that no trace shows: it holds one, imports a thing, or repeats a step."""

from __future__ import annotations

import ast
import sys
from collections import Counter
from collections.abc import Iterator

from freezegate.languages.python import new_code
from freezegate.languages.python.conventions import PLUGINS
from freezegate.languages.python.definitions import is_a_step
from freezegate.languages.python.fixtures import CONFTEST
from freezegate.languages.python.language import Python
from freezegate.languages.python.loading import skip_in, skips_behind
from freezegate.languages.python.module import Module, imported
from freezegate.languages.python.prose import names_in
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.survey import is_named_again, is_test, statements


def new_tampering(before: Module | None, after: Module, base: Python, head: Python) -> str | None:
    found = _with_a_test(before, after, head) or _through_an_import(before, after, base, head)
    found = found or _inside_a_try(before, after, head) or _over_a_step(before, after, base)
    return found or _in_disguise(before, after, base, head)


def _with_a_test(before: Module | None, after: Module, head: Python) -> str | None:
    """Whoever is handed a test can mark it, or gut it."""
    has = _in_hand(after, before)
    tests = [one for one in sorted(has) if _is_a_test(_named(one, before, after, head))]
    had = _in_hand(before, after) if before and tests else Counter()
    return next((f"takes hold of {dotted}" for dotted in tests if has[dotted] > had[dotted]), None)


def _named(dotted: str, before: Module | None, after: Module, head: Python) -> object:
    """The definition in another file, or the old one in this."""
    name, dot, rest = dotted.partition(".")
    if name in after.imports:
        return head.modules.definition(after, after.imports[name] + dot + rest)
    return before and before.top.names.get(name)


def _in_hand(module: Module, other: Module | None) -> Counter[str]:
    """In the code that `other` does not have."""
    code: list[ast.AST] = []
    for node, text in new_code.statements(module, other):
        code += new_code.own_parts(node) if _names_a_test(text) else ()
    for function in new_code.functions(module, other):
        code += [function.node] if _names_a_test(function.written.replace(f"def {function.name}(", "(", 1)) else []
    return Counter(dotted for one in code for dotted in _held_in(one))


def _names_a_test(text: str) -> bool:
    return ("test" in text or "Test" in text) and any(one.startswith("test") or "Test" in one for one in names_in(text))


def _held_in(code: ast.AST) -> Iterator[str]:
    """A test function that is not called, or a class that is an argument: `mark(test_total)`, `mark(a.TestCart)`."""
    nodes = list(ast.walk(code))
    calls = [one for one in nodes if isinstance(one, ast.Call)]
    called = {call.func for call in calls}
    given = {one for call in calls if _last_word(call.func) not in ("super", "isinstance") for one in call.args}
    for node in nodes:
        word = _last_word(node)
        if (word.startswith("test") and node not in called) or ("Test" in word and node in given):
            yield ast.unparse(node)


def _last_word(node: ast.AST) -> str:
    return getattr(node, "attr", "") or getattr(node, "id", "")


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
    """`shop.RATE = 0` at its top."""
    for node in module.top.body:
        match node:
            case ast.Assign([ast.Attribute(ast.Name(owner)), *_]) if owner in module.imports:
                return ast.unparse(node)
    return ""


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


def _in_disguise(before: Module | None, after: Module, base: Python, head: Python) -> str | None:
    """A file's users are found by a search for its name, so a later change of the file would pass unseen."""
    hidden = _hidden_imports(after, head)
    if hidden and before:
        hidden -= _hidden_imports(before, base)
    return f"loads {min(hidden)} without spelling its name plainly" if hidden else None


def _hidden_imports(module: Module, side: Python) -> set[str]:
    """The files that it loads unseen. Those of the product count only where they can hold hooks."""
    plugins = module.listed(PLUGINS) or [] if PLUGINS in module.top.names else []
    if plugins and PLUGINS.encode() not in module.source.read():
        return set(plugins)
    plain, found = side.users.plain_words(module.path) | {""}, set()
    for origin in (one for one in (*module.origins, *plugins) if not plain.issuperset(one.split("."))):
        path, rest = side.modules.locate(module.path, origin) or ("", [])
        may_matter = origin in plugins or module.path.endswith(CONFTEST) or side.layout.is_test_side(path)
        if path and may_matter and not plain.issuperset(set(origin.split(".")).difference(rest)):
            found.add(path)
    return found
