"""The gate's own runs: the target's commands, a coverage floor, what it prints from a failure, and its end."""

import os
import shlex
import signal
import subprocess

import pytest

from world import FIXTURE, FROZEN, GOLDEN, PLAIN, PROPERTY, junit

BOOKS = "def add(a, b):\n    if a == 1:\n        return a + b\n    return b + a\n"  # each lane takes one branch
COVERED = {"books.py": BOOKS, "pytest.ini": "[pytest]\npythonpath = .\naddopts = --cov=books\n"}
FLOOR = {".coveragerc": "[report]\nfail_under = 100\n", ".gitignore": ".coverage\n__pycache__\n.*_cache\n*.xml\n"}


def test_a_coverage_floor_holds_for_both_runs_together(world):
    world.land(COVERED | FLOOR)
    world.freezegate("gate", code=0)
    world.commit(files={"books.py": BOOKS + "def unused():\n    return 0\n"})
    (finding,) = world.json("gate", code=1)["findings"]
    assert "under its floor" in finding["message"]


def test_coverage_left_from_an_earlier_run_does_not_count(world):
    world.set_policy(gate={"property": "pytest --lane property -o addopts="})
    world.land(COVERED | FLOOR)
    world.run("pytest", code=0)
    assert world.json("gate", code=1)["findings"][0]["subject"] == "coverage"


def test_a_failures_text_never_becomes_the_command_to_run(world):
    lock = "sha256:" + "0" * 64
    said = f"freezegate: no lock for x; create it with: touch PWN; freezegate lane lock other --observed {lock}; id"
    (fix, _) = (one["fix"] for one in world.gate({PLAIN + "[$(id)]": said})["findings"])
    assert shlex.split(fix) == ["freezegate", "lane", "lock", PLAIN + "[$(id)]", "--observed", lock]


def stop_a_gate(world, how):
    """What it says after the signal. Its command and that one's child hold our pipe until they are both gone."""
    world.set_policy(gate={"property": "sleep 30 & echo started; wait; echo survived"})
    world.land()
    (scratch := world.folder / "scratch").mkdir()
    env = os.environ | {"TMPDIR": str(scratch)}
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup, the gate would inherit an ignored hang-up
    gate = subprocess.Popen(["freezegate", "gate"], cwd=world.work, env=env, stderr=subprocess.PIPE)
    signal.signal(signal.SIGHUP, before)
    with gate:
        assert gate.stderr.readline() == b"started\n"
        gate.send_signal(how)
        return gate.stderr.read()


@pytest.mark.parametrize("how", [signal.SIGHUP, signal.SIGKILL])
def test_the_tests_end_with_the_gate(world, how):
    assert b"survived" not in stop_a_gate(world, how)


def test_a_gate_that_is_asked_to_stop_also_removes_its_files(world):
    assert b"survived" not in stop_a_gate(world, signal.SIGTERM)
    assert list((world.folder / "scratch").iterdir()) == []


def test_a_failed_property_prints_the_command_that_replays_it(world):
    body = "@given(st.integers())\ndef test_zero_sum(n):\n    assert n < 12345\n"
    world.land({"tests/test_books.py": "from hypothesis import given, strategies as st\n" + body})
    result = world.json("gate", code=1)
    command = result["findings"][0]["fix"]
    assert (result["property"], result["fixture"], "--replay-blob" in command) == ("fail", None, True)
    world.run("rm", "-r", ".hypothesis")
    assert "assert 12345 < 12345" in world.run("sh", "-c", command, code=1).said


def test_real_runs_abstain_on_an_import_error_and_name_a_missing_lock(world):
    assert world.json("gate", code=0)["action"] == "admit"
    world.commit(files={"books.py": "import nowhere\n"})
    assert world.json("gate", code=3)["property"] == "abstain"
    world.git("reset", "--hard", "HEAD~")
    world.commit(files={GOLDEN: None})
    result = world.json("gate", code=3)
    assert (result["fixture"], GOLDEN in result["findings"][0]["message"]) == ("missing", True)


@pytest.mark.parametrize(
    ("gate", "action", "regenerable"),
    [
        ({"lint": {"format": "false", "types": "true"}}, "reject", True),
        ({"lint": {"format": "false", "types": "false"}}, "reject", False),
        ({"property": "sleep 60", "timeout": 1}, "quarantine", False),
        ({"property": "true"}, "quarantine", False),
        ({"fixture": "cp all.xml {report}; exit 9"}, "quarantine", False),
        ({}, "admit", False),
    ],
)
def test_the_targets_commands_are_run(world, gate, action, regenerable):
    world.set_policy(gate={"property": "cp all.xml {report}", "fixture": 'cp all.xml "$FREEZEGATE_REPORT"', **gate})
    world.land({"all.xml": junit(dict.fromkeys([PROPERTY, FIXTURE, FROZEN]))})
    result = world.json("gate")
    assert (result["action"], result["regenerable"]) == (action, regenerable)
