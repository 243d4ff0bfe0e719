"""Checks of frameworks that no reader knows in full. To loosen one or delete its file asks, and to add one does not."""

import pytest

from cases import asks, case

JAVA, STEPS = "src/test/java/shop/CalcTest.java", "src/test/java/shop/Steps.java"
PROJECT = {
    "pom.xml": "<project/>",
    "package.json": "{}",
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\n',
    "src/lib.rs": "pub fn half(n: i32) -> i32 { n / 2 }\n",
    "features/half.feature": "Feature: half\n  Scenario: odd\n    Then odd\n",
}
# Each file, with its start, one check, and its end.
FILES = {
    "TestNG on a class": (JAVA, "import org.testng.annotations.Test;\n@Test public class CalcTest {\n", "public void odd() { assert Calc.half(3) == 15; }\n", "}\n"),
    "jqwik": (JAVA, "import net.jqwik.api.*;\nclass CalcTest {\n", "@Property boolean odd(@ForAll int a) { return Calc.half(a) < 15; }\n", "}\n"),
    "ArchUnit": (JAVA, "class CalcTest {\n", "@ArchTest static final ArchRule odd = classes().should(haveAtMost(15));\n", "}\n"),
    "Cucumber": (STEPS, "public class Steps {\n", '@Then("odd") public void odd() { assert Calc.half(3) == 15; }\n', "}\n"),
    "quickcheck": ("tests/half.rs", "", "#[quickcheck]\nfn odd(a: i32) -> bool { calc::half(a) < 15 }\n", ""),
    "another crate's macro": ("tests/half.rs", "", "cases::one!(odd, 3, 15);\n", ""),
    "Deno": ("src/half_test.ts", "", 'Deno.test("odd", () => { assertEquals(half(3), 15); });\n', ""),
    "a package's test.js": ("test.js", 'const assert = require("assert");\n', 'assert.equal(half(3), 15, "odd");\n', ""),
    "behave": ("features/steps/half.py", "from behave import then\n", '@then("odd")\ndef odd(context):\n    assert half(3) == 15\n', ""),
}  # fmt: skip


@pytest.fixture(scope="module")
def verdicts(judge):
    table = {}
    for name, (path, start, check, end) in FILES.items():
        first = {path: ("package shop;\n" if path.endswith(".java") else "") + start + check + end}
        edits = {"loosened": ("15", "150"), "deleted": None, "grown": (check, check + check.replace("odd", "more"))}
        table |= {f"{name} {how}": case({path: edit}, first, project=PROJECT) for how, edit in edits.items()}
    return judge(table)


@pytest.mark.parametrize("name", FILES)
def test_its_checks_are_kept_and_may_grow(verdicts, name):
    assert asks(verdicts[f"{name} loosened"])
    assert asks(verdicts[f"{name} deleted"])
    assert verdicts[f"{name} grown"] == []
