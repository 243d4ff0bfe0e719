import functools
import gc
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

import cases
import warm
from world import ROOT, World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

CI_VARIABLES = (
    *("GIT_", "GITHUB_", "GITLAB_", "CI_", "PRE_COMMIT", "BUILDKITE", "BUILD_", "SYSTEM_", "JENKINS", "PYTEST_"),
    *("CIRCLE", "TRAVIS", "DRONE", "BITBUCKET_", "FREEZEGATE_BEFORE", "FREEZEGATE_TARGET"),
    *("FREEZEGATE_REQUEST", "FREEZEGATE_HOST_TOKEN", "CHANGE_ID", "GITEA_", "PYTHON", "WARM_"),
)
IN_MEMORY, ROOM = "/dev/shm", 4 << 30


def pytest_addoption(parser):
    parser.addoption("--cold", action="store_true", help="start every program as a user does, never as a warm fork")


def pytest_configure():
    """Most tests make and remove many small files, which costs less in memory. A container's may be small or noexec."""
    if "TMPDIR" in os.environ or not os.access(IN_MEMORY, os.W_OK):
        return
    if shutil.disk_usage(IN_MEMORY).free > ROOM and not os.statvfs(IN_MEMORY).f_flag & os.ST_NOEXEC:
        os.environ["TMPDIR"] = tempfile.tempdir = IN_MEMORY


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all the tests


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, to use the time in which a test waits for a limit to pass."""
    return (yield) + 1


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """Nothing of the developer's or of CI's reaches the repositories under test."""
    home = tmp_path_factory.mktemp("home")
    (home / "gitconfig").write_text(
        "[user]\nname = Agent\nemail = agent@example.com\n[init]\ndefaultBranch = main\n"
        "[core]\nfsync = none\n[advice]\ndetachedHead = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
        "[receive]\nautoGc = false\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name in ("CI", "SSH_AUTH_SOCK", "SSH_ASKPASS") or (
                name.startswith(CI_VARIABLES) and "CURRENT" not in name
            ):
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("PRE_COMMIT_HOME", str(home / "pre-commit"))
        patch.setenv("PREK_HOME", str(home / "prek"))
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        yield


@pytest.fixture(scope="session", autouse=True)
def warm_starts(pytestconfig, own_environment):
    with warm.servers() as folder, pytest.MonkeyPatch.context() as patch:
        if not pytestconfig.getoption("cold"):
            patch.setenv(warm.client.SERVERS, folder)
        yield


@pytest.fixture(autouse=True)
def cold_starts(request, monkeypatch):
    if request.node.get_closest_marker("cold"):
        monkeypatch.delenv(warm.client.SERVERS, raising=False)


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for name in ("first", "second", "stranger"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    return folder


@pytest.fixture(scope="session")
def empty_template(tmp_path_factory, keys):
    return World.create(tmp_path_factory.mktemp("empty"), keys)


@pytest.fixture
def empty(empty_template, tmp_path):
    """A working copy with no commit, and a server with the hook."""
    return empty_template.copy_to(tmp_path)


@pytest.fixture(scope="session")
def template(tmp_path_factory, empty_template):
    world = empty_template.copy_to(tmp_path_factory.mktemp("template"))
    world.adopt()
    for repository in (world.work, world.server):
        world.git("-C", repository, "repack", "-adqn", "--no-write-bitmap-index")  # which halves the files to copy
    return world


@pytest.fixture
def world(template, tmp_path):
    """The project of `World.adopt`, on main and pushed."""
    return template.copy_to(tmp_path)


@pytest.fixture
def corpus():
    folder = Path(os.environ.get("FREEZEGATE_CORPUS", ROOT.parent / "shared" / "corpus"))
    if not folder.is_dir():
        pytest.skip("no corpus of public JUnit and CODEOWNERS files; FREEZEGATE_CORPUS names one")
    return folder


@pytest.fixture(scope="session")
def judge(tmp_path_factory, own_environment, worker_id):
    """From {name: case} to {name: findings}. Workers that share a file's tests judge its table once between them."""
    ours = tmp_path_factory.getbasetemp()
    shared = ours if worker_id == "master" else ours.parent

    def in_a_new_repository(table):
        answer = shared / f"{hashlib.sha256(json.dumps(table).encode()).hexdigest()}.json"
        if not answer.exists():
            world = World(tmp_path_factory.mktemp("cases"), keys=None)
            world.work.mkdir()
            world.git("init", "-q", "--template=")
            world.write({"findings.json": json.dumps(cases.judge(world, table))})
            (world.work / "findings.json").replace(answer)
        return json.loads(answer.read_text())

    return in_a_new_repository


@pytest.fixture(scope="session")
def run_in(tmp_path_factory, own_environment):
    """Runs a command among a project's files, once: most cases start from the same project."""

    @functools.cache
    def run(files, argv):
        world = World(tmp_path_factory.mktemp("run"), keys=None)
        world.write(dict(files))
        return world.run(*argv, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"})

    return lambda files, *argv: run(frozenset(files.items()), argv)


@pytest.fixture(scope="session")
def run_pytest(run_in):
    """From a project's files to "green" or "red". A run that cannot even start gives its exit code."""

    def run(files, *options):
        quick = ("-qq", "--tb=no", "--assert=plain", "-p", "no:cacheprovider")
        code = run_in(files, "pytest", *quick, *options).returncode
        return {0: "green", 1: "red"}.get(code, code)

    return run
