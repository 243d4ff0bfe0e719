"""A file's doctests as one entry for each example: what sets its names, its source, its flags and its output."""

from __future__ import annotations

import ast
import doctest
import re
from collections.abc import Iterator
from contextlib import suppress

from freezegate.languages.python.source import Def, Source
from freezegate.text import raw
from freezegate.weakening.data.entries import Entry

FLAGS = "# doctest flags:"
STRING = r""""[^"\n]*"|'[^'\n]*'"""
ENDS_THE_TEST = r"\b(?:skip|importorskip|xfail|exit|SkipTest)\b"  # the examples after such a one may never run


def entries(text: str, path: str) -> list[Entry]:
    """Raises Invalid or ValueError for a file that cannot be parsed."""
    texts = _docstrings(Source(lambda: raw(text), path).whole(), "") if path.endswith(".py") else [("", text)]
    found = []
    for name, docstring in texts:
        stop: list[str] = []
        binders: dict[str, str] = {}  # for each name, the last example that set it or a part of it
        # The parser refuses the flags that pytest adds, so all flags are hidden from it and read as text.
        for example in doctest.DocTestParser().get_examples(re.sub(r"#\s*doctest:", FLAGS, docstring)):
            source = f">>> {_normal(example.source)}"
            flags = " ".join(re.findall(FLAGS + "(.*)", example.source)).replace(",", " ").split()
            used, bound = _names(example.source)
            set_up = sorted({binders[one] for one in used if one in binders})
            found.append(Entry(name, (*stop, *set_up, *source.split("\n"), *sorted(flags), *example.want.splitlines())))
            binders |= dict.fromkeys(bound, source)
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
            if isinstance(child, ast.ClassDef | Def):
                yield from _docstrings(child, f"{name}.{child.name}".lstrip("."))
            else:
                yield from _docstrings(child, name)


def _names(source: str) -> tuple[set[str], set[str]]:
    """Those that an example reads, and those that it assigns, defines or imports."""
    used, bound = set(), set()
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                used.add(node.id)
            elif isinstance(getattr(node, "ctx", None), ast.Store):
                bound.add(re.split(r"\W", ast.unparse(node))[0])  # a.b[0] = 1
            elif isinstance(node, ast.ClassDef | Def):
                bound.add(node.name)
            elif isinstance(node, ast.alias):
                bound.add(node.asname or node.name)
    return used, bound


def _normal(source: str) -> str:
    try:
        return ast.unparse(ast.parse(source))
    except (SyntaxError, ValueError):
        return source.rstrip()
