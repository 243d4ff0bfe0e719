"""Which environment variables can reach a test."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache

from freezegate.change.snapshot import Snapshot
from freezegate.languages import BY_ENDING
from freezegate.text import raw
from freezegate.weakening.harness import runners
from freezegate.weakening.harness.commands.reading import READ_BY_RUNNERS, Reading
from freezegate.weakening.harness.files import TOP, joined
from freezegate.weakening.harness.terms import Terms, exact

# Variables that are read into a run's words, or that are the shell's own.
ACCOUNTED_FOR = ("PYTEST_ADDOPTS", "PYTHONWARNINGS", "COVERAGE_RCFILE", "TOXENV", "TOX_ENV", "TERM", "0", "BASH_SOURCE")
HARMLESS_WORDS = ("COLOR", "COLUMNS", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "COVERAGE_", "VERSION")
STAND_INS = ("pytest", "python", "python3")


def differences(base: Snapshot, old: Reading, new: Reading) -> tuple[Terms, Terms]:
    """For each run, the variables that matter and that the other has not."""
    names = mattering(base, {name for name, _ in old.variables.items() ^ new.variables.items()})
    return _terms(old, names), _terms(new, names)


def mattering(side: Snapshot, variables: Iterable[str]) -> set[str]:
    """Those that a runner reads, or that the project's code names."""
    names = {name for name in variables if not _is_harmless(name)}
    read = set(filter(_is_read_by_runners, names))
    spellings = {name: (f'"{name}"', f"'{name}'", f"process.env.{name}") for name in names - read if name.isupper()}
    return read | code_of(side).naming(spellings)


class Code:
    """Which words a tree's code holds. A search reads all of it, so each word is sought once."""

    def __init__(self, side: Snapshot) -> None:
        self._tree = side.tree
        self._holds: dict[str, bool] = {}

    def naming(self, spellings: Mapping[str, tuple[str, ...]]) -> set[str]:
        """The names that it holds in any of their spellings."""
        if unknown := {word for words in spellings.values() for word in words} - self._holds.keys():
            paths = self._tree.search(unknown, [f"*.{ending}" for ending in BY_ENDING])
            texts = [self._tree.read(path) or b"" for path in paths if path != "noxfile.py"]
            self._holds |= {word: any(raw(word) in text for text in texts) for word in unknown}
        return {name for name, words in spellings.items() if any(self._holds[word] for word in words)}


code_of = lru_cache(maxsize=4)(Code)


def _is_harmless(name: str) -> bool:
    return name in ACCOUNTED_FOR or ("SKIP" not in name and any(word in name for word in HARMLESS_WORDS))


def _is_read_by_runners(name: str) -> bool:
    is_for_python = name.startswith(READ_BY_RUNNERS) or "SNAPSHOT" in name or name in ("SKIP", "PATH")
    return is_for_python or runners.part_that_counts(name, "") is not None


def _terms(reading: Reading, names: set[str]) -> Terms:
    values = {name: _part_that_counts(reading, name) for name in names & reading.variables.keys()}
    return exact(*(f"`{name}={value}`" for name, value in values.items() if value))


def _part_that_counts(reading: Reading, name: str) -> str:
    value = reading.variables[name]
    if name == "PYTHONPATH":
        roots = (root.removeprefix(TOP).strip("./") for root in value.split(":"))
        return ":".join(root for root in roots if root not in ("", "src"))
    if name == "PATH":
        places = (joined(reading.run.folder, f"{root}/{one}") for root in value.split(":") for one in STAND_INS)
        return ":".join(filter(reading.files.is_file, places))
    part = runners.part_that_counts(name, value)
    return value if part is None else part
