"""The rule for the packages of a JavaScript workspace: its list names them, and commands pick them by name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.javascript.projects import MANIFEST, manifest_of
from freezegate.languages.python.folders import folder_of
from freezegate.text import digest, some
from freezegate.weakening.harness import workspace
from freezegate.weakening.harness.rules import asking
from freezegate.weakening.harness.rules.other_settings import tests_below
from freezegate.weakening.harness.rules.package_managers import tested_packages


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    for path in paths:
        if message := _narrowed(change, path) or _renamed(change, path):
            yield asking(change, "settings", path, message, partial(_value, path))


def _narrowed(change: Change, path: str) -> str | None:
    """A list that cannot be read held every package before the change, and holds none after it."""
    old = workspace.globs_in(path, change.base, if_unreadable=["**"])
    if not old:
        return None
    new = workspace.in_force(path, change.head)
    if old == new:
        return None
    packages = [one for one in tested_packages(change, folder_of(path)) if one != folder_of(path)]
    lost = _members(path, old, packages, if_unreadable=packages) - _members(path, new, packages)
    return f"the workspace's tests now run without {some(sorted(one.rstrip('/') for one in lost))}" if lost else None


def _members(path: str, globs: list[str], packages: list[str], if_unreadable: Sequence[str] = ()) -> set[str]:
    try:
        return workspace.members(path, globs, packages)
    except Invalid:
        return set(if_unreadable)


def _renamed(change: Change, path: str) -> str | None:
    if _name(path, change.base) == _name(path, change.head) or not change.head.tree.entry(path):
        return None
    from freezegate.weakening.harness.rules.moved_files import by_a_command

    for test in tests_below(change, folder_of(path), "javascript", change.base.tree.files()):
        if why := by_a_command(change, test, test):
            return f"the package has another name, so {test} {why}"
    return None


def _name(path: str, side: Snapshot) -> str:
    """Empty for the top, which no command picks by its name."""
    if not path.endswith(f"/{MANIFEST}"):
        return ""
    try:
        return str(manifest_of(side.layout, folder_of(path)).get("name"))
    except Invalid:
        return ""


def _value(path: str, side: Snapshot) -> str:
    return digest(workspace.in_force(path, side), _name(path, side))
