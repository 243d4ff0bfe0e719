"""Which names a change could give another meaning, file by file. Only the tests that mention one are expanded.

It goes by words, so it may name too much, which costs only time.
"""

from __future__ import annotations

from functools import cached_property

from freezegate.change.change import Change
from freezegate.hints import TYPE_CHECKING
from freezegate.languages.model import EVERY_TEST
from freezegate.text import words

if TYPE_CHECKING:
    from freezegate.weakening.helpers import Helpers

FEW = 30  # names, for which a search of the text is quicker than splitting it into words


class Reach:
    def __init__(self, change: Change, language: str, paths: list[str]) -> None:
        self._change = change
        self._base, self._head = change.base.side(language), change.head.side(language)
        self._language = language
        self.stale: dict[str, set[str]] = {}
        self.wholly: set[str] = set()  # unchanged files in which every test is stale. They have not been parsed
        self.causes: dict[str, set[str]] = {}  # the changed files whose names reach each from outside
        self.imported: set[str] = set()  # the files whose names some other file takes
        self.new_words: set[str] = set()  # those of the helpers and constants that the change writes
        self._exported: dict[str, set[str]] = {}
        pending = {}
        for path in paths:
            before, after = self._base.definitions(path), self._head.definitions(path)
            differing = {name for name, _ in before.items() ^ after.items()}
            self.new_words.update(*(words(after.get(name, "")) for name in differing if not name.startswith("test")))
            altered = {name for name in differing if not self._is_unmoved(path, name, "")}
            self.causes[path] = set()
            pending[path] = self._spread(path, altered, before)
        self._own = {path: set(names) for path, names in self.stale.items()}  # through each file's own edits
        while pending := {path: names for path, names in pending.items() if names}:
            pending = self._pass_on(pending)

    def touches(self, path: str, text: str, apart_from: str) -> bool:
        """Whether code of this file, apart from its own name, mentions anything stale."""
        return path in self.wholly or _has_any(text, self.stale.get(path, set()), apart_from)

    def touches_from_within(self, path: str, text: str, apart_from: str) -> bool:
        """The same, for what the file's own edits have made stale."""
        return _has_any(text, self._own.get(path, set()), apart_from)

    def _spread(self, path: str, names: set[str], definitions: dict[str, str]) -> set[str]:
        """Adds the names, and those that mention them. Gives what other files have yet to hear of."""
        stale = self.stale.setdefault(path, set())
        fresh = names - stale
        mentions = self._mentions(path, definitions) if fresh else {}
        while fresh:
            stale |= fresh
            reached = ((name, word) for word in fresh for name in mentions.get(word, ()) if name not in stale)
            handed = self._base.found_by_name(path, fresh, self._head) - stale
            fresh = handed | {name for name, word in reached if not self._is_unmoved(path, name, word)}
        told = self._exported.setdefault(path, set())
        untold = self._base.exported(path, stale, self._head) - told
        told |= untold
        return untold

    def _mentions(self, path: str, definitions: dict[str, str]) -> dict[str, list[str]]:
        """For each word, the names whose text has it. A test that nothing calls passes nothing on."""
        tests = self._base.uncalled_tests(path)
        mentions: dict[str, list[str]] = {}
        for name, text in definitions.items():
            if name not in tests:
                is_an_import = text.replace(".", "").isidentifier()  # whose text is its dotted origin
                said = {text.rpartition(".")[2]} if is_an_import else words(text)
                for word in said:
                    mentions.setdefault(word, []).append(name)
        return mentions

    def _is_unmoved(self, path: str, name: str, by: str) -> bool:
        """It pays to look closer only at a file that others share."""
        return not self._change.base.layout.holds_tests(path) and self._helpers.is_unmoved(path, name, by)

    @cached_property
    def _helpers(self) -> Helpers:
        from freezegate.weakening.helpers import Helpers

        return Helpers(self._change, self._language)

    def _ends_at(self, user: str) -> bool:
        is_an_unchanged_test_file = user not in self._change.paths and self._change.base.layout.holds_tests(user)
        return is_an_unchanged_test_file and not self._base.PASSES_ON_EVERY_TEST

    def _pass_on(self, pending: dict[str, set[str]]) -> dict[str, set[str]]:
        further: dict[str, set[str]] = {}
        for user, used in self._base.users.of(list(pending)).items():
            self.imported.update(used)
            names = {name for path in used for name in self._base.taken(user, path, pending[path])}
            if names:
                self.causes.setdefault(user, set()).update(self._own.keys() & used, *map(self.causes.__getitem__, used))
            if EVERY_TEST in names and self._ends_at(user):
                self.wholly.add(user)
                names.remove(EVERY_TEST)
            if names - self.stale.get(user, set()):
                further[user] = self._spread(user, names, self._base.definitions(user))
        return further


def _has_any(text: str, stale: set[str], apart_from: str) -> bool:
    if EVERY_TEST in stale:
        return True
    named = [name for name in stale if name in text and name != apart_from] if len(stale) < FEW else stale
    return bool(named) and not (words(text) - {apart_from}).isdisjoint(named)
