"""What became of a check that is not kept: it is changed, or it is lost. The words are only labels on that."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from freezegate.languages.expansion import folding, shown
from freezegate.languages.expansion.claims import Claim, implies
from freezegate.languages.expansion.trace import RUNS
from freezegate.languages.expansion.values import callee_of
from freezegate.languages.model import NEAR
from freezegate.text import count
from freezegate.weakening import kept
from freezegate.weakening.harness.selection import Place
from freezegate.weakening.kept import Side
from freezegate.weakening.levels import CHANGED, LOST
from freezegate.weakening.pool import Pool, Search

MOST_LOOKED_AT = 50  # of one test's missing checks


class Fate(NamedTuple):
    kind: str
    message: str
    details: tuple[str, ...] = ()
    test: str = ""  # of the head, which now holds what is left of the check


def worst(search: Search, pools: list[Pool], why_not: Callable[[Place, Place], str | None]) -> Fate:
    """The first pool holds the test's own successor. Checks that outnumber the new ones there are lost."""
    spare = [Side(run, step, step.claim) for run in pools[0].runs for step in run.owed() if step not in search.used]
    is_short = len(spare) < len({(old.claim.subject.shape, old.claim.expected.shape) for old in search.missing})
    fates = []
    for old in search.missing[:MOST_LOOKED_AT]:
        fates.append(_of_a_twin(old, pools, search, why_not) or _of_a_successor(old, spare))
    fate = next((one for one in fates if one.kind == LOST), fates[0])
    if len(search.missing) > 1:
        fate = fate._replace(message=f"{fate.message}, and {count(len(search.missing) - 1, 'more check')} too")
    return fate._replace(kind=LOST) if is_short and len(search.missing) > MOST_LOOKED_AT else fate


def _of_a_twin(
    old: Side, pools: list[Pool], search: Search, why_not: Callable[[Place, Place], str | None]
) -> Fate | None:
    """The head still has the claim, but makes it less often or after another set-up."""
    twins = [new for pool in pools for new, _ in zip(pool.claiming(old.step), range(20), strict=False)]
    new = next((new for new in twins if new.step not in search.used), None)
    if not new:
        return None
    found, was, test = kept.difference(old, new), shown.claim(old.claim), new.run.place.id
    if not found:
        return Fate(
            LOST, why_not(old.run.place, new.run.place) or "a check is made less often", shown.lines(was, f"in {test}"), test
        )
    if found.escape is not None:
        when = " and ".join(map(shown.value, found.escape))
        return Fate(LOST, "a check is muted", shown.lines(was, f"does not count{when and ' if '}{when}"), test)
    sides = ((found.before, found.after), (found.after, found.before))
    before, after = (shown.value(step, other) if step else "(no such step)" for step, other in sides)
    if not found.before and not found.after:
        before, after = was, "the same, in another order or on other objects"
    return Fate(CHANGED, f"the set-up of `{shown.cut(was, width=60)}` is changed", shown.lines(before, after), test)


def _of_a_successor(old: Side, spare: list[Side]) -> Fate:
    """The new check that is most like the old one takes its place."""
    likely = [new for new in spare[:200] if new.step.is_own == old.step.is_own or new.claim.subject.shape == old.claim.subject.shape]
    if not likely:
        return Fate(LOST, "a check is removed", shown.lines(shown.claim(old.claim), "(none)"))
    new = max(likely, key=lambda new: _likeness(old.claim, new.claim))
    spare.remove(new)
    lines, test = _both(old.claim, new.claim), new.run.place.id
    if folding.literal(new.claim.subject) is not folding.UNKNOWN and old.claim.subject.kind != new.claim.subject.kind:
        return Fate(LOST, "a check no longer looks at the code", lines, test)
    if new.claim.subject.shape == new.claim.expected.shape != old.claim.expected.shape:
        return Fate(LOST, "a check compares a thing with itself", lines, test)
    if _kind(old.claim) != _kind(new.claim) or (
        _is_about_the_same(old.claim, new.claim) and implies(old.claim, new.claim)
    ):
        return Fate(LOST, "a check is looser, or of another kind", lines, test)
    if any(len(mute) == 0 for mute in new.step.mutes) and not any(len(mute) == 0 for mute in old.step.mutes):
        return Fate(LOST, "a check is changed and muted", lines, test)
    return Fate(CHANGED, "a check says something else", lines, test)


def _kind(claim: Claim) -> object:
    """Claims of one kind differ only in their values."""
    head = claim.subject.label if claim.subject.kind == "operator" and claim.relation in ("true", RUNS) else None
    error = shown.value(claim.expected) if claim.relation == "meets" else ""
    return (
        claim.relation.replace("is", "=="),
        callee_of(claim.expected) == NEAR,
        head,
        "(Exception" in error or "(BaseException" in error,
    )


def _is_about_the_same(old: Claim, new: Claim) -> bool:
    return old.subject.shape == new.subject.shape


def _likeness(old: Claim, new: Claim) -> tuple[bool, ...]:
    same_ending = (old.subject.kind, old.subject.label) == (new.subject.kind, new.subject.label)
    return (
        _is_about_the_same(old, new),
        old.relation == new.relation,
        old.expected.shape == new.expected.shape,
        same_ending,
    )


def _both(old: Claim, new: Claim) -> tuple[str, ...]:
    return shown.lines(shown.claim(old, new), shown.claim(new, old))
