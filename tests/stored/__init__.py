"""What the first release stored. `make.py` wrote `vectors.json` and `repository.stream`; never edit or remake them."""

from pathlib import Path

HERE = Path(__file__).parent
NOW = 1_798_804_800  # 2027-01-01T12:00:00Z
FLAKY = "tests/test_plain.py::test_add"
FLAKE = "race on list at 2026-10-09T11:02:03Z id=91ab"


def clock_at(seconds):
    """The environment in which it is that time."""
    return {"PYTHONPATH": str(HERE / "clock"), "STORED_NOW": str(seconds)}


def gate_with_the_flake(world):
    """The gate's answer when every other test passes."""
    cases = {}
    for row in world.ledger()["tests"]:
        holder, _, function = row["name"].rpartition("::")
        cases[f"{holder.replace('.py::', '.').replace('::', '.')}::{function}"] = None
    return world.gate(cases | {FLAKY: FLAKE})
