"""The names in a test's checks, and writing them otherwise."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from freezegate.hints import NamedTuple
from freezegate.languages.expansion.calls import Heading
from freezegate.languages.expansion.trace import Run, Step
from freezegate.languages.expansion.values import Value, callee_of, shapes_within

DOTTED = re.compile(r"\w+(\.\w+)+")  # "shop.cart.total", as `patch` takes it
Call = tuple[tuple[str, ...], int]  # its keywords and its length


class Vocabulary(NamedTuple):
    names: set[str]  # of outside things, in full
    words: set[str]  # the parts of those, attributes and keywords
    attributes: set[str]  # of objects, whose classes are not known
    calls: dict[str, set[Call]]  # by the last part of each callee's name
    methods: set[str]  # of classes whose bases are all known
    properties: set[str]  # among those
    headings: dict[str, set[Heading]]  # of the methods of any class, by name

    @classmethod
    def of(cls, steps: Iterable[Step]) -> Vocabulary:
        found = cls(set(), set(), set(), {}, set(), set(), {})
        for value in shapes_within(_roots(steps)).values():
            if value.kind == "outside" or _is_dotted(value):
                found.names.add(value.held or value.label)
            elif value.kind == "attribute":
                found.attributes.add(value.label)
            elif value.kind == "keyword":
                found.words.add(value.label)
            elif value.kind == "members":
                methods = _plain_methods(value)
                found.methods.update(one.label for one in methods)
                found.properties.update(one.label for one in methods if one.parts[0].label.role == "property")
                for method in _methods(value):
                    found.headings.setdefault(method.label, set()).add(method.parts[0].label)
            elif value.kind == "call":
                keywords = tuple(part.label for part in value.parts if part.kind == "keyword")
                found.calls.setdefault(ending(callee_of(value)), set()).add((keywords, len(value.parts)))
        found.words.update(found.attributes, (word for name in found.names for word in name.split(".")))
        return found


class Respelling:
    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.words: dict[str, str] = {}
        self.parameters: dict[str, list[str]] = {}  # of a callee, so that each argument can be given by keyword
        self.keywords: dict[tuple[str, str], str] = {}  # the new name of one of them
        self.unsaid: dict[str, dict[str, str]] = {}  # its arguments to leave out, each always or if it has a value
        self.new_methods: set[str] = set()  # to leave out too
        self.overrides: set[str] = set()  # the methods that may take other parameters, as the product's own now do

    def __bool__(self) -> bool:
        return bool(self.names or self.words or self.parameters or self.new_methods or self.overrides)

    def apply(self, runs: list[Run]) -> None:
        done: set[Value] = set()
        pending = list(_roots(step for run in runs for step in run.steps))
        while pending:
            if inner := [part for part in pending[-1].parts if part not in done]:
                pending += inner
            elif (value := pending.pop()) not in done:
                done.add(value)
                self._respell(value)

    def _respell(self, value: Value) -> None:
        if value.kind == "outside":
            value.label = self._name(value.label)
        elif _is_dotted(value):
            value.label = repr(self._name(value.held))
        elif value.kind in ("attribute", "keyword"):
            value.label = self.words.get(value.label, value.label)
        elif value.kind == "members":
            added = [part for part in _plain_methods(value) if part.label in self.new_methods]
            value.parts = tuple(part for part in value.parts if part not in added)
        elif value.kind == "parameter" and self.overrides:
            value.at(0)
        elif value.kind == "function" and value.held.function.name in self.overrides:
            value.label = value.label._replace(parameters=())
        elif value.kind == "call" and not any(part.kind == "spread" for part in value.parts):
            value.parts = (value.parts[0], *self._arguments(ending(callee_of(value)), value.parts[1:]))
        value.reshape()

    def _name(self, name: str) -> str:
        return self.names.get(name) or ".".join(self.words.get(word, word) for word in name.split("."))

    def _arguments(self, callee: str, given: tuple[Value, ...]) -> list[Value]:
        placed = [one for one in given if one.kind != "keyword"]
        keywords = (one for one in given if one.kind == "keyword")
        named = [Value("keyword", self.keywords.get((callee, one.label), one.label), one.parts) for one in keywords]
        parameters = self.parameters.get(callee, [])
        if "*" in parameters:
            parameters = parameters[: parameters.index("*")]
        named += (Value("keyword", name, (one,)) for name, one in zip(parameters, placed, strict=False))
        unsaid = self.unsaid.get(callee, {})
        said = (one for one in named if unsaid.get(one.label) not in ("", _written(one.parts[0])))
        return [*placed[len(parameters) :], *sorted(said, key=lambda one: one.label)]


def ending(name: str) -> str:
    return name.rpartition(".")[2].rpartition(":")[2]


def _written(value: Value) -> str:
    return repr(value.held) if value.kind == "constant" else ""


def _methods(members: Value) -> list[Value]:
    return [part for part in members.parts if part.kind == "keyword" and part.parts[0].kind == "function"]


def _plain_methods(members: Value) -> list[Value]:
    """Those that do nothing until they are called by name. A base from outside could call any."""
    return [one for one in _methods(members) if not one.label.startswith("__")] if _is_all_known(members) else []


def _is_all_known(members: Value) -> bool:
    bases = (part for part in members.parts if part.kind != "keyword" or part.label == "metaclass")
    return all(base.kind == "members" and _is_all_known(base) for base in bases)


def _is_dotted(value: Value) -> bool:
    return value.kind == "constant" and isinstance(value.held, str) and bool(DOTTED.fullmatch(value.held))


def _roots(steps: Iterable[Step]) -> Iterator[Value]:
    """Steps share most of their conditions."""
    groups = dict.fromkeys(group for step in steps for group in (step.claim[1:], step.guards, *step.mutes))
    return chain.from_iterable(groups)
