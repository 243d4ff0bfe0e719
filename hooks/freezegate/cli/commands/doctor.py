"""`freezegate doctor`: what is missing from the set-up of this clone, CI or the server."""

from __future__ import annotations

import glob
import os
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from urllib.parse import unquote

from freezegate import __version__
from freezegate.change.change import Rules
from freezegate.change.finding import ERROR, WARNING, Finding
from freezegate.change.snapshot import Snapshot, snapshot_at
from freezegate.checks import IDS
from freezegate.checks.lane_ledger import invalid
from freezegate.checks.protected_paths import why_protected
from freezegate.cli.output.report import report
from freezegate.cli.setup import agents, configs, keys, server_hook, versions
from freezegate.doors import ci, installed, target
from freezegate.errors import Invalid, Problem
from freezegate.formats import agent_edit, agent_settings, policy, precommit_config
from freezegate.git.repo import Repo
from freezegate.git.tree import WorkTree
from freezegate.hints import NamedTuple
from freezegate.review import LOG_BRANCH, ssh
from freezegate.review.authors import able_reviewers
from freezegate.review.log import Log
from freezegate.review.verdict import Verdict
from freezegate.text import count, in_ci, quote, some


class Fault(NamedTuple):
    level: str
    subject: str
    message: str
    fix: str


def run(args: Namespace) -> int:
    repo = Repo(args.server or ".")
    branch = target.find(repo, build=ci.Build()).default
    landed = snapshot_at(repo, branch.commit)
    here = landed if repo.bare else Snapshot(WorkTree(repo))
    rules = Rules(landed, landed) if landed.has_policy and not landed.policy_error else Rules(here, here)
    examinations = {
        "policy": _policy(landed, here, branch.label),
        "ledger": _ledger(here),
        "hooks": () if repo.bare else _hooks(repo, here),
        "agents": () if repo.bare else _agents(repo, here),
        "versions": _versions(repo, here),
        "tests": _tests(here),
        "server": _server(repo),
        "reviewers": _reviewers(rules),
        "ci": _ci(rules),
        "keys": _keys(repo, rules),
        "log": _log(repo, rules),
    }
    found = [Finding(name, *fault, check=name) for name, faults in examinations.items() for fault in faults]
    errors = sum(finding.level == ERROR for finding in found)
    title = f"{count(errors, 'problem')}, {count(len(found) - errors, 'warning')}" if found else "nothing is missing"
    return report(Verdict(found), args.format, title)


def _policy(landed: Snapshot, here: Snapshot, label: str) -> Iterator[Fault]:
    if not landed.has_policy:
        fix = f"commit it and land it on {label}" if here.has_policy else "freezegate init"
        yield Fault(ERROR, policy.PATH, f"is not on {label}, so a patch can bring its own rules", fix)
    elif error := landed.policy_error or landed.ledger_error:
        yield Fault(ERROR, label, error, "land a repair; if the server refuses it, see `freezegate override --help`")


def _ledger(here: Snapshot) -> Iterator[Fault]:
    for found in invalid(here, here.outline.problems):
        yield Fault(found.level, found.subject, found.message, found.fix)


def _hooks(repo: Repo, here: Snapshot) -> Iterator[Fault]:
    for stage in precommit_config.HOOK_TYPES:
        for path, hooks in configs.our_hooks(here.tree).items():
            running = {hook.id for hook in hooks if stage in hook.stages}
            if "freezegate" not in running and (absent := [check for check in IDS if check not in running]):
                fix = "add the hook `freezegate`, as `freezegate init` does"
                yield Fault(ERROR, path, f"does not run {some(absent, 6)} at {stage}", fix)
        ours = (call for call in installed.calls(repo, stage) if not call.only or {"freezegate", *IDS} & set(call.only))
        if not in_ci() and not any(ours):
            yield Fault(ERROR, stage, "this hook is not installed in this clone", installed.how_to_install(repo, stage))
    if not in_ci() and not repo.config("merge.freezegate.driver"):
        fix = "freezegate init"
        yield Fault(WARNING, "merge driver", "is not set in this clone, so parallel ledger edits may conflict", fix)


