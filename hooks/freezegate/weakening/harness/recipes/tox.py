"""tox's environments, in INI or in TOML."""

from __future__ import annotations

import fnmatch
import itertools
import posixpath
import re
import shlex
from collections.abc import Sized

from freezegate.errors import Invalid
from freezegate.hints import Any
from freezegate.weakening.harness.files import TOP, Files, as_list, table
from freezegate.weakening.harness.recipes.model import Step, Variables
from freezegate.weakening.harness.shell import words_of
from freezegate.weakening.harness.shell.substitution import filled
from freezegate.weakening.harness.terms import IGNORED, NONE, limit

FACTORS = re.compile(r"([\w.!{},-]+):(?:\s+|$)")  # py312,!lint: pytest
NAME = re.compile(r"(?:\{[^{}]*\}|[^\s,])+")  # py{311,312}-unit
SUBSTITUTION = re.compile(r"\{([^{}]*)\}")  # {posargs:tests}  {[base]commands}
UNKNOWN = re.compile(r"\$(?:⟨[^⟩]*⟩+|\{\w+\}|\w+)")  # $PYTHON, in a name given to -e
HARMLESS_FLAGS = {
    *("-v", "-vv", "-vvv", "-q", "-r", "--recreate", "-p", "--parallel", "--parallel-no-spinner", "-o", "--colored"),
    *("--parallel-live", "--installpkg", "--skip-pkg-install", "--develop", "--result-json", "--workdir", "--discover"),
    *("-s", "--skip-missing-interpreters", "--runner"),
}
MOST_NAMES = 256  # from one pattern
MOST_ENVIRONMENTS = 2_000


class Tox:
    def __init__(self, files: Files, path: str) -> None:
        self.folder = f"{TOP}/{posixpath.dirname(path)}"
        self.sections: dict[str, dict[str, str]] = {}  # their keys have no underscores, since tox takes either spelling
        for header, keys in _as_sections(files, path).items():
            for name in _expanded(header.replace("tox:tox", "tox")):
                self.sections.setdefault(name, {}).update({key.replace("_", ""): keys[key] for key in keys})
            _check_count(self.sections, path)
        listed = re.sub(r"#.*", "", self.sections.get("tox", {}).get("envlist", ""))
        self.default: list[str] = []
        for word in NAME.findall(listed) or ["py"]:
            self.default += _expanded(word)
            _check_count(self.default, path)
        declared = [name.removeprefix("testenv:") for name in self.sections if name.startswith("testenv:")]
        self.names = list(dict.fromkeys(self.default + declared))
        self.entries = {"": [], **{name: ["-e", name] for name in self.names}}
        # tox-gh-actions and tox-gh choose by the interpreter, in lines such as `3.12: py312, lint`.
        for line in self.sections.get("gh-actions", self.sections.get("gh", {})).get("python", "").splitlines():
            version, *wanted = re.split(r"[\s:=,]+", line.strip())
            chosen = [name for name in self.names if name in wanted or not set(wanted).isdisjoint(name.split("-"))]
            self.entries[f"on {version}"] = ["-e", ",".join(chosen)] if chosen else ["--notest"]

    def steps(self, arguments: list[str], variables: Variables) -> list[Step]:
        end = arguments.index("--") if "--" in arguments else len(arguments)
        flags = _flags(arguments[:end])
        if set(flags.pop("")) - {"run", "r", "run-parallel", "p"} or flags.keys() & {"--notest", "--version", "-l"}:
            return []
        asked = flags.pop("-e", []) or variables.get("TOXENV", variables.get("TOX_ENV", "")).replace(",", " ").split()
        names = [name for word in asked for name in self._matching(word)] or self.default
        if "-f" in flags:
            names = self._with_factors(flags.pop("-f"))
        unknown = [" ".join([flag, *flags[flag]]) for flag in flags.keys() - HARMLESS_FLAGS]
        unknown += [f"-e {word}" for word in asked if UNKNOWN.fullmatch(word)]
        unknown += [f"{name}={variables[name]}" for name in ("TOX_SKIP_ENV", "TOX_OVERRIDE") if name in variables]
        terms = limit(*(f"tox's `{text}`" for text in unknown))
        passed = shlex.join(arguments[end + 1 :])
        steps = [step for name in names for step in self._environment(name, passed, variables)]
        return [step._replace(terms=step.terms | terms) for step in steps]

    def _with_factors(self, words: list[str]) -> list[str]:
        wanted = [UNKNOWN.sub("*", factor) for word in words for factor in word.split("-")]
        fits = {name: [fnmatch.filter(name.split("-"), one) for one in wanted] for name in self.names}
        names = [name for name in fits if all(fits[name])]
        if not names and "*" in "".join(wanted):  # a variable with several possible values
            return [name for name in fits if any(fits[name])]
        return names

    def _matching(self, word: str) -> list[str]:
        """A name of which part is only known at run time stands for all that fit the rest."""
        pattern = UNKNOWN.sub("*", word)
        if pattern in ("*", "ALL"):
            return self.default
        return fnmatch.filter(self.names, pattern) or [pattern.replace("*", "")]

    def _environment(self, name: str, passed: str, outer: Variables) -> list[Step]:
        own = self.sections.get(f"testenv:{name}", {})
        keys = {**self.sections.get(own.get("base", "testenv"), {}), **own}
        factors = set(name.split("-"))
        variables: dict[str, str] = {}

        def chosen(text: str) -> str:
            lines = []
            for line in text.replace("\\\n", " ").split("\n"):
                condition = FACTORS.match(line)
                if not condition or _applies(condition[1], factors):
                    lines.append(line[condition.end() if condition else 0 :])
            return "\n".join(lines)

        def substitute(found: re.Match[str]) -> str:
            key, _, rest = found[1].partition(":")
            section, bracket, option = found[1][1:].partition("]")
            if bracket:
                return chosen(self.sections.get(section, {}).get(option.replace("_", ""), ""))
            if key == "env":
                variable, _, default = rest.partition(":")
                return variables.get(variable, outer.get(variable, default))
            known = {"posargs": passed or rest, "toxinidir": self.folder, "toxroot": self.folder, "/": "/"}
            return {**known, "envpython": "python"}.get(key.replace("_", ""), "$" + key.replace("_", ""))

        def lines(key: str) -> list[str]:
            text = filled(SUBSTITUTION, substitute, chosen(keys.get(key, "")).replace("[]", "{posargs}"))
            return [line.strip() for line in text.split("\n") if line.strip()]

        variables |= {line.partition("=")[0].strip(): line.partition("=")[2].strip() for line in lines("setenv")}
        terms = IGNORED if "".join(lines("ignoreoutcome")).lower() in ("true", "1", "yes", "on") else NONE
        terms |= limit(*(f"tox's platform {platform}" for platform in lines("platform")))
        steps = []
        for line in lines("commandspre") + lines("commands") + lines("commandspost"):
            text = shlex.join(words_of(line.lstrip("-! ").partition(" #")[0]))  # no shell reads it
            own_terms = terms | IGNORED if line[0] in "-!" else terms
            steps.append(Step(text, own_terms, variables, "".join(lines("changedir"))))
        return steps


