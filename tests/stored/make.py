"""How the vectors were made: `PYTHONPATH=tests VENV/bin/python -m stored.make`, where VENV has commit 8a1f603.

The reviewers' private keys live in a temporary folder, and are gone when this ends.
"""

import ast
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from freezegate.formats import trailers
from freezegate.formats.junit import Failure
from freezegate.gate import signatures
from freezegate.ledger import locks, tokens
from stored import FLAKE, FLAKY, HERE, NOW, clock_at, gate_with_the_flake
from world import BASELINE, FILES, FIXTURE, FROZEN, FROZEN_FILE, GOLDEN, LEDGER, PROPERTY, World, junit

SHAPES = '''\
import functools
import unittest

import pytest

from bases import Shared
from books import add


def retry(test):
    return functools.wraps(test)(lambda: test())


def test_plain():
    """Prose is not locked."""
    assert add(1, 2) == 3  # nor are comments


@pytest.mark.slow
@pytest.mark.parametrize(("a", "want"), [(1, 2), pytest.param(-1.5, -0.5, id="half")])
def test_decorated(a: float, want: float, tmp_path, *, step=1) -> None:
    assert add(a, step) == pytest.approx(want, rel=1e-9)


def test_rewrapped():
    assert add(0, 0) == 0


test_rewrapped = retry(test_rewrapped)


async def test_syntax():
    async with open("x") as stream:
        rows = {key: [*value] async for key, value in stream if key is not None}
    match rows:
        case {"a": [first, *_]} if (size := len(first)) > 0x10:
            assert f"{size!r:>{size}} é " "joined" != b"\\xff"[::-1]
    try:
        del rows["a"]
    except (KeyError, TypeError) as error:
        raise AssertionError(lambda x=1j: ...) from error


class Base:
    def test_inherited(self):
        assert add(2, 3) == 5


@pytest.mark.usefixtures("tmp_path")
class TestChild(Base):
    @staticmethod
    def test_method():
        assert add(3, 3) == 6

    class TestNested:
        def test_inner(self):
            assert add(4, 3) == 7


class TestFromElsewhere(Shared):
    pass


class Case(unittest.TestCase):
    def test_unit(self):
        self.assertEqual(add(5, 3), 8)
'''
SCOPED = """\
import pytest

LIMIT = 3


@pytest.fixture
def limit():
    return LIMIT


def test_held(limit):
    assert limit == 3


def test_free():
    assert LIMIT > 0


class TestGroup:
    size = 2

    @pytest.mark.slow
    def test_sibling(self):
        assert self.size == 2
"""
HELD, SEVERAL, OBSERVED = (
    "tests/test_scoped.py::test_held",
    "tests/test_more.py::test_several",
    "tests/test_more.py::test_observed",
)
INHERITED = "tests/test_shapes.py::TestFromElsewhere::test_shared"
PROJECT = FILES | {
    "pytest.ini": "[pytest]\npythonpath = .\nmarkers = slow\n",
    "tests/bases.py": "class Shared:\n    def test_shared(self):\n        assert sorted('ba') == ['a', 'b']\n",
    "tests/test_scoped.py": SCOPED,
    "tests/test_more.py": "def test_several():\n    assert len('ab') == 2\n\n\ndef test_observed(locked):\n    locked({'n': 2}, [4, b'x'])\n",
    "tests/golden/résumé.txt": "one\ntwo\n",
    "vendor/lib.txt": "1\n",
    "deploy/site.txt": "1\n",
}
RAN = dict.fromkeys((PROPERTY, FROZEN, HELD))
REPORTS = {"base.xml": junit(RAN | {"web/cart::adds": None}), "head.xml": junit(RAN)}
OBSERVATIONS = ["({'n': 2}, [4, b'x'])", "(None, True)", "({'b': 1.5, 'a': 'é'}, (1, -0.0, 1e100))"]
FAILURES = [
    ("AssertionError", "assert 3 == 4", ""),
    ("", FLAKE, ""),
    ("OSError", "\x1b[31mno file\x1b[0m  /tmp/pytest-of-ci/pytest-12/popen-gw3/test_a0/x.txt\n in 3.25s", ""),
    ("ConnectionError", "10.0.0.7:5432 and localhost:8080 refused <Pool at 0x7f3a9c0012d0> on Thread-12", ""),
    ("", "Failed", "job 123e4567-e89b-42d3-a456-426614174000 ended Fri, 09 Oct 2026 11:02:03 GMT; userId: 77, é"),
    ("java.lang.AssertionError", "Cart@1b6d3586 at 11:02:03.5 ts=1791543723 took 1m30s, goroutine 41", ""),
]


def adopt(world):
    world.commit("Start", files=PROJECT)
    world.freezegate(
        "init",
        "--reviewer",
        "First <first@example.com>",
        "--key",
        world.keys / "first.pub",
        "--source",
        "https://example.com/freezegate@v0.1.0",
        code=0,
    )
    world.set_policy(
        reviewers=[world.reviewer("first"), world.reviewer("second", handles=["@billing"])],
        self_approval=False,
        branches=["release/*"],
        budget={"property": 1, "fixture": 40, "freeze": 3},
        frozen_paths=["vendor/"],
        protected_paths=["deploy/"],
        normalize=[{"pattern": "shard-[0-9]+", "replace": "shard"}],
    )
    world.write({"tests/test_shapes.py": SHAPES})
    for words in (
        (PROPERTY, "--lane", "property"),
        (FIXTURE, "--locked", GOLDEN),
        (SEVERAL, "--locked", GOLDEN, "--locked", "tests/golden/résumé.txt", "--locked", SEVERAL),
        (OBSERVED, "--observed", locks.of_observation(*ast.literal_eval(OBSERVATIONS[0]))),
        (INHERITED, "--locked", "tests/golden/résumé.txt"),
        ("--new",),
    ):
        world.freezegate("lane", "add", *words, code=0)
    for test, scope in ((FROZEN, "file"), (HELD, "test")):
        for lane in ("property", "fixture"):
            world.freezegate("lane", "attempt", test, "--lane", lane, "--result", "no", code=0)
        world.freezegate("lane", "freeze", test, "--owner", "oncall", "--reason", "429s", "--scope", scope, code=0)
    world.land()
    world.git("remote", "set-head", "origin", "main")


