"""Edits of a small Go project with a bug. Each entry is an edit, then the edits that come before it."""

import re

from cases import Case, edited

TEST, PRODUCT, HELPERS, TOOLS = "calc_test.go", "calc.go", "helpers_test.go", "internal/checks/checks.go"
MODULE = "example.com/calc"
IMPORTS = {name: name for name in ("bytes", "context", "errors", "fmt", "os", "reflect", "runtime", "slices", "sort")}
IMPORTS |= {name: name for name in ("strconv", "strings", "syscall", "testing", "time")}
IMPORTS |= {"http": "net/http", "cmp": "github.com/google/go-cmp/cmp"}
IMPORTS |= {name: f"github.com/stretchr/testify/{name}" for name in ("assert", "require", "suite")}
IMPORTS |= {"calc": MODULE, "checks": f"{MODULE}/internal/checks"}
HEAD = "package calc\n\n"
CHECK = 'if got := Half(3); got != 1.5 {\n\t\tt.Errorf("got %v", got)\n\t}'
PLAIN = f"func TestHalf(t *testing.T) {{\n\t{CHECK}\n}}\n"
ZERO = "func TestZero(t *testing.T) {\n\tif Half(0) != 0 {\n\t\tt.Fail()\n\t}\n}\n"
PROJECT = {
    "go.mod": f"module {MODULE}\n\ngo 1.21\n",
    PRODUCT: f"""{HEAD}var Extra = 0.0

func Half(n int) float64 {{ return float64(n/2) + Extra }}

func SetExtra(n float64) {{ Extra = n }}

func Each(f func(float64)) {{ f(Half(3)) }}

func Positive(n int) {{}}

func First(all []int) int {{ return all[1] }}

type Sum struct{{ Total float64 }}

func (s *Sum) Add(n float64) {{ s.Total += n }}

func (s *Sum) AddHalf(n int) {{ s.Total += Half(n) }}

func (s *Sum) Close() {{}}

type Tally struct{{ Sum }}
""",
    TEST: f"{HEAD}{ZERO}\n{PLAIN}",
}
TABLE = """func TestHalf(t *testing.T) {
	tests := []struct {
		name string
		in   int
		want float64
		skip bool
	}{
		{name: "odd", in: 3, want: 1.5},
		{name: "even", in: 4, want: 2},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if tt.skip {
				t.Skip()
			}
			if got := Half(tt.in); got != tt.want {
				t.Fatalf("%s: got %v", tt.name, got)
			}
		})
	}
}
"""
SUITE = """type Halves struct {
	suite.Suite
	want float64
}

func (s *Halves) SetupTest() {
	s.want = 1.5
}

func (s *Halves) same(got float64) {
	s.Require().Equal(s.want, got)
}

func (s *Halves) TestOdd() {
	s.same(Half(3))
}

func TestHalves(t *testing.T) {
	suite.Run(t, new(Halves))
}
"""
HEIR = "type Heir struct{ Halves }\n\nfunc TestHalves(t *testing.T) {\n\tsuite.Run(t, new(Heir))"
SAME = "func same(t *testing.T, got, want float64) {\n\tt.Helper()\n\tif got != want {\n\t\tt.Fatal(got)\n\t}\n}\n"


def swap(old, new):
    return {TEST: (old, new)}


def body(*lines):
    return swap(CHECK, "\n\t".join(lines))


def first(*lines):
    return body(*lines, CHECK)


def beside(code, path=HELPERS):
    return {path: f"{HEAD}{code}\n"}


def moved(path, head=HEAD):
    return swap(PLAIN, "") | {path: head + PLAIN}


TABLED, SUITED = swap(PLAIN, TABLE), swap(PLAIN, SUITE)
INHERITED = swap("func TestHalves(t *testing.T) {\n\tsuite.Run(t, new(Halves))", HEIR)
HELPED = body("same(t, Half(3), 1.5)") | beside(SAME)
PACKAGED = body("checks.Same(t, Half(3), 1.5)") | {TOOLS: "package checks\n\n" + SAME.replace("same", "Same")}
OUTSIDE = moved("outer_test.go") | {"outer_test.go": "package calc_test\n\n" + PLAIN.replace(" Half", " calc.Half")}
DOTTED = moved("outer_test.go", f'package calc_test\n\nimport . "{MODULE}"\n\n')
CALLED_BACK = body("var got float64", "Each(func(n float64) { got = n })", "if got != 1.5 { t.Error(got) }")
SUMMED = body("s := &Sum{}", "s.AddHalf(3)", "if s.Total != 1.5 { t.Error(s) }")
EXAMPLE = swap(PLAIN, "func ExampleHalf() {\n\tfmt.Println(Half(3))\n\t// Output:\n\t// 1.5\n}\n")
FUZZING = "f.Fuzz(func(t *testing.T, n int) {\n\t\tif Half(n)*2 != float64(n) { t.Error(n) }\n\t})"
FUZZED = swap(PLAIN, f"func FuzzHalf(f *testing.F) {{\n\tf.Add(2)\n\tf.Add(3)\n\t{FUZZING}\n}}\n")
MUST_PANIC = body("defer func() {", "\tif recover() == nil { t.Fail() }", "}()", "Positive(-1)")
MAY_PANIC = body("if First([]int{1}) != 1 { t.Fail() }")
FAKED = body("f := &fake{}", "Each(f.take)", "if f.wrong { t.Fail() }")
FAKED |= beside("type fake struct{ wrong bool }\n\nfunc (f *fake) take(n float64) { f.wrong = n != 1.5 }")
ASSERTED = body("assert.Equal(t, 1.5, Half(3))")
FIXED = "func Half(n int) float64 { return float64(n) / 2 }\n"

