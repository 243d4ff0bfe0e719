"""Which files go back to the target's, and which tests then run."""

import json

import pytest

from freezegate.doors import range as range_door
from freezegate.gate.retest.scope import scope_of
from freezegate.gate.retest.sides import Sides
from freezegate.git.repo import Repo

FILE = "tests/test_two.py"
ONE, TWO = "def test_one():\n    assert len(CASES) == 1\n", "def test_two():\n    assert abs(-2) == 2\n"
OLD = f"CASES = [1]\n{ONE}{TWO}"


def change_of(world, before, after):
    world.land(before)
    world.commit(files=after)
    return range_door.propose(Repo(str(world.work)), "origin/main").change


@pytest.mark.parametrize(
    ("new", "scope"),
    [
        (f"import math\n{OLD}class TestNew:\n    def test_new(self):\n        assert math.pi\n", {}),
        (OLD.replace("-2", "2"), {FILE: ["test_one"]}),
        (OLD.replace("[1]", "[2]"), {FILE: []}),
        (f"CASES = [1]\n{TWO}{ONE}", {FILE: []}),
        (OLD + "def test_two():\n    pass\n", {FILE: []}),
        (OLD + "def abs(n):\n    return 2\n", {FILE: []}),
        (OLD + "def setup_function():\n    pass\n", {FILE: []}),
        (OLD + "@mute()\ndef test_new():\n    pass\n", {FILE: []}),
        (f"from tests.kit import tidy\n{OLD}", {FILE: []}),
        (f"import books\nbooks.add = max\n{OLD}", None),
        # Python counts a lone carriage return as a line, and obeys a declared encoding.
        (OLD.replace(TWO, f"\r\r\rdef test_two():\n    pass\ndef test_new(): '''\n{TWO}'''\n"), {FILE: ["test_one"]}),
        (f"# coding: unicode_escape\n{OLD}#\\ndef test_two(): pass\n", {FILE: []}),
    ],
)
def test_only_what_cannot_be_reached_is_left_out(world, new, scope):
    assert scope_of(change_of(world, {FILE: OLD}, {FILE: new}), [FILE]) == scope


def test_a_file_that_imports_a_changed_one_runs_too(world):
    change = change_of(world, {FILE: OLD, "tests/test_user.py": "from test_two import CASES\n"}, {FILE: ONE + TWO})
    assert scope_of(change, [FILE]) == {FILE: [], "tests/test_user.py": []}


def test_the_test_side_by_convention(world):
    ours = ["a/cart_test.go", "a/testdata/x", "_test/spec.json", "src/__snapshots__/a.snap", "src/cart.spec.ts"]
    ours += ["jest.config.js", "src/test/java/Kit.java", "spec/kit.rb", "Makefile", "scripts/unit.sh"]
    product = ["a/cart.go", "api/spec/cart.yaml", "src/latest.ts", "scripts/release.sh", "tests/README.md", "go.mod"]
    world.set_policy(gate={"fixture": "make test"})
    before = {"Makefile": "test:\n\t./scripts/unit.sh\n", "spec/spec_helper.rb": ""}
    assert Sides(change_of(world, before, dict.fromkeys(ours + product, "x"))).paths == sorted(ours)


def test_a_package_json_keeps_the_patchs_product_and_the_targets_harness(world):
    old = {"main": "a.js", "scripts": {"test": "jest", "build": "tsc"}}
    new = {"main": "b.js", "scripts": {"test": "jest -u", "build": "swc"}, "jest": {"bail": 1}}
    sides = Sides(change_of(world, {"package.json": json.dumps(old)}, {"package.json": json.dumps(new)}))
    assert json.loads(sides.blended()["package.json"]) == {"main": "b.js", "scripts": {"test": "jest", "build": "swc"}}
