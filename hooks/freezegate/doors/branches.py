"""Finding branches in a clone, and which of them is the default."""

from __future__ import annotations

import os

from freezegate.change.snapshot import snapshot_at
from freezegate.errors import Problem
from freezegate.git.repo import Repo
from freezegate.review.target import Branch
from freezegate.text import in_ci, quote, raw

USUAL_NAMES = ("main", "master", "trunk", "develop")
NO_NETWORK = "pre-commit.ci has no network: there, put `ci: {skip: [freezegate]}` in .pre-commit-config.yaml."


def local(repo: Repo, name: str) -> Branch:
    return Branch(name, repo.resolve(f"refs/heads/{name}"), name)


def tracking(repo: Repo, name: str) -> Branch:
    """The remote's branch as this clone knows it."""
    return Branch(name, repo.resolve(f"refs/remotes/{repo.remote}/{name}"), f"{repo.remote}/{name}")


def tracked_names(repo: Repo) -> list[str]:
    return repo.run("for-each-ref", "--format=%(refname:lstrip=3)", f"refs/remotes/{repo.remote}/").split()


def fetched(repo: Repo, name: str) -> Branch:
    """The remote's branch as it is now."""
    if name not in repo.fetched:
        from freezegate.git import remote

        depth = ["--depth=1"] if repo.shallow and not tracking(repo, name).commit else []
        repo.fetched[name] = remote.fetch(repo, f"+refs/heads/{name}:refs/remotes/{repo.remote}/{name}", *depth)
    branch = tracking(repo, name)
    return branch if repo.fetched[name] else branch._replace(commit=None)


def freshest(repo: Repo, name: str) -> Branch:
    """The remote's branch as it is now, or failing that as this clone knows it."""
    try:  # noqa: SIM105 (a source-only commit loads no contextlib)
        fetched(repo, name)
    except Problem:
        pass
    return tracking(repo, name)


def known(repo: Repo, name: str, *, fetch: bool = False, fresh: bool = False) -> Branch:
    """With `fetch`, a branch that this clone lacks is fetched. With `fresh`, so is one that it has."""
    if not repo.remote:
        return local(repo, name)
    branch = tracking(repo, name)
    if not fresh and (branch.commit or not fetch):
        return branch
    try:
        return fetched(repo, name)
    except Problem as problem:
        if branch.commit and _came_with_the_checkout(repo, branch.commit):
            return branch
        state = "may be out of date" if branch.commit else "is not in this clone"
        raise Problem(f"cannot judge: {branch.label} {state}\n{problem}\n{NO_NETWORK}") from None


def required(repo: Repo, name: str, *, fresh: bool = False) -> Branch:
    branch = known(repo, name, fetch=True, fresh=fresh)
    if not branch.commit:
        raise Problem(f"cannot find the target branch {name}; run `git fetch origin {quote(name)}`, or pass --base")
    return branch


def likeliest(repo: Repo, candidates: list[Branch]) -> Branch | None:
    """The first that exists and has a policy, else the first that exists."""
    existing = [branch for branch in candidates if branch.commit]
    return next((one for one in existing if snapshot_at(repo, one.commit).has_policy), next(iter(existing), None))


def default(repo: Repo, stated: str = "", *, fresh: bool = False) -> Branch:
    """What the remote says, else the `stated` name, which a patch can set, else a usual or a guarded name."""
    if not repo.remote:
        return _guessed(repo, on_a_runner=False)
    on_a_runner = fresh or in_ci() or repo.shallow  # where local branches are only the patch
    prefix = f"refs/remotes/{repo.remote}/"
    name = repo.symbolic_ref(prefix + "HEAD").removeprefix(prefix)
    is_confirmed = bool(name) and name == stated
    if (fresh and not is_confirmed) or (on_a_runner and not name and not stated):
        from freezegate.git import remote

        name = remote.default_branch(repo) or name
    if stated and name == stated:
        return required(repo, name, fresh=fresh)
    if name := name or stated:
        found = known(repo, name, fetch=on_a_runner or bool(stated), fresh=fresh)
        if found.commit:
            return _guarded_instead(repo, found, on_a_runner, fresh)
    found = _guessed(repo, on_a_runner)
    return required(repo, found.name, fresh=True) if fresh else found


def _guarded_instead(repo: Repo, named: Branch, fetch: bool, fresh: bool) -> Branch:
    """A clone of someone's working copy calls whatever they had checked out the default branch."""
    policy = snapshot_at(repo, named.commit).policy
    if policy.guards(named.name) or not policy.named_branches():
        return named
    guarded = known(repo, policy.named_branches()[0], fetch=fetch, fresh=fresh)
    return guarded if guarded.commit else named


def _guessed(repo: Repo, on_a_runner: bool) -> Branch:
    head = repo.head()
    own = snapshot_at(repo, head)
    guarded = [] if own.policy_error else own.policy.named_branches()
    names = list(dict.fromkeys([*USUAL_NAMES, *guarded]))
    if found := likeliest(repo, [tracking(repo, name) for name in names if repo.remote]):
        return found
    if not on_a_runner:
        if found := likeliest(repo, [local(repo, name) for name in names]):
            return found
        branches = repo.run("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
        if not head or (not guarded and branches == [repo.branch]):
            return local(repo, repo.branch)
    for name in names:
        if repo.remote and (found := known(repo, name, fetch=True)).commit:
            return found
    raise Problem(
        "cannot find the default branch; fetch it and run `git remote set-head origin NAME`, or pass --base"
        + (f"\n{NO_NETWORK}" if repo.shallow else "")
    )


def _came_with_the_checkout(repo: Repo, commit: str) -> bool:
    """Whether this job's checkout, which may have kept no credentials, brought the commit as a branch's tip."""
    head = repo.head()
    parents = repo.commit(head).parents if head else []
    if len(parents) == 2 and parents[0] == commit:  # the host's trial merge
        return True
    try:
        with open(os.path.join(repo.git_dir, "FETCH_HEAD"), "rb") as last_fetch:
            return raw(commit) in last_fetch.read()
    except FileNotFoundError:  # nothing has been fetched since the clone
        return True
