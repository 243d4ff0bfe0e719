"""`freezegate lane`: every edit of the ledger, so that nobody edits JSON by hand."""

from __future__ import annotations

import os
import time
from argparse import Namespace
from collections import Counter

from freezegate import clock, limits
from freezegate.change.chores import Chores
from freezegate.change.snapshot import snapshot_at
from freezegate.change.unlisted import has_test, is_overlooked
from freezegate.checks.lane_ledger import USUAL_FREEZE_DAYS, freeze_problems
from freezegate.cli.commands import rows_from_flags
from freezegate.cli.commands.workspace import Workspace, first_of, from_top
from freezegate.cli.output.text import say
from freezegate.doors import commit
from freezegate.errors import Problem
from freezegate.formats import policy, policy_edit
from freezegate.git import local
from freezegate.git.repo import Repo
from freezegate.ledger import baseline, caps, names, schema
from freezegate.ledger.outline import Row, is_ordinary, locked_items
from freezegate.text import count, quote, some, suggestion

NEEDS_APPROVAL = "a reviewer must run `freezegate approve`"
HOW_TO_ATTEMPT = '  freezegate lane attempt {test} --lane {lane} --result "why it failed"'


class Refused(Exception):
    """The edit would make a ledger that the hooks refuse."""

    def report(self) -> int:
        say(*f"freezegate: refused: {self}".split("\n"))
        return 1


def run(args: Namespace) -> int:
    repo = Repo()
    with local.turn(repo):
        return _edit(Workspace(repo), args)


def _edit(space: Workspace, args: Namespace) -> int:
    actions = {action.__name__: action for action in (add, sync, cap, attempt, freeze, unfreeze, lock, remove)}
    try:
        done = actions[args.action](space, args)
        check(space, may_overfill=args.action in ("sync", "unfreeze"))  # a refusal's fix must not be refused too
    except Refused as refusal:
        return refusal.report()
    space.save()
    say(*first_of(done), *_over_their_caps(space))
    return 0


def add(space: Workspace, args: Namespace) -> list[str]:
    if not args.tests and not args.new:
        raise Problem("name a test, or pass --new")
    wanted = [resolve(space, name, unseen=bool(args.locked or args.predicate or args.observed)) for name in args.tests]
    done: list[str] = []
    if args.new:
        chores, unlisted = _list_the_old(space)
        wanted += chores.follow_moves(unlisted)
        done = chores.done
    for name in dict.fromkeys(wanted):
        if name in space.rows and args.lane in (None, space.rows[name].get("lane")):
            raise Refused(f"{name} is in the {space.rows[name].get('lane')} lane already; pass --lane to move it")
        _place(space, name, rows_from_flags.in_its_lane(space, name, args))
        done.append(f"{space.rows[name]['lane']:9} {name}")
    return done or ["every test has a lane"]


def sync(space: Workspace, args: Namespace) -> list[str]:
    """What the hook does inside a commit, for the whole working directory."""
    chores, unlisted = _list_the_old(space)
    chores.do_all(unlisted, list(space.rows))
    return chores.done or ["the ledger is up to date"]


def cap(space: Workspace, args: Namespace) -> list[str]:
    text = space.snapshot.tree.read(policy.PATH, limits.POLICY)
    if text is None:
        raise Problem(f"caps are set in {policy.PATH}; `freezegate init` writes it")
    rows, old = space.snapshot.outline.counts[args.lane], space.policy.budget[args.lane]
    if args.cap and args.cap < rows:
        raise Refused(f"the {args.lane} lane has {count(rows, 'row')} already")
    if old is None and not args.cap:
        return [f"the {args.lane} lane has no cap"]
    new = args.cap or max(old or 0, caps.roomy(rows))
    if new == old:
        return [f"the {args.lane} lane has {count(rows, 'row')}, and its cap stays {old}"]
    local.save(space.repo, {policy.PATH: policy_edit.with_value(text, ("budget", args.lane), new)})
    return [
        f"set the cap of the {args.lane} lane to {new}; {NEEDS_APPROVAL}",
        "to commit it for a reviewer to see, add the trailer `Review-requested: <reason>`",
    ]


