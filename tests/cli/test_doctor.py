"""`doctor` says what is still open, and its fixes close it."""

import yaml

from freezegate import __version__
from world import BASELINE, FILES, FROZEN, LEDGER

CONFIG = ".pre-commit-config.yaml"


def test_doctor_finds_each_open_door_and_its_fixes_close_them(world, tmp_path):
    world.env["HOME"] = str(tmp_path)
    world.land(
        {
            ".gitlab-ci.yml": "test: {script: pre-commit run --all-files}\n",
            "CODEOWNERS": "",
            ".github/CODEOWNERS": "/a @nobody\n",
        }
    )
    (world.server / "hooks/pre-receive").unlink()
    world.run("cp", "-R", world.keys, tmp_path / ".ssh", code=0)
    findings = world.json("doctor", code=1)["findings"]
    assert {one["check"] for one in findings} == {"hooks", "server", "reviewers", "ci", "keys", "log"}

    world.freezegate("init", code=0)
    for one in findings:
        if one["fix"].startswith(("pre-commit install", "freezegate install-server", "ssh-keygen")):
            world.run("sh", "-c", one["fix"] + " -P '' -N secret" * (one["check"] == "keys"), code=0)
    world.set_policy(protected_paths=["/.gitlab-ci.yml"], protected_owners=[])
    world.set_ledger(tokens=[])
    world.land()
    assert "nothing is missing" in world.freezegate("doctor", code=0).said
    world.work = tmp_path
    assert "nothing is missing" in world.freezegate("doctor", "--server", world.server, code=0).said


def test_doctor_wants_the_policy_on_the_target(empty):
    empty.commit(files=FILES)
    empty.init()
    assert "is not on main" in empty.freezegate("doctor", code=1).said
    assert FROZEN in empty.read(BASELINE)


def test_doctor_names_each_door_that_runs_another_release(world, tmp_path):
    world.env["HOME"] = str(tmp_path)
    old = world.clone("freezegate-old")
    commit = old.commit(files={"hooks/freezegate/__init__.py": '__version__ = "0.0.7"\n'})
    script = world.server / "hooks/pre-receive"
    script.write_text(script.read_text().replace("main())' ", f"main())' {old.work}/hooks:"))
    config = {"repos": [{"repo": str(old.work), "rev": commit, "hooks": [{"id": "freezegate"}]}]}
    pins = {".gitlab-ci.yml": "0.0.8", ".github/workflows/gate.yml": __version__}
    world.write({path: f"FREEZEGATE: git+https://example.com/freezegate@v{pin}\n" for path, pin in pins.items()})
    world.write({CONFIG: yaml.safe_dump(config)})
    found = {one["subject"]: one for one in world.json("doctor")["findings"] if one["check"] == "versions"}
    versions = {door: one["message"].split()[2] for door, one in found.items()}
    assert versions == {CONFIG: "0.0.7,", ".gitlab-ci.yml": "0.0.8,", "the server": "0.0.7,"}
    world.run("sh", "-c", found["the server"]["fix"], code=0)
    assert "the server" not in {one["subject"] for one in world.json("doctor", "--server", world.server)["findings"]}


def test_doctor_names_an_invalid_row_and_its_file(world):
    world.set_row(FROZEN, lane="freze")
    (finding,) = (one for one in world.json("doctor", code=1)["findings"] if one["check"] == "ledger")
    assert (finding["subject"], finding["fix"]) == (FROZEN, f"edit {LEDGER}")
    assert "lane" in finding["message"]


def test_doctor_names_a_ledger_that_cannot_be_read_before_it_lands(world):
    world.write({LEDGER: "{"})
    (finding,) = (one for one in world.json("doctor", code=1)["findings"] if one["check"] == "ledger")
    assert finding["fix"] == f"edit {LEDGER}"
