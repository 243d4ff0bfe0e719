"""Users' text, made safe for a terminal, a shell or a trailer, and a few helpers for messages."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable

CI_MARKERS = (
    *("CI", "GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL", "BUILDKITE", "TF_BUILD"),
    *("TEAMCITY_VERSION", "CODEBUILD_BUILD_ID"),
)


def printable(text: str) -> str:
    """One line with no control characters and nothing that a CI log would take for a command."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    if "::" in text and text.lstrip().startswith("::"):
        text = text.replace(":", "\\x3a", 1)
    return text.replace("##[", "#\\x23[").replace("##vso[", "#\\x23vso[")


def complain(lines: Iterable[str]) -> None:
    """GitLab shows on the web only the lines that have its prefix."""
    prefix = "GL-HOOK-ERR: " if os.environ.get("GL_PROTOCOL") else ""
    print("\n".join(prefix + line for line in lines), file=sys.stderr)


def quote(word: str) -> str:
    """One shell word that survives being printed and pasted."""
    if printable(word) != word:
        return "$'" + "".join(chr(b) if b < 128 and chr(b).isalnum() else f"\\x{b:02x}" for b in raw(word)) + "'"
    import shlex

    return shlex.quote(word)


def raw(text: str) -> bytes:
    """The bytes of a path or message as git holds them, UTF-8 or not."""
    return text.encode("utf-8", "surrogateescape")


def decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def folded(path: str) -> str:
    """The path as a file system that ignores case and Unicode form sees it."""
    if path.isascii():
        return path.lower()
    import unicodedata

    return unicodedata.normalize("NFC", path).casefold()


def digest(*parts: object) -> str:
    """A 128-bit digest of strings, numbers and lists of them."""
    import hashlib

    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def words(text: str) -> set[str]:
    """A name may also hold marks that are no letters, as in Hindi or Thai."""
    found = set(re.findall(r"\w+", text))
    return found if text.isascii() else found.union(re.findall(r"[^\x00-/:-@\[-^`{-\x7f]+", text))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: Iterable[str], most: int = 3) -> str:
    """The first few items, and how many more there are."""
    items = list(items)
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def suggestion(word: object, known: Iterable[str]) -> str:
    import difflib

    known = list(known)
    nearest = difflib.get_close_matches(str(word).lower(), known, 1)
    return f"did you mean {nearest[0]}?" if nearest else f"use one of {', '.join(known)}"


def in_ci() -> bool:
    return any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in CI_MARKERS)
