"""`baseline.txt`: the ids of the tests that need no lane, one a line."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable

from freezegate.errors import Invalid
from freezegate.text import raw


def path_beside(ledger: str) -> str:
    return posixpath.join(posixpath.dirname(ledger), "baseline.txt")


def line_for(test_id: str) -> str:
    """A file's name may hold a line break, which is written as an escape."""
    return test_id.replace("\n", "\\n").replace("\r", "\\r").strip()


def parse(data: bytes, path: str) -> set[str]:
    if b"\0" in data:
        raise Invalid(f"{path}: is not UTF-8 text; save it as UTF-8")
    text = data.decode("utf-8-sig", "surrogateescape").replace("\r", "\n")
    return set(map(str.strip, text.split("\n"))) - {""}


def dump(lines: Iterable[str]) -> bytes:
    return raw("".join(line + "\n" for line in sorted(lines)))