def attempt(space: Workspace, args: Namespace) -> list[str]:
    name = resolve(space, args.test)
    if args.at and (clock.parse_day(args.at) is None or args.at > clock.day(time.time())):
        raise Problem("--at must be a date written YYYY-MM-DD, and not in the future (UTC)")
    if not args.result.strip():
        raise Problem("--result must say why it did not work")
    record_attempt(space, name, args.lane, args.result, args.at)
    return [f"recorded an attempt to make {name} a {args.lane}"]


def record_attempt(space: Workspace, name: str, lane: str, result: str, day: str | None = None) -> None:
    """Until the test is frozen, its attempts wait under the ledger's `attempts`."""
    record = {"at": day or clock.day(time.time()), "lane_attempted": lane, "result": result}
    row = space.rows.get(name, {})
    if row.get("lane") == "freeze":
        space.rows[name] = row | {"promotions": [*row.get("promotions", []), record]}
    else:
        waiting = space.ledger.get("attempts", {})
        space.ledger["attempts"] = waiting | {name: [*waiting.get(name, []), record]}


def freeze(space: Workspace, args: Namespace) -> list[str]:
    name = resolve(space, args.test)
    record_freeze(space, name, args, args.expiry, HOW_TO_ATTEMPT)
    return [f"froze {name} until {space.rows[name]['expiry']}; {NEEDS_APPROVAL}"]


def record_freeze(space: Workspace, name: str, args: Namespace, expiry: str | None, hint: str) -> None:
    """`hint` says how to record an attempt that is missing."""
    now = time.time()
    old = space.rows.get(name, {})
    row: Row = {"name": name, "lane": "freeze"} | (old if old.get("lane") == "freeze" else {})
    row |= {key: getattr(args, key) for key in ("owner", "reason", "scope") if getattr(args, key) is not None}
    if expiry or args.days or "expiry" not in row:
        row["expiry"] = expiry or clock.day(now + days_to_freeze(space, args) * clock.DAY)
    waiting = dict(space.ledger.pop("attempts", {}))
    row["promotions"] = [*old.get("promotions", []), *waiting.pop(name, [])]
    if waiting:
        space.ledger["attempts"] = waiting
    tried = [one.get("lane_attempted") for one in row["promotions"]]
    to_do = [hint.format(lane=lane, test=quote(name)) for lane in ("property", "fixture") if lane not in tried]
    if missing := [f"--{key}" for key in ("owner", "reason") if key not in row]:
        raise Problem("\n".join([f"a freeze needs {' and '.join(missing)}", *to_do]))
    if clock.parse_day(row["expiry"]) and row["expiry"] <= clock.day(now):
        raise Refused(f"a freeze until {row['expiry']} has expired already; pass --days N")
    if problems := list(freeze_problems(row, old, space.policy, now)):
        raise Refused("\n".join(problems + to_do))
    _place(space, name, row)


def days_to_freeze(space: Workspace, args: Namespace) -> int:
    return int(args.days or min(USUAL_FREEZE_DAYS, space.policy.max_freeze_days))


def unfreeze(space: Workspace, args: Namespace) -> list[str]:
    name = resolve(space, args.test)
    if space.rows.get(name, {}).get("lane") != "freeze":
        raise Refused(f"{name} is not frozen")
    if not space.snapshot.test(name) and not (args.locked or args.predicate or args.observed):
        return remove(space, args)
    _place(space, name, rows_from_flags.in_its_lane(space, name, args))
    return [f"moved {name} to the {space.rows[name]['lane']} lane; {NEEDS_APPROVAL}"]


def lock(space: Workspace, args: Namespace) -> list[str]:
    name = resolve(space, args.test, unseen=True)
    old = space.rows.get(name, {})
    if old.get("lane", "fixture") != "fixture":
        raise Refused(f"{name} is in the {old['lane']} lane, and only a fixture has a lock")
    _place(space, name, rows_from_flags.fixture(space, name, args, locked_items(old)))
    if space.rows[name] == old:
        return [f"the lock of {name} matches already"]
    if not old or (is_ordinary(old) and is_ordinary(space.rows[name])):
        return [f"locked {name}"]
    return [f"locked {name}; if its old lock is on the target, {NEEDS_APPROVAL}"]


