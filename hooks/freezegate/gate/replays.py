"""Running held tests again."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from freezegate.change.finding import Finding
from freezegate.formats.junit import SKIPPED, Report
from freezegate.gate import narrowing, run_findings
from freezegate.gate.runner import Run

MOST = 2  # in one run of the gate


def replay(command: str, held: Report, shared: str, run: Callable[[str], Run]) -> Run:
    """A whole run again. pytest leaves out what is done, so it also runs whatever `-x` had cut off."""
    if not narrowing.is_possible(command):
        return run(command)
    failed = {case.id for case in held.failing}
    done = [case for case in held.cases if case.id not in failed]
    listed = Path(shared, "done.json")
    listed.write_text(json.dumps([case.id for case in done]))
    again = run(narrowing.asking(command, narrowing.DONE, str(listed)))
    repeated = {case.id for case in again.report.cases}
    cases = [case for case in done if case.id not in repeated] + again.report.cases
    return again._replace(report=again.report._replace(cases=cases))


def unanswered(held: Report, again: Report) -> Iterator[Finding]:
    """The held cases that the replay skipped or lacks. Only a pass lifts a hold."""
    ran = {case.id for case in again.cases if case.outcome != SKIPPED}
    newly_skipped = _skips(again) - _skips(held)
    for name in dict.fromkeys(case.id for case in held.failing):
        if name not in ran or name in newly_skipped:
            yield run_findings.finding("not-run", name, "was held, and its replay did not run it", "run the gate again")


def _skips(report: Report) -> Counter[str]:
    """Counted, since a runner may repeat a name for each browser, and skip it in some."""
    skips: Counter[str] = Counter()
    for case in report.cases:
        skips[case.id] += (case.outcome == SKIPPED) + case.skips
    return skips
