"""Values and claims as one short line of something like code."""

from __future__ import annotations

from collections.abc import Collection

from freezegate.languages import model
from freezegate.languages.expansion.claims import Claim
from freezegate.languages.expansion.trace import RUNS
from freezegate.languages.expansion.values import Value, shapes_within

WIDTH = 110
MOST_VALUES = 300  # that are written out for one line
SHORT = 24  # characters, past which a part that did not change is left out
NAMES = {model.NEAR: "approx", model.RAISES: "raises", model.WARNS: "warns", model.SKIP: "skip"}
BRACKETS = {"list": "[]", "tuple": "()", "set": "{}", "dict": "{}"}
SENTENCES = {"true": "{0}", "false": "not {0}", "contains": "{1} in {0}", "lacks": "{1} not in {0}", "meets": "{0} {1}"}


def claim(one: Claim, other: Claim | None = None) -> str:
    """With the test's own variables. Beside another, the parts that only this one has are written out."""
    writer = _Writer(_only_in(one[1:], other[1:]) if other else ())
    subject, expected = (writer.text(side) for side in one[1:])
    if one.relation == RUNS:
        return subject
    return SENTENCES.get(one.relation, "{0} {2} {1}").format(subject, expected, one.relation)


def value(one: Value, other: Value | None = None) -> str:
    return _Writer(_only_in([one], [other]) if other else {one.shape}).text(one)


def label_of(one: Value) -> str:
    """As it is usually written. A number's own label is in hexadecimal, which has no limit of length."""
    return str(one.held if type(one.held) is int and one.held.bit_length() < 999 else one.label)


def lines(old: str, new: str) -> tuple[str, str]:
    """Both within the width, and each around the place where they start to differ."""
    shorter = min(len(old), len(new))
    same = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    start = max(0, min(same - WIDTH // 2, max(len(old), len(new)) - WIDTH))
    return f"was: {cut(old, start)}", f"now: {cut(new, start)}"


def cut(text: str, start: int = 0, width: int = WIDTH) -> str:
    return ("..." if start else "") + text[start : start + width] + ("..." if len(text) > start + width else "")


def _only_in(ours: Collection[Value], theirs: Collection[Value]) -> set[int]:
    return shapes_within(ours).keys() - shapes_within(theirs).keys()


class _Writer:
    def __init__(self, differing: Collection[int]) -> None:
        self._differing = differing
        self._left = MOST_VALUES

    def text(self, one: Value) -> str:
        kind, label = one.kind, one.label
        self._left -= 1
        if kind == "constant":
            return label_of(one)
        if one.name and one.shape not in self._differing:
            return one.name
        if not one.parts and kind not in BRACKETS:
            return NAMES.get(label) or str(kind if label is None else label)
        if self._left < 0:
            return "..."
        parts = self._parts(one)
        if parts[0:1] == [model.RECORD]:
            return "{" + ", ".join(parts[1:]) + "}"
        if kind in ("call", "pure", "expected"):
            return f"{parts[0]}({', '.join(parts[1:])})"
        if kind in BRACKETS:
            return BRACKETS[kind][0] + ", ".join(parts) + BRACKETS[kind][1]
        if kind == "operator":
            return _operation(label, parts)
        forms = {
            "attribute": f"{parts[0]}.{label}",
            "index": f"{parts[0]}[{parts[-1]}]",
            "keyword": f"{label}={parts[0]}",
        }
        forms |= dict.fromkeys(("inside", "unpacked", "each", "carried"), parts[0])
        forms |= {"spread": f"{label}{parts[0]}", "enter": f"with {parts[0]}", "item": f"each of {parts[0]}"}
        return forms.get(kind) or f"{label if kind == 'members' else kind}({'; '.join(parts)})"

    def _parts(self, one: Value) -> list[str]:
        """Where there are many or long ones, those that did not change make way."""
        is_a_list = one.kind in (*BRACKETS, "function", "members")
        is_crowded = len(one.parts) > 4 and is_a_list and one.shape in self._differing
        found: list[str] = []
        for at, part in enumerate(one.parts):
            is_same = bool(self._differing) and part.shape not in self._differing
            if is_same and is_crowded:
                text = "..."
            elif one.kind == "dict" and len(part.parts) == 2:
                text = ": ".join(map(self.text, part.parts))
            else:
                text = self.text(part)
            if is_same and len(self._differing) > 1 and len(text) > SHORT and (at or is_a_list):
                text = "..."
            if text != "..." or found[-1:] != ["..."]:
                found.append(text)
        return found if one.kind != "operator" else found + ["..."] * (len(one.parts) - len(found))


def _operation(sign: str, parts: list[str]) -> str:
    if sign in ("when", "format") or (sign == "default" and parts[1] == "None"):
        return parts[0]
    if sign == "if":
        return f"({parts[1]} if {parts[0]} else {parts[2]})"
    if len(parts) == 1:
        prefixes = {"negative": "-", "unary *": "*", "unary &": "&"}
        return prefixes.get(sign, f"{sign} ") + parts[0]
    return f" {'+' if sign == 'text' else sign} ".join(parts)
