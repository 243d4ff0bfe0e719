"""The harness: runner settings, coverage floors, and the recipes that lead to a test command.

This module only picks the rules that a change could break, so that other changes import none of them.
"""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, Finding
from freezegate.formats import policy
from freezegate.languages.python.settings import CONFIG_FILES
from freezegate.weakening.harness import detection, names

MAY_HIDE = (
    "/pyvenv.cfg",
    "/conda-meta/history",
    "ctivate",
    "ctivate.bat",
    "ctivate.ps1",
    "ctivate.csh",
    "ctivate.fish",
)
MOST_SOUGHT = 100


def findings(change: Change) -> Iterator[Finding]:
    came = [path for path in change.paths if not change.base.tree.entry(path)]
    went = [path for path in change.paths if not change.head.tree.entry(path)]
    unpacked = [path for path in went if path.endswith("/__init__.py") and change.head.tree.has_folder(path[:-12])]
    yield from detection.findings(change, [path for path in change.paths if path.endswith(".py")])
    yield from _lost_examples(change)

    if recipes := _recipes(change):
        from freezegate.weakening.harness import commands

        yield from commands.findings(change, recipes)
    settings = [path for path in change.paths if path.rpartition("/")[2] in CONFIG_FILES]
    modules = [path for path in came if _may_shadow(change, path)] + unpacked
    if modules or settings:
        from freezegate.weakening.harness import shadows

        yield from shadows.findings(change, modules, settings)
    if signs := [path for path in came if path.endswith(MAY_HIDE)] + unpacked:
        from freezegate.weakening.harness import hiding

        yield from hiding.findings(change, signs)


def _recipes(change: Change) -> list[str]:
    """The harness files that changed, and those that name another file that did, such as a file of arguments."""
    found = [path for path in change.paths if names.is_harness(path)]
    others = [
        path for path in change.paths if not path.endswith(names.INERT) and path.rpartition("/")[2] not in names.KNOWN
    ]
    if others:
        others = sorted(set(others) - {policy.PATH, *change.ledger_files})
    sought = {path.rpartition("/")[2] for path in others}
    naming = change.base.tree.search(sought if len(sought) < MOST_SOUGHT else ["test"], names.GLOBS)
    return list(dict.fromkeys(found + naming))


def _may_shadow(change: Change, path: str) -> bool:
    """A module inside a package cannot, and no test imports a test file's name from elsewhere."""
    folder, _, name = path.rpartition("/")
    if not name.endswith(".py") or name.startswith("test_") or name == "conftest.py":
        return False
    if name == "__init__.py":
        is_inner = change.base.tree.entry(f"{folder.rpartition('/')[0]}/__init__.py")
        return not is_inner or change.base.tree.has_folder(folder) or bool(change.base.tree.entry(folder + ".py"))
    return not folder or not change.head.tree.entry(f"{folder}/__init__.py")


def _lost_examples(change: Change) -> Iterator[Finding]:
    """Hypothesis tries a saved example first, so one that is committed is a case of its test."""
    saved = [path for path in change.paths if ".hypothesis/examples/" in path]
    kept = {(path.partition("/examples/")[2], change.head.state(path)) for path in saved}
    for path in saved:
        if change.base.tree.entry(path) and (path.partition("/examples/")[2], change.base.state(path)) not in kept:
            yield Finding("examples", APPROVAL, path, "a saved Hypothesis example is gone", change.undo(path), path)
