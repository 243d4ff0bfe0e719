"""The rule for a `.env` or `.envrc` that steers the runner. Many tools load one unasked, so it may only gain output."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.text import digest
from freezegate.weakening.harness.commands import options
from freezegate.weakening.harness.rules import asking
from freezegate.weakening.harness.shell import words_of

STEERING = r"(?m)^[ \t]*(?:export +)?(PYTEST_ADDOPTS|PYTEST_PLUGINS|PYTHONOPTIMIZE) *= *(\S.*)"  # PYTHONOPTIMIZE=1


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    for path in paths:
        if added := _steering(path, change.head) - _steering(path, change.base):
            message = f"sets `{min(added)}` for every run that loads it"
            yield asking(change, "settings", path, message, partial(_value, path))


def _steering(path: str, side: Snapshot) -> set[str]:
    found = set()
    for name, written in re.findall(STEERING, side.tree.text(path)):
        value = " ".join(words_of(written))
        given = options.split(words_of(value))
        if name != "PYTEST_ADDOPTS" or any(options.terms_of(option, word, "") for option, word in given):
            found.add(f"{name}={value}")
    return found


def _value(path: str, side: Snapshot) -> str:
    return digest(sorted(_steering(path, side)))
