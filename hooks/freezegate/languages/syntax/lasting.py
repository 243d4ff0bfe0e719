"""What the trace of one test changes for other tests, and does not put back."""

from __future__ import annotations

import re
from collections.abc import Iterator

from freezegate.errors import Invalid
from freezegate.hints import NamedTuple
from freezegate.languages.expansion import shown
from freezegate.languages.expansion.trace import CALL, CHECK, EFFECT, Step
from freezegate.languages.expansion.values import TIMELESS, Value, callee_of, is_operator, shapes_within, within
from freezegate.languages.syntax.expanded import Expanded
from freezegate.languages.syntax.reader import Test
from freezegate.languages.syntax.sharing import A_KEY, ITS_ARGUMENTS, ITS_RECEIVER, Patch, Sharing, Trail, overlap

UNDOES = r"(clear|reset|restore|remove|delete|pop|unset|unregister|take)(?![a-z])"  # how a function's name starts
LEAVES_NOTHING = ("register", "setAccessible", "mock")  # likewise. The mocks that do are among a language's patches
ITSELF = ("value", "*")  # in a target, these attributes are the readers' own, and stand for their owner


class Change(NamedTuple):
    place: str
    by: Value
    undoes: bool = False
    undone_by: tuple[str, ...] = ()


def trail_of(test: Test, sharing: Sharing) -> Trail:
    trail = Trail(test.line, set(), set())
    try:
        expanded = Expanded(test, sharing.side.reader)
        runs = expanded.runs()
        undoers = sharing.undoers(test, [text for _, text in expanded.read])
        for run in runs if undoers is not None else ():
            Lasting(sharing, run.steps).add_to(trail, undoers or set())
    except (Invalid, RecursionError):
        trail.left.add("whatever code that cannot be written out changes")
    return trail


class Lasting:
    """One run. A second change of a place is taken to put back the first."""

    def __init__(self, sharing: Sharing, steps: list[Step]) -> None:
        self._sharing = sharing
        self._steps = [step for step in steps if step.time >= 0]
        self._inside = shapes_within(step.value for step in steps).values()
        self._checked = within(step.value for step in steps if step.kind == CHECK)

    def add_to(self, trail: Trail, undoers: set[str]) -> None:
        end = max((step.time for step in self._steps if step.is_own), default=TIMELESS)
        made = [(step, one) for step in self._steps if step.kind == EFFECT for one in self._changes_by(step.value)]
        trail.touched.update(one.place for _, one in made)
        named = undoers | {_last_word(one.label) for one in self._inside if one.kind in ("outside", "attribute")}
        for step, change in made:
            if step.time > end or change.undoes or named.intersection(change.undone_by):
                continue
            others = [one for other, one in made if not (one.undoes and other.is_own and other.time < step.time)]
            if not any(_puts_back(one, change) for one in (*others, *self._less_plain(change, step.time))):
                trail.left.add(change.place)

    def _less_plain(self, change: Change, time: int) -> Iterator[Change]:
        """What callbacks do, and the product's functions whose results are used."""
        for function in (one for one in self._inside if one.kind == "function"):
            for part in function.parts:
                yield from self._changes_by(part.parts[0] if is_operator(part, "when") else part)
        for value in (step.value for step in self._steps if step.kind in (CALL, EFFECT) and step.time > time):
            owner, _, word = callee_of(value).rpartition(".")
            if owner and change.place.startswith(owner) and self._sharing.is_the_products(f"{owner}.{word}"):
                yield from self._of_a_command(value)
        for value in (one for one in self._inside if one.kind == "outside"):  # as in `afterEach(reset)`
            owner, _, word = value.label.rpartition(".")
            if re.match(UNDOES, word) and not any(callee_of(step.value) == value.label for step in self._steps):
                yield Change(owner, value)

    def _changes_by(self, step: Value) -> Iterator[Change]:
        sharing = self._sharing
        if is_operator(step, "="):
            target, value = step.parts
            place = self._name_of(target.parts[0] if target.label in ITSELF else target)
            if place and sharing.is_shared(place):
                yield Change(place, step, value.label == "deleted" or self._name_of(value) == place)
        if step.kind != "call":
            return
        callee, *given = step.parts
        word = _last_word(callee_of(step))
        if patch := sharing.PATCHES.get(callee_of(step)) or sharing.PATCHES.get(word):
            if place := self._patched(patch, step):
                yield Change(place, step, bool(re.match(UNDOES, word)), patch.undone_by)
            return
        owner = self._receiver(callee)
        if word.startswith(LEAVES_NOTHING) or word in sharing.LEAD_ON or not owner:
            return
        alters, undoes = sharing.alters(word), re.match(UNDOES, word)
        if not (alters or undoes or not step.name) or not sharing.is_the_products(f"{owner}.{word}"):
            return
        if undoes:
            yield Change(owner, step, undoes=True)
        elif not sharing.is_in_a_variable(f"{owner}.{word}"):
            yield from self._of_a_command(step)
        elif alters and step not in self._checked:
            yield Change(owner + _part_changed(word, given), step)

    def _of_a_command(self, call: Value) -> Iterator[Change]:
        name = callee_of(call)
        if call.parts[0].kind == "outside":
            yield from (Change(f"{name.rpartition('.')[0]}.{one}", call) for one in self._sharing.stored_by(name))

    def _patched(self, patch: Patch, call: Value) -> str:
        """Empty if it is the test's own."""
        if patch.place not in (ITS_ARGUMENTS, ITS_RECEIVER):
            return patch.place.replace(A_KEY, _key(call.parts[1]) if call.parts[1:] else "")
        place = self._named_by(call) if patch.place == ITS_ARGUMENTS else self._receiver(call.parts[0])
        is_own = self._name_of(call.parts[0]).startswith("t.")  # node:test undoes `t.mock` by itself
        return place if place and not is_own and self._sharing.is_shared(place) else ""

    def _name_of(self, value: Value) -> str:
        """The dotted name of a thing from outside the test side; empty for one that the test made."""
        if value.kind == "outside":
            return str(value.label)
        word = _last_word(callee_of(value))
        if word in self._sharing.WATCH:
            return self._named_by(value)
        if value.kind in ("attribute", "index"):
            owner = self._name_of(value.parts[0])
            return owner and f"{owner}.{value.label or _key(value.parts[1])}"
        if word in self._sharing.LEAD_ON:
            return self._name_of(value.parts[0])
        return ""

    def _receiver(self, callee: Value) -> str:
        return self._name_of(callee).rpartition(".")[0]

    def _named_by(self, call: Value) -> str:
        """`calc.half` for `spyOn(calc, "half")`."""
        owner = self._name_of(call.parts[1]) if call.parts[1:] else ""
        keys = [one.held for one in call.parts[2:3] if isinstance(one.held, str)]
        return owner and ".".join([owner, *keys])


def _part_changed(method: str, given: list[Value]) -> str:
    """Two calls change the same part if the second could be putting back the first, unlike `add(1)` and `add(2)`."""
    if method == "store" or (method == "set" and len(given) == 1) or not given:
        return ""
    return f".{method}" if method.startswith("set") and len(given) == 1 else f".{_key(given[0])}"


def _key(value: Value) -> str:
    return value.held if isinstance(value.held, str) else shown.value(value)


def _last_word(name: object) -> str:
    return str(name).rpartition(".")[2]


def _puts_back(one: Change, other: Change) -> bool:
    return one.by.shape != other.by.shape and overlap(one.place, other.place)
