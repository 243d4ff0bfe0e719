"""Follows a recipe, through the scripts and recipes that it calls, to the test commands at the end."""

from __future__ import annotations

import ast
import posixpath
import re
import shlex
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from freezegate.errors import Invalid
from freezegate.text import digest
from freezegate.weakening.harness import exit_codes, names, programs, shell
from freezegate.weakening.harness.books import CI, Books
from freezegate.weakening.harness.files import TOP, joined
from freezegate.weakening.harness.recipes import nox
from freezegate.weakening.harness.recipes.model import bounded
from freezegate.weakening.harness.shell import Node
from freezegate.weakening.harness.terms import IGNORED, NONE, Terms, exact, limit

VARIABLE = re.compile(
    r"""(?P<literal> '[^'"]*' (?!.*") | \\. )                  # '$a'  \$
      | "?\$\{? (?P<list> @ | \w+\[@\] ) \}?"?                 # "$@"  "${flags[@]}"
      | \$\{ (?P<braced> \w+ ) (?: :?[-=] (?P<default> [^{}]* ) )? \}   # ${ARGS:--q}
      | \$ (?P<bare> [A-Za-z_]\w* | [\d*] )                    # $ARGS
      | \$⟨ (?P<program> cat|dirname|pwd|git·rev-parse ) ·? (?P<operand> [^⟨⟩]* ) ⟩   # $(cat list.txt)
    """,
    re.VERBOSE,
)
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=(.*)", re.DOTALL)  # NAME=value  NAME+=value
OWN_CODE = "other code in "  # starts the name of the term for a runner that the project wrote
MOST_COMMANDS = 100_000
MOST_CALLS = 32  # one inside another


class Run(NamedTuple):
    """One test command, as a recipe reaches it."""

    runner: str
    arguments: tuple[str, ...]
    folder: str
    terms: Terms = NONE
    variables: tuple[tuple[str, str], ...] = ()


@dataclass
class Scope:
    """The state of one shell."""

    folder: str
    terms: Terms = NONE
    variables: dict[str, str] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)
    options: set[str] = field(default_factory=set)
    functions: dict[str, list[Node]] = field(default_factory=dict)
    returned: set[str] = field(default_factory=set)
    calls: tuple[str, ...] = ()
    is_conditional: bool = False


