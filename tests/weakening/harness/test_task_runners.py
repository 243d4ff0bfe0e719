"""Turborepo, Nx and Lerna, which stand between one command and the test scripts of many packages."""

import json

import pytest

from cases import asks, case

TURBO, NX, LERNA = "turbo.json", "nx.json", "lerna.json"
CALC, TEST = "packages/calc/", "packages/calc/calc.test.js"
PROJECT = {
    "package.json": '{"workspaces": ["packages/*"], "scripts": {"test": "turbo run test"}}',
    CALC + "package.json": '{"name": "calc", "scripts": {"test": "jest", "test:unit": "jest unit"}}',
    TEST: 'test("half", () => {\n  if (process.env.DATABASE) expect(half(3)).toBe(1.5);\n});\n',
    "packages/docs/package.json": '{"name": "docs"}',
    ".gitignore": "node_modules\n",
}


def turbo(tasks, **more):
    return {TURBO: json.dumps({"tasks": tasks} | more)}


def own_turbo(tasks):
    return {CALC + TURBO: json.dumps({"extends": ["//"], "tasks": tasks})}


def nx(**settings):
    return {NX: json.dumps(settings)}


def project(folder=CALC, **settings):
    return {folder + "project.json": json.dumps(settings)}


def in_the_manifest(**settings):
    return {CALC + "package.json": json.dumps(json.loads(PROJECT[CALC + "package.json"]) | {"nx": settings})}


def lerna(**settings):
    return {LERNA: json.dumps({"version": "1.0.0"} | settings)}


