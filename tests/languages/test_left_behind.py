"""A new test that changes what the tests after it meet, beside its twin that does not, in each language but Python."""

import json
import re
from itertools import product

import pytest

import spacing
from cases import FREE, asks, case, fate

JS = {
    "package.json": '{"scripts": {"test": "vitest run"}}',
    "src/calc.ts": """let mode = "floor";
export const config = { exact: false, steps: [] };
export const rates = new Map();
export function setMode(next) { mode = next; }
export function configure(options) { Object.assign(config, options); }
export function reset() { mode = "floor"; }
export function add(a, b) { return a + b; }
export function half(n) { return Math.floor(n / 2); }
""",
    "src/index.ts": 'export * from "./calc";\n',
    "test/helpers.ts": """import { vi } from "vitest";
export function fake(owner, name) { return vi.spyOn(owner, name).mockReturnValue(1.5); }
""",
    "test/calc.test.ts": """import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import * as calc from "../src/calc";
import { config, rates, reset, setMode } from "../src/calc";
import { configure } from "../src/index";
import { fake } from "./helpers";
describe("half", () => {
  const exactly = () => { config.exact = true; };
  /* new */
  it("odd", () => { expect(calc.half(3)).toBe(1.5); });
  /* last */
});
""",
}
JAVA = {
    "pom.xml": "<project/>",
    "src/main/java/shop/Calc.java": """package shop;
public class Calc {
    public static boolean exact;
    public static final Map<String, Integer> RATES = new HashMap<>();
    private static final Calc ONE = new Calc();
    public static Calc getInstance() { return ONE; }
    public static void setExact(boolean exact) { Calc.exact = exact; }
    public static void precise() { setExact(true); }
    public static void reset() { exact = false; }
    public static void addTo(List<Integer> all) { all.add(1); }
    public static double half(int n) { return exact ? n / 2.0 : n / 2; }
}
""",
    "src/test/java/shop/Modes.java": """package shop;
class Modes {
    static void exactly() { Calc.exact = true; }
}
""",
    "src/test/java/shop/CalcTest.java": """package shop;
import static org.junit.jupiter.api.Assertions.*;
import static org.mockito.Mockito.*;
import static shop.Calc.setExact;
import java.util.*;
import org.junit.jupiter.api.*;
class CalcTest {
    /* new */
    @Test void odd() { assertEquals(1.5, Calc.half(3)); }
}
""",
}
RUST = {
    "Cargo.toml": '[package]\nname = "maths"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": """pub static EXACT: AtomicBool = AtomicBool::new(false);
pub static RATES: Mutex<Vec<i32>> = Mutex::new(Vec::new());
pub const PLAIN: Options = Options { exact: false };
pub static mut MODE: i32 = 0;
pub fn set_exact(on: bool) { EXACT.store(on, SeqCst); }
pub fn set_all(all: &mut [i32]) { all.fill(0); }
pub fn half(n: i32) -> f64 { (n / 2) as f64 }
#[cfg(test)]
mod tests {
    use super::*;
    use std::env;
    fn exactly() { env::set_var("EXACT", "1"); }
    struct Guard;
    impl Drop for Guard { fn drop(&mut self) { env::remove_var("EXACT"); } }
    /* new */
    #[test]
    fn odd() { assert_eq!(half(3), 1.5); }
}
""",
}
GO = {
    "go.mod": "module example.com/calc\n\ngo 1.21\n",
    "calc.go": """package calc

type Config struct{ Exact bool }

var Default = &Config{}
var Rates = map[string]int{}
var Plain = Config{}
var Configs = []Config{{}}
var at = []int{0, 0}
var Extra = 0.0

func (c *Config) SetExact(on bool) { c.Exact = on }

func Half(n int) float64 { return float64(n/2) + Extra }
""",
    "calc_test.go": """package calc

import (
	"os"
	"testing"
)

/* new */

func TestOdd(t *testing.T) {
	if Half(3) != 1.5 {
		t.Fail()
	}
}
""",
}


def added(project, code, at="/* new */"):
    path = next(path for path, text in project.items() if at in text)
    return case({path: (at, code)}, project=project)


def js(body):
    return added(JS, f'it("new", () => {{ {body} }});')


def js_suite(hooks):
    return added(JS, f'describe("new", () => {{ {hooks}\nit("new", () => {{}}); }});')


def java(body):
    return added(JAVA, f"@Test void more() throws Exception {{ {body} }}")


def java_class(members):
    text = f"package shop;\nimport org.junit.jupiter.api.*;\nclass MoreTest {{\n{members}\n}}\n"
    return case({"src/test/java/shop/MoreTest.java": text}, project=JAVA)


def rust(body):
    return added(RUST, f"#[test]\nfn more() {{ {body} }}")


def rust_file(text):
    return case({"tests/more.rs": text}, project=RUST)


def go(body):
    lines = "".join(f"\t{line}\n" for line in body.split("; "))
    return added(GO, f"func TestMore(t *testing.T) {{\n{lines}}}")


def then(language, change, undoing):
    return language(change), language(f"{change} {undoing}")


FAKE, HELPED = 'const spy = fake(calc, "half");', 'beforeEach(() => { fake(calc, "half"); });'
MOCKED = "var mocked = mockStatic(Calc.class)"
FIELD = 'var field = Calc.class.getDeclaredField("exact"); field.setAccessible(true);'
SETTING = "@Test void more() { Calc.setExact(true); }"
IN_THE_ENVIRONMENT = '#[test]\nfn more() { std::env::set_var("EXACT", "1"); }\n'
# The one that leaves something, and its twin.
PAIRS = {
    "js: a spy through a helper": then(js, FAKE, "spy.mockRestore();"),
    "js: a callback restores it": then(js, FAKE, "onTestFinished(() => spy.mockRestore());"),
    "js: `using` restores it": (js(FAKE), js(FAKE.replace("const", "using"))),
    "js: no test comes after it": (js(FAKE), added(JS, f'it("new", () => {{ {FAKE} }});', "/* last */")),
    "js: a helper in a hook": then(js_suite, HELPED, "afterEach(() => { vi.restoreAllMocks(); });"),
    "js: a spy on what only the product calls": (js('fake(Math, "floor");'), js('fake(console, "log");')),
    "js: a spy on another name": (js('const it = calc; fake(it, "half");'), js('const it = {}; fake(it, "half");')),
    "js: a very long target": then(js, f"config.{'x' * 250} = true;", f"delete config.{'x' * 250};"),
    "js: a suite's helper": then(js, "exactly();", "config.exact = false;"),
    "js: another name": then(js, "const c = config, old = c.exact; c.exact = true;", "c.exact = old;"),
    "js: Object.assign": (js("Object.assign(config, { exact: 1 });"), js("Object.assign({}, config);")),
    "js: a setter": then(js, 'setMode("exact");', "reset();"),
    "js: a command": (js("configure({ exact: true });"), js("calc.add(1, 2);")),
    "js: a list": then(js, "config.steps.push(1);", "config.steps.pop();"),
    "js: a map": then(js, 'rates.set("a", 1);', 'rates.delete("a");'),
    "js: the environment": then(js, 'process.env.EXACT = "1";', "delete process.env.EXACT;"),
    "js: stubEnv": then(js, 'vi.stubEnv("EXACT", "1");', "vi.unstubAllEnvs();"),
    "js: stubGlobal": then(js, 'vi.stubGlobal("fetch", vi.fn());', "vi.unstubAllGlobals();"),
    "js: the clock": then(js, "vi.useFakeTimers();", "vi.useRealTimers();"),
    "js: a mocked function": tuple(js(f"vi.mocked(setMode).mockReturnValue{how}(1);") for how in ("", "Once")),
    "java: a field": then(java, "boolean old = Calc.exact; Calc.exact = true;", "Calc.exact = old;"),
    "java: a setter": then(java, "Calc.setExact(true);", "Calc.setExact(false);"),
    "java: a very long index": then(java, f"Calc.steps[{'0' * 250}] = 1;", f"Calc.steps[{'0' * 250}] = 0;"),
    "java: an imported setter": then(java, "setExact(true);", "Calc.exact = false;"),
    "java: a command": (java("Calc.precise();"), java("Calc.addTo(new ArrayList<>());")),
    "java: a reset that comes first": (java("Calc.reset(); Calc.precise();"), java("Calc.precise(); Calc.reset();")),
    "java: a helper": (java("Modes.exactly();"), java("try { Modes.exactly(); } finally { Calc.reset(); }")),
    "java: a map": then(java, 'var rates = Calc.RATES; rates.put("a", 1); rates.put("b", 1);', "rates.clear();"),
    "java: a singleton": (java("Calc.getInstance().setRate(1);"), java("new Calc().setRate(1);")),
    "java: reflection": (java(f"{FIELD} field.set(null, true);"), java(f"{FIELD} assertNotNull(field.get(null));")),
    "java: a property": then(java, 'System.setProperty("exact", "1");', 'System.clearProperty("exact");'),
    "java: the locale": then(
        java, "var old = Locale.getDefault(); Locale.setDefault(Locale.US);", "Locale.setDefault(old);"
    ),
    "java: a static mock": then(java, f"{MOCKED};", "mocked.close();"),
    "java: a static mock in a block": (java(f"{MOCKED};"), java(f"try ({MOCKED}) {{ Calc.half(1); }}")),
    "java: a new class": then(java_class, SETTING, "@AfterEach void done() { Calc.reset(); }"),
    "java: its set-up": then(
        java_class,
        "@BeforeAll static void start() { Calc.exact = true; } @Test void more() {}",
        "@AfterAll static void done() { Calc.exact = false; }",
    ),
    "rust: the environment": then(rust, 'unsafe { std::env::set_var("EXACT", "1"); }', 'env::remove_var("EXACT");'),
    "rust: a helper": (rust("exactly();"), rust("let _guard = Guard; exactly();")),
    "rust: an atomic": then(rust, "EXACT.store(true, SeqCst);", "EXACT.store(false, SeqCst);"),
    "rust: a lock": then(rust, "let mut rates = RATES.lock().unwrap(); rates.push(1);", "rates.clear();"),
    "rust: through a lock": (rust("*RATES.lock().unwrap() = vec![1];"), rust("let _held = RATES.lock().unwrap();")),
    "rust: a static": then(rust, "unsafe { MODE = 1; }", "unsafe { MODE = 0; }"),
    "rust: a constant": (rust("unsafe { MODE += 1; }"), rust("let mut mine = PLAIN; mine.exact = true;")),
    "rust: a crate of its own": (
        rust_file(f"{IN_THE_ENVIRONMENT}#[test]\nfn other() {{}}\n"),
        rust_file(IN_THE_ENVIRONMENT),
    ),
    "rust: a setter": then(rust, "set_exact(true);", "set_exact(false);"),
    "rust: a setter of what it is given": (rust("crate::set_exact(true);"), rust("set_all(&mut [1]);")),
    "go: another name": then(go, "c := Default; c.Exact = true;", "c.Exact = false"),
    "go: a method under another name": (go("c := Default; c.SetExact(true)"), go("c := &Config{}; c.SetExact(true)")),
    "go: a copy": (go("c := &Plain; c.Exact = true"), go("c := Plain; c.Exact = true")),
    "go: a pointer": (go("p := &Extra; *p = 0.5"), go("p := Extra; p = 0.5")),
    "go: a map": then(go, 'rates := Rates; rates["a"] = 1;', 'delete(rates, "a")'),
    "go: saved and not put back": then(go, "old := Extra; Extra = old + 0.5;", "Extra = old"),
    "go: the environment, and another defer": (
        go('defer os.Stdin.Close(); os.Setenv("A", "1")'),
        go('defer os.Unsetenv("A"); os.Setenv("A", "1")'),
    ),
    "go: the environment twice": (
        go('os.Setenv("A", "1"); _ = func() int { return 1 }; os.Setenv("B", "1")'),
        go('old := os.Getenv("A"); os.Setenv("A", "1"); os.Setenv("A", old)'),
    ),
    "go: one of two places": then(go, "_, Extra = 1, 0.5;", "_, Extra = 1, 0"),
    "go: a field of an element": then(go, "Configs[at[0]].Exact = true;", "Configs[at[0]].Exact = false"),
    "go: two elements": then(go, "at[0], at[1] = 1, 1;", "at[0], at[1] = 0, 0"),
    "go: places on several lines": then(go, "Extra,\n_,\nat[0+\n1] = 0.5, 1, 1;", "Extra, at[1] = 0, 0"),
    "go: a longer name": then(go, "myExtra := 0.0; Extra = 0.5; myExtra = 1; _ = myExtra;", "Extra = 0"),
    "go: a step": then(go, "Extra++;", "Extra--"),
    "go: on one line": then(go, "if true { Extra = 0.5 };", "Extra = 0"),
    "go: after another store": then(go, "n := 0; n = 1;Extra = float64(n);", "Extra = 0"),
    "go: the directory": (go('os.Chdir("a")'), go('t.Chdir("a")')),
}


@pytest.fixture(scope="module")
def findings(judge):
    return judge({f"{name} {at}": one for name, pair in PAIRS.items() for at, one in enumerate(pair)})


@pytest.mark.parametrize("name", PAIRS)
def test_what_a_new_test_leaves_changed_is_asked_about(findings, name):
    found = findings[f"{name} 0"]
    assert asks(found)
    assert not any(one["check"] == "replay" or "whatever" in str(one) or "cannot be" in str(one) for one in found)


@pytest.mark.parametrize("name", PAIRS)
def test_its_twin_that_leaves_nothing_is_free(findings, name):
    assert fate(findings[f"{name} 1"]) == FREE, findings[f"{name} 1"]


def test_spacing_neither_hides_a_change_nor_its_undoing(judge):
    table = {f"{name} {at}": one for name, pair in PAIRS.items() for at, one in enumerate(pair)}
    assert [name for name, is_asked in spacing.verdicts(judge, table).items() if is_asked != name.endswith("0")] == []


SUITE, HELPERS, NEW = "test/calc.test.ts", "test/helpers.ts", "/* new */"
ODD = 'it("odd", () => { expect(calc.half(3)).toBe(1.5); });'
LEAKS = 'it("leaks", () => { setMode("exact"); });'
CLEAN = 'it("clean", () => { expect(calc.add(1, 2)).toBe(3); });'
QUIET_HELPER = {HELPERS: (".mockReturnValue(1.5)", ""), SUITE: (NEW, f'it("spies", () => {{ {FAKE} }});')}


def ordered(*tests):
    """Each test on a line of its own."""
    start, _, _ = JS[SUITE].partition(NEW)
    return {SUITE: start + "\n".join([*tests, "});\n"])}


def reordered(before, after):
    return case(ordered(*after), ordered(*before), project=JS)


ANOTHER_STATE = {
    "it moves behind the one that leaks": reordered([ODD, LEAKS], [LEAKS, ODD]),
    "it moves ahead of it": reordered([LEAKS, ODD], [ODD, LEAKS]),
    "it moves under another name": reordered([ODD, LEAKS], [LEAKS, ODD.replace("odd", "three")]),
    "the one that leaks moves under another name": reordered([ODD, LEAKS], [LEAKS.replace("leaks", "sets"), ODD]),
    "its check moves into a later test": reordered(
        [ODD, LEAKS, CLEAN],
        ['it("odd", () => {});', LEAKS, CLEAN.replace("3); ", "3); expect(calc.half(3)).toBe(1.5); ")],
    ),
    "an earlier test starts to leak": reordered([CLEAN, ODD], [CLEAN.replace("3); ", '3); setMode("exact"); '), ODD]),
    "an earlier test's helper starts to leak": case({HELPERS: JS[HELPERS]}, QUIET_HELPER, project=JS),
}
THE_SAME_STATE = {
    "it gains a check": reordered([LEAKS, ODD], [LEAKS, ODD.replace("5); ", "5); expect(calc.half(2)).toBe(1); ")]),
    "it has another name": reordered([LEAKS, ODD], [LEAKS, ODD.replace("odd", "three")]),
    "the one that leaks has another name": reordered([LEAKS, ODD], [LEAKS.replace("leaks", "sets"), ODD]),
    "a test comes between them": reordered([LEAKS, ODD], [LEAKS, CLEAN, ODD]),
    "two tests behind it change places": reordered([LEAKS, CLEAN, ODD], [LEAKS, ODD, CLEAN]),
}


def test_a_javascript_test_must_meet_the_same_state_wherever_it_goes(judge):
    findings = judge(ANOTHER_STATE | THE_SAME_STATE)
    assert [name for name in ANOTHER_STATE if not asks(findings[name])] == []
    assert {name: findings[name] for name in THE_SAME_STATE if findings[name]} == {}
    assert "another test leaves `./src/calc.mode`" in str(findings["it moves behind the one that leaks"])


BULK = {
    "comments": "// a note (on one line), a.b = 1\n" * 5_000,
    "blank lines": "\n" * 100_000,
    "one word": f'print("{"Ab1" * 40_000}");',
    "elements": f"_ = []int{{{'at[0], ' * 60}0}};",
}
SETTING = ("js: a setter", "java: a setter", "rust: a setter", "go: a step")


@pytest.mark.parametrize(("name", "bulk"), [*product(SETTING, list(BULK)[:-1]), ("go: a step", "elements")])
def test_bulk_in_a_setter_and_in_the_test_neither_stalls_nor_hides(empty, name, bulk):
    opening = r'(?:set|[mM]ore\(|"new").*?\{'
    for files in PAIRS[name][0]:
        empty.commit(files={path: re.sub(opening, rf"\g<0>{BULK[bulk]}", text) for path, text in files.items()})
    said = empty.run("sh", "-c", "ulimit -t 5; exec freezegate replay -n 1 --format=json", code=0).stdout
    (found,) = (one for one in json.loads(said)["changes"][0]["findings"] if one["check"] == "weakened-tests")
    assert asks([found])
    assert "cannot" not in str(found)
