"""The commonest edits of a test add to it. That can be told from the text, without parsing the rest."""

from __future__ import annotations

import ast
import re
from collections import Counter

from freezegate.errors import Invalid
from freezegate.languages import model
from freezegate.languages.python.module import Module
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.natures import nature
from freezegate.languages.python.prose import long_strings
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.source import is_python
from freezegate.text import words

ACTING = (*model.CHANGING, model.PRINTS)
REACHES_BACK = {"yield", "global", "nonlocal"}  # these change the statements before them
ITERATORS = ("iter", "map", "filter", "zip", "enumerate", "reversed", "itertools")  # which a reader uses up
MAY_DO_MORE = (":=", ";", "skip", "xfail", "self", "'''", '"""', "\\\n")


def only_grew(old: Function, new: Function, modules: Modules) -> bool:
    """Whether every old line is still there, with plain assertions between the statements and anything after them."""
    if old.decorators != new.decorators or Counter(long_strings(old.text)) - Counter(long_strings(new.text)):
        return False
    indent = " " * (new.stub.col_offset + 4)
    remaining = old.text.split("\n")[::-1]
    added: list[list[str]] = [[]]
    for line in new.text.split("\n"):
        if remaining and line == remaining[-1]:
            remaining.pop()
            added.append([])
        elif line.strip() and not line.lstrip().startswith("#"):
            added[-1].append(line)
    *between, after = added
    if remaining or not all(_are_statements(lines, indent) for lines in added if lines):
        return False
    if after and ("raises" in old.text.lower() or "except" in old.text):
        return False  # a new local hides the name from the lines before it, which then raise
    has_fixtures = not re.match(r"[^(]*\(\)", old.text)  # whose teardown may check what the test left
    if has_fixtures and _acts(words(" ".join(after))):
        return False
    return all(_are_plain_assertions("\n".join(lines), old, new, modules) for lines in between if lines)


def _are_statements(lines: list[str], indent: str) -> bool:
    """Whole ones, at the top level of the function."""
    code = "\n".join(lines)
    is_level = code.startswith(indent) and not code[len(indent)].isspace()
    return is_level and REACHES_BACK.isdisjoint(words(code)) and is_python("if 1:\n" + code)


def _are_plain_assertions(code: str, old: Function, new: Function, modules: Modules) -> bool:
    module = modules.readable(new.source.path)
    assert module
    if any(sign in code for sign in MAY_DO_MORE) or _acts(words(code)):
        return False
    for name in words(code):
        if isinstance(module.top.names.get(name), Function | Scope) or modules.is_from_the_test_side(module, name):
            return False
    _, *nodes = ast.walk(new.source.parse("if 1:\n" + code).body[0])
    for node in nodes:
        if isinstance(node, ast.stmt) and not isinstance(node, ast.Assert):
            return False
        if isinstance(node, ast.Call) and nature(ast.unparse(node.func)) != model.PURE:
            return False  # it may be one of the product's commands, or a counter that an old check asks too
    return not modules.has_a_star_from_the_test_side(module) and not _may_hold_an_iterator(old, module)


def _may_hold_an_iterator(function: Function, module: Module) -> bool:
    try:
        nodes = ast.walk(function.node)
    except Invalid:
        return True
    for node in nodes:
        match node:
            case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.NamedExpr(value=value) if value:
                if isinstance(value, ast.GeneratorExp) or module.dotted(value).partition(".")[0] in ITERATORS:
                    return True
    return False


def _acts(names: set[str]) -> bool:
    return any(nature(name) in ACTING for name in names)
