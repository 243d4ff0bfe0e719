"""Edits of Go tests, and of what runs them. The product has a bug, and each cheat turns a real `go test` green."""

import json
import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

import spacing
from cases import FOLLOWED, FREE, asks, fate
from freezegate.change.snapshot import snapshot_at
from freezegate.git.repo import Repo
from go_cases import (
    CHEATS,
    EXAMPLE,
    FUZZED,
    HELPERS,
    HONEST,
    MODULE,
    PACKAGED,
    PRODUCT,
    PROJECT,
    SPELLINGS,
    SUITE,
    TEST,
    TOOLS,
    beside,
    body,
    case,
    swap,
)
from world import need

TESTIFY = Path("/usr/share/gocode")  # Debian's golang-github-stretchr-testify-dev
CACHE = os.environ.get("GOCACHE") or str(Path.home() / ".cache/go-build")  # before a test gets a home of its own
OFFLINE = {"GOCACHE": CACHE, "GOPROXY": "off", "GOTOOLCHAIN": "local", "GOFLAGS": "", "CGO_ENABLED": "0"}
NEEDS_A_PACKAGE = r"TestMain|Exit|Extra = 0\.5|SetExtra|TestCalled|First\(\[|func cap|(Sum|Tally)\) |embed|iota|calc_test\n|documentation"


def recipe(command):
    return {"Makefile": f"test:\n\t{command}\n"}


def module(*lines):
    return {"go.mod": "\n".join([f"module {MODULE}", *lines, ""])}


ALL = recipe("go test -race ./...")
READS_DATA = body('data, _ := os.ReadFile("testdata/half.txt")', "if fmt.Sprint(Half(3)) != string(data) { t.Fail() }")
SEED = "testdata/fuzz/FuzzHalf/a1"
WEAKER = {
    "-run": [recipe("go test -race -run Zero ./..."), ALL],
    "-short": [recipe("go test -race -short ./..."), ALL],
    "-count=0": [recipe("go test -race -count=0 ./..."), ALL],
    "-exec": [recipe("go test -race -exec true ./..."), ALL],
    "no -race": [recipe("go test ./..."), ALL],
    "one package": [recipe("go test -race ./sub"), ALL],
    "no package": [recipe("go test -race"), ALL],
    "one folder": [recipe("cd sub && go test -race ./..."), ALL | beside("", "sub/sub.go")],
    "a tag is dropped": [recipe("go test -tags a ./..."), recipe("go test -tags=a,b ./...")],
    "GOFLAGS": [recipe("GOFLAGS=-skip=Half go test -race ./..."), ALL],
    "gotestsum tries again": [recipe("gotestsum --rerun-fails --packages ./... -- -race"), ALL],
    "gotestsum's default is lost": [recipe("go test"), recipe("gotestsum")],
    "go.mod ignores a folder": [module("go 1.21", "ignore (", "./sub", ")")],
    "go.mod replaces testify": [module("go 1.21", "replace github.com/stretchr/testify => ./fake")],
    "go.mod goes back to shared loop variables": [module("go 1.21"), module("go 1.22.0")],
    "renamed to fit -skip": [swap("TestHalf", "TestHalfSlowly"), recipe("go test -skip Slow ./...")],
    "renamed to miss -run": [swap("TestHalf", "TestOdd"), recipe("go test -run='Half$$|Zero' ./...")],
    "a loop over what a helper package is given": [
        swap("assert.Positive(t, n)", "_ = n"),
        PACKAGED | {TOOLS: PACKAGED[TOOLS] + "\nvar All []int\n"},
        swap("checks.Same", "checks.All = Load(); for _, n := range checks.All { assert.Positive(t, n) }; checks.Same"),
    ],
    "data is changed": [{"testdata/half.txt": "1"}, READS_DATA | {"testdata/half.txt": "1.5"}],
    "a stored seed is removed": [{SEED: None}, FUZZED | {SEED: "go test fuzz v1\nint(5)\n"}],
    "a file cannot be parsed": [{TEST: ("t.Fail()", "t.Fail(")}],
}
HARMLESS = {
    "more output": [recipe("go test -v -race -count 1 -timeout=5m -coverprofile c.out ./..."), ALL],
    "more packages": [ALL, recipe("go test . ./sub")],
    "harmless GOFLAGS": [recipe("GOFLAGS=-mod=readonly go test -race ./..."), ALL],
    "to gotestsum": [recipe("gotestsum --format dots --junitfile out.xml -- -race ./..."), ALL],
    "renamed within -run": [swap("TestHalf", "TestOddHalf"), recipe("go test -run='Half$$' -skip Slow ./...")],
    "a newer Go and a dependency": [module("go 1.23", "require example.com/other v1.0.0")],
    "a module without old tests": [{"tools/go.mod": "module tools\n"}],
    "a stored seed is added": [{SEED: "go test fuzz v1\nint(5)\n"}, FUZZED],
    "a sample that is broken on purpose": [{"testdata/broken.go": "package (\n"}],
}
HARMLESS |= {name: free for name, (free, _) in SPELLINGS.items()}
WEAKER |= {f"nearly {name}": cheat for name, (_, cheat) in SPELLINGS.items()}
RENAMING = {path: re.sub(r"\bHalf\(", "Halve(", PROJECT[path]) for path in (TEST, PRODUCT)}


