"""Running the gate's commands: each in its own process group, with a time limit."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence

from freezegate.errors import Invalid
from freezegate.formats import junit
from freezegate.formats.junit import Report
from freezegate.formats.policy import HOST_TOKEN, Policy
from freezegate.hints import NamedTuple

Variables = Mapping[str, "str | None"]  # None unsets one

LANES = {"property": "property", "fixture": "fixture,freeze,baseline"}  # of each run
USUAL_TIMEOUT = 1800
NO_TESTS = 5  # pytest's exit code; Mocha's is the number of failures, so the report must be empty too
# Runs its argument beside a watcher, which kills their process group when our end of standard input closes.
# That happens however we die, so not even SIGKILL leaves the tests running.
WATCHED = 'exec 3<&0 </dev/null; ( (read -r _ <&3; kill -s KILL 0) & ); exec /bin/sh -c "$0" 3<&-'


class Run(NamedTuple):
    report: Report
    trouble: str = ""  # why the report cannot be trusted to be whole
    code: int | None = 0  # the command's exit code; None past the time limit


def command_for(policy: Policy, run: str) -> str:
    """`run` is `property`, or `fixture` for the run of all other tests."""
    return policy.gate.get(run) or shlex.join([sys.executable, "-m", "pytest", "-q", f"--lane={LANES[run]}"])


def time_limit(given: int | None, policy: Policy) -> int:
    return given or int(policy.gate.get("timeout", USUAL_TIMEOUT))


def execute(command: str, folder: str, seconds: int, env: Variables | None = None) -> int | None:
    """The exit code, or None past the time limit. Output goes to standard error, which leaves ours for the decision."""
    variables = {**os.environ, **(env or {}), HOST_TOKEN: None}
    with subprocess.Popen(
        ["/bin/sh", "-c", WATCHED, command],
        cwd=folder,
        env={name: value for name, value in variables.items() if value is not None},
        stdin=subprocess.PIPE,
        stdout=sys.stderr,
        start_new_session=True,
    ) as process:
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            with contextlib.suppress(OSError):  # nothing that it started may outlive it and touch the next run
                os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def one_run() -> Iterator[str]:
    """The folder that the lanes of one run share. A request to stop unwinds as Ctrl-C does, and so removes it."""
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with tempfile.TemporaryDirectory() as shared:
            yield shared
    finally:
        signal.signal(signal.SIGTERM, usual)


def run_tests(
    command: str, folder: str, seconds: int, shared: str, env: Variables | None = None, *, may_be_empty: bool = False
) -> Run:
    """The command finds the report's path as {report} or $FREEZEGATE_REPORT; pytest is told.

    One that runs several projects may add a dot and a number to that path for each.
    """
    with tempfile.TemporaryDirectory(dir=shared) as scratch:
        path = os.path.join(scratch, "report.xml")
        env = {**os.environ, "FREEZEGATE_RUN": shared, **(env or {}), "FREEZEGATE_REPORT": path}
        env["PYTEST_ADDOPTS"] = f"{env.get('PYTEST_ADDOPTS') or ''} {shlex.quote(f'--junitxml={path}')}"
        code = execute(command.replace("{report}", shlex.quote(path)), folder, seconds, env)
        if code is None:
            return Run(Report([], []), f"it was stopped at the time limit of {seconds} s", code)
        names = [name for name in sorted(os.listdir(scratch)) if re.fullmatch(r"report\.xml(\.\d+)?", name)]
        written = [os.path.join(scratch, name) for name in names]
        report, trouble, _ = from_reports(written or [path], may_be_empty=may_be_empty)
    failures = report.failing
    if code == NO_TESTS and may_be_empty and not (trouble or failures or any(case.is_test for case in report.cases)):
        code = 0
    # pytest exits above 1 when it is interrupted, and for collection errors, which the report shows.
    is_cut_short = code > 1 and "pytest" in command and all(case.is_test for case in failures)
    if code == NO_TESTS and "pytest" in command and not report.cases:
        trouble = f"`{command}` found no test; if another runner has them, set gate.fixture in the policy"
    elif trouble or (code and not failures) or is_cut_short:
        trouble = f"`{command}` exited with {code}, and left no report of a whole run"
    return Run(report, trouble, code)


def from_reports(patterns: Sequence[str], *, may_be_empty: bool = False) -> Run:
    try:
        return Run(junit.read(patterns, may_be_empty=may_be_empty))
    except Invalid as error:
        return Run(Report([], []), str(error))
