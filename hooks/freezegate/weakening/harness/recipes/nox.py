"""nox's sessions and Invoke's tasks, read and never run."""

from __future__ import annotations

import ast
import re
import shlex
from collections.abc import Iterator

from freezegate.weakening.harness.files import Files, syntax
from freezegate.weakening.harness.recipes.model import Step, Variables
from freezegate.weakening.harness.shell.substitution import bounded
from freezegate.weakening.harness.terms import IGNORED, NONE, Terms, limit

CHOOSING = {"-s", "-e", "--session", "--sessions"}
NOT_UNDERSTOOD = {"-k", "--keywords", "-t", "--tags", "-l", "--list", "--install-only", "-f", "--noxfile"}
FOLDER = "the folder"  # a key of the values that no code can name

Values = dict[str, list[str]]


class Nox:
    def __init__(self, files: Files, path: str) -> None:
        body = syntax(path, files.text(path)).body
        self.functions = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
        self.values: Values = {}
        self.called: set[str] = set()
        list(self._block([node for node in body if not isinstance(node, ast.FunctionDef)], self.values, NONE))
        self.sessions: dict[str, str] = {}
        default = []
        decorated = [function for function in self.functions.values() if function.decorator_list]
        for function in decorated or self.functions.values():
            calls = [one for one in function.decorator_list if isinstance(one, ast.Call)]
            keywords = {word.arg: "".join(_words(word.value, self.values)) for call in calls for word in call.keywords}
            name = keywords.get("name", function.name)
            self.sessions[name] = function.name
            if keywords.get("default") != "False":
                default.append(name)
        self.default = self.values.get("nox.options.sessions", default)
        self.entries = {"": [], **{name: ["-s", name] for name in self.sessions}}

    def steps(self, arguments: list[str], variables: Variables) -> list[Step]:
        end = arguments.index("--") if "--" in arguments else len(arguments)
        words = [re.sub(r"^--\w+=", "", word) for word in arguments[:end]] + variables.get("NOXSESSION", "").split(",")
        names = [name for name in self.sessions if any(_is_for(name, word) for word in words)]
        flags = {word.partition("=")[0] for word in arguments[:end]}
        terms = NONE
        if flags & NOT_UNDERSTOOD or (flags & CHOOSING and not names):
            terms = limit(f"nox's `{shlex.join(arguments[:end])}`")
        self.called = set()
        values = {**self.values, "posargs": arguments[end + 1 :]}
        return [step for name in names or self.default for step in self._call(self.sessions.get(name), values, terms)]

    def _call(self, name: str | None, values: Values, terms: Terms) -> Iterator[Step]:
        if name in self.functions and name not in self.called:
            self.called.add(name)
            yield from self._block(self.functions[name].body, dict(values), terms)

    def _block(self, body: list[ast.stmt], values: Values, terms: Terms) -> Iterator[Step]:
        for node in body:
            if isinstance(node, ast.If) and ast.unparse(node.test).removeprefix("not ").endswith(".posargs"):
                is_taken = bool(values.get("posargs")) != isinstance(node.test, ast.UnaryOp)
                yield from self._block(node.body if is_taken else node.orelse, values, terms)
            elif isinstance(node, ast.If | ast.While):
                condition = f"the condition `{ast.unparse(node.test)}`"
                yield from self._block(node.body, values, terms | limit(condition))
                yield from self._block(node.orelse, values, terms | limit(f"{condition} false"))
            elif isinstance(node, ast.Try):
                swallows = any(not isinstance(handler.body[-1], ast.Raise) for handler in node.handlers)
                yield from self._block(node.body, values, terms | IGNORED if swallows else terms)
                yield from self._block(node.orelse + node.finalbody, values, terms)
            elif isinstance(node, ast.With | ast.For):
                header = ast.unparse(node).partition("\n")[0]
                yield from self._block(node.body, values, terms | limit(f"`{header}`"))
            else:
                yield from self._statement(node, values, terms)
            if any(map(_leaves, ast.walk(node))) and not isinstance(node, ast.FunctionDef):
                terms |= limit(f"a way out before it, at `{ast.unparse(node).splitlines()[0]}`")

    def _statement(self, node: ast.stmt, values: Values, terms: Terms) -> Iterator[Step]:
        value = getattr(node, "value", None)
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) and value:
            target = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            earlier = values.get(target, []) if isinstance(node, ast.AugAssign) or terms else []
            values[target] = earlier + _words(value, values)
            bounded(" ".join(values[target]))
        if isinstance(value, ast.Call):
            yield from self._effect(value, values, terms)

    def _effect(self, call: ast.Call, values: Values, terms: Terms) -> Iterator[Step]:
        owner, _, method = ast.unparse(call.func).rpartition(".")
        words = [word for argument in call.args for word in _words(argument, values)]
        if method in ("append", "extend", "insert"):
            values[owner] = values.get(owner, []) + words
        elif method in ("chdir", "cd"):
            values[FOLDER] = words
        elif method == "notify":
            yield from self._call(self.sessions.get("".join(words[:1])), values, terms)
        elif method in self.functions and not owner:
            parameters = self.functions[method].args
            given = {one.arg: _words(passed, values) for one, passed in zip(parameters.args, call.args, strict=False)}
            if parameters.vararg:
                given[parameters.vararg.arg] = words[len(parameters.args) :]
            yield from self._call(method, values | given, terms)
        elif method in ("run", "run_always", "check_call"):
            text = words[0] if len(words) == 1 else shlex.join(words)
            keywords = {word.arg: _words(word.value, values) for word in call.keywords}
            is_unchecked = (owner, method) == ("subprocess", "run") and keywords.get("check") != ["True"]
            if is_unchecked or "success_codes" in keywords or "warn" in keywords:
                terms |= IGNORED
            yield Step(text, terms, _variables(values, keywords.get("env", [])), "".join(values.get(FOLDER, [])))


def _variables(values: Values, given: list[str]) -> Variables:
    """Those set as `session.env['A']`, and those that a call gives."""
    assigned = filter(None, (re.fullmatch(r".*\.env\['(.*)'\]", key) for key in values))
    variables = {found[1]: " ".join(values[found[0]]) for found in assigned}
    return variables | dict(word.partition("=")[::2] for word in given)


def _is_for(session: str, word: str) -> bool:
    """A session's name may be followed by its interpreter and parameters: `tests-3.12(django='5')`."""
    return word == session or word.startswith((f"{session}-", f"{session}("))


def _leaves(node: ast.AST) -> bool:
    is_skip = isinstance(node, ast.Call) and ast.unparse(node.func).endswith((".skip", "exit"))
    return is_skip or isinstance(node, ast.Return)


def _words(node: ast.expr, values: Values) -> list[str]:
    """An expression as the words of a command. What is only known at run time is one word that starts with `$`."""
    if isinstance(node, ast.Constant):
        return [str(node.value)]
    if isinstance(node, ast.Starred | ast.FormattedValue):
        return _words(node.value, values)
    if isinstance(node, ast.List | ast.Tuple):
        return [word for item in node.elts for word in _words(item, values)]
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        return [f"{''.join(_words(key or item, values))}={' '.join(_words(item, values))}" for key, item in pairs]
    if isinstance(node, ast.JoinedStr):
        return ["".join(" ".join(_words(part, values)) for part in node.values)]
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _words(node.left, values) + _words(node.right, values)
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or):
        return next(filter(None, (_words(choice, values) for choice in node.values)), [])
    text = ast.unparse(node)
    return values.get("posargs", []) if text.endswith(".posargs") else values.get(text, [f"${text}"])
