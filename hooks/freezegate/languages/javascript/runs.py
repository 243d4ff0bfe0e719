"""Lowering what is the runners' own: registrations, assertions, and mocks of modules."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from freezegate.languages import model
from freezegate.languages.javascript import assertions, forms, library
from freezegate.languages.javascript.forms import Link, bare, contains
from freezegate.languages.javascript.nodes import member, record
from freezegate.languages.javascript.statements import JsLowering
from freezegate.languages.javascript.survey import HOOK, SUITE, Registration, Survey
from freezegate.languages.model import EMPTY, NOTHING, Node, block, do, method_call, operator, outside_call
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.nodes import SKIP, acts, around, constant, inline, invoke, loop, skip_if
from freezegate.languages.syntax.tidy import has
from freezegate.languages.syntax.trees import Syntax, arguments, children, part, text, text_at

CONTEXT = Node("import", library.CONTEXT)
HARMLESS_OPTIONS = ("timeout", "concurrency", "concurrent", "sequential", "only", "annotation")
MOCKS = ("mock", "doMock", "unmock", "doUnmock", "importActual", "requireActual")  # of `vi` and `jest`
STUBS = ("vi.fn()", "jest.fn()")
LISTENS = r"\((global\.|globalThis\.)?console\b(?!\.log\()|\(process\.stdout|console\.log ="


class TestLowering(JsLowering):
    """With a focus, it lowers a statement of a suite only as far as it leads to one test, or to one block of tests."""

    def __init__(self, survey: Survey, shared: Mapping[str, Node], mocked: Callable[[str], list[Node]]) -> None:
        """`shared`: as in Parts. `mocked`: a module, with its file in __mocks__."""
        super().__init__()
        self._survey = survey
        self._outer_names = shared
        self._mocked = mocked
        self._focus: Syntax | None = None
        self._before = self._after = EMPTY
        self._fake: Syntax | None = None  # the object that a mock puts in place of a module

    def towards(self, statement: Syntax, focus: Syntax, before: Node, after: Node = EMPTY) -> Node:
        """`before` stands in for a block. A test runs between the two."""
        self._focus, self._before, self._after = focus, before, after
        if focus == statement:
            return before if focus.type == "statement_block" else block(before, self.statement(statement), after)
        return self.statement(statement)

    def outer_name(self, name: str) -> Node:
        return self._outer_names.get(name) or super().outer_name(name)

    def outer_target(self, name: str) -> Node:
        place = self.outer_name(name)
        return place if place.kind == "attribute" else super().outer_target(name)

    def _is_beside_the_focus(self, node: Syntax) -> bool:
        return bool(self._focus and not contains(node, self._focus) and not contains(self._focus, node))

    def do_statement_block(self, node: Syntax) -> Node:
        if node == self._focus:
            seen = (model.bind(Node("name", name), one.node) for name, one in self.variables.items())
            return block(*seen, self._before)
        return EMPTY if self._is_another_test(node) else super().do_statement_block(node)

    def value_array(self, node: Syntax) -> Node:
        """Of a list of tests, only the focus is left."""
        if not self._focus or self._focus.parent != node:
            return super().value_array(node)
        return Node("list", None, self.all(one for one in children(node) if not self._is_another_test(one)))

    def _is_another_test(self, node: Syntax) -> bool:
        return node in self._survey.holders and self._is_beside_the_focus(node)

    def awaited(self, node: Syntax) -> Node:
        node = bare(node)
        given = arguments(node)
        if text_at(node, "function") == "test.step" and len(given) == 2:  # which only labels its body
            title, body = self.all(given)
            return self.waited_for(invoke(method_call(self.field(node, "function"), library.RUNS, body, title)))
        return self.waited_for(assertions.lowered(self, node, assertions.AWAITED) or self.expression(node))

    def do_call_expression(self, node: Syntax) -> Node | None:
        check = assertions.lowered(self, node, assertions.DROPPED)
        return do(check) if check else super().do_call_expression(node)

    def value_member_expression(self, node: Syntax) -> Node:
        return assertions.lowered(self, node, assertions.HANDED_ON) or super().value_member_expression(node)

    def value_call_expression(self, node: Syntax) -> Node:
        found, callee, given = self._survey.registrations.get(node), part(node, "function"), arguments(node)
        if found and found.kind != HOOK:
            return NOTHING if self._is_beside_the_focus(node) else inline(self.registered(found))
        owner, method = callee.child_by_field_name("object"), text_at(callee, "property")
        if owner in self._survey.registrations and method in ("timeout", "slow"):
            return inline(block(self._worked_out(given), do(self.expression(owner))))
        if method in MOCKS and text(owner) in ("vi", "jest") and given and (module := forms.string(given[0])):
            self._fake = forms.returned_by(given[-1])
            return invoke(self.expression(callee), *self._mocked(module), *self.all(given[1:]))
        if forms.callee_of(node) in library.PRINTS and has(LISTENS, text(self._survey.root)):
            return outside_call(f"{forms.callee_of(node)}, which a test listens to", *self.all(given))
        return assertions.lowered(self, node, assertions.HANDED_ON) or super().value_call_expression(node)

    def fields(self, node: Syntax) -> dict[str, Node] | None:
        """Of a module that is mocked whole, nothing real is left for one more empty stub to hide."""
        is_a_fake, fields = node == self._fake, super().fields(node)
        if not fields or not is_a_fake:
            return fields
        values = {forms.key_of(one): text_at(one, "value") for one in children(node)}
        return {key: value for key, value in fields.items() if values[key] not in STUBS}

    # Registrations

    def registered(self, found: Registration) -> Node:
        """Runs it. What is not the runner's own `it` shows as a step of set-up."""
        runner, marks, table = self.expression(found.root), [], None
        for link in found.links:
            if link.word:
                runner = member(runner, link.word)
            if link.word in ("skipIf", "runIf"):
                condition = self.inner(link.given)
                marks.append(skip_if(condition if link.word == "skipIf" else operator("not", condition)))
            elif link.word in library.WITH_ARGUMENTS:
                table = link
        if "*" in found.words:
            marks.append(skip_if(self.as_written(part(found.node, "function"))))
        marks.append(do(method_call(runner, library.RUNS)))
        marks += map(self._option, found.options)
        if found.title and forms.string(found.title) is None:
            marks.append(self._worked_out([found.title]))
        row = self.temporary()
        given = [] if found.kind == SUITE else [CONTEXT, Node("import", "done")]
        if table:
            given = (
                [row, CONTEXT] if table.word == "for" else [Node("spread", "*", (outside_call(library.CELLS, row),))]
            )
        run = block(around(*marks), self._called(found, given, has_rows=bool(table)))
        if found.kind == HOOK:
            return run
        one_case = Node("case", None, (run,))
        return loop(row, self._rows(table), one_case) if table else one_case

    def _called(self, found: Registration, given: list[Node], *, has_rows: bool) -> Node:
        if not found.function:
            return SKIP
        if found.is_written_out:
            function = self.function(found.function, awaits_its_result=found.kind != SUITE)
        else:
            function = self.expression(found.function)
        run = do(Node("call", model.WAIT, (function, *given)))
        if found.is_written_out and found.kind != SUITE and not has_rows:
            run = block(around(*_ways_to_finish(found.function)), run)
        return block(self._before, run, self._after) if found.node == self._focus else run

    def _option(self, node: Syntax) -> Node:
        if node.type != "object":
            return do(outside_call(library.OPTION, self.expression(node)))
        marks = []
        for one in children(node):
            key, value = forms.key_of(one), one.child_by_field_name("value") or one
            if key in library.SKIPS:
                marks.append(skip_if(self.expression(value)))
            elif key in HARMLESS_OPTIONS:
                marks.append(self._worked_out([value]))
            else:
                marks.append(acts(constant(key), self.expression(one)))
        return block(*marks)

    def _worked_out(self, nodes: list[Syntax]) -> Node:
        """Their values do not matter, but what they do on the way does."""
        return do(outside_call(library.VALUE, NOTHING, *self.all(nodes)))

    def _rows(self, table: Link) -> Node:
        """Jest also takes a template, whose first line names the columns."""
        given = children(table.given)
        if not table.given or table.given.type != "template_string":
            return self.expression(given[0]) if len(given) == 1 else operator("rows", *self.all(given))
        names = "".join(text(table.given)[1:].partition("${")[0].split()).split("|")
        cells = self.all(children(one)[0] for one in given if forms.is_a_hole(one))
        rows = (zip(names, cells[at:], strict=False) for at in range(0, len(cells), len(names)))
        return Node("list", None, tuple(record(dict(row)) for row in rows))


def _ways_to_finish(function: Syntax) -> list[Node]:
    """One more use of `done` can end a test before its checks are made."""
    names = [text(name) for one in forms.parameters(function) for name in forms.names_in(one)]
    if not names:
        return []
    used = [one for one in trees.walk(part(function, "body")) if one.type == "identifier" and text(one) in names]
    called = {text(one) for one in used if one.parent and text(one.parent) == f"{text(one)}()"} | {"done"}
    count = sum(text(one) in called for one in used)
    return [acts(constant(f"{count} uses of done"))] if count else []
