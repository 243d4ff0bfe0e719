"""What pytest's JUnit report leaves out, added to a case as a property: a retry, and subtests beside a skip."""

from __future__ import annotations

import pytest

from freezegate.formats.junit import RAN_IN_PART, RETRIED


class Notes:
    """Lives in the process that writes the report, which under xdist is not the one that ran the test."""

    def __init__(self) -> None:
        self._retried: set[str] = set()
        self._subtests: dict[str, set[str]] = {}  # their outcomes, for each test that is still running

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if str(report.outcome) == "rerun":
            self._retried.add(report.nodeid)
        elif hasattr(report, "context"):
            self._subtests.setdefault(report.nodeid, set()).add(report.outcome)
        elif report.when == "call" and report.skipped:  # not only a subtest, but the rest of the test
            self._subtests.pop(report.nodeid, None)
        elif report.when == "teardown":
            if self._subtests.pop(report.nodeid, set()) >= {"passed", "skipped"}:
                report.user_properties.append((RAN_IN_PART, "true"))
            if report.nodeid in self._retried:
                report.user_properties.append((RETRIED, "true"))
