"""Fetching the history that a shallow clone lacks."""

from __future__ import annotations

import os

from freezegate.errors import Problem
from freezegate.git.repo import Repo

FIRST_TRY = 100  # commits
FIX = "run `git fetch --unshallow` first (in GitHub Actions: fetch-depth: 0; in GitLab: GIT_DEPTH: 0)"


def ensure_between(repo: Repo, target: str, head: str) -> None:
    """Have the merge base, and every commit from there to either tip."""
    for wanted, depth in (((target, head), f"--deepen={FIRST_TRY}"), (("HEAD",), "--unshallow")):
        if _is_whole(repo, target, head):
            return
        _deepen(repo, wanted, depth)
    if not _is_whole(repo, target, head):
        raise Problem(f"this shallow clone does not reach the merge base; {FIX}")


def ensure_all(repo: Repo) -> None:
    if repo.shallow:
        _deepen(repo, ("HEAD",), "--unshallow")


def _is_whole(repo: Repo, target: str, head: str) -> bool:
    if not repo.shallow or target == head:
        return True
    with open(os.path.join(repo.common_dir, "shallow"), encoding="ascii") as stream:
        cut = set(stream.read().split())
    return not any(repo.commit(oid).parents for oid in cut.intersection(repo.rev_list(f"{target}...{head}")))


def _deepen(repo: Repo, wanted: tuple[str, ...], depth: str) -> None:
    from freezegate.git import writing

    if not repo.remote:
        raise Problem(f"this clone is shallow and has no remote to fetch from; {FIX}")
    try:
        for name in wanted:
            writing.fetch(repo, name, depth)
    except Problem as problem:
        if depth == "--unshallow":
            raise Problem(f"this clone is shallow: {problem}\n{FIX}") from None
