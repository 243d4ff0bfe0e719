"""Finding branches in a clone, and which of them is the default."""

from __future__ import annotations

from freezegate.change.snapshot import snapshot_at
from freezegate.errors import Problem
from freezegate.git.repo import Repo
from freezegate.review.target import Branch
from freezegate.text import in_ci, quote

USUAL_NAMES = ("main", "master", "trunk", "develop")


def local(repo: Repo, name: str) -> Branch:
    return Branch(name, repo.resolve(f"refs/heads/{name}"), name)


def tracking(repo: Repo, name: str, *, fetch: bool = False) -> Branch:
    """The remote's branch as this clone knows it. With `fetch`, one that it does not know is fetched."""
    ref = f"refs/remotes/{repo.remote}/{name}"
    if fetch and not repo.resolve(ref):
        from freezegate.git import writing

        writing.fetch(repo, f"+refs/heads/{name}:{ref}", *["--depth=1"] * repo.shallow)
    return Branch(name, repo.resolve(ref), f"{repo.remote}/{name}")


def required(repo: Repo, name: str) -> Branch:
    branch = tracking(repo, name, fetch=True) if repo.remote else local(repo, name)
    if not branch.commit:
        raise Problem(f"cannot find the target branch {name}; run `git fetch origin {quote(name)}`, or pass --base")
    return branch


def likeliest(repo: Repo, candidates: list[Branch]) -> Branch | None:
    """The first that exists and has a policy, else the first that exists."""
    existing = [branch for branch in candidates if branch.commit]
    return next((one for one in existing if snapshot_at(repo, one.commit).has_policy), next(iter(existing), None))


def default(repo: Repo) -> Branch:
    """What the remote says, else a usual name, else one that the policy guards."""
    on_a_runner = bool(repo.remote) and (in_ci() or repo.shallow)  # where local branches are only the patch
    if found := repo.remote and _named_by_the_remote(repo, on_a_runner):
        return found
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
    for name in names if repo.remote else ():
        if (found := tracking(repo, name, fetch=True)).commit:
            return found
    raise Problem("cannot find the default branch; fetch it and run `git remote set-head origin NAME`, or pass --base")


def _named_by_the_remote(repo: Repo, may_ask: bool) -> Branch | None:
    prefix = f"refs/remotes/{repo.remote}/"
    name = repo.symbolic_ref(prefix + "HEAD").removeprefix(prefix)
    if may_ask and not name:
        from freezegate.git import writing

        name = writing.default_branch_of_remote(repo)
    if not name or not (found := tracking(repo, name, fetch=may_ask)).commit:
        return None
    # A clone of someone's working copy calls whatever they had checked out the default branch.
    policy = snapshot_at(repo, found.commit).policy
    if policy.guards(name) or not policy.named_branches():
        return found
    guarded = tracking(repo, policy.named_branches()[0], fetch=may_ask)
    return guarded if guarded.commit else found
