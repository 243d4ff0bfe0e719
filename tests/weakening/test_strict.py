"""Of a frozen, property or golden-locked test only a kept check is free, through everything that it reaches."""

import hashlib
import json

import pytest

from cases import CHANGED, CONFTEST, FOLLOWED, FREE, HELPERS, LOST, PRODUCT, TEST, asks, case, fate
from world import LEDGER, POLICY, freeze_row

NAME, GOLDEN = f"{TEST}::test_half", "tests/golden/half.txt"
ROWS = {
    "ordinary": [],
    "frozen": [freeze_row(NAME)],
    "property": [{"name": NAME, "lane": "property", "predicate": "twice a half is the whole"}],
    "golden-locked": [
        {
            "name": NAME,
            "lane": "fixture",
            "locked": [GOLDEN],
            "lock_hash": "sha256:" + hashlib.sha256(b"1.5\n").hexdigest(),
        }
    ],
}
FILES = {
    TEST: "from helpers import check\n\n\ndef test_half(want):\n    check(want)\n",
    HELPERS: "from calc import half\nfrom sizes import ODD\n\n\ndef check(want):\n    assert half(ODD) == want\n",
    "tests/sizes.py": "ODD = 3\n",
    CONFTEST: "import pytest\n\n\n@pytest.fixture\ndef want():\n    return 1.5\n",
    GOLDEN: "1.5\n",
}
# None of them touches the test's own file. name: (fate, the edit)
EDITS = {
    "a helper is reworded": (FREE, {HELPERS: ("assert half(ODD) == want", "got = half(ODD)\n    assert want == got")}),
    "a helper checks more": (FREE, {HELPERS: ("want\n", "want\n    assert half(0) == 0\n")}),
    "another fixture": (FREE, {CONFTEST: ("@", "@pytest.fixture\ndef other():\n    return 1\n@")}),
    "a helper follows a rename": (
        FOLLOWED,
        {PRODUCT: ("half", "halve"), HELPERS: FILES[HELPERS].replace("half", "halve")},
    ),
    "a helper follows a new parameter": (FOLLOWED, {PRODUCT: ("(n)", "(n, exact)"), HELPERS: ("(ODD)", "(ODD, True)")}),
    "a fixture gives another value": (CHANGED, {CONFTEST: ("1.5", "1")}),
    "a nearer fixture gives another value": (CHANGED, {"tests/conftest.py": FILES[CONFTEST].replace("1.5", "1")}),
    "a constant two files away": (CHANGED, {"tests/sizes.py": ("3", "4")}),
    "a helper is blurred": (LOST, {HELPERS: ("half(ODD) == want", "abs(half(ODD) - want) < 1")}),
    "a fixture skips": (LOST, {CONFTEST: ("return 1.5", "pytest.skip()")}),
}


def project(lane, changed_tests):
    return FILES | {POLICY: f"version: 1\nchanged_tests: {changed_tests}\n", LEDGER: json.dumps({"tests": ROWS[lane]})}


@pytest.mark.parametrize("changed_tests", ["approval", "warning"])
@pytest.mark.parametrize("lane", ROWS)
def test_what_needs_a_reviewer(judge, lane, changed_tests):
    findings = judge({name: case(edit, project(lane, changed_tests)) for name, (_, edit) in EDITS.items()})
    asked_about = {FOLLOWED, CHANGED, LOST}
    if lane == "ordinary":
        asked_about = {CHANGED, LOST} if changed_tests == "approval" else {LOST}
    assert {name: (fate(found), asks(found)) for name, found in findings.items()} == {
        name: (expected, expected in asked_about) for name, (expected, _) in EDITS.items()
    }


def test_a_property_cannot_leave_its_checks_to_a_test_with_no_lane(judge):
    moved = {TEST: ("    check(want)", "    pass\ndef test_other(want):\n    check(want)")}
    findings = judge({lane: case(moved, project(lane, "warning")) for lane in ("ordinary", "property")})
    assert {lane: asks(found) for lane, found in findings.items()} == {"ordinary": False, "property": True}


def test_a_change_cannot_opt_itself_out(judge):
    edit = {POLICY: ("approval", "warning"), CONFTEST: ("1.5", "1")}
    assert asks(judge({"both": case(edit, project("ordinary", "approval"))})["both"])
