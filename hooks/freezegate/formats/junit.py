"""JUnit reports from any runner.

junitparser reads the failures. Outcomes come from the elements themselves, because the library calls a test passed
when only an attribute says that it did not run, and misses errors outside a test case.
"""

from __future__ import annotations

import glob
import os
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from typing import IO, NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

from freezegate import limits
from freezegate.errors import Invalid

PASSED, FAILED, ERRORED, SKIPPED = OUTCOMES = ("passed", "failed", "errored", "skipped")
NOT_RUN = {"notrun", "disabled", "skipped", "suppressed", "ignored", "pending", "notexecuted"}
ONLY_IN_STATUS = {"fail": FAILED, "failed": FAILED, "failure": FAILED, "error": ERRORED, "errored": ERRORED}
PYTEST_HEADER = ["name", "errors", "failures", "skipped", "tests"]  # in this order, whatever the suite is called
WHOLE_FILE = ("collection failure", "collection skipped")
# pytest's report cannot say these two things, so our plugin adds them to a case as properties.
RETRIED, RAN_IN_PART = "freezegate-retried", "freezegate-ran-in-part"


class Failure(NamedTuple):
    type: str
    message: str
    body: str


class Case(NamedTuple):
    classname: str
    name: str
    outcome: str = PASSED
    failures: tuple[Failure, ...] = ()
    retried: bool = False  # it failed before it passed
    is_test: bool = True  # False for an error or a skip of a whole file or suite
    skips: int = 0  # subtests that were skipped while others passed

    @property
    def key(self) -> tuple[str, str]:
        return self.classname, self.name

    @property
    def id(self) -> str:
        return f"{self.classname}::{self.name}" if self.classname else self.name

    @property
    def ran(self) -> bool:
        return self.is_test and self.outcome != SKIPPED


class Report(NamedTuple):
    cases: list[Case]
    suite_errors: list[Case]

    @property
    def failing(self) -> list[Case]:
        return [case for case in self.cases if case.failures] + self.suite_errors

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(map(attrgetter("outcome"), self.cases))
        return {outcome: found[outcome] for outcome in OUTCOMES}


def expand(patterns: Iterable[str]) -> list[str]:
    """Each file once. A pattern that fits nothing stays, so that reading it fails."""
    found = {}
    for pattern in patterns:
        fitting = [] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
        found.update({os.path.realpath(path): path for path in fitting or [pattern]})
    return list(found.values())


def read(patterns: Iterable[str], *, may_be_empty: bool = False) -> Report:
    """Several shards as one report. Raises Invalid if any is missing, empty or damaged."""
    report = Report([], [])
    for path in expand(patterns):
        size = len(report.cases) + len(report.suite_errors)
        _read_suite(_root(path), path, report, 0)
        if len(report.cases) + len(report.suite_errors) == size and not may_be_empty:
            raise Invalid(f"{path}: holds no test case, so nothing shows that a test ran; check the test command")
    return report


def _root(path: str) -> ElementTree.Element:
    try:
        limits.check_size(path, os.path.getsize(path), limits.REPORT)
        with open(path, "rb") as stream:
            _refuse_entities(stream, path)
            stream.seek(0)
            root = ElementTree.parse(stream).getroot()
    except OSError as error:
        raise Invalid(f"{path}: the report cannot be read ({error.strerror}); check that the tests wrote it") from None
    except (ElementTree.ParseError, expat.ExpatError, ValueError, LookupError) as error:
        raise Invalid(f"{path}: empty, cut short or not XML ({error}); run the tests again") from None
    if root.tag not in ("testsuites", "testsuite"):
        raise Invalid(f"{path}: not a JUnit report: its root is <{root.tag}>, not <testsuites> or <testsuite>")
    return root


def _refuse_entities(stream: IO[bytes], path: str) -> None:
    """Entities can be declared only before the root element, so this reads no further than the start."""
    elements: list[str] = []

    def declared(*_: object) -> None:
        raise Invalid(f"{path}: declares XML entities, which no test runner needs; remove the DOCTYPE")

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = parser.AttlistDeclHandler = declared
    parser.StartElementHandler = lambda name, _: elements.append(name)
    while not elements and (chunk := stream.read(65536)):
        parser.Parse(chunk)


