"""What `mint` refuses."""

import pytest

from world import PROPERTY


@pytest.mark.parametrize(
    ("flag", "value", "cause"),
    [
        ("--replays", 0, "--replays: must be a whole number of 1 or more"),
        ("--hours", 0, "--hours: must be a whole number of 1 or more"),
        ("--replays", 11, "over the policy's max_replays"),
        ("--hours", 9999, "over the policy's max_freeze_days"),
        ("--reason-code", " ", "--reason-code is empty"),
        ("--message", "other", "the samples are different failures"),
        ("--test", PROPERTY, "a failed property is never waived"),
    ],
)
def test_mint_refuses(world, flag, value, cause):
    assert cause in world.mint(flag, value, code=2).said
    assert world.git("status", "--porcelain") == world.git("log", "origin/main..") == ""


def test_mint_refuses_a_bare_name_that_fits_two_tests(world):
    world.land({"tests/test_more.py": "def test_add(): pass\n"})
    assert "fits 2 tests" in world.mint(test="test_add", code=2).said