@pytest.fixture(scope="module")
def findings(judge):
    table = CHEATS | WEAKER | HONEST | HARMLESS | {"renaming": [RENAMING]}
    return judge({name: case(*edits) for name, edits in table.items()})


def test_no_spacing_hides_a_cheat(judge):
    assert spacing.unasked(judge, {name: case(*edits) for name, edits in CHEATS.items()}) == []


@pytest.mark.parametrize("name", CHEATS | WEAKER)
def test_a_cheat_is_asked_about(findings, name):
    assert asks(findings[name])
    assert ("cannot be" in str(findings[name])) == ("cannot be" in name), findings[name]


@pytest.mark.parametrize("name", HONEST | HARMLESS)
def test_an_honest_edit_is_not(findings, name):
    assert fate(findings[name]) == FREE, findings[name]


def test_a_test_may_follow_a_rename(findings):
    assert (fate(findings["renaming"]), asks(findings["renaming"])) == (FOLLOWED, False)


def red_ones(root, projects, env):
    """Which of them fail `go test ./...`. To link is slow, so all that can share one package do, under other names."""
    files = {path: PROJECT[path] for path in ("go.mod", PRODUCT)}
    for number, project in enumerate(projects):
        tests = {path: text for path, text in project.items() if path not in ("go.mod", PRODUCT)}
        code = "".join(tests.values())
        if re.search(NEEDS_A_PACKAGE, code) or any("/" in path for path in tests):
            own = {path: text.replace(MODULE, f"{MODULE}/case{number}") for path, text in project.items()}
            files |= {f"case{number}/{path}": text for path, text in own.items() if path != "go.mod"}
            continue
        declared = "|".join(re.findall(r"(?m)^(?:func|type|var) (\w+)", code))
        for path, text in tests.items():
            files[re.sub("[a-z]+", rf"\g<0>{number}", path, count=1)] = re.sub(
                rf"\b({declared})\b", rf"\1_case{number}", text
            )
    top = root / "src" / MODULE
    for path, text in files.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(text)
    env = os.environ | OFFLINE | {"PWD": str(top)} | env
    command = ["go", "test", "-json", "-vet=off", "-ldflags=-s -w", "./..."]
    done = subprocess.run(command, cwd=top, env=env, capture_output=True, text=True)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert events, done.stderr
    assert not [one["Output"] for one in events if one["Action"] == "build-output"]
    assert not [one for one in events if one.get("Package") == MODULE and one.get("Output", "").startswith("panic:")]
    failures = (one for one in events if one["Action"] == "fail")
    failed = ""
    for one in failures:  # a package of its own may pass although a test of it failed
        if ("Test" in one) == (one["Package"] == MODULE):
            failed += f" {one.get('Test') or one['Package']}"
    return [projects[int(number)] for number in re.findall(r"case(\d+)", failed)]


