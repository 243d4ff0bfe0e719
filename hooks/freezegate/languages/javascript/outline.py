"""Finds the tests of a file, and names them."""

from __future__ import annotations

from collections import Counter
from functools import cached_property, partial

from freezegate.languages.javascript import forms, leaks, titles
from freezegate.languages.javascript.levels import File, Level, plan, without
from freezegate.languages.javascript.projects import NODE, PLAYWRIGHT, VITEST
from freezegate.languages.javascript.survey import SUITE, TEST, Registration
from freezegate.languages.javascript.titles import Title
from freezegate.languages.python.folders import above, folder_of
from freezegate.languages.syntax.reader import Test
from freezegate.languages.syntax.trees import Syntax, arguments, part, text
from freezegate.text import digest, words


class Outline:
    def __init__(self, file: File) -> None:
        self._file = file
        self._ids: Counter[str] = Counter()
        self._keys: Counter[str] = Counter()
        self.top = Level(file, file.survey.root, "", None, file.survey.root)
        self.tests: list[Test] = []
        self.levels: dict[str, Level] = {}  # the block of each test, by its id
        self.blocks: dict[Level, bool] = {}  # and whether each holds a test
        self._runner = file.project.runner_of(file.path) if file.holds_tests else ""
        self._leaks = leaks.leaks(file.survey, runner_restores=file.project.restores_mocks) if file.holds_tests else []
        self.over_the_run = list(leaks.over_the_run(file.survey, self._leaks, self._runner))
        self._read(self.top, [])

    def _read(self, level: Level, suites: list[Title]) -> None:
        found = len(self.tests)
        for statement in level.with_tests:
            if statement in self._file.survey.holders:
                self._search(level, statement, statement, suites)
            else:
                title = Title(_title_of_a_call(statement), None)
                self._add(level, statement, None, [*suites, title], level.titles_made_in(statement))
        self.blocks[level] = len(self.tests) > found

    def _search(self, level: Level, statement: Syntax, node: Syntax, suites: list[Title]) -> None:
        survey = self._file.survey
        found = survey.registrations.get(node)
        if found and found.kind == TEST:
            title = titles.of(found)
            self._add(level, statement, found, [*suites, title], [title.reported or ""])
        elif found and found.kind == SUITE and found.function and not found.is_written_out:
            made = level.titles_made_in(found.function) or [titles.OPEN]
            self._add(level, statement, found, [*suites, titles.of(found)._replace(reported=None)], made)
        elif node.type == "statement_block":
            self._enter(level, statement, node, suites)
        elif found and found.function:
            self._search(level, statement, part(found.function, "body"), [*suites, titles.of(found)])
        else:
            inner = [*suites, *_of_a_wrapper(node)]
            for one in node.named_children:
                if one in survey.holders:
                    self._search(level, statement, one, inner)

    def _enter(self, outer: Level, statement: Syntax, node: Syntax, suites: list[Title]) -> None:
        name = " > ".join(one.written for one in suites)
        self._keys[name] += 1
        self._read(Level(self._file, node, digest(name, self._keys[name]), outer, statement), suites)

    def _add(
        self, level: Level, statement: Syntax, found: Registration | None, names: list[Title], last: list[str]
    ) -> None:
        """`last`: its own titles in a report. A call of a function that registers tests counts as one test."""
        file, node = self._file, found.node if found else statement
        name = " > ".join(one.written for one in names if one.written) or "untitled"
        self._ids[name] += 1
        test_id = f"{file.path}::{name}" + (f" ({self._ids[name]})" if self._ids[name] > 1 else "")
        around = f"{level.around} {without(statement, node)}"
        mutes = self._mutes(level, node, name)
        mentioned = words(text(node) + around) if self._leaks else set()
        felt = [leak.written for leak in self._leaks if leak.reaches(node, mentioned)]
        suites = names[:-1] if found and found.kind == TEST else names
        reported = (one for title in last for one in titles.reported(self._runner, self._places, suites, title))
        body = found and found.function and found.function.child_by_field_name("body")
        test = Test(
            id=test_id,
            name=repr(names[-1].written),  # in quotes, so that it is not taken for a variable's
            home=file.path,
            nodes=[node],
            title=found.title if found else None,
            block=body or node,
            around=" ".join([around, *mutes, *felt]),
            plan=partial(plan, level, statement, node, f"{file.path}::{name}", mutes, felt),
            reported=tuple(dict.fromkeys(reported)),
        )
        self.tests.append(test)
        self.levels[test_id] = level

    def _mutes(self, level: Level, node: Syntax, name: str) -> list[str]:
        """Why a test may not run, other than its own marks."""
        survey, found = self._file.survey, []
        if survey.onlies and not survey.is_chosen(node):
            found.append("another test is marked `only`")
        if level.is_async and self._runner not in (VITEST, NODE):
            found.append("its runner does not wait for a suite")
        if self._file.project.selects_by_title:
            found.append(f"the runner's filter leaves out {name!r}")
        return found

    @cached_property
    def _places(self) -> list[str]:
        """Vitest names a file from its project's top, and Playwright from its folder of tests."""
        path, project = self._file.path, self._file.project
        tops = [project.folder, *map(folder_of, project.settings)]
        if self._runner == PLAYWRIGHT:
            tops = above(folder_of(path))
        return list(dict.fromkeys(path.removeprefix(top) for top in tops))


def _of_a_wrapper(node: Syntax) -> list[Title]:
    """`describeEachServer("cookies", () => {...})` is taken for a suite."""
    if node.type != "call_expression" or part(node, "function").type != "identifier":
        return []
    first = next(iter(arguments(node)), None)
    return [Title(titles.of_expression(first).written if first and first.type in forms.STRINGS else "", None)]


def _title_of_a_call(statement: Syntax) -> str:
    return " ".join(text(statement).replace("'", '"').split()).removesuffix(";")[: titles.LONGEST]
