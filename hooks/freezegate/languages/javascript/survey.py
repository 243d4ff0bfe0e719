"""What a file registers with its runner, what it assigns to, and what it imports."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from freezegate.languages.javascript import forms, library, projects
from freezegate.languages.javascript.forms import Link, bare, chain, contains
from freezegate.languages.javascript.occurrences import STORES, Occurrences
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.trees import Syntax, children, part, text, text_at

TEST, SUITE, HOOK = "test", "suite", "hook"
KINDS = dict.fromkeys(library.TESTS, TEST) | dict.fromkeys(library.SUITES, SUITE)
KINDS |= dict.fromkeys(library.HOOK_NAMES, HOOK)
LINKS = {"", "*", "extend", *KINDS, *library.WITH_ARGUMENTS, *library.SKIPS, *library.MANNERS}  # what may follow `it`
ONLY = ("only", "fit", "fdescribe")
TRUSTED = ("require", "RegExp", "String")  # the globals that are folded by their names
MAKES_REQUIRE = r"require ?= ?createRequire\([\w.]+\)"
IMPORTS = ("import_statement", "export_statement", "import_require_clause")
# What stands between the word `it` and its call, as in `(slow ? it : it["skip"])(...)`.
IN_A_CALLEE = {"call_expression", "member_expression", "subscript_expression", "ternary_expression", "string"}
IN_A_CALLEE |= {"template_string", "type_assertion", *forms.WRAPPERS}
# Where a call stands for its effect, or may: `it(...).timeout(9)`, `ready && it(...)`, `all([it(...)])`.
FOR_ITS_EFFECT = {"expression_statement", "return_statement", "arrow_function", "await_expression", "member_expression"}
FOR_ITS_EFFECT |= {"unary_expression", "binary_expression", "ternary_expression", "sequence_expression", "array"}


class Registration:
    """A call such as `it.each(rows)("title", () => {})`."""

    def __init__(self, kind: str, node: Syntax, root: Syntax, links: list[Link], given: list[Syntax]) -> None:
        self.kind, self.node, self.root, self.links = kind, node, root, links
        self.words = [text(root), *(link.word for link in links)]
        has_a_title = given[0].type in forms.STRINGS or (kind != HOOK and given[0].type not in forms.FUNCTIONS)
        self.title = given[0] if has_a_title else None
        rest = given[1:] if has_a_title else given
        written = [one for one in rest if one.type in forms.FUNCTIONS]
        named = [one for one in rest if one.type not in ("object", "number")]
        self.function = next(iter(written or named), None)
        self.is_written_out = bool(written)
        self.options = [one for one in rest if one != self.function]

    @property
    def is_teardown(self) -> bool:
        return self.kind == HOOK and any(word.startswith("after") for word in self.words)

    @property
    def is_only(self) -> bool:
        entries = (entry for one in self.options if one.type == "object" for entry in children(one))
        return any(map(_says_only, entries)) or any(word in ONLY for word in self.words)

    @property
    def has_unread_options(self) -> bool:
        """Such as `options`, or `{ ...options }`."""
        others = (one for one in self.options if one.type != "number")
        return any(one.type != "object" or not all(map(forms.key_of, children(one))) for one in others)


class Survey:
    def __init__(self, root: Syntax) -> None:
        self.root = root
        self.occurrences = Occurrences(root)
        self.targets: list[Syntax] = []  # the left sides of assignments
        self.declarations: list[Syntax] = []  # functions, and variables that are given a value
        self.modules: list[str] = []  # as its imports name them
        self.imported: dict[str, str] = {}  # each name that it imports, and from where
        self._kinds = dict(KINDS)  # what each name registers
        self._owners = {library.CONTEXT, "ctx"}  # of the functions that do: `t.test(...)`
        for node in self.occurrences.nodes((*STORES, "for", "function", "import", "export", "require")):
            self._read(node)
        self.assigned = {text(name) for target in self.targets for name in forms.names_in(target)}
        self.registrations: dict[Syntax, Registration] = {}
        self.holders: set[Syntax] = set()  # the nodes around a test or a suite, and its own
        for call in self._likely_registrations():
            self._register(call)

    def _read(self, node: Syntax) -> None:
        kind = node.type
        if kind in forms.ASSIGNMENTS or (kind == "for_in_statement" and not node.child_by_field_name("kind")):
            self.targets.append(node.child_by_field_name("left") or part(node, "argument"))
        elif kind == "variable_declarator" or kind in forms.DECLARED_FUNCTIONS:
            self._declaration(node)
        elif kind in IMPORTS:
            self._import(node)
        elif kind in ("identifier", "import") and node.parent and (module := _module_of(node.parent)):
            self.modules.append(module)

    def _import(self, node: Syntax) -> None:
        module = forms.string(node.child_by_field_name("source"))
        if not module:
            return
        self.modules.append(module)
        for one in trees.walk(node):
            if one.type == "identifier" and one.parent:
                self._take(text(one), module, text(one.parent.child_by_field_name("name")))

    def _take(self, name: str, module: str, exported: str) -> None:
        """`exported` is empty for the whole module, and for its default."""
        self.imported[name] = module
        if exported in KINDS:
            self._kinds[name] = KINDS[exported]
        elif module == "node:test" and not exported:
            self._kinds[name] = TEST
        elif module in projects.PACKAGES and not exported:
            self._owners.add(name)

    def _declaration(self, node: Syntax) -> None:
        """`const slow = ready ? it : it.skip` registers tests too. A function that is called `test` does not."""
        self.declarations.append(node)
        pattern, value = part(node, "name"), node.child_by_field_name("value")
        if not value or value.type in forms.FUNCTIONS:
            if text(pattern) in self._kinds and self.root in list(forms.ancestors(node))[:2]:
                del self._kinds[text(pattern)]
        elif module := _module_of(value):
            for name in forms.names_in(pattern):
                self._take(text(name), module, _field_taken_by(name))
        elif kind := self._kind_of(value):
            self._kinds.update(dict.fromkeys(map(text, forms.names_in(pattern)), kind))

    def _kind_of(self, node: Syntax) -> str | None:
        """What calling this would register."""
        return self._kind_of_chain(*chain(node))

    def _kind_of_chain(self, root: Syntax, links: list[Link]) -> str | None:
        if root.type == "ternary_expression":
            kind = self._kind_of(part(root, "consequence")) or self._kind_of(part(root, "alternative"))
        elif root.type != "identifier":
            return None
        elif text(root) in self._owners:
            kind = KINDS.get(links[0].word) if links else None
        else:
            kind = self._kinds.get(text(root))
        if not kind or any(link.word not in LINKS for link in links):
            return None
        for link in links:
            kind = KINDS.get(link.word, kind)
        return kind

    def _likely_registrations(self) -> Iterator[Syntax]:
        """The calls with a word such as `it` in their callee, and whose result may go unused."""
        for node in self.occurrences.nodes(KINDS | self._kinds):
            for outer in forms.ancestors(node):
                if node.type == "call_expression" and outer.type in FOR_ITS_EFFECT:
                    yield node
                if outer.type not in IN_A_CALLEE:
                    break
                node = outer

    def _register(self, node: Syntax) -> None:
        root, links = chain(node)
        kind, given = self._kind_of_chain(root, links), [bare(one) for one in children(links[-1].given)]
        if not kind or not given or links[-1].word in (*library.WITH_ARGUMENTS, "extend"):
            return
        if any(link.given and link.word not in library.WITH_ARGUMENTS for link in links[:-1]):
            return
        found = Registration(kind, node, root, links, given)
        if self._is_another_call(found):
            return
        self.registrations[node] = found
        if kind != HOOK:
            self.holders.update([node, *takewhile(lambda one: one not in self.holders, forms.ancestors(node))])

    def _is_another_call(self, found: Registration) -> bool:
        """Such as `test.skip(isSlow, "why")`, `t.test("abc")`, or `test("abc")` inside a test."""
        if found.is_written_out:
            return found.kind != HOOK and not found.title and found.words[-1] in library.SKIPS
        if found.kind != HOOK and not (found.title and found.title.type in forms.STRINGS):
            return True
        statement, *outer = forms.ancestors(found.node)
        is_in_a_test = any(one.kind != SUITE for one in filter(None, map(self.registrations.get, outer)))
        return is_in_a_test or found.words[0] in self._owners or statement.type != "expression_statement"

    @cached_property
    def onlies(self) -> list[Syntax]:
        """Each place that singles tests out, or may: `it.only`, `const { only } = it`, `it[mode]`."""
        found = [one.node for one in self.registrations.values() if self._may_be_only(one)]
        callees = [part(one, "function") for one in found]
        for node in self.occurrences.nodes(ONLY):
            mark = node.parent if node.type == "property_identifier" else node
            is_counted = mark and any(contains(one, mark) for one in callees)
            if (
                mark
                and not is_counted
                and next(forms.ancestors(node)).type != "import_specifier"
                and self._kind_of(mark)
            ):
                found.append(mark)
        for node in self.declarations:
            value = node.child_by_field_name("value")
            if value and "only" in text_at(node, "name") and self._kind_of(value):
                found.append(node)
        return found

    def _may_be_only(self, found: Registration) -> bool:
        return found.is_only or "*" in found.words or (found.has_unread_options and self._has_only_as_a_key)

    @cached_property
    def _has_only_as_a_key(self) -> bool:
        return any(
            _says_only(one) for node in self.occurrences.nodes(["only"]) for one in (node, *forms.ancestors(node))
        )

    def redefinitions(self) -> list[str]:
        """Where the file gives a trusted name a meaning of its own. Node's way to make a `require` does not."""
        declared = filter(forms.is_declared, self.occurrences.nodes(TRUSTED))
        found = [" ".join(text(name.parent).split()) for name in declared]
        is_nodes = self.imported.get("createRequire") in ("module", "node:module")
        return [one for one in found if not (is_nodes and re.fullmatch(MAKES_REQUIRE, one))]

    def is_chosen(self, test: Syntax) -> bool:
        """Whether it runs although something is marked `only`: by its own mark, or by the one mark of its suite."""
        for node in (test, *forms.ancestors(test)):
            found = self.registrations.get(node)
            if found and found.is_only and (node == test or sum(contains(node, one) for one in self.onlies) == 1):
                return True
        return False


def _says_only(entry: Syntax) -> bool:
    is_an_entry = entry.type in ("pair", "shorthand_property_identifier")
    return is_an_entry and forms.key_of(entry) == "only" and text_at(entry, "value") != "false"


def _module_of(node: Syntax) -> str | None:
    """`./a` of `require("./a").b` and of `await import("./a")`."""
    node = children(node)[0] if node.type == "await_expression" else node
    if not (node.text or b"").lstrip(b"( ").startswith((b"require", b"import")):
        return None
    root, links = chain(node)
    if text(root) not in ("require", "import") or not links or links[0].word:
        return None
    return forms.string(next(iter(children(links[0].given)), None))


def _field_taken_by(name: Syntax) -> str:
    """`a`, for the variable of `const { a: b } = ...`. Empty for one that takes the whole."""
    outer = next(forms.ancestors(name))
    if outer.type == "pair_pattern":
        return forms.key_of(outer) or ""
    return "" if outer.type == "variable_declarator" else text(name)
