"""What the runners, their assertions and the standard library do, as far as a test's meaning goes."""

from __future__ import annotations

from functools import cache

from freezegate.languages import model
from freezegate.languages.syntax.nodes import ACTS

CONTEXT = "t"  # the outside name of what a runner hands to a test
RUNNER = "runner"  # that of a runner's package
RUNS = "runs"  # `it.skip.runs()` stands for what registering a test with `it.skip` does
THAT = "that"  # `expect.that.not.toBe()(a, b)` stands for `expect(a).not.toBe(b)`
AWAITED = "awaited"  # the first word after that, if the assertion is awaited
SAME = "__same__"  # `===`
INCLUDES = "__includes__"  # `a.includes(b)`, which unlike `in` does not take two lists for one
CELLS = "__cells__"  # the arguments that a test gets from a row of `each`
OPTION = "__option__"  # what follows a test's function, which is harmless if it is a number
WRITTEN = "written"  # `Object.freeze.written` stands for `Object.freeze` of a list that is written in its call
VALUE = "__value__"  # its first argument

TESTS = {"it", "test", "specify", "fit", "xit", "xtest", "xspecify"}
SUITES = {"describe", "context", "suite", "fdescribe", "xdescribe", "xcontext"}
# In the order in which they run around a test, which stands at the empty name.
HOOKS = (("before", "beforeAll", "suiteSetup"), ("beforeEach",), ("",), ("afterEach",), ("after", "afterAll"))
HOOK_NAMES = {name for names in HOOKS for name in names if name}
SKIPS = {"skip", "todo", "fixme", "fail", "fails", "failing"}
WITH_ARGUMENTS = {"each", "for", "skipIf", "runIf"}
MANNERS = {"concurrent", "sequential", "serial", "parallel", "shuffle", "only"}

# The functions below are written in Python. These give conditions for them, which the expansion decides on the spot.


def _is_known_to_hold(condition: str) -> str:
    return f"{model.LEFT_OUT}(None if {condition} else None)"


def _is_constant(name: str) -> str:
    """Only a constant has a known text."""
    return f"{model.LEFT_OUT}(None if f'{{{name}}}' else None)"


def _is_a_list(name: str) -> str:
    """Only a written list can be added to."""
    return _is_known_to_hold(f"{name} + []")


def _is_a_record(name: str) -> str:
    """It has known entries, and a loop cannot run over it as it does over a list, frozen or not."""
    has_entries, has_items = (_is_known_to_hold(f"[0 for _ in {one}]") for one in (f"{model.PAIRS}({name})", name))
    return f"{has_entries} and not {has_items} and not {_is_a_list(name)}"


def _either(of_a_constant: str, otherwise: str) -> str:
    return f"(got, want, *why):\n    if {_is_constant('want')}: assert {of_a_constant}\n    else: assert {otherwise}"