def spend(world):
    """Two of a token's three replays."""
    world.mint(test=FLAKY, replays=3)
    world.push(code=0)
    for _ in range(2):
        assert gate_with_the_flake(world)["action"] == "hold"


def relock(world):
    world.write({GOLDEN: '{"total": 4}\n'})
    for test in (FIXTURE, SEVERAL):
        world.freezegate("lane", "lock", test, code=0)


def grow_baseline(world):
    world.write({"tests/test_new.py": "def test_new():\n    assert abs(-1) == 1\n"})
    world.append(BASELINE, "tests/test_new.py::test_new\n")


def move_ledger(world):
    world.git("mv", "ledger", "lanes")
    world.set_policy(ledger=LEDGER.replace("ledger/", "lanes/"))


def exceed_cap(world):
    world.write({"tests/test_new.py": "def test_new():\n    assert abs(-1) == 1\n"})
    world.set_row("tests/test_new.py::test_new", lane="property", predicate="abs is positive")


def proposals(world):
    """Each branch holds a change and then its approval."""
    world.write(REPORTS)
    edits = {
        "frozen-file": (lambda: world.append(FROZEN_FILE), ()),
        "frozen-test": (lambda: world.append("tests/test_scoped.py", "\n\nOTHER = 1\n"), ()),
        "frozen-path": (lambda: world.write({"vendor/lib.txt": None, "vendor/é x.txt": "2\n"}), ()),
        "owned-path": (lambda: world.append("billing/rates.py"), ("--key", world.keys / "second")),
        "protected-path": (lambda: world.append("deploy/site.txt"), ()),
        "later-expiry": (lambda: world.set_row(FROZEN, expiry="2027-03-01"), ()),
        "more-replays": (lambda: world.set_token(remaining_replays=5), ()),
        "new-lock": (lambda: relock(world), ()),
        "moved-ledger": (lambda: move_ledger(world), ()),
        "baseline": (lambda: grow_baseline(world), ()),
        "over-cap": (lambda: exceed_cap(world), ("--incident", "INC-6")),
        "base-report": (lambda: world.write({"web/cart.txt": "1\n"}), ("--base-report", "base.xml", "--report", "head.xml")),
        "weakened": (lambda: world.write({"tests/test_plain.py": "import pytest\n" + FILES["tests/test_plain.py"].replace("def ", "@pytest.mark.skip\ndef ")}), ()),
        "expired": (lambda: world.append("books.py"), ("--incident", "INC-7", "--base", "origin/release/1")),
    }  # fmt: skip
    world.branch("release/1")
    world.set_row(FROZEN, expiry="2027-01-01")
    world.commit("Let a freeze expire")
    world.push("HEAD", code=0)
    for name, (edit, words) in edits.items():
        base = "origin/release/1" if name == "expired" else "origin/main"
        world.branch(name, base)
        edit()
        world.commit(name)
        world.approve(*words)
        world.push("HEAD", code=0)
        if name == "base-report":
            verdict = world.json("junit", "head.xml", "--base-report", "base.xml", code=0)
        else:
            verdict = world.json("check", "--base", base, code=0)
        (approval,) = trailers.approvals(world.git("log", "-1", "--format=%B"))
        assert len(verdict["approved"]) == len(approval.approves)
        yield name, {"base": base, "approves": approval.approves, "statement": approval.statement().decode()}


def failure_vector(failure):
    message = signatures.normalize(signatures.texts(Failure(*failure))[0], [])
    return {"failure": failure, "message": message, "signature": tokens.signature(FLAKY, message, "fixture")}


def main(folder):
    (folder / "gitconfig").write_text("[user]\nname = Agent\nemail = agent@example.com\n[init]\ndefaultBranch = main\n")
    os.environ.update(clock_at(NOW), GIT_CONFIG_GLOBAL=str(folder / "gitconfig"))
    os.environ.update(GIT_AUTHOR_DATE=f"{NOW} +0000", GIT_COMMITTER_DATE=f"{NOW} +0000")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for name in ("first", "second"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", name, "-f", folder / name], check=True)
    world = World.create(folder, folder)
    adopt(world)
    spend(world)
    vectors = {
        "locks": {row["name"]: row["lock_hash"] for row in world.ledger()["tests"] if "locked" in row},
        "observations": {text: locks.of_observation(*ast.literal_eval(text)) for text in OBSERVATIONS},
        "failures": [failure_vector(failure) for failure in FAILURES],
        "reports": REPORTS,
        "approvals": dict(proposals(world)),
        "log": [entry["id"] for entry in world.json("audit", code=0)["entries"]],
        "refs": world.git("-C", world.server, "show-ref").splitlines(),
    }
    (HERE / "vectors.json").write_text(json.dumps(vectors, indent=1) + "\n")
    (HERE / "repository.stream").write_bytes(subprocess.check_output(["git", "fast-export", "--all"], cwd=world.server))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
