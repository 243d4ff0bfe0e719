"""Finding a reported case in the ledger and the baseline."""

from __future__ import annotations

import re
from functools import cached_property

from freezegate.formats.junit import Case
from freezegate.ledger import baseline, names
from freezegate.ledger.outline import Row


def function_name(case: Case) -> str:
    """Without pytest's parameters, xdist's `@group` or Go's subtest."""
    name = case.name
    if name.isidentifier():
        return name
    match = re.fullmatch(r"(?s)(\w+)(?:\[.*\])?(?:@[^\]\s]+)?|(Test\w*)/.*", name)
    return (match[1] or match[2]) if match else names.without_parameters(name)


def listed_name(case: Case) -> str:
    """The name that covers the case and its siblings."""
    return case._replace(name=function_name(case)).id


class Listing:
    def __init__(self, rows: dict[str, Row], lines: set[str]) -> None:
        self.rows = rows
        self._listed = lines.union(rows)
        plain = (names.without_parameters(name) if name[-1:] == "]" else name for name in self._listed)
        self._homes = {name.rpartition("::")[0] for name in plain}  # a file, with any classes
        self._by_classname: dict[str, list[str]] = {}
        for home in self._homes:
            for classname in {home, _classname(home)}:
                self._by_classname.setdefault(classname, []).append(home)

    def names_of(self, case: Case) -> list[str]:
        """The rows and lines that cover the case."""
        homes = self._by_classname.get(case.classname) or self._below_the_top.get(case.classname, [])
        spellings = {case.name, function_name(case), baseline.line_for(case.name), case.name.rpartition("]@")[0] + "]"}
        candidates = [f"{home}::{name}" for home in homes for name in spellings]
        return [name for name in (*candidates, *spellings) if name in self._listed]

    def has(self, case: Case) -> bool:
        for home in self._by_classname.get(case.classname, ()):
            if f"{home}::{case.name}" in self._listed:
                return True
        return bool(self.names_of(case))

    def rows_of(self, case: Case) -> list[Row]:
        homes = self._by_classname.get(case.classname)
        if homes and self._are_plain and case.name.isidentifier():
            spellings = [f"{home}::{case.name}" for home in homes]
        else:
            spellings = self.names_of(case)
        return [self.rows[name] for name in spellings if name in self.rows]

    @cached_property
    def _are_plain(self) -> bool:
        """Whether every row is a node id without parameters, so that no other spelling need be tried."""
        return all(".py::" in name and name[-1] != "]" for name in self.rows)

    @cached_property
    def _below_the_top(self) -> dict[str, list[str]]:
        """pytest names tests from its rootdir, which may be a folder of the repository."""
        found: dict[str, list[str]] = {}
        for home in filter(names.is_python, self._homes):
            rest = home
            while "/" in names.file_of(rest):
                rest = rest.partition("/")[2]
                found.setdefault(_classname(rest), []).append(home)
        return found


def _classname(home: str) -> str:
    return names.junit_form(home + "::").removesuffix("::")
