"""Named scripts: those of package.json, and those of hatch, PDM, poe, pixi, taskipy and Task."""

from __future__ import annotations

import re
import shlex

from freezegate.hints import Any
from freezegate.weakening.harness.files import Files, table
from freezegate.weakening.harness.names import SCRIPT_TOOLS
from freezegate.weakening.harness.recipes.model import Step, Variables
from freezegate.weakening.harness.terms import IGNORED, NONE, limit

ARGUMENTS = re.compile(r"\{args(?::([^{}]*))?\}|\{\{ *\.CLI_ARGS *\}\}")  # {args:tests}  {{.CLI_ARGS}}
COMMAND_KEYS = ("deps", "depends-on", "cmd", "cmds", "shell", "composite", "sequence", "ref", "task")
CONDITION_KEYS = ("ignore_error", "ignore_fail", "keep_going", "status", "sources", "platforms", "if")


class Scripts:
    def __init__(self, files: Files, path: str) -> None:
        self.scripts: dict[str, Any] = {}
        self.variables: dict[str, str] = {}
        self.is_npm = path.endswith(".json")
        if self.is_npm:
            self.scripts = table(files.json(path), "scripts")
        elif not path.endswith(".toml"):
            self.scripts = table(files.yaml(path), "tasks")
        else:
            document = files.toml(path)
            is_shared = path.endswith("pyproject.toml")
            self._read_tools(table(document, "tool") if is_shared else {"hatch": document, "pixi": document})
        self.entries = {str(name): [str(name)] for name in self.scripts}

    def _read_tools(self, tools: dict[str, Any]) -> None:
        for tool in SCRIPT_TOOLS:
            self.scripts |= table(tools, tool, "scripts") | table(tools, tool, "tasks")
        for environment, keys in table(tools, "hatch", "envs").items():
            prefix = "" if environment == "default" else f"{environment}:"
            self.scripts |= {prefix + name: script for name, script in table(keys, "scripts").items()}
            self.variables |= {key: str(value) for key, value in table(keys, "env-vars").items()}

    def steps(self, arguments: list[str], variables: Variables) -> list[Step]:
        name, *rest = arguments
        steps = self._lowered(self.scripts.get(name), name, shlex.join(word for word in rest if word != "--"), {name})
        if self.is_npm:
            before, after = (self._lowered(self.scripts.get(when + name), name, "", {name}) for when in ("pre", "post"))
            return before + steps + after
        return steps

    def _lowered(self, script: Any, owner: str, passed: str, done: set[str]) -> list[Step]:
        """A script is a command, a list of scripts or a table. `passed` are its caller's arguments."""
        if isinstance(script, dict):
            if isinstance(script.get("cmd"), list):
                script = {**script, "cmd": shlex.join(map(str, script["cmd"]))}
            terms = limit(*(f"`{key}: {script[key]}`" for key in CONDITION_KEYS if script.get(key)))
            variables = {**self.variables, **{key: str(value) for key, value in table(script, "env").items()}}
            steps = self._lowered([script.get(key) for key in COMMAND_KEYS], owner, passed, done)
            return [
                step._replace(terms=step.terms | terms, variables={**variables, **step.variables}) for step in steps
            ]
        if not isinstance(script, str):
            items = script if isinstance(script, list) else []
            return [step for item in items for step in self._lowered(item, owner, passed, done)]
        text, filled = ARGUMENTS.subn(lambda found: passed or found[1] or "", script.removeprefix("- "))
        text = text if filled else f"{text.rstrip()} {passed}"
        first, _, rest = text.partition(" ")
        sibling = owner[: owner.rfind(":") + 1] + first
        steps = [Step(text, NONE, self.variables)]
        if sibling in self.scripts and sibling not in done and not self.is_npm:
            steps = self._lowered(self.scripts[sibling], sibling, rest, done | {sibling})
        return [step._replace(terms=step.terms | IGNORED) for step in steps] if script.startswith("- ") else steps
