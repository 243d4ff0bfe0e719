"""What the classes of JUnit, its companions and the JDK are called, and what calling their methods does."""

from __future__ import annotations

import re
from functools import cache

from freezegate.languages import model
from freezegate.languages.syntax.nodes import ACTS

JUPITER, PARAMS, TEST_CASE = "org.junit.jupiter.api.", "org.junit.jupiter.params.", "junit.framework.TestCase"
RULES = "org.junit.rules."
# What stands for the class in the outside name of a static member.
JUNIT_4, JUNIT_5 = "junit4.", "junit5."
SHARED = "static."  # the companions' names never clash, so it does not matter whose they are
OWNERS = {
    **dict.fromkeys(("org.junit.Assert", "org.junit.Assume", "junit.framework.Assert", TEST_CASE), JUNIT_4),
    **dict.fromkeys((JUPITER + "Assertions", JUPITER + "Assumptions"), JUNIT_5),
    **dict.fromkeys(("org.assertj.core.api.Assertions", "org.assertj.core.api.Assumptions"), SHARED),
    **dict.fromkeys(("org.mockito.Mockito", "org.mockito.BDDMockito"), SHARED),
    **dict.fromkeys(("org.mockito.ArgumentMatchers", "org.mockito.Matchers", "com.google.common.truth.Truth"), SHARED),
}
CLASSES = {  # those that the reader must know under an import with a `*`
    "org.junit.": "Test|Before|After|BeforeClass|AfterClass|Ignore|Rule|ClassRule|Assert|Assume",
    RULES: "ExpectedException|TemporaryFolder|TestName",
    JUPITER: r"Test\w*|RepeatedTest|(Before|After)(Each|All)|Disabled|Nested|Tags?|DisplayName|Timeout"
    "|Assertions|Assumptions",
    JUPITER + "condition.": r"(En|Dis)abled\w+",
    PARAMS: "ParameterizedTest",
    PARAMS + "provider.": r"\w+Source|Arguments",
    "junit.framework.": "TestCase|Assert",
    "org.assertj.core.api.": "Assertions|Assumptions",
}
# The JDK's names that no class of a package is expected to have.
COMMON = frozenset(
    """Object String StringBuilder Integer Long Double Float Boolean Character Math System Class Override Deprecated
    SuppressWarnings Exception RuntimeException IllegalArgumentException IllegalStateException NullPointerException
    Throwable AssertionError Arrays List ArrayList Map HashMap Set HashSet Collections Objects Thread Runnable Iterable
    CharSequence UnsupportedOperationException IndexOutOfBoundsException InterruptedException""".split()  # noqa: SIM905
)
ENDS_THE_TEST = (
    *(JUNIT_5 + "abort", "System.exit", "org.opentest4j.TestAbortedException"),
    *("org.junit.AssumptionViolatedException", "org.junit.internal.AssumptionViolatedException"),
)

PURE_FUNCTIONS = ("abs", "list", "tuple", "range", "isinstance", "items", "unmet", "linesMatch", model.NEAR)
PURE_METHODS = (  # how their names start
    *("String.", "Integer.", "Long.", "Double.", "Float.", "Boolean.", "Character.", "Math.", "System.lineSeparator"),
    *("Objects.", "Optional.", "Path.", "Paths.", "List.", "Set.", "Map.", "Arrays.equals", "Arrays.asList"),
    *("Arrays.toString", "Arrays.copyOf", "Collections.empty", "Collections.singleton", "Collections.unmodifiable"),
)
NATURES = {  # by a method's name, or by the verb that it starts with
    **dict.fromkeys(("assert", "verify", "checkThat", model.RAISES), model.ASSERTS),
    **dict.fromkeys((ACTS, "mockStatic", "mockConstruction", "halt", "expect"), model.PATCHES),
    **dict.fromkeys(("setProperty", "setDefault", "setOut", "setErr", "setIn"), model.PATCHES),
    **dict.fromkeys(("of", "valueOf", "builder", "build", "mock", "new", "create", "from"), model.MAKES),
    **dict.fromkeys(("next", "poll", "pop", "read", "take", "getAnd", "incrementAnd", "decrementAnd"), model.TAKES),
    **dict.fromkeys(("add", "append", "clear", "close", "delete", "insert", "offer", "push", "put"), model.ALTERS),
    **dict.fromkeys(("remove", "reset", "set", "sort", "start", "update", "write", "register"), model.ALTERS),
    **dict.fromkeys(("enable", "disable", "then", "accumulate", "increment", "perform"), model.ALTERS),
    "iterator": model.COUNTS_OUT,
}
# These are no verbs: `mockClock` may do anything.
WHOLE_NAMES = ("of", "builder", "build", "mock", "expect", "iterator")
ONLY_TELL = (
    *("get", "is", "has", "to", "as", "opt", "size", "length", "name", "format", "formatted", "valueOf", "join"),
    *("deepToString", "trim", "substring", "charAt", "keySet", "values", "lineSeparator", "hashCode"),
)


@cache
def nature(name: str) -> str:
    word = name.rpartition(".")[2]
    if name in PURE_FUNCTIONS or (name.startswith(PURE_METHODS) and name != "Math.random"):
        return model.PURE
    if word[:1].isupper():
        return model.MAKES
    if word in NATURES or _verb(word) in WHOLE_NAMES:
        return NATURES.get(word, "")
    return NATURES.get(_verb(word), "")


def only_tells(method: str) -> bool:
    """Whether a message may call it."""
    return method in ONLY_TELL or _verb(method) in ONLY_TELL


def _verb(method: str) -> str:
    """`add` of `addAll`, and `getAnd` of `getAndSet`."""
    found = re.match(r"[a-z]*(And)?", method)
    return found[0] if found else ""


def has_class(dotted: str) -> bool:
    package, dot, name = dotted.rpartition(".")
    return package + dot in CLASSES and bool(re.fullmatch(CLASSES[package + dot], name))


def has_member(owner: str, name: str) -> bool:
    """Only JUnit's are told apart."""
    if OWNERS.get(owner) not in (JUNIT_4, JUNIT_5) or name.startswith("assertThat"):
        return owner == PARAMS + "provider.Arguments" and name == "arguments"
    if "Assum" in owner:
        return name.startswith("assum") or name == "abort"
    return name.startswith("assert") or name == "fail"


def short(dotted: str) -> str:
    """The JDK's usual classes go by their simple names, however they are imported."""
    if not dotted.startswith("java."):
        return dotted
    return re.sub(r"^java\.(lang|io|math|text|time|net|(nio|util)(\.[a-z]+)?)\.(?=[A-Z])", "", dotted)


def member(owner: str, name: str) -> str:
    """The outside name of a static member."""
    is_hamcrest = owner.startswith("org.hamcrest.") and owner.rpartition(".")[2][0].isupper()
    group = SHARED if is_hamcrest else OWNERS.get(owner)
    if not group:
        return short(f"{owner}.{name}")
    return SHARED + name if name.startswith("assertThat") else group + name
