"""The tests that pytest-bdd's `scenarios(...)` makes from feature files, each written out as a function."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator
from itertools import count

from freezegate import limits
from freezegate.formats import gherkin
from freezegate.hints import NamedTuple
from freezegate.languages.python.folders import folder_of
from freezegate.languages.python.layout import Layout
from freezegate.languages.python.module import Module
from freezegate.languages.python.scopes import Function
from freezegate.languages.python.source import Source


class Scenario(NamedTuple):
    title: str
    tags: list[str]
    statements: list[str]


def generated(module: Module, layout: Layout) -> dict[str, Function]:
    """By the names that pytest-bdd gives them. A scenario that `@scenario` binds to a function is left to that."""
    bound = set()
    for function in module.functions.values():
        for mark in function.stub.decorator_list:
            if isinstance(mark, ast.Call) and module.dotted(mark) == "pytest_bdd.scenario":
                path = _place(module, layout, mark, _argument(mark, 0, "feature_name"))
                bound.add((path, _argument(mark, 1, "scenario_name")))
    found: dict[str, Function] = {}
    for path in _feature_files(module, layout):
        text = (layout.tree.read(path, limits.SOURCE) or b"").decode("utf-8-sig", "replace")
        for scenario in _scenarios(text):
            if (path, scenario.title) not in bound:
                bound.add((path, scenario.title))
                name = next(one for one in _names(scenario.title) if one not in found and one not in module.top.names)
                found[name] = _function(module, scenario)
    return found


def _feature_files(module: Module, layout: Layout) -> Iterator[str]:
    for statement in module.top.body:
        call = statement.value if isinstance(statement, ast.Expr) else None
        if isinstance(call, ast.Call) and module.dotted(call) == "pytest_bdd.scenarios":
            for written in filter(None, map(_text, call.args)):
                place = _place(module, layout, call, written)
                if layout.tree.entry(place):
                    yield place
                elif not place.startswith(("/", "..")):
                    below = layout.folders.files_below("" if place == "." else place + "/")
                    yield from (path for path in below if path.endswith(".feature"))


def _place(module: Module, layout: Layout, call: ast.Call, written: str) -> str:
    settings = layout.settings_for(module.path)
    configured = "".join(settings.options.get("bdd_features_base_dir", []))
    given = _argument(call, None, "features_base_dir") or configured
    base = folder_of(settings.path) + given if given else folder_of(module.path)
    return posixpath.normpath(posixpath.join(base, written))


def _argument(call: ast.Call, position: int | None, name: str) -> str:
    if position is not None and position < len(call.args):
        return _text(call.args[position])
    return next((_text(keyword.value) for keyword in call.keywords if keyword.arg == name), "")


def _text(node: ast.expr) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _names(title: str) -> Iterator[str]:
    name = "test_" + re.sub(r"^\d+_*", "", re.sub(r"\W", "", title.replace(" ", "_"))).lower()
    yield name
    yield from (f"{name}_{number}" for number in count(1))


def _scenarios(text: str) -> list[Scenario]:
    """Each starts from the tags and the background of its feature and its rule. Locks store a hash of the result."""
    found: list[Scenario] = []
    current = outer = feature = Scenario("", [], [])
    is_a_check = False  # `And` and `But` go on as the step before them
    for block in gherkin.blocks(text.splitlines()):
        if block.keyword == "Rule":
            current = outer = Scenario("", [*feature.tags], [*feature.statements])
        elif block.keyword in gherkin.SCENARIOS:
            current = Scenario(block.title, [*outer.tags], [*outer.statements])
            found.append(current)
        current.tags.extend(block.tags.replace("@", " ").split())
        for kind, line in block.lines:
            if kind == gherkin.QUOTED:
                current.statements.append(f"data({line.strip()!r})")
            elif kind == gherkin.ROW:
                current.statements.append(f"data({[cell.strip() for cell in line.split('|')]!r})")
            elif kind == gherkin.STEP:
                word, _, step = line.partition(" ")
                is_a_check = word == "Then" or (is_a_check and word not in ("Given", "When"))
                current.statements.append(f"assert step({step!r})" if is_a_check else f"step({step!r})")
    return found


def _function(module: Module, scenario: Scenario) -> Function:
    """It counts as written in the file that calls `scenarios`."""
    marks = "".join(f"@tag({tag!r})\n" for tag in scenario.tags)
    body = "".join(f"    {statement}\n" for statement in scenario.statements or ["pass"])
    written = Module(Source(f"\n{marks}def scenario():\n{body}".encode, module.path))
    function = next(iter(written.functions.values()))
    function.owner = module.top
    return function
