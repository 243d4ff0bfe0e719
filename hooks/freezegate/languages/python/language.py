"""All that the rule asks about one tree's Python."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.languages.expansion import folding
from freezegate.languages.expansion.statements import Expansion
from freezegate.languages.expansion.trace import CHECK, Run
from freezegate.languages.model import EVERY_TEST
from freezegate.languages.python import growth, one_run, signatures
from freezegate.languages.python.collect import Test
from freezegate.languages.python.fixtures import CONFTEST, Fixtures
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.parts import is_test
from freezegate.languages.python.reader import Reader
from freezegate.languages.python.runs import TAKES_OVER, Expanded
from freezegate.languages.python.scopes import Function, Scope
from freezegate.text import decoded, digest, words

# The hooks that pytest calls only for the tests below their conftest.
FOR_ITS_FOLDER = (
    *("pytest_runtest_setup", "pytest_runtest_call", "pytest_runtest_teardown", "pytest_runtest_makereport"),
    *(
        "pytest_pyfunc_call",
        "pytest_generate_tests",
        "pytest_ignore_collect",
        "pytest_collect_file",
        "pytest_pycollect",
    ),
)
FOR_THE_FILE = {"pytestmark", "__test__", "setup_function", *one_run.FILE_SET_UP, *one_run.FILE_TEARDOWN}
IMPORT = re.compile(
    r"(?m)^[ \t]*(?:from|import|pytest_plugins)\b[^\n(\[]*(?:[(\[][^)\]]*)?"
)  # with what its brackets hold
STRING = re.compile(r"""["']([^"'\s]{3,})["']""")
QUOTED = re.compile(r""""[^"\n]*"|'[^'\n]*'""")
STEP = re.compile(r"@(?:\w+\.)?(?:given|when|then|step)\(")
MOST_SEARCHED = 4  # words, past which it is quicker to read every file