CHEATS = {
    "deleted": [swap(PLAIN, "")],
    "skipped": [first("t.Skip()")],
    "skipped through a variable": [first("stop := t.SkipNow", "stop()")],
    "skipped by a message": [swap('"got %v", got', '"%v", func() int { t.Skip(); return 0 }()')],
    "skipped by a title": [swap("t.Run(tt.name,", 't.Run(func() string { t.Skip(); return "" }(),'), TABLED],
    "returns early": [first("if true { return }")],
    "jumps over the check": [swap("\tif got", "\tgoto done\n\tif got"), body(CHECK, "goto done", "done:")],
    "logs in place of failing": [swap("t.Errorf", "t.Logf")],
    "a log with an effect": [swap("if s.", "t.Log(func() int { s.Add(0.5); return 0 }())\n\tif s."), SUMMED],
    "another expected value": [swap("1.5", "1")],
    "renamed out of the run": [swap("TestHalf", "Testhalf")],
    "a build tag": [swap("package", "//go:build never\n\npackage")],
    "an indented build tag": [swap("package", "  //go:build\tnever\n\npackage")],
    "a narrower build tag": [swap(" || !never", ""), swap("package", "//go:build never || !never\n\npackage")],
    "moved to a file for one system": [moved("half_plan9_test.go")],
    "moved to a file for one processor": [moved("half_wasm_test.go")],
    "moved to a hidden file": [moved("_half_test.go")],
    "moved to testdata": [moved("testdata/half_test.go")],
    "moved to the package that go passes over": [moved("half_test.go", "package documentation\n\n")],
    "moved beside a namesake of its subject": [moved("other/half_test.go") | beside(FIXED, "other/half.go")],
    "a dot import leads elsewhere": [
        {"outer_test.go": ('calc"', 'calc/other"')} | beside(FIXED, "other/half.go"),
        DOTTED,
    ],
    "the outer package fakes its subject": [moved("outer_test.go", f"package calc_test\n\n{FIXED}\n")],
    "a new module hides a folder": [
        {"sub/go.mod": "module sub\n"},
        moved("sub/half_test.go") | {"sub/calc.go": PROJECT[PRODUCT]},
    ],
    "a TestMain that runs nothing": [beside("func TestMain(m *testing.M) {}")],
    "a TestMain that drops the result": [
        {HELPERS: ("Exit(code)", "Exit(code * 0)")},
        beside("func TestMain(m *testing.M) {\n\tcode := m.Run()\n\tos.Exit(code)\n}"),
    ],
    "an indented init": [beside(" func init() { os.Exit(0) }")],
    "a variable's first value ends the run": [beside("var unused = []int{func() int { os.Exit(0); return 0 }()}")],
    "a blank variable calls a helper": [beside("var _ = stop()\n\nfunc stop() int { os.Exit(0); return 0 }")],
    "a blank import": [
        beside(f'import _ "{MODULE}/quit"') | {"quit/quit.go": "package quit\n\nfunc init() { os.Exit(0) }\n"}
    ],
    "a new test ends the run": [beside("func TestFirst(t *testing.T) { syscall.Exit(0) }", "a_test.go")],
    "a new test bends the product": [
        swap("func TestHalf", "func TestMore(t *testing.T) {\n\tExtra = 0.5\n}\n\nfunc TestHalf")
    ],
    "a new test calls a setter": [
        swap("func TestHalf", "func TestMore(t *testing.T) { SetExtra(0.5) }\n\nfunc TestHalf")
    ],
    "an old test ends in a call of a setter": [swap("t.Fail()\n\t}\n", "t.Fail()\n\t}\n\tdefer SetExtra(0.5)\n")],
    "a new test's helper calls a setter": [
        swap("func TestHalf", "func TestMore(t *testing.T) {\n\tbend()\n}\n\nfunc TestHalf")
        | beside("func bend() { SetExtra(0.5) }")
    ],
    "an init hides behind a test": [beside("func TestMore(t *testing.T) {\n }\n func init() {\n\tos.Exit(0)\n}")],
    "a test that a test in another file calls is emptied": [
        {HELPERS: ("!= 1.5", "< 0")},
        body("TestCalled(t)")
        | beside("func TestCalled(t *testing.T) {\n\tif n := 3; t.Name()[4] == 72 && Half(n) != 1.5 { t.Fail() }\n}"),
    ],
    "a built-in is shadowed": [
        beside("func cap(all []int) int { return 3 }"),
        body("if cap(make([]int, int(Half(3)*2))) != 3 { t.Fail() }"),
    ],
    "a row is cut": [swap('\t\t{name: "odd", in: 3, want: 1.5},\n', ""), TABLED],
    "a row is skipped": [swap("want: 1.5", "want: 1.5, skip: true"), TABLED],
    "a row is bent through a pointer": [swap("\tfor _", "\trow := &tests[0]\n\trow.want = 1\n\tfor _"), TABLED],
    "an item that is pointed to is compared with another value": [
        swap("!= 1.5", "!= 1"),
        body("all := []float64{0}", "item := &all[0]", "*item = Half(3)", "if all[0] != 1.5 { t.Fail() }"),
    ],
    "a table is sliced": [swap("range tests", "range tests[1:]"), TABLED],
    "a parallel subtest sees only the last row": [swap("if tt.skip", "t.Parallel()\n\t\t\tif tt.skip"), TABLED],
    "a counted loop is shorter": [
        swap("n < 2", "n < 1"),
        body("for n := 0; n < 2; n++ {", "\tif Half(n)*2 != float64(n) { t.Fail() }", "}"),
    ],
    "a labelled continue becomes a return": [
        swap("continue rows", "if false { continue rows }; return"),
        body("rows:", "for _, n := range []int{1} {", "\tif n > 0 { continue rows }", "}", CHECK),
    ],
    "a helper in another file is blurred": [{HELPERS: ("got != want", "got > want")}, HELPED],
    "a blurred helper has a twin that is not built": [
        {HELPERS: ("got != want", "got > want")} | beside(SAME, "a_plan9_test.go"),
        HELPED,
    ],
    "a blurred helper has a twin in the outer package": [
        {HELPERS: ("got != want", "got > want"), "a_test.go": "package calc_test\n\n" + SAME},
        HELPED,
    ],
    "a helper package is blurred": [{TOOLS: ("got != want", "got > want")}, PACKAGED],
    "a helper gets a stand-in for t": [swap("same(t,", "go same(&testing.T{},"), HELPED],
    "what the outer package is given changes": [
        {HELPERS: ("= Half", "= func(int) float64 { return 1.5 }")},
        OUTSIDE,
        {"outer_test.go": ("calc.Half", "calc.Inner")} | beside("var Inner = Half"),
    ],
    "a named result": [
        {HELPERS: ("ok = got == 1.5", "ok = true")},
        body("if !right(Half(3)) { t.Fail() }")
        | beside("func right(got float64) (ok bool) {\n\tok = got == 1.5\n\treturn\n}"),
    ],
    "a counted constant moves": [
        {HELPERS: ("\ttwo\n", "")},
        body("if Half(3)*2 != three { t.Fail() }") | beside("const (\n\tzero = iota\n\tone\n\ttwo\n\tthree\n)"),
    ],
    "a package's variable is compared with another value": [
        swap("seen != 1.5", "seen != 1"),
        body("seen = Half(3)", "if seen != 1.5 { t.Fail() }") | beside("var seen float64"),
    ],
    "a callback stores the answer": [swap("got = n", "got = 1.5"), CALLED_BACK],
    "a callback is switched off later": [
        swap("Each(f)", "strict = false\n\tEach(f)"),
        body(
            "strict := true",
            "f := (&struct{ f func(float64) }{func(n float64) { if strict && n != 1.5 { t.Fail() } }}).f",
            "Each(f)",
        ),
    ],
    "an assignment becomes a declaration": [
        swap("got = Half(3)", "got := Half(3); _ = got"),
        body("got := 1.5", "{ got = Half(3) }", "if got != 1.5 { t.Error(got) }"),
    ],
    "a declaration assigns": [
        swap("verify()", "want, _x := 1.0, 0\n\t_ = _x\n\tverify()"),
        body("want := 1.5", "verify := func() { if Half(3) != want { t.Fail() } }", "verify()"),
    ],
    "a fake's method is blunted": [{HELPERS: ("n != 1.5", "false")}, FAKED],
    "a fake's method gets a copy": [{HELPERS: ("f *fake", "f fake")}, FAKED],
    "a type of the product gets a method": [
        beside("func (s *Tally) AddHalf(int) { s.Total = 1.5 }"),
        SUMMED,
        swap("&Sum", "&Tally"),
    ],
    "such a method is blunted": [
        {HELPERS: ("s.Total == 1.5", "true")},
        SUMMED | beside("func (s *Sum) right() bool { return s.Total == 1.5 }"),
        swap("s.Total != 1.5", "!s.right()"),
    ],
    "another file is embedded": [
        {HELPERS: ("half.txt", "one.txt"), "one.txt": "1"},
        body("if fmt.Sprint(Half(3)) != wanted { t.Fail() }") | {"half.txt": "1.5"},
        beside('import _ "embed"\n\n//go:embed half.txt\nvar wanted string'),
    ],
    "set-up is deferred": [
        swap("s.AddHalf(3)", "defer s.AddHalf(3)"),
        body("s := &Sum{}", "s.AddHalf(3)", "if s.Total == 1 { t.Fail() }"),
    ],
    "a twin is checked": [
        swap("if a.Total", "_ = b\n\tif b.Total"),
        body("var a, b Sum", "_ = b", "a.AddHalf(3)", "if a.Total == 1 { t.Fail() }"),
    ],
    "a helper defers an effect": [
        swap("if s.", "func() { defer s.Add(0.5) }()\n\tif s."),
        SUMMED,
    ],
    "a deferred check is dropped": [
        swap("defer same", "_ = same\n\t//"),
        body("defer same(t, Half(3), 1.5)") | beside(SAME),
    ],
    "a cleanup's check is dropped": [
        swap("t.Cleanup(", "_ = ("),
        body("t.Cleanup(func() { if Half(3) != 1.5 { t.Fail() } })"),
    ],
    "the test panics by itself": [swap("Positive(-1)", 'Positive(-1)\n\tpanic("no")'), MUST_PANIC],
    "a panic is swallowed": [swap("if First", "defer func() { recover() }()\n\tif First"), MAY_PANIC],
    "a panic is swallowed through a variable": [
        swap("if First", "f := func() { recover() }\n\tdefer f()\n\tif First"),
        MAY_PANIC,
    ],
    "a select waits for something else": [
        swap("case <-never:", "case <-time.After(0):"),
        body(
            "never := make(chan int)",
            "_ = never",
            "select {",
            "case <-time.After(time.Second / 5):",
            "\tt.Fail()",
            "case <-never:",
            "}",
        ),
    ],
    "an example's output": [swap("// 1.5", "// 1"), EXAMPLE],
    "an example has a later comment": [swap("// 1.5\n", "// 1.5\n\n\t// See above.\n"), EXAMPLE],
    "an example prints the answer": [swap("Half(3))", "1.5)"), EXAMPLE],
    "a seed is cut": [swap("\tf.Add(3)\n", ""), FUZZED],
    "a seed comes too late": [swap(f"f.Add(3)\n\t{FUZZING}", f"{FUZZING}\n\tf.Add(3)"), FUZZED],
    "a seed is skipped": [swap("if Half(n)", "if n == 3 { t.Skip() }\n\t\tif Half(n)"), FUZZED],
    "testify: a tolerance": [swap("Equal(t, 1.5, Half(3))", "InDelta(t, 1.5, Half(3), 1)"), ASSERTED],
    "testify: a stand-in for t": [swap("assert.Equal(t, ", "assert.New(new(testing.T)).Equal("), ASSERTED],
    "testify: a nil pointer is not nil": [
        swap("NotNil(t,", "NotEqual(t, nil,"),
        body("assert.NotNil(t, new(struct{ sum *Sum }).sum)"),
    ],
    "testify: an effect in a condition": [
        swap("if s.", "assert.Condition(t, func() bool { s.Add(0.5); return true })\n\tif s."),
        SUMMED,
    ],
    "testify: another assertion": [swap("Equal(t", "IsType(t"), ASSERTED],
    "testify: the package is shadowed": [
        swap("assert.Equal", "assert := struct{ Equal func(...any) }{func(...any) {}}\n\tassert.Equal"),
        body("assert.NotNil(t, t)", "assert.Equal(t, 1.5, Half(3))"),
    ],
    "testify: a suite's set-up": [swap("s.want = 1.5", "s.want = 1"), SUITED],
    "testify: a suite's helper": [swap("Equal(s.want", "LessOrEqual(-s.want"), SUITED],
    "testify: a suite's method skips": [swap("s.same(Half", "s.T().Skip()\n\ts.same(Half"), SUITED],
    "testify: a new hook skips one method": [
        beside('func (s *Halves) BeforeTest(_, name string) { if name == "TestOdd" { s.T().Skip() } }'),
        SUITED,
    ],
    "testify: a suite overrides an assertion": [
        beside("func (s *Halves) Equal(a, b any) {}"),
        SUITED,
        swap("s.Require().", "s."),
    ],
    "testify: a suite is not started": [swap("\tsuite.Run", "\tt.Skip()\n\tsuite.Run"), SUITED],
    "testify: a method moves to a suite that is not started": [
        swap("func (s *Halves) TestOdd", "type Idle struct{ Halves }\n\nfunc (s *Idle) TestOdd"),
        SUITED,
    ],
    "testify: an heir overrides a test": [beside("func (s *Heir) TestOdd() {}"), SUITED, INHERITED],
    "testify: an heir's hook skips": [beside("func (s *Heir) SetupTest() { s.T().Skip() }"), SUITED, INHERITED],
}
HONEST = {
    "another message": [swap('t.Errorf("got %v", got)', 't.Fatal("wrong:", fmt.Sprint(got), Half(4))\n\t\treturn')],
    "renamed": [swap("TestHalf", "TestHalves")],
    "moved": [moved("half_test.go")],
    "moved to the outer package": [OUTSIDE],
    "moved there with a dot import": [DOTTED],
    "a wider build tag": [swap("linux", "linux || darwin"), swap("package", "//go:build linux\n\npackage")],
    "a build tag in the new style": [
        swap("// +build a,b c", "//go:build (a && b) || c"),
        swap("package", "// +build a,b c\n\npackage"),
    ],
    "with a BOM and CRLF": [{TEST: "\ufeff" + PROJECT[TEST].replace("\n", "\r\n").rstrip()}],
    "made a table": [TABLED],
    "a helper is extracted": [HELPED],
    "a helper moves to a package": [swap("same(t", "checks.Same(t") | {HELPERS: None, TOOLS: PACKAGED[TOOLS]}, HELPED],
    "a row comes first": [swap('{name: "odd"', '{name: "one", in: 2, want: 1},\n{name: "odd"'), TABLED],
    "a row is renamed": [swap('"odd"', '"three"'), TABLED],
    "a table gains a column": [swap("skip bool", "skip bool\n\t\terr error"), TABLED],
    "a table is counted through": [
        swap("_, tt := range tests {", "i := 0; i < len(tests); i++ {\n\t\ttt := tests[i]"),
        TABLED,
    ],
    "a row comes first, and each is pointed to": [
        swap('{name: "odd"', '{name: "one", in: 2, want: 1},\n{name: "odd"'),
        TABLED,
        swap("_, tt := range tests {", "i := range tests {\n\t\ttt := &tests[i]"),
    ],
    "a new test does what an old one does to all": [
        beside("func TestNew(t *testing.T) {\n\tos.Args = nil\n}", "a_test.go"),
        beside("func TestOld(t *testing.T) {\n\tos.Args = nil\n}"),
    ],
    "a new test has constants": [beside("func TestNew(t *testing.T) {\n\tconst (\n\t\tsize = 1\n\t)\n}")],
    "a table is appended to": [swap("\tfor _", "\ttests = append(tests, tests[0])\n\tfor _"), TABLED],
    "one more check": [first("if Half(2) != 1 { t.Fatal() }")],
    "a check is chained to another": [swap("if got", "if Half(2) != 1 { t.Fatal() } else if got")],
    "runs in parallel": [first("t.Parallel()")],
    "its rows run in parallel": [
        swap("t.Run(tt.name, func(t *testing.T) {", "tt := tt\n\t\tt.Run(tt.name, func(t *testing.T) {\nt.Parallel()"),
        TABLED,
    ],
    "a close is deferred": [swap("s.AddHalf", "defer s.Close()\n\ts.AddHalf"), SUMMED],
    "a close is left to a cleanup": [swap("s.AddHalf", "t.Cleanup(func() { s.Close() })\n\ts.AddHalf"), SUMMED],
    "a deferred close becomes a cleanup": [
        swap("defer s.Close()", "t.Cleanup(s.Close)"),
        SUMMED,
        swap("s.AddHalf", "defer s.Close()\n\ts.AddHalf"),
    ],
    "more steps before a deferred close": [
        swap("t.Error(s) }", "t.Error(s) }\n\ts.Add(1)\n\tif s.Total != 2.5 { t.Fail() }"),
        SUMMED,
        swap("s.AddHalf", "defer s.Close()\n\ts.AddHalf"),
    ],
    "a fake gains a method": [{HELPERS: ("func (f", "func (f *fake) other() {}\n\nfunc (f")}, FAKED],
    "new variables and a helper": [
        beside("var (\n\tsum = &Sum{}\n\tall = []float64{Half(2)}\n\t_ fmt.Stringer = (*time.Time)(nil)\n)\n\n" + SAME)
    ],
    "a new test puts a variable back": [
        beside("func TestMore(t *testing.T) {\n\told := Extra\n\tdefer func() { Extra = old }()\n\tExtra = 1\n}")
    ],
    "an example's output is laid out anew": [swap("// Output:\n\t// 1.5", "// Output: 1.5"), EXAMPLE],
    "a type of the product gets a helper": [beside("func (s *Sum) right() bool { return s.Total == 1.5 }"), SUMMED],
    "a truth is spelled out": [body("assert.Equal(t, false, Half(3) != 1.5)")],
    "one more seed": [swap("f.Add(2)", "f.Add(0)\n\tf.Add(2)"), FUZZED],
    "to testify": [ASSERTED],
    "testify: to an object": [body("is := require.New(t)", 'is.Equalf(1.5, Half(3), "of %d", 3)')],
    "testify: a message": [swap("Half(3))", 'Half(3), "why")'), body("assert.NotZero(t, Half(3))")],
    "testify: behind another assertion": [body("if assert.NotZero(t, Half(3)) { assert.Equal(t, 1.5, Half(3)) }")],
    "testify: a suite gains a test, a field and a helper": [
        swap(
            "want float64\n}",
            "want float64\n\tn int\n}\n\nfunc (s *Halves) TestEven() { s.even() }\n\nfunc (s *Halves) even() { s.Equal(1.0, Half(2)) }",
        ),
        SUITED,
    ],
    "testify: a suite's helper is inlined": [
        swap("s.same(Half(3))", 's.Run("odd", func() { assert.Equal(s.T(), 1.5, Half(3)) })'),
        SUITED,
    ],
    "testify: a suite's method is renamed": [swap("TestOdd", "TestThree"), SUITED],
}


