"""What the rule asks of JavaScript beyond what it asks of every language."""

from __future__ import annotations

from functools import cached_property

from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING
from freezegate.languages.javascript import forms, scripts
from freezegate.languages.javascript.lasting import JsLeaks
from freezegate.languages.javascript.projects import project_of
from freezegate.languages.javascript.reader import Reader
from freezegate.languages.model import Node, block
from freezegate.languages.side import Side
from freezegate.languages.syntax.reader import Test
from freezegate.languages.syntax.side import SyntaxSide, is_a_sample
from freezegate.languages.syntax.signatures import Signatures
from freezegate.languages.syntax.trees import children, text

if TYPE_CHECKING:
    from freezegate.languages import protocols


class JsSide(SyntaxSide):
    _reader: Reader

    @cached_property
    def signatures(self) -> Signatures:
        return JsSignatures(self._reader)

    @cached_property
    def _leaks(self) -> JsLeaks:
        return JsLeaks(self)

    def left_otherwise(
        self, old: protocols.Test, new: protocols.Test, head: Side, altered: frozenset[str]
    ) -> tuple[str, str] | None:
        assert isinstance(head, JsSide)
        if old.id == new.id and self._leaks.are_alike(head._leaks, old.path, altered):
            return None
        before, after = self._leaks.felt_by(old), head._leaks.felt_by(new)
        if before == after:
            return None
        return min(before - after, default=""), min(after - before, default="")

    def as_a_script(self, path: str) -> Node:
        return block(*(scripts.of(level, has_tests) for level, has_tests in self._reader.blocks(path).items()))

    def is_a_script(self, path: str) -> bool:
        if not self._reader.layout.holds_tests(path) or is_a_sample(path) or not self._readable(path):
            return False
        return any(scripts.does_something(level, has_tests) for level, has_tests in self._reader.blocks(path).items())

    def surroundings(self, test: protocols.Test) -> str:
        """With what its suites define for it. Many suites have an `app`, and a change of one leaves the others be."""
        assert isinstance(test, Test)
        around = super().surroundings(test)
        defined = self._reader.level_of(test).definitions_for(f"{test.written} {around}")
        return f"{around} {defined}"


class JsSignatures(Signatures):
    """Follows `export ... from`, so that two ways to import one thing are one."""

    _reader: Reader

    def origin(self, path: str, dotted: str) -> tuple[str, bool]:
        file, words = self._reader.in_the_product(dotted)
        try:
            definition = self._definition(file, words[0], set()) if file else None
        except (Invalid, RecursionError):
            definition = None
        if not definition:
            return super().origin(path, dotted)
        home, name = definition
        return ".".join([f"./{home}", name, *words[1:]]), not words[1:] or words[-1] in self._reader.text(home)

    def _definition(self, file: str, name: str, seen: set[str]) -> tuple[str, str] | None:
        """The file and the name there of what a file exports."""
        if not file or file in seen:
            return None
        seen.add(file)
        exported_whole = []
        for statement in (one for one in children(self._reader.parse(file)) if one.type == "export_statement"):
            module, first = forms.string(statement.child_by_field_name("source")), children(statement)[0]
            source = project_of(self._reader.layout, file).file_of(file, module) if module else ""
            if first.type == "string":  # export * from "./a"
                exported_whole.append(source)
            elif name in map(text, children(first) if first.type == "namespace_export" else forms.declared_by(first)):
                return file, name
            if first.type == "export_clause":
                for one in children(first):
                    if text(children(one)[-1]) == name:  # a  or  a as b
                        return self._definition(source, text(children(one)[0]), set(seen)) or (file, name)
        return next(filter(None, (self._definition(source, name, seen) for source in exported_whole)), None)
