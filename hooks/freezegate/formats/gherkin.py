"""A Gherkin feature file in English, as its headings and the lines under each."""

from __future__ import annotations

from freezegate.hints import NamedTuple

SCENARIOS = ("Scenario", "Scenario Outline", "Scenario Template", "Example")
EXAMPLES = ("Examples", "Scenarios")
HEADINGS = ("Feature", "Rule", "Background", *EXAMPLES, *SCENARIOS)
STEPS = ("Given", "When", "Then", "And", "But", "*")
FENCES = ('"""', "```")
# The kinds of line. A doc string is QUOTED, between two of FENCE. OTHER is prose, a comment or a blank.
STEP, ROW, FENCE, QUOTED, OTHER = "step", "row", "fence", "quoted", "other"


class Line(NamedTuple):
    kind: str
    text: str  # stripped; in a doc string, only of the fence's indentation


class Block(NamedTuple):
    keyword: str
    title: str
    tags: str  # the lines above its heading
    lines: list[Line]


def blocks(lines: list[str]) -> list[Block]:
    """The first has no keyword, and holds what comes before any heading."""
    found = [Block("", "", "", [])]
    tags, fence, indent = "", "", 0
    for written in lines:
        line, below = written.strip(), found[-1].lines
        keyword, colon, title = line.partition(":")
        if fence:
            is_the_end = line.startswith(fence)
            below.append(Line(FENCE if is_the_end else QUOTED, written[:indent].lstrip() + written[indent:]))
            fence = "" if is_the_end else fence
        elif line.startswith(FENCES):
            below.append(Line(FENCE, line))
            fence, indent = line[:3], written.index(line)
        elif line.startswith("@"):
            tags += line + "\n"
        elif colon and keyword in HEADINGS:
            found.append(Block(keyword, title.strip(), tags, []))
            tags = ""
        elif line.startswith("|"):
            below.append(Line(ROW, line))
        else:
            below.append(Line(STEP if line.partition(" ")[0] in STEPS else OTHER, line))
    return found
