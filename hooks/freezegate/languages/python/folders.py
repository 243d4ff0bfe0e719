"""What each folder of a tree holds. A folder's path is empty, or ends in a slash."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property

from freezegate.git.tree import Tree, WorkTree


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def parent_of(folder: str) -> str:
    return folder_of(folder[:-1])


def above(folder: str) -> list[str]:
    """The folder, then each one around it."""
    found = [folder]
    while found[-1]:
        found.append(parent_of(found[-1]))
    return found


class Folders:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._names: dict[str, set[str]] = {}

    def names(self, folder: str) -> set[str]:
        """Those of its files and folders. A file has none."""
        if folder not in self._names:
            edits = self._edits.get(folder, {})
            self._names[folder] = {name for name in (*self._stored(folder), *edits) if edits.get(name, True)}
        return self._names[folder]

    def learn(self, files: Iterable[str]) -> None:
        """Take every folder's names from the list of all files, which is far cheaper than asking git for each."""
        found: dict[str, set[str]] = {"": set()}
        for path in files:
            folder, slash, name = path.rpartition("/")
            while folder + slash not in found:
                found[folder + slash] = {name}
                folder, slash, name = folder.rpartition("/")
            found[folder + slash].add(name)
        self._names |= found

    def is_package(self, folder: str) -> bool:
        return "__init__.py" in self.names(folder)

    def files_below(self, folder: str) -> list[str]:
        paths = [folder + name for name in sorted(self.names(folder))]
        return [file for path in paths for file in ([path] if self._tree.entry(path) else self.files_below(path + "/"))]

    def _stored(self, folder: str) -> list[str]:
        if not isinstance(self._tree, WorkTree):
            return self._tree.names_in(folder[:-1])
        try:
            return os.listdir(os.path.join(self._tree.repo.top, folder))
        except OSError:
            return []

    @cached_property
    def _edits(self) -> dict[str, dict[str, bool]]:
        """For each folder, the names that the tree's edits add (true) or remove."""
        found: dict[str, dict[str, bool]] = {}
        for path, entry in self._tree.edits.items():
            folder, name = folder_of(path), path.rpartition("/")[2]
            found.setdefault(folder, {}).setdefault(name, bool(entry))
            while entry and folder:
                folder, name = parent_of(folder), folder[:-1].rpartition("/")[2]
                found.setdefault(folder, {})[name] = True
        return found
