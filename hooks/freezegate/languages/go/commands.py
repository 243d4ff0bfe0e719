"""The calls by which a test leaves a variable of the product changed, such as `SetLimit(0)`.

As in Python, the product's own text says what is such a command, and what a test changes twice is taken to be put back.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from freezegate.hints import NamedTuple
from freezegate.languages import model
from freezegate.languages.go import library, skim
from freezegate.languages.go.packages import Packages, usual_name
from freezegate.languages.python.folders import folder_of
from freezegate.languages.syntax import remembered

IMPORT = r'(?m)^\s*(?:import\s*\(?)?\s*([\w.]*)\s*"(.+?)"'
VARIABLES = r"\bvar +(\w+(?:, *\w+)*|\(\n(?s:.*?)\n\s*\)(?=\s*\n))"  # var a, b  and  var ( ... )
LOCALS = r"(?m)^.*:=|\bfunc\b[^{\n]*"  # the words of these are a function's own too
CALL = r"(?<![\w.])(\w[\w.]*)\("
ASSIGNMENT = r"[\n{;]\s*\*?(\w[\w., ]*?)(?:\[.*\][\w.]*)? *(?:[-+*/|&]?=(?!=)|\+\+|--)"  # a, b.c = ...  d[1]++
HANDED_ON = r"\b(?:Cleanup|delete|clear|Store\w+|Add\w+)\(&?([\w.]+)[,)]"  # t.Cleanup(reset)  atomic.AddInt32(&n, 1)
DROPS_A_RESULT = ("", "defer", "go", "_ =", "_, _ =")
METHODS = ""  # the name of all a file's methods together, since one of a suite may put back what another changes

Act = tuple[str, str]  # the dotted name that is called, with the arguments; or that is assigned to, with ""
Changes = dict[str, dict[Act, Act]]  # by variable of the product: each act that changes it, and the one behind a helper


class Summary(NamedTuple):
    imports: list[tuple[str, str]]  # each name and path
    variables: set[str]
    acts: dict[str, list[Act]]  # by function


class Commands:
    def __init__(self, packages: Packages) -> None:
        self._packages = packages
        self._summaries = cache(self._summaries_in)
        self._homes = cache(self._homes_in)
        self._changes: dict[tuple[str, str], Changes] = {}

    def left_by(self, path: str) -> list[Act]:
        """Those of a file's tests, also through helpers. An assignment is for `leaks` to find."""
        summary = self._summaries(folder_of(path)).get(path)
        functions = summary.acts if summary and path.endswith("_test.go") else {}
        tests = (name for name in functions if name == METHODS or name.startswith(("Test", "Fuzz", "Example")))
        left = (act for name in tests if name != "TestMain" for act in self._left(path, name).values())
        return sorted({(callee, arguments) for callee, arguments in left if arguments})

    def _left(self, path: str, function: str) -> dict[str, Act]:
        """The variables that it changes just once."""
        changes = self._of_a_function(path, function).items()
        return {variable: act for variable, acts in changes if len(acts) == 1 for act in acts.values()}

    def _of_a_function(self, path: str, function: str) -> Changes:
        if (path, function) not in self._changes:
            self._changes[path, function] = {}  # for a function that calls itself
            found: Changes = {}
            for act in self._summaries(folder_of(path))[path].acts[function]:
                for variable, behind in self._of_an_act(path, *act):
                    found.setdefault(variable, {})[act] = behind
            self._changes[path, function] = found
        return self._changes[path, function]

    def _of_an_act(self, path: str, target: str, arguments: str) -> Iterator[tuple[str, Act]]:
        """Each variable that it changes. The act goes without its package, so that a test may move out of that."""
        for home, dotted in self._meanings(path, target.split(".")):
            name, folder, act = dotted[0], folder_of(home), (".".join(dotted), arguments)
            is_a_function = name in self._summaries(folder)[home].acts
            if home in self._packages.test_side(folder):
                if is_a_function:
                    yield from self._left(home, name).items()
            elif is_a_function:
                yield from ((variable, act) for variable in self._of_a_function(home, name))
            elif not arguments or (dotted[1:] and _is_a_setter(dotted[-1])):
                yield folder + name, act

    def _meanings(self, path: str, dotted: list[str]) -> Iterator[tuple[str, list[str]]]:
        """Each file of the module that declares what a dotted name starts with, and the name without its package."""
        folder = folder_of(path)
        imports = self._summaries(folder)[path].imports
        origins = [origin for name, origin in imports if name == dotted[0] and dotted[1:]]
        if origins:
            dotted = dotted[1:]
        else:
            yield from ((home, dotted) for home in self._homes(folder).get(dotted[0], ()))
            origins = [origin for name, origin in imports if name == "."]
        for origin in origins:
            if (other := self._packages.folder_of_import(folder, origin)) is not None:
                yield from ((home, dotted) for home in self._homes(other).get(dotted[0], ()))

    def _homes_in(self, folder: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, summary in self._summaries(folder).items():
            for name in (*summary.variables, *summary.acts):
                found.setdefault(name, []).append(path)
        return found

    def _summaries_in(self, folder: str) -> dict[str, Summary]:
        packages = self._packages
        what, paths = f"the acts of Go's functions in {folder}", packages.paths_in(folder)
        found = remembered.of_each(packages.tree, what, paths, lambda path: tuple(_summary(packages.text(path))))
        return {path: Summary(*one) for path, one in found.items()}  # type: ignore[arg-type]


def _summary(text: str) -> Summary:
    code = skim.code_of(text)
    heading = text[: code.find("\nfunc ")]
    imports = [(name or usual_name(origin), origin) for name, origin in re.findall(IMPORT, heading)]
    acts: dict[str, list[Act]] = {}
    for name, start, end in skim.functions(code):
        is_undone_by_its_result = name != METHODS and "return func" in code[start:end]
        if not is_undone_by_its_result and not name.startswith("Register"):
            acts.setdefault(name, []).extend(_acts(code[start:end], text[start:end]))
    return Summary(imports, _variables(skim.top_level(text)), {name: found for name, found in acts.items() if found})


def _variables(code: str) -> set[str]:
    """The names that `var` declares."""
    lines = (line.strip("( \t") for declared in re.findall(VARIABLES, code) for line in declared.split("\n"))
    return {name.partition(" ")[0] for line in lines for name in line.partition("=")[0].split(", ")}


def _acts(code: str, text: str) -> Iterator[Act]:
    """What a function could change that is not its own. `text` is its code with the strings."""
    own = {*re.findall(r"\b\w+\b(?!\.)", " ".join(re.findall(LOCALS, code))), *_variables(code)}
    assigned = ",".join(re.findall(ASSIGNMENT, code) + re.findall(HANDED_ON, code)).replace(" ", "").split(",")
    yield from ((place, "") for place in assigned if place and place.partition(".")[0] not in own)
    for call in re.finditer(CALL, code):
        callee = call[1]
        if callee.partition(".")[0] not in own:
            end = _after_the_arguments(code, call.end())
            if _is_a_setter(callee.rpartition(".")[2]) or _is_dropped(code, call.start(), end):
                yield callee, " ".join(text[call.end() - 1 : end].split())


def _after_the_arguments(code: str, start: int) -> int:
    end = code.find(")", start)
    while end != -1 and code.count("(", start, end) > code.count(")", start, end):
        end = code.find(")", end + 1)
    return end + 1 or len(code)


def _is_dropped(code: str, start: int, end: int) -> bool:
    """Whether the call at this place is a statement."""
    before = re.split("[{;]", code[code.rfind("\n", 0, start) + 1 : start])[-1]
    after = code[end : code.find("\n", end) + 1 or None].strip()
    return before.strip() in DROPS_A_RESULT and after[:1] in ("", "}", ";")


def _is_a_setter(name: str) -> bool:
    return library.nature(f".{name[:1].upper()}{name[1:]}") == model.ALTERS and not name.startswith("Register")