def _agents(repo: Repo, here: Snapshot) -> Iterator[Fault]:
    read = configs.reader(here.tree)
    for name, agent in agent_settings.AGENTS.items():
        fix = f"freezegate init --agent {name}"
        try:
            data = read(agent.path) or b""
        except Invalid:  # such as a link, which `init` would not have written to
            continue
        try:
            if b"freezegate" not in data or not agent_settings.hooks(agent, read):
                continue
            if agent_edit.with_hooks(data, agent) != data:
                yield Fault(ERROR, agent.path, "one of freezegate's two hooks is missing or outdated", fix)
            for path, key in agent_settings.switched_off(agent, read):
                yield Fault(ERROR, path, f"its {key} switches off the hooks of {agent.title}", f"edit {path}")
        except Invalid as error:
            yield Fault(ERROR, agent.title, str(error), "correct the file")
        if not in_ci() and not agents.program(repo):
            yield Fault(ERROR, agent.title, "its hooks cannot find freezegate in this clone", fix)


def _versions(repo: Repo, here: Snapshot) -> Iterator[Fault]:
    for door, version, fix in dict.fromkeys(_doors(repo, here)):
        if version and version != __version__:
            message = f"runs freezegate {version}, but this is {__version__}, so their verdicts may differ"
            yield Fault(WARNING, door, message, fix)


def _doors(repo: Repo, here: Snapshot) -> Iterator[tuple[str, str, str]]:
    """Each with its version, and the way to change that."""
    configured = configs.our_hooks(here.tree)
    for path, hooks in configured.items():
        for hook in hooks:
            yield path, versions.at_revision(*hook.pin), f"set the hook's rev in {path} to the release that you use"
    for path in (*configured, *configs.ci_files(here.tree)):
        for version in versions.pinned_in(here.tree.text(path)):
            yield path, version, f"pin the release that you use in {path}"
    if not repo.bare and agents.guarded(here.tree) and (program := agents.program(repo)):
        yield "the agent's door", versions.of_program(program), "freezegate init"
    _, place = _address_of_the_server(repo)
    if (repo.bare or repo.remote) and os.path.isdir(place):
        server = Repo(place, cached=False)
        if server_hook.is_installed(server):
            fix = f"freezegate install-server {quote(place)}"
            yield "the server", versions.in_folder(server_hook.libraries(server)), fix


def _tests(here: Snapshot) -> Iterator[Fault]:
    if unread := list(filter(here.layout.looks_like_tests, here.tree.files())):
        message = f"named as tests are, but not read, so only a deletion is noticed: {some(unread)}"
        fix = "add Python files to pytest's testpaths; for others, run `freezegate junit --base-report` in CI"
        yield Fault(WARNING, count(len(unread), "file"), message, fix)


def _address_of_the_server(repo: Repo) -> tuple[str, str]:
    """The remote's URL, and the folder that it would be on this machine. With no remote, that is the repository."""
    url = repo.config(f"remote.{repo.remote}.url") if repo.remote else ""
    return url, os.path.join(repo.top, unquote(url.removeprefix("file://")) if url.startswith("file://") else url)


def _server(repo: Repo) -> Iterator[Fault]:
    url, place = _address_of_the_server(repo)
    if not url and not repo.bare:
        yield Fault(WARNING, "remote", "there is none, so --no-verify meets no other door", "git remote add origin URL")
    elif "github.com" in url:
        yield Fault(WARNING, repo.remote, "github.com has no server hook", "import the rulesets in examples/github")
    elif not os.path.isdir(place):
        fix = "there: freezegate doctor --server BARE-REPO"
        yield Fault(WARNING, repo.remote, "its hook cannot be seen from here", fix)
    elif not server_hook.is_installed(server := Repo(place, cached=False)):
        yield Fault(ERROR, place, "has no freezegate pre-receive hook", f"freezegate install-server {quote(place)}")
    elif not server.head():
        fix = f"git -C {quote(place)} symbolic-ref HEAD refs/heads/BRANCH"
        yield Fault(WARNING, place, "its HEAD names no branch", fix)


