"""Where pre-commit can get the copy of freezegate that is running. It is not on PyPI."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import sys
from importlib import metadata
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from freezegate.errors import Problem
from freezegate.formats.precommit_config import STAGES
from freezegate.git.repo import Repo


def hook_entry(repo: Repo, given: str | None) -> dict[str, Any]:
    """An item for the `repos` of .pre-commit-config.yaml."""
    if given:
        return _from_git(*_split(repo, given))
    origin: dict[str, Any] = {}
    with contextlib.suppress(metadata.PackageNotFoundError):
        origin = json.loads(metadata.distribution("freezegate").read_text("direct_url.json") or "{}")
    url = origin.get("url", "")
    path = url2pathname(urlparse(url).path) if url.startswith("file:") else ""
    if "vcs_info" in origin:
        return _from_git(url, origin["vcs_info"]["commit_id"])
    if "dir_info" in origin and os.path.exists(os.path.join(path, ".git")):
        checkout = Repo(path, cached=False)
        if head := checkout.head():
            return _from_git(_published_at(checkout, head) or path, head)
    if url and (not path or os.path.exists(path)):
        return _local("freezegate hook", "python", additional_dependencies=[f"freezegate @ {_without_secrets(url)}"])
    return _local(f"{command()} hook", "system")


def command() -> str:
    """How a shell can run this copy. `python -m` would import from the repository that it stands in."""
    script = os.path.join(os.path.dirname(sys.executable), "freezegate")
    return shlex.join([script] if os.path.isfile(script) else [sys.executable, "-I", "-m", "freezegate"])


def is_portable(entry: dict[str, Any]) -> bool:
    """Whether other machines can install from it."""
    place = "".join(entry["hooks"][0].get("additional_dependencies", [])) or entry["repo"]
    return ":" in place and "file:" not in place


def _published_at(checkout: Repo, commit: str) -> str:
    """The URL of the checkout's remote, if that is on a network, has the commit and answers."""
    url = checkout.config(f"remote.{checkout.remote}.url")
    if ":" not in url or not checkout.run("for-each-ref", "--contains", commit, f"refs/remotes/{checkout.remote}"):
        return ""
    answers = checkout.run("ls-remote", "--", url, "HEAD", ok=(0, 128), env={"GIT_TERMINAL_PROMPT": "0"})
    return url if answers else ""


def _split(repo: Repo, given: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.*/[^@]*)@([^@:]+)", given)
    url, revision = match.groups() if match else (given, "HEAD")
    url = os.path.abspath(url) if os.path.isdir(url) else url
    if revision == "HEAD":
        revision = repo.run("ls-remote", "--", url, "HEAD").partition("\t")[0]
    if not revision:
        raise Problem(f"--source {given} has no commits")
    return url, revision


def _from_git(url: str, revision: str) -> dict[str, Any]:
    return {"repo": _without_secrets(url), "rev": revision, "hooks": [{"id": "freezegate"}]}


def _local(entry: str, language: str, **more: object) -> dict[str, Any]:
    hook = {"id": "freezegate", "name": "freezegate", "entry": entry, "language": language, **more}
    return {
        "repo": "local",
        "hooks": [hook | {"always_run": True, "pass_filenames": False, "verbose": True, "stages": sorted(STAGES)}],
    }


def _without_secrets(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)
