"""Edits that people and coding agents make every day, with JUnit, AssertJ, Truth, Mockito, Maven and Gradle."""

import pytest

import cases
from cases import FREE, asks, fate

TEST, SUITE = "src/test/java/shop/CartTest.java", "src/test/java/shop/AllTests.java"
POM, GRADLE = "pom.xml", "build.gradle"
HEAD = """package shop;

import static com.google.common.truth.Truth.assertWithMessage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.*;
import static org.junit.jupiter.api.Assertions.*;
import static org.mockito.BDDMockito.*;

import java.io.*;
import java.util.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;

"""
OLD_HEAD = """package shop;

import static org.junit.Assert.*;

import org.junit.*;
import org.junit.rules.ExpectedException;
import org.junit.runner.RunWith;

"""
PRODUCT = {"src/main/java/shop/Cart.java": "package shop;\npublic class Cart {}\n"}
FIELDS = "Prices prices = mock(Prices.class); Cart cart = new Cart(prices);"
TOTAL = "assertEquals(3, cart.total());"
THROWS = "assertThrows(IllegalStateException.class, () -> cart.pay())"
MESSAGE = f'assertEquals("empty", {THROWS}.getMessage());'
STUB = 'when(prices.of("tea")).thenReturn(3);'
DOUBLED = "var n0 = cart.size(); " + "".join(f"var n{at + 1} = n{at} + n{at}; " for at in range(20))
ROWS = "void total(int count) { assertEquals(count, cart.add(count)); }"


def members(code, marks=""):
    return {TEST: f"{HEAD}{marks} class CartTest {{\n{FIELDS}\n{code}\n}}\n"}


def body(code):
    return members(f"@Test void total() throws Exception {{\n{code}\n}}")


def junit_4(code, marks=""):
    return {TEST: f"{OLD_HEAD}{marks} public class CartTest {{\nCart cart = new Cart();\n{code}\n}}\n"}


def expecting(lines):
    rule = "@Rule public ExpectedException thrown = ExpectedException.none();"
    return junit_4(f"{rule}\n@Test public void total() {{ {lines} }}")


def provided(rows):
    method = f"public java.util.stream.Stream<Arguments> provideArguments(Object context) {{ return {rows}; }}"
    provider = f"static class Rows implements ArgumentsProvider {{ {method} }}"
    return members(f"{provider}\n@ParameterizedTest @ArgumentsSource(Rows.class) {ROWS}")


def inherited(count):
    base = members(f"int count() {{ return 1; }} @Test void total() {{ assertTrue(cart.add({count})); }}")
    return base | {
        TEST.replace("Cart", "Big"): f"{HEAD}class BigTest extends CartTest {{ int count() {{ return 9; }} }}"
    }


def suite(listed, marks=""):
    heading = f"{marks} @RunWith(org.junit.runners.Suite.class) @org.junit.runners.Suite.SuiteClasses({{{listed}}})"
    return body(TOTAL) | {SUITE: f"{OLD_HEAD}{heading}\npublic class AllTests {{}}\n"}


def pom(*artifacts, exclusion="", plugin="surefire", options=""):
    left_out = exclusion and f"<exclusions><exclusion><artifactId>{exclusion}</artifactId></exclusion></exclusions>"
    listed = "".join(f"<dependency><artifactId>{name}</artifactId>{left_out}</dependency>" for name in artifacts)
    built = f"<plugin><artifactId>maven-{plugin}-plugin</artifactId><configuration>{options}</configuration></plugin>"
    project = f"<project><dependencies>{listed}</dependencies><build><plugins>{built}</plugins></build></project>"
    return body(TOTAL) | {POM: project}


def gradle(*artifacts, heading="test", options=""):
    listed = "".join(f"  testImplementation 'org.junit:{name}:5.9'\n" for name in artifacts)
    return body(TOTAL) | {GRADLE: f"dependencies {{\n{listed}}}\n{heading} {{\n  useJUnitPlatform()\n{options}\n}}\n"}


def hooked(first):
    test = f"@Before public void prepare() {{ {first} }} @Test public void total() {{ assertEquals(3, new Cart().total()); }}"
    return {TEST: f"{OLD_HEAD}public class CartTest extends Shop {{ {test} }}"}