CALLS = "got.mock.calls.length"
# Each claim, with the matchers that make it: Jest's, chai's, and those of `assert`. No test can write bytes.
CLAIMS = {
    _either("got == want", "got is want"): "toBe() equal() equals() eq() assert.strictEqual",
    _either("got != want", "got is not want"): "not.toBe() not.equal() not.eq() assert.notStrictEqual",
    "(got, want, *why): assert got == want": "toEqual()",
    "(got, want, *why): assert got != want": "not.toEqual()",
    _either("got == want", "got == want and matches('strictly', got, want)"): (
        "toStrictEqual() eql() deep.equal() deep.equals() deep.eq() assert.deepStrictEqual chai.assert.deepEqual"
    ),
    "(got, want, *why): assert got in (want, b'or loosely equal')": "assert.equal",
    "(got, want, *why): assert got in (want, b'or loosely alike')": "assert.deepEqual",
    f"""(got, want):
    if {_is_a_record("want")}:
        for key, value in {model.PAIRS}(want):
            if {_is_constant("value")}: assert getattr(got, key) == value
            else: assert matches('is like', getattr(got, key), value)
    else: assert matches('toMatchObject()', got, want)""": "toMatchObject()",
    "(got, *why): assert got": "toBeTruthy() not.toBeFalsy() ok assert.ok assert.isOk",
    "(got, *why): assert not got and got != []": "toBeFalsy() not.toBeTruthy() not.ok assert.isNotOk",
    "(got, bound, *why): assert got > bound": "toBeGreaterThan() above() gt() greaterThan() assert.isAbove",
    "(got, bound, *why): assert got >= bound": "toBeGreaterThanOrEqual() least() gte() assert.isAtLeast",
    "(got, bound, *why): assert got < bound": "toBeLessThan() below() lt() lessThan() assert.isBelow",
    "(got, bound, *why): assert got <= bound": "toBeLessThanOrEqual() most() lte() assert.isAtMost",
    "(got, want, *why): assert got.length == want": "toHaveLength() length() lengthOf() assert.lengthOf",
    "(got, part): assert part in got": "toContain() include() includes() contain() contains()",
    "(got, part): assert part not in got": "not.toContain() not.include() not.contain()",
    "(got, kind): assert typeOf(got) == kind": "toBeTypeOf()",
    "(got, kind, *why): assert isInstance(got, kind)": "toBeInstanceOf() instanceOf() assert.instanceOf",
    f"(got, want, digits=2): assert got == {model.NEAR}(want, 0, 0.5 * 10 ** -digits)": "toBeCloseTo()",
    f"(got, want, delta, *why): assert got == {model.NEAR}(want, 0, delta)": "closeTo() approximately() assert.closeTo",
    f"(got): assert {CALLS} > 0": "toHaveBeenCalled()",
    f"(got): assert {CALLS} == 0": "not.toHaveBeenCalled()",
    f"(got): assert {CALLS} == 1": "toHaveBeenCalledOnce()",
    f"(got, times): assert {CALLS} == times": "toHaveBeenCalledTimes()",
    f"(got, *given): assert matches('called with', got, *given) and {CALLS} > 0": "toHaveBeenCalledWith()",
    "(got, *error):\n    assert matches('throws', got)\n    if error: assert matches('throws', got, *error)": (
        "toThrow() throw() throws()"
    ),
    "(got, *error):\n    assert matches('throws', got)\n    if error: assert matches('throws as', got, *error)": (
        "assert.throws"  # whose second argument, if it is a string, is only a message
    ),
    "(*why): assert False": "assert.fail expect.fail expect.unreachable",
    "(number):\n    if number: assert t.assertions >= number\n    else: assert t.assertions == 0": (
        "expect.assertions t.plan"
    ),
}
MATCHERS = {name: claim for claim, names in CLAIMS.items() for name in names.split()}
IDLE = ("this.timeout", "this.slow", "jest.setTimeout", "test.setTimeout", "test.slow", "t.diagnostic")
FUNCTIONS = {
    **{name: claim for name, claim in MATCHERS.items() if name.startswith(("expect.", "t."))},
    **dict.fromkeys(IDLE, "(*given): pass"),
    **dict.fromkeys((VALUE, "vi.mocked", "jest.mocked", f"test.step.{RUNS}"), "(value, *how): return value"),
    **dict.fromkeys(("process.exit", "this.skip", "this.test.skip", "pending"), f"(*why): {model.SKIP}()"),
    **dict.fromkeys(("test.extend", "it.extend"), f"(fixtures):\n    {ACTS}(fixtures)\n    return test"),
    f"Object.freeze.{WRITTEN}": f"(rows): return {model.VALUES}(rows)",  # no list, but a loop sees through it
    "Object.entries": f"(table): return {model.PAIRS}(table)",
    "Object.keys": f"(table): return [key for key, _ in {model.PAIRS}(table)]",
    "Object.values": f"(table): return [value for _, value in {model.PAIRS}(table)]",
    SAME: f"""(one, other):
    if {_is_constant("one")} or {_is_constant("other")}: return one == other
    return matches('===', one, other)""",
    INCLUDES: f"(whole, part): return matches('includes', whole, part) if {_is_a_list('part')} else part in whole",
    CELLS: f"(row): return row if {_is_a_list('row')} else (row, {', '.join(f'row[{at}]' for at in range(1, 12))})",
    OPTION: f"(value):\n    if not {_is_constant('value')}: {ACTS}(value)",
}
EXPECTS = ("expect", "should", "expect.soft", "expect.poll")
STRICT = {"equal": "strictEqual", "notEqual": "notStrictEqual", "deepEqual": "deepStrictEqual"}  # in `assert.strict`
# How the names start of those of Jest's matchers that are over when they return. Any other may have to be awaited.
AT_ONCE = (
    *("toBe(", "toEqual", "toStrictEqual", "toContain(", "toContainEqual(", "toThrow", "toMatch(", "toMatchObject("),
    *("toMatchSnapshot(", "toMatchInlineSnapshot(", "toHaveBeen", "toHaveProperty", "toHaveLength", "toHaveReturned"),
    *("toHaveLastReturned", "toHaveNthReturned", "toBeTruthy", "toBeFalsy", "toBeInstanceOf", "toBeTypeOf", "toBeNaN"),
    *("toBeGreater", "toBeLess", "toBeClose", "toBeInTheDocument"),
)
# And of the words that make any assertion wait.
WAITING = ("resolves", "reject", "eventually", "fulfilled", "become", "doesNotReject", "isRejected", "isFulfilled")

