"""The log of spends: what it refuses, what `audit` finds in it, and everything that must not refill a token."""

import json
import os
import time

import pytest

from freezegate import clock
from freezegate.git import writing
from freezegate.git.repo import Repo
from world import FROZEN, PLAIN, moment, token

REF = "refs/heads/freezegate/log"
FLAKY = {FROZEN: "race on list at 2027-01-05T08:00:00Z id=77c0"}
UNHOOKED = "--receive-pack=git -c core.hooksPath=/dev/null receive-pack"


@pytest.fixture(scope="module")
def minted_template(template, tmp_path_factory):
    world = template.copy_to(tmp_path_factory.mktemp("minted"))
    world.mint()
    world.push(code=0)
    return world


@pytest.fixture
def minted(minted_template, tmp_path):
    return minted_template.copy_to(tmp_path)


def spend_all(world):
    assert [world.gate(FLAKY)["action"] for _ in range(3)] == ["hold", "hold", "reject"]


def test_several_tokens_are_spent_together_or_not_at_all(minted):
    minted.mint(test=PLAIN, message="slow", replays=1)
    minted.push(code=0)
    assert [minted.gate({**FLAKY, PLAIN: "slow"})["action"] for _ in range(2)] == ["hold", "reject"]
    assert minted.replays_left() == [0, 1]


def test_nothing_refills_a_spent_token(minted):
    world = minted
    spend_all(world)
    assert world.gate()["action"] == "admit"
    world.branch()
    world.commit(files={"a.txt": ""})
    world.on_main(
        lambda: world.set_token(
            remaining_replays=1, minted_at=world.ledger()["tokens"][0]["minted_at"].replace("Z", "+00:00")
        )
    )
    world.git("rebase", "main")
    assert world.gate(FLAKY)["reason"] == "dead-token"
    assert world.clone("shallow", "--depth=1").gate(FLAKY)["reason"] == "dead-token"
    world.set_ledger(tokens=[token(minted_at=moment(-2))])
    world.commit()
    assert world.gate(FLAKY)["reason"] == "checks-refused"


def test_a_slow_clock_revives_no_token(world):
    """The log's newest entry is ahead of this machine, and past the token's expiry."""
    world.set_token(expires_at=moment(2 / 60))
    world.land()
    append(world, when=time.time() + 240)
    assert world.gate(FLAKY)["reason"] == "dead-token"


@pytest.mark.parametrize("refspec", [f":{REF}", f"+origin/freezegate/log~3:{REF}"], ids=["deleted", "rewound"])
def test_a_log_that_lost_entries_is_an_error_and_not_a_refill(minted, refspec):
    spend_all(minted)
    minted.git("fetch")
    minted.push(refspec, code=1)
    minted.push(refspec, UNHOOKED, code=0)
    result = minted.gate(FLAKY)
    assert result["code"] == 2
    if refspec.startswith(":"):
        assert minted.clone("fresh").gate(FLAKY)["code"] == 2
    minted.run("sh", "-c", result["said"].partition("used it last: ")[2], code=0)
    assert minted.gate(FLAKY)["reason"] == "dead-token"


def append(world, *options, when=None, files=(), **entry):
    world.git("fetch")
    repo, when = Repo(world.work), when or time.time()
    message = json.dumps({"id": os.urandom(4).hex(), "time": clock.stamp(when), "kind": "decision", **entry})
    commit = writing.commit_on(repo, repo.resolve("origin/freezegate/log"), message, when, list(files))
    return world.push(f"{commit}:{REF}", *options)


def test_the_server_keeps_the_log_honest(minted):
    minted.git("fetch")
    assert "five minutes" in append(minted, when=time.time() + 400).said
    assert "dated before" in append(minted, when=time.time() - 400).said
    assert (
        "edits or removes"
        in append(minted, files=minted.git("ls-tree", "-r", "--name-only", "origin/freezegate/log").split()).said
    )
    assert "not a log entry" in append(minted, kind=None).said
    assert append(minted).returncode == 0


def test_audit_answers_sql_and_finds_misuse(minted):
    spend_all(minted)
    minted.gate()
    query = "select patch_id, property, fixture, token_signature, write_bit from patch_gate_log where action = 'admit' and write_bit = true;"
    assert minted.freezegate("audit", "--sql", query, code=0).stdout == ""
    assert minted.json("audit", "--sql", "select count(*) n from patch_gate_log where write_bit")["rows"] == [{"n": 3}]
    minted.freezegate("audit", "--sql", "attach 'x.db' as x", code=2)
    spent = next(entry["spent"] for entry in minted.json("audit")["entries"] if entry.get("spent"))
    append(minted, UNHOOKED, action="admit", write_bit=True, spent=spent)
    assert len(minted.json("audit", code=1)["violations"]) == 2


def test_an_unreachable_remote_gives_no_hold_and_does_not_stop_an_admit(minted):
    minted.git("remote", "set-url", "origin", "/nowhere")
    assert (minted.gate(FLAKY)["code"], minted.gate()["code"]) == (2, 0)


def test_a_runner_needs_only_the_logs_newest_commit(minted):
    for _ in range(3):
        minted.gate()
    runner = minted.clone("runner", "--depth=1")
    assert runner.gate(FLAKY)["action"] == "hold"
    assert runner.git("rev-list", "--count", "refs/freezegate/seen") == "2"
    assert len(runner.json("audit")["entries"]) == 5
