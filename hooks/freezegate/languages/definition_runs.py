"""A definition of the test side as a run, so that it can be compared as a test is."""

from __future__ import annotations

from freezegate.languages.expansion import loops
from freezegate.languages.expansion.statements import Expansion
from freezegate.languages.expansion.trace import CHECK, Run
from freezegate.languages.expansion.values import UNBOUND
from freezegate.languages.model import EVERY_TEST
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
