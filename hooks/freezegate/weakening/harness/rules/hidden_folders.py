"""The rule for a file that hides a folder of tests from its runner, by coming or by going."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.text import some
from freezegate.weakening.harness.rules import asking
from freezegate.weakening.harness.rules.moved_tests import left_out
from freezegate.weakening.place import Place

# pytest skips a folder that holds one of these. The scripts are the sign for releases before 8.3.
ENVIRONMENT = re.compile(r"(.+)/(?:pyvenv\.cfg|conda-meta/history|(?:bin|Scripts)/[aA]ctivate(?:\.\w+)?)")


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    """`paths` are the files that came or went and whose names could hide a folder."""
    tests = [path for path in change.base.tree.files() if path.endswith(".py") and change.base.layout.holds_tests(path)]
    tests = [path for path in tests if change.head.tree.entry(path)]
    for path in paths:
        sign = ENVIRONMENT.fullmatch(path)
        inside = [test for test in tests if test.startswith((sign[1] if sign else posixpath.dirname(path)) + "/")]
        if sign and inside:
            why = "pytest takes the folder for a virtual environment"
        elif path.endswith("__init__.py"):
            places = {test: Place(f"{test}::Tests::test", frozenset(), is_unittest=True) for test in inside}
            inside = [test for test, place in places.items() if left_out(change, place, place)]
            why = "unittest searches only packages"
        else:
            continue
        if inside:
            details = (f"was: {some(inside)} ran", f"now: {why}")
            yield asking(change, "hidden", path, f"hides {some(inside)}")._replace(details=details)
