"""The rule for pytest's configuration."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.python.settings import Settings
from freezegate.text import digest, some
from freezegate.weakening import options

COVERED_BY_REACH = ("--ignore ", "--ignore-glob ")


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    for folder, path in {path[: path.rfind("/") + 1]: path for path in paths}.items():
        if folder and not change.base.tree.has_folder(folder[:-1]):
            continue
        try:
            after = _in_force(change.head, folder)
        except Invalid as error:
            if not folder:  # deeper down, a broken file is more likely a test's data
                yield Finding("config-narrowed", APPROVAL, path, str(error), change.undo(path), path)
            continue
        try:
            before = _in_force(change.base, folder)
        except Invalid:
            before = Settings("", {})
        if message := config_narrowed(change, folder, before, after):
            path = next((one for one in (after.path, before.path) if one in change.paths), path)
            yield Finding("config-narrowed", APPROVAL, path, message, change.undo(path), path, partial(_state, folder))


def config_narrowed(change: Change, folder: str, before: Settings, after: Settings) -> str | None:
    """pytest's settings, in any of their files or in a new one that overrides the old, run or count less."""
    old, new = (side.options.get("addopts", []) for side in (before, after))
    added = options.filters(new) - options.filters(old)
    if filters := sorted(one for one in added if folder or not one.startswith(COVERED_BY_REACH)):
        return f"pytest's addopts now has {some(filters)}"
    if options.narrows(options.chosen_paths(old), options.chosen_paths(new)):
        return f"pytest's addopts now runs only {some(sorted(options.chosen_paths(new)))}"
    if _reruns(after) > _reruns(before):
        return "pytest now runs failed tests again"
    if not folder and _warnings_fail(before) and not _warnings_fail(after):
        return "warnings no longer fail a test"
    if before.reach != after.reach and (lost := list(_no_longer_collected(change, folder, before, after))):
        return f"pytest no longer collects {some(lost)}"
    return None


def _in_force(snapshot: Snapshot, folder: str) -> Settings:
    """As for `pytest FOLDER`: the nearest settings at or above it."""
    while folder:
        if found := snapshot.settings_in(folder):
            return found
        folder = folder[: folder.rfind("/", 0, -1) + 1]
    snapshot.settings_in("")  # raises where `settings` would give the defaults
    return snapshot.settings


def _no_longer_collected(change: Change, folder: str, before: Settings, after: Settings) -> Iterator[str]:
    same_names = all(before.options[key] == after.options[key] for key in ("python_classes", "python_functions"))
    for path in change.head.tree.files():
        if path.startswith(folder) and path not in change.paths and _collects(before, path):
            if not _collects(after, path):
                yield from [path] if change.base.tests_in(path) else []
            elif not same_names and (module := change.base.readable_module(path)):
                yield from module.under(before).tests.keys() - module.under(after).tests.keys()


def _collects(settings: Settings, path: str) -> bool:
    return settings.collects(path.removeprefix(settings.path[: settings.path.rfind("/") + 1]))


def _reruns(settings: Settings) -> int:
    given = "".join(settings.options.get("reruns", []))
    return int(given) if given.isdecimal() else 0


def _warnings_fail(settings: Settings) -> bool:
    lines = [line.strip() for line in settings.options.get("filterwarnings", []) + settings.arguments("-W")]
    return [line for line in lines if line in ("error", "ignore")][-1:] == ["error"]


def _state(folder: str, snapshot: Snapshot) -> str:
    """Only pytest's settings, so that an approval survives other edits of pyproject.toml."""
    try:
        return digest(sorted(_in_force(snapshot, folder).options.items()))
    except Invalid as error:
        return str(error)
