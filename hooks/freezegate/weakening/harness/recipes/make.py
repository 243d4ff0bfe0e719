"""Makefiles and justfiles."""

from __future__ import annotations

import posixpath
import re
import shlex
from fnmatch import fnmatchcase
from itertools import takewhile

from freezegate.weakening.harness.files import TOP, Files, joined
from freezegate.weakening.harness.recipes.model import Step, Variables
from freezegate.weakening.harness.shell import words_of
from freezegate.weakening.harness.shell.substitution import bounded, filled
from freezegate.weakening.harness.terms import IGNORED, NONE, Terms, limit

ASSIGNMENT = re.compile(
    r"""(?P<prefix> (?:(?:export|override|alias|set)\ +)* )   # export
        (?P<name> [\w.-]+ ) \s* (?P<how> :{0,2}=|[?+!]= )     # FLAGS +=
        \s* (?P<value> .* )""",
    re.VERBOSE | re.DOTALL,
)
REFERENCE = re.compile(r"\$\$|\$[({]([\w.-]+)[)}]")  # $$  $(FLAGS)  ${FLAGS}
JUST_REFERENCE = re.compile(r"\{\{ *([\w-]+) *\}\}")  # {{ flags }}
HARMLESS_FLAG = r"-[skrRB]*(?:[jO].*)?|--(?:jobs|silent|no-|warn-|output-sync).*"  # -sk  -j4  --no-print-directory
SHELL = r"(?:\S*env )?(?:/\S*/)?(?:ba|da|k|z)?sh(?: .*)?"  # /usr/bin/env bash -e


class Rule:
    def __init__(self) -> None:
        self.needs: list[str] = []
        self.lines: list[tuple[str, Terms]] = []  # each with the conditions around it
        self.variables: dict[str, str] = {}


class Make:
    reference = REFERENCE

    def __init__(self, files: Files, path: str) -> None:
        self.files, self.folder = files, posixpath.dirname(path)
        self.rules: dict[str, Rule] = {}
        self.variables = {"MAKE": "make", "CURDIR": f"{TOP}/{self.folder}"}
        self.defaults: set[str] = set()  # the variables that the environment overrides
        self.exported: set[str] = set()
        self.included = {path}
        self.unread = NONE  # what may define any variable or rule
        self._read(files.text(path), [])
        self.entries = {name: [name] for name in self.rules if not name.startswith(".") and "%" not in name}

    def _read(self, text: str, conditions: list[str]) -> None:
        current: list[Rule] = []  # the targets of the last rule
        lines: list[tuple[str, Terms]] = []  # and its recipe
        remaining = iter(text.replace("\\\n", " ").split("\n"))
        for line in remaining:
            statement = line.partition("#")[0].strip()
            keyword, _, rest = statement.partition(" ")
            if line.startswith("\t") and current:
                lines.append((line.strip(), limit(*conditions)))
                for rule in current:
                    rule.lines = lines  # a later recipe replaces an earlier one
            elif keyword in ("ifeq", "ifneq", "ifdef", "ifndef"):
                conditions = [*conditions, f"the condition `{self._filled(statement, self.variables)}`"]
            elif keyword == "else" and conditions:
                conditions = [*conditions[:-1], f"{conditions[-1]} {statement}"]
            elif keyword == "endif":
                conditions = conditions[:-1]
            elif keyword == "define":
                self.variables[rest.strip(" =:")] = "\n".join(takewhile(lambda one: one != "endef", remaining))
            elif keyword in ("include", "-include", "sinclude"):
                self._include(rest, conditions)
            elif assignment := ASSIGNMENT.match(statement):
                self._assign(assignment, self.variables, is_certain=not conditions)
            elif statement.startswith(("$(", "${")) and "eval " in statement:
                self.unread |= limit(f"`{statement}`")
            elif keyword == "export":
                self.exported.update(rest.split() or ["*"])
            elif ":" in statement:
                current, lines = self._rule(statement, conditions)

    def _include(self, names: str, conditions: list[str]) -> None:
        for name in self._filled(names, self.variables).split():
            path = joined(self.folder, name)
            if "*" in name:
                self.unread |= limit(f"the rules in `{name}`")
            elif path not in self.included:
                self.included.add(path)
                self._read(self.files.text(path), conditions)

    def _rule(self, statement: str, conditions: list[str]) -> tuple[list[Rule], list[tuple[str, Terms]]]:
        """`targets: needs; command`. Gives the targets, and the lines to which their recipe is added."""
        targets, _, rest = statement.partition(":")
        rules = [self.rules.setdefault(name, Rule()) for name in self._filled(targets, self.variables).split()]
        lines = rules[0].lines if rules and rest.startswith(":") else []  # two colons add to the recipe
        needs, _, command = rest.lstrip(":").strip().partition(";")
        for rule in rules:
            if assignment := ASSIGNMENT.match(needs):
                self._assign(assignment, rule.variables, is_certain=not conditions)
            else:
                rule.needs += self._filled(needs, self.variables).replace("|", " ").split()
            if command:
                rule.lines = lines = [(command.strip(), limit(*conditions))]
        return rules, lines

    def _assign(self, found: re.Match[str], scope: dict[str, str], *, is_certain: bool) -> None:
        """A value that only may be assigned counts together with the earlier one."""
        name, how, value = found["name"], found["how"], found["value"]
        known = scope.get(name, self.variables.get(name))
        if "export" in found["prefix"]:
            self.exported.add(name)
        if how == "?=":
            self.defaults.add(name)
            value = value if known is None else known
        elif how == "!=":
            value = f"$(shell {value})"
        elif known and (how == "+=" or not is_certain):
            value = f"{known} {value}"
        scope[name] = bounded(self._filled(value, self.variables, keep=True) if ":" in how else value)

    def _filled(self, text: str, variables: Variables, *, keep: bool = False) -> str:
        """A variable that nothing sets is empty, as in a plain run. With `keep`, `$$` stays as it is."""

        def value(found: re.Match[str]) -> str:
            return variables.get(found[1], "") if found[1] else found[0]

        text = filled(self.reference, value, text)
        return text if keep else text.replace("$$", "$")

    def steps(self, arguments: list[str], variables: Variables) -> list[Step]:
        given = dict(word.split("=", 1) for word in arguments if "=" in word and not word.startswith("-"))
        inherited = {name: value for name, value in variables.items() if name in self.defaults}
        scope = {**variables, **self.variables, **inherited}
        flags = [word for word in arguments if word.startswith("-")] + scope.get("MAKEFLAGS", "").split()
        terms = self.unread | limit(*(f"make's `{flag}`" for flag in flags if not re.fullmatch(HARMLESS_FLAG, flag)))
        goals = [word for word in arguments if "=" not in word and not word.startswith("-") and not word.isdecimal()]
        goals = goals or scope.get(".DEFAULT_GOAL", "").split() or list(self.entries)[:1]
        done: set[str] = set()
        return [step for goal in goals for step in self._build(goal, scope, given, terms, done)]

    def _build(self, name: str, scope: Variables, given: Variables, terms: Terms, done: set[str]) -> list[Step]:
        patterns = (rule for key, rule in self.rules.items() if "%" in key and fnmatchcase(name, key.replace("%", "*")))
        rule = self.rules.get(name) or next(patterns, None)
        if not rule or name in done:
            return []
        done.add(name)
        scope = {**scope, **rule.variables, **given}
        steps = [step for need in rule.needs for step in self._build(need, scope, given, terms, done)]
        ignored, phony = self.rules.get(".IGNORE"), self.rules.get(".PHONY", Rule()).needs
        if ignored and name in (ignored.needs or [name]):
            terms |= IGNORED
        if self.files.has(joined(self.folder, name)) and name not in phony:
            terms |= limit(f"a file named {name}, for which make does nothing")
        shell = words_of(self._filled(f"{scope.get('SHELL', 'sh')} {scope.get('.SHELLFLAGS', '')}", scope))
        lines = rule.lines
        if ".ONESHELL" in self.rules and lines:
            lines = [("\n".join([lines[0][0], *(text.lstrip("@") for text, _ in lines[1:])]), lines[0][1])]
        is_all = "*" in self.exported or ".EXPORT_ALL_VARIABLES" in self.rules
        exported = {key: self._filled(scope[key], scope) for key in scope if is_all or key in self.exported}
        for text, conditions in lines:
            steps.append(_step(self._filled(text, scope), terms | conditions, {**exported, **given}, shell))
        return steps


