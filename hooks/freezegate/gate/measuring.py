"""Running one test many times, to learn how often it fails and how."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path

from freezegate.errors import Problem
from freezegate.formats import junit
from freezegate.formats.junit import Case, Report
from freezegate.formats.policy import Policy
from freezegate.gate import narrowing, runner
from freezegate.gate.listing import Listing
from freezegate.ledger import names
from freezegate.progress import progress

SHOWN_OUTPUT = 15  # lines


def cases_of(name: str, report: Report, listing: Listing) -> list[Case]:
    """Those of this test that ran."""
    wanted = listing.only({name})
    return [case for case in report.cases if case.ran and wanted.has(case)]


def failures_in(reports: list[str], name: str, listing: Listing) -> list[Case]:
    """The test's cases that failed in these JUnit reports. If any report is given, there must be one."""
    failed = [case for case in cases_of(name, junit.read(reports), listing) if case.failures]
    if reports and not failed:
        raise Problem(f"{', '.join(reports)}: holds no failure of {name}")
    return failed


def measure(name: str, runs: int, policy: Policy, top: str, listing: Listing, seconds: int) -> list[list[Case]]:
    """For each run, the test's cases that failed. Each run is a process of the gate's own command."""
    command = runner.command_for(policy, "fixture")
    if "fixture" not in policy.gate and names.is_python(name):
        command += " " + shlex.quote(os.path.join(top, names.file_of(name)))
    if narrowing.is_possible(command):
        command = narrowing.asking(command, narrowing.ONLY, name)
    failed: list[list[Case]] = []
    with runner.one_run() as shared:
        output = Path(shared, "output")
        for _ in progress(range(runs), "runs"):
            run = runner.run_tests(f"exec >{shlex.quote(str(output))} 2>&1\n{command}", top, seconds, shared)
            ran = cases_of(name, run.report, listing)
            if not ran:
                print(*output.read_text(errors="replace").splitlines()[-SHOWN_OUTPUT:], sep="\n", file=sys.stderr)
                raise Problem(
                    f"run {len(failed) + 1} of {runs} gave no result for {name}, so nothing was changed; "
                    f"make the gate's command run it within {seconds} s"
                )
            failed.append([case for case in ran if case.failures])
    return failed
