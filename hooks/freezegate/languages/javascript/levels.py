"""The blocks of tests of a file, one inside another, and the statement that runs a test from its top."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, cached_property

from freezegate.hints import NamedTuple
from freezegate.languages import model
from freezegate.languages.javascript import forms, library
from freezegate.languages.javascript.assertions import TITLE
from freezegate.languages.javascript.effects import patches
from freezegate.languages.javascript.parts import Parts, holder_of
from freezegate.languages.javascript.projects import Project
from freezegate.languages.javascript.runs import TestLowering
from freezegate.languages.javascript.survey import HOOK, Registration, Survey
from freezegate.languages.model import EVERY_TEST, Code, Node, Part, Scope, bind, block, call, do
from freezegate.languages.syntax.lowering import closure
from freezegate.languages.syntax.nodes import acts, around, constant, skip_if
from freezegate.languages.syntax.trees import Syntax, children, has_token, part, text
from freezegate.text import words

OF_THE_RESULT = {"currentTest", "test", "exit", "exitCode", "getState"}  # a hook gets at a test's result by these


class Helper(NamedTuple):
    titles: list[str]  # of the tests that it registers
    leaks: bool  # it bears on other tests than those


class File(NamedTuple):
    path: str
    survey: Survey
    project: Project
    holds_tests: bool
    mocked: Callable[[str], list[Node]]
    is_a_helper: Callable[[str], bool]  # whether a name is that of a function of the test side
    helper: Callable[[str], Helper | None]  # what is known of such a function


class Level:
    """The top of a file, or a block with tests in it: the body of a suite, a loop or an `if`."""

    def __init__(self, file: File, node: Syntax, key: str, outer: Level | None, statement: Syntax) -> None:
        """`statement` is the one of the outer level that leads here."""
        self.file, self.node, self.outer, self.statement = file, node, outer, statement
        self.depth: int = outer.depth + 1 if outer else 0
        waits = bool(node.parent and has_token(node.parent, "async"))
        self.is_async: bool = waits or bool(outer and outer.is_async)
        self.with_tests: list[Syntax] = []
        self.hooks: list[tuple[int, str]] = []  # the rank of each, and the name of its part
        self.exits: list[Syntax] = []  # the statements that may leave the block
        self.around: str = f"{outer.around} {without(statement, node)}" if outer else ""
        statements = children(node)
        declared = {text(name) for one in statements for name in forms.declared_by(one)}
        others = (one for one in statements if one.type not in forms.VARIABLES)
        hoisted = {text(name) for one in others for name in forms.hoisted_from(one)}  # by a `var` in an inner block
        own, assigned = declared | hoisted, file.survey.assigned | hoisted
        self.own_shared = sorted(own & assigned) if file.holds_tests else []  # the variables that its hooks may set
        self.parts = Parts(key, self.lowering, assigned)
        if outer:
            hidden = own | {text(name) for one in _patterns(statement, node) for name in forms.names_in(one)}
            self.parts.shared = {name: place for name, place in outer.parts.shared.items() if name not in hidden}
        for name in self.own_shared:
            self.parts.shared[name] = Node("attribute", name + " " * self.depth, (holder_of(name),))
        for one in statements:
            self._read(one)
        if self.parts.open_imports:
            self.parts.hide_open_imports(file.survey.occurrences.words)
        self._reached = cache(self._parts_reached)

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.file.path, "", self.parts.found, is_class=False, is_ordered=False)

    def lowering(self) -> TestLowering:
        return TestLowering(self.file.survey, self.parts.shared, self.file.mocked)

    def _read(self, node: Syntax) -> None:
        file = self.file
        found = file.survey.registrations.get(children(node)[0]) if node.type == "expression_statement" else None
        if not found and _may_leave(node):
            self.exits.append(node)
            self.around += f" {text(node)}"
        is_a_definition = node.type in (*forms.VARIABLES, *forms.DECLARED_FUNCTIONS, "export_statement")
        may_hold_tests = file.holds_tests and not is_a_definition
        if may_hold_tests and node in file.survey.holders:
            self.with_tests.append(node)
        elif file.holds_tests and found and found.kind == HOOK and not _may_change_results(found):
            self._hook(found)
        elif may_hold_tests and self.titles_made_in(node):
            self.with_tests.append(node)
            if patches(node) or any(one.leaks for one in self._helpers_in(node)):
                self.parts.read(node, file.is_a_helper)
        else:
            self.parts.read(node, file.is_a_helper)

    def titles_made_in(self, node: Syntax) -> list[str]:
        """Those of the tests that a statement has other functions register."""
        return [title for one in self._helpers_in(node) for title in one.titles]

    def _helpers_in(self, node: Syntax) -> list[Helper]:
        if node.type == "import_statement" or text(node).startswith(("module.exports", "exports.")):
            return []
        names = (text(one) for one in forms.run_at_once(node) if one.type == "identifier")
        return list(filter(None, map(self.file.helper, names)))

    def _hook(self, found: Registration) -> None:
        name = f"hook {self.depth} {len(self.hooks)}"
        ranks = (rank for rank, names in enumerate(library.HOOKS) for word in found.words if word and word in names)
        self.hooks.append((next(ranks, 1), name))  # one under another name is taken for `beforeEach`
        self.around += f" {text(found.node)}"

        def lower(one: TestLowering) -> Node:
            return bind(Node("name", name), closure(Code((), one.registered(found), frozenset())))

        self.parts.add([name], text(found.node), lower)

    def all(self) -> list[Level]:
        """From the top of the file to this one."""
        return [*self.outer.all(), self] if self.outer else [self]

    def definitions_for(self, code: str) -> str:
        """The text of all in this block and those around it that the code may use, but for the top of the file."""
        if not self.outer:
            return ""
        names = self.scope.parts_of.keys() & {EVERY_TEST, *words(code)} if self.scope.parts else ()
        own = self._reached(frozenset(names))
        return own + self.outer.definitions_for(f"{code} {own}")

    def _parts_reached(self, names: frozenset[str]) -> str:
        parts_of = self.scope.parts_of
        pending, seen = [*self.scope.acting, *(one for name in names for one in parts_of[name])], set[Part]()
        while pending:
            if (one := pending.pop()) not in seen:
                seen.add(one)
                pending += (other for word in words(one.text) for other in parts_of.get(word, ()))
        return "".join(f"{one.text}\n" for one in self.scope.parts if one in seen)

    def leading_to(self, statement: Syntax, focus: Syntax, before: Node, after: Node = model.EMPTY) -> Node:
        """One of this block's statements, as far as it leads to the focus, run from the top of the file."""
        one = self.lowering()
        is_a_body = bool(self.node.parent and self.node.parent.type in forms.ANY_FUNCTION) or not self.outer
        exits = [node for node in self.exits if node.start_byte <= statement.start_byte or not is_a_body]
        start = [do(holder_of(name)) for name in self.own_shared] + [skip_if(one.as_written(node)) for node in exits]
        inner = block(around(*start), one.settled(lambda: one.towards(statement, focus, before, after)))
        return self.entered(inner)

    def entered(self, inner: Node) -> Node:
        """A statement, run in this block after all that the block does."""
        if not self.outer:
            return inner
        inner = Node("case", None, (Node("within", self.scope, (inner,)),))
        return self.outer.leading_to(self.statement, self.node, inner)