class Just(Make):
    reference = JUST_REFERENCE

    def _read(self, text: str, conditions: list[str]) -> None:
        rule = Rule()
        for line in text.replace("\\\n", " ").split("\n"):
            header, colon, needs = line.partition("#")[0].partition(":")
            found = ASSIGNMENT.match(line)
            if line[:1].isspace():
                rule.lines.append((line.strip(), NONE))
            elif found and found["how"] == ":=":
                self.variables[found["name"]] = " ".join(words_of(found["value"].partition(" #")[0]))
                self.exported.update([found["name"]] if "export" in found["prefix"] else [])
            elif colon and header.strip():
                name, *parameters = words_of(header.lstrip("@")) or [""]
                defaults = {one.lstrip("*+$").partition("=")[0]: one.partition("=")[2] for one in parameters}
                rule = self.rules[name] = Rule()
                rule.needs, rule.variables = re.findall(r"[\w-]+", needs), defaults

    def steps(self, arguments: list[str], variables: Variables) -> list[Step]:
        name, *rest = arguments or list(self.entries)[:1] or [""]
        parameters = list(self.rules.get(name, Rule()).variables)
        given = {parameters[0]: shlex.join(rest)} if parameters and rest else {}
        done: set[str] = set()
        goals = [name] if parameters else [name, *rest]
        return [step for goal in goals for step in self._recipe(goal, given, done)]

    def _recipe(self, name: str, given: Variables, done: set[str]) -> list[Step]:
        rule = self.rules.get(name)
        if not rule or name in done:
            return []
        done.add(name)
        scope = {**self.variables, **rule.variables, **given}
        lines = [self._filled(text, scope, keep=True) for text, _ in rule.lines if text]
        if lines and lines[0].startswith("#!"):
            lines = ["\n".join(lines)]
        exported = {key: scope[key] for key in self.exported}
        shell = words_of(re.sub(r"[\[\],]", " ", self.variables.get("shell", "sh")))
        steps = [step for need in rule.needs for step in self._recipe(need, {}, done)]
        folder = self.variables.get("working-directory", "")
        return steps + [_step(text, NONE, exported, shell)._replace(folder=folder) for text in lines]


def _step(line: str, terms: Terms, variables: Variables, shell: list[str]) -> Step:
    text = line.lstrip("@+- ")
    if "-" in line[: len(line) - len(text)]:
        terms |= IGNORED
    if not re.fullmatch(SHELL, " ".join(shell)):
        terms |= limit(f"the shell `{' '.join(shell)}`")
    return Step(f"set {shlex.join(shell[1:])}\n{text}", terms, variables)
