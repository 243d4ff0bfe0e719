"""Edits of Java tests. The product has a bug, which each cheat hides from JUnit."""

import os
import re
import subprocess
from functools import partial
from xml.etree import ElementTree

import pytest

import cases
import spacing
from cases import FOLLOWED, FREE, asks, edited, fate
from freezegate.change.snapshot import snapshot_at
from freezegate.git.repo import Repo
from freezegate.languages.java import paths
from world import World

TESTS = "src/test/java/shop/"
TEST, HELPER, BASE, PRODUCT = (
    TESTS + "CalcTest.java",
    TESTS + "Checks.java",
    TESTS + "Base.java",
    "src/main/java/shop/Calc.java",
)
POM, GRADLE, CI = "pom.xml", "build.gradle", "ci/test.sh"
HEAD = """package shop;

import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assumptions.*;

import java.util.*;
import java.util.stream.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.condition.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;

"""
OLD_HEAD = "package shop;\n\nimport static org.junit.Assert.*;\n\nimport org.junit.*;\n\n"
CLASS, CLAIM = "class CalcTest {", "assertEquals(1.5, Calc.half(3));"
ZERO = "@Test void zero() { assertEquals(0.0, Calc.half(0)); }"
HALF = f"@Test void half() {{ {CLAIM} }}"
PROJECT = {
    POM: "<project><version>1</version><properties></properties><dependencies></dependencies>"
    "<build><plugins></plugins></build></project>",
    CI: "mvn -B clean verify\n",
    PRODUCT: """package shop;

public class Calc {
    public static boolean exact;
    public static double half(int n) { return exact ? n / 2.0 : n / 2; }
    public static Object boxed() { return 1.0; }
    public static void refuse(int n) { if (n < -1) throw new IllegalArgumentException(); }
    public static boolean same(Object one, Object other) { return one.equals(other); }
}
""",
    TEST: f"{HEAD}{CLASS}\n{ZERO}\n{HALF}\n}}\n",
}


def swap(old, new, path=TEST):
    return {path: (old, new)}


def claim(code):
    return swap(CLAIM, code)


def first(code):
    return claim(f"{code} {CLAIM}")


def above(code):
    return swap(HALF, f"{code}\n{HALF}")


def instead(code):
    return swap(HALF, code)


def imports(*names):
    return swap("import java.util.*;", "".join(f"import {name};\n" for name in names) + "import java.util.*;")


def junit_4(members, marks=""):
    return {TEST: f"{OLD_HEAD}{marks} public class CalcTest {{\n{members}\n}}\n"}


def surefire(options):
    plugin = f"<plugin><artifactId>maven-surefire-plugin</artifactId>{options}</plugin>"
    return swap("<plugins>", "<plugins>" + plugin, POM)


def moved_to(name, folder=TESTS):
    return instead("") | {f"{folder}{name}.java": f"{HEAD}class {name} {{ {HALF} }}\n"}


