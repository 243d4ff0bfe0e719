"""The shapes of the model that Java's lowering makes and looks for."""

from __future__ import annotations

from collections.abc import Sequence

from freezegate.languages import model
from freezegate.languages.java import library
from freezegate.languages.java.instance import is_outside
from freezegate.languages.model import NOTHING, Node
from freezegate.languages.syntax.nodes import invoke


def called(node: Node) -> str:
    """The outside name of what it calls."""
    return str(node.parts[0].label) if node.kind == "call" and is_outside(node.parts[0]) else ""


def class_of(kind: Node) -> Node:
    return Node("attribute", "class", (kind,))


def check(condition: Node) -> Node:
    return Node("check", None, (condition, NOTHING))


def raises(kind: Node, caught: Node, body: Node, *options: Node) -> Node:
    return Node("context", None, (model.call(model.RAISES, kind, *options), caught, body))


def busy(messages: Sequence[Node]) -> list[Node]:
    """What is left of messages: those that do something, such as skip."""
    left = (one for one in messages if not _is_idle(one))
    return [invoke(one) if one.kind == "function" else one for one in left]


def _is_idle(node: Node) -> bool:
    if node.kind == "function":
        return _is_idle(node.label.code().body)
    if node.kind == "call":
        callee = node.parts[0]
        is_named = callee.kind == "attribute" or is_outside(callee)
        if not is_named or not library.only_tells(callee.label.rpartition(".")[2]):
            return False
    if node.kind == "bind" or (node.kind, node.label) == ("exit", "raise"):
        return False
    return all(map(_is_idle, node.parts))
