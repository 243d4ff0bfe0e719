"""What calling an outside function does, as far as its name tells."""

from __future__ import annotations

from functools import cache

from freezegate.languages import model

PURE = {
    *("abs", "all", "any", "bool", "bytes", "callable", "chr", "dict", "dir", "enumerate", "float", "frozenset"),
    *("getattr", "hasattr", "hash", "id", "int", "isinstance", "issubclass", "len", "list", "max", "min", "ord"),
    *("range", "repr", "reversed", "round", "set", "sorted", "str", "sum", "tuple", "type", "zip"),
    *("itertools.product", "itertools.chain", "logging.getLogger", "os.path.join", "pytest.param", "textwrap.dedent"),
    *("re.escape", "re.search", "re.match", "re.compile"),
    *("__missing__", "__import__", model.NEAR, model.PLAIN_BLOCK, model.RECORD, model.VALUES, model.PAIRS),
}
# These are the last part of a name.
PATCHING = {
    *("setattr", "setenv", "setitem", "delattr", "delenv", "delitem", "patch", "exec", "eval", "globals"),
    *("exit", "_exit", "chdir", "reload", "add_marker", "addmarker", "applymarker"),
}
TAKING = {"pop", "popleft", "popitem", "next", "setdefault"}
ALTERING = {
    *("add", "append", "appendleft", "clear", "create", "delete", "discard", "extend", "insert", "push", "put"),
    *("remove", "reverse", "save", "sort", "start", "update"),
    *("__setitem__", "__delitem__", "__setattr__", "__ior__", "__iadd__"),
}
# Alone, or as the first word: set_rate, disable_checks.
SETTING = {"set", "reset", "enable", "disable", "register", "unregister", "configure", "override"}


@cache
def nature(name: str) -> str:
    """One of the model's; empty if the name tells nothing."""
    if name in PURE or name.startswith("pytest.mark."):
        return model.PURE
    if name in ("map", "filter"):
        return model.COUNTS_OUT
    if name in ("print", "pprint.pprint"):
        return model.PRINTS
    if name.startswith(("monkeypatch.", "unittest.mock.patch", "mocker.patch")):
        return model.PATCHES
    return _by_its_last_part(name.rpartition(".")[2])


def _by_its_last_part(word: str) -> str:
    if word.lstrip("_").startswith("assert") or word.endswith("match_lines") or word == "deprecated_call":
        return model.ASSERTS
    if not word.isidentifier():
        return ""
    if "_raises" in f"_{word}" or "_warns" in f"_{word}":
        return model.ASSERTS
    if word in PATCHING:
        return model.PATCHES
    if word.removeprefix("_")[:1].isupper() and not word.isupper():  # Cart
        return model.MAKES
    if word == "iter":
        return model.COUNTS_OUT
    if word in TAKING:
        return model.TAKES
    if word in ALTERING or word.startswith("write") or word.partition("_")[0] in SETTING:
        return model.ALTERS
    return ""
