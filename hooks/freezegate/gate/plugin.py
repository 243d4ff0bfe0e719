"""The pytest plugin's entry point. In a repository without a policy it adds options and does nothing else."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

import pytest

from freezegate.gate import narrowing, pytest_coverage
from freezegate.gate.pytest_ids import IdWriter
from freezegate.gate.pytest_narrowing import Narrowed

POLICY = ".freezegate.yaml"
NAME = "freezegate-lanes"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("freezegate")
    group.addoption(
        "--lane", action="append", default=[], help="run only these lanes: property, fixture, freeze or baseline"
    )
    group.addoption("--replay-blob", metavar="VERSION:BLOB", help="run the example that `freezegate gate` printed")
    group.addoption("--freezegate-ids", metavar="FILE", help="write the collected tests' ids, for `freezegate init`")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    """pytest-cov reads its options, and erases its data, inside this hook."""
    options, shared = early_config.known_args_namespace, os.environ.get("FREEZEGATE_RUN")
    if shared and getattr(options, "cov_source", None) and (getattr(options, "lane", None) or _is_narrowed()):
        pytest_coverage.share(early_config, shared)
    yield


def pytest_configure(config: pytest.Config) -> None:
    top = _top(config)
    if config.getoption("freezegate_ids"):
        config.pluginmanager.register(IdWriter(top))
    elif os.path.lexists(os.path.join(top, POLICY)):
        if getattr(pytest, "version_tuple", ()) < (7, 2):
            raise pytest.UsageError("freezegate's plugin needs pytest 7.2 or later; upgrade, or pass -p no:freezegate")
        from freezegate.gate.pytest_lanes import Lanes  # which loads much of freezegate

        config.pluginmanager.register(Lanes(config, top), NAME)
        if getattr(config.option, "xmlpath", None) and not hasattr(config, "workerinput"):
            from freezegate.gate.pytest_notes import Notes  # which loads the reader of reports

            config.pluginmanager.register(Notes())
        if _is_narrowed():
            config.pluginmanager.register(Narrowed(top))
    elif config.getoption("lane"):
        raise pytest.UsageError(f"--lane needs a {POLICY}; run `freezegate init`")


def _is_narrowed() -> bool:
    return narrowing.DONE in os.environ or narrowing.ONLY in os.environ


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
