"""Finding a reported case in the ledger and the baseline."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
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
    def __init__(self, rows: dict[str, Row], lines: set[str], excused: Callable[[], set[str]] = set) -> None:
        """`excused` gives the tests that need neither. That is costly, so it waits for a case that is not listed."""
        self.rows = rows
        self._excused = excused
        self._listed = lines.union(rows)
        plain = (names.without_parameters(name) if name[-1:] == "]" else name for name in self._listed)
        self._homes = {name.rpartition("::")[0] for name in plain}  # a file, with any classes
        self._by_classname: dict[str, list[str]] = {}
        for home in self._homes:
            for classname in {home, *_classnames(home)}:
                self._by_classname.setdefault(classname, []).append(home)

    def names_of(self, case: Case) -> list[str]:
        """The rows and lines that cover the case."""
        spellings = {case.name, function_name(case), baseline.line_for(case.name), case.name.rpartition("]@")[0] + "]"}
        endings = {*spellings, names.DOCTESTS} if _may_be_a_doctest(case) else spellings
        found: list[str] = []
        for homes in self._homes_of(case.classname):
            if found := [name for home in homes for ending in endings if (name := f"{home}::{ending}") in self._listed]:
                break
        return found + [name for name in spellings if name in self._listed]

    def has(self, case: Case) -> bool:
        for home in self._by_classname.get(case.classname, ()):
            if f"{home}::{case.name}" in self._listed:
                return True
        return bool(self.names_of(case) or self._others.names_of(case))

    def rows_of(self, case: Case) -> list[Row]:
        spellings = [f"{home}::{case.name}" for home in self._by_classname.get(case.classname, ())]
        if not (self._are_plain and case.name.isidentifier()) or self._listed.isdisjoint(spellings):
            spellings = self.names_of(case)
        return [self.rows[name] for name in spellings if name in self.rows]

    def _homes_of(self, classname: str) -> Iterator[list[str]]:
        """Where a class may be, likeliest first."""
        yield self._by_classname.get(classname, [])
        yield self._below_the_top.get(classname, [])

    @cached_property
    def _others(self) -> Listing:
        return Listing({}, self._excused())

    @cached_property
    def _are_plain(self) -> bool:
        """Whether every row is a node id without parameters, so that no other spelling need be tried."""
        return all(".py::" in name and name[-1] != "]" and not names.is_doctests(name) for name in self.rows)

    @cached_property
    def _below_the_top(self) -> dict[str, list[str]]:
        """pytest names tests from its rootdir, which may be a folder of the repository."""
        found: dict[str, list[str]] = {}
        for home in self._homes:
            if not names.is_python(home) and names.doctests_of(home) not in self._listed:
                continue
            rest = home
            while "/" in names.file_of(rest):
                rest = rest.partition("/")[2]
                for classname in _classnames(rest):
                    found.setdefault(classname, []).append(home)
        return found


def _classnames(home: str) -> tuple[str, ...]:
    """pytest's, and for a package also unittest's."""
    classname = names.junit_form(home + "::").removesuffix("::")
    return (classname, classname.replace(".__init__", "", 1)) if "/__init__.py::" in home else (classname,)


def _may_be_a_doctest(case: Case) -> bool:
    """pytest calls one by its file's name, or by the dotted name of its module or object."""
    return "." in function_name(case) or f".{case.classname}".endswith((f".{case.name}", f".{case.name}.__init__"))
