"""The harness files of one tree, as text and as tables."""

from __future__ import annotations

import ast
import posixpath
from functools import cached_property
from typing import Any

from freezegate import limits
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.python import config_files

TOP = "/top"  # stands for the working copy's absolute path


def joined(folder: str, path: str) -> str:
    """A path as written in a folder, from the top of the tree. The top itself is empty."""
    return posixpath.normpath(posixpath.join(TOP, folder, path)).removeprefix(TOP).removeprefix("/")


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def table(value: Any, *keys: Any) -> dict[Any, Any]:
    """The table under these keys; empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def syntax(path: str, text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Invalid(f"{path}: not valid Python ({error}); correct it") from None


class Files:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.tree = snapshot.tree
        self.read: set[str] = set()  # since a caller last emptied it
        self.texts: dict[str, str] = {}

    @cached_property
    def paths(self) -> list[str]:
        return list(self.tree.files())

    def has(self, path: str) -> bool:
        return not path or self.tree.entry(path) is not None or self.tree.has_folder(path)

    def within(self, folder: str) -> list[str]:
        """The paths directly inside a folder."""
        listed = {joined(folder, name) for name in self.tree.names_in(folder)}
        return sorted(listed | {path for path in self.tree.edits if posixpath.dirname(path) == folder})

    def text(self, path: str) -> str:
        """Empty if the file is absent. Raises Invalid, as do the methods below."""
        self.read.add(path)
        if path not in self.texts:
            data = self.tree.read(path, limits.CONFIG) or b""
            self.texts[path] = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        return self.texts[path]

    def may_name(self, path: str, word: str) -> bool:
        """A quick no, without parsing. TOML can spell a key in escapes."""
        text = self.text(path)
        return word in text or (path.endswith(".toml") and "\\" in text)

    def toml(self, path: str) -> dict[str, Any]:
        try:
            return config_files.toml(self.text(path))
        except (ValueError, RecursionError) as error:
            raise Invalid(f"{path}: not valid TOML ({error}); correct it") from None

    def ini(self, path: str, text: str | None = None) -> dict[str, dict[str, str]]:
        import configparser

        parser = configparser.RawConfigParser(strict=False)
        try:
            parser.read_string(self.text(path) if text is None else text, path)
        except configparser.Error as error:
            raise Invalid(f"{path}: cannot be read ({' '.join(str(error).split())}); correct it") from None
        return {name: dict(parser.items(name)) for name in parser.sections()}
