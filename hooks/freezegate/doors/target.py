"""Finding the target: the commit whose rules judge the change."""

from __future__ import annotations

import re
from typing import NamedTuple

from freezegate.doors import ci
from freezegate.errors import Problem
from freezegate.formats.policy import Policy
from freezegate.git.repo import Repo
from freezegate.git.tree import Tree
from freezegate.snapshot import Snapshot
from freezegate.text import in_ci, quote

USUAL_NAMES = ("main", "master", "trunk", "develop")


class Branch(NamedTuple):
    name: str  # empty if the commit was given by other means
    commit: str | None  # None before the first commit
    label: str  # how a command can name it


class Target(NamedTuple):
    branch: Branch
    default: Branch  # where the reviewers' keys and the guarded branches come from
    tip: str | None  # the branch as it is now; `branch.commit` is older when its last push is being judged

    @classmethod
    def of(cls, branch: Branch, default: Branch) -> Target:
        return cls(branch, default, branch.commit)

    def rewound_to(self, commit: str | None) -> Target:
        """The same branch before a push, when the patch must not serve as its own rules."""
        branch = self.branch._replace(commit=commit, label=(commit or "")[:12])
        return Target(branch, branch if self.branch.name == self.default.name else self.default, self.tip)


def snapshot_at(repo: Repo, commit: str | None) -> Snapshot:
    return Snapshot(Tree.of(repo, commit))


def guards(repo: Repo, default: Branch, name: str) -> bool:
    """The default branch holds the keys, so it is always guarded."""
    return name == default.name or snapshot_at(repo, default.commit).policy.guards(name)


def likeliest_default(repo: Repo, candidates: list[Branch]) -> Branch | None:
    """The first that exists and has a policy, else the first that exists."""
    existing = [branch for branch in candidates if branch.commit]
    return next((b for b in existing if snapshot_at(repo, b.commit).has_policy), next(iter(existing), None))


def find(repo: Repo, base: str | None = None, build: ci.Build | None = None) -> Target:
    """`base`, else the pull request's target, else the guarded branch that we are on, else the default branch."""
    build = build or ci.build()
    if base:
        return _given(repo, base, build)
    default = _default(repo, build)
    if build.target:
        branch = _required(repo, build.target)
        found = Target.of(branch, default)
        return found.rewound_to(_fetched(repo, build.target_commit)) if build.target_commit else found
    name = build.pushed or repo.branch
    if not name or not guards(repo, default, name):
        return Target.of(default, default)
    if name == default.name or (build.before and build.pushed):
        found = Target.of(default if name == default.name else _required(repo, name), default)
        return found.rewound_to(_fetched(repo, build.before)) if build.before and build.pushed else found
    branch = _tracking(repo, name) if repo.remote else _local(repo, name)
    return Target.of(branch if branch.commit else default, default)


def _given(repo: Repo, base: str, build: ci.Build) -> Target:
    named = (
        ""
        if base.startswith("-")
        else repo.run("rev-parse", "-q", "--verify", "--symbolic-full-name", base, ok=(0, 1, 128))
    )
    match = re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)\n", named)
    if not repo.resolve(base) and repo.remote and not re.fullmatch(r"[0-9a-f]{40,64}|.*[~^:@\s].*", base):
        branch = _required(repo, base.removeprefix(repo.remote + "/"))
    else:
        branch = Branch(match[1] if match else "", _fetched(repo, base), base)
    try:
        default = _default(repo, build)
    except Problem:
        if repo.remote:
            raise
        default = branch
    head = repo.head()
    has_the_patch = head and default.commit and repo.merge_base(head, default.commit) == head
    return Target.of(branch, branch if branch.name == default.name or (has_the_patch and not branch.name) else default)


def _default(repo: Repo, build: ci.Build) -> Branch:
    if build.default and repo.remote:
        return _required(repo, build.default)
    remote = "origin" if repo.resolve("refs/remotes/origin/HEAD") else repo.remote
    name = remote and repo.symbolic_ref(f"refs/remotes/{remote}/HEAD").removeprefix(f"refs/remotes/{remote}/")
    must_ask = remote and (in_ci() or repo.shallow)
    if must_ask and not name:
        from freezegate.git import writing

        name = writing.default_branch_of_remote(repo)
    if name and (found := _tracking(repo, name, remote, fetch=bool(must_ask))).commit:
        # A clone of someone's working copy calls whatever they had checked out the default branch.
        policy = snapshot_at(repo, found.commit).policy
        if policy.guards(name) or not (named := policy.named_branches()):
            return found
        guarded = _tracking(repo, named[0], remote, fetch=bool(must_ask))
        return guarded if guarded.commit else found
    head = repo.head()
    own = snapshot_at(repo, head)
    guesses = list(dict.fromkeys([*USUAL_NAMES, *(Policy(None) if own.policy_error else own.policy).named_branches()]))
    found_here = likeliest_default(repo, [_tracking(repo, guess, remote) for guess in guesses if remote])
    if must_ask and not found_here:
        found_here = next((b for guess in guesses if (b := _tracking(repo, guess, fetch=True)).commit), None)
    elif not found_here:
        found_here = likeliest_default(repo, [_local(repo, guess) for guess in guesses])
    if found_here:
        return found_here
    if not must_ask and (
        head is None or len(repo.run("for-each-ref", "--count=2", "refs/heads", "refs/remotes").splitlines()) == 1
    ):
        return _local(repo, repo.branch)
    raise Problem(
        "cannot find the default branch; run `git fetch origin && git remote set-head origin --auto`, or pass --base"
    )


def _local(repo: Repo, name: str) -> Branch:
    return Branch(name, repo.resolve(f"refs/heads/{name}"), name)


def _tracking(repo: Repo, name: str, remote: str = "", *, fetch: bool = False) -> Branch:
    label = f"{remote or repo.remote}/{name}"
    if fetch and not repo.resolve(f"refs/remotes/{label}"):
        from freezegate.git import writing

        writing.fetch(repo, f"+refs/heads/{name}:refs/remotes/{label}", *(["--depth=1"] if repo.shallow else []))
    return Branch(name, repo.resolve(f"refs/remotes/{label}"), label)


def _required(repo: Repo, name: str) -> Branch:
    branch = _tracking(repo, name, fetch=True) if repo.remote else _local(repo, name)
    if not branch.commit:
        raise Problem(f"cannot find the target branch {name}; run `git fetch origin {quote(name)}`, or pass --base")
    return branch


def _fetched(repo: Repo, revision: str) -> str:
    if not repo.resolve(revision) and repo.remote:
        from freezegate.git import writing

        if re.fullmatch(r"[0-9a-f]{40,64}", revision):
            writing.fetch(repo, revision, *(["--depth=1"] if repo.shallow else []))
        elif repo.shallow:
            writing.fetch(repo, "HEAD", "--unshallow")
    if commit := repo.resolve(revision):
        return commit
    raise Problem(
        f"cannot find the base {revision}; fetch it (`git fetch --unshallow` in a shallow clone), or pass --base"
    )
