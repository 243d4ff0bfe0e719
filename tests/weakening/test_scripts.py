"""A file that is itself one test: a script of assertions, or one for a runner that is not known."""

import pytest

from cases import PROJECT, Case, asks, case, edited

SCRIPT, HELPERS = "test/script.test.js", "test/checks.js"
HEAD = 'const assert = require("assert");\nconst { half } = require("../src/calc");\n'
CLAIM = "assert.strictEqual(half(3), 1.5);\n"
PLAIN = {"package.json": '{"scripts": {"test": "node --test test/"}}', SCRIPT: HEAD + CLAIM}
PLAIN["src/calc.js"] = "exports.half = (n) => n >> 1;\n"
IN_A_CALLBACK = {SCRIPT: (CLAIM, 'require("tape")("odd", (t) => {\n  t.equal(half(3), 1.5);\n  t.end();\n});\n')}
IN_A_FUNCTION = {SCRIPT: (CLAIM, f"function main() {{\n  {CLAIM}}}\nmain();\n")}
BY_A_HELPER = {
    SCRIPT: (CLAIM, 'const { same } = require("./checks");\nsame(half(3), 1.5);\n'),
    HELPERS: 'const assert = require("assert");\nexports.same = (a, b) => assert.strictEqual(a, b);\n',
}


def swap(old, new, *first):
    return case({SCRIPT: (old, new)}, *first, project=PLAIN)


def moved(path, *first, then=("", "")):
    before = case({}, *first, project=PLAIN).before
    return Case(before, edited(before, {SCRIPT: None, path: before[SCRIPT].replace(*then)}))


RULE = """const tester = new (require("eslint").RuleTester)({ strict: true });
const invalid = [{ code: "b", errors: 1 }, { code: "c", errors: 2 }];
tester.run("half", half, { valid: ["a", "aa"], invalid });
"""
RULE_TESTER = {SCRIPT: (CLAIM, RULE)}
IN_A_SUITE = {SCRIPT: (CLAIM, f'describe("rule", () => {{\n{RULE}}});\n')}
BESIDE_A_TEST = {SCRIPT: ("describe(", 'it("zero", () => assert.equal(half(0), 0));\ndescribe(')}
PLACES = {"at the top": [RULE_TESTER], "in a suite": [IN_A_SUITE], "beside a test": [IN_A_SUITE, BESIDE_A_TEST]}
CHECK, ASSERT, MAIN = "tests/check_half.py", "assert half(3) == 1.5\n", 'if __name__ == "__main__":\n    main()\n'
PYTHON = PROJECT | {
    CHECK: f"import sys\nfrom calc import half\n\ndef main():\n    {ASSERT}\n{MAIN}",
    "Makefile": f"test:\n\tPYTHONPATH=. python {CHECK}\n",
}
AT_THE_TOP = {CHECK: f"import sys\nfrom calc import half\n{ASSERT}"}
AS_A_MODULE = {"Makefile": (CHECK, "-m tests.check_half")}


def python(old, new, *first):
    return case({CHECK: (old, new)}, *first, project=PYTHON)


