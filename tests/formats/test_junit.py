"""JUnit reports, public and damaged, are counted rightly or refused."""

import json

import pytest

from freezegate.formats import junit as reports
from freezegate.gate.listing import Listing
from world import FIXTURE, FROZEN, PLAIN, PROPERTY, junit

ALL = dict.fromkeys([PROPERTY, FIXTURE, FROZEN, PLAIN])
BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


def test_every_public_report_is_counted_or_refused(empty, corpus):
    for name, wanted in json.loads((corpus / "junit/expected.json").read_text())["files"].items():
        done = empty.freezegate("junit", corpus / "junit" / name, "--format", "json")
        result = json.loads(done.stdout)
        if not wanted.get("testcases"):
            assert (done.returncode, result["findings"][0]["rule"]) == (1, "no-report"), name
            continue
        counts = dict(wanted.get("true_counts_per_test", wanted["counts"]))
        counts["passed"] += counts.pop("passed_after_retry")
        assert result["counts"] == counts, name
        assert done.returncode == bool(counts["failed"] or counts["errored"] or wanted.get("suite_level_errors")), name


def test_every_public_node_id_finds_its_case(corpus):
    files = json.loads((corpus / "junit/expected.json").read_text())["files"]
    listed = {name: wanted["nodeids"] for name, wanted in files.items() if wanted.get("nodeids")}
    assert listed
    for name, node_ids in listed.items():
        cases = reports.read([corpus / "junit" / name]).cases
        for node_id in (one.partition("@db")[0] for one in node_ids if "::" in one):
            assert any(Listing({node_id: {"name": node_id}}, set()).rows_of(case) for case in cases), node_id


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "cannot be read"),
        ("", "empty"),
        (junit(ALL)[:-20], "cut short"),
        ("<html/>", "not a JUnit report"),
        ('<testsuite tests="5"/>', "no test case"),
        (f'<!DOCTYPE a [<!ENTITY e0 "x">{BOMB}]><testsuite name="&e12;"/>', "entities"),
        ("<testsuite>" * 5000 + "<testcase/>" + "</testsuite>" * 5000, "deeper than the limit"),
    ],
    ids=range(7),
)
def test_a_bad_shard_is_refused_with_its_cause(world, text, cause):
    world.write({"good.xml": junit(ALL), **({} if text is None else {"bad.xml": text})})
    assert cause in world.freezegate("junit", "good.xml", "bad.xml", code=1).said
