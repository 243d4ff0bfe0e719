"""`init` adopts a repository and loses nothing."""

import pytest
import yaml

from world import BASELINE, FILES, LEDGER, PLAIN, POLICY, junit

FIRST = "First <first@example.com>"
CONFIG = ".pre-commit-config.yaml"


def test_init_adopts_and_is_harmless_the_second_time(empty):
    many = "".join(f"def test_{n}():\n    assert {n} + 1\n" for n in range(400))
    empty.commit(files={**FILES, "tests/test_many.py": many, ".github/workflows/ci.yml": "on: push\n"})
    assert "protects 1 of 12 files" in empty.init().said
    policy = yaml.safe_load(empty.read(POLICY))
    assert policy["budget"] == {"property": 40, "fixture": 202, "freeze": 3}
    assert (policy["branches"], policy["protected_paths"], policy["self_approval"]) == (
        ["main"],
        ["/.github/workflows/"],
        True,
    )
    assert len(empty.read(BASELINE).splitlines()) == 404
    empty.guard_commits()
    empty.commit()
    empty.write({"tests/test_later.py": "def test_later():\n    pass\n"})
    empty.init()
    assert (empty.refusals, empty.git("status", "--porcelain")) == ([], "?? tests/test_later.py")


@pytest.mark.parametrize("folder", [".venv", "env"])
def test_a_virtual_environment_that_git_does_not_ignore_is_no_part_of_the_project(empty, folder):
    test = "def test_theirs():\n    assert abs(1)\n"
    empty.commit(files={**FILES, f"{folder}/ours_test.rb": ""})
    empty.write({f"{folder}/{path}": test for path in ("pyvenv.cfg", "lib/tests/test_a.py", "lib/a_test.rb")})
    said = empty.init().said + empty.freezegate("doctor").said
    assert (said.count(f"{folder}/ours_test.rb"), f"{folder}/lib" in said + empty.read(BASELINE)) == (2, False), said


def test_init_keeps_a_ledger_that_is_there(world):
    ledger = world.read(LEDGER)
    world.land({POLICY: None, LEDGER: None, BASELINE: None, "tests/lane_ledger.json": ledger})
    world.init()
    assert (world.read("tests/lane_ledger.json"), world.read("tests/baseline.txt")) == (ledger, PLAIN + "\n")
    world.commit()
    world.push(code=0)


@pytest.mark.parametrize(
    ("settings", "ledger"),
    [
        ("", ".freezegate/lane_ledger.json"),
        ('[build-system]\nbuild-backend = "setuptools.build_meta"\n', ".freezegate/lane_ledger.json"),
        ('[build-system]\nbuild-backend = "hatchling.build"\n', LEDGER),
        ('[tool.setuptools]\npackages = ["billing"]\n', LEDGER),
    ],
)
def test_the_ledger_is_no_second_package_for_setuptools_to_find(empty, settings, ledger):
    empty.commit(files={**FILES, "pyproject.toml": '[project]\nname = "shop"\n' + settings})
    empty.init()
    assert yaml.safe_load(empty.read(POLICY))["ledger"] == ledger
    empty.write({"tests/test_new.py": "def test_new():\n    assert abs(1)\n"})
    empty.freezegate("lane", "sync", code=0)
    empty.commit()
    empty.push(code=0)
    assert (empty.work / "ledger").exists() == (ledger == LEDGER)


def test_a_team_does_not_get_self_approval(empty):
    empty.commit("One")
    empty.commit("Two", "--author", "Other <other@example.com>")
    assert "second reviewer" in empty.init().said
    assert yaml.safe_load(empty.read(POLICY))["self_approval"] is False


def test_a_failed_init_writes_nothing(empty):
    empty.commit(files={CONFIG: "repos: ["})
    assert CONFIG in empty.init(code=2).said
    assert empty.git("status", "--porcelain") == ""


def test_a_new_key_has_a_passphrase(empty, tmp_path):
    empty.env["HOME"] = str(tmp_path)
    assert "--passphrase-file" in empty.freezegate("init", code=2).said
    (tmp_path / "phrase").write_text("\n")
    empty.freezegate("init", "--passphrase-file", tmp_path / "phrase", code=2)
    (tmp_path / "phrase").write_text("correct horse\n")
    empty.freezegate("init", "--passphrase-file", tmp_path / "phrase", code=0)
    public = empty.run(
        "ssh-keygen", "-y", "-P", "correct horse", "-f", tmp_path / ".ssh/freezegate_ed25519", code=0
    ).stdout
    assert public.split()[1] in empty.read(POLICY)


def test_init_can_baseline_what_only_a_run_sees(empty):
    generated = "for n in 'ab':\n    globals()['test_' + n] = lambda: None\n"
    empty.commit(files={"test_made.py": generated, "jest.xml": junit({"cart adds::an item": None})})
    empty.init("--collect", "--report", "jest.xml")
    assert empty.read(BASELINE) == "cart adds::an item\ntest_made.py::test_a\ntest_made.py::test_b\n"


def test_an_agent_and_a_second_address_do_not_make_a_team(empty):
    for author in (FIRST, "First <home@example.com>", "Claude <noreply@anthropic.com>"):
        empty.commit("Work", "--author", author)
    empty.freezegate("init", "--key", empty.keys / "first.pub", code=0)
    assert yaml.safe_load(empty.read(POLICY))["self_approval"] is True


def test_settings_that_git_ignores_are_not_staged(world):
    world.git("config", "core.hooksPath", ".husky")
    world.write({".gitignore": ".claude/\n", ".claude/settings.json": '{"env": {"TOKEN": "secret"}}'})
    said = world.freezegate("init", "--agent", "Claude", code=0).said
    assert "git ignores it" in said
    assert "to the script .husky/commit-msg" in said
    assert "agent stop" in world.read(".claude/settings.json")
    assert world.git("ls-files", ".claude") == ""


@pytest.mark.parametrize(
    "files",
    [
        {"prek.toml": "repos = []\n"},
        {"prek.toml": "repos = []\n", CONFIG: "repos: []\n"},
        {"pyproject.toml": "[tool.prek]\nrepos = []\n"},
    ],
    ids=" and ".join,
)
def test_init_extends_the_files_in_use_and_outranks_none(empty, files):
    empty.commit(files=files)
    said = empty.freezegate("init", "--key", empty.keys / "first.pub", code=0).said
    assert all("freezegate" in empty.read(path) for path in files)
    assert (empty.work / CONFIG).exists() == (CONFIG in files) == ("prek install" not in said)
    empty.run("prek", "validate-config", *files, code=0)
