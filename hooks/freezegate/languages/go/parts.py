"""The declarations of a Go file, as the model's parts. Nothing of one is lowered until a test reaches it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial

from freezegate.languages import model
from freezegate.languages.go import constraints, library, skim, suites
from freezegate.languages.go.commands import Act
from freezegate.languages.go.functions import GoLowering
from freezegate.languages.go.packages import File, Found, names_of
from freezegate.languages.go.values import embedded_in, is_unseen
from freezegate.languages.model import EMPTY, NOTHING, Code, Node, Part, Scope, bind, block, do, operator, outside_call
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.lowering import closure, outlined
from freezegate.languages.syntax.trees import Syntax, children, text, text_at

CALLEE = r"([\w.]+|[})\]])\s*\((?!nil\))"  # not the conversion in `var _ Reader = (*File)(nil)`


def of(file: File, commands: list[Act]) -> Iterator[Part]:
    """`commands` are the calls by which its tests leave the product changed."""
    for name, origin in file.imports:
        yield _mention(name, f"{name} {origin}")
    for origin in file.unnamed_imports():
        yield _acting(file, f"import {origin}", _interference(f"import {origin}"))
    for line, place in file.packages.sketch(file.path).leaks:
        is_the_tests_own = place and file.definitions(place)  # then it bears only on those that use it
        yield _mention(place, line) if is_the_tests_own else _acting(file, line, _interference(line))
    for callee, arguments in commands:
        called = operator("has been called with", Node("import", callee), Node("opaque", arguments))
        yield _acting(file, callee + arguments, _muted_if(called))
    for node in file.declarations:
        names = names_of(node)
        if node.type in ("var_spec", "const_spec"):
            yield from _of_variables(file, node)
        elif node.type == "function_declaration" and text_at(node, "name") in ("init", "TestMain"):
            yield _acting(file, text(node), do(outside_call("go test", _function(file, node))))
        elif node.type.startswith("type_") and names:
            yield Part(0, (names[0],), _written(file, node), False, cache(partial(_type, file, node)))
        elif node.type.endswith("_declaration") and names:
            yield from _of_a_function(file, node, names[0])


def _of_a_function(file: File, node: Syntax, key: str) -> Iterator[Part]:
    written = _written(file, node)
    owner, is_a_method, method = key.partition(" ")
    if file.is_an_extension(key):
        yield _mention(method, written)
        yield Part(0, (), written, True, cache(partial(_extension, file, key)))
    elif is_a_method:  # its type changes with it, though a suite does not with its tests' bodies
        yield _mention(owner, key if suites.is_a_test(node) else written)
    yield Part(0, (key,), written, False, lambda: bind(Node("name", key), _function(file, node)))


def _of_variables(file: File, spec: Syntax) -> Iterator[Part]:
    """A constant's place among the others may give it its value. A variable's is worked out before any test runs."""
    whole = spec.parent if spec.parent and spec.type == "const_spec" else spec
    written = _written(file, whole) + "".join(_embedded_files(spec))
    yield Part(0, tuple(names_of(spec)), written, False, cache(partial(_variables, file, spec)))
    value = spec.child_by_field_name("value") if spec.type == "var_spec" else None
    if callees := sorted(set(_callees(value))):
        written = _written(file, spec) if _is_a_call(value) else f"{file.heading}\n{' '.join(callees)}"
        yield Part(0, (), written, True, cache(lambda: where_it_is_built(file, _first_value(file, spec, callees))))


def where_it_is_built(file: File, then: Node, otherwise: Node = EMPTY) -> Node:
    return Node("branch", None, (constraints.condition(file.constraint), then, otherwise)) if file.constraint else then


def reference(found: Found) -> Node:
    return found[0].reference(names_of(found[1])[0])


def _written(file: File, node: Syntax) -> str:
    return f"{file.heading}\n{file.written(node)}"


def _mention(name: str, written: str) -> Part:
    """It binds nothing, but a change to its text may change what the name means."""
    return Part(0, (name,), written, False, lambda: EMPTY)


def _interference(line: str) -> Node:
    return _muted_if(Node("import", f"`{line}` has been run"))


def _muted_if(condition: Node) -> Node:
    """What another test does counts as a way for a check not to count, so that it is free to repeat or to drop."""
    return Node("branch", None, (condition, do(outside_call(model.SKIP)), EMPTY))


def _acting(file: File, written: str, statement: Node) -> Part:
    return Part(0, (), f"{file.heading}\n{written}", True, partial(where_it_is_built, file, statement))


def _function(file: File, node: Syntax) -> Node:
    def code() -> Code:
        owner, is_a_method, _ = "".join(names_of(node)).partition(" ")
        is_in_a_suite = is_a_method and suites.is_a_suite(file, owner)
        lowering = GoLowering(file, suites.methods(file, owner) if is_in_a_suite else ())
        return lowering.settled(lambda: lowering.function(file.whole(node)))

    return outlined(text_at(node, "name"), code)


def _type(file: File, spec: Syntax) -> Node:
    """A class, so that it may gain a method or a field of its own."""
    name, lowering = names_of(spec)[0], GoLowering(file)
    kind, bases = spec.child_by_field_name("type"), lowering.all(embedded_in(spec))
    methods = {method: found for owner, method, found in file.methods(name) if owner == name}
    members: dict[str, Node] = {}
    if suites.is_a_suite(file, name):
        methods = suites.without_tests_and_hooks(file, name, methods)
        shape = Node("tuple", None, bases)
        bases = (Node("import", "inherited tests"),) if suites.inherited_tests(file, name) else ()
    elif kind and kind.type == "struct_type":
        fields = children(children(kind)[0])
        shape = Node("tuple", None, lowering.all(one for one in fields if not is_unseen(one)))
        for field in filter(is_unseen, fields):
            getter = Code((), Node("exit", "return", (lowering.field(field, "type"),)), frozenset())
            members |= dict.fromkeys(map(text, field.children_by_field_name("name")), closure(getter))
    else:
        shape = lowering.expression(kind)
    members |= {_label(method, found[1]): reference(found) for method, found in methods.items()}
    scope = Scope(file.path, name, [_member(label, members[label]) for label in sorted(members)], is_class=True)
    return bind(Node("name", name), Node("class", scope, (Node("keyword", "type", (shape,)), *bases)))


def _member(label: str, value: Node) -> Part:
    return Part(0, (label,), "", False, partial(bind, Node("name", label), value))


def _label(name: str, method: Syntax) -> str:
    """As in Python, `__` marks a method that other code looks for. What one assigns to a copy is lost."""
    label = f"__{name}" if library.is_sought(name) else name
    has_a_copy = "*" not in trees.tokens([trees.part(method, "receiver")])
    assigns = has_a_copy and any(one.type == "assignment_statement" for one in trees.walk(method))
    return f"{label} of a copy" if assigns else label


def _extension(file: File, key: str) -> Node:
    """A method for a type of the product bears on every test, if the product or a library could call it."""
    method, packages = key.partition(" ")[2], file.packages
    product = (packages.text(path) for path in packages.product(file.folder))
    if library.is_sought(method) or any(skim.mentions(code, method) for code in product):
        return where_it_is_built(file, do(outside_call("a method for the product", file.reference(key))))
    return EMPTY


def _variables(file: File, spec: Syntax) -> Node:
    lowering = GoLowering(file)
    statements = [lowering.settled(lambda: lowering.statement(spec))]
    for name in names_of(spec):
        value = lowering.name(name)
        if files := _embedded_files(spec):
            value = Node("opaque", " ".join(files))
        elif spec.type == "var_spec" and _is_assigned_to(file, spec, name):  # so it may not hold its first value
            value = Node("attribute", name, (Node("list", None, (value,)),))
            sketches = map(file.packages.sketch, file.packages.test_side(file.folder))
            statements += (_interference(line) for one in sketches for line, place in one.leaks if place == name)
        statements.append(bind(Node("name", name), value))
    return block(*statements)


def _is_assigned_to(file: File, spec: Syntax, name: str) -> bool:
    """One that a helper package exports without a value is there for its users to set."""
    if name[0].isupper() and not file.path.endswith("_test.go") and not spec.child_by_field_name("value"):
        return True
    return skim.assignments(file.package_code(name), name) > skim.assignments(skim.code_of(text(spec)), name)


def _embedded_files(spec: Syntax) -> list[str]:
    """The `//go:embed` lines above a variable."""
    found = []
    above = (spec.parent if spec.parent and spec.parent.type == "var_declaration" else spec).prev_named_sibling
    while above and above.type == "comment":
        if text(above).startswith("//go:embed"):
            found.append(text(above))
        above = above.prev_named_sibling
    return found


def _first_value(file: File, spec: Syntax, callees: list[str]) -> Node:
    """What a variable's value does to the tests that do not use it."""
    names, value, lowering = names_of(spec), spec.child_by_field_name("value"), GoLowering(file)
    if _is_a_call(value) and all(file.package_mentions(name) == 1 for name in names):
        return do(lowering.settled(lambda: lowering.expression(value)))
    if not names:
        return lowering.statement(spec)
    return bind(NOTHING, file.reference(names[0])) if any(_may_act(file, one) for one in callees) else EMPTY


def _callees(value: Syntax | None) -> Iterator[str]:
    """What working out a value calls. A function that it only stores, as a table's row does, is not run."""
    pending = [value] if value and "(" in text(value) else []
    while pending:
        node = pending.pop()
        if node.type in ("call_expression", "type_conversion_expression"):
            yield from re.findall(CALLEE, skim.code_of(text(node)))
        elif node.type != "func_literal":
            pending += children(node)


def _is_a_call(values: Syntax | None) -> bool:
    return any(one.type == "call_expression" for one in children(values))


def _may_act(file: File, callee: str) -> bool:
    package, _, name = callee.rpartition(".")
    if not name.isidentifier() or file.definitions(name, package):  # a function literal, or one of the test side
        return True
    return library.nature(callee) in (model.ALTERS, model.PATCHES)
