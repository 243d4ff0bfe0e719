"""The statements of AssertJ, Truth, Hamcrest and MockMvc, and Mockito's `verify`, as the checks that they make."""

from __future__ import annotations

from collections.abc import Callable

from freezegate.hints import NamedTuple
from freezegate.languages.java import assertions
from freezegate.languages.java.library import JUNIT_5, SHARED
from freezegate.languages.java.nodes import busy, called, check, class_of
from freezegate.languages.java.types import plain_number
from freezegate.languages.model import Node, bind, block, call, do, method_call, operator, outside_call
from freezegate.languages.syntax.nodes import constant, invoke

# These tables have Hamcrest's names. AssertJ's and Truth's have `is` or `isNot` before them.
SIGNS = {
    **{"equalTo": "==", "sameInstance": "is", "sameAs": "is", "sameInstanceAs": "is"},
    **{"greaterThan": ">", "greaterThanOrEqualTo": ">=", "atLeast": ">="},
    **{"lessThan": "<", "lessThanOrEqualTo": "<=", "atMost": "<="},
}
AGAINST_A_CONSTANT = {
    **{"null": ("is", None), "nullValue": ("is", None), "notNullValue": ("is not", None)},
    **{"zero": ("==", 0), "positive": (">", 0), "negative": ("<", 0)},
}
QUESTIONS = {  # the method of the subject that each calls
    **{"empty": "isEmpty", "present": "isPresent", "containsKey": "containsKey"},
    **{"containsString": "contains", "startsWith": "startsWith", "endsWith": "endsWith"},
}
OF_A_PART = {  # the method that gives the part, and what is said of that
    "hasSize": ("size", "equalTo"),
    "hasToString": ("toString", "equalTo"),
    **dict.fromkeys(("hasMessage", "withMessage"), ("getMessage", "equalTo")),
    **dict.fromkeys(("hasMessageContaining", "withMessageContaining"), ("getMessage", "containsString")),
    **dict.fromkeys(("hasMessageStartingWith", "withMessageStartingWith"), ("getMessage", "startsWith")),
    **dict.fromkeys(("hasCauseInstanceOf", "withCauseInstanceOf"), ("getCause", "instanceOf")),
}
OPPOSITES = {"doesNotContainKey": "containsKey", "doesNotStartWith": "startsWith", "doesNotEndWith": "endsWith"}
GOES_TO = {"hasMessageThat": "getMessage", "hasCauseThat": "getCause", "cause": "getCause"}
COMPLETES = ("of", "inOrder")  # these belong to the link before them, as in `isWithin(0.1).of(3)`
DESCRIBES = ("as", "describedAs", "withFailMessage", "overridingErrorMessage")
# How the other assertions start. Any other link may change the subject, or how it is compared.
ASSERTS = ("is", "has", "have", "are", "contains", "doesNot", "all", "any", "none", "matches", "satisfies", "andExpect")
ONCE, NEVER = (outside_call(SHARED + "times", constant(count)) for count in (1, 0))


class Link(NamedTuple):
    name: str
    given: tuple[Node, ...]


