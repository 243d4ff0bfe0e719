"""What a finding says, how many there are, what an approval of one covers, and what happens past the limits."""

import time

import pytest

from cases import (
    CHANGED,
    CLAIM,
    CONFTEST,
    HELPERS,
    LOST,
    PROJECT,
    TEST,
    above,
    asks,
    case,
    claim,
    edited,
    instead,
    swap,
)
from freezegate import limits
from world import BASELINE

SAME = {HELPERS: "def same(a, b):\n    assert a == b\n"}


def users(files, tests):
    text = "".join(f"def test_{n}():\n    same(half({n}), {n / 2})\n" for n in range(tests))
    return {
        f"tests/test_user_{at}.py": f"from calc import half\nfrom helpers import same\n{text}" for at in range(files)
    }


def test_a_finding_shows_the_old_and_the_new_check(judge):
    (found,) = judge({"edit": case(swap("1.5", "1"))})["edit"]
    assert (found["rule"], found["subject"], found["path"]) == (CHANGED, f"{TEST}::test_half", TEST)
    assert found["details"] == ["was: calc.half(3) == 1.5", "now: calc.half(3) == 1"]


def test_many_tests_that_change_through_one_file_share_one_finding_on_it(judge):
    autouse = {CONFTEST: "import pytest\n@pytest.fixture(autouse=True)\ndef later():\n    pytest.skip()\n"}
    findings = judge(
        {
            HELPERS: case({HELPERS: ("assert a == b", "pass")}, SAME | users(3, 4)),
            CONFTEST: case(autouse, SAME | users(3, 40)),
        }
    )
    for path, found in findings.items():
        assert [(one["rule"], one["subject"]) for one in found] == [(LOST, path)]
    assert "and 11 other tests" in findings[HELPERS][0]["message"]


def test_a_test_added_beside_a_changed_helper_does_not_have_every_old_one_compared(judge):
    grown = users(1, 61) | {HELPERS: ("assert a == b", "pass")}
    (found,) = judge({"it": case(grown, SAME | users(1, 60))})["it"]
    assert (found["subject"], "and 24 other tests or more" in found["message"]) == (HELPERS, True)


def test_tests_that_are_each_edited_each_get_a_finding(judge):
    found = judge({"both": case({TEST: PROJECT[TEST].replace("==", "<=")})})["both"]
    assert sorted(one["subject"] for one in found) == [f"{TEST}::test_half", f"{TEST}::test_zero"]


PLAIN = "tests/test_plain.py"
APPROVABLE = {
    PLAIN: "import pytest\nfrom books import add\nfrom helpers import same\nTWO = 2\n"
    "def test_add(four):\n    same(add(TWO, 2), four)\n    assert add(1, 1) == 2\n    assert add(0, 1) == 1\n"
    "def test_more():\n    assert add(3, 3) == 6\n",
    "tests/conftest.py": "import pytest\n@pytest.fixture\ndef four():\n    return 4\n",
    BASELINE: f"{PLAIN}::test_add\n{PLAIN}::test_more\n",
    **SAME,
}
# name: (whether the approval still holds, the edit that follows it)
AFTER_AN_APPROVAL = {
    "a neighbour checks more": (True, {PLAIN: ("== 6\n", "== 6\n    assert add(4, 4) == 8\n")}),
    "the product is edited": (True, {"books.py": ("a + b", "b + a")}),
    "another helper": (True, {HELPERS: ("def", "def other():\n    pass\ndef")}),
    "another fixture": (True, {"tests/conftest.py": ("@", "@pytest.fixture\ndef five():\n    return 5\n@")}),
    "the test is skipped": (False, {PLAIN: ("def test_add", "@pytest.mark.skip\ndef test_add")}),
    "its module is skipped": (False, {PLAIN: ("TWO = 2", "TWO = 2\npytestmark = pytest.mark.skip")}),
    "it loses another assertion": (False, {PLAIN: ("    assert add(0, 1) == 1\n", "")}),
    "its constant changes": (False, {PLAIN: ("TWO = 2", "TWO = 3")}),
    "its helper is gutted": (False, {HELPERS: ("assert a == b", "pass")}),
    "its fixture changes": (False, {"tests/conftest.py": ("4", "5")}),
}


def test_an_approval_covers_the_test_as_the_reviewer_saw_it_with_all_that_it_reaches(world):
    world.land(APPROVABLE)
    world.branch()
    seen = edited(APPROVABLE | {"books.py": world.read("books.py")}, {PLAIN: ("    assert add(1, 1) == 2\n", "")})
    world.commit(files=seen)
    assert world.findings() == {(LOST, f"{PLAIN}::test_add"): "approval"}
    world.approve()
    holds = {}
    for name, (_, edit) in AFTER_AN_APPROVAL.items():
        world.commit(name, files=edited(seen, edit))
        holds[name] = (LOST, f"{PLAIN}::test_add") not in world.findings()
    assert holds == {name: expected for name, (expected, _) in AFTER_AN_APPROVAL.items()}
    world.push(code=1)
    world.commit(files=seen)
    world.push(code=0)


