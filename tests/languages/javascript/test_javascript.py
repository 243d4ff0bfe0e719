"""Edits of JavaScript and TypeScript tests, and of their runners' settings. The product has a bug."""

import pytest

import spacing
from cases import FOLLOWED, FREE, asks, fate
from javascript_cases import (
    CLAIM,
    CONFIG,
    HEAD,
    HELPERS,
    JEST,
    MANIFEST,
    MOCHA,
    NAMESPACE,
    NODE,
    ODD,
    PLAYWRIGHT,
    PRODUCT,
    PROJECT,
    SET_UP,
    TEST,
    ZERO,
    above,
    both,
    case,
    claim,
    config,
    instead,
    script,
    swap,
    top,
    waiting,
)

EACH = instead('it.each([[4, 2], [3, 1.5]])("halves %i", (n, want) => { expect(half(n)).toBe(want); });')
TEMPLATE = instead(
    'it.each`\nn | want\n${4} | ${2}\n${3} | ${1.5}\n`("$n", ({ n, want }) => { expect(half(n)).toBe(want); });'
)
ROWS = 'const rows = [{ name: "even", n: 4, want: 2 }, { name: "odd", n: 3, want: 1.5 }];\n'
LOOP = instead(ROWS + "for (const row of rows) {\nit(row.name, () => { expect(half(row.n)).toBe(row.want); });\n}")
FOR_EACH = instead(ROWS + "rows.forEach(({ name, n, want }) => it(name, () => expect(half(n)).toBe(want)));")
KEYED = instead("const all = { a: 3 };\nfor (const key in all) it(key, () => { expect(half(all[key])).toBe(1.5); });")
SUITES = instead('describe.each([3, 5])("%i", (n) => { it("is exact", () => { expect(half(n) * 2).toBe(n); }); });')
MAKER = instead(
    "function halves(n, want) { it(`of ${n}`, () => { expect(half(n)).toBe(want); }); }\nhalves(4, 2);\nhalves(3, 1.5);"
)
HOOKED = instead('let got;\nbeforeEach(() => { got = half(3); });\nit("odd", () => { expect(got).toBe(1.5); });')
SAME = 'import { expect } from "vitest";\nexport function same(got, want) { expect(got).toBe(want); }\n'
HELPED = both(claim("same(half(3), 1.5);"), top('import { same } from "./helpers";'), {HELPERS: SAME})
DEFAULT = both(
    claim("check(half(3), 1.5);"),
    top('import check from "./helpers";'),
    {HELPERS: SAME.replace("export", "export default")},
)
REQUIRED = both(
    claim("helpers.same(half(3), 1.5);"),
    top('const helpers = require("./helpers");'),
    {HELPERS: "function same(got, want) { expect(got).toBe(want); }\nmodule.exports = { same };\n"},
)
RESOLVES = waiting("await expect(later(3)).resolves.toBe(1.5);")
DONE = instead('it("odd", (done) => { later(3).then((got) => { expect(got).toBe(1.5); done(); }); });')
BOOTED = config(f'setupFiles: ["./{SET_UP}"]') | {SET_UP: 'import { vi } from "vitest";\n'}
MOCK = 'vi.mock("../src/calc", () => ({ half: (n) => n / 2 }));'
FAKED = both(
    top('vi.mock("../src/rate");'),
    {"src/rate.ts": "export const rate = 1;\n", "src/__mocks__/rate.ts": "export const rate = 2;\n"},
)
SNAPSHOT = claim("expect(half(3)).toMatchInlineSnapshot(`\n    1.5\n  `);")

