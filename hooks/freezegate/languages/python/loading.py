"""The files that skip whatever loads them, as `numpy = pytest.importorskip("numpy")` at the top of a helper does."""

from __future__ import annotations

import re
from collections.abc import Iterable

from freezegate.languages.python.module import Module
from freezegate.languages.python.modules import Modules
from freezegate.text import words

A_SKIP = r"\bimportorskip\(|\ballow_module_level\b|\braise [\w.]*SkipTest\b"


def skips_behind(loaded: Iterable[Module], importer: Module, modules: Modules) -> set[str]:
    """Those in these files, and in all of the test side that they or the importer import."""
    found = set()
    pending = [*loaded, *_imported_by(importer, modules)]
    seen = {importer}
    while pending:
        module = pending.pop()
        if module not in seen:
            seen.add(module)
            pending += _imported_by(module, modules)
            if line := skip_in(module):
                found.add(f"`{line}`, as {module.path.rpartition('/')[2]} is loaded")
    return found


def skip_in(module: Module) -> str:
    """A line outside its functions that skips, or that names a function which does."""
    skipping = {one.name for one in module.functions.values() if re.search(A_SKIP, one.text)}
    for line in map(str.strip, module.source.lines):
        is_code = line and not line.startswith(("def ", "async ", "#", "@"))
        if is_code and (re.search(A_SKIP, line) or ("(" in line and not skipping.isdisjoint(words(line)))):
            return line
    return ""


def _imported_by(module: Module, modules: Modules) -> list[Module]:
    paths = {home[0] for origin in module.origins if (home := modules.locate(module.path, origin))}
    return list(filter(None, (modules.readable(path) for path in sorted(paths) if modules.layout.is_test_side(path))))
