"""Whether a check of the head keeps one of the target: it claims as much, as often, after the same set-up."""

from __future__ import annotations

import re
from bisect import bisect_left
from itertools import zip_longest

from freezegate import limits
from freezegate.hints import NamedTuple
from freezegate.languages.expansion.claims import Claim, implies
from freezegate.languages.expansion.folding import ORDERINGS
from freezegate.languages.expansion.names import TooLarge
from freezegate.languages.expansion.trace import CALL, ON_IMPORT, Mute, Step
from freezegate.languages.expansion.values import (
    LIGHT_OBJECTS,
    OBJECTS,
    TIMELESS,
    Value,
    callee_of,
    is_operator,
    objects,
    owner_of,
)
from freezegate.weakening.checks import Checks, escapes, precedes, registration, strings

ROUTE = r"((?:/[\w.-]+)+)(/[\w./:*-]*)?"  # a path that starts with no wildcard: /users/me  /users/:id  /admin/*


class Check(NamedTuple):
    run: Checks
    step: Step
    claim: Claim  # the step's, maybe with its sides swapped


class Difference(NamedTuple):
    """Why a check is not kept by one that claims as much."""

    escape: Mute | None = None  # a new way for it not to count
    before: Value | None = None  # the first steps of the two set-ups that differ
    after: Value | None = None


def difference(old: Check, new: Check) -> Difference | None:
    commands = new.run.new_commands(old.run, new.step)
    if not commands and _has_the_same_past(old, new):
        return _in_the_calls(old, new)
    ours, theirs = [old.claim.subject], [new.claim.subject]
    if old.claim.expected.shape == new.claim.expected.shape:
        ours.append(old.claim.expected)
        theirs.append(new.claim.expected)
    known = escapes(old.step)
    for escape in escapes(new.step):
        way = next((way for way in known if _covered(way, escape) is not None), None)
        if way is None:
            return Difference(escape)
        known.remove(way)
        known.append(way)  # so that two which are written alike meet their own twins
        for one, other in zip(way, _covered(way, escape) or (), strict=True):
            is_narrower = one.shape != other.shape  # then only what they bound is the same
            ours.append(one.parts[0] if is_narrower else one)
            theirs.append(other.parts[0] if is_narrower else other)
    return _in_the_calls(old, new) or _in_the_set_up(old, ours, new, theirs, commands)


def _has_the_same_past(old: Check, new: Check) -> bool:
    """Then they have the same conditions and the same set-up, which need no comparing."""
    past = old.run.pasts.get(old.step)
    return past is not None and past == new.run.pasts.get(new.step)


def _in_the_calls(old: Check, new: Check) -> Difference | None:
    """An earlier call may bear on a check even though its result is used."""
    for call, is_needed in old.run.calls_behind(old.step):
        same = new.run.by_shape.get(call.value.shape, ())
        if (same or is_needed) and not any(step.time < new.step.time for step in same):
            return Difference(before=call.value)
    if old.run.contradicted.get(old.step, 0) != new.run.contradicted.get(new.step, 0):
        return Difference(after=new.claim.subject)
    return None


def _covered(way: Mute, escape: Mute) -> list[Value] | None:
    """If an old way not to count is open whenever a new one is: the new condition that shows each old one."""
    found: list[Value] = []
    for condition in way:
        showing = [one for one in escape if one.shape == condition.shape or _is_narrower(one, condition)]
        if not showing:
            return None
        found.append(next((one for one in showing if one not in found), showing[0]))
    return found


def _is_narrower(new: Value, old: Value) -> bool:
    """`n >= 500` against `n >= 50`."""
    if not all(is_operator(one, *ORDERINGS) for one in (new, old)):
        return False
    is_about_the_same = new.parts[0].shape == old.parts[0].shape
    return is_about_the_same and implies(Claim(new.label, *new.parts), Claim(old.label, *old.parts))


def _in_the_set_up(
    old: Check, ours: list[Value], new: Check, theirs: list[Value], commands: list[Step]
) -> Difference | None:
    """What is an effect on either side counts on both, since a new check may have come to use its result."""
    earlier = [(one.run, step) for one in (old, new) for step in one.run.effects_before(one.step)]
    acts = {step.value.shape for _, step in earlier}
    unexplained = {step.value.shape for run, step in earlier if step in run.unexplained}
    before, after = _set_up(old, ours, acts, unexplained), _set_up(new, theirs, acts, unexplained)
    after = [step for step in after if not _is_for_a_new_check(step, old, before, new)]
    for one, other in zip_longest(before, after):
        if not one or not other or not _are_alike(one, old.step, other, new.step):
            is_inserted = len(after) > len(before) and not (one and other and one.value.shape == other.value.shape)
            is_removed = len(after) < len(before)
            return Difference(None, None if is_inserted else _whole(one), None if is_removed else _whole(other))
    is_identity = old.claim.relation in ("is", "is not")
    if _wiring(old, ours, before, is_identity=is_identity) != _wiring(new, theirs, after, is_identity=is_identity):
        return Difference()
    if _is_settled_on_import(new, after) and not _is_settled_on_import(old, before):
        return Difference()
    for command in commands:
        if command in _set_up(new, theirs, acts | {command.value.shape}, unexplained):
            return Difference(after=command.value)
    return None


