"""The lines by which a function ends the run, or leaves something changed for the tests after it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from freezegate.text import words

PLACE = r"\w[\w.]*(?:\[.*\])?"
STORE = (
    rf"(?<=[\n{{;:])[ \t]*({PLACE}(?:, ?{PLACE})*)(?: [-+*/%&|^]?= |\+\+|--)(?=(.*))"  # limit = 0  shop.Rates["a"]++
)
ONLY_READS = r":= (?!.*func).*|\bif (?!.*(:=|func)).*"  # a value or a condition, which declares nothing
ENDS_THE_RUN = r"(?<!\bos\.)\bExit\b.*"  # `go test` guards against os.Exit(0), and not against syscall's
# What may put back the environment or the directory, besides a second call: also `defer restore()`, `t.Cleanup(reset)`.
PUTS_BACK = r"Unsetenv|Clearenv|t\.Setenv|defer (?!func|cancel)\w+\(|Cleanup\(\w+\)"
ENDS_LATER = ("defer ", "Cleanup(", "return ")  # with one of these, a value that was saved may be put back elsewhere
SETS_AGAIN = ("defer ", "Cleanup(", "Getenv", "LookupEnv", "Getwd")  # with one of these, a second call puts it back
OUTPUTS = ("os.Stdout", "os.Stderr")  # a test that checks what is printed sets them itself

Leak = tuple[str, str]  # the line, and what it assigns to, if anything


def leaks_in(text: str, pieces: list[tuple[str, str]]) -> list[Leak]:
    """`pieces` are its code, formatted and without strings, each with the name of the function that it is."""
    found: list[Leak] = []
    if '"syscall"' in text or "`syscall`" in text or "/unix" in text:
        found += ((line, "") for _, code in pieces for line in re.findall(ENDS_THE_RUN, code))
    functions = dict(pieces)
    for name, function in functions.items():
        if name not in ("", "init", "TestMain") and not name.startswith("Benchmark"):
            found += (leak for leak in _left_changed(function) if not _has_a_partner(name, leak[1], functions))
    return [(re.sub('" *"', '""', line.strip()), place) for line, place in found]


def _has_a_partner(name: str, place: str, functions: dict[str, str]) -> bool:
    """Whether it is used together with another function that assigns to the same place, as `defer restore()` is."""
    together = set().union(*(words(code) for code in functions.values() if name in code and name in words(code)))
    partners = (together & functions.keys()) - {name}
    return bool(place) and any(f"{place} = " in functions[other] for other in partners)


def _left_changed(function: str) -> Iterator[Leak]:
    """The environment, the directory, or a variable that is not the function's own, if it does not put that back."""
    for setter in ("os.Setenv", "os.Chdir"):
        calls = function.count(f"{setter}(")
        is_set_again = calls > 1 and any(word in function for word in SETS_AGAIN)
        if calls and not is_set_again and not re.search(PUTS_BACK, function):
            yield setter, ""
    for store in re.finditer(STORE, function):
        for place in re.findall(r"\w[\w.]*", re.sub(r"\[.*?\]", "", store[1])):
            if place not in ("_", *OUTPUTS) and not _is_put_back(place, store) and not _is_its_own(place, store):
                yield store[0] + store[2], place


def _is_put_back(place: str, store: re.Match[str]) -> bool:
    function = store.string
    is_saved = function.find(place) < store.start(1) and any(word in function for word in ENDS_LATER)
    signs = re.findall(rf"{re.escape(place)}(?:\[.*\])?(?:,[\w., ]*)?( [-+*/%&|^]?= |\+\+|--)", function)
    return is_saved or not {" = ", " -= ", "--"}.isdisjoint(signs[1:])


def _is_its_own(place: str, store: re.Match[str]) -> bool:
    """Whether the function has named the variable before in a way that may declare it."""
    declaring = re.sub(ONLY_READS, "", store.string[: store.start()])
    return place.partition(".")[0] in re.findall(r"\b\w+\b(?!\.)", declaring)
