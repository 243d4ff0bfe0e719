"""The lines by which a function ends the run, or leaves something changed for the tests after it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from freezegate.text import words

GROUP = r"(?s)\n(\t*)(?:var|const) \(\n.*?(?:\n\1\)|\Z)"  # its lines declare, and do not assign
STORE = r"\n\t+(?!_ )((\w+)[\w.]*)(?:\[.*\])? [-+*/]?= .*"  # limit = 0  shop.Rates["a"] += 1
ENDS_THE_RUN = r"(?<!\bos\.)\bExit\b.*"  # `go test` guards against os.Exit(0), and not against syscall's
PUTS_BACK = ("Unsetenv", "Clearenv", "Getenv", "LookupEnv", "defer ", "Cleanup(")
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
    """The environment, or a variable that is not the function's own, if it has neither saved it nor put it back."""
    if "os.Setenv(" in function and not any(word in function for word in PUTS_BACK):
        yield "os.Setenv", ""
    for store in re.finditer(STORE, function):
        place, variable = store.groups()
        is_saved = function.find(place) < store.start(1)
        if is_saved or place in OUTPUTS or any(place + sign in function[store.end() :] for sign in (" = ", " -= ")):
            continue
        if variable not in re.findall(r"\b\w+\b(?!\.)", function[: store.start()]):  # as a local one is declared
            yield store[0], place
