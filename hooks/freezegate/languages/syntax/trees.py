"""Parsing with tree-sitter, and reading its nodes as text."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from importlib.machinery import ExtensionFileLoader, PathFinder
from types import ModuleType

from freezegate.errors import Invalid, Problem
from freezegate.text import decoded

MISSING = "this freezegate has no parser for {0}; `pip install` it again, or make its bundle for this platform"

try:
    from tree_sitter import Language, Parser
    from tree_sitter import Node as Syntax
except ImportError:
    raise Problem(MISSING.format("any language but Python")) from None

__all__ = ["Syntax"]


@lru_cache(maxsize=128)  # the base and the head have most files in common
def parse(data: bytes, path: str, grammar: str) -> Syntax:
    """`grammar` is a package and its function, such as `tree_sitter_go.language`. Raises Invalid."""
    source = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    root = _parser(grammar).parse(source).root_node
    if root.has_error:
        wrong = root
        while inner := next((child for child in wrong.children if child.has_error), None):
            wrong = inner
        raise Invalid(f"{path}:{wrong.start_point.row + 1}: cannot be parsed, near {text(wrong)[:40]!r}")
    return root


@cache
def _parser(grammar: str) -> Parser:
    package, _, function = grammar.partition(".")
    try:
        return Parser(Language(getattr(_binding(package), function)()))
    except ImportError:
        raise Problem(MISSING.format(package.removeprefix("tree_sitter_"))) from None


def _binding(package: str) -> ModuleType:
    """A grammar's compiled module alone, since its package takes ten times as long to import. Else the package."""
    folder = PathFinder.find_spec(package)
    spec = folder and PathFinder.find_spec(f"{package}._binding", folder.submodule_search_locations)
    if not spec or not isinstance(spec.loader, ExtensionFileLoader):
        return import_module(package)
    module = spec.loader.create_module(spec)
    spec.loader.exec_module(module)
    return module


def text(node: Syntax | None) -> str:
    return decoded(node.text or b"") if node else ""


def children(node: Syntax | None) -> list[Syntax]:
    """The named ones, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def part(node: Syntax, field: str) -> Syntax:
    """A field that the grammar requires."""
    found = node.child_by_field_name(field)
    assert found
    return found


def text_at(node: Syntax, field: str) -> str:
    """Empty if the node has no such field."""
    return text(node.child_by_field_name(field))


def arguments(call: Syntax) -> list[Syntax]:
    return children(call.child_by_field_name("arguments"))


def has_token(node: Syntax, token: str) -> bool:
    return any(one.type == token for one in node.children)


def walk(node: Syntax) -> Iterator[Syntax]:
    """The node and all the named ones in it, in the order of the text."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def tokens(nodes: Iterable[Syntax], without: Container[tuple[int, int]] = ()) -> str:
    """The text without comments and white space. Locks hash it, so it must not depend on how a grammar cuts it.

    `without` holds the byte ranges of nodes to leave out.
    """
    found = []
    pending = list(nodes)[::-1]
    while pending:
        node = pending.pop()
        if "comment" in node.type or node.byte_range in without:
            continue
        if _is_one_token(node.type):
            found.append(text(node))
        elif node.child_count:
            pending += reversed(node.children)
        else:
            found.append("".join(text(node).split()))
    return "".join(found)


@cache
def _is_one_token(kind: str) -> bool:
    return any(word in kind for word in ("string", "char", "text_block", "regex"))
