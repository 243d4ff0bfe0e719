"""What a reviewer reads before signing."""

from __future__ import annotations

import difflib
from collections.abc import Iterator

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.cli.output.text import BOLD, GREEN, RED, paint
from freezegate.errors import Invalid
from freezegate.text import decoded, printable

MOST_LINES = 400


def review(change: Change, findings: list[Finding]) -> Iterator[str]:
    """The findings, file by file, each file followed by its diff."""
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        by_path.setdefault(finding.path, []).append(finding)
    for path, group in by_path.items():
        for finding in group:
            yield f"{paint(finding.check, BOLD)}  {printable(finding.subject)}"
            yield f"  {printable(finding.message)}"
            yield from (f"    {printable(line)}" for line in finding.details)
        if path in change.paths:
            diff = list(difflib.unified_diff(_lines(change.base, path), _lines(change.head, path), lineterm=""))[2:]
            for line in diff[:MOST_LINES] or [f"{change.base.state(path)} -> {change.head.state(path)}"]:
                colour = {"+": GREEN, "-": RED}.get(line[:1])
                shown = printable(line.expandtabs())
                yield f"    {paint(shown, colour) if colour else shown}"
            if len(diff) > MOST_LINES:
                yield f"    ... and {len(diff) - MOST_LINES:,} more lines; read them with git diff before you sign"
        yield ""


def _lines(snapshot: Snapshot, path: str) -> list[str]:
    try:
        data = snapshot.tree.read(path, limits.SOURCE) or b""
    except Invalid as error:
        return [f"({error}) {snapshot.state(path)}"]
    return [f"(binary) {snapshot.state(path)}"] if b"\0" in data else decoded(data).replace("\r\n", "\n").split("\n")
