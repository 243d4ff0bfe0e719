"""Running the rules about a test's own file."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, WARNING, Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.python.meaning import meaning
from freezegate.text import digest
from freezegate.weakening import cases, gone, gutted, loosened, muted, mutes, properties, tolerances
from freezegate.weakening.pairs import Pair, Pairing
from freezegate.weakening.version import Version

Rule = Callable[[Pair], "str | None"]
FOR_GONE_TESTS = {
    gone.never_ran: WARNING,
    gone.uncollected: APPROVAL,
    gone.retired: WARNING,
    gone.rewritten: WARNING,
    gone.removed: APPROVAL,
}
# These can be broken from elsewhere in the file, so they meet every test of a changed file.
FOR_EVERY_TEST: dict[Rule, str] = {muted.skipped: APPROVAL, muted.rerun: APPROVAL, muted.deselected: APPROVAL}
FOR_TOUCHED_TESTS: dict[Rule, str] = FOR_EVERY_TEST | {
    properties.property_edited: APPROVAL,
    properties.examples_lowered: APPROVAL,
    muted.early_return: APPROVAL,
    gutted.emptied: APPROVAL,
    cases.cases_removed: APPROVAL,
    gutted.assertion_removed: APPROVAL,
    gutted.assertion_guarded: APPROVAL,
    tolerances.tolerance_widened: APPROVAL,
    loosened.assertion_loosened: APPROVAL,
    gutted.subject_replaced: APPROVAL,
    gutted.expectation_edited: WARNING,
}


def findings(change: Change) -> Iterator[Finding]:
    """At most one for each test: the first rule that it breaks."""
    pairing = Pairing(change)
    for path, why in pairing.unreadable.items():
        yield Finding("unreadable-test-file", APPROVAL, path, why, change.undo(path), path)
    for test in pairing.gone:
        for question, level in FOR_GONE_TESTS.items():
            if message := question(test, pairing):
                level = APPROVAL if pairing.is_property(test) else level
                yield _finding(change, question.__name__, level, message, test, test)
                break
    for pair in pairing.pairs:
        for rule, level in (FOR_TOUCHED_TESTS if pair.is_touched else FOR_EVERY_TEST).items():
            if message := rule(pair):
                yield _finding(change, rule.__name__, level, message, pair.old, pair.new)
                break
        pair.forget()


def _finding(change: Change, rule: str, level: str, message: str, old: Version, new: Version) -> Finding:
    value = partial(_state, tuple(dict.fromkeys((old.id, new.id)))) if level == APPROVAL else None
    line = new.function.stub.lineno if new is not old else 0
    undo = change.undo(old.module.path)
    return Finding(rule.replace("_", "-"), level, old.id, message, undo, new.module.path, value, line)


def _state(test_ids: tuple[str, ...], snapshot: Snapshot) -> str:
    """All that the rules can see of a test, so that an approval survives edits to its neighbours and no others."""
    seen: list[object] = []
    try:
        for test in (Version(found, snapshot) for found in map(snapshot.test, test_ids) if found):
            seen += [test.id, properties.code_of(test), meaning(mutes.marks(test))]
            seen += [(meaning(mute.node), sorted(mute.when)) for mute in mutes.mutes(test)]
    except Invalid as error:
        return str(error)
    return digest(seen)
