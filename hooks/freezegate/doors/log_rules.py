"""What the server lets happen to the log: it only grows, in order, and never into the future."""

from __future__ import annotations

import time

from freezegate import clock
from freezegate.git.repo import Repo
from freezegate.git.tree import Tree
from freezegate.review import log


def objection(repo: Repo, old: str | None, new: str | None) -> str | None:
    if not new:
        return "the log cannot be deleted"
    if old and repo.merge_base(old, new) != old:
        return "the log cannot be rewound; fetch it and try again"
    previous = old
    newest = old and clock.parse_time(log.parse_entry(repo.commit(old).message).get("time"))
    pushed = repo.rev_list("--reverse", f"{old}..{new}" if old else new)
    for commit in map(repo.commit, pushed):
        entry = log.parse_entry(commit.message)
        written = clock.parse_time(entry.get("time"))
        before, after = Tree.of(repo, previous), Tree(repo, commit.tree)
        changed = before.changed_paths(after)
        if any(before.entry(path) for path in changed):
            return f"{commit.id[:12]} edits or removes past entries"
        follows = commit.parents == ([previous] if previous else [])
        if written is None or not follows or set(changed) != set(log.files_of(entry)):
            return f"{commit.id[:12]} is not a log entry; only freezegate writes this branch"
        if written > time.time() + clock.SKEW:
            return f"{commit.id[:12]} is dated {entry['time']}, over five minutes ahead; set that machine's clock"
        if newest and written < newest:
            return f"{commit.id[:12]} is dated before the entry that it follows"
        previous, newest = commit.id, written
    return None
