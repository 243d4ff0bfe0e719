"""Which files `go test` takes, and which serve them."""

from __future__ import annotations

import re

from freezegate.languages.layout import Layout

HELPER_FOLDER = r"(?:^|/)test(?:ing)?[_-]?(?:util|helper|support|lib)s?/"
IMPORTS_A_TEST_LIBRARY = r'(?m)^(?:import|\s)\s*(?:\S+ )?"(?:testing|github\.com/stretchr/testify/\w+)"$'
# The go command writes no JUnit. These do, once `{0}` is the way to start them.
REPORTERS = {
    "gotestsum": "{0} --junitfile {{report}} -- ./...",
    "go-junit-report": "go test -v ./... 2>&1 | {0} -set-exit-code > {{report}}",
}
RECIPES = ("*Makefile", "*justfile", "*.mk", "*.sh", "*.yml", "*.yaml", "scripts/*", "script/*", "ci/*", ".ci/*")


def holds_tests(layout: Layout, path: str) -> bool:
    """The go command passes over `testdata`, `vendor`, and names that start with a dot or an underscore."""
    return path.endswith("_test.go") and not is_passed_over(path)


def is_passed_over(path: str) -> bool:
    return any(name in ("testdata", "vendor") or name.startswith((".", "_")) for name in path.split("/"))


def is_test_side(layout: Layout, path: str) -> bool:
    """A file that imports a test library is a helper, unless it is public and has tests: then it is the product."""
    if is_passed_over(path):
        return False
    if path.endswith("_test.go") or re.search(HELPER_FOLDER, path):
        return True
    text = text_of(layout, path)
    imports_one = ('"testing"' in text or "testify/" in text) and re.search(IMPORTS_A_TEST_LIBRARY, text)
    return bool(imports_one) and ("/internal/" in f"/{path}" or not has_tests(layout, path))


def has_tests(layout: Layout, path: str) -> bool:
    return bool(layout.tree.entry(path.removesuffix(".go") + "_test.go"))


def command(layout: Layout, folder: str) -> str:
    module = text_of(layout, folder + "go.mod")
    if not module:
        return ""
    for reporter, line in REPORTERS.items():
        if re.search(rf"(?m)^(?:tool |\s+)\S+/{reporter}(?:/v\d+)?$", module):
            return line.format(f"go tool {reporter}")
        if required := re.search(rf"(\S+/{reporter}(?:/v\d+)?) v", module):
            return line.format(f"go run {required[1]}")
        if layout.tree.search([reporter], RECIPES):
            return line.format(reporter)
    return ""


def text_of(layout: Layout, path: str) -> str:
    """Empty for a file that is absent or cannot be read."""
    return layout.tree.text(path).removeprefix("\ufeff").replace("\r\n", "\n")
