"""Which stage of a commit we run in, and whether a later one will see the message.

A hook with `pass_filenames: false` is told neither its stage nor the message file. Both stand on the command line
of the pre-commit or prek process above us. When it cannot be read, nothing is left for later.
"""

from __future__ import annotations

import contextlib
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
    return configured and precommit_config.is_installed(repo.hooks_dir(), "commit-msg")


def _option(words: list[str], flag: str) -> str:
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word == flag or word.startswith(flag + "="):
            return word.partition("=")[2] or following
    return ""