PURE = {
    *("matches", "typeOf", "isInstance", "rejection"),  # which are ours
    *("Object", "String", "Number", "Boolean", "BigInt", "RegExp", "Error", "TypeError", "RangeError", "SyntaxError"),
    *("parseInt", "parseFloat", "isNaN", "Array.isArray", "encodeURI", "decodeURI", "encodeURIComponent"),
    *("decodeURIComponent", "Object.freeze"),
}
PRINTS = ("console.log", "console.debug", "console.info")
# These go by the last part of a name.
PATCHES = {
    *(ACTS, "eval", "chdir", "exit", "mock", "Mock", "doMock", "unmock", "doUnmock", "spyOn", "stub", "stubEnv"),
    *("stubGlobal", "replaceProperty", "defineProperty", "defineProperties", "setPrototypeOf", "setSystemTime"),
    *("useFakeTimers", "useRealTimers", "restoreAllMocks", "resetAllMocks", "clearAllMocks"),
}
TAKES = {"pop", "shift", "splice", "assign", "next"}
ALTERS = {"push", "unshift", "sort", "reverse", "fill", "add", "clear", "append", "use"}


@cache
def function(name: str) -> str | None:
    """The text of a Python function after its name."""
    name = name.removeprefix(f"{RUNNER}.")
    is_chai = name.startswith("chai.")
    plain = name.removeprefix("chai." if is_chai else f"{CONTEXT}.")
    expect, _, matcher = plain.partition(f".{THAT}.")
    if matcher and expect in EXPECTS:
        return _matcher(matcher, polls=expect.endswith(".poll"))
    *owners, last = words = plain.split(".")
    if words[0] == "assert":
        return _assertion(words[1:], is_chai=is_chai)
    if last == RUNS and owners and {*owners} <= TESTS | SUITES | HOOK_NAMES | SKIPS | MANNERS | WITH_ARGUMENTS:
        is_skipped = any(word in SKIPS or word.startswith("x") for word in owners)
        return f"(): {model.SKIP}()" if is_skipped else "(): pass"
    if last in SKIPS and name in (f"{CONTEXT}.{last}", f"test.{last}"):
        return f"(*given):\n    if matches('{last}', *given): {model.SKIP}()"
    return FUNCTIONS.get(name)


def _matcher(written: str, *, polls: bool) -> str:
    """One that takes time is a check when it is made, and another when it is awaited."""
    name = written.removeprefix(f"{AWAITED}.")
    if not polls and _is_over_at_once(name):
        return MATCHERS.get(name) or f"(got, *given): assert matches({name!r}, got, *given)"
    started = f"assertSoon({('poll.' if polls else '') + name!r}, got, *given)"
    return f"(got, *given):\n    {started if name != written else 'pass'}\n    return {started}"


def _is_over_at_once(matcher: str) -> bool:
    if any(word.startswith(WAITING) for word in matcher.split(".")):
        return False
    matcher = matcher.removeprefix("not.")
    return matcher.startswith(AT_ONCE) or not _has_the_verb(matcher, "to")  # which chai's do not


def _assertion(words: list[str], *, is_chai: bool) -> str:
    """`words` follow `assert`."""
    strict = "strict." if words[:1] == ["strict"] else ""
    name = ".".join(words[1:] if strict else words) or "ok"
    name = STRICT.get(name, name) if strict else name
    if known := (is_chai and MATCHERS.get(f"chai.assert.{name}")) or MATCHERS.get(f"assert.{name}"):
        return known
    if name.startswith(WAITING):
        return f"(*given): return assertSoon({name!r}, *given)"
    return f"(*given): return assertThat({strict + name!r}, *given)"


@cache
def nature(name: str) -> str:
    owner, _, word = name.rpartition(".")
    if f".{THAT}." in name:
        return model.ASSERTS
    if name in PURE or _is_a_pure_method(owner, word):
        return model.PURE
    if name in PRINTS:
        return model.PRINTS
    if word in PATCHES or name.endswith("mock.method") or (word.startswith(("advance", "run")) and "Timer" in word):
        return model.PATCHES
    if word in ("expect", "assert") or _has_the_verb(word, "expect", "assert") or word.endswith("TypeOf"):
        return model.ASSERTS
    if word == "fn" or _has_the_verb(word, "", "create", "make"):
        return model.MAKES
    if word in TAKES:
        return model.TAKES
    return model.ALTERS if word in ALTERS or word.startswith("write") or _has_the_verb(word, "set", "mock") else ""


def _is_a_pure_method(owner: str, word: str) -> bool:
    if owner in ("expect", "expect.not"):
        return word in ("any", "anything", "closeTo") or word.endswith(("Containing", "Matching"))
    if owner in ("Number", "Object"):
        return word.startswith("is")
    return owner in ("JSON", "Math", "path") and word != "random"


def _has_the_verb(word: str, *verbs: str) -> bool:
    """As `setName` has `set`, and `settle` has not."""
    return any(word.startswith(verb) and word[len(verb) :][:1].isupper() for verb in verbs)