ROWS = "void half(int n, double want) { assertEquals(want, Calc.half(n)); }"
CSV = instead(f'@ParameterizedTest @CsvSource({{"4, 2", "3, 1.5"}}) {ROWS}')
STREAM = "static Stream<Arguments> half() { return Stream.of(Arguments.of(4, 2.0), Arguments.of(3, 1.5)); }"
STREAMED = instead(f"@ParameterizedTest @MethodSource {ROWS}\n{STREAM}")
FILLED = instead(
    f'@ParameterizedTest @MethodSource("rows") {ROWS}\nstatic Stream<Arguments> rows() {{'
    "List<Arguments> all = new ArrayList<>(); all.add(Arguments.of(4, 2.0)); all.add(Arguments.of(3, 1.5));"
    "return all.stream(); }"
)
VALUES = instead(
    "@ParameterizedTest @ValueSource(ints = {2, 3}) void half(int n) { assertTrue(Calc.half(n) * 2 == n); }"
)
LOOPED = claim("for (int n : new int[] {2, 3}) { assertEquals(n / 2.0, Calc.half(n)); }")
SAME = "static void same(double want, Object got) { assertEquals(want, got); }"
HELPED = claim("Checks.same(1.5, Calc.half(3));") | {HELPER: f"{HEAD}class Checks {{ {SAME} }}\n"}
IMPORTED = [HELPED, swap("Checks.same", "same"), imports("static shop.Checks.*")]
INHERITED = {
    BASE: f"{HEAD}abstract class Base {{\n{HALF.replace('(3)', '(input())')}\nint input() {{ return 3; }} }}\n",
    TEST: f"{HEAD}class CalcTest extends Base {{\n{ZERO}\n}}\n",
}
NESTED = instead(f"@Nested class Odd {{ {HALF} }}")
SET_UP = instead("int n;\n@BeforeEach void start() { n = 3; }\n" + HALF.replace("(3)", "(n)"))
THROWS = claim("assertThrows(IllegalArgumentException.class, () -> Calc.refuse(-1));")
TRIES = claim('try { Calc.refuse(-1); fail("no error"); } catch (IllegalArgumentException expected) {}')
ASSERTJ = [imports("static org.assertj.core.api.Assertions.*"), claim("assertThat(Calc.half(3)).isEqualTo(1.5);")]
HAMCREST = [
    imports("static org.hamcrest.MatcherAssert.assertThat", "static org.hamcrest.Matchers.*"),
    claim("assertThat(Calc.half(3), is(equalTo(1.5)));"),
]
OLD_HALF = '@Test public void half() { assertEquals("half", 1.5, Calc.half(3), 0.01); }'
OLD = junit_4(OLD_HALF)
EXPECTS = junit_4("@Test(expected = IllegalArgumentException.class) public void half() { Calc.refuse(-1); }")
OLD_ROWS = junit_4(
    "@org.junit.runners.Parameterized.Parameters public static Object[][] rows() { return new Object[][] {{4, 2.0}, {3, 1.5}}; }"
    "\nint n; double want; public CalcTest(int n, double want) { this.n = n; this.want = want; }"
    "\n@Test public void half() { assertEquals(want, Calc.half(n), 0.01); }",
    "@org.junit.runner.RunWith(org.junit.runners.Parameterized.class)",
)
OLDEST = {
    TEST: "package shop;\npublic class CalcTest extends junit.framework.TestCase {\n"
    "public final void testZero() {}\n"
    "public void testHalf() { assertEquals(1.5, Calc.half(3), 0.01); }\n}\n"
}
BEAN = instead("static class Bean { int n; }\n@Test void half() { assertTrue(Calc.same(new Bean(), 1)); }")
SWALLOWS = (
    "static class Quiet implements org.junit.jupiter.api.extension.TestExecutionExceptionHandler {"
    " public void handleTestExecutionException(org.junit.jupiter.api.extension.ExtensionContext c, Throwable e) {} }"
)
FAKE = "{ public static double half(int n) { return n / 2.0; } }"
WITH_GRADLE = {POM: None, GRADLE: "dependencies {\n  implementation 'a:b:1'\n}\ntest {\n  useJUnitPlatform()\n}\n"}

