"""A file's doctests as one entry for each example: its source, its flags and its output."""

from __future__ import annotations

import ast
import doctest
import re
from collections.abc import Iterator

from freezegate.languages.python.source import Def, Source
from freezegate.text import raw
from freezegate.weakening.data.entries import Entry

FLAGS = "# doctest flags:"
STRING = r""""[^"\n]*"|'[^'\n]*'"""
ENDS_THE_TEST = r"\b(?:skip|importorskip|xfail|exit|SkipTest)\b"  # the examples after such a one may never run


def entries(text: str, path: str) -> list[Entry]:
    """Raises Invalid or ValueError for a file that cannot be parsed."""
    texts = _docstrings(Source(raw(text), path).whole(), "") if path.endswith(".py") else [("", text)]
    found = []
    for name, docstring in texts:
        stop: list[str] = []
        # The parser refuses the flags that pytest adds, so all flags are hidden from it and read as text.
        for example in doctest.DocTestParser().get_examples(re.sub(r"#\s*doctest:", FLAGS, docstring)):
            source = f">>> {_normal(example.source)}"
            flags = " ".join(re.findall(FLAGS + "(.*)", example.source)).replace(",", " ").split()
            found.append(Entry(name, (*stop, *source.split("\n"), *sorted(flags), *example.want.splitlines())))
            if re.search(ENDS_THE_TEST, re.sub(STRING, "", source)):
                stop = [source]
    return found


def _docstrings(node: ast.AST, name: str) -> Iterator[tuple[str, str]]:
    """Those that doctest finds: of the module, its classes and their functions, and the strings in `__test__`."""
    if isinstance(node, ast.Module | ast.ClassDef | Def):
        yield name, ast.get_docstring(node, clean=False) or ""
    if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__test__":
        strings = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
        yield from (("__test__", text) for text in strings if isinstance(text, str))
    if not isinstance(node, Def | ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _docstrings(
                child, f"{name}.{child.name}".lstrip(".") if isinstance(child, ast.ClassDef | Def) else name
            )


def _normal(source: str) -> str:
    try:
        return ast.unparse(ast.parse(source))
    except (SyntaxError, ValueError):
        return source.rstrip()
