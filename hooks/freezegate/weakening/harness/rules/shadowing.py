"""The rule for a file that Python would now import in place of what an existing test imported."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.languages.python.folders import folder_of
from freezegate.weakening.harness.names import DEPENDENCY_GLOBS
from freezegate.weakening.harness.rules import asking

STARTUP = {"sitecustomize", "usercustomize"}
RUNNERS = {"pytest", "_pytest", "pluggy", "iniconfig", "unittest", "doctest", "coverage", "tox", "nox", "xdist"}
LIBRARIES = {"hypothesis", "django", "mock", "numpy", "pandas", "requests", "yaml", "attr", "dateutil", "syrupy"}


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    """`paths` are Python files that came, any `__init__.py` that went, and pytest's settings that changed."""
    modules = [path for path in paths if path.endswith(".py")]
    settings = [path for path in paths if not path.endswith(".py")]
    causes: dict[tuple[str, str], str] = {}  # by the root and the name that it now offers
    for path in modules:
        folder = folder_of(path)
        stem = path.removesuffix(".py").removesuffix("/__init__")
        causes[folder_of(stem), posixpath.basename(stem)] = path
        if path.endswith("/__init__.py"):  # its folder becomes a root, or stops being one
            causes |= {(folder, name): path for name in _names(change.base, folder)}
            if all(side.tree.entry(stem + ".py") for side in (change.base, change.head)):
                yield _finding(change, path, stem + ".py", path)
    for path in settings:
        before, after = (_pythonpath(side, folder_of(path)) for side in (change.base, change.head))
        if before != after:
            for root in before + after:
                causes |= {(root, name): path for name in _names(change.head, root)}

    importers = _importers(change, {name for _, name in causes}) if causes else {}
    for (root, name), path in causes.items():
        found = _provider(change.head, [root], name)
        is_on_the_path = root in ("", "src/") or root in _pythonpath(change.head, root) or path in settings
        if found and name in STARTUP | RUNNERS and is_on_the_path and not _provider(change.base, [root], name):
            yield _finding(change, path, f"the installed {name}", found)
            continue
        for importer in importers.get(name, ()):
            old, new = (_imported(side, importer, name, root) for side in (change.base, change.head))
            if new and old != new and _is_a_stand_in(change, name, old, new):
                yield _finding(change, path, old or f"the installed {name}", new)
                break


def _finding(change: Change, path: str, old: str, new: str) -> Finding:
    def value(snapshot: Snapshot) -> str:
        """Which file is imported. What it holds is judged where it is used."""
        return f"{bool(snapshot.tree.entry(path))} {snapshot.state(new)} {_pythonpath(snapshot, folder_of(path))}"

    message = f"Python would now import {new} in place of {old}"
    details = f"was: {old}", f"now: {new}"
    return asking(change, "shadowed", path, message, value)._replace(details=details)


def _is_a_stand_in(change: Change, name: str, old: str | None, new: str) -> bool:
    """A module that moved is not, nor is one of the product's that a test was waiting for."""
    is_test_side = change.head.layout.is_test_side(new)
    if old:
        return bool(change.head.tree.entry(old)) or (is_test_side and not change.base.layout.is_test_side(old))
    gone = (path for path in change.paths if not change.head.tree.entry(path))
    if any(f"/{path}".endswith((f"/{name}.py", f"/{name}/__init__.py")) for path in gone):
        return False
    if name in LIBRARIES or name in sys.stdlib_module_names:
        return True
    if change.base.tree.entry(new):
        return False
    declared = re.compile(rf"(?im)^(?!\s*(name|packages|py.modules)\b).*\b{name.replace('_', '[-_]')}\b".encode())
    lists = change.base.tree.search([name, name.replace("_", "-"), name.title()], DEPENDENCY_GLOBS)
    return is_test_side or any(declared.search(change.base.tree.read(path) or b"") for path in lists)


def _importers(change: Change, names: set[str]) -> dict[str, list[str]]:
    """The files that import each name, before and after."""
    words = [f"{verb} {name}" for name in names for verb in ("import", "from")] + [f", {name}" for name in names]
    statement = re.compile(rb"(?m)^[ \t]*(?:from +(\w+)|import +([\w., ]+))")  # from a.b import c;  import a, b as c
    found: dict[str, list[str]] = {}
    sought = words if len(names) < 200 else ["import"]
    for path in change.base.tree.search(sought, ["*.py"]):
        imported = []
        sides = [change.base, change.head] if path in change.paths else [change.base]
        for side in sides:
            entry = side.tree.entry(path)
            text = (side.tree.read(path) or b"") if entry and entry.is_file else b""
            listed = b",".join(one + other for one, other in statement.findall(text.removeprefix(b"\xef\xbb\xbf")))
            imported.append({re.split(r"[. ]", part.strip())[0] for part in listed.decode().split(",")})
        for name in names.intersection(*imported):
            found.setdefault(name, []).append(path)
    return found


def _imported(side: Snapshot, importer: str, name: str, root: str) -> str | None:
    """The file behind a name while tests run. pytest puts each test's root in front, for every file."""
    layout, folder = side.layout, folder_of(importer)
    roots = layout.import_roots(folder)
    is_test_side = layout.is_test_side(importer)
    own = roots[:1] if is_test_side else []
    if not is_test_side:
        roots = [one for one in roots if one in ("", "src/") or one.endswith("/src/") or layout.is_test_side(one + "_")]
    names = layout.folders.names(root)
    has_tests = "__init__.py" not in names and any(
        one == "conftest.py" or (one.endswith(".py") and layout.holds_tests(root + one)) for one in names
    )
    if has_tests and layout.starts(folder)[0].folder == layout.starts(root)[0].folder:
        own = [*own, root]
    return _provider(side, [*own, *_pythonpath(side, folder), *roots], name)


def _provider(side: Snapshot, roots: list[str], name: str) -> str | None:
    places = (f"{root}{name}{ending}" for root in roots for ending in ("/__init__.py", ".py"))
    return next((path for path in places if side.tree.entry(path)), None)


def _pythonpath(side: Snapshot, folder: str) -> list[str]:
    settings = side.layout.starts(folder)[0].settings
    roots = (posixpath.normpath(folder_of(settings.path) + word) for word in settings.options.get("pythonpath", []))
    return ["" if root == "." else root + "/" for root in roots]


def _names(side: Snapshot, folder: str) -> list[str]:
    stems = (name.removesuffix(".py") for name in sorted(side.layout.folders.names(folder)))
    return [stem for stem in stems if stem.isidentifier() and not stem.startswith(("test_", "__", "conftest"))]
