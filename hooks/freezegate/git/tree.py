"""The files of a commit, of the index or of the working directory, read on demand."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection
from fnmatch import fnmatchcase
from functools import cached_property

from freezegate import limits
from freezegate.errors import Invalid, Problem
from freezegate.git.repo import STAGED, Repo
from freezegate.hints import NamedTuple, TypeVar
from freezegate.text import decoded, raw

FOLDER = b"40000"
T = TypeVar("T")


class Entry(NamedTuple):
    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        """False for a link or a submodule."""
        return self.mode.startswith("100")


Edits = dict[str, "Entry | None"]


class Tree:
    """A tree object (none: the empty tree), with `edits` laid over it."""

    def __init__(self, repo: Repo, oid: str | None, edits: Edits | None = None) -> None:
        self.repo = repo
        self.oid = oid
        self.edits = edits or {}
        self._folder_ids = {"": oid}

    @classmethod
    def of(cls, repo: Repo, commit: str | None) -> Tree:
        return cls(repo, commit and repo.commit(commit).tree)

    @classmethod
    def staged(cls, repo: Repo) -> Tree:
        """The index (git honours GIT_INDEX_FILE), as edits to HEAD's tree."""
        oid = cls.of(repo, repo.head()).oid
        base = "HEAD" if oid else repo.run("hash-object", "-t", "tree", "--stdin").strip()
        return cls(repo, oid, parse_raw_diff(repo.run(*STAGED, base, "--")))

    def entry(self, path: str) -> Entry | None:
        if path in self.edits:
            return self.edits[path]
        folder, _, name = path.rpartition("/")
        return _entry(self._folder(self._folder_id(folder)).get(raw(name)))

    def read(self, path: str, limit: int | None = None) -> bytes | None:
        entry = self.entry(path)
        if entry and not entry.is_file:
            raise Invalid(f"{path}: is a link or a submodule, which freezegate does not follow; make it a plain file")
        return entry and self.repo.read(entry.oid, limit, path)

    def text(self, path: str) -> str:
        """A source file's text. Empty for a file that is absent or cannot be read."""
        try:
            return decoded(self.read(path, limits.SOURCE) or b"")
        except Invalid:
            return ""

    def state(self, path: str) -> str:
        """A path's mode and id, or that it is absent."""
        return " ".join(self.entry(path) or ("absent",))

    def parsed(self, path: str, limit: int, parse: Callable[[bytes], T], variant: str = "") -> T:
        """What `parse` makes of a file, which must be plain data: it is cached by the file's id."""
        return self.derived(path, variant, lambda: parse(self.read(path, limit) or b""))

    def derived(self, path: str, what: str, compute: Callable[[], T]) -> T:
        """Plain data that follows from one file alone."""
        return self.repo.cache.get(f"{path} {self.state(path)} {what}", compute)

    def search(self, words: Collection[str], globs: Collection[str]) -> list[str]:
        """The files that fit a glob (whose `*` also spans folders) and hold any of the words."""
        found = set()
        if self.oid and words:
            options = ("-l", "-z", "-F", "--text", "--no-color", "--no-textconv", "--no-recurse-submodules")
            patterns = [part for word in words for part in ("-e", word)]
            listing = self.repo.run(
                "--no-literal-pathspecs", "grep", *options, *patterns, self.oid, "--", *globs, ok=(0, 1)
            )
            found = {line.partition(":")[2] for line in listing.split("\0")[:-1]} - self.edits.keys()
        for path, entry in self.edits.items():
            if entry and entry.is_file and any(fnmatchcase(path, glob) for glob in globs):
                data = self.repo.read(entry.oid)
                if any(raw(word) in data for word in words):
                    found.add(path)
        return sorted(found)

    def files(self) -> dict[str, Entry]:
        """Every file. The cost follows the repository, so the doors avoid it."""
        listing = self.repo.run("ls-tree", "-r", "-z", "--full-tree", self.oid) if self.oid else ""
        found: Edits = {}
        for line in listing.split("\0")[:-1]:
            about, _, path = line.partition("\t")
            found[path] = Entry(about[:6], about.rpartition(" ")[2])
        return {path: entry for path, entry in (found | self.edits).items() if entry}

    def names_in(self, folder: str) -> list[str]:
        """What a folder of the tree object holds."""
        return [decoded(name) for name in self._folder(self._folder_id(folder))]

    def files_in(self, folder: str) -> dict[str, Entry]:
        """The files directly in a folder below the top."""
        paths = {f"{folder}/{name}" for name in self.names_in(folder)}
        paths.update(path for path in self.edits if path.rpartition("/")[0] == folder)
        return {path: entry for path in sorted(paths) if (entry := self.entry(path))}

    def cache_key(self, folder: str) -> str:
        """What changes whenever `files_in` does, found without reading the folder."""
        edits = [edit for edit in self.edits.items() if edit[0].startswith(folder + "/")]
        return f"{self._folder_id(folder)} {edits}"

    def has_folder(self, path: str) -> bool:
        return self._folder_id(path) is not None or path in self._edited_folders

    @cached_property
    def _edited_folders(self) -> set[str]:
        added = [path.split("/") for path, entry in self.edits.items() if entry]
        return {"/".join(names[:end]) for names in added for end in range(1, len(names))}

    def changed_paths(self, other: Tree) -> list[str]:
        """Every path whose content, mode or type differs. A rename is a deletion and an addition."""
        paths = {*self.edits, *other.edits}
        pending = [("", self.oid, other.oid)] if self.oid != other.oid else []
        while pending:
            prefix, old, new = pending.pop()
            ours, theirs = self._folder(old), self._folder(new)
            for name in {name for name, _ in ours.items() ^ theirs.items()}:
                path, sides = prefix + decoded(name), (ours.get(name), theirs.get(name))
                below = [side[1].hex() if side and side[0] == FOLDER else None for side in sides]
                if any(below):
                    pending.append((path + "/", below[0], below[1]))
                if any(side and side[0] != FOLDER for side in sides):
                    paths.add(path)
        if self.edits or other.edits:
            paths = {path for path in paths if self.entry(path) != other.entry(path)}
        return sorted(paths)

    def _folder_id(self, path: str) -> str | None:
        if path not in self._folder_ids:
            oid = self.oid
            for name in raw(path).split(b"/"):
                found = self._folder(oid).get(name)
                oid = found[1].hex() if found and found[0] == FOLDER else None
            self._folder_ids[path] = oid
        return self._folder_ids[path]

    def _folder(self, oid: str | None) -> dict[bytes, tuple[bytes, bytes]]:
        if oid is None:
            return {}
        if oid not in self.repo.folders:
            self.repo.folders[oid] = parse_tree(self.repo.read(oid), oid)
        return self.repo.folders[oid]


