"""Reading a repository: one long-lived `cat-file`, and a few plumbing calls."""

from __future__ import annotations

import os
from functools import cached_property

from freezegate import limits
from freezegate.errors import Problem
from freezegate.git.cache import Cache
from freezegate.git.process import Command, Dialogue
from freezegate.hints import TYPE_CHECKING, NamedTuple
from freezegate.text import decoded, raw

if TYPE_CHECKING:
    from freezegate.git.watch import Answer

# A repository can bend what git shows through replace refs and grafts, so every call turns them off.
GIT = (
    *("git", "--no-replace-objects", "--literal-pathspecs"),
    *("-c", "core.useReplaceRefs=false", "-c", "advice.graftFileDeprecated=false"),
)
PINNED = {"GIT_GRAFT_FILE": os.devnull, "GIT_ADVICE": "0", "LC_ALL": "C"}
NO_UPKEEP = ("-c", "gc.auto=0", "-c", "maintenance.auto=false")
READ_NO_OBJECTS = ("config", "hook", "remote", "symbolic-ref")
RECENT = 4 * limits.MB  # of objects are kept, since the two sides of a change read many of the same
UPSTREAM = "freezegate-upstream"
READER = ("cat-file", "--batch-command")
USUAL_REFS = {"HEAD": "refs/heads/", "refs/remotes/origin/HEAD": "refs/remotes/origin/"}  # and where each leads
# git leaves out a symbolic ref that leads nowhere.
LOCATE = (
    *("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--is-bare-repository", "--show-cdup"),
    *("--revs-only", "--symbolic-full-name", *USUAL_REFS),
)
STAGED = (
    *("diff-index", "--cached", "--raw", "-z"),
    *("--no-renames", "--ignore-submodules=none", "--ita-invisible-in-index"),
)
# For commits that freezegate makes for itself, where no identity may be configured.
IDENTITY = {
    "GIT_AUTHOR_NAME": "freezegate",
    "GIT_AUTHOR_EMAIL": "freezegate@localhost",
    "GIT_COMMITTER_NAME": "freezegate",
    "GIT_COMMITTER_EMAIL": "freezegate@localhost",
}


class Commit(NamedTuple):
    id: str
    tree: str
    parents: list[str]
    author: str  # the e-mail address, in lower case
    message: str


