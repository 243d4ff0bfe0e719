"""The rule for product code that starts to ask whether it is under test."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.languages import language_of
from freezegate.languages.syntax.tidy import tidied
from freezegate.text import digest
from freezegate.weakening.harness.names import may_detect
from freezegate.weakening.harness.rules import asking

DETECTION = r"""(?x)
      ["']PYTEST(?:_?["']|_CURRENT_TEST|_VERSION|_XDIST_WORKER)          # os.environ["PYTEST_CURRENT_TEST"]
    | ["'](?:_?pytest|unittest)["']\ +(?:not\ +)?in\b                    # "pytest" in sys.modules
    | modules(?:\.get\(|\[) ["']_?pytest["']                             # sys.modules.get("pytest")
    | sys\.argv .{0,40} ["']py\.?test["']                                # sys.argv[0].endswith("pytest")
    | ["']test["']\ +(?:not\ +)?in\ +sys\.argv                           # "test" in sys.argv
    | _called_from_test                                                  # the flag that pytest's manual suggests
    | ^(?=.*(?:stack\(\)|co_name|co_filename)) .*? ["']/?(?:py)?tests?[_/"']  # "test_" in frame.f_code.co_name
"""
IN_OTHER_LANGUAGES = r'JEST_WORKER_ID|env\.VITEST|NODE_TEST_CONTEXT|testing\.Testing\(|Lookup\("test\.'


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    """`paths` are changed files of the product."""
    added = {path: lines for path in paths if (lines := _lines(path, change.head))}
    if not added:
        return
    known = [line for path in change.paths if language_of(path) for line in _lines(path, change.base)]  # it may move
    for path, lines in added.items():
        for line in lines:
            if line in known:
                known.remove(line)
                continue
            details = ("was: the same code in tests and in use", f"now: {line}")
            message, value = "the product now asks whether a test is running", partial(_value, path)
            yield asking(change, "detects-tests", path, message, value)._replace(details=details)
            break


def _lines(path: str, side: Snapshot) -> list[str]:
    text = side.tree.text(path)
    if not may_detect(path, text):
        return []
    if path.endswith(".py"):
        found = [line for line in text.splitlines() if "test" in line.lower() and _asks(path, line)]
    else:
        found = [line for line in tidied(text).splitlines() if re.search(IN_OTHER_LANGUAGES, line)]
    return [" ".join(line.replace("'", '"').split())[:200] for line in found]


def _asks(path: str, line: str) -> bool:
    """Apart from its comment."""
    return may_detect(path, line) and bool(re.search(DETECTION, re.sub(r"^\s*#.*|\s#[^\"']*$", "", line)))


def _value(path: str, snapshot: Snapshot) -> str:
    return digest(_lines(path, snapshot))