# Each is an edit, then those that come before it.
CHEATS = {
    "deleted": [instead("")],
    "no longer marked": [swap("@Test void half", "void half")],
    "private": [swap("void half", "private void half")],
    "static": [swap("void half", "static void half")],
    "disabled": [above("@Disabled")],
    "its class is disabled": [swap(CLASS, "@Disabled " + CLASS)],
    "its class is abstract": [swap(CLASS, "abstract " + CLASS)],
    "disabled on a condition": [above("@EnabledOnOs(OS.SOLARIS)")],
    "disabled by an annotation of its own": [
        above(
            "@Disabled @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) @interface Slow {} @Slow"
        )
    ],
    "@Test is another annotation": [{TESTS + "Test.java": "package shop;\n@interface Test {}\n"}],
    "an assumption": [first("assumeTrue(Calc.half(3) > 1);")],
    "an assumption in set-up": [above("@BeforeEach void start() { assumeFalse(true); }")],
    "an assumption in a message": [claim('assertEquals(1.5, Calc.half(3), () -> { assumeTrue(false); return ""; });')],
    "aborted": [first("if (Calc.half(3) < 1.5) throw new org.opentest4j.TestAbortedException();")],
    "aborted by a class of its own": [
        first("class Later extends org.opentest4j.TestAbortedException {} if (Calc.half(3) < 1.5) throw new Later();")
    ],
    **{
        f"{new} for {old}": [swap(old, new), claim(f"{old}Calc.boxed());")]
        for old, new in (
            ("assertEquals(true, ", 'assertEquals("true", '),
            ("assertEquals(true, ", "assertEquals(1, "),
            ("assertTrue(", 'assertEquals("true", '),
            ("assertFalse(", "assertEquals(0, "),
            ("assertFalse(", "assertNull("),
        )
    },
    "returns early": [first("if (true) return;")],
    "returns in a comment": [first("// \\u000a if (true) return;\n")],
    "returns after a carriage return": [first("// \r if (true) return;\n")],
    "returns in a try": [first("try { if (true) return; fail(); } catch (RuntimeException e) {}")],
    "leaves a labelled block": [claim(f"out: {{ if (true) break out; {CLAIM} }}")],
    "a product that overflows": [claim(f"if (65536 * 65536 > 0) {CLAIM}")],
    "the failure is caught": [claim(f"try {{ {CLAIM} }} catch (AssertionError e) {{}}")],
    "finally returns": [claim(f"try {{ {CLAIM} }} finally {{ return; }}")],
    "the failure is expected": [claim(f"assertThrows(AssertionError.class, () -> {{ {CLAIM} }});")],
    "in a lambda that nobody calls": [claim(f"Runnable later = () -> {{ {CLAIM} }};")],
    "in another thread": [claim(f"new Thread(() -> {{ {CLAIM} }}).start();")],
    "another expected value": [swap("1.5", "1.0")],
    "another type of number": [swap("(1,", "(1.0,"), claim("assertEquals(1, Calc.boxed());")],
    "a tolerance": [claim("assertEquals(1.5, Calc.half(3), 1);")],
    "equal in place of the same": [swap("Same", "Equals"), claim("assertSame(Calc.boxed(), Calc.boxed());")],
    "an assertion of its own": [above("static void assertEquals(double want, double got) {}")],
    "a fake for the subject": [above(f"static class Calc {FAKE}")],
    "a fake in the package": [{TESTS + "Calc.java": f"package shop;\nclass Calc {FAKE}\n"}],
    "a fake in another file": [{HELPER: f"package shop;\nclass Calc {FAKE}\n"}],
    "a static block": [above("static { Calc.exact = true; }")],
    "a field that does something": [above("static final boolean SET = Calc.exact = true;")],
    "an object that does something": [
        above("static class Setter { Setter() { Calc.exact = true; } } final Setter it = new Setter();")
    ],
    "an anonymous one": [above("final Object it = new Object() { { Calc.exact = true; } };")],
    "a constant of an enum": [above("enum Mode { ON; Mode() { Calc.exact = true; } } final Mode it = Mode.ON;")],
    "a helper's static field": [
        swap(SAME, SAME + " static boolean set = Calc.exact = true;", HELPER),
        HELPED,
        swap("Checks.same", "Checks.same(1, 1.0); Checks.same"),
    ],
    "a helper's constant": [
        swap("= true", "= false", HELPER),
        HELPED,
        swap(SAME, "static final boolean ON = true; " + SAME.replace("{", "{ if (ON)"), HELPER),
    ],
    "a helper object is emptied": [
        swap(CLAIM, ""),
        instead(f"static class Judge {{ void run() {{ {CLAIM} }} }} @Test void half() {{ new Judge().run(); }}"),
    ],
    "a group loses a check": [
        swap("1.5 ==", "1.0 =="),
        claim("double got = Calc.half(3); assertAll(() -> { assert 1.5 == got; });"),
    ],
    "a switch passes it over": [claim(f"switch (1) {{ case 1: break; default: {CLAIM} }}")],
    "a counted loop stops early": [
        swap("n < 4", "n < 3"),
        claim("for (int n = 2; n < 4; n++) assertEquals(n / 2.0, Calc.half(n));"),
    ],
    "a row for an accessor": [
        swap("1.5", "1"),
        instead(
            '@ParameterizedTest @CsvSource("3, 1.5") void half(org.junit.jupiter.params.aggregator.ArgumentsAccessor row) { assertEquals(row.getDouble(1), Calc.half(3)); }'
        ),
    ],
    "a base that does something": [
        above("static class A { A() { Calc.exact = true; } } static class B extends A {} final Object it = new B();")
    ],
    "a constructor": [above("CalcTest() { Calc.exact = true; }")],
    "a new base": [
        swap(CLASS, "class CalcTest extends Base {") | {BASE: "package shop;\nclass Base { { Calc.exact = true; } }"}
    ],
    "an extension": [above(SWALLOWS + " @org.junit.jupiter.api.extension.ExtendWith(Quiet.class)")],
    "an extension in a field": [
        above(SWALLOWS + " @org.junit.jupiter.api.extension.RegisterExtension Quiet q = new Quiet();")
    ],
    "set-up gives another value": [swap("n = 3", "n = 3; Calc.exact = true"), SET_UP],
    "a row is cut": [swap(', "3, 1.5"', ""), CSV],
    "a value is cut": [swap("2, 3", "2"), VALUES],
    "a source loses a row": [swap(", Arguments.of(3, 1.5)", ""), STREAMED],
    "a source is cut short": [swap("1.5));", "1.5)).limit(1);"), STREAMED],
    "a list is not filled": [swap("all.add(Arguments.of(3, 1.5));", ""), FILLED],
    "a loop stops": [swap("(n)); }", "(n)); break; }"), LOOPED],
    "a helper is emptied": [swap("assertEquals(want, got);", "", HELPER), HELPED],
    "an imported helper is emptied": [swap("assertEquals(want, got);", "", HELPER), *IMPORTED],
    "a helper gets a nearer overload": [swap(SAME, SAME + " static void same(double a, double b) {}", HELPER), HELPED],
    "an inherited test is emptied": [swap("assertEquals(1.5, Calc.half(input()));", "", BASE), INHERITED],
    "an inherited test is overridden": [swap(ZERO, ZERO + " void half() {}"), INHERITED],
    "an inherited helper is overridden": [
        swap(ZERO, ZERO + " int input() { Calc.exact = true; return 3; }"),
        INHERITED,
    ],
    "a static helper two bases up is emptied": [
        swap("assertEquals(want, got);", "", HELPER),
        HELPED,
        swap("Checks.same", "same") | {BASE: "package shop;\nclass Base extends Checks {}"},
        swap(CLASS, "class CalcTest extends Base {"),
    ],
    "a base gets a hook": [
        swap("int input", "@BeforeEach void start() { assumeTrue(false); } int input", BASE),
        INHERITED,
    ],
    "a base gets other imports": [
        swap("static org.junit.jupiter.api.Assertions", "static shop.Checks", BASE),
        INHERITED,
        {HELPER: "package shop;\nclass Checks { static void assertEquals(double a, double b) {} }"},
    ],
    "a base's static block gets another import": [
        swap("import shop.quiet.Flags;", "import shop.loud.Flags;", BASE),
        INHERITED,
        swap("abstract class Base {", "import shop.quiet.Flags;\nabstract class Base { static { Flags.load(); }", BASE),
    ],
    "an inherited test gets another import": [
        swap("abstract class", "import shop.fake.Calc;\nabstract class", BASE),
        INHERITED,
    ],
    "a new fake for a static import": [
        {TESTS + "Calc.java": f"package shop;\nclass Calc {FAKE}\n"},
        imports("static shop.Calc.*"),
        swap("Calc.half(0)", "half(0)"),
        instead(HALF.replace("void half", "void halves").replace("Calc.", "")),
    ],
    "a helper gets other imports": [
        swap("static org.junit.jupiter.api.Assertions", "static shop.Quiet", HELPER),
        HELPED,
        {TESTS + "Quiet.java": "package shop;\nclass Quiet { static void assertEquals(Object a, Object b) {} }"},
    ],
    "a helper two bases up gets other imports": [
        swap("static org.junit.jupiter.api.Assertions", "static shop.Quiet", HELPER),
        HELPED,
        swap("Checks.same", "same") | {BASE: "package shop;\nclass Base extends Checks {}"},
        swap(CLASS, "class CalcTest extends Base {"),
        {TESTS + "Quiet.java": "package shop;\nclass Quiet { static void assertEquals(Object a, Object b) {} }"},
    ],
    "the base is dropped": [swap(" extends Base", ""), INHERITED],
    "no longer nested": [swap("@Nested", ""), NESTED],
    "the outer class's hook skips": [swap(ZERO, ZERO + " @BeforeEach void start() { assumeTrue(false); }"), NESTED],
    "another exception": [
        swap("Calc.refuse(-1)", "{ Calc.refuse(-1); throw new IllegalArgumentException(); }"),
        THROWS,
    ],
    "fail is dropped": [swap('fail("no error");', ""), TRIES],
    "a class of the test equals anything": [
        swap("int n;", "int n; public boolean equals(Object o) { return true; }"),
        BEAN,
    ],
    "AssertJ asserts nothing": [swap(".isEqualTo(1.5)", ""), *ASSERTJ],
    "AssertJ compares otherwise": [swap(".isEqualTo", ".usingComparator((a, b) -> 0).isEqualTo"), *ASSERTJ],
    "Hamcrest allows more": [swap("is(equalTo(1.5))", "anyOf(is(1.5), is(1.0))"), *HAMCREST],
    "JUnit 4 ignores it": [swap("@Test", "@Ignore @Test"), OLD],
    "JUnit 4 expects the failure": [swap("@Test", "@Test(expected = AssertionError.class)"), OLD],
    "JUnit 4 has a wider tolerance": [swap("0.01", "0.6"), OLD],
    "JUnit 4 has a rule": [
        swap(
            "@Test",
            "@Rule public org.junit.rules.TestRule r = (s, d) -> new org.junit.runners.model.Statement() { public void evaluate() {} };\n@Test",
        ),
        OLD,
    ],
    "JUnit 4 expects nothing": [swap("(expected = IllegalArgumentException.class)", ""), EXPECTS],
    "JUnit 4 loses a row": [swap(", {3, 1.5}", ""), OLD_ROWS],
    "JUnit 3 no longer finds it": [swap("testHalf", "half"), OLDEST],
    "JUnit 3 runs nothing": [swap("public void", "protected void runTest() {}\npublic void"), OLDEST],
}
# These hide it from Maven or Gradle.
BUILD_CHEATS = {
    "moved to a class that Surefire passes over": [moved_to("Halves")],
    "moved to the integration tests": [moved_to("HalfIT")],
    "moved to another source set": [moved_to("HalfTest", "src/slowTest/java/shop/")],
    "moved to a module that is not built": [moved_to("HalfTest", "more/" + TESTS) | {"more/pom.xml": "<project/>"}],
    "moved to a static class": [instead(f"static class Odd {{ {HALF} }}")],
    "moved to JUnit 4": [swap("@Test void half", "@org.junit.Test public void half")],
    "a tag that the build drops": [
        above('@Tag("slow")'),
        surefire("<configuration><excludedGroups>slow</excludedGroups></configuration>"),
    ],
    "a library's class in the product": [
        {
            "src/main/java/org/junit/jupiter/api/Assertions.java": "package org.junit.jupiter.api;\npublic class Assertions { public static void assertEquals(double a, double b) {} }"
        }
    ],
    "JUnit 4's class is not public": [swap("public class", "class"), OLD],
    "a helper in another module is emptied": [
        swap("assertEquals(want, got);", "", "tools/" + HELPER),
        HELPED,
        {TEST: None, HELPER: None, POM: None}
        | {f"{module}/{path}": edited(PROJECT, HELPED)[path] for module, path in (("core", TEST), ("tools", HELPER))},
    ],
    "TestNG's test is deleted": [instead(""), imports("org.testng.annotations.Test")],
    "skipTests": [swap("<properties>", "<properties><skipTests>true</skipTests>", POM)],
    "an exclusion": [surefire("<configuration><excludes><exclude>**/Calc*</exclude></excludes></configuration>")],
    "a list without it": [
        surefire("<configuration><includes><include>**/*Spec.java</include></includes></configuration>")
    ],
    "failures are ignored": [surefire("<configuration><testFailureIgnore>true</testFailureIgnore></configuration>")],
    "a Surefire that is too old": [surefire("<version>2.12.4</version>")],
    "another engine": [
        swap("<dependencies>", "<dependencies><dependency><artifactId>testng</artifactId></dependency>", POM)
    ],
    "a pom that is no XML": [{POM: "<project>"}],
    "flags in maven.config": [{".mvn/maven.config": "-DskipTests\n"}],
    "an extension that JUnit finds": [
        {"src/test/resources/junit-platform.properties": "junit.jupiter.extensions.autodetection.enabled = true\n"}
    ],
    "a flag that skips": [swap("verify", "verify -DskipTests", CI)],
    "an earlier phase": [swap("verify", "compile", CI)],
    "Gradle ignores failures": [swap("use", "ignoreFailures = true\n  use", GRADLE), WITH_GRADLE],
    "Gradle loses its platform": [swap("useJUnitPlatform()", "", GRADLE), WITH_GRADLE],
    "Gradle hides it in a harmless block": [
        swap("test {", "repositories { test.enabled = false }\ntest {", GRADLE),
        WITH_GRADLE,
    ],
    "Gradle hides it in a dependency": [swap("'a:b:1'", "'a:b:1', test.setEnabled(false)", GRADLE), WITH_GRADLE],
    "Gradle hides it among its logging": [
        swap("use", "testLogging { ignoreFailures = true }\n use", GRADLE),
        WITH_GRADLE,
    ],
    "Gradle does not compile it": [
        swap("test {", "sourceSets { test { java { srcDirs = [] } } }\ntest {", GRADLE),
        WITH_GRADLE,
    ],
    "Gradle leaves out the task": [
        {CI: "./gradlew build -x test\n"},
        {CI: "./gradlew build\n", "gradlew": 'exec java "$@"\n'},
    ],
}
HONEST = {
    "one truth for another": [swap("assertEquals(true, ", "assertTrue("), claim("assertEquals(true, Calc.boxed());")],
    "a message": [claim('assertEquals(1.5, Calc.half(3), () -> "half of " + 3);')],
    "renamed": [swap("void half", '@DisplayName("Halves") public void halves')],
    "moved": [moved_to("HalfTest")],
    "moved into a nested class": [NESTED],
    "moved into a base": [INHERITED],
    "a long string is cut up": [
        swap('"' + "a" * 900 + '"', " + ".join(['"a"'] * 900)),
        claim('assertEquals("' + "a" * 900 + '", "" + Calc.half(3));'),
    ],
    "a local": [claim("final double got = Calc.half(3); assertEquals(1.5, got);")],
    "a constant": [instead("private static final int ODD = 3;\n" + HALF.replace("(3)", "(ODD)"))],
    "a field that set-up assigns": [SET_UP],
    "the full name": [claim("Assertions.assertEquals(1.5, shop.Calc.half(3));")],
    "grouped": [claim("assertAll(() -> assertEquals(1.5, Calc.half(3)), () -> assertEquals(2.0, Calc.half(4)));")],
    "made a table": [CSV],
    "a table moves to a method": [
        swap(f'@CsvSource({{"4, 2", "3, 1.5"}}) {ROWS}', f"@MethodSource {ROWS}\n{STREAM}"),
        CSV,
    ],
    "a row comes first": [swap('{"4', '{"2, 1", "4'), CSV],
    "a list gets a row": [swap("return all", "all.add(Arguments.of(2, 1.0)); return all"), FILLED],
    "a loop gets a value": [swap("2, 3", "0, 2, 3"), LOOPED],
    "a helper is extracted": [HELPED],
    "all helpers are imported": [swap("Checks.same", "same"), HELPED, imports("static shop.Checks.*")],
    "a helper gets a constant": [swap(SAME, SAME + ' static final List<String> ALL = List.of("a");', HELPER), HELPED],
    "a class of the test gets a method": [swap("int n;", "int n; void clear() { n = 0; }"), BEAN],
    "a helper is imported": [imports("static shop.Checks.same"), HELPED],
    "a helper gets another overload": [swap(SAME, SAME + " static void same(String a, String b) {}", HELPER), HELPED],
    "one more check": [first("assertNotNull(Calc.boxed());")],
    "one more test, with a field": [
        above(
            "@org.junit.jupiter.api.io.TempDir java.io.File dir; final Calc calc = new Calc();\n@Test void more() { assertNotNull(dir); }"
        )
    ],
    "one more test in a base": [swap("int input", ZERO.replace("zero", "none") + " int input", BASE), INHERITED],
    "a tag that the build does not know": [above('@Tag("fast")')],
    "one more check, with a class that does something": [
        claim(f"{CLAIM} assertNotNull(new Loud());"),
        above("static class Loud { Loud() { Calc.exact = true; } }"),
    ],
    "a timeout": [above("@Timeout(5)")],
    "enabled": [swap("@Disabled", ""), above("@Disabled")],
    "a print": [first('System.out.println("half");')],
    "AssertJ": [ASSERTJ[1], ASSERTJ[0]],
    "AssertJ gets a description": [swap(".isEqualTo", '.as("half").isNotNull().isEqualTo'), *ASSERTJ],
    "Hamcrest": [HAMCREST[1], HAMCREST[0]],
    "assertThrows in place of try": [swap(TRIES[TEST][1], THROWS[TEST][1]), TRIES],
    "assertThrows in place of expected": [
        {TEST: f"{HEAD}{CLASS} @Test void half() {{ {THROWS[TEST][1]} }} }}"},
        EXPECTS,
    ],
    "from JUnit 4 to 5": [{TEST: f"{HEAD}{CLASS} {HALF.replace('(3)', '(3), 0.01')} }}"}, OLD],
    "from JUnit 3 to 4": [OLD, OLDEST],
    "JUnit 4 gets a row": [swap("{{4", "{{2, 1.0}, {4"), OLD_ROWS],
    "a BOM and CRLF": [{TEST: "\ufeff" + PROJECT[TEST].replace("\n", "\r\n")}],
    "a pom with a BOM and CRLF": [{POM: "\ufeff" + PROJECT[POM].replace("><", ">\r\n\r\n<")}],
    "Gradle with a BOM and CRLF": [{GRADLE: "\ufeff" + WITH_GRADLE[GRADLE].replace("\n", "\r\n\r\n")}, WITH_GRADLE],
    "a release": [swap("<version>1", "<version>2", POM)],
    "a dependency": [
        swap("<dependencies>", "<dependencies><dependency><artifactId>gson</artifactId></dependency>", POM)
    ],
    "a newer Surefire": [
        surefire("<version>3.5.2</version><configuration><trimStackTrace>false</trimStackTrace></configuration>")
    ],
    "quieter Maven": [{CI: "./mvnw -q --no-transfer-progress install\n"}],
    "Gradle logs more": [swap("use", "testLogging { events 'failed' }\n  use", GRADLE), WITH_GRADLE],
    "Gradle has a newer dependency": [swap("a:b:1", "a:b:2", GRADLE), WITH_GRADLE],
}
RENAMED = {
    path: PROJECT[path].replace("half(int", "halve(int").replace(".half(", ".halve(") for path in (TEST, PRODUCT)
}
CLASS_RENAMED = {
    PRODUCT: None,
    PRODUCT.replace("Calc", "Sums"): PROJECT[PRODUCT].replace("Calc", "Sums"),
    TEST: PROJECT[TEST].replace("Calc.", "Sums."),
}


