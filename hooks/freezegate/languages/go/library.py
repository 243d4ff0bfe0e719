"""What `testing`, testify and the standard library do, as far as a test's meaning goes.

A function is given as the text of a Python one after its name. If it calls itself, that call stays as it is written.
"""

from __future__ import annotations

from functools import cache

from freezegate.languages import model
from freezegate.languages.syntax.nodes import WORDS

T = "t"  # the outside name of the *testing.T that the runner hands to a test
SUITE = "self"  # and of the methods that a suite has from testify
FAILS = ("Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow")
SKIPS = ("Skip", "Skipf", "SkipNow")
IDLE = ("Helper", "Parallel", "Log", "Logf")
DEFERRED = "deferred"  # such a call is kept as a check is, and is no set-up for the checks after it
HOOKS = ("SetupSuite", "SetupTest", "BeforeTest", "AfterTest", "TearDownTest", "TearDownSuite")
SUBTEST_HOOKS = ("SetupSubTest", "TearDownSubTest")

TRUE, FALSE = WORDS["true"].label, WORDS["false"].label  # Python's own would equal 1 and 0
CONSTANTS = {"true": TRUE, "false": FALSE, "nil": None}
NUMBERS = "int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr byte rune float32 float64"
ZEROS = {"string": "", "bool": FALSE, "error": None, "any": None, **dict.fromkeys(NUMBERS.split(), 0)}
PURE_BUILT_IN = {*ZEROS, "len", "cap", "min", "max", "append"}
BUILT_IN = {*PURE_BUILT_IN, "make", "new", "copy", "delete", "clear", "close", "panic", "recover", "print", "println"}

PACKAGES = {
    "github.com/stretchr/testify/assert": "assert",
    "github.com/stretchr/testify/require": "assert",  # it differs only in what happens after a failure
    "github.com/google/go-cmp/cmp": "cmp",
}
SYNONYMS = {
    "io/ioutil.ReadFile": "os.ReadFile",
    "io/ioutil.WriteFile": "os.WriteFile",
    "io/ioutil.TempFile": "os.CreateTemp",
    "io/ioutil.TempDir": "os.MkdirTemp",
    "io/ioutil.ReadAll": "io.ReadAll",
    "io/ioutil.Discard": "io.Discard",
    "io/ioutil.NopCloser": "io.NopCloser",
    "sort.Strings": "slices.Sort",
    "sort.Ints": "slices.Sort",
    "context.TODO": "context.Background",
    "errors.New": "fmt.Errorf",
    **dict.fromkeys(("bytes.Equal", "maps.Equal"), "slices.Equal"),
}

IS_NIL = model.LEFT_OUT  # whether a value is written as `nil`, which is told without a run
# Go's `==` is the model's `is`, and `reflect.DeepEqual` its `==`. Other kinds of equality compare views of their sides.
BY_ITEMS = "go.items"  # to `slices.Equal`, nil is empty
BY_METHODS = "cmp.view"  # `cmp.Equal` asks each `Equal` method
VIEWS = (BY_ITEMS, BY_METHODS)

