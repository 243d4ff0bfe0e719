"""A tree's JavaScript and TypeScript tests, and the files that they import."""

from __future__ import annotations

import posixpath
import re
from functools import cache, partial

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.languages import model
from freezegate.languages.javascript import forms, leaks, library, projects, titles, type_checks
from freezegate.languages.javascript.forms import ANY_FUNCTION, JAVASCRIPT, TSX, TYPESCRIPT
from freezegate.languages.javascript.levels import File, Helper, Level
from freezegate.languages.javascript.nodes import END_OF_MODULE, imported
from freezegate.languages.javascript.outline import Outline
from freezegate.languages.javascript.parts import DEFAULT, WHOLE
from freezegate.languages.javascript.projects import project_of, stem_of
from freezegate.languages.javascript.survey import TEST, Survey
from freezegate.languages.layout import Layout
from freezegate.languages.model import EVERY_TEST, Node, Part, Scope
from freezegate.languages.python.folders import folder_of
from freezegate.languages.syntax import reader, trees
from freezegate.languages.syntax.nodes import acts, constant
from freezegate.languages.syntax.reader import Test, Unit
from freezegate.languages.syntax.tidy import tidied
from freezegate.languages.syntax.trees import Syntax, part, text

IMPORTED_TYPE = rb"""(?<=typeof )import\(\s*["'][\w@./~#:-]+["']\s*\)"""  # which the grammar misreads inside < >
ENVIRONMENT = r"@(?:jest|vitest)-environment +\S+"  # in a comment
# How the names start that can be imported, and are there without that too.
ALSO_GLOBAL = ("chai.expect", "buffer.Buffer", "buffer.Blob", "url.URL", "util.TextEncoder", "util.TextDecoder")
MOCKS = "__mocks__/"


