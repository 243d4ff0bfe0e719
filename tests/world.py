"""The one helper behind the stories: a real working copy, and a real server beside it."""

import hashlib
import json
import os
import shutil
from datetime import datetime, timedelta, timezone
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest
import yaml

import warm

ROOT = Path(__file__).parent.parent
LEDGER, BASELINE, POLICY = "ledger/lane_ledger.json", "ledger/baseline.txt", ".freezegate.yaml"
FROZEN_FILE = "tests/test_rates.py"
FROZEN = f"{FROZEN_FILE}::test_timeout"
PROPERTY = "tests/test_books.py::test_zero_sum"
FIXTURE = "tests/test_invoice.py::test_v3"
PLAIN = "tests/test_plain.py::test_add"
GOLDEN = "tests/golden/invoice.json"
FLAKE = "race on list at 2026-10-09T11:02:03Z id=91ab"
# What freezegate says of a crash, and a line of the traceback of one that it missed or of one in a warm fork.
CRASHED = ("internal error", 'freezegate/cli/__init__.py", line', ", in exit_code_of\n")
FILES = {
    ".gitignore": "__pycache__/\n.hypothesis/\n.pytest_cache/\n*.xml\n",
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "books.py": "def add(a, b):\n    return a + b\n",
    "billing/rates.py": "RATE = 1\n",
    ".github/CODEOWNERS": "/billing/ @billing\n",
    FROZEN_FILE: "def test_timeout():\n    assert 1 + 1 == 2\n",
    "tests/test_books.py": "from books import add\n\n\ndef test_zero_sum():\n    assert add(1, -1) == 0\n",
    "tests/test_invoice.py": "def test_v3():\n    assert len('v3') == 2\n",
    "tests/test_plain.py": "from books import add\n\n\ndef test_add():\n    assert add(2, 2) == 4\n",
    GOLDEN: '{"total": 3}\n',
}


def need(program):
    """FREEZEGATE_REQUIRE_HOSTS turns the skip into a failure."""
    if not shutil.which(program):
        (pytest.fail if os.environ.get("FREEZEGATE_REQUIRE_HOSTS") else pytest.skip)(f"{program} is not installed")


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def day(offset=0):
    return (datetime.now(timezone.utc) + timedelta(days=offset)).strftime("%Y-%m-%d")


def moment(hours=0, zone="Z"):
    return (datetime.now(timezone.utc) + timedelta(hours=hours)).strftime("%Y-%m-%dT%H:%M:%S") + zone


def freeze_row(name, **more):
    attempts = [{"at": day(-1), "lane_attempted": lane, "result": "no"} for lane in ("property", "fixture")]
    return {
        "name": name,
        "lane": "freeze",
        "owner": "oncall",
        "reason": "429s",
        "expiry": day(30),
        "promotions": attempts,
        **more,
    }


def token(test=FROZEN, message="race on list at <ts> id=<id>", **more):
    return {
        "signature": hashlib.sha256(f"{test}|{message}|{test}".encode()).hexdigest()[:16],
        "test_id": test,
        "message": message,
        "fixture_id": test,
        "reviewer": "first@example.com",
        "reason_code": "flake",
        "remaining_replays": 2,
        "minted_at": moment(-1),
        "expires_at": moment(20),
        **more,
    }


def junit(cases):
    """{node id: None for a pass, "skip", "error", or a failure's message}."""
    parts = []
    for node_id, outcome in cases.items():
        path, _, name = node_id.rpartition("::")
        inner = {None: "", "skip": "<skipped/>", "error": '<error message="boom"/>'}.get(outcome)
        inner = f"<failure message={quoteattr(outcome)}/>" if inner is None else inner
        classname = path.removesuffix(".py").replace("/", ".")
        parts.append(f"<testcase classname={quoteattr(classname)} name={quoteattr(name)}>{inner}</testcase>")
    return f"<testsuites><testsuite>{''.join(parts)}</testsuite></testsuites>"


