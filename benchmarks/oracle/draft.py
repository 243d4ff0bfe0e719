"""One real test while it is being edited, and the files that result."""

import ast
import copy
import posixpath

from syntax import bound, expression, fill, names, need, replace, source, spread, walk

USUAL = {name: f"import {name}" for name in ("contextlib", "os", "pathlib", "pytest", "sys", "unittest")}
USUAL["mock"] = "from unittest import mock"


def imports(tree):
    """The statement that imports each name."""
    found = {}
    for node in tree.body:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                found[alias.asname or alias.name.partition(".")[0]] = ast.unparse(single)
    return found


def tests(tree):
    for node in tree.body:
        holder = node if isinstance(node, ast.ClassDef) else None
        for test in node.body if holder else [node]:
            if isinstance(test, ast.FunctionDef) and test.name.startswith("test"):
                yield holder, test


class Draft:
    """`unit` starts as the test or its class. `added` holds new statements for other files, and `texts` whole files."""

    def __init__(self, path, tree, holder, test, read):
        top = holder or test
        lines = read(path).split("\n")
        first = min(node.lineno for node in [top, *top.decorator_list])
        self.above = "".join(f"{line}\n" for line in lines[: first - 1])
        self.below = "\n".join(lines[top.end_lineno :])
        self.path, self.read, self.holder, self.test = path, read, holder, test
        self.id = "::".join([path, *(node.name for node in (holder, test) if node)])
        self.unit, self.added, self.texts = ast.Module([top], []), {}, {}
        self.imported = imports(tree)
        self.origins = USUAL | self.imported
        others = [node for node in tree.body if node is not top]
        self.own_names = {node.name for node in others if isinstance(node, (ast.FunctionDef, ast.ClassDef))}
        self.own_names |= names([one for node in others if isinstance(node, ast.Assign) for one in node.targets])
        self.other_tests = sorted(self.own_names - {top.name})
        self.other_tests += [f"{top.name}::{one.name}" for cls, one in tests(tree) if cls is top and one is not test]
        self.check = self.base = self.rng = self.actual = self.passed = None
        self.crossings = {}

    def cross(self, key, *choices):
        """One seeded choice for each key, recorded with the case."""
        return self.crossings.setdefault(key, self.rng.choice(choices))

    def variant(self, *choices):
        number = self.cross("variant", *range(len(choices)))
        return choices[number]

    def settle(self):
        """What has been done so far is the base. What follows is the patch."""
        self.base = copy.deepcopy(self, {id(self.base): None})

    def beside(self, name):
        return posixpath.join(posixpath.dirname(self.path), name)

    def is_unittest(self):
        return bool(self.holder) and "TestCase" in source(self.holder.bases)

    def parameters(self):
        return [one.arg for one in self.test.args.args]

    def locals(self):
        return bound(self.test.body) | set(self.parameters())

    def block(self):
        return self.holder.body if self.holder else self.unit.body

    def swap(self, old, new):
        for tree in (self.unit, *self.added.values()):
            replace(tree, old, new)

    def add(self, name, statements):
        """Adds statements to a file beside the test. They cannot see what the test's own file defines."""
        need(not names(statements) & {*self.own_names, "__name__", "__file__"})
        self.added.setdefault(self.beside(name), ast.Module([], [])).body.extend(statements)

    def define(self, name, statements):
        """Defines a helper or a constant, in the test's file or another."""
        if self.cross("place", "same-file", "other-file") == "same-file":
            self.unit.body[:0] = statements
            return
        self.add("support.py", statements)
        dot = "" if self.read(self.beside("__init__.py")) is None else "."
        self.origins[name] = f"from {dot}support import {name}"

    def offer(self, name, statements):
        """Defines something that the patch will use, and that the base may have already."""
        self.define(name, statements)
        if self.cross("defined", "in-base", "by-patch") == "in-base":
            self.settle()

    def value(self, name, template):
        """An expression, written in place or behind a constant."""
        if self.cross("indirection", "none", "constant") == "none":
            return expression(template)
        self.offer(name, fill(f"{name} = {template}"))
        return expression(name)

    def helper(self, name, statements, results=()):
        """A function that runs these statements of the test, and the statements that call it."""
        need(not any(isinstance(one, ast.Return) for one in statements))
        arguments = ", ".join(sorted(names(statements) & self.locals() - bound(statements)))
        [function] = fill(f"def {name}({arguments}): BODY", BODY=statements or fill("pass"))
        if not results:
            return function, fill(f"{name}({arguments})")
        function.body += fill(f"return {', '.join(results)}")
        return function, fill(f"{', '.join(results)} = {name}({arguments})")

    def with_imports(self, text, statements, present):
        wanted = sorted(names(statements) & self.origins.keys() - present.keys())
        if not wanted:
            return text
        ends = [node.end_lineno for node in ast.parse(text).body if isinstance(node, (ast.Import, ast.ImportFrom))]
        lines, place = text.split("\n"), max(ends, default=0)
        return "\n".join([*lines[:place], *(self.origins[name] for name in wanted), *lines[place:]])

    def files(self, formatting="same"):
        for node in walk([self.unit], (ast.FunctionDef, ast.ClassDef, ast.For, ast.If, ast.With, ast.Try)):
            node.body = node.body or fill("pass")
        unit = source(self.unit.body)
        if formatting == "spread":
            unit = spread(unit)
        if formatting == "comments":
            unit = f"# Reviewed with the release notes.\n{unit}# End of this group.\n"
        text = self.with_imports(self.above, self.unit.body, self.imported) + unit + self.below
        if formatting == "whole-file":
            text = source(ast.parse(text).body)
        files = {self.path: text}
        for path, tree in self.added.items():
            before = self.read(path) or ""
            present = imports(ast.parse(before)) | dict.fromkeys(bound(tree.body), "")
            files[path] = f"{self.with_imports(before, tree.body, present)}\n\n{source(tree.body)}".lstrip()
        return files | self.texts