class WorkTree(Tree):
    """The working directory, for the commands that edit the ledger or judge a test run."""

    def __init__(self, repo: Repo) -> None:
        super().__init__(repo, None)

    def entry(self, path: str) -> Entry | None:
        """The id is a stand-in, which changes when the file does."""
        full = os.path.join(self.repo.top, path)
        if not (os.path.isfile(full) or os.path.islink(full)):
            return None
        stat = os.lstat(full)
        mode = "120000" if os.path.islink(full) else "100644"
        return Entry(mode, f"{stat.st_ino}-{stat.st_size}-{stat.st_mtime_ns}-{stat.st_ctime_ns}")

    def read(self, path: str, limit: int | None = None) -> bytes | None:
        """With a limit, the text on disk. Without, the bytes that git would store: what a lock covers."""
        entry = self.entry(path)
        if not entry or not entry.is_file:
            return super().read(path)
        if limit is None:
            return self.repo.read(self.repo.run("hash-object", "-w", "--", path).strip())
        with open(os.path.join(self.repo.top, path), "rb") as stream:
            limits.check_size(path, os.fstat(stream.fileno()).st_size, limit)
            return stream.read()

    def files(self) -> dict[str, Entry]:
        """Without the untracked files of a virtual environment, which git ignores by itself only from Python 3.13."""
        listed = self.repo.run("ls-files", "-zt", "--cached", "--others", "--exclude-standard").split("\0")[:-1]
        marks = (line for line in listed if line.startswith("? ") and line.endswith("/pyvenv.cfg"))  # ? is untracked
        environments = tuple(line.removesuffix("pyvenv.cfg") for line in marks)
        paths = (line[2:] for line in listed if not line.startswith(environments))
        return {path: entry for path in paths if (entry := self.entry(path))}

    def files_in(self, folder: str) -> dict[str, Entry]:
        full = os.path.join(self.repo.top, folder)
        names = os.listdir(full) if os.path.isdir(full) and not os.path.islink(full) else []
        return {f"{folder}/{name}": entry for name in sorted(names) if (entry := self.entry(f"{folder}/{name}"))}

    def cache_key(self, folder: str) -> str:
        return str(self.files_in(folder))

    def has_folder(self, path: str) -> bool:
        return os.path.isdir(os.path.join(self.repo.top, path))


def _entry(found: tuple[bytes, bytes] | None) -> Entry | None:
    return Entry(found[0].decode(), found[1].hex()) if found and found[0] != FOLDER else None


def parse_tree(data: bytes, oid: str) -> dict[bytes, tuple[bytes, bytes]]:
    """A tree object as {name: (mode, id)}. A tree that could check out as something else is refused."""
    width = len(oid) // 2
    rows = re.findall(rb"(?s)(0?)([1-7][0-7]{4,5}) ([^\0/]+)\0(.{%d})" % width, data)
    entries = {name: (mode, child) for _, mode, name, child in rows}
    size = sum(len(zero) + len(mode) + len(name) for zero, mode, name, _ in rows) + len(rows) * (width + 2)
    if size != len(data) or len(entries) != len(rows) or b"." in entries or b".." in entries:
        raise Problem(f"git tree {oid} is malformed or names a file twice; run `git fsck`")
    return entries


def parse_raw_diff(output: str) -> Edits:
    """The new side of `diff --raw -z`."""
    fields = output.split("\0")
    if fields.pop() or len(fields) % 2 or any(about.count(" ") != 4 for about in fields[::2]):
        raise Problem("git's list of staged changes is cut short; run `git status`")
    edits: Edits = {}
    for about, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, oid, status = about.split(" ")
        if status == "U":
            raise Problem(f"{path} has an unresolved conflict; resolve it and run `git add`")
        edits[path] = None if status == "D" else Entry(mode, oid)
    return edits
