"""Every check is kept, or a reviewer has seen it.

This module only picks the parts of the rule that a change could break, so that other changes import none of them.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, Finding
from freezegate.errors import Invalid
from freezegate.languages import PYTHON
from freezegate.text import words
from freezegate.weakening import data, harness


@lru_cache(maxsize=1)  # the ratchet asks too
def check(change: Change) -> list[Finding]:
    return list(_each_once(change))


def _each_once(change: Change) -> Iterator[Finding]:
    """A file that needs approval as a whole needs it once."""
    whole: set[str] = set()
    for finding in _findings(change):
        if finding.subject not in whole:
            yield finding
        if finding.level == APPROVAL and not finding.is_routine and not finding.value:
            whole.add(finding.subject)


def _findings(change: Change) -> Iterator[Finding]:
    """The harness comes first, because it names the cause when a new file shadows a module."""
    yield from harness.findings(change)
    if code := change.test_code.get(PYTHON, []):
        from freezegate.weakening import leaks

        left_behind = leaks.started(change, code)
    for language in change.test_code:
        from freezegate.weakening import tests

        yield from tests.findings(change, language)
    if code:
        yield from left_behind()
    plugins = [path for path in change.paths.keys() - code if path.endswith(".py") and _is_a_plugin(change, path)]
    if shared := _may_hold_hooks(change, code) | {path: [path] for path in sorted(plugins)}:
        from freezegate.weakening import hooks

        yield from hooks.findings(change, shared)
    yield from data.findings(change)


def _may_hold_hooks(change: Change, code: list[str]) -> dict[str, list[str]]:
    """Each with the changed files that bear on it. A test file can only name plugins."""
    if not code:
        return {}
    from freezegate.weakening.affected import affected_by

    modules = ((path, change.head.modules.readable(path)) for path in change.test_files if path in code)
    plain = {path for path, module in modules if not module or "pytest_plugins" not in module.top.names}
    found = {path: [path] for path in code if path not in plain}
    reach = affected_by(change, PYTHON).reach
    for path, names in reach.stale.items():
        if names and (path.endswith("conftest.py") or any(name.startswith("pytest_") for name in names)):
            found.setdefault(path, sorted(reach.causes[path]) or [path])
    return found


def _is_a_plugin(change: Change, path: str) -> bool:
    """A file outside the test side that pytest's settings load, or one with hooks that a conftest names."""
    head = change.head
    name = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
    if any(given.rpartition(".")[2] == name for given in head.layout.settings_for("").arguments("-p")):
        return True
    try:
        text = _as_python_reads(head.tree.read(path, limits.SOURCE) or b"")
    except (Invalid, SyntaxError, ValueError, LookupError):
        return False
    if "pytest_" not in text and "autouse" not in text:
        return False
    return any(name in words(head.python.users.text(one)) for one in head.tree.search([name], ["*conftest.py"]))


def _as_python_reads(data: bytes) -> str:
    """A file in ASCII that declares no encoding needs no module loaded."""
    if data.isascii() and not any(b"coding" in line for line in data.split(b"\n", 2)[:2]):
        return data.decode()
    from freezegate.languages.python.spelling import as_read

    return as_read(data)