class Chains:
    """One for each definition, since what `verifyNoMoreInteractions` says depends on the statements before it."""

    def __init__(self, temporary: Callable[[], Node]) -> None:
        self._temporary = temporary
        self._verified: list[tuple[Node, str]] = []  # a mock, and one of its methods

    def statement(self, node: Node) -> Node | None:
        """None for a lowered call that is no such chain."""
        links: list[Link] = []
        while node.kind == "call" and node.parts[0].kind == "attribute":
            links.insert(0, Link(node.parts[0].label, node.parts[1:]))
            node = node.parts[0].parts[0]
            if node.parts and node.parts[0].label == "perform" and all(one.name == "andExpect" for one in links):
                return self._fluent(node, links)
        name, given = called(node), node.parts[1:]
        if name == JUNIT_5 + "assertAll" and all(one.kind in ("function", "constant") for one in given):
            return block(*(do(invoke(one)) for one in given if one.kind == "function"))
        if not name.startswith(SHARED):
            return None
        word = name.removeprefix(SHARED)
        if not word.startswith("assert"):
            return self._of_mockito(word, given, links)
        messages = [part for link in links if link.name in DESCRIBES for part in link.given]
        found = self._asserted(word, given, [link for link in links if link.name not in DESCRIBES])
        return block(*map(do, busy(messages)), found) if found else None

    def _asserted(self, word: str, given: tuple[Node, ...], links: list[Link]) -> Node | None:
        first = links[0] if links else Link("", ())
        if word == "assertThat" and len(given) == 1:
            return self._fluent(given[0], links)
        if word == "assertThat" and len(given) in (2, 3) and not links:
            return self._of_hamcrest(given)
        if word == "assertWithMessage" and first.name == "that" and len(first.given) == 1:
            return block(*map(do, busy(given)), self._fluent(first.given[0], links[1:]))
        if word == "assertThatCode" and len(given) == 1 and links == [Link("doesNotThrowAnyException", ())]:
            return do(assertions.function("assertDoesNotThrow", *given))
        if word == "assertThatThrownBy" and len(given) == 1:
            if first.name == "isInstanceOf" and len(first.given) == 1:
                return self._thrown(first.given[0], given[0], links[1:])
            return self._thrown(class_of(Node("import", "Throwable")), given[0], links)
        if first.name == "isThrownBy" and len(first.given) == 1 and word != "assertThatNoException":
            kind = given[0] if given else class_of(Node("import", word.removeprefix("assertThat")))
            return self._thrown(kind, first.given[0], links[1:])
        if word.startswith("assertThat") and links:
            return self._fluent(outside_call(SHARED + word.replace("assertThat", "that"), *given), links)
        return None

    def _thrown(self, kind: Node, code: Node, links: list[Link]) -> Node:
        return self._fluent(assertions.function("assertThrows", kind, code), links)

    def _fluent(self, subject: Node, links: list[Link]) -> Node:
        held = self._temporary()
        found = [bind(held, subject)]
        for number, (name, given) in enumerate(links, 1):
            if name in COMPLETES and found[-1].kind == "check":
                found.append(check(operator(name, found[-1].parts[0], *given)))
            elif condition := _of_a_link(name, held, given):
                found.append(check(condition))
            elif name in GOES_TO and not given:
                found.append(bind(held, method_call(held, GOES_TO[name])))
            elif _asserts(name) or number == len(links):
                found.append(check(operator(name, held, *given)))
            else:
                found.append(bind(held, operator(name, held, *given)))
        return block(*found)

    def _of_hamcrest(self, given: tuple[Node, ...]) -> Node | None:
        *message, subject, matcher = given
        if matcher.kind != "call" and not message:
            return None
        held = self._temporary()
        return block(*map(do, busy(message)), bind(held, subject), check(_matches(held, matcher)))

    def _of_mockito(self, word: str, given: tuple[Node, ...], links: list[Link]) -> Node | None:
        if word == "then" and len(links) == 2 and links[0].name == "should":
            word, given, links = "verify", given + links[0].given, links[1:]
        if word == "verifyNoMoreInteractions" and not links:
            excused = sorted(name for mock, name in self._verified if mock in given)
            return do(outside_call(SHARED + word, *given, *map(constant, excused)))
        if word != "verify" or len(links) != 1 or len(given) not in (1, 2):
            return None
        mock, how_often = (*given, ONCE)[:2]
        if how_often == outside_call(SHARED + "never"):
            how_often = NEVER
        if how_often != NEVER:
            self._verified.append((mock, links[0].name))
        wanted = Node("tuple", None, links[0].given)
        return do(outside_call(SHARED + word, Node("attribute", links[0].name, (mock,)), how_often, wanted))


def _asserts(name: str) -> bool:
    rests = (name.removeprefix(start) for start in ASSERTS if name.startswith(start))
    return not name.endswith("That") and any(not rest[:1].islower() for rest in rests)


def _of_a_link(name: str, subject: Node, given: tuple[Node, ...]) -> Node | None:
    if name in OPPOSITES or name.startswith("isNot"):
        condition = _of_a_link(OPPOSITES.get(name) or name.replace("isNot", "is"), subject, given)
        return operator("not", condition) if condition else None
    word = name[2:3].lower() + name[3:] if name.startswith("is") else name
    return _condition(word, subject, given)


def _matches(subject: Node, matcher: Node) -> Node:
    word, given = called(matcher).removeprefix(SHARED), matcher.parts[1:]
    if not _is_a_matcher(matcher):
        return operator("matches", subject, matcher)
    if word in ("is", "not") and len(given) == 1:
        inner = _matches(subject, given[0]) if _is_a_matcher(given[0]) else operator("==", subject, *given)
        return inner if word == "is" else operator("not", inner)
    if word == "allOf" and len(given) > 1:
        rest = given[1] if len(given) == 2 else outside_call(SHARED + word, *given[1:])
        return operator("and", _matches(subject, given[0]), _matches(subject, rest))
    return _condition(word, subject, given) or operator("matches", subject, matcher)


def _is_a_matcher(node: Node) -> bool:
    return called(node).startswith(SHARED)


def _condition(word: str, subject: Node, given: tuple[Node, ...]) -> Node | None:
    if word in ("true", "false") and not given:
        return subject if word == "true" else operator("not", subject)
    if word in AGAINST_A_CONSTANT and not given:
        sign, value = AGAINST_A_CONSTANT[word]
        return operator(sign, subject, constant(value))
    if word in ("closeTo", "equalTo") and len(given) == 2:
        want, tolerance = given
        is_an_offset = called(tolerance) in (SHARED + "within", SHARED + "offset") and len(tolerance.parts) == 2
        if is_an_offset or word == "closeTo":
            return assertions.is_near(subject, want, plain_number(tolerance.parts[1] if is_an_offset else tolerance))
    if word in QUESTIONS:
        return method_call(subject, QUESTIONS[word], *given)
    if len(given) != 1 or _is_a_matcher(given[0]):
        return None
    if word in SIGNS:
        return operator(SIGNS[word], subject, *given)
    if word in OF_A_PART:
        part, said = OF_A_PART[word]
        return _condition(said, method_call(subject, part), given)
    return call("isinstance", subject, *given) if word == "instanceOf" else None
