"""A Gherkin feature file as one entry for each run of a scenario: its tags, its background and its steps."""

from __future__ import annotations

import re
from collections.abc import Iterator

from freezegate.formats import gherkin
from freezegate.formats.gherkin import Block
from freezegate.weakening.data.entries import Entry

OTHER_LANGUAGE = r"#\s*language\s*:(?!\s*en$)"
OVERRIDDEN = "(a later scenario has this title, and runs in its place)"


def entries(text: str) -> list[Entry]:
    """Raises ValueError for a file that is not in English, or that has no heading."""
    blocks = gherkin.blocks(text.split("\n"))
    comments = (line for block in blocks for kind, line in block.lines if kind == gherkin.OTHER)
    if len(blocks) == 1 or any(re.match(OTHER_LANGUAGE, line) for line in comments):
        raise ValueError("not a feature in English")
    feature: list[str] = []  # the tags and the background that every scenario gets
    shared = feature  # with those of the current rule
    scenarios: list[tuple[Block, list[str], list[Block]]] = []
    for block in blocks:
        if block.keyword == "Rule":
            shared = [*feature, *_tags(block), *_lines(block)]
        elif block.keyword in gherkin.EXAMPLES and scenarios:
            scenarios[-1][2].append(block)
        elif block.keyword in gherkin.SCENARIOS:
            scenarios.append((block, shared, []))
        else:
            shared += _tags(block) + _lines(block)
    last = {scenario.title: scenario for scenario, _, _ in scenarios}
    found = []
    for scenario, before, examples in scenarios:
        hidden = [] if last[scenario.title] is scenario else [OVERRIDDEN]
        lines = [*hidden, *before, *_tags(scenario), *_lines(scenario)]
        runs = [run for table in examples for run in _runs(lines, table)] if examples else [lines]
        found += [Entry(scenario.title, tuple(run)) for run in runs]
    return found


def _runs(lines: list[str], table: Block) -> Iterator[list[str]]:
    """The scenario with each row's values in place, and then the values that it does not name."""
    rows = [_cells(line) for line in _lines(table)]
    text = "\n".join(_tags(table) + lines)
    for row in rows[1:]:
        filled, unnamed = text, []
        for column, cell in zip(rows[0], row, strict=False):
            filled = filled.replace(f"<{column}>", cell)
            if f"<{column}>" not in text:
                unnamed.append(f"{column} = {cell}")
        yield filled.split("\n") + sorted(unnamed)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|"))]


def _tags(block: Block) -> list[str]:
    return sorted(re.sub(r" #.*", "", block.tags).split())


def _lines(block: Block) -> list[str]:
    """Comments, blank lines and the prose before the first step are left out."""
    lines = []
    for kind, line in block.lines:
        if kind == gherkin.ROW:
            lines.append("|" + "|".join(_cells(line)))
        elif kind != gherkin.OTHER or (lines and line and not line.startswith("#")):
            lines.append(line)
    return lines
