"""What a test does, step by step."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from freezegate.hints import NamedTuple
from freezegate.languages.expansion.claims import Claim
from freezegate.languages.expansion.values import NONE, TIMELESS, Value, within

# A step is a call whose result is used, a value that is only read, something done for its effect, or a check.
CALL, READ, EFFECT, CHECK = "call", "read", "effect", "check"
RUNS = "runs"  # the relation of a step that only has to get through without an error
ON_IMPORT = -1

Mute = tuple[Value, ...]  # when all of these hold, a failure does not count; with none, it never does


class Step:
    __slots__ = (
        *("claim", "contexts", "guards", "is_ambient", "is_own", "is_statement", "may_be_idle"),
        *("kind", "mutes", "since", "time", "until", "value"),
    )

    def __init__(self, kind: str, claim: Claim, trace: Trace) -> None:
        self.kind = kind
        self.claim = claim
        self.value = claim.subject
        self.time = ON_IMPORT if trace.is_import else len(trace.steps)
        self.since = self.time  # a step in a loop also comes before the loop's earlier ones
        self.until = TIMELESS  # the end of a `with` block
        self.guards = trace.all_guards()
        self.mutes = trace.mutes
        self.contexts = trace.contexts
        self.is_ambient = False  # it can bear on anything, and not only on the objects that it names
        self.is_own = trace.is_own
        self.is_statement = False
        self.may_be_idle = False  # an object that is made and bound, and that this test may have no use for


class Trace:
    def __init__(self, *, is_import: bool = False, is_quoted: bool = False) -> None:
        self.is_import = is_import  # the top of a file or a class
        self.is_quoted = is_quoted  # a function that outside code will call
        self.is_kept = False  # and that it may keep, to call later
        self.is_own = False  # in the test's body, as against its fixtures
        self.done = 0  # statements so far that were there for their effect
        self.steps: list[Step] = []
        self.cases: list[range] = []  # the steps of each `case` block
        self.guards: tuple[Value, ...] = ()
        self.exits: list[tuple[object, Value]] = []  # what must hold since an early exit, and what it would leave
        self.mutes: tuple[Mute, ...] = ()
        self.contexts: tuple[Value, ...] = ()

    def all_guards(self) -> tuple[Value, ...]:
        if not self.exits:
            return self.guards
        guards = (*self.guards, *(guard for _, guard in self.exits))
        return tuple({guard.shape: guard for guard in guards}.values())

    def record(self, kind: str, value: Value, relation: str = RUNS, expected: Value = NONE) -> Step:
        step = Step(kind, Claim(relation, value, expected), self)
        self.steps.append(step)
        return step

    def stamp(self, value: Value) -> Value:
        """Note when a value is read, since a later effect may change what it would be."""
        if self.is_quoted:  # nobody knows when such code runs, so its own order is part of what it says
            value.at(hash((self.done, *(context.shape for context in self.contexts))))
        elif not self.is_import:
            value.time, value.contexts = len(self.steps), self.contexts
        return value

    def date(self, variable: Value) -> Value:
        """Note when a variable of outside code is read. Most such names are functions, so it seldom matters."""
        if not self.is_quoted and not self.is_import:
            variable.time = len(self.steps)
        return variable

    def end_exits(self, of: object) -> None:
        if self.exits:
            self.exits = [(left, guard) for left, guard in self.exits if left is not of]

    def settle(self, results: Iterable[Value] = ()) -> None:
        """A call whose result nothing uses was made for its effect."""
        if not any(step.kind == CALL and not step.may_be_idle for step in self.steps):
            return
        roots = list(results)
        for step in self.steps:
            if step.kind in (CHECK, EFFECT):
                roots += (step.value, step.claim.expected, *step.guards, *step.contexts)
        roots += (condition for mute in self.mutes for condition in mute)
        used = within(roots)
        for step in reversed(self.steps):
            if step.kind == CALL and step.value not in used and not step.may_be_idle:
                step.kind = EFFECT
                used.update(within((step.value, *step.guards)))

    def close(self) -> list[Step]:
        """Gives its steps. A call and its step refer to each other, which would keep both in memory."""
        self.settle()
        steps, self.steps = self.steps, []
        for step in steps:
            if step.value.held is step:
                step.value.held = None
        return steps


class Run(NamedTuple):
    """One case of one test."""

    steps: list[Step]
    labels: frozenset[str] = frozenset()  # the markers that a command can select it by
    is_a_command: Callable[[Value], bool] | None = None  # whether the product shows that a call only changes state