def remove(space: Workspace, args: Namespace) -> list[str]:
    name = resolve(space, args.test)
    if name not in space.rows:
        raise Refused(f"{name} has no row")
    if space.snapshot.test(name) or has_test(space.snapshot, name):
        raise Refused(f"{name} still exists, so it needs its lane")
    del space.rows[name]
    return [f"removed the row of {name}; {NEEDS_APPROVAL}"]


def resolve(space: Workspace, typed: str, *, unseen: bool = False) -> str:
    """The name for a test in the ledger. `unseen` admits a test that only a run can see."""
    here = from_top(space.repo, typed) if os.path.isfile(names.file_of(typed)) else typed
    for name in (typed, here):
        test = space.snapshot.test(name)
        spellings = names.spellings(name) if test else [name]
        if listed := next((spelling for spelling in spellings if spelling in space.rows), None):
            return listed
        if test or name in space.baseline:
            return name
    if found := space.only_test_called(typed):
        return found
    if unseen:
        return here
    nearby = [test_id for test_id in space.suite.ids if names.file_of(test_id) == names.file_of(here)][:200]
    hint = suggestion(here, nearby) if nearby else "name it as path/to/test_file.py::test_name"
    raise Problem(f"no test is called {typed}; {hint[:300]}\nIf only a run can see it, add --locked or --predicate.")


def _place(space: Workspace, name: str, row: Row) -> None:
    """Fields that we do not know stay with the test; those of its old lane go."""
    old = space.rows.get(name, {})
    space.rows[name] = row | {key: old[key] for key in old if key not in schema.LANE_FIELDS and key not in row}
    space.baseline.discard(baseline.line_for(name))


def _list_the_old(space: Workspace) -> tuple[Chores, list[str]]:
    """Gives baseline lines to the tests that the target has already. The list is of the other tests with no lane."""
    repo, suite = space.repo, space.suite
    base, last = commit.propose(repo).change.base, snapshot_at(repo, repo.head())
    paths: set[str] = set()
    for tree in filter(None, {base.tree.oid, last.tree.oid}):
        paths.update(repo.run("diff", "--name-only", "--no-renames", "-z", tree, "--").split("\0")[:-1])
    chores = Chores(space, base, last, paths)
    newer = (name for name in (*suite.ids, *suite.unreadable) if name not in space.snapshot.baseline)
    unlisted = [name for name in newer if not space.snapshot.is_listed(name)]
    old = [name for name in unlisted if name not in suite.repeats and is_overlooked(base, name)]
    space.baseline.update(map(baseline.line_for, old))
    if old:
        chores.done.append(f"baseline  {count(len(old), 'test')} that the target has already: {some(old)}")
    rest = set(unlisted).difference(old, suite.repeats)
    chores.done += [f"skipped   {why}" for path, why in suite.unreadable.items() if path in rest]
    return chores, sorted(rest - suite.unreadable.keys())


def check(space: Workspace, *, may_overfill: bool = False) -> None:
    changed = [row for name, row in space.rows.items() if row != space.snapshot.rows.get(name)]
    if problems := [f"{subject}: {wrong}" for subject, wrong in schema.problems({"tests": changed})]:
        raise Refused("\n".join(problems))
    if not may_overfill and (full := _over_their_caps(space)):
        raise Refused("\n".join(full))


def _over_their_caps(space: Workspace) -> list[str]:
    """The lanes that this edit takes past their caps."""
    found = []
    for lane, rows in Counter(row.get("lane") for row in space.rows.values()).items():
        limit = space.policy.budget.get(str(lane))
        if limit is not None and rows > max(limit, space.snapshot.outline.counts[str(lane)]):
            found.append(f"with this the {lane} lane has {count(rows, 'row')}, over its cap of {limit}")
            found.append(f"  fix it:    {caps.command(str(lane))} {caps.roomy(rows)}")
    return found
