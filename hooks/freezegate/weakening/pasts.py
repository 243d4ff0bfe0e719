"""Each step of a run, with all the effects before it, as one number. One pass over the run serves all its checks."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from itertools import groupby

from freezegate.languages.expansion.trace import CHECK, EFFECT, ON_IMPORT, Mute, Step
from freezegate.languages.expansion.values import OBJECTS, TIMELESS, Value


def pasts(run: list[Step]) -> dict[Step, int]:
    """Two steps have one number only if they, and the effects before them, do the same to the same objects.

    A step that is only a part of another has none.
    """
    effects = {step.value.shape for step in run if step.kind == EFFECT}
    acting = [step for step in run if step.kind != CHECK and step.value.shape in effects]
    digests = Digests(sorted(step.time for step in acting))
    of_effects = {step: digests.of_step(step) for step in acting}
    found, so_far = {}, 0
    telling = [step for step in run if step.kind == CHECK or step.is_statement or step in of_effects]
    for _, group in groupby(sorted(telling, key=_start), key=_start):
        steps = list(group)
        for step in steps:
            if step in of_effects:
                so_far = hash((so_far, of_effects[step]))
        for step in steps:
            found[step] = hash((so_far, digests.of_step(step)))
    return found


def _start(step: Step) -> int:
    """The steps of a loop have one start, since each comes before the others."""
    return ON_IMPORT if step.time == ON_IMPORT else step.since


class Digests:
    """A value's shape, and what that does not say: which object it is, and when it was read.

    Time is counted in effects, so one more check does not change the digests of the others.
    """

    def __init__(self, times: list[int]) -> None:
        self._times = times  # of the effects
        self._now = 0
        self._digests: dict[Value, int] = {}
        self._of_mutes: dict[tuple[Mute, ...], int] = {}
        self._identities: dict[Value, tuple[int, int, int]] = {}
        self._twins: Counter[tuple[int, int]] = Counter()  # by shape, and by when they were first met

    def of_step(self, step: Step) -> int:
        self._now = self._moment(step.time)
        if step.mutes not in self._of_mutes:  # most steps share theirs
            self._of_mutes[step.mutes] = hash(tuple(tuple(map(self._of_value, mute)) for mute in step.mutes))
        lists = ((step.value, step.claim.expected), step.guards, step.contexts)
        values = [self._of_mutes[step.mutes], *(tuple(map(self._of_value, one)) for one in lists)]
        moments = (self._now, self._moment(step.since), self._moment(step.until))
        guards = tuple(map(self._identity, step.guards))
        return hash((step.kind, step.claim.relation, step.is_ambient, moments, guards, *values))

    def _moment(self, time: int) -> int:
        return time if time in (ON_IMPORT, TIMELESS) else bisect_left(self._times, time)

    def _identity(self, value: Value) -> tuple[int, int, int]:
        if value not in self._identities:
            key = (value.shape, self._now)
            self._twins[key] += 1
            self._identities[value] = (*key, self._twins[key])
        return self._identities[value]

    def _of_value(self, root: Value) -> int:
        """Its parts come first. They may nest too deeply for a recursion."""
        digests, pending = self._digests, [root]
        while pending:
            value = pending.pop()
            if not value.has_objects or value in digests:
                continue
            if waiting := [part for part in value.parts if part.has_objects and part not in digests]:
                pending += (value, *waiting)
                continue
            which = self._identity(value) if value.kind in OBJECTS else value.shape
            contexts = tuple(map(self._identity, value.contexts))
            digests[value] = hash((which, self._moment(value.time), contexts, *map(digests.get, value.parts)))
        return digests.get(root, root.shape)
