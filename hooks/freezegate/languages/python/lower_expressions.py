"""Python's expressions as the model's."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from functools import reduce

from freezegate.hints import Any
from freezegate.languages.model import EMPTY, NOTHING, Node, bind, call, operator
from freezegate.languages.python import strings
from freezegate.languages.python.module import Module

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
SIGNS: dict[type, str] = {
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Is: "is"},
    **{ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in", ast.And: "and", ast.Or: "or", ast.Not: "not"},
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"},
    **{ast.LShift: "<<", ast.RShift: ">>", ast.BitOr: "|", ast.BitXor: "^", ast.BitAnd: "&", ast.MatMult: "@"},
    **{ast.USub: "negative", ast.UAdd: "positive", ast.Invert: "~"},
}
CONTAINERS: dict[type, str] = {
    **{ast.List: "list", ast.Tuple: "tuple", ast.Set: "set"},
    **{ast.ListComp: "list", ast.GeneratorExp: "tuple", ast.SetComp: "set", ast.DictComp: "dict"},
}
RESPELLED = {"super", "vars", "str", "encode", *CONTAINERS.values()}


class ExpressionLowering(ABC):
    def __init__(self, module: Module | None) -> None:
        self.module = module
        self.bound: set[str] = set()
        self.bound_outside: set[str] = set()  # by the functions around this one
        self.shared: dict[str, Node] = {}  # what holds each `global` and `nonlocal` name
        self.is_generator = False

    @abstractmethod
    def function(self, node: ast.Lambda) -> Node: ...

    def all(self, nodes: list[ast.expr]) -> tuple[Node, ...]:
        return tuple([self.expression(node) for node in nodes])

    def expression(self, node: Any) -> Node:
        kind = type(node)
        if kind is ast.Name:
            if node.id in self.shared and self.shared[node.id].label != "globals":
                return Node("attribute", "value", (self.shared[node.id],))
            return Node("name", node.id)
        if kind is ast.Constant:
            return Node("constant", node.value)
        if kind in (ast.Call, ast.BinOp, ast.JoinedStr) and (pieces := strings.pieces(node)) is not None:
            return operator("text", *map(self._piece, pieces))
        if kind is ast.Call:
            return self._call(node)
        if kind is ast.BinOp:
            return Node("operator", SIGNS[type(node.op)], (self.expression(node.left), self.expression(node.right)))
        if kind is ast.Attribute:
            if self.module and self.module.dotted_imports and ast.unparse(node) in self.module.dotted_imports:
                return Node("import", ast.unparse(node))
            return Node("attribute", node.attr, (self.expression(node.value),))
        if kind is ast.Compare:
            sides = self.all([node.left, *node.comparators])
            links = [operator(SIGNS[type(op)], *sides[at : at + 2]) for at, op in enumerate(node.ops)]
            return reduce(lambda left, right: operator("and", left, right), links)
        if kind in (ast.List, ast.Tuple, ast.Set):
            return Node(CONTAINERS[kind], None, self.all(node.elts))
        return self._rarer(node) if node else NOTHING

    def _rarer(self, node: ast.expr) -> Node:
        match node:
            case ast.Subscript():
                return Node("index", None, self.all([node.value, node.slice]))
            case ast.UnaryOp():
                return operator(SIGNS[type(node.op)], self.expression(node.operand))
            case ast.BoolOp():
                return reduce(lambda left, right: operator(SIGNS[type(node.op)], left, right), self.all(node.values))
            case ast.IfExp():
                return operator("if", *self.all([node.test, node.body, node.orelse]))
            case ast.Dict():
                return Node("dict", None, tuple(map(self._entry, node.keys, node.values)))
            case ast.Starred():
                return Node("spread", "*", (self.expression(node.value),))
            case ast.Slice():
                return operator(":", *map(self.expression, (node.lower, node.upper, node.step)))
            case ast.Lambda():
                return self.function(node)
            case ast.Await():
                inner = self.expression(node.value)
                return inner._replace(label="await") if inner.kind == "call" else operator("await", inner)
            case ast.NamedExpr():
                return bind(self.target(node.target), self.expression(node.value))
            case ast.Yield() | ast.YieldFrom():
                self.is_generator = True
                value = self.expression(node.value)
                return Node("yield", None, (value if isinstance(node, ast.Yield) else operator("from", value),))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node, CONTAINERS[type(node)])
        return self.opaque(node)

    def opaque(self, node: ast.AST) -> Node:
        """Syntax that has no model is compared as it is written, with the values of the names in it."""
        names = dict.fromkeys(one.id for one in ast.walk(node) if isinstance(one, ast.Name))
        return Node("opaque", ast.dump(node), tuple(self.expression(ast.Name(name)) for name in names))

    def target(self, node: ast.expr | None) -> Node:
        if isinstance(node, ast.Name) and node.id in self.shared:
            holder = self.shared[node.id]
            return Node("attribute", node.id if holder.label == "globals" else "value", (holder,))
        if isinstance(node, ast.Name):
            self.bound.add(node.id)
        elif isinstance(node, ast.Tuple | ast.List):
            return Node("tuple", None, tuple(map(self.target, node.elts)))
        elif isinstance(node, ast.Starred):
            return Node("spread", "*", (self.target(node.value),))
        return self.expression(node)

    def _piece(self, piece: strings.Piece) -> Node:
        if isinstance(piece, str):
            return Node("constant", piece)
        return operator("format", self.expression(piece[0]), Node("constant", piece[1]))

    def _entry(self, key: ast.expr | None, value: ast.expr) -> Node:
        return Node("tuple", None, self.all([key, value])) if key else Node("spread", "**", (self.expression(value),))

    def _call(self, node: ast.Call) -> Node:
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        if name in RESPELLED and (plain := self._respelled(name, node)):
            return plain
        given = self._patch_by_name(node) if name in ("object", "setattr") else None
        given = given or [self.expression(node.func), *self.all(node.args)]
        if given[0] == Node("name", "zip") and node.keywords and not self._is_rebound("zip"):
            given[0] = Node("name", "__strict_zip__")
        for one in node.keywords:
            given.append(Node("keyword" if one.arg else "spread", one.arg or "**", (self.expression(one.value),)))
        return Node("call", None, tuple(given))

    def _respelled(self, name: str, node: ast.Call) -> Node | None:
        """A call that is a longer way to write something."""
        is_a_builtin = isinstance(node.func, ast.Name)
        if is_a_builtin and self._is_rebound(name):
            return None
        if (text := strings.constant(node)) is not None:
            return Node("constant", text)
        if not is_a_builtin:
            return None
        if name == "vars":
            return Node("attribute", "__dict__", self.all(node.args)) if len(node.args) == 1 else None
        if name == "super":
            is_of_itself = [getattr(one, "id", "") for one in node.args[1:]] in (["self"], ["cls"])
            return call(name, Node("constant", ast.unparse(node.args[0]))) if is_of_itself else None
        return self._written_out(name, node) if name in CONTAINERS.values() else None

    def _patch_by_name(self, node: ast.Call) -> list[Node] | None:
        """`patch.object(shop, "rate")` is `patch("shop.rate")`, and monkeypatch's `setattr` has both forms too."""
        match node:
            case ast.Call(
                ast.Attribute(tool, "object" | "setattr" as how), [ast.Name(name), ast.Constant(str(key)), *rest]
            ):
                origin = self.module.imports.get(name, ".") if self.module and not self.is_assigned(name) else "."
                if not origin.startswith("."):
                    patch = self.expression(tool if how == "object" else node.func)
                    return [patch, Node("constant", f"{origin}.{key}"), *self.all(rest)]
        return None

    def _written_out(self, name: str, node: ast.Call) -> Node | None:
        """`dict(a=1)` is `{"a": 1}`, and `set([1])` is `{1}`."""
        if name == "dict" and not node.args:
            entries = (self._entry(ast.Constant(one.arg) if one.arg else None, one.value) for one in node.keywords)
            return Node("dict", None, tuple(entries))
        if name == "dict" or node.keywords or len(node.args) > 1:
            return None
        if not node.args or isinstance(node.args[0], ast.List | ast.Tuple):
            return Node(name, None, self.expression(node.args[0]).parts if node.args else ())
        if name != "tuple" and isinstance(node.args[0], ast.GeneratorExp | ast.ListComp):
            return self._comprehension(node.args[0], name)
        return None

    def is_assigned(self, name: str) -> bool:
        """Whether it may stand for something else than a builtin, or than what the file imports."""
        return name in self.bound or name in self.bound_outside or bool(self.module and name in self.module.top.names)

    def _is_rebound(self, builtin: str) -> bool:
        return self.is_assigned(builtin) or bool(self.module and builtin in self.module.imports)

    def looped_over(self, node: ast.expr, *, is_async: bool) -> Node:
        return operator("async", self.expression(node)) if is_async else self.expression(node)

    def _comprehension(self, node: Comprehension, kind: str) -> Node:
        if kind in ("list", "set") and _only_copies(node) and not self._is_rebound(kind):
            return call(kind, self.expression(node.generators[0].iter))
        bound = set(self.bound)
        item = self._entry(node.key, node.value) if isinstance(node, ast.DictComp) else self.expression(node.elt)
        inner = Node("emit", None, (item,))
        for clause in reversed(node.generators):
            for condition in reversed(clause.ifs):
                inner = Node("branch", None, (self.expression(condition), inner, EMPTY))
            over = self.looped_over(clause.iter, is_async=bool(clause.is_async))
            inner = Node("loop", None, (self.target(clause.target), over, inner, EMPTY))
        self.bound = bound
        return Node("collect", kind, (inner,))


def _only_copies(node: Comprehension) -> bool:
    """`[row for row in rows]`."""
    match getattr(node, "elt", None), node.generators:
        case ast.Name(item), [ast.comprehension(ast.Name(target), _, [], 0)]:
            return item == target
    return False
