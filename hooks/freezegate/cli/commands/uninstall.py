"""`freezegate uninstall`: stage the removal, have it approved, and only then take the hooks out of this clone."""

from __future__ import annotations

import os
import shutil
from argparse import Namespace

from freezegate.change.snapshot import snapshot_at
from freezegate.cli.arguments import parser
from freezegate.cli.commands import approve
from freezegate.cli.output.text import say
from freezegate.cli.setup import configs, hook_runner, removal, server_hook
from freezegate.doors import installed
from freezegate.errors import Problem
from freezegate.formats import precommit_config
from freezegate.git import local
from freezegate.git.repo import Repo
from freezegate.git.tree import WorkTree
from freezegate.review import LOG_BRANCH

SUBJECT = "Remove freezegate"
UNAPPROVED = (
    "freezegate: the removal is staged, and needs a reviewer's approval",
    f"  propose it:  git switch -c remove-freezegate && git commit --no-verify -m '{SUBJECT}'",
    "               and once that has landed, run `freezegate uninstall` in each clone",
    "  undo it:     git stash push --staged",
)


def run(args: Namespace) -> int:
    if args.server:
        say(f"freezegate: {server_hook.uninstall(args.server)}")
        return 0
    repo = Repo()
    if repo.bare:
        raise Problem("this is a server's repository; run `freezegate uninstall --server .`")
    with local.turn(repo):
        last = snapshot_at(repo, repo.head())
        if changed := removal.stage(repo, last):
            say(f"freezegate: took freezegate out of {', '.join(changed)}")
    if last.has_policy and not _is_approved(args):
        say(*UNAPPROVED)
        return 1
    left = _clean_the_clone(repo)
    say("freezegate: removed from this clone", *(f"  still to do: {step}" for step in left))
    say(f"  your key and the branch {LOG_BRANCH} are kept")
    return 0


def _is_approved(args: Namespace) -> bool:
    defaults = parser().parse_args(["approve", "--message", SUBJECT])
    try:
        return approve.run(Namespace(**vars(defaults) | vars(args))) == 0
    except Problem as problem:
        say(*(f"freezegate: {line}" for line in str(problem).split("\n")))
        return False


def _clean_the_clone(repo: Repo) -> list[str]:
    """Gives what is left for the user to do."""
    tree = WorkTree(repo)
    needs_a_runner = any(map(tree.entry, precommit_config.paths(configs.reader(tree))))
    left = [] if needs_a_runner else hook_runner.uninstall(repo)
    for stage in precommit_config.HOOK_TYPES:
        if any(call.program == "freezegate" for call in installed.calls(repo, stage)):
            left.append(f"take `freezegate hook` out of your {stage} hook")
    words = ["freezegate"] if needs_a_runner else ["freezegate", "pre-commit run", "prek run"]
    for path in configs.ci_files(tree):
        if any(word in tree.text(path) for word in words):
            left.append(f"take freezegate's step out of {path}, and out of the host's required checks")
    if repo.remote:
        left.append("push; then, if the server has the hook, run `freezegate uninstall --server BARE-REPO` there")
    for section in ("merge.freezegate", "freezegate"):
        repo.run("config", "--local", "--remove-section", section, ok=(0, 128))
    for folder in (repo.git_dir, repo.common_dir):
        shutil.rmtree(os.path.join(folder, "freezegate"), ignore_errors=True)
    return left
