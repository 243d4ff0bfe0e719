"""Where each word of a file stands. Going straight to the few that matter is far faster than walking the tree."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from freezegate.languages.javascript.forms import WRAPPERS
from freezegate.languages.syntax.trees import Syntax

STORES = ("=", "++", "--")  # these count as words
WORD = rb"[\w$]+|(?<![=!])=(?![=>])|\+\+|--"  # the `=` of `a = b` and `a += b`, but not of `a === b` or `a => b`


class Occurrences:
    def __init__(self, root: Syntax) -> None:
        self._root = root
        self.source = b" " * root.start_byte + (root.text or b"")
        self._starts: dict[bytes, list[int]] = {}
        for found in re.finditer(WORD, self.source):
            self._starts.setdefault(found[0], []).append(found.start())

    @property
    def words(self) -> list[str]:
        return [word.decode() for word in self._starts]

    def nodes(self, words: Iterable[str]) -> list[Syntax]:
        """The smallest named node at each occurrence, in the order of the text. It may be a string or a comment."""
        starts = sorted(start for word in words for start in self._starts.get(word.encode(), ()))
        found = (self._root.named_descendant_for_byte_range(start, start + 1) for start in starts)
        return list(dict.fromkeys(filter(None, found)))

    def calls(self, words: Iterable[str]) -> Iterator[Syntax]:
        """Those of a function or a method with one of these names."""
        for node in self.nodes(words):
            callee = node.parent if node.type == "property_identifier" else node
            while callee and callee.parent and callee.parent.type in WRAPPERS:
                callee = callee.parent
            call = callee and callee.parent
            if call and call.child_by_field_name("function") == callee:
                yield call
