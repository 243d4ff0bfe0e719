"""The calls by which a test leaves a variable of the product changed, such as `SetLimit(0)`.

As in Python, the product's own text says what is such a command, and what a test changes twice is taken to be put back.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from freezegate.hints import Any, NamedTuple
from freezegate.languages import model
from freezegate.languages.go import library, skim
from freezegate.languages.go.packages import Packages, usual_name
from freezegate.languages.python.folders import folder_of
from freezegate.languages.syntax import remembered
from freezegate.text import words

IMPORT = r'(?:\bimport\b(?:\s*\()?|[\n;])[^\S\n]*(?!import\b)(?:([\w.]+)\s*)?(" *")'
VARIABLES = r"var(?<!\wvar) +(\w+(?:, *\w+)*)"
HEADING = r"func\b[^{\n]*"
CALL = r"(?<![\w.])(\w[\w.]*)\("
ASSIGNMENT = (
    r"[\n{;]\s*\*?(\w[\w.]*(?:, *[\w.]+)*)(?:\[.*\][\w.]*)? *(?:[-+*/|&]?=(?!=)|\+\+|--)"  # a, b.c = ...  d[1]++
)
HANDED_ON = r"(?:Cleanup|delete|clear|atomic\.[SA]\w+)\(&?([\w.]+)[,)]"  # t.Cleanup(reset)  atomic.AddInt32(&n, 1)
ALIAS = r"(\w+) := (&?)([\w.]+) *[\n;]"  # rates := Rates  p := &Limit
# What may change the thing behind the variable `it`: *it = 1  it.a = 1  it["a"]++  delete(it, "a")  it.Set(1)
THROUGH = r"(?:\*it|\bit[.\[][^(=\n]*?) *(?:[-+*/|&]?=(?!=)|\+\+|--).*|(?:delete|clear)\(it\b.*|\bit\.(\w+)\(.*"
A_REFERENCE = r" *=? *(&|\*|map\[|\[\]|make\(|[nN]ew\w*\()"  # how a declaration goes on after the name
POINTED_AT, COPIED = "through a pointer: ", "through a copy: "  # these start the arguments of such an act
DROPS_A_RESULT = r"[\n{;][ \t]*(?:(?:defer|go|_ =|_, _ =) +)?"  # what stands before such a call
METHODS = ""  # the name of all a file's methods together, since one of a suite may put back what another changes

Act = tuple[str, str]  # the dotted name that is called, with the arguments; or that is assigned to, with ""
Changes = dict[str, dict[Act, Act]]  # by variable of the product: each act that changes it, and the one behind a helper


class Summary(NamedTuple):
    imports: list[tuple[str, str]]  # each name and path
    variables: set[str]
    functions: dict[str, list[tuple[int, int]]]  # where those of each name start and end
    acts: dict[str, list[Act]]  # by function, on the test side. Few of the product's are ever asked for


class Commands:
    def __init__(self, packages: Packages) -> None:
        self._packages = packages
        self._summaries = cache(self._summaries_in)
        self._homes = cache(self._homes_in)
        self._changes: dict[tuple[str, str], Changes] = {}

    def left_by(self, path: str) -> list[Act]:
        """Those of a file's tests, also through helpers. An assignment is for `leaks` to find."""
        summary = self._summaries(folder_of(path)).get(path)
        functions = summary.functions if summary and path.endswith("_test.go") else {}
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
            summary = self._summaries(folder_of(path))[path]
            if function not in summary.acts:
                summary.acts[function] = _acts(self._packages.text(path), summary.functions[function])
            for act in summary.acts[function]:
                for variable, behind in self._of_an_act(path, *act):
                    found.setdefault(variable, {})[act] = behind
            self._changes[path, function] = found
        return self._changes[path, function]

    def _of_an_act(self, path: str, target: str, arguments: str) -> Iterator[tuple[str, Act]]:
        """Each variable that it changes. The act goes without its package, so that a test may move out of that."""
        for home, dotted in self._meanings(path, target.split(".")):
            name, folder, act = dotted[0], folder_of(home), (".".join(dotted), arguments)
            is_a_function = name in self._summaries(folder)[home].functions
            if home in self._packages.test_side(folder):
                if is_a_function:
                    yield from self._left(home, name).items()
            elif is_a_function:
                yield from ((variable, act) for variable in self._of_a_function(home, name))
            elif arguments.startswith(COPIED):
                if re.search(rf"\b{name}{A_REFERENCE}", skim.formatted(self._packages.text(home))):
                    yield folder + name, act
            elif not arguments or arguments.startswith(POINTED_AT) or (dotted[1:] and _is_a_setter(dotted[-1])):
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
        if path not in self._packages.test_side(folder) and not _is_a_setter(dotted[-1]):
            return  # or all that the product imports would be read
        for origin in origins:
            if (other := self._packages.folder_of_import(folder, origin)) is not None:
                yield from ((home, dotted) for home in self._homes(other).get(dotted[0], ()))

    def _homes_in(self, folder: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, summary in self._summaries(folder).items():
            for name in (*summary.variables, *summary.functions):
                found.setdefault(name, []).append(path)
        return found

    def _summaries_in(self, folder: str) -> dict[str, Summary]:
        packages = self._packages

        def summary(path: str) -> tuple[Any, ...]:
            return tuple(_summary(packages.text(path), with_acts=path.endswith("_test.go")))

        found = remembered.of_each(packages.tree, f"Go's functions in {folder}", packages.paths_in(folder), summary)
        return {path: Summary(*one) for path, one in found.items()}


def _summary(text: str, *, with_acts: bool) -> Summary:
    code = skim.code_of(text)
    imports = []
    for found in re.finditer(IMPORT, code[: next(skim.functions(code), ("", None))[1]]):
        origin = text[found.start(2) + 1 : found.end() - 1]
        imports.append((found[1] or usual_name(origin), origin))
    functions: dict[str, list[tuple[int, int]]] = {}
    for name, start, end in skim.functions(code):
        is_undone_by_its_result = name != METHODS and "return func" in code[start:end]
        if not is_undone_by_its_result and not name.startswith("Register"):
            functions.setdefault(name, []).append((start, end))
    acts = {name: _acts(text, spans) for name, spans in functions.items() if with_acts}
    return Summary(imports, _variables(skim.formatted(skim.top_level(text))), functions, acts)


def _variables(code: str) -> set[str]:
    """The names that `var` declares."""
    return words(" ".join(re.findall(VARIABLES, code)))


def _acts(text: str, spans: list[tuple[int, int]]) -> list[Act]:
    """What the functions at these places could change that is not their own."""
    return [act for start, end in spans for act in _acts_of_one(skim.formatted(text[start:end]))]


def _acts_of_one(text: str) -> Iterator[Act]:
    code = skim.code_of(text)
    own = _own_names(code)
    assigned = ",".join(re.findall(ASSIGNMENT, code) + re.findall(HANDED_ON, code)).replace(" ", "").split(",")
    yield from ((place, "") for place in assigned if place and place.partition(".")[0] not in own)
    yield from _through_aliases(code, own)
    dropped = {before.end() for before in re.finditer(DROPS_A_RESULT, code)}
    for call in re.finditer(CALL, code):
        callee = call[1]
        if callee.partition(".")[0] in own:
            continue
        is_a_setter = _is_a_setter(callee.rpartition(".")[2])
        if is_a_setter or call.start() in dropped:
            start, end = next(skim.outermost(code, "()", call.end() - 1), (0, 0))
            if is_a_setter or re.compile(r" *[\n};]").match(code, end):
                yield callee, " ".join(text[start:end].split())


def _through_aliases(code: str, own: set[str]) -> Iterator[Act]:
    for alias, sign, variable in re.findall(ALIAS, code):
        if variable.partition(".")[0] not in own:
            for use in re.finditer(THROUGH.replace("it", alias), code):
                if not use[1] or _is_a_setter(use[1]):
                    yield variable, (POINTED_AT if sign else COPIED) + use[0].replace(alias, "it").strip()


def _own_names(code: str) -> set[str]:
    """At least a function's variables and parameters, and those of the functions in it."""
    declaring = [before.rpartition("\n")[2] for before in code.split(":=")[:-1]] + re.findall(HEADING, code)
    return {*re.findall(r"\b\w+\b(?!\.)", " ".join(declaring)), *_variables(code)}


@cache
def _is_a_setter(name: str) -> bool:
    return library.nature(f".{name[:1].upper()}{name[1:]}") == model.ALTERS and not name.startswith("Register")
