"""The lines by which a function ends the run, or leaves something changed for the tests after it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from freezegate.text import words

GROUP = r"(?s)\n(\t*)(?:var|const) \(\n.*?(?:\n\1\)|\Z)"  # its lines declare, and do not assign
STORE = r"\n\t+(?!_ )((\w+)[\w.]*)(?:\[.*\])? [-+*/]?= .*"  # limit = 0  shop.Rates["a"] += 1
ONLY_READS = r":= (?!.*func).*|\bif (?!.*(:=|func)).*"  # a value or a condition, which declares nothing
ENDS_THE_RUN = r"(?<!\bos\.)\bExit\b.*"  # `go test` guards against os.Exit(0), and not against syscall's
# What may put back the environment or the directory, besides a second call: also `defer restore()`, `t.Cleanup(reset)`.
PUTS_BACK = r"Unsetenv|Clearenv|t\.Setenv|defer (?!func|cancel)\w+\(|Cleanup\(\w+\)"
ENDS_LATER = ("defer ", "Cleanup(", "return ")  # with one of these, a value that was saved may be put back elsewhere
SETS_AGAIN = ("defer ", "Cleanup(", "Getenv", "LookupEnv", "Getwd")  # with one of these, a second call puts it back
OUTPUTS = ("os.Stdout", "os.Stderr")  # a test that checks what is printed sets them itself

Leak = tuple[str, str]  # the line, and what it assigns to, if anything


def leaks_in(text: str, code: str) -> list[Leak]:
    """`code` is the text without its comments and strings."""
    code = re.sub(GROUP, lambda group: group[0].replace(" = ", " := "), code)
    found = [(line, "") for line in re.findall(ENDS_THE_RUN, code)] if '"syscall"' in text or "/unix" in text else []
    functions = {function.partition("(")[0]: function for function in code.split("\nfunc ")[1:]}
    for name, function in functions.items():
        if name not in ("", "init", "TestMain") and not name.startswith("Benchmark"):  # a method has no name here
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
        place, variable = store.groups()
        is_saved = function.find(place) < store.start(1) and any(word in function for word in ENDS_LATER)
        if is_saved or place in OUTPUTS or any(place + sign in function[store.end() :] for sign in (" = ", " -= ")):
            continue
        declaring = re.sub(ONLY_READS, "", function[: store.start()])
        if variable not in re.findall(r"\b\w+\b(?!\.)", declaring):  # as a local one is
            yield store[0], place
