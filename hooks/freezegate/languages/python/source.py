"""Parsing a Python file at the cost of its outline.

Each function is cut out as text and left as a one-line stub, so that `ast` sees only imports, classes, decorators
and constants. A body is parsed when someone asks for it, which for a change means only when its text differs.
"""

from __future__ import annotations

import ast
import contextlib
import re
import sys
import warnings
from collections.abc import Callable
from functools import lru_cache

from freezegate.errors import Invalid
from freezegate.languages.python.prose import PROSE
from freezegate.languages.python.spelling import as_read

Def = ast.FunctionDef | ast.AsyncFunctionDef
BLOCK = "describe_"  # pytest-describe's blocks hold tests as classes do, so they stay in the outline

# A function ends at the first line, outside a string, that is not deeper, blank, a comment or a closing bracket.
_FUNCTION = (
    rf"\n([ \t]*)(?:async[ \t]+)?def[ \t]+(?!{BLOCK})([^\s(\[\\]+)[^\n\"'#\\]*"
    rf"(?:(?:\n(?=\1[ \t]|[ \t]*[\n#)\]}}])|{PROSE})[^\n\"'#\\]*)*"
)
_PIECE = rf"(?s){_FUNCTION}|{PROSE}"


def is_python(text: str) -> bool:
    try:
        _scan(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _scan(text: str) -> None:
    """A symbol table needs a full parse, but builds none of the objects that take most of `ast`'s time."""
    import symtable

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        symtable.symtable(text, "", "exec")


@lru_cache(maxsize=16)
def _decoded(source: Source) -> str:
    try:
        return as_read(source.read())
    except (SyntaxError, ValueError, LookupError) as error:
        raise Invalid(f"{source.path}: cannot be decoded ({error}); save it as UTF-8") from None


@lru_cache(maxsize=16)
def _split(text: str) -> list[str]:
    return text.split("\n")


class Source:
    def __init__(self, read: Callable[[], bytes], path: str) -> None:
        """A large change has many, so only the last few keep their whole text: `read` gives it again."""
        self.read = read
        self.path = path
        self._bodies: dict[int, str] = {}  # by the line of the `def`
        self._outlined = self.text if "\f" in self.text else self._cut()

    @property
    def text(self) -> str:
        return _decoded(self)

    def outline(self) -> list[ast.stmt]:
        try:
            return self.parse(self._outlined).body
        except Invalid:  # a line inside brackets that is indented less than its function ends the cut too soon
            self._bodies, self._outlined = {}, self.text
            return self.whole().body

    def whole(self) -> ast.Module:
        return self.parse(self.text)

    @property
    def lines(self) -> list[str]:
        """Those of the outline, which keeps the file's numbering."""
        return _split(self._outlined)

    def lines_of(self, node: ast.expr) -> str:
        return "\n".join(self.lines[node.lineno - 1 : node.end_lineno]) + "\n"

    def text_of(self, stub: Def) -> str:
        """A function's source from `def` on."""
        if stub.lineno not in self._bodies:  # it was not cut, though one inside it may have been
            self._bodies[stub.lineno] = "\n".join(_split(self.text)[stub.lineno - 1 : stub.end_lineno])
        del stub.body, stub.args  # a large change has many, and the text is far smaller
        return self._bodies[stub.lineno]

    def check(self, stub: Def) -> None:
        """Raises Invalid unless the function parses."""
        if not is_python(self._alone(stub)):
            self.node_of(stub)

    def node_of(self, stub: Def) -> Def:
        """A function with its body."""
        try:
            found = self.parse(self._alone(stub)).body
        except Invalid:  # the whole file gives the error its line
            found = [n for n in ast.walk(self.whole()) if isinstance(n, Def) and n.lineno == stub.lineno]
        if len(found) == 1 and isinstance(found[0], ast.If):
            found = found[0].body
        if len(found) != 1 or not isinstance(found[0], Def):
            raise Invalid(f"{self.path}:{stub.lineno}: cannot tell where {stub.name} ends; simplify its f-strings")
        found[0].decorator_list = stub.decorator_list
        return found[0]

    def _alone(self, stub: Def) -> str:
        """Its text as a program. A method keeps its indentation, under an `if`."""
        text = self._bodies[stub.lineno]
        return f"if 1:\n{text}" if stub.col_offset else text

    def _cut(self) -> str:
        text = "\n" + self.text + "\n"
        kept, position, line = [], 0, 0
        for piece in re.finditer(_PIECE, text):
            if piece.lastindex:
                start, end = piece.span()
                line += text.count("\n", position, start + 1)
                breaks = text.count("\n", start + 1, end)
                self._bodies[line] = sys.intern(text[start + 1 : end].rstrip())  # most are the same on both sides
                kept += [text[position:start], f"\n{piece[1]}def {piece[2]}():pass", "\n" * breaks]
                position, line = end, line + breaks
        return "".join([*kept, text[position:]])[1:]

    def parse(self, text: str) -> ast.Module:
        try:
            if sys.version_info < (3, 11) and len(text) > 20_000:  # there `ast` crashes on a very deep expression
                with contextlib.suppress(SyntaxError):
                    _scan(text)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            line = getattr(error, "lineno", None) or 1
            cause = getattr(error, "msg", None) or str(error) or "nested too deeply"
            raise Invalid(f"{self.path}:{line}: Python {sys.version.split()[0]} cannot parse it ({cause})") from None