class Reader(reader.Reader):
    GLOBS = tuple(f"*{ending}" for ending in projects.ENDINGS)
    SIDE = ("javascript.side", "JsSide")

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._surveys: dict[str, Survey] = {}
        self._levels: dict[str, dict[str, Level]] = {}  # by file, and then by test
        self._blocks: dict[str, dict[Level, bool]] = {}
        self._functions = cache(self._functions_of)
        self._stems = cache(self._stems_in)
        self._helper_file = cache(self._helper_file_of)

    def grammar(self, path: str) -> str:
        return TSX if path.endswith(".tsx") else TYPESCRIPT if path.endswith("ts") else JAVASCRIPT

    def text(self, path: str) -> str:
        return projects.text_of(self.layout, path)

    def parse(self, path: str) -> Syntax:
        """Names are searched for by their text, so none may have an escape."""
        root = self._parse_with_flow(path)
        for found in re.finditer(rb"\\u", root.text or b""):
            at = root.start_byte + found.start()
            if (node := root.descendant_for_byte_range(at, at + 1)) and "identifier" in node.type:
                raise Invalid(f"{path}:{node.start_point.row + 1}: the name {text(node)} has an escape; write it out")
        return root

    def _parse_with_flow(self, path: str) -> Syntax:
        """A JavaScript file may have Flow's types, most of which are TypeScript's too."""
        try:
            return super().parse(path)
        except Invalid:
            source = self.tree.read(path, limits.SOURCE) or b""
            source = re.sub(IMPORTED_TYPE, lambda found: re.sub(rb"[^\w\n]", b"_", found[0]), source)
            return trees.parse(source, path, TYPESCRIPT if path.endswith("ts") else TSX)

    def library_text(self, name: str) -> str | None:
        return library.function(name)

    def nature_of(self, name: str) -> str:
        return library.nature(name)

    def forget(self, path: str) -> None:
        super().forget(path)
        self._surveys.pop(path, None)
        self._levels.pop(path, None)
        self._blocks.pop(path, None)
        self._functions.cache_clear()

    def read(self, path: str, root: Syntax) -> Unit:
        survey = self._surveys[path] = self._surveys.get(path) or Survey(root)
        project, holds_tests = project_of(self.layout, path), self.layout.holds_tests(path)
        is_a_helper, called = cache(partial(self._is_a_helper, path)), cache(partial(self._helper_called, path))
        file = File(path, survey, project, holds_tests, partial(self._mocked, path), is_a_helper, called)
        try:
            outline = Outline(file)
        except RecursionError:
            raise Invalid(f"{path}: nests too deeply to be read; flatten it") from None
        top, self._levels[path], self._blocks[path] = outline.top, outline.levels, outline.blocks
        helpers = {self._helper_file(path, module): module for module in survey.modules}
        loading = [self._loading(helper, module) for helper, module in helpers.items() if helper]
        top.parts.found = [*loading, *top.parts.found, *map(_acting, _pragmas(survey))]
        if MOCKS in path:  # the product takes its names, and no test mentions them
            top.parts.found = [one._replace(names=(*one.names, EVERY_TEST)) for one in top.parts.found]
        return Unit(
            top.scope,
            tests=outline.tests,
            open_imports=top.parts.open_imports,
            loads=project.set_up_files if holds_tests else [],
            inherits=bool(loading),
            over_the_run=[*outline.over_the_run, *self._mock_of_a_package(path)],
        )

    def level_of(self, test: Test) -> Level:
        self.unit(test.path)
        return self._levels[test.path][test.id]

    def blocks(self, path: str) -> dict[Level, bool]:
        """The top of a file and its suites, and whether each holds a test."""
        self.unit(path)
        return self._blocks[path]

    def definitions_in_suites(self, path: str) -> list[tuple[str, str]]:
        """Each name, and a text behind it."""
        self.unit(path)
        suites = {level for inner in self._levels[path].values() for level in inner.all()[1:]}
        return [(name, one.text) for level in suites for one in level.parts.found for name in one.names]

    def helper_files(self, path: str) -> list[str]:
        self.unit(path)
        return sorted({self._helper_file(path, module) for module in self._surveys[path].modules} - {""})

    def taken_from_the_product(self, path: str) -> list[str]:
        """The names that a file imports from it."""
        self.unit(path)
        imported = self._surveys[path].imported.items()
        relative = ((name, module) for name, module in imported if module.startswith("."))
        return [name for name, module in relative if not self._helper_file(path, module)]

    def _mock_of_a_package(self, path: str) -> list[str]:
        """Jest uses it without being asked."""
        project, package = project_of(self.layout, path), stem_of(path.partition(MOCKS)[2])
        if not package or projects.JEST not in project.runners or not self.tree.entry(path):
            return []
        folders = dict.fromkeys(map(folder_of, project.settings))
        keys = ("dependencies", "devDependencies", "peerDependencies")
        is_a_package = any(package in projects.table_of(self.layout, one, key) for one in folders for key in keys)
        return [f"a mock of the package `{package}`"] if is_a_package else []

    def _loading(self, helper: str, module: str) -> Part:
        """An import runs the whole of a file."""

        def code() -> Node:
            opened = model.bind(Node("name", " "), imported(module))
            return model.block(opened, Node("within", self.unit(helper).top, (model.EMPTY,)))

        return Part(0, (), f"loads {helper}", True, code)

    def _helper_file_of(self, path: str, module: str) -> str:
        """The file of the test side that an import leads to; else empty."""
        found = project_of(self.layout, path).file_of(path, module)
        return found if found and self.layout.is_test_side(found) else ""

    def _functions_of(self, path: str) -> dict[str, Helper]:
        if path not in self._surveys:
            try:
                self._surveys[path] = Survey(self.parse(path))
            except Invalid:
                return {}
        return _functions_in(self._surveys[path])

    def _home_of(self, path: str, name: str) -> str:
        module = self._surveys[path].imported.get(name)
        return self._helper_file(path, module) if module else path

    def _is_a_helper(self, path: str, name: str) -> bool:
        home = self._home_of(path, name)
        return name in self._functions(path) if home == path else bool(home)

    def _helper_called(self, path: str, name: str) -> Helper | None:
        home = self._home_of(path, name)
        return self._functions(home).get(name) if home else None

    def _mocked(self, path: str, module: str) -> list[Node]:
        """What stands for a module in a call that mocks it: its file in __mocks__, or else its name."""
        project = project_of(self.layout, path)
        file = project.file_of(path, module)
        fake = file and project.file_at(folder_of(file) + MOCKS + stem_of(posixpath.basename(file)))
        if not fake and MOCKS not in file:
            return [constant(self._outside(path, module))]
        return [imported("./" + posixpath.relpath(fake or file, folder_of(path) or "."))]

    def imported(self, path: str, origin: str) -> tuple[Scope, list[str]] | str:
        module, end, taken = origin.partition(END_OF_MODULE)
        if not end:  # one of the reader's own names
            return origin
        names = taken.split(".")[1:]
        if helper := self._helper_file(path, module):
            top = self.unit(helper).top
            names = names[1:] if names[:1] == [DEFAULT] and DEFAULT not in top.parts_of else names
            is_in_the_whole = WHOLE in top.parts_of and not (names and names[0] in top.parts_of)
            return top, [WHOLE, *names] if is_in_the_whole else names
        names = names[1:] if names[:1] == [DEFAULT] else names
        outside = self._outside(path, module)
        if outside == library.RUNNER and (names or module == "node:test"):
            return ".".join(names or ["test"])
        name = ".".join([outside, *names])
        return name.partition(".")[2] if name.startswith(ALSO_GLOBAL) else name

    def _outside(self, path: str, module: str) -> str:
        """One name for all the ways to import a thing. A file of the product is `./src/cart`."""
        project = project_of(self.layout, path)
        if module.startswith("."):
            place = project.places(path, module)[0]
            is_a_twin = project.file_at(place) != project.file_at(stem_of(place))  # calc.js beside calc.ts
            return "./" + (place if is_a_twin else stem_of(place)).removeprefix(".")
        if module in projects.PACKAGES:
            return library.RUNNER if project.has(projects.PACKAGES[module]) else module
        return module.removeprefix("node:").replace("assert/strict", "assert.strict")

    def homes(self, name: str) -> list[str]:
        file, _ = self.in_the_product(name)
        return [file] if file else []

    def in_the_product(self, name: str) -> tuple[str, list[str]]:
        """The file that an outside name is imported from, if it is the product's, and the words after that."""
        project, words = projects.project_at(self.layout, ""), name.split(".")
        if name.startswith("./"):
            for end in range(len(words) - 1, 1, -1):  # a file's name may have dots too
                if file := project.file_at(".".join(words[:end])):
                    return file, words[end:]
        return "", []

    def users(self, path: str) -> list[str]:
        project = project_of(self.layout, path)
        if path in project.set_up_files:
            tops = [folder_of(one) for one in project.settings if posixpath.basename(stem_of(path)) in self.text(one)]
            below = (one for one in self.tree.files() if one.startswith(min(tops, default=project.folder)))
            return [one for one in below if one.endswith(projects.ENDINGS) and self.layout.holds_tests(one)]
        stem = stem_of(path.replace(MOCKS, ""))
        sought = [posixpath.basename(stem) or "index"]
        if posixpath.basename(path).startswith("index."):
            sought += ["/index", *(start + quote for start in (".", "./") for quote in "'\"")]
        naming = filter(self.layout.is_test_side, self.tree.search(sought, self.GLOBS))
        return [one for one in naming if stem in self._stems(one)]

    def _stems_in(self, path: str) -> set[str]:
        project = project_of(self.layout, path)
        modules = re.findall(projects.IMPORTS, f"{self.text(path)}\n{tidied(self.text(path))}")
        return {stem_of(place.replace(MOCKS, "")) for module in modules for place in project.places(path, module)}


