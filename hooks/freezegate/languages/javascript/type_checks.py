"""The checks that TypeScript's compiler makes for a test. Only here are types read.

expectTypeOf(a).toEqualTypeOf<B>()     assertType<B>(a)     type _ = Expect<Equal<A, B>>
"""

from __future__ import annotations

from collections.abc import Callable

from freezegate.languages.javascript import forms
from freezegate.languages.model import Node, bind, block, do, operator, outside_call
from freezegate.languages.syntax.trees import Syntax, children, part, text, text_at

Lower = Callable[[Syntax], Node]  # of an expression
VERBS = ("expect", "assert", "Expect", "Assert")
SILENCERS = ("@ts-ignore", "@ts-expect-error")


def is_a_check(name: str) -> bool:
    return name.startswith(VERBS) and "Type" in name


def are_among(words: list[str]) -> bool:
    """Whether a file with these words may have such checks."""
    return any(is_a_check(word) or word in ("Expect", "Assert") for word in words)


def is_a_checking_alias(alias: Syntax) -> bool:
    return part(alias, "value").type == "generic_type" and text_at(alias, "value").startswith(VERBS)


def variable_of(name: Syntax) -> Node:
    """A type and a value may have the same name."""
    return Node("name", f"type {text(name)}")


def alias(node: Syntax, lower: Lower) -> Node:
    value = type_of(part(node, "value"), lower)
    if parameters := node.child_by_field_name("type_parameters"):
        value = operator("of", type_of(parameters, lower), value)
    named = bind(variable_of(part(node, "name")), value)
    return block(named, do(outside_call("assertType", value, *silencers(node)))) if is_a_checking_alias(node) else named


def expectation(node: Syntax, lower: Lower) -> Node:
    """A chain that starts with `expectTypeOf`."""
    root, links = forms.chain(node)
    parts = []
    for word, given in links:
        types = given and given.prev_named_sibling
        values = [type_of(types, lower)] if types and types.type == "type_arguments" else []
        parts.append(operator(f"{word}()" if given else word, *values, *map(lower, children(given))))
    return outside_call("assertType", lower(root), *parts, *silencers(node))


def type_of(node: Syntax, lower: Lower) -> Node:
    """Its signs and its parts, whatever their layout. An alias stands for what it names."""
    if node.type == "type_identifier":
        return variable_of(node)
    if node.type == "identifier":  # after `typeof`
        return lower(node)
    if node.type == "string":
        return Node("constant", forms.string(node))
    if not children(node):
        return Node("opaque", text(node))
    signs = "".join(one.type for one in node.children if not one.is_named and one.type not in (",", ";"))
    parts = [type_of(one, lower) for one in children(node)]
    if node.type == "union_type":  # which may start with a `|`
        return operator("|", *parts) if parts[1:] else parts[0]
    return operator(signs or node.type, *parts)


def silencers(node: Syntax) -> list[Node]:
    """The comments above or in its statement that keep the compiler from failing it."""
    statement = next(one for one in (node, *forms.ancestors(node)) if one.type.endswith(("statement", "declaration")))
    written, above = text(statement), statement.prev_sibling
    while above and above.type == "comment":
        written, above = written + text(above), above.prev_sibling
    return [Node("opaque", one) for one in SILENCERS if one in written]