def _is_settled_on_import(check: Check, set_up: list[Step]) -> bool:
    """All of its calls are made before its set-up."""
    if all(step.time == ON_IMPORT for step in set_up):
        return False
    return {one.time for one in objects(check.claim.subject, check.claim.expected) if one.kind == "call"} == {TIMELESS}


def _is_for_a_new_check(step: Step, old: Check, before: list[Step], new: Check) -> bool:
    """It closes something that only the new test opens, or it registers code under a key that the old test lacks."""
    if step.value.shape in old.run.by_shape:
        return False
    if callee_of(step.value) == ".close":
        opened = step.value.parts[0].parts[0]
        return bool(callee_of(opened)) and opened.shape not in old.run.by_shape
    if not (added := registration(step)):
        return False
    method, key = added
    has_a_sibling = any(known.shape == method.shape for known, _ in filter(None, map(registration, before)))
    route = re.fullmatch(ROUTE, key)
    if route and (has_a_sibling or owner_of(method).shape in old.run.by_shape):
        return not any(route[1].strip("/") in one for one in old.run.strings)
    return has_a_sibling and key not in old.run.strings and any(key in strings([one]) for one in new.run.made)


def _are_alike(one: Step, its_check: Step, other: Step, others_check: Step) -> bool:
    if one.value.shape != other.value.shape:
        return False
    ours, theirs = _guards_beyond(one, its_check), _guards_beyond(other, others_check)
    return ours == theirs or [guard.shape for guard in ours] == [guard.shape for guard in theirs]


def _guards_beyond(step: Step, check: Step) -> tuple[Value, ...]:
    """A condition that stands around the check too holds whenever the check counts. A loop also says how often."""
    if not check.guards or step.since == check.since:
        return step.guards
    return tuple(guard for guard in step.guards if guard not in check.guards or guard.kind == "item")


def _whole(step: Step | None) -> Value | None:
    if not step:
        return None
    return Value("operator", "if only", (step.value, *step.guards)) if step.guards else step.value


def _set_up(of: Check, roots: list[Value], acts: set[int], unexplained: set[int]) -> list[Step]:
    """The earlier effects that could bear on the check: on anything, or on an object that it is linked to."""
    run, check = of.run, of.step
    used = (step for shape in acts for step in run.by_shape.get(shape, ()) if step.kind == CALL)
    waiting = [step for step in (*run.effects, *used) if precedes(step, check)]
    found: list[Step] = []
    linked = objects(*roots) if waiting else set()
    while waiting:
        rest = []  # in the opposite order, so that a chain of links is followed in one pass whichever way it leads
        for step in reversed(waiting):
            is_open = check.time < step.until
            if not is_open:  # a `with` block is over, except to its manager, or to a check that it was undone
                bears = step.value.parts[0] in linked or (step.value, check.value.shape) in run.checked_inside
            else:
                bears = step.is_ambient or step.value.shape in unexplained or not linked.isdisjoint(run.objects(step))
            if bears:
                found.append(step)
                linked |= run.links(step)
            else:
                rest.append(step)
        waiting = rest if len(rest) < len(waiting) else []
    order = {step: at for at, step in enumerate(run.effects)}
    return sorted(found, key=lambda step: (step.time, order.get(step, 0)))


def _wiring(of: Check, roots: list[Value], set_up: list[Step], *, is_identity: bool) -> list[object]:
    """What the shapes do not say: which objects are the same one, and what happened since each value was read."""
    run, check = of.run, of.step
    altered = {one for step in set_up if not step.is_ambient for one in run.objects(step)}
    times = [step.time for step in set_up]
    numbers: dict[Value, int] = {}
    found: list[object] = []
    position = 0
    for step in (*set_up, check):
        until = max(check.time, *times) + 1 if step is check and set_up else step.time
        pending = list(roots) if step is check else [step.value, *_guards_beyond(step, check), *step.contexts]
        found.append([one.shape for one in step.contexts if one not in check.contexts])
        while pending:
            value = pending.pop()
            if not value.has_objects:
                continue
            position += 1
            if position > limits.EXPANSION:
                raise TooLarge(f"one of its checks expands to more than {limits.EXPANSION:,} values")
            if value.kind in OBJECTS and (value.kind not in LIGHT_OBJECTS or value in altered or is_identity):
                if value in numbers:
                    found.append((position, numbers[value]))
                    continue
                numbers[value] = position
            if value.time != TIMELESS:
                since = set_up[bisect_left(times, value.time) : bisect_left(times, until)]
                if since and (changes := _changes(value, since, run)):
                    found.append((position, "after", changes))
                if closed := [one for one in value.contexts if one not in check.contexts and one is not value]:
                    found.append((position, [one.shape for one in closed]))
                    pending += closed
            pending += value.parts
    return found


def _changes(value: Value, steps: list[Step], run: Checks) -> int:
    """How many of the steps could have changed it."""
    inside = objects(value)
    return sum(step.is_ambient or not inside.isdisjoint(run.objects(step)) for step in steps)
