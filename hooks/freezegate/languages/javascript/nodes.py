"""The model's nodes for what JavaScript has of its own."""

from __future__ import annotations

from freezegate.languages import model
from freezegate.languages.model import NOTHING, Node, outside_call

END_OF_MODULE = '"'  # in an origin, between what the import says and the names that are taken from it


class Word:
    """`true`, `false` or `null`. Python's own would be equal to 1 and 0, and None stands for `undefined`."""

    def __init__(self, written: str) -> None:
        self._written = written

    def __bool__(self) -> bool:
        return self._written == "true"

    def __repr__(self) -> str:
        return self._written


WORDS = {word: Node("constant", Word(word)) for word in ("true", "false", "null")} | {"undefined": NOTHING}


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
