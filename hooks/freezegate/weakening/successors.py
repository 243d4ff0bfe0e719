"""When a check is not found as it was: which test has taken over, and under which other names it may be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache

from freezegate.change.change import Change
from freezegate.hints import TYPE_CHECKING
from freezegate.languages import globs_of
from freezegate.ledger import names
from freezegate.weakening.checks import Checks
from freezegate.weakening.levels import FOLLOWED
from freezegate.weakening.pool import Pool, Search
from freezegate.weakening.product import Product
from freezegate.weakening.respelling import Respelling, Vocabulary, ending

if TYPE_CHECKING:
    from freezegate.languages.protocols import Parameters

MOST = 40  # names that one test stops or starts to use, and tests that could be its successor
ALIKE = 0.6  # of their words, for a new test to be taken for a gone one

Pair = tuple[Respelling, Respelling]  # for the old test and for the new one


class Successors:
    def __init__(self, change: Change, language: str) -> None:
        self._base, self._head = change.base, change.head
        self._language = language
        self._product = Product(change, language)
        self._before, self._after = change.base.side(language).signatures, change.head.side(language).signatures
        self._is_unheard_of = cache(self._is_only_in_new_tests)

    def of(self, search: Search) -> tuple[str, bool] | None:
        """The new test that a gone one has most likely become, and whether they are much alike."""
        fresh: dict[str, list[Checks]] = {}
        for run in (run for pool in search.pools for run in pool.runs):
            if len(fresh) < MOST and not self._base.test(run.place.id):
                fresh.setdefault(run.place.id, []).append(run)
        said, name = vocabulary(search.runs).words, names.function_of(search.runs[0].place.id)

        def likeness(test: str) -> tuple[int, bool, float]:
            says = vocabulary(fresh[test]).words
            return search.keepers[test], names.function_of(test) == name, len(said & says) / max(1, len(said | says))

        best = max(fresh, key=likeness, default=None)
        return (best, likeness(best) > (0, False, ALIKE)) if best else None

    def respellings(self, path: str, search: Search, own: Pool) -> Iterator[tuple[str | None, list[Pair]]]:
        """Each with the fate of a check that is found under it."""
        old, new = vocabulary(search.runs), vocabulary(own.runs)
        same = self.same_things(path, old, new)
        if any(same):
            yield None, [same]
        explained = self._explained(path, old, new)
        if any(explained):
            yield FOLLOWED, [explained, same]

    def same_things(self, path: str, old: Vocabulary, new: Vocabulary) -> Pair:
        """The spellings that mean the same whatever the product's diff is."""
        ours, theirs = Respelling(), Respelling()
        theirs.new_methods = self._idle_methods(old, new)
        ours.names, theirs.names = self._homes(path, old, new)
        for callee in sorted(one for one in old.calls.keys() & new.calls if _is_respelled(one, old, new))[:MOST]:
            before = self._before.parameters_through(path, old.names, callee)
            if before and before == self._after.parameters_through(path, new.names, callee):
                ours.parameters[callee] = theirs.parameters[callee] = list(before)  # by position or by keyword
        return ours, theirs

    def _idle_methods(self, old: Vocabulary, new: Vocabulary) -> set[str]:
        """The new methods of test-side classes, but for those that stand in the way of what answered to their names."""
        added = new.methods - old.words
        in_the_way = added if "__getattr__" in old.words else added & new.properties
        return (added - in_the_way).union(filter(self._is_unheard_of, sorted(in_the_way)[:MOST]))

    def _is_only_in_new_tests(self, name: str) -> bool:
        before, after = (side.tree.search({name}, globs_of(self._language)) for side in (self._base, self._head))
        return not before and all(map(self._head.layout.is_test_side, after))

    def _homes(self, path: str, old: Vocabulary, new: Vocabulary) -> tuple[dict[str, str], dict[str, str]]:
        """Where the names that end alike are defined, if two are one thing, as `shop.Cart` and `shop.cart.Cart` are."""
        ours, theirs = {}, {}
        endings = Counter(map(ending, old.names | new.names))
        in_doubt = {ending(name) for name in old.names ^ new.names if endings[ending(name)] > 1}
        for name in (one for one in old.names | new.names if ending(one) in in_doubt):
            theirs[name], is_there = self._after.origin(path, name)
            ours[name] = theirs[name] if is_there else self._before.origin(path, name)[0]
        return (ours, theirs) if len(set(ours.values())) < len(ours) else ({}, {})

    def _explained(self, path: str, old: Vocabulary, new: Vocabulary) -> Pair:
        """The spellings that the product's diff explains."""
        ours, theirs = Respelling(), Respelling()
        gone, come = sorted(old.names - new.names)[:MOST], sorted(new.names - old.names)
        still_there = {ending(name) for name in gone if self._after.origin(path, name)[1]}

        def renamed(word: str, among: set[str]) -> set[str]:
            """A name that the product still has is not renamed, whatever some line of its diff suggests."""
            if not among:
                return set()
            rename = self._product.rename(word)
            found = rename.new_words & among
            if not found or (word in still_there and not rename.has_an_alias) or self._is_still_taken(path, word, old):
                return set()
            return {one for one in found if word not in old.attributes or not self._product.is_kept_beside(word, one)}

        for word in sorted(old.words - new.words)[:MOST]:
            if now := renamed(word, new.words - old.words):
                ours.words[word] = min(now)
        for name in gone:
            word = ending(name)
            now = renamed(word, set(map(ending, come)))
            for other in come:
                has_moved = ending(other) == word and word not in still_there and self._has_moved(path, name, other)
                if has_moved or ending(other) in now:
                    ours.names[name] = other
        headed_otherwise = (one for one in sorted(old.headings) if new.headings.get(one) != old.headings[one])
        ours.overrides = theirs.overrides = {one for one in headed_otherwise if self._product.parameters(one, one)}
        for was in sorted(old.calls):
            callee = ours.words.get(was, was)
            is_called_otherwise = new.calls.get(callee, old.calls[was]) != old.calls[was]
            if is_called_otherwise and (both := self._product.parameters(was, callee)):
                before = [ours.words.get(one, one) for one in both[0]]
                _follow_parameters(callee, before, both[1], (ours, theirs))
        return ours, theirs

    def _is_still_taken(self, path: str, keyword: str, old: Vocabulary) -> bool:
        callees = [callee for callee, calls in old.calls.items() if any(keyword in given for given, _ in calls)]
        return any(keyword in (self._after.parameters_through(path, old.names, one) or ()) for one in callees)

    def _has_moved(self, path: str, name: str, other: str) -> bool:
        """Before the change, the other name led nowhere or to the same thing."""
        home, was_there = self._before.origin(path, name)
        others_home, was_taken = self._before.origin(path, other)
        return was_there and (not was_taken or others_home == home)


def _follow_parameters(callee: str, before: list[str], after: Parameters, respellings: Pair) -> None:
    """Leaves out the dropped ones and the new ones. One with a default counts, unless the default is what it gets."""
    ours, theirs = respellings
    dropped, added = [one for one in before if one not in after], [one for one in after if one not in before]
    if dropped and added:  # one may only have taken the other's place
        if len(dropped) == len(added) == 1 and before.index(dropped[0]) == list(after).index(added[0]):
            ours.keywords[callee, dropped[0]] = added[0]
            ours.parameters[callee] = theirs.parameters[callee] = list(after)
        return
    ours.parameters[callee], ours.unsaid[callee] = before, dict.fromkeys(dropped, "")
    theirs.parameters[callee], theirs.unsaid[callee] = list(after), {one: after[one] for one in added}


def _is_respelled(callee: str, old: Vocabulary, new: Vocabulary) -> bool:
    """Whether a new call has as many arguments as an old one, but other keywords."""
    lengths = {length for _, length in old.calls[callee]}
    return any(length in lengths for _, length in new.calls[callee] - old.calls[callee])


def vocabulary(runs: list[Checks]) -> Vocabulary:
    return Vocabulary.of(step for run in runs for step in run.steps)
