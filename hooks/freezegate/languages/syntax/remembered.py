"""What follows from each of many files alone, in one entry of the cache."""

from __future__ import annotations

from collections.abc import Callable

from freezegate.git.tree import Tree
from freezegate.hints import TypeVar

T = TypeVar("T")


def of_each(tree: Tree, what: str, paths: list[str], compute: Callable[[str], T]) -> dict[str, T]:
    """Plain data for each path, computed only for a version of the file that the entry `what` has not met lately."""
    known: dict[str, T] = tree.repo.cache.get(what, dict) if paths else {}
    versions = {path: f"{path} {tree.state(path)}" for path in paths}
    has_news = any(version not in known for version in versions.values())
    for path, version in versions.items():
        known[version] = known.pop(version) if version in known else compute(path)  # the latest come last
    if has_news:
        tree.repo.cache.store(what, dict(list(known.items())[-2 * len(paths) :]))  # enough for a base and a head
    return {path: known[version] for path, version in versions.items()}
