"""As much of a shell as it takes to tell which programs a script starts, and whether their failure counts."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator
from functools import lru_cache


def words_of(text: str) -> list[str]:
    """Text with an unclosed quote is split at its spaces."""
    return list(_unquoted(text)) if "'" in text or '"' in text or "\\" in text else text.split()


def flags_of(words: list[str], takes: Callable[[str, str], bool]) -> Iterator[tuple[str, str]]:
    """(flag, value) for each flag, and ("", word) for any other word. `takes` says if a flag takes the next word."""
    pending = words[::-1]
    while pending:
        word = pending.pop()
        flag, equals, value = word.partition("=")
        if not word.startswith("-"):
            yield "", word
        elif not equals and pending and takes(flag, pending[-1]):
            yield flag, pending.pop()
        else:
            yield flag, value


@lru_cache(maxsize=1024)  # shlex is slow, and each row of a matrix has the same words
def _unquoted(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()
