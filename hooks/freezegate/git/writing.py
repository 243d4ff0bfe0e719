"""Commits, fetches and pushes, through GitPython's command layer. Importing it is slow, so the doors seldom do."""

from __future__ import annotations

import os
import tempfile

import git

from freezegate.errors import Problem
from freezegate.git.repo import GIT, PINNED, Repo
from freezegate.text import decoded, raw

WHOLE_HISTORY = 2**31 - 1  # the depth that git documents as "all"


def _git(repo: Repo, *args: str, stdin: bytes = b"") -> tuple[int, str]:
    """The exit code, with the output on success and the complaint on failure."""
    with tempfile.TemporaryFile() as stream:
        stream.write(stdin)
        stream.seek(0)
        code, out, err = git.Git(repo.top).execute(
            [*GIT, "-c", "gc.auto=0", "-c", "maintenance.auto=false", *args],
            istream=stream,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            env=PINNED,
        )
    repo.refresh()
    return code, f"{err}\n{decoded(out)}".strip() if code else decoded(out)


def _must(repo: Repo, *args: str, stdin: bytes = b"") -> str:
    code, output = _git(repo, *args, stdin=stdin)
    if code:
        raise Problem(f"`git {args[0]}` failed: {output}")
    return output


def fetch(repo: Repo, refspec: str, *options: str) -> bool:
    """Fetch from the remote. False if it has no such ref; an error if it cannot be reached."""
    quiet = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap=")
    code, output = _git(repo, "fetch", *quiet, *options, "--", repo.remote, refspec)
    if code and "couldn't find remote ref" not in output and "not our ref" not in output:
        raise Problem(f"cannot fetch from {repo.remote}: {output}\nGive this clone access to it, or fetch beforehand.")
    return not code


def default_branch_of_remote(repo: Repo) -> str:
    """Empty if the remote does not say, or cannot be reached."""
    first = _git(repo, "ls-remote", "--symref", "--", repo.remote, "HEAD")[1].partition("\t")[0]
    return first.removeprefix("ref: refs/heads/") if first.startswith("ref: ") else ""


def push(repo: Repo, commit: str, ref: str, old: str | None) -> str:
    """Move the remote's ref from `old` to `commit`. The answer is git's complaint, or empty on success."""
    options = ("--porcelain", "--no-verify", "--no-follow-tags", "--no-recurse-submodules")
    code, output = _git(repo, "push", *options, f"--force-with-lease={ref}:{old or ''}", repo.remote, f"{commit}:{ref}")
    return output if code else ""


def update_ref(repo: Repo, commit: str, ref: str, old: str | None) -> str:
    """Move a local ref from `old` to `commit`. The answer is git's complaint, or empty on success."""
    code, output = _git(repo, "update-ref", ref, commit, old or "")
    return output if code else ""


def commit_on(repo: Repo, parent: str | None, message: str, when: float, added: list[str]) -> str:
    """A commit that no ref names yet. It adds the given files to its parent's tree, each holding the message."""
    data = f"data {len(raw(message))}\n{message}\n"
    script = [
        f"commit refs/freezegate/draft\nmark :1\ncommitter freezegate <freezegate@localhost> {int(when)} +0000\n{data}",
        f"from {parent}\n" if parent else "",
        *(f"M 100644 inline {path}\n{data}" for path in added),
        "\nget-mark :1\nreset refs/freezegate/draft\n\n",
    ]
    return _must(repo, "fast-import", "--quiet", stdin=raw("".join(script))).strip()


def stage(repo: Repo, paths: list[str]) -> None:
    _must(repo, "add", "--force", "--", *paths)


def commit_staged(repo: Repo, message: str) -> None:
    """No hook runs: the hooks come from the patch under review, and a reviewer's key is at hand."""
    options = ("--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-")
    code, output = _git(repo, "-c", f"core.hooksPath={os.devnull}", "commit", *options, stdin=raw(message))
    if code:
        raise Problem(f"`git commit` failed: {output}")
