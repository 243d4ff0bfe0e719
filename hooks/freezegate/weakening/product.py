"""What the product's own diff explains in a test: a name that is spelled otherwise, and a new or dropped parameter."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.expansion.trace import Run
from freezegate.languages.expansion.values import Value, callee_of, within
from freezegate.text import words

DOTTED = re.compile(r"\w+(\.\w+)+")  # "shop.cart.total", as `patch` takes it
MOST_NAMES = 40  # that one test stops or starts to use


class Vocabulary(NamedTuple):
    names: set[str]  # of outside things, in full
    words: set[str]  # the parts of those, attributes and keywords
    called: set[str]

    @classmethod
    def of(cls, runs: Iterable[Run]) -> Vocabulary:
        found = cls(set(), set(), set())
        for value in _values(runs):
            if value.kind == "outside" or _is_dotted(value):
                found.names.add(value.held or value.label)
            elif value.kind in ("attribute", "keyword"):
                found.words.add(value.label)
            elif value.kind == "call":
                found.called.add(callee_of(value).rpartition(".")[2])
        found.words.update(word for name in found.names for word in name.split("."))
        return found


class Respelling(NamedTuple):
    names: dict[str, str]
    words: dict[str, str]
    unsaid: dict[str, tuple[set[str], set[int]]]  # for each function, the arguments to leave out

    def apply(self, runs: list[Run]) -> None:
        done: set[Value] = set()
        pending = list(_values(runs))
        while pending:
            value = pending[-1]
            if inner := [part for part in value.parts if part not in done]:
                pending += inner
            elif pending.pop() not in done:
                done.add(value)
                self._respell(value)

    def _respell(self, value: Value) -> None:
        label, parts = value.label, value.parts
        if value.kind == "outside":
            label = self._name(label)
        elif _is_dotted(value):
            label = repr(self._name(value.held))
        elif value.kind in ("attribute", "keyword"):
            label = self.words.get(label, label)
        elif value.kind == "call":
            named, placed = self.unsaid.get(callee_of(value).rpartition(".")[2], (set(), set()))
            by_place = [one for at, one in enumerate(parts, -1) if one.kind != "keyword" and at not in placed]
            by_name = [one for one in parts if one.kind == "keyword" and one.label not in named]
            parts = (
                (*by_place, *sorted(by_name, key=lambda one: one.label))
                if "spread" not in [one.kind for one in parts]
                else parts
            )
        value.label, value.parts, value.shape = label, parts, Value(value.kind, label, parts).shape

    def _name(self, name: str) -> str:
        return self.names.get(name) or ".".join(self.words.get(word, word) for word in name.split("."))


class Product:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._shims: set[str] = set()
        self._renames: dict[str, set[str]] = {}

    def same_things(self, path: str, old: Vocabulary, new: Vocabulary) -> tuple[Respelling, Respelling] | None:
        """Two imports of one thing, such as `shop.Cart` and `shop.cart.Cart`, both as its definition."""
        base, head = self._change.base.python, self._change.head.python
        endings = Counter(name.rpartition(".")[2] for name in old.names | new.names)
        twins = {name for name in old.names | new.names if endings[name.rpartition(".")[2]] > 1}
        if not twins:
            return None
        before = {name: (head if head.defines(path, name) else base).origin(path, name) for name in twins & old.names}
        after = {name: head.origin(path, name) for name in twins & new.names}
        return Respelling(after | before, {}, {}), Respelling(after, {}, {})

    def explanations(self, path: str, old: Vocabulary, new: Vocabulary) -> tuple[Respelling, Respelling] | None:
        """For the old test and for the new one."""
        if not self._files:
            return None
        base, head = self._change.base.python, self._change.head.python
        moved = {
            one: other
            for one, other in _with_the_same_ending(old, new)
            if base.defines(path, one) and not head.defines(path, one) and not base.defines(path, other)
        }
        come = new.words - old.words
        gone = sorted(old.words - new.words)[:MOST_NAMES] if come else []
        still_there = {name.rpartition(".")[2] for name in old.names - new.names if gone and head.defines(path, name)}
        renamed = {}
        for word in gone:
            if (now := self._renamed_to(word) & come) and (word not in still_there or word in self._shims):
                renamed[word] = min(now)
        for name in old.names - new.names if renamed else ():  # a thing may get a new home along with its name
            ending = renamed.get(name.rpartition(".")[2])
            moved |= {name: other for other in new.names - old.names if other.rpartition(".")[2] == ending}
        dropped, added = {}, {}
        for name in sorted(new.called & {renamed.get(one, one) for one in old.called} - {""})[:MOST_NAMES]:
            was = next((one for one, now in renamed.items() if now == name), name)
            for before, after in self._signatures(was, name):
                before = [renamed.get(one, one) for one in before]
                dropped[name], added[name] = _only_in(before, after), _only_in(after, before)
        if not (moved or renamed or added):
            return None
        return Respelling(moved, renamed, dropped), Respelling({}, {}, added)

    @cached_property
    def _files(self) -> dict[str, tuple[set[str], set[str]]]:
        """The lines that each file of the product loses and gains."""
        change, found = self._change, {}
        for path in change.paths.keys() - set(change.test_side):
            if path.endswith(".py"):
                before, after = (set(_text(side, path).split("\n")) for side in (change.base, change.head))
                found[path] = before - after, after - before
        return found

    @cached_property
    def _losing(self) -> dict[str, list[str]]:
        """The files with a lost line that has each word."""
        found: dict[str, list[str]] = {}
        for path, (lost, _) in sorted(self._files.items()):
            for word in words("\n".join(lost)):
                found.setdefault(word, []).append(path)
        return found

    def _renamed_to(self, word: str) -> set[str]:
        """The new words that stand where this one stood. What is left of the old one must only lead to them."""
        if word not in self._renames:
            change, found = self._change, set[str]()
            paths = self._losing.get(word, [])[:MOST_NAMES]
            for path in paths:
                lost, gained = self._files[path]
                for line in (line for line in lost if word in line and len(line) < 500):
                    opening = line.partition("(")[0]
                    pieces = re.split(rf"\b{re.escape(word)}\b", opening if word in opening else line)
                    pattern = re.compile(r"(\w+)".join(map(re.escape, pieces)))
                    found |= {match[1] for one in gained if pieces[1:] and (match := pattern.match(one))}
            for path in paths if found else ():
                found -= words(_text(change.base, path))
                left = change.head.python.definitions_of(path, word)
                found = {new for new in found if all(new in words(text) for text in left)}
                if left:
                    self._shims.add(word)
            self._renames[word] = found
        return self._renames[word]

    def _signatures(self, was: str, name: str) -> Iterator[tuple[list[str], list[str]]]:
        base, head = self._change.base.python, self._change.head.python
        for path in self._defining.get(name, ()):
            before, after = base.parameters(path, was), head.parameters(path, name)
            if before is not None and after is not None and set(before) != set(after):
                yield before, after

    @cached_property
    def _defining(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self._files):
            for name in self._change.head.python.resigned(
                _text(self._change.base, path), _text(self._change.head, path)
            ):
                found.setdefault(name, []).append(path)
        return found


def _only_in(ours: list[str], theirs: list[str]) -> tuple[set[str], set[int]]:
    """A parameter that only took another's place is neither new nor dropped."""
    only = {at: name for at, name in enumerate(ours) if name not in theirs}
    only = {at: name for at, name in only.items() if at >= len(theirs) or theirs[at] in ours}
    return set(only.values()), set(only)


def _with_the_same_ending(old: Vocabulary, new: Vocabulary) -> list[tuple[str, str]]:
    come = sorted(new.names - old.names)
    endings = {name.rpartition(".")[2]: name for name in come}
    gone = sorted(old.names - new.names)
    return [(name, endings[ending]) for name in gone if (ending := name.rpartition(".")[2]) in endings]


def _is_dotted(value: Value) -> bool:
    return value.kind == "constant" and isinstance(value.held, str) and bool(DOTTED.fullmatch(value.held))


def _values(runs: Iterable[Run]) -> Iterator[Value]:
    steps = (step for run in runs for step in run.steps)
    roots = (value for step in steps for group in (step.claim[1:], step.guards, *step.mutes) for value in group)
    return within(roots, only_objects=False)


def _text(side: Snapshot, path: str) -> str:
    try:
        return (side.tree.read(path, limits.SOURCE) or b"").decode(errors="replace")
    except Invalid:
        return ""
