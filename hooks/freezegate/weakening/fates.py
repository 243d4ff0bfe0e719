"""What became of a check that is not kept: it is changed, or it is lost. The words are only labels on that."""

from __future__ import annotations

from itertools import chain, islice

from freezegate.languages.expansion import folding, shown
from freezegate.languages.expansion.claims import Claim, implies
from freezegate.languages.expansion.trace import RUNS, Step
from freezegate.languages.expansion.values import GENERATOR, Value, callee_of, is_operator, name_of, shapes_within
from freezegate.languages.model import NEAR
from freezegate.text import count
from freezegate.weakening import kept
from freezegate.weakening.checks import escapes
from freezegate.weakening.kept import Check
from freezegate.weakening.levels import CHANGED, LOST, Fate
from freezegate.weakening.pool import Pool, Search

REMOVED = "a check is removed"
NEARBY = 20  # new checks among which the successor of an old one is chosen
ANY_ERROR = ("Exception", "BaseException", "Warning")


def worst(search: Search, successor: Pool) -> Fate:
    """The first check that is lost, else the first that is changed."""
    spare = [Check(run, step, step.claim) for run in successor.runs for step in run.owed() if step not in search.used]
    fates = ((old, *(_of_a_twin(old, search) or _of_a_successor(old, spare))) for old in search.missing)
    first = next(fates)
    old, kind, message, new = next((one for one in chain([first], fates) if one[1] == LOST), first)
    if len(search.missing) > 1:
        message += f", and {count(len(search.missing) - 1, 'more check')} too"
    return Fate(kind, message, _lines(old, new), new.run.place.id if new else "")


def _of_a_twin(old: Check, search: Search) -> tuple[str, str, Check] | None:
    """The head still has the claim, but makes it less often or after another set-up."""
    twins = (new for pool in search.pools for new in islice(pool.claiming(old.step), NEARBY))
    new = next((new for new in twins if new.step not in search.used), None)
    if not new:
        return None
    difference = kept.difference(old, new)
    if difference and difference.escape is not None:
        return LOST, "a check is muted", new
    if difference and difference.after and not difference.before and difference.after.kind == "enter":
        return LOST, "a check now runs inside something that could hide its failure", new
    if reason := search.why_not(old.run.place, new.run.place):
        return LOST, reason, new
    if not difference:
        return LOST, "a check is made less often", new
    return CHANGED, f"the set-up of `{shown.cut(shown.claim(old.claim), width=60)}` is changed", new


def _of_a_successor(old: Check, spare: list[Check]) -> tuple[str, str, Check | None]:
    """The new check that is most like the old one takes its place."""
    likely = [new for new in spare[:NEARBY] if new.step.is_own == old.step.is_own or _is_about(new.claim, old.claim)]
    if not likely:
        return LOST, REMOVED, None
    new = max(likely, key=lambda new: _likeness(old.claim, new.claim))
    spare.remove(new)
    was, now = old.claim, new.claim
    if _is_written_out(now) and not _is_written_out(was):
        return LOST, "a check no longer looks at the code", new
    if _is_with_itself(now) and not _is_with_itself(was):
        return LOST, "a check compares a thing with itself", new
    if _cannot_fail(now) and not _cannot_fail(was):
        return LOST, "a check cannot fail", new
    if _kind(was) != _kind(now) or (_is_about(was, now) and (implies(was, now) or _is_wider(now, was))):
        return LOST, "a check is looser, or of another kind", new
    if _mutes(new.step) > _mutes(old.step):
        return LOST, "a check is changed, and muted", new
    return CHANGED, "a check says something else", new


def _mutes(step: Step) -> int:
    """Not counting that a call in its own input may raise the error that it expects."""
    own = shapes_within([step.value])
    return sum(not (way and is_operator(way[0], "fails") and way[0].parts[0].shape in own) for way in escapes(step))


def _is_written_out(claim: Claim) -> bool:
    return folding.literal(claim.subject) is not folding.UNKNOWN


def _is_with_itself(claim: Claim) -> bool:
    """`a == a`, `a == approx(a)` or `a in [a, 1]`."""
    others = claim.expected.parts if claim.relation == "in" or callee_of(claim.expected) == NEAR else ()
    return any(claim.subject.shape == one.shape for one in (claim.expected, *others))


def _cannot_fail(claim: Claim) -> bool:
    if claim.relation == "true":
        return any(map(_is_always_true, folding.split(claim.subject, "or")))
    if claim.relation == "contains":
        return claim.expected.held in ("", b"")
    return claim.relation == "==" and any(name_of(side).endswith("mock.ANY") for side in claim[1:])


def _is_always_true(value: Value) -> bool:
    """A name from outside is most likely a function that is not called."""
    return value.kind in ("function", "outside") or value.label == GENERATOR or bool(folding.truth(value))


def _is_wider(new: Claim, old: Claim) -> bool:
    """A larger tolerance around another centre, or an error's message that may now be anything."""
    if callee_of(new.expected) == callee_of(old.expected) == NEAR:
        tolerances = zip(new.expected.parts[2:], old.expected.parts[2:], strict=True)
        return any(folding.holds(">", folding.literal(now), folding.literal(then)) for now, then in tolerances)
    return any(one.label == "match" and one.parts[0].held in ("", ".", ".*") for one in new.expected.parts if one.parts)


def _is_about(one: Claim, other: Claim) -> bool:
    return one.subject.shape == other.subject.shape


def _kind(claim: Claim) -> tuple[object, ...]:
    """Claims of one kind differ only in their values."""
    is_compound = claim.subject.kind == "operator" and claim.relation in ("true", RUNS)
    errors = shapes_within([claim.expected]).values() if claim.relation == "meets" else ()
    takes_any_error = any(one.label in ANY_ERROR for one in errors)
    asks = callee_of(claim.subject) if claim.relation == RUNS and "assert" in callee_of(claim.subject) else ""
    is_near = callee_of(claim.expected) == NEAR
    return claim.relation.replace("is", "=="), is_near, is_compound and claim.subject.label, takes_any_error, asks


def _likeness(old: Claim, new: Claim) -> tuple[bool, ...]:
    ends_alike = (old.subject.kind, old.subject.label) == (new.subject.kind, new.subject.label)
    return _is_about(old, new), old.relation == new.relation, old.expected.shape == new.expected.shape, ends_alike


def _lines(old: Check, new: Check | None) -> tuple[str, str]:
    if not new:
        return shown.lines(shown.claim(old.claim), "(none)")
    if not (_is_about(old.claim, new.claim) and (old.claim.relation == RUNS or implies(new.claim, old.claim))):
        return shown.lines(shown.claim(old.claim, new.claim), shown.claim(new.claim, old.claim))
    was, difference = shown.claim(old.claim), kept.difference(old, new)
    if not difference:
        return shown.lines(was, f"the same, in {new.run.place.id}")
    if difference.escape is not None:
        when = " and ".join(map(shown.value, difference.escape))
        return shown.lines(was, f"does not count if {when}" if when else "never counts")
    if not difference.before and not difference.after:
        return shown.lines(was, "the same, in another order or on other objects")
    sides = ((difference.before, difference.after), (difference.after, difference.before))
    return shown.lines(*(shown.value(step, other) if step else "(no such step)" for step, other in sides))