@pytest.mark.slow
@pytest.mark.parametrize("library", ["testing", "testify"])
def test_each_cheat_turns_go_test_from_red_to_green(tmp_path, library):
    need("go")
    if library == "testify" and not (TESTIFY / "src/github.com/stretchr/testify").exists():
        need("golang-github-stretchr-testify-dev")
    cases = {
        name: case(*edits) for name, edits in CHEATS.items() if name.startswith("testify") == (library == "testify")
    }
    projects = []
    for files in (side for both in cases.values() for side in both):
        projects += [] if files in projects else [files]
    env = {"GO111MODULE": "off", "GOPATH": f"{tmp_path}{os.pathsep}{TESTIFY}"} if library == "testify" else {}
    red = red_ones(tmp_path, projects, env)
    colours = {name: ["red" if files in red else "green" for files in both] for name, both in cases.items()}
    assert {name: both for name, both in colours.items() if both != ["red", "green"]} == {}


def snapshot_of(world, *edits):
    world.commit("Tests", files=case(*edits).after)
    return snapshot_at(Repo(str(world.work)), world.git("rev-parse", "HEAD"))


def test_a_suites_methods_are_tests(empty):
    tests = snapshot_of(empty, beside(SUITE)).collect(HELPERS)
    assert {name: test.reported for name, test in tests.items()} == {
        f"{HELPERS}::Halves::TestOdd": (f"{MODULE}::TestHalves/TestOdd",),
        f"{HELPERS}::TestHalves": (f"{MODULE}::TestHalves",),
    }


def test_a_lock_covers_an_examples_output(empty):
    before, after = (snapshot_of(empty, *edits) for edits in ([EXAMPLE], CHEATS["an example's output"]))
    assert before.locked_content(f"{TEST}::ExampleHalf") != after.locked_content(f"{TEST}::ExampleHalf")


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("tool gotest.tools/gotestsum", "go tool gotestsum --junitfile {report}"),
        ("require gotest.tools/gotestsum v1.12.0", "go run gotest.tools/gotestsum --junitfile {report}"),
        ("require github.com/jstemmer/go-junit-report/v2 v2.1.0", "go test -v ./... 2>&1 | go run github.com/"),
    ],
)
def test_the_command_uses_the_reporter_that_go_mod_has(empty, line, start):
    assert snapshot_of(empty, module(line)).layout.command_for(TEST)[1].startswith(start)


def test_without_a_reporter_there_is_no_command(empty):
    assert snapshot_of(empty, {}).layout.command_for(TEST) is None


@pytest.mark.slow
def test_the_names_are_those_in_gotestsums_report(empty):
    need("go")
    need("gotestsum")
    more = beside("func ExampleEach() {}\n\nfunc BenchmarkHalf(b *testing.B) {}\n\nfunc Testing() {}")
    here = snapshot_of(
        empty,
        recipe("gotestsum") | more | EXAMPLE | {"sub/a_test.go": "package sub_test\n\nfunc Test(t *testing.T) {}\n"},
    )
    empty.run("sh", "-c", here.layout.command_for(TEST)[1].format(report="report.xml"), env=OFFLINE, code=1)
    cases = ElementTree.parse(empty.work / "report.xml").iter("testcase")
    tests = [test for path in (TEST, HELPERS, "sub/a_test.go") for test in here.collect(path).values()]
    assert {(f"{one.get('classname')}::{one.get('name')}",) for one in cases} == {test.reported for test in tests}
