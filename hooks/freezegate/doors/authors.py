"""Who wrote a change."""

from __future__ import annotations

import re
from collections.abc import Collection

from freezegate.doors.proposal import Proposal
from freezegate.git.tree import Tree


def wrote_part_of(proposal: Proposal, email: str, *, apart_from: Collection[str] = ()) -> bool:
    """Whether this person is an author of a commit, or of what is staged, that changes some other path."""
    repo = proposal.repo
    trees = []
    for commit in proposal.commits:
        helpers = re.findall(r"(?im)^\s*co-authored-by:.*<(.+)>", commit.message)
        if email in (commit.author, *map(str.lower, helpers)):
            trees.append((Tree(repo, commit.tree), commit.parents))
    if (
        proposal.staged
        and proposal.staged.edits
        and f"<{email}>" in repo.run("var", "GIT_AUTHOR_IDENT", ok=(0, 128)).lower()
    ):
        trees.append((proposal.staged, proposal.tips))
    for tree, parents in trees:
        against_each = [set(Tree.of(repo, parent).changed_paths(tree)) for parent in parents or [None]]  # type: ignore[list-item]
        own = set.intersection(*against_each)  # of a merge, what neither side had
        if len(parents) > 1:
            own &= proposal.change.paths.keys()
        if own.difference(apart_from):
            return True
    return False
