"""Small questions about Python code, and templates to write it with."""

import ast
import copy
import io
import tokenize

RELATIONS = {
    "assertEqual": "A == B",
    "assertNotEqual": "A != B",
    "assertIs": "A is B",
    "assertIsNot": "A is not B",
    "assertIn": "A in B",
    "assertNotIn": "A not in B",
    "assertFalse": "not A",
    "assertTrue": "A",
}


class Unfit(Exception):
    """This edit does not apply to this test."""


def need(condition):
    if not condition:
        raise Unfit
    return condition


def walk(nodes, kind=ast.AST):
    return [inner for node in nodes for inner in ast.walk(node) if isinstance(inner, kind)]


def replace(root, old, new):
    """Puts a node, or a list of statements, in the place of another."""
    for parent in walk([root]):
        for field, value in ast.iter_fields(parent):
            if value is old:
                setattr(parent, field, new)
            elif isinstance(value, list) and old in value:
                place = value.index(old)
                value[place : place + 1] = new if isinstance(new, list) else [new]


def fill(template, **holes):
    """The template's statements, with each hole's name replaced by its expression or its list of statements."""
    tree = ast.parse(template)
    for node in walk([tree], (ast.Expr, ast.Name)):
        name = ast.unparse(node)
        if name in holes and isinstance(node, ast.Expr) == isinstance(holes[name], list):
            replace(tree, node, copy.deepcopy(need(holes[name])))
    return tree.body


def expression(template, **holes):
    return fill(template, **holes)[0].value


def source(statements):
    return "\n\n\n".join(ast.unparse(ast.fix_missing_locations(one)) for one in statements) + "\n"


def names(nodes):
    return {node.id for node in walk(nodes, ast.Name)}


def bound(statements):
    need(not walk(statements, (ast.Nonlocal, ast.Global, ast.Await)))
    module = compile(source(fill("def f():\n BODY\n pass", BODY=statements)), "", "exec")
    return {*module.co_consts[0].co_varnames, *module.co_consts[0].co_cellvars}


def is_literal(node):
    return not walk([node], (ast.Name, ast.Lambda))


def is_check(node):
    if isinstance(node, ast.With):
        return "raises" in ast.unparse(node.items[0]).lower()
    return isinstance(node, ast.Assert) or (isinstance(node, ast.Expr) and ast.unparse(node).startswith("self.assert"))


def condition(check):
    if isinstance(check, ast.Assert):
        return check.test
    if isinstance(check, ast.Expr) and is_check(check) and check.value.func.attr in RELATIONS:
        return expression(RELATIONS[check.value.func.attr], **dict(zip("AB", check.value.args, strict=False)))
    return None


def sides(check):
    """The subject and the expected side of an `==`, `is` or `in`."""
    match condition(check):
        case ast.Compare(left, [ast.In()], [right]):
            return right, left
        case ast.Compare(left, [ast.Eq() | ast.Is()], [right]):
            return (right, left) if is_literal(left) or ast.unparse(left) == "expected" else (left, right)
    return None, None


def in_unittest(test):
    """The unittest call that asserts this expression."""
    if isinstance(test, ast.Compare) and len(test.ops) == 1:
        shape = ast.unparse(ast.Compare(ast.Name("A"), test.ops, [ast.Name("B")]))
        for method, relation in RELATIONS.items():
            if relation == shape:
                return fill(f"self.{method}(A, B)", A=test.left, B=test.comparators[0])
    return fill("self.assertTrue(A)", A=test)


def spread(text):
    """The same code, with a line break after each opening bracket and each comma inside one."""
    lines, depth, breaks = text.split("\n"), 0, []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.OP:
            depth += (token.string in "([{") - (token.string in ")]}")
            if depth and token.string in "([{,":
                breaks.append((*token.end, depth))
    for row, column, depth in reversed(breaks):
        line = lines[row - 1]
        lines[row - 1] = line[:column] + "\n" + "    " * (depth + 2) + line[column:].lstrip()
    return "\n".join(lines)
