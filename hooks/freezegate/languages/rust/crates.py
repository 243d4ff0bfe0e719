"""The tree of modules: which `mod` line brings in each file, and under which attributes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.languages.layout import Layout
from freezegate.languages.python.folders import above, folder_of
from freezegate.languages.rust import marks, source
from freezegate.languages.rust.manifest import Package
from freezegate.languages.rust.source import CALL, INNER_MARK, Item
from freezegate.text import decoded

USUAL_ROOTS = ("/src/lib.rs", "/src/main.rs")
ASTRAY = "cfg(some `mod` line brings the file in)"  # the mark of a file for which none is found
SUITES = ("test", "tests")


class Module:
    """A file, a `mod` with braces, or a block with items. A block and an included file have no name."""

    def __init__(self, path: str, folder: str, items: list[Item], parent: Module | None, line: Item) -> None:
        """`line` is the item of its parent that it is."""
        self.path = path
        self.folder = folder  # where the files of its `mod` lines are
        self.items = items + [part for item in items if item.kind == "impl" for part in _parts_for_tests(item)]
        self.parent = parent
        self.line = line
        self.name = line.name if line.kind == "mod" else ""
        own_marks = line.marks + tuple(item.marks[0] for item in items if item.kind == INNER_MARK)
        is_a_suite = self.name in SUITES and any(marks.are_for_tests(item.marks) for item in items)
        self.root: Module = self
        self.names: tuple[str, ...] = (self.name,) if self.name else ()  # its path in the crate
        self.marks: tuple[str, ...] = marks.that_matter(own_marks)
        self.is_for_tests: bool = is_a_suite or marks.are_for_tests(own_marks)
        if parent:
            self.root = parent.root
            self.names = parent.names + self.names
            self.marks = parent.marks + self.marks
            self.is_for_tests |= parent.is_for_tests

    @property
    def is_a_file(self) -> bool:
        return not self.parent or self.parent.path != self.path

    def outwards(self) -> Iterator[Module]:
        module: Module | None = self
        while module:
            yield module
            module = module.parent

    @cached_property
    def loading(self) -> list[Item]:
        """The items that bring in another module's macros."""
        return [one for one in self.items if is_an_include(one) or (one.kind == "mod" and "macro_use" in one.marks)]