class Walk:
    """What the recipes of one file do. Raises Invalid."""

    def __init__(self, books: Books) -> None:
        self.books, self.files = books, books.files
        self.runs: list[Run] = []
        self._edits = NONE  # earlier commands that may have altered the tests
        self._lasting: dict[str, str] = {}  # variables set for the later steps of a CI job
        self._commands = 0

    def entry(self, kind: str, path: str, arguments: list[str]) -> list[Run]:
        """The runs of a recipe that someone starts. A script is started by the command in `arguments`."""
        self.runs, self._edits, self._lasting = [], NONE, {}
        if kind in ("shell", "python"):
            self._launch(arguments, Scope(posixpath.dirname(path) if path.endswith("manage.py") else ""))
        else:
            self.call(kind, path, arguments, Scope(""))
        return self.runs

    def call(self, kind: str, path: str, arguments: list[str], outer: Scope) -> None:
        call = shlex.join([path, *arguments])
        if call in outer.calls:
            return
        if len(outer.calls) > MOST_CALLS:
            raise Invalid(f"{path}: recipes call each other more than {MOST_CALLS} deep; simplify them")
        inner = Scope(outer.folder, outer.terms, dict(outer.variables), arguments, calls=(*outer.calls, call))
        self.files.read.add(path)
        if kind == "python":
            self._record(posixpath.basename(path), arguments, inner, self._program(path))
        elif kind == "shell":
            text = self.files.text(path)
            inner.variables |= {"0": f"{TOP}/{path}", "BASH_SOURCE": f"{TOP}/{path}"}
            _set(text.partition("\n")[0].split() if text.startswith("#!") else [], inner)
            self._script(text.replace("BASH_SOURCE[0]", "BASH_SOURCE"), inner)
        else:
            for step in self.books.get(kind, path).steps(arguments, outer.variables):
                variables = {**outer.variables, **self._lasting, **step.variables}
                home = "" if kind in CI else posixpath.dirname(path)
                scope = Scope(home, outer.terms | step.terms, variables, options={*step.options}, calls=inner.calls)
                self._enter(step.folder, scope)
                self._script(step.text, scope)

    def _program(self, path: str) -> Terms:
        """A runner that the project wrote in Python is not interpreted, so its code must stay as it is."""
        tree = nox.syntax(self.files, path)
        for node in ast.walk(tree):
            body = getattr(node, "body", None)
            if isinstance(body, list):
                body[:] = [one for one in body if not _is_talk(one)]
        return exact(f"{OWN_CODE}{path} ({digest(ast.unparse(tree))[:8]})")

    def _script(self, text: str, scope: Scope) -> None:
        scope.returned |= exit_codes.returned_by(text)
        self._block(shell.parse(text), scope, NONE, is_last=True)

    def _block(self, nodes: list[Node], scope: Scope, terms: Terms, *, is_last: bool) -> None:
        carried: dict[frozenset[str], list[bool]] = {}
        for index, node in enumerate(nodes):
            options = frozenset(scope.options)
            if options not in carried:
                carried[options] = exit_codes.carried(nodes, scope.options, is_last, scope.returned)
            counts, own = carried[options][index], terms
            previous = nodes[index - 1] if index else Node("command")
            is_guarded = previous.words[:1] in (["["], ["[["], ["test"], ["false"]) or _leaves(node)
            if previous.after == "||" or (previous.after == "&&" and is_guarded):
                own |= limit(f"the condition `{previous} {previous.after}`")
            if not counts and (node.kind in ("command", "(") or node.after in ("|", "&", "||")):
                own |= NONE if _leaves(node) or node.words[:1] == ["exec"] else IGNORED
            self._node(node, scope, own, counts)

    def _node(self, node: Node, scope: Scope, terms: Terms, counts: bool) -> None:
        self._commands += 1
        if self._commands > MOST_COMMANDS:
            raise Invalid(f"a recipe runs more than {MOST_COMMANDS:,} commands; simplify it")
        if node.kind == "command":
            scope.is_conditional = bool(terms - IGNORED)
            self._command([word for raw in node.words for word in self._expanded(raw, scope)], scope, terms)
        elif node.kind == "function":
            scope.functions[node.words[0]] = node.body
        elif node.kind == "case":
            self._case(node, scope, terms, counts)
        elif node.kind == "for" and node.test and node.test[0].words[1:2] == ["in"]:
            name, _, *items = node.test[0].words
            for item in [word for raw in items for word in self._expanded(raw, scope)]:
                scope.variables[name] = item
                self._block(node.body, scope, terms, is_last=counts and "errexit" in scope.options)
        elif node.test:
            test = [replace(one, words=one.words[1:]) if one.words[:1] == ["!"] else one for one in node.test]
            on_failure = node.body if test != node.test else node.otherwise
            self._block(test, scope, terms if exit_codes.fails(on_failure) else terms | IGNORED, is_last=True)
            condition = f"the condition `{node.kind} {' '.join(map(str, node.test))}`"
            self._block(node.body, scope, terms | limit(condition), is_last=counts)
            self._block(node.otherwise, scope, terms | limit(f"{condition} false"), is_last=counts)
        else:
            inner = replace(scope, variables={**scope.variables}, options={*scope.options})
            self._block(node.body, inner if node.kind == "(" else scope, terms, is_last=counts)

    def _case(self, node: Node, scope: Scope, terms: Terms, counts: bool) -> None:
        """The arm that fits; or every arm, if the word is only known at run time."""
        subject = " ".join(self._expanded(node.words[0], scope))
        before = replace(scope)
        for arm in node.body:
            if not subject or "$" in subject:
                inner = replace(before)
                condition = limit(f"the condition `case {node.words[0]} in {'|'.join(arm.words)}`")
                self._block(arm.body, inner, terms | condition, is_last=counts)
                scope.terms |= inner.terms
            elif any(fnmatchcase(subject, pattern.strip("'\"")) for pattern in arm.words):
                return self._block(arm.body, scope, terms, is_last=counts)

    def _expanded(self, word: str, scope: Scope) -> list[str]:
        def value(found: re.Match[str]) -> str:
            name = found["list"] or found["braced"] or found["bare"]
            if found["program"]:
                return self._output(found["program"], "".join(self._expanded(found["operand"], scope)), scope)
            if name in ("@", "*"):
                return shlex.join(scope.arguments)
            if name and name.isdecimal() and name != "0":
                return "".join(scope.arguments[int(name) - 1 : int(name)]) or found["default"] or ""
            known = {"PWD": f"{TOP}/{scope.folder}", "GITHUB_WORKSPACE": TOP, "CI_PROJECT_DIR": TOP}
            given = scope.variables.get((name or "").removesuffix("[@]"), known.get(name))
            if found["default"] is not None:
                return given or found["default"]
            return found[0] if given is None else shell.sealed(given)

        assignment = ASSIGNMENT.match(word)
        text = bounded(VARIABLE.sub(value, word)) if "$" in word else word
        if assignment and "$" in word and '"' not in word:
            return [text]
        return shell.words_of(text)

    def _output(self, program: str, operand: str, scope: Scope) -> str:
        if (
            program == "cat"
            and not operand.endswith(names.INERT)
            and self.files.tree.entry(joined(scope.folder, operand))
        ):
            return " ".join(self.files.text(joined(scope.folder, operand)).split())
        known = {"dirname": posixpath.dirname(operand), "pwd": f"{TOP}/{scope.folder}"}
        return TOP if operand == "--show-toplevel" else known.get(program, f"$⟨{program}·{operand}⟩")

    def _command(self, words: list[str], scope: Scope, terms: Terms) -> None:
        """Carry out what the shell does itself, and look for a test command in the rest."""
        while words[:1] in (["export"], ["local"], ["readonly"], ["declare"]):
            words = words[1:]
        if all(map(ASSIGNMENT.match, words)):
            return _assign(words, scope.variables, scope.is_conditional)
        program, *rest = words
        if program == "set":
            _set(rest, scope)
        elif program in ("cd", "pushd", "popd"):
            self._enter(TOP if program == "popd" or rest == ["-"] else "".join(rest[:1]), scope)
        elif program == "shift":
            scope.arguments = scope.arguments[1:]
        elif program == "unset":
            scope.variables = {name: value for name, value in scope.variables.items() if name not in rest}
        elif program in ("exit", "return") and rest in ([], ["0"]):
            reasons = " and ".join(sorted(term.name for term in terms - IGNORED))
            scope.terms |= limit(f"`{' '.join(words)}` before it" + (f", under {reasons}" if reasons else ""))
        elif program in ("alias", "trap") and re.search(r"exit 0|test|tox", " ".join(rest)):
            scope.terms |= limit(f"`{' '.join(words)}`")
        elif program == "echo" and "GITHUB_ENV" in words[-1]:
            _assign(rest[:1], self._lasting, scope.is_conditional)
        elif program in scope.functions and program not in scope.calls:
            inner = replace(scope, arguments=rest, calls=(*scope.calls, program))
            self._block(scope.functions[program], inner, terms, is_last=True)
            scope.terms |= {term for term in inner.terms if not term.name.startswith("`return")}
        elif program in ("source", ".") and rest and self.files.tree.entry(joined(scope.folder, rest[0])):
            if rest[0] not in scope.calls:
                scope.calls += (rest[0],)
                self._script(self.files.text(joined(scope.folder, rest[0])), scope)
        else:
            inner = replace(scope, variables=dict(scope.variables), terms=scope.terms | terms)
            inner.terms |= IGNORED if program == "!" else NONE
            if not self._launch(words, inner):
                self._note_edit(words, scope)
            if program == "exec" and rest and not _is_redirection(rest[0]) and not scope.is_conditional:
                scope.terms |= NONE if terms else limit(f"`{' '.join(words)}` before it")

    def _enter(self, folder: str, scope: Scope) -> None:
        if self.files.has(joined(scope.folder, folder)):
            scope.folder = joined(scope.folder, folder)
        else:
            scope.terms |= limit(f"the folder {folder}")

    def _launch(self, words: list[str], scope: Scope) -> bool:
        """Whether the command is a runner, a recipe or a script, or leads to one through wrappers."""
        words = [w for before, w in zip(["", *words], words, strict=False) if not _is_redirection(before, w)]
        before: list[str] = []
        for index, word in enumerate(words[:100]):
            name, rest = programs.name_of(word), words[index + 1 :]
            if ASSIGNMENT.match(word):
                _assign([word], scope.variables, is_conditional=False)
                continue
            is_value = bool(before) and before[-1] in programs.NAMING
            if name in programs.BYSTANDERS and not is_value and not ("/" in word and self._kind(word, scope)):
                if not before or not before[-1].startswith("-") or before[-1] in programs.SWITCHES:
                    return False
            elif not is_value:
                prefix = programs.prefix_of(before)
                inner = replace(scope, terms=scope.terms | limit(*(f"`{one}` before it" for one in prefix.strangers)))
                if before[-1:] and re.fullmatch("-[a-z]*c", before[-1]) and "sh" in "".join(before):
                    self._script(word, replace(inner, options=set()))
                    return True
                if self._start(word, rest, prefix.options, inner):
                    return True
            before.append(word)
        return False

    def _start(self, word: str, rest: list[str], options: list[str], scope: Scope) -> bool:
        name, path = programs.name_of(word), joined(scope.folder, word)
        kind = self._kind(word, scope)
        for key in ((name, *rest[:1]), (name,)):
            if key in programs.RUNNERS and kind != "shell":
                own = self._program(path) if kind == "python" else NONE
                self._record(programs.RUNNERS[key], options + rest[len(key) - 1 :], scope, own)
                return True
        if kind == "workflow":
            action = (one for one in (path, f"{path}/action.yml", f"{path}/action.yaml") if self.files.tree.entry(one))
            self.call(kind, next(action), rest, scope)
        elif kind and name != "manage.py":
            self.call(kind, path, options + rest if kind == "python" else rest, scope)
        elif name in programs.TOOLS:
            return self._tool(programs.TOOLS[name], rest, scope)
        return bool(kind)

    def _kind(self, word: str, scope: Scope) -> str | None:
        """How to read a file of the project that is given as a program."""
        path = joined(scope.folder, word)
        if word.startswith(f"{TOP}/./"):
            places = (path, f"{path}/action.yml", f"{path}/action.yaml")
            return "workflow" if any(self.files.tree.entry(one) for one in places) else None
        if not set(word) & set("./") or not self.files.tree.entry(path):
            return None
        name = posixpath.basename(path)
        kind = names.kind_of(path) if "." in name else "shell"
        if kind == "shell" and "python" in self.files.text(path).partition("\n")[0]:
            return "python" if "test" in name else None
        return kind if kind in ("shell", "python") else None

    def _tool(self, tool: str, rest: list[str], scope: Scope) -> bool:
        folder, path = scope.folder, None
        for flag in {"make": ("-C", "-f"), "tox": ("-c",), "npm": ("--prefix", "--cwd")}.get(tool, ()):
            if flag in rest[:-1]:
                index = rest.index(flag)
                place, rest = joined(folder, rest[index + 1]), rest[:index] + rest[index + 2 :]
                folder, path = (folder, place) if self.files.tree.entry(place) else (place, None)
        path = path or self.books.nearest(tool, folder)
        if tool in ("npm", "hatch", "task"):
            rest = rest[1:] if rest[:1] in (["run"], ["run-script"]) else rest
            if not path or not rest or rest[0] not in self.books.get(tool, path).entries:
                return False
        if path:
            self.call(tool, path, rest, scope)
        elif tool in ("tox", "nox") or any(word.startswith(("test", "check")) for word in rest):
            self._record(tool, rest, scope, NONE)  # its recipes are made at run time
        return True

    def _record(self, runner: str, arguments: list[str], scope: Scope, own: Terms) -> None:
        variables = tuple(sorted(scope.variables.items()))
        self.runs.append(Run(runner, tuple(arguments), scope.folder, scope.terms | own | self._edits, variables))
        if runner == "freezegate gate" and not any(word.startswith("--fixture-report") for word in arguments):
            self._record("pytest", [], scope, own)

    def _note_edit(self, words: list[str], scope: Scope) -> None:
        """A command that names the tests' code or settings may alter them, unless it is known only to read."""
        called = set(map(programs.name_of, words))
        is_editor = not called.isdisjoint(programs.EDITORS)
        written = [word for before, word in zip(["", *words], words, strict=False) if before in (">", ">>")]
        if any(word.endswith((".pyc", "__pycache__")) for word in words):
            return
        for word in words if is_editor or called.isdisjoint(programs.BYSTANDERS) else written:
            path = joined(scope.folder, word)
            place = posixpath.dirname(path) if "*" in path else path
            inside = place if self.files.tree.entry(place) else f"{place}/_"
            is_test_side = bool(place) and self.files.has(place) and self.files.snapshot.layout.is_test_side(inside)
            is_setting = posixpath.basename(path) in ("conftest.py", *names.SETTINGS_FILES)
            if word in written or is_editor:
                is_altered = is_test_side or is_setting
            else:
                is_altered = is_test_side and path.endswith(".py")
            if is_altered:
                self._edits |= limit(f"an earlier command that may alter {word}")


