"""The rule for a JavaScript workspace's list of packages. `npm test --workspaces` runs only those that it names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.formats.pattern_timer import PatternTimer
from freezegate.languages.python.folders import folder_of
from freezegate.text import digest, some
from freezegate.weakening.harness import names
from freezegate.weakening.harness.files import Files, as_list
from freezegate.weakening.harness.rules import asking
from freezegate.weakening.harness.rules.package_managers import tested_packages
from freezegate.weakening.harness.runners.javascript import fits_glob


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    """A list that cannot be read held every package before the change, and holds none after it."""
    for path in paths:
        old = _globs(path, change.base, if_unreadable=["**"])
        if not old:
            continue
        new = _in_force(path, change.head)
        if old == new:
            continue
        packages = [one.rstrip("/") for one in tested_packages(change, folder_of(path)) if one != folder_of(path)]
        before = _members(path, old, packages, if_unreadable=packages)
        if lost := before - _members(path, new, packages):
            message = f"the workspace's tests now run without {some(sorted(lost))}"
            yield asking(change, "settings", path, message, partial(_value, path))


def _in_force(path: str, side: Snapshot) -> list[str]:
    """A file that lists nothing may have handed its list to another tool's file. pnpm looks no further than its own."""
    if path.endswith(".yaml") and side.tree.entry(path):
        return _globs(path, side)
    others = (_globs(folder_of(path) + name, side) for name in names.WORKSPACE_FILES)
    return _globs(path, side) or next(filter(None, others), [])


def _globs(path: str, side: Snapshot, if_unreadable: Sequence[str] = ()) -> list[str]:
    if not side.tree.entry(path):
        return []
    files = Files(side)
    try:
        table = files.yaml(path) if path.endswith(".yaml") else files.json(path)
    except Invalid:
        return list(if_unreadable)
    listed = table.get("workspaces") if path.endswith("package.json") else table
    return [str(one) for one in as_list(listed.get("packages") if isinstance(listed, dict) else listed)]


def _members(path: str, globs: list[str], packages: list[str], if_unreadable: Sequence[str] = ()) -> set[str]:
    def fits(package: str, glob: str) -> bool:
        return fits_glob(f"/{package}", f"/{folder_of(path)}{glob}")

    excluding = [glob[1:] for glob in globs if glob.startswith("!")]
    try:
        with PatternTimer(path):
            taken = {one for one in packages if any(fits(one, glob) for glob in globs if not glob.startswith("!"))}
            return {one for one in taken if not any(fits(one, glob) or fits(f"{one}/", glob) for glob in excluding)}
    except Invalid:
        return set(if_unreadable)


def _value(path: str, side: Snapshot) -> str:
    return digest(_in_force(path, side))
