"""What a reviewer reads before approving: the findings in order, and the diffs behind them."""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterable, Iterator
from itertools import dropwhile, groupby

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, ERROR, WARNING, Finding
from freezegate.change.snapshot import Snapshot
from freezegate.cli.output.text import BOLD, GREEN, RED, describe, paint
from freezegate.errors import Invalid
from freezegate.git.tree import Tree
from freezegate.hints import NamedTuple
from freezegate.ledger import names
from freezegate.ledger.outline import locked_items
from freezegate.text import decoded, printable
from freezegate.weakening.levels import LOST

MOST_LINES = 400
SHORT = 500  # lines; difflib's time grows with their square, and past this it is quicker to start git


class Item(NamedTuple):
    """Something that has a diff."""

    kind: str  # file, test or row
    name: str

    @property
    def title(self) -> str:
        return f"the row of {self.name}" if self.kind == "row" else self.name


def by_seriousness(findings: Iterable[Finding]) -> list[Finding]:
    """A check that is lost comes first, and one that only changed after all else that needs approval."""

    def rank(finding: Finding) -> tuple[int, bool, bool]:
        return (ERROR, APPROVAL, WARNING).index(finding.level), finding.rule != LOST, finding.is_routine

    return sorted(findings, key=lambda finding: (rank(finding), finding.path))


def items_of(change: Change, finding: Finding) -> list[Item]:
    """What has changed of all that a finding is about. A lock's hash says nothing, so what it covers comes first."""
    sides = (change.base, change.head)
    is_of_a_row = finding.check == "ledger-ratchet" and not any(side.ledger_error for side in sides)
    rows = [side.rows[finding.subject] for side in sides if is_of_a_row and finding.subject in side.rows]
    if not rows or finding.path not in (change.base.ledger_path, change.head.ledger_path):
        return [Item("file", finding.path)] if finding.path in change.paths else []
    items = []
    for name in dict.fromkeys(name for row in rows for name in locked_items(row) or [row["name"]]):
        if name in change.paths:
            items.append(Item("file", name))
        elif names.file_of(name) in change.paths:
            is_readable = any(side.test(name) for side in sides)
            items.append(Item("test", name) if is_readable else Item("file", names.file_of(name)))
    return [item for item in (*items, Item("row", finding.subject)) if item.kind == "file" or of(change, item)]


def of(change: Change, item: Item) -> list[str]:
    base, head, name = change.base, change.head, item.name
    if item.kind == "file":
        return _diff(base.tree, head.tree, name) or [f"{base.state(name)} -> {head.state(name)}"]
    return _unified(_written(base, item), _written(head, item))


def _written(side: Snapshot, item: Item) -> list[str]:
    if item.kind == "row":
        row = side.rows.get(item.name)
        return _lines(json.dumps(row, indent=2, sort_keys=True, ensure_ascii=False)) if row else []
    test = side.test(item.name)
    return _lines(test.written) if test else []


def review(change: Change, findings: list[Finding], staged: list[str]) -> Iterator[str]:
    """For a terminal: the findings, each diff after those that it first explains, then the commit's other files."""
    shown: set[Item] = set()
    for _, run in groupby(by_seriousness(findings), key=lambda finding: finding.path):
        group = list(run)
        for finding in group:
            yield from describe(finding._replace(fix=""))
        for item in (item for finding in group for item in items_of(change, finding) if item not in shown):
            shown.add(item)
            yield f"  {printable(item.title)}:"
            yield from _shown(of(change, item))
        yield ""
    for path in staged:
        if Item("file", path) not in shown:
            yield f"{paint('staged', BOLD)}  {printable(path)}"
            if path in change.paths:
                yield "  goes into the same commit"
                yield from _shown(of(change, Item("file", path)))
            else:
                yield "  goes into the same commit, and is then as on the target"
            yield ""


def _shown(diff: list[str]) -> Iterator[str]:
    for line in diff[:MOST_LINES]:
        colour = {"+": GREEN, "-": RED}.get(line[:1])
        shown = printable(line.expandtabs())
        yield f"    {paint(shown, colour) if colour else shown}"
    if len(diff) > MOST_LINES:
        yield f"    ... and {len(diff) - MOST_LINES:,} more lines; read them with git diff before you sign"


def _unified(old: list[str], new: list[str]) -> list[str]:
    return list(difflib.unified_diff(old, new, lineterm=""))[2:]


def _diff(base: Tree, head: Tree, path: str) -> list[str]:
    old, new = _text(base, path), _text(head, path)
    if min(len(old), len(new)) <= SHORT:
        return _unified(old, new)
    ids = [entry.oid for tree in (base, head) if (entry := tree.entry(path))]
    options = ("--text", "--unified=3", "--ignore-cr-at-eol", "--no-color", "--no-ext-diff", "--no-textconv")
    lines = _lines(base.repo.run("diff", *options, *ids, "--"))
    return list(dropwhile(lambda line: not line.startswith("@@"), lines))


def _text(tree: Tree, path: str) -> list[str]:
    try:
        data = tree.read(path, limits.SOURCE) or b""
    except Invalid as error:
        return [f"({error}) {tree.state(path)}"]
    return [f"(binary) {tree.state(path)}"] if b"\0" in data else _lines(decoded(data))


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
