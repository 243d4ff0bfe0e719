"""`freezegate init`: adopt a repository. It only adds, so running it twice is harmless."""

from __future__ import annotations

import os
import re
from argparse import Namespace

from freezegate import limits
from freezegate.change.snapshot import Snapshot
from freezegate.change.suite import discover
from freezegate.cli.output.text import say
from freezegate.cli.setup import (
    agents,
    configs,
    first_policy,
    gate_commands,
    hook_runner,
    host,
    keys,
    run_time_tests,
    source,
)
from freezegate.doors import ci, installed, target
from freezegate.errors import Problem
from freezegate.formats import policy, policy_edit, precommit_edit
from freezegate.formats.policy import Policy
from freezegate.git import local
from freezegate.git.repo import Repo
from freezegate.git.tree import WorkTree
from freezegate.hints import NamedTuple
from freezegate.ledger import baseline, document, names
from freezegate.text import count, raw, some

NEXT = """
Next:
  {install}git commit -m "Adopt freezegate"
  push it, or merge it into the default branch
  in CI:          {runner} run --all-files
  on the server:  freezegate install-server BARE-REPO
  then:           freezegate doctor"""


class Tests(NamedTuple):
    ids: list[str]  # those that can be read
    number: int  # with those that only a run sees


def run(args: Namespace) -> int:
    repo = Repo()
    if repo.bare:
        raise Problem("init needs a working copy; for a server, run `freezegate install-server`")
    with local.turn(repo):
        return _adopt(repo, args)


def _adopt(repo: Repo, args: Namespace) -> int:
    here = Snapshot(WorkTree(repo))
    is_adopting = not here.has_policy
    if is_adopting:
        here.ledger_path = first_policy.ledger_path(here)
    _ = here.policy, here.ledger  # an unreadable one stops us before anything is written
    new: dict[str, bytes] = {}
    notes: list[str] = []
    has_a_baseline = not is_adopting and here.tree.entry(here.baseline_path) is not None
    tests = Tests([], 0)
    if not has_a_baseline or args.collect or args.report:
        tests = _baseline(here, args, has_a_baseline, new, notes)
    _hook_config(here, args, new, notes)
    _merge_driver(here, new)
    agents.add_hooks(here.tree, args.agent, new, notes)
    if not here.has_ledger:
        new[here.ledger_path] = document.dump(document.empty())
    if is_adopting:
        new[policy.PATH] = host.with_reviews(repo, _policy(here, args, tests, notes), args, notes)
        notes += _about_protection(here, policy_edit.parsed(new[policy.PATH]))
    else:
        _edit_policy(here, args, new, notes)
    local.run(repo, "config", "merge.freezegate.driver", f"{source.command()} merge-driver %O %A %B %P")
    private_key = os.path.abspath(os.path.expanduser(args.key or "")).removesuffix(".pub")
    if os.path.isfile(private_key):
        local.run(repo, "config", "freezegate.key", private_key)
    _write(repo, new)
    if agents.guarded(here.tree):
        agents.tell_git_the_program(repo)
    if args.agent:
        notes += (f"commits are not checked until you do this: {step}" for step in hook_runner.install(repo))
    say(*(f"  {note}" for note in notes))
    if is_adopting:
        runner = installed.runner(repo)
        print(NEXT.format(runner=runner, install="" if args.agent else f"{runner} install && "))
    return 0


def _write(repo: Repo, new: dict[str, bytes]) -> None:
    if not new:
        say("freezegate: this repository is set up already; `freezegate doctor` checks the rest")
    for path in agents.write_the_ignored(repo, new):
        say(f"freezegate: wrote {path}; git ignores it, so it serves this clone alone, and no door guards it")
    if new:
        local.save(repo, new)
        say(f"freezegate: wrote and staged {', '.join(sorted(new))}")


def _baseline(here: Snapshot, args: Namespace, has_one: bool, new: dict[str, bytes], notes: list[str]) -> Tests:
    """Plans the baseline. One that is in use gains only the tests that a run sees."""
    suite = discover(here)
    seen = [] if has_one else [*suite.ids, *suite.unreadable]
    if args.collect or args.report:
        seen += run_time_tests.unseen(here, suite.ids, args.collect, args.report, notes)
    lines = here.baseline | {baseline.line_for(test_id) for test_id in seen if not here.outline.rows_for(test_id)}
    if lines != here.baseline or not here.tree.entry(here.baseline_path):
        new[here.baseline_path] = baseline.dump(lines)
        notes.append(f"the baseline has {count(len(lines), 'existing test')}; the commit hook will list each new one")
        first = next(filter(names.is_python, suite.ids), None)
        if not args.collect and first and not here.layout.prefers_unittest(names.file_of(first)):
            notes.append("if tests are generated, or inherited from the product, also run `freezegate init --collect`")
    if suite.unreadable:
        notes.append(f"no test can be read in {some(suite.unreadable.values())}")
    if unread := list(filter(here.layout.looks_like_tests, suite.others)):
        notes.append(f"not read, though named as tests are: {some(unread)}; deleting one needs approval")
    return Tests(suite.ids, max(len(suite.ids), len(lines)))


