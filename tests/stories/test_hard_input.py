"""Limits, damaged input, a broken git and a broken disk. Everything refuses, and nothing crashes."""

import shutil

import pytest

from freezegate import limits
from world import BASELINE, FROZEN_FILE, LEDGER, POLICY

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
LONG = "a" * 200


def capped(world, *args, **how):
    """Under 500 MB of memory and 3 s of processor time, which no load on the machine changes."""
    return world.run("sh", "-c", 'ulimit -v 500000; ulimit -t 3; exec freezegate "$@"', "sh", *args, **how)


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (POLICY, lambda: BOMB, "aliases count in full"),
        (POLICY, lambda: "a: &a [*a]", "aliases count in full"),
        (POLICY, lambda: "[" * 100_000, POLICY + ":1"),
        (POLICY, lambda: "[" * 65 + "]" * 65, "64 levels"),
        (POLICY, lambda: "#" * (limits.POLICY + 1), "over the limit"),
        (POLICY, lambda: "version: 1\nversion: 1\n", "given twice"),
        (POLICY, lambda: "max_replay: 3\n", "did you mean max_replays?"),
        (POLICY, lambda: "version: 2\n", "newer freezegate"),
        (LEDGER, lambda: "[" * 1_000_000, "64 levels"),
        (LEDGER, lambda: " " * (limits.LEDGER + 1), "over the limit"),
        (LEDGER, lambda: '{"tests": [], "tests": []}', "given twice"),
        (LEDGER, lambda: '{"tests": [], "x": NaN}', "NaN"),
        (".github/CODEOWNERS", lambda: "#" * (limits.CODEOWNERS + 1), "over the limit"),
        ("tests/test_big.py", lambda: "#" * (limits.SOURCE + 1), "over the limit"),
        ("tests/test_deep.py", lambda: "def test_a():\n    x = " + "(" * 100_000, "cannot parse"),
        ("tests/test_long.py", lambda: "def test_a():\n    x = " + "1+" * 200_000 + "1", "cannot parse"),
        ("tests/test_new.py", lambda: "def test_a():\n    lazy syntax of a later Python\n", "test_new.py:2: Python 3."),
    ],
)
def test_bad_input_is_refused_with_its_cause(world, path, content, cause):
    world.commit(files={path: content()})
    said = capped(world, "check", code=1).said
    assert (path in said, cause in said) == (True, True), said
    world.push(code=1)


@pytest.mark.parametrize(
    "rules",
    [{".github/CODEOWNERS": "*a" * 12 + "?a @a\n"}, {".github/CODEOWNERS": None, ".gitea/CODEOWNERS": "(a+)+ @a\n"}],
)
def test_a_pattern_that_backtracks_is_refused(world, rules):
    world.land(rules)
    world.commit(files={LONG + "!": ""})
    assert "backtracks" in capped(world, "check", code=2).said


def test_a_baseline_in_another_encoding_is_refused(world):
    world.commit(files={BASELINE: "a\n".encode("utf-16")})
    assert f"{BASELINE}: is not UTF-8" in capped(world, "check", code=2).said
    world.push(code=1)


def test_a_huge_message_is_refused(world):
    world.append(FROZEN_FILE)
    world.git("commit", "-aF-", input="x" * (limits.MESSAGE + 1))
    assert "over the limit" in capped(world, "check", code=2).said


@pytest.mark.parametrize("path", [POLICY, LEDGER, BASELINE, ".github/CODEOWNERS"])
def test_our_files_may_not_be_links(world, path):
    (world.work / path).rename(world.work / "elsewhere")
    (world.work / path).symlink_to(world.work / "elsewhere")
    world.commit()
    assert "is a link" in world.push(code=1).said


@pytest.mark.parametrize("damage", ["missing", "corrupt", "unwritable"])
def test_the_cache_changes_no_verdict(world, damage):
    world.append(FROZEN_FILE)
    world.commit(files={"billing/rates.py": "", "tests/test_new.py": "def test_new(): pass\n"})
    wanted, cache = world.findings(), world.work / ".git/freezegate/cache"
    for entry in cache.iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"test_", b"best_").replace(b"billing", b"filling"))
    if damage != "corrupt":
        shutil.rmtree(cache)
    if damage == "unwritable":
        cache.write_text("not a folder")
    assert world.findings() == wanted != {}


@pytest.mark.parametrize("name", [f"HEAD:{POLICY}", f"HEAD:{LEDGER}", "HEAD:tests", "HEAD^{tree}", "HEAD"])
def test_a_missing_object_refuses_at_every_door(empty, name):
    world = empty
    world.adopt()  # anew, so that each object is a file of its own
    oid, old = world.git("rev-parse", name), world.git("rev-parse", "HEAD")
    world.branch()
    world.append(FROZEN_FILE)
    line = f"{old} {world.commit()} refs/heads/main\n"
    (world.work / ".git/objects" / oid[:2] / oid[2:]).unlink()
    world.git("remote", "set-url", "origin", "/nowhere")  # or a fetch would mend it
    for args, env in ((["check"], {}), (["hook"], {"GIT_INDEX_FILE": ".git/index"}), (["pre-receive"], {})):
        world.freezegate(*args, env=env, input=line, code=2)


def test_no_git_refuses(world):
    assert "git: No such file" in world.run(shutil.which("freezegate"), "check", env={"PATH": "/nowhere"}, code=2).said


def test_a_full_disk_leaves_no_file_half_written(world):
    world.write({"tests/test_new.py": "".join(f"def test_{n}():\n    assert {n}\n" for n in range(30))})
    world.git("add", "-A")
    done = world.run(
        "sh",
        "-c",
        "ulimit -f 2; PYTHONDONTWRITEBYTECODE=1 exec freezegate lane add --new tests/test_plain.py::test_add",
        code=2,
    )
    assert "cannot stage ledger/lane_ledger.rows/" in done.said
    assert world.git("status", "--porcelain") == "A  tests/test_new.py"
