"""What the product's own diff renames, and whose parameters it changes."""

from __future__ import annotations

import re
from functools import cache, cached_property

from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot
from freezegate.hints import TYPE_CHECKING, NamedTuple
from freezegate.languages import globs_of, language_of
from freezegate.text import words

if TYPE_CHECKING:
    from freezegate.languages.protocols import Parameters

MOST_FILES = 40  # that have lost one word, or that a deleted file may have become
LONGEST_LINE = 500


class Edit(NamedTuple):
    lost: str  # the lines that a file no longer has
    defined: set[str]  # the functions and classes that it has now


class Rename(NamedTuple):
    new_words: set[str]
    has_an_alias: bool  # the old word is still defined, to lead to the new one


class Product:
    def __init__(self, change: Change, language: str) -> None:
        self._change = change
        self._language = language
        self._base, self._head = change.base.tree, change.head.tree
        self._old_text, self._new_text = change.base.layout.product_text, change.head.layout.product_text
        self._before, self._after = change.base.side(language).signatures, change.head.side(language).signatures
        self._headed = cache(self._with_a_changed_heading)
        self.rename = cache(self._rename)
        self.is_kept_beside = cache(self._is_kept_beside)

    def parameters(self, was: str, name: str) -> tuple[Parameters, Parameters] | None:
        """Before and after, of the one function or class of this name that gained or dropped some."""
        found = []
        for path in self._headed(name):
            before = self._before.parameters(path, was)
            after = self._after.parameters(path, name)
            if before is not None and after is not None and set(before) != set(after):
                found.append((before, after))
        return found[0] if len(found) == 1 else None

    def _is_kept_beside(self, word: str, new: str) -> bool:
        """Whether the product still has a thing of the old name, so that a test which takes the new one leaves it.

        If the diff takes one away, another may stay in a file that has no thing of the new name.
        """
        base, head = self._change.base, self._change.head
        is_taken_away = any(self._provided(base, path, word) for path in self._losing(word))
        for path in self._head.search([word], globs_of(self._language)):
            if not head.layout.is_test_side(path):
                is_more_than_an_alias = any(new not in words(text) for text in self._provided(head, path, word))
                if is_more_than_an_alias and (not is_taken_away or self._provided(head, path, new)):
                    return True
        return False

    def _provided(self, side: Snapshot, path: str, word: str) -> list[str]:
        """A file's definitions of this name, and its lines that set such an attribute."""
        text, signatures = side.layout.product_text(path), side.side(self._language).signatures
        stores = re.findall(rf"\.[\s\\]*{re.escape(word)}[\s\\)]*(?::[^=\n]+)?=[^=].*", text)  # self.total = 0
        return stores + signatures.definitions(path, word) if re.search(rf"\b{re.escape(word)}\b", text) else []

    def _losing(self, word: str) -> list[str]:
        """The files that have lost a line with this word."""
        found = [path for path, edit in self._edits.items() if word in edit.lost and word in words(edit.lost)]
        return found[:MOST_FILES]

    def _rename(self, word: str) -> Rename:
        """The words that stand where this one stood.

        They must be new to those files, unless the diff also removes the old word's definition or makes it an alias.
        """
        paths = self._losing(word)
        found = {new for path in paths for new in self._in_its_place(word, path)}
        if not found:
            return Rename(found, has_an_alias=False)
        before = [text for path in paths for text in self._before.definitions(path, word)]
        left = [text for path in paths for text in self._after.definitions(path, word)]
        found = {new for new in found if all(new in words(text) for text in left)}
        was_an_alias = left and any(found & words(text) for text in before)
        if not before or was_an_alias:
            found = found.difference(*(words(self._old_text(path)) for path in paths))
        return Rename(found, has_an_alias=bool(left))

    def _in_its_place(self, word: str, path: str) -> set[str]:
        """A line that starts as a lost one did, but for this word. What follows a bracket may have changed too."""
        before = _lines(self._old_text(path))
        after = _lines(self._new_text(path)) if self._head.entry(path) else self._lines_of_new_files
        lost, gained = before - after, after - before
        found = set()
        for line in (line for line in lost if word in line):
            opening = line.partition("(")[0]
            pieces = re.split(rf"\b{re.escape(word)}\b", opening if word in opening else line[:LONGEST_LINE])
            if len(pieces) > 1:
                pattern = re.compile(r"(\w+)".join(map(re.escape, pieces)))
                found |= _matches(pattern, gained) - _matches(pattern, lost)
        return found

    def _with_a_changed_heading(self, name: str) -> list[str]:
        """The files in which the heading of a function or class of this name has changed."""
        found = []
        for path in (path for path, edit in self._edits.items() if name in edit.defined):
            before, after = self._old_text(path), self._new_text(path)
            old, new = _lines(before), _lines(after)
            if name in self._before.headed_by(old - new, before) | self._after.headed_by(new - old, after):
                found.append(path)
        return found

    @cached_property
    def _paths(self) -> list[str]:
        changed = self._change.paths.keys() - set(self._change.test_side)
        return sorted(path for path in changed if language_of(path) == self._language)

    @cached_property
    def _lines_of_new_files(self) -> set[str]:
        """A file that is gone may be one of these."""
        new = [path for path in self._paths if not self._base.entry(path)]
        return {line for path in new[:MOST_FILES] for line in _lines(self._new_text(path))}

    @cached_property
    def _edits(self) -> dict[str, Edit]:
        """Those of the files that were there before."""
        found = {}
        for path in self._paths:
            if before := self._old_text(path):
                after = self._new_text(path)
                lost = _lines(before).difference(after.split("\n"))
                found[path] = Edit("\n".join(lost), set(self._after.defined_in(after)))
        return found


def _lines(text: str) -> set[str]:
    return set(text.split("\n"))


def _matches(pattern: re.Pattern[str], lines: set[str]) -> set[str]:
    return {match[1] for match in map(pattern.match, lines) if match}