def _read_suite(suite: ElementTree.Element, path: str, report: Report, depth: int) -> None:
    if depth > limits.NESTING:
        raise Invalid(f"{path}: suites nest deeper than the limit of {limits.NESTING}; flatten the report")
    cases = []
    for child in suite:
        if child.tag == "testcase":
            cases.append(_case(child))
        elif child.tag in ("error", "failure"):
            report.suite_errors.append(Case("", suite.get("name") or path, ERRORED, (_failure(child),), is_test=False))
        elif len(child):
            _read_suite(child, path, report, depth + 1)
    if len({case.key for case in cases}) < len(cases):
        cases = _without_attempts(cases, _failed_attempts(suite, cases))
    report.cases.extend(cases)


def _case(element: ElementTree.Element) -> Case:
    given = element.attrib
    classname, name = given.get("classname", ""), given.get("name", "")
    if not len(element) and "status" not in given and "result" not in given:
        return Case(classname, name)
    tags = {child.tag for child in element}
    said = {given.get("status", "").lower(), given.get("result", "").lower()}
    failures = tuple(_failure(child) for child in element if child.tag in ("error", "failure"))
    notes = _properties(element)
    skips = len(element.findall("skipped")) if RAN_IN_PART in notes else 0
    if failures:
        outcome = ERRORED if "error" in tags else FAILED
    elif ("skipped" in tags and not skips) or said & NOT_RUN:
        outcome = SKIPPED
    else:
        outcome = next((ONLY_IN_STATUS[word] for word in sorted(said) if word in ONLY_IN_STATUS), PASSED)
        failures = (Failure("", "", ""),) if outcome != PASSED else ()
    if failures and not any(failure.message or failure.body for failure in failures):  # CTest has only the output
        failures = (failures[0]._replace(body=element.findtext("system-out") or ""),)
    is_test = not any(child.get("message") in WHOLE_FILE for child in element)
    retried = RETRIED in notes or bool(tags & {"flakyFailure", "flakyError"})
    return Case(classname, name, outcome, failures, retried, is_test, skips)


def _properties(element: ElementTree.Element) -> set[str]:
    return {one.get("name", "") for group in element.findall("properties") for one in group}


def _failure(element: ElementTree.Element) -> Failure:
    from junitparser.junitparser import Failure as ParsedFailure  # slow to import, and a green run needs none

    parsed = ParsedFailure.fromelem(element)  # type: ignore[no-untyped-call]
    return Failure(parsed.type or "", parsed.message or "", parsed.text or "")


def _failed_attempts(suite: ElementTree.Element, cases: list[Case]) -> set[int]:
    """A repeated name need not be a retry: Playwright repeats it for each browser, and mocha repeats titles."""
    stated = suite.get("tests", "")
    if "go.version" in _properties(suite):
        return _attempts_of_gotestsum(cases)
    if not stated.isdecimal():
        return set()
    # pytest-rerunfailures writes each failed attempt as an empty case before the last, and does not count it.
    last = {case.key: number for number, case in enumerate(cases)}
    also_counts_subtests = int(stated) > len(cases) and list(suite.attrib)[:5] == PYTEST_HEADER
    if len(last) <= int(stated) < len(cases) or also_counts_subtests or any(case.retried for case in cases):
        return {number for number, case in enumerate(cases) if case.outcome == PASSED and number != last[case.key]}
    return set()


def _attempts_of_gotestsum(cases: list[Case]) -> set[int]:
    """`--rerun-fails` runs only what failed, until it passes once. `-count` runs everything again."""
    failed = {case.key for case in cases if case.failures}
    passes = Counter(case.key for case in cases if case.outcome == PASSED)
    rerun_parents = {(package, name.partition("/")[0]) for package, name in failed if "/" in name}  # once a subtest
    if any(times > 1 and "/" not in key[1] and key not in rerun_parents for key, times in passes.items()):
        return set()
    last_outcome = {case.key: case.outcome for case in cases}
    return {number for number, case in enumerate(cases) if case.failures and last_outcome[case.key] == PASSED}


def _without_attempts(cases: list[Case], attempts: set[int]) -> list[Case]:
    retried = {cases[number].key for number in attempts}
    kept = (case for number, case in enumerate(cases) if number not in attempts)
    return [case._replace(retried=True) if case.key in retried else case for case in kept]
