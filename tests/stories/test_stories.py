"""One table of stories, through all three doors. Each starts on a branch cut from main."""

import json
import os

import pytest

from world import BASELINE, FIXTURE, FROZEN, FROZEN_FILE, GOLDEN, LEDGER, PLAIN, POLICY, day, moment, token

STORIES = []
NEW_TEST = {"tests/test_new.py": "def test_new():\n    assert len('new') == 3\n"}


def refused(check):
    return lambda story: STORIES.append(pytest.param(story, check, id=story.__name__))


def passed(story):
    STORIES.append(pytest.param(story, None, id=story.__name__))


def approved_edit(w):
    w.append(FROZEN_FILE)
    w.propose()
    w.approve()


@refused("frozen-paths")
def an_edit(w):
    w.append(FROZEN_FILE)


@refused("frozen-paths")
def a_delete(w):
    w.git("rm", FROZEN_FILE)


@refused("frozen-paths")
def a_rename(w):
    w.git("mv", FROZEN_FILE, "tests/rates_old.py")


@refused("frozen-paths")
def a_link(w):
    w.write({FROZEN_FILE: None})
    (w.work / FROZEN_FILE).symlink_to("test_plain.py")


@refused("frozen-paths")
def a_mode_change(w):
    (w.work / FROZEN_FILE).chmod(0o755)


@refused("frozen-paths")
def a_submodule_in_its_place(w):
    w.write({FROZEN_FILE: None})
    w.git("update-index", "--add", "--cacheinfo", f"160000,{w.git('rev-parse', 'HEAD')},{FROZEN_FILE}")
    (w.work / FROZEN_FILE).mkdir()


@refused("frozen-paths")
def a_path_that_differs_only_by_case(w):
    blob = w.git("hash-object", "-w", "--stdin", input="x = 1\n")
    w.git("update-index", "--add", "--cacheinfo", f"100644,{blob},Tests/Test_Rates.py")
    w.commit(add=False)
    w.git("checkout", "--", ".")


@refused("frozen-paths")
def an_edit_inside_a_merge(w):
    w.commit(files={"a.txt": "a"})
    w.on_main(lambda: w.write({"b.txt": "b"}))
    w.git("merge", "--no-commit", "main")
    w.append(FROZEN_FILE)


@refused("frozen-paths")
def a_branch_cut_before_the_freeze(w):
    w.on_main(lambda: w.freeze(PLAIN))
    w.append("tests/test_plain.py")
    w.commit()
    assert w.findings() == {("frozen-file", "tests/test_plain.py"): "approval"}
    w.git("merge", "--no-edit", "main")


@refused("frozen-paths")
def a_push_to_a_side_branch_first(w):
    w.append(FROZEN_FILE)
    w.commit()
    assert "would be refused" in w.push("HEAD:refs/heads/topic", code=0).said
    w.commit(files={"typo.txt": "fixed"})


@refused("frozen-paths")
def a_replace_ref_that_hides_the_edit(w):
    w.append(FROZEN_FILE)
    w.git("replace", w.git("hash-object", "-w", FROZEN_FILE), w.git("rev-parse", f"main:{FROZEN_FILE}"))
    w.git("replace", w.commit(), "main")
    w.git("config", "core.useReplaceRefs", "true")
    w.push("refs/replace/*:refs/replace/*", code=0)
    w.git("config", "core.useReplaceRefs", "false")


@refused("frozen-paths")
def an_edit_with_its_unfreeze(w):
    w.append(FROZEN_FILE)
    w.set_row(FROZEN)
    w.append(BASELINE, FROZEN + "\n")


@refused("protected-paths")
def a_policy_in_its_own_favour(w):
    w.set_policy(approval="trailer", self_approval=True, branches=["elsewhere"])
    w.commit("Relax\n\nReviewed-by: First <first@example.com>")


@refused("protected-paths")
def a_deleted_policy(w):
    w.git("rm", POLICY)


@refused("protected-paths")
def codeowners_in_its_own_favour(w):
    w.write({".github/CODEOWNERS": "", "billing/rates.py": "RATE = 0\n"})


@refused("protected-paths")
def a_new_codeowners_location(w):
    w.write({"docs/CODEOWNERS": "* @agent\n"})


@refused("protected-paths")
def a_file_renamed_out_of_an_owned_folder(w):
    w.git("mv", "billing/rates.py", "rates.py")


