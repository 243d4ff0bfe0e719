"""Values and claims as one short line of something like code."""

from __future__ import annotations

from freezegate.languages.expansion.claims import Claim
from freezegate.languages.expansion.trace import RUNS
from freezegate.languages.expansion.values import Value

WIDTH, DEPTH, ITEMS = 110, 7, 12
BRACKETS = {"list": "[]", "tuple": "()", "set": "{}", "dict": "{}"}
SENTENCES = {"true": "{0}", "false": "not {0}", "contains": "{1} in {0}", "lacks": "{1} not in {0}", RUNS: "{0}"}
SENTENCES["meets"] = "{0} {1}"


def claim(one: Claim) -> str:
    return SENTENCES.get(one.relation, "{0} {2} {1}").format(value(one.subject), value(one.expected), one.relation)


def value(one: Value) -> str:
    return _text(one, DEPTH)


def beside(old: str, new: str) -> tuple[str, str]:
    """Both within the width, and each around the place where they start to differ."""
    same = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), 0)
    start = max(0, min(same - WIDTH // 2, max(len(old), len(new)) - WIDTH))
    return _cut(old, start), _cut(new, start)


def _cut(text: str, start: int) -> str:
    return ("..." if start else "") + text[start : start + WIDTH] + ("..." if len(text) > start + WIDTH else "")


def first_difference(old: Value, new: Value) -> tuple[Value, Value]:
    """The smallest parts that hold all that differs between two values, if it lies too deep to be shown."""
    while value(old) == value(new) and len(old.parts) == len(new.parts):
        pair = next((pair for pair in zip(old.parts, new.parts, strict=True) if pair[0].shape != pair[1].shape), None)
        if not pair:
            break
        old, new = pair
    return old, new


def _text(one: Value, depth: int) -> str:
    kind, label = one.kind, one.label
    if kind == "constant":
        return str(one.held) if type(one.held) is int and one.held.bit_length() < 999 else str(label)[:999]
    if not one.parts and kind not in BRACKETS:
        return str(kind if label is None else label).strip("_")
    if not depth:
        return "..."
    shown = one.parts[:ITEMS] if depth > DEPTH - 3 else one.parts[:4]
    parts = [_text(part, depth - 1) for part in shown] + ["..."] * (len(shown) < len(one.parts))
    if kind in ("call", "pure", "expected") and parts:
        return f"{parts[0]}({', '.join(parts[1:])})"
    if kind in BRACKETS:
        return BRACKETS[kind][0] + ", ".join(parts) + BRACKETS[kind][1]
    if kind == "operator":
        return _operation(label, parts)
    forms = {"attribute": f"{parts[0]}.{label}", "index": f"{parts[0]}[{parts[-1]}]", "keyword": f"{label}={parts[0]}"}
    forms |= dict.fromkeys(("inside", "unpacked", "each", "carried"), parts[0])
    forms |= {"spread": f"{label}{parts[0]}", "enter": f"with {parts[0]}", "item": f"each of {parts[0]}"}
    return forms.get(kind) or f"{label if kind == 'members' else kind}({'; '.join(parts)})"


def _operation(sign: str, parts: list[str]) -> str:
    if sign in ("when", "format"):
        return parts[0]
    if sign == "if":
        return f"({parts[1]} if {parts[0]} else {parts[2]})"
    if len(parts) == 1:
        return f"{'-' if sign == 'negative' else sign + ' '}{parts[0]}"
    return f" {'+' if sign == 'text' else sign} ".join(parts)
