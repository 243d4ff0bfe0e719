"""`lane_ledger.json` as text: strict reading and stable writing."""

from __future__ import annotations

import json
from collections import Counter

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.hints import Any


def empty() -> dict[str, Any]:
    return {"version": 1, "tests": [], "tokens": []}


def load(data: bytes, path: str) -> dict[str, Any]:
    twice: list[str] = []

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
            where = found.get("name") or found.get("signature") or "one object"
            twice.append(f"{path}: the key {repeated!r} is given twice in {where}; keep one")
        return found

    def number(text: str) -> float:
        if not abs(value := float(text)) < float("inf"):
            raise ValueError(f"{text} is not a finite number")
        return value

    try:
        document = json.loads(data, object_pairs_hook=unique, parse_constant=number, parse_float=number)
        if data.count(b"[") + data.count(b"{") > limits.NESTING and _too_deep(document):
            raise RecursionError
    except json.JSONDecodeError as error:
        raise Invalid(f"{path}:{error.lineno}:{error.colno}: not valid JSON ({error.msg}); correct it") from None
    except ValueError as error:
        raise Invalid(f"{path}: not valid JSON in UTF-8 ({error}); correct it") from None
    except RecursionError:
        raise Invalid(f"{path}: nested deeper than the limit of {limits.NESTING} levels; flatten it") from None
    if twice:
        raise Invalid("\n".join(twice))
    if not isinstance(document, dict) or not isinstance(document.get("tests"), list):
        raise Invalid(f'{path}: must be an object with a list of rows, such as {{"tests": []}}')
    if not isinstance(document.get("tokens", []), list):
        raise Invalid(f'{path}: "tokens" must be a list; write [] or leave it out')
    return document


def _too_deep(document: object) -> bool:
    level: list[Any] = [document]  # the objects and lists at one depth
    for _ in range(limits.NESTING):
        contents = (value.values() if type(value) is dict else value for value in level if type(value) in (dict, list))
        level = [child for children in contents for child in children if type(child) in (dict, list)]
    return bool(level)


def dump(document: dict[str, Any]) -> bytes:
    """One row a line, sorted, so that a diff shows whole rows and parallel branches seldom conflict."""
    parts = []
    for key, value in document.items():
        if key in ("tests", "tokens") and value:
            rows = ",\n".join(f"    {_json(row)}" for row in sorted(value, key=_order))
            parts.append(f'  "{key}": [\n{rows}\n  ]')
        else:
            parts.append(f"  {_json(key)}: {_json(value)}")
    return ("{\n" + ",\n".join(parts) + "\n}\n").encode("utf-8", "backslashreplace")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _order(row: object) -> list[str]:
    return [str(row.get(key, "")) for key in ("name", "test_id", "signature")] if isinstance(row, dict) else []
