"""The pytest plugin's entry point. In a repository without a policy it adds options and does nothing else."""

from __future__ import annotations

import os
from collections.abc import Callable

import pytest

POLICY = ".freezegate.yaml"
NAME = "freezegate-lanes"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("freezegate")
    group.addoption(
        "--lane", action="append", default=[], help="run only these lanes: property, fixture, freeze or baseline"
    )
    group.addoption("--replay-blob", metavar="VERSION:BLOB", help="run the example that `freezegate gate` printed")
    group.addoption("--freezegate-ids", metavar="FILE", help="write the collected tests' ids, for `freezegate init`")


def pytest_configure(config: pytest.Config) -> None:
    top = _top(config)
    if config.getoption("freezegate_ids"):
        from freezegate.gate.pytest_lanes import IdWriter

        config.pluginmanager.register(IdWriter(top))
    elif os.path.lexists(os.path.join(top, POLICY)):
        from freezegate.gate.pytest_lanes import Lanes

        config.pluginmanager.register(Lanes(config, top), NAME)
    elif config.getoption("lane"):
        raise pytest.UsageError(f"--lane needs a {POLICY}; run `freezegate init`")


def _top(config: pytest.Config) -> str:
    """The repository around pytest's rootdir. Settings from outside it, as with `-c /dev/null`, move that away."""
    for start in (config.rootpath, config.invocation_params.dir):
        for folder in (start, *start.parents):
            if os.path.lexists(folder / POLICY) or os.path.lexists(folder / ".git"):
                return str(folder)
    return str(config.rootpath)


@pytest.fixture
def locked(request: pytest.FixtureRequest) -> Callable[[object, object], None]:
    """`locked(given, got)` fails unless this input and output are the ones in the test's fixture row."""
    lanes = request.config.pluginmanager.get_plugin(NAME)
    if lanes is None:
        pytest.fail(f"the `locked` fixture needs a {POLICY}; run `freezegate init`", pytrace=False)
    return lambda given, got: lanes.hold_to_lock(request.node, given, got)
