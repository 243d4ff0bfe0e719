"""Which tests could use a file, told from the names that their files hold."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cache

from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot
from freezegate.ledger.outline import Row, locked_items
from freezegate.weakening.data import files

OTHER_TESTS = ("*[Tt]est*", "*[._]spec.*", "*.rs")  # in any language, and their data
LISTS_A_FOLDER = ("iterdir(", "listdir(", "scandir(", '"*"', "'*'")
COMPARES = r"==|[eE]qual|\b(?:expected|want)\w* *(?:, err )?:?= "  # assert show() == read("a.txt")
NAMED = r"""(?<=['"/])[^'"/\n]+(?=['"])"""  # a.txt in "data/a.txt"
GLOB = r"""(?<=["'/])[\w.*?-]*\*[\w.*?-]*(?=["'])"""  # "case_*.json"
MOST_SEARCHES = 50  # each reads the test side; past this, the answer is the one that asks


class Users:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._answers: dict[tuple[str, ...], list[str]] = {}

    def could_use(self, path: str) -> bool:
        """Whether a plugin may find it by its name, or a test holds its name, a folder of it or its suffix."""
        *folders, name = files.inside_tests(path).split("/")
        stem, suffix = posixpath.splitext(name)
        if name.startswith("test") or self._is_spent:
            return True
        patterns = [before + suffix for before in "*'\"" if suffix]
        return self._say(path, *folders, *patterns, *LISTS_A_FOLDER) or self._say(path, stem)

    def import_it(self, path: str) -> bool:
        """A Python file among the samples that is imported is a helper, which is read as code."""
        if not path.endswith(".py"):
            return False
        folder, stem = _last_two(path.removesuffix(".py"))
        return self._say(path, f"{folder}.{stem}", f"{folder} import", f"{stem} import", f"import {stem}")

    def reach(self, path: str) -> bool:
        """For a file that takes over from another: a test holds its name, or a path that ends in its folder."""
        folder, name = _last_two(path)
        endings = [folder + ending for ending in ('"', "'", '/"', "/'", "/*") if folder]
        return self._say(path, *endings) or self._say(path, name)

    def compare_whole(self, paths: Collection[str]) -> set[str]:
        """Those that a line of a test names and compares, so that a line added to one is no further case."""
        texts = self._texts("", *sorted(set(map(posixpath.basename, paths))))
        lines = [line for text in texts for line in text.split("\n") if re.search(COMPARES, line)]
        named = set(re.findall(NAMED, "\n".join(lines)))
        return {path for path in paths if self._is_spent or posixpath.basename(path) in named}

    def still_fits(self, path: str, new_name: str) -> bool:
        """Whether each glob in the tests that fits the file's name also fits the new one."""
        folder, name = _last_two(path)
        texts = self._texts(path, "*" + posixpath.splitext(name)[1], f'{folder}"', f"{folder}'", f"{folder}/")
        globs = {glob for text in texts for glob in re.findall(GLOB, text) if fnmatchcase(name, glob)}
        return not self._is_spent and all(fnmatchcase(new_name, glob) for glob in globs)

    def look_for(self, path: str) -> bool:
        """Whether a test holds the file's name or its suffix as a whole string, or as the end of one."""
        name = posixpath.basename(path)
        words = {name, posixpath.splitext(name)[1] or name}
        return self._is_spent or self._say(path, *sorted(word + quote for word in words for quote in "'\""))

    @property
    def _is_spent(self) -> bool:
        return len(self._answers) >= MOST_SEARCHES

    def _texts(self, path: str, *words: str) -> list[str]:
        return [self._snapshot.tree.text(file) for file in self._holding(path, *words)]

    def _say(self, path: str, *words: str) -> bool:
        return any(self._holding(path, *words))

    def _holding(self, path: str, *words: str) -> Iterator[str]:
        """The other files of the test side that hold any of the words."""
        layout = self._snapshot.layout
        if words not in self._answers and len(self._answers) <= MOST_SEARCHES:
            self._answers[words] = self._snapshot.tree.search(words, ["*.py", *OTHER_TESTS])
        for other in self._answers.get(words, ()):
            if other != path and (
                layout.is_test_side(other) or layout.holds_tests(other) or layout.looks_like_tests(other)
            ):
                yield other


def _last_two(path: str) -> tuple[str, str]:
    """The names of the file's folder and of the file."""
    folder, name = posixpath.split(path)
    return posixpath.basename(folder), name


def held_strictly(change: Change, paths: Collection[str]) -> set[str]:
    """Those that the file of a frozen, property or golden-locked test names, or that are named after it."""
    base, outline = change.base, change.rules.target.outline
    if not paths or not any(outline.counts.values()):
        return set()

    @cache
    def is_strict(file: str) -> bool:
        tests = base.tests_in(file) if base.layout.holds_tests(file) else ()
        return any(_is_strict(row) for test in tests for row in change.rules.target.rows_for(test))

    stems = {path: posixpath.splitext(posixpath.basename(path))[0] for path in paths}
    named = set()
    for file in filter(is_strict, base.tree.search(set(stems.values()), ["*.py", *OTHER_TESTS])):
        named.update(re.findall(NAMED, files.content(base, file)))
    held = {path for path, stem in stems.items() if stem in named or posixpath.basename(path) in named}
    return held | {path for path in paths if any(map(is_strict, _namesakes(path)))}


def is_locked(change: Change, path: str) -> bool:
    return any(path in locked_items(row) for row in change.rules.target.outline.rows_at(path))


def _is_strict(row: Row) -> bool:
    return row.get("lane") in ("freeze", "property") or any("::" not in item for item in locked_items(row))


def _namesakes(path: str) -> list[str]:
    """Plugins keep `__snapshots__/test_a.ambr` and `test_a/x.yml` for `test_a.py`, and Jest `a.test.js.snap`."""
    plain = re.sub(r"(?:^|(?<=/))_*snapshots_*/(?:snap_)?", "", path)
    stem = posixpath.splitext(plain)[0]
    return [stem, stem + ".py", posixpath.dirname(plain) + ".py"]