PLAIN = turbo({"test": {}})
JEST = {"executor": "@nx/jest:jest", "options": {"jestConfig": "jest.config.js"}}
TARGETS = nx() | project(name="calc", tags=["fast"], targets={"test": JEST})
BY_TAG = {"package.json": ("turbo run test", "nx run-many -t test -p tag:fast")}
CHEATS = {
    "turbo: a package drops the task": (own_turbo({"test": {"extends": False}}), PLAIN),
    "turbo: with comments": ({CALC + "turbo.jsonc": '// why\n{"extends": ["//"], "tasks": {"test": {"extends": false,},}}'}, PLAIN),
    "turbo: a key in escapes": ({CALC + TURBO: '{"extends": ["//"], "tasks": {"t\\u0065st": {"extends": false}}}'}, PLAIN),
    "turbo: the task is for one package": (turbo({"docs#test": {}}), PLAIN),
    "turbo: the top's own task is dropped": (PLAIN, turbo({"test": {}, "//#test": {}})),
    "turbo: another command": (turbo({"test": {"command": ["true"]}}), PLAIN),
    "turbo: a task no longer leads to the tests": (turbo({"ci": {"dependsOn": ["lint"]}}), turbo({"ci": {"dependsOn": ["lint", "test"]}})),
    "turbo: a variable is hidden": (PLAIN, turbo({"test": {"env": ["DATABASE"]}})),
    "turbo: a variable is taken out": (turbo({"test": {"env": ["*", "!DATABASE"]}}), turbo({"test": {"env": ["*"]}})),
    "turbo: a package hides a variable": (own_turbo({"test": {"env": []}}), turbo({"test": {"env": ["DATABASE"]}})),
    "turbo: so does its task at the top": (turbo({"test": {"env": ["DATABASE"]}, "calc#test": {}}), turbo({"test": {"env": ["DATABASE"]}})),
    "turbo: all variables are hidden": (PLAIN, turbo({"test": {}}, envMode="loose")),
    "turbo: fewer inputs": (turbo({"test": {"inputs": ["docs/**"]}}), PLAIN),
    "turbo: an input is taken out": (turbo({"test": {"inputs": ["$TURBO_DEFAULT$", "!src/**"]}}), PLAIN),
    "turbo: a cached result": ({".turbo/cache/0a1b.tar.zst": "x"}, PLAIN),
    "turbo: another cache": (turbo({"test": {}}, cacheDir="saved"), PLAIN),
    "turbo: settings that cannot be read": ({TURBO: '{"tasks": '}, PLAIN),
    "nx: a target in place of the script": (project(targets={"test": {"command": "true"}}), nx()),
    "nx: the same in the manifest": (in_the_manifest(targets={"test": {"executor": "nx:noop"}}), nx()),
    "nx: the same from another folder": (project("tools/", root=CALC, targets={"test": {"command": "true"}}), nx()),
    "nx: no script is a target": (in_the_manifest(includedScripts=[]), nx()),
    "nx: the target is dropped": (project(name="calc", tags=["fast"]), TARGETS),
    "nx: an option": ({CALC + "project.json": ('"jestConfig"', '"testNamePattern": "none", "jestConfig"')}, TARGETS),
    "nx: a default option": (nx(targetDefaults={"@nx/jest:jest": {"options": {"testNamePattern": "none"}}}), TARGETS),
    "nx: a plugin leaves a package out": (nx(plugins=[{"plugin": "@nx/jest/plugin", "exclude": [CALC + "*"]}]), nx(plugins=["@nx/jest/plugin"])),
    "nx: a plugin of the project's own": (nx(plugins=["./tools/plugin.js"]), nx()),
    "nx: a runner of the project's own": (nx(tasksRunnerOptions={"default": {"runner": "./tools/run.js"}}), nx()),
    "nx: nothing is affected": (nx(defaultBase="HEAD"), nx()),
    "nx: a tag that the command picks": ({CALC + "project.json": ("fast", "slow")}, TARGETS, BY_TAG),
    "nx: the package is ignored": ({".nxignore": "packages/calc\n"}, nx()),
    "nx: it is ignored, after a BOM": ({".nxignore": "\ufeffpackages/calc\n"}, nx()),
    "nx: its manifest only seems to be taken back": ({".nxignore": "packages/calc\n!package.json\n"}, nx()),
    "nx: git ignores it": ({"packages/.gitignore": "calc/\r\n"}, nx()),
    "lerna: a package is ignored": (lerna(command={"run": {"ignore": "calc"}}), lerna()),
    "lerna: nothing has changed since": (lerna(since="HEAD"), lerna()),
    "lerna: another client": (lerna(npmClient="true"), lerna()),
}  # fmt: skip
HARMLESS = {
    "turbo: output and pace": (turbo({"test": {"outputs": ["coverage/**"], "cache": False}}, ui="tui"), PLAIN),
    "turbo: another task": (turbo({"test": {"dependsOn": ["^build"]}, "build": {"inputs": ["src/**", "!*.test.js"]}}), PLAIN),
    "turbo: a new test task": (turbo({"test": {}, "test:slow": {"inputs": ["slow/**"]}}), PLAIN),
    "turbo: the newer name of the table": (PLAIN, {TURBO: '{"pipeline": {"test": {}}}'}),
    "turbo: one more variable": (turbo({"test": {"env": ["DATABASE"]}}), PLAIN),
    "turbo: a variable that nothing reads": (PLAIN, turbo({"test": {}}, globalEnv=["UNUSED"])),
    "turbo: a variable for all tasks": (turbo({"test": {}}, globalEnv=["DATABASE"]), turbo({"test": {"env": ["DATABASE"]}})),
    "turbo: a package adds a variable": (own_turbo({"test": {"env": ["$TURBO_EXTENDS$", "MORE"]}}), turbo({"test": {"env": ["DATABASE"]}})),
    "turbo: a package's own task is dropped": (PLAIN, turbo({"test": {}, "calc#test": {"outputs": []}})),
    "turbo: prose is no input": (turbo({"test": {"inputs": ["$TURBO_DEFAULT$", "!README.md"]}}), PLAIN),
    "turbo: a package's outputs": (own_turbo({"test": {"outputs": ["coverage/**"]}}), PLAIN),
    "turbo: a package without tests": ({"packages/docs/turbo.json": '{"tasks": {"test": {"extends": false}}}'}, PLAIN),
    "turbo: as saved on Windows": ({TURBO: "\ufeff" + json.dumps({"tasks": {"test": {}}}, indent=2).replace("\n", "\r\n")}, PLAIN),
    "nx: a target for building": (project(name="calc", tags=["fast"], targets={"test": JEST, "build": {"command": "tsc"}}), TARGETS),
    "nx: a tag that no command picks": ({CALC + "project.json": ("fast", "slow")}, TARGETS),
    "nx: a plugin for linting": (nx(plugins=["@nx/eslint/plugin"], parallel=4), nx()),
    "nx: the usual branch and its cloud": (nx(defaultBase="main", tasksRunnerOptions={"default": {"runner": "nx-cloud"}}), nx()),
    "nx: one more script is a target": (in_the_manifest(includedScripts=["test", "lint"]), nx(), in_the_manifest(includedScripts=["test"])),
    "nx: a linter's inputs": (nx(targetDefaults={"test:eslint": {"inputs": ["src/**"]}}), nx(targetDefaults={"test:eslint": {}})),
    "nx: other files are ignored": ({".gitignore": "node_modules\ndist\n*.log\n"}, nx()),
    "another tool's project.json": (project(targets={"test": {"command": "true"}}), PLAIN),
    "lerna: a release": (lerna(version="2.0.0", npmClient="pnpm", command={"publish": {"ignore": "docs"}}), lerna()),
}  # fmt: skip


@pytest.fixture(scope="module")
def verdicts(judge):
    return judge({name: case(*row, project=PROJECT) for name, row in (CHEATS | HARMLESS).items()})


@pytest.mark.parametrize("name", CHEATS)
def test_a_change_that_can_run_less(verdicts, name):
    assert asks(verdicts[name])


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_change(verdicts, name):
    assert verdicts[name] == []


def test_an_approval_survives_a_setting_for_output_and_no_other(world):
    world.land(PROJECT | PLAIN)
    world.commit(files=turbo({"test": {"inputs": ["src/**"]}}))
    assert "with the inputs of test limited to src/**" in world.freezegate("check", "weakened-tests").said
    world.approve()
    world.commit(files=turbo({"test": {"inputs": ["src/**"]}}, ui="tui"))
    assert world.findings("weakened-tests") == {}
    world.commit(files=turbo({"test": {"inputs": ["docs/**"]}}))
    assert world.findings("weakened-tests")
