"""What a report shows: failures, tests that had to run and did not, and tests with no lane."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from freezegate.change.finding import ERROR, Finding
from freezegate.checks import SYNC
from freezegate.formats.junit import SKIPPED, WHOLE_FILE, Case, Report
from freezegate.gate.listing import Listing, listed_name
from freezegate.hints import TYPE_CHECKING
from freezegate.languages import is_other_code
from freezegate.ledger import names
from freezegate.text import count, quote, some

if TYPE_CHECKING:
    from freezegate.gate.optional import OptionalTests

LET_IT_RUN = "let it run, and pass every shard's report; if the target skips it too, show that with --base-report"


def finding(rule: str, subject: str, message: str, fix: str, level: str = ERROR) -> Finding:
    return Finding(rule, level, subject, message, fix, check="junit")


def failed(case: Case, fix: str = "make the test pass; if it is flaky, use `freezegate flake`") -> Finding:
    first = case.failures[0]
    said = (first.message.strip() or first.body.strip()).partition("\n")[0]
    if first.message in WHOLE_FILE:  # which says nothing; the cause ends the traceback
        said = first.body.strip().rpartition("\n")[2] or said
    advice = fix if case.is_test else "mend it, and run the tests again"
    return finding("failed", case.id, f"{case.outcome}: {said[:200]}", advice)


def unrun(
    report: Report, listing: Listing, lanes: list[str], optional: OptionalTests | None = None
) -> Iterator[Finding]:
    """The rows of these lanes that are not optional, and have a skipped or xfailed case, or none at all."""
    owed = {name: row for name, row in listing.rows.items() if row.get("lane") in lanes}
    ran = whether_run(report, listing) if owed else {}
    skipped_files = [f".{case.name}." for case in report.cases if not case.is_test and case.outcome == SKIPPED]
    files_run = cache(lambda: listing.files_in(report.cases))
    for name, row in owed.items():
        if ran.get(name):
            continue
        file, lane = names.file_of(name), row["lane"]
        module = f".{names.file_of(names.junit_form(name)) if names.is_python(name) else file}."
        if name in ran or any(skipped in module for skipped in skipped_files):
            if not (optional and optional.may_skip(row)):
                yield finding("not-run", name, f"is in the {lane} lane, but was skipped or xfailed", LET_IT_RUN)
        elif lane != "freeze" and is_other_code(file) and file not in files_run():
            continue  # this run is another runner's, or is not for its platform
        elif not (optional and optional.may_be_left_out(row)):
            yield finding("not-run", name, f"is in the {lane} lane, but is absent from the report", LET_IT_RUN)


def whether_run(report: Report, listing: Listing) -> dict[str, bool]:
    """For each row that the report has cases of, whether they all ran. One that a shard skips, another may run."""
    ran: dict[str, dict[tuple[str, str], bool]] = {}
    for case in report.cases:
        for row in listing.rows_of(case):
            cases = ran.setdefault(row["name"], {})
            cases[case.key] = cases.get(case.key, False) or not (case.outcome == SKIPPED or case.skips)
    return {name: all(cases.values()) for name, cases in ran.items()}


def answered_for(base: Report, listing: Listing) -> set[str]:
    """The rows that the base skipped too, and the fixtures that it ran: their stopping is a matter for a reviewer."""
    ran = whether_run(base, listing)
    return {name for name in ran if not ran[name] or listing.rows[name].get("lane") == "fixture"}


def vanished(report: Report, listing: Listing) -> list[str]:
    """A note, since a run of one package or a test that is rightly gone looks the same."""
    lines = listing.lines_without(report.cases)
    return [f"the report lacks {count(len(lines), 'test')} of the baseline: {some(lines)}"] if lines else []


def anonymous(report: Report, listing: Listing) -> Iterator[Finding]:
    for name in dict.fromkeys(listed_name(case) for case in report.cases if case.is_test and not listing.has(case)):
        found = finding("anonymous-test", name, "has no lane: it is in neither the ledger nor the baseline", SYNC)
        yield found._replace(details=(f"if only a run can see it: freezegate lane add {quote(name)} --locked FILE",))