def _as_sections(files: Files, path: str) -> dict[str, dict[str, str]]:
    """Those of tox.ini, whichever file it is."""
    document = files.toml(path) if path.endswith(".toml") else {}
    document = table(document, "tool", "tox") or document
    if not document or "legacy_tox_ini" in document:
        return files.ini(path, document.get("legacy_tox_ini"))
    parts = {f"testenv:{name}": keys for name, keys in table(document, "env").items()}
    parts |= {"tox": document, "testenv": table(document, "env_run_base")}
    return {name: {key: _as_ini(value) for key, value in table(keys).items()} for name, keys in parts.items()}


def _flags(words: list[str]) -> dict[str, list[str]]:
    """Each with its values. The words before the first are under the empty name."""
    flags: dict[str, list[str]] = {"": []}
    flag = ""
    for word in words:
        value = word
        if word.startswith("-e"):  # -epy312
            flag, value = "-e", word[2:].lstrip("=")
        elif word.startswith("-"):
            flag, _, value = word.partition("=")
        flags.setdefault(flag, []).extend(value.replace(",", " ").split())
    return flags


def _check_count(names: Sized, path: str) -> None:
    if len(names) > MOST_ENVIRONMENTS:
        raise Invalid(f"{path}: has more than {MOST_ENVIRONMENTS:,} environments; simplify it")


def _applies(condition: str, factors: set[str]) -> bool:
    choices = [choice.split("-") for word in NAME.findall(condition) for choice in _expanded(word)]
    return any(all((part.lstrip("!") in factors) != part.startswith("!") for part in parts) for parts in choices)


def _expanded(name: str) -> list[str]:
    """`py3{9,11-12}` is py39, py311 and py312."""
    groups = []
    for index, part in enumerate(SUBSTITUTION.split(name)):
        is_in_braces = index % 2
        groups.append(_choices(part) if is_in_braces else [part])
    return ["".join(parts) for parts in itertools.islice(itertools.product(*groups), MOST_NAMES)]


def _choices(listed: str) -> list[str]:
    found: list[str] = []
    for choice in listed.replace(" ", "").split(","):
        low, _, high = choice.partition("-")
        is_range = low.isdecimal() and high.isdecimal() and len(high) < 4
        found += map(str, range(int(low), int(high) + 1)) if is_range else [choice]
    return found


def _as_ini(value: Any, separator: str = "\n") -> str:
    """A value of tox.toml as tox.ini would write it."""
    if isinstance(value, list):
        return separator.join(_as_ini(item, " ") for item in value)
    if not isinstance(value, dict):
        return f'"{value}"' if separator == " " and " " in str(value) else str(value)
    if value.get("replace") == "posargs":
        return f"{{posargs:{_as_ini(as_list(value.get('default')), ' ')}}}"
    if value.get("replace") == "ref":
        *where, key = as_list(value.get("of")) or [value.get("env"), value.get("key")]
        owner = where[-1] if where else key
        section = "testenv" if owner == "env_run_base" else f"testenv:{owner}"
        return f"{{[{section}]{key}}}"
    if value.get("replace") == "env":
        return f"{{env:{value.get('name')}:{_as_ini(value.get('default', ''), ' ')}}}"
    return separator.join(f"{key}={item}" for key, item in value.items())
