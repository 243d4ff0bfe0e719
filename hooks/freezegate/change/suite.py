"""Every test in a tree. The cost follows the repository, so each file's answer is cached by its id."""

from __future__ import annotations

from typing import NamedTuple

from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.progress import progress


class Suite(NamedTuple):
    ids: list[str]
    unreadable: dict[str, str]  # path: why


def discover(snapshot: Snapshot) -> Suite:
    files = [(path, entry.oid) for path, entry in snapshot.tree.files().items() if snapshot.layout.holds_tests(path)]
    cache, options = snapshot.tree.repo.cache, snapshot.layout.settings_for("").options
    key = f"suite {type(snapshot.tree).__name__} {options['python_classes']} {options['python_functions']}"
    known: dict[tuple[str, str], list[str] | str] = cache.load(key) or {}
    answers = {file: known[file] if file in known else _read(snapshot, file[0]) for file in progress(files, "tests")}
    if answers.keys() != known.keys():
        cache.store(key, answers)
    return Suite(
        [f"{path}{name}" for (path, _), answer in answers.items() if isinstance(answer, list) for name in answer],
        {path: answer for (path, _), answer in answers.items() if isinstance(answer, str)},
    )


def _read(snapshot: Snapshot, path: str) -> list[str] | str:
    try:
        return [test_id.removeprefix(path) for test_id in snapshot.collect(path)]
    except Invalid as error:
        return str(error)
    finally:
        snapshot.forget(path)
