"""One tree's tests in a language that tree-sitter reads."""

from __future__ import annotations

from collections.abc import Container
from functools import cached_property

from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING
from freezegate.languages.model import EVERY_TEST
from freezegate.languages.side import Side
from freezegate.languages.syntax.reader import Reader, Test, Unit
from freezegate.languages.syntax.signatures import Signatures

if TYPE_CHECKING:
    from freezegate.languages import protocols
    from freezegate.languages.expansion.names import Space
    from freezegate.languages.expansion.statements import Expansion

SAMPLE_FOLDERS = {"fixtures", "__fixtures__", "testdata", "test_data", "test-data", "data", "cases", "samples"}
SAMPLE_FOLDERS |= {"static", "bench", "benches", "benchmark", "benchmarks"}


def is_a_sample(path: str) -> bool:
    return not SAMPLE_FOLDERS.isdisjoint(path.split("/"))


class SyntaxSide(Side):
    def __init__(self, reader: Reader) -> None:
        super().__init__(Users(reader))
        self._reader = reader

    @property
    def reader(self) -> Reader:
        return self._reader

    @cached_property
    def signatures(self) -> Signatures:
        return Signatures(self._reader)

    def text_of(self, path: str) -> str:
        return self._reader.text(path)

    def expand(self, test: protocols.Test) -> protocols.Expanded:
        from freezegate.languages.syntax.expanded import Expanded  # a change that only adds tests never needs it

        assert isinstance(test, Test)
        return Expanded(test, self._reader)

    def surroundings(self, test: protocols.Test) -> str:
        assert isinstance(test, Test)
        return f"{test.around} {' '.join(self._reader.unit(test.path).loads)}"

    def definitions(self, path: str) -> dict[str, str]:
        unit = self._readable(path)
        if not unit:  # what its runner can load may do anything
            return {EVERY_TEST: self.text_of(path)}
        found: dict[str, list[str]] = {}
        for scope in (unit.top, *unit.inner):
            for part in scope.parts:
                names = (*part.names, EVERY_TEST) if part.acts else part.names
                for name in names:
                    found.setdefault(name, []).append(part.text)
        if unit.open_imports:
            found.setdefault(EVERY_TEST, []).extend(unit.open_imports)
        return {name: "\n".join(texts) for name, texts in found.items()}

    def exported(self, path: str, stale: set[str], head: Side) -> set[str]:
        units = filter(None, (side._readable(path) for side in (self, head) if isinstance(side, SyntaxSide)))
        return stale.difference(*(unit.private for unit in units))

    def loose_names(self, path: str, stale: set[str], *, is_imported: bool) -> list[str]:
        """A file that no test imports may be one that the runner's settings name. A sample is judged as data."""
        if is_a_sample(path):
            return []
        unit = self._readable(path)
        if not unit or is_imported or self._reader.layout.holds_tests(path):
            return []
        return sorted(stale & {EVERY_TEST, *unit.top.parts_of})

    def over_the_run(self, path: str, tests: Container[str] | None = None) -> set[str]:
        unit = self._readable(path)
        return set(unit.over_the_run if unit else ())

    def space_of(self, expansion: Expansion, path: str, owner: str) -> Space:
        return expansion.space(self._reader.unit(path).top)

    def _readable(self, path: str) -> Unit | None:
        try:
            return self._reader.unit(path)
        except Invalid:
            return None


class Users:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.text = reader.text

    def of(self, paths: list[str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in paths:
            for user in self._reader.users(path):
                if user != path:
                    found.setdefault(user, []).append(path)
        return found

    def hands_on(self, file: str, path: str) -> bool:
        return self._reader.hands_on(file, path)