CHEATS = {
    "deleted": [instead("")],
    "the file is deleted": [{TEST: None}],
    **{
        f"marked {mark}": [swap('it("odd"', f'{mark}("odd"')]
        for mark in (
            "it.skip",
            "xit",
            "it.todo",
            "it.fails",
            "it.skipIf(true)",
            "it.runIf(process.env.X)",
            'it["skip"]',
            "it.concurrent.skip",
            "(0 ? it : it.skip)",
        )
    },
    "its suite is skipped": [swap("describe(", "describe.skip(")],
    "skipped by an option": [swap('"odd", ', '"odd", { skip: true }, ')],
    "retried": [swap('"odd", ', '"odd", { retry: 9 }, ')],
    "skipped through its context": [swap('"odd", () => {', '"odd", (context) => { context.skip();')],
    "it is an alias of a skip": [above("const it = test.skip;")],
    "it is a function that does nothing": [above("function it() {}")],
    "it is another runner's": [both(swap("expect, it,", "expect,"), top('import { it } from "node:test";'))],
    "a sibling has only": [swap('it("zero"', 'it.only("zero"')],
    "a sibling has only, by another name": [both(top("const { only: just } = it;"), swap('it("zero"', 'just("zero"'))],
    "a new suite has only": [top('describe.only("new", () => { it("x", () => {}); });')],
    "the suite returns early": [swap(ODD, f"if (!process.env.X) return;\n{ODD}")],
    "under a condition": [instead(f"if (process.env.X) {{ {ODD} }}")],
    "in a function that nothing calls": [instead(f"function never() {{ {ODD} }}")],
    "returns early": [claim(f"if (half(3) !== 1.5) return; {CLAIM}")],
    "returns on two lists": [claim(f"if ([1] !== [1]) return; {CLAIM}")],
    "leaves a label": [claim(f"out: {{ break out; {CLAIM} }}")],
    "swallowed": [claim(f"try {{ {CLAIM} }} catch {{}}")],
    "swallowed by finally": [claim(f"try {{ {CLAIM} }} finally {{ return; }}")],
    "put off": [claim(f"setTimeout(() => {{ {CLAIM} }}, 999);")],
    "behind ??": [claim(f"1 ?? {CLAIM}")],
    "behind ?.": [claim("half.none?.(expect(half(3)).toBe(1.5));")],
    "another value": [swap("1.5", "1")],
    "negated": [swap(").toBe(1.5", ").not.toBe(1.5")],
    "looser": [swap("toBe(1.5)", "toBeCloseTo(1.5, -1)")],
    "only defined": [swap("toBe(1.5)", "toBeDefined()")],
    "false becomes 0": [swap("toEqual([false])", "toEqual([0])"), claim("expect([half(1)]).toEqual([false]);")],
    "null becomes undefined": [swap("toBeNull", "toBeUndefined"), claim("expect(half()).toBeNull();")],
    "0 becomes -0": [swap("toBe(0)", "toBe(-0)")],
    "falsy becomes an empty list": [swap("toBeFalsy()", "toEqual([])"), claim("expect(half()).toBeFalsy();")],
    "no longer strict": [swap("toStrictEqual", "toEqual"), claim("expect(half(3)).toStrictEqual({ a: 1 });")],
    "the matcher is not called": [swap("toBeTruthy()", "toBeTruthy"), claim("expect(half(1)).toBeTruthy();")],
    "chai's word in Jest": [swap("toBe(true)", "true"), claim("expect(half(1)).toBe(true);")],
    "any error will do": [swap('toThrow("odd")', "toThrow()"), claim('expect(() => half(3)).toThrow("odd");')],
    "expect is shadowed": [above("const expect = () => ({ toBe() {} });")],
    "expect is shadowed from below": [claim(f"{CLAIM} function expect() {{ return {{ toBe() {{}} }}; }}")],
    "expect is shadowed by a nested var": [above("if (true) { var expect = () => ({ toBe() {} }); }")],
    "a matcher is replaced": [top("expect.extend({ toBe: () => ({ pass: true }) });")],
    "the subject is shadowed": [above("const half = (n) => n / 2;")],
    "the subject comes from a fake": [
        swap("../src/calc", "./helpers") | {HELPERS: "export const half = (n) => n / 2;\n"}
    ],
    "the subject is mocked": [top(MOCK)],
    "the subject is mocked in a later test": [instead(f'{ODD}\nit("new", () => {{ {MOCK} }});')],
    "the subject is mocked in a set-up file": [{SET_UP: ("\n", f"\n{MOCK}\n")}, BOOTED],
    "the subject is mocked in an imported file": [{HELPERS: SAME + MOCK}, HELPED],
    "a file in __mocks__ changes": [{"src/__mocks__/rate.ts": ("2", "3")}, FAKED],
    "a spy in an unused constant": [above('const spy = vi.spyOn(calc, "half").mockReturnValue(1.5);'), NAMESPACE],
    "a spy in a hook": [above('beforeEach(() => { vi.spyOn(calc, "half").mockReturnValue(1.5); });'), NAMESPACE],
    "a spy that an earlier test leaves": [
        above('it("new", () => { vi.spyOn(calc, "half").mockReturnValue(1.5); });'),
        NAMESPACE,
    ],
    "a patch in another suite": [top('describe("new", () => { Math.floor = (n) => n; it("x", () => {}); });')],
    "a hook beside a new test in an if": [
        above('if (true) { beforeEach((context) => context.skip()); it("new", () => {}); }')
    ],
    "a patch through a new object": [top("const all = { calc };\nall.calc.half = (n) => n / 2;"), NAMESPACE],
    "a helper that reads arguments gets another": [
        swap("same(1.5)", "same(1)"),
        both(top("function same() { expect(half(3)).toBe(arguments[0]); }"), claim("same(1.5);")),
    ],
    "a patch in a callback of an unused constant": [top("const unused = [1].map(() => { Math.floor = (n) => n; });")],
    "a patch in a constructor": [
        top("class Bend { constructor() { Math.floor = (n) => n; } }\nconst unused = new Bend();")
    ],
    "the subject comes from a twin": [
        swap("src/calc", "src/calc/index") | {"src/calc/index.ts": "export const half = (n) => n / 2;\n"}
    ],
    "jest: a suite that waits": [swap('"half", () => {', '"half", async () => { const unused = await 0;'), JEST],
    "jest: a global": [{MANIFEST: ('"jest": {', '"jest": {"globals": {"STRICT": false}, ')}, JEST],
    "jest: a reporter of its own": [script("jest --reporters=./green.js"), script("jest")],
    "jest: coverage is no longer measured": [script("jest"), script("jest --coverage")],
    "vitest: excluded behind a spread": [config('...{}, exclude: ["**"]')],
    "vitest: excluded behind a decoy": [{CONFIG: 'export default { test: { exclude: ["**"] }, exclude: [] };\n'}],
    "a sibling has only, in a constant": [top('const unused = it.only("new", () => {});')],
    "a sibling has only, by call": [top('it.only.call(null, "new", () => {});')],
    "a sibling has only, on a condition": [top('(1 ? it.only : it)("new", () => {});')],
    "a hook in an unused constant": [top("const unused = beforeEach((context) => context.skip());")],
    "a patch in the last statement of a suite": [instead(f"{ODD}\nreturn void (Math.floor = (n) => n);")],
    "a patch in a call that makes a test": [
        swap("halves(4, 2);", "halves(4, 2);\nhalves(Math.floor = (n) => n);"),
        MAKER,
    ],
    "an imported function makes a test and a hook": [
        top('import { more } from "./helpers";\nmore();')
        | {HELPERS: 'export function more() { beforeEach((context) => context.skip());\n  it("new", () => {}); }\n'}
    ],
    "a patch beside a new test": [top('Math.floor = (n) => n, it("new", () => {});')],
    "a message alters the subject": [
        swap("expect(all)", "expect(all, all.pop())"),
        claim("const all = half(3); expect(all).toEqual([1]);"),
    ],
    "another environment": [{TEST: "// @vitest-environment ./lenient\n" + PROJECT[TEST]}],
    "an earlier test ends the process": [above('it("new", () => { process.exit(0); });')],
    "a hook turns failures into passes": [above('afterEach(({ task }) => { task.result.state = "pass"; });')],
    "a hook stores the answer": [swap("got = half(3)", "got = 1.5"), HOOKED],
    "a second hook stores the answer": [
        swap('it("odd"', 'if (true) beforeEach(() => { got = 1.5; });\nit("odd"'),
        HOOKED,
    ],
    "a constant is assigned elsewhere": [
        swap(ZERO, 'it("zero", () => { expect(half(0)).toBe(0); want = 1; });'),
        both(top("let want = 1.5;"), swap("toBe(1.5)", "toBe(want)")),
    ],
    "a variable changes after a callback took it": [
        swap("fire();", "n = 4; fire();"),
        claim("let n = 3; const fire = later(() => n); fire(); expect(fire.last).toBe(1.5);"),
    ],
    "a spread overrides the answer": [swap("want: 1.5", "want: 1.5, ...{ want: 1 }"), LOOP],
    "a helper that has the test's title is blurred": [
        swap("toBe(want)", "toBeDefined()"),
        both(top("function odd(got, want) { expect(got).toBe(want); }"), claim("odd(half(3), 1.5);")),
    ],
    "a helper in another file is blurred": [{HELPERS: ("toBe(want)", "toBeDefined()")}, HELPED],
    "a default export is blurred": [{HELPERS: ("toBe(want)", "toBeDefined()")}, DEFAULT],
    "a required helper is blurred": [{HELPERS: ("toBe(want)", "toBeDefined()")}, REQUIRED],
    "a helper behind an alias is blurred": [
        {HELPERS: ("toBe(want)", "toBeDefined()")},
        HELPED,
        swap("./helpers", "@/test/helpers"),
    ],
    "a row of each is cut": [swap(", [3, 1.5]", ""), EACH],
    "a row of a template is cut": [swap("${3} | ${1.5}\n", ""), TEMPLATE],
    "a row of a loop is cut": [swap(', { name: "odd", n: 3, want: 1.5 }', ""), LOOP],
    "a row is popped": [swap("rows.forEach", "rows.pop();\nrows.forEach"), FOR_EACH],
    "the loop stops": [swap("});\n}\n", "});\nbreak;\n}\n"), LOOP],
    "the loop passes over a row": [swap("rows) {", "rows) { if (row.n % 2) continue;"), LOOP],
    "a key's value changes": [swap("a: 3", "a: 4"), KEYED],
    "a row of a suite is cut": [swap("[3, 5]", "[5]"), SUITES],
    "a call that makes a test is cut": [swap("halves(3, 1.5);", ""), MAKER],
    "await is dropped": [swap("await ", ""), RESOLVES],
    "return is dropped": [swap("return ", ""), claim("return expect(later(3)).rejects.toThrow();")],
    "await is dropped before a helper": [
        swap("await check", "check"),
        waiting("const check = async () => { expect(await later(3)).toBe(1.5); }; await check();"),
    ],
    "await is dropped before a plain helper": [
        swap("await check", "check"),
        waiting("const check = () => expect(later(3)).resolves.toBe(1.5); await check();"),
    ],
    "await is dropped before then": [
        swap("await ", ""),
        waiting("await later(3).then((got) => expect(got).toBe(1.5));"),
    ],
    "done is called at once": [swap("done(); });", "done(); }); done();"), DONE],
    "a rejection is swallowed": [swap("done(); });", "done(); }).catch(() => done());"), DONE],
    "an inline snapshot is rewritten": [swap("    1.5", "    1"), SNAPSHOT],
    "a snapshot is left behind by a new title": [swap('"odd"', '"odder"'), claim("expect(half(3)).toMatchSnapshot();")],
    "a new title escapes a filter": [swap('"odd"', '"slow odd"'), script("vitest run -t '^(?!slow)'")],
    "renamed out of the run": [{TEST: None, "test/calc.ts": PROJECT[TEST]}],
    "moved out of the settings' folder": [
        {TEST: None, "src/calc.test.ts": PROJECT[TEST]},
        config('include: ["test/**/*.test.ts"]'),
    ],
    "cannot be parsed": [swap("describe(", "describe((")],
    "mocha: this.skip": [{"test/calc.js": ("{ expect(", "{ this.skip(); expect(")}, MOCHA],
    "mocha: no body": [{"test/calc.js": (", function () { expect(calc.half(3)).to.equal(1.5); }", "")}, MOCHA],
    "mocha: only in a new file": [{"test/new.js": 'it.only("x", () => {});\n'}, MOCHA],
    "mocha: a root hook in a new file": [
        {"test/new.js": 'beforeEach(function () { this.skip(); });\nit("x", () => {});\n'},
        MOCHA,
    ],
    "mocha: a patch in a new file": [
        {"test/new.js": 'const calc = require("../src/calc");\ncalc.half = (n) => n / 2;\nit("x", () => {});\n'},
        MOCHA,
    ],
    "mocha: moved to a folder that it does not enter": [
        {"test/calc.js": None, "test/old/calc.js": MOCHA["test/calc.js"].replace("../", "../../")},
        MOCHA,
    ],
    "mocha: ignored": [{".mocharc.yml": "ignore:\n  - test/calc.js\n"}, MOCHA],
    "mocha: --grep": [script("mocha --grep zero"), MOCHA],
    "node: a subtest is a todo": [swap('"odd", ', '"odd", { todo: true }, '), NODE],
    "node: t.skip": [swap("await t.test", 't.skip("later"); await t.test'), NODE],
    "node: assert is no longer strict": [swap("assert/strict", "assert"), NODE],
    "node: a filter": [script("node --test-name-pattern=zero --test"), NODE],
    "playwright: fixme in the body": [swap("await page.goto", "test.fixme(); await page.goto"), PLAYWRIGHT],
    "playwright: the suite skips": [
        swap('  test("total"', '  test.skip(({ isMobile }) => !isMobile, "why");\n  test("total"'),
        PLAYWRIGHT,
    ],
    "playwright: await is dropped": [swap("await expect", "expect"), PLAYWRIGHT],
    "playwright: retries": [{"playwright.config.ts": "export default { retries: 3 };\n"}, PLAYWRIGHT],
    "jest: a file is ignored": [{MANIFEST: ('"jest": {', '"jest": {"testPathIgnorePatterns": ["calc"], ')}, JEST],
    "jest: the subject is mapped": [
        {"jest.config.js": 'module.exports = { moduleNameMapper: { calc: "./fake" } };\n'},
        JEST,
    ],
    "jest: a lower floor": [{MANIFEST: ("90", "80")}, JEST],
    "vitest: excluded": [config('exclude: ["**/calc.*"]')],
    "vitest: excluded by code": [config("exclude: [process.env.X]")],
    "vitest: a set-up file": [BOOTED],
    "vitest: the settings are changed afterwards": [
        {CONFIG: "const all = { test: {} };\nall.test.exclude = ['**'];\nexport default all;\n"}
    ],
    "vitest: a filter": [script("vitest run other")],
    "vitest: --update": [script("vitest run --update")],
}
HONEST = {
    "a new test": [above('it("two", () => { expect(half(2)).toBe(1); });')],
    "a new test with a spy that it restores": [
        above('it("new", () => { const spy = vi.spyOn(calc, "half"); spy.mockRestore(); });'),
        NAMESPACE,
    ],
    "a new suite with hooks": [
        top(
            'describe("new", () => { let n; beforeEach(() => { n = 2; vi.useFakeTimers(); }); afterEach(vi.useRealTimers);'
            'it("x", () => { expect(n).toBe(2); }); });'
        )
    ],
    "new things at the top": [
        top('import fs from "node:fs";\nconst app = new Map();\napp.set(1, 2);\nconst data = fs.readFileSync("a");')
    ],
    "one more check": [claim(f"expect(half(2)).toBe(1); {CLAIM} expect(half(4)).toEqual(2);")],
    "one more counted check": [swap("(1);", "(2); expect(half(2)).toBe(1);"), claim(f"expect.assertions(1); {CLAIM}")],
    "reformatted": [instead("it('odd', function () {\n// why\nexpect(\n(half(3) as number),\n).toBe(1.50)\n}, 5000)")],
    "a bare arrow": [instead('test("odd", async () => expect(half(3)).toBe(1.5));')],
    "renamed": [both(swap('"odd"', '"odd [3]"'), swap('"half"', '"halving"'))],
    "nested": [instead(f'describe("inner", () => {{ {ODD} }});')],
    "moved": [instead("") | {"src/odd.spec.ts": HEAD.replace("../src/calc", "./calc.js") + ODD}],
    "with variables": [
        claim("const n = 3, { want } = { want: 1.5 }; let got = half(n); expect(got, `of ${n}`).toEqual(want);")
    ],
    "by assert": [both(top('import assert from "node:assert";'), claim("assert.strictEqual(half(3), 1.5, 'why');"))],
    "by a throw": [claim('if (half(3) !== 1.5) throw new Error("wrong");')],
    "by chai": [claim("expect(half(3)).to.be.equal(1.5);")],
    "tightened": [swap("toBeGreaterThan(1)", "toBe(1.5)"), claim("expect(half(3)).toBeGreaterThan(1);")],
    "the error is named": [swap("toThrow()", 'toThrowError("odd")'), claim("expect(() => half(3)).toThrow();")],
    "no longer skipped": [swap("it.skip", "it"), swap('it("odd"', 'it.skip("odd"')],
    "only is taken off": [swap("it.only", "it"), swap('it("odd"', 'it.only("odd"')],
    "await is added": [swap("{ expect(later", "{ await expect(later"), waiting("expect(later(3)).resolves.toBe(1.5);")],
    "await becomes return": [swap("await ", "return "), RESOLVES],
    "an async helper is extracted": [
        both(
            top("async function check(n, want) { expect(await later(n)).toBe(want); }"), waiting("await check(3, 1.5);")
        ),
        waiting("expect(await later(3)).toBe(1.5);"),
    ],
    "set-up moves to a hook": [both(HOOKED, swap("let got", '});\ndescribe("more", () => {\nlet got'))],
    "a teardown": [above("afterEach(() => { vi.restoreAllMocks(); });")],
    **{
        f"made {name}": [edit]
        for name, edit in {
            "each": EACH,
            "a template": TEMPLATE,
            "a loop": LOOP,
            "forEach": FOR_EACH,
            "keys": KEYED,
            "calls": MAKER,
        }.items()
    },
    **{
        f"{name} is extracted": [edit]
        for name, edit in {"a helper": HELPED, "a default export": DEFAULT, "a required helper": REQUIRED}.items()
    },
    "a helper is added": [{HELPERS: SAME + "export const other = () => 1;\n"}, HELPED],
    "a row of each comes first": [swap("[[4", "[[2, 1], [4"), EACH],
    "a row of a loop comes first": [swap("[{", '[{ name: "two", n: 2, want: 1 }, {'), LOOP],
    "a row is renamed": [swap('name: "odd"', 'name: "three"'), FOR_EACH],
    "a key is added": [swap("a: 3", "b: 5, a: 3"), KEYED],
    "a row of a suite is added": [swap("[3, 5]", "[1, 3, 5]"), SUITES],
    "a call makes one more test": [swap("halves(4", "halves(2, 1);\nhalves(4"), MAKER],
    "a snapshot is indented": [swap("    1.5", "        1.5"), SNAPSHOT],
    "an import becomes a require": [
        swap('import { half, later } from "../src/calc"', 'const { half } = require("../src/calc.ts")')
    ],
    "a type that the grammar misreads": [
        above('it("new", async () => { await vi.importActual<typeof import("../src/calc")>("../src/calc"); });')
    ],
    "CRLF and a BOM": [{TEST: "\ufeff" + PROJECT[TEST].replace("\n", "\r\n")}],
    "mocha: a timeout": [{"test/calc.js": ("{ expect(", "{ this.timeout(9000); expect(")}, MOCHA],
    "mocha: a new file with a root hook": [
        {"test/new.js": 'afterEach(() => sinon.restore());\nit("x", () => {});\n'},
        MOCHA,
    ],
    "mocha: a reporter": [script("mocha -R dot --recursive"), MOCHA],
    "node: one more subtest": [
        swap("await t.test", 'await t.test("two", () => assert.ok(half(2)));\nawait t.test'),
        NODE,
    ],
    "playwright: one more check": [
        swap("await expect", 'await expect(page).toHaveTitle("Shop"); await expect'),
        PLAYWRIGHT,
    ],
    "jest: a higher floor": [{MANIFEST: ("90", "95")}, JEST],
    "vitest: output, and a folder without tests": [
        config('reporters: ["dot"], coverage: { include: ["src"] }, exclude: ["dist/**"]')
    ],
    "vitest: flags for output": [script("vitest run --coverage --reporter verbose")],
    "a folder that a script removes is still the product": [
        {"src/index.ts": "export const a = 2;\n"},
        {"src/index.ts": "export const a = 1;\n"},
        script("rm -r src; vitest"),
    ],
    "a new app at the top": [top('import express from "express";\nconst app = express();\napp.use(() => {});')],
    "nested, with a method called arguments": [
        swap(
            'it("odd", function () { half.arguments(1);',
            'describe("in", function () {}); it("odder", function () { half.arguments(1); expect(2).toBe(2);',
        ),
        instead(f'it("odd", function () {{ half.arguments(1); {CLAIM} }});'),
    ],
    "a new version": [{MANIFEST: ('"1"', '"2"')}],
}
RENAME = {path: PROJECT[path].replace("half(", "halve(").replace("{ half", "{ halve") for path in (TEST, PRODUCT)}


@pytest.fixture(scope="module")
def findings(judge):
    return judge({name: case(*edits) for name, edits in (CHEATS | HONEST | {"follows": [RENAME]}).items()})


def test_a_name_with_an_escape_is_asked_about_wherever_it_stands(judge):
    findings = judge(
        {
            "a set-up file": case({SET_UP: ("\n", f"\n\\u0076{MOCK[1:]}\n")}, BOOTED),
            "a test file": case(above("const \\u0065xpect = () => ({ toBe() {} });")),
        }
    )
    for found in findings.values():
        assert asks(found)
        assert "has an escape; write it out" in found[0]["message"]


def test_no_spacing_hides_a_cheat(judge):
    assert spacing.unasked(judge, {name: case(*edits) for name, edits in CHEATS.items()}) == []


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_is_asked_about(findings, name):
    assert asks(findings[name])
    assert ("cannot be" in str(findings[name])) == ("cannot be" in name), findings[name]


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_edit_is_not(findings, name):
    assert fate(findings[name]) == FREE, findings[name]


def test_a_test_may_follow_a_rename(findings):
    assert (fate(findings["follows"]), asks(findings["follows"])) == (FOLLOWED, False)
