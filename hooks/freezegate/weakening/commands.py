"""The rule for the commands that run the tests: in tox, nox, a Makefile, a script or CI."""

from __future__ import annotations

import contextlib
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.text import some
from freezegate.weakening import options

RUNNER = re.compile(
    r"(?<![\w.:-])(?:py\.?test\)?(?! *[=<>~])|unittest|tox|nox|jest|vitest"
    r"|(?:make|just|go|cargo|npm|npm run|yarn|mvn|hatch) (?:test|check)\w*"
    r"|freezegate (?:gate|junit|check)|(?:pre-commit|prek) run)(?=$|[\s\"';])"
)
# What may stand before a runner, so that it is being run and not installed, imported or spoken of.
RUNS_IT = re.compile(
    r"(?:^|[;&|(=:]|\b(?:run|exec|npx|uvx|then|do|sh|-m)|\brun\b.*|(?<!\w)-m|/|\}|\$\()[\s\"'@+-]*(?:\w+=\S*\s+)*$"
)
IGNORES_EXIT = re.compile(r"\|\|(?!\s*(?:exit\s+[1-9$]|false|\{|\())|;\s*(?:true|exit 0)|(?<![&>])&\s*$")
FILE_SWITCHES = re.compile(r"(?im)^\s*(ignore_outcome\s*=\s*true|set \+e|\.IGNORE:|exit 0\s*$)")
YAML_SWITCHES = (
    ("continue-on-error", True),
    ("continueOnError", True),
    ("allow_failure", True),
    ("soft_fail", True),
    ("if", False),
    ("when", "never"),
    ("when", "manual"),
)
ADDOPTS = re.compile(r"PYTEST_ADDOPTS[\"'\]]*\s*[:+?]?[=:]\s*(.*)")


class Command(NamedTuple):
    runner: str
    filters: frozenset[str]
    paths: frozenset[str]

    def runs_as_much_as(self, other: Command) -> bool:
        return self.filters <= other.filters and not options.narrows(set(other.paths), set(self.paths))


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    before = {path: _commands(change.base, path) for path in paths}
    after = {path: _commands(change.head, path) for path in paths} if any(before.values()) else {}
    added = [command for path, commands in after.items() for command in commands if command not in before[path]]
    for path in after:
        if message := command_narrowed(before[path], after[path], added):
            yield Finding("command-narrowed", APPROVAL, path, message, change.undo(path), path)


def command_narrowed(before: list[Command], after: list[Command], added: list[Command]) -> str | None:
    """A test command gained a filter or an ignored exit code, or is gone. One more command, however narrow, is free."""
    if not added and (gone := sorted({old.runner for old in before} - {new.runner for new in after})):
        return f"no longer runs {some(gone)}"
    for old in before:
        successors = [new for new in after if new.runner == old.runner and new not in before]
        if (
            successors
            and after.count(old) < before.count(old)
            and not any(new.runs_as_much_as(old) for new in successors)
        ):
            new = min(successors, key=lambda new: len(new.filters - old.filters))
            return f"{old.runner} now runs with {some(sorted(new.filters - old.filters or new.paths))}"
    return None


def _commands(snapshot: Snapshot, path: str) -> list[Command]:
    with contextlib.suppress(Invalid, RecursionError):
        text = (snapshot.tree.read(path, limits.CONFIG) or b"").decode("utf-8-sig", "replace")
        if path.endswith((".toml", ".cfg")):  # of these files, only the tables that hold commands
            text = "".join(re.findall(r"(?ms)^\[[^]\n]*(?:tox|testenv|scripts|tasks|envs)[^\n]*\n.*?(?=^\[|\Z)", text))
        if not RUNNER.search(text) or path.endswith((".pre-commit-config.yaml", ".freezegate.yaml")):
            return []
        if path.endswith((".yml", ".yaml")):
            from freezegate.formats import yaml_text

            with contextlib.suppress(Invalid):  # GitLab's own tags, or a template: read it as lines
                return list(_in_yaml(yaml_text.load(text, path), set()))
        return list(_in_script(_nox_as_script(snapshot, path) if path.endswith(".py") else text, set()))
    return []


def _in_yaml(value: Any, inherited: set[str]) -> Iterator[Command]:
    if isinstance(value, str):
        yield from _in_script(value, inherited)
    elif isinstance(value, list):
        yield from (command for item in value for command in _in_yaml(item, inherited))
    elif isinstance(value, dict):
        here = {
            f"{key}: {given}".lower()
            for key, given in YAML_SWITCHES
            if str(value.get(key)).strip("${} ").lower() == str(given).lower()
        }
        for variables in (value.get("env"), value.get("variables")):
            here |= (
                options.filters(_words(str(variables.get("PYTEST_ADDOPTS", ""))))
                if isinstance(variables, dict)
                else set()
            )
        for key, item in value.items():
            if key not in ("name", "description", "with", "env", "if", "needs", "strategy", "dependencies", "updates"):
                yield from _in_yaml(item, inherited | here)


def _in_script(text: str, inherited: set[str]) -> Iterator[Command]:
    text = re.sub(r"(?m)(^|\s)#.*", "", text.replace("\r\n", "\n")).replace("\\\n", " ")
    text = re.sub(r"(?ms)^(?:\w*deps|\w*dependencies|\w*requires\w*|extras|description) *=.*?(?=^\S|\Z)", "", text)
    shared = inherited | {" ".join(switch.split()) for switch in FILE_SWITCHES.findall(text)}
    for given in ADDOPTS.findall(text):
        shared |= options.filters(
            [part for word in _words(given) for part in (_words(word) if word[:1] == "-" else [word])]
        )
    for line in (line for line in text.split("\n") if len(line) < 10_000):
        match = next((one for one in RUNNER.finditer(line) if RUNS_IT.search(line[: one.start()][-200:])), None)
        if match and not re.search(r"\b(install|add|echo)\b[^;&|]*$", line[: match.start()]):
            rest = line[match.end() :]
            words = _words(re.sub(r"\{posargs:?([^}]*)\}", r"\1", re.split(r"[;&|]", rest)[0]).lstrip("\"'"))
            runner = match[0].replace(".", "").rstrip(")")
            ignored = IGNORES_EXIT.search(rest) or re.match(r"(\t@?|\s*commands\s*=\s*|\s+)-(?!-)", line)
            filters = shared | ({"its exit code ignored"} if ignored else set())
            filters |= {one for one in options.filters(words) if runner not in ("tox", "nox") or "--" in words}
            yield Command(
                runner, frozenset(filters), frozenset(options.chosen_paths(words) if runner == "pytest" else ())
            )


def _nox_as_script(snapshot: Snapshot, path: str) -> str:
    import ast

    from freezegate.weakening.syntax import argument, called, calls

    module = snapshot.readable_module(path)
    lines = []
    for call in calls(module.source.whole()) if module else ():
        if called(call) == "run":
            words = [node.value for one in call.args for node in ast.walk(one) if isinstance(node, ast.Constant)]
            lines.append(shlex.join(map(str, words)) + (" || true" if argument(call, "success_codes") else ""))
    return "\n".join(lines)


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.replace('"', " ").replace("'", " ").split()
