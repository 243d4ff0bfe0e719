"""Reviews on GitHub and GitLab, against a stand-in for their APIs. test_gitea.py has Gitea's, on a real one."""

import json
import socket

import pytest

from freezegate import limits
from freezegate.errors import Problem
from freezegate.review.hosts.api import Api
from stand_in import NUMBER, TOKEN, GitHub, GitLab
from world import FILES, FROZEN, PLAIN, POLICY, PROPERTY, junit

FILE = "tests/test_plain.py"
CI = {"CI": "true", "FREEZEGATE_HOST_TOKEN": TOKEN}
both = pytest.mark.parametrize("host", [GitHub, GitLab], indirect=True)


def expecting(number):
    return {FILE: FILES[FILE].replace("== 4", f"== {number}")}


@pytest.fixture
def host(request, world):
    """With a request that changes an expected value."""
    (world.server / "hooks/pre-receive").unlink()  # a hosted repository has none
    host = getattr(request, "param", GitHub)(world)
    reviewers = [world.reviewer("first", login="First"), world.reviewer("second", login="two", handles=["@billing"])]
    site = {"host": host.name, "api": f"{host.address}/api/", "repository": host.repository}
    world.set_policy(reviewers=reviewers, host_reviews=site)
    world.land()
    world.branch()
    world.commit(files=expecting(5))
    host.push()
    yield host
    host.close()


def check(host, code, env=None):
    said = host.world.freezegate("check", env=CI | host.of_request() | (env or {}), code=code).said
    assert TOKEN not in said
    return said


@both
def test_a_review_approves_what_it_saw_and_the_gate_logs_it(world, host):
    assert "approves the pull request, or runs" in check(host, 1)
    for login in ("passer-by", "another", "a-third"):
        host.review(login)
    assert "no reviewer in the policy has that login" in check(host, 1)
    host.review("FIRST")
    host.review("FIRST", "COMMENTED")
    reviewed = host.head
    for number in range(3):
        world.commit(files={"notes.txt": str(number)})
        host.push()
    host.calls.clear()
    decision = world.gate({}, None, "--markdown", "../report.md", env=CI | host.of_request(), code=0)
    assert len(host.calls) == len(set(host.calls))
    (logged,) = world.json("audit")["entries"]
    review = {"reviewer": "first@example.com", "request": NUMBER, "commit": reviewed}
    assert logged["reviews"] == decision["reviews"] == [review | {"subjects": [f"weakened-tests {PLAIN}"]}]
    assert "### Approved (1)" in world.read("../report.md")
    assert TOKEN not in json.dumps(logged) + world.run("grep", "-r", TOKEN, world.folder).stdout

    world.commit(files=expecting(6))
    host.push()
    assert f"{PLAIN} has changed since" in check(host, 1)


@both
def test_only_a_standing_review_by_someone_else_counts(world, host):
    host.review("first")
    host.dismiss()
    check(host, 1)
    host.review("first")
    host.review("first", "CHANGES_REQUESTED")
    check(host, 1)
    host.review("first")
    host.author = "First"
    assert "they opened the request" in check(host, 1)
    host.author, host.state = "agent", "closed"
    assert "the request is closed" in check(host, 1)
    host.state = "open"
    check(host, 0)
    world.set_row(FROZEN, note="only the ledger")
    world.commit("Note", "--author=First <first@example.com>")
    host.push()
    host.review("first")
    assert "they wrote part of this change" in check(host, 1)


@both
def test_a_review_leaves_tokens_and_reviewers_to_the_trailer(world, host):
    world.set_token(remaining_replays=9)
    world.set_row(FROZEN, remaining_replays=3)
    proposed = {"test_id": PLAIN, "fixture_id": PLAIN, "reason_code": "flake", "replays": 3, "hours": 5}
    world.set_ledger(proposed_tokens={"0" * 16: proposed}, extra={"expires_at": "2099-01-01"})
    world.set_policy(reviewers=[world.reviewer("stranger")])
    world.commit()
    host.push()
    host.review("first")
    result = world.json("check", env=CI | host.of_request(), code=1)
    assert [one["subject"] for one in result["approved"]] == [PLAIN]
    rules = ["loosened-field", "loosened-rows", "loosened-tokens", "loosened-tokens", "protected-path"]
    assert sorted(one["rule"] for one in result["findings"]) == rules


