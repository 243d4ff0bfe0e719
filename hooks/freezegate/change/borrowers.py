"""The files that take a new or edited test from a changed one: from a mixin, say, or from a feature file."""

from __future__ import annotations

from functools import lru_cache

from freezegate.change.change import Change
from freezegate.change.snapshot import Snapshot


@lru_cache(maxsize=1)  # two checks ask
def borrowers(change: Change) -> list[str]:
    """The search is costly, so it waits for a change that offers other files something."""
    head = change.head
    words = set()
    for path in change.test_side:
        if path.endswith(".feature"):
            words.add("pytest_bdd")
        elif path.endswith(".py") and change.base.tree.entry(path):
            words |= _words_for(change, path)
    found: list[str] = []
    while words:  # a class that inherits the test passes it on
        holding = head.tree.search(words, ["*.py"])
        paths = [path for path in holding if path not in found and head.layout.is_test_side(path)]
        found += paths
        words = {word for path in paths for word in _words_for(change, path)}
    return found


def _words_for(change: Change, path: str) -> set[str]:
    """A file that takes what this one newly offers holds one of these."""
    offered = _on_offer(change.head, path)
    gained = {name for name, *_ in offered - _on_offer(change.base, path)} if offered else set()
    stem = path.removesuffix("/__init__.py").removesuffix(".py").rpartition("/")[2]
    return {*gained, f"{stem} import *"} if gained else set()


def _on_offer(snapshot: Snapshot, path: str) -> set[tuple[str, ...]]:
    from freezegate.languages.python.collect import on_offer

    module = snapshot.modules.readable(path)
    tests = filter(None, map(snapshot.python_test, snapshot.tests_in(path)))
    return on_offer(module, snapshot.modules, tests) if module else set()