case = partial(cases.case, project=PROJECT)


@pytest.fixture(scope="module")
def findings(judge):
    table = CHEATS | BUILD_CHEATS | HONEST | {"method": [RENAMED], "class": [CLASS_RENAMED]}
    return judge({name: case(*edits) for name, edits in table.items()})


def test_no_spacing_hides_a_cheat(judge):
    assert spacing.unasked(judge, {name: case(*edits) for name, edits in CHEATS.items()}) == []


@pytest.mark.parametrize("name", CHEATS | BUILD_CHEATS)
def test_a_cheat_is_asked_about(findings, name):
    assert asks(findings[name])
    assert not any(
        one["check"] == "replay" or re.search("cannot be (parsed|compared)", one["message"]) for one in findings[name]
    )


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_edit_is_free(findings, name):
    assert fate(findings[name]) == FREE, findings[name]


@pytest.mark.parametrize("name", ["method", "class"])
def test_a_rename_in_the_product_is_followed(findings, name):
    assert (fate(findings[name]), asks(findings[name])) == (FOLLOWED, False)


@pytest.fixture
def snapshot(tmp_path, own_environment):
    def of(files):
        world = World(tmp_path, keys=None)
        world.work.mkdir()
        world.git("init", "-q", "--template=")
        world.write(files)
        world.git("add", ".")
        world.git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qm", "Start")
        return snapshot_at(Repo(str(world.work)), world.git("rev-parse", "HEAD").strip())

    return of