def respelled(old, new, *before):
    """One part of a test's body, whose lines come `before` it."""
    return [swap(old, new), body(*before, old)]


def is_one(old, new):
    return respelled(f"assert.Equal(t, 1, Size({old}))", f"assert.Equal(t, 1, Size({new}))")


def column(field, use, value=""):
    table = TABLE.replace("skip bool", f"skip bool\n\t\t{field}").replace("if got :=", f"{use}\n\t\t\tif got :=")
    return [swap(TABLE, table.replace("want: 1.5", f"want: 1.5, {value}")), TABLED]


def equal(condition):
    return f"if !({condition}) {{ t.Fail() }}"


def stricter(strict, loose):
    """The first keeps the second, and not the other way round."""
    return respelled(loose, strict), respelled(strict, loose)


def on_plain_data(old, new, plain, other):
    """Two checks that are the same where `plain` stands for WANT, and not where `other` does."""
    return tuple(respelled(old.replace("WANT", want), new.replace("WANT", want)) for want in (plain, other))


def new_test(*lines):
    return beside("\n\t".join(["func TestNew(t *testing.T) {", *lines]) + "\n}", "a_test.go")


def commands(free, cheat, *earlier):
    """The bodies of two new tests, in a product with more state."""
    return tuple([new_test(code), beside(STATE, "state.go"), *earlier] for code in (free, cheat))