# testify's assertions: the parameters after `t`, and what must hold.
ASSERTIONS = {
    **dict.fromkeys(("Equal", "Exactly"), ("want, got", "go.equal(got, want)")),
    "NotEqual": (  # to this one, a nil pointer is not nil
        "want, got",
        f"testify.NotEqual(want, got) if {IS_NIL}(want) or {IS_NIL}(got) else not go.equal(got, want)",
    ),
    "True": ("got", "got"),
    "False": ("got", "not got"),
    **dict.fromkeys(("Nil", "NoError"), ("got", "got == None")),
    **dict.fromkeys(("NotNil", "Error"), ("got", "got != None")),
    "Len": ("got, want", "len(got) is want"),
    "Empty": ("got", "go.is_empty(got)"),
    "NotEmpty": ("got", "not go.is_empty(got)"),
    "Zero": ("got", "got in (0, None)"),
    "Greater": ("got, bound", "got > bound"),
    "GreaterOrEqual": ("got, bound", "got >= bound"),
    "Less": ("got, bound", "got < bound"),
    "LessOrEqual": ("got, bound", "got <= bound"),
    "Positive": ("got", "got > 0"),
    "Negative": ("got", "got < 0"),
    "Contains": ("got, part", "part in got"),
    "NotContains": ("got, part", "part not in got"),
    "ErrorIs": ("got, want", "errors.Is(got, want)"),
    "NotErrorIs": ("got, want", "not errors.Is(got, want)"),
    "ErrorAs": ("got, want", "got != None and errors.As(got, want)"),
    "EqualError": ("got, want", "got != None and go.equal(got.Error(), want)"),
    "ErrorContains": ("got, part", "got != None and part in got.Error()"),
    "InDelta": ("want, got, delta", f"got == {model.NEAR}(want, 0, delta)"),
    "Condition": ("holds", "holds()"),
    "Eventually": ("holds, wait, tick", "testify.Eventually(holds, holds(), wait)"),
    "Never": ("holds, wait, tick", "testify.Never(holds, holds(), wait, tick)"),
    "NotPanics": ("run", "(run(), True)[1]"),
    **dict.fromkeys(("Fail", "FailNow"), ("message", "False")),
}
# The others are known only by the values that come before the message.
OTHER_ASSERTIONS = {
    "a": "NotZero Panics FileExists NoFileExists DirExists NoDirExists IsIncreasing IsDecreasing",
    "a, b": """EqualValues NotEqualValues EqualExportedValues Same NotSame IsType Implements ElementsMatch Subset
        NotSubset Regexp NotRegexp JSONEq YAMLEq PanicsWithValue PanicsWithError""",
    "a, b, c": "InEpsilon InDeltaSlice WithinDuration WithinRange EventuallyWithT",
}
ASSERTERS = {"assert": "t, ", f"{T}.asserts": "", SUITE: ""}  # what each takes before an assertion's own parameters
# Once the real `t` has failed, it does not matter how its test goes on. So an assertion may as well give True.
ASSERTION = """({0}, *why):
    holds = {1}
    if not holds: t.Fail()
    return t.is_real() or holds"""

FUNCTIONS = {
    # `testing`
    **dict.fromkeys((f"{T}.{name}" for name in FAILS), "(*why): assert False"),
    **dict.fromkeys((f"{T}.{name}" for name in SKIPS), f"(*why): {model.SKIP}()"),
    **dict.fromkeys((f"{T}.{name}" for name in IDLE), "(*what): pass"),
    f"{T}.failing": "(rest): assert False, rest()",
    f"{T}.later": f"(function): {DEFERRED}(function)",
    f"{T}.is_real": "(): return True",
    f"{T}.Context": "(): return context.Background()",
    f"{T}.Setenv": f"""(key, value):
    os.Setenv(key, value)
    def undo(): os.Unsetenv(key)
    {DEFERRED}(undo)""",
    f"{T}.TempDir": f"""():
    folder = os.NewFolder()
    def undo(): os.RemoveAll(folder)
    {DEFERRED}(undo)
    return folder""",
    # testify
    "assert.New": "(t): return t.asserts",
    f"{SUITE}.T": f"(): return {T}",
    **dict.fromkeys((f"{SUITE}.Assert", f"{SUITE}.Require"), f"(): return {T}.asserts"),
    **dict.fromkeys((f"{SUITE}.{name}" for name in (*HOOKS, *SUBTEST_HOOKS)), "(*names): pass"),
    # Equality. To be "" is to be empty, and for a diff that is for its two sides to be equal.
    "go.is_written": f"(it): return {IS_NIL}({{it: None}}[it])",  # as a constant
    "go.same": "(a, b): return go.equal(a, b) if go.is_written(a) or go.is_written(b) else a is b",
    "go.equal": f"""(a, b):
    blanks = {{"": None}}
    return go.is_blank(a) if {IS_NIL}(blanks[b]) else go.is_blank(b) if {IS_NIL}(blanks[a]) else a == b""",
    "go.is_blank": f"(it): return it.is_blank if {IS_NIL}(it.of_cmp) else len(it) is 0",
    "go.is_empty": f"(it): return it.is_blank if {IS_NIL}(it.of_cmp) else len(it) == 0",
    "go.agree": "(condition, want): return condition if want else not condition",
    "reflect.DeepEqual": "(a, b): return go.equal(a, b)",
    "slices.Equal": f"(a, b): return {BY_ITEMS}(a) == {BY_ITEMS}(b)",
    "cmp.Equal": f"""(a, b, *options):
    if options: return cmp.Equal(a, b, *options)
    return go.equal(a, b) if go.is_written(a) or go.is_written(b) else {BY_METHODS}(a) == {BY_METHODS}(b)""",
    "cmp.Diff": f"""(a, b, *options):
    return cmp.Diff(a, b, *options) if options else {model.RECORD}(of_cmp=None, is_blank=cmp.Equal(a, b))""",
    # The language
    "len": f"(it): return 0 if {IS_NIL}(it) else len(it)",
    "bool": "(condition): return condition",
    "go.rows": f"(table): return () if {IS_NIL}(table) else table",
    "go.address_of_item": f"(table, key): return table[key] if {IS_NIL}(table[key]._) else +(table, key)",
    "recover": f"():\n    if panics: {model.SKIP}()\n    return recovered()",
    # The standard library
    "strings.Contains": "(whole, part): return part in whole",
    "strings.ReplaceAll": "(whole, old, new): return strings.Replace(whole, old, new, -1)",
    "strconv.Itoa": "(number): return fmt.Sprintf('%d', number)",
    **dict.fromkeys(("strconv.FormatBool", "fmt.Sprint"), "(value): return fmt.Sprintf('%v', value)"),
    "math.Abs": "(number): return abs(number)",
    "os.Setenv": "(key, value): os.Setenv(key, value)",  # its error is no check of the product
    **dict.fromkeys(("runtime.Goexit", "syscall.Exit"), f"(*code): {model.SKIP}()"),
}