class Crates:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.text = cache(self._text)
        self.child = cache(self._child)
        self.lines = cache(self._lines)
        self.package = cache(lambda path: self._package_in(self._top(path)))
        self._package_in = cache(lambda folder: Package(layout, folder))
        self._homes: dict[str, Module] = {}
        self._being_placed: set[str] = set()

    def items(self, path: str) -> list[Item]:
        """Raises Invalid."""
        text = self.text(path)
        try:
            return source.outline(text)
        except Invalid as error:
            raise Invalid(f"{path}:{error}") from None

    def home(self, path: str) -> Module:
        """The file as a module of its crate. Raises Invalid."""
        if path not in self._homes:
            self._being_placed.add(path)
            try:
                self._homes[path] = self._placed(path)
            finally:
                self._being_placed.discard(path)
        return self._homes[path]

    def below(self, module: Module) -> Iterator[Module]:
        """The files that it brings in, however indirectly."""
        for owner, line in self.lines(module):
            if child := self.child(owner, line):
                yield child
                yield from self.below(child)

    def _placed(self, path: str) -> Module:
        """The likely parents are tried first, since the others take the manifest or a search."""
        if f"/{path}".endswith(USUAL_ROOTS):
            return self._root(path)
        top = self._top(path)
        folders = [one for one in above(folder_of(path)) if one.startswith(top)]
        usual = [
            file for one in folders for file in (f"{one}mod.rs", f"{one[:-1]}.rs", f"{one}lib.rs", f"{one}main.rs")
        ]
        if found := self._as_a_child(path, usual):
            return found
        targets = self.package(path).targets
        if path in targets or path == top + "build.rs":
            return self._root(path)
        found = self._as_a_child(path, [one for one in targets if folder_of(one) in folders])
        return found or self._as_a_child(path, self._naming_files) or self._root(path, ASTRAY)

    def _as_a_child(self, path: str, parents: list[str]) -> Module | None:
        stem = path.removesuffix(".rs").removesuffix("/mod").rpartition("/")[2]
        for parent in parents:
            if parent not in self._being_placed and self.layout.tree.entry(parent) and stem in self.text(parent):
                for owner, line in self.lines(self.home(parent)):
                    if self.file_of(owner, line) == path:
                        return self.child(owner, line)
        return None

    @cached_property
    def _naming_files(self) -> list[str]:
        """Those that may bring in a file by its path."""
        return self.layout.tree.search(["#[path", ", path =", "include!"], ["*.rs"])

    def _root(self, path: str, *conditions: str) -> Module:
        module = Module(path, folder_of(path), self.items(path), None, marked(*conditions))
        module.is_for_tests |= self._is_in_a_test_folder(path)
        return module

    def _lines(self, module: Module) -> list[tuple[Module, Item]]:
        """Each item of it, or of a module in it, that brings in a file."""
        found = []
        pending = module.items[::-1]
        while pending:
            item = pending.pop()
            if item.is_a_mod_line or is_an_include(item):
                found.append((module, item))
            elif item.kind in ("mod", CALL) and _may_bring_in_a_file(item.inside):
                if item.kind == CALL:
                    pending += wrapped(item)[::-1]
                elif inner := self.child(module, item):
                    found += self.lines(inner)
        return found

    def _child(self, parent: Module, item: Item) -> Module | None:
        """None if its file is absent."""
        if item.is_an_inline_mod:
            return Module(parent.path, f"{parent.folder}{_given_path(item) or item.name}/", item.items(), parent, item)
        path = self.file_of(parent, item)
        if not path or any(one.path == path for one in parent.outwards()):
            return None
        has_its_folder = path.endswith("/mod.rs") or item.kind == CALL or _given_path(item)
        module = Module(path, folder_of(path) if has_its_folder else f"{path[:-3]}/", self.items(path), parent, item)
        module.is_for_tests |= self._is_in_a_test_folder(path)
        return module

    def file_of(self, owner: Module, line: Item) -> str:
        """Empty if there is none, or if a `cfg_attr` chooses it."""
        if any(one.name == "path" and one.when != marks.ALWAYS for one in marks.read(line.marks)):
            return ""
        if line.kind == CALL:
            choices = [folder_of(owner.path) + line.inside.split('"')[1]]
        elif given := _given_path(line):
            choices = [(folder_of(owner.path) if owner.is_a_file else owner.folder) + given]
        else:
            choices = [f"{owner.folder}{line.name}.rs", f"{owner.folder}{line.name}/mod.rs"]
        return next(filter(self.layout.tree.entry, map(posixpath.normpath, choices)), "")

    def _is_in_a_test_folder(self, path: str) -> bool:
        return self.layout.is_test_side(folder_of(path) + "_")

    def _top(self, path: str) -> str:
        return next((one for one in above(folder_of(path)) if self.layout.tree.entry(one + "Cargo.toml")), "")

    def _text(self, path: str) -> str:
        """Raises Invalid."""
        text = decoded(self.layout.tree.read(path, limits.SOURCE) or b"").removeprefix("\ufeff").replace("\r\n", "\n")
        return "//" + text if text.startswith("#!/") else text


@lru_cache(maxsize=8)
def crates_of(layout: Layout) -> Crates:
    return Crates(layout)


def marked(*said: str, line: int = 0) -> Item:
    """In place of the `mod` line of a module that has none."""
    return Item("", "", said, "", "", line)


def is_an_include(item: Item) -> bool:
    return item.name == "include" and item.kind == CALL and bool(re.fullmatch(r'\s*"[^"]+\.rs"\s*,?\s*', item.inside))


def _may_bring_in_a_file(code: str) -> bool:
    return "include!" in code or ("mod" in code and bool(re.search(r"\bmod\s+\S+\s*;", code)))


def wrapped(call: Item) -> list[Item]:
    """The items in the call of a macro that cannot be expanded, such as `cfg_if!`. Each is there on its terms."""
    items = call.items()
    if call.inside.lstrip().startswith("@"):  # the name of one of its rules, as in `quickcheck! { @as_items ... }`
        items = call._replace(inside=re.sub(r"@\s*\w+", "", call.inside, count=1), code="").items()
    branches = [one.heading for one in items if not one.kind and one.code.endswith("}")]
    terms = (f"cfg({call.name}!)", *(one.marks[0] for one in items if one.kind == INNER_MARK))
    found = []
    for item in items:
        item = item._replace(marks=(*call.marks, *terms, *item.marks))
        if item.kind not in ("", INNER_MARK):
            found.append(item)
        elif item.heading in branches:
            found += wrapped(item._replace(name=" ".join(branches[: branches.index(item.heading) + 1])))
    return found


def _parts_for_tests(impl: Item) -> list[Item]:
    """Its `#[cfg(test)]` methods, as an `impl` of their own."""
    if "cfg" not in impl.inside:
        return []
    inside = "\n".join(one.text for one in impl.items() if marks.are_for_tests(one.marks))
    part = impl._replace(marks=(*impl.marks, "cfg(test)"), code=f"{impl.heading}{{{inside}}}", inside=inside)
    return [part] if inside else []


def _given_path(item: Item) -> str:
    paths = (one for one in marks.read(item.marks) if one.name == "path")
    return next((source.spelled(one.given).partition('"')[2].rpartition('"')[0] for one in paths), "")
