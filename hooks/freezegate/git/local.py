"""Changing this clone's index, working copy and refs, so that a command which fails or is killed can be run again."""

from __future__ import annotations

import os
import subprocess
import tempfile
from contextlib import AbstractContextManager

from freezegate import files
from freezegate.errors import Problem
from freezegate.git.repo import GIT, PINNED, Repo
from freezegate.git.turns import locked
from freezegate.text import decoded, raw

SETTINGS = (
    *("-c", f"core.hooksPath={os.devnull}"),  # hooks may come from the patch under review, while a key is at hand
    *("-c", "gc.auto=0", "-c", "maintenance.auto=false"),
    *("-c", "advice.graftFileDeprecated=false"),  # which would bury git's complaint
)


def turn(repo: Repo) -> AbstractContextManager[None]:
    """For a command that edits or commits the ledger, from before it reads until it has written."""
    return locked(repo.git_dir)


def run(repo: Repo, *args: str, stdin: bytes = b"", index: str = "", may_prompt: bool = False) -> str:
    """Unless git needs the terminal, it gets a session of its own: killed with ours, it would leave its lock files."""
    with subprocess.Popen(
        (*GIT, *SETTINGS, *args),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=repo.top,
        env=os.environ | PINNED | ({"GIT_INDEX_FILE": index} if index else {}),
        start_new_session=not may_prompt,
        restore_signals=False,  # so that git reports a file that is over the size limit, and cleans up
    ) as process:
        out, complaint = process.communicate(stdin)
    repo.refresh()
    if process.returncode:
        raise Problem(f"`git {args[0]}` failed: {decoded(complaint + out).strip() or process.returncode}")
    return decoded(out).strip()


def save(repo: Repo, contents: dict[str, bytes]) -> None:
    """Stage the files, and only then replace them: a rerun reads the working copy, so it does whatever is left."""
    try:
        undo = _stage(repo, contents)
    except Problem as problem:
        raise Problem(f"cannot stage {', '.join(contents)}, so nothing was written: {problem}") from None
    try:
        files.write({os.path.join(repo.top, path): data for path, data in contents.items()})
    except OSError:
        run(repo, "update-index", "-z", "--index-info", stdin=raw(undo))
        raise


def tree_with(repo: Repo, commit: str, contents: dict[str, bytes]) -> str:
    """The commit's tree with these files in it. Neither the index nor the working copy is touched."""
    with tempfile.TemporaryDirectory() as folder:
        index = os.path.join(folder, "index")
        run(repo, "read-tree", commit, index=index)
        _stage(repo, contents, index)
        return run(repo, "write-tree", "--missing-ok", index=index)


def _stage(repo: Repo, contents: dict[str, bytes], index: str = "") -> str:
    """Gives the input for `update-index` that undoes it."""
    before = run(repo, "ls-files", "--stage", "-z", "--", *contents, index=index)
    modes = {line.partition("\t")[2]: line[:6] for line in before.split("\0")}
    added: list[str] = []
    removed = ""
    for path, data in contents.items():
        blob = run(repo, "hash-object", "-w", "--stdin", f"--path={path}", stdin=data)
        added += ("--cacheinfo", f"{modes.get(path, '100644')},{blob},{path}")
        removed += f"0 {blob}\t{path}\0"
    run(repo, "update-index", "--add", *added, index=index)
    return removed + before


def commit_staged(repo: Repo, message: str) -> None:
    options = ("--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-")
    run(repo, "commit", *options, stdin=raw(message), may_prompt=True)


def new_commit(repo: Repo, tree: str, parent: str, message: str) -> str:
    """A commit of the user's that no ref names yet."""
    signing = ["--gpg-sign"] if run(repo, "config", "--type=bool", "--default=no", "commit.gpgSign") == "true" else []
    return run(repo, "commit-tree", *signing, "-p", parent, tree, stdin=raw(message), may_prompt=True)


def commit_tree(repo: Repo, tree: str, parent: str, message: str) -> str:
    """Commit the tree on HEAD, which must be `parent`. One process moves HEAD, the index and the files."""
    commit = new_commit(repo, tree, parent, message)
    if repo.head() != parent:
        raise Problem("HEAD has moved since this command began, so nothing was committed; run it again")
    options = ("--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-verify-signatures")
    run(repo, "merge", *options, commit)
    return commit


def take_back(repo: Repo, commit: str) -> None:
    """Undo a commit, unless other work has been committed on it."""
    repo.refresh()
    if repo.head() == commit:
        run(repo, "reset", "--quiet", "--keep", f"{commit}^")
