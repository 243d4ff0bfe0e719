"""The state of one shell, and what a word stands for in it."""

from __future__ import annotations

import posixpath
import re
import shlex

from freezegate.weakening.harness import names
from freezegate.weakening.harness.files import TOP, Files, joined
from freezegate.weakening.harness.shell import syntax, words_of
from freezegate.weakening.harness.shell.exit_codes import Returned
from freezegate.weakening.harness.shell.substitution import bounded, replaced
from freezegate.weakening.harness.shell.syntax import Node
from freezegate.weakening.harness.terms import NONE, Terms, limit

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


class Scope:
    def __init__(
        self, folder: str, terms: Terms = NONE, variables: dict[str, str] | None = None, calls: tuple[str, ...] = ()
    ) -> None:
        self.folder = folder
        self.terms = terms  # on which its later commands are reached
        self.variables = variables or {}
        self.calls = calls  # the recipes, scripts and functions that it is inside
        self.arguments: list[str] = []
        self.options: frozenset[str] = frozenset()  # as for `set -o`
        self.functions: dict[str, list[Node]] = {}
        self.returned: Returned = {}
        self.is_conditional = False
        self.is_elsewhere = False  # it has entered a folder that the tree lacks, and `folder` is the last one known

    def fork(self, terms: Terms = NONE, *, shares_variables: bool = False) -> Scope:
        """A scope whose folder, options and further terms are its own."""
        inner = Scope("")
        vars(inner).update(vars(self))
        inner.terms |= terms
        if not shares_variables:
            inner.variables = dict(self.variables)
        return inner

    def enter(self, folder: str, files: Files) -> None:
        self.is_elsewhere = not files.has(joined(self.folder, folder))
        if self.is_elsewhere:
            self.terms |= limit(f"the folder {folder}")
        else:
            self.folder = joined(self.folder, folder)

    def set_options(self, words: list[str]) -> None:
        """What `set` does with these words."""
        sign = "-"
        for index, word in enumerate(words):
            if word == "--":
                self.arguments = words[index + 1 :]
                return
            named = {word}  # the operand of `-o`
            if word.startswith(("-", "+")):
                sign = word[0]
                named = {"errexit"} if "e" in word else set()
            self.options = self.options | named if sign == "-" else self.options - named
            if word.startswith("-") and "n" in word and not word.startswith("--"):
                self.terms |= limit("a shell that runs nothing, by `-n`")

    def expanded(self, word: str, files: Files) -> list[str]:
        text = replaced(VARIABLE, lambda found: self._value(found, files), word) if "$" in word else word
        if ASSIGNMENT.match(word) and "$" in word and '"' not in word:
            return [text]
        return words_of(text)

    def _value(self, found: re.Match[str], files: Files) -> str:
        if found["program"]:
            return self._output(found["program"], "".join(self.expanded(found["operand"], files)), files)
        name = found["list"] or found["braced"] or found["bare"]
        if not name:
            return found["literal"]
        if name in ("@", "*"):
            return shlex.join(self.arguments)
        if name.isdecimal() and name != "0":
            return "".join(self.arguments[int(name) - 1 : int(name)]) or found["default"] or ""
        known = {"PWD": f"{TOP}/{self.folder}", "GITHUB_WORKSPACE": TOP, "CI_PROJECT_DIR": TOP}
        given = self.variables.get(name.removesuffix("[@]"), known.get(name))
        if found["default"] is not None:
            return given or found["default"]
        return found[0] if given is None else syntax.sealed(given)

    def _output(self, program: str, operand: str, files: Files) -> str:
        path = joined(self.folder, operand)
        if program == "cat" and not operand.endswith(names.INERT) and files.is_file(path):
            return " ".join(files.text(path).split())
        known = {"dirname": posixpath.dirname(operand), "pwd": f"{TOP}/{self.folder}"}
        return TOP if operand == "--show-toplevel" else known.get(program, f"$⟨{program}·{operand}⟩")


def assign(words: list[str], variables: dict[str, str], is_conditional: bool) -> None:
    """A value that only may be assigned counts together with the earlier one."""
    for found in filter(None, map(ASSIGNMENT.match, words)):
        name, adds, value = found.groups()
        earlier = variables.get(name, "") if adds or is_conditional else ""
        own = re.sub(rf"\$\{{?{name}\b\}}?", "", value)
        variables[name] = bounded(f"{earlier} {own}".strip())
