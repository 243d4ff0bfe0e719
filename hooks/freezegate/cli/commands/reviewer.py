"""`freezegate reviewer`: add or remove one in the policy. Like any edit of the policy, that then needs approval."""

from __future__ import annotations

from argparse import Namespace

from freezegate import limits
from freezegate.cli.output.text import say
from freezegate.cli.setup import first_policy
from freezegate.errors import Problem
from freezegate.formats import policy, policy_edit
from freezegate.git import local
from freezegate.git.repo import Repo
from freezegate.git.tree import Tree, WorkTree
from freezegate.hints import Any
from freezegate.review import ssh
from freezegate.review.authors import able_reviewers
from freezegate.text import quote, some


def run(args: Namespace) -> int:
    repo = Repo()
    with local.turn(repo):
        old = None if repo.bare else WorkTree(repo).read(policy.PATH, limits.POLICY)
        if old is None:
            raise Problem("there is no policy here; run `freezegate init` in a working copy")
        new, what = _add(old, args) if args.action == "add" else _remove(old, args)
        if new == old:
            say("freezegate: the policy says that already")
            return 0
        local.save(repo, {policy.PATH: new})
    say(f"freezegate: wrote and staged {policy.PATH}")
    rules = policy_edit.parsed(new)
    if len(able_reviewers(rules)) == 1 and not rules.self_approval:
        say("  one reviewer is left, who cannot approve their own work; `freezegate init --self-approval` lets them")
    if not Tree.of(repo, repo.head()).entry(policy.PATH):
        say("  commit it with the files that `freezegate init` wrote")
        return 0
    say(
        f"  as a reviewer:  freezegate approve -m {quote(what)}",
        f"  or propose it:  git commit -m {quote(what)} --trailer 'Review-requested: the list of reviewers'",
    )
    return 0


def _add(data: bytes, args: Namespace) -> tuple[bytes, str]:
    """Someone who is listed gains the keys, the handles and the login."""
    rules = policy_edit.parsed(data)
    wanted = first_policy.reviewer(args.who, args.handle, args.key)._replace(login=args.login)
    email = wanted.email.lower()
    for other in rules.reviewers:
        if other.email != email and set(wanted.keys).intersection(map(ssh.bare, other.keys)):
            raise Problem(f"that key is {other.email}'s; each reviewer needs their own")
    if args.replace_keys and not wanted.keys:
        raise Problem("--replace-keys needs the new one: --key KEY.pub")
    places = policy_edit.places_of(data, email)
    if not places:
        if rules.signed and not wanted.keys and not wanted.handles and not wanted.login:
            raise Problem("a reviewer signs with an SSH key; pass its public half with --key KEY.pub")
        entry: dict[str, Any] = {key: value for key, value in wanted._asdict().items() if value}
        return policy_edit.with_item(data, "reviewers", entry), f"Add {wanted.name} as a reviewer"
    place, known = places[0], rules.reviewers[places[0]]
    kept = [key for key in known.keys if not args.replace_keys or ssh.bare(key) in wanted.keys]
    keys = kept + [key for key in wanted.keys if key not in map(ssh.bare, kept)]
    handles = known.handles + [handle for handle in wanted.handles if not known.speaks_for((handle,))]
    for field, was, value in (("keys", known.keys, keys), ("handles", known.handles, handles)):
        if value != was:
            data = policy_edit.with_value(data, ("reviewers", place, field), value)
    if wanted.login and wanted.login.lower() != known.login:
        data = policy_edit.with_value(data, ("reviewers", place, "login"), wanted.login)
    return data, f"Update the reviewer {known.name}"


def _remove(data: bytes, args: Namespace) -> tuple[bytes, str]:
    reviewers = policy_edit.parsed(data).reviewers
    email = policy.email_of(args.who)
    places = policy_edit.places_of(data, email)
    if not places:
        raise Problem(f"{email} is not a reviewer; the policy lists {some(one.email for one in reviewers) or 'nobody'}")
    for place in reversed(places):
        data = policy_edit.without_item(data, "reviewers", place)
    if not able_reviewers(policy_edit.parsed(data)):
        raise Problem("nobody would be left to approve anything; first run `freezegate reviewer add`")
    return data, f"Remove {reviewers[places[0]].name} as a reviewer"
