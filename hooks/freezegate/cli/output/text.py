"""A verdict for people: what, why, and the command that fixes it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator

from freezegate.change.finding import APPROVAL, WARNING, Finding
from freezegate.review.verdict import Verdict
from freezegate.text import count, printable

MOST_SHOWN = 10  # for each check and level
RED, GREEN, YELLOW, BOLD = 31, 32, 33, 1
# What the hooks say of a change that waits for a reviewer.
HOW_TO_PROPOSE = "to commit this for a reviewer to see, add the trailer `Review-requested: <reason>`"
REQUESTED = "review requested; CI and the server refuse this until it is approved"
ROUTINE = "this changes what tests check, so it will need a reviewer; CI and the server refuse it until it is approved"


def paint(text: str, colour: int) -> str:
    return f"\x1b[{colour}m{text}\x1b[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text


def say(*lines: str) -> None:
    """Print lines that may hold users' text."""
    for line in lines:
        print(printable(line))


def headline(verdict: Verdict, *, plain: bool = False) -> str:
    blocking = sum(finding.level != WARNING for finding in verdict.findings)
    amounts = {"finding": blocking, "warning": len(verdict.findings) - blocking}
    numbers = [count(amount, noun) for noun, amount in amounts.items() if amount]
    if verdict.approved:
        numbers.append(f"{len(verdict.approved):,} approved")
    word, colour = ("refused", RED) if blocking else ("passed", GREEN)
    word = word if plain else paint(word, colour)
    return f"{word} ({', '.join(numbers)})" if numbers else word


def lines(verdict: Verdict, title: str = "") -> Iterator[str]:
    if not title and not verdict.findings and len(verdict.notes) == 1:
        yield f"freezegate: {printable(verdict.notes[0])}"
        return
    yield f"freezegate: {title or headline(verdict)}"
    groups: dict[tuple[bool, str], list[Finding]] = {}
    for finding in sorted(verdict.findings, key=lambda finding: finding.level == WARNING):
        groups.setdefault((finding.level == WARNING, finding.check), []).append(finding)
    for (_, check), group in groups.items():
        for finding in group[:MOST_SHOWN]:
            yield ""
            yield from describe(finding, verdict.ask)
        if len(group) > MOST_SHOWN:
            yield ""
            yield f"... and {len(group) - MOST_SHOWN:,} more from {check}; --format json lists them all"
    if verdict.notes:
        yield ""
        yield from (f"note: {printable(note)}" for note in verdict.notes[:MOST_SHOWN])


def describe(finding: Finding, ask: str = "") -> Iterable[str]:
    warning = paint("  (warning)", YELLOW) if finding.level == WARNING else ""
    yield f"{paint(finding.check, BOLD)}  {printable(finding.subject)}{warning}"
    said = finding.message.split("\n") if finding.is_from_a_parser else [finding.message]
    for line in said[: 3 * MOST_SHOWN]:
        yield f"  {printable(line)}"
    for line in finding.details:
        yield f"    {printable(line)}"
    if finding.fix:
        yield f"  {'undo it:' if finding.fix.startswith('git ') else 'fix it: '}   {printable(finding.fix)}"
    if ask and finding.level == APPROVAL:
        yield f"  or ask:    {printable(ask)}"
    elif ask and finding.yields_to_incident:
        yield f"  incident:  {printable(ask).removesuffix('`')} --incident TICKET`"