def as_first(world):
    world.git("config", "user.email", "first@example.com")
    world.git("config", "freezegate.key", world.keys / "first")


def printed(done, label):
    (line,) = (line for line in done.stdout.splitlines() if line.strip().startswith(label))
    return line.partition(label)[2]


class World:
    def __init__(self, folder, keys, name="work"):
        self.folder, self.keys = folder, keys
        self.work, self.server = folder / name, folder / "server.git"
        self.env = {}
        self.refusals = []  # what the commit door said no to

    @classmethod
    def create(cls, folder, keys, *options):
        world = cls(folder, keys)
        world.work.mkdir()
        world.git("init", "-q", "--template=", *options)
        world.git("init", "-q", "--template=", "--bare", *options, world.server)
        world.git("remote", "add", "origin", "../server.git")
        world.freezegate("install-server", world.server, code=0)
        return world

    def copy_to(self, folder):
        self.run("cp", "-Rp", f"{self.folder}/.", folder, code=0)
        return World(folder, self.keys)

    def clone(self, name, *options):
        self.git("clone", "-q", *options, self.server.as_uri(), self.folder / name)
        return World(self.folder, self.keys, name)

    def adopt(self):
        lock = "sha256:" + hashlib.sha256(FILES[GOLDEN].encode()).hexdigest()
        rows = [
            {"name": PROPERTY, "lane": "property", "predicate": "sum == 0"},
            {"name": FIXTURE, "lane": "fixture", "lock_hash": lock, "locked": [GOLDEN]},
            freeze_row(FROZEN),
        ]
        reviewers = [self.reviewer("first"), self.reviewer("second", handles=["@Billing"])]
        policy = {"version": 1, "branches": ["main", "release/*"], "reviewers": reviewers}
        ledger = json.dumps({"version": 1, "tests": rows, "tokens": [token()]}, indent=1)
        self.write({**FILES, POLICY: yaml.safe_dump(policy), LEDGER: ledger, BASELINE: PLAIN + "\n"})
        self.commit("Adopt")
        self.git("push", "-q", "-u", "origin", "main")
        self.git("remote", "set-head", "origin", "main")

    def reviewer(self, name, **more):
        key = (self.keys / f"{name}.pub").read_text().strip()
        return {"name": name.title(), "email": f"{name}@example.com", "keys": [key], **more}

    def run(self, *argv, code=None, env=None, input=""):
        done = warm.run(list(map(str, argv)), self.work, {**os.environ, **self.env, **(env or {})}, input, timeout=300)
        done.said = done.stdout + done.stderr
        assert code in (None, done.returncode), done.said
        assert not any(sign in done.said for sign in CRASHED), done.said
        return done

    def git(self, *args, **how):
        return self.run("git", *args, **{"code": 0, **how}).stdout.strip()

    def freezegate(self, *args, **how):
        done = self.run("freezegate", *args, **how)
        assert "Traceback" not in done.stderr or args[0] == "gate", done.said
        return done

    def json(self, *args, **how):
        return json.loads(self.freezegate(*args, "--format", "json", **how).stdout)

    def findings(self, *args, **how):
        """{(rule, subject): level} from the range door."""
        return {(one["rule"], one["subject"]): one["level"] for one in self.json("check", *args, **how)["findings"]}

    def read(self, path):
        return (self.work / path).read_text()

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            path = self.work / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def append(self, path, text="# edited\n"):
        self.write({path: self.read(path) + text})

    def ledger(self):
        return json.loads(self.read(LEDGER))

    def rows(self):
        """Those in the ledger's own file and in its folder."""
        files = [self.work / LEDGER, *self.work.glob("ledger/lane_ledger.rows/*.json")]
        return [row for file in files for row in json.loads(file.read_text())["tests"]]

    def set_row(self, name, **fields):
        """With no fields, removes the row."""
        ledger = self.ledger()
        rows = {row["name"]: row for row in ledger["tests"]}
        rows[name] = fields and {"name": name, **rows.get(name, {}), **fields}
        self.write({LEDGER: json.dumps({**ledger, "tests": list(filter(None, rows.values()))}, indent=1)})

    def freeze(self, test, **more):
        self.set_row(test, **{key: value for key, value in freeze_row(test, **more).items() if key != "name"})

    def set_token(self, **fields):
        ledger = self.ledger()
        ledger["tokens"][0].update(fields)
        self.write({LEDGER: json.dumps(ledger, indent=1)})

    def set_ledger(self, **fields):
        self.write({LEDGER: json.dumps({**self.ledger(), **fields}, indent=1)})

    def set_policy(self, **fields):
        self.write({POLICY: yaml.safe_dump({**yaml.safe_load(self.read(POLICY)), **fields})})

    def guard_commits(self):
        script(self.work / ".git/hooks/commit-msg", 'exec freezegate hook --message-file "$1"')

    def commit(self, message="Change", *options, files=None, add=True):
        """A commit that the door refuses is noted, and then forced, so that it meets the other doors too."""
        self.write(files or {})
        if add:
            self.git("add", "-A")
        tried = self.run("git", "commit", "-q", "--allow-empty", "-m", message, *options)
        if tried.returncode:
            self.refusals.append(tried.said)
            self.git("commit", "-q", "--allow-empty", "--no-verify", "-m", message, *options)
        reflog = self.work / ".git/logs/HEAD"
        if reflog.exists():  # which spares starting git
            return reflog.read_bytes().splitlines()[-1].split()[1].decode()
        return self.git("rev-parse", "HEAD")

    def propose(self, files=None):
        return self.commit("Propose\n\nReview-requested: please look", files=files)

    def branch(self, name="topic", start="HEAD"):
        self.git("switch", "-q", "--no-track", "-c", name, start)

    def init(self, *args, code=0):
        first = ("--reviewer", "First <first@example.com>", "--key", self.keys / "first.pub")
        return self.freezegate("init", *first, *args, code=code)

    def lane(self, *args, code=0):
        return self.freezegate("lane", *args, code=code).said

    def approve(self, *args, key="first", code=0):
        self.git("add", "-A")
        return self.freezegate("approve", "--yes", "--key", self.keys / key, *args, code=code)

    def mint(self, *args, test=FROZEN, message=FLAKE, replays=2, code=0):
        words = ("--test", test, "--message", message, "--reason-code", "flake", "--replays", replays, "--hours", 5)
        return self.freezegate("mint", *words, "--key", self.keys / "first", "--yes", *args, code=code)

    def push(self, refspec="HEAD:refs/heads/main", *options, code=None):
        return self.run("git", "push", "-q", *options, "origin", refspec, code=code)

    def land(self, files=None):
        """Put the working copy on main past every door, as history."""
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "--no-verify", "-m", "Landed")
        self.push("HEAD:refs/heads/main", "--receive-pack=git -c core.hooksPath=/dev/null receive-pack", code=0)

    def on_main(self, edit):
        """Move main on while the branch stays where it is."""
        here = self.git("branch", "--show-current")
        self.git("switch", "-q", "main")
        edit()
        self.land()
        self.git("switch", "-q", here)

    def replays_left(self):
        return [one["replays_left"] for one in self.json("status")["tokens"]]

    def gate(self, fixtures=None, properties=None, *args, **how):
        """The gate's JSON and exit code for two reports in which everything else passes."""
        fixtures = {FIXTURE: None, PLAIN: None, FROZEN: None, **(fixtures or {})}
        self.write({"p.xml": junit({PROPERTY: None} if properties is None else properties), "f.xml": junit(fixtures)})
        done = self.freezegate(
            "gate", "--property-report", "p.xml", "--fixture-report", "f.xml", "--format", "json", *args, **how
        )
        return {**json.loads(done.stdout or "{}"), "code": done.returncode, "said": done.said}
