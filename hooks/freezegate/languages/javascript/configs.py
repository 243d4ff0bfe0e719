"""The runners' files of settings, as flat tables. What is not written out stays code, and is compared as that."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from freezegate.hints import Any
from freezegate.languages.javascript import forms, projects
from freezegate.languages.javascript.forms import bare
from freezegate.languages.javascript.projects import (
    JEST,
    MANIFEST,
    MOCHA,
    PLAYWRIGHT,
    VITEST,
    Project,
    project_of,
    text_of,
)
from freezegate.languages.layout import Layout
from freezegate.languages.python.folders import folder_of
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.trees import Syntax, arguments, children, part, text, text_at
from freezegate.text import raw

Settings = dict[str, Any]  # by dotted key
VITE = "vite"
# How the names of each runner's files start, in the order in which it looks for them.
FILES = {
    JEST: ("jest.config.", MANIFEST),
    VITEST: ("vitest.config.", "vite.config."),
    MOCHA: (".mocharc.", MANIFEST),
    PLAYWRIGHT: ("playwright.config.",),
}
COMPILERS = ("tsconfig.", "jsconfig.")
DEFAULTS = r"\.\.\.(configDefaults\.exclude|defaultExclude)"  # Vitest's own list, which holds no test
OF_A_RUNNER = r"node:|(vitest|vite|jest|@jest|@playwright)(/|$)|(path|url)$"  # imports that bring no settings


class Code(str):
    """A value that is not written out, or not wholly."""

    items: Sequence[Any] = ()  # of a list


def governed_by(layout: Layout, path: str) -> Iterator[tuple[str, Settings, bool]]:
    """The settings that a file has a say in: their runner, and whether it finds them by itself. Raises Invalid."""
    project, name = project_of(layout, path), path.rpartition("/")[2]
    runners = [runner for runner, starts in FILES.items() if name.startswith(starts)]
    if not runners and not name.startswith(COMPILERS):
        yield JEST, _read(layout, path, JEST), False
    for runner in runners:
        if runner == VITEST and not project.has(VITEST):
            continue
        folder, values = in_force(project, runner)
        is_overruled = any(one.startswith(folder + FILES[runner][0]) for one in project.settings)
        if name != MANIFEST or (folder == folder_of(path) and not is_overruled):
            yield runner, values, True


def aliases(layout: Layout, path: str) -> Iterator[tuple[str, str]]:
    """The `imports` of a manifest or the `paths` of a compiler: each name, and where it may lead. Raises Invalid."""
    folder, table = folder_of(path), {}
    if path == folder + MANIFEST:
        table = projects.table_of(layout, folder, "imports")
    elif path.startswith(COMPILERS, len(folder)):
        values, start = _read(layout, path, ""), "compilerOptions.paths."
        folder += f"{values.get('compilerOptions.baseUrl', '.')}/"
        table = {key.removeprefix(start).strip('"'): value for key, value in values.items() if key.startswith(start)}
    for name, value in table.items():
        for _, targets in flat(name, value):  # one for each condition
            listed = targets if isinstance(targets, list) else [targets]
            for target in listed:
                yield name, posixpath.normpath(f"{folder}{target}")


@lru_cache(maxsize=16)
def in_force(project: Project, runner: str) -> tuple[str, Settings]:
    """The nearest settings, and their folder. Vitest's own file may take in Vite's. Raises Invalid."""
    layout = project.layout
    for folder in dict.fromkeys(map(folder_of, project.settings)):
        starts = [folder + start for start in FILES.get(runner, ())]
        files = [path for start in starts for path in project.settings if path.startswith(start)]
        if runner == VITEST and files and "vite.config" not in text_of(layout, files[0]):
            files = [path for path in files if path.rpartition(".")[0] == files[0].rpartition(".")[0]]
        found: Settings = {}
        for path in files:
            for key, value in _read(layout, path, runner).items():
                found[f"{key} in {path}" if key in found else key] = value
        if found or any(not path.endswith(MANIFEST) for path in files):
            return folder, found
    return project.folder, {}


def document(layout: Layout, path: str, tool: str) -> Any:
    """What a file says to a tool, which has a key of its own in a manifest. Raises Invalid."""
    written = text_of(layout, path)
    if not written and layout.tree.entry(path):
        layout.tree.read(path)  # which refuses a link
    if path.endswith(MANIFEST):
        return projects.manifest_of(layout, folder_of(path)).get(tool, {})
    if path.endswith((".yml", ".yaml")):
        from freezegate.formats import yaml_text

        return yaml_text.load(written, path) or {}
    if path.endswith((".json", ".jsonc")) and written.strip():  # which may have comments
        written = f"export default {written.strip()}"
    return _of_a_program(trees.parse(raw(written), path, forms.TYPESCRIPT))


def items_of(value: Any) -> list[Any]:
    """Of a list, which may be partly code. Any other value is one item."""
    if isinstance(value, Code) and value.items:
        return list(value.items)
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


@lru_cache(maxsize=16)
def _read(layout: Layout, path: str, runner: str) -> Settings:
    found = dict(flat("", document(layout, path, runner)))
    return {_of_vitest(key): one for key, one in found.items()} if runner == VITEST else found


def _of_vitest(key: str) -> str:
    """Its own settings are those under `test`."""
    return key.removeprefix("test.") if key.startswith("test.") or key == "root" else f"{VITE}.{key}"


def flat(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        yield key or "settings", value
        return
    for name, inner in value.items():
        first, dot, _ = str(name).partition(".")
        written = f'"{name}"' if dot and first.isidentifier() else str(name)  # or it would pass for a nested key
        yield from flat(f"{key}.{written}" if key else written, inner)


def _of_a_program(root: Syntax) -> Settings:
    """What it exports, beside each of its other statements."""
    statements = [one for one in children(root) if one.type not in (*forms.TYPES, "empty_statement")]
    exports = [one for one in statements if re.match(r"export default |module\.exports *=", text(one))]
    found: Settings = {}
    if len(exports) == 1:
        statements.remove(exports[0])
        last = children(exports[0])[-1]
        value = _configuration(part(last, "right") if last.type == "assignment_expression" else last)
        for one in statements:
            if one.type in forms.VARIABLES and [text(name) for name in forms.declared_by(one)] == [text(value)]:
                value = _configuration(children(one)[0].child_by_field_name("value") or value)
                statements.remove(one)
                break
        exported = _value(value)
        found = exported if isinstance(exported, dict) else {"settings": exported}
    for one in statements:
        module = forms.string(one.child_by_field_name("source")) or ""
        if not re.match(OF_A_RUNNER, module) and not text(one).startswith(("import type", '"use', "'use")):
            found[f"the statement {_code(one).replace('.', ' ')}"] = Code("")
    return found


def _configuration(node: Syntax) -> Syntax:
    """Without `defineConfig(...)`, and a function that only returns it."""
    node = bare(node)
    given, returned = arguments(node), forms.returned_by(node)
    if text_at(node, "function") in ("defineConfig", "defineProject") and len(given) == 1:
        return _configuration(given[0])
    return returned if returned and returned.type == "object" else node


def _value(node: Syntax) -> Any:
    node = bare(node)
    entries = children(node)
    if node.type == "object" and all(one.type == "pair" and forms.key_of(one) for one in entries):
        return {forms.key_of(one): _value(part(one, "value")) for one in entries}
    if node.type == "array":
        items = [_value(one) for one in entries if not re.fullmatch(DEFAULTS, text(one))]
        if all(type(one) is str for one in items):
            return items
        code = _code(node)
        code.items = items
        return code
    if (string := forms.string(node)) is not None:
        return string
    return json.loads(text(node)) if re.fullmatch(r"true|false|(0|[1-9]\d{0,9})(\.\d+)?", text(node)) else _code(node)


def _code(node: Syntax) -> Code:
    """Its tokens, whatever the quotes and the commas and semicolons at the ends."""
    return Code(re.sub(r"[,;](?=[\])}]|$)", "", trees.tokens([node]).replace("'", '"')))
