"""Rules for a test that the head no longer has."""

from __future__ import annotations

from freezegate.weakening import mutes
from freezegate.weakening.pairs import Pairing
from freezegate.weakening.version import Version


def never_ran(test: Version, pairing: Pairing) -> str | None:
    """A test that was always skipped is deleted."""
    always = any(not mute.when and not mute.rerun for mute in mutes.mutes(test))
    return "is removed, but it was always skipped" if always else None


def uncollected(test: Version, pairing: Pairing) -> str | None:
    """A test is shadowed, or renamed or moved to where pytest does not collect it."""
    module = pairing.change.head.readable_module(test.module.path)
    left_out = set(module.functions) - {one.function for one in module.tests.values()} if module else set()
    last_line = test.function.text.split("\n")[-1].strip()
    written = any(last_line in one.text and one.body == test.function.body for one in left_out)
    return "is still written, but pytest no longer collects it" if written else None


def retired(test: Version, pairing: Pairing) -> str | None:
    """A test is deleted along with product code that it was about."""
    name = pairing.retired.explaining(test.vocabulary)
    return name and f"is removed along with {name}"


def rewritten(test: Version, pairing: Pairing) -> str | None:
    """A test is deleted, and nearly all of its names and values are in tests that the change writes."""
    moved = test.assertions and all(pairing.written.has(one, test) for one in test.assertions)
    lives_on = moved or pairing.written.has_most_of(test.function.node.body, test)
    return "is removed, and seems to live on in other tests" if lives_on else None


def removed(test: Version, pairing: Pairing) -> str | None:
    """Any other test that is deleted."""
    return "is removed, and no new test has its body"
