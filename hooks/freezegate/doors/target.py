"""Finding the target: the commit whose rules judge the change."""

from __future__ import annotations

import re

from freezegate.change.snapshot import snapshot_at
from freezegate.doors import branches, ci
from freezegate.errors import Problem
from freezegate.git.repo import Repo
from freezegate.review.target import Branch, Target

OBJECT_ID = "[0-9a-f]{40}|[0-9a-f]{64}"


def guards(repo: Repo, default: Branch, name: str) -> bool:
    """The default branch holds the keys, so it is always guarded."""
    return name == default.name or snapshot_at(repo, default.commit).policy.guards(name)


def find(repo: Repo, base: str | None = None, build: ci.Build | None = None) -> Target:
    """`base`, else the pull request's target, else the guarded branch that we are on, else the default branch."""
    build = build or ci.build()
    if base:
        return _given(repo, base, build)
    default = _default(repo, build)
    if build.target:
        found = Target.of(branches.required(repo, build.target), default)
        return found.rewound_to(_fetched(repo, build.target_commit)) if build.target_commit else found
    name = build.pushed or repo.branch
    if not name or not guards(repo, default, name):
        return Target.of(default, default)
    if build.pushed and build.before:
        return Target.of(branches.required(repo, name), default).rewound_to(_fetched(repo, build.before))
    if name == default.name:
        return Target.of(default, default)
    branch = branches.tracking(repo, name) if repo.remote else branches.local(repo, name)
    return Target.of(branch if branch.commit and not build.created else default._replace(name=""), default)


def _default(repo: Repo, build: ci.Build) -> Branch:
    return branches.required(repo, build.default) if build.default and repo.remote else branches.default(repo)


def _given(repo: Repo, base: str, build: ci.Build) -> Target:
    branch = _branch_called(repo, base) or Branch("", _fetched(repo, base), base)
    try:
        default = _default(repo, build)
    except Problem:
        if repo.remote:
            raise
        default = branch
    head = repo.head()
    has_the_patch = not branch.name and head and default.commit and repo.merge_base(head, default.commit) == head
    return Target.of(branch, branch if has_the_patch or branch.name == default.name else default)


def _branch_called(repo: Repo, name: str) -> Branch | None:
    """A branch comes before a tag of the same name, which anyone could have pushed."""
    if re.fullmatch(rf"{OBJECT_ID}|.*(?:[~^:@\s].*|HEAD)", name):
        return None
    for ref in (name, f"refs/heads/{name}", f"refs/remotes/{name}"):
        if (match := re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)", ref)) and (commit := repo.resolve(ref)):
            return Branch(match[1], commit, name)
    if repo.remote and (name.startswith(repo.remote + "/") or not repo.resolve(name)):
        return branches.required(repo, name.removeprefix(repo.remote + "/"))
    return None


def _fetched(repo: Repo, revision: str) -> str:
    if not repo.resolve(revision) and repo.remote:
        from freezegate.git import writing

        if re.fullmatch(OBJECT_ID, revision):
            writing.fetch(repo, revision, *["--depth=1"] * repo.shallow)
        elif repo.shallow:
            writing.fetch(repo, "HEAD", "--unshallow")
    if commit := repo.resolve(revision):
        return commit
    raise Problem(f"cannot find the base {revision}; check its spelling, or fetch it")
