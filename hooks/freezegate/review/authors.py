"""Who wrote a change."""

from __future__ import annotations

import re
from collections.abc import Collection

from freezegate.git.tree import Tree
from freezegate.review.proposal import Proposal


def wrote_part_of(proposal: Proposal, email: str, *, apart_from: Collection[str] = ()) -> bool:
    """Whether this person is an author of a commit, or of what is staged, that changes some other path."""
    repo = proposal.repo
    trees = []
    for commit in proposal.commits:
        helpers = re.findall(r"(?im)^\s*co-authored-by:.*<(.+)>", commit.message)
        if email in (commit.author, *map(str.lower, helpers)):
            trees.append((Tree(repo, commit.tree), commit.parents))
    staged = proposal.staged
    if staged and staged.edits and f"<{email}>" in repo.run("var", "GIT_AUTHOR_IDENT", ok=(0, 128)).lower():
        trees.append((staged, proposal.tips))
    for tree, parents in trees:
        earlier = [Tree.of(repo, parent) for parent in parents] or [Tree(repo, None)]
        against_each = [set(one.changed_paths(tree)) for one in earlier]
        own = set.intersection(*against_each)  # of a merge, what neither side had
        if len(parents) > 1:
            own &= proposal.change.paths.keys()
        if own.difference(apart_from):
            return True
    return False