def plan(level: Level, statement: Syntax, node: Syntax, title: str, mutes: list[str], leaks: list[str]) -> Node:
    """What runs the test at `node`. `mutes`: why it may not run. `leaks`: what other tests leave changed for it."""
    hooks = [(rank, one.depth, do(call(name))) for one in level.all() for rank, name in one.hooks]
    own_rank = library.HOOKS.index(("",))
    before = [run for rank, _, run in sorted(hooks, key=lambda hook: (hook[0], hook[1])) if rank < own_rank]
    after = [run for rank, _, run in sorted(hooks, key=lambda hook: (hook[0], -hook[1])) if rank > own_rank]
    start = [bind(TITLE, constant(title)), *(skip_if(Node("opaque", why)) for why in mutes)]
    start += (acts(Node("opaque", f"another test leaves `{leak}`")) for leak in leaks)
    return block(around(*start), level.leading_to(statement, node, around(*before), around(*after)))


def without(outer: Syntax, inner: Syntax) -> str:
    """The text of the outer node around the inner one."""
    written = outer.text or b""
    rest = written[: inner.start_byte - outer.start_byte] + written[inner.end_byte - outer.start_byte :]
    return rest.decode(errors="replace")


def _patterns(statement: Syntax, inner: Syntax) -> Iterator[Syntax]:
    """The parameters and loop variables between a statement and a block in it."""
    node: Syntax | None = inner
    while node and node != statement and (node := node.parent):
        if node.type in forms.FUNCTIONS:
            yield from forms.parameters(node)
        elif node.type == "for_in_statement" and node.child_by_field_name("kind"):
            yield part(node, "left")
        elif node.type == "for_statement" and part(node, "initializer").type == "lexical_declaration":
            yield from forms.declared_by(part(node, "initializer"))


def _may_leave(statement: Syntax) -> bool:
    """A `break` or a `continue` inside a loop or a `switch` of its own does not leave the block."""
    is_a_loop = statement.type.startswith(("for_", "while_", "do_", "switch_"))
    exits = ("return_statement",) if is_a_loop else forms.EXITS
    return statement.type not in forms.VARIABLES and any(one.type in exits for one in forms.run_at_once(statement))


def _may_change_results(hook: Registration) -> bool:
    """One that runs after a test could turn its failure into a pass, so it counts as set-up."""
    if not (hook.is_teardown and hook.function and hook.is_written_out):
        return False
    given = {text(name) for one in forms.parameters(hook.function) for name in forms.names_in(one)} - {"done"}
    return bool(given) or not words(text(hook.function)).isdisjoint(OF_THE_RESULT)
