"""Go's functions, with what they ask of `t` and what they put off to their end."""

from __future__ import annotations

from collections.abc import Callable, Collection

from freezegate.languages.go import library
from freezegate.languages.go.packages import File
from freezegate.languages.go.statements import FAILS, Statements, dropped, function_around
from freezegate.languages.model import EMPTY, NOTHING, STATE, Code, Node, bind, block, do, method_call, outside_call
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.lowering import Given, closure
from freezegate.languages.syntax.trees import Syntax, children, text, text_at
from freezegate.text import words


class GoLowering(Statements):
    def __init__(self, file: File, suite: Collection[str] = ()) -> None:
        super().__init__(file, suite)
        self._testers: set[int] = set()  # the places of the variables that hold a `t`

    def function(self, node: Syntax) -> Code:
        """A suite's method takes no receiver, since that is the state which the test shares with its hooks."""
        receivers = children(node.child_by_field_name("receiver"))
        given = []
        parameters = children(node.child_by_field_name("parameters"))
        if not self.suite:
            parameters = [*receivers, *parameters]
        for one in parameters:
            names = one.children_by_field_name("name")
            kind = "*" if one.type.startswith("variadic") else ""
            given += [Given(name, kind) for name in names] or [Given(None, kind)]
            if text_at(one, "type").lstrip("*").startswith("testing."):
                self._testers.update(name.start_byte for name in names)

        def body() -> Node:
            first = []
            if receivers and self.suite:
                for name in receivers[0].children_by_field_name("name"):
                    self.receiver = name.start_byte
                    first.append(self.declare(name, STATE))
            outer, self.results = self.results, []
            for one in children(node.child_by_field_name("result")):
                if one.type == "parameter_declaration":
                    for name in one.children_by_field_name("name"):
                        first.append(self.zeroed(name, one.child_by_field_name("type")))
                        self.results.append(self.name(text(name)))
            lowered = self.body(node)
            self.results = outer
            return block(*first, lowered)

        return self.code(given, body)

    def value_func_literal(self, node: Syntax) -> Node:
        outer, self.kept_from = self.kept_from, self._depth + 1
        code = self.function(node)
        self.kept_from = outer
        return closure(code)

    def _called_here(self, node: Syntax) -> Node:
        """A function that is written out where it is called, and so sees its variables as they are then."""
        return closure(self.function(node)) if node.type == "func_literal" else self.expression(node)

    def _put_off(self, statement: Callable[[], Node]) -> Node:
        return closure(self.code([], statement))

    def do_statement_list(self, node: Syntax) -> Node:
        return self._in_turn(children(node))

    def _in_turn(self, nodes: list[Syntax]) -> Node:
        lowered: list[Node] = []
        for number, node in enumerate(nodes):
            inner = children(node)[0] if node.type in ("expression_statement", "defer_statement") else None
            if inner and inner.type == "call_expression":
                tester, method, given = self._asked(inner)
                if node.type == "defer_statement" and function_around(node):
                    return block(*lowered, self._deferring(inner, nodes[number + 1 :]))
                if node.type == "expression_statement" and tester and method in library.FAILS:
                    return block(*lowered, self._failure(tester, given, nodes[number + 1 :]))
            lowered.append(self.statement(node))
        return block(*lowered)

    def _failure(self, tester: Node, message: list[Syntax], rest: list[Syntax]) -> Node:
        """Nothing of its message or of what follows it matters, but that it might skip or end the run."""
        if not any(map(_has_a_call, (*message, *rest))):
            return Node("do", FAILS, (method_call(tester, "Fail"),))
        shared = set(self._shared)
        aside = self._put_off(lambda: block(self._said(message), self._in_turn(rest)))
        self._shared = shared
        return Node("do", FAILS, (method_call(tester, "failing", aside),))

    def _said(self, given: list[Syntax]) -> Node:
        """Of a message or a title, only the calls in it are left."""
        return block(*(bind(NOTHING, self.expression(one)) for one in given if _has_a_call(one)))

    def _deferring(self, deferred: Syntax, rest: list[Syntax]) -> Node:
        """The call is owed as it is written. It is set-up only for what happens after its function has returned."""
        callee, given = children(deferred)[0], trees.arguments(deferred)
        first, last = self._held(self._called_here(callee), *self.all(given))
        owed = do(outside_call(library.DEFERRED, self._put_off(lambda: last)))
        caught = self.as_written(*rest) if self._may_recover(callee) else EMPTY
        handler = Node("handler", False, (self._in_turn(rest), EMPTY, Node("around", None, (last,))))
        return block(first, owed, caught, handler)

    def _held(self, *parts: Node) -> tuple[Node, Node]:
        """The statement that works out a call's function or receiver and its arguments, and the one that calls."""
        first: list[Node] = []
        later: list[Node] = []
        for part in parts:
            held = self.temporary()
            is_wrapped = part.kind == "spread" or (part.kind == "attribute" and not later)
            first.append(bind(held, part.parts[0] if is_wrapped else part))
            later.append(part._replace(parts=(held,)) if is_wrapped else held)
        return block(*first), do(Node("call", None, tuple(later)))

    def _may_recover(self, callee: Syntax) -> bool:
        """Then any panic in the rest of the function ends it quietly, and may even be what it hopes for."""
        texts = [text(callee)]
        if callee.type == "func_literal":
            return "recover" in words(texts[0])
        for word in words(texts[0]):
            found = [*self.file.definitions(word), *(one for _, name, one in self.file.methods(word) if name == word)]
            texts += (file.written(node) for file, node in found)
        return any("recover" in one.lower() for one in texts)

    def do_defer_statement(self, node: Syntax) -> Node:
        """One in an inner block, and a goroutine: nobody knows what they come before."""
        outer, self.kept_from = self.kept_from, self._depth + 1
        later = self._put_off(lambda: self.statements(node))
        self.kept_from = outer
        return do(outside_call(text(node.children[0]), later))

    do_go_statement = do_defer_statement

    def do_short_var_declaration(self, node: Syntax) -> Node:
        names, values = map(children, children(node))
        if len(names) == 1 and self._is_a_tester(values[0]):
            self._testers.add(names[0].start_byte)
        return super().do_short_var_declaration(node)

    def do_call_expression(self, node: Syntax) -> Node | None:
        callee = children(node)[0]
        tester, method, given = self._asked(node)
        if self.is_built_in(callee, "panic") and given:
            return Node("exit", "raise", (self.expression(given[0]),))
        if self.suite and self.place(callee.child_by_field_name("operand")) == self.receiver and method == "Run":
            before, after = (Node("around", None, (do(method_call(STATE, hook)),)) for hook in library.SUBTEST_HOOKS)
            return None if "Run" in self.suite else self._subtest(given, before, after)
        if not tester:
            return dropped(self.expression(node))
        if method in (*library.SKIPS, *library.IDLE):
            return block(self._said(given), do(method_call(tester, method)))
        if method == "Run":
            return self._subtest(given, EMPTY, EMPTY, tester)
        if method == "Cleanup" and len(given) == 1:
            first, last = self._held(self.expression(given[0]))
            return block(first, do(method_call(tester, "later", self._put_off(lambda: last))))
        if method == "Fuzz" and len(given) == 1 and given[0].type == "func_literal":
            return self._fuzzing(tester, given[0])
        return None

    def _subtest(self, given: list[Syntax], before: Node, after: Node, *tester: Node) -> Node | None:
        if len(given) != 2:
            return None
        title, function = given
        real = do(method_call(tester[0], "is_real")) if tester else EMPTY
        late = self.as_written(function) if self._sees_only_the_last_row(function) else EMPTY
        run = do(Node("call", None, (self._called_here(function), *tester)))
        return Node("case", None, (block(self._said([title]), real, late, before, run, after),))

    def _sees_only_the_last_row(self, function: Syntax) -> bool:
        """A parallel subtest starts when its loop is over."""
        if "Parallel" not in text(function) or not self.file.shares_loop_variables:
            return False
        return any(self.place(one) in self.loop_variables for one in trees.walk(function) if one.type == "identifier")

    def _fuzzing(self, tester: Node, function: Syntax) -> Node:
        """Each seed is a check of its own. One that is added after this does not run."""
        code = self.function(function)
        inputs = (Node("import", f"input {number}") for number in range(1, len(code.parameters)))
        run = do(Node("call", None, (closure(code), tester, *inputs)))
        return block(run, Node("exit", "return", (NOTHING,)))

    def _asked(self, node: Syntax) -> tuple[Node | None, str, list[Syntax]]:
        """Of a call: the `t` whose method it is, if any; the method; and the arguments."""
        callee, given = children(node)[0], trees.arguments(node)
        owner = callee.child_by_field_name("operand")
        tester = self.expression(owner) if owner and self._is_a_tester(owner) else None
        return tester, text_at(callee, "field"), given

    def _is_a_tester(self, node: Syntax) -> bool:
        if self.suite and text(node).endswith(".T()"):
            return self.place(children(node)[0].child_by_field_name("operand")) == self.receiver
        return self.place(node) in self._testers


def _has_a_call(node: Syntax) -> bool:
    return "(" in text(node) and any(one.type == "argument_list" for one in trees.walk(node))
