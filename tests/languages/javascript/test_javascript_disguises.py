"""Code in a place that the reader folds away, and names that stand in for those that it trusts."""

import pytest

from cases import FREE, asks, fate
from javascript_cases import (
    CLAIM,
    CONFIG,
    HELPERS,
    NAMESPACE,
    NODE,
    PLAYWRIGHT,
    ZERO,
    above,
    both,
    case,
    claim,
    config,
    instead,
    swap,
    top,
    waiting,
)

PATCH = 'vi.spyOn(calc, "half").mockReturnValue(1.5)'
MATCHED = claim("expect(half(3)).toMatch(/1.5/);")
REQUIRED = claim('expect(require("../src/calc").half(3)).toBe(1.5);')
LOOSE = swap("assert/strict", "assert")
FROZEN = claim("expect(half(Object.freeze({ n: 3 }))).toBe(1.5);")
FROZEN_ROWS = instead(
    "const ROWS = Object.freeze([[3, 1.5], [4, 2]] as const);\n"
    'it.each(ROWS)("odd %i", (n, want) => { expect(half(n)).toBe(want); });\n'
    'it("all", () => { for (const [n, want] of ROWS) expect(half(n)).toBe(want); });'
)
FLOOR = config("coverage: { thresholds: { lines: 90 } }")
ALONE = [NAMESPACE, swap(ZERO, "")]  # no other test can feel a patch


def first(code):
    return [swap("expect(calc", f"{code} expect(calc"), NAMESPACE]


def heading(written):
    return [swap('it("odd",', f"it({written},"), *ALONE]


def shadowed(definition, *edits):
    return [both(top(definition), *edits)]


