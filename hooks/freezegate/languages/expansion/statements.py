"""What each kind of statement adds to the trace."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat

from freezegate.languages import model
from freezegate.languages.expansion import folding, loops
from freezegate.languages.expansion.claims import claims
from freezegate.languages.expansion.expressions import Expressions
from freezegate.languages.expansion.names import Frame, Loop
from freezegate.languages.expansion.trace import CALL, CHECK, EFFECT, READ, Step
from freezegate.languages.expansion.values import (
    FALSE,
    NONE,
    OBJECTS,
    UNBOUND,
    Value,
    callee_of,
    constant,
    expose,
    is_a_sequence,
    operator,
    owner_of,
    shapes_within,
    tuple_of,
)
from freezegate.languages.model import Language, Node

NAMED = ("call", "enter", "caught", "index", "list", "dict")  # the values that are shown by their variable
# The ends of the names of errors that fail no test.
NO_FAILURES = (
    *("SkipTest", "skip.Exception", "xfail.Exception", "exit.Exception"),
    *("outcomes.Skipped", "runner.Skipped", "outcomes.XFailed", "outcomes.Exit"),
)


class Expansion(Expressions):
    def __init__(self, language: Language) -> None:
        super().__init__(language)
        self._rounds = 1  # how often the present statement is written out

    def execute(self, statement: Node, frame: Frame) -> bool:
        self.spend()
        return bool(STATEMENTS[statement.kind](self, statement, frame))

    def _block(self, node: Node, frame: Frame) -> bool:
        return any(map(self.execute, node.parts, repeat(frame)))

    def _do(self, node: Node, frame: Frame) -> None:
        value = self.evaluate(node.parts[0], frame)
        is_bare = value.kind == "pure" or (node.parts[0].kind != "call" and value.kind != "call")
        self._note(value, EFFECT if is_bare else READ)
        if value.kind == "call" and value.held and not value.name:
            value.held.may_be_idle = False
        if value.kind == "call" and not (value.held and value.held.kind == CHECK):
            self.trace.done += 1

    def _bind(self, node: Node, frame: Frame) -> None:
        value = self.evaluate(node.parts[1], frame)
        self._note(value, READ)
        self.assign(node.parts[0], value, frame)

    def _note(self, value: Value, kind: str) -> None:
        if value.kind == "call" and value.held:
            value.held.is_statement = True
        elif value.kind not in ("constant", "closure", "class", "file", "instance"):
            step = self.trace.record(kind, value)
            step.is_statement, step.is_ambient = True, not value.has_objects

    def _emit(self, node: Node, frame: Frame) -> None:
        frame.results.append((self.term(self.evaluate(node.parts[0], frame)), self.trace.guards[frame.depth :]))

    def assign(self, target: Node, value: Value, frame: Frame) -> None:
        if target.kind == "name":
            self._set(target.label, value, frame)
        elif target.kind == "tuple":
            for part, item in zip(target.parts, self._unpacked(target.parts, self.term(value)), strict=True):
                self.assign(part.parts[0] if part.kind == "spread" else part, item, frame)
        elif target.kind != "constant":
            self._store(target, value, frame)

    def _set(self, name: str, value: Value, frame: Frame) -> None:
        if value.kind in NAMED and not value.name and frame.path and not name.startswith("argument "):
            value.name = name.rstrip()
        if guards := self.guards_in(frame, frame.depth):
            before = frame.names.get(name) or (frame.space and self.member(frame.space, name, frame.place)) or UNBOUND
            value = self.gated(self.term(value), self.term(before), guards)
        if name in frame.captured:  # a function that took the variable along will see this value
            frame.captured.remove(name)
            before = self.term(frame.names.get(name, UNBOUND))
            self.trace.record(EFFECT, operator("=", before, self.term(value))).is_ambient = True
        frame.names[name] = value

    def _store(self, target: Node, value: Value, frame: Frame) -> None:
        owner = self.evaluate(target.parts[0], frame)
        if owner.kind == "instance" and target.kind == "attribute":
            fields = owner.held[1]
            before = fields.get(target.label, UNBOUND)
            if not self.trace.is_quoted:
                guards = self.trace.all_guards()
                fields[target.label] = self.gated(self.term(value), self.term(before), guards) if guards else value
                return
            owner = fields[target.label] = Value("carried", target.label, (self.term(before),))
        place = Value(target.kind, target.label, (self.term(owner), *self.terms(target.parts[1:], frame)))
        step = self.trace.record(EFFECT, operator("=", place, self.term(value)))
        step.is_statement, step.is_ambient = True, owner_of(place).kind not in OBJECTS
        self.trace.done += 1
        expose(step.value.parts)

    def _unpacked(self, targets: tuple[Node, ...], value: Value) -> list[Value]:
        star = next((number for number, target in enumerate(targets) if target.kind == "spread"), None)
        if is_a_sequence(value):
            parts, spare = list(value.parts), len(value.parts) - len(targets) + 1
            if star is not None and spare >= 0:
                parts[star : star + spare] = [tuple_of(value.parts[star : star + spare])]
            if len(parts) == len(targets):
                return parts
        shape = Value("unpacked", (len(targets), star), (value,))
        return [self.trace.stamp(Value("index", None, (shape, constant(number)))) for number in range(len(targets))]

    def _check(self, node: Node, frame: Frame) -> None:
        condition = self.term(self.evaluate(node.parts[0], frame))
        if node.parts[1].kind != "constant":  # the message is worked out only on failure, where it could skip
            with self.guarded(folding.negated(condition)):
                self._aside(lambda: self.evaluate(node.parts[1], frame), frame)
        if condition.kind == "constant" and not condition.held:
            self._fail()
        else:
            self.check(condition)

    def check(self, condition: Value) -> None:
        if not condition.has_objects and not self.trace.is_quoted:
            condition = self._as_read(condition)
        for claim, guards in claims(condition):
            step = self.trace.record(CHECK, claim.subject, claim.relation, claim.expected)
            step.guards += guards
            made: Step | None = claim.subject.held if claim.subject.kind == "call" else None
            if made and claim.relation == "==" and self.language.nature(callee_of(claim.subject)) == model.ALTERS:
                made.kind = CALL  # `a.add(b) == c` is asked for its result

    def _as_read(self, value: Value) -> Value:
        """`shop.RATE` is not what `rate = shop.RATE` was before a step. For objects, the comparison sees to that."""
        if later := sum(step.kind in (CALL, EFFECT) and step.is_statement for step in self.trace.steps[value.time :]):
            return operator("before steps:", value, constant(later))
        if value.kind != "operator":
            return value
        self.spend()
        return Value(value.kind, value.label, tuple(map(self._as_read, value.parts)), value.held)

    def _fail(self) -> None:
        """Failing when `a != b` checks that `a == b`."""
        trace, guards = self.trace, self.trace.all_guards()
        last = (trace.guards or guards or [NONE])[-1]
        start = len(trace.steps)
        self.check(FALSE if last.kind in ("constant", "item", "caught") else folding.negated(last))
        for step in trace.steps[start:]:
            step.guards = tuple(guard for guard in step.guards if guard is not last or step.value is FALSE)

    def _aside(self, work: Callable[[], object], frame: Frame) -> None:
        """Code that runs only once the test is failing. Nothing of it matters, but that it might skip or patch."""
        steps, names = len(self.trace.steps), dict(frame.names)
        work()
        for step in self.trace.steps[steps:]:
            if self.language.nature(callee_of(step.value)) == model.PATCHES:
                self.mute(*step.guards, step.value)
        self.trace.steps[steps:] = [step for step in self.trace.steps[steps:] if step.value.label == model.SKIP]
        frame.names.clear()
        frame.names.update(names)

    def _branch(self, node: Node, frame: Frame) -> bool:
        condition = self.term(self.evaluate(node.parts[0], frame))
        if (known := folding.truth(condition)) is not None:
            return self.execute(node.parts[1 if known else 2], frame)
        with self.guarded(condition):
            left = self.execute(node.parts[1], frame)
        with self.guarded(folding.negated(condition)):
            return self.execute(node.parts[2], frame) and left

    def _exit(self, node: Node, frame: Frame) -> bool:
        value = self.evaluate(node.parts[0], frame)
        trace = self.trace
        if node.label == "raise" and _is_no_failure(self.term(value)):
            self.skip()
            return False
        if node.label == "raise":
            raised = trace.record(EFFECT if trace.is_quoted else READ, operator("raise", self.term(value)))
            raised.is_statement = True
            if not trace.is_quoted:
                self._fail()
            return trace.is_quoted
        if node.label == "return":
            self._note(value, READ)
            frame.results.append((value, self.guards_in(frame, frame.depth)))
            self._leave(frame, self.guards_in(frame, frame.depth))
        elif frame.loops:
            loop = frame.loops[-1]
            self._leave(loop if node.label == "break" else loop.round, self.guards_in(frame, loop.depth))
        if node.label == "continue":
            return True
        ended = frame.loops if node.label == "return" else frame.loops[-1:]
        for loop in ended:
            if not self.guards_in(frame, loop.depth):
                loop.left_by = node.label
        return True

    def _leave(self, left: object, guards: tuple[Value, ...]) -> None:
        """What follows an exit runs only if the exit was not taken."""
        if guards:
            self.trace.exits += ((left, guard) for guard in folding.split(folding.negated(folding.all_of(guards))))

    def _loop(self, node: Node, frame: Frame) -> bool:
        target, over, body, otherwise = node.parts
        rounds = loops.rounds(self.term(self.evaluate(over, frame)), self._rounds)
        around, self._rounds = self._rounds, self._rounds * max(1, len(rounds))
        loop = Loop(len(self.trace.guards))
        frame.loops.append(loop)
        for item, guards in rounds:
            if guards:
                self._every_round(node, item, guards, frame)
            else:
                self.assign(target, item, frame)
                self.execute(body, frame)
            self.trace.end_exits(loop.round)
            if loop.left_by:
                break
        frame.loops.pop()
        self._rounds = around
        left = loop.left_by == "return" if loop.left_by else self.execute(otherwise, frame)
        self.trace.end_exits(loop)
        return left

    def _every_round(self, node: Node, item: Value, guards: tuple[Value, ...], frame: Frame) -> None:
        """One round that stands for all: whatever it does, it has also done before."""
        trace = self.trace
        start, exits, mutes = len(trace.steps), len(trace.exits), len(trace.mutes)
        carried = {name: Value("carried", None, (self.term(frame.names[name]),)) for name in _bound(node, frame)}
        frame.names.update(carried)
        with self.guarded(*guards):
            self.assign(node.parts[0], item, frame)
            self.execute(node.parts[2], frame)
            for name, before in carried.items():
                if before in self.carried:
                    trace.record(EFFECT, operator("=", before, self.term(self.current(frame.names[name]))))
        trace.end_exits(frame.loops[-1].round)
        stops = tuple(guard for _, guard in trace.exits[exits:])
        if stops:
            trace.record(EFFECT, operator("while", item, *stops))
        for step in trace.steps[start:]:
            step.since = min(step.since, start)
            step.guards += tuple(guard for guard in stops if guard not in step.guards)
            step.mutes += trace.mutes[mutes:]

    def _case(self, node: Node, frame: Frame) -> None:
        """A skip ends only the case, and the next one finds the shared variables as they were."""
        trace, fields = self.trace, self.state.held[1]
        number, start, mutes, shared = len(trace.cases), len(trace.steps), trace.mutes, dict(fields)
        trace.cases.append(range(0))
        self.execute(node.parts[0], frame)
        trace.cases[number], trace.mutes = range(start, len(trace.steps)), mutes
        fields.clear()
        fields.update(shared)

    def _around(self, node: Node, frame: Frame) -> bool:
        trace, is_own = self.trace, self.trace.is_own
        trace.is_own = False
        left = self.execute(node.parts[0], frame)
        trace.is_own = is_own
        return left

    def _within(self, node: Node, frame: Frame) -> None:
        space = self.space(node.label, frame)
        self.act(space)
        inner = Frame(Frame.at(space), len(self.trace.guards))
        inner.is_call = True
        self.execute(node.parts[0], inner)

    def _context(self, node: Node, frame: Frame) -> bool:
        manager, target, body = self.term(self.evaluate(node.parts[0], frame)), node.parts[1], node.parts[2]
        if callee_of(manager) == model.PLAIN_BLOCK:
            self.assign(target, manager.parts[1], frame)
            return self.execute(body, frame)
        if self.language.nature(callee_of(manager)) == model.ASSERTS:
            self._expect(manager, target, body, frame)
            return False
        trace, outer = self.trace, self.trace.contexts
        entered = self.enter(manager, node.label)
        self.assign(target, entered.value, frame)
        left = self.execute(body, frame)
        trace.contexts = outer
        if any(step.kind != READ for step in trace.steps[entered.time + 1 :]):
            entered.until = len(trace.steps)
        return left

    def enter(self, manager: Value, how: str | None = None) -> Step:
        if manager.kind == "call" and manager.held and manager.held.kind == EFFECT:
            manager.held.kind = CALL  # what `patch(...)` does ends with the block
        step = self.trace.record(EFFECT, self.trace.stamp(Value("enter", how, (manager,))))
        step.is_ambient = True
        self.trace.contexts += (step.value,)
        return step

    def _expect(self, manager: Value, target: Node, body: Node, frame: Frame) -> None:
        """A block that must raise or warn. That checks its last statement, which an earlier step could satisfy."""
        trace = self.trace
        if manager.held:
            manager.held.kind = READ
        start, excuse = len(trace.steps), (Value("expected", None, manager.parts[:2]),)
        self.assign(target, Value("caught", None, (manager,)), frame)
        self.execute(body, frame)
        inside = trace.steps[start:]
        for step in inside:
            step.mutes += (excuse,)
        *earlier, last = _tried(inside) or [trace.record(READ, NONE)]
        if last.kind == EFFECT and self.language.nature(callee_of(last.value)) != model.PATCHES:
            last.kind = CALL
        subject = operator("when", last.value, *last.guards[len(trace.all_guards()) :])
        plain = tuple(part for part in manager.parts if (part.kind, part.label) != ("keyword", "match"))
        for parts in dict.fromkeys((plain, manager.parts)):
            step = trace.record(CHECK, subject, "meets", Value("expected", None, parts))
            step.mutes += tuple(
                (operator("fails", one.value),) for one in earlier if one.value.shape != last.value.shape
            )
        self.assign(target, Value("caught", None, (subject,)), frame)

    def _handler(self, node: Node, frame: Frame) -> bool:
        body, otherwise, final, *catches = node.parts
        trace = self.trace
        start, mutes = len(trace.steps), len(trace.mutes)
        kinds = [self.term(self.evaluate(catch.parts[0], frame)) for catch in catches]
        swallowed = tuple(kind for kind, catch in zip(kinds, catches, strict=True) if catch.label)
        unless_swallowed = [operator("not", Value("caught", "any", swallowed))] if node.label else []
        with self.guarded(*unless_swallowed):
            left = self.execute(body, frame)
            tried = trace.steps[start:]
            left = left or self.execute(otherwise, frame)
        for kind, catch in zip(kinds, catches, strict=True):
            error = Value("caught", None, (kind,))
            with self.guarded(error):
                self.assign(catch.parts[1], error, frame)
                if catch.label:
                    left = self.execute(catch.parts[2], frame) and left
                else:
                    self._aside(partial(self.execute, catch.parts[2], frame), frame)
        left = self.execute(final, frame) or left
        for step in tried:
            step.mutes += trace.mutes[mutes:]
        return left


STATEMENTS: dict[str, Callable[[Expansion, Node, Frame], bool | None]] = {
    "block": Expansion._block,
    "bind": Expansion._bind,
    "do": Expansion._do,
    "emit": Expansion._emit,
    "check": Expansion._check,
    "branch": Expansion._branch,
    "loop": Expansion._loop,
    "context": Expansion._context,
    "handler": Expansion._handler,
    "exit": Expansion._exit,
    "case": Expansion._case,
    "around": Expansion._around,
    "within": Expansion._within,
}


def _is_no_failure(error: Value) -> bool:
    """Whether it is, or is made from, one by which a test is skipped."""
    return any(one.kind == "outside" and one.label.endswith(NO_FAILURES) for one in shapes_within([error]).values())


def _tried(steps: list[Step]) -> list[Step]:
    """The steps of a block that could raise what it expects. The one that is meant to comes last."""
    statements = [step for step in steps if step.is_statement and step.kind != CHECK]
    if not statements:
        return [step for step in steps if step.kind == CHECK][:1] or steps[-1:]
    last = statements[-1]
    return [*(step for step in steps if step.time < last.time and (step.is_statement or step.kind != READ)), last]


def _bound(node: Node, frame: Frame) -> Iterator[str]:
    """The variables that a loop's body binds again."""
    pending = [node.parts[2]]
    while pending:
        one = pending.pop()
        pending += one.parts
        if one.kind == "bind":
            targets = [one.parts[0], *(one.parts[0].parts if one.parts[0].kind == "tuple" else ())]
            yield from (target.label for target in targets if target.kind == "name" and target.label in frame.names)
