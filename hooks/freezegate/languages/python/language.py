"""One tree's Python tests. The expansion is loaded only for a change that does more than add to them."""

from __future__ import annotations

import ast
from functools import cached_property

from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING
from freezegate.languages.model import EVERY_TEST, Node
from freezegate.languages.python import definitions, growth
from freezegate.languages.python.collect import Test
from freezegate.languages.python.fixtures import CONFTEST, Fixtures
from freezegate.languages.python.folders import folder_of
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.scopes import Scope
from freezegate.languages.python.users import Users, requested_in
from freezegate.languages.python.watchers import watchers
from freezegate.languages.side import Side

if TYPE_CHECKING:
    from freezegate.languages import protocols
    from freezegate.languages.expansion.names import Space
    from freezegate.languages.expansion.statements import Expansion
    from freezegate.languages.python.reader import Reader
    from freezegate.languages.python.runs import Expanded


class Python(Side):
    PASSES_ON_EVERY_TEST = False
    users: Users

    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.layout = modules.layout
        self.fixtures = Fixtures(modules)
        super().__init__(Users(self.layout))

    @cached_property
    def reader(self) -> Reader:
        from freezegate.languages.python.reader import Reader

        return Reader(self.modules)

    @cached_property
    def signatures(self) -> protocols.Signatures:
        from freezegate.languages.python.signatures import Signatures

        return Signatures(self.modules)

    def text_of(self, path: str) -> str:
        module = self.modules.readable(path)
        return module.source.text if module else ""

    def expand(self, test: protocols.Test) -> Expanded:
        from freezegate.languages.python.runs import Expanded

        return Expanded(_ours(test), self.reader, self.fixtures)

    def space_of(self, expansion: Expansion, path: str, owner: str) -> Space:
        top = self.reader.parts(path).module.top
        scope = top.names.get(owner)
        return self.reader.space(expansion, scope if isinstance(scope, Scope) else top)

    def as_a_script(self, path: str) -> Node:
        return self.reader.parts(path).as_a_script()

    def surroundings(self, test: protocols.Test) -> str:
        """The names of the classes around a test, and the conditions under which it is defined."""
        test = _ours(test)
        if not test.scopes and not test.function.guards:
            return ""
        classes = [one for scope in test.scopes for one in self.modules.lineage(scope) if isinstance(one, Scope)]
        guards = [*test.function.guards, *(guard for scope in classes for guard in scope.guards)]
        names = (scope.node.name for scope in classes if scope.node)
        return " ".join([*test.id.split("::")[1:-1], *names, *map(ast.unparse, guards)])

    def taken(self, user: str, path: str, names: set[str]) -> set[str]:
        """A test file that does not import a conftest can only ask for its fixtures."""
        text = self.users.text(user)
        if not path.endswith(CONFTEST) or not self.layout.holds_tests(user) or "conftest" in text:
            return super().taken(user, path, names)
        found = {name for name in names if name in text}
        return found & ({EVERY_TEST} | requested_in(text)) if found - {EVERY_TEST} else found

    def only_grew(self, old: protocols.Test, new: protocols.Test) -> bool:
        return growth.only_grew(_ours(old).function, _ours(new).function, self.modules)

    def is_still_written(self, gone: protocols.Test) -> bool:
        module, body = self.modules.readable(gone.path), _ours(gone).function.text.partition("\n")[2]
        return bool(module and body and any(one.text.endswith(body) for one in module.functions.values()))

    def watchers(self, test: protocols.Test) -> set[str]:
        return watchers(_ours(test), self.fixtures.shared_files(folder_of(test.path)), self.modules)

    def definitions(self, path: str) -> dict[str, str]:
        module = self.modules.readable(path)
        return definitions.definitions(module, self.modules, self.fixtures) if module else {}

    def uncalled_tests(self, path: str) -> set[str]:
        module = self.modules.readable(path)
        return definitions.uncalled_tests(module, self.modules) if module else set()

    def found_by_name(self, path: str, names: set[str], head: Side) -> set[str]:
        """A fixture of this file is what the conftests' own fixtures get under its name."""
        assert isinstance(head, Python)
        modules = ((side, side.modules.readable(path)) for side in (self, head))
        own = {one.name for side, module in modules if module for one in side.fixtures.defined_in(module.top)}
        try:
            return self.fixtures.asking_for(own & names, path) if own & names else set()
        except Invalid:
            return {EVERY_TEST}

    def exported(self, path: str, stale: set[str], head: Side) -> set[str]:
        assert isinstance(head, Python)
        if module := self.modules.readable(path):
            return definitions.exported(stale, module, head.modules.readable(path), self.modules)
        return set() if self.layout.holds_tests(path) else stale

    def loose_names(self, path: str, stale: set[str], *, is_imported: bool) -> list[str]:
        """Those that a runner finds by itself: steps, tests that code makes, and all of a file that a string names."""
        module = self.modules.readable(path)
        if not module or not stale:
            return []
        names = sorted(stale & module.top.names.keys())
        if self.layout.holds_tests(path):
            return definitions.made_tests(module, stale) + [one for one in names if definitions.is_a_step(module, one)]
        if names and not is_imported and not path.endswith(CONFTEST) and self.users.name_it(path):
            return [name for name in names if not name.startswith("pytest_")]
        return [name for name in names if definitions.is_a_step(module, name)]

    def may_be_loaded(self, path: str) -> bool:
        """A sample for a type checker never is."""
        if path.endswith((CONFTEST, "__init__.py", "customize.py")) or self.layout.holds_tests(path):
            return True
        return self.layout.shows_examples(path) or self.users.is_named(path)

    def renamed_steps(self, path: str, name: str, stale: set[str]) -> list[str]:
        """A step is found by its words, so one whose name is gone may be any of the others."""
        module = self.modules.readable(path)
        if not module or name in module.top.names:
            return []
        return [one for one in sorted(stale) if definitions.is_a_step(module, one)]

    def for_the_runner(self, path: str, name: str) -> str | None:
        module = self.modules.readable(path)
        return definitions.for_the_runner(module, name) if module else None


def _ours(test: protocols.Test) -> Test:
    assert isinstance(test, Test)
    return test
