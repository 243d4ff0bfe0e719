"""A file's text as entries, by its kind and its ending. The heavy readers are imported when a file needs them."""

from __future__ import annotations

from freezegate.errors import Invalid
from freezegate.weakening.data import entries, features
from freezegate.weakening.data.entries import Entry
from freezegate.weakening.data.files import DOCTESTS, FEATURE, ROWS, SNAPSHOTS

DOCUMENTS = (".json", ".yaml", ".yml", ".toml")


def entries_of(text: str, path: str, kind: str) -> list[Entry] | None:
    """None if the text has no parts, or cannot be read as its kind."""
    if not text:
        return []
    try:
        return None if text.startswith("\0") else _read(text, path, kind)
    except (Invalid, ValueError, RecursionError):
        return None


def _read(text: str, path: str, kind: str) -> list[Entry] | None:
    if kind == DOCTESTS:
        from freezegate.weakening.data import doctests

        return doctests.entries(text, path)
    if kind == FEATURE:
        return features.entries(text)
    if kind == SNAPSHOTS:
        return entries.snapshots(text)
    if path.endswith(DOCUMENTS):
        from freezegate.weakening.data import documents

        return documents.entries(text, path, is_table=kind == ROWS)
    return entries.rows(text) if kind == ROWS else None