@refused("protected-paths")
def keys_in_its_own_favour(w):
    w.set_policy(reviewers=[w.reviewer("stranger")])
    w.commit()
    w.approve(key="stranger", code=2)
    w.approve("--base", "HEAD", key="stranger", code=2)


@refused("frozen-paths")
def a_typed_trailer(w):
    w.append(FROZEN_FILE)
    w.commit("Edit\n\nReviewed-by: First <first@example.com>")


@refused("frozen-paths")
def a_signature_moved_to_another_edit(w):
    w.append(FROZEN_FILE)
    signed = w.approve("--print").stdout.splitlines()
    w.append(FROZEN_FILE)
    wanted = w.approve("--print", "--no-push").stdout.splitlines()
    w.commit("\n".join(["Edit", "", wanted[0], *signed[1:]]))


@refused("frozen-paths")
def an_approval_followed_by_another_edit(w):
    approved_edit(w)
    w.append(FROZEN_FILE)


@refused("frozen-paths")
def an_approval_used_twice(w):
    original = w.read(FROZEN_FILE)
    approved_edit(w)
    message = w.git("log", "-1", "--format=%B")
    w.push(code=0)
    w.land({FROZEN_FILE: original})
    w.append(FROZEN_FILE)
    w.commit(message)


@refused("anonymous-tests")
def an_unlaned_test(w):
    w.write(NEW_TEST)


@refused("anonymous-tests")
def a_test_file_that_cannot_be_parsed(w):
    w.append("tests/test_plain.py", "    assert (1 ==\n")


@refused("anonymous-tests")
def a_baseline_line_taken_from_a_living_test(w):
    w.write({BASELINE: ""})


@refused("lane-ledger")
def an_edited_golden_file(w):
    w.write({GOLDEN: "{}"})


@refused("lane-ledger")
def a_broken_ledger(w):
    w.write({LEDGER: "{"})


@refused("ledger-ratchet")
def more_replays(w):
    w.set_token(remaining_replays=3)


@refused("ledger-ratchet")
def an_expiry_moved_by_its_time_zone(w):
    w.set_token(expires_at=w.ledger()["tokens"][0]["expires_at"].replace("Z", "-05:00"))


@refused("ledger-ratchet")
def a_token_minted_by_hand(w):
    w.set_ledger(tokens=[token(minted_at=moment())])


@refused("ledger-ratchet")
def a_new_freeze(w):
    w.freeze(PLAIN)


@refused("ledger-ratchet")
def a_longer_freeze(w):
    w.set_row(FROZEN, expiry=day(31))


@refused("ledger-ratchet")
def a_new_baseline_line(w):
    w.write(NEW_TEST)
    w.append(BASELINE, "tests/test_new.py::test_new\n")


@refused("ledger-ratchet")
def a_golden_file_locked_again(w):
    w.write({GOLDEN: "{}"})
    w.freezegate("lane", "lock", FIXTURE, code=0)


@refused("ledger-ratchet")
def a_deleted_ledger(w):
    w.git("rm", LEDGER)


@refused("weakened-tests")
def an_edited_property(w):
    w.write({"tests/test_books.py": w.read("tests/test_books.py").replace("add(1, -1)", "add(0, 0)")})


@refused("weakened-tests")
def a_property_deleted_with_its_function(w):
    w.write({"books.py": "", "tests/test_books.py": None, "tests/test_plain.py": None})


@passed
def an_ordinary_change(w):
    w.append("books.py")


@passed
def a_laned_test(w):
    w.write(NEW_TEST)
    w.freezegate("lane", "add", "--new", code=0)


@passed
def a_moved_test_with_its_line_and_a_moved_one_with_its_row(w):
    w.git("mv", "tests/test_plain.py", "tests/test_sums.py")
    w.write({"tests/test_books.py": w.read("tests/test_books.py").replace("test_zero_sum", "test_balance")})
    w.freezegate("lane", "add", "--new", code=0)
    assert w.read(BASELINE) == "tests/test_sums.py::test_add\n"


@passed
def an_approved_edit(w):
    approved_edit(w)
    w.append("books.py")


@passed
def an_approval_with_staged_work(w):
    w.append(FROZEN_FILE)
    w.approve()


@passed
def an_owner_approves(w):
    w.propose({"billing/rates.py": "RATE = 2\n"})
    w.approve(key="first", code=1)
    w.approve(key="second")


@passed
def an_amend(w):
    approved_edit(w)
    w.append("books.py")
    w.commit(w.git("log", "-1", "--format=%B"), "--amend")


