"""The ways to spell a string. The three that format one give the same list of pieces."""

from __future__ import annotations

import ast
import re

Piece = str | tuple[ast.expr, str]  # plain text, or a value and how it is written: "s:", "r:" or ":>8"
PERCENT = r"(?s)(%.?)"  # %s


def pieces(node: ast.expr) -> list[Piece] | None:
    """None if the node formats no written template, or in a way that has no twin."""
    if isinstance(node, ast.JoinedStr):
        return _of_f_string(node)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and (template := _text(node.left)):
        return _of_percent(template, node.right.elts if isinstance(node.right, ast.Tuple) else [node.right])
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "format":
        template = _text(node.func.value)
        return _of_format(template, node) if template else None
    return None


def constant(node: ast.Call) -> str | bytes | None:
    """What `str("a")` or `"a".encode()` comes to."""
    match node:
        case ast.Call(ast.Name("str"), [ast.Constant(str(text))], []):
            return text
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "encode"), [] | [ast.Constant("utf-8" | "utf8")], []):
            return text.encode(errors="surrogatepass")
    return None


def _text(node: ast.expr) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _how(conversion: str | None, form: str) -> str:
    """`{a}` is `{a!s}`, but `{a:.2}` rounds what `{a!s:.2}` cuts."""
    return f"{conversion or ('' if form else 's')}:{form}"


def _of_f_string(node: ast.JoinedStr) -> list[Piece]:
    found: list[Piece] = []
    for part in node.values:
        if not isinstance(part, ast.FormattedValue):
            found.append(_text(part))
            continue
        inner = _of_f_string(part.format_spec) if isinstance(part.format_spec, ast.JoinedStr) else []
        form = "".join(one if isinstance(one, str) else "{}" for one in inner)
        found.append((part.value, _how(chr(part.conversion) if part.conversion > 0 else None, form)))
        found += ((one[0], "width") for one in inner if not isinstance(one, str))
    return found


def _of_percent(template: str, given: list[ast.expr]) -> list[Piece] | None:
    found: list[Piece] = []
    waiting = given[::-1]
    for piece in re.split(PERCENT, template):
        if piece in ("%s", "%r") and waiting and not isinstance(waiting[-1], ast.Starred):
            found.append((waiting.pop(), piece[1] + ":"))
        elif piece.startswith("%") and piece != "%%":
            return None
        else:
            found.append("%" if piece == "%%" else piece)
    return None if waiting else found


def _of_format(template: str, call: ast.Call) -> list[Piece] | None:
    from string import Formatter  # it compiles a pattern as it is loaded

    given = {str(number): one for number, one in enumerate(call.args)} | {one.arg: one.value for one in call.keywords}
    try:
        fields = list(Formatter().parse(template))
    except ValueError:
        return None
    found: list[Piece] = []
    used: set[str] = set()
    for text, field, form, conversion in fields:
        found.append(text)
        if field is not None:
            name = field or str(len(used))
            if name not in given or isinstance(given[name], ast.Starred) or "{" in (form or ""):
                return None
            used.add(name)
            found.append((given[name], _how(conversion, form or "")))
    return found if len(used) == len(given) else None