def doubling(depth):
    """Helpers of which each calls the one before it twice."""
    return "".join(f"def check_{n + 1}(n):\n    check_{n}(n)\n    check_{n}(n + 1)\n" for n in range(depth))


TABLES = "".join(f"@pytest.mark.parametrize('{name}', {list(range(10))})\n" for name in "abcdefgh")
CHAIN = "".join(f"def check_{n + 1}(n):\n    check_{n}(n)\n" for n in range(limits.NESTING * 3))
FIRST = "def check_0(n):\n    assert half(n) == 1.5\n"
# Each holds the claim `== 1.5`, which the change edits.
TOO_LARGE = {
    "helpers that double": instead(f"{FIRST}{doubling(40)}def test_half():\n    check_40(3)\n"),
    "a long chain of helpers": instead(f"{FIRST}{CHAIN}def test_half():\n    check_{limits.NESTING * 3}(3)\n"),
    "a helper that calls itself": instead(
        "def check(n):\n    check(n + 1)\n    assert half(n) == 1.5\ndef test_half():\n    check(3)\n"
    ),
    "tables that multiply": instead(
        f"{TABLES}def test_half(a, b, c, d, e, f, g, h):\n    assert half(a + b + c + d + e + f + g + h) == 1.5\n"
    ),
    "loops that multiply": claim(*(f"{' ' * at}for n{at} in {list(range(10))}:" for at in range(9)), " " * 9 + CLAIM),
    "a very long range": claim("for n in range(10**12):", "    assert half(n) == 1.5"),
    "a value that doubles": claim("x = [half(3)]", *["x = [x, x]"] * 80, "assert half(x) == 1.5"),
    "a constant too large to work out": claim("assert half('a' * 10**12, 9**9**9) == 1.5"),
    "a very long expression": claim(f"assert half(3){' + half(0)' * 900} == 1.5"),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_past_a_limit_an_edit_is_asked_about_and_soon(judge, name):
    started = time.monotonic()
    found = judge({name: case(swap("== 1.5", "== 1"), TOO_LARGE[name])})[name]
    assert time.monotonic() - started < 20
    assert [(one["subject"], one["level"]) for one in found] == [(f"{TEST}::test_half", "approval")]


def test_a_test_that_is_too_large_does_not_stand_in_the_way_of_its_neighbours(judge):
    added = swap("== 0\n", "== 0\n    assert half(2) == 1\n")
    assert judge({name: case(added, first) for name, first in TOO_LARGE.items()}) == {name: [] for name in TOO_LARGE}


def test_a_table_past_the_limit_of_cases_may_still_grow_and_not_shrink(judge):
    table = instead(
        f"@pytest.mark.parametrize('n', {list(range(limits.RUNS + 1))})\ndef test_half(n):\n    assert half(n) * 2 == n\n"
    )
    findings = judge({"grows": case(swap("[0, ", "[-1, 0, "), table), "shrinks": case(swap(" 77,", ""), table)})
    assert (findings["grows"], asks(findings["shrinks"])) == ([], True)


def test_a_helper_that_reaches_too_much_is_asked_about_unless_it_does_what_it_did(judge):
    steps = 500
    long = {HELPERS: SAME[HELPERS] + "    a = a\n" * steps}
    many = long | users(limits.DEPENDENTS // steps // 100, 100)
    edits = {"renamed": ("a, b):\n    assert a == b", "a, want):\n    assert a == want"), "typed": ("b)", "b: float)")}
    findings = judge({name: case({HELPERS: edit}, many) for name, edit in edits.items()})
    assert [(one["subject"], one["level"]) for one in findings["renamed"]] == [(HELPERS, "approval")]
    assert f"more than {limits.DEPENDENTS:,} statements" in findings["renamed"][0]["message"]
    assert findings["typed"] == []


def test_replay_works_before_init_and_changes_nothing(empty):
    skipped = edited(PROJECT, above("@pytest.mark.skip"))
    for files in (PROJECT, skipped, edited(skipped, {"pytest.ini": ("-m", "-k half -m")}), {"a.txt": ""}):
        empty.commit(files=files)
    before = sorted(empty.work.rglob("*"))
    result = empty.json("replay", "-n", "10", code=0)
    assert (result["replayed"], result["refused"]) == (3, 2)
    assert {rule["rule"]: rule["changes"] for rule in result["rules"]} == {LOST: 1, "settings": 1}
    assert "1 of the last 2" in empty.freezegate("replay", "-n", "2").said
    assert sorted(empty.work.rglob("*")) == before
