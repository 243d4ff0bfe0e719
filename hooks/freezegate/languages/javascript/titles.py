"""A test's name in its id, and in each runner's JUnit report."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from freezegate.hints import NamedTuple
from freezegate.languages.javascript import forms, projects
from freezegate.languages.javascript.survey import Registration
from freezegate.languages.syntax.trees import Syntax, children, text

OPEN = "*"
PLACEHOLDER = r"%[sdifjoOp#$]|\$[\w#]+(\.\w+)*"  # in the title of a table: %s  $row.name
PLAYWRIGHTS_JOINT = " \u203a "
LONGEST = 80  # characters of an expression that stands for a title


class Title(NamedTuple):
    written: str
    reported: str | None  # None for a function of the project's own, which may add any titles


def of_expression(node: Syntax | None) -> Title:
    if node and (value := forms.string(node)) is not None:
        value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Title(" ".join(value.split()), value)
    written = " ".join(text(node).split())
    if node and node.type == "template_string":
        pieces = (OPEN if forms.is_a_hole(one) else forms.piece(one) for one in children(node))
        return Title(written[1:-1], "".join(pieces))
    return Title(written[:LONGEST], OPEN)


def of(found: Registration) -> Title:
    written, reported = of_expression(found.title)
    if not {"each", "for"}.isdisjoint(found.words):
        reported = re.sub(PLACEHOLDER, OPEN, reported or "").replace("%%", "%")
    return Title(written, reported)


def reported(runner: str, files: Sequence[str], suites: Sequence[Title], title: str) -> Iterator[str]:
    """With no runner, as each has it. `files` is the file's path from each folder where a runner may start."""

    def joined(joint: str) -> str:
        return "".join(OPEN if one.reported is None else one.reported + joint for one in suites)

    spaced = joined(" ")
    if runner in ("", projects.JEST):
        yield f"{spaced or ' '}{title}::{spaced or ' '}{title}"
    if runner in ("", projects.VITEST):
        yield from (f"{file}::{joined(' > ')}{title}" for file in files)
    if runner in ("", projects.MOCHA):
        yield f"{spaced.removesuffix(' ')}::{title}".removeprefix("::")
        yield f"{title}::{spaced}{title}"
    if runner in ("", projects.NODE):
        yield f"test::{title}"
        yield f"test::{title}".replace('"', "&quot;")  # some versions escape it twice
    if runner in ("", projects.PLAYWRIGHT):
        yield from (f"{file}::{joined(PLAYWRIGHTS_JOINT)}{title}" for file in files)
