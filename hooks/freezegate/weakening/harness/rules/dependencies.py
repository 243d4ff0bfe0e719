"""The rule for a dependency that goes, while a test skips itself without it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.weakening.harness.names import DEPENDENCY_GLOBS
from freezegate.weakening.harness.rules import asking

# A name at the start of a line or a string, or after `deps =`, that a version, an extra or nothing follows.
REQUIREMENT = r"""(?m)(?:^[ \t]*|["']|= )([A-Za-z][\w.-]*)(?= *(?:[<>=!~;@\["'#\r]|$))"""  # numpy>=2  "attrs[tests]"
NEEDED = r"""importorskip\(\s*["']([\w.]+)"""  # pytest.importorskip("numpy.linalg")


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    """`paths` are the changed files that list dependencies. One may move to any other such file."""
    for path in paths:
        gone = _listed(change.base, path) - _listed(change.head, path)
        users = change.head.tree.search(["importorskip("], ["*test*.py"]) if gone else []
        for user in users:
            needed = set(re.findall(NEEDED, change.head.tree.text(user)))
            needed &= set(re.findall(NEEDED, change.base.tree.text(user)))
            dropped = [module for module in sorted(needed) if gone & _packages(module)]
            if lost := [module for module in dropped if not _is_listed(module, change.head)]:
                message = f"no longer installs {lost[0]}, without which {user} skips"
                value = partial(_value, lost[0])
                yield asking(change, "dependency", path, message, value)
                break


def _listed(side: Snapshot, path: str) -> set[str]:
    return set(map(_plain, re.findall(REQUIREMENT, side.tree.text(path))))


def _packages(module: str) -> set[str]:
    """The usual names of a module's package: `yaml` is in PyYAML."""
    names = _plain(module), _plain(module.partition(".")[0])
    return {prefix + name for name in names for prefix in ("", "py", "python")}


def _plain(name: str) -> str:
    return re.sub(r"[-_.]", "", name.lower())


def _is_listed(module: str, side: Snapshot) -> bool:
    return any(_packages(module) & _listed(side, path) for path in side.tree.search([""], DEPENDENCY_GLOBS))


def _value(module: str, side: Snapshot) -> str:
    return f"{module} {_is_listed(module, side)}"
