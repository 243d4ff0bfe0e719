"""Variables: where a name leads, and what binding one does."""

from __future__ import annotations

from abc import ABC, abstractmethod

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.languages.expansion import folding
from freezegate.languages.expansion.trace import CHECK, EFFECT, Mute, Step, Trace
from freezegate.languages.expansion.values import TIMELESS, UNBOUND, Value, is_an_iterator, is_operator, operator
from freezegate.languages.model import Language, Node, Part, Scope


class TooLarge(Invalid):
    """A test is past a limit of the expansion."""


class Space:
    """A file or a class, as far as it has been run."""

    def __init__(self, scope: Scope, outer: Frame | None) -> None:
        self.scope = scope
        self.outer = outer
        self.bound: dict[int, dict[str, Value]] = {}  # by each part that was run
        self.mutes: dict[int, tuple[Mute, ...]] = {}  # which fall on each case that uses the part


class Loop:
    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.round = object()  # what `continue` leaves
        self.left_by = ""  # the exit that is sure to end it


class Frame:
    """The variables of one call, or of one statement at the top of a space."""

    def __init__(self, outer: Frame | None, depth: int, own: frozenset[str] = frozenset()) -> None:
        self.outer = outer
        self.depth = depth  # how many guards stood around it
        self.own = own
        self.path: str = outer.path if outer else ""
        self.space: Space | None = None
        self.place = TIMELESS
        self.is_call = False
        self.loops: list[Loop] = []
        self.names: dict[str, Value] = {}
        self.captured: set[str] = set()  # the names that a function has taken along
        self.results: list[tuple[Value, tuple[Value, ...]]] = []  # what it returns or emits, and under which guards

    @classmethod
    def at(cls, space: Space, place: int = TIMELESS) -> Frame:
        frame = cls(space.outer, 0)
        frame.space, frame.place, frame.path = space, place, space.scope.path
        return frame


