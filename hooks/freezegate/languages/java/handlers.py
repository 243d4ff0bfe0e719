"""`try`, and the older ways to expect an exception."""

from __future__ import annotations

from freezegate.languages.java import assertions, library, types
from freezegate.languages.java.expressions import Expressions
from freezegate.languages.java.library import JUNIT_4, JUNIT_5
from freezegate.languages.java.nodes import busy, called, check, class_of, raises
from freezegate.languages.java.outline import EXITS, has, is_assigned
from freezegate.languages.model import EMPTY, NOTHING, Node, block, do, method_call, operator, outside_call
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.nodes import acts, constant, when
from freezegate.languages.syntax.trees import Syntax, arguments, children, part, text, text_at

FAILURES = ("AssertionError", "IllegalStateException", "RuntimeException")  # what a test throws in order to fail
# To open one of these changes nothing else, so `try (...)` is only a `finally` that closes it.
PLAIN_STREAMS = (
    *("StringReader", "InputStreamReader", "BufferedReader", "FileReader", "StringWriter"),
    *("ByteArrayInputStream", "FileInputStream", "ObjectInputStream", "ByteArrayOutputStream"),
)
NO_EXCEPTION_YET = library.RULES + "ExpectedException.none"


class Handlers(Expressions):
    test_body: Syntax | None = None  # if JUnit 4 calls this code, and no other method

    def statements(self, node: Syntax | None) -> Node:
        found = []
        rest = children(node)[::-1]
        while rest:
            first = rest.pop()
            if rest and self._fails_unless_caught(first, rest[-1]):
                rest.pop()
                found.append(self.do_try_statement(first, must_throw=True))
            elif node == self.test_body and (kind := self._told_the_rule(first, "expect", "Class")):
                return block(*found, self._under_the_rule(kind, rest[::-1]))
            else:
                found.append(self.statement(first))
        return block(*found)

    def _fails_unless_caught(self, tried: Syntax, after: Syntax) -> bool:
        """Whether a `try` ends in one of these ways, and the flag has no other use:

        catch (X e) { ...; return; } fail();
        catch (X e) { caught = true; ... } assertTrue(caught);
        """
        asserted = _call_in(after) if tried.type == "try_statement" else None
        if not asserted or not tried.parent or [one.type for one in children(tried)] != ["block", "catch_clause"]:
            return False
        body, catch = children(tried)
        if has(body, EXITS):
            return False
        in_the_catch = [trees.tokens([one]) for one in children(catch.child_by_field_name("body"))]
        receiver, name = asserted.child_by_field_name("object"), text_at(asserted, "name")
        if name == "fail":
            return in_the_catch[-1:] == ["return;"] and self.expression(asserted) == assertions.FAIL
        if self.callee(receiver, name, [])[0].label not in (JUNIT_4 + "assertTrue", JUNIT_5 + "assertTrue"):
            return False
        given = arguments(asserted)
        flag = trees.tokens(one for one in given if one.type != "string_literal")
        beside = [trees.tokens([one]) for one in children(tried.parent) if one.type == "local_variable_declaration"]
        uses = sum(one.type == "identifier" and text(one) == flag for one in trees.walk(tried.parent))
        return uses == 3 and f"boolean{flag}=false;" in beside and f"{flag}=true;" in in_the_catch

    def _told_the_rule(self, statement: Syntax, name: str, kind: str) -> Node | None:
        """The one argument, of this type, that the statement gives to a method of an `ExpectedException` rule."""
        told = _call_in(statement)
        if not told or text_at(told, "name") != name:
            return None
        receiver, given = text_at(told, "object"), arguments(told)
        field = None if receiver in self.variables else self.field_called(receiver)
        if not field or list(map(self.type_of, given)) != [kind]:
            return None
        is_a_rule = any(mark.name == "org.junit.Rule" for mark in self.classes.marks(field))
        is_known = called(self.inside(field.owner).expression(field.body)) == NO_EXCEPTION_YET
        return self.expression(given[0]) if is_a_rule and is_known and "public" in field.modifiers else None

    def _under_the_rule(self, kind: Node, rest: list[Syntax]) -> Node:
        caught, checks = self.temporary(), []
        while rest and (part := self._told_the_rule(rest[0], "expectMessage", types.TEXT)):
            checks.append(check(method_call(method_call(caught, "getMessage"), "contains", part)))
            rest = rest[1:]
        return block(raises(kind, caught, block(*map(self.statement, rest))), *checks)

    def do_throw_statement(self, node: Syntax) -> Node:
        """Any but a plain failure may be one that skips the test, or one that the test expects."""
        thrown = self.expression(children(node)[0])
        if called(thrown) == "AssertionError":
            thrown = outside_call("AssertionError", *busy(thrown.parts[1:]))
        first = EMPTY if called(thrown) in FAILURES else acts(constant("throw"))
        return block(first, Node("exit", "raise", (thrown,)))

    def do_try_statement(self, node: Syntax, *, must_throw: bool = False) -> Node:
        tried = part(node, "body")
        with self.scope():
            body = self._opened(children(node.child_by_field_name("resources")), tried)
        catches: list[Node] = []
        for clause in (one for one in children(node) if one.type == "catch_clause"):
            catches.append(self._catch(clause, catches))
        if _expects_the_first(body, catches) and not has(tried, EXITS):
            body, must_throw = block(*body.parts[:-1]), True
        if must_throw:
            kind, caught, checks = catches.pop(0).parts
            body = block(raises(kind, caught, body), checks)
        last = [children(one)[0] for one in children(node) if one.type == "finally_clause"]
        swallows = any(one.label for one in catches) or any(has(one, (*EXITS, "throw_statement")) for one in last)
        return Node("handler", swallows, (body, EMPTY, block(*map(self.statement, last)), *catches))

    do_try_with_resources_statement = do_try_statement

    def _opened(self, resources: list[Syntax], body: Syntax) -> Node:
        if not resources:
            return self.statement(body)
        name, resource = resources[0].child_by_field_name("name"), self.expression(children(resources[0])[-1])
        may_be_missing = resource.kind == "call" and resource.parts[0].label == "getResourceAsStream"
        if name and (may_be_missing or called(resource) in PLAIN_STREAMS):
            declared, stream = self.declare(name, resource), self.name(text(name))
            closing = do(method_call(stream, "close"))
            if may_be_missing:
                closing = when(operator("is not", stream, NOTHING), closing)
            return block(declared, Node("handler", False, (self._opened(resources[1:], body), EMPTY, closing)))
        held = self.temporary()
        declared = self.declare(name, held) if name else EMPTY
        return Node("context", None, (resource, held, block(declared, self._opened(resources[1:], body))))

    def _catch(self, node: Syntax, earlier: list[Node]) -> Node:
        """It carries on, unless it is sure to end in `fail` or to throw what it caught."""
        parameter, body = children(node)
        *_, listed, name = children(parameter)
        kinds = [class_of(self.kind(one)) for one in children(listed)]
        kind = operator("|", *kinds) if kinds[1:] else kinds[0]
        if failing := [one.parts[0] for one in earlier if not one.label]:
            kind = operator("but not", kind, *failing)
        with self.scope():
            caught = self.temporary()
            declared, done = self.declare(name, caught), self.statement(body)
        is_rethrown = trees.tokens(children(body)[-1:]) == f"throw{text(name)};" and not is_assigned(text(name), body)
        carries_on = has(body, EXITS) or not (is_rethrown or _ends_in_fail(done))
        return Node("catch", carries_on, (kind, caught, block(declared, done)))


def _call_in(statement: Syntax) -> Syntax | None:
    inner = children(statement)[0] if statement.type == "expression_statement" else None
    return inner if inner and inner.type == "method_invocation" else None


def _ends_in_fail(statement: Node) -> bool:
    if statement.kind == "block":
        return bool(statement.parts) and _ends_in_fail(statement.parts[-1])
    return statement == do(assertions.FAIL)


def _expects_the_first(body: Node, catches: list[Node]) -> bool:
    """`try { ...; fail(); } catch (X e) { ... }`, if X is not what `fail` throws, and any other `catch` fails."""
    if not catches or any(one.label for one in catches[1:]) or body.parts[-1:] != (do(assertions.FAIL),):
        return False
    kind = catches[0].parts[0].parts[0]
    return kind.kind == "import" and kind.label.endswith("Exception")