def _functions_in(survey: Survey) -> dict[str, Helper]:
    functions = [one for one in survey.declarations if (one.child_by_field_name("value") or one).type in ANY_FUNCTION]
    found = {text(part(one, "name")): Helper([], leaks=False) for one in functions}
    making_tests = [one for one in functions if one in survey.holders]
    tests = [one for one in survey.registrations.values() if one.kind == TEST]
    early = [one.node for one in leaks.leaks(survey, runner_restores=False) if one.is_early] if making_tests else []
    for node in making_tests:
        made = [titles.of(one).reported or "" for one in tests if forms.contains(node, one.node)]
        leaks_out = any(forms.contains(node, one) for one in early)
        found[text(part(node, "name"))] = Helper(made or [titles.OPEN], leaks_out)
    return found


def _pragmas(survey: Survey) -> list[str]:
    """The comments and the definitions that bear on all of a file's tests."""
    source = survey.occurrences.source
    found = re.findall(ENVIRONMENT, text(survey.root)) if b"-environment" in source else []
    if b"@ts-nocheck" in source and type_checks.are_among(survey.occurrences.words):
        found.append("@ts-nocheck")
    return found + survey.redefinitions()


def _acting(pragma: str) -> Part:
    return Part(0, (), pragma, True, lambda: acts(constant(pragma)))