class Names(ABC):
    def __init__(self, language: Language) -> None:
        self.language = language
        self.trace = Trace()
        self.on_import: list[Step] = []
        self.read: dict[tuple[str, str], None] = {}  # each file and text of the test side that was run
        self.carried: set[Value] = set()  # the variables that a loop has read from its previous round
        self.spaces: dict[Scope, Space] = {}
        self.spent = 0  # statements

    @abstractmethod
    def execute(self, statement: Node, frame: Frame) -> bool:
        """Whether it always leaves the block that it stands in."""

    def spend(self, amount: int = 1) -> None:
        self.spent += amount
        if self.spent > limits.EXPANSION:
            raise TooLarge(f"it expands to more than {limits.EXPANSION:,} statements")

    def space(self, scope: Scope, outer: Frame | None = None) -> Space:
        if outer and not outer.space:  # a class inside a function is made anew each time
            return Space(scope, outer)
        if scope not in self.spaces:
            self.spaces[scope] = Space(scope, outer)
        return self.spaces[scope]

    def look_up(self, name: str, frame: Frame) -> Value:
        holder: Frame | None = frame
        in_a_call = False
        while holder:
            if not holder.space:
                if name in holder.names or name in holder.own:
                    if in_a_call and (self.trace.is_kept or (self.trace.is_quoted and name not in holder.names)):
                        holder.captured.add(name)
                    return self.current(holder.names.get(name, UNBOUND))
                in_a_call = in_a_call or holder.is_call
            elif not in_a_call and name in holder.names:
                return self.current(holder.names[name])
            elif not (in_a_call and holder.space.scope.is_class):
                found = self.member(holder.space, name, TIMELESS if in_a_call else holder.place)
                if found:
                    return self.current(found)
            holder = holder.outer
        return self._from_open_imports(frame.path, name, set()) or Value("outside", name)

    def member(self, space: Space, name: str, before: int = TIMELESS) -> Value | None:
        found = None
        for part in space.scope.parts_of.get(name, ()):
            if part.place < before:
                found = self.run_part(space, part).get(name, found)
        return found

    def run_part(self, space: Space, part: Part, *, for_its_effect: bool = False) -> dict[str, Value]:
        if id(part) not in space.bound:
            frame = Frame.at(space, part.place if space.scope.is_ordered else TIMELESS)
            space.bound[id(part)] = frame.names
            self.read[space.scope.path, part.text] = None
            outer, self.trace = self.trace, Trace(is_import=True)
            self.execute(part.code(), frame)
            self.trace.settle(() if for_its_effect else frame.names.values())
            for step in self.trace.steps:
                step.is_own = for_its_effect
                if step.kind in (CHECK, EFFECT):
                    self.on_import.append(step)
            space.mutes[id(part)] = self.trace.mutes
            self.trace = outer
        if mutes := space.mutes.get(id(part)):
            self.trace.mutes += tuple(mute for mute in mutes if mute not in self.trace.mutes)
        return space.bound[id(part)]

    def act(self, space: Space) -> None:
        for part in space.scope.acting:
            self.run_part(space, part, for_its_effect=True)

    def imported(self, path: str, origin: str) -> Value:
        found = self.language.imported(path, origin)
        if isinstance(found, str):
            return Value("outside", found)
        scope, rest = found
        value = Value("file", scope.path, (), (self.space(scope), path, origin))
        for name in rest:
            value = self.attribute(value, name)
        return value

    def attribute(self, owner: Value, name: str) -> Value:
        if owner.kind != "file":
            return self.trace.stamp(Value("attribute", name, (owner,)))
        space, path, origin = owner.held
        if found := self.member(space, name) or self._from_open_imports(space.scope.path, name, set()):
            return found
        deeper = self.language.imported(path, f"{origin}.{name}")
        if isinstance(deeper, str) or not deeper[1]:
            return self.imported(path, f"{origin}.{name}")
        return Value("outside", f"{owner.label}:{name}")

    def _from_open_imports(self, path: str, name: str, seen: set[str]) -> Value | None:
        seen.add(path)
        outside = []
        for origin in reversed(self.language.open_imports(path, name)):
            found = self.language.imported(path, origin + name)
            if isinstance(found, str):
                outside.append(found)
            elif found[0].path not in seen:
                inner = self.member(self.space(found[0]), name) or self._from_open_imports(found[0].path, name, seen)
                if inner and inner.kind != "outside":
                    return inner
                if inner:
                    outside.append(inner.label)
        return Value("outside", " or ".join(outside)) if outside and not self.language.nature(name) else None

    def current(self, value: Value) -> Value:
        """A variable that was bound under a condition, as it is where we stand. An iterator may be used up."""
        while value.kind == "operator" and value.label == "if" and (guards := self.trace.all_guards()):
            holding = {guard.shape for guard in guards}
            condition, then, otherwise = value.parts
            if all(one.shape in holding for one in folding.split(condition)):
                value = then
            elif all(one.shape in holding for one in folding.split(folding.negated(condition))):
                value = otherwise
            else:
                break
        if value.kind == "carried":
            self.carried.add(value)
        value.reads += 1
        return operator("what is left of", value) if value.reads > 1 and is_an_iterator(value) else value

    def guards_in(self, frame: Frame, depth: int) -> tuple[Value, ...]:
        """The guards past a depth, with those that a `break` or a `continue` in this call has left behind."""
        if not self.trace.exits:
            return self.trace.guards[depth:]
        loops = [loop for loop in frame.loops if loop.depth >= depth]
        left = [guard for one, guard in self.trace.exits if any(one in (loop, loop.round) for loop in loops)]
        return (*self.trace.guards[depth:], *left)

    def gated(self, value: Value, before: Value, guards: tuple[Value, ...]) -> Value:
        """What a variable is after it was bound under these guards."""
        if not guards:
            return value
        condition = folding.all_of(guards)
        if is_operator(before, "if"):
            earlier, then, otherwise = before.parts
            if earlier.shape == condition.shape:
                before = otherwise
            elif folding.negated(earlier).shape == condition.shape:
                return operator("if", earlier, then, value)
        return operator("if", condition, value, before)
