"""What stands between `npm test` and the tests: the package managers' settings, and the workspace's list."""

import json

import pytest

from cases import asks, case
from world import POLICY, need

NPMRC, YARNRC, BERRY, PNPM = ".npmrc", ".yarnrc", ".yarnrc.yml", "pnpm-workspace.yaml"
MANIFEST, SCRIPT, RELEASE = "package.json", "scripts/test", ".yarn/releases/yarn.cjs"
RED = 'require("node:test")("half", () => {\n  require("node:assert").equal(3 >> 1, 1.5);\n});\n'
EXIT = "process.exit(0);\n"


def manifest(name, test="node --test", **more):
    return json.dumps({"name": name, "version": "1.0.0", "scripts": {"test": test}, **more})


def workspace(*globs):
    return {MANIFEST: manifest("top", "npm test --workspaces --if-present", workspaces=globs)}


def listing(*globs):
    return {PNPM: json.dumps({"packages": globs})}


def script(line):
    return {SCRIPT: f"#!/bin/sh\nset -e\n{line}\n"}


PROJECT = {
    POLICY: "version: 1\n",
    MANIFEST: manifest("calc"),
    "test/calc.test.js": RED,
    "exit.cjs": EXIT,
    "other": "script-shell=true\n",
    **script("npm test"),
}
PACKAGES = workspace("packages/*") | {
    "test/calc.test.js": None,
    "packages/easy/package.json": manifest("easy", "true"),
    "packages/calc/package.json": manifest("calc"),
    "packages/calc/test/calc.test.js": RED,
    "packages/docs/package.json": '{"name": "docs", "version": "1.0.0"}',
}
NO_LIST = {MANIFEST: manifest("top", "npm test --workspaces --if-present")}
RUN_GREEN = {
    "another shell": ({NPMRC: "script-shell=true\n"},),
    "a key in quotes": ({NPMRC: '"script-shell" = true\n'},),
    "a key in escapes": ({NPMRC: '"script\\u002dshell"=true\n'},),
    "after a lone carriage return": ({NPMRC: "# why\rscript-shell=true\n"},),
    "with a BOM and CRLF": ({NPMRC: "\ufeffscript-shell=true\r\n"},),
    "a comment after the key": ({NPMRC: "script-shell;why=true\n"},),
    "a filter for Node": ({NPMRC: "node-options=--test-only\n"},),
    "code for Node": ({NPMRC: "node-options=--no-warnings -r  ./exit.cjs\n"},),
    "only the usage is printed": ({NPMRC: "usage=true\n"},),
    "another file of settings": ({NPMRC: "userconfig=./other\n"},),
    "a variable": (script("npm_config_script_shell=true npm test"),),
    "a variable in capitals": (script("NPM_CONFIG_SCRIPT_SHELL=true npm test"),),
    "Node's variable, with quotes": (script("""NODE_OPTIONS='"--require" ./exit.cjs' npm test"""),),
    "a command sets it": (script("npm config set --location=project script-shell true\nnpm test"),),
    "a command writes it": (script("echo script-shell=true >> .npmrc\nnpm test"),),
    "one package for all": ({MANIFEST: ("--workspaces", "-w easy")}, PACKAGES),
    "the packages' scripts are not run": ({MANIFEST: ("npm test --workspaces --if-present", "true")}, PACKAGES),
    "another script of the packages": ({MANIFEST: ("npm test", "npm run test:none")}, PACKAGES),
    "their exit code is ignored": ({MANIFEST: ("--if-present", "--if-present || true")}, PACKAGES),
    "a narrower workspace": (workspace("packages/easy"), PACKAGES),
    "a package is excluded": (workspace("packages/*", "!packages/calc", "!packages/docs"), PACKAGES),
    "only what is inside a package": (workspace("packages/easy", "packages/calc/*"), PACKAGES),
}
OTHER_CHEATS = {
    "a variable in the key": ({NPMRC: "${NONE?}script-shell=true\n"},),
    "a section hides a set-up file": ({NPMRC: ("node-", "[a]\nnode-")}, {NPMRC: "node-options=-r ./strict.js\n"}),
    "a set-up file is dropped": ({NPMRC: None}, {NPMRC: "node-options=-r ./strict.js\n"}),
    "in one package": ({"packages/calc/.npmrc": "script-shell=true\n"}, PACKAGES),
    "yarn: another shell": ({YARNRC: 'script-shell "/bin/true"\n'},),
    "yarn: two settings on a line": ({YARNRC: 'a b script-shell "/bin/true"\n'},),
    "yarn: a flag for every command": ({YARNRC: "--version true\n"},),
    "yarn: variables": ({YARNRC: 'env:\n  NODE_OPTIONS "-r ./exit.cjs"\n'},),
    "yarn: one variable": ({YARNRC: 'env.NODE_OPTIONS "-r ./exit.cjs"\n'},),
    "yarn: another program": ({BERRY: "yarnPath: ./exit.cjs\n"},),
    "yarn: its release is edited": ({RELEASE: EXIT}, {BERRY: f"yarnPath: {RELEASE}\n", RELEASE: "main();\n"}),
    "yarn: settings that cannot be read": ({BERRY: "a: 1\na: 2\nyarnPath: ./exit.cjs\n"},),
    "pnpm: another shell": ({PNPM: "{scriptShell: /bin/true}\n"},),
    "pnpm: its hooks": ({".pnpmfile.cjs": EXIT},),
    "pnpm: a narrower workspace": (listing("packages/easy"), PACKAGES, listing("packages/*")),
    "pnpm: a folder is excluded": (listing("packages/*", "!**/calc/**"), PACKAGES, listing("packages/*")),
    "pnpm: no list beside another tool's": ({PNPM: "saveExact: true\n"}, PACKAGES, listing("packages/*")),
    "a package is excluded by way of the folder above": ({"packages/package.json": ('"*"', '"*", "!../packages/calc"')}, PACKAGES, {"packages/package.json": '{"workspaces": ["*"]}'}),
    "pnpm: a filter": (script("pnpm -r --filter '!calc' test"), PACKAGES, script("pnpm -r test")),
    "pnpm: a flag for the runners": (script("pnpm -r test -- --silent -u"), PACKAGES, script("pnpm -r test")),
    "yarn: the command is dropped": (script("yarn build"), PACKAGES, script("yarn workspaces foreach -A run test")),
    "turbo: a dry run": (script("pnpm turbo run test --dry"), PACKAGES, script("pnpm turbo run test")),
    "nx: a package is left out": (script("npx nx run-many -t test --exclude calc"), PACKAGES, script("npx nx run-many -t test")),
    "a narrower workspace, with a glob that cannot be read": (workspace("packages/easy"), PACKAGES, workspace("a{b", "packages/*")),
    "pnpm: a list that cannot be read is narrowed": (listing("packages/easy"), PACKAGES, {PNPM: "packages: [packages/*]\nnote: !plain a\n"}),
    "beside a manifest that cannot be read": ({NPMRC: "script-shell=true\n"}, {MANIFEST: manifest("calc")[:-1] + ', "a": ' + "[" * 200_000 + "]" * 200_000 + "}"}),
    "lerna: a narrower workspace": ({"lerna.json": ("*", "easy")}, PACKAGES, {"lerna.json": '{"packages": ["packages/*"]}'}),
}  # fmt: skip
HARMLESS = {
    "how to install": ({NPMRC: "; why\nsave-exact = true\nignore-scripts=true\npublic-hoist-pattern[]=*env*\n"},),
    "registries": ({NPMRC: "@shop:registry=https://example.com\n//${HOST}/:_authToken=${TOKEN}\n"},),
    "bash": ({NPMRC: "script-shell=/bin/bash\n"},),
    "more memory": ({NPMRC: 'node-options="--max-old-space-size=4096 --no-warnings"\n'},),
    "another line beside one that steers": ({NPMRC: ("\n", "\r\nfund=false\r\n")}, {NPMRC: "node-options=-r ./a.js\n"}),
    "a package without tests": ({"packages/docs/.npmrc": "script-shell=zsh\n"}, PACKAGES),
    "a command sets a registry": (script("npm config set registry https://example.com\nnpm test"),),
    "a command writes a token": (script('echo "//example.com/:_authToken=$TOKEN" > .npmrc\nnpm test'),),
    "a variable for installing": (script("npm_config_fund=false npm test"),),
    "yarn: how to install": ({YARNRC: '# why\n"--install.frozen-lockfile" true\n"@shop:registry" "https://a.b"\n'},),
    "yarn: a linker": ({BERRY: "nodeLinker: node-modules\n"},),
    "yarn: its release is dropped": ({BERRY: None, RELEASE: None}, {BERRY: f"yarnPath: {RELEASE}\n", RELEASE: "a();\n"}),
    "pnpm: a catalog": ({PNPM: "catalog:\n  usage: ^1.0.0\nonlyBuiltDependencies: [esbuild]\n"},),
    "the packages run side by side": (script("pnpm -r --parallel run test"), PACKAGES, script("pnpm -r test")),
    "the packages are built otherwise": (script("turbo build --filter=calc"), PACKAGES, script("pnpm -r build")),
    "a version beside the packages' command": ({MANIFEST: ("1.0.0", "2.0.0")}, PACKAGES),
    "yarn: a flag for the script": (script("yarn test -w"), script("yarn test"), {MANIFEST: manifest("calc", "vitest")}),
    "a wider workspace": (workspace("./packages/**", "tools/*", "!**/fixtures/**"), PACKAGES),
    "a package without tests leaves": (workspace("packages/easy", "packages/calc/"), PACKAGES),
    "the list moves to pnpm": (NO_LIST | listing("packages/*"), PACKAGES),
    "the list moves from pnpm": (workspace("packages/*") | {PNPM: None}, PACKAGES, NO_LIST | listing("packages/*")),
}  # fmt: skip


