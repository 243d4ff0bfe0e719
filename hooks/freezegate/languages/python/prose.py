"""Telling Python's strings and comments from its code, without a parser."""

from __future__ import annotations

import re

from freezegate.text import words

_STRING = "|".join(
    [rf"{q}{q}{q}[^{q}\\]*(?:(?:\\.|{q}(?!{q}{q}))[^{q}\\]*)*{q}{q}{q}" for q in "\"'"]
    + [rf"{q}[^{q}\\\n]*(?:\\.[^{q}\\\n]*)*{q}" for q in "\"'"]
)
PROSE = rf"{_STRING}|#[^\n]*|\\."
_F_STRING = r"""["'](?:(?<=\b[fFtT].)|(?<=\b[fFtTrR]{2}.))"""


def long_strings(text: str) -> list[str]:
    """Those that span lines."""
    if "\\\n" not in text and '"""' not in text and "'''" not in text:
        return []
    return [piece for piece in re.findall(f"(?s){PROSE}", text) if "\n" in piece[1:-1]]


def without_prose(text: str) -> str:
    """Code without its strings and comments."""
    return re.sub(f"(?s){PROSE}", " ", text)


def possible_code(text: str) -> str:
    """All that may be code. Only a parser finds an f-string's end, so the text is whole from the first one on."""
    pieces = re.finditer(f"(?s)({_F_STRING})|{PROSE}", text) if re.search(_F_STRING, text) else ()
    first = next((piece.start() for piece in pieces if piece[1]), len(text))
    return without_prose(text[:first]) + text[first:]


def names_in(code: str) -> set[str]:
    """At least its names and keywords, however it is laid out."""
    return words(possible_code(code))
