"""The commonest edit of a test adds assertions to it, which can be told from the text without parsing the rest."""

from __future__ import annotations

import re

from freezegate.languages import model
from freezegate.languages.python import library
from freezegate.languages.python.collect import Test
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.scopes import Function, Scope
from freezegate.languages.python.source import is_python
from freezegate.text import words

COULD_DO_MORE = re.compile(r"yield|:=|;|skip|xfail|self\b|'''|\"\"\"|\\$", re.MULTILINE)
ACTING = (model.ALTERS, model.TAKES, model.PATCHES, model.PRINTS)


def only_grew(old: str, test: Test, modules: Modules) -> bool:
    """Whether every old line is still there, in order, and the new ones are plain assertions between statements."""
    new = test.function.text
    indent = " " * (test.function.stub.col_offset + 4)
    if new.startswith(old + "\n") and _only_follows(new[len(old) :], indent, old):
        return True
    remaining = [line for line in reversed(old.split("\n")) if line.strip()]
    runs: list[list[str]] = [[]]
    quotes = 0
    for line in new.split("\n"):
        if remaining and line == remaining[-1]:
            quotes += line.count('"""') + line.count("'''")
            if line.endswith("\\") and runs[-1]:
                return False
            remaining.pop()
            runs.append([])
        elif quotes % 2:
            return old == new
        elif line.strip() and not line.lstrip().startswith("#"):
            if not line.startswith((indent + "assert ", *((indent + " ", indent + ")") if runs[-1] else ()))):
                return False
            runs[-1].append(line)
    added = ["\n".join(run) for run in runs if run]
    if remaining or any(map(COULD_DO_MORE.search, added)) or (old.count("\n\n") > new.count("\n\n") and quotes):
        return False
    if any(
        f"{line.partition(' ==')[0]} ==" in old
        or line.replace("assert ", "assert not ") in old
        or line.replace("not ", "") in old
        for run in runs
        for line in run[:1]
    ):
        return False  # the same question again, which a counter would answer otherwise
    module = modules.readable(test.function.source.path)
    assert module
    for name in words("\n".join(added)):
        is_a_helper = isinstance(module.top.names.get(name), Function | Scope) or (
            name in module.imports and modules.definition(module, module.imports[name])
        )
        if is_a_helper or library.nature(name) in ACTING:
            return False
    return all(is_python("if 1:\n" + run) for run in added)


def _only_follows(added: str, indent: str, old: str) -> bool:
    """Statements after the last one come too late to help it. Only a fixture's teardown could still meet them."""
    code = re.sub(r"(?m)^\s*(#.*)?\n", "", added + "\n")
    if not code:
        return True
    is_whole = code.startswith(indent) and not code[len(indent)].isspace() and is_python("if 1:\n" + code)
    has_fixtures = "():" not in old.partition("\n")[0]
    acts = has_fixtures and any(library.nature(name) in ACTING for name in words(code))
    return is_whole and not acts and not re.search(r"yield|global|nonlocal", code)
