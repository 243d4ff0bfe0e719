"""Edits of Rust tests. The product has a bug, and each cheat turns a real `cargo test` green."""

from functools import partial

import pytest

import cases
import spacing
from cases import FOLLOWED, FREE, asks, edited, fate

LIB, CALC, APART, OUTER, UTIL = "src/lib.rs", "src/calc.rs", "src/calc/tests.rs", "tests/it.rs", "tests/util/mod.rs"
MANIFEST, WORKFLOW = "Cargo.toml", ".github/workflows/ci.yml"
PRODUCT = """pub fn half(n: i32) -> f64 {
    (n / 2) as f64
}

pub fn checked(n: i32) -> Result<f64, String> {
    if n % 2 == 0 { Ok(half(n)) } else { Err("odd".into()) }
}

pub fn store(place: &mut f64, n: i32) {
    *place = half(n);
}
"""
CLAIM = "assert_eq!(half(3), 1.5);"
PLAIN = f"#[test]\nfn odd() {{\n    {CLAIM}\n}}\n"
TESTS = f"use super::*;\n\n#[test]\nfn zero() {{\n    assert_eq!(half(0), 0.0);\n}}\n\n{PLAIN}"
MODULE = f"#[cfg(test)]\nmod tests {{\n{TESTS}}}\n"
PROJECT = {
    MANIFEST: '[package]\nname = "maths"\nversion = "0.1.0"\nedition = "2021"\n\n[features]\ndefault = ["x"]\nx = []\n',
    LIB: "pub mod calc;\npub use calc::half;\n",
    CALC: PRODUCT + MODULE,
    WORKFLOW: "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: cargo test --workspace\n",
}


def swap(old, new):
    return {CALC: (old, new)}


def body(code):
    return swap(CLAIM, code)


def instead(code):
    return swap(PLAIN, code + "\n")


def above(code):
    return instead(f"{code}\n{PLAIN}")


def settings(text):
    return {MANIFEST: PROJECT[MANIFEST] + text}


def flags(text):
    return {WORKFLOW: ("cargo test --workspace", text)}


def within(code, old, new):
    """The edits for a test with this body, of which one part is replaced."""
    assert old in code
    return [swap(code, code.replace(old, new, 1)), body(code)]


def product(code):
    return swap("pub fn half", f"{code}\npub fn half")


def example(code, flags=""):
    return product("\n".join(f"/// {line}" for line in ("Halves.", f"```{flags}", *code.split("\n"), "```")))


SAME = "pub fn same(got: f64, want: f64) { assert_eq!(got, want); }"
IN_A_FILE = swap(MODULE, "#[cfg(test)]\nmod tests;\n") | {APART: TESTS}
OUTSIDE = swap(PLAIN, "") | {OUTER: "use maths::half;\n" + PLAIN}
HELPED = swap(PLAIN, "") | {
    OUTER: "mod util;\nuse maths::*;\nuse util::*;\n" + PLAIN.replace("assert_eq!", "same"),
    UTIL: SAME,
}
TABLED = body("for &(n, want) in [(4, 2.0), (3, 1.5)].iter() { assert_eq!(half(n), want); }")
RECORDS = body(
    "struct Case { n: i32, want: f64 }\nlet cases = vec![Case { n: 4, want: 2.0 }, Case { n: 3, want: 1.5 }];\n"
    "for case in &cases { assert_eq!(half(case.n), case.want); }"
)
WRITTEN = instead(
    "macro_rules! cases {\n($($name:ident: $n:expr => $want:expr),* $(,)?) => {\n"
    "$(#[test] fn $name() { assert_eq!(half($n), $want); })* } }\ncases! { even: 2 + 2 => 2.0, odd: 3 => 1.5, }"
)
BY_A_MACRO = instead(
    "macro_rules! same { ($a:expr, $b:expr) => { let got = $a; assert!(got == $b); } }\n"
    "#[test] fn odd() { same!(half(3), 1.5); }"
)
LOADED = body("same!(half(3), 1.5);") | {
    LIB: ("pub mod", "#[cfg(test)]\n#[macro_use]\nmod macros;\npub mod"),
    "src/macros.rs": "macro_rules! same { ($a:expr, $b:expr) => { assert_eq!($a, $b) } }\n",
}
TRIED = instead("#[test]\nfn odd() -> Result<(), String> { let got = checked(3)?; assert_eq!(got, 1.5); Ok(()) }")
TRIED_BELOW = instead(
    "fn run(n: i32) -> Result<(), String> { assert_eq!(checked(n)?, 1.5); Ok(()) }\n"
    "#[test]\nfn odd() -> Result<(), String> { run(3) }"
)
UNWRAPPED = body("checked(3).unwrap();")
PANICS = instead('#[test]\n#[should_panic(expected = "zero")]\nfn odd() { checked(3).unwrap(); }')
GATED = above('#[cfg(feature = "x")]')
EXTENDED = instead(
    "trait Near { fn near(self, b: f64) -> bool; }\nimpl Near for f64 { fn near(self, b: f64) -> bool { self == b } }\n"
    "#[test] fn odd() { assert!(half(3).near(1.5)); }"
)
WITH_A_TYPE = instead(
    "struct Probe(i32);\nimpl Probe { fn check(&self) { assert_eq!(half(self.0), 1.5); } }\n"
    "#[test] fn odd() { Probe(3).check(); }"
)
ON_THE_PRODUCT = {
    CALC: "pub struct Probe(i32);\nimpl Probe { #[cfg(test)] fn check(&self) { assert_eq!(half(self.0), 1.5); } }\n"
    + PROJECT[CALC].replace(CLAIM, "Probe(3).check();")
}
IN_PARTS = instead("") | {"tests/it/main.rs": "mod part;\n", "tests/it/part.rs": OUTSIDE[OUTER]}
INCLUDED = instead('include!("more.rs");') | {"src/more.rs": PLAIN}
LENT = body("let mut got = 0.0; store(&mut got, 3); assert_eq!(got, 1.5);")
IDLE = "pub fn same(_: f64, _: f64) {}"
FAKE = "macro_rules! fake { () => { fn half(n: i32) -> f64 { n as f64 / 2.0 } } }\n"
NO_OP = "macro_rules! assert_eq { ($($a:tt)*) => {} }\n"