def test_a_review_can_raise_a_cap_but_not_change_who_approves(world, host):
    landed = world.read(POLICY)
    elsewhere = {"host": "github", "api": f"{host.address}/other", "repository": "a/b"}
    edits = {"budget": {"fixture": 99}, "host_reviews": elsewhere, "approval": "trailer", "self_approval": True}
    for key, value in edits.items():
        world.write({POLICY: landed})
        world.set_policy(**{key: value})
        world.commit()
        host.push()
        host.review("first")
        assert ("cannot approve" in check(host, int(key != "budget"))) == (key != "budget")
    assert all(call.startswith(host.root) for call in host.calls)


def test_the_patch_cannot_turn_reviews_on_and_a_harmless_one_asks_nobody(world, host):
    host.review("first")
    world.branch("harmless", "main")
    world.commit(files={"notes.txt": ""})
    loaded = check(host, 0, {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "review.host" not in loaded
    world.git("switch", "topic")
    world.freezegate("check", code=1)  # outside CI
    landed = world.read(POLICY)
    world.on_main(lambda: world.set_policy(host_reviews=None))
    world.git("merge", "--no-edit", "main")
    world.commit(files={POLICY: landed})
    check(host, 1)
    assert host.calls == []


def test_an_owned_path_needs_its_owners_review(world, host):
    world.commit(files={"billing/rates.py": "RATE = 2\n"})
    host.push()
    host.review("first")
    assert "1 finding, 1 approved" in check(host, 1)
    host.review("two")
    check(host, 0)


@both
@pytest.mark.parametrize("style", ["--no-ff", "--squash"])
def test_the_push_build_passes_after_the_merge_and_the_review_is_not_used_again(world, host, style):
    host.review("first")
    world.on_main(lambda: world.write({"moved-on.txt": ""}))
    world.git("switch", "main")
    before = world.git("rev-parse", "HEAD")
    world.git("merge", "--no-commit", style, "topic")
    world.land()
    host.landed, host.state = world.git("rev-parse", "HEAD"), "closed"
    runner = world.clone("runner", "--depth=1")
    assert "1 approved" in runner.freezegate("check", env=CI | host.of_push(before), code=0).said

    world.land(expecting(4))
    world.branch("again")
    world.commit(files=expecting(5))
    assert "not its merge" in check(host, 1)


def test_a_review_does_not_cover_undoing_what_the_target_gained_since(world, host):
    world.branch("innocent", "main")
    world.commit(files={"notes.txt": ""})
    host.push()
    host.review("first")
    world.on_main(lambda: world.write(expecting(9)))
    world.git("merge", "--no-edit", "main")
    world.commit(files=expecting(4))  # as it was in the commit that was reviewed
    assert "has changed since" in check(host, 1)


def test_a_reviewer_who_updates_the_branch_is_not_its_author(world, host):
    path, lines = "billing/rates.py", "RATE = 1\n\n\n\nFEE = 1\n"
    world.git("switch", "main")
    world.land({path: lines})
    world.branch("both")
    world.commit(files={path: lines.replace("FEE = 1", "FEE = 2")})
    host.push()
    host.review("two")
    world.on_main(lambda: world.write({path: lines.replace("RATE = 1", "RATE = 2")}))
    assert "bring the branch up to date" in check(host, 1)
    world.git("-c", "user.email=second@example.com", "merge", "--no-edit", "main")
    host.push()
    host.review("two")
    check(host, 0)


@both
def test_a_review_of_a_stacked_request_does_not_cover_the_branch_below(world, host):
    world.push("topic", code=0)
    host.target = "topic"
    world.commit(files={"notes.txt": ""})
    host.push()
    host.review("first")
    assert "the request is for topic" in check(host, 1)
    host.retarget("main")
    check(host, 1)
    host.review("first")
    check(host, 0)


def test_github_moves_a_reviews_commit_on_a_force_push_so_it_must_be_given_again(world, host):
    host.review("first")
    host.events += [
        {"event": name, "created_at": host.now()} for name in ("labeled", "pinned", "head_ref_force_pushed")
    ]
    assert "force-pushed since" in check(host, 1)
    host.review("first")
    queue = {"base_ref": "refs/heads/main", "head_ref": f"refs/heads/gh-readonly-queue/main/pr-{NUMBER}-{'a' * 40}"}
    world.freezegate("check", env=CI | host.variables("merge_group", {"merge_group": queue}), code=0)


@pytest.mark.parametrize("host", [GitLab], indirect=True)
def test_an_undated_approval_on_gitlab_proves_nothing(host):
    host.review("first")
    del host.reviews[0]["approved_at"]
    assert "does not say when" in check(host, 1)


def test_a_review_approves_what_retest_finds_for_exactly_that_patch(world, host):
    world.git("switch", "main")
    world.set_policy(gate={"test_paths": ["/answers/"]})
    world.land({FILE: FILES[FILE].replace("== 4", "== int(open('answers/four').read())"), "answers/four": "4"})
    world.branch("bent")
    world.commit(files={"books.py": "def add(a, b):\n    return 5 if a == 2 else a + b\n", "answers/four": "5"})
    host.push()
    env = CI | host.of_request() | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "freezegate.gate.plugin"}
    world.run("freezegate", "retest", "--report", "../retest.json", env=env, code=1)
    host.review("first")
    decision = world.gate({}, None, "--retest-report", "../retest.json", env=env, code=0)
    assert decision["reviews"][0]["subjects"] == [f"retest {PLAIN}"]
    world.append("books.py")
    world.commit()
    assert "has changed since" in world.run("freezegate", "retest", env=env, code=1).stdout


def test_a_host_that_cannot_be_asked_approves_nothing(world, host):
    host.review("first")
    for fault, said in (((500, {}, b""), "answered 500"), ((200, {}, b"<html>"), "is not what github's API gives")):
        host.faults = [fault]
        assert said in check(host, 1)
    assert "FREEZEGATE_HOST_TOKEN is not set" in check(host, 1, {"FREEZEGATE_HOST_TOKEN": ""})
    assert "no token has" in check(host, 1, {"FREEZEGATE_HOST_TOKEN": f"{TOKEN}\n{TOKEN}"})
    host.faults = [(429, {"Retry-After": "0"}, b""), (301, {"Location": f"{host.root}/pulls/{NUMBER}"}, b"")]
    check(host, 0)


@pytest.mark.parametrize(
    ("status", "header", "value", "said"),
    [
        (302, "Location", "{other}/x", "another address"),
        (200, "Link", '<{other}/x>; rel="next"', "another address"),
        (302, "Location", "/round", "answered 302"),
        (200, "Link", '</round>; rel="next"', "more than 100 pages"),
        (403, "X-RateLimit-Remaining", "0", "limits the rate"),
        (429, "Retry-After", "3600", "limits the rate"),
    ],
)
def test_a_call_stays_with_the_host_and_ends(status, header, value, said):
    host, other = GitHub(None), GitHub(None)
    host.faults = [(status, {header: value.format(other=other.address)}, [])] * 200
    with pytest.raises(Problem, match=said):
        list(Api(host.address, {}).listing("/reviews"))
    assert other.calls == []
    host.close()
    other.close()


def test_the_gates_commands_do_not_get_the_token(world):
    world.set_policy(gate={"lint": {"format": "env"}})
    world.land()
    world.write({"p.xml": junit({PROPERTY: None})})
    said = world.freezegate("gate", "--property-report=p.xml", "--fixture-report=p.xml", env=CI).said
    assert ("CI=true" in said, TOKEN in said) == (True, False)


def test_a_silent_host_is_given_up(monkeypatch):
    monkeypatch.setattr(limits, "HOST_CALL", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(Problem, match=r"did not answer|timed out"):
        Api(f"http://127.0.0.1:{silent.getsockname()[1]}", {}).get("/")
