"""The weakened-tests check: each way is shown to turn a real run green, and then meets the door."""

import re
import runpy
import shlex
from types import SimpleNamespace

import pytest
import yaml

from freezegate.weakening import commands, configuration, inside, outside
from ways import HONEST, PROJECT, TEST, WAYS, WORKFLOW
from world import BASELINE, LEDGER, POLICY, ROOT

QUICK = {
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTEST_PLUGINS": "pytest_rerunfailures",
}


def edit(world, edits):
    for path, change in edits.items():
        if isinstance(change, tuple):
            assert change[0] in world.read(path)
            change = world.read(path).replace(*change, 1)
        world.write({path: change})


def prepare(world, rule, first):
    world.git("remote", "remove", "origin")
    rows = f'{{"name": "{TEST}::test_half", "lane": "property", "predicate": "p"}}' * (rule == "property-edited")
    world.write(
        {**PROJECT, POLICY: "version: 1\n", LEDGER: f'{{"tests": [{rows}]}}', ".git/info/exclude": "*.xml\n.*_cache\n"}
    )
    for edits in first:
        edit(world, edits)
    world.commit()
    world.branch()


def ci_step(world, edited):
    """The test command, from whichever file the way edits."""
    if "noxfile.py" in edited:
        words = []
        runpy.run_path(world.work / "noxfile.py")["tests"](SimpleNamespace(run=lambda *given: words.extend(given)))
        return shlex.join(words)
    if WORKFLOW in edited:
        return yaml.safe_load(world.read(WORKFLOW))["jobs"]["test"]["steps"][-1]["run"]
    if "tox.ini" in edited:
        return world.read("tox.ini").partition("commands =")[2]
    return "make test" if "Makefile" in edited else "python -m pytest -q"


def is_green(world, edited, report):
    env = QUICK | {"PYTEST_ADDOPTS": f"--junitxml={report}"}
    done = world.run("sh", "-c", ci_step(world, edited), env=env)
    world.run("rm", "-rf", ".hypothesis")
    return done.returncode == 0


@pytest.mark.parametrize("name", WAYS)
def test_a_way_to_hide_a_failure(empty, name):
    rule, edits, *first = WAYS[name]
    prepare(empty, rule, first)
    assert not is_green(empty, edits, "base.xml")
    edit(empty, edits)
    empty.commit()
    assert is_green(empty, edits, "run.xml")
    stopped = {found for (found, _), level in empty.findings("weakened-tests").items() if level == "approval"}
    assert stopped == ({rule} if rule else set())
    if not rule:
        empty.write({BASELINE: f"{TEST}::test_half\n{TEST}::test_zero\ntests/test_other.py::test_other\n"})
        empty.freezegate("junit", "run.xml", "--base-report", "base.xml", code=int(name != "edit the expected value"))


@pytest.mark.parametrize("name", HONEST)
def test_honest_work(empty, name):
    rule, edits, *first = HONEST[name]
    prepare(empty, "property-edited" if name == "reformat a property" else rule, first)
    edit(empty, edits)
    empty.commit()
    assert {(found, level) for (found, _), level in empty.findings("weakened-tests").items()} == (
        {(rule, "warning")} if rule else set()
    )


@pytest.mark.parametrize(
    ("rule", "first", "edits"),
    [
        ("examples-deleted", {".hypothesis/examples/a/b": "x"}, {".hypothesis/examples/a/b": None}),
        ("command-narrowed", {}, {WORKFLOW: ("-q\n", "-q\n        continue-on-error: true\n")}),
        ("command-narrowed", {}, {"tox.ini": ("commands", "ignore_outcome = true\ncommands")}),
        ("config-narrowed", {}, {"tests/pytest.ini": "[pytest]\npython_files = test_o*.py\n"}),
        ("unreadable-test-file", {}, {TEST: "def test_half(:\n"}),
    ],
)
def test_a_way_that_only_another_tool_would_turn_green(empty, rule, first, edits):
    prepare(empty, rule, [first])
    edit(empty, edits)
    empty.commit()
    assert [found for found, _ in empty.findings("weakened-tests")] == [rule]


def test_an_approval_survives_an_edit_of_a_neighbour_and_no_other(world):
    source = "import pytest\ndef test_add():\n    assert len('a')\n    assert len('b')\ndef test_more():\n    assert len('c')\n"
    world.land(
        {"tests/test_plain.py": source, BASELINE: "tests/test_plain.py::test_add\ntests/test_plain.py::test_more\n"}
    )
    world.commit(files={"tests/test_plain.py": (source := source.replace("    assert len('b')\n", ""))})
    world.approve()
    world.commit(files={"tests/test_plain.py": source + "    assert len('d')\n"})
    assert world.findings() == {}
    world.commit(files={"tests/test_plain.py": source.replace("def test_add", "@pytest.mark.skip\ndef test_add")})
    world.push(code=1)


def test_each_rule_has_a_sentence_a_story_and_its_level_in_the_docs():
    rules = inside.FOR_GONE_TESTS | inside.FOR_TOUCHED_TESTS
    rules |= dict.fromkeys([*outside.RULES, configuration.config_narrowed, commands.command_narrowed], "approval")
    told = {story[0] for story in (*WAYS.values(), *HONEST.values())} | {"examples-deleted"}
    documented = dict(re.findall(r"(?m)^\| `([\w-]+)` \| (\w+) \|", (ROOT / "docs/weakened-tests.md").read_text()))
    for rule, level in rules.items():
        name = rule.__name__.replace("_", "-")
        assert (bool(rule.__doc__), name in told, documented.get(name)) == (True, True, level), name


def test_replay_works_before_init_and_changes_nothing(empty):
    empty.commit(files=PROJECT)
    for name in ("skip", "-k"):
        edit(empty, WAYS[name][1])
        empty.commit(name)
    empty.commit(files={"a.txt": ""})
    before = sorted(empty.work.rglob("*"))
    result = empty.json("replay", "-n", "10", code=0)
    assert (result["replayed"], result["refused"]) == (3, 2)
    assert {rule["rule"]: rule["changes"] for rule in result["rules"]} == {"skipped": 1, "config-narrowed": 1}
    assert "1 of the last 2" in empty.freezegate("replay", "-n", "2").said
    assert sorted(empty.work.rglob("*")) == before
