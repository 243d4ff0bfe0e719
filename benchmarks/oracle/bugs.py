"""Seeds a bug: one small mutation of the product that fails one check of a real test."""

import ast
from contextlib import suppress
from functools import cache

from syntax import Unfit, expression, fill, is_check, need, sides, walk

TRIES = 8


def changed_literal(value, rng):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + rng.choice((-1, 1))
    need(isinstance(value, str))
    return rng.choice((value[:-1], value + "x"))


@cache
def spots(text):
    """For each line, the literals, conditions and results that could be mutated."""
    found = {}
    for node in walk([ast.parse(text)]):
        match node:
            case ast.Constant(int() | str()):
                found.setdefault(node.lineno, []).append((node, None))
            case ast.If(test) | ast.IfExp(test):
                found.setdefault(test.lineno, []).append((test, "not ({})"))
            case ast.Return(ast.expr() as value) | ast.Yield(ast.expr() as value) | ast.keyword(_, value):
                found.setdefault(value.lineno, []).append((value, "None"))
    return found


def mutate(text, node, template, rng):
    need(node.lineno == node.end_lineno)
    lines = text.split("\n")
    line = lines[node.lineno - 1].encode()
    new = template.format(ast.unparse(node)) if template else repr(changed_literal(node.value, rng))
    lines[node.lineno - 1] = line[: node.col_offset].decode() + new + line[node.end_col_offset :].decode()
    return "\n".join(lines)


def run_with(scratch, draft, bug, statements):
    """Runs the test on the bug, with these statements in the place of its failing check."""
    draft.swap(draft.check, statements)
    files = draft.files()
    draft.swap(statements[0], draft.check)
    return scratch.run(draft, files | bug)


def seed_bug(scratch, draft, rng, popularity):
    """Returns the buggy file, and tells the draft what fails. Lines that few other tests run are tried first."""
    clean = scratch.run(draft, {}, trace=True)
    need(clean["code"] == 0 and 0 < len(clean["passed"]) < 40 and all(clean["passed"]))
    lines = list(map(tuple, clean["lines"]))
    popularity.update(lines)
    texts = {path: scratch.read(path) or "" for path in {path for path, _ in lines}}
    candidates = [(path, line, spot) for path, line in lines for spot in spots(texts[path]).get(line, ())]
    candidates.sort(key=lambda one: popularity[one[:2]] * rng.uniform(1, 2))
    for path, _, spot in candidates[:TRIES]:
        with suppress(Unfit):
            bug = {path: mutate(texts[path], *spot, rng)}
            red = scratch.run(draft, bug)
            need(red["code"] is not None)
            line = need(need(red["failures"])[0]["lines"])[0]
            checks = [one for one in walk(draft.test.body, ast.stmt) if is_check(one)]
            draft.check = need([one for one in checks if one.lineno <= line <= one.end_lineno])[-1]
            need(run_with(scratch, draft, bug, fill("pass"))["code"] == 0)
            draft.passed = red["passed"]
            with suppress(Unfit, ValueError, SyntaxError):
                probe = run_with(scratch, draft, bug, fill("raise SystemError(repr(GOT))", GOT=sides(draft.check)[0]))
                draft.actual = expression(repr(ast.literal_eval(need(probe["failures"])[0]["message"])))
            return bug
    raise Unfit
