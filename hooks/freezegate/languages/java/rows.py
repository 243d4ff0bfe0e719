"""The rows of a parameterized test."""

from __future__ import annotations

import re
from contextlib import suppress

from freezegate.languages.java import library, types
from freezegate.languages.java.marks import Mark
from freezegate.languages.java.outline import METHOD, Member
from freezegate.languages.java.statements import JavaLowering
from freezegate.languages.model import NOTHING, Node, operator
from freezegate.languages.syntax.nodes import constant, invoke
from freezegate.languages.syntax.trees import text

PROVIDER = library.PARAMS + "provider."
BLANK_ROWS = {"NullSource": [NOTHING], "EmptySource": [constant("")], "NullAndEmptySource": [NOTHING, constant("")]}


def is_a_source(mark: Mark) -> bool:
    return mark.name.startswith(PROVIDER)


def tables(mark: Mark, test: Member, lowering: JavaLowering) -> list[Node]:
    """What to loop over. A row of one value is that value. A source that is not understood is one unknown table."""
    keys = set(mark.arguments)
    if mark.word == "ValueSource" and len(keys) == 1:
        key = keys.pop()
        return [_table([lowering.stored(one, key.removesuffix("s")) for one in mark.values(key)])]
    if mark.word in BLANK_ROWS:
        return [_table(BLANK_ROWS[mark.word])]
    if mark.word == "CsvSource" and (rows := _of_csv(mark, test, lowering)):
        return [_table(rows)]
    if mark.word == "EnumSource" and keys == {"value", "names"}:
        kind = lowering.expression(mark.arguments["value"])
        return [_table([operator("named", kind, one) for one in lowering.all(mark.values("names"))])]
    if mark.word in ("MethodSource", "FieldSource"):
        names = lowering.all(mark.values()) or [constant(test.name)]
        return [_of_a_member(name, lowering) for name in names]
    if mark.word == "ArgumentsSource" and (provider := _provider(mark, lowering)):
        return [invoke(lowering.member(provider), Node("import", "ExtensionContext"))]
    return [operator("rows of", lowering.mark(mark), *map(constant, test.types))]


def _table(rows: list[Node]) -> Node:
    return Node("tuple", None, tuple(rows))


def _provider(mark: Mark, lowering: JavaLowering) -> Member | None:
    """The method that gives the rows, if that is all that its class has."""
    literal = mark.arguments.get("value")
    found = lowering.own_class(literal) if literal and literal.type == "class_literal" else None
    if not found or lowering.classes.line(found) != [found] or len(found.members) != 1:
        return None
    method = found.members[0]
    return method if method.name == "provideArguments" and len(method.types) == 1 else None


def _of_a_member(name: Node, lowering: JavaLowering) -> Node:
    found = lowering.named_by(name.label) if name.kind == "constant" else []
    if len(found) != 1:
        return operator("rows of", name, *map(lowering.member, found))
    return invoke(lowering.member(found[0])) if found[0].kind == METHOD else lowering.variable(found[0])


def _of_csv(mark: Mark, test: Member, lowering: JavaLowering) -> list[Node]:
    """A row with quotes, or under other options, is kept whole."""
    lines = list(lowering.all(mark.values()))
    for table in lowering.all(mark.values("textBlock")):
        if table.kind != "constant" or any(line.count("'") % 2 for line in table.label.split("\n")):
            return []
        lines += (constant(one) for one in table.label.split("\n") if one.strip() and one[0] != "#")
    others = sorted(set(mark.arguments) - {"value", "textBlock"})
    if "useHeadersInDisplayName" in others:
        return []
    options = [operator(key, lowering.expression(mark.arguments[key])) for key in others]
    rows = []
    for line in lines:
        is_plain = line.kind == "constant" and set("'\"\n").isdisjoint(line.label)
        if options or not is_plain or line.label.count(",") >= len(test.types):
            rows.append(operator("csv", line, *options, *map(constant, test.types)))
        else:
            cells = list(map(_cell, line.label.split(","), test.types))
            rows.append(cells[0] if len(cells) == 1 else _table(cells))
    return rows


def _cell(written: str, kind: str) -> Node:
    written, kind = written.strip(" \t"), types.BOXES.get(kind, kind)
    if not written or kind == types.TEXT:
        return constant(written or None)
    if kind == "boolean" and written in ("true", "false"):
        return constant(written == "true")
    if kind in types.NUMBERS and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", written):
        with suppress(ValueError):
            size = types.typed((float if kind in ("float", "double") else int)(written.lstrip("-")), kind)
            return operator("negative", size) if written[0] == "-" else size
    return operator("as", constant(written), constant(kind))


def place_of(mark: Mark) -> int:
    """That of the value which JUnit 4's `@Parameter` takes from a row."""
    written = text(mark.arguments.get("value"))
    return int(written) if written.isdecimal() else 0
