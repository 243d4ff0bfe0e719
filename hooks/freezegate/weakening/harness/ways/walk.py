"""Follows a recipe, through the scripts and recipes that it calls, to the test commands at the end."""

from __future__ import annotations

import posixpath
import re
import shlex

from freezegate.errors import Invalid
from freezegate.weakening.harness import names, runners
from freezegate.weakening.harness.commands.run import PYTEST, Run
from freezegate.weakening.harness.files import TOP, joined
from freezegate.weakening.harness.recipes.books import Books
from freezegate.weakening.harness.shell.interpreter import Interpreter
from freezegate.weakening.harness.shell.scope import ASSIGNMENT, Scope, assign
from freezegate.weakening.harness.shell.syntax import without_redirections
from freezegate.weakening.harness.terms import NONE, Terms, limit
from freezegate.weakening.harness.ways import effects, fan_out, programs
from freezegate.weakening.harness.ways.programs import Prefix

MOST_CALLS = 32  # one inside another
MOST_WORDS = 100  # before a program
PLACE_OPTIONS = {"make": ("-C", "-f"), "tox": ("-c",), "npm": ("--prefix", "--cwd")}  # they name a folder or a file
BEFORE_A_SCRIPT = ("run", "run-script", "-v", "-q", "-s", "--verbose", "--quiet", "--silent")  # npm -s run test


