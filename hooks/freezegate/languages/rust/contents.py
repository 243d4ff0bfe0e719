"""What a module holds once its macros are expanded, and which macros and helpers are within its reach."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from freezegate.errors import Invalid
from freezegate.languages.rust import library, macros, marks, paths, source
from freezegate.languages.rust.crates import SUITES, Crates, Module, is_an_include, wrapped
from freezegate.languages.rust.source import CALL, Item, Token
from freezegate.languages.syntax import remembered

TYPES, VALUES = ("mod", "trait", "enum", "union", "type", "struct"), ("fn", "const", "static")
PASTED = r"\[\s*<([\w\s]+)>\s*\]"  # [<test_ a>]
SEEN_OUTSIDE = rf"\b(?:pub|impl|mod|include|macro_\w+|{'|'.join(sorted(library.RUNS_BY_ITSELF))})\b"


def serves_tests(module: Module, item: Item) -> bool:
    return module.is_for_tests or paths.serves_tests(item)


def is_shared(module: Module, item: Item) -> bool:
    """Whether it is for tests, and other files than those below its own may use it."""
    if not serves_tests(module, item) or paths.is_a_test(item):
        return False
    is_loaded = module.is_a_file or any("macro_" in mark for mark in item.marks + module.line.marks)
    return item.is_public or (item.kind in ("macro_rules", "impl") and is_loaded)


class Contents:
    def __init__(self, crates: Crates) -> None:
        self.crates = crates
        self.items = cache(self._items)
        self.related = cache(self._related)
        self.nearby = cache(self._nearby)
        self._helpers = cache(self._helper_modules)
        self._of_kind = cache(lambda module, kind: [item for item in module.items if item.kind == kind])
        self._macros_of: dict[Module, list[tuple[Item, Item]]] = {}  # each with the item that it is or stands in

    def modules(self, module: Module) -> Iterator[Module]:
        """It, and those that are written in it."""
        yield module
        for item in self.items(module):
            if item.is_an_inline_mod and (inner := self.crates.child(module, item)):
                yield from self.modules(inner)

    def _items(self, module: Module) -> list[Item]:
        """With what its macros write. Raises Invalid."""
        found: list[Item] = []
        defined = self._macros_of[module] = []
        pending, size = module.items[::-1], 0
        try:
            while pending:
                item = pending.pop()
                written = self._written_by(module, item) if item.kind == CALL else None
                if written is None:
                    found.append(item)
                    defined += ((one, item) for one in _macros_in(item))
                    continue
                pending += written[::-1]
                size += len(item.code)
                if size > macros.MOST_WRITTEN:
                    raise Invalid(f"{module.path}:{item.line}: {macros.TOO_MUCH}")
        except Invalid:
            del self._macros_of[module]
            raise
        return found

    def _written_by(self, module: Module, call: Item) -> list[Item] | None:
        if is_an_include(call):
            return None
        if rules := self.macros(module, call.last_name, call.line):
            text = macros.expanded(rules[0].inside, call.inside) if len(rules) == 1 else None
        elif call.last_name in ("paste", "item"):
            text = re.sub(PASTED, lambda found: "".join(found[1].split()), call.inside)
        else:
            inner = [one for one in wrapped(call) if one.kind != CALL or one.code.endswith(("}", ";"))]
            if call.last_name == "quickcheck":
                inner = [one._replace(marks=(*one.marks, "quickcheck")) for one in inner]
            return inner or None
        if text is None:
            return None
        return [one._replace(marks=call.marks + one.marks) for one in source.outline(text, call.line)]

    def macros(self, module: Module, name: str, line: int) -> list[Item]:
        """The test side's definitions that a call on this line could mean. Nothing is sure if there are several."""
        found: list[Item] = []
        for around in module.outwards():
            if around not in self._macros_of:
                self.items(around)
            for rules, holder in reversed(self._macros_of[around]):
                if rules.name == name and holder.line <= line:
                    if serves_tests(around, rules) or serves_tests(around, holder):
                        found.append(rules)
                    if marks.compiled_if(rules.marks) == marks.ALWAYS:
                        return found + self._loaded(around, name, holder.line, line)
            found += self._loaded(around, name, 0, line)
            line = around.line.line
        return found or [item for _, item in self.nearby(module, "macro_rules") if item.name == name]

    def _loaded(self, module: Module, name: str, start: int, end: int) -> list[Item]:
        """The definitions in the files that are brought in between two lines."""
        lines = (one for one in module.loading if start <= one.line <= end and not one.is_an_inline_mod)
        files = filter(None, (self.crates.child(module, one) for one in lines))
        defined = ((file, item) for file in files for item in self._of_kind(file, "macro_rules"))
        return [item for file, item in defined if item.name == name and serves_tests(file, item)]

    def may_define(self, module: Module, name: str) -> bool:
        """Whether a macro of this name that is written around a module, on either side, could write an item there."""
        defined = (one for other in self.related(module) for one in self._of_kind(other, "macro_rules"))
        templates = (template for one in defined if one.name == name for _, template in macros.rules_of(one.inside))
        keywords = (*TYPES, *VALUES, "use", "impl", "macro_rules")
        return any(word in keywords for template in templates for word in _outermost(template))

    def _nearby(self, module: Module, kind: str) -> list[tuple[Module, Item]]:
        """The test side's items of a kind in the related modules."""
        found = ((other, item) for other in self.related(module) for item in self._of_kind(other, kind))
        return [(other, item) for other, item in found if serves_tests(other, item)]

    def _related(self, module: Module) -> list[Module]:
        """Those around it, and the modules of helpers that these declare."""
        found = list(module.outwards())
        for one in found:  # which grows
            found += [helper for helper in self._helpers(one) if helper not in found]
        return found

    def _helper_modules(self, module: Module) -> list[Module]:
        """Not those that only hold tests, which then need not be read for the sake of their siblings."""
        inner = [item for item in module.items if item.kind == "mod" and serves_tests(module, item)]
        signs = self._signs_in(module, inner) if inner else {}
        helping = {item for item, found in signs.items() if "pub" in found or (found and item.name not in SUITES)}
        lines = (item for item in module.items if item in helping or item in module.loading)
        return list(filter(None, (self.crates.child(module, item) for item in lines)))

    def _signs_in(self, module: Module, inner: list[Item]) -> dict[Item, set[str]]:
        """The words of each by which it could show something to others, also through a macro that writes one."""
        crates = self.crates
        loaded = filter(None, (crates.child(module, one) for one in module.loading))
        defined = (item for one in (*module.outwards(), *loaded) for item in self._of_kind(one, "macro_rules"))
        pattern = "|".join([SEEN_OUTSIDE, *(item.name for item in defined if re.search(SEEN_OUTSIDE, item.inside))])

        def signs(text: str) -> set[str]:
            return set(re.findall(pattern, source.scan(text).masked))

        files = {item: path for item in inner if item.is_a_mod_line and (path := crates.file_of(module, item))}
        what = f"{pattern} in the modules of {module.path} {module.names}"
        found = remembered.of_each(crates.layout.tree, what, [*files.values()], lambda path: signs(crates.text(path)))
        return {item: found[files[item]] if item in files else signs(item.inside) for item in inner}


def _macros_in(item: Item) -> list[Item]:
    """The definitions that it leaves for the code after it."""
    items = item.items() if item.kind == "mod" and "macro_use" in item.marks else [item]
    return [one for one in items if one.kind == "macro_rules"]


def _outermost(template: list[Token]) -> Iterator[Token]:
    """The tokens that a rule writes outside any bracket."""
    for before, tree in pairwise(["", *template]):
        if before == "$" and isinstance(tree, list):
            yield from _outermost(tree[1:-1])
        else:
            yield tree
