"""Parsed files, kept by object id under `freezegate/cache` in the git directory, where no patch can write.

The cache only saves time: an entry that is missing, damaged or cannot be written is computed again.
"""

from __future__ import annotations

import marshal
import os
import sys
from binascii import crc32
from collections.abc import Callable

from freezegate import __version__, files, limits
from freezegate.hints import Any, TypeVar

T = TypeVar("T")
SHAPE = 3  # raise it when a cached value gets another form, since an editable install keeps its version
MOST_ENTRIES = 128
MOST_BYTES = 64 * limits.MB


class Cache:
    def __init__(self, git_dir: str | None) -> None:
        """With no directory, nothing is kept beyond this process."""
        self._folder = git_dir and os.path.join(git_dir, "freezegate", "cache")
        self._build = f"{__version__} {SHAPE} {sys.hexversion} {os.stat(__file__).st_mtime_ns}"
        self._memory: dict[str, Any] = {}

    def get(self, key: str, compute: Callable[[], T]) -> T:
        """The value for `key`, which must be made of plain lists, dicts, strings and numbers."""
        if key not in self._memory:
            value = self.load(key)
            if value is None:
                value = compute()
                self.store(key, value)
            self._memory[key] = value
        return self._memory[key]  # type: ignore[no-any-return]

    def load(self, key: str) -> Any:
        if not self._folder:
            return None
        try:
            with open(self._path(key), "rb") as stream:
                seal, body = stream.readline(), stream.read()
        except OSError:
            return None
        return marshal.loads(body) if seal == self._seal(key, body) else None

    def store(self, key: str, value: object) -> None:
        if not self._folder:
            return
        body = marshal.dumps(value)  # type: ignore[arg-type]
        try:
            files.write({self._path(key): self._seal(key, body) + body})
            self._evict(self._folder)
        except OSError:
            return

    def _path(self, key: str) -> str:
        return f"{self._folder}/{crc32(ascii((key, sys.hexversion, __file__)).encode()):08x}"

    def _seal(self, key: str, body: bytes) -> bytes:
        return f"{self._build} {key!a} {crc32(body)}\n".encode()

    @staticmethod
    def _evict(folder: str) -> None:
        size = 0
        newest_first = sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime)
        for number, entry in enumerate(newest_first):
            size += entry.stat().st_size
            if number >= MOST_ENTRIES or size > MOST_BYTES:
                os.unlink(entry.path)
