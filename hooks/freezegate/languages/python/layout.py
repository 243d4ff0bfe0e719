"""Where a tree keeps its tests. Every commit asks, so no Python is parsed here.

Paths and settings tell. Only where a name could be the product's too, as `testing.py` can, is the text searched.
"""

from __future__ import annotations

import posixpath
import re

from freezegate.git.tree import Tree
from freezegate.languages.python import conventions as usual
from freezegate.languages.python.folders import above, folder_of, parent_of
from freezegate.languages.python.runners import Runners


class Layout(Runners):
    """Adds what serves the tests to the files that hold them."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._projects: dict[str, list[str]] = {}
        self._test_folders = {"": False}
        self._with_tests: dict[str, bool] = {}

    def is_test_side(self, path: str) -> bool:
        """Test files and their conftests, helpers, data and snapshots, as against the product."""
        folder, name = folder_of(path), path.rpartition("/")[2]
        if name == "conftest.py" or name.endswith(usual.DATA_ENDINGS) or self._is_test_folder(folder):
            return True
        return name.endswith(".py") and (self.holds_tests(path) or self._is_helper(folder, name[:-3]))

    def looks_like_tests(self, path: str) -> bool:
        """Whether a file is named as tests are, in any language, and yet no test is read from it."""
        has_a_word = "est" in path or "spec" in path or ".cy." in path or path.endswith((".bats", ".robot"))
        return has_a_word and bool(re.search(usual.TEST_FILE, path)) and not self.holds_tests(path)

    def import_roots(self, folder: str) -> list[str]:
        """Where an absolute import in this folder may lead, nearest first. Each is empty or ends in a slash."""
        roots = [one for one in above(folder)[:-1] if not self.folders.is_package(one)]
        for _, settings in self.starts(folder):
            for word in settings.options.get("pythonpath", []):
                place = posixpath.normpath(folder_of(settings.path) + word)
                if not place.startswith(("/", "..")):
                    roots.append("" if place == "." else place + "/")
        groups = ([*roots, ""], self._neighbours(self.starts(folder)[0].folder))
        return list(dict.fromkeys(root + end for group in groups for end in ("", "src/") for root in group))

    def _neighbours(self, folder: str) -> list[str]:
        """The projects beside a project of a monorepo, or beside a folder around it, which it may have installed."""
        if folder not in self._projects:
            names = self.folders.names
            outer = (one for one in above(folder)[1:] if not self.folders.is_package(one))
            beside = (f"{one}{name}/" for one in outer for name in sorted(names(one)) if "." not in name)
            self._projects[folder] = [one for one in beside if not names(one).isdisjoint(usual.PROJECT_FILES)]
        return self._projects[folder]

    def _is_test_folder(self, folder: str) -> bool:
        if folder not in self._test_folders:
            found = False
            for one in reversed(above(folder)):
                if one not in self._test_folders:
                    self._test_folders[one] = found or self._begins_the_test_side(one)
                found = self._test_folders[one]
        return self._test_folders[folder]

    def _begins_the_test_side(self, folder: str) -> bool:
        parent, name = parent_of(folder), folder[:-1].rpartition("/")[2]
        if name in usual.TOOL_FOLDERS:
            if not self.folders.is_package(parent) and not parent.startswith(("doc/", "docs/")):
                return True
            inside = (f"{folder}{one}/" for one in self.folders.names(folder) if "." not in one and one != "tests")
            return any(map(self._has_test_files, (folder, *inside)))
        if name in usual.DATA_FOLDERS:
            beside = self.folders.names(parent)
            is_placed = not parent or not beside.isdisjoint({"tests", *usual.PROJECT_FILES})
            is_code = name != "fixtures" and self.folders.is_package(folder)
            return not is_code and (is_placed or self._has_test_files(parent))
        if name == "features":
            return "steps" in self.folders.names(folder) or any(
                one.endswith(".feature") for one in self.folders.names(folder)
            )
        return name in usual.TEST_FOLDERS

    def _has_test_files(self, folder: str) -> bool:
        if folder not in self._with_tests:
            names = (name for name in self.folders.names(folder) if self.holds_tests(folder + name))
            self._with_tests[folder] = any(  # a package that ships a `testing.py` is no folder of tests
                name.startswith(usual.TEST_PREFIXES) or self.collecting(folder + name) for name in names
            )
        return self._with_tests[folder]

    def _is_helper(self, folder: str, stem: str) -> bool:
        """A module beside test files that serves them. One with a test file named after it is their subject."""
        path, names = f"{folder}{stem}.py", self.folders.names(folder)
        if not folder and stem.startswith(("checks", "assert", "test")) and self.tree.has_folder("tests"):
            return not self.tree.entry(f"tests/test_{stem}.py") and self._says(path, usual.ASSERTS)
        if f"test_{stem}.py" in names or f"{stem}_test.py" in names or not self._has_test_files(folder):
            return False
        if stem in usual.HELPER_NAMES or self._says(path, usual.IMPORTS_A_TEST_LIBRARY):
            return True
        if self.folders.is_package(folder):  # as a Django app is, where most modules are the product's
            return (
                stem in usual.SHARED_NAMES
                and self._says(path, usual.DEFINES_A_CHECK)
                and self._says(path, usual.ASSERTS)
            )
        if stem in ("helper", "helpers"):
            return True
        is_for_checks = stem in usual.SHARED_NAMES or self._says(path, usual.DEFINES_A_CHECK)
        return is_for_checks and self._says(path, usual.ASSERTS)
