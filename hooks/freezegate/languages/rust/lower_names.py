"""The names in a function, as the model's values."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from freezegate.hints import Protocol
from freezegate.languages.model import EMPTY, Node, call, do, operator
from freezegate.languages.rust import literals, marks, source
from freezegate.languages.rust.contents import Contents
from freezegate.languages.rust.crates import Module, marked
from freezegate.languages.rust.flow import MARKS, Flow, with_marks
from freezegate.languages.rust.marks import ALWAYS
from freezegate.languages.rust.names import Names
from freezegate.languages.rust.source import Item
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.trees import Syntax, children, text, text_at

PATH = re.compile(r"(?:::)?[\w#]+(?:::[\w#]+)*")
# In tokens that are spelled with spaces: a literal, or a path with the dot before it and the `!` or `:` after it.
MENTION = r'(?P<literal>"_*")|(?P<dot>(?<!\.)\. )?(?P<path>(?<!\w)[^\W\d]\w*(?: :: \w+)*)(?P<after> ! [(\[{]| :(?!:))?'
MACRO_DEPTH = 2  # how far the macros that opaque code mentions are followed


class Definitions(Protocol):
    """What the names around a function mean. Their module lowers them, and so stands above this one."""

    contents: Contents
    names: Names

    @property
    def value(self) -> Callable[..., Node]: ...

    @property
    def methods(self) -> Callable[[Module, str], list[Node]]: ...

    @property
    def macro(self) -> Callable[[Module, str, int], tuple[str, list[Item]]]: ...

    def outside(self, value: Node) -> str: ...

    @property
    def acts(self) -> Callable[[Module], list[Node]]: ...

    def mention(self, module: Module, item: Item) -> Node: ...


class Naming(Flow):
    def __init__(self, definitions: Definitions, module: Module, line: int, owner: str = "") -> None:
        """`owner` is what `Self` stands for."""
        super().__init__()
        self._definitions = definitions
        self._module = module
        self._line = line
        self._owner = owner

    def path(self, written: str, *, is_strict: bool = False) -> Node:
        first, *rest = written.replace("r#", "").removeprefix("::").split("::")
        if first in self.variables and (not rest or first[0].isupper()):
            found = self.variables[first].node
            for name in rest:
                found = Node("attribute", name, (found,))
            return found
        first = self._owner if first == "Self" and self._owner else first
        return self._definitions.value(self._module, (first, *rest), is_strict=is_strict)

    def outside(self, node: Syntax | None) -> str:
        """The outside name that an expression is, if it is one."""
        is_a_path = node and node.type in ("identifier", "scoped_identifier")
        return self._definitions.outside(self.expression(node)) if is_a_path else ""

    def value_identifier(self, node: Syntax) -> Node | None:  # type: ignore[override]
        written = trees.tokens([node])
        return self.path(written) if PATH.fullmatch(written) else None

    value_scoped_identifier = value_self = value_identifier

    def opaque(self, node: Syntax) -> Node:
        return self.as_written(text(node))

    def as_written(self, code: str, depth: int = 0) -> Node:
        """Its tokens, with a value in the place of each name that leads somewhere."""
        code = source.spelled(source.tidied(source.tokens(code)))
        parts: list[Node] = []
        pieces: list[str] = []
        at = 0
        for found in re.finditer(MENTION, source.scan(code).masked):
            name = (found["path"] or "").replace(" ", "")
            if found["literal"]:
                parts += map(self.path, literals.names_in(code[found.start() : found.end()]))
            elif found["dot"]:
                parts += self._definitions.methods(self._module, name)
            elif "!" in (found["after"] or ""):
                called, rules = self._macro(name)
                parts.append(Node("constant", called))
                parts += (self.as_written(one.inside, depth + 1) for one in rules if depth < MACRO_DEPTH)
            elif not found["after"] and self._definitions.outside(value := self.path(name)) != name:
                parts.append(value)
                pieces += (code[at : found.start()], "_")
                at = found.end()
        return Node("opaque", "".join([*pieces, code[at:]]), tuple(parts))

    def _macro(self, path: str) -> tuple[str, list[Item]]:
        return self._definitions.macro(self._module, path, self._line)

    @contextmanager
    def with_the_items_of(self, node: Syntax) -> Iterator[None]:
        """Those that a block defines are seen in all of it, and so are those that a macro in it may write."""
        outer, inside = self._module, with_marks(children(node))
        items = ["".join(f"#[{mark}]\n" for mark in said) + text(one) for said, one in inside if _is_an_item(one)]
        if items:
            self._enter(source.outline("\n".join(items), self._line + 1))
            hidden = self._definitions.names.bindings(self._module)
            self.variables = {name: one for name, one in self.variables.items() if name not in hidden}
            self.before += self._definitions.acts(self._module)
        for _, statement in inside:
            one = statement.children[0] if statement.type == "expression_statement" else statement
            name = text_at(one, "macro").rpartition("::")[2]
            if name and self._definitions.contents.may_define(self._module, name):
                self.before.append(do(call("define", self.opaque(one))))
        yield
        self._module = outer

    def _enter(self, items: list[Item]) -> None:
        outer = self._module
        self._module = Module(outer.path, outer.folder, items, outer, marked("cfg(test)", line=self._line))

    def do_macro_definition(self, node: Syntax) -> Node:
        """It is seen only from here on."""
        earlier = node.prev_named_sibling
        said = text(earlier) if earlier and earlier.type in MARKS else ""
        self._enter([one._replace(line=0) for one in source.outline(said + text(node))])
        return EMPTY

    def all(self, nodes: Iterable[Syntax]) -> tuple[Node, ...]:
        return tuple([where_compiled(said, self.expression(node)) for said, node in with_marks(nodes)])


def where_compiled(said: tuple[str, ...], value: Node) -> Node:
    """A value under these attributes."""
    condition = marks.compiled_if(said)
    return value if condition == ALWAYS else operator("only if", condition, value)


def _is_an_item(node: Syntax) -> bool:
    kinds = ("_item", "use_declaration", "extern_crate_declaration", "macro_definition")
    return node.type.endswith(kinds) and node.type not in MARKS