class Walk:
    """What the recipes of one file do. Raises Invalid."""

    def __init__(self, books: Books) -> None:
        self._books, self._files = books, books.files
        self._runs: list[Run] = []
        self._edits = NONE  # earlier commands that may have altered the tests
        self._idle: set[object] = set()  # the steps of CI that neither reach a test nor bear on one
        self._shell = Interpreter(self._files, self._command)

    def entry(self, kind: str, path: str, arguments: list[str]) -> list[Run]:
        """The runs of a recipe that someone starts. A script is started by the command in `arguments`."""
        self._runs, self._edits, self._shell.lasting = [], NONE, {}
        if kind in ("shell", "python"):
            self._launch(arguments, Scope(posixpath.dirname(path) if path.endswith("manage.py") else ""))
        else:
            self._call(kind, path, arguments, Scope(""))
        return self._runs

    def _call(self, kind: str, path: str, arguments: list[str], outer: Scope) -> None:
        call = shlex.join([path, *arguments])
        if call in outer.calls:
            return
        if len(outer.calls) > MOST_CALLS:
            raise Invalid(f"{path}: recipes call each other more than {MOST_CALLS} deep; simplify them")
        calls = (*outer.calls, call)
        if kind == "shell":
            text = self._files.text(path)
            variables = outer.variables | {"0": f"{TOP}/{path}", "BASH_SOURCE": f"{TOP}/{path}"}
            scope = Scope(outer.folder, outer.terms, variables, calls)
            scope.arguments = arguments
            scope.set_options(text.partition("\n")[0].split() if text.startswith("#!") else [])
            self._shell.script(text.replace("BASH_SOURCE[0]", "BASH_SOURCE"), scope)
            return
        home = "" if kind in names.CI else posixpath.dirname(path)
        for step in self._books.get(kind, path).steps(arguments, outer.variables):
            variables = {**outer.variables, **self._shell.lasting, **step.variables}
            scope = Scope(home, outer.terms | step.terms, variables, calls)
            scope.options = frozenset(step.options)
            scope.enter(step.folder, self._files)
            if kind in names.CI and not outer.calls:
                self._step_of_ci(step.text, scope)
            else:
                self._shell.script(step.text, scope)

    def _step_of_ci(self, text: str, scope: Scope) -> None:
        """Most steps are idle, and are the same in each row of a matrix. Those are followed once."""
        step = text, scope.folder, scope.options, tuple(scope.variables.items())
        if step in self._idle:
            return
        runs = len(self._runs)
        self._shell.script(text, scope)
        if len(self._runs) == runs and not self._edits and not self._shell.lasting:
            self._idle.add(step)

    def _command(self, words: list[str], scope: Scope) -> None:
        if not self._launch(without_redirections(words), scope):
            self._edits |= effects.of_command(self._files, words, scope)

    def _launch(self, words: list[str], scope: Scope) -> bool:
        """Whether the command is understood: a runner, a recipe or a script, perhaps behind wrappers."""
        prefix = Prefix()
        for index, word in enumerate(words[:MOST_WORDS]):
            if ASSIGNMENT.match(word):
                assign([word], scope.variables, is_conditional=False)
                continue
            is_ours = "/" in word and self._kind(word, scope)
            if programs.name_of(word) in programs.BYSTANDERS and not is_ours:
                if not prefix.option:
                    return False
            elif prefix.option not in programs.NAMING:
                inner = self._behind(prefix, scope)
                if prefix.program.endswith("sh") and re.fullmatch("-[a-z]*c", prefix.option):  # sh -c '...'
                    inner.options = frozenset()
                    self._shell.script(word, inner)
                    return True
                if self._start(word, words[index + 1 :], prefix, inner):
                    return True
                if script := self._script_of_assertions(word, prefix, inner):
                    self._record(script, prefix.options + words[index + 1 :], inner)
                    return False  # it may do more than assert
            prefix.add(word)
        return False

    def _behind(self, prefix: Prefix, scope: Scope) -> Scope:
        inner = scope.fork(limit(*(f"`{word}` before it" for word in prefix.strangers)))
        if prefix.folder:
            inner.enter(prefix.folder, self._files)
        return inner

    def _start(self, word: str, rest: list[str], prefix: Prefix, scope: Scope) -> bool:
        name, kind = programs.name_of(word), self._kind(word, scope)
        path = joined(scope.folder, word) if kind else ""
        other = runners.started(name, rest)
        if other and (kind != "shell" or runners.RUNNERS[other[0]].goals):  # a build's wrapper is not read
            self._record(other[0], prefix.options + other[1], scope)
            return True
        if not kind and (command := fan_out.command(name, rest)):
            self._record(fan_out.RUNNER, [command], scope)
            return True
        own = effects.of_runner(path, self._files.text(path)) if kind == "python" else NONE
        for key in ((name, *rest[:1]), (name,)):
            if key in programs.RUNNERS and kind != "shell":
                self._record(programs.RUNNERS[key], prefix.options + rest[len(key) - 1 :], scope, own)
                return True
        if kind == "workflow":
            self._call(kind, self._action(path), rest, scope)
        elif kind == "shell":
            self._call(kind, path, rest, scope)
        elif kind == "python" and name != "manage.py":
            self._record(posixpath.basename(path), prefix.options + rest, scope, own)
        elif name in programs.TOOLS:
            return self._tool(programs.TOOLS[name], rest, scope)
        return bool(kind)

    def _kind(self, word: str, scope: Scope) -> str | None:
        """How to read a file of the project that is given as a program."""
        if "." not in word and "/" not in word:
            return None
        path = joined(scope.folder, word)
        if word.startswith(f"{TOP}/./"):
            return "workflow" if self._action(path) else None
        if not self._files.is_file(path):
            return None
        name = posixpath.basename(path)
        kind = names.kind_of(path) if "." in name else "shell"
        if kind == "shell" and "python" in self._files.text(path).partition("\n")[0]:
            return "python" if "test" in name else None
        return kind if kind in ("shell", "python") else None

    def _script_of_assertions(self, word: str, prefix: Prefix, scope: Scope) -> str:
        """The path of a file of tests or of assertions that Python is given to run; else empty."""
        if prefix.program == "python" and prefix.last.startswith("-") and prefix.last.endswith("m"):
            word = word.replace(".", "/") + ".py"
        is_run = prefix.program == "python" or not prefix.last or prefix.last == "run"
        if not is_run or not word.endswith(".py"):
            return ""
        files, path = self._files, joined(scope.folder, word)
        if not files.is_file(path) or not (files.is_test_side(path) or re.search(r"(\b|_)(test|check)", word)):
            return ""
        return path if files.holds_tests(path) or re.search(r"(?m)^[ \t]*assert\b", files.text(path)) else ""

    def _action(self, path: str) -> str:
        """The file of a local action or workflow; empty if there is none."""
        places = (path, f"{path}/action.yml", f"{path}/action.yaml")
        return next(filter(self._files.is_file, places), "")

    def _tool(self, tool: str, rest: list[str], scope: Scope) -> bool:
        folder, path = scope.folder, None
        for flag in PLACE_OPTIONS.get(tool, ()):
            if flag in rest[:-1]:
                index = rest.index(flag)
                place, rest = joined(folder, rest[index + 1]), rest[:index] + rest[index + 2 :]
                folder, path = (folder, place) if self._files.is_file(place) else (place, None)
        path = path or self._books.nearest(tool, folder)
        if tool in ("npm", "hatch", "task"):
            rest = _from_the_script(rest)
            if not path or not rest or rest[0] not in self._books.get(tool, path).entries:
                return False
        if path:
            self._call(tool, path, rest, scope)
        elif tool in ("tox", "nox") or any(word.startswith(("test", "check")) for word in rest):
            self._record(tool, rest, scope)  # its recipes are made at run time
        return True

    def _record(self, runner: str, arguments: list[str], scope: Scope, own: Terms = NONE) -> None:
        variables = tuple(sorted(scope.variables.items()))
        self._runs.append(Run(runner, tuple(arguments), scope.folder, scope.terms | own | self._edits, variables))
        if runner == "freezegate gate" and not any(word.startswith("--fixture-report") for word in arguments):
            self._record(PYTEST, [], scope, own)


def _from_the_script(words: list[str]) -> list[str]:
    """A script may itself be named `run`."""
    while words[1:] and words[0] in BEFORE_A_SCRIPT:
        if words[0].startswith("run"):
            return words[1:]
        words = words[1:]
    return words
