"""Which names of a Java file a change can touch, and which of those other files may use."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from functools import cache

from freezegate.errors import Invalid
from freezegate.hints import NamedTuple
from freezegate.languages.java.leaks import JavaLeaks
from freezegate.languages.java.outline import File
from freezegate.languages.java.reader import SUITE, Reader
from freezegate.languages.model import EVERY_TEST
from freezegate.languages.side import Side
from freezegate.languages.syntax.trees import text
from freezegate.languages.syntax.typed import TypedSide
from freezegate.text import words

IMPORT, TEST, CLASS, MEMBER = "import", "test", "class", "member"


class Entry(NamedTuple):
    name: str
    text: str
    kind: str = MEMBER


class JavaSide(TypedSide):
    _reader: Reader

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._entries = cache(self._read)
        self._leaks = JavaLeaks(self)

    def over_the_run(self, path: str, tests: Container[str] | None = None) -> set[str]:
        return self._leaks.over_the_run(path, tests)

    def definitions(self, path: str) -> dict[str, str]:
        found: dict[str, list[str]] = {}
        for name, written, _ in self._entries(path):
            found.setdefault(name, []).append(written)
        return {name: "\n".join(texts) for name, texts in found.items()}

    def exported(self, path: str, stale: set[str], head: Side) -> set[str]:
        """An import matters to other files through what uses it, a test if they inherit it, a new file by its name."""
        assert isinstance(head, JavaSide)
        before, after = self._entries(path), head._entries(path)
        if after and not self._reader.tree.entry(path):
            return stale.intersection(head._reader.classes.file(path).classes)
        if EVERY_TEST in stale:  # any name in the file may mean something else
            return (stale | _names(before, TEST, CLASS, MEMBER)) - {EVERY_TEST}
        imports, tests = (_names(before + after, kind) for kind in (IMPORT, TEST))
        others = _names(before + after, CLASS, MEMBER)
        used = words(" ".join(one.text for one in before if one.kind == CLASS))
        found = stale - (imports - tests - others - used)
        are_all_tests = before and found and found <= tests - others
        return set() if are_all_tests and not self._may_be_inherited(self._reader.classes.file(path)) else found

    def taken(self, user: str, path: str, names: set[str]) -> set[str]:
        """Only a subclass can reach a member without naming its class, which is stale whenever the member is."""
        if not self._reader.hands_on(user, path):
            entries = self._entries(path)
            names = names - (_names(entries, IMPORT, TEST, MEMBER) - _names(entries, CLASS))
        return super().taken(user, path, names)

    def loose_names(self, path: str, stale: set[str], *, is_imported: bool) -> list[str]:
        return [SUITE] if SUITE in stale else []

    def _may_be_inherited(self, file: File) -> bool:
        """Only its own package can see a class that is not public, so the rest of the tree is not searched."""
        if not file.is_in_place or any("public" in one.modifiers for one in file.classes.values()):
            return True
        users = self._reader.tree.search(file.classes, [f"*{file.prefix.replace('.', '/')}*.java"])
        texts = [self._reader.text(path) for path in users if path != file.path]
        return any(re.search(r"\b(extends|implements)\b", one) for one in texts)

    def _read(self, path: str) -> list[Entry]:
        try:
            suites = [Entry(SUITE, part.text) for part in self._reader.unit(path).top.parts]
            return [*suites, *self._entries_of(self._reader.classes.file(path))]
        except Invalid:
            return []

    def _entries_of(self, file: File) -> Iterator[Entry]:
        """A class has the text of all but its tests, so whoever names it hears of any other change in it."""
        yield Entry(EVERY_TEST, f"package {file.prefix}", CLASS)
        for name, owners in (*file.imports.items(), *file.static_imports.items()):
            yield Entry(EVERY_TEST if name == "*" else name, f"import {' '.join(owners)}", IMPORT)
        for one in file.all_classes():
            tests = {each for each in one.members if each.is_virtual and self._reader.classes.is_a_test(each)}
            others = [member.node for member in one.members if member not in tests]
            yield Entry(one.name, " ".join([*map(text, one.heading + others), *one.inner]), CLASS)
            for member in (each for each in one.members if each.name):
                yield Entry(member.name, text(member.node), TEST if member in tests else MEMBER)


def _names(entries: list[Entry], *kinds: str) -> set[str]:
    return {one.name for one in entries if one.kind in kinds}
