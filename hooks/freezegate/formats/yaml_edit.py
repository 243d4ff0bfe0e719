"""Editing YAML as text, so that its comments and layout stay. The caller checks the result by reading it back."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

import yaml

from freezegate.hints import Any


def with_value(text: str, keys: Sequence[str | int], value: Any) -> str:
    """`keys` lead down from the top. Mappings that are missing on the way are made."""
    node: Any = yaml.compose(text, yaml.SafeLoader)
    name = None
    for depth, key in enumerate(keys):
        if child := _child(node, key):
            name, node = child
            continue
        for inner in reversed(keys[depth + 1 :]):
            value = {inner: value}
        if isinstance(node, yaml.MappingNode) and node.value:
            return _with_pair(text, node, f"{key}: {_flow(value)}")
        value = {key: value}
        break
    if name is None:
        return text[: node.start_mark.index] + _flow(value) + text[_end(node) :]
    return f"{text[: name.end_mark.index]}: {_flow(value)}{text[_end(node) :]}"


def without_item(text: str, keys: Sequence[str | int], index: int) -> str:
    """Without one item of the list that `keys` lead to."""
    node: Any = yaml.compose(text, yaml.SafeLoader)
    for key in keys:
        child = _child(node, key)
        node = child and child[1]
    if not isinstance(node, yaml.SequenceNode):  # it comes from a merge key
        return text
    items, item = node.value, node.value[index]
    if len(items) == 1:
        return with_value(text, keys, [])
    if not node.flow_style:
        dashes = list(re.finditer(r"(?m)^ *-(?=\s)", text[: item.start_mark.index]))
        return text[: dashes[-1].start()] + text[_line_end(text, item) :] if dashes else text
    if index:
        return text[: _end(items[index - 1])] + text[_end(item) :]
    return text[: item.start_mark.index] + text[items[1].start_mark.index :]


def extended(text: str, key: str, items: list[Any], above: str = "") -> str:
    """With `items` at the end of the top-level list `key`. A new list of words goes over the key `above`."""
    root: Any = yaml.compose(text, yaml.SafeLoader)
    found = _child(root, key)
    if not found:
        return _with_list(text, root, key, items, above)
    name, node = found
    if not node.value or not isinstance(node, yaml.SequenceNode):
        emptied = text[: node.start_mark.index].rstrip(" ") + text[node.end_mark.index :]
        return _insert(emptied, emptied.index("\n", name.end_mark.index) + 1, _block(items, 2))
    if node.flow_style:
        words = (item if isinstance(item, str) and not root.flow_style else json.dumps(item) for item in items)
        return _insert(text, node.value[-1].end_mark.index, "".join(f", {word}" for word in words))
    dash = re.compile(r"(?m)^( *)-").search(text, name.end_mark.index)
    return _insert(text, _above_comments(text, node.end_mark.index), _block(items, len(dash[1]) if dash else 0))


def _with_list(text: str, root: Any, key: str, items: list[Any], above: str) -> str:
    if isinstance(root, yaml.MappingNode) and root.value and root.flow_style:
        return _insert(text, root.start_mark.index + 1, f"{json.dumps(key)}: {json.dumps(items)}, ")
    if isinstance(items[0], dict):
        return f"{text}{key}:\n{_block(items, 2)}"
    below = _child(root, above)
    position = _above_comments(text, below[0].start_mark.index) if below else len(text)
    return _insert(text, position, f"{key}: [{', '.join(items)}]\n")


def _child(node: Any, key: str | int) -> tuple[Any, Any] | None:
    """The key's node, if it has one, and the value's."""
    if isinstance(node, yaml.SequenceNode) and isinstance(key, int):
        return None, node.value[key]
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return next((pair for pair in pairs if pair[0].value == key), None)


def _with_pair(text: str, mapping: Any, pair: str) -> str:
    if mapping.flow_style:
        return _insert(text, _end(mapping.value[-1][1]), f", {pair}")
    indent = mapping.value[0][0].start_mark.column
    return _insert(text, _line_end(text, mapping), f"{' ' * indent}{pair}\n")


def _end(node: Any) -> int:
    """A block's own end mark lies past the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _line_end(text: str, node: Any) -> int:
    return text.index("\n", _end(node) - 1) + 1


def _flow(value: Any) -> str:
    in_a_list = yaml.safe_dump([value], sort_keys=False, width=10_000, allow_unicode=True, default_flow_style=True)
    return in_a_list.strip()[1:-1]


def _above_comments(text: str, position: int) -> int:
    """A comment just above a key belongs to that key, unless it heads the file."""
    lines = text[:position].splitlines(keepends=True)
    while lines and lines[-1].startswith(("#", "\n")):
        lines.pop()
    return sum(map(len, lines)) if lines else position


def _block(items: list[Any], indent: int) -> str:
    lines = yaml.safe_dump(items, sort_keys=False, width=10_000, allow_unicode=True).splitlines()
    return "".join(f"{' ' * indent}{line}\n" for line in lines)


def _insert(text: str, position: int, new: str) -> str:
    return text[:position] + new + text[position:]
