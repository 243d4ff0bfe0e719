"""Which names a change could give another meaning, file by file. Only the tests that mention one are expanded.

It goes by words, so it may name too much, which costs time. It never names too little.
"""

from __future__ import annotations

from freezegate.change.change import Change
from freezegate.languages.model import EVERY_TEST
from freezegate.text import words


class Reach:
    def __init__(self, change: Change, paths: list[str]) -> None:
        self._base, self._head = change.base.python, change.head.python
        self.stale: dict[str, set[str]] = {}
        self.causes: dict[str, set[str]] = {}  # the changed files that lead to each
        self.imported: set[str] = set()  # the files whose names some other file takes
        self.new_words: set[str] = set()  # those of the helpers and constants that the change writes
        self._exported: dict[str, set[str]] = {}
        pending = {}
        for path in paths:
            before, after = self._base.definitions(path), self._head.definitions(path)
            differing = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
            self.new_words.update(*(words(after.get(name, "")) for name in differing if not name.startswith("test")))
            pending[path] = self._spread(path, differing, {path}, before, after)
        while pending := {path: names for path, names in pending.items() if names}:
            pending = self._pass_on(pending)

    def _spread(
        self, path: str, names: set[str], causes: set[str], before: dict[str, str], after: dict[str, str]
    ) -> set[str]:
        """Adds the names, and those that mention them. Gives what other files have yet to hear of."""
        stale = self.stale.setdefault(path, set())
        self.causes.setdefault(path, set()).update(causes)
        fresh = names - stale
        mentions: dict[str, list[str]] = {}
        for name, text in before.items() if fresh else ():
            if not name.startswith("test") or "fixture" in text:
                for word in words(text):
                    mentions.setdefault(word, []).append(name)
        while fresh:
            stale |= fresh
            fresh = {name for word in fresh for name in mentions.get(word, ())} - stale
        exported = self._base.exported(path, stale, self._head) - self._exported.get(path, set())
        self._exported[path] = self._exported.get(path, set()) | exported
        return exported

    def _pass_on(self, pending: dict[str, set[str]]) -> dict[str, set[str]]:
        further: dict[str, set[str]] = {}
        for user, (text, sources) in self._base.users_of(list(pending)).items():
            self.imported.update(sources)
            takes_all = "import *" in text
            names = {name for path in sources for name in pending[path] if takes_all or name in text}
            if names - self.stale.get(user, set()):
                causes = set[str]().union(*(self.causes[path] for path in sources))
                further[user] = self._spread(user, names, causes, self._base.definitions(user), {})
        return further

    def touches(self, path: str, text: str, apart_from: str) -> bool:
        stale = self.stale.get(path, set())
        if EVERY_TEST in stale:
            return True
        return (
            not stale.isdisjoint(words(text) - {apart_from})
            if len(stale) > 9 or any(name in text for name in stale)
            else False
        )
