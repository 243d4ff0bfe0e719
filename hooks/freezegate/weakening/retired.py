"""Telling a test that left with its feature from one that was only in the way."""

from __future__ import annotations

import builtins
import contextlib
import re
from functools import cache, cached_property
from itertools import chain

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.weakening.syntax import TERM

# A function, class, parameter, attribute or constant; or a key or flag, which is a string of one word.
DEFINES = re.compile(
    r"""\b(?:def|class) +(\w+)|^(\w+) *[:=]|\.(\w+) *(?::[^=]+)?=(?!=)|[(,] *\**(\w+) *[:=](?!=)"""
    r"""|^ +(\w+)(?:: |=)|["']-*([\w.-]{4,})["']"""
)
EVERYDAY = {name for kind in (builtins, str, list, dict, set) for name in dir(kind)}
A_FEATURE = 4  # lines by which a file must shrink
ENOUGH_IN_COMMON = 2  # words between a test and those lines


class Retired:
    """What a change takes out of the product."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._is_gone = cache(self._look_for)

    def explaining(self, words: set[str]) -> str | None:
        """The part of the product, now gone, that test code with these words was about."""
        words = words - EVERYDAY
        defined, cut = self._losses
        if name := next((word for word in sorted(words & defined.keys()) if self._is_gone(word)), None):
            return name
        return next((f"code in {path}" for path, gone in cut.items() if len(words & gone) >= ENOUGH_IN_COMMON), None)

    def _look_for(self, word: str) -> bool:
        used = re.compile(rf"{re.escape(word)}(?<!\w{re.escape(word)})(?!\w)").search
        tests = (
            module.source.text
            for path in self._change.test_files
            if (module := self._change.head.readable_module(path))
        )
        return not any(map(used, chain((_text(self._change.head, path) for path in self._losses[0][word]), tests)))

    @cached_property
    def _losses(self) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
        """The names that only removed lines define, with their files; and the words cut from each file that shrank."""
        change = self._change
        defined: dict[str, set[str]] = {}
        cut: dict[str, set[str]] = {}
        added: set[str] = set()
        for path in change.paths:
            if path.endswith(".py") and not change.is_support(path):
                before, after = (set(_text(side, path).split("\n")) for side in (change.base, change.head))
                removed, written = _code(before - after), _code(after - before)
                added.update(map(str.strip, written))
                for groups in (groups for line in removed for groups in DEFINES.findall(line[:500])):
                    defined.setdefault("".join(groups), set()).add(path)
                if len(removed) - len(written) >= A_FEATURE:
                    cut[path] = removed
        named = set(TERM.findall("\n".join(added))) if defined else set()
        not_moved = {path: {line for line in lines if line.strip() not in added} for path, lines in cut.items()}
        return (
            {word: paths for word, paths in defined.items() if word not in named},
            {path: set(TERM.findall("\n".join(lines))) for path, lines in not_moved.items() if len(lines) >= A_FEATURE},
        )


def _code(lines: set[str]) -> set[str]:
    """Without comments, and without the lines that read as prose."""
    return {
        code for line in lines if re.search(r"[(=:]|\b(?:return|import)\b", code := line.partition("# ")[0].rstrip())
    }


def _text(side: Snapshot, path: str) -> str:
    with contextlib.suppress(Invalid):
        return (side.tree.read(path, limits.SOURCE) or b"").decode(errors="replace")
    return ""
