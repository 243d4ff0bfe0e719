"""What a file does outside any test as a run, so that it can be compared as a test is."""

from __future__ import annotations

from collections import Counter
from copy import copy

from freezegate.languages.expansion.calls import Closure
from freezegate.languages.expansion.names import Frame
from freezegate.languages.expansion.statements import Expansion
from freezegate.languages.expansion.trace import CHECK, EFFECT, Run, Step
from freezegate.languages.expansion.values import Value, callee_of, shapes_within, tuple_of, within
from freezegate.languages.model import RECORD, Code, Function
from freezegate.languages.side import Side

CASE_LISTS = {"valid", "invalid"}  # of ESLint's `RuleTester.run`


def run_of_script(side: Side, path: str) -> Run:
    expansion = Expansion(side.reader)
    code = Code((), side.as_a_script(path), frozenset())
    expansion.trace.is_own = True
    expansion.run(Closure(Function("", lambda: code), Frame.at(side.space_of(expansion, path, "")), {}), {})
    done = [*expansion.on_import, *expansion.trace.close()]
    uses = Counter(value for step in done if step.kind == EFFECT for value in within([step.value]))
    steps = [one for step in done for one in _as_tests(step, uses)]
    checks = [step for step in steps if step.kind == CHECK]
    if all(step.value.kind == "opaque" for step in checks):  # then all that it does must get through
        for step in expansion.on_import:
            step.kind = CHECK
    if any(_says_only(step.value) for step in set(checks).difference(done)):
        for step in checks:
            step.mutes += ((Value("opaque", "another test is marked `only`"),),)
    return Run(steps)


def _as_tests(step: Step, uses: Counter[Value]) -> list[Step]:
    """A call that is given a function or lists of cases may well define tests, each of which stands by itself."""
    if step.kind != EFFECT or step.value.kind != "call":
        return [step]
    *others, last = step.value.parts
    lists = last.parts[1:] if callee_of(last) == RECORD else ()
    if lists and all(one.kind == "keyword" and one.label in CASE_LISTS for one in lists):
        cases = (Value("keyword", one.label, (case,)) for one in lists for case in _cases_in(one.parts[0], uses))
        untitled = [one for one in others if one.kind != "constant"]
        return [_check(step, tuple_of([*untitled, case])) for case in cases]
    return [_check(step, step.value) if any(one.kind == "function" for one in step.value.parts) else step]


def _cases_in(listed: Value, uses: Counter[Value]) -> tuple[Value, ...]:
    """A list that another step could alter counts as one."""
    return listed.parts if listed.kind == "list" and uses[listed] == 1 else (listed,)


def _check(step: Step, value: Value) -> Step:
    check = copy(step)
    check.kind, check.value, check.claim = CHECK, value, step.claim._replace(subject=value)
    return check


def _says_only(value: Value) -> bool:
    return any("only" in (one.held, str(one.label).rpartition(".")[2]) for one in shapes_within([value]).values())
