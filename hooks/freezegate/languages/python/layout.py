"""Where a tree keeps its tests, told from paths and settings alone. Every commit asks, so no Python is parsed here."""

from __future__ import annotations

from functools import cached_property

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.git.tree import Tree
from freezegate.languages.python.settings import CONFIG_FILES, Settings

TEST_FOLDERS = {"test", "tests", "testing"}


class Layout:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def holds_tests(self, path: str) -> bool:
        """Whether some runner collects tests from a file at this path."""
        return self.settings_for(path).collects(path)

    def is_test_side(self, path: str) -> bool:
        """Test files and their conftests, helpers, data and snapshots, as against the product."""
        *folders, name = path.split("/")
        return name == "conftest.py" or not TEST_FOLDERS.isdisjoint(folders) or self.holds_tests(path)

    def settings_for(self, path: str) -> Settings:
        """The settings under which pytest collects this file."""
        return self._top_settings

    def import_roots(self, folder: str) -> list[str]:
        """Where an absolute import in this folder may lead, nearest first. Each is empty or ends in a slash."""
        names = folder.split("/")[:-1]
        above = ["".join(name + "/" for name in names[:end]) for end in range(len(names), 0, -1)]
        roots = [one for one in above if not self.tree.entry(one + "__init__.py")]
        return [*roots, "", *(root + "src/" for root in (*roots, ""))]

    def settings_in(self, folder: str) -> Settings | None:
        """The pytest settings that a folder (empty, or ending in a slash) holds. Raises Invalid."""
        for path in (folder + name for name in CONFIG_FILES if self.tree.entry(folder + name)):

            def parse(data: bytes, path: str = path) -> list[dict[str, list[str]] | None]:
                from freezegate.languages.python import config_files

                return [config_files.parse(data, path)]

            if (options := self.tree.parsed(path, limits.CONFIG, parse)[0]) is not None:
                return Settings(path, options)
        return None

    @cached_property
    def _top_settings(self) -> Settings:
        """pytest runs nothing under settings that it cannot read, so the defaults stand in for those."""
        try:
            found = self.settings_in("") or Settings("", {})
        except Invalid:
            return Settings("", {})
        globs = any(set(root) & set("*?[") for root in found.roots)
        if not globs and not any(self.tree.has_folder(root) or self.tree.entry(root) for root in found.roots):
            found.roots = []  # pytest then starts from the top
        return found
