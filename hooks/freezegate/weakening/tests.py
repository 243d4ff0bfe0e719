"""Every test that a change could affect, held to the one rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, WARNING, Finding
from freezegate.change.snapshot import Snapshot
from freezegate.hints import TYPE_CHECKING
from freezegate.languages import language_of
from freezegate.ledger.outline import is_ordinary
from freezegate.text import count, digest
from freezegate.weakening import levels, loose_code
from freezegate.weakening.affected import Affected, Pair, affected_by

if TYPE_CHECKING:
    from freezegate.weakening.comparison import Outcome

ENOUGH = 25  # tests that one changed file is known to affect, after which its other users are not read
LARGE = 5_000  # statements written out, after which every core compares some of the remaining tests


def findings(change: Change, language: str) -> Iterator[Finding]:
    """One for each test. Those that changed only through another file share one, on that file."""
    affected = affected_by(change, language)
    for path, why in affected.unreadable.items():
        yield Finding("unreadable-test-file", APPROVAL, path, why, change.undo(path), path)
    edited = affected.edited
    for path in change.test_code[language]:
        found = affected.head.over_the_run(path, edited)
        if found and (new := found - affected.base.over_the_run(path)):
            yield levels.finding(change, levels.LOST, path, path, f"{min(new)} bears on the tests of every other file")
    through: dict[str, list[Finding]] = {}

    def blame(pair: Pair, outcome: Outcome) -> Iterator[Finding]:
        found = _finding(change, pair, outcome)
        shared = _shared_causes(change, affected, pair)
        for path in shared:
            through.setdefault(path, []).append(found)
        if not shared:
            yield found

    own = [pair for pair in affected.pairs if pair.is_edited]
    for pair, outcome in zip(own, _outcomes(change, affected, own), strict=True):
        if outcome.fate:
            yield from blame(pair, outcome)

    def open_causes(path: str) -> list[str]:
        return [cause for cause in affected.reach.causes[path] if not _is_settled(through.get(cause))]

    budget = _spent(affected) + limits.DEPENDENTS
    for pair in _of_other_tests(change, affected, open_causes):
        causes = open_causes(pair.old.path)
        if _spent(affected) > budget:
            why = f"reaches tests of more than {limits.DEPENDENTS:,} statements in all, which is too many to compare"
            through |= {path: [levels.finding(change, levels.LOST, path, path, why)] * ENOUGH for path in causes}
        elif causes and (outcome := affected.comparison.of(pair.old, pair.new)).fate:
            yield from blame(pair, outcome)
    yield from (_for_a_file(change, path, group) for path, group in through.items())
    yield from loose_code.findings(change, affected)


def successors(change: Change) -> dict[str, str]:
    """The new id of each test that has moved or has another name."""
    outcomes: dict[str, Outcome] = {}
    for affected in (affected_by(change, language) for language in change.test_code):
        outcomes |= {old.id: affected.comparison.of(old, None) for old in affected.gone}
    return {old: outcome.tests[0] for old, outcome in outcomes.items() if outcome.tests}


def _of_other_tests(change: Change, affected: Affected, is_wanted: Callable[[str], object]) -> Iterator[Pair]:
    """Those that only another file has changed, the strict ones first.

    An unchanged file is read only when its turn comes.
    """
    target = change.rules.target
    unread = affected.other_files
    strict = dict.fromkeys(path for path in unread if _may_be_strict(target, path))
    pairs = [pair for pair in affected.pairs if not pair.is_edited]
    pairs += (pair for path in strict for pair in affected.pairs_in(path))
    yield from sorted(pairs, key=lambda pair: not levels.is_strict(target, pair.old.id))
    for path in unread:
        if path not in strict and is_wanted(path):
            yield from affected.pairs_in(path)


def _may_be_strict(target: Snapshot, path: str) -> bool:
    return not all(map(is_ordinary, target.outline.rows_at(path))) or levels.is_strict(target, path)


def _outcomes(change: Change, affected: Affected, pairs: list[Pair]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for at, pair in enumerate(pairs):
        if _spent(affected) > LARGE and at < len(pairs) - 1:
            return outcomes + _on_every_core(change, affected, pairs[at:])
        outcomes.append(affected.comparison.of(pair.old, pair.new))
    return outcomes


def _on_every_core(change: Change, affected: Affected, pairs: list[Pair]) -> list[Outcome]:
    from freezegate import parallel

    sides = (affected.base.sources, affected.head.sources)

    def work(pair: Pair) -> tuple[Outcome, list[dict[str, dict[tuple[str, str], None]]]]:
        outcome = affected.comparison.of(pair.old, pair.new)
        tests = [pair.old.id, *outcome.tests] if outcome.fate else []
        return outcome, [{test: side[test] for test in tests if test in side} for side in sides]

    done = parallel.mapped(work, pairs, change.base.tree.repo.refresh)
    for _, sources in done:
        for side, more in zip(sides, sources, strict=True):
            side.update(more)
    return [outcome for outcome, _ in done]


def _spent(affected: Affected) -> int:
    return affected.base.spent + affected.head.spent


def _is_settled(found: list[Finding] | None) -> bool:
    return bool(found and len(found) >= ENOUGH and any(one.level != WARNING for one in found))


def _finding(change: Change, pair: Pair, outcome: Outcome) -> Finding:
    assert outcome.fate
    old, new, _ = pair
    home = old.path if old.path in change.paths else old.home
    strict = levels.is_strict(change.rules.target, old.id)
    found = levels.finding(change, outcome.fate.kind, old.id, home, outcome.fate.message, strict=strict)
    value = partial(_state, tuple(dict.fromkeys([old.id, *sorted(outcome.tests)])))
    line = new.line if new and new.home == home else 0
    return found._replace(details=outcome.fate.details, line=line, value=value)


def _state(test_ids: tuple[str, ...], snapshot: Snapshot) -> str:
    """The text of the tests and of all that they reach, so that an approval survives other edits and no more."""
    tests = filter(None, map(snapshot.test, test_ids))
    return digest([(test.id, sorted(snapshot.side(language_of(test.path)).sources_of(test))) for test in tests])


def _shared_causes(change: Change, affected: Affected, pair: Pair) -> list[str]:
    """The other files that changed the test, if nothing in its own did."""
    old, new, _ = pair
    is_in_the_change = old.path in change.paths
    if is_in_the_change and not pair.has_the_same_text:
        return []
    after = affected.head.sources_of(new) if new else {}
    files = {path for path, _ in affected.base.sources_of(old).keys() ^ after.keys() if path in change.paths}
    if is_in_the_change:
        return [] if old.path in files else sorted(files)
    return sorted(files or affected.reach.causes[old.path])


def _for_a_file(change: Change, path: str, group: list[Finding]) -> Finding:
    found = max(group, key=lambda one: (one.level != WARNING, not one.is_routine, levels.FATES.index(one.rule)))
    if found.subject != path:
        others = count(len(group) - 1, "other test") + (" or more" if len(group) >= ENOUGH else "")
        whom = f"{found.subject} and {others}" if group[1:] else found.subject
        found = found._replace(message=f"changes {whom}: {found.message}")
    return found._replace(subject=path, path=path, fix=change.undo(path), value=None, line=0)
