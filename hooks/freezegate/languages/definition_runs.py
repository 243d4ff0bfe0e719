"""A definition of the test side as a run, so that it can be compared as a test is."""

from __future__ import annotations

from freezegate.languages.expansion import loops
from freezegate.languages.expansion.calls import Closure
from freezegate.languages.expansion.names import Frame
from freezegate.languages.expansion.statements import Expansion
from freezegate.languages.expansion.trace import CHECK, EFFECT, Run
from freezegate.languages.expansion.values import UNBOUND
from freezegate.languages.model import EVERY_TEST, Code, Function
from freezegate.languages.side import Side


def run_of_helper(side: Side, path: str, name: str) -> Run:
    """A definition as a run that checks all of it, as other code would find it."""
    expansion = Expansion(side.reader)
    value = expansion.member(side.space_of(expansion, path, ""), name)
    expansion.trace.record(CHECK, expansion.term(value or UNBOUND))
    return Run([*expansion.on_import, *expansion.trace.steps])


def run_of_name(side: Side, path: str, name: str) -> Run:
    """A definition as a run that checks what it is. A list may grow, and so may what is registered with it."""
    expansion = Expansion(side.reader)
    owner, _, name = name.rpartition("::")
    space = side.space_of(expansion, path, owner)
    if name == EVERY_TEST:
        expansion.act(space)
    value = expansion.member(space, name)
    if value:
        is_a_list = value.kind in ("list", "tuple") and value.parts
        items = loops.items(value) if is_a_list else [(value, ())]
        for item, guards in items:
            expansion.trace.record(CHECK, expansion.term(item)).guards = guards
    for step in expansion.on_import:
        step.kind = CHECK
    return Run([*expansion.on_import, *expansion.trace.steps])


def run_of_script(side: Side, path: str) -> Run:
    """All that a file does, as the body of one test. A call that is given a function may well define a test."""
    expansion = Expansion(side.reader)
    space = side.space_of(expansion, path, "")
    body = side.as_a_script(path)
    expansion.trace.is_own = True
    expansion.run(Closure(Function("", lambda: Code((), body, frozenset())), Frame.at(space), {}), {})
    steps = expansion.trace.close()
    for step in steps:
        if (
            step.kind == EFFECT
            and step.value.kind == "call"
            and any(one.kind == "function" for one in step.value.parts)
        ):
            step.kind = CHECK
    return Run([*expansion.on_import, *steps])
