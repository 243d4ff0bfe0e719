"""Whether a change can have lost an example in Rust's doc comments, told without the parser."""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.rust.crates import crates_of
from freezegate.languages.rust.examples import Example, examples_in


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    if any(_examples(change.base, path) - _examples(change.head, path) for path in paths):
        from freezegate.weakening import rust_examples

        yield from rust_examples.findings(change, paths)


def _examples(side: Snapshot, path: str) -> set[Example]:
    try:
        return set(examples_in(crates_of(side.layout).text(path)))
    except Invalid:
        return set()
