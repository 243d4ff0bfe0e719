"""Where a tree keeps its tests. Every commit asks, so no Python is parsed here.

Paths and settings tell. Only where a name could be the product's too, as `testing.py` can, is the text searched.
"""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.git.tree import Tree
from freezegate.languages.python import conventions as usual
from freezegate.languages.python.folders import Folders, folder_of, parent_of
from freezegate.languages.python.settings import CONFIG_FILES, Settings


class Start(NamedTuple):
    """A folder in which pytest may be started, and the settings that it has there."""

    folder: str
    settings: Settings


class Layout:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.folders = Folders(tree)
        self._starts: dict[str, list[Start]] = {}
        self._collecting: dict[str, list[Settings]] = {}
        self._unusual: dict[str, bool] = {}
        self._test_folders = {"": False}
        self._with_tests: dict[str, bool] = {}

    def holds_tests(self, path: str) -> bool:
        """Whether some runner collects tests from a Python file at this path. Doctests are apart."""
        return (
            path.endswith(".py")
            and self.may_run(path)
            and (bool(self.collecting(path)) or self.unittest_collects(path))
        )

    def collecting(self, path: str) -> list[Settings]:
        """The settings under which pytest collects this file, nearest first."""
        if path not in self._collecting:
            starts = self.starts(folder_of(path))
            self._collecting[path] = [settings for top, settings in starts if settings.collects(path[len(top) :])]
        return self._collecting[path]

    def may_run(self, path: str) -> bool:
        """A quick no for most of a tree: under usual settings, all that a runner takes has `test` in its path."""
        if "test" in path:
            return True
        folder = folder_of(path)
        if folder not in self._unusual:
            self._unusual[folder] = any(_is_unusual(settings) for _, settings in self.starts(folder))
        return self._unusual[folder]

    def unittest_collects(self, path: str) -> bool:
        """unittest and Django load every `test*.py`, and the `__init__.py` of a package."""
        folder, name = folder_of(path), path.rpartition("/")[2]
        is_package = path.endswith(("tests/__init__.py", "test/__init__.py"))
        if not (is_package or fnmatchcase(name, "test*.py")) or _is_foreign(folder):
            return False
        if (is_package or name.startswith("test_")) and self.settings_for(path).path and not self._is_django(folder):
            return False  # the project's runner is pytest, whose settings have the last word on these
        is_plainly_named = name.startswith(("tests.", "tests_", "test_")) or "tests" in folder.split("/")
        return self._says(path, usual.MAY_BIND_A_TEST_CASE if is_plainly_named else usual.DEFINES_A_TEST_METHOD)

    def prefers_unittest(self, path: str) -> bool:
        """Whether the file is in a Django project that shows no sign of pytest."""
        folder = folder_of(path)
        if self.starts(folder)[0].settings.path or not self._is_django(folder):
            return False
        return not any("conftest.py" in self.folders.names(one) for one in _above(folder))

    def has_doctests(self, path: str) -> bool:
        """Whether pytest runs the `>>>` examples of a file at this path."""
        if not self.may_run(path):
            return False
        return any(_runs_examples(start, path) for start in self.starts(folder_of(path)))

    def shows_examples(self, path: str) -> bool:
        """Whether pytest would find a doctest in the file as it stands."""
        return self.has_doctests(path) and self._says(path, usual.SHOWS_AN_EXAMPLE)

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

    @cached_property
    def globs(self) -> list[str]:
        """Pathspecs that cover the test side's Python files. A helper beside a flat test file can have any name."""
        return ["*.py"]

    def settings_for(self, path: str) -> Settings:
        """The settings under which pytest collects this file; if it does not, the nearest."""
        starts = self.starts(folder_of(path))
        collecting = self.collecting(path) if len(starts) > 1 else []
        return collecting[0] if collecting else starts[0].settings

    def reach(self, folder: str) -> list[object]:
        """Everything that decides what the runners collect in a folder."""
        found: list[object] = [self._is_django(folder)]
        for top, settings in self.starts(folder):
            doctests = [word for word in settings.options.get("addopts", []) if word.startswith("--doctest-")]
            doctests += settings.arguments("--doctest-glob")
            found += [top, bool(settings.path), settings.reach, doctests, settings.options.get("bdd_features_base_dir")]
        return found

    def import_roots(self, folder: str) -> list[str]:
        """Where an absolute import in this folder may lead, nearest first. Each is empty or ends in a slash."""
        roots = [one for one in _above(folder)[:-1] if not self.folders.is_package(one)]
        for _, settings in self.starts(folder):
            for word in " ".join(settings.options.get("pythonpath", [])).split():
                place = posixpath.normpath(folder_of(settings.path) + word)
                if not place.startswith(("/", "..")):
                    roots.append("" if place == "." else place + "/")
        return list(dict.fromkeys([*roots, "", *(root + "src/" for root in (*roots, ""))]))

    def settings_in(self, folder: str) -> Settings | None:
        """The pytest settings that a folder (empty, or ending in a slash) holds. Raises Invalid."""
        for path in (folder + name for name in CONFIG_FILES if self.tree.entry(folder + name)):

            def parse(data: bytes, path: str = path) -> list[dict[str, list[str]] | None]:
                from freezegate.languages.python import config_files

                return [config_files.parse(data, path)]

            if (options := self.tree.parsed(path, limits.CONFIG, parse)[0]) is not None:
                return Settings(path, options)
        return None

    def starts(self, folder: str) -> list[Start]:
        """The top, and each project or folder with settings on the way down to this one. Nearest first."""
        if folder not in self._starts:
            found: list[Start] = []
            for one in reversed(_above(folder)):
                if one not in self._starts:
                    self._starts[one] = self._start_in(one, found) + found
                found = self._starts[one]
        return self._starts[folder]

    def _start_in(self, folder: str, outer: list[Start]) -> list[Start]:
        if not outer:
            return [Start("", self._own_settings("") or Settings("", {}))]
        names = self.folders.names(folder)
        if names.isdisjoint((*CONFIG_FILES, *usual.PROJECT_FILES)) or _is_foreign(folder):
            return []
        if own := self._own_settings(folder):
            return [Start(folder, own)]
        if names.isdisjoint(usual.PROJECT_FILES) or self.folders.is_package(folder) or "tests" in folder.split("/"):
            return []
        inherited = outer[0].settings  # testpaths count only in the folder of their file
        return [Start(folder, Settings(inherited.path, inherited.options | {"testpaths": []}))]

    def _own_settings(self, folder: str) -> Settings | None:
        """pytest runs nothing under settings that it cannot read, so the defaults stand in for those."""
        try:
            found = self.settings_in(folder)
        except Invalid:
            return Settings("", {})
        if found and not any(set(root) & set("*?[") for root in found.roots):
            places = [folder + root for root in found.roots]
            if not any(self.tree.has_folder(place) or self.tree.entry(place) for place in places):
                found.roots = []  # pytest then starts from the folder itself
        return found

    def _is_django(self, folder: str) -> bool:
        return any(not self.folders.names(one).isdisjoint(usual.DJANGO_FILES) for one in _above(folder))

    def _is_test_folder(self, folder: str) -> bool:
        if folder not in self._test_folders:
            found = False
            for one in reversed(_above(folder)):
                if one not in self._test_folders:
                    self._test_folders[one] = found or self._begins_the_test_side(one)
                found = self._test_folders[one]
        return self._test_folders[folder]

    def _begins_the_test_side(self, folder: str) -> bool:
        parent, name = parent_of(folder), folder[:-1].rpartition("/")[2]
        if name in usual.TOOL_FOLDERS:
            if not self.folders.is_package(parent):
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
            self._with_tests[folder] = any(self.holds_tests(folder + name) for name in self.folders.names(folder))
        return self._with_tests[folder]

    def _is_helper(self, folder: str, stem: str) -> bool:
        """A module beside test files that serves them. One with a test file named after it is their subject."""
        path, names = f"{folder}{stem}.py", self.folders.names(folder)
        if f"test_{stem}.py" in names or f"{stem}_test.py" in names or not self._has_test_files(folder):
            return False
        if stem in usual.HELPER_NAMES or self._says(path, usual.IMPORTS_A_TEST_LIBRARY):
            return True
        if stem in ("helper", "helpers") and not self.folders.is_package(folder):
            return True
        is_for_checks = stem in usual.SHARED_NAMES or self._says(path, usual.DEFINES_A_CHECK)
        return is_for_checks and self._says(path, usual.ASSERTS)

    def _says(self, path: str, pattern: bytes) -> bool:
        """A file that cannot be read may say anything."""
        try:
            return bool(re.search(pattern, self.tree.read(path, limits.SOURCE) or b""))
        except Invalid:
            return True


