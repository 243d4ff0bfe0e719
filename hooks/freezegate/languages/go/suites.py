"""testify's suites: types whose methods are tests."""

from __future__ import annotations

from functools import lru_cache

from freezegate import limits
from freezegate.languages.go import library
from freezegate.languages.go.packages import File, Found
from freezegate.languages.go.values import embedded_in
from freezegate.languages.syntax.trees import Syntax, children, text, text_at


def is_a_test(method: Syntax) -> bool:
    is_plain = not children(method.child_by_field_name("parameters")) and not method.child_by_field_name("result")
    return is_plain and text_at(method, "name").startswith("Test")


@lru_cache(maxsize=16)
def is_a_suite(file: File, owner: str) -> bool:
    has_tests = any(is_a_test(node) for _, node in methods(file, owner).values())
    embedded = (kind for _, spec in file.definitions(owner) for kind in embedded_in(spec))
    return has_tests or any(text(kind).endswith("Suite") for kind in embedded)


def inherited_tests(file: File, owner: str) -> set[str]:
    """Any new method of a suite that has some may override one."""
    tests = (label for label, (_, node) in methods(file, owner).items() if is_a_test(node))
    return {label.partition(".")[2] for label in tests if "." in label}


def without_tests_and_hooks(file: File, owner: str, own: dict[str, Found]) -> dict[str, Found]:
    """What those do is told with each test, unless they bear on inherited ones."""
    inherited = inherited_tests(file, owner)
    hooks = () if inherited else (*library.HOOKS, *library.SUBTEST_HOOKS)
    tests = {name for name, (_, node) in own.items() if is_a_test(node)} - inherited
    return {name: found for name, found in own.items() if name not in tests and name not in hooks}


@lru_cache(maxsize=16)
def helpers(file: File, owner: str) -> dict[str, Found]:
    return {label: found for label, found in methods(file, owner).items() if not is_a_test(found[1])}


@lru_cache(maxsize=16)  # each of a suite's tests asks
def methods(file: File, owner: str, depth: int = 0) -> dict[str, Found]:
    """Those that a type of the test side has. One of an embedded type is also there as `Base.Name`."""
    found: dict[str, Found] = {}
    if depth < limits.IMPORTS:
        for home, spec in file.definitions(owner):
            for base in filter(None, map(home.type_called, embedded_in(spec))):
                name = text_at(base[1], "name")
                inherited = methods(base[0], name, depth + 1)
                found |= inherited | {f"{name}.{label}": one for label, one in inherited.items() if "." not in label}
    return found | {name: one for of, name, one in file.methods(owner) if of == owner}