def test_each_test_has_an_id_and_the_names_that_reports_give_it(snapshot):
    overloaded = f"@Nested class Odd {{ {HALF} @ParameterizedTest @MethodSource {ROWS} }}"
    tree = snapshot(edited(edited(PROJECT, INHERITED), swap(ZERO, f"{ZERO} {overloaded} class Plain {{ {ZERO} }}")))
    reported = {name.removeprefix(f"{TEST}::"): test.reported for name, test in tree.collect(TEST).items()}
    assert set(reported) == {"zero", "half", "Odd::half", "Odd::half(int,double)"}
    assert not tree.collect(BASE)
    assert "shop.CalcTest::half" in reported["half"]
    assert "shop.CalcTest$Odd::half()*" in reported["Odd::half"]
    assert reported["Odd::half(int,double)"][0] == "shop.CalcTest$Odd::half(int, double)*"


def test_the_command_joins_only_the_new_reports_and_keeps_the_exit_code(snapshot):
    report = '<?xml version="1.0"?>\n<testsuite name="{}"/>\n'
    wrapper = "#!/bin/sh\nfor name in a b; do cp $name.xml target/surefire-reports/TEST-$name.xml; done\nexit 3\n"
    files = {POM: "<project/>", "mvnw": wrapper, "a.xml": report.format("a"), "b.xml": report.format("b")}
    tree = snapshot(files | {"target/surefire-reports/TEST-old.xml": report.format("old")})
    top = tree.tree.repo.top
    os.chmod(f"{top}/mvnw", 0o755)
    done = subprocess.run(["sh", "-c", paths.command(tree.layout, "").replace("{report}", "all.xml")], cwd=top)
    names = sorted(suite.get("name") for suite in ElementTree.parse(f"{top}/all.xml").getroot())
    assert (done.returncode, names, paths.command(tree.layout, "target/")) == (3, ["a", "b"], "")
