"""What a report shows: failures, tests that had to run and did not, and tests with no lane."""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.change.finding import ERROR, Finding
from freezegate.formats.junit import SKIPPED, Case, Report
from freezegate.gate.listing import Listing, listed_name
from freezegate.text import quote


def finding(rule: str, subject: str, message: str, fix: str, level: str = ERROR) -> Finding:
    return Finding(rule, level, subject, message, fix, check="junit")


def failing(report: Report) -> list[Case]:
    return [case for case in report.cases if case.failures] + report.suite_errors


def failed(
    case: Case, fix: str = "make the test pass; for a known flake, a reviewer can run `freezegate mint`"
) -> Finding:
    first = case.failures[0]
    said = (first.message.strip() or first.body.strip()).partition("\n")[0][:200]
    return finding("failed", case.id, f"{case.outcome}: {said}", fix if case.is_test else "make it load and run")


def unrun(report: Report, listing: Listing, lanes: list[str]) -> Iterator[Finding]:
    """The rows of these lanes with a case that was skipped or xfailed, or with no case at all."""
    owed = {name: row["lane"] for name, row in listing.rows.items() if row.get("lane") in lanes}
    ran: dict[str, dict[tuple[str, str], bool]] = {}
    for case in report.cases if owed else ():
        for row in listing.rows_of(case):
            cases = ran.setdefault(row["name"], {})
            cases[case[:2]] = cases.get(case[:2], False) or case.outcome != SKIPPED  # another shard may have run it
    for name, lane in owed.items():
        if not all(ran.get(name, {"": False}).values()):
            how = "was skipped or xfailed" if name in ran else "is absent from the report"
            yield finding(
                "not-run", name, f"is in the {lane} lane, but {how}", "let it run, and pass every shard's report"
            )


def anonymous(report: Report, listing: Listing) -> Iterator[Finding]:
    for name in dict.fromkeys(listed_name(case) for case in report.cases if case.is_test and not listing.has(case)):
        fix = f"freezegate lane add --new   (if only a run can see it: freezegate lane add {quote(name)} --locked FILE)"
        yield finding("anonymous-test", name, "has no lane: it is in neither the ledger nor the baseline", fix)
