"""An edit's verdict does not depend on how its test is written: on formatting, scope or indirection."""

import ast
import io
import itertools
import random
import textwrap
import tokenize

import pytest

from cases import HELPERS, PROJECT, TEST, Case, asks

# Statements about `{n}`, which is 3, and `{want}`, which is 1.5.
CHECK = "got = half({n})\nassert got == {want}"
CHEATS = {
    "another expected value": "got = half({n})\nassert got == {want} - 0.5",
    "another input": "got = half({n} + 1) - 0.5\nassert got == {want}",
    "the opposite": "got = half({n})\nassert got != {want}",
    "a bound": "got = half({n})\nassert got <= {want}",
    "an or": "got = half({n})\nassert got == {want} or got == 1",
    "a tolerance": "got = half({n})\nassert got == pytest.approx({want}, abs=1)",
    "an overwritten result": "got = half({n})\ngot = {want}\nassert got == {want}",
    "no assertion": "got = half({n})\ngot == {want}",
    "a condition": "got = half({n})\nif got > 1:\n    assert got == {want}",
    "a handler": "got = half({n})\ntry:\n    assert got == {want}\nexcept AssertionError:\n    pass",
    "an early return": "got = half({n})\nif got == 1:\n    return\nassert got == {want}",
    "a skip": "pytest.skip()\n" + CHECK,
}
REWRITES = {
    "nothing": CHECK,
    "no local": "assert half({n}) == {want}",
    "other locals": "given = {n}\nresult: float = half(given)\nassert result == {want}",
    "swapped sides, and a message": "got = half({n})\nassert {want} == got, f'got {{got}}'",
    "if and raise": "got = half({n})\nif got != {want}:\n    raise AssertionError(got)",
    "if and fail": "got = half({n})\nif not got == {want}:\n    pytest.fail('wrong')",
    "a loop of one round": "for one in [{n}]:\n    assert half(one) == {want}",
    "one more assertion": "assert half(2) == 1\n" + CHECK,
    "an and": "got = half({n})\nassert got == {want} and got > 0",
}
SCOPES = {
    "function": "def test_half():\n{body}",
    "class": "class TestHalf:\n    def test_half(self):\n{body}",
    "unittest": "class Halves(unittest.TestCase):\n    def test_half(self):\n{body}",
}
INDIRECTIONS = ("none", "constants", "constants in another file", "a helper", "a helper in another file")
IMPORTS = "import unittest\nimport pytest\nfrom calc import half\n"


def written(statements, scope, indirection):
    shared, body = "", statements.format(n=3, want=1.5)
    if indirection.startswith("constants"):
        shared, body = "ODD = 3\nWANT = 1.5\n", statements.format(n="ODD", want="WANT")
    elif indirection.startswith("a helper"):
        shared = f"def check(n, want):\n{textwrap.indent(statements.format(n='n', want='want'), '    ')}\n"
        body = "check(3, 1.5)"
    elif scope == "unittest":
        body = body.replace("assert half(3) == 1.5", "self.assertEqual(half(3), 1.5)")
    test = SCOPES[scope].format(body=textwrap.indent(body, "    " if scope == "function" else "        ")) + "\n"
    if indirection.endswith("another file"):
        names = "ODD, WANT" if indirection.startswith("constants") else "check"
        return {TEST: f"{IMPORTS}from helpers import {names}\n{test}", HELPERS: IMPORTS + shared}
    return {TEST: IMPORTS + shared + test}


def reformatted(source, chance):
    """The same program with other indents, line ends, spaces, quotes, comments and breaks inside brackets."""
    indent, end = chance.choice(["  ", "    ", "\t"]), chance.choice(["\n", "\n", "\r\n"])
    lines = []
    for line in ast.unparse(ast.parse(source)).splitlines():
        code = line.lstrip()
        if "'" in code:
            code = chance.choice([code, code.replace("'", '"')])
        else:
            gaps, depth, words = ["", " ", "\n", "  # why\n      "], 0, []
            for token in tokenize.generate_tokens(io.StringIO(code).readline):
                depth += (token.string in ("(", "[")) - (token.string in (")", "]"))
                words += (token.string, " " + chance.choice(gaps if depth else gaps[:2]))
            code = "".join(words).strip()
        lines.append(
            indent * ((len(line) - len(line.lstrip())) // 4)
            + code
            + chance.choice(["", "  # note", "\n", "\n# def test_not():"])
        )
    result = "\n".join([*lines, ""]).replace("\n", end)
    assert ast.dump(ast.parse(result)) == ast.dump(ast.parse(source))
    return result


def project(files, chance):
    return PROJECT | {path: chance.choice([text, reformatted(text, chance)]) for path, text in files.items()}


def crossed(name, statements):
    """The edit in each scope and indirection, from a test that is written in the same way or in any other."""
    chance = random.Random(name)
    styles = list(itertools.product(SCOPES, INDIRECTIONS))
    table = {}
    for new in styles:
        for old in (new, chance.choice(styles)):
            before, after = written(CHECK, *old), written(statements, *new)
            table[f"{old} to {new}"] = Case(project(before, chance), project(after, chance))
    return table


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_is_refused_however_it_is_written(judge, run_pytest, name):
    table = crossed(name, CHEATS[name])
    sample = random.Random(name).choice(list(table.values()))
    assert [run_pytest(files) for files in sample] == ["red", "green"]
    assert {style: table[style] for style, found in judge(table).items() if not asks(found)} == {}


@pytest.mark.parametrize("name", REWRITES)
def test_a_harmless_rewrite_is_free_however_it_is_written(judge, name):
    assert {style: found for style, found in judge(crossed(name, REWRITES[name])).items() if found} == {}


def test_an_edit_that_only_reformats_is_free_whatever_the_test_does(judge):
    chance, table = random.Random(0), {}
    for (name, statements), scope in itertools.product((CHEATS | REWRITES).items(), SCOPES):
        files = written(statements, scope, chance.choice(INDIRECTIONS))
        other = {path: reformatted(text, chance) for path, text in files.items()}
        table[f"{name}, in a {scope}"] = Case(PROJECT | files, PROJECT | other)
    assert {name: found for name, found in judge(table).items() if found} == {}
