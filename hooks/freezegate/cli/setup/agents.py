"""The agents' settings in a working copy: adding freezegate's hooks, and telling whether they can run."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable

from freezegate import files
from freezegate.cli.setup import configs, source
from freezegate.formats import agent_edit, agent_settings
from freezegate.formats.agent_settings import AGENTS, BY_FILE, PROGRAM_KEY, Agent
from freezegate.git import local
from freezegate.git.repo import Repo
from freezegate.git.tree import Tree

FIRST_STEPS = {
    "claude": "restart Claude Code, so that it loads the two hooks; /hooks lists them",
    "codex": "in Codex, trust this project, and then trust the two hooks under /hooks",
    "cursor": "Cursor runs the two hooks in a trusted workspace",
}


def add_hooks(tree: Tree, names: Iterable[str], new: dict[str, bytes], notes: list[str]) -> None:
    read = configs.reader(tree)
    for name in dict.fromkeys(names):
        agent = AGENTS[name]
        old = read(agent.path) or b""
        if (edited := agent_edit.with_hooks(old, agent)) != old:
            new[agent.path] = edited
            notes.append(FIRST_STEPS[name])
        for path, key in agent_settings.switched_off(agent, lambda path: new.get(path) or read(path)):
            notes.append(f"but {key} in {path} switches the hooks off")


def write_the_ignored(repo: Repo, new: dict[str, bytes]) -> list[str]:
    """Writes the settings that git ignores, and takes them out of `new`. They may hold secrets, so none is staged."""
    private = [path for path in new if path in BY_FILE and _is_ignored(repo, path)]
    files.write({os.path.join(repo.top, path): new.pop(path) for path in private})
    return private


def guarded(tree: Tree) -> list[Agent]:
    """The agents that have freezegate's hooks."""
    return [agent for agent in AGENTS.values() if agent_settings.has_hooks(agent, configs.reader(tree))]


def tell_git_the_program(repo: Repo) -> None:
    if script := source.script():
        local.run(repo, "config", PROGRAM_KEY, script)


def program(repo: Repo) -> str | None:
    """What the hooks would start."""
    return shutil.which(repo.config(PROGRAM_KEY) or "freezegate")


def _is_ignored(repo: Repo, path: str) -> bool:
    return bool(repo.run("--no-literal-pathspecs", "check-ignore", "--", path, ok=(0, 1)))
