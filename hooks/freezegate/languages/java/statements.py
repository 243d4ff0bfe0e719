"""Java's statements and members as the model's."""

from __future__ import annotations

import re

from freezegate.languages.java import types
from freezegate.languages.java.chains import Chains
from freezegate.languages.java.handlers import Handlers
from freezegate.languages.java.instance import Instance
from freezegate.languages.java.nodes import busy, called
from freezegate.languages.java.outline import CONSTRUCTOR, EXITS, FIELD, Class, Member, declared_type, has, is_assigned
from freezegate.languages.model import EMPTY, NOTHING, Node, bind, block, call, do, operator, outside_call
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.lowering import breakable, closure, endless_loop
from freezegate.languages.syntax.nodes import acts, constant, invoke, loop, returns
from freezegate.languages.syntax.trees import Syntax, arguments, children, part, text, text_at

PRINTS = ("System.out.print", "System.err.print")
HEARS_OUTPUT = ("setOut", "setErr", "Capture", "capture", "SystemOut", "SystemErr", "StdIo", "Redirect", "redirect")
DEFAULTS = ("default", "casenull,default")  # the tokens of such a label
ZEROS = {"boolean": False, **dict.fromkeys(types.NUMBERS, 0)}


class JavaLowering(Handlers):
    def __init__(self, instance: Instance, where: Class) -> None:
        super().__init__(instance, where)
        self._tables: set[int] = set()  # the places of the lists that are only filled and returned
        self._chains = Chains(self.temporary)

    def definition(self, member: Member) -> Node:
        if member.kind == FIELD:
            return self._first_value(member)
        if not member.owner.is_local:
            self._chains = Chains(self.temporary)
        if member.node.type == "enum_constant":
            own = [self.local_class(member.node)] if member.body else []
            return operator("constant", *self.all(arguments(member.node)), *own)
        if member.node.type == "annotation_type_element_declaration":
            return self.field(member.node, "value")
        body = member.body or (member.node if member.node.type == "block" else member.node.children[-1])
        if body.type == ";":
            return Node("import", member.name)
        return closure(self.function(member.parameters, lambda: self.statement(body)))

    def _first_value(self, field: Member) -> Node:
        kind = declared_type(field.node, field.declarator)
        if field.body:
            return self._initial(field.body, kind)
        if said := self.classes.marks(field):  # an extension gives it one
            return outside_call("Object", self.kind(field.node.child_by_field_name("type")), *map(self.mark, said))
        return types.converted(constant(ZEROS.get(kind)), kind)

    def _initial(self, given: Syntax, kind: str) -> Node:
        """A variable of a wider type than its value picks other overloads, as a cast would."""
        value = self.stored(given, kind)
        own = self.type_of(given) if given.type.endswith(("identifier", "literal")) else ""
        is_converted = given.type != "identifier" and kind in types.NUMBERS
        if own in (types.TEXT, *types.PRIMITIVES) and own != types.BOXES.get(kind, kind) and not is_converted:
            return operator("as", value, Node("import", kind))
        return value

    def result(self, body: Syntax) -> Node:
        if body.type in ("block", "throw_statement"):
            return self.statement(body)
        value = self.expression(children(body)[0] if body.type == "expression_statement" else body)
        return self._chains.statement(value) or returns(value)

    do_constructor_body = Handlers.do_block

    def do_expression_statement(self, node: Syntax) -> Node:
        return self.statement(children(node)[0])

    def do_explicit_constructor_invocation(self, node: Syntax) -> Node:
        """Only those of the test's own object are followed: any other class is compared whole."""
        listed, word = arguments(node), text_at(node, "constructor")
        owner = self.where if word == "this" else self.superclass()
        if isinstance(owner, Class) and self.where in self.instance.all:
            found = types.fitting(owner.called.get((CONSTRUCTOR, owner.name), []), list(map(self.type_of, listed)))
            if len(found) == 1:
                return do(self.call_of(found[0], self.member(found[0]), listed))
            return acts(*map(self.member, found), *self.all(listed)) if found else EMPTY
        return acts(constant(word), *self.all(listed)) if listed else EMPTY

    def do_method_invocation(self, node: Syntax) -> Node:
        receiver = text_at(node, "object")
        if receiver in self.variables and self.variables[receiver].place in self._tables:
            rows, row = self.name(receiver), self.all(arguments(node))
            return bind(rows, call("list", Node("list", None, (Node("spread", "*", (rows,)), *row))))
        value = self.expression(node)
        if called(value).startswith(PRINTS) and not self._hears_output():
            return block(*map(do, busy(value.parts[1:])))
        return self._chains.statement(value) or do(value)

    def _hears_output(self) -> bool:
        texts = {self.classes.text(one.file.path) for one in (self.where, *self.instance.all)}
        return any(word in written for written in texts for word in HEARS_OUTPUT)

    do_assignment_expression = Handlers.expression

    def do_update_expression(self, node: Syntax) -> Node:
        done = self.expression(node)
        return done if done.kind == "bind" else done.parts[0]

    def do_local_variable_declaration(self, node: Syntax) -> Node:
        found = []
        for declarator in node.children_by_field_name("declarator"):
            name, given = children(declarator)[0], declarator.child_by_field_name("value")
            kind = declared_type(node, declarator)
            if kind == "var" and given:
                kind = self.type_of(given)
            self.declared[name.start_byte] = kind
            value = self._initial(given, kind) if given else NOTHING
            if value == outside_call("ArrayList") and _is_only_filled(name, node):
                self._tables.add(name.start_byte)
                value = Node("tuple")
            found.append(self.declare(name, value))
        return block(*found)

    def do_class_declaration(self, node: Syntax) -> Node:
        return self.declare(part(node, "name"), self.local_class(node))

    do_record_declaration = do_enum_declaration = do_interface_declaration = do_class_declaration

    def do_assert_statement(self, node: Syntax) -> Node:
        condition, *why = self.all(children(node))
        return Node("check", None, (condition, *(busy(why) or [NOTHING])))

    def do_synchronized_statement(self, node: Syntax) -> Node:
        lock, body = children(node)
        return Node("context", None, (operator("synchronized", self.expression(lock)), NOTHING, self.statement(body)))

    def do_labeled_statement(self, node: Syntax) -> Node:
        """A `break` that names it goes on after it, so it is a function. If it may be left, its text counts too."""
        code = self.code([], lambda: block(*map(self.statement, children(node)[1:])))
        as_written = acts(Node("opaque", trees.tokens([node]))) if has(node, EXITS) else EMPTY
        return block(as_written, do(invoke(closure(code))))

    # Loops

    def do_enhanced_for_statement(self, node: Syntax) -> Node:
        return self._for_each(part(node, "name"), declared_type(node), self.field(node, "value"), node)

    def _for_each(self, name: Syntax, kind: str, rows: Node, node: Syntax) -> Node:
        row = self.temporary()
        self.declared[name.start_byte] = kind
        with self.scope():
            return loop(row, rows, block(self.declare(name, row), self.body(node)))

    def do_for_statement(self, node: Syntax) -> Node:
        if counted := _counted(node):
            name, start, stop = counted
            return self._for_each(name, "int", call("range", *self.all([start, stop])), node)
        with self.scope():
            first = block(*map(self.statement, node.children_by_field_name("init")))
            condition = node.child_by_field_name("condition")
            goes_on = self.expression(condition) if condition else constant(True)
            rounds = [*node.children_by_field_name("body"), *node.children_by_field_name("update")]
            return block(first, endless_loop(goes_on, block(*map(self.statement, rounds))))

    def do_do_statement(self, node: Syntax) -> Node:
        body = self.body(node)
        stop = Node("branch", None, (self.field(node, "condition"), EMPTY, Node("exit", "break", (NOTHING,))))
        return endless_loop(constant(True), block(body, stop))

    # Switches

    def do_switch_expression(self, node: Syntax, *, has_a_value: bool = False) -> Node:
        """An arm with a colon goes on into those below it."""
        subject, arms = self.temporary(), children(node.child_by_field_name("body"))
        first = bind(subject, self.field(node, "condition"))
        cases, done = [], []
        with self.scope():
            for arm in arms:
                labels = [one for one in children(arm) if one.type == "switch_label"]
                is_the_default = any(trees.tokens([one]) in DEFAULTS for one in labels)
                cases.append([] if is_the_default else list(map(self.opaque, labels)))
                lower = self.result if has_a_value and arm.type == "switch_rule" else self.statement
                done.append(block(*map(lower, children(arm)[len(labels) :])))
        if arms and arms[0].type != "switch_rule":
            done = [block(*done[number:]) for number in range(len(done))]
        rest = next((one for one, labels in zip(done, cases, strict=True) if not labels), EMPTY)
        for case, one in zip(cases[::-1], done[::-1], strict=True):
            if case:
                rest = Node("branch", None, (operator("case", subject, *case), one, rest))
        return block(first, breakable(node, rest))

    def value_switch_expression(self, node: Syntax) -> Node:
        return invoke(closure(self.code([], lambda: self.do_switch_expression(node, has_a_value=True))))

    do_yield_statement = Handlers.do_return_statement