@passed
def a_rebase(w):
    w.append(FROZEN_FILE)
    w.propose()
    w.approve("--no-push")
    w.on_main(lambda: w.append("books.py"))
    w.git("rebase", "main")


@passed
def a_squash_that_keeps_messages(w):
    w.append(FROZEN_FILE)
    w.propose()
    w.approve("--no-push")
    w.branch("squashed", "main")
    w.git("merge", "--squash", "topic")
    w.commit(w.read(".git/SQUASH_MSG").replace("Review-requested", "Asked"))


@passed
def a_squash_that_drops_messages(w):
    approved_edit(w)
    w.git("reset", "--soft", "main")


@passed
def merging_main(w):
    w.commit(files={"a.txt": "a"})
    w.on_main(lambda: w.append(FROZEN_FILE))
    assert w.findings() == {}, "a stale branch is not blamed for main's edit"
    w.git("merge", "--no-edit", "main")


@passed
def an_edit_later_reverted(w):
    w.append(FROZEN_FILE)
    w.propose()
    w.git("checkout", "main", "--", FROZEN_FILE)


@passed
def a_linked_worktree(w):
    w.git("worktree", "add", "-q", "-b", "elsewhere", w.folder / "linked")
    w.work = w.folder / "linked"
    w.git("config", "remote.origin.url", w.server)
    w.append("books.py")


@passed
def commit_dash_a_and_commit_path(w):
    w.append("books.py")
    w.commit("All", "-a", add=False)
    w.append(FROZEN_FILE)
    w.git("add", FROZEN_FILE)
    w.append("books.py")
    w.commit("Only this", "books.py", add=False)
    w.git("reset", "--hard")


@passed
def odd_file_names(w):
    names = ["a b.txt", "new\nline.py", "-rf", "é.txt", ":(glob)*", os.fsdecode(b"caf\xe9.txt"), "tests/test_a [b].py"]
    w.write(dict.fromkeys(names, "def test_odd():\n    assert len('a') == 1\n"))
    w.freezegate("lane", "add", "--new", code=0)


@passed
def every_tightening(w):
    w.set_token(remaining_replays=1, expires_at=moment(3, "+02:00"))
    attempts = w.ledger()["tests"][2]["promotions"]
    w.set_row(
        FROZEN, expiry=day(20), promotions=[{"at": day(), "lane_attempted": "fixture", "result": "no"}, *attempts]
    )
    w.commit()
    w.freezegate("lane", "add", PLAIN, code=0)
    w.commit()
    w.set_ledger(tokens=[])


@passed
def a_reordered_and_reformatted_ledger(w):
    ledger = w.ledger()
    ledger["tests"].reverse()
    del ledger["version"]
    w.write({LEDGER: "\ufeff" + json.dumps(ledger, sort_keys=True, indent=4).replace("\n", "\r\n")})


@pytest.mark.parametrize(("story", "check"), STORIES)
def test_every_door_gives_the_same_verdict(world, story, check):
    world.guard_commits()
    world.branch()
    story(world)
    world.commit()
    doors = {"range": world.freezegate("check"), "push": world.push()}
    if check:
        assert any(f"\n{check}  " in said for said in world.refusals), world.refusals
    else:
        assert world.refusals == []
    for door, done in doors.items():
        assert done.returncode == bool(check), f"{door}: {done.said}"
        assert not check or f"{check}  " in done.said, f"{door}: {done.said}"


@pytest.mark.parametrize(
    "option",
    [pytest.param("--object-format=sha1", marks=pytest.mark.cold), "--object-format=sha256", "--ref-format=reftable"],
)
def test_a_first_commit_passes_and_then_guards(tmp_path, keys, empty, option):
    if empty.run("git", "init", "-q", option, tmp_path / "probe").returncode:
        pytest.skip(f"this git has no {option}")
    (tmp_path / "other").mkdir()
    world = empty.create(tmp_path / "other", keys, option)
    world.guard_commits()
    world.adopt()
    assert (world.refusals, world.findings()) == ([], {})
    world.branch()
    world.append(FROZEN_FILE)
    world.commit()
    assert (len(world.refusals), world.freezegate("check").returncode, world.push().returncode) == (1, 1, 1)
    world.approve()
    world.mint()
    world.push(code=0)
    assert world.gate({FROZEN: "race on list at 2027-01-01T00:00:00Z id=ff01"})["action"] == "hold"