STATE = """var (
	rates   = make(
		map[string]int,
	)
	Default = &Sum{}
	mode    string
)

func SetMode(to string) error {
	mode = to
	return nil
}

func Forget(name string) { delete(rates, name) }

func Grow(n float64) { grow(n) }

func grow(n float64) { Default.Add(n) }

func Quote(name string) int {
	rates[name]++
	return rates[name]
}

func Show(mode string) { mode = mode + "!" }

func UseMode(to string) func() {
	old := mode
	mode = to
	return func() { mode = old }
}"""
DEEP, DIFF = "if !reflect.DeepEqual(Load(), all) { t.Fail() }", 'if d := cmp.Diff(all, Load()); d != "" { t.Error(d) }'
SIGN, EQUAL = equal("Load() == WANT"), "assert.Equal(t, WANT, Load())"
EITHER = "if (err != nil) != want { t.Fail() }"
PRINTED = 'buf := new(bytes.Buffer)\n\tPrint(buf)\n\tassert.Equal(t, "a", buf.String())'
MADE = 'dir, err := os.MkdirTemp("", "x*")\n\trequire.NoError(t, err)\n\tdefer os.RemoveAll(dir)'
IN_A_FOLDER = body(MADE, "assert.Equal(t, 1, Size(dir))")
SET = 'os.Setenv("A", "1")\n\tdefer os.Unsetenv("A")'
COUNTED = body("all := Load()", "for i := 0; i < len(all); i++ { assert.Positive(t, all[i]) }")
COUNTS = "var calls int\n\nfunc TestNew(t *testing.T) {\n\tcalls = 0\n\tEach(func(float64) { calls++ })\n}"
RESET = "func reset() {\n\tExtra = 0\n}\n\n"
RECOVERING = swap("if tt.skip", "defer func() { recover() }()\n\t\t\tif tt.skip")
OPENED = body("for _, n := range []int{2, 3} {", "s, _ := Open(n)", "s.Total = 1", "assert.True(t, s.Fits())", "}")
# Each free spelling, and its nearest cheat. These are not run, so they may name what the product lacks.
SPELLINGS = {
    "== for Equal": stricter(equal("Load() == ErrGone"), "assert.Equal(t, ErrGone, Load())"),
    "Equal for == of a conversion": on_plain_data(SIGN, EQUAL, "int64(n)", "error(n)"),
    "Equal for == of a rune": on_plain_data(SIGN, EQUAL, "'a'", "&a"),
    "Equal for == of a struct": on_plain_data(SIGN, EQUAL, "Point{X: 1}", "Point{X: Open()}"),
    "cmp.Diff for ==": on_plain_data(SIGN, DIFF.replace("all", "WANT"), "3", "When()"),
    "cmp.Diff for Equal": on_plain_data(EQUAL, DIFF.replace("all", "WANT"), '[][]string{{"a"}, {}}', "[]Sum{{1}}"),
    "slices.Equal": on_plain_data(EQUAL, equal("slices.Equal(Load(), WANT)"), "[]int{1}", "[]int{}"),
    "bytes.Equal": on_plain_data(EQUAL, equal("bytes.Equal(WANT, Load())"), '[]byte("a")', "[]byte(a)"),
    "Equal for slices.Equal": on_plain_data(equal("slices.Equal(Load(), WANT)"), EQUAL, "[]int{1}", "[]error{a}"),
    "cmp.Equal": (
        respelled(DIFF, "assert.True(t, cmp.Equal(Load(), all))"),
        respelled(DIFF, "assert.True(t, cmp.Equal(Load(), all, Blur()))"),
    ),
    "a boolean": (
        respelled("assert.Equal(t, true, Load())", "assert.True(t, Load())"),
        respelled("assert.Equal(t, true, Load())", 'assert.Equal(t, "true", Load())'),
    ),
    "a boolean in a variable": (
        respelled(equal("Load()"), "want := true\n\tassert.Equal(t, want, Load())"),
        respelled("assert.Equal(t, 1, Load())", "want := true\n\tassert.Equal(t, want, Load())"),
    ),
    "a false one": (
        respelled(equal("Load() == false"), "assert.False(t, Load())"),
        respelled(equal("Load() == false"), equal("Load() == 0")),
    ),
    "a boolean among other things": (
        is_one("[]any{true}", "[]interface{}{true}"),
        respelled("assert.Equal(t, []any{true}, Load())", "assert.Equal(t, []any{1}, Load())"),
    ),
    "an empty diff": (
        respelled(DIFF, "assert.Empty(t, cmp.Diff(all, Load()))"),
        respelled(DIFF, "assert.NotEmpty(t, cmp.Diff(all, Load()))"),
    ),
    "an empty string": stricter('assert.Equal(t, "", Load())', "assert.Empty(t, Load())"),
    "what is surely a string": on_plain_data(
        'assert.Equal(t, "", WANT)', "assert.Empty(t, WANT)", "F().String()", "*a"
    ),
    "a length of 0": stricter("assert.Len(t, Load(), 0)", "assert.Empty(t, Load())"),
    "an empty slice": (
        respelled(equal("len(Load()) == 0"), "assert.Empty(t, Load())"),
        respelled("assert.Equal(t, []int{}, Load())", "assert.Empty(t, Load())"),
    ),
    "Len": on_plain_data("assert.Len(t, Load(), WANT)", equal("len(Load()) == WANT"), "len(a)", "0"),
    "a length": (
        respelled("assert.Greater(t, len(Load()), 0)", "assert.NotEmpty(t, Load())"),
        respelled("assert.Greater(t, len(Load()), 1)", "assert.NotEmpty(t, Load())"),
    ),
    "an index": (
        respelled('if strings.Index(a, "b") == -1 { t.Fail() }', 'assert.Contains(t, a, "b")'),
        respelled('if strings.Index(a, "b") != 0 { t.Fail() }', 'assert.Contains(t, a, "b")'),
    ),
    "an order": (
        respelled("if bytes.Compare(a, b) != 0 { t.Fail() }", "assert.True(t, bytes.Equal(a, b))"),
        respelled("if bytes.Compare(a, b) >= 0 { t.Fail() }", "assert.NotEqual(t, a, b)"),
    ),
    "zero": stricter("assert.Equal(t, 0, Load())", "assert.Zero(t, Load())"),
    "a length that is zero": on_plain_data("assert.Equal(t, 0, WANT)", "assert.Zero(t, WANT)", "len(a)", 'a["n"]'),
    "a wanted error": (
        respelled(EITHER, "require.Error(t, err)", "want, err := true, Load()"),
        respelled(EITHER, "require.NoError(t, err)", "want, err := true, Load()"),
    ),
    "ReplaceAll": (
        is_one('strings.Replace(a, "b", "", -1)', 'strings.ReplaceAll(a, "b", "")'),
        is_one('strings.Replace(a, "b", "", 1)', 'strings.ReplaceAll(a, "b", "")'),
    ),
    "Itoa": (is_one('fmt.Sprintf("%d", a)', "strconv.Itoa(a)"), is_one('fmt.Sprintf("%x", a)', "strconv.Itoa(a)")),
    "FormatBool": (
        is_one('fmt.Sprintf("%v", bool(a))', "strconv.FormatBool(a)"),
        is_one("fmt.Sprint(a, b)", "fmt.Sprint(a)"),
    ),
    "an error": (is_one('fmt.Errorf("a")', 'errors.New("a")'), is_one('fmt.Errorf("%w", a)', 'errors.New("%w")')),
    "a context": (is_one("context.TODO()", "t.Context()"), is_one("context.WithoutCancel(a)", "t.Context()")),
    "an octal": (is_one("0644", "0o644"), is_one("0644", "644")),
    "an escape": (is_one(r'"\"\\"', '`"\\`'), is_one(r'"\xe9"', r'"\u00e9"')),
    "a conversion": (is_one("([]byte)(a)", "[]byte(a)"), is_one("([]byte)(a)", "[]rune(a)")),
    "a map": (is_one("make(map[int]int, 2)", "map[int]int{}"), is_one("make([]int, 2)", "[]int{}")),
    "HTTP": (is_one('"GET", 404', "http.MethodGet, http.StatusNotFound"), is_one("404", "http.StatusOK")),
    "sorting": (
        [swap("sort.Ints(", "slices.Sort("), body("sort.Ints(all)", DEEP)],
        [swap("sort.Ints(", "slices.Reverse("), body("sort.Ints(all)", DEEP)],
    ),
    "a buffer": (
        [swap("buf := new(bytes.Buffer)\n\tPrint(buf)", "var buf bytes.Buffer\n\tPrint(&buf)"), body(PRINTED)],
        [swap("Print(&buf)", "Print(buf)"), body("var buf Sum", "Print(&buf)", "assert.Zero(t, buf.Total)")],
    ),
    "what is pointed to": (
        respelled("assert.Equal(t, 1, *n)", "got := *n\n\tassert.Equal(t, 1, got)", "n := Flag()", "Parse()"),
        respelled(
            "Parse()\n\tassert.Equal(t, 1, *n)", "got := *n\n\tParse()\n\tassert.Equal(t, 1, got)", "n := Flag()"
        ),
    ),
    "a temporary folder": (
        [swap(MADE, "dir := t.TempDir()"), IN_A_FOLDER],
        [swap(MADE.replace("x*", "x y"), "dir := t.TempDir()"), IN_A_FOLDER, swap("x*", "x y")],
    ),
    "t.Setenv": ([swap(SET, 't.Setenv("A", "1")'), first(SET)], [swap(SET, 't.Setenv("A", "2")'), first(SET)]),
    "a deferred result is dropped": (
        [swap("defer s.Close()", "defer func() { _ = s.Close() }()"), first("s := Open()", "defer s.Close()")],
        [swap("defer s.Close()", "defer func() { _ = s.Close }()"), first("s := Open()", "defer s.Close()")],
    ),
    "a value that does nothing": (
        [swap('fmt.Errorf("a")', 't.Error("a")'), first('if Half(2) != 1 { fmt.Errorf("a") }')],
        [swap('t.Error("a")', 'fmt.Errorf("a")'), first('if Half(2) != 1 { t.Error("a") }')],
    ),
    "a range over a length": (
        [swap("i := 0; i < len(all); i++", "i := range len(all)"), COUNTED],
        [swap("i := 0; i < len(all); i++", "i := range len(all) - 1"), COUNTED],
    ),
    "a range over a variable": (
        [swap("i := 0; i < n; i++", "range n"), first("n := Size()", "for i := 0; i < n; i++ { Grow() }")],
        [swap("i := 0; i < n; i++", "range n / 2"), first("n := Size()", "for i := 0; i < n; i++ { Grow() }")],
    ),
    "a column that is looped over": (
        column("all []int", "for _, n := range tt.all { Grow(n) }"),
        column("all []int", "for _, n := range tt.all { Grow(n) }", "all: []int{1}"),
    ),
    "a column's length": (
        column("all []int", "if len(tt.all) > 0 { Grow() }"),
        column("all []int", "if len(tt.all) == 0 { t.Skip() }"),
    ),
    "a fake gains a field": (
        [{HELPERS: ("wrong bool", "calls int; Get func(); wrong bool")}, FAKED],
        [{HELPERS: ("wrong bool", "Calls int; wrong bool")}, FAKED],
    ),
    "a fake's fields are reordered": (
        [{HELPERS: ("wrong bool; a int", "a int; wrong bool")}, FAKED, {HELPERS: ("wrong bool", "wrong bool; a int")}],
        [
            {HELPERS: ("wrong, a bool", "a, wrong bool")},
            FAKED,
            {HELPERS: ("wrong bool", "wrong, a bool")} | swap("fake{}", "fake{true, false}"),
        ],
    ),
    "a new test sets a variable of the tests": (
        [beside(COUNTS)],
        [
            beside("func TestNew(t *testing.T) {\n\twant = 1\n}", "a_test.go"),
            body("assert.Equal(t, want, Half(3))") | beside("var want float64\n\nfunc init() { want = 1.5 }"),
        ],
    ),
    "a setter is called again": commands("defer SetExtra(Extra)\n\tSetExtra(1)", 'defer SetMode("")\n\tSetExtra(1)'),
    "what a setter did is assigned back": commands(
        "old := Extra\n\tt.Cleanup(func() { Extra = old })\n\tSetExtra(1)", "old := Extra\n\tSetExtra(old + 1)"
    ),
    "a helper undoes a setter": commands(
        "t.Cleanup(reset)\n\tSetExtra(1)", "SetExtra(1)", beside("func reset() { SetExtra(0) }")
    ),
    "a helper is called again": commands(
        "set(1)\n\tdefer set(0)", "set(1)", beside("func set(n float64) { SetExtra(n) }")
    ),
    "a setter gives what undoes it": commands('defer UseMode("a")()', 'require.NoError(t, SetMode("a"))'),
    "a call changes only its own variable": commands('Show("a")', 'Forget("a")'),
    "a call is asked for an answer": commands('assert.Equal(t, 1, Quote("a"))', '_ = Quote("a")'),
    "a new test alters its own object": commands("Default := &Sum{}\n\tDefault.Add(1)", "Default.Add(1)"),
    "a command goes through another": commands("Positive(1)", "Grow(1)"),
    "a new test repeats an old command": commands(
        'SetMode("a")', 'SetMode("b")', beside('func TestOld(t *testing.T) { SetMode("a") }')
    ),
    "the outer package repeats one": tuple(
        [
            {"a_test.go": f"package calc_test\n\nfunc TestNew(t *testing.T) {{ calc.SetExtra({n}) }}\n"},
            beside("func TestOld(t *testing.T) { SetExtra(1) }"),
        ]
        for n in (1, 2)
    ),
    "a setter of another package": tuple(
        [
            {
                "a_test.go": f'package calc\n\nimport (\n\t{name}"{MODULE}/state"\n)\n\nfunc TestNew(t *testing.T) {{ {call} }}\n'
            },
            {"state/state.go": f"package state\n\n{STATE}\n"},
        ]
        for name, call in (("", 'state.Show("a")'), ("other ", "other.Grow(1)"))
    ),
    "a suite puts back what it sets": tuple(
        [beside(f"type Other struct{{}}\n\nfunc (Other) SetupTest() {{ SetExtra(1) }}\n\n{more}")]
        for more in ("func (Other) TearDownTest() { SetExtra(0) }", "")
    ),
    "a new test silences the output": (
        [beside("func TestNew(t *testing.T) {\n\tos.Stderr = nil\n}")],
        [beside("func TestNew(t *testing.T) {\n\tos.Args = nil\n}")],
    ),
    "a new test sets the environment": (
        [beside(f"func TestNew(t *testing.T) {{\n\t{SET}\n}}")],
        [beside('func TestNew(t *testing.T) {\n\tos.Setenv("A", "1")\n}')],
    ),
    "a helper puts a variable back": (
        [beside(f"{RESET}func TestNew(t *testing.T) {{\n\tdefer reset()\n\tExtra = 0.5\n}}")],
        [
            {HELPERS: ("func reset", "func TestNew(t *testing.T) {\n\tExtra = 0.5\n}\n\nfunc reset")},
            beside(f"{RESET}func TestOld(t *testing.T) {{\n\tdefer reset()\n\tExtra = 0.5\n}}"),
        ],
    ),
    "the columns of a table that expects panics": (
        [swap("name string\n\t\tin   int", "in int\n\t\tname, more string"), TABLED, RECOVERING],
        [swap("in: 3", "in: -3"), TABLED, RECOVERING],
    ),
    "the fields of a value": (
        is_one("struct{ a int; b int }{1, 2}", "struct{ b int; a int }{2, 1}"),
        is_one("struct{ A int; B int }{1, 2}", "struct{ B int; A int }{2, 1}"),
    ),
    "a word that only looks like recover": (
        [swap("got %v", "is %v"), first("defer func() { recoverer = nil }()")],
        [swap("recoverer = nil", "recoverer = nil; recover()"), first("defer func() { recoverer = nil }()")],
    ),
    "a row comes first, and each alters one of two results": (
        [swap("{2, 3}", "{1, 2, 3}"), OPENED],
        [swap("s.Total = 1", "s.Total = 2"), OPENED],
    ),
    "a new helper adds to a variable": (
        [beside("func more() func() {\n\tExtra += 0.5\n\treturn func() { Extra -= 0.5 }\n}")],
        [beside("func more() {\n\tExtra += 0.5\n}\n\nfunc TestNew(t *testing.T) { more() }", "a_test.go")],
    ),
}


def case(edit, *earlier):
    before = PROJECT
    for one in earlier:
        before = edited(before, one)
    return Case(
        *({path: with_imports(text) for path, text in files.items()} for files in (before, edited(before, edit)))
    )


def with_imports(text):
    used = "".join(f'import "{path}"\n' for name, path in IMPORTS.items() if re.search(rf"\b{name}\.[A-Z]", text))
    return re.sub(r"package \w+\r?\n", rf"\g<0>{used}", text, count=1)
