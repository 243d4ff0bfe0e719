"""What JUnit's annotations say of a class or a member."""

from __future__ import annotations

from freezegate.hints import NamedTuple
from freezegate.languages.java.library import JUPITER, PARAMS
from freezegate.languages.java.outline import Class
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.trees import Syntax, children, text_at

TEST, BEFORE_ALL, BEFORE, AFTER, AFTER_ALL, SKIP = "test", "before all", "before", "after", "after all", "skip"
STAGES = (TEST, BEFORE_ALL, BEFORE, AFTER, AFTER_ALL, SKIP)
JUNIT_4 = [f"org.junit.{name}" for name in ("Test", "BeforeClass", "Before", "After", "AfterClass", "Ignore")]
JUNIT_5 = [JUPITER + name for name in ("Test", "BeforeAll", "BeforeEach", "AfterEach", "AfterAll", "Disabled")]
TEST_4, TEST_5, PARAMETERIZED = "org.junit.Test", JUPITER + "Test", PARAMS + "ParameterizedTest"
OTHER_TESTS = (PARAMETERIZED, *(JUPITER + one for one in ("RepeatedTest", "TestFactory", "TestTemplate")))
# For each annotation, the version of JUnit that heeds it, and its role there.
ROLES = {
    **{name: (4, role) for name, role in zip(JUNIT_4, STAGES, strict=True)},
    **{name: (5, role) for name, role in zip(JUNIT_5, STAGES, strict=True)},
    **dict.fromkeys(OTHER_TESTS, (5, TEST)),
    "org.junit.experimental.theories.Theory": (4, TEST),
}
UNKNOWN = 0  # in place of a version
NESTED, DISPLAY_NAME, RUN_WITH = JUPITER + "Nested", JUPITER + "DisplayName", "org.junit.runner.RunWith"
IDLE = (
    *("Override", "SuppressWarnings", "Deprecated", "SafeVarargs", "FunctionalInterface", "Nullable", "Nonnull"),
    *("NonNull", "NotNull", "CanIgnoreReturnValue", "DisplayNameGeneration"),
)


class Mark(NamedTuple):
    name: str  # in full
    node: Syntax
    where: Class

    @property
    def word(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def arguments(self) -> dict[str, Syntax]:
        found = {}
        for one in trees.arguments(self.node):
            if one.type == "element_value_pair":
                found[text_at(one, "key")] = children(one)[-1]
            else:
                found["value"] = one
        return found

    def values(self, key: str = "value") -> list[Syntax]:
        """One value stands for a list of one."""
        given = self.arguments.get(key)
        if not given:
            return []
        return children(given) if given.type == "element_value_array_initializer" else [given]


def roles(marks: list[Mark]) -> set[tuple[int, str]]:
    """Another framework's test is read too. Its annotations are not understood, so they must stay as they are."""
    found = {ROLES[mark.name] for mark in marks if mark.name in ROLES}
    return found or {(UNKNOWN, TEST) for mark in marks if _may_mark_a_test(mark.word)}


def _may_mark_a_test(word: str) -> bool:
    return word in ("Property", "Example") or (word.endswith("Test") and not word.startswith(("Before", "After")))
