"""One spelling for the calls of the JDK and of Mockito that mean the same, and those that write out a table."""

from __future__ import annotations

from freezegate.languages.java.assertions import have_equal_items
from freezegate.languages.java.library import JUNIT_4, PARAMS, SHARED
from freezegate.languages.java.nodes import called
from freezegate.languages.model import NOTHING, Node, call, method_call, operator, outside_call
from freezegate.languages.syntax.nodes import constant

ROWS = (PARAMS + "provider.Arguments.of", PARAMS + "provider.Arguments.arguments")
TABLES = {  # what each makes, and what holds its items: a list if they can be altered
    "Arrays.asList": ("list", "list"),
    **dict.fromkeys(("List.of", "Collections.singletonList", "Collections.emptyList"), ("list", "tuple")),
    **dict.fromkeys(("Stream.of", "IntStream.of", "LongStream.of", "DoubleStream.of"), ("tuple", "tuple")),
}
STUBS = {"willReturn": "thenReturn", "willThrow": "thenThrow", "willAnswer": "thenAnswer"}
UTF_8 = Node("import", "StandardCharsets.UTF_8")
TAKE_A_CHARSET = ("String", "InputStreamReader", "OutputStreamWriter")


def of_a_method(receiver: Node, name: str, given: list[Node]) -> Node:
    if name == "equals" and len(given) == 1 and given != [NOTHING]:
        return operator("==", receiver, *given)
    if name == "stream" and not given:
        return call("tuple", receiver)
    if name == "split":  # it takes a pattern, unlike the one that the expansion works out
        return method_call(receiver, "splitAt", *given)
    if name == "getBytes" and given == [constant("UTF-8")]:
        return method_call(receiver, name, UTF_8)
    if name in STUBS and called(receiver) == SHARED + "given":
        return method_call(outside_call(SHARED + "when", *receiver.parts[1:]), STUBS[name], *given)
    return method_call(receiver, name, *given)


def of_a_function(name: str, given: list[Node], types: list[str]) -> Node:
    """A static method or a constructor."""
    if name in TABLES:
        made, held = TABLES[name]
        is_an_array = len(given) == 1 and types[0].endswith("[]") and not name.startswith("Collections.")
        return call(made, given[0] if is_an_array else Node(held, None, tuple(given)))
    if name in (*ROWS, SHARED + "eq") and len(given) == 1:
        return given[0]
    if name in ROWS:
        return Node("tuple", None, tuple(given))
    if name in ("Arrays.stream", "Math.abs") and len(given) == 1:
        return call("abs" if name == "Math.abs" else "tuple", *given)
    if name == "Objects.equals" and len(given) == 2:
        return operator("==", *given)
    if name == "Arrays.equals" and len(given) == 2:
        return have_equal_items(*given)
    if name == "Charset.forName" and given == [constant("UTF-8")]:
        return UTF_8
    if name in TAKE_A_CHARSET and given[1:] == [constant("UTF-8")]:
        return outside_call(name, given[0], UTF_8)
    if name in (JUNIT_4 + "setUp", JUNIT_4 + "tearDown") and not given:  # those of TestCase are empty
        return NOTHING
    return outside_call(name, *given)