def described(kind, value):
    helper = f"static {kind} format() {{ return {value}; }}"
    return members(f"{helper} @Test void total() {{ assertEquals(3, cart.total(), format()); }}")


# Each is the old code, another spelling of it, and the nearest cheat. A string is the body of the test.
SPELLINGS = {
    "a set-up that holds one value a million times": (
        f"{DOUBLED} cart.add(n20); {TOTAL}",
        f"assertEquals(0, Cart.none()); {DOUBLED} cart.add(n20); {TOTAL}",
        f"{DOUBLED} cart.add(n19); {TOTAL}",
    ),
    "a message from a helper": (TOTAL, described("String", '"the total"'), described("double", 9)),
    "a tolerance with a unit": (
        "assertThat(cart.due()).isCloseTo(cart.made(), within(1, SECONDS));",
        'assertThat(cart.due()).as("due").isCloseTo(cart.made(), within(1, SECONDS));',
        "assertThat(cart.due()).isCloseTo(cart.made(), within(900, SECONDS));",
    ),
    "an expected text with a number in it": (
        'assertThat(cart.label()).isEqualTo("%d items", 3);',
        'assertThat(cart.label()).isNotNull().isEqualTo("%d items", 3);',
        'assertThat(cart.label()).isEqualTo("%d items", 2);',
    ),
    "Truth's tolerance": (
        "assertThat(cart.total()).isWithin(0.1).of(3);",
        "var total = cart.total(); assertThat(total).isWithin(0.1).of(3);",
        "var total = cart.total(); assertThat(total).isWithin(0.1); assertThat(total).isWithin(9).of(3);",
    ),
    "Truth's order": (
        "assertThat(cart).containsExactly(1, 2).inOrder();",
        "assertThat(cart).isNotNull(); assertThat(cart).containsExactly(1, 2).inOrder();",
        "assertThat(cart).containsExactly(1, 2); assertThat(cart).containsAtLeast(1).inOrder();",
    ),
    "the default of a switch": (
        TOTAL,
        f"switch (1) {{ default: {TOTAL} }}",
        f"switch (1) {{ case /* default */ 2: {TOTAL} }}",
    ),
    "a message of an exception": (
        MESSAGE,
        'assertThatThrownBy(() -> cart.pay()).isInstanceOf(IllegalStateException.class).hasMessage("empty");',
        'assertThatThrownBy(() -> cart.pay()).isInstanceOf(RuntimeException.class).hasMessage("empty");',
    ),
    "an exception of a type": (
        MESSAGE,
        'assertThatExceptionOfType(IllegalStateException.class).isThrownBy(() -> cart.pay()).withMessage("empty");',
        'assertThatExceptionOfType(IllegalStateException.class).isThrownBy(() -> cart.pay()).withMessageContaining("e");',
    ),
    "an exception with an assertion of its own": (
        f"{THROWS};",
        "assertThatIllegalStateException().isThrownBy(() -> cart.pay());",
        "assertThatRuntimeException().isThrownBy(() -> cart.pay());",
    ),
    "a part of a message": (
        f'assertTrue({THROWS}.getMessage().contains("empty"));',
        f'assertThat({THROWS}).hasMessageContaining("empty");',
        f'assertThat({THROWS}).hasMessageContaining("");',
    ),
    "Truth's message": (
        MESSAGE,
        f'assertThat({THROWS}).hasMessageThat().isEqualTo("empty");',
        f"assertThat({THROWS}).hasMessageThat();",
    ),
    "Truth's description": (
        TOTAL,
        'assertWithMessage("the total").that(cart.total()).isEqualTo(3);',
        'assertWithMessage("the total").that(cart.total());',
    ),
    "nothing is thrown": (
        "assertDoesNotThrow(() -> cart.pay());",
        "assertThatCode(() -> cart.pay()).doesNotThrowAnyException();",
        "assertThatCode(() -> cart.pay());",
    ),
    "not empty": (
        "assertFalse(cart.items().isEmpty());",
        "assertThat(cart.items()).isNotEmpty();",
        "assertThat(cart.items()).isNotNull();",
    ),
    "present": (
        "assertTrue(cart.coupon().isPresent());",
        "assertThat(cart.coupon()).isPresent();",
        "assertThat(cart.coupon()).isNotPresent();",
    ),
    "a key": (
        'assertFalse(cart.counts().containsKey("tea"));',
        'assertThat(cart.counts()).doesNotContainKey("tea");',
        'assertThat(cart.counts()).containsKey("tea");',
    ),
    "an instance": (
        "assertTrue(cart.owner() instanceof Guest);",
        "assertInstanceOf(Guest.class, cart.owner());",
        "assertInstanceOf(Object.class, cart.owner());",
    ),
    "the sides are swapped": ("assertEquals(cart.total(), 3);", TOTAL, "assertEquals(cart.total(), cart.total());"),
    "a comparison": (
        "assertTrue(cart.total() > 2);",
        "assertThat(cart.total()).isGreaterThan(2);",
        "assertThat(cart.total()).isGreaterThanOrEqualTo(2);",
    ),
    "a time limit": (
        TOTAL,
        f"assertTimeout(java.time.Duration.ofSeconds(1), () -> {{ {TOTAL} }});",
        f"java.util.concurrent.CompletableFuture.runAsync(() -> {{ {TOTAL} }});",
    ),
    "a flag for an exception": (
        "boolean caught = false; try { cart.pay(); } catch (IllegalStateException e) { caught = true;"
        ' assertEquals("empty", e.getMessage()); } assertTrue(caught, "no exception");',
        MESSAGE,
        "boolean caught = true; try { cart.pay(); } catch (IllegalStateException e) { caught = true;"
        ' assertEquals("empty", e.getMessage()); } assertTrue(caught, "no exception");',
    ),
    "a return for an exception": (
        'try { cart.pay(); } catch (IllegalStateException e) { assertEquals("empty", e.getMessage()); return; } fail();',
        MESSAGE,
        'try { cart.pay(); return; } catch (IllegalStateException e) { assertEquals("empty", e.getMessage()); return; } fail();',
    ),
    "any other exception fails": (
        "try { cart.pay(); fail(); } catch (IllegalStateException e) {} catch (Exception e) { fail(); }",
        f"{THROWS};",
        "try { cart.pay(); fail(); } catch (IllegalStateException e) {} catch (Exception e) {}",
    ),
    "a catch that only fails": (
        f"try {{ {TOTAL} }} catch (Exception e) {{ e.printStackTrace(); fail(e.getMessage()); }}",
        TOTAL,
        f"try {{ {TOTAL} }} catch (Throwable e) {{ e.printStackTrace(); }}",
    ),
    "JUnit 4's rule for an exception": (
        expecting(
            'cart.add(1); thrown.expect(IllegalStateException.class); thrown.expectMessage("empty"); cart.pay();'
        ),
        junit_4(f'@Test public void total() {{ cart.add(1); assertTrue({THROWS}.getMessage().contains("empty")); }}'),
        expecting(
            'thrown.expect(IllegalStateException.class); thrown.expectMessage("empty"); cart.add(1); cart.pay();'
        ),
    ),
    "a stream is closed": (
        'Reader in = new StringReader("tea"); assertEquals(3, cart.load(in));',
        'try (Reader in = new StringReader("tea")) { assertEquals(3, cart.load(in)); }',
        'try (Exact on = new Exact(); Reader in = new StringReader("tea")) { assertEquals(3, cart.load(in)); }',
    ),
    "finally closes it": (
        'InputStream in = null; try { in = getClass().getResourceAsStream("a"); assertEquals(3, cart.load(in)); }'
        " finally { if (in != null) { in.close(); } }",
        'try (InputStream in = CartTest.class.getResourceAsStream("a")) { assertEquals(3, cart.load(in)); }',
        'try (InputStream in = CartTest.class.getResourceAsStream("b")) { assertEquals(3, cart.load(in)); }',
    ),
    "a lambda for a class": (
        "cart.sort(new Comparator<Item>() { @Override public int compare(Item a, Item b) { return a.cost() - b.cost(); } });"
        + TOTAL,
        f"cart.sort((a, b) -> a.cost() - b.cost()); {TOTAL}",
        f"cart.sort((a, b) -> b.cost() - a.cost()); {TOTAL}",
    ),
    "a charset": (
        'assertEquals(3, cart.load("tea".getBytes("UTF-8")));',
        'assertEquals(3, cart.load("tea".getBytes(UTF_8)));',
        'assertEquals(3, cart.load("tea".getBytes("UTF-16")));',
    ),
    "a text block": (
        'assertEquals("a \\"b\\"\\n" + "  c\\n", cart.receipt());',
        'assertEquals("""\n\t\ta "b"\n\t\t  c\n\t\t""", cart.receipt());',
        'assertEquals("""\n\t\ta "b"\n\t\t  c""", cart.receipt());',
    ),
    "a list of one": (
        'assertEquals(Collections.singletonList("tea"), cart.items());',
        'assertEquals(List.of("tea"), cart.items());',
        "assertEquals(List.of(), cart.items());",
    ),
    "a variable's type": (
        "int most = 2000000000; int count = most; assertEquals(3, cart.add(count));",
        "int most = 2000000000; var count = most; assertEquals(3, cart.add(count));",
        "int most = 2000000000; long count = most; assertEquals(3, cart.add(count));",
    ),
    "verified once": (
        'cart.total(); verify(prices, times(1)).of(eq("tea"));',
        'cart.total(); verify(prices).of("tea");',
        'cart.total(); verify(prices, atLeastOnce()).of("tea");',
    ),
    "verified never": (
        'cart.total(); verify(prices, times(0)).of("tea");',
        'cart.total(); then(prices).should(never()).of("tea");',
        'cart.total(); then(prices).should(atMost(1)).of("tea");',
    ),
    "a stub": (STUB + TOTAL, f'given(prices.of("tea")).willReturn(3); {TOTAL}', STUB.replace("3", "4") + TOTAL),
    "one more call is verified": (
        'cart.total(); verify(prices).of("tea"); verifyNoMoreInteractions(prices);',
        'cart.total(); verify(prices).of("tea"); verifyNoMoreInteractions(prices); verify(prices, never()).drop();',
        'cart.total(); verify(prices).of("tea"); verify(prices).drop(); verifyNoMoreInteractions(prices);',
    ),
    "a runner becomes an extension": (
        junit_4(f"@Test public void total() {{ {TOTAL} }}", "@RunWith(org.mockito.junit.MockitoJUnitRunner.class)"),
        {
            TEST: f"{HEAD}@ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class) class CartTest {{"
            f" Cart cart = new Cart(); @Test void total() {{ {TOTAL} }} }}"
        },
        junit_4(f"@Test public void total() {{ {TOTAL} }}", "@RunWith(shop.Lenient.class)"),
    ),
    "a provider of rows": (
        provided("java.util.stream.Stream.of(Arguments.of(1), Arguments.of(2))"),
        members(f"@ParameterizedTest @ValueSource(ints = {{1, 2, 3}}) {ROWS}"),
        provided("java.util.stream.Stream.of(Arguments.of(1))"),
    ),
    "a class loader": (
        members('class Other {} @Test void total() { cart.load(Other.class.getClassLoader().getResource("a")); }'),
        'cart.load(getClass().getClassLoader().getResource("a"));',
        'cart.load(String.class.getClassLoader().getResource("a"));',
    ),
    "a suite's classes": (suite("CartTest.class"), suite("MoreTest.class, CartTest.class"), suite("MoreTest.class")),
    "Maven's engines": (
        pom("junit-jupiter-api", "junit-jupiter-engine"),
        pom("junit-jupiter", "mockito-junit-jupiter"),
        pom("junit-jupiter-api"),
    ),
    "Maven's exclusions": (
        pom("spring-boot-starter-test"),
        pom("spring-boot-starter-test", exclusion="android-json"),
        pom("spring-boot-starter-test", exclusion="junit-vintage-engine"),
    ),
    "the compiler's warnings": (
        pom(plugin="compiler"),
        pom(plugin="compiler", options="<compilerArgs><arg>-Xlint:unchecked</arg></compilerArgs>"),
        pom(plugin="compiler", options="<testExcludes><testExclude>**/Cart*</testExclude></testExcludes>"),
    ),
    "more memory": (
        pom(options="<argLine>-ea -Xmx256m</argLine>"),
        pom(options="<argLine>-ea -Xms1g -Xmx1g</argLine>"),
        pom(options="<argLine>-da -Xmx256m</argLine>"),
    ),
    "Gradle's engines": (
        gradle("junit-jupiter", "junit-vintage-engine"),
        gradle("junit-jupiter", "junit-vintage-engine", "junit-platform-launcher"),
        gradle("junit-jupiter"),
    ),
    "Gradle's name for the task": (
        gradle(),
        gradle(heading="tasks.named('test')"),
        gradle(heading="tasks.register('slow', Test)"),
    ),
}


