"""JUnit reports from any runner.

junitparser checks the document and reads the failures. Outcomes come from the elements themselves, because the
library calls a test passed when only an attribute says that it did not run, and misses errors outside a test case.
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

from junitparser import JUnitXml, JUnitXmlError
from junitparser.junitparser import Failure as ParsedFailure

from freezegate import limits
from freezegate.errors import Invalid

PASSED, FAILED, ERRORED, SKIPPED = OUTCOMES = ("passed", "failed", "errored", "skipped")
NOT_RUN = {"notrun", "disabled", "skipped", "suppressed", "ignored", "pending", "notexecuted"}
ONLY_IN_STATUS = {"fail": FAILED, "failed": FAILED, "failure": FAILED, "error": ERRORED, "errored": ERRORED}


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

    @property
    def id(self) -> str:
        return f"{self.classname}::{self.name}" if self.classname else self.name


class Report(NamedTuple):
    cases: list[Case]
    suite_errors: list[Case]

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(map(attrgetter("outcome"), self.cases))
        return {outcome: found[outcome] for outcome in OUTCOMES}


def expand(patterns: Iterable[str]) -> list[str]:
    """Each file once. A pattern that fits nothing stays, so that reading it fails."""
    found = (
        path
        for one in patterns
        for path in (not os.path.exists(one) and sorted(glob.glob(one, recursive=True))) or [one]
    )
    return list({os.path.realpath(path): path for path in found}.values())


def read(patterns: Iterable[str]) -> Report:
    """Several shards as one report. Raises Invalid if any is missing, empty or damaged."""
    report = Report([], [])
    for path in expand(patterns):
        size = len(report.cases) + len(report.suite_errors)
        _read_suite(_root(path), path, report, 0)
        if len(report.cases) + len(report.suite_errors) == size:
            raise Invalid(f"{path}: holds no test case, so nothing shows that a test ran; check the test command")
    return report


def _root(path: str) -> ElementTree.Element:
    try:
        limits.check_size(path, os.path.getsize(path), limits.REPORT)
        with open(path, "rb") as stream:
            _refuse_entities(stream, path)
            stream.seek(0)
            root = ElementTree.parse(stream).getroot()
        JUnitXml.fromroot(root)  # type: ignore[arg-type]
    except OSError as error:
        raise Invalid(f"{path}: the report cannot be read ({error.strerror}); check that the tests wrote it") from None
    except (ElementTree.ParseError, expat.ExpatError, ValueError, LookupError) as error:
        raise Invalid(f"{path}: empty, cut short or not XML ({error}); run the tests again") from None
    except JUnitXmlError:
        raise Invalid(
            f"{path}: not a JUnit report: its root is <{root.tag}>, not <testsuites> or <testsuite>"
        ) from None
    return root


def _refuse_entities(stream: IO[bytes], path: str) -> None:
    """Entities can be declared only before the root element, so this reads no further than the start."""
    depth = 0

    def declared(*_: object) -> None:
        raise Invalid(f"{path}: declares XML entities, which no test runner needs; remove the DOCTYPE")

    def entered(*_: object) -> None:
        nonlocal depth
        depth += 1

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = parser.AttlistDeclHandler = declared
    parser.StartElementHandler = entered
    while not depth and (chunk := stream.read(65536)):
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
    stated = suite.get("tests", "")
    if "pytest" in suite.get("name", "") and stated.isdecimal() and len(cases) > int(stated):
        cases = _without_failed_attempts(cases)
    report.cases.extend(cases)


def _case(element: ElementTree.Element) -> Case:
    given = element.attrib
    classname, name = given.get("classname", ""), given.get("name", "")
    if not len(element) and "status" not in given and "result" not in given:
        return Case(classname, name)
    tags = {child.tag for child in element}
    said = {given.get("status", "").lower(), given.get("result", "").lower()}
    failures = tuple(_failure(child) for child in element if child.tag in ("error", "failure"))
    if failures:
        outcome = ERRORED if "error" in tags else FAILED
    elif "skipped" in tags or said & NOT_RUN:
        outcome = SKIPPED
    else:
        outcome = next((ONLY_IN_STATUS[word] for word in sorted(said) if word in ONLY_IN_STATUS), PASSED)
        failures = (Failure("", "", ""),) if outcome != PASSED else ()
    if failures and not any(failure.message or failure.body for failure in failures):  # CTest has only the output
        failures = (failures[0]._replace(body=element.findtext("system-out") or ""),)
    whole_file = not classname and any(child.get("message", "").startswith("collection ") for child in element)
    return Case(classname, name, outcome, failures, bool(tags & {"flakyFailure", "flakyError"}), not whole_file)


def _failure(element: ElementTree.Element) -> Failure:
    parsed = ParsedFailure.fromelem(element)  # type: ignore[no-untyped-call]
    return Failure(parsed.type or "", parsed.message or "", parsed.text or "")


def _without_failed_attempts(cases: list[Case]) -> list[Case]:
    """pytest-rerunfailures writes each failed attempt as an empty case before the last, and does not count it."""
    last = {case[:2]: number for number, case in enumerate(cases)}
    attempts = {number for number, case in enumerate(cases) if case.outcome == PASSED and number != last[case[:2]]}
    retried = {cases[number][:2] for number in attempts}
    return [case._replace(retried=case[:2] in retried) for number, case in enumerate(cases) if number not in attempts]