def _assign(words: list[str], variables: dict[str, str], is_conditional: bool) -> None:
    """A value that only may be assigned counts together with the earlier one."""
    for found in filter(None, map(ASSIGNMENT.match, words)):
        name, adds, value = found.groups()
        earlier = variables.get(name, "") if adds or is_conditional else ""
        own = re.sub(rf"\$\{{?{name}\b\}}?", "", value)
        variables[name] = bounded(f"{earlier} {own}".strip())


def _set(words: list[str], scope: Scope) -> None:
    sign = "-"
    for index, word in enumerate(words):
        if word == "--":
            scope.arguments = words[index + 1 :]
            return
        is_flag = word.startswith(("-", "+"))
        sign = word[0] if is_flag else sign
        named = ({"errexit"} if "e" in word else set()) if is_flag else {word}
        scope.options = scope.options | named if sign == "-" else scope.options - named
        if is_flag and sign == "-" and "n" in word and not word.startswith("--"):
            scope.terms |= limit("a shell that runs nothing, by `-n`")


def _leaves(node: Node) -> bool:
    return node.words[:1] in (["exit"], ["return"])


def _is_redirection(*words: str) -> bool:
    return any(word.lstrip("012&") in (">", ">>", ">&", "<", "<<", "<<<") for word in words)


def _is_talk(statement: ast.stmt) -> bool:
    """A docstring, a call of print, or an import from `__future__`."""
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    if not isinstance(statement, ast.Expr):
        return False
    return isinstance(statement.value, ast.Constant) or ast.unparse(statement).startswith("print(")
