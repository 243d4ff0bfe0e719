"""The head's other tests, in which a check that has left its own may now be."""

from __future__ import annotations

from functools import cached_property, lru_cache
from itertools import islice

from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING
from freezegate.languages.expansion import shown
from freezegate.languages.expansion.claims import Claim
from freezegate.languages.expansion.values import shapes_within
from freezegate.text import words
from freezegate.weakening.pool import Pool

if TYPE_CHECKING:
    from freezegate.languages.protocols import Test

FEW = 40_000  # characters of new and edited tests, which are then all looked in
MOST = 12  # tests that are looked in for one reason, when there are more


class Neighbours:
    def __init__(self, head: Snapshot, language: str, written: list[tuple[Test, str]], new_words: set[str]) -> None:
        """`written`: new and edited tests, with their old text. `new_words`: those of new and edited helpers."""
        self._head = head
        self._side = head.side(language)
        self._written = [test for test, _ in written]
        self._old_texts = [text for _, text in written]
        self._new_words = new_words
        self.are_few = sum(len(test.written) for test in self._written) <= FEW
        self.pool = lru_cache(maxsize=None if self.are_few else 2 * MOST)(self._pool)
        self._twins = lru_cache(maxsize=4)(self._by_body)

    @cached_property
    def all(self) -> Pool:
        return Pool([run for test in self._written for run in self.pool(test.id).runs])

    def are_more_than(self, test: Test) -> bool:
        return any(other.id != test.id for other in self._written)

    def like(self, old: Test) -> list[str]:
        """For a test that is gone, those with its body and those with its name. It may also have had a twin."""
        if self._head.test(old.id):
            return []
        found = [test.id for key in _keys(old) for test in self._by_key.get(key, [])[:MOST]]
        return found + self._twins(old.path).get(_body_of(old), [])[:1]

    def with_the_words_of(self, claim: Claim, old: Test) -> list[str]:
        """Those that have all that the old test wrote for this claim, but for what a new helper may hold."""
        labels = map(shown.label_of, shapes_within(claim[1:]).values())
        said = words(" ".join(labels)) & words(old.written)
        wanted = said - self._new_words or said
        rarest = min((self._by_word.get(word, []) for word in sorted(wanted)), key=len, default=[])
        found = (test for test, new_words in rarest if test != old.id and wanted <= new_words)
        likely = list(islice(found, MOST))
        if likely or self._head.test(old.id):
            return likely
        merged = (test for test, has in self._all_words.items() if wanted <= has)  # with no new line of shared set-up
        return list(islice(merged, MOST))

    def _pool(self, test_id: str) -> Pool:
        test = self._head.test(test_id)
        assert test
        try:
            return Pool.of(self._side.runs(test), test)
        except (Invalid, RecursionError):  # then it keeps nothing
            return Pool([])

    def _by_body(self, path: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        if self._head.layout.holds_tests(path):
            for test in self._head.tests_in(path).values():
                found.setdefault(_body_of(test), []).append(test.id)
        return found

    @cached_property
    def _by_key(self) -> dict[str, list[Test]]:
        found: dict[str, list[Test]] = {}
        for test in self._written:
            for key in _keys(test):
                found.setdefault(key, []).append(test)
        return found

    @cached_property
    def _all_words(self) -> dict[str, set[str]]:
        return {test.id: words(test.written) for test in self._written}

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[str, set[str]]]]:
        """The tests with a new line that has each word, and all the words of their new lines."""
        found: dict[str, list[tuple[str, set[str]]]] = {}
        for test, old_text in zip(self._written, self._old_texts, strict=True):
            new_words = words(" ".join(set(test.written.split("\n")) - set(old_text.split("\n"))))
            for word in new_words:
                found.setdefault(word, []).append((test.id, new_words))
        return found


def _keys(test: Test) -> tuple[str, str]:
    return _body_of(test), f"named {test.name}"


def _body_of(test: Test) -> str:
    """Whatever its indentation is."""
    return " ".join(test.body_text.split())
