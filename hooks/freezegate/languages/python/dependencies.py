"""The product's code that a name's value may rest on, followed from one top-level statement to the next."""

from __future__ import annotations

import re
from collections.abc import Iterable

from freezegate.languages.python.language import Python

DOTTED = r"[^\W\d]\w*(?:\.\w+)*"  # WINDOWS  compat.WINDOWS
DOT = r"(?<=\w)[\s\\)]*\.[\s\\]*"  # however it is laid out


def code_behind(python: Python, path: str, names: Iterable[str]) -> set[tuple[str, str]]:
    """(file, text) for each statement behind these dotted names, as `path` would import them. Raises Invalid.

    A module's own name rests on what it imports, which decides whether it can be loaded.
    """
    found: set[tuple[str, str]] = set()
    seen: set[tuple[str, str]] = set()
    pending = [python.modules.locate(path, name) for name in names]
    while pending:
        home, rest = pending.pop() or ("", [])
        module = python.modules.readable(home)
        if not module or (key := (home, "".join(rest[:1]))) in seen:
            continue
        seen.add(key)
        parts = python.reader.parts(home).scope(module.top).parts_of
        texts = [part.text for part in parts.get(rest[0], ())] if rest else ["", *module.imports.values()]
        if not python.layout.is_test_side(home):
            found.update((home, text) for text in texts)
        if rest:
            for used in {".".join(rest), *re.findall(DOTTED, re.sub(DOT, ".", " ".join(texts)))}:
                first, dot, others = used.partition(".")
                if first in module.imports:
                    pending.append(python.modules.locate(home, module.imports[first] + dot + others))
                elif first in parts:
                    pending.append((home, [first]))
                else:
                    pending += (python.modules.locate(home, star + used) for star in module.star_imports)
    return found