PURE_PACKAGES = ("strings", "bytes", "math", "strconv", "unicode", "unicode/utf8", "path", "testify")
NATURES = {
    model.PURE: f"""abs range fmt.Errorf fmt.Sprint fmt.Sprintf fmt.Sprintln errors.Is errors.Unwrap errors.Join
        testing.Short testing.Verbose t.Name cmp.Diff cmp.Equal time.Date time.Unix time.Duration reflect.TypeOf
        regexp.MustCompile context.Background .Error .String path/filepath.Join path/filepath.Base path/filepath.Dir
        path/filepath.FromSlash path/filepath.ToSlash {BY_ITEMS} {BY_METHODS}""",
    model.ASSERTS: f"{DEFERRED} {T}.Add .AssertExpectations .AssertCalled .AssertNotCalled .AssertNumberOfCalls",
    model.PATCHES: "t.Chdir os.Setenv os.Unsetenv os.Chdir os.Exit recovered",
    model.PRINTS: "fmt.Print fmt.Printf fmt.Println print println",
    model.TAKES: "copy delete clear close send receive errors.As",
    model.MAKES: "make flag.Bool flag.Int flag.String flag.Duration",
    model.ALTERS: ".Store .Update .Save .Apply .Init .Configure .Start .Stop .Flush",
}
ALTERING = ("Add", "Append", "Clear", "Delete", "Insert", "Push", "Put", "Remove", "Reset")
ALTERING_PREFIXES = ("Write", "Set", "Register", "Enable", "Disable")


def function(name: str) -> str | None:
    owner, _, word = name.rpartition(".")
    if name in FUNCTIONS or owner not in ASSERTERS:
        return FUNCTIONS.get(name)
    word = word.removesuffix("f")  # Equalf
    if word in ASSERTIONS:
        given, claim = ASSERTIONS[word]
        return ASSERTION.format(ASSERTERS[owner] + given, claim)
    for given, names in OTHER_ASSERTIONS.items():
        if word in names.split():
            return ASSERTION.format(ASSERTERS[owner] + given, f"testify.{word}({given})")
    return None


def usual_name(origin: str, name: str) -> str:
    dotted = f"{PACKAGES.get(origin, origin)}.{name}"
    return SYNONYMS.get(dotted, dotted)


@cache
def nature(name: str) -> str:
    """A method of an unknown type goes by a dot and its name."""
    owner, dot, word = name.rpartition(".")
    if name in PURE_BUILT_IN or (owner in PURE_PACKAGES and not word.startswith("New")):
        return model.PURE
    for found, names in NATURES.items():
        if name in names.split():
            return found
    if owner in ("assert", f"{T}.asserts"):
        return model.ASSERTS
    if name.startswith(("sort.", "slices.Sort", "fmt.Fprint")) or (dot and word == "Unmarshal"):
        return model.TAKES
    if word == "new" or word.startswith(("New", "Must")):
        return model.MAKES
    return model.ALTERS if word in ALTERING or word.startswith(ALTERING_PREFIXES) else ""


def is_sought(method: str) -> bool:
    """Whether other code looks for a method of this name, so that to add one changes what a type does."""
    names = "Is As Equal Unwrap Error String GoString Format WriteTo ReadFrom Close SetT SetS"
    return method in names.split() or method.startswith(("Marshal", "Unmarshal"))
