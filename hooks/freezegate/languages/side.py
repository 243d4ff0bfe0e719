"""All that the rule asks about one tree's tests in one language."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING
from freezegate.languages.model import EMPTY, Node

if TYPE_CHECKING:
    from freezegate.languages.expansion.names import Space
    from freezegate.languages.expansion.statements import Expansion
    from freezegate.languages.expansion.trace import Run
    from freezegate.languages.model import Language
    from freezegate.languages.protocols import Expanded, Signatures, Test, Users

Sources = dict[tuple[str, str], None]  # each file and text that a test reaches


class Side(ABC):
    PASSES_ON_EVERY_TEST = True  # what bears on all tests of a test file bears on those of the files that import it

    def __init__(self, users: Users) -> None:
        self.users = users
        self.sources: dict[str, Sources] = {}  # by test id
        self.spent = 0  # statements written out so far

    @property
    @abstractmethod
    def reader(self) -> Language: ...

    @property
    @abstractmethod
    def signatures(self) -> Signatures: ...

    @abstractmethod
    def text_of(self, path: str) -> str: ...

    @abstractmethod
    def expand(self, test: Test) -> Expanded:
        """Raises Invalid."""

    @abstractmethod
    def surroundings(self, test: Test) -> str:
        """The text outside a test that bears on it without being named in it."""

    @abstractmethod
    def definitions(self, path: str) -> dict[str, str]:
        """The text behind each name of a file. Under EVERY_TEST stands what bears on tests that do not name it."""

    @abstractmethod
    def exported(self, path: str, stale: set[str], head: Side) -> set[str]:
        """Those of a file's stale names that another file could be using."""

    @abstractmethod
    def loose_names(self, path: str, stale: set[str], *, is_imported: bool) -> list[str]:
        """The stale names that a runner finds by itself."""

    @abstractmethod
    def space_of(self, expansion: Expansion, path: str, owner: str) -> Space:
        """The class of that name in the file, else the file."""

    def as_a_script(self, path: str) -> Node:
        """What a file does outside any test when it is run. Raises Invalid."""
        return EMPTY

    def is_a_script(self, path: str) -> bool:
        """Whether a runner takes the file, and so runs code of it that belongs to no test."""
        return False

    def found_by_name(self, path: str, names: set[str], head: Side) -> set[str]:
        """The names from outside a file that its runner would hand one of these to."""
        return set()

    # A language that leaves these as they are loses only time, or a more exact message.

    def taken(self, user: str, path: str, names: set[str]) -> set[str]:
        """Those of a file's names that one of its users may take."""
        if self.users.hands_on(user, path):
            return names
        text = self.users.text(user)
        return {name for name in names if name in text}

    def only_grew(self, old: Test, new: Test) -> bool:
        return False

    def is_still_written(self, gone: Test) -> bool:
        return False

    def watchers(self, test: Test) -> set[str]:
        """The hooks outside a test's file that single it out."""
        return set()

    def left_otherwise(self, old: Test, new: Test, head: Side, altered: frozenset[str]) -> tuple[str, str] | None:
        """What earlier tests of its file leave changed for a test, before and now, if that differs.

        `altered`: the ids of the tests in the old one's file that the change adds, or may bear on.
        """
        return None

    def over_the_run(self, path: str, tests: Container[str] | None = None) -> set[str]:
        """What a file has that can mute the tests of every other file. Given `tests`, its other tests may go unread."""
        return set()

    def uncalled_tests(self, path: str) -> set[str]:
        return set()

    def renamed_steps(self, path: str, name: str, stale: set[str]) -> list[str]:
        return []

    def for_the_runner(self, path: str, name: str) -> str | None:
        """What a runner reads of a shared definition, and no caller. None if that cannot be told."""
        return None

    def runs(self, test: Test, expanded: Expanded | None = None, *, by_row: bool = False) -> list[Run]:
        """Raises Invalid. A test with too many cases to write out is compared row by row."""
        sources = self.sources[test.id] = {(test.path, self.text_of(test.path)): None}
        expanded = expanded or self.expand(test)
        try:
            found = expanded.by_row() if by_row or expanded.cases > limits.RUNS else expanded.runs()
            sources.clear()  # only a test that cannot be expanded depends on its whole file
        finally:
            sources.update(expanded.read)
            self.spent += expanded.spent
        return found

    def sources_of(self, test: Test) -> Sources:
        if test.id not in self.sources:
            try:
                self.runs(test)
            except (Invalid, RecursionError):
                self.sources[test.id][test.id, test.written] = None
        return self.sources[test.id]
