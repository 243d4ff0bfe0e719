"""Dockerfiles and Compose files, as if a container's working directory were the top of the project."""

from __future__ import annotations

import json
import shlex
from contextlib import suppress

from freezegate.weakening.harness.files import TOP, Files, as_list, table
from freezegate.weakening.harness.recipes.model import Step, Variables
from freezegate.weakening.harness.shell import words_of


class Dockerfile:
    def __init__(self, files: Files, path: str) -> None:
        lines = [line.strip() for line in files.text(path).split("\n") if not line.lstrip().startswith("#")]
        self._lines = "\n".join(lines).replace("\\\n", " ").split("\n")
        self.entries: dict[str, list[str]] = {"": []}

    def steps(self, arguments: list[str], variables: Variables) -> list[Step]:
        """Each stage's RUN lines, and then what its container starts with."""
        steps = []
        given: dict[str, str] = {}
        start: dict[str, str] = {}
        for line in [*self._lines, "FROM"]:
            instruction, _, rest = line.partition(" ")
            instruction = instruction.upper()
            if instruction in ("ENV", "ARG"):
                given = given | _variables(rest)
            elif instruction == "RUN":
                steps.append(Step(_command(rest), variables=given, folder=TOP))
            elif instruction in ("ENTRYPOINT", "CMD"):
                start[instruction] = _command(rest)
            elif instruction == "FROM":
                steps.append(Step(f"{start.pop('ENTRYPOINT', '')} {start.pop('CMD', '')}", variables=given, folder=TOP))
        return steps


class Compose:
    def __init__(self, files: Files, path: str) -> None:
        services = table(files.yaml(path), "services")
        self._services = {str(name): table(keys) for name, keys in services.items()}
        self.entries = {name: [name] for name in self._services}

    def steps(self, arguments: list[str], variables: Variables) -> list[Step]:
        service = self._services[arguments[0]]
        parts = (service.get(key) or "" for key in ("entrypoint", "command"))
        text = " ".join(shlex.join(map(str, part)) if isinstance(part, list) else str(part) for part in parts)
        written = service.get("environment")
        if not isinstance(written, dict):
            written = dict(str(one).partition("=")[::2] for one in as_list(written))
        return [Step(text, variables={str(name): str(value) for name, value in written.items()}, folder=TOP)]


def _variables(text: str) -> dict[str, str]:
    """`A=1 B="2 3"`, or `A 1`."""
    name, _, value = text.strip().partition(" ")
    if "=" not in name:
        return {name: " ".join(words_of(value))}
    return dict(word.partition("=")[::2] for word in words_of(text))


def _command(text: str) -> str:
    """`["pytest", "-q"]`, or shell text, either after options such as `--mount=...`."""
    text = text.strip()
    while text.startswith("--"):
        text = text.partition(" ")[2].strip()
    if text.startswith("["):
        with suppress(ValueError):
            return shlex.join(map(str, json.loads(text)))
    return text
