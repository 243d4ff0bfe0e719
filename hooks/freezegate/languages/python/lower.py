"""Python's statements as the model's."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import cache, partial

from freezegate.languages import model
from freezegate.languages.model import EMPTY, NOTHING, Code, Node, Parameter, Part, bind, block, call, do, operator
from freezegate.languages.python.conventions import is_see_through
from freezegate.languages.python.lower_expressions import SIGNS, ExpressionLowering
from freezegate.languages.python.meaning import is_prose
from freezegate.languages.python.module import Module, imported, place_of
from freezegate.languages.python.source import Def


class Lowering(ExpressionLowering):
    def __init__(self, module: Module | None, outlined: Callable[[ast.stmt], Node | None] | None = None) -> None:
        """`outlined` gives the functions and classes of the file's outline, whose bodies are read later."""
        super().__init__(module)
        self._outlined = outlined
        self._function: ast.AST | None = None
        self.in_a_class = False
        self.lists: set[str] = set()  # the variables at the top of a file that are written as lists

    def dotted(self, node: ast.AST | None) -> str:
        return self.module.dotted(node) if self.module and node else ""

    def code(self, node: Def | ast.Lambda, *, may_share: bool = True) -> Code:
        inner = Lowering(self.module)
        inner._function, inner.bound_outside = node, self.bound_outside | self.bound
        body = [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
        inner.shared = {name: holder for name, holder in self.shared.items() if holder.label != "globals"}
        cells = inner._share(body) if may_share else []
        parameters = tuple(self._parameters(node.args))
        inner.bound = {one.name for one in parameters}
        for name in inner.bound.intersection(inner.shared).difference(cells):
            del inner.shared[name]
        holders = [bind(Node("name", f"{name} cell"), _cell(name, inner.bound)) for name in cells]
        lowered = block(*holders, *inner.block(body).parts)
        is_async = isinstance(node, ast.AsyncFunctionDef)
        return Code(parameters, lowered, frozenset(inner.bound), is_async, inner.is_generator)

    def _share(self, body: list[ast.stmt] | list[ast.Return]) -> list[str]:
        """A variable that another function binds is a place in an object. Gives those that this function makes."""
        cells: list[str] = []
        for node in (part for statement in body for part in ast.walk(statement)):
            if isinstance(node, ast.Global):
                self.shared = dict.fromkeys(node.names, Node("name", "globals")) | self.shared
            elif isinstance(node, ast.Nonlocal):
                new = {name: Node("name", f"{name} cell") for name in node.names if name not in self.shared}
                self.shared |= new
                cells += new
        return cells

    def _parameters(self, given: ast.arguments) -> list[Parameter]:
        placed = [*given.posonlyargs, *given.args]
        defaults = [*[None] * (len(placed) - len(given.defaults)), *given.defaults, *given.kw_defaults]
        found = [
            Parameter(one.arg, "" if one in placed else "keyword", self.expression(default) if default else None)
            for one, default in zip([*placed, *given.kwonlyargs], defaults, strict=True)
        ]
        if given.vararg:
            found.insert(len(placed), Parameter(given.vararg.arg, "*", None))
        if given.kwarg:
            found.append(Parameter(given.kwarg.arg, "**", None))
        return found

    def function(self, node: Def | ast.Lambda) -> Node:
        code = self.code(node, may_share=bool(self.shared))
        return Node("function", model.Function(getattr(node, "name", ""), lambda: code, self.role(node)))

    def role(self, node: Def | ast.Lambda) -> str:
        names = map(self.dotted, getattr(node, "decorator_list", ()))
        return next((name for name in names if name in ("staticmethod", "property")), "")

    def block(self, body: list[ast.stmt] | list[ast.Return]) -> Node:
        return Node("block", None, tuple([self.statement(one) for one in body if not is_prose(one)]))

    def statement(self, node: ast.stmt) -> Node:
        match node:
            case ast.Assert():
                return Node("check", None, (self.expression(node.test), self.expression(node.msg)))
            case ast.Assign():
                value = self.expression(node.value)
                is_an_iterator = type(node.value) is ast.GeneratorExp
                return self._assign(node.targets, call("iter", value) if is_an_iterator else value)
            case ast.Expr():
                return self._on_its_own(node.value)
            case ast.With() | ast.AsyncWith():
                return self._with(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                return self._definition(node)
            case ast.If():
                return self._if(node)
            case ast.For() | ast.AsyncFor():
                head = (self.target(node.target), self.looped_over(node.iter, is_async=type(node) is ast.AsyncFor))
                return Node("loop", None, (*head, self.block(node.body), self.block(node.orelse)))
            case ast.Return():
                return Node("exit", "return", (self.expression(node.value),))
        return self._rarer_statement(node)

    def _rarer_statement(self, node: ast.stmt) -> Node:
        match node:
            case ast.Raise():
                return self._raise(node)
            case ast.Break() | ast.Continue():
                return Node("exit", type(node).__name__.lower(), (NOTHING,))
            case ast.Pass() | ast.Global() | ast.Nonlocal():
                return EMPTY
            case ast.AugAssign():
                sides = self.all([node.target, node.value])
                return self._assign([node.target], operator("in place", operator(SIGNS[type(node.op)], *sides)))
            case ast.AnnAssign():
                bound = self._assign([node.target], self.expression(node.value)) if node.value else EMPTY
                if self.in_a_class and isinstance(node.target, ast.Name):  # a dataclass reads it
                    return block(self._bind(f"{node.target.id}:", self.expression(node.annotation)), bound)
                return bound
            case ast.Delete():
                return block(*(self._delete(target) for target in node.targets))
            case ast.Import() | ast.ImportFrom():
                return block(*(self._import(name, origin) for name, origin in imported(node)))
            case ast.While():
                return self._while(node)
            case ast.Match():
                return self._match(node)
        if hasattr(node, "handlers"):
            return self._try(node)  # type: ignore[arg-type]
        return do(self.opaque(node))

    def _bind(self, name: str, value: Node) -> Node:
        return bind(self.target(ast.Name(name)), value)

    def _assign(self, targets: Sequence[ast.expr], value: Node) -> Node:
        if len(targets) == 1:
            return bind(self.target(targets[0]), value)
        once = Node("name", "the value")
        return block(bind(once, value), *(self._assign([target], once) for target in targets))

    def _with(self, node: ast.With | ast.AsyncWith) -> Node:
        inner = self.block(node.body)
        for item in reversed(node.items):
            manager, target = self.expression(item.context_expr), self.target(item.optional_vars)
            opens_a_file = isinstance(item.context_expr, ast.Call) and self.dotted(item.context_expr.func) == "open"
            if opens_a_file and target.kind == "name" and not self.is_assigned("open"):  # the block only closes it
                closed = call(model.PLAIN_BLOCK, operator("closed", target))  # which binds, but is no step
                inner = block(bind(target, manager), inner, Node("context", None, (closed, target, EMPTY)))
            else:
                inner = Node("context", "async" if type(node) is ast.AsyncWith else None, (manager, target, inner))
        return inner

    def _import(self, name: str, origin: str) -> Node:
        """One that a function never uses is there to be tried, or for what the module does."""
        if self._function and not any(getattr(one, "id", "") == name for one in ast.walk(self._function)):
            tried = operator("import", Node("constant", origin))
            return Node("check", None, (tried, NOTHING)) if "." in origin else do(tried)
        return self._bind(name, Node("import", origin))

    def _on_its_own(self, node: ast.expr) -> Node:
        """`CASES.append(case)` is one more row of the list."""
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" as how), [given], []) if name in self.lists:
                more = self.expression(ast.List([given]) if how == "append" else given)
                return self._bind(name, operator("+", Node("name", name), more))
        return do(self.expression(node))

    def _delete(self, target: ast.expr) -> Node:
        gone = Node("name", "deleted")
        if isinstance(target, ast.Name):  # which may free the object
            return block(do(operator("del", self.expression(target))), self._assign([target], gone))
        return self._assign([target], gone)

    def _while(self, node: ast.While) -> Node:
        stop = Node("branch", None, (self.expression(node.test), EMPTY, Node("exit", "break", (NOTHING,))))
        loop = Node("loop", None, (NOTHING, Node("name", "while"), block(stop, self.block(node.body)), EMPTY))
        if not node.orelse:
            return loop
        return block(loop, Node("branch", None, (self.opaque(node.test), self.block(node.orelse), EMPTY)))

    def _if(self, node: ast.If) -> Node:
        test = node.test
        if self.module and self.module.is_never(test):
            return self.block(node.orelse)
        if len(node.body) == 1 and self._fails(node.body[0]) and isinstance(node.body[0], ast.Raise):
            claim = Node("check", None, (operator("not", self.expression(test)), self.expression(node.body[0].exc)))
            return block(claim, self.block(node.orelse))
        return Node("branch", None, (self.expression(test), self.block(node.body), self.block(node.orelse)))

    def _fails(self, node: ast.stmt) -> bool:
        match node:
            case ast.Assert(ast.Constant(value)):
                return not value
            case ast.Raise(error, ast.Name() | ast.Constant() | None):
                return self.dotted(error) == "AssertionError" and not self.is_assigned("AssertionError")
            case ast.Expr(ast.Call() as failing):
                name = self.dotted(failing)
                return name == "self.fail" or (name == "pytest.fail" and not self.is_assigned("pytest"))
        return False

    def _raise(self, node: ast.Raise) -> Node:
        if self._fails(node):
            return Node("check", None, (Node("constant", False), self.expression(node.exc)))
        raised = self.expression(node.exc)
        if raised.kind == "call" and len(raised.parts) == 1:
            raised = raised.parts[0]
        return Node("exit", "raise", (operator("from", raised, self.expression(node.cause)) if node.cause else raised,))

    def _match(self, node: ast.Match) -> Node:
        subject, rest = Node("name", "the subject"), EMPTY
        for case in reversed(node.cases):
            found = operator("match", subject, self.opaque(case.pattern))
            names = (getattr(one, "name", None) or getattr(one, "rest", None) for one in ast.walk(case.pattern))
            binds = [self._bind(name, operator(f"as {name}", found)) for name in names if name]
            condition = operator("and", found, self.expression(case.guard)) if case.guard else found
            rest = block(*binds, Node("branch", None, (condition, self.block(case.body), rest)))
        return block(bind(subject, self.expression(node.subject)), rest)

    def _try(self, node: ast.Try) -> Node:
        blocks = [node.body, *(handler.body for handler in node.handlers), node.orelse, node.finalbody]
        if all(isinstance(one, ast.Import | ast.ImportFrom) for body in blocks for one in body):
            return self._with_fallbacks(node)
        if expected := self._expected_error(node):
            return expected
        catches = [self._catch(handler) for handler in node.handlers]
        swallows = any(catch.label for catch in catches) or _may_leave(node.finalbody)
        return Node("handler", swallows, (*map(self.block, (node.body, node.orelse, node.finalbody)), *catches))

    def _with_fallbacks(self, node: ast.Try) -> Node:
        """Imports of one thing under several names. Where the first is missing, it is not what the test meets."""
        others = (one for handler in node.handlers for one in handler.body)
        skips = []
        for origin in (origin for one in others for _, origin in imported(one)):  # type: ignore[arg-type]
            is_used = operator("it falls back on", Node("constant", origin))
            skips.append(Node("branch", None, (is_used, do(call(model.SKIP)), EMPTY)))
        return block(*skips, self.block([*node.body, *node.orelse, *node.finalbody]))

    def _catch(self, handler: ast.ExceptHandler) -> Node:
        last = handler.body[-1]
        carries_on = not (isinstance(last, ast.Raise) or self._fails(last)) or _may_leave(handler.body)
        caught = self.expression(handler.type or ast.Name("Exception"))
        target = self.target(ast.Name(handler.name)) if handler.name else NOTHING
        return Node("catch", carries_on, (caught, target, self.block(handler.body)))

    def _expected_error(self, node: ast.Try) -> Node | None:
        """`try`, with a failure if nothing is raised, is `pytest.raises`."""
        handler = node.handlers[0] if len(node.handlers) == 1 else None
        *body, failure = (*node.body, *node.orelse)
        if not handler or not handler.type or node.finalbody or len(node.orelse) > 1:
            return None
        if not self._fails(failure) or _may_leave(body):
            return None
        error, caught = self.expression(handler.type), Node("name", "the error")
        if not node.orelse:
            error = operator("besides the failure", error)
        expected = Node("context", None, (call(model.RAISES, error), caught, self.block(body)))
        if_none = Node("catch", False, (Node("constant", "no error"), NOTHING, self.block([failure])))
        named = self._bind(handler.name, Node("attribute", "value", (caught,))) if handler.name else EMPTY
        return block(Node("handler", False, (expected, EMPTY, EMPTY, if_none)), named, self.block(handler.body))

    def _definition(self, node: Def | ast.ClassDef) -> Node:
        if isinstance(node, ast.ClassDef) and self._outlined and (record := self._record(node)):
            return self._bind(node.name, record)
        value = self._outlined(node) if self._outlined else None
        decorators = [one for one in node.decorator_list if not _changes_nothing(self.dotted(one))]
        if isinstance(node, ast.ClassDef):
            bases = self.all([self._untyped(base) for base in node.bases if self.dotted(base) != "object"])
            bases += tuple(Node("keyword", one.arg, (self.expression(one.value),)) for one in node.keywords)
            value = value._replace(parts=bases) if value else Node("class", self._class(node), bases)
            if bases and not self._outlined:  # a base may do things with it
                value = call("class", value)
        elif not value:
            value = self.function(node)
            annotations = [one.annotation for one in ast.walk(node.args) if isinstance(one, ast.arg) and one.annotation]
            if decorators and annotations and not any(self.dotted(one).startswith("click.") for one in decorators):
                value = operator("annotated", value, *self.all(annotations))  # a decorator may read them
        for decorator in reversed(decorators):
            value = Node("call", "decorate", (self.expression(decorator), value))
        return self._bind(node.name, value)

    def _untyped(self, base: ast.expr) -> ast.expr:
        """`Mapping[str, int]` gives a class what `Mapping` does."""
        if isinstance(base, ast.Subscript) and self.dotted(base).startswith("collections.abc."):
            return base.value
        return base

    def _record(self, node: ast.ClassDef) -> Node | None:
        """A class of nothing but fields, as the rows of a table use, is a function that keeps its arguments."""
        kinds = [self.dotted(one) for one in (*node.bases, *node.decorator_list)]
        fields = [one for one in node.body if isinstance(one, ast.AnnAssign) and isinstance(one.target, ast.Name)]
        if kinds not in (["typing.NamedTuple"], ["dataclasses.dataclass"]) or node.keywords:
            return None
        has_only_fields = len(fields) == sum(not is_prose(one) for one in node.body)
        if not has_only_fields or any(type(one.value) is ast.Call for one in fields):
            return None
        names = [ast.unparse(one.target) for one in fields]
        defaults = (self.expression(one.value) if one.value else None for one in fields)
        parameters = tuple(Parameter(name, "", default) for name, default in zip(names, defaults, strict=True))
        heading = [*node.bases, *node.decorator_list, *(one.annotation for one in fields)]
        kind = Node("opaque", node.name, self.all(heading))
        made = call(model.RECORD, kind, *(Node("keyword", name, (Node("name", name),)) for name in names))
        code = Code(parameters, Node("exit", "return", (made,)), frozenset(names))
        return Node("function", model.Function(node.name, lambda: code))

    def _class(self, node: ast.ClassDef) -> model.Scope:
        parts = []
        for statement in node.body:
            inner = Lowering(self.module)
            inner.in_a_class, inner.shared = True, self.shared
            code = inner.block([statement])
            parts.append(Part(place_of(statement), tuple(inner.bound), "", False, partial(block, code)))
        return model.Scope(self.module.path if self.module else "", node.name, parts, is_class=True)


def lazily(module: Module | None, node: Callable[[], Def], text: str) -> Callable[[], Code]:
    """A function's code, lowered once and only if it is asked for."""
    return cache(lambda: Lowering(module).code(node(), may_share="global" in text or "nonlocal" in text))


def _changes_nothing(decorator: str) -> bool:
    """Only the `fixture` of pytest or of a plugin is sure to be one."""
    return is_see_through(decorator) and (decorator.startswith("pytest") or not decorator.endswith("fixture"))


def _cell(name: str, parameters: set[str]) -> Node:
    return Node("list", None, (Node("name", name),) if name in parameters else ())


def _may_leave(body: list[ast.stmt]) -> bool:
    return any(isinstance(node, ast.Return | ast.Continue | ast.Break) for one in body for node in ast.walk(one))
