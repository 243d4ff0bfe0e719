import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import cases
from world import World


@pytest.fixture(scope="session")
def judge(tmp_path_factory, own_environment):
    """From {name: case} to {name: findings}."""

    def in_a_new_repository(table):
        world = World(tmp_path_factory.mktemp("cases"), keys=None)
        world.work.mkdir()
        world.git("init", "-q", "--template=")
        return cases.judge(world, table)

    return in_a_new_repository


@pytest.fixture(scope="session")
def run_pytest(tmp_path_factory, own_environment):
    """From a project's files to "green" or "red". A run that cannot even start gives its exit code."""
    env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, Path(__file__).with_name("runs.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env) as runner:

        def run(files, *options):
            world = World(tmp_path_factory.mktemp("run"), keys=None)
            world.write(files)
            print(json.dumps([str(world.work), *options]), file=runner.stdin, flush=True)
            code = int(runner.stdout.readline())
            return {0: "green", 1: "red"}.get(code, code)

        yield run
