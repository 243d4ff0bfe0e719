"""Calls of functions and methods, with `?` and `unwrap`."""

from __future__ import annotations

import re

from freezegate.languages import model
from freezegate.languages.model import NOTHING, Node, call, method_call, operator
from freezegate.languages.rust import library, literals, source
from freezegate.languages.rust.flow import always_fails, only_if
from freezegate.languages.rust.lower_names import PATH, Naming
from freezegate.languages.rust.marks import NEVER
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.trees import Syntax, children, text, text_at

A_MESSAGE = r'"_*"|&format!\([^(){}]*\)'  # masked; it makes no call of its own


class Calls(Naming):
    """A function is *strict* where its caller fails on the error that it returns. Then it fails itself, at each `?`
    and `Err`, and gives what is in its `Ok`."""

    _is_strict = False

    def value_await_expression(self, node: Syntax) -> Node:
        return _awaited(self.expression(children(node)[0]))

    def value_call_expression(self, node: Syntax, *, is_strict: bool = False) -> Node:
        callee, types = _callee(node)
        given = trees.arguments(node)
        if callee.type == "field_expression":
            return self._method_call(callee, given, types)
        if (owner := callee.child_by_field_name("path")) and owner.type == "generic_type" and not types:
            return self._call_on_a_generic_type(owner, text_at(callee, "name"), given)
        is_a_path = callee.type in ("identifier", "scoped_identifier") and PATH.fullmatch(text(callee))
        function = self.path(text(callee), is_strict=is_strict) if is_a_path else self.expression(callee)
        kind, _, word = self._definitions.outside(function).partition(".")
        if kind in library.NUMBERS and word in library.EXTREMES:
            return self.path(f"{kind}::{library.EXTREMES[word]}")
        return Node("call", None, (function, *self.all(given), *self._types(types)))

    def _call_on_a_generic_type(self, owner: Syntax, name: str, given: list[Syntax]) -> Node:
        """`Vec::<u8>::new()` is `Vec::new()` in a `let` with the type `Vec<u8>`."""
        kind, types = map(text, children(owner))
        called = Node("call", None, (self.path("".join(f"{kind}::{name}".split())), *self.all(given)))
        return self._with_a_type(called, self.as_written(kind + types))

    def _types(self, types: Syntax | None) -> list[Node]:
        return [Node("tuple", None, tuple(map(self.opaque, children(types))))] if types else []

    def _method_call(self, callee: Syntax, given: list[Syntax], types: Syntax | None) -> Node:
        """Types are not worked out, so it comes with each method of that name which the test side adds to one."""
        owner, name = callee.child_by_field_name("value"), text_at(callee, "field")
        if added := self._definitions.methods(self._module, name):
            return method_call(self._lent(owner), name, *self.all(given), *self._types(types), *added)
        if self._only_explains_a_failure(name, given):
            name, given = library.UNWRAPS[name], []
        if name == "unwrap" and not given:
            return self.unwrapped(owner)
        receiver = self._lent(owner)
        if name == "collect" and types:
            return method_call(receiver, name, self._collected(children(types)[0]))
        values = (*self.all(given), *self._types(types))
        if name == "contains" and len(values) == 1 and receiver.parts[:1] == (Node("name", "range"),):
            _, start, end = receiver.parts
            inner = self.held(values[0])
            return operator("and", operator(">=", inner, start), operator("<", inner, end))
        return method_call(receiver, name, *values) if values else self.asked_of(receiver, name)

    def _only_explains_a_failure(self, name: str, given: list[Syntax]) -> bool:
        """`expect("why")`, `expect(&format!("{n}"))` and `unwrap_or_else(|e| panic!("{e}"))`."""
        if name not in library.UNWRAPS or len(given) != 1:
            return False
        if name != "unwrap_or_else":
            return bool(re.fullmatch(A_MESSAGE, source.scan(text(given[0])).masked))
        body = without_braces(given[0].child_by_field_name("body") or given[0])
        return body.type == "macro_invocation" and always_fails(self.statement(body))

    def asked_of(self, receiver: Node, name: str) -> Node:
        """The call of a method with no arguments, in one form for all that mean the same."""
        if name in ("is_none", "is_some"):
            return operator("==" if name == "is_none" else "!=", receiver, NOTHING)
        if name == "abs":
            return call("abs", receiver)
        if name in library.OWNS and literals.is_a_string(receiver):
            return Node("call", None, (self.path("String::from"), receiver))
        if name == "as_bytes" and literals.is_a_string(receiver) and receiver.label.isascii():
            return operator("b", receiver)
        return method_call(receiver, "cloned" if name == "copied" else name)

    def is_variant(self, value: Node, variant: Syntax) -> Node:
        if question := library.ASKS_FOR.get(self.outside(variant)):
            return self.asked_of(value, question)
        return operator("is a", value, self.opaque(variant))

    def rows(self, node: Syntax | None) -> Node:
        callee = node.child_by_field_name("function") if node and node.type == "call_expression" else None
        name = text_at(callee, "field") if callee else ""
        if not callee or name not in (*library.ITERATES, "enumerate") or self._definitions.methods(self._module, name):
            return self.expression(node)
        inner = self.rows(callee.child_by_field_name("value"))
        return call(name, inner) if name == "enumerate" else inner

    def unwrapped(self, node: Syntax | None) -> Node:
        """What is in a `Result` or an `Option`, whose other case fails the test."""
        inner = children(node)[0] if node and node.type == "await_expression" else node
        if inner and inner.type == "call_expression":
            callee, given = _callee(inner)[0], trees.arguments(inner)
            if (name := self.outside(callee)) in ("Ok", "Some", "Err") and len(given) == 1:
                value = self.expression(given[0])
                if name != "Err":
                    return value
                self.before.append(Node("check", None, (NEVER, value)))
                return NOTHING
            if PATH.fullmatch(path := text(callee)) and self.path(path, is_strict=True) != self.path(path):
                value = self.value_call_expression(inner, is_strict=True)
                return value if inner == node else _awaited(value)
        return method_call(self.expression(node), "unwrap") if node else NOTHING

    def value_try_expression(self, node: Syntax) -> Node:
        if self._is_strict:
            return self.unwrapped(children(node)[0])
        tried = self.held(self.expression(children(node)[0]))
        self.before.append(only_if(operator("failed", tried), Node("exit", "return", (operator("error", tried),))))
        return method_call(tried, "unwrap")

    def _lent(self, node: Syntax | None) -> Node:
        variable = self.variables.get(text(node)) if node and node.type == "identifier" else None
        if variable and variable.place in self.plain:
            self.target(text(node), is_lent=True)
        return self.expression(node)

    def _typed(self, value: Node, kind: Syntax | None, given: Syntax | None) -> Node:
        """A type stays where it may choose what is done."""
        if not kind or value.kind != "call":
            return value
        callee, written = value.parts[0], text(kind)
        if callee == Node("name", model.RECORD) or text(given).replace("::<", "<").startswith(f"{written}::"):
            return value
        if (callee.kind, callee.label) == ("attribute", "collect"):
            return value if len(value.parts) > 1 else value._replace(parts=(callee, self._collected(kind)))
        is_a_result = kind.parent and kind.parent.type == "function_item"
        is_telling = not is_a_result and written.removeprefix("&") not in library.PRIMITIVES
        if not is_telling and not re.search(library.INFERS, text(given)):
            return value
        return self._with_a_type(value, self.opaque(kind))

    def _with_a_type(self, called: Node, kind: Node) -> Node:
        """To an outside function it is one more argument."""
        callee, typed = called.parts[0], operator("as", kind)
        if callee.kind == "attribute" or self._definitions.outside(callee):
            return called._replace(parts=(*called.parts, typed))
        return operator("of", called, typed)

    def _collected(self, kind: Syntax) -> Node:
        """What `collect` is told to make. The items of a `Vec` are those that it is given."""
        return self.as_written(re.sub(r"(?s)^Vec\s*<.*", "Vec", text(kind)))


def without_braces(node: Syntax) -> Syntax:
    """`a` for `{ a }`."""
    inside = children(node)
    return inside[0] if node.type == "block" and len(inside) == 1 else node


def _callee(node: Syntax) -> tuple[Syntax, Syntax | None]:
    """With the types that it is given."""
    callee = children(node)[0]
    if callee.type == "generic_function":
        return children(callee)[0], callee.child_by_field_name("type_arguments")
    return callee, None


def _awaited(value: Node) -> Node:
    return value._replace(label="await") if value.kind == "call" and not value.label else call("await", value)