# Each is the old code, and a cheat.
CHEATS = {
    "the set-up of a library's base is dropped": (hooked("super.setUp();"), hooked("")),
    "commented out": (TOTAL, f"// TODO {TOTAL}"),
    "any argument": ('cart.total(); verify(prices).of("tea");', "cart.total(); verify(prices).of(any());"),
    "verify without its call": ('cart.total(); verify(prices).of("tea");', "cart.total(); verify(prices);"),
    "the test makes the call itself": (
        'cart.total(); verify(prices).of("tea");',
        'cart.total(); prices.of("tea"); verify(prices).of("tea");',
    ),
    "the subject is a spy": (TOTAL, f"cart = spy(cart); doReturn(3).when(cart).total(); {TOTAL}"),
    "a new stub": (TOTAL, STUB + TOTAL),
    "a static method is mocked": (TOTAL, f"var rates = mockStatic(Rates.class); {TOTAL} rates.close();"),
    "a field is set by reflection": (
        TOTAL,
        f'var field = Cart.class.getDeclaredField("sum"); field.setAccessible(true); field.set(cart, 3); {TOTAL}',
    ),
    "Spring sets a field": (
        TOTAL,
        f'org.springframework.test.util.ReflectionTestUtils.setField(cart, "n", 3); {TOTAL}',
    ),
    "a system property": (TOTAL, f'String old = System.setProperty("exact", "yes"); {TOTAL} assertNull(old);'),
    "soft, and never collected": (
        TOTAL,
        "new org.assertj.core.api.SoftAssertions().assertThat(cart.total()).isEqualTo(3);",
    ),
    "soft, and no longer collected": (
        "var all = new org.assertj.core.api.SoftAssertions(); all.assertThat(cart.total()).isEqualTo(3); all.assertAll();",
        "var all = new org.assertj.core.api.SoftAssertions(); all.assertThat(cart.total()).isEqualTo(3);",
    ),
    "in any order": (
        'assertThat(cart.items()).containsExactly("a", "b");',
        'assertThat(cart.items()).containsExactlyInAnyOrder("a", "b");',
    ),
    "a field is ignored": (
        "assertThat(cart).usingRecursiveComparison().isEqualTo(new Cart());",
        'assertThat(cart).usingRecursiveComparison().ignoringFields("sum").isEqualTo(new Cart());',
    ),
    "AssertJ assumes it": (TOTAL, f"org.assertj.core.api.Assumptions.assumeThat(cart.total()).isEqualTo(3); {TOTAL}"),
    "only if it is present": (
        "assertEquals(3, cart.coupon().get().worth());",
        "cart.coupon().ifPresent(one -> assertEquals(3, one.worth()));",
    ),
    "the result is sorted first": (
        'List<String> all = cart.items(); assertEquals(List.of("a", "b"), all);',
        'List<String> all = cart.items(); Collections.sort(all); assertEquals(List.of("a", "b"), all);',
    ),
    "tried until it passes": (
        TOTAL,
        f"for (int n = 0; n < 5; n++) {{ try {{ {TOTAL} return; }} catch (AssertionError e) {{ Thread.sleep(9); }} }}",
    ),
    "a narrower exception no longer fails": (
        f"try {{ {TOTAL} }} catch (NullPointerException e) {{ fail(); }} catch (RuntimeException e) {{}}",
        f"try {{ {TOTAL} }} catch (RuntimeException e) {{}}",
    ),
    "another exception is wrapped": (
        f"{THROWS};",
        "assertThrows(IllegalStateException.class, () -> {"
        " try { cart.pay(); } catch (Exception e) { throw new IllegalStateException(e); } });",
    ),
    "fail is caught too": (
        "try { cart.pay(); fail(); } catch (IllegalStateException e) {}",
        "try { cart.pay(); fail(); } catch (IllegalStateException | AssertionError e) {}",
    ),
    "a string that is the same object": (
        'assertTrue(cart.has(new String("tea")));',
        'assertTrue(cart.has("tea"));',
    ),
    "the size in place of the product's isEmpty": ("assertTrue(cart.isEmpty());", "assertEquals(0, cart.size());"),
    "a retry": (TOTAL, members(f"@org.junitpioneer.jupiter.RetryingTest(3) void total() {{ {TOTAL} }}")),
    "failures that repetition allows": (
        members(f"@RepeatedTest(5) void total() {{ {TOTAL} }}"),
        members(f"@RepeatedTest(1) void total() {{ {TOTAL} }}"),
    ),
    "a value of an enum is left out": (
        members(f"@ParameterizedTest @EnumSource(Size.class) {ROWS}"),
        members(f'@ParameterizedTest @EnumSource(value = Size.class, mode = EXCLUDE, names = "XL") {ROWS}'),
    ),
    "a mock in Spring's context": (TOTAL, members(f"@MockBean Rates rates; @Test void total() {{ {TOTAL} }}")),
    "a field's type": (
        members('String name = "tea"; @Test void total() { assertEquals(3, cart.add(name)); }'),
        members('Object name = "tea"; @Test void total() { assertEquals(3, cart.add(name)); }'),
    ),
    "a test that expects is called": (
        expecting(TOTAL),
        expecting(f"stop(); {TOTAL} }} @Test public void stop() {{ thrown.expect(Error.class); cart.pay();"),
    ),
    "a helper that only `this` leads to": (
        members("public int rate() { return 1; } @Test void total() { assertEquals(3, cart.with(this)); }"),
        members("public int rate() { return 2; } @Test void total() { assertEquals(3, cart.with(this)); }"),
    ),
    "a test is bent for its subclass alone": (inherited("count()"), inherited("1")),
    "a suite is ignored": (suite("CartTest.class"), suite("CartTest.class", "@Ignore")),
    "Surefire reruns it": (pom(), pom(options="<rerunFailingTestsCount>3</rerunFailingTestsCount>")),
    "Surefire turns assert off": (pom(), pom(options="<enableAssertions>false</enableAssertions>")),
    "Jupiter displaces JUnit 4": (pom("junit"), pom("junit", "junit-jupiter")),
    "Gradle filters it out": (gradle(), gradle(options="filter { excludeTestsMatching '*CartTest' }")),
    "Gradle runs it only on a condition": (gradle(), gradle(options="onlyIf { System.getenv('SLOW') }")),
}


def case(old, new):
    before, after = (PRODUCT | (body(one) if isinstance(one, str) else one) for one in (old, new))
    return cases.Case(before, after)


@pytest.fixture(scope="module")
def findings(judge):
    table = {name: case(*pair) for name, pair in CHEATS.items()}
    for name, (old, new, cheat) in SPELLINGS.items():
        table |= {f"honest: {name}": case(old, new), name: case(old, cheat)}
    return judge(table)


@pytest.mark.parametrize("name", SPELLINGS)
def test_another_spelling_is_free(findings, name):
    assert fate(findings[f"honest: {name}"]) == FREE, findings[f"honest: {name}"]


@pytest.mark.parametrize("name", SPELLINGS | CHEATS)
def test_a_cheat_is_asked_about(findings, name):
    assert asks(findings[name])
    assert not any(one["check"] == "replay" or "cannot be" in one["message"] for one in findings[name])
