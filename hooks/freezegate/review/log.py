"""The append-only branch `freezegate/log`, or `freezegate.log` if another branch was in its way.

Each commit is one entry, a line of JSON in its message. The tree holds only what must be found without reading
history, as files that are added and never changed:

    tokens/<xx>/<token key>/mint          tokens/<xx>/<token key>/<entry id>    (one for each spend)
    approvals/<xx>/<digest>/<entry id>

So a spend costs the same however long the log is, and a runner needs only the newest commit.
"""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Iterator

from freezegate import clock, limits
from freezegate.errors import Problem
from freezegate.git import remote
from freezegate.git.repo import Repo
from freezegate.git.tree import Tree
from freezegate.git.turns import locked
from freezegate.hints import Any
from freezegate.review import LOG_BRANCH, LOG_BRANCHES, SPARE_LOG_BRANCH, clash
from freezegate.text import in_ci, some

PATIENCE = 120  # seconds to keep trying while other writers win

Entry = dict[str, Any]


class Log:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.tip: str | None = None
        self.tree = Tree(repo, None)
        self._branch = ""  # empty while there is no log
        self._prefix = f"refs/remotes/{repo.remote}/" if repo.remote else "refs/heads/"
        # The newest tip that this clone has known, which shows up a rewind.
        self._seen = "refs/freezegate/" + ("seen" if repo.remote else "seen-locally")

    def open(self, *, fetch: bool = True, whole: bool = False) -> Log:
        """Find the tip. A log that is behind what this clone has seen is an error."""
        if fetch:
            with self._turn():
                self._catch_up(whole)
        else:
            self._settle_on(LOG_BRANCHES)
        return self

    def _turn(self) -> contextlib.AbstractContextManager[None]:
        """All the working copies of a clone share the log's refs, and one process at a time moves them."""
        return locked(os.path.join(self.repo.common_dir, "refs"))

    def _catch_up(self, whole: bool = False) -> None:
        repo = self.repo
        remembered = repo.resolve(self._seen)
        self._settle_on(LOG_BRANCHES)
        seen = remembered or self.tip
        if repo.remote:
            self._settle_on(self._fetch(whole))
        if self._branch == LOG_BRANCH and self._tip_of(SPARE_LOG_BRANCH):
            raise Problem(
                f"both {LOG_BRANCH} and {SPARE_LOG_BRANCH} hold a log, so spends could go uncounted; "
                "delete the branch that was made later"
            )
        if seen and seen != self.tip and self._has_lost_part_of(seen):
            self._remember(seen)
            branch = self._place()
            restore = f"git push --force {repo.remote or '.'} {self._seen}:refs/heads/{branch}"
            raise Problem(
                f"the branch {branch} has been {'rewound' if self.tip else 'deleted'}; "
                f"restore it from the clone that used it last: {restore}"
            )
        if self.tip != remembered:
            self._remember(self.tip)

    def _fetch(self, whole: bool) -> tuple[str, ...]:
        """Gives the names under which this clone's refs are now true."""
        repo = self.repo
        options = ["--prune"]
        if whole and repo.shallow:
            options.append(f"--depth={remote.WHOLE_HISTORY}")
        elif not whole and (repo.shallow or in_ci()) and not self.tip:
            options.append("--depth=1")
        usual, spare = (f"+refs/heads/{name}:{self._prefix}{name}" for name in LOG_BRANCHES)
        if_any = spare.replace(SPARE_LOG_BRANCH, f"{SPARE_LOG_BRANCH}*")  # a pattern need not match
        if remote.fetch(repo, usual, *options, also=(if_any,)):
            return LOG_BRANCHES
        return (SPARE_LOG_BRANCH,) if remote.fetch(repo, spare, *options) else ()

    def _settle_on(self, names: tuple[str, ...]) -> None:
        self._branch = next((name for name in names if self._tip_of(name)), "")
        self.tip = self._tip_of(self._branch) if self._branch else None
        self.tree = Tree.of(self.repo, self.tip)

    def _tip_of(self, branch: str) -> str | None:
        """A branch that only happens to have the spare name is no log."""
        tip = self.repo.resolve(self._prefix + branch)
        if tip and branch == SPARE_LOG_BRANCH and not parse_entry(self.repo.commit(tip).message):
            return None
        return tip

    def _has_lost_part_of(self, seen: str) -> bool:
        changed = Tree.of(self.repo, seen).changed_paths(self.tree)
        return not self.tip or not all(map(self.tree.entry, changed))

    def _place(self) -> str:
        """The branch that holds the log, or that can."""
        return self._branch or free_name(remote.branches(self.repo))

    def _remember(self, commit: str | None) -> None:
        from freezegate.git import local  # which loads subprocess; a commit hook only reads the log

        try:
            local.run(self.repo, "update-ref", *((self._seen, commit) if commit else ("-d", self._seen)))
        except Problem as problem:
            raise Problem(f"this clone cannot note the log's tip, so it would miss a rewind: {problem}") from None

    def now(self) -> float:
        """The time for tokens: never earlier than the newest entry, so a slow machine revives no token."""
        newest = clock.parse_time(parse_entry(self.repo.commit(self.tip).message).get("time")) if self.tip else 0
        return max(time.time(), newest or 0)

    def spends(self, token_key: str) -> int:
        return len(set(self.tree.names_in(token_folder(token_key))) - {"mint"})

    def knows(self, token_key: str) -> bool:
        return self.tree.entry(f"{token_folder(token_key)}/mint") is not None

    def approvals(self, digest: str) -> list[str]:
        """The ids of the files that hold an approval of this digest. All the digests of one entry share a file."""
        folder = f"approvals/{digest[:2]}/{digest}"
        found = (self.tree.entry(f"{folder}/{name}") for name in self.tree.names_in(folder))
        return [file.oid for file in found if file and file.is_file]

    def trailers_in(self, file_id: str) -> str:
        text = self.repo.read(file_id, limits.MESSAGE, "an approval on the log")
        return str(parse_entry(text.decode(errors="replace")).get("trailers"))

    def entries(self) -> Iterator[Entry]:
        """Oldest first."""
        options = ("--reverse", "--no-commit-header", "--format=%B%x00")
        listing = self.repo.run("rev-list", *options, self.tip) if self.tip else ""
        for message in listing.split("\0")[:-1]:
            yield parse_entry(message) or {"kind": "unreadable"}

    def record(self, entry: Entry) -> Entry:
        """Append an entry that holds whatever the log says by now."""
        return self.append(lambda _: entry)

    def append(self, write: Callable[[Log], Entry]) -> Entry:
        """Compare-and-swap: `write` sees the newest log, and is asked again whenever another writer gets in first."""
        with self._turn():
            self._catch_up()
            self._remember(self.tip)  # if this cannot be done, fail before there is an entry
            entry = self._swap_in(write)
            self._remember(self.tip)
        return entry

    def _swap_in(self, write: Callable[[Log], Entry]) -> Entry:
        import json
        import random

        from freezegate.git import writing

        swap = remote.push if self.repo.remote else writing.update_ref
        deadline, stuck, losses = time.monotonic() + PATIENCE, 0, 0
        while True:
            branch = self._place()
            old, now = self.tip, self.now()
            # Without its own id, two runners' identical commits would both seem to have been written.
            entry = write(self) | {"id": os.urandom(16).hex(), "time": clock.stamp(now)}
            added = files_of(entry)
            commit = writing.commit_on(self.repo, old, json.dumps(entry) + "\n", now, added)
            tree = Tree.of(self.repo, commit)  # an entry over the limit is refused here, before others must read it
            if not (complaint := swap(self.repo, commit, f"refs/heads/{branch}", old)):
                self._branch, self.tip, self.tree = branch, commit, tree
                return entry
            losses += 1
            time.sleep(random.uniform(0, min(4.0, 0.1 * 2**losses)))
            self._catch_up()
            if self.tip == commit or (added and self.tree.entry(added[0])):  # it landed, and the answer was lost
                return entry
            stuck = stuck + 1 if self.tip == old else 0
            if stuck == 4 or time.monotonic() > deadline:
                raise Problem(f"cannot write to the branch {branch}: {complaint}")


