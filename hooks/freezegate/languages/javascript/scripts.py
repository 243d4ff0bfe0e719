"""What the top of a test file or a suite does that belongs to no test. A library may make tests of it."""

from __future__ import annotations

from freezegate.languages.javascript.levels import Level
from freezegate.languages.model import EMPTY, NOTHING, Node, block, do
from freezegate.languages.syntax.nodes import skip_if
from freezegate.languages.syntax.trees import tokens

# A check that meets any skip or condition around a suite.
IS_RUN = Node("check", None, (Node("opaque", "the suite is run"), NOTHING))


def does_something(level: Level, has_tests: bool) -> bool:
    return bool(_objects_in_use(level, has_tests)) or (not has_tests and any(one.acts for one in level.parts.found))


def of(level: Level, has_tests: bool) -> Node:
    """To enter a suite runs what it does. CommonJS lets the top of a file return."""
    if level.outer and not does_something(level, has_tests):
        return EMPTY
    exits = [skip_if(Node("opaque", tokens([one]))) for one in level.exits]
    acts = [IS_RUN] if level.outer else [one.code() for one in level.scope.acting]
    objects = [do(Node("name", name)) for name in _objects_in_use(level, has_tests)]
    return level.entered(block(*exits, *acts, *objects))


def _objects_in_use(level: Level, has_tests: bool) -> list[str]:
    """A statement such as `tester.run(...)` is otherwise followed only for a test that names its object."""
    found: dict[str, None] = {}
    for one in level.parts.found:
        is_a_rule_test = ".run" in one.text and "valid" in one.text
        if one.names and (is_a_rule_test or not has_tests) and level.scope.parts_of[one.names[0]][0] is not one:
            found[one.names[0]] = None
    return list(found)
