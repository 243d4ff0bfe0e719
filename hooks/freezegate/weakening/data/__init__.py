"""What tests read and are compared with: data, snapshots, feature files and doctests.

This module only picks the files, so that a change to the product's code alone imports none of the others.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages import is_other_code, language_of
from freezegate.languages.python.conventions import TEST_FILE
from freezegate.text import decoded, digest

_DEFINITION = rb"^[ \t]*(?:async|def|class) "
# A line that starts an example, and those up to a blank line or the quotes that close the docstring.
_EXAMPLE = rb'''>>>.*(?:\n(?![ \t]*(?:""")?$).*)*'''


def findings(change: Change) -> Iterator[Finding]:
    if rust := change.test_code.get("rust"):
        from freezegate.weakening.data import rust_docs

        yield from rust_docs.findings(change, rust)
    yield from _of_entries(change)


def _of_entries(change: Change) -> Iterator[Finding]:
    base = change.base
    unread = [path for path in change.paths if not change.head.tree.entry(path) and _is_unread(base, path)]
    data = [path for path in change.test_side if not base.layout.holds_tests(path) and not base.is_ledger_file(path)]
    doctests = [path for path in change.paths if _examples(path, base) != _examples(path, change.head)]
    if not (unread or data or doctests):
        return
    from freezegate.weakening.data import files

    kinds = {path: kind for path in data if path not in unread and (kind := files.kind_of(base, path))}
    for path in doctests:
        if path not in kinds or not base.tree.entry(path) or ">>>" in files.content(base, path):
            kinds[path] = files.DOCTESTS
    if not unread and not any(base.tree.entry(path) or files.is_a_switch(change, path) for path in kinds):
        return
    from freezegate.weakening.data import rule

    for finding in rule.findings(change, kinds, unread):
        if finding.path in doctests and finding.path not in data:
            finding = finding._replace(value=partial(_value, finding.path))
        yield finding


def _is_unread(snapshot: Snapshot, path: str) -> bool:
    """Also a file that is named as tests are, in which a reader finds neither tests nor mere helpers."""
    if not is_other_code(path) or not snapshot.layout.holds_tests(path):
        return snapshot.layout.looks_like_tests(path)
    try:
        unit = snapshot.reader(language_of(path)).unit(path)
    except Invalid:  # which has a finding of its own
        return False
    if unit.tests:
        return False
    only_defines = bool(unit.top.parts or unit.inner) and not unit.top.acting
    return (bool(re.search(TEST_FILE, path)) and not only_defines) or snapshot.side(language_of(path)).is_a_script(path)


def _value(path: str, snapshot: Snapshot) -> str:
    """So that the approval of an example outlives edits of the code around it."""
    return digest(*map(decoded, _examples(path, snapshot)))


def _examples(path: str, snapshot: Snapshot) -> list[bytes]:
    """For each definition with doctests, its text up to the last of them. This spares parsing most files."""
    if not snapshot.layout.has_doctests(path):
        return []
    try:
        data = (snapshot.tree.read(path, limits.SOURCE) or b"").replace(b"\r\n", b"\n")
    except Invalid:
        return [snapshot.state(path).encode()]
    if b">>>" not in data:
        return []
    if not path.endswith(".py"):
        return [data]
    start, ends = 0, {}
    for match in re.finditer(b"(?m)(%s)|%s" % (_DEFINITION, _EXAMPLE), data):
        if match[1]:
            start = match.start()
        else:
            ends[start] = match.end()
    return [data[start:end] for start, end in ends.items()]
