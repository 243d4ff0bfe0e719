"""JUnit's assertions and assumptions, as the checks and skips that they make."""

from __future__ import annotations

from freezegate.languages import model
from freezegate.languages.java.library import JUNIT_4, JUNIT_5, SHARED
from freezegate.languages.java.nodes import busy, check, raises
from freezegate.languages.java.types import NUMBERS, TEXT, plain_number
from freezegate.languages.model import NOTHING, Node, block, call, do, operator
from freezegate.languages.syntax.nodes import argument, constant, inline, invoke, returns, skip_if, when

FIRST, SECOND, THIRD = argument(0), argument(1), argument(2)
CAUGHT = argument(-1)
RUN_FIRST, RUN_SECOND = invoke(FIRST), invoke(SECOND)
EXACTLY = Node("keyword", "match", (constant("exactly"),))


def have_equal_items(one: Node, other: Node) -> Node:
    return operator("==", call("items", one), call("items", other))


def is_near(got: Node, want: Node, tolerance: Node) -> Node:
    return operator("==", got, call(model.NEAR, want, constant(0), tolerance))


def ends_within(limit: Node) -> Node:
    return check(operator("ends within", limit))


# How many arguments each takes besides its message, and what it does with them.
FUNCTIONS = {
    "fail": (0, check(constant(False))),
    "assertTrue": (1, check(FIRST)),
    "assertFalse": (1, check(operator("not", FIRST))),
    "assertNull": (1, check(operator("is", FIRST, NOTHING))),
    "assertNotNull": (1, check(operator("is not", FIRST, NOTHING))),
    "assertEquals": (2, check(operator("==", SECOND, FIRST))),
    "assertNotEquals": (2, check(operator("!=", SECOND, FIRST))),
    "assertSame": (2, check(operator("is", SECOND, FIRST))),
    "assertNotSame": (2, check(operator("is not", SECOND, FIRST))),
    "assertArrayEquals": (2, check(have_equal_items(SECOND, FIRST))),
    "assertIterableEquals": (2, check(have_equal_items(SECOND, FIRST))),
    "assertLinesMatch": (2, check(call("linesMatch", SECOND, FIRST))),
    "assertNear": (3, check(is_near(SECOND, FIRST, THIRD))),  # `assertEquals` with a tolerance
    "assertInstanceOf": (2, block(check(call("isinstance", SECOND, FIRST)), returns(SECOND))),
    "assertThrows": (2, block(raises(FIRST, CAUGHT, do(RUN_SECOND)), returns(CAUGHT))),
    "assertThrowsExactly": (2, block(raises(FIRST, CAUGHT, do(RUN_SECOND), EXACTLY), returns(CAUGHT))),
    "assertDoesNotThrow": (1, returns(RUN_FIRST)),
    "assertTimeout": (2, block(ends_within(FIRST), returns(RUN_SECOND))),
    "assumeTrue": (1, skip_if(operator("not", FIRST))),
    "assumeFalse": (1, skip_if(FIRST)),
    "assumingThat": (2, when(FIRST, do(RUN_SECOND))),
}
FAIL = inline(FUNCTIONS["fail"][1])


def function(word: str, *given: Node) -> Node:
    """A call of one in the table. What is left of its message comes last."""
    return FAIL if word == "fail" and not given else inline(FUNCTIONS[word][1], *given)


def of_a_call(name: str, given: list[Node], types: list[str]) -> Node | None:
    """JUnit 4 takes its message first, and JUnit 5 last. None for another function, or if that cannot be told apart."""
    group = name[: name.find(".") + 1]
    word = name.removeprefix(group)
    if group not in (JUNIT_4, JUNIT_5, SHARED):
        return None
    if word == "fail":
        return function(word, *busy(given))
    if group == SHARED or word not in FUNCTIONS:
        return inline(skip_if(call("unmet", constant(word), *given))) if word.startswith("assum") else None
    has_its_message_first = group == JUNIT_4
    if word.endswith("Equals") and len(given) > 2 and not _has_only_a_message(types, has_its_message_first):
        if word != "assertEquals" or not _has_a_tolerance(types, has_its_message_first):
            return None
        word = "assertNear"
    wanted = FUNCTIONS[word][0]
    if len(given) < wanted:
        return None
    start = len(given) - wanted if has_its_message_first else 0
    said, message = given[start : start + wanted], given[:start] + given[start + wanted :]
    if word == "assertNotEquals" and said[1] == NOTHING:  # this tests `equals`, and not that there is an object
        return None
    if word == "assertNear":
        said[2] = plain_number(said[2])
    if word == "assertEquals" and said[0].kind == "constant" and isinstance(said[0].label, bool):
        word, said = ("assertTrue" if said[0].label else "assertFalse"), said[1:]
    return function(word, *said, *busy(message))


def _has_only_a_message(types: list[str], has_it_first: bool) -> bool:
    """Besides the two values that it compares."""
    if len(types) != 3:
        return False
    return TEXT in types or types[2] == "lambda" or (has_it_first and types[2] in ("boolean", "null"))


def _has_a_tolerance(types: list[str], has_its_message_first: bool) -> bool:
    where_a_message_would_be = types[0 if has_its_message_first else 2]
    return len(types) == 4 or where_a_message_would_be in NUMBERS or types[1:] == ["double", "double"]
