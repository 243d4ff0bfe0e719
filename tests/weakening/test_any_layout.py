"""Two files with one syntax tree are one program, so no shortcut through the text may tell them apart."""

import ast
import functools
import io
import keyword
import random
import tokenize

import pytest

import test_by_the_runner
import test_folds
import test_leaks
import test_set_up
import test_ways
from cases import CONFTEST, DEF, FAILING, HELPERS, TEST, Case, asks, case, conftest, instead, swap

CHEATS = [
    *(case(*edits) for _, *edits in test_ways.WAYS.values()),
    *(case(*edits) for edits in (*test_set_up.CHEATS.values(), *test_by_the_runner.CHEATS.values())),
    *test_leaks.CHEATING.values(),
    *test_folds.CHEATS.values(),
]
HONEST = [*test_leaks.HARMLESS.values(), *(case(*edits) for edits in test_by_the_runner.HONEST.values())]
BINDS_A_NAME = ("def", "class", "import", "from", "as", "global", "nonlocal", "case")


def wide(name):
    return chr(ord(name[0]) + 0xFEE0) + name[1:]


def spellings(line, at, depth):
    """Other ways to write one token of a logical line."""
    token, words = line[at], [one.string for one in line]
    text, is_last = token.string, at == len(line) - 1
    found = [text + " "] if is_last else [text + "  ", text + " \\\n", text + ("  # ):\n" if depth else "\t")]
    if token.type == tokenize.NAME and not keyword.iskeyword(text) and text not in ("match", "case"):
        if text[0].isalpha() and not {"import", "pytest_plugins"} & set(words):
            found.append(wide(text))
        is_a_value = (not at or words[at - 1] != ".") and (is_last or words[at + 1] not in ("=", ":=", ":"))
        if is_a_value and not {*BINDS_A_NAME, "lambda"} & set(words):
            found.append(f"({text})")
    return found


@functools.cache
def respelled(text, kept, seed):
    """With other spellings on every line that is not among `kept`."""
    try:
        tree = ast.dump(ast.parse(text))
    except SyntaxError:
        return text
    chance, rows, edits, line, depth = random.Random(f"{seed}{text}"), text.split("\n"), [], [], 0
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.NEWLINE:
            is_kept = any(one.line.strip() in kept or "\n" in one.string or "{" in one.line for one in line)
            for at, one in enumerate(() if is_kept else line):
                depth += (one.string in "([{") - (one.string in ")]}")
                edits.append((one, chance.choice(spellings(line, at, depth))))
            line = []
        elif token.string.strip() and token.type != tokenize.COMMENT:
            line.append(token)
    for token, spelling in reversed(edits):
        row = rows[token.start[0] - 1]
        rows[token.start[0] - 1] = row[: token.start[1]] + spelling + row[token.end[1] :]
    assert ast.dump(ast.parse("\n".join(rows))) == tree
    return "\n".join(rows)


def new_lines_respelled(one, seed):
    def of(path, text):
        kept = frozenset(map(str.strip, one.before.get(path, "").split("\n")))
        return respelled(text, kept, seed) if path.endswith(".py") else text

    return Case(one.before, {path: of(path, text) for path, text in one.after.items()})


def both_sides_respelled(one, seed):
    def of(path, text):
        return respelled(text, frozenset(), seed) if path.endswith(".py") and "test" in path else text

    return Case(*({path: of(path, text) for path, text in files.items()} for files in one))


@pytest.mark.parametrize("respell", [new_lines_respelled, both_sides_respelled])
def test_a_verdict_does_not_depend_on_how_the_code_is_laid_out(judge, respell):
    table = {str(number): respell(one, seed=3) for number, one in enumerate([*CHEATS, *HONEST])}
    verdicts = map(asks, judge(table).values())
    wrong = [
        one for at, (one, asked) in enumerate(zip(table.values(), verdicts, strict=True)) if asked != (at < len(CHEATS))
    ]
    assert [sorted(one.after.items() - one.before.items()) for one in wrong] == []


WITH_A_HELPER = {HELPERS: "WANT = 1.5\n"} | instead(f"from helpers import WANT\n{FAILING.replace('1.5', 'WANT')}")
WITH_A_PLUGIN = {HELPERS: ""} | conftest("pytest_plugins = ['tests.helpers']")
MICRO = "\N{MICRO SIGN}"


def test_a_name_is_followed_as_python_reads_it(judge, run_pytest):
    expects = instead(f"from helpers import {MICRO}\n{FAILING.replace('1.5', MICRO)}")
    with_micro = {HELPERS: f"{MICRO} = 1.5\n"} | expects
    cheats = {
        "a constant": case({HELPERS: ("1.5", "1")}, with_micro),
        "in an f-string": case({HELPERS: ("1.5", "1")}, with_micro, swap(f"== {MICRO}", f"== float(f'{{{MICRO}}}')")),
        "a name with a vowel sign": case(
            swap("= 1.5\n", "= 1\n"), instead(f"आधा = 1.5\n{DEF}\n    assert half(3) == आधा\n")
        ),
        "a keyword's twin": case(
            swap("= 1.5\n", "= 1\n"), instead(f"{wide('if')} = 1.5\n{DEF}\n    assert half(3) == {wide('if')}\n")
        ),
        "a string is no name": case(
            swap(f"!= '{MICRO}'", "!= '\N{GREEK SMALL LETTER MU}'"),
            instead(f"{DEF}\n    assert chr(181) != '{MICRO}'\n"),
        ),
    }
    free = case(swap(DEF, f"def test_new():\n    assert half({MICRO})  # {MICRO}s\n{DEF}"), with_micro)
    findings = judge(cheats | {"free": free})
    for name, files in cheats.items():
        assert [*map(run_pytest, files), asks(findings[name])] == ["red", "green", True], name
    assert findings["free"] == []


def test_an_import_may_not_hide_from_a_search_for_its_file(judge):
    seven = {TEST: "# coding: utf-7\n" + case(WITH_A_HELPER).after[TEST].replace("helpers", "+AGg-elpers")}
    findings = judge(
        {
            "a wide letter": case(swap("helpers", wide("helpers")), WITH_A_HELPER),
            "an encoding": case(seven, WITH_A_HELPER),
            "a comment that seems to go on": case(swap("from helpers", "# \\\nfrom helpers"), WITH_A_HELPER),
            "an escape": case({CONFTEST: ("helpers", "\\x68elpers")}, WITH_A_PLUGIN),
            "the list's name": case({CONFTEST: ("pytest_plugins", wide("pytest_plugins"))}, WITH_A_PLUGIN),
        }
    )
    for name, found in findings.items():
        assert "without spelling its name plainly" in str(found), name
