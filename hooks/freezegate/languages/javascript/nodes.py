"""The model's nodes for what JavaScript has of its own."""

from __future__ import annotations

from freezegate.languages import model
from freezegate.languages.model import Node, outside_call

END_OF_MODULE = '"'  # in an origin, between what the import says and the names that are taken from it


def member(owner: Node, name: str) -> Node:
    if owner.kind == "import":
        return Node("import", f"{owner.label}.{name}")
    return Node("attribute", name, (owner,))


def imported(module: str) -> Node:
    return Node("import", module + END_OF_MODULE)


def record(fields: dict[str, Node]) -> Node:
    """The fields go in as a spread, so that they keep their order."""
    keywords = tuple(Node("keyword", name, (value,)) for name, value in fields.items())
    return outside_call(model.RECORD, Node("spread", "*", (Node("tuple", None, keywords),)))
