"""Rules for properties, and for how hard Hypothesis tries."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from freezegate.languages.python.meaning import meaning
from freezegate.languages.python.module import Module
from freezegate.languages.python.scopes import Function
from freezegate.weakening import mutes
from freezegate.weakening.pairs import Pair
from freezegate.weakening.syntax import argument, called, calls, resolved
from freezegate.weakening.version import Version

USUAL_EXAMPLES = 100


def property_edited(pair: Pair) -> str | None:
    """Any edit of a test in the property lane, or of the strategies and helpers that it uses from its file."""
    edited = pair.is_property and code_of(pair.old) != code_of(pair.new)
    return "is a property, and its code changed" if edited else None


def examples_lowered(pair: Pair) -> str | None:
    """A Hypothesis test tries fewer examples, drops a phase or loses an `@example`."""
    if "given" not in pair.old.function.written:
        return None
    before, after = ([resolved(mark, side.module) for mark in mutes.marks(side)] for side in (pair.old, pair.new))
    if (tries := effort(calls(*after), pair.new.module)) < (tried := effort(calls(*before), pair.old.module)):
        return f"tries {tries:g} examples, where it tried {tried:g}"
    pinned = [sum(called(mark) == "example" for mark in side) for side in (before, after)]
    return "lost an @example" if pinned[1] < pinned[0] else None


def effort(given: Iterable[ast.Call], module: Module) -> float:
    """The fewest examples that any of these calls allows; 0 if one leaves out the phase that generates them."""
    found = []
    for call in given:
        limit, phases = argument(call, "max_examples"), argument(call, "phases")
        if limit:
            size = getattr(resolved(limit, module), "value", None)
            found.append(size if isinstance(size, int) else USUAL_EXAMPLES)
        if isinstance(phases, ast.List | ast.Tuple | ast.Set) and "generate" not in meaning(phases):
            found.append(0)
        if called(call) == "assume" and meaning(call.args) == meaning([ast.Constant(False)]):
            found.append(0)
    return min(found, default=USUAL_EXAMPLES)


def code_of(test: Version) -> list[str]:
    """Its own meaning, that of what it uses in its file, and where the names in it are imported from."""
    parts = [test.function, *test.uses.values()]
    code = [part.code if isinstance(part, Function) else meaning(part) for part in parts]
    named = {word[1:] for text in code for word in text.split() if word.startswith("$")}
    return [
        code[0],
        *(
            text
            for name, text in zip(test.uses, code[1:], strict=True)
            if name in named or repr(name) in " ".join(code)
        ),
        *(
            f"{name}={origin}"
            for name, origin in sorted(test.module.imports.items())
            if name in named and "test" in origin
        ),
    ]
