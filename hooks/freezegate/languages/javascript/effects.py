"""What a piece of code could change, as far as its syntax shows."""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.languages import model
from freezegate.languages.javascript import forms, library
from freezegate.languages.javascript.forms import callee_of, chain
from freezegate.languages.syntax.trees import Syntax, arguments, children, has_token, part, text

FOR_THE_RUNNER = {*library.HOOK_NAMES, *library.SKIPS, "retryTimes", "retries"}


def is_fresh(value: Syntax) -> bool:
    """Whether nothing else holds it: `new Map()`, `createApp(options)`, `express()`, `express.Router()`."""
    root, links = chain(value)
    if root.type in ("new_expression", "array", "object", "function_expression", "class"):
        return True
    callee = callee_of(value)
    if text(root).startswith(("create", "make")) or callee.startswith(("vi.fn", "jest.fn")):
        return any(link.given for link in links[:1])
    is_a_maker = len(links) == 1 and (not links[0].word or links[0].word[0].isupper())
    return bool(callee) and is_a_maker and not callee.startswith("get") and not arguments(value)


def holds_a_name(value: Syntax) -> bool:
    """Through `{ calc }` or `makeProxy(calc)` one can change what `calc` is."""
    inner = children(value) if value.type in ("array", "object") else arguments(value)
    return any((one.child_by_field_name("value") or one).type.endswith("identifier") for one in inner)


def patches(node: Syntax) -> bool:
    """Whether working it out could change something that is not its own."""
    return any(map(_is_a_patch, _run(node)))


def _run(node: Syntax) -> Iterator[Syntax]:
    """With the insides of the functions that are called on the spot."""
    for one in forms.run_at_once(node):
        yield one
        if one.type == "call_expression" and (root := chain(one)[0]).type in forms.FUNCTIONS:
            yield from _run(part(root, "body"))


def _is_a_patch(node: Syntax) -> bool:
    if node.type != "call_expression":
        return node.type in forms.ASSIGNMENTS or has_token(node, "delete")
    callee = callee_of(node)
    word, nature = callee.rpartition(".")[2], library.nature(callee)
    is_of_a_variable = "(" not in callee or callee.startswith(("vi.mocked", "jest.mocked"))
    if nature == model.ALTERS and is_of_a_variable:
        return True
    return nature in (model.PATCHES, model.TAKES) or word in FOR_THE_RUNNER or callee == "expect.extend"
