"""What a test's decorators and markers do to it."""

from __future__ import annotations

import re

from freezegate.hints import NamedTuple
from freezegate.languages.expansion import folding, loops
from freezegate.languages.expansion.trace import Mute
from freezegate.languages.expansion.values import (
    TRUE,
    Value,
    callee_of,
    constant,
    is_as_written,
    is_operator,
    name_of,
    operator,
    tuple_of,
)

MARK = "pytest.mark."
MUTING = r"(?i)skip|xfail|flaky|rerun|retry|quarantin|expected_?fail|ignore|disable|todo|broken|manual"
CHANGES_THE_RUN = {"asyncio", "anyio", "trio", "django_db", "forked", "vcr", "no_cover"}  # with no argument
IDLE_SETTINGS = {"deadline", "suppress_health_check", "verbosity", "print_blob", "report_multiple_bugs"}
USUAL_EXAMPLES = constant(100)


class Row(NamedTuple):
    value: Value  # one parameter's, or a tuple of them
    guards: tuple[Value, ...] = ()
    marks: tuple[Value, ...] = ()


class Table(NamedTuple):
    names: tuple[str, ...]
    rows: list[Row]
    is_unpacked: bool
    indirect: tuple[str, ...] = ()  # the names that go to a fixture as `request.param`


class Marks:
    def __init__(self, parameters: list[str]) -> None:
        self.parameters = parameters  # those of the test that are still to be given
        self.tables: list[Table] = []
        self.mutes: list[Mute] = []
        self.labels: set[str] = set()
        self.fixtures: list[str] = []
        self.wrappers: list[Value] = []  # all that is not understood, innermost first
        self.examples: Value | None = None  # how many Hypothesis tries
        self.pinned: list[Value] = []  # the marks that are checks, such as `@example` and `timeout`

    def add(self, mark: Value) -> None:
        name = callee_of(mark) or name_of(mark)
        placed, named = _arguments(mark)
        if mark.kind == "id":
            self.labels.add(f"[{mark.label}]")
        elif mark.kind in ("list", "tuple") and not mark.parts:
            return
        elif mark.kind in ("list", "tuple") or is_operator(mark, "+"):
            for item, guards in loops.items(mark):
                self.add(operator("when", item, *guards) if guards else item)
        elif any(one.kind == "spread" for one in placed):
            self.wrappers.append(mark)
        elif name.startswith(MARK):
            self._marker(name.removeprefix(MARK), placed, named, mark)
        elif name.startswith("hypothesis."):
            self._hypothesis(name.removeprefix("hypothesis."), placed, named, mark)
        elif name == "django.test.tag" and all(isinstance(one.held, str) for one in placed):
            self.labels.update(one.held for one in placed)
        elif name.endswith("parameterized.expand") and placed:
            self.tables.append(table(tuple(self.parameters), placed[0], is_unpacked=True))
        elif re.search(MUTING, name.rpartition(".")[2]):
            self.mutes.append((mark,))
        else:
            self.wrappers.append(mark)

    def _marker(self, name: str, placed: list[Value], named: dict[str, Value], mark: Value) -> None:
        if name == "parametrize" and (found := _parametrized(placed, named)):
            self.tables.append(found)
        elif name == "skip":
            self.mutes.append(())
        elif name in ("skipif", "xfail"):
            besides = _of_an_xfail(named) if name == "xfail" else []
            for condition in placed or [named.get("condition", TRUE)]:
                is_code = isinstance(condition.held, str) and "is_evaluated" not in named
                for either in folding.split(operator("eval", condition) if is_code else condition, "or"):
                    self._mute_when(either, besides)
        elif name == "usefixtures" and all(isinstance(one.held, str) for one in placed):
            self.fixtures += (one.held for one in placed)
        elif name == "filterwarnings" and all(str(one.held).startswith(("ignore", "default")) for one in placed):
            self.mutes += ((operator("ignoring", one),) for one in placed)
        elif name == "timeout" or (
            name == "filterwarnings" and all(str(one.held).startswith("error") for one in placed)
        ):
            self.pinned.append(mark)
        elif re.search(MUTING, name):
            self.mutes.append((mark,))
        elif placed or named or name in CHANGES_THE_RUN:
            self.wrappers.append(mark)
        else:
            self.labels.add(name)

    def _mute_when(self, condition: Value, besides: list[Value]) -> None:
        known = folding.truth(condition)
        if known is not False:
            self.mutes.append((*(() if known else folding.split(condition)), *besides))

    def _hypothesis(self, name: str, placed: list[Value], named: dict[str, Value], mark: Value) -> None:
        if name == "given":
            given = dict(zip(reversed(self.parameters), reversed(placed), strict=False)) | named
            names = tuple(one for one in self.parameters if one in given)
            drawn = tuple(Value("item", None, (given[one],)) for one in names)
            if len(names) != len(placed) + len(named):
                self.wrappers.append(mark)
            self.tables.append(Table(names, [Row(tuple_of(drawn), drawn)], is_unpacked=True))
            self.examples = self.examples or USUAL_EXAMPLES
        elif name == "example":
            self.pinned.append(mark)
        elif name == "settings":
            self.examples = named.pop("max_examples", self.examples)
            self.wrappers += placed
            self.wrappers += (Value("keyword", key, (named[key],)) for key in named if key not in IDLE_SETTINGS)
        else:
            self.wrappers.append(mark)


