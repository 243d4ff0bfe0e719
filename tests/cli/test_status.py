"""What `status` shows of tokens, flakes and weeks."""

from world import FIXTURE, FLAKE, FROZEN, FROZEN_FILE, PLAIN, PROPERTY

FLAKY = {FROZEN: FLAKE}


def test_status_counts_the_week_and_keeps_text_as_text(world):
    world.set_row(FROZEN, owner="@all | <b>[x](y)")
    world.land()
    world.land({FROZEN_FILE: world.read(FROZEN_FILE) + "# edited\n"})
    world.commit(files={"a.txt": ""})
    for _ in range(2):
        world.gate({}, {PROPERTY: "assert 0"})
    status = world.json("status")
    assert [list(week.values())[1:] for week in status["weeks"][-2:]] == [[0, 0, 0], [1, 1, 1]]
    assert status["freezes"][0]["days_left"] == 30
    markdown = world.freezegate("status", "--format", "markdown").stdout
    assert "xychart-beta" in markdown
    assert not any(word in markdown for word in ("@all", "<b>", "[x]"))


def test_status_names_what_failed_and_passed_on_one_tree(world):
    world.gate({PLAIN + "[hunter2]": "hunter2"})
    assert world.json("status")["flakes"] == []
    for _ in range(3):
        world.gate()
    world.commit(files={"a.txt": ""})
    world.gate({PLAIN: "broken here", FIXTURE: "and this"})
    (flake,) = world.json("status")["flakes"]
    assert (flake["name"], flake["failures"], flake["runs"], flake["rate"]) == (PLAIN, 1, 4, 0.25)
    said = world.freezegate("status").said
    assert all(part in said for part in (flake["last_seen"], "1 of 4 (25%)", f"freezegate flake {PLAIN} --owner"))
    assert "hunter2" not in world.git("log", "-p", "origin/freezegate/log")


def test_status_warns_before_a_token_runs_out(world):
    assert "warning" not in world.freezegate("status").said
    world.gate(FLAKY)
    assert f"warning: the token for {FROZEN} has only 1 replay left" in world.freezegate("status").said
    world.set_token(remaining_replays=9, minted_at="2020-01-01T00:00:00Z")
    world.land()
    assert " ends at " in world.json("status")["tokens"][0]["warning"]


def test_a_name_that_starts_a_line_is_no_command_to_ci(world):
    world.freeze("::error::x")
    (line,) = (line for line in world.freezegate("status", code=0).said.split("\n") if "error::x" in line)
    assert not line.lstrip().startswith("::")


def test_status_names_a_row_that_it_cannot_count(world):
    assert world.json("status")["notes"] == []
    world.set_row(FROZEN, lane="freze")
    (note,) = world.json("status")["notes"]
    assert f"the ledger is invalid at {FROZEN}" in note
