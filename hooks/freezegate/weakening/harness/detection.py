"""The rule for product code that starts to ask whether it is under test."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.text import digest

HINTS = (b"pytest", b"PYTEST_", b"unittest", b"sys.argv", b"_called_from_test")
DETECTION = rb"""(?x)
      ["']PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)                   # os.environ["PYTEST_CURRENT_TEST"]
    | ["'](?:_?pytest|unittest)["']\ +(?:not\ +)?in\b                    # "pytest" in sys.modules
    | modules(?:\.get\(|\[) ["']_?pytest["']                             # sys.modules.get("pytest")
    | sys\.argv .{0,40} ["']py\.?test["']                                # sys.argv[0].endswith("pytest")
    | ["']test["']\ +(?:not\ +)?in\ +sys\.argv                           # "test" in sys.argv
    | _called_from_test                                                  # the flag that pytest's manual suggests
"""


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    """`paths` are changed Python files."""
    added = {path: lines for path in paths if (lines := _lines(path, change.head))}
    added = {path: lines for path, lines in added.items() if not change.head.layout.is_test_side(path)}
    known = [line for path in paths for line in _lines(path, change.base)] if added else []  # it may have moved
    for path, lines in added.items():
        for line in lines:
            if line in known:
                known.remove(line)
                continue
            details = ("was: the same code in tests and in use", f"now: {line}")
            message, value = "the product now asks whether a test is running", partial(_value, path)
            yield Finding("detects-tests", APPROVAL, path, message, change.undo(path), path, value, 0, details)
            break


def _lines(path: str, side: Snapshot) -> list[str]:
    text = b""
    with suppress(Invalid):
        text = side.tree.read(path, limits.SOURCE) or b""
    if not any(hint in text for hint in HINTS):
        return []
    found = []
    for line in text.splitlines():
        match = re.search(DETECTION, line)
        if match and not re.search(rb"(^|\s)#", line[: match.start()]):
            found.append(" ".join(line.decode(errors="replace").replace("'", '"').split())[:200])
    return found


def _value(path: str, snapshot: Snapshot) -> str:
    return digest(_lines(path, snapshot))
