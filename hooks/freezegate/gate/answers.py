"""The property answer and the fixture answer. Each comes from its own run, and neither sees a token."""

from __future__ import annotations

import re

from freezegate.change.finding import Finding
from freezegate.formats.junit import FAILED, Case
from freezegate.gate import run_findings
from freezegate.gate.decision import Fixture, Property
from freezegate.gate.listing import Listing
from freezegate.gate.optional import OptionalTests
from freezegate.gate.run_findings import finding
from freezegate.gate.runner import Run
from freezegate.ledger import locks, names
from freezegate.text import quote


def property_answer(run: Run, listing: Listing, optional: OptionalTests) -> tuple[Property, list[Finding]]:
    """A property that passed only on a retry has failed once, and once is a counterexample."""
    failing = run.report.failing
    refuted = [run_findings.failed(case, _replay(case, listing)) for case in failing if case.outcome == FAILED]
    refuted += [
        finding("failed", case.id, "failed, and passed on a retry", _replay(case, listing))
        for case in run.report.cases
        if case.retried and not case.failures
    ]
    if refuted:
        return "fail", refuted
    unknown = _trouble("property", run) or [run_findings.failed(case, "make it run") for case in failing]
    unknown = unknown or list(run_findings.unrun(run.report, listing, ["property"], optional))
    return ("abstain" if unknown else "pass"), unknown


def fixture_answer(run: Run, listing: Listing, optional: OptionalTests) -> tuple[Fixture, list[Finding]]:
    failing = run.report.failing
    missing = _trouble("fixture", run)
    for case in failing:
        if observed := _observed(case):
            fix = locks.command(_node_id(case, listing), observed)
            missing.append(finding("lock-missing", case.id, "has no lock for what it observed", fix))
    if not run.trouble and all(case.is_test for case in failing):
        missing += run_findings.unrun(run.report, listing, ["fixture"], optional)
    failures = [run_findings.failed(case) for case in failing]
    if missing:
        return "missing", missing + failures
    return ("mismatch" if failing else "match"), failures


def _trouble(lane: str, run: Run) -> list[Finding]:
    fix = "make the run finish and write its report"
    return [finding("no-report", f"the {lane} run", run.trouble, fix)] if run.trouble else []


def _observed(case: Case) -> str:
    """The hash that the `locked` fixture asks a lock for. A test can fail with any text, so no more is taken."""
    first = case.failures[0]
    found = re.search(r"--observed (sha256:[0-9a-f]{64})", first.message + first.body)
    return found[1] if found and locks.MISSING in first.message else ""


def _node_id(case: Case, listing: Listing) -> str:
    """As the ledger or the baseline spells it, with the case's parameters, and never to be taken for an option."""
    name = names.without_parameters(next(iter(listing.names_of(case)), case.id))
    parameters = case.name.removeprefix(names.without_parameters(case.name))
    return ("./" if name.startswith("-") else "") + name + parameters


def _replay(case: Case, listing: Listing) -> str:
    """The command that shows a failed property again."""
    text = "\n".join(failure.message + failure.body for failure in case.failures)
    name = _node_id(case, listing)
    selection = quote(name) if names.is_python(name) else f"-k {quote(case.name)}"
    if blob := re.search(r"@reproduce_failure\('([\d.]+)', b'([\w+/=]+)'\)", text):
        return f"pytest {selection} --replay-blob {blob[1]}:{blob[2]}"
    seed = re.search(r"(?:@seed\(|--hypothesis-seed=)(\d+)", text)
    return f"pytest {selection}" + (f" --hypothesis-seed={seed[1]}" if seed else "")