def table(names: tuple[str, ...], cases: Value, *, is_unpacked: bool, indirect: tuple[str, ...] = ()) -> Table:
    rows = []
    for case, guards in loops.rounds(cases):
        if callee_of(case) == "pytest.param":
            values, named = _arguments(case)
            marks = [named["marks"]] if "marks" in named else []
            marks += [_id(named["id"])] if "id" in named else []
            is_one = len(values) == 1 and not is_unpacked
            rows.append(Row(values[0] if is_one else tuple_of(values), guards, tuple(marks)))
        else:
            rows.append(Row(case, guards))
    return Table(names, rows, is_unpacked, indirect)


def _arguments(call: Value) -> tuple[list[Value], dict[str, Value]]:
    """Those by position and those by keyword. What is no call has none."""
    given = call.parts[1:] if callee_of(call) else ()
    named = {one.label: one.parts[0] for one in given if one.kind == "keyword"}
    return [one for one in given if one.kind != "keyword"], named


def _of_an_xfail(named: dict[str, Value]) -> list[Value]:
    """What narrows it, against a skip. Whether it is strict may be left to the settings."""
    if "run" in named and not folding.truth(named["run"]):
        return []
    found = [constant("it fails")]
    if "raises" in named:
        found.append(Value("keyword", "raises", (named["raises"],)))
    if "strict" not in named:
        found.append(constant("xfail_strict is heeded"))
    elif folding.truth(named["strict"]):
        found += (constant("xfail_strict is heeded"), Value("keyword", "strict", (named["strict"],)))
    return found


def _id(given: Value) -> Value:
    """`-k` selects a case by its id, as it does by a marker."""
    return Value("id", str(given.held))


def _parametrized(placed: list[Value], named: dict[str, Value]) -> Table | None:
    given = dict(zip(("argnames", "argvalues", "indirect"), placed, strict=False)) | named
    if not {"argnames", "argvalues"} <= given.keys():
        return None
    spelled, indirect = (folding.literal(given.get(key, constant(False))) for key in ("argnames", "indirect"))
    if not isinstance(spelled, str | list | tuple) or not isinstance(indirect, bool | list | tuple):
        return None
    names = tuple(spelled.replace(",", " ").split() if isinstance(spelled, str) else map(str, spelled))
    passed_on = names if indirect is True else tuple(indirect or ())
    is_unpacked = len(names) > 1 or not isinstance(spelled, str)
    found = table(names, given["argvalues"], is_unpacked=is_unpacked, indirect=passed_on)
    if "ids" in given and is_as_written(given["ids"]):
        for at, name in enumerate(given["ids"].parts[: len(found.rows)]):
            found.rows[at] = found.rows[at]._replace(marks=(*found.rows[at].marks, _id(name)))
    return found