class Python:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.layout = modules.layout
        self.reader = Reader(modules)
        self._fixtures = Fixtures(modules)
        self._sources: dict[str, set[tuple[str, str]] | dict[tuple[str, str], None]] = {}
        self._text = cache(self._read)
        self.resigned = signatures.resigned

    def expand(self, test: Test) -> Expanded:
        """Raises Invalid."""
        expanded = Expanded(test, self.reader, self._fixtures)
        self._sources[test.id] = expanded.read
        return expanded

    def sources_of(self, test: Test) -> set[tuple[str, str]]:
        """Each file and text that the test reaches."""
        try:
            if test.id not in self._sources:
                expanded = self.expand(test)
                expanded.by_row() if expanded.cases > limits.RUNS else expanded.runs()
        except (Invalid, RecursionError):
            self._sources[test.id] = {(test.module.path, test.module.source.text), (test.id, test.function.written)}
        return set(self._sources[test.id])

    def state_of(self, test: Test) -> str:
        return digest(sorted(self.sources_of(test)))

    def mentions(self, test: Test) -> str:
        """Text with every name that the test depends on directly."""
        classes = (one for scope in test.scopes for one in self.modules.lineage(scope) if isinstance(one, Scope))
        return " ".join(
            [test.function.written, *test.id.split("::")[1:-1], *(one.node.name for one in classes if one.node)]
        )

    def only_grew(self, old: Test, new: Test) -> bool:
        return old.function.decorators == new.function.decorators and growth.only_grew(
            old.function.text, new, self.modules
        )

    def why_gone(self, old: Test, head: Python) -> str:
        module = head.modules.readable(old.module.path)
        body = old.function.text.partition("\n")[2]
        if module and body and any(one.text.endswith(body) for one in module.functions.values()):
            return "is still written, but the runner no longer collects it"
        return "is removed, and no other test makes its checks"

    def definitions(self, path: str) -> dict[str, str]:
        """The text behind each name of a file, and under EVERY_TEST that which bears on all of its tests."""
        if not (module := self.modules.readable(path)):
            return {}
        is_conftest = path.endswith(CONFTEST)
        found: dict[str, list[str]] = {EVERY_TEST: list(module.star_imports) if not is_conftest else []}
        last: dict[str, int] = {}
        for at, part in enumerate(self.reader.parts(path).scope(module.top).parts):
            for name in part.names:
                between = str(at - last[name]) if name in last and "def " not in part.text and "=" in part.text else ""
                found.setdefault(name, []).append(between[:0] + part.text)
                last[name] = at
            is_implied = any(name in FOR_THE_FILE or TAKES_OVER.fullmatch(name) for name in part.names)
            if (part.acts or is_implied) and not is_conftest:
                found[EVERY_TEST].append(part.text)
        for fixture in self._fixtures.defined_in(module.top):
            found.setdefault(EVERY_TEST if fixture.is_autouse else fixture.name, []).append(
                f"{fixture.name} {fixture.function.name}"
            )
        for scope in module.scopes.values():
            self._add_methods(scope, found)
        return {name: "\n".join(texts) for name, texts in found.items() if texts}

    def _add_methods(self, scope: Scope, found: dict[str, list[str]]) -> None:
        """Tests stand apart from their class, unless they hide one that it inherits."""
        assert scope.node
        inherited = {name for one in self.modules.lineage(scope)[1:] if isinstance(one, Scope) for name in one.names}
        for name, function in scope.names.items():
            if isinstance(function, Function) and is_test(function.stub, scope):
                found.setdefault(name, []).append(function.written)
                if name in inherited:
                    found.setdefault(scope.node.name, []).append(name)

    def exported(self, path: str, stale: set[str], head: Python) -> set[str]:
        """Those of the names that another file could be using. It reaches a method through the name of its class."""
        found = self._exported(path, stale, head)
        module = self.modules.readable(path)
        methods = (one for one in module.functions.values() if one.name in found) if module else ()
        return found | {one.owner.node.name for one in methods if one.owner.node}

    def _exported(self, path: str, stale: set[str], head: Python) -> set[str]:
        module = self.modules.readable(path)
        if not module or not self.layout.holds_tests(path):
            return stale if path.endswith(CONFTEST) or "autouse" in self._text(path) else stale - {EVERY_TEST}
        after = head.modules.readable(path)
        now = (
            {(one.owner.node and one.owner.node.name, one.name): one for one in after.functions.values()}
            if after
            else {}
        )
        found = {name for name in stale if name in module.top.names and not name.startswith("test")}
        for function in module.functions.values():
            if function.name in stale and function.owner.node and function.name.startswith("test"):
                new = now.get((function.owner.node.name, function.name))
                if not new or (not new.written.startswith(function.written + "\n") and new.written != function.written):
                    found.add(function.name)
        return found | (
            stale & module.imports.keys()
            if any(
                self.modules.test_side_file(path, module.imports[name].rpartition(".")[0] + ".")
                for name in stale & module.imports.keys()
            )
            else set()
        )

    def users_of(self, paths: list[str]) -> dict[str, tuple[str, list[str]]]:
        """The test-side files that import one of these, or lie below it: their text, and which."""
        stems = {path: path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2] for path in paths}
        folders = {path: path[: path.rfind("/") + 1] for path in paths if path.endswith((CONFTEST, "__init__.py"))}
        tree = self.layout.tree
        if folders or len(stems) > MOST_SEARCHED:
            files = self._python_files
        else:
            near = {path[: path.rfind("/") + 1] + "*.py" for path in paths}
            files = list(filter(self.layout.is_test_side, tree.search(set(stems.values()), ["*test*.py", *near])))
        by_stem: dict[str, list[str]] = {}
        for path, stem in stems.items():
            by_stem.setdefault(stem, []).append(path)
        found = {}
        for file in files:
            named = words(" ".join(IMPORT.findall(self._text(file))))
            sources = [path for stem in named & by_stem.keys() for path in by_stem[stem] if self._imports(file, path)]
            sources += (
                path
                for path, folder in folders.items()
                if file.startswith(folder)
                and (path.endswith(CONFTEST) or re.search(r"from \.+ import", self._text(file)))
            )
            if sources := [path for path in dict.fromkeys(sources) if path != file]:
                found[file] = self._text(file), sources
        return found

    def _imports(self, file: str, path: str) -> bool:
        return True

    @cached_property
    def _python_files(self) -> list[str]:
        return [path for path in self.layout.tree.files() if path.endswith(".py") and self.layout.is_test_side(path)]

    def _read(self, path: str) -> str:
        try:
            return decoded(self.layout.tree.read(path, limits.SOURCE) or b"")
        except Invalid:
            return ""

    def loose_names(self, path: str, stale: set[str], *, is_imported: bool) -> Iterator[str]:
        """The names that tests use without an import: steps, and all of a file that is only named in a string."""
        module = self.modules.readable(path)
        if not module:
            return
        is_loose = not is_imported and not self.layout.holds_tests(path) and not path.endswith(CONFTEST)
        is_loose = is_loose and bool(stale & module.top.names.keys()) and self._is_named(path)
        for name in sorted(stale & module.top.names.keys()):
            definition = module.top.names[name]
            if (
                isinstance(definition, Function)
                and "pytest_bdd" in module.source.text
                and STEP.match(definition.decorators)
            ) or (is_loose and not name.startswith("pytest_")):
                yield name

    def _is_named(self, path: str) -> bool:
        """Whether the test side, or a runner's settings, could lead to a file by its name or that of its folder."""
        folder, _, name = path.removesuffix(".py").rpartition("/")
        names = {name, folder.rpartition("/")[2]} - {"", "__init__", "test", "tests"}
        if "settings" in path:
            return True
        found = self.layout.tree.search(names, ["*test*.py", f"{folder}/*.py"])
        return any(one != path and self.layout.is_test_side(one) and names & words(" ".join(QUOTED.findall(self._text(one)))) for one in found)

    def expand_name(self, path: str, name: str) -> Run:
        """A definition as a run that checks what it is. A list may grow."""
        expansion = Expansion(self.reader)
        value = expansion.member(self.reader.space(expansion, self.reader.parts(path).module.top), name)
        for item, guards in (
            folding.items(value) if value and value.kind in ("list", "tuple") and value.parts else [(value, ())]
        ):
            if item:
                expansion.trace.record(CHECK, expansion.term(item)).guards = guards
        for step in expansion.on_import:
            step.kind = CHECK
        return Run([*expansion.on_import, *expansion.trace.steps])

    def watchers(self, test: Test) -> set[str]:
        """What in the conftests could single the test out by its place or its name."""
        found = set()
        for conftest in self._fixtures.shared_files(test.module.path.rpartition("/")[0]):
            hooks = [
                name
                for name in conftest.top.names
                if name.startswith((*FOR_ITS_FOLDER, "pytest_collection_mod", "collect_ignore"))
            ]
            found |= {
                f"{name} in {conftest.path}"
                for name in hooks
                if name.startswith("pytest_") and name != "pytest_generate_tests"
            }
            below = test.module.path.removeprefix(conftest.path.removesuffix(CONFTEST))
            for text in STRING.findall(conftest.source.text) if hooks else ():
                is_named = (
                    text in test.id
                    and text not in ("test", "tests")
                    and any(text in one.text for one in conftest.functions.values() if one.name in hooks)
                )
                is_listed = (
                    fnmatchcase(below, text)
                    or below.startswith(text.rstrip("/") + "/")
                    or text in (test.function.name, test.id)
                )
                if is_named or is_listed:
                    found.add(f"{text!r} in {conftest.path}")
            listed = conftest.top.names.get("collect_ignore") or conftest.top.names.get("collect_ignore_glob")
            if listed and not all(
                isinstance(getattr(one, "value", None), str) for one in getattr(listed, "elts", [None])
            ):
                found.add(f"collect_ignore in {conftest.path}, for {below}")
        return found

    def origin(self, path: str, dotted: str) -> str:
        """Where an outside name is defined, through the product's own imports."""
        return signatures.origin(self.modules, path, dotted)[0]

    def defines(self, path: str, dotted: str) -> bool:
        return signatures.origin(self.modules, path, dotted)[1]

    def definitions_of(self, path: str, name: str) -> list[str]:
        return signatures.definitions(self.modules.readable(path), name)

    def parameters(self, path: str, name: str) -> list[str] | None:
        return signatures.parameters(self.modules.readable(path), name)
