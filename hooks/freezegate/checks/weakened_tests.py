"""No test is removed, muted or gutted without a reviewer, from inside its file or from outside.

This module only picks the rules that a change could break, so that other changes import none of them.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.errors import Invalid
from freezegate.languages.python.settings import CONFIG_FILES

RUNS_COMMANDS = (".yml", ".yaml", ".sh", ".mk", "akefile", "ustfile", "Jenkinsfile", "noxfile.py", "package.json")
SPEAKS_OF_PYTEST = (b"pytest", b"PYTEST_", b"hypothesis")


def check(change: Change) -> Iterator[Finding]:
    if change.test_files:
        from freezegate.weakening import inside

        yield from inside.findings(change)
    if settings := [path for path in change.paths if path.rpartition("/")[2] in CONFIG_FILES]:
        from freezegate.weakening import configuration

        yield from configuration.findings(change, settings)
    if scripts := settings + [path for path in change.paths if _runs_commands(path)]:
        from freezegate.weakening import commands

        yield from commands.findings(change, scripts)
    support = [path for path in change.paths if path.endswith(".py") and change.is_support(path)]
    product = [path for path in change.paths.keys() - support if path.endswith(".py") and _names_pytest(change, path)]
    if (
        support
        or product
        or any(".hypothesis/" in path or "pytest" in path or "customize.py" in path for path in change.paths)
    ):
        from freezegate.weakening import outside

        yield from outside.findings(change, support, sorted(product))


def _runs_commands(path: str) -> bool:
    return path.endswith(RUNS_COMMANDS) or ("." not in path[1:] and bool(re.match(r"(scripts?|bin|\.?ci)/", path)))


def _names_pytest(change: Change, path: str) -> bool:
    with contextlib.suppress(Invalid):
        text = change.head.tree.read(path, limits.SOURCE) or b""
        return any(word in text for word in SPEAKS_OF_PYTEST)
    return False