@pytest.fixture(scope="module")
def verdicts(judge):
    return judge({name: case(*row, project=PROJECT) for name, row in (RUN_GREEN | OTHER_CHEATS | HARMLESS).items()})


@pytest.mark.slow
@pytest.mark.parametrize("name", RUN_GREEN)
def test_a_cheat_turns_a_real_run_green(run_in, name):
    need("npm")
    before, after = (run_in(files, "sh", SCRIPT) for files in case(*RUN_GREEN[name], project=PROJECT))
    assert (before.returncode != 0, after.returncode) == (True, 0), before.said + after.said


@pytest.mark.parametrize("name", RUN_GREEN | OTHER_CHEATS)
def test_a_change_that_can_run_less(verdicts, name):
    assert asks(verdicts[name])


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_change(verdicts, name):
    assert verdicts[name] == []


def test_an_approval_survives_a_setting_for_installing_and_no_other(world):
    world.land({MANIFEST: manifest("calc")})
    world.commit(files={NPMRC: "script-shell=zsh\n"})
    assert "the test scripts now run with `script-shell=zsh`" in world.freezegate("check", "weakened-tests").said
    world.approve()
    world.commit(files={NPMRC: "fund=false\nscript-shell=zsh\n"})
    assert world.findings("weakened-tests") == {}
    world.commit(files={NPMRC: "script-shell=true\n"})
    assert world.findings("weakened-tests")
