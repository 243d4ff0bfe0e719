"""Which stage of a commit we run in, and whether a later one will see the message.

A hook with `pass_filenames: false` is told neither its stage nor the message file. Both stand on the command line
of the pre-commit or prek process above us. When it cannot be read, nothing is left for later.
"""

from __future__ import annotations

import contextlib
import os
from typing import NamedTuple

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.git.repo import Repo


class Stage(NamedTuple):
    name: str = ""
    message_file: str = ""
    config: str = ""


def current() -> Stage:
    import psutil

    with contextlib.suppress(psutil.Error):
        for process in psutil.Process().parents()[:3]:
            words = process.cmdline()
            if "hook-impl" in words:
                name = _option(words, "--hook-type")
                return Stage(name, words[-1] if name == "commit-msg" else "", _option(words, "--config"))
            if message_file := _option(words, "--commit-msg-filename"):
                return Stage("commit-msg", message_file)
    return Stage()


def message_stage_follows(repo: Repo, stage: Stage, hook_id: str) -> bool:
    from freezegate.formats import precommit_config

    if stage.name not in ("pre-commit", "pre-merge-commit"):
        return False
    try:
        with open(stage.config or precommit_config.PATH, "rb") as config:
            hooks = precommit_config.parse(config.read(limits.CONFIG), (hook_id,)).hooks
    except (OSError, Invalid):
        return False
    configured = any("commit-msg" in hook.stages for hook in hooks)
    return configured and is_installed(repo, "commit-msg")


def is_installed(repo: Repo, stage: str) -> bool:
    """Whether git will run pre-commit or prek at this stage: from a script, or since git 2.54 from its config."""
    script = os.path.join(repo.hooks_dir(), stage)
    if os.access(script, os.X_OK):
        with open(script, "rb") as stream:
            if b"hook-impl" in stream.read(limits.CONFIG):
                return True
    names = repo.run("hook", "list", stage, ok=(0, 1, 128, 129)).splitlines()
    return any("hook-impl" in repo.config(f"hook.{name}.command") for name in names)


def _option(words: list[str], flag: str) -> str:
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word == flag or word.startswith(flag + "="):
            return word.partition("=")[2] or following
    return ""
