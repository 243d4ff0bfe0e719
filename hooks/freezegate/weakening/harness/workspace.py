"""A JavaScript workspace's list of packages. `npm test --workspaces` runs only those that it names."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.formats.pattern_timer import PatternTimer
from freezegate.languages.python.folders import folder_of
from freezegate.weakening.harness import names
from freezegate.weakening.harness.files import Files, as_list
from freezegate.weakening.harness.runners.javascript import fits_a_list


def listed_in(path: str, side: Snapshot) -> list[str]:
    """Raises Invalid."""
    if not side.tree.entry(path):
        return []
    files = Files(side)
    table = files.yaml(path) if path.endswith(".yaml") else files.json(path)
    listed = table.get("workspaces") if path.endswith("package.json") else table
    return [str(one) for one in as_list(listed.get("packages") if isinstance(listed, dict) else listed)]


def globs_in(path: str, side: Snapshot, if_unreadable: Sequence[str] = ()) -> list[str]:
    try:
        return listed_in(path, side)
    except Invalid:
        return list(if_unreadable)


def in_force(path: str, side: Snapshot, read: Callable[[str, Snapshot], list[str]] = globs_in) -> list[str]:
    """A file that lists nothing may have handed its list to another tool's file. pnpm looks no further than its own."""
    if path.endswith(".yaml") and side.tree.entry(path):
        return read(path, side)
    others = (read(folder_of(path) + name, side) for name in names.WORKSPACE_FILES)
    return read(path, side) or next(filter(None, others), [])


def members(path: str, globs: list[str], packages: list[str]) -> set[str]:
    """Those of the packages' folders that the list in this file names. Raises Invalid."""
    with PatternTimer(path):
        return {one for one in packages if fits_a_list(one, globs, folder_of(path))}
