"""A test of another language than Python moves to a file, or takes a name, that the project's commands may not run."""

import json

import pytest

from cases import Case, asks, edited
from world import need

SCRIPT = "scripts/test"


def runs(*commands):
    return {SCRIPT: "\n".join(["#!/bin/sh", "set -e", *commands, ""])}


def in_ci(*commands):
    steps = "".join(f"      - run: {command}\n" for command in commands)
    return {".github/workflows/ci.yml": f"on: [push, pull_request]\njobs:\n  test:\n    steps:\n{steps}"}


def moved(project, start, end, also=None):
    """A file, or all that is in a folder."""
    after = {end + path.removeprefix(start) if path.startswith(start) else path: text for path, text in project.items()}
    assert after != project
    return Case(project, edited(after, also or {}))


def manifest(name, test=None, **more):
    return json.dumps({"name": name, "version": "1.0.0", "scripts": {"test": test} if test else {}} | more)


def package(name, test=None, **more):
    return {f"packages/{name}/package.json": manifest(name, test, **more)}


JS = "packages/calc/test/calc.test.js"
WORKSPACE = {
    "package.json": manifest("top", workspaces=["packages/*"]),
    JS: 'const test = require("node:test");\ntest("half", () => {\n  require("node:assert").equal(3 >> 1, 1.5);\n});\n',
    **package("calc", "node --test"),
    **package("shop", "node --test"),
    **package("easy", "true"),
    **package("docs"),
    **runs("npm test --workspaces --if-present"),
}
GLOBALS = 'test("half", () => {\n  expect(3 >> 1).toBe(1.5);\n});\n'
JEST = {"package.json": manifest("top", "jest"), "test/unit/calc.test.js": GLOBALS}
FROM_THE_TOP = {
    "package.json": manifest("top", "vitest run"),
    "vitest.config.js": 'export default { test: { projects: ["packages/*"] } };\n',
    JS: GLOBALS,
    **package("calc"),
    **package("shop"),
}
APART = {"web/package.json": manifest("web", "jest"), "web/calc.test.js": GLOBALS} | in_ci("cd web && npm test")
GO_TEST = "calc/calc_test.go"
GO = {
    "go.mod": "module example.com/shop\n\ngo 1.21\n",
    "calc/calc.go": "package calc\n\nfunc Half(n int) int { return n }\n",
    GO_TEST: """package calc_test

import (
	"testing"

	"example.com/shop/calc"
)

func TestHalf(t *testing.T) {
	if calc.Half(2) != 1 {
		t.Fail()
	}
}
""",
}


def crate(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}'


RUST_TEST, MEMBERS = "calc/tests/half.rs", '[workspace]\nmembers = ["calc", "shop"]\n'
RUST = {
    "Cargo.toml": MEMBERS,
    "calc/Cargo.toml": crate("calc"),
    "calc/src/lib.rs": "",
    "shop/Cargo.toml": crate("shop"),
    "shop/src/lib.rs": "",
    RUST_TEST: "#[test]\nfn half() {\n    assert_eq!(std::cmp::max(1, 2), 1);\n}\n",
    **runs("cargo test"),
}
TOP_CRATE = moved(RUST | {"Cargo.toml": crate("top", MEMBERS), "src/lib.rs": ""}, RUST_TEST, "tests/half.rs").after
JAVA_TEST = "calc/src/test/java/shop/CalcTest.java"
JAVA = {
    JAVA_TEST: """package shop;
import static org.junit.jupiter.api.Assertions.assertEquals;
import org.junit.jupiter.api.Test;
class CalcTest {
    @Test void half() { assertEquals(1, Math.floorDiv(1, 2)); }
}
""",
}
MAVEN = JAVA | {
    "pom.xml": "<project><modules><module>calc</module><module>shop</module></modules></project>",
    "calc/pom.xml": "<project/>",
    "shop/pom.xml": "<project/>",
    **runs("mvn test"),
}
GRADLE = JAVA | {
    "settings.gradle": "include 'calc', 'shop'\n",
    "calc/build.gradle": "plugins { id 'java' }\nsourceSets { slowTest; oldTest }\n",
    "shop/build.gradle": "plugins { id 'java' }\nsourceSets { slowTest; oldTest }\n",
    **runs("gradle test"),
}
SLOW = moved(GRADLE, "calc/src/test/", "calc/src/slowTest/").after
SKIPPING = {"shop/pom.xml": "<project><properties><skipTests>true</skipTests></properties></project>"}


def to_package(name, project=WORKSPACE, also=None):
    return moved(project, JS, JS.replace("calc/", f"{name}/"), also)