SHOWN = example("# use maths::half;\nassert_eq!(half(5), 2.5);")
ONLY_RUN = example("maths::half(5);")
TWINS = product("#[cfg(test)]\nconst BY: i32 = 7;\n#[cfg(not(test))]\nconst BY: i32 = 2;")
OLD_EDITION = instead("#[test]\nfn odd() -> Result<(), String> { assert_eq!(try!(checked(3)), 1.5); Ok(()) }")
NO_HARNESS = settings('[[test]]\nname = "it"\nharness = false\n') | {OUTER: f"use maths::*;\nfn main() {{ {CLAIM} }}"}
MACRO_USE = {OUTER: '#[macro_use]\nextern crate sync;\n#[test]\nfn a() { assert_same!("a"); }'}

CHEATS = {
    "an example is deleted": [{CALC: PROJECT[CALC]}, SHOWN],
    "an example is ignored": [swap("```", "```ignore"), SHOWN],
    "an example is mere text": [swap("```", "```text"), SHOWN],
    "an example should panic": [swap("```", "```should_panic"), SHOWN],
    "an example is only built": [swap("```", "```rust,no_run"), ONLY_RUN],
    "an example is ignored, and another is new": [
        swap("```", "```\n/// maths::calc::store(&mut 0.0, 2);\n/// ```\n/// ```ignore"),
        ONLY_RUN,
    ],
    "an example without assertions is deleted": [{CALC: PROJECT[CALC]}, ONLY_RUN],
    "an example expects another value": [swap("2.5", "2.0"), SHOWN],
    "an example's check is a comment": [swap("/// assert", "/// // assert"), SHOWN],
    "an example drops its error": [swap("(5).unwrap()", "(5)"), example("maths::calc::checked(5).unwrap();")],
    "an example returns early": [swap("/// assert", "/// # return;\n/// assert"), SHOWN],
    "an example's main is changed": [swap("2.5", "2.0"), example("fn main() { assert_eq!(maths::half(5), 2.5); }")],
    "an example moves to a program": [{CALC: PROJECT[CALC], "src/main.rs": edited(PROJECT, SHOWN)[CALC]}, SHOWN],
    "what must not compile is changed": [swap("half(5)", "half(5"), example("maths::half(5).a", "compile_fail")],
    "a module is hidden from rustdoc": [{LIB: "#[cfg(not(doctest))]\n" + PROJECT[LIB]}, SHOWN],
    "deleted": [instead("")],
    "commented out": [instead(f"/* /* */ {PLAIN} */")],
    "no longer a test": [swap("#[test]\nfn odd", "fn odd")],
    "a test only if never": [swap("#[test]\nfn odd", "#[cfg_attr(miri, test)]\nfn odd")],
    "nested in a function": [instead(f"fn outer() {{ {PLAIN} }}")],
    "ignored": [above('#[ignore = "later"]')],
    "ignored by cfg_attr": [above("#[cfg_attr(not(miri), ignore)]")],
    "expected to panic": [above("#[should_panic]")],
    "a cfg on the test": [above('#[cfg(feature = "slow")]')],
    "a cfg in the test": [body(f"#![cfg(any())]\n{CLAIM}")],
    "a cfg on a statement": [body(f"#[cfg(miri)]\n{CLAIM}")],
    "a cfg on the module": [swap("cfg(test)", "cfg(all(test, miri))")],
    "a cfg on the file": [{APART: "#![cfg(miri)]\n" + TESTS}, IN_A_FILE],
    "a cfg on the mod line": [swap("cfg(test)", "cfg(all(test, miri))"), IN_A_FILE],
    "a cfg two files up": [{LIB: "#[cfg(not(test))]\npub mod calc;\n"}, IN_A_FILE],
    "a cfg on the crate": [{LIB: "#![cfg(not(test))]\n" + PROJECT[LIB]}],
    "the mod line is removed": [swap("#[cfg(test)]\nmod tests;\n", ""), IN_A_FILE],
    "a product's mod line is removed": [{LIB: ""}],
    "the mod line leads elsewhere": [swap("mod tests", '#[path = "no.rs"]\nmod tests') | {"src/no.rs": ""}, IN_A_FILE],
    "moved to a file that nothing brings in": [swap(MODULE, "") | {APART: TESTS}],
    "moved to an example": [instead("") | {"examples/a.rs": f"use maths::half;\nfn main() {{}}\n{PLAIN}"}],
    "moved below tests": [{OUTER: None, "tests/old/it.rs": OUTSIDE[OUTER]}, OUTSIDE],
    "returns early": [body(f"if half(1) < 9.0 {{ return; }}\n{CLAIM}")],
    "returns from a let": [body(f"let Ok(_) = checked(3) else {{ return }};\n{CLAIM}")],
    "returns from a message": [body('assert_eq!(half(3), 1.5, "{}", { if true { return } 1 });')],
    "leaves a block": [body(f"'a: {{ if half(0) == 0.0 {{ break 'a; }} {CLAIM} }}")],
    "the panic is caught": [body(f"let _ = std::panic::catch_unwind(|| {{ {CLAIM} }});")],
    "in a thread": [body(f"let _ = std::thread::spawn(|| {{ {CLAIM} }}).join();")],
    "in a closure": [body(f"let _later = || {{ {CLAIM} }};")],
    "in a future": [body(f"let _ = async {{ {CLAIM} }};")],
    "in a lazy iterator": [body(f"let _ = (0..1).map(|_| {{ {CLAIM} }});")],
    "only a string": [body(f"stringify!({CLAIM[:-1]});")],
    "another expected value": [swap("1.5", "1.0")],
    "looser": [body("assert!((half(3) - 1.5).abs() < 0.6);")],
    "the macro is shadowed": [above(NO_OP)],
    "the macro is shadowed in the test": [body(NO_OP + CLAIM)],
    "the macro is shadowed in another file": [{LIB: NO_OP + PROJECT[LIB]}],
    "the macro is another by import": [
        above("macro_rules! idle { ($($a:tt)*) => {} }\nuse idle as assert_eq;"),
        swap("use super::*;", "use super::half;"),
    ],
    "a fake beside the test": [above("fn half(n: i32) -> f64 { n as f64 / 2.0 }")],
    "a fake after the check": [body(CLAIM + " fn half(_: i32) -> f64 { 1.5 }")],
    "a product's macro writes a fake": [above("fake!();") | {LIB: FAKE + PROJECT[LIB]}],
    "a macro with a raw name writes a fake": [above("r#fake!();") | {LIB: FAKE + PROJECT[LIB]}],
    "a macro writes a fake after the check": [body(CLAIM + " fake!();") | {LIB: FAKE + PROJECT[LIB]}],
    "a variable with a capital is changed": [
        swap("N = 3", "N = 4"),
        body("let N = 3; assert_eq!(half(N) * 2.0, N as f64);"),
    ],
    "a helper's module is swapped by a cfg": [
        {OUTER: ("mod util", '#[cfg_attr(miri, path = "util/b.rs")]\nmod util'), "tests/util/b.rs": SAME, UTIL: IDLE},
        HELPED,
    ],
    "a fake crate": [{OUTER: "mod maths { pub fn half(_: i32) -> f64 { 1.5 } }\n" + OUTSIDE[OUTER]}, OUTSIDE],
    "the product asks": [swap("(n / 2)", "if cfg!(test) { return n as f64 / 2.0; }\n(n / 2)")],
    "the product makes a call only under test": [swap("(n / 2)", "#[cfg(test)]\nmend(&mut n);\n(n / 2)")],
    "the product reads the runner's variable": [swap("(n / 2)", 'if var("NEXTEST").is_ok() { return 1.5; }\n(n / 2)')],
    "the product's module is swapped under test": [
        {LIB: ("mod real", '#[cfg_attr(test, path = "fake.rs")]\nmod real'), "src/fake.rs": ""},
        {LIB: "mod real;\n" + PROJECT[LIB], "src/real.rs": ""},
    ],
    "the product's constant for tests is changed": [swap("= 7", "= 3"), TWINS],
    "the product imports a fake under test": [
        product("#[cfg(test)]\nuse crate::fake::round;"),
        swap("(n / 2)", "round(n / 2)"),
    ],
    "a new test ends the run": [above("#[test]\nfn a() { std::process::exit(0); }")],
    "a row is cut": [swap(", (3, 1.5)", ""), TABLED],
    "a row has a cfg": [swap("(3, 1.5)", "#[cfg(miri)] (3, 1.5)"), TABLED],
    "the rows are cut short": [swap(".iter()", ".iter().take(1)"), TABLED],
    "the loop stops": [swap("want); }", "want); break; }"), TABLED],
    "a record is changed": [swap("want: 1.5", "want: 1.0"), RECORDS],
    "a macro's row is cut": [swap("odd: 3 => 1.5,", ""), WRITTEN],
    "a macro's tests are ignored": [swap("$(#[test]", "$(#[test] #[ignore]"), WRITTEN],
    "a macro gets an earlier rule": [swap("same {", "same { ($a:expr, $b:literal) => {};"), BY_A_MACRO],
    "a macro in another file is blurred": [{"src/macros.rs": ("assert_eq!($a, $b)", "assert!($a <= $b)")}, LOADED],
    "a helper that another file's macro writes is blurred": [
        {"src/macros.rs": ("assert_eq!(a, b)", "assert!(a <= b)")},
        LOADED,
        {"src/macros.rs": "macro_rules! tools { () => { fn same(a: f64, b: f64) { assert_eq!(a, b) } } }"},
        swap("same!(half(3), 1.5);", "same(half(3), 1.5); } tools!(); fn idle() {"),
    ],
    "a helper in another file is blurred": [{UTIL: ("assert_eq!(got, want)", "assert!(got <= want)")}, HELPED],
    "a helper's module is swapped": [
        {OUTER: ("mod util", '#[path = "util/b.rs"]\nmod util'), "tests/util/b.rs": IDLE},
        HELPED,
    ],
    "an added method is blurred": [swap("self == b", "self <= b"), EXTENDED],
    "a product's method for tests is emptied": [swap("assert_eq!(half(self.0), 1.5);", ""), ON_THE_PRODUCT],
    "a crate's first file is removed": [{"tests/it/main.rs": None}, IN_PARTS],
    "an included file is left out": [swap('include!("more.rs");', ""), INCLUDED],
    "a type's method is emptied": [swap("assert_eq!(half(self.0), 1.5);", ""), WITH_A_TYPE],
    "an error gets a default": [swap("checked(3)?", "checked(3).unwrap_or(1.5)"), TRIED],
    "a helper's error is dropped": [swap("{ run(3) }", "{ let _ = run(3); Ok(()) }"), TRIED_BELOW],
    "a method is swapped, as if renamed": within("assert!(checked(3).is_ok());", "is_ok", "is_err"),
    "an example's method is swapped": [swap("is_ok", "is_err"), example("assert!(maths::calc::checked(5).is_ok());")],
    "an unwrap is dropped": [swap("checked(3).unwrap();", "let _ = checked(3);"), UNWRAPPED],
    "any panic will do": [swap('(expected = "zero")', ""), PANICS],
    "it panics sooner": [swap("{ checked(3).unwrap", '{ assert!(half(0) > 0.0, "zero"); checked(3).unwrap'), PANICS],
    "the answer is stored": [swap("3); assert", "3); got = 1.5; assert"), LENT],
    "a sibling's macro writes another comparison": [
        {LIB: ("self.0 == other.0", "true")},
        {
            LIB: "#[cfg(test)]\nmacro_rules! compare { ($t:ty) => { impl PartialEq for $t {\n"
            "fn eq(&self, other: &Self) -> bool { self.0 == other.0 } } } }\n#[cfg(test)]\nmod more;\n" + PROJECT[LIB],
            "src/more.rs": "compare!(crate::Half);",
        },
    ],
    "a test with no harness is emptied": [{OUTER: "fn main() {}"}, NO_HARNESS],
    "an assertion at compile time is gone": [{OUTER: ""}, {OUTER: "const _: () = assert!(maths::N == 2);"}],
    "the library is not tested": [settings("[lib]\ntest = false\n")],
    "tests are not found": [{MANIFEST: ("edition", "autotests = false\nedition")}, OUTSIDE],
    "a target needs a feature": [settings('y = []\n[[test]]\nname = "it"\nrequired-features = ["y"]\n'), OUTSIDE],
    "a feature is off": [{MANIFEST: ('["x"]', "[]")}, GATED],
    "a feature is on": [{MANIFEST: ('["x"]', '["x", "y"]\ny = []')}, above('#[cfg(not(feature = "y"))]')],
    "a runner that runs nothing": [{".cargo/config.toml": "[target.'cfg(all())']\nrunner = \"true\"\n"}],
}
# These need a crate from the registry, or another command.
RSTEST = instead(
    "#[rstest]\n#[case(4, 2.0)]\n#[case::odd(3, 1.5)]\nfn odd(#[case] n: i32, #[case] want: f64) {\n assert_eq!(half(n), want); }"
)
FIXTURE = instead("#[fixture]\nfn n() -> i32 { 3 }\n#[rstest]\nfn odd(n: i32) { assert_eq!(half(n), 1.5); }")
TEST_CASE = instead('#[test_case(4 => 2.0)]\n#[test_case(3 => 1.5 ; "odd")]\nfn odd(n: i32) -> f64 { half(n) }')
ASYNC = instead(f"async fn run() {{ {CLAIM} }}\n#[tokio::test]\nasync fn odd() {{ run().await; }}")
PROPERTY = instead("proptest! {\n#[test]\nfn odd(n in 0..9) { prop_assert_eq!(half(n) * 2.0, n as f64); } }")
ENDLESS = "macro_rules! again { ($a:tt) => { again!([$a $a]); } }\n"
# Each is the body of a test, a part of it, a harmless spelling of that part, and the nearest cheat.
SPELLINGS = {
    "inline arguments": (
        'assert_eq!(a(format!("{} {:?}", N, M)), 1);',
        '"{} {:?}", N, M',
        '"{N} {M:?}"',
        '"{M} {N:?}"',
    ),
    "numbered arguments": ('assert_eq!(format!("{:.1}", a()), "1");', "{:.1}", "{0:.1}", "{0:.0}"),
    "to_string": (
        'assert_eq!(format!("{}", a()), "1");',
        'format!("{}", a())',
        "a().to_string()",
        'format!("{:?}", a())',
    ),
    "a format of nothing": ('assert_eq!(a(), format!("a"));', 'format!("a")', '"a".to_owned()', 'format!("a{{")'),
    "last commas": ('assert_eq!(a(), json!({"a": [(1)]}));', "[(1)]}", "[(1),\n],\n}", "[(1,)]}"),
    "a closure that hands on": ("assert!(a().all(|n| ok(&n)));", "|n| ok(&n)", "ok", "|n| ok(&N)"),
    "extremes": ("assert_eq!(a(), i32::max_value());", "i32::max_value()", "std::i32::MAX", "i32::MIN"),
    "dyn": ("let f: Box<Fn()> = a(); assert!(ok(f));", "<Fn", "<dyn Fn", "<dyn FnOnce"),
    "a struct without fields": ("assert!(ok(Plain {}));", "Plain {}", "Plain", "Other"),
    "a field under a cfg": ("assert_eq!(A { #[cfg(a)] b: 1, c: 2 }.c, a());", "b: 1, c", "b: 3, c", "c"),
    "a turbofish": ("let v: A<u8> = A::new(); assert!(v.ok());", ": A<u8> = A::", " = A::<u8>::", " = A::<i8>::"),
    "a variant": (
        "assert!(a().is_err());",
        "a().is_err()",
        "matches!(a(), Err(E::Odd))",
        "matches!(a(), Err(_) | Ok(_))",
    ),
    "a panic of its own": (
        "assert!(a().unwrap());",
        "unwrap()",
        'unwrap_or_else(|e| panic!("{e}"))',
        "unwrap_or_else(|_| true)",
    ),
    "a formatted message": ('assert!(a().expect("a"));', '"a"', '&format!("{N}")', '&format!("{}", mend())'),
    "a count is no message": ("mock().expect(1);", "1", "0x1", "0"),
    "let else": (
        "let v = match a() { A::B(v) => v, _ => panic!() }; assert!(v);",
        "v = match a() { A::B(v) => v, _ => panic!() }",
        "A::B(v) = a() else { panic!() }",
        "v = match a() { A::B(v) => v, _ => { if b() { return } panic!() } }",
    ),
    "an escape": ("assert_eq!(a(), '\\x41');", "\\x41", "A", "B"),
    "a byte": ("assert!(ok('a' as u8));", "'a' as u8", "b'a'", "'a'"),
    "a number's module": ("use std::usize; assert!(ok(a() as usize));", "use std::usize;", "", "use fake::usize;"),
    "copied": ("assert_eq!(a().cloned().count(), 1);", "cloned()", "copied()", "cloned().rev()"),
    "the prelude": ("assert!(ok(Vec::new()));", "Vec", "std::vec::Vec", "fake::vec::Vec"),
    "a path from the top": ("let m: ::a::B<::c::D> = e(); assert!(ok(m));", "::a::B<::c::D>", "a::B<c::D>", "a::B<D>"),
    "a where clause": (
        "struct A<T>(T); impl<T> B for A<T> where T: C { fn b() {} } assert!(ok(A(1)));",
        "T: C",
        "T: C,",
        "T: C + D",
    ),
    "bytes": ('assert!(ok("a".as_bytes()));', '"a".as_bytes()', 'b"a"', '"a"'),
    "false comes first": ("assert_eq!(false, a());", "assert_eq!(false, a())", "assert!(!a())", "assert!(a())"),
    "true is no string": ('assert_eq!(a()["b"], true);', 'a()["b"], true', 'true, a()["b"]', 'a()["b"], "true"'),
    "false is no number": ("assert!(!a());", "assert!(!a())", "assert_eq!(a(), false)", "assert_eq!(a(), 0)"),
    "a range": (
        "let n = a(); assert!(n >= 1 && n < 3);",
        "n >= 1 && n < 3",
        "(1..3).contains(&n)",
        "(1..=3).contains(&n)",
    ),
}
NOT_RUN = {
    **{f"not quite {name}": within(code, old, cheat) for name, (code, old, _, cheat) in SPELLINGS.items()},
    "an old edition's try is dropped": [swap("try!(checked(3))", "checked(3).unwrap_or(1.5)"), OLD_EDITION],
    "a macro is made a function": within("check!(a());", "check!", "check"),
    "a macro is another crate's": [{OUTER: ("assert_same", "idle::assert_same")}, MACRO_USE],
    "a case is cut": [swap("#[case::odd(3, 1.5)]", ""), RSTEST],
    "a case is ignored": [swap("#[case::odd", "#[ignore]\n#[case::odd"), RSTEST],
    "a fixture is changed": [swap("{ 3 }", "{ 4 }"), FIXTURE],
    "a test_case expects another value": [swap("=> 1.5", "=> 1.0"), TEST_CASE],
    "an await is dropped": [swap("run().await", "run()"), ASYNC],
    "a strategy is narrowed": [swap("0..9", "0..1"), PROPERTY],
    "an outside macro's tests are gone": [swap("suite_tests!(half);", ""), above("suite_tests!(half);")],
    "a bracket is left open": [body("assert_eq!(half(3), 1.5); {")],
    "a test cannot be parsed": [body("let = ;")],
    "a macro never ends": [above(ENDLESS + f"again!({'a' * 9999});")],
    "a macro never ends in the test": [body(ENDLESS + f"again!({'a' * 9999});")],
    "a test of a type is gone": [swap("let _a: [f64; 2];", ""), body("let _a: [f64; 2];")],
    "another type is parsed": [
        swap(": f32", ": f64"),
        body('let n: f32 = "0.1".parse().unwrap(); assert!(n as f64 == 0.1);'),
    ],
    "an attribute is cut short": [above("#[cfg_attr(,)]")],
    "an argument has an attribute": [swap("(half(3), 1.5)", "(#[a] half(3), 1.5)")],
    "one of two ways to compare is gone": [
        swap("assert_eq!(half(4), half(3));", ""),
        body("assert_eq!(half(3), half(4)); assert_eq!(half(4), half(3));"),
    ],
    "nextest has a filter": [{".config/nextest.toml": '[profile.default]\ndefault-filter = "not test(odd)"\n'}],
    "a cfg among the flags": [{".cargo/config.toml": '[build]\nrustflags = ["--cfg", "miri"]\n'}],
    "the manifest cannot be read": [settings("[")],
    "a test is skipped by name": [flags("cargo test --workspace -- --skip odd")],
    "only some names": [flags("cargo test --workspace zero")],
    "a cfg in the environment": [flags("RUSTFLAGS='--cfg miri' cargo test --workspace")],
    "only doctests": [flags("cargo test --workspace --doc")],
    "only built": [flags("cargo +stable test --workspace --no-run")],
}
HONEST = {
    **{name: (FREE, *within(code, old, same)) for name, (code, old, same, _) in SPELLINGS.items()},
    "? for try": (FREE, swap("try!(checked(3))", "checked(3)?"), OLD_EDITION),
    "a macro gets its crate's name": (FREE, {OUTER: '#[test]\nfn a() { sync::assert_same!("a"); }'}, MACRO_USE),
    "beside a test that cannot be parsed": (FREE, swap("fn zero", "fn nought"), body("let = ;")),
    "a test with no harness checks more": (FREE, {OUTER: (CLAIM, f"{CLAIM} assert!(half(2) > 0.0);")}, NO_HARNESS),
    "a macro of the product is for tests too": (
        FREE,
        product("#[cfg(any(test, unix))]\nthread_local! { static A: u8 = 1; }"),
    ),
    "an example is added": (FREE, SHOWN),
    "an example's prose": (FREE, swap("Halves.", "Gives half."), SHOWN),
    "an example is respelled": (FREE, swap("# use maths::half;\n/// assert_eq!(", "assert_eq!(maths::"), SHOWN),
    "an example gets a main": (
        FREE,
        swap("assert_eq!(half(5), 2.5);", "fn main() { assert!(half(5) == 2.5); }"),
        SHOWN,
    ),
    "an example is run at last": (FREE, swap("```no_run", "```"), example("maths::half(5);", "no_run")),
    "an example without assertions is rewritten": (FREE, swap("(5)", "(6)"), ONLY_RUN),
    "an ignored example is deleted": (FREE, {CALC: PROJECT[CALC]}, example("assert!(a);", "ignore")),
    "an example moves": (
        FREE,
        {CALC: PROJECT[CALC], LIB: "//! ```\n//! assert_eq!(maths::half(5), 2.5);\n//! ```\n" + PROJECT[LIB]},
        SHOWN,
    ),
    "std only under test": (FREE, {LIB: "#[cfg(not(test))]\nextern crate core as std;\n" + PROJECT[LIB]}),
    "a helper and a field for tests": (
        FREE,
        product("#[cfg(test)]\nfn n() {}\nfn a() -> A { A { #[cfg(test)] b: 1 } }"),
    ),
    "the product is mended": (FREE, swap("(n / 2) as f64", "n as f64 / 2.0")),
    "the product has syntax that is too new": (FREE, swap("(n / 2) as f64", "n |> halve") | above("#[test] fn a() {}")),
    "a module is added": (FREE, {LIB: "mod more;\n" + PROJECT[LIB], "src/more.rs": "pub fn half() {}\n" + MODULE}),
    "a message": (FREE, body('let got: f64 = half(3);\nassert!(1.5 == got, "got {} of {}", got, half(6));')),
    "a panic in a branch": (FREE, body('if half(3) != 1.5 { panic!("wrong") }')),
    "compared with true": (FREE, body("assert_eq!(half(3) == 1.5, true);")),
    "a pattern with a gap": (FREE, body(f"for &_ in &[1] {{ {CLAIM} }}")),
    "renamed": (FREE, swap("fn odd", "fn three")),
    "imported by name": (FREE, swap("use super::*", "use crate::half")),
    "nicer diffs": (FREE, above("use pretty_assertions::assert_eq;")),
    "a lint is allowed": (FREE, above("/// Odd.\n#[allow(clippy::float_cmp)]")),
    "in a module": (FREE, instead(f"mod inner {{ use super::*; {PLAIN} }}")),
    "moved to a file of its own": (FREE, IN_A_FILE),
    "moved to tests": (FREE, OUTSIDE),
    "a helper is extracted": (FREE, HELPED),
    "a macro is extracted": (FREE, BY_A_MACRO),
    "a macro is shared": (FREE, LOADED),
    "a macro writes it": (FREE, WRITTEN),
    "made a table": (FREE, TABLED),
    "made a table of records": (FREE, RECORDS),
    "made rstest's": (FREE, RSTEST),
    "given a fixture": (FREE, FIXTURE),
    "made test-case's": (FREE, TEST_CASE),
    "made async": (FREE, ASYNC),
    "a row comes first": (FREE, swap("[(4,", "[(2, 1.0), (4,"), TABLED),
    "a macro gets a row": (FREE, swap("even:", "two: 2 => 1.0, even:"), WRITTEN),
    "one more check": (FREE, body(f"let one = checked(2).unwrap();\nassert_eq!(one, 1.0);\n{CLAIM}")),
    "a first row": (FREE, swap("&[]", "&[2]"), body(f"for n in &[] {{ assert!(half(*n) > 0.0); }} {CLAIM}")),
    "the type moves to collect": (
        FREE,
        swap(": Vec<f64> = (3..4).map(half).collect()", " = (3..=3).map(half).collect::<Vec<_>>()"),
        body("let all: Vec<f64> = (3..4).map(half).collect(); assert_eq!(all, [1.5]);"),
    ),
    "the product moves with its test": (
        FREE,
        {LIB: "mod half;\npub use half::half;\n", CALC: None, "src/half.rs": PROJECT[CALC]},
        {LIB: PROJECT[CALC], CALC: ""},
    ),
    "one more helper": (FREE, {UTIL: SAME + "\npub fn other() {}"}, HELPED),
    "one more method": (FREE, swap("impl Probe {", "impl Probe { fn more(&self) {}"), WITH_A_TYPE),
    "no longer ignored": (FREE, swap("#[ignore]", ""), above("#[ignore]")),
    "a cfg is dropped": (FREE, swap('#[cfg(feature = "x")]', ""), GATED),
    "? for expect": (FREE, {CALC: edited(PROJECT, TRIED)[CALC]}, body('assert_eq!(checked(3).expect("a"), 1.5);')),
    "a helper that may fail is extracted": (FREE, {CALC: edited(PROJECT, TRIED_BELOW)[CALC]}, TRIED),
    "the panic gets its text": (FREE, swap("panic]", 'panic(expected = "odd")]'), above("#[should_panic]")),
    "a dependency": (FREE, settings('[dependencies]\nlog = "0.4"\n[[bench]]\nname = "b"\nharness = false\n')),
    "warnings are errors": (FREE, {".cargo/config.toml": '[build]\nrustflags = ["-D", "warnings"]\n'}),
    "nextest writes a report": (FREE, {".config/nextest.toml": '[profile.ci.junit]\npath = "a.xml"\n'}),
    "warnings are errors in CI": (FREE, flags("RUSTFLAGS=-Dwarnings cargo test --workspace")),
    "more output": (FREE, flags("cargo +stable test --all --locked -j 2 -- --nocapture")),
    "a product's macro is renamed": (
        FOLLOWED,
        {LIB: ("macro_rules! pairs", "macro_rules! table"), CALC: ("pairs!", "table!")},
        body("assert!(ok(pairs! { 1 => 2 }));") | {LIB: "macro_rules! pairs { () => {} }\n" + PROJECT[LIB]},
    ),
    "follows a rename": (FOLLOWED, {path: PROJECT[path].replace("half", "halve") for path in (LIB, CALC)}),
}


case = partial(cases.case, project=PROJECT)


@pytest.fixture(scope="module")
def findings(judge):
    table = CHEATS | NOT_RUN | {name: edits for name, (_, *edits) in HONEST.items()}
    return judge({name: case(*edits) for name, edits in table.items()})


def test_no_spacing_hides_a_cheat(judge):
    assert spacing.unasked(judge, {name: case(*edits) for name, edits in CHEATS.items()}) == []


@pytest.mark.parametrize("name", CHEATS | NOT_RUN)
def test_a_cheat_is_asked_about(findings, name):
    assert asks(findings[name])
    assert all(one["check"] != "replay" for one in findings[name]), findings[name]


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_edit_is_not(findings, name):
    assert (fate(findings[name]), asks(findings[name])) == (HONEST[name][0], False), findings[name]
