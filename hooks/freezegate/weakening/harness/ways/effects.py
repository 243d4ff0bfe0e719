"""Commands that are not interpreted, as the terms that they put on a run."""

from __future__ import annotations

import ast
import posixpath
import re
from functools import lru_cache
from itertools import pairwise

from freezegate.languages import language_of
from freezegate.text import digest
from freezegate.weakening.harness import names, runners
from freezegate.weakening.harness.commands.run import OWN_CODE
from freezegate.weakening.harness.files import Files, joined, syntax
from freezegate.weakening.harness.shell.scope import Scope
from freezegate.weakening.harness.shell.syntax import without_redirections
from freezegate.weakening.harness.terms import NONE, Terms, exact, limit
from freezegate.weakening.harness.ways import programs

EDITORS = {"rm", "mv", "find", "tee", "truncate", "touch"}  # they may alter any path that they are given
IN_PLACE = {"sed", "perl"}  # they do so with -i
COPIERS = {"cp", "ln", "rsync"}
BYTECODE = (".pyc", ".pyo", "__pycache__")
GIT_REWRITES = {"checkout", "switch", "restore", "reset", "stash", "apply", "am", "revert", "cherry-pick"}


def of_command(files: Files, words: list[str], scope: Scope) -> Terms:
    """A command that may alter the tests, their settings or the code that they test."""
    if words[0] == "find" and _finds_only_bytecode(words):
        return NONE
    words = words[:1] + [word for word in words[1:] if not word.endswith(BYTECODE)]
    called, folder = set(map(programs.name_of, words)), scope.folder
    altered = [word for word in _written(files, words, folder) if _bears_on_tests(files, joined(folder, word))]
    if called.isdisjoint((*programs.BYSTANDERS, *COPIERS, "git")):
        altered += [word for word in words if word.endswith(".py") and _is_test_side(files, joined(folder, word))]
    rewrites = words[0] == "patch" or (words[0] == "git" and not GIT_REWRITES.isdisjoint(words))
    if rewrites and not scope.is_elsewhere:
        altered.append(f"the code, `{' '.join(words)}`")
    if _steers_scripts(words):
        altered.append(f"how scripts run, `{' '.join(words)}`")
    return limit(*(f"an earlier command that may alter {word}" for word in altered))


def _steers_scripts(words: list[str]) -> bool:
    """As `npm config set script-shell true` does, or the same setting sent to `.npmrc`."""
    is_a_manager = programs.name_of(words[0]) in programs.PACKAGE_MANAGERS
    if not (is_a_manager and "set" in words) and not any(word.endswith(names.PACKAGE_MANAGER_FILES) for word in words):
        return False
    return any(re.search(rf"(?<!\S){runners.SCRIPT_SETTINGS}(?![^\s=:])", word) for word in words)


def _finds_only_bytecode(words: list[str]) -> bool:
    sought = [word for before, word in pairwise(words) if before in ("-name", "-path")]
    is_positive = "!" not in words and "-not" not in words and words.count("-o") < len(sought)
    return is_positive and all(word.endswith(BYTECODE) for word in sought)


def _written(files: Files, words: list[str], folder: str) -> set[str]:
    called = set(map(programs.name_of, words))
    is_in_place = called & IN_PLACE and any(re.match(r"-\w*i|--in-place", word) for word in words)
    if called & EDITORS or is_in_place or (called & COPIERS and "-t" in words):
        return set(words)
    written = {word for before, word in pairwise(words) if before in (">", ">>")}
    if called & COPIERS:
        *sources, target = without_redirections(words) or [""]
        written.add(target)
        if files.has(joined(folder, target)):
            written |= {posixpath.join(target, posixpath.basename(source)) for source in sources}
    return written


def _bears_on_tests(files: Files, path: str) -> bool:
    if posixpath.basename(path) in ("conftest.py", *names.SETTINGS_FILES):
        return True
    return _is_test_side(files, path) or (bool(language_of(path)) and files.is_file(path))


def _is_test_side(files: Files, path: str) -> bool:
    """For a file, a folder or a glob."""
    place = posixpath.dirname(path) if "*" in path else path
    inside = place if files.is_file(place) else f"{place}/_"
    return bool(place) and files.has(place) and files.is_test_side(inside)


@lru_cache(maxsize=64)
def of_runner(path: str, text: str) -> Terms:
    """The code of a runner that the project wrote in Python must stay as it is. Raises Invalid."""
    tree = syntax(path, text)
    _silence(tree)
    first_line = text[2:].partition("\n")[0].split() if text.startswith("#!") else []
    prefix = programs.Prefix()
    for word in first_line:
        prefix.add(word)
    flags = limit(*(f"`{word}` in the first line of {path}" for word in prefix.strangers))
    return flags | exact(f"{OWN_CODE}{path} ({digest(ast.unparse(tree))[:8]})")


def _silence(node: ast.AST) -> None:
    """Take out the statements that only talk, at any depth."""
    body = getattr(node, "body", None)
    if isinstance(body, list):
        body[:] = [one for one in body if not _is_talk(one)]
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            _silence(child)


def _is_talk(statement: ast.stmt) -> bool:
    """A docstring, a call of print, or an import from `__future__`."""
    match statement:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.ImportFrom("__future__"):
            return True
    return False
