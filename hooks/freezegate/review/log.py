"""The append-only branch `freezegate/log`.

Each commit is one entry, a line of JSON in its message. The tree holds only what must be found without reading
history, as files that are added and never changed:

    tokens/<xx>/<token key>/mint          tokens/<xx>/<token key>/<entry id>    (one for each spend)
    approvals/<xx>/<digest>/<entry id>

So a spend costs the same however long the log is, and a runner needs only the newest commit.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterator
from typing import Any

from freezegate import clock, limits
from freezegate.errors import Problem
from freezegate.git.repo import Repo
from freezegate.git.tree import Tree
from freezegate.review import LOG_BRANCH
from freezegate.text import in_ci

REF = f"refs/heads/{LOG_BRANCH}"
PATIENCE = 120  # seconds to keep trying while other writers win

Entry = dict[str, Any]


class Log:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.tip: str | None = None
        self.tree = Tree(repo, None)
        self._ref = f"refs/remotes/{repo.remote}/{LOG_BRANCH}" if repo.remote else REF
        # The newest tip that this clone has known, which shows up a rewind.
        self._seen = "refs/freezegate/" + ("seen" if repo.remote else "seen-locally")

    def open(self, *, fetch: bool = True, whole: bool = False) -> Log:
        """Find the tip. A log that is behind what this clone has seen is an error."""
        repo = self.repo
        seen = repo.resolve(self._seen)
        exists = True
        if fetch and repo.remote:
            from freezegate.git import writing

            depth = []
            if whole and repo.shallow:
                depth = [f"--depth={writing.WHOLE_HISTORY}"]
            elif not whole and (repo.shallow or in_ci()) and not repo.resolve(self._ref):
                depth = ["--depth=1"]
            seen = seen or repo.resolve(self._ref)
            exists = writing.fetch(repo, f"+{REF}:{self._ref}", *depth)
        self.tip = repo.resolve(self._ref) if exists else None
        self.tree = Tree.of(repo, self.tip)
        if fetch and seen and seen != self.tip:
            if not self.tip or any(not self.tree.entry(path) for path in Tree.of(repo, seen).changed_paths(self.tree)):
                self._remember(seen)
                restore = f"git push --force {repo.remote or '.'} {self._seen}:{REF}"
                raise Problem(
                    f"the branch {LOG_BRANCH} has been {'rewound' if self.tip else 'deleted'}; "
                    f"restore it from the clone that used it last: {restore}"
                )
            self._remember(self.tip)
        return self

    def _remember(self, commit: str) -> None:
        """Another process in this clone may hold the ref's lock, and then it remembers for us."""
        self.repo.run("update-ref", self._seen, commit, ok=(0, 1, 128))

    def now(self) -> float:
        """The ledger clock: never earlier than the newest entry, so a slow machine revives no token."""
        newest = clock.parse_time(parse_entry(self.repo.commit(self.tip).message).get("time")) if self.tip else 0
        return max(time.time(), newest or 0)

    def spends(self, token_key: str) -> int:
        return len(set(self.tree.names_in(token_folder(token_key))) - {"mint"})

    def knows(self, token_key: str) -> bool:
        return self.tree.entry(f"{token_folder(token_key)}/mint") is not None

    def approvals(self, digest: str) -> list[str]:
        folder = f"approvals/{digest[:2]}/{digest}"
        texts = (self.tree.read(f"{folder}/{name}", limits.MESSAGE) or b"" for name in self.tree.names_in(folder))
        return [str(parse_entry(text.decode(errors="replace")).get("trailers")) for text in texts]

    def entries(self) -> Iterator[Entry]:
        """Oldest first."""
        options = ("--reverse", "--no-commit-header", "--format=%B%x00")
        for message in self.repo.run("rev-list", *options, self.tip).split("\0")[:-1] if self.tip else ():
            yield parse_entry(message) or {"kind": "unreadable"}

    def append(self, write: Callable[[Log], Entry]) -> Entry:
        """Compare-and-swap: `write` sees the newest log, and is asked again whenever another writer gets in first."""
        import random

        from freezegate.git import writing

        swap = writing.push if self.repo.remote else writing.update_ref
        deadline, stuck, losses = time.monotonic() + PATIENCE, 0, 0
        self.open()
        while True:
            # Without its own id, two runners' identical commits would both seem to have been written.
            entry = write(self) | {"id": os.urandom(16).hex(), "time": clock.stamp(now := self.now())}
            added = files_of(entry)
            commit = writing.commit_on(self.repo, old := self.tip, json.dumps(entry) + "\n", now, added)
            if not (complaint := swap(self.repo, commit, REF, old)):
                self._remember(commit)
                self.tip, self.tree = commit, Tree.of(self.repo, commit)
                return entry
            losses += 1
            time.sleep(random.uniform(0, min(4.0, 0.1 * 2**losses)))
            self.open()
            if self.tip == commit or (added and self.tree.entry(added[0])):  # it landed, and the answer was lost
                return entry
            stuck = stuck + 1 if self.tip == old else 0
            if stuck == 4 or time.monotonic() > deadline:
                raise Problem(f"cannot write to the branch {LOG_BRANCH}: {complaint}")


def token_folder(token_key: str) -> str:
    return f"tokens/{token_key[:2]}/{token_key}"


def files_of(entry: Entry) -> list[str]:
    """The files that an entry adds to the tree."""
    minted = [f"{token_folder(entry['token'])}/mint"] if entry.get("kind") == "mint" else []
    spent = [f"{token_folder(key)}/{entry['id']}" for key in entry.get("spent", ())]
    return minted + spent + [f"approvals/{one[:2]}/{one}/{entry['id']}" for one in entry.get("digests", ())]


def parse_entry(message: str) -> Entry:
    """Empty if the message is not an entry."""
    try:
        entry = json.loads(message)
    except (ValueError, RecursionError):
        return {}
    if not isinstance(entry, dict) or not all(isinstance(entry.get(key), str) for key in ("id", "time", "kind")):
        return {}
    lists = [entry.get(key, []) for key in ("spent", "digests")] + [[entry.get("token", "")]]
    sound = all(isinstance(items, list) and all(isinstance(item, str) for item in items) for items in lists)
    return entry if sound and (entry["kind"] != "mint" or "token" in entry) else {}
