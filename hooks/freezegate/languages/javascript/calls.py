"""JavaScript's functions, its calls, and what is awaited."""

from __future__ import annotations

from collections.abc import Callable

from freezegate.languages import model
from freezegate.languages.javascript import forms, library, type_checks
from freezegate.languages.javascript.nodes import END_OF_MODULE, imported
from freezegate.languages.javascript.variables import Variables
from freezegate.languages.model import NOTHING, Node, block, do, operator, outside_call
from freezegate.languages.syntax.lowering import Given, closure
from freezegate.languages.syntax.nodes import WORDS, constant, inline, invoke, loop, returns
from freezegate.languages.syntax.trees import Syntax, arguments, children, has_token, part, text, text_at


class Calls(Variables):
    _awaits_its_result = False  # of the function that is being lowered

    def function(self, node: Syntax, *, awaits_its_result: bool = False) -> Node:
        """It takes any number of arguments. One that looks at `arguments` is never written out."""
        listed, body = forms.parameters(node), part(node, "body")
        given = [Given(one, "*") if text(one).startswith("...") else Given(one, "", NOTHING) for one in listed]
        if not given or not given[-1].kind:
            given.append(Given(None, "*"))
        is_async = has_token(node, "async")

        def lowered() -> Node:
            if body.type != "statement_block":
                return self._returned(body)
            own = {text(name) for one in listed for name in forms.names_in(one)}
            hoisted = {text(name): name for name in reversed([*forms.hoisted_from(body)]) if text(name) not in own}
            return block(self.reserve(hoisted.values()), self.statement(body))

        outer, self._awaits_its_result = self._awaits_its_result, awaits_its_result
        code = self.code(given, lowered, is_async=is_async)
        self._awaits_its_result = outer
        return closure(code._replace(is_generator=has_token(node, "*") or _reads_arguments(node)))

    value_arrow_function = value_function_expression = value_generator_function = function

    def _returned(self, node: Syntax) -> Node:
        return returns(self.awaited(node) if self._awaits_its_result else self.expression(node))

    def do_return_statement(self, node: Syntax) -> Node:
        return self._returned(children(node)[0]) if children(node) else super().do_return_statement(node)

    def awaited(self, node: Syntax) -> Node:
        return self.waited_for(self.expression(node))

    def waited_for(self, value: Node) -> Node:
        if value.kind == "import" and value.label.endswith(END_OF_MODULE):
            return value
        return (value if value.kind == "call" else outside_call(library.VALUE, value))._replace(label=model.WAIT)

    def value_await_expression(self, node: Syntax) -> Node:
        return self.awaited(children(node)[0])

    def value_call_expression(self, node: Syntax) -> Node:
        callee, listed, given = part(node, "function"), part(node, "arguments"), arguments(node)
        name = text(callee)
        if listed.type == "template_string":
            return self._tagged(callee, listed)
        is_an_import = name in ("require", "import") and name not in self.variables
        if is_an_import and len(given) == 1 and (module := forms.string(given[0])):
            return imported(module)
        if name.startswith("expectTypeOf"):
            return type_checks.expectation(node, self.expression)
        if known := self._of_a_list(node) or (name == "RegExp" and _pattern(given)):
            return known
        values = self.all(given)
        if name == "Object.freeze" and [one.kind for one in values] == ["list"]:
            return invoke(Node("attribute", library.WRITTEN, (self.expression(callee),)), *values)
        if _may_be_cut_short(node):
            values = tuple(map(maybe, values))
        types = node.child_by_field_name("type_arguments")
        if types and any(map(type_checks.is_a_check, name.split("."))):
            values += (type_checks.type_of(types, self.expression), *type_checks.silencers(node))
        return invoke(self.expression(callee), *values)

    def _tagged(self, tag: Syntax, template: Syntax) -> Node:
        if text(tag) == "String.raw" and "${" not in text(template):
            return constant(text(template)[1:-1])
        pieces = (self.inner(one) if forms.is_a_hole(one) else constant(text(one)) for one in children(template))
        return invoke(self.expression(tag), operator("template", *pieces))

    def _of_a_list(self, node: Syntax) -> Node | None:
        """A call of `forEach`, `map` or `includes`."""
        callee, given = part(node, "function"), arguments(node)
        if text_at(callee, "property") == "includes" and len(given) == 1 and "?." not in text(callee):
            return outside_call(library.INCLUDES, self.owner(callee), self.expression(given[0]))
        if rounds := self._as_a_loop(node, "forEach", do):
            return inline(rounds)
        rounds = self._as_a_loop(node, "map", lambda value: Node("emit", None, (value,)))
        return rounds and Node("collect", "list", (rounds,))

    def do_call_expression(self, node: Syntax) -> Node | None:
        return self._as_a_loop(node, "map", do)

    def _as_a_loop(self, node: Syntax, method: str, use: Callable[[Node], Node]) -> Node | None:
        """`rows.forEach(row => ...)`."""
        callee, given = part(node, "function"), arguments(node)
        if text_at(callee, "property") != method or len(given) != 1:
            return None
        takes = len(forms.parameters(given[0])) if given[0].type in forms.FUNCTIONS else 2
        if takes > 2 or "..." in text_at(given[0], "parameters"):
            return None
        over, row, place = self.owner(callee), self.temporary(), self.temporary()
        function = self.expression(given[0])
        if takes < 2:
            return loop(row, over, use(invoke(function, row)))
        pair = Node("tuple", None, (place, row))
        return loop(pair, outside_call(model.PAIRS, over), use(invoke(function, row, place)))

    def value_new_expression(self, node: Syntax) -> Node:
        constructor, given = part(node, "constructor"), arguments(node)
        if text(constructor) == "RegExp" and (pattern := _pattern(given)):
            return pattern
        return invoke(self.expression(constructor), *self.all(given), Node("keyword", "new", (WORDS["true"],)))

    def inner(self, node: Syntax | None) -> Node:
        """The value of the first node in it."""
        return self.expression(next(iter(children(node)), None))

    def owner(self, node: Syntax) -> Node:
        owner = self.field(node, "object")
        return operator("optional", owner) if has_token(node, "optional_chain") else owner


def _may_be_cut_short(node: Syntax | None) -> bool:
    """Whether a `?.` stands in the chain that leads to a call, and not only in an argument on the way."""
    while node and not has_token(node, "?.") and not has_token(node, "optional_chain"):
        node = node.child_by_field_name("function") or node.child_by_field_name("object")
        node = node and forms.bare(node)
    return node is not None


def _reads_arguments(function: Syntax) -> bool:
    """An arrow function has none of its own."""
    pending = [part(function, "body")] if function.type != "arrow_function" else []
    while pending:
        node = pending.pop()
        if node.type == "identifier" and text(node) == "arguments":
            return True
        has_its_own = node.type in forms.ANY_FUNCTION and node.type != "arrow_function"
        if not has_its_own and b"arguments" in (node.text or b""):
            pending += node.named_children
    return False


def _pattern(given: list[Syntax]) -> Node | None:
    """The literal that `RegExp` makes of these arguments, if they are written out."""
    if [one.type for one in given] == ["regex"]:
        return Node("opaque", text(given[0]))
    source, flags, *rest = [*map(forms.string, given), "", ""]
    if not source or flags is None or any(rest) or "\\/" in source:
        return None
    return Node("opaque", "/".join(["", source.replace("/", "\\/"), flags]))


def maybe(value: Node) -> Node:
    """What follows `?.` may never be worked out."""
    return value if value.kind in ("constant", "name") else operator("and", Node("opaque", "?."), value)