def _hook_config(here: Snapshot, args: Namespace, new: dict[str, bytes], notes: list[str]) -> None:
    for path, hooks in configs.our_hooks(here.tree).items():
        old = here.tree.read(path, limits.CONFIG) or b""
        entry = None if hooks else source.hook_entry(here.tree.repo, args.source)
        if (edited := precommit_edit.with_hook(old, entry, path)) != old:
            new[path] = edited
        if entry and not source.is_portable(entry):
            notes.append(f"{path} names a copy of freezegate on this machine; CI and other clones need a git URL there")


def _merge_driver(here: Snapshot, new: dict[str, bytes]) -> None:
    old = here.tree.read(".gitattributes", limits.CONFIG) or b""
    if b"merge=freezegate" not in old:
        text = old + b"\n" if old and not old.endswith(b"\n") else old
        for path in (here.ledger_path, here.baseline_path):
            text += raw(f"/{path.replace(' ', '[[:space:]]')} merge=freezegate\n")
        new[".gitattributes"] = text


def _policy(here: Snapshot, args: Namespace, tests: Tests, notes: list[str]) -> bytes:
    repo = here.tree.repo
    who = args.reviewer or f"{repo.config('user.name')} <{repo.config('user.email')}>"
    if not re.fullmatch(first_policy.PERSON, who):
        raise Problem('name the first reviewer: --reviewer "First Reviewer <first@example.com>"')
    key = args.key
    if not key and args.approval == "signed":
        key = keys.dedicated_key(policy.email_of(who), args.passphrase_file)
    reviewer = first_policy.reviewer(who, args.handle, [key] if key else [])
    alone = args.self_approval or first_policy.has_one_author(repo)
    try:
        branch = target.find(repo, build=ci.Build()).default.name
    except Problem:
        branch = repo.branch
    budget = first_policy.budget_for(tests.number, here.outline.counts)
    notes.append(f"guarding {branch or 'main'}, with {reviewer.name} as its reviewer")
    notes.append(f"caps on new tests in each lane: {', '.join(f'{cap} {lane}' for lane, cap in budget.items())}")
    if alone:
        notes.append("self_approval is on, as for a team of one: a reviewer may approve their own work")
    else:
        notes.append("the history has several authors, so you may not approve your own or your agent's commits")
        notes.append("now run `freezegate reviewer add` for a second reviewer, or `freezegate init --self-approval`")
    text = first_policy.text(here, reviewer, branch or "main", args.approval, alone, budget).encode()
    commands = gate_commands.for_policy(here, tests.ids, notes)
    return policy_edit.with_value(text, ["gate"], commands) if commands else text


def _edit_policy(here: Snapshot, args: Namespace, new: dict[str, bytes], notes: list[str]) -> None:
    old = here.tree.read(policy.PATH, limits.POLICY) or b""
    edited = host.with_reviews(here.tree.repo, old, args, notes)
    if args.self_approval and not here.policy.self_approval:
        edited = policy_edit.with_value(edited, ["self_approval"], True)
        notes.append("self_approval is on once this lands")
    if edited != old:
        new[policy.PATH] = edited
        notes.append("if the policy is committed already, commit this edit with `freezegate approve`")


def _about_protection(here: Snapshot, rules: Policy) -> list[str]:
    ci_files = configs.ci_files(here.tree)
    notes = [f"a change to CI needs approval: {some(ci_files)}"] if ci_files else []
    owners = here.codeowners(rules.codeowners)
    if not owners.path:
        return notes
    paths = here.tree.files()
    owned = sum(any(one.approvals for one in owners.requirements(path)) for path in paths)
    return [
        *notes,
        f"{owners.path} protects {owned:,} of {count(len(paths), 'file')}: a change to one needs `freezegate approve`",
        f"to narrow that, list the owners that count under protected_owners in {policy.PATH} ([] for none)",
        *owners.doubts[:5],
    ]
