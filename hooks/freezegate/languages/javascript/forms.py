"""Reading single forms of the syntax: strings, chains of calls, and the names that a statement declares."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from freezegate.hints import NamedTuple
from freezegate.languages.syntax.trees import Syntax, children, has_token, part, text, text_at

JAVASCRIPT = "tree_sitter_javascript.language"
TYPESCRIPT, TSX = "tree_sitter_typescript.language_typescript", "tree_sitter_typescript.language_tsx"
FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
DECLARED_FUNCTIONS = ("function_declaration", "generator_function_declaration")
ANY_FUNCTION = (*FUNCTIONS, *DECLARED_FUNCTIONS, "method_definition")
CLASSES = ("class_declaration", "abstract_class_declaration", "enum_declaration")
VARIABLES = ("lexical_declaration", "variable_declaration")
TYPE_ALIAS = "type_alias_declaration"
TYPES = (TYPE_ALIAS, "interface_declaration", "ambient_declaration", "function_signature")
ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "update_expression")
WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
AROUND_A_NEW_NAME = ("_pattern", "_parameter", "_parameters", "import_specifier", "import_clause", "_import")
EXITS = ("return_statement", "break_statement", "continue_statement")
STRINGS = ("string", "template_string")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}


class Link(NamedTuple):
    """`.word(given)`. Either may be missing."""

    word: str
    given: Syntax | None


def bare(node: Syntax) -> Syntax:
    """Without brackets and casts."""
    while node.type in WRAPPERS or node.type == "type_assertion":
        node = children(node)[-1 if node.type == "type_assertion" else 0]
    return node


def chain(node: Syntax) -> tuple[Syntax, list[Link]]:
    """`a.b(c).d` as `a` and its links. A key that is worked out has the word `*`."""
    links: list[Link] = []
    while True:
        node, given = bare(node), None
        if node.type == "call_expression":
            node, given = bare(part(node, "function")), part(node, "arguments")
        if node.type == "member_expression":
            links.append(Link(text_at(node, "property"), given))
        elif node.type == "subscript_expression":
            links.append(Link(string(part(node, "index")) or "*", given))
        elif given:
            links.append(Link("", given))
            continue
        else:
            return node, links[::-1]
        node = part(node, "object")


def callee_of(call: Syntax) -> str:
    """`a.b().c` of `a.b(1).c(2)`, however it is written. Empty for what is no call."""
    if call.type != "call_expression":
        return ""
    root, links = chain(call)
    written = text(root) + "".join(f".{link.word}" * bool(link.word) + "()" * bool(link.given) for link in links)
    return written.removesuffix("()")


def string(node: Syntax | None) -> str | None:
    """The value of a string that is written out."""
    if not node or node.type not in STRINGS or any(map(is_a_hole, node.children)):
        return None
    return "".join(map(piece, node.named_children))


def is_a_hole(piece: Syntax) -> bool:
    """The `${...}` of a template."""
    return piece.type == "template_substitution"


def piece(node: Syntax) -> str:
    written = text(node)
    if node.type != "escape_sequence":
        return written
    if written[1] in "xu":  # \x41  \u0041  \u{1F600}
        with suppress(ValueError, OverflowError):
            return chr(int(written[2:].strip("{}"), 16))
    return ESCAPES.get(written[1:], written if written[1:2].isdigit() else written[1:])


def key_of(entry: Syntax) -> str | None:
    """Of an entry of an object or of a pattern. None if it is worked out, or a spread."""
    if entry.type.startswith("shorthand"):
        return text(entry)
    key = entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry.child_by_field_name("left")
    if not key or key.type == "computed_property_name":
        return None
    return string(key) if key.type == "string" else text(key)


def parameters(function: Syntax) -> list[Syntax]:
    alone = function.child_by_field_name("parameter")
    listed = [alone] if alone else children(function.child_by_field_name("parameters"))
    return [one for one in listed if text_at(one, "pattern") != "this"]


def returned_by(function: Syntax) -> Syntax | None:
    """The value of a function that does nothing but return it."""
    body = function.child_by_field_name("body") if function.type in FUNCTIONS else None
    if body and body.type == "statement_block":
        is_one_return = [one.type for one in children(body)] == ["return_statement"]
        body = next(iter(children(children(body)[0])), None) if is_one_return else None
    return body and bare(body)


def names_in(pattern: Syntax) -> Iterator[Syntax]:
    """The variables that a pattern declares or assigns."""
    pattern = bare(pattern)
    if pattern.type in ("identifier", "shorthand_property_identifier_pattern", "type_identifier"):
        yield pattern
    elif pattern.type in ("object_pattern", "array_pattern", "rest_pattern"):
        for one in children(pattern):
            yield from names_in(one)
    elif pattern.type.endswith(("_pattern", "_parameter")):
        inner = (pattern.child_by_field_name(field) for field in ("pattern", "left", "value"))
        yield from names_in(next(filter(None, inner)))


def is_declared(name: Syntax) -> bool:
    """Whether this use of a name makes a variable, a function or a class."""
    outer = next(ancestors(name))
    if name.type == "shorthand_property_identifier_pattern" or outer.type.endswith(AROUND_A_NEW_NAME):
        return name.type.endswith(("identifier", "pattern"))
    return name.type != "property_identifier" and name in map(outer.child_by_field_name, ("name", "parameter"))


def declared_by(statement: Syntax) -> list[Syntax]:
    if statement.type in VARIABLES:
        return [name for one in children(statement) for name in names_in(part(one, "name"))]
    return [part(statement, "name")] if statement.type in (*DECLARED_FUNCTIONS, *CLASSES) else []


def run_at_once(node: Syntax) -> Iterator[Syntax]:
    """The node and those in it, apart from the insides of functions."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if node.type not in ANY_FUNCTION:
            pending += reversed(node.named_children)


def hoisted_from(node: Syntax) -> Iterator[Syntax]:
    """What `var` declares, which the whole function sees."""
    if b"var" in (node.text or b""):
        for one in run_at_once(node):
            if one.type == "variable_declaration":
                yield from declared_by(one)
            elif one.type == "for_in_statement" and has_token(one, "var"):
                yield from names_in(part(one, "left"))


def ancestors(node: Syntax) -> Iterator[Syntax]:
    """The nodes that hold it, from the inside out."""
    outer = node.parent
    while outer:
        yield outer
        outer = outer.parent


def contains(outer: Syntax, inner: Syntax) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte
