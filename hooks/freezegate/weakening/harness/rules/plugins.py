"""The rule for an entry point that loads a pytest plugin."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterator
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.hints import Any
from freezegate.text import digest, some
from freezegate.weakening.harness import names
from freezegate.weakening.harness.files import Files, joined, syntax, table
from freezegate.weakening.harness.rules import asking

GROUP = "pytest11"


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    """pytest loads each plugin of an installed package into every run. One may move between a package's files."""
    for path in paths:
        if added := _plugins(change.head, path):
            folder = posixpath.dirname(path)
            known = {one for name in names.PACKAGING_FILES for one in _plugins(change.base, joined(folder, name))}
            if added := added - known:
                message = f"an entry point loads a plugin into every run of pytest: {some(sorted(added))}"
                yield asking(change, "plugin", path, message, partial(_value, path))


def _value(path: str, snapshot: Snapshot) -> str:
    return digest(sorted(_plugins(snapshot, path)))


def _plugins(side: Snapshot, path: str) -> set[str]:
    """Each as `name=module`. Where they cannot be told, the whole file stands for them."""
    files = Files(side)
    try:
        if not files.may_name(path, GROUP):
            return set()
        if path.endswith(".toml"):
            return set(_in_tables(files.toml(path)))
        if path.endswith(".py"):
            return set(_in_code(syntax(path, files.text(path))))
        return set(_in_tables(files.ini(path)))
    except (Invalid, TypeError, ValueError, RecursionError):
        return {f"any that {path} may declare ({files.short_id(path)})"}


def _in_tables(keys: dict[str, Any]) -> Iterator[str]:
    """At any depth, since each build tool has its own place for them."""
    for key, value in keys.items():
        yield from _listed(value) if key == GROUP else _in_tables(table(value))


def _in_code(tree: ast.Module) -> Iterator[str]:
    """Raises ValueError unless each mention of the group is the key of a literal."""
    values: list[ast.expr] = []
    mentions = 0
    for node in ast.walk(tree):
        if isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            values += (value for key, value in pairs if isinstance(key, ast.Constant) and key.value == GROUP)
        elif isinstance(node, ast.keyword) and node.arg == GROUP:  # dict(pytest11=[...])
            values.append(node.value)
            mentions += 1
        elif isinstance(node, ast.Constant) and GROUP in str(node.value):
            mentions += 1
    if mentions > len(values):
        raise ValueError("not a literal")
    for value in values:
        yield from _listed(ast.literal_eval(value))


def _listed(value: object) -> list[str]:
    if isinstance(value, dict):
        value = [f"{name}={module}" for name, module in value.items()]
    lines = map(str, value) if isinstance(value, list | tuple) else str(value).splitlines()
    return ["".join(line.split()) for line in lines if line.strip()]
