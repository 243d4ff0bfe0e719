"""The checks of one run, and what each depends on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property

from freezegate.languages.expansion import folding
from freezegate.languages.expansion.trace import CALL, CHECK, EFFECT, ON_IMPORT, Mute, Run, Step
from freezegate.languages.expansion.values import (
    LIGHT_OBJECTS,
    OBJECTS,
    Value,
    objects,
    owner_of,
    shapes_within,
)
from freezegate.languages.model import RAISES
from freezegate.weakening.pasts import pasts
from freezegate.weakening.place import Place

ANSWERS = ("==", "is", "true", "false")  # two such claims about one call contradict each other unless they are equal


class Checks:
    def __init__(self, run: Run, place: Place, number: int = 0) -> None:
        self.steps = steps = run.steps
        self._is_a_command = run.is_a_command and cache(run.is_a_command)
        self._new_calls: dict[Checks, list[Step]] = {}
        self.number = number  # which of its test's runs it is
        self.place = place
        self.effects = [step for step in steps if step.kind == EFFECT]
        self.made = [step for step in steps if step.kind == CHECK]
        self._of_a_guard = cache(objects)
        self._objects: dict[Step, set[Value]] = {}

    def owed(self) -> list[Step]:
        """What a change must keep. What the test does after its last check is checked too: it must not raise."""
        last = max((step.time for step in self.made if step.is_own), default=ON_IMPORT)
        acts = (step for step in self.steps if step.kind == EFFECT or (step.may_be_idle and step.is_statement))
        rest = [step for step in acts if step.is_own and step.time > last]
        if last == ON_IMPORT and not rest:
            rest = [step for step in self.steps if step.is_own and step.is_statement and step.kind != CHECK]
        return sorted(self.made + rest, key=lambda step: not step.is_own)

    @cached_property
    def by_shape(self) -> dict[int, list[Step]]:
        found: dict[int, list[Step]] = {}
        for step in self.steps:
            found.setdefault(step.value.shape, []).append(step)
        return found

    @cached_property
    def pasts(self) -> dict[Step, int]:
        return pasts(self.steps)

    @cached_property
    def strings(self) -> set[str]:
        return strings(self.steps)

    @cached_property
    def checked_inside(self) -> set[tuple[Value, int]]:
        """Each `with` block, and the subject of each check in it."""
        return {(context, step.value.shape) for step in self.made for context in step.contexts}

    def objects(self, step: Step) -> set[Value]:
        if step not in self._objects:
            self._objects[step] = objects(step.value, step.claim.expected)
        return self._objects[step]

    def links(self, step: Step) -> set[Value]:
        """Its objects, and those of its conditions. One condition may hold all of a large set-up, for many steps."""
        return self.objects(step).union(*map(self._of_a_guard, step.guards)) if step.guards else self.objects(step)

    def effects_before(self, check: Step) -> list[Step]:
        return [step for step in self.effects if precedes(step, check)]

    def new_commands(self, old: Checks, check: Step) -> list[Step]:
        """The calls before a check that the old run does not make as often, and that only change state."""
        if not self._is_a_command:
            return []
        if old not in self._new_calls:
            more = (step for shape, same in self.by_shape.items() for step in same[len(old.by_shape.get(shape, ())) :])
            self._new_calls[old] = [step for step in more if step.kind == CALL and not _must_raise(step)]
        return [step for step in self._new_calls[old] if precedes(step, check) and self._is_a_command(step.value)]

    @cached_property
    def unexplained(self) -> set[Step]:
        """The effects on an object that no later check looks at. What they are for cannot be told."""
        if all(step.is_ambient for step in self.effects):
            return set()
        found, looked_at = set(), set[Value]()
        for step in reversed(self.steps):
            if step.kind == CHECK or (step.kind == EFFECT and not looked_at.isdisjoint(self.objects(step))):
                looked_at |= self.links(step)
            elif step.kind == EFFECT and not step.is_ambient and (step.is_own or step.time != ON_IMPORT):
                found.add(step)
        return {step for step in found if receiver_of(step).kind not in ("list", "set", "dict")}

    def calls_behind(self, check: Step) -> Iterator[tuple[Step, bool]]:
        """The earlier calls that could have changed an object which the check only looks at.

        With each comes whether it was handed the object. A method of the object is more likely only a question.
        """
        if check.value.kind == "call":
            return
        sides = (check.value, check.claim.expected)
        watched = {one for one in _looked_at(sides) if one.is_exposed}
        if check.claim.expected.kind in LIGHT_OBJECTS and any(one.kind == "call" for one in _looked_at(sides)):
            watched.discard(check.claim.expected)
        if not watched:
            return
        for step in self.steps:
            if step.kind == CALL and 0 <= step.time < check.time:
                given = {part.parts[0] if part.kind == "keyword" else part for part in step.value.parts[1:]}
                given |= {one for one in self.objects(step) if one.kind in ("list", "set", "dict", "carried")}
                if receiver_of(step) in watched or not watched.isdisjoint(given):
                    yield step, receiver_of(step) not in watched

    @cached_property
    def contradicted(self) -> dict[Step, int]:
        """How many earlier checks expected another answer of the same call, which therefore keeps count."""
        found: dict[Step, int] = {}
        answers: dict[object, Counter[object]] = {}
        for step in self.steps:
            if step.kind == EFFECT:
                answers = {}
            elif step.kind == CHECK and step.value.kind == "call" and step.claim.relation in ANSWERS:
                receiver = receiver_of(step)
                key = (step.value.shape, receiver if receiver.kind in OBJECTS else None, step.contexts, step.guards)
                relation, expected = step.claim.relation, folding.literal(step.claim.expected)
                if expected is not folding.UNKNOWN:
                    answer = relation == "true" if relation in ("true", "false") else repr(expected)
                    seen = answers.setdefault((key, type(answer)), Counter())
                    found[step] = seen.total() - seen[answer]
                    seen[answer] += 1
        return found


def precedes(step: Step, check: Step) -> bool:
    return step.since <= check.time != ON_IMPORT and step is not check


def receiver_of(step: Step) -> Value:
    return owner_of(step.value.parts[0]) if step.value.parts else step.value


def strings(steps: list[Step]) -> set[str]:
    values = shapes_within(step.value for step in steps).values()
    return {value.held for value in values if isinstance(value.held, str)}


def registration(step: Step) -> tuple[Value, str] | None:
    """The method and the key under which it is given code: `@app.route("/a")`, or `app.add_route("/a", view)`."""
    call = step.value
    if step.is_ambient or call.kind != "call":
        return None
    method = call.parts[0] if call.parts[0].kind == "call" else call
    key = method.parts[1].held if method.parts[1:] else None
    is_given_code = any(one.kind in ("function", "members") for one in shapes_within(call.parts[1:]).values())
    return (method.parts[0], key) if isinstance(key, str) and is_given_code else None


def escapes(step: Step) -> list[Mute]:
    """Each way for the step not to count, as the conditions that must all hold for that."""
    ways = [folding.split(folding.negated(guard)) for guard in step.guards]
    return [tuple(one for one in way if not folding.truth(one)) for way in ways] + list(step.mutes)


def _must_raise(step: Step) -> bool:
    return any(one.kind == "expected" and one.parts[0].label == RAISES for mute in step.mutes for one in mute)


def _looked_at(values: tuple[Value, ...]) -> Iterator[Value]:
    """The objects that the values read, without those that only go into a call."""
    pending, seen = list(values), set()
    while pending:
        value = pending.pop()
        if value.has_objects and value not in seen:
            seen.add(value)
            if value.kind in OBJECTS:
                yield value
            if value.kind not in OBJECTS or value.kind == "pure":
                pending += value.parts
