"""The commonest edit of a test adds statements to it, which can be told from the text without parsing the rest."""

from __future__ import annotations

import ast
import re

from freezegate.languages.python.module import Module
from freezegate.languages.python.scopes import Function
from freezegate.languages.python.source import is_python
from freezegate.weakening.syntax import words

COULD_WEAKEN = re.compile(
    r"\b(?:return|yield|continue|break|raise|def|class|except|else|finally)\b"
    r"|(?i:skip|xfail|patch|setattr|exit|assume|mock|= *lambda)|'{3}|\"{3}|\\$",
    re.MULTILINE,
)
MUTES = re.compile("skip|Skip|xfail")


def only_grew(old: str, new: str, module: Module) -> bool:
    """Whether every old line is still there, in order, and each run of new lines is whole, harmless statements."""
    remaining = old.split("\n")[::-1]
    runs: list[list[str]] = [[]]
    for line in new.split("\n"):
        if remaining and line == remaining[-1]:
            remaining.pop()
            runs.append([])
        elif line.strip() and not line.lstrip().startswith("#"):
            runs[-1].append(line)
    added = ["\n".join(run) for run in runs if run]
    if remaining or any(map(COULD_WEAKEN.search, added)):
        return False
    if any(_could_mute(name, module) for name in words("\n".join(added))):
        return False
    return all(is_python("if 1:\n" + run) for run in added)


def _could_mute(name: str, module: Module) -> bool:
    """A helper, a method or an alias could hide a skip."""
    defined = module.top.names.get(name)
    if name == "self" or isinstance(defined, Function | ast.Attribute | ast.Name):
        return bool(MUTES.search(module.source.text))
    return bool(MUTES.search(module.imports.get(name, "")))