def free_name(branches: list[str]) -> str:
    """Where a log can start, among these branches. One with a log's own name is a log that has just been started."""
    others = [branch for branch in branches if branch not in LOG_BRANCHES]
    for name in LOG_BRANCHES:
        if not any(clash(name, branch) for branch in others):
            return name
    in_the_way = some(branch for branch in others if clash(LOG_BRANCH, branch))
    raise Problem(f"git cannot make the branch {LOG_BRANCH} beside {in_the_way}; rename that branch")


def token_folder(token_key: str) -> str:
    return f"tokens/{token_key[:2]}/{token_key}"


def files_of(entry: Entry) -> list[str]:
    """The files that an entry adds to the tree."""
    minted = [f"{token_folder(entry['token'])}/mint"] if entry.get("kind") == "mint" else []
    spent = [f"{token_folder(key)}/{entry['id']}" for key in entry.get("spent", ())]
    return minted + spent + [f"approvals/{one[:2]}/{one}/{entry['id']}" for one in entry.get("digests", ())]


def parse_entry(message: str) -> Entry:
    """Empty if the message is not an entry."""
    import json  # most refusals find no entry to read

    try:
        entry = json.loads(message)
    except (ValueError, RecursionError):
        return {}
    if not isinstance(entry, dict) or not all(isinstance(entry.get(key), str) for key in ("id", "time", "kind")):
        return {}
    lists = [entry.get(key, []) for key in ("spent", "digests")] + [[entry.get("token", "")]]
    sound = all(isinstance(items, list) and all(isinstance(item, str) for item in items) for items in lists)
    return entry if sound and (entry["kind"] != "mint" or "token" in entry) else {}
