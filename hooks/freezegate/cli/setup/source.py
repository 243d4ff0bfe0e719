"""Where pre-commit can get the copy of freezegate that is running. It is not on PyPI."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import sys
from importlib import metadata
from urllib.parse import unquote, urlparse

from freezegate.errors import Problem
from freezegate.formats.precommit_config import MESSAGE_FILES, STAGES
from freezegate.git.repo import Repo
from freezegate.hints import Any

HOST_AND_PORT = r"([^:@\[]*|\[.*\])(:\d+)?"  # `example.com`, `[::1]:8443`


def hook_entry(repo: Repo, given: str | None) -> dict[str, Any]:
    """An item for the `repos` of .pre-commit-config.yaml."""
    if given:
        return _from_git(*_split(repo, given))
    origin: dict[str, Any] = {}
    with contextlib.suppress(metadata.PackageNotFoundError):
        origin = json.loads(metadata.distribution("freezegate").read_text("direct_url.json") or "{}")
    url = origin.get("url", "")
    path = unquote(urlparse(url).path) if url.startswith("file:") else ""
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
    path = script()
    return shlex.join([path] if path else [sys.executable, "-I", "-m", "freezegate"])


def script() -> str | None:
    """The program that pip made for this copy."""
    path = os.path.join(os.path.dirname(sys.executable), "freezegate")
    return path if os.path.isfile(path) else None


def is_portable(entry: dict[str, Any]) -> bool:
    """Whether other machines can install from it."""
    place = "".join(entry["hooks"][0].get("additional_dependencies", [])) or entry["repo"]
    return ":" in place and "file:" not in place


def _published_at(checkout: Repo, commit: str) -> str:
    """The URL of the checkout's remote, if that is on a network, has the commit and answers."""
    url = checkout.config(f"remote.{checkout.remote}.url")
    if ":" not in url or not checkout.run("for-each-ref", "--contains", commit, f"refs/remotes/{checkout.remote}"):
        return ""
    with contextlib.suppress(Problem):
        if checkout.call(checkout.remote, "ls-remote", "--", url, "HEAD", env={"GIT_TERMINAL_PROMPT": "0"}).output:
            return url
    return ""


def _split(repo: Repo, given: str) -> tuple[str, str]:
    host, path = _at_the_host(given)  # an `@` before the host follows a user's name
    match = re.fullmatch(r"(.+)@([^@:?]+)", path)
    url, revision = (host + match[1], match[2]) if match else (given, "HEAD")
    url = os.path.abspath(url) if os.path.isdir(url) else url.removeprefix("git+")  # as pip spells it
    if "://" in host and not re.search(rf"(://|@){HOST_AND_PORT}$", host):
        raise Problem("--source is not a URL; a password in it must have `/`, `?` and `#` percent-encoded")
    if revision == "HEAD":
        answer = repo.call("--source", "ls-remote", "--", url, "HEAD")
        if answer.code:
            raise Problem(f"`git ls-remote` failed: {answer.complaint}")
        revision = answer.output.partition("\t")[0]
    if not revision:
        raise Problem(f"--source {_without_secrets(url)} has no commits")
    return url, revision


def _at_the_host(url: str) -> tuple[str, str]:
    """`https://user@host` or `user@host:`, and the rest. A local path is all rest."""
    match = re.match(r"[^/]*://[^/?#]*|[^/:]*:", url)
    return (match[0], url[match.end() :]) if match else ("", url)


def _from_git(url: str, revision: str) -> dict[str, Any]:
    return {"repo": _without_secrets(url), "rev": revision, "hooks": [{"id": "freezegate"}]}


def _local(entry: str, language: str, **more: object) -> dict[str, Any]:
    hook = {"id": "freezegate", "name": "freezegate", "entry": entry, "language": language, **more}
    hook |= {"always_run": True, "files": MESSAGE_FILES, "verbose": True, "stages": sorted(STAGES)}
    return {"repo": "local", "hooks": [hook]}


def _without_secrets(url: str) -> str:
    """Only the scheme, the host and the path. A user's name is often a token, except with SSH, which needs it."""
    start, path = _at_the_host(url)
    scheme, slashes, authority = start.partition("://")
    if not slashes:
        return url
    login, _, host = authority.rpartition("@")
    user = login.partition(":")[0] if "ssh" in scheme.lower() else ""
    authority = f"{user}@{host}" if user else host
    return f"{scheme}://{authority}{re.split('[?#]', path)[0]}"