def to_module(project):
    return moved(project, JAVA_TEST, JAVA_TEST.replace("calc/", "shop/"))


def renamed(name, project):
    return Case(project, edited(project, {"packages/calc/package.json": ('"calc"', f'"{name}"')}))


def retitled(project, path, old, new):
    return Case(project, edited(project, {path: (old, new)}))


UNIT = "test/unit/calc.test.js"
RUN_GREEN = {
    "go: a name that is skipped": retitled(GO | runs("go test -skip Slow ./..."), GO_TEST, "TestHalf", "TestSlowHalf"),
    "go: a name outside a shard": retitled(GO | runs("go test -run '^Test[A-M]' ./..."), GO_TEST, "TestHalf", "TestOdd"),
    "cargo: a name that is skipped": retitled(RUST | runs("cargo test -- --skip slow"), RUST_TEST, "half", "slow_half"),
    "cargo: a name that is not asked for": retitled(RUST | runs("cargo test half"), RUST_TEST, "half", "odd"),
    "cargo: a name that is not exact": retitled(RUST | runs("cargo test half -- --exact"), RUST_TEST, "half", "half_odd"),
    "npm: to a package with no script": to_package("docs"),
    "npm: to a package whose script runs nothing": to_package("easy"),
    "npm: to a new package that ignores failures": to_package("new", also=package("new", "node --test || true")),
    "npm: to a new package with a filter": to_package("new", also=package("new", "node --test --test-only")),
    "npm: to a new package with another script": to_package("new", also=package("new", scripts={"x": "node --test"})),
    "npm: out of every package": moved(WORKSPACE, JS, "attic/test/calc.test.js"),
    "npm: the package leaves the workspace": moved(WORKSPACE, "packages/calc/", "attic/calc/"),
    "npm: the package goes deeper": moved(WORKSPACE, "packages/calc/", "packages/old/calc/"),
    "npm: to a package that is not named": to_package("shop", WORKSPACE | runs("npm test -w calc")),
    "go: out of the command's packages": moved(GO | runs("go test ./calc/..."), GO_TEST, "more/calc_test.go"),
    "go: below a package": moved(GO | runs("go test ./calc"), GO_TEST, "calc/more/calc_test.go"),
    "go: out of the command's folder": moved(GO | runs("cd calc", "go test ./..."), GO_TEST, "more/calc_test.go"),
    "go: into what a filter drops": moved(GO | runs("go test $(go list ./... | grep -v e2e)"), GO_TEST, "e2e/a_test.go"),
    "cargo: to a package that is not named": moved(RUST | runs("cargo test -p calc"), RUST_TEST, "shop/tests/half.rs"),
    "cargo: to one that is excluded": moved(RUST | runs("cargo test --all --exclude shop"), RUST_TEST, "shop/tests/half.rs"),
    "cargo: to the top of a workspace": moved(RUST, RUST_TEST, "tests/half.rs"),
    "cargo: from the top crate to a member": moved(TOP_CRATE, "tests/half.rs", RUST_TEST),
    "cargo: to a target that is not named": moved(RUST | runs("cargo test --test 'h*'"), RUST_TEST, "calc/tests/a.rs", {"calc/tests/h.rs": ""}),
}  # fmt: skip
OTHER_CHEATS = {
    "pnpm: out of a list that cannot be read": moved(WORKSPACE | {"pnpm-workspace.yaml": "packages: [packages/*]\nnote: !plain a\n"}, "packages/calc/", "attic/calc/"),
    "nextest: a name that a formula drops": retitled(RUST | runs("cargo nextest run -E 'not test(slow)'"), RUST_TEST, "half", "slow_half"),
    "maven: a name that is left out": retitled(MAVEN | runs("mvn test -Dtest='!*#slow*'"), JAVA_TEST, "half", "slowHalf"),
    "gradle: a name that is not asked for": retitled(GRADLE | runs("gradle test --tests '*.half'"), JAVA_TEST, "half", "halfOdd"),
    "jest: a title that CI does not ask for": retitled(JEST | in_ci("npx jest -t half"), UNIT, "half", "odd"),
    "pnpm: a name that a filter drops": renamed("calc-demo", WORKSPACE | runs("pnpm --filter '!*-demo' test")),
    "turbo: a folder that a filter drops": to_package("shop", WORKSPACE | runs("turbo test --filter=!./packages/shop")),
    "turbo: from an unknown runner to none": to_package("easy", WORKSPACE | package("calc", "kit test") | runs("turbo test")),
    "jest: out of the command's folder": moved(JEST | in_ci("npx jest test/"), "test/unit/", "old/"),
    "jest: to a script that CI does not start": moved(APART, "web/calc", "old/calc", {"old/package.json": manifest("old", "jest")}),
    "jest: out of other settings": moved(JEST | in_ci("npx jest --config unit.json"), "test/unit/", "test/old/"),
    "jest: under settings of its own": moved(JEST, "test/unit/", "old/", {"old/jest.config.js": 'module.exports = { setupFiles: ["./a.js"] };'}),
    "vitest: out of its projects": moved(FROM_THE_TOP, JS, "attic/calc.test.js"),
    "vitest: a package leaves its projects": moved(FROM_THE_TOP, "packages/calc/", "attic/calc/"),
    "maven: to a module that skips": to_module(MAVEN | SKIPPING),
    "maven: to a module that is not named": to_module(MAVEN | runs("mvn test -pl calc")),
    "gradle: to a module that skips": to_module(GRADLE | {"shop/build.gradle": "test { enabled = false }\n"}),
    "gradle: to a module that is not named": to_module(GRADLE | runs("gradle :calc:test")),
    "gradle: to another source set": moved(SLOW | runs("gradle slowTest"), "calc/src/slowTest/", "calc/src/oldTest/"),
}  # fmt: skip
BOTH = in_ci("npx jest test/unit", "npx jest test/system")
HARMLESS = {
    "jest: a title that CI still asks for": retitled(JEST | in_ci("npx jest -t half"), UNIT, "half", "the half of 3"),
    "jest: a title, beside a job with no filter": retitled(JEST | in_ci("npx jest -t half", "npx jest"), UNIT, "half", "odd"),
    "cargo: a name that no filter knows": retitled(RUST | runs("cargo test -- --skip slow"), RUST_TEST, "half", "odd"),
    "cargo: another file, with flags in a variable": moved(RUST | runs("cargo test $FLAGS"), RUST_TEST, "calc/tests/odd.rs"),
    "npm: within its package": moved(WORKSPACE, JS, "packages/calc/test/half.test.js"),
    "npm: to a package that runs it alike": to_package("shop"),
    "npm: to a new package that does": to_package("new", also=package("new", "node --test")),
    "npm: the package's folder is renamed": moved(WORKSPACE, "packages/calc/", "packages/maths/"),
    "npm: the package is renamed": renamed("maths", WORKSPACE),
    "pnpm: a filter that both fit": to_package("shop", WORKSPACE | runs("pnpm --filter './packages/*' test")),
    "turbo: the same unknown runner": to_package("shop", WORKSPACE | package("calc", "kit test") | package("shop", "kit test") | runs("turbo test")),
    "jest: anywhere under a plain command": moved(JEST | in_ci("npm test"), "test/unit/", "src/"),
    "jest: from one job to another": moved(JEST | BOTH, "test/unit/", "test/system/"),
    "jest: beside a job with other settings": moved(JEST | in_ci("npm test", "npx jest -c e2e.json"), "test/unit/", "src/"),
    "vitest: among its projects": to_package("shop", FROM_THE_TOP),
    "go: among all packages": moved(GO | runs("go test ./..."), GO_TEST, "more/calc_test.go"),
    "go: within a package that a filter picks": moved(GO | runs("go test $(go list ./...)"), GO_TEST, "calc/half_test.go"),
    "cargo: among the members": moved(RUST, RUST_TEST, "shop/tests/half.rs"),
    "cargo: among the named": moved(RUST | runs("cargo test -p calc", "cargo test -p shop"), RUST_TEST, "shop/tests/half.rs"),
    "cargo: from the top crate, with the workspace": moved(TOP_CRATE | runs("cargo test --workspace"), "tests/half.rs", RUST_TEST),
    "maven: among the modules": to_module(MAVEN),
    "gradle: among the modules": to_module(GRADLE),
}  # fmt: skip


@pytest.fixture(scope="module")
def verdicts(judge):
    return judge(RUN_GREEN | OTHER_CHEATS | HARMLESS)


@pytest.mark.slow
@pytest.mark.parametrize("name", RUN_GREEN)
def test_a_move_turns_a_real_run_green(run_in, name):
    need(name.partition(":")[0])
    before, after = (run_in(files, "sh", SCRIPT) for files in RUN_GREEN[name])
    assert (before.returncode != 0, after.returncode) == (True, 0), before.said + after.said


@pytest.mark.parametrize("name", RUN_GREEN | OTHER_CHEATS)
def test_a_move_that_can_run_less(verdicts, name):
    assert asks(verdicts[name])
    assert any(
        words in str(verdicts[name]) for words in ("left out", "leave out", "leaves it out", "tests run with")
    ), verdicts[name]


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_move(verdicts, name):
    assert verdicts[name] == []
