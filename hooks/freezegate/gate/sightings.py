"""What the log keeps of a run's outcomes, and the flaky tests that those show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from freezegate.formats.junit import Case, Report
from freezegate.gate.listing import Listing, function_name, listed_name
from freezegate.git.tree import Tree
from freezegate.hints import NamedTuple
from freezegate.ledger import names
from freezegate.review.log import Entry
from freezegate.text import digest

MOST_NAMES = 100  # in one list of one entry
LONGEST_NAME = 500


class Flake(NamedTuple):
    name: str
    failures: int
    runs: int
    last_seen: str


def tree_id(tree: Tree) -> str:
    return digest(tree.oid, sorted((path, tree.state(path)) for path in tree.edits)) if tree.edits else str(tree.oid)


def of(report: Report, listing: Listing) -> Entry:
    """The fields of a decision. `ran` tells a test that passed from one that a shorter run never reached."""
    failed = _names((case for case in report.cases if case.failures), listing)
    retried = _names((case for case in report.cases if case.retried), listing)
    ran = {(case.classname, function_name(case)) for case in report.cases if case.ran}
    fields: Entry = {"failed": failed[:MOST_NAMES], "ran": len(ran)}
    if len(failed) > MOST_NAMES:
        fields["failed_in_all"] = len(failed)
    if retried:
        fields["retried"] = retried[:MOST_NAMES]
    return fields


def _names(cases: Iterable[Case], listing: Listing) -> list[str]:
    """As the ledger or the baseline has them. A case's parameters stay out, since one may be a password."""
    found = set()
    for case in cases:
        if case.is_test:
            listed = sorted(listing.names_of(case), key=lambda name: (names.is_bare(name), len(name)))
            found.add((listed[0] if listed else listed_name(case))[:LONGEST_NAME])
    return sorted(found)


def flakes(entries: Iterable[Entry]) -> list[Flake]:
    """The tests that both failed and passed on one tree, the most often seen first."""
    every_run = [run for run in entries if isinstance(run.get("tree"), str) and isinstance(run.get("ran"), int)]
    by_tree: dict[str, list[Entry]] = {}
    for run in every_run:
        by_tree.setdefault(run["tree"], []).append(run)
    seen: dict[str, list[str]] = {}  # the times
    broken: Counter[str] = Counter()  # tries on trees where it never passed, which say nothing of its rate
    for runs in by_tree.values():
        tries = Tries(runs)
        for name in set().union(*map(_failed_once, runs)):
            bad = [run for run in runs if name in _failed_once(run)]
            reach = min(run["ran"] for run in bad)
            if any(_has_passed(name, run, reach) for run in runs):
                seen.setdefault(name, []).extend(run["time"] for run in bad)
            else:
                broken[name] += tries.of(name)
    tries = Tries(every_run)
    found = [Flake(name, len(times), tries.of(name) - broken[name], max(times)) for name, times in seen.items()]
    return sorted(found, key=lambda flake: (-flake.failures, flake.name))


class Tries:
    """How often these runs tried a test. A replay, or a run that ended at the properties, tried only what it names."""

    def __init__(self, runs: list[Entry]) -> None:
        self._whole = 0
        self._named: Counter[str] = Counter()
        for run in runs:
            if run.get("fixture") in ("match", "mismatch") and "replayed" not in run:
                self._whole += 1
            else:
                self._named.update(_listed(run, "replayed") | _failed_once(run))
            self._named.update(_listed(run, "retried"))

    def of(self, name: str) -> int:
        return self._whole + self._named[name]


def _has_passed(name: str, run: Entry, reach: int) -> bool:
    """`reach` is the size of a run that is known to have got as far as this test."""
    return name not in _listed(run, "failed") and "failed_in_all" not in run and run["ran"] >= reach


def _failed_once(run: Entry) -> set[str]:
    return _listed(run, "failed") | _listed(run, "retried")


def _listed(entry: Entry, field: str) -> set[str]:
    value = entry.get(field)
    return {name for name in value if isinstance(name, str)} if isinstance(value, list) else set()