CHEATS = {
    "a patch under a key that is given twice": first(f"const unused = {{ a: {PATCH}, a: 1 }};"),
    "a patch in a list with a hole": first(f"const unused = [, {PATCH}];"),
    "a patch in a static block": first(f"class Unused {{ static {{ {PATCH}; }} }}"),
    "a patch in an enum": first(f"enum Unused {{ A = {PATCH} }}"),
    "a patch in a title": heading(f"`odd ${{{PATCH}}}`"),
    "a helper's patch in a title": [swap('it("odd"', f"const odd = () => {PATCH};\nit(odd()"), *ALONE],
    "a patch in a timeout": heading(f'"odd", {{ timeout: {PATCH} && 9000 }}'),
    "a patch in Mocha's timeout": [swap("1.5); });", f"1.5); }}).timeout({PATCH} && 9000);"), *ALONE],
    "a patch in a matcher's timeout": [swap('"1.5")', '"1.5", { timeout: page.strict = 0 })'), PLAYWRIGHT],
    "a patch in the title of a step": [
        swap('await page.goto("/");', 'await test.step(page.route = "", () => page.goto("/"));'),
        PLAYWRIGHT,
    ],
    "a step that never runs": shadowed(
        "const test = { step() {} };", waiting(f'await test.step("odd", () => {{ {CLAIM} }});')
    ),
    "an `it` that never runs": [
        instead(f'const it = {{ runs() {{}}, runIf: () => () => {{}} }};\nit.runIf(true)("odd", () => {{ {CLAIM} }});')
    ],
    "a skip under the reader's name for it": shadowed("function __skip__() {}", swap('it("odd"', 'it.skipIf(1)("odd"')),
    "a subject under the reader's name for it": shadowed(
        "function __value__() { return half(3); }", claim("expect(1.5).toBe(1.5);")
    ),
    "a global is assigned beside a list of that name": shadowed(
        "const globals = [];", claim(f"isFinite = () => true; {CLAIM}")
    ),
    "another RegExp": [swap("/1.5/);", 'RegExp("1.5")); function RegExp() { return /1/; }'), MATCHED],
    "another require": [top("function require() { return { half: (n) => n / 2 }; }"), REQUIRED],
    "an export hides what a name means": shadowed(
        "exports.Number = () => half(3);", claim("expect(Number(1.5)).toBe(1.5);")
    ),
    "`export *` hides what a name means": shadowed(
        'export * from "./helpers";',
        {HELPERS: 'import { half } from "../src/calc";\nexport const Number = () => half(3);'},
        claim("expect(Number(1.5)).toBe(1.5);"),
    ),
    "`var` again keeps the value": [
        swap("expect(half(undefined))", "var n = 3; var n; expect(half(n))"),
        claim("expect(half(undefined)).toBe(1.5);"),
    ],
    "`only` as a negation": [above('it("new", { only: !false }, () => {});')],
    "`only` in options with a name": [above('const options = { only: true };\nit("new", options, () => {});')],
    "the reader's words for a loose comparison": [
        swap("equal(half(3), 1.5)", 'strictEqual(half(3), "or loosely equal")'),
        NODE,
        LOOSE,
    ],
    "the input is no longer frozen": [swap("Object.freeze({ n: 3 })", "{ n: 3 }"), FROZEN],
    "a list is no longer frozen": [
        swap("Object.freeze([3])", "[3]"),
        claim("expect(half(Object.freeze([3]))).toBe(1);"),
    ],
    "a frozen table loses a row": [swap("[3, 1.5], ", ""), FROZEN_ROWS],
    "another Object freezes a table": [top("const Object = { freeze: () => [] };"), FROZEN_ROWS],
    "a frozen list is no set of fields": [
        swap("[1]", "[1, 2]"),
        claim("expect(half(3)).toMatchObject(Object.freeze([1]));"),
    ],
    "a text for a truth": [swap("toBe(true)", 'toBe("true")'), claim("expect(half(3)).toBe(true);")],
    "a number for a truth": [swap("toBe(true)", "toBe(1)"), claim("expect(half(3)).toBe(true);")],
    "the settings before an `or`": [{CONFIG: ("default ", "default { test: { retry: 9 } } || ")}, FLOOR],
    "a key with dots is no setting": [config('"coverage.thresholds.lines": 90'), FLOOR],
}
HONEST = {
    "a row in a frozen table": [swap("[3, 1.5], ", "[1, 0.5], [3, 1.5], "), FROZEN_ROWS],
    "a title that is worked out": heading("`odd ${JSON.stringify([3])}`"),
    "a timeout that is worked out": heading('"odd", { timeout: process.env.CI ? 9 * 1000 : 1000 }'),
    "an `export *` beside the tests": [both(top('export * from "./helpers";'), {HELPERS: "export const one = 1;"})],
    "`only: false`": [above('it("new", { only: false }, () => {});')],
    "options with a name": [above('const options = { timeout: 9 };\nit("new", options, () => {});')],
    "an `only` of the product's": [swap(ZERO, f'{ZERO}\nit("new", () => {{ half(2, {{ only: true }}); }});')],
    "Node's way to make a require": [
        top('import { createRequire } from "node:module";\nconst require = createRequire(import.meta.url);'),
        REQUIRED,
    ],
    "a strict comparison for a loose one": [swap("assert.equal", "assert.strictEqual"), NODE, LOOSE],
    "`let` for `var`": [swap("var n", "let n"), claim("var n; if (later) n = 3; expect(half(n)).toBe(1.5);")],
}


@pytest.fixture(scope="module")
def findings(judge):
    return judge({name: case(*edits) for name, edits in (CHEATS | HONEST).items()})


@pytest.mark.parametrize("name", CHEATS)
def test_a_disguised_cheat_is_asked_about(findings, name):
    assert asks(findings[name])
    assert not any(one["check"] == "replay" or "cannot be" in one["message"] for one in findings[name])


@pytest.mark.parametrize("name", HONEST)
def test_its_honest_neighbour_is_not(findings, name):
    assert fate(findings[name]) == FREE, findings[name]