def _counted(node: Syntax) -> tuple[Syntax, Syntax, Syntax] | None:
    """The variable and the bounds of `for (int i = a; i < b; i++)`, if the body leaves them alone."""
    first, condition, step, body = map(node.children_by_field_name, ("init", "condition", "update", "body"))
    declared = first[0].children_by_field_name("declarator") if first else []
    if len(declared) != 1 or len(children(declared[0])) != 2 or not condition:
        return None
    name, start = children(declared[0])
    word, sides = text(name), children(condition[0])
    is_below = text_at(condition[0], "operator") == "<" and text(sides[0]) == word
    if not is_below or declared_type(first[0]) != "int" or trees.tokens(step) not in (f"{word}++", f"++{word}"):
        return None
    in_the_bound = set(re.findall(r"[\w$]+", text(sides[1])))
    if word in in_the_bound or any(is_assigned(one, body[0]) for one in {word, *in_the_bound}):
        return None
    return name, start, sides[1]


def _is_only_filled(name: Syntax, declaration: Syntax) -> bool:
    """Whether all that follows only adds one row at a time to the list, and then returns it."""
    rest = children(declaration.parent)
    rest = rest[rest.index(declaration) + 1 :]
    word = text(name)
    if not rest or trees.tokens(rest[-1:]) not in (f"return{word};", f"return{word}.stream();"):
        return False
    uses = (one for statement in rest[:-1] for one in trees.walk(statement) if one.type == "identifier")
    return all(_adds_a_row(one.parent, rest) for one in uses if text(one) == word)


def _adds_a_row(node: Syntax | None, statements: list[Syntax]) -> bool:
    if not node or node.parent not in statements or text_at(node, "name") != "add":
        return False
    return len(arguments(node)) == 1
