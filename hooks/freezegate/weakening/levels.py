"""What each fate of a check asks for."""

from __future__ import annotations

from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, WARNING, Finding

FOLLOWED, CHANGED, LOST = FATES = "followed", "changed", "lost"  # mildest first; a check that is kept has no finding


def finding(change: Change, fate: str, subject: str, path: str, message: str, *, strict: bool = False) -> Finding:
    """`strict` is for a frozen, property or golden-locked test, of which only a kept check is free."""
    levels = {FOLLOWED: WARNING, CHANGED: change.rules.policy.changed_tests, LOST: APPROVAL}
    level = APPROVAL if strict else levels[fate]
    is_routine = fate == CHANGED and not strict
    return Finding(fate, level, subject, message, change.undo(path), path, is_routine=is_routine)
