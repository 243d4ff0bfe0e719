"""The decision table."""

from __future__ import annotations

from typing import Literal, NamedTuple

Property = Literal["pass", "fail", "abstain"]
Fixture = Literal["match", "mismatch", "missing"]
Token = Literal["none", "dead", "live"]

EXIT_CODES = {"admit": 0, "reject": 1, "quarantine": 3, "hold": 75}
REGENERABLE = ("format", "import-order", "unused-symbol")


class Decision(NamedTuple):
    action: str
    reason: str
    write_bit: bool = False


def decide(property: Property, fixture: Fixture | None, tokens: list[Token]) -> Decision:
    """`tokens` has one state for each failure of the fixture run. Only a mismatch opens them."""
    if property == "fail":
        return Decision("reject", "property-failed")
    if property != "pass":
        return Decision("quarantine", "property-abstained")
    if fixture == "match":
        return Decision("admit", "all-green")
    if fixture != "mismatch":
        return Decision("quarantine", "fixture-missing")
    if not tokens or "none" in tokens:
        return Decision("reject", "no-token")
    if "dead" in tokens:
        return Decision("reject", "dead-token", write_bit=True)
    return Decision("hold", "token-spent", write_bit=True)
