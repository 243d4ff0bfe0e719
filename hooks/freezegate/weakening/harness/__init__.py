"""The harness: runner settings, coverage floors, and the recipes that lead to a test command.

`rules` holds one module for each kind of finding. The largest compares the `ways` in which two trees run their tests:
`recipes` lowers each tool's file to shell text, `shell` follows that to the test `commands`, and each command is read
as the tests that it picks and the `terms` on which it runs them. `runners` knows those of other languages than Python.

This module only picks the rules that a change could break, so that other changes import none of them.
"""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.formats import policy
from freezegate.languages import language_of
from freezegate.languages.python.folders import above, folder_of
from freezegate.languages.python.settings import CONFIG_FILES
from freezegate.weakening.harness import names

MOST_SOUGHT = 100  # names of changed files, past which every recipe is read


def findings(change: Change) -> Iterator[Finding]:
    for rule, paths in _rules_for(change):
        if paths:
            yield from import_module(f"{__name__}.rules.{rule}").findings(change, paths)


def _rules_for(change: Change) -> Iterator[tuple[str, list[str]]]:
    """Each rule's module, and the paths that it has to judge."""
    base, head = change.base, change.head
    paths = [path for path in change.paths if path != policy.PATH and not base.is_ledger_file(path)]
    came = [path for path in paths if not base.tree.entry(path)]
    went = [path for path in paths if path.endswith("/__init__.py") and not head.tree.entry(path)]
    unpacked = [path for path in went if head.tree.has_folder(path.rpartition("/")[0])]
    yield "saved_examples", [path for path in paths if ".hypothesis/examples/" in path]
    yield "detection", [path for path in paths if _may_detect(change, path)]
    yield "rust_detection", change.test_code.get("rust", [])
    yield "build_scripts", list(filter(names.may_alter_a_build_script, paths))
    yield "other_settings", list(filter(names.settings_language, paths))
    yield "package_managers", list(filter(names.steers_a_package_manager, paths))
    yield "workspaces", [path for path in paths if path.rpartition("/")[2] in names.WORKSPACE_FILES]
    yield "task_runners", [path for path in paths if _steers_a_task_runner(change, path)]
    yield "env_files", list(filter(names.is_env_file, paths))
    yield "dependencies", list(filter(names.lists_dependencies, paths))
    yield "plugins", [path for path in paths if path.rpartition("/")[2] in names.PACKAGING_FILES]
    recipes = _recipes(change, paths)
    yield "weaker_runs", recipes
    settings = [path for path in recipes if path in change.paths and path.rpartition("/")[2] in CONFIG_FILES]
    yield "shadowing", [path for path in came if _may_shadow(change, path)] + unpacked + settings
    yield "hidden_folders", [path for path in came if path.endswith(names.MAY_HIDE)] + unpacked


def _steers_a_task_runner(change: Change, path: str) -> bool:
    name = path.rpartition("/")[2]
    if name not in names.READ_BY_NX:
        return name in names.TASK_RUNNER_FILES or any(cache in f"/{path}" for cache in names.TASK_CACHES)
    marks = (top + mark for top in above(folder_of(path)) for mark in ("nx.json", "lerna.json"))
    if not any(map(change.base.tree.entry, marks)):
        return False
    sides = (change.base, change.head)
    return name != "package.json" or any(_may_have_the_key_nx(side.tree.text(path)) for side in sides)


def _may_have_the_key_nx(manifest: str) -> bool:
    return '"nx"' in manifest or "\\u" in manifest


def _may_detect(change: Change, path: str) -> bool:
    """For the product's code, also if the change makes it look like the tests'."""
    if not language_of(path) or names.settings_language(path):
        return False
    layout = (change.base if change.base.tree.entry(path) else change.head).layout
    is_for_tests = layout.is_test_side(path) or layout.holds_tests(path)
    return not is_for_tests and names.may_detect(path, change.head.tree.text(path))


def _recipes(change: Change, paths: list[str]) -> list[str]:
    """The harness files that changed, and those that name another file that did, such as a file of arguments."""
    found = list(filter(names.is_harness, paths))
    if any(path.endswith("pyproject.toml") for path in found):
        from freezegate.weakening.harness.pyproject import runs_tests_alike

        found = [path for path in found if not runs_tests_alike(change, path)]
    others = [path for path in paths if not path.endswith(names.INERT) and path not in change.ledger_files]
    sought = {path.rpartition("/")[2] for path in others} - names.KNOWN
    naming = change.base.tree.search(sought if len(sought) < MOST_SOUGHT else ["test"], names.GLOBS)
    return list(dict.fromkeys(found + list(filter(names.may_be_a_recipe, naming))))


def _may_shadow(change: Change, path: str) -> bool:
    """A module inside a package cannot, and no test imports a test file's name from elsewhere."""
    folder, _, name = path.rpartition("/")
    if not name.endswith(".py") or name.startswith("test_") or name.endswith("_test.py") or name == "conftest.py":
        return False
    if name == "__init__.py":
        base = change.base.tree
        if base.has_folder(folder) or base.entry(folder + ".py"):
            return True
        parent = folder.rpartition("/")[0]
        outer = f"{parent}/__init__.py"
        if change.head.tree.entry(outer) and not base.has_folder(parent):  # a new package inside a new package
            return _may_shadow(change, outer)
        return not base.entry(outer)
    return not folder or not change.head.tree.entry(f"{folder}/__init__.py")
