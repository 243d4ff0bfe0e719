"""From a reported case to its test's id, where one test of the tree fits; else to the reported name."""

from __future__ import annotations

from functools import cache

from freezegate.change.snapshot import Snapshot
from freezegate.formats.junit import Case
from freezegate.gate.listing import function_name, listed_name
from freezegate.gate.reported import Reported
from freezegate.ledger import names


class Ids:
    def __init__(self, side: Snapshot) -> None:
        """A report names files from pytest's rootdir, which may be any folder above them."""
        self._files: dict[str, list[str]] = {}
        self._reported = Reported(side)
        self._holds_tests = cache(side.layout.holds_tests)
        for path in filter(names.is_python, side.tree.files()):
            words = path.removesuffix(".py").split("/")
            for start in range(len(words)):
                self._files.setdefault(".".join(words[start:]), []).append(path)

    def of(self, case: Case) -> str:
        """For an error of a whole file, its path."""
        words = (case.classname if case.is_test else case.name).split(".")
        for end in range(len(words), 0, -1):
            if path := self._file(".".join(words[:end])):
                return "::".join([path, *words[end:], function_name(case)]) if case.is_test else path
        found = self._reported.ids_of(case) if case.is_test else []
        return found[0] if len(found) == 1 else listed_name(case)

    def _file(self, dotted: str) -> str | None:
        paths = list(filter(self._holds_tests, self._files.get(dotted, [])))
        exact = [path for path in paths if path.removesuffix(".py").replace("/", ".") == dotted]
        return (exact or paths)[0] if exact or len(paths) == 1 else None