def _above(folder: str) -> list[str]:
    """The folder, then each one around it."""
    found = [folder]
    while found[-1]:
        found.append(parent_of(found[-1]))
    return found


def _is_foreign(folder: str) -> bool:
    return any(name in usual.FOREIGN_FOLDERS or name.startswith((".", "{{")) for name in folder.split("/"))


def _is_unusual(settings: Settings) -> bool:
    named = [
        *settings.options["python_files"],
        *(root for root in settings.roots if root.endswith((".py", ".rst", ".txt"))),
    ]
    return any("test" not in glob for glob in named) or "--doctest-" in " ".join(settings.options.get("addopts", []))


def _runs_examples(start: Start, path: str) -> bool:
    settings, inside, name = start.settings, path[len(start.folder) :], path.rpartition("/")[2]
    if name.endswith(".py"):
        fits = "--doctest-modules" in settings.options.get("addopts", []) and name not in ("setup.py", "__main__.py")
    else:
        is_named = name.endswith((".txt", ".rst")) and inside in settings.roots
        globs = settings.arguments("--doctest-glob") or ["test*.txt"]
        fits = is_named or any(
            fnmatchcase("/" + path, "*/" + glob) if "/" in glob else fnmatchcase(name, glob) for glob in globs
        )
    if not fits or inside in settings.arguments("--ignore"):
        return False
    any_name = Settings(settings.path, settings.options | {"python_files": ["*"], "testpaths": settings.roots})
    return inside in settings.roots or any_name.collects(inside.removesuffix(".py") + ".py")
