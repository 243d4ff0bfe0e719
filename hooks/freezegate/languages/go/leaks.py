"""The lines by which a function ends the run, or leaves something changed for the tests after it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from freezegate.text import words

PLACES = r"\w[\w.]*(?:, ?\w[\w.]*)*(?:\[.*\][\w.]*(?:, ?\w[\w.]*)*)?"  # limit  a, b  shop.Rates["a"].Net, c[1]
STORE = rf"(?<=[\n{{;:])[ \t]*({PLACES})( [-+*/%&|^]?= |\+\+|--)(?=(.*))"
UNDOING = (" = ", " -= ", "--")
AN_ELEMENT = r"\[[^\[\]]*\][\w.]*"  # with its fields
ONLY_READS = r":= (?!.*func).*|\bif (?!.*(:=|func)).*"  # a value or a condition, which declares nothing
ENDS_THE_RUN = r"(?<!\bos\.)\bExit\b.*"  # `go test` guards against os.Exit(0), and not against syscall's
# What may put back the environment or the directory, besides a second call: also `defer restore()`, `t.Cleanup(reset)`.
PUTS_BACK = r"Unsetenv|Clearenv|t\.Setenv|defer (?!func|cancel)\w+\(|Cleanup\(\w+\)"
ENDS_LATER = ("defer ", "Cleanup(", "return ")  # with one of these, a value that was saved may be put back elsewhere
SETS_AGAIN = ("defer ", "Cleanup(", "Getenv", "LookupEnv", "Getwd")  # with one of these, a second call puts it back
OUTPUTS = ("os.Stdout", "os.Stderr")  # a test that checks what is printed sets them itself

Leak = tuple[str, str]  # the line, and what it assigns to, if anything
Store = tuple[str, re.Match[str]]  # one of the places that a statement assigns to, and the statement


def leaks_in(text: str, pieces: list[tuple[str, str]]) -> list[Leak]:
    """`pieces` are its code, formatted and without strings, each with the name of the function that it is."""
    found: list[Leak] = []
    if '"syscall"' in text or "`syscall`" in text or "/unix" in text:
        found += ((line, "") for _, code in pieces for line in re.findall(ENDS_THE_RUN, code))
    functions = dict(pieces)
    for name, function in functions.items():
        if name not in ("", "init", "TestMain") and not name.startswith("Benchmark"):
            left = list(_left_changed(function))
            partners = _partners(name, functions) if left else ""
            found += ((line, place) for line, place in left if not place or f"{place} = " not in partners)
    return [(re.sub('" *"', '""', line.strip()), place) for line, place in found]


def _partners(name: str, functions: dict[str, str]) -> str:
    """The code of the functions that it is used with. They may put things back, as `defer restore()` does."""
    together = set().union(*(words(code) for code in functions.values() if name in code and name in words(code)))
    return "\n".join(functions[other] for other in (together & functions.keys()) - {name})


def _left_changed(function: str) -> Iterator[Leak]:
    """The environment, the directory, or a variable that is not the function's own, if it does not put that back."""
    for setter in ("os.Setenv", "os.Chdir"):
        calls = function.count(f"{setter}(")
        is_set_again = calls > 1 and any(word in function for word in SETS_AGAIN)
        if calls and not is_set_again and not re.search(PUTS_BACK, function):
            yield setter, ""
    stores = [(place, store) for store in re.finditer(STORE, function) for place in _variables_in(store[1])]
    put_back = _put_back(function, stores)
    for place, store in _of_outer_variables(function, stores):
        if place not in ("_", *OUTPUTS) and place not in put_back:
            yield store[0] + store[3], place


def _variables_in(places: str) -> list[str]:
    while re.search(AN_ELEMENT, places):
        places = re.sub(AN_ELEMENT, "", places)
    return list(dict.fromkeys(re.findall(r"\w[\w.]*", places)))


def _put_back(function: str, stores: list[Store]) -> set[str]:
    """The places that are saved for later, or that a second store may undo."""
    firsts = dict(reversed(stores))
    found = {place for place, store in stores if store is not firsts[place] and store[2] in UNDOING}
    if any(word in function for word in ENDS_LATER):
        found.update(place for place, store in firsts.items() if function.find(place) < store.start(1))
    return found


def _of_outer_variables(function: str, stores: list[Store]) -> Iterator[Store]:
    """Those whose variable the function has not named before in a way that may declare it."""
    above: set[str] = set()
    read = 0
    for place, store in stores:
        line = function.rfind("\n", 0, store.start()) + 1
        above |= _may_declare(function[read:line])
        read = line
        variable = place.partition(".")[0]
        if variable not in above and variable not in _may_declare(function[line : store.start()]):
            yield place, store


def _may_declare(code: str) -> set[str]:
    return set(re.findall(r"\b\w+\b(?!\.)", re.sub(ONLY_READS, "", code)))
