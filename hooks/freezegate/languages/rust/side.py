"""Which names of a file can bear on tests, and where. The product's names are not among them."""

from __future__ import annotations

from collections.abc import Container
from contextlib import suppress
from functools import cache, cached_property, partial

from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING
from freezegate.languages import model
from freezegate.languages.model import EVERY_TEST, Node, Part, Scope
from freezegate.languages.rust import marks
from freezegate.languages.rust.contents import is_shared, serves_tests
from freezegate.languages.rust.crates import Module, is_an_include
from freezegate.languages.rust.leaks import RustLeaks
from freezegate.languages.rust.names import Names
from freezegate.languages.rust.paths import is_a_test
from freezegate.languages.rust.reader import Reader
from freezegate.languages.rust.source import CALL, Item
from freezegate.languages.side import Side
from freezegate.languages.syntax.side import Users
from freezegate.languages.syntax.signatures import Signatures
from freezegate.languages.syntax.typed import TypedSide
from freezegate.text import words

if TYPE_CHECKING:
    from freezegate.languages.expansion.names import Space
    from freezegate.languages.expansion.statements import Expansion

# A name that no test mentions, for a file's `mod` lines. When it is stale, the tests below are looked over.
LINES = " "


class RustSide(TypedSide):
    _reader: Reader

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self.users = DirectUsers(reader)
        self._entries = cache(self._read)
        self._text = cache(reader.text)
        self._leaks = RustLeaks(self)

    @cached_property
    def signatures(self) -> Signatures:
        return RustSignatures(self._reader)

    def text_of(self, path: str) -> str:
        """It is asked for each test that is compared."""
        return self._text(path)

    def definitions(self, path: str) -> dict[str, str]:
        found: dict[str, list[str]] = {}
        for name, text, _ in self._entries(path):
            found.setdefault(name, []).append(text)
        return {name: "\n".join(texts) for name, texts in found.items()} | {LINES: str(sorted(self._lines(path)))}

    def over_the_run(self, path: str, tests: Container[str] | None = None) -> set[str]:
        return self._leaks.over_the_run(path, tests)

    def uncalled_tests(self, path: str) -> set[str]:
        return {LINES}

    def exported(self, path: str, stale: set[str], head: Side) -> set[str]:
        assert isinstance(head, RustSide)
        shown = {name for side in (self, head) for name, _, is_shown in side._entries(path) if is_shown}
        return (stale & shown) | ({LINES} if self._lines(path) - head._lines(path) else set())

    def loose_names(self, path: str, stale: set[str], *, is_imported: bool) -> list[str]:
        return sorted(stale & self._loose(path).keys())

    def space_of(self, expansion: Expansion, path: str, owner: str) -> Space:
        parts = []
        for name, found in self._loose(path).items():
            values = tuple(self._reader.definitions.of(module, item, False) for module, item in found)
            code = partial(model.bind, Node("name", name), Node("list", None, values))
            parts.append(Part(0, (name,), "", False, code))
        return expansion.space(Scope(path, "", parts, is_class=False))

    def _loose(self, path: str) -> dict[str, list[tuple[Module, Item]]]:
        """What checks without being a test: a `const _`, and the `main` of a test with no harness.

        In a crate of tests in which none is found, another crate's macros may well write them.
        """
        reader = self._reader
        found: dict[str, list[tuple[Module, Item]]] = {}
        target = reader.crates.package(path).targets.get(path)
        wanted = [("const", "_")]
        if target and target.kind == "test" and target.settings.get("harness") is False:
            wanted.append(("fn", "main"))
        with suppress(Invalid):
            seems_empty = target and target.kind == "test" and not reader.unit(path).tests
            for module in reader.contents.modules(reader.crates.home(path)):
                for item in reader.contents.items(module):
                    if (item.kind, item.name) in wanted and serves_tests(module, item):
                        found.setdefault(item.name, []).append((module, item))
                    elif seems_empty and item.kind == CALL and item in reader.definitions.acting(module):
                        found.setdefault(EVERY_TEST, []).append((module, item))
        return found

    def _lines(self, path: str) -> set[str]:
        """On which terms the file brings in each other one."""
        crates = self._reader.crates
        try:
            lines = crates.lines(crates.home(path))
        except Invalid:
            return set()
        return {
            f"{owner.names} {owner.marks} {marks.that_matter(one.marks)} {one.name} {one.inside}"
            for owner, one in lines
        }

    def _read(self, path: str) -> list[tuple[str, str, bool]]:
        """Each name, a text behind it, and whether another file may see it."""
        reader = self._reader
        found: list[tuple[str, str, bool]] = []
        try:
            for module in reader.contents.modules(reader.crates.home(path)):
                acting, has_files = reader.definitions.acting(module), bool(reader.crates.lines(module))
                as_written = set(module.items)
                calls = " ".join(sorted({item.name for item in module.items if item.kind == CALL}))
                for item in reader.contents.items(module):
                    is_shown = (has_files and not is_a_test(item)) or is_shared(module, item)
                    meanings = [(EVERY_TEST, item.text)] if item in acting else _meanings(module, item)
                    writers = "" if item in as_written else calls  # so that it is stale when one of them is
                    found += ((name, f"{module.names} {writers} {text}", is_shown) for name, text in meanings)
        except Invalid:
            return [(EVERY_TEST, "cannot be read", True)]
        return found


