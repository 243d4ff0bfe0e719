"""What could single a test out by its place or its name, so that moving or renaming it would mute it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

from freezegate.languages.python.collect import Test
from freezegate.languages.python.conventions import FILE_SET_UP, FOR_ITS_FOLDER, IGNORED
from freezegate.languages.python.folders import above, folder_of
from freezegate.languages.python.layout import Layout
from freezegate.languages.python.loading import skips_behind
from freezegate.languages.python.module import Module
from freezegate.languages.python.modules import Modules

HOOKS = (*FOR_ITS_FOLDER, "pytest_collection_")
STRING = r"""["']([^"'\s]{3,})["']"""


def watchers(test: Test, conftests: list[Module], modules: Modules) -> set[str]:
    layout = modules.layout
    found = _of_its_file(test.module, tuple(conftests), modules).union(*(_naming(test, one) for one in conftests))
    if test.is_unittest and not conftests and not layout.settings_for(test.path).path:
        found.update(f"{one}, which unittest does not enter without an __init__.py" for one in _closed(test, layout))
    return found


@lru_cache(maxsize=8)
def _of_its_file(module: Module, conftests: tuple[Module, ...], modules: Modules) -> set[str]:
    folders = above(folder_of(module.path))
    packages = list(filter(None, (modules.readable(folder + "__init__.py") for folder in folders)))
    found = skips_behind([*conftests, *packages], module, modules)
    for conftest in conftests:
        found.update(_in_a_conftest(module.path, conftest, modules))
    for package in packages:
        found.update(f"{name} in {package.path}" for name in _names(package, modules).intersection(FILE_SET_UP))
    marked = (folder for folder in folders if modules.layout.tree.entry(folder + "pyvenv.cfg"))
    return found | {f"{folder}, which is a virtual environment" for folder in marked}


def _closed(test: Test, layout: Layout) -> Iterator[str]:
    """A folder of tests at the top may be where the search starts."""
    for folder in above(folder_of(test.path))[:-1]:
        is_a_start = folder.count("/") == 1 and folder.startswith("test")
        if not layout.folders.is_package(folder) and not is_a_start:
            yield folder


def _in_a_conftest(path: str, conftest: Module, modules: Modules) -> Iterator[str]:
    names = _names(conftest, modules)
    below = path.removeprefix(folder_of(conftest.path))
    yield from (f"{name} in {conftest.path}" for name in names if name.startswith(HOOKS))
    for name in names.intersection(IGNORED):
        entries = conftest.listed(name)
        if entries is None:
            yield f"{name} in {conftest.path}, for {below}"
        elif any(_is_ignored(below, posixpath.normpath(entry)) for entry in entries):
            yield f"{name} in {conftest.path}"


def _is_ignored(path: str, entry: str) -> bool:
    return fnmatchcase(path, entry) or fnmatchcase(path, entry + "/*")


def _naming(test: Test, conftest: Module) -> Iterator[str]:
    """The strings of a conftest by which its hooks may know the test."""
    hooks = [one.text for one in conftest.functions.values() if one.name.startswith(HOOKS)]
    if not hooks:
        return
    below = test.path.removeprefix(folder_of(conftest.path))
    for text in re.findall(STRING, conftest.source.text):
        is_asked_for = text in test.id and text not in ("test", "tests") and any(text in hook for hook in hooks)
        is_listed = fnmatchcase(below, text) or below.startswith(text.rstrip("/") + "/")
        if is_asked_for or is_listed or text in (test.name, test.id):
            yield f"{text!r} in {conftest.path}"


def _names(module: Module, modules: Modules) -> set[str]:
    """Those that it binds, also by a star from the test side."""
    homes = (modules.readable(modules.test_side_file(module.path, star) or "") for star in module.star_imports)
    return {name for one in (module, *homes) if one for name in (*one.top.names, *one.imports)}
