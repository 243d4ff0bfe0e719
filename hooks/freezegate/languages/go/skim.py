"""What a file's text tells without a parser, so that a change to one test does not parse its whole package."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from freezegate.hints import NamedTuple
from freezegate.languages.go.leaks import Leak, leaks_in
from freezegate.languages.syntax.tidy import COMMENT, STRING, tidied
from freezegate.text import words

RECEIVER = r"\bfunc\s*\([^\[)]*?(\w+)[\s,]*(?:\[[^)]*)?\)\s*\w+\s*\("  # the type in `func (c *Cart) Add(`
UNDECLARED = r"(\nfunc (?:\([^()\n]*\) )?\w+)\([^;\n]*|\.\w+"  # what follows a function's name, or a dot
VARIABLES = r"(?s)var\b.*?(?=\nfunc \w|\ntype |\nconst |\nvar |\Z)"  # up to what is surely the next declaration
HEADING = r"[\n;][ \t]*(func)\b\s*(\w+)?"
GOES_ON = r"[-,+*/%&|^<>](?<!\+\+)(?<!--) ?\n"  # the end of a line that does not end a statement
ASSIGNS = r"[^{\n]* :?= "
CONTINUED = rf"{GOES_ON}(?:(?!{ASSIGNS}).*{GOES_ON})*({ASSIGNS})?"  # such lines, up to any that assigns
TEST = r"func (?!TestMain\b)(?:Test|Fuzz|Example|Benchmark)\w*\([\w *.]*\) \{"


class Sketch(NamedTuple):
    names: set[str]  # at least those that the file declares, and the types of its methods
    tests: dict[str, tuple[int, int]]  # where each test function starts and ends
    may_act: bool  # it could do something before any test runs
    may_extend: bool  # it could give a method to a type that it does not declare
    leaks: list[Leak]


@lru_cache(maxsize=1024)
def sketch(text: str) -> Sketch:
    code, top = code_of(text), top_level(text)
    tests = {name: (start, end) for name, start, end in functions(code) if re.match(TEST, code[start:end])}
    names = words(re.sub(UNDECLARED, r"\1", top))
    is_run_first = "init" in names or "TestMain" in names or re.search(r'_\s*"', top)
    calls = any("(" in variables.partition("=")[2] for variables in re.findall(VARIABLES, top))
    may_extend = not set(re.findall(RECEIVER, top)) <= set(re.findall(r"\btype (\w+)", top))
    return Sketch(names, tests, bool(is_run_first or calls), may_extend, leaks_in(text, _formatted_functions(code)))


def _formatted_functions(code: str) -> list[tuple[str, str]]:
    """The code between them has no name, and nor has a method."""
    found, at = [], 0
    for name, start, end in functions(code):
        found += [("", code[at:start]), (name, code[start:end])]
        at = end
    return [(name, formatted(piece)) for name, piece in [*found, ("", code[at:])]]


def formatted(text: str) -> str:
    code = re.sub(r"([&*]) (?<![\w)\]] ..)(?<![\w)\]&]..)", r"\1", tidied(text, lines_end_statements=True))  # * p = 1
    return without_groups(re.sub(CONTINUED, _joined_if_assigning, code))


def _joined_if_assigning(lines: re.Match[str]) -> str:
    return re.sub(r"\s*\n\s*", " ", lines[0]) if lines[1] else lines[0]


def without_groups(code: str) -> str:
    """With each line of `var (...)` as a declaration of its own."""
    pieces: list[str] = []
    at = 0
    for group in re.finditer(r"(var|const)(?<!\wvar)(?<!\wconst) ?\(", code):
        if group.start() >= at:
            start, end = next(outermost(code, "()", group.end() - 1), (group.end(), group.end()))
            pieces += (code[at : group.start()], re.sub(r"(?m)(?:^|;)\s*", f"\n{group[1]} ", code[start + 1 : end - 1]))
            at = end
    return "".join([*pieces, code[at:]])


def outline(text: str, tests: dict[str, tuple[int, int]]) -> str:
    """The text with these functions emptied, and all else on its line."""
    pieces, at = [], 0
    for name, (start, end) in sorted(tests.items(), key=lambda one: one[1]):
        lines = "\n" * text.count("\n", start, end)
        pieces.append(f"{text[at:start]}func {name}() {{{lines}}}")
        at = end
    return "".join([*pieces, text[at:]])


@lru_cache(maxsize=1024)
def code_of(text: str) -> str:
    """Of the same length, with spaces for each comment and in each string."""
    return re.sub(f"{STRING}|{COMMENT}", _blanked, text)


def _blanked(found: re.Match[str]) -> str:
    return " " * len(found[0]) if found[0][0] == "/" else f'"{" " * (len(found[0]) - 2)}"'


@lru_cache(maxsize=1024)
def top_level(text: str) -> str:
    """The code outside braces. Those that hold a bracket leave one behind."""
    code = code_of(text)
    pieces, at = [], 0
    for start, end in _outermost_braces(code):
        pieces.append(code[at:start] + (" ( " if "(" in code[start:end] else " "))
        at = end
    return "".join([*pieces, code[at:]])


def functions(code: str) -> Iterator[tuple[str, int, int]]:
    """Each one's name, start and end. A method has no name here."""
    name, start, at = "", -1, 0
    for opening, end in _outermost_braces(code):
        for heading in re.compile(HEADING).finditer(code, at, opening):
            name, start = heading[2] or "", heading.start(1)
        is_of_a_type = code[at:opening].rstrip().endswith(("struct", "interface"))
        if start != -1 and not is_of_a_type:
            yield name, start, end
            start = -1
        at = end


@lru_cache(maxsize=16)
def _outermost_braces(code: str) -> list[tuple[int, int]]:
    return list(outermost(code, "{}"))


def outermost(code: str, brackets: str, at: int = 0) -> Iterator[tuple[int, int]]:
    """Where each pair of these starts and ends, from a place on."""
    depth = start = 0
    for bracket in re.compile(f"[{brackets}]").finditer(code, at):
        if not depth:
            start = bracket.start()
        depth += 1 if bracket[0] == brackets[0] else -1
        if not depth:
            yield start, bracket.end()


def assignments(code: str, name: str) -> int:
    """At least how often the code gives a variable a value, or lends it. A declaration with `:=` does not count."""
    stores = rf"{name}(?<![\w.]{name})(?:, *[\w.]+)*\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)"
    return len(re.findall(stores, code)) + len(re.findall(rf"&{name}\b", code))


def mentions(code: str, name: str) -> int:
    return len(re.findall(rf"{name}\b(?<!\w{name})", code))