class Repo:
    def __init__(self, folder: str = ".", *, cached: bool = True, ask_git: bool = True) -> None:
        """Without `ask_git`, the folder is taken to be the top of a working copy, which may have no git at all."""
        self.top = os.path.realpath(folder)
        self.git_dir = self.common_dir = os.path.join(self.top, ".git")
        self.bare = False
        self.env = {**os.environ, **PINNED, "GIT_NO_LAZY_FETCH": "1"}  # only `call` may use the network
        self.folders: dict[str, dict[bytes, tuple[bytes, bytes]]] = {}  # parsed tree objects
        self.fork = ""  # the remote that this is a clone of, if the target is in another repository
        self.fetched: dict[str, bool] = {}  # the branches that this process has asked for, and whether they exist
        self._is_cached = cached
        self._ahead: dict[tuple[str, ...], Command] = {}
        self._targets: dict[str, str] = {}  # of the symbolic refs that have been read
        self._reader: Dialogue | None = None
        self._recent: dict[str, bytes] = {}
        self._recent_size = 0
        if ask_git:
            self._locate()

    def read_ahead(self, *, staged: bool) -> None:
        """Start git on what a hook always asks, so that it works while Python loads the checks."""
        self._reader = Dialogue(self._argv(READER), self.env)
        self._start(*LOCATE)
        if staged:
            self._start(*STAGED, "HEAD", "--")

    def _start(self, *args: str) -> None:
        self._ahead[args] = Command(self._argv(args), self.env)

    def located(self) -> Repo:
        """Itself, once git has answered `read_ahead`."""
        if LOCATE in self._ahead:
            self._locate()
        return self

    def _locate(self) -> None:
        """Ask git where the repository is, and for the symbolic refs that every hook needs."""
        answers = self.run(*LOCATE).split("\n")
        self.git_dir, self.common_dir, self.bare = answers[0], answers[1], answers[2] == "true"
        if answers[3].startswith("../"):
            self.top = os.path.normpath(os.path.join(self.top, answers[3]))
        for name, folder in USUAL_REFS.items():
            self._targets[name] = next((line for line in answers[3:] if line.startswith(folder) and line != name), "")

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.common_dir if self._is_cached and os.path.isdir(self.common_dir) else None)

    def run(self, *args: str, ok: tuple[int, ...] = (0,), env: dict[str, str] | None = None) -> str:
        command = self._ahead.pop(args, None) or Command(self._argv(args), self.env | (env or {}))
        code, out, complaint = command.finish()
        said, why = decoded(out), decoded(complaint).strip()
        may_lack_objects = (why or code not in ok) and args[0] not in READ_NO_OBJECTS
        if may_lack_objects and self._is_partial:  # which only the remote has
            answer = self.call(self.remote, *args, env=env)
            assert answer.code is not None  # a git that had to be stopped has raised
            code, said, why = answer.code, answer.output, answer.complaint
        if code not in ok:
            raise Problem(f"`git {args[0]}` failed: {why or code}")
        return said

    def call(self, remote: str, *args: str, env: dict[str, str] | None = None) -> Answer:
        """Run a command that talks to this remote. One that stays silent is an error."""
        from freezegate.git.watch import line_to

        line = line_to(self.top, remote)
        answer = line.run(GIT + NO_UPKEEP + args, self.top, self.env | {"GIT_NO_LAZY_FETCH": "0"} | (env or {}))
        self.refresh()
        return answer

    def use_upstream(self, url: str) -> None:
        """From now on the remote is that repository. Its URL, which may hold a token, is not written anywhere."""
        if self.remote != UPSTREAM:
            self.fork, self.remote = self.remote, UPSTREAM
            n = int(self.env.get("GIT_CONFIG_COUNT") or 0)
            self.env["GIT_CONFIG_COUNT"] = str(n + 1)
            self.env |= {f"GIT_CONFIG_KEY_{n}": f"remote.{UPSTREAM}.url", f"GIT_CONFIG_VALUE_{n}": url}

    def _argv(self, args: tuple[str, ...]) -> tuple[str, ...]:
        return *GIT, "-C", self.top, *args

    def _ask(self, command: str, name: str) -> tuple[str, str, int] | None:
        """An object's id, type and size; None if git has no such object."""
        answer = self._answer(command, name)
        if (not answer or (command == "contents" and answer[-1] == "missing")) and self._is_partial:
            fetched = self.call(self.remote, "cat-file", "-e", name)
            if fetched.code:
                raise Problem(f"this partial clone lacks {name}, and cannot fetch it: {fetched.complaint}")
            answer = self._answer(command, name)
        if answer and answer[-1] in ("missing", "ambiguous"):
            return None
        if len(answer) != 3 or not answer[2].isdigit():
            raise Problem(
                f"git could not read {name}; it needs git 2.39 or later and a repository that `git fsck` passes"
            )
        return answer[0], answer[1], int(answer[2])

    def _answer(self, command: str, name: str) -> list[str]:
        self._reader = self._reader or Dialogue(self._argv(READER), self.env)
        return decoded(self._reader.ask(raw(f"{command} {name}\n"))).split()

    def read(self, oid: str, limit: int | None = None, name: str = "") -> bytes:
        """An object's content. One that is missing is an error, never an empty file."""
        data = self._recent.get(oid)
        if data is None or (limit and len(data) > limit):
            data = self._read(oid, limit, name)
            self._recent_size += len(data)
            if self._recent_size > RECENT:
                self._recent, self._recent_size = {}, 0
            else:
                self._recent[oid] = data
        return data

    def _read(self, oid: str, limit: int | None, name: str) -> bytes:
        if found := self._ask("contents", oid):
            size = found[2]
            if limit and size > limit:
                self.refresh()  # the content is on its way, and is not wanted
                limits.check_size(name, size, limit)
            assert self._reader
            data = self._reader.answers.read(size)
            if len(data) == size and self._reader.answers.read(1) == b"\n":
                return data
        what = f"{oid} ({name})" if name else oid
        raise Problem(f"git object {what} is missing or damaged; fetch again, or run `git fsck`")

    def resolve(self, revision: str) -> str | None:
        """The commit that a revision names, or None."""
        if not revision or "\n" in revision or not (found := self._ask("info", revision)):
            return None
        if found[1] == "tag":
            found = self._ask("info", found[0] + "^{}")
        return found[0] if found and found[1] == "commit" else None

    def head(self) -> str | None:
        """HEAD's commit; None before the first one."""
        commit = self.resolve("HEAD")
        if commit is None and self.run("rev-parse", "--quiet", "--verify", "HEAD", ok=(0, 1)):
            raise Problem("the commit at HEAD is missing or damaged; run `git fsck`")
        return commit

    def commit(self, oid: str) -> Commit:
        header, _, message = decoded(self.read(oid, limits.MESSAGE, f"commit {oid[:12]}")).partition("\n\n")
        fields = [line.partition(" ") for line in header.split("\n")]
        parents = [value for key, _, value in fields if key == "parent"]
        author = next((value for key, _, value in fields if key == "author"), "")
        return Commit(oid, fields[0][2], parents, author.partition("<")[2].partition(">")[0].lower(), message)

    def rev_list(self, *args: str) -> list[str]:
        return self.run("rev-list", *args).split()

    def merge_base(self, target: str, *heads: str) -> str | None:
        if heads == (target,) or (len(heads) == 1 and self.commit(heads[0]).parents == [target]):
            return target
        return self.run("merge-base", target, *heads, ok=(0, 1)).strip() or None

    def merged_tree(self, ours: str, theirs: str) -> str | None:
        """The tree that merging the two commits gives; None on a conflict."""
        lines = self.run("merge-tree", "--write-tree", ours, theirs, ok=(0, 1)).splitlines()
        if not lines:
            raise Problem(f"`git merge-tree` cannot merge {theirs[:12]} into {ours[:12]}; run `git fsck`")
        return lines[0] if len(lines) == 1 else None

    def symbolic_ref(self, name: str) -> str:
        return self._targets.pop(name, "") or self.run("symbolic-ref", "--quiet", name, ok=(0, 1)).strip()

    def config(self, key: str) -> str:
        return self.run("config", "--get", key, ok=(0, 1)).strip()

    def hooks_dir(self) -> str:
        return self.run("rev-parse", "--path-format=absolute", "--git-path", "hooks").removesuffix("\n")

    @property
    def shallow(self) -> bool:
        return os.path.exists(os.path.join(self.common_dir, "shallow"))

    @cached_property
    def _is_partial(self) -> bool:
        """A partial clone marks the packs that came from its remote."""
        packs = os.path.join(self.common_dir, "objects", "pack")
        return os.path.isdir(packs) and any(name.endswith(".promisor") for name in os.listdir(packs))

    @cached_property
    def branch(self) -> str:
        """The branch that HEAD names; empty when detached."""
        return self.symbolic_ref("HEAD").removeprefix("refs/heads/")

    @cached_property
    def remote(self) -> str:
        """The remote that holds the target branch: origin, else the first. A server's own repository has none."""
        if self.bare:
            return ""
        if self.resolve("refs/remotes/origin/HEAD"):  # which spares starting git
            return "origin"
        remotes = self.run("remote").split()
        return "origin" if "origin" in remotes else next(iter(remotes), "")

    def refresh(self) -> None:
        """Drop the reader, which would not see newer refs and history, and which a forked process must not share."""
        self._reader = None
