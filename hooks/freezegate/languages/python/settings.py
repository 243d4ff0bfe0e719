"""Which files and names pytest collects, by its configuration."""

from __future__ import annotations

import posixpath
from fnmatch import fnmatchcase
from itertools import pairwise

# In pytest's order: the first that has pytest settings is the only one that it reads.
CONFIG_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
DEFAULTS = {
    "python_files": ["test_*.py", "*_test.py"],
    "python_classes": ["Test"],
    "python_functions": ["test"],
    "norecursedirs": ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"],
}


class Settings:
    def __init__(self, path: str, options: dict[str, list[str]]) -> None:
        """`options` holds each setting as a list of words; `path` is the file that gave them."""
        self.path = path
        self.options = DEFAULTS | options
        self.roots = [posixpath.normpath(root) for root in self.options.get("testpaths", [])]
        self._ignored = [posixpath.normpath(path) for path in self.arguments("--ignore")]
        self._ignored_globs = self.arguments("--ignore-glob")
        self._folders: dict[str, bool] = {}

    @property
    def reach(self) -> list[list[str]]:
        """Everything that decides what is collected."""
        return [self.roots, self._ignored, self._ignored_globs, *(self.options[key] for key in DEFAULTS)]

    def arguments(self, flag: str) -> list[str]:
        """The values that addopts gives to a flag."""
        words = self.options.get("addopts", [])
        joined = flag + "=" if flag.startswith("--") else flag
        values = [word.removeprefix(joined) for word in words if word.startswith(joined) and word != flag]
        return values + [value for word, value in pairwise(words) if word == flag]

    def collects(self, path: str) -> bool:
        if not path.endswith(".py"):
            return False
        if path not in self.roots and not any(_fits(path, glob) for glob in self.options["python_files"]):
            return False
        if (decided := self._decides(path)) is not None:
            return decided
        return self._searches(path.rpartition("/")[0])

    def _searches(self, folder: str) -> bool:
        """The nearest folder that the settings say anything about decides."""
        if folder not in self._folders:
            decided, one = None, folder
            while one and decided is None:
                decided = self._decides(one)
                if decided is None and any(_fits(one, glob) for glob in self.options["norecursedirs"]):
                    decided = False
                one = one.rpartition("/")[0]
            self._folders[folder] = (not self.roots or "." in self.roots) if decided is None else decided
        return self._folders[folder]

    def _decides(self, path: str) -> bool | None:
        """True for one of the testpaths, and False for a path that is ignored."""
        if any(_is_root(path, root) for root in self.roots):
            return True
        if path in self._ignored or any(fnmatchcase(path, glob) for glob in self._ignored_globs):
            return False
        return None

    def is_test(self, name: str, kind: str) -> bool:
        """`kind` is python_functions or python_classes, whose words are prefixes or globs."""
        words = self.options[kind]
        return name.startswith(tuple(words)) or any(fnmatchcase(name, w) for w in words if not w.isidentifier())


def _fits(path: str, glob: str) -> bool:
    """As pytest matches: a glob without a slash meets only the last segment."""
    return fnmatchcase("/" + path, "*/" + glob) if "/" in glob else fnmatchcase(path.rpartition("/")[2], glob)


def _is_root(path: str, root: str) -> bool:
    if path == root or not {"*", "?", "["} & set(root):
        return path == root
    if "**" in root:
        return fnmatchcase(path, root) or fnmatchcase(path, root.replace("**/", ""))
    return path.count("/") == root.count("/") and fnmatchcase(path, root)