def _reviewers(rules: Rules) -> Iterator[Fault]:
    given, add = rules.trusted, 'freezegate reviewer add "NAME <EMAIL>" --key KEY.pub'
    able = able_reviewers(given)
    if given.exists and not able:
        yield Fault(ERROR, "reviewers", "nobody can approve anything", add)
    elif len(able) == 1 and not given.self_approval:
        fix = "freezegate init --self-approval"
        yield Fault(WARNING, able[0].email, "is the only reviewer, so nobody can approve their work", fix)
    if not given.signed:
        fix = "use `approval: signed`"
        yield Fault(WARNING, "approval: trailer", "anyone can type a trailer, unless the host vouches for it", fix)
    if given.host_reviews and not any(one.login for one in given.reviewers):
        fix = 'freezegate reviewer add "NAME <EMAIL>" --login ACCOUNT'
        yield Fault(WARNING, "host_reviews", "no reviewer has a login, so no review counts", fix)
    counted = [owner.lower() for owner in rules.policy.protected_owners or ()]
    for owner in sorted(rules.codeowners.named_owners()):
        counts = rules.policy.protected_owners is None or owner.lower() in counted
        if counts and not any(one.speaks_for((owner,)) for one in able):
            fix = f"add it to a reviewer's handles in {policy.PATH}"
            yield Fault(WARNING, owner, "no reviewer speaks for this owner, so any reviewer may", fix)
    for doubt in rules.codeowners.doubts:
        yield Fault(WARNING, rules.codeowners.path, doubt, f"edit {rules.codeowners.path}")


def _ci(rules: Rules) -> Iterator[Fault]:
    tree = rules.target.tree
    paths = configs.ci_files(tree)
    for path in paths:
        if not why_protected(rules, path):
            fix = f"add /{path} to protected_paths in {policy.PATH}"
            yield Fault(ERROR, path, "is not protected, so a patch could switch the checks off", fix)
    if not any(word in tree.text(path) for path in paths for word in ("pre-commit", "prek", "freezegate")):
        yield Fault(WARNING, "CI", "no CI file runs the hooks", "add the step `pre-commit run --all-files`")


def _keys(repo: Repo, rules: Rules) -> Iterator[Fault]:
    """Tries each reviewer's key through the agent, and every private key in the usual places."""
    usual = [*glob.glob(os.path.expanduser("~/.ssh/*")), os.path.expanduser(repo.config("freezegate.key"))]
    opened = ((path, ssh.keygen("-y", "-P", "", "-f", path)) for path in usual if os.path.isfile(path))
    unlocked = {ssh.bare(done.stdout.decode()): path for path, done in opened if not done.returncode}
    for reviewer in rules.trusted.reviewers:
        for key in map(ssh.bare, reviewer.keys):
            with tempfile.NamedTemporaryFile("w", suffix=".pub") as public:
                print(key, file=public, flush=True)
                if key in unlocked and keys.signs_unattended(unlocked[key]):
                    fix = f"ssh-keygen -p -f {quote(unlocked[key])}"
                    yield Fault(ERROR, reviewer.email, f"{unlocked[key]} signs with no passphrase or touch", fix)
                elif keys.signs_unattended(public.name):
                    fix = "ssh-add -d KEY, or add it with ssh-add -c KEY"
                    yield Fault(ERROR, reviewer.email, "ssh-agent signs with this key for anyone who asks", fix)


def _log(repo: Repo, rules: Rules) -> Iterator[Fault]:
    try:
        log = Log(repo).open()
    except Problem as problem:
        yield Fault(ERROR, LOG_BRANCH, str(problem), "restore the branch, or the connection to the remote")
        return
    if rules.target.ledger_error:
        return
    for key, token in rules.target.tokens.items():
        if not log.knows(key):
            level = ERROR if "log_tip" in token else WARNING
            fix = "restore the branch, or run `freezegate mint` again"
            yield Fault(level, f"token {key}", f"{LOG_BRANCH} has no record of its minting", fix)