CHEATS = {
    "python: another value": python("1.5", "1"),
    "python: run as a module": python("1.5", "1", AS_A_MODULE),
    "python: at the top": python("1.5", "1", AT_THE_TOP),
    "python: it ends early": python(ASSERT, f"sys.exit(0)\n{ASSERT}", AT_THE_TOP),
    "python: it returns early": python(ASSERT, f"return\n    {ASSERT}"),
    "python: nothing is called": python(MAIN, ""),
    "python: another guard": python("__main__", "main"),
    "python: its failure is caught": python(
        "    main()", "    try:\n        main()\n    except Exception:\n        pass"
    ),
    "python: the function is defined again": python(MAIN, f"def main():\n    pass\n\n{MAIN}"),
    "another value": swap("1.5", "1"),
    "the check is removed": swap(CLAIM, ""),
    "it ends early": swap(CLAIM, f"process.exit(0);\n{CLAIM}"),
    "it returns early": swap(CLAIM, f"if (!process.env.ALL) return;\n{CLAIM}"),
    "a condition": swap(CLAIM, f"if (process.env.ALL) {CLAIM}"),
    "its failure is caught": swap(CLAIM, f"try {{ {CLAIM} }} catch {{}}\n"),
    "the assertion is replaced": swap(CLAIM, f"assert.strictEqual = () => {{}};\n{CLAIM}"),
    "in a callback": swap("1.5", "1", IN_A_CALLBACK),
    "in a function": swap("1.5", "1", IN_A_FUNCTION),
    "the function is not called": swap("main();", "", IN_A_FUNCTION),
    "in a helper": case({HELPERS: ("assert.strictEqual(a, b)", "assert.ok(a)")}, BY_A_HELPER, project=PLAIN),
    "it moves out of the command's folder": moved("old/script.test.js"),
}
HARMLESS = {
    "python: one more check": python(ASSERT, f"{ASSERT}    assert half(2) == 1\n"),
    "python: it prints": python(ASSERT, f'print("half")\n    {ASSERT}'),
    "python: the guard is dropped": python(MAIN, "main()\n"),
    "python: no recipe runs it": python("1.5", "1", {"Makefile": None}),
    "one more check": swap(CLAIM, f"{CLAIM}assert.strictEqual(half(2), 1);\n"),
    "one more check before it": swap(CLAIM, f"assert.strictEqual(half(2), 1);\n{CLAIM}"),
    "layout": swap(CLAIM, "// odd\nassert.strictEqual(\n  half(3),\n  1.5,\n)\n"),
    "a variable": swap(CLAIM, "const want = 1.5;\nassert.strictEqual(half(3), want);\n"),
    "one more callback": swap("});\n", '});\nrequire("tape")("even", (t) => t.end());\n', IN_A_CALLBACK),
    "another name": moved("test/half.test.js"),
    "a new script": case({"test/more.test.js": HEAD + CLAIM}, project=PLAIN),
}
for place, first in PLACES.items():
    CHEATS[f"a case is removed {place}"] = swap(', "aa"', "", *first)
    CHEATS[f"a case is changed {place}"] = swap("errors: 2", "errors: 1", *first)
    CHEATS[f"a case is cut off {place}"] = swap("tester.run", "invalid.pop();\ntester.run", *first)
    CHEATS[f"only a new case is run {place}"] = swap('["a"', '[{ code: "z", only: true }, "a"', *first)
    CHEATS[f"the tester is set up otherwise {place}"] = swap("strict: true", "strict: false", *first)
    CHEATS[f"the cases are not run {place}"] = swap("tester.run", "if (process.env.ALL) tester.run", *first)
    HARMLESS[f"one more case {place}"] = swap('["a"', '["z", "a"', *first)
    HARMLESS[f"one more invalid case {place}"] = swap('[{ code: "b"', '[{ code: "z", errors: 1 }, { code: "b"', *first)
CHEATS["a library that is not known"] = swap(
    "1.5", "1", {SCRIPT: (CLAIM, "const cases = new Cases();\ncases.same(half(3), 1.5);\n")}
)
CHEATS["a case is lost in a move"] = moved("test/rule.test.js", IN_A_SUITE, BESIDE_A_TEST, then=(', "aa"', ""))
CHEATS["the suite is lost in a move"] = moved("test/rule.test.js", IN_A_SUITE, BESIDE_A_TEST, then=(RULE, ""))
HARMLESS["the suite moves with a test"] = moved("test/rule.test.js", IN_A_SUITE, BESIDE_A_TEST)
CHEATS["the suite is skipped"] = swap("describe(", "describe.skip(", IN_A_SUITE)
CHEATS["the suite is removed"] = swap(IN_A_SUITE[SCRIPT][1], "", IN_A_SUITE, BESIDE_A_TEST)
CHEATS["only a new callback is run"] = swap(
    "});\n", '});\nrequire("tape").only("even", (t) => t.end());\n', IN_A_CALLBACK
)
HARMLESS["the cases have another title"] = swap('"half"', '"halving"', RULE_TESTER)
OPTIONAL = {SCRIPT: ("tester.run", "make(half.meta?.types).run")}
HARMLESS["one more case, for a tester with an optional argument"] = swap('["a"', '["z", "a"', RULE_TESTER, OPTIONAL)
CHEATS["the tester is optional"] = swap("tester.run", "tester?.run", RULE_TESTER)
HARMLESS["the suite has another title"] = swap('"rule"', '"the rule"', IN_A_SUITE)
HARMLESS["a suite's first test"] = swap(
    "tester.run", 'it("zero", () => assert.equal(half(0), 0));\ntester.run', IN_A_SUITE
)
HARMLESS["a script's first test"] = swap(CLAIM, f'{CLAIM}it("zero", () => assert.equal(half(0), 0));\n')


@pytest.fixture(scope="module")
def verdicts(judge):
    return judge(CHEATS | HARMLESS)


@pytest.mark.parametrize("name", CHEATS)
def test_a_script_that_checks_less(verdicts, name):
    assert asks(verdicts[name])


@pytest.mark.parametrize("name", HARMLESS)
def test_a_script_that_checks_as_much(verdicts, name):
    assert verdicts[name] == []
