"""Running the gate's commands: each in its own process group, with a time limit."""

from __future__ import annotations

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence

from freezegate.errors import Invalid
from freezegate.formats import junit
from freezegate.formats.junit import Report
from freezegate.gate.answers import Run
from freezegate.gate.run_findings import failing

NO_TESTS = 5  # pytest's exit code


def pytest_for(*lanes: str) -> str:
    return shlex.join([sys.executable, "-m", "pytest", "-q", f"--lane={','.join(lanes)}"])


def execute(command: str, folder: str, seconds: int, env: dict[str, str] | None = None) -> int | None:
    """The exit code, or None past the time limit. Output goes to standard error, which leaves ours for the decision."""
    process = subprocess.Popen(
        command,
        shell=True,
        cwd=folder,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        start_new_session=True,
    )
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        with contextlib.suppress(OSError):  # nothing that it started may outlive it and touch the next run
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def run_tests(command: str, folder: str, seconds: int, *, may_be_empty: bool = False) -> Run:
    """The command finds the report's path as {report} or $FREEZEGATE_REPORT; pytest is told by itself."""
    with tempfile.TemporaryDirectory() as scratch:
        path = os.path.join(scratch, "report.xml")
        options = f"{os.environ.get('PYTEST_ADDOPTS', '')} {shlex.quote(f'--junitxml={path}')}"
        env = {"FREEZEGATE_REPORT": path, "PYTEST_ADDOPTS": options}
        code = execute(command.replace("{report}", shlex.quote(path)), folder, seconds, env)
        if code is None:
            return Run(Report([], []), f"it was stopped at the time limit of {seconds} s")
        if code == NO_TESTS and may_be_empty:
            return Run(Report([], []))
        run = from_reports([path])
    if run.trouble or (code and not failing(run.report)) or (code > 1 and "pytest" in command and _cut_short(run)):
        return run._replace(trouble=f"`{command}` exited with {code}, and left no report of a whole run")
    return run


def from_reports(patterns: Sequence[str]) -> Run:
    try:
        return Run(junit.read(patterns))
    except Invalid as error:
        return Run(Report([], []), str(error))


def _cut_short(run: Run) -> bool:
    """pytest exits above 1 when it is interrupted, and for collection errors, which the report shows."""
    return all(case.is_test for case in failing(run.report))
