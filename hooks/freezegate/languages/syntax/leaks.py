"""Which tests of a file leave something changed for other tests.

Only a test whose text could do that is written out, so most changes do not load the expansion.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cache

from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING
from freezegate.languages.syntax.sharing import Sharing, Trail
from freezegate.languages.syntax.tidy import has
from freezegate.text import words

if TYPE_CHECKING:
    from freezegate.languages.syntax.reader import Test
    from freezegate.languages.syntax.side import SyntaxSide


class Leaks(Sharing):
    SUSPECT: str  # a pattern for the text of all that may change it

    def __init__(self, side: SyntaxSide) -> None:
        super().__init__(side)
        self.of = cache(self._trails)
        self._written_out: dict[str, Trail] = {}  # by test id
        self.helpers_of = cache(self.helper_files)

    @abstractmethod
    def helper_files(self, path: str) -> list[str]:
        """The other files of the test side whose code a file may call. Raises Invalid."""

    def suspect(self, path: str) -> str:
        return self.SUSPECT

    def definitions(self, path: str) -> list[tuple[str, str]]:
        return list(self.side.definitions(path).items())

    def over_the_run(self, path: str, tests: Container[str] | None = None) -> set[str]:
        trails = self._trails(path, tests).values()
        return {f"`{place}`, which a test leaves changed," for trail in trails for place in trail.left}

    def _trails(self, path: str, among: Container[str] | None = None) -> dict[str, Trail]:
        """By test id. A file that cannot be read has a finding for that."""
        groups: list[list[Test]] = []
        with suppress(Invalid):
            groups += self._suspects(path, among)
        found: dict[str, Trail] = {}
        for tests in groups:
            trail = self._trail_of(min(tests, key=lambda test: len(test.written)))
            found |= {test.id: trail._replace(line=test.line) for test in tests}
        return found

    def _trail_of(self, test: Test) -> Trail:
        from freezegate.languages.syntax import lasting

        if test.id not in self._written_out:
            self._written_out[test.id] = lasting.trail_of(test, self)
        return self._written_out[test.id]

    def _suspects(self, path: str, among: Container[str] | None) -> Iterator[list[Test]]:
        """Those that are suspect only for the same set-up go together, since one of them shows what that does."""
        side = self.side
        written = side.reader.unit(path).tests if side.reader.layout.holds_tests(path) else ()
        tests = [test for test in written if among is None or test.id in among]
        if not tests:
            return
        files, suspect = [path, *self.helpers_of(path)], self.suspect(path)
        if not any(has(self.suspect(one), side.text_of(one)) for one in files):
            return
        helpers = self._suspect_helpers(files)
        may_change = cache(lambda text: has(suspect, text) or bool(words(text) & helpers))
        by_set_up: dict[str, list[Test]] = {}
        for test in tests:
            if may_change(test.written):
                yield [test]
            elif may_change(test.around):
                by_set_up.setdefault(test.around, []).append(test)
        yield from by_set_up.values()

    def _suspect_helpers(self, files: list[str]) -> set[str]:
        """The names whose code is suspect, or uses such a name."""
        found: set[str] = set()
        more: set[str] = set()
        mentions = []
        for path in files:
            definitions, suspect = self.definitions(path), self.suspect(path)
            more.update(name for name, text in definitions if has(suspect, text))
            mentions += [(name, words(text)) for name, text in definitions]
        while more:
            found |= more
            more = {name for name, mentioned in mentions if mentioned & more} - found
        return found
