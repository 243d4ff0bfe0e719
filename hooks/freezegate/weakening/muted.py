"""Rules for a test that is still there, but no longer runs or no longer counts."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from freezegate.languages.python.source import Def
from freezegate.weakening import mutes
from freezegate.weakening.pairs import Pair
from freezegate.weakening.syntax import shown, words
from freezegate.weakening.version import Version


def skipped(pair: Pair) -> str | None:
    """A new or wider skip, skipif, xfail or importorskip on the test, its class or its module, under any alias."""
    mute = _new_mute(pair, rerun=False)
    if not mute and pair.is_touched:
        asked = [words(side.function.written.partition("):")[0]) for side in (pair.old, pair.new)]
        mute = next(iter(mutes.of_shared_fixtures(pair.new, asked[1] - asked[0] - {pair.new.function.name})), None)
    return mute and f"is now muted by {shown(mute.node)}"


def rerun(pair: Pair) -> str | None:
    """A new marker that runs the test again until it passes."""
    mute = _new_mute(pair, rerun=True)
    return mute and f"is now run again until it passes, by {shown(mute.node)}"


def deselected(pair: Pair) -> str | None:
    """A marker or a name that the `-m`, `-k` or `--deselect` in pytest's configuration leaves out."""
    settings = pair.new.snapshot.settings
    if "addopts" not in settings.options or (pair.old.id == pair.new.id and _markers(pair.old) == _markers(pair.new)):
        return None
    for flag, fits in SELECTORS.items():
        for given in settings.arguments(flag):
            if fits(pair.old, given) and not fits(pair.new, given):
                return f"is now left out by `{flag} {given}` in {settings.path}"
    return None


def early_return(pair: Pair) -> str | None:
    """A new way out of the test before its end."""
    if not re.search("return|yield|continue", pair.new.function.text):
        return None
    before, after = (_exits(side.function.node) for side in (pair.old, pair.new))
    return f"can now leave early, at {shown(after[-1])}" if len(after) > len(before) else None


def _new_mute(pair: Pair, *, rerun: bool) -> mutes.Mute | None:
    of = mutes.mutes if pair.is_touched or pair.old.function.guards or pair.new.function.guards else mutes.shared_mutes
    added = [mute for mute in of(pair.new) if mute.rerun == rerun]
    known = of(pair.old) if added else []
    if not all(any(old.covers(mute) for old in known) for mute in added):
        known = mutes.mutes(pair.old)  # a skip that moved from the test up to its class is not new
    return next((mute for mute in added if not any(old.covers(mute) for old in known)), None)


def _exits(function: Def) -> list[ast.AST]:
    """A `yield` counts, since a generator's body never runs. A last `return` ends nothing early."""
    found: list[ast.AST] = []
    pending: list[ast.AST] = list(function.body)
    while pending:
        node = pending.pop()
        leaves = isinstance(node, ast.Return | ast.Yield | ast.Continue)
        if leaves and node is not function.body[-1]:
            found.append(node)
        if not isinstance(node, Def | ast.Lambda | ast.ClassDef | ast.Assert):
            pending += ast.iter_child_nodes(node)
    return found


def _holds(expression: str, is_true: Callable[[str], bool]) -> bool:
    """pytest's expressions of names, and, or, not and brackets."""

    def value(node: ast.expr) -> bool:
        if isinstance(node, ast.BoolOp):
            return (all if isinstance(node.op, ast.And) else any)(map(value, node.values))
        return not value(node.operand) if isinstance(node, ast.UnaryOp) else bool(getattr(node, "value", True))

    known = re.sub(r"[^\s()]+", lambda w: w[0] if w[0] in ("and", "or", "not") else str(is_true(w[0])), expression)
    try:
        return value(ast.parse(known.strip() or "True", mode="eval").body)
    except SyntaxError:
        return True


def _markers(test: Version) -> set[str]:
    return {test.module.dotted(mark).rpartition(".")[2] for mark in mutes.marks(test)}


SELECTORS: dict[str, Callable[[Version, str], bool]] = {
    "-m": lambda test, given: _holds(given, _markers(test).__contains__),
    "-k": lambda test, given: _holds(given, lambda word: word.lower() in " ".join([test.id, *_markers(test)]).lower()),
    "--deselect": lambda test, given: not test.id.startswith(given),
}
