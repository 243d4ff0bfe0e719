"""The range door: finding the base in each CI system, and never passing blind."""

import pytest

from ci_clone import FOUND, checkout
from world import BASELINE, FILES, FROZEN, FROZEN_FILE, LEDGER, POLICY, World

PULL_REQUESTS = {
    "github": {"GITHUB_ACTIONS": "true", "GITHUB_BASE_REF": "main", "GITHUB_REF": "refs/pull/1/merge"},
    "gitea": {"GITEA_ACTIONS": "true", "GITHUB_BASE_REF": "main", "GITHUB_REF": "refs/pull/1/head"},
    "gitlab": {"GITLAB_CI": "true", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_COMMIT_BEFORE_SHA": "0" * 40},
    "jenkins": {"JENKINS_URL": "x", "CHANGE_TARGET": "main", "BRANCH_NAME": "PR-1"},
    "buildkite": {"BUILDKITE": "true", "BUILDKITE_PULL_REQUEST_BASE_BRANCH": "main", "BUILDKITE_BRANCH": "topic"},
    "azure": {"TF_BUILD": "True", "SYSTEM_PULLREQUEST_TARGETBRANCH": "refs/heads/main"},
    "unknown": {"CI": "true"},
}


@pytest.fixture(scope="module")
def topic_template(template, tmp_path_factory):
    world = template.copy_to(tmp_path_factory.mktemp("topic"))
    world.branch()
    world.append(FROZEN_FILE)
    world.commit()
    world.commit(files={"typo.txt": ""})
    world.push("HEAD:refs/heads/topic", code=0)
    return world


@pytest.fixture
def red_then_typo(topic_template, tmp_path):
    return topic_template.copy_to(tmp_path)


@pytest.mark.parametrize("system", PULL_REQUESTS)
def test_a_pull_request_is_judged_against_its_target(red_then_typo, system):
    world, ref = red_then_typo, "refs/heads/topic"
    world.on_main(lambda: world.append("billing/rates.py"))
    if system in ("github", "azure"):
        world.git("switch", "-q", "--detach", "main")
        world.git("merge", "--no-edit", "topic")
        world.push(f"HEAD:{(ref := 'refs/pull/1/merge')}", code=0)
    depth = {"gitlab": 20, "jenkins": 0, "buildkite": 0}.get(system, 1)
    assert checkout(world, ref, PULL_REQUESTS[system], depth).findings() == FOUND


def test_the_previous_tip_of_an_unguarded_branch_is_not_the_target(red_then_typo):
    world, red = red_then_typo, red_then_typo.git("rev-parse", "topic~")
    assert checkout(world, "topic", {"GITHUB_REF": "refs/heads/topic"}, event={"before": red}).findings() == FOUND
    assert (
        checkout(world, "topic", {"CI": "1", "CI_COMMIT_BRANCH": "topic", "CI_COMMIT_BEFORE_SHA": red}).findings()
        == FOUND
    )
    world.freezegate("hook", env={"PRE_COMMIT_FROM_REF": red, "PRE_COMMIT_TO_REF": "HEAD"}, code=1)


def test_a_push_to_main_is_judged_by_the_rules_before_it(world):
    before = world.git("rev-parse", "HEAD")
    world.set_policy(approval="trailer", self_approval=True)
    world.commit("Relax\n\nReviewed-by: First <first@example.com>")
    world.land()
    found = {("protected-path", POLICY): "approval"}
    assert checkout(world, "main", {"GITHUB_REF": "refs/heads/main"}, event={"before": before}).findings() == found
    assert (
        checkout(world, "main", {"CI": "1", "CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": before}).findings()
        == found
    )
    assert world.findings("--base", before) == found


def test_a_merge_queue_is_judged_against_its_base(red_then_typo):
    group = {"base_sha": red_then_typo.git("rev-parse", "main"), "base_ref": "refs/heads/main"}
    env = {"GITHUB_REF": "refs/heads/gh-readonly-queue/main/pr-1"}
    assert checkout(red_then_typo, "topic", env, event={"merge_group": group}).findings() == FOUND


def test_an_old_approval_is_verified_in_a_shallow_clone(red_then_typo):
    world = red_then_typo
    world.approve()
    for number in range(3):
        world.on_main(lambda number=number: world.write({f"{number}.txt": ""}))
    world.git("reset", "--soft", "main~3")
    world.commit("Squashed")
    world.git("rebase", "main")
    world.push("+HEAD:topic", code=0)
    assert checkout(world, "topic", PULL_REQUESTS["github"]).findings() == {}


@pytest.mark.parametrize("damage", [("set-url", "origin", "/nowhere"), ("remove", "origin")])
def test_a_shallow_clone_that_cannot_fetch_does_not_pass(red_then_typo, damage):
    runner = red_then_typo.clone("runner", "--depth=1", "--branch=topic")
    runner.git("remote", *damage)
    assert "fetch" in runner.freezegate("hook", env={"CI": "true"}, code=2).said


def test_a_partial_clone_gets_the_same_verdict(red_then_typo):
    red_then_typo.git("-C", red_then_typo.server, "config", "uploadpack.allowFilter", "true")
    assert red_then_typo.clone("runner", "--filter=blob:none", "--branch=topic").findings() == FOUND


def test_a_clone_of_a_working_copy_does_not_trust_its_checked_out_branch(red_then_typo):
    world = red_then_typo
    world.git("clone", "-q", ".", world.folder / "copy")
    assert World(world.folder, world.keys, "copy").findings() == FOUND


def test_a_tag_cannot_pose_as_the_base(red_then_typo):
    red_then_typo.git("tag", "origin/main")
    assert red_then_typo.findings("--base", "origin/main") == FOUND


def test_a_single_branch_clone_fetches_its_target(red_then_typo):
    runner = red_then_typo.clone("runner", "--single-branch", "--branch=topic")
    assert runner.findings() == FOUND
    runner.git("remote", "remove", "origin")
    runner.git("update-ref", "-d", "refs/remotes/origin/main")
    runner.freezegate("check", code=2)


def test_a_push_that_creates_a_guarded_branch_is_judged_against_the_default(red_then_typo):
    red_then_typo.git("-C", red_then_typo.server, "branch", "release/2", "topic")
    runner = checkout(
        red_then_typo,
        "release/2:refs/remotes/origin/release/2",
        {"GITHUB_REF": "refs/heads/release/2"},
        event={"before": "0" * 40, "created": True},
    )
    assert runner.findings() == FOUND


def test_grafts_hide_nothing(red_then_typo):
    world = red_then_typo
    world.write({".git/info/grafts": f"{world.git('rev-parse', 'main')} {world.git('rev-parse', 'topic')}\n"})
    assert world.findings() == FOUND


def test_on_a_conflict_the_branch_is_judged_from_the_merge_base(red_then_typo):
    red_then_typo.on_main(lambda: red_then_typo.write({"typo.txt": "other", "billing/rates.py": ""}))
    assert red_then_typo.findings() == FOUND


def test_staged_changes_count_even_on_a_stale_branch(world):
    world.branch()
    world.on_main(lambda: world.write({"a.txt": ""}))
    world.append(FROZEN_FILE)
    world.git("add", "-A")
    assert world.findings() == FOUND


def test_the_whole_state_is_checked(world):
    world.land({BASELINE: "", "tests/golden/invoice.json": ""})
    assert {rule for rule, _ in world.findings()} == {"baseline-behind", "lock-mismatch"}


def test_the_commit_that_introduces_the_policy_serves_as_the_target(world):
    ours = {path: world.read(path) for path in (POLICY, LEDGER, BASELINE)}
    world.land(dict.fromkeys(ours))
    world.branch()
    world.commit(files=ours)
    world.on_main(lambda: world.append("billing/rates.py"))
    assert world.findings() == {}
    world.git("merge", "--no-edit", "main")
    world.append(FROZEN_FILE)
    world.commit()
    assert world.findings() == FOUND
    world.push(code=1)
    world.commit(files={FROZEN_FILE: FILES[FROZEN_FILE]})
    world.push(code=0)


def test_a_ledger_that_was_already_there_ratchets_through_adoption(world):
    policy = world.read(POLICY)
    world.land({POLICY: None})
    world.set_row(FROZEN)
    world.commit(files={POLICY: policy})
    assert "unfrozen" in world.push(code=1).said
