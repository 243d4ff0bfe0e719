"""Having pre-commit or prek write its scripts into this clone's hooks, and take them out."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys

from freezegate.doors import installed
from freezegate.formats.precommit_config import HOOK_TYPES
from freezegate.git.repo import Repo


def install(repo: Repo) -> list[str]:
    """Gives what is left for the user to do."""
    missing = [stage for stage in HOOK_TYPES if not installed.calls(repo, stage)]
    if missing and installed.is_up_to_the_runner(repo) and _call(repo, installed.runner(repo), "install"):
        missing = [stage for stage in missing if not installed.calls(repo, stage)]
    return [installed.how_to_install(repo, stage) for stage in missing]


def uninstall(repo: Repo) -> list[str]:
    """Gives what is left for the user to do."""
    left = []
    for stage in HOOK_TYPES:
        for program in {call.program for call in installed.calls(repo, stage)} - {"freezegate"}:
            if not installed.is_up_to_the_runner(repo):
                left.append(f"take {program} out of your {stage} hook, since it has no configuration now")
            elif not _call(repo, program, "uninstall", "--hook-type", stage):
                left.append(f"{program} uninstall --hook-type {stage}")
    return left


def _call(repo: Repo, program: str, *args: str) -> bool:
    found = shutil.which(program, path=os.path.dirname(sys.executable)) or shutil.which(program)
    return bool(found and not subprocess.run([found, *args], cwd=repo.top, capture_output=True, check=False).returncode)