class DirectUsers(Users):
    def hands_on(self, file: str, path: str) -> bool:
        """A file's users are all that could reach it, through however many imports."""
        return False


class RustSignatures(Signatures):
    _reader: Reader

    @cached_property
    def _names(self) -> Names:
        return Names(self._reader.contents, is_deep=True)

    def origin(self, path: str, dotted: str) -> tuple[str, bool]:
        try:
            root = self._names.crates.home(path).root
            return self._defined(root, dotted) if "." in dotted else (_imported_macro(root, dotted), False)
        except Invalid:
            return dotted, False

    def _defined(self, root: Module, dotted: str) -> tuple[str, bool]:
        names = self._names
        first, *rest = dotted.split(".")
        start = "crate" if first == names.dotted(root) else first
        found, *others = names.resolve(root, [start, *rest])
        if others or not isinstance(found, str):
            return dotted, False
        for end, name in enumerate(rest):  # the first name that is no module is the one that must be defined
            owner = names.resolve(root, [start, *rest[:end]], is_a_module=True)[0]
            if isinstance(owner, Module) and names.look_up(owner, name, False):
                return found, end + 1 == len(rest) or super().origin(root.path, dotted)[1]
        return found, False


def _imported_macro(root: Module, name: str) -> str:
    """With the crate that `#[macro_use] extern crate` takes it from, if there is only one."""
    crates = [item.name for item in root.items if item.kind == "crate" and "macro_use" in item.marks]
    return f"{crates[0]}.{name}" if len(crates) == 1 else name


def _meanings(module: Module, item: Item) -> list[tuple[str, str]]:
    """Each name that an item gives a meaning for tests, with the text of that meaning."""
    if item.kind == "mod":
        return [(EVERY_TEST if "macro_use" in item.marks else item.name, f"{item.marks} {item.is_a_mod_line}")]
    if not serves_tests(module, item):
        return []
    if item.kind in ("use", "crate"):
        texts = ((name, f"{item.marks} {' '.join(path)}") for name, path in item.imports())
        return [(EVERY_TEST if name == "*" else name, text) for name, text in texts]
    if is_an_include(item):
        return [(EVERY_TEST, item.text)]
    names = {item.name}
    if item.kind in ("impl", "trait"):
        names = {*words(item.heading), *(one.name for one in item.items())} - {"impl", "for"}
    return [(name, item.text) for name in names if name]
