"""Which new test is a gone one, moved or renamed."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from freezegate.weakening.syntax import called, calls
from freezegate.weakening.version import Version

MOST_COMPARISONS = 2_000  # past this, a test that was renamed and edited at once is looked for only in its own file

Matches = Iterator[tuple[Version, Version]]


def matches(gone: list[Version], fresh: list[Version]) -> dict[Version, Version]:
    """One to one, by the surest sign first."""
    found: dict[Version, Version] = {}
    taken: set[Version] = set()
    for sign in (_same_name_and_text, _same_body, _same_name, _alike):
        gone, fresh = [old for old in gone if old not in found], [new for new in fresh if new not in taken]
        for old, new in sign(gone, fresh) if gone and fresh else ():
            if old not in found and new not in taken:
                found[old] = new
                taken.add(new)
    return found


def _same_name_and_text(gone: list[Version], fresh: list[Version]) -> Matches:
    return _same(lambda test: test.function.text, gone, fresh)


def _same_body(gone: list[Version], fresh: list[Version]) -> Matches:
    """Only a new test that calls all that some gone one calls is worth parsing."""
    needs = {frozenset(map(called, calls(*old.function.node.body))) - {""} for old in gone}
    return _same(lambda test: test.function.body, gone, [new for new in fresh if any(map(new.words.issuperset, needs))])


def _same_name(gone: list[Version], fresh: list[Version]) -> Matches:
    return _same(lambda test: test.function.name, gone, fresh)


def _same(key: Callable[[Version], str], gone: list[Version], fresh: list[Version]) -> Matches:
    waiting: dict[str, list[Version]] = {}
    for new in reversed(fresh):
        waiting.setdefault(key(new), []).append(new)
    return ((old, same.pop()) for old in gone if (same := waiting.get(key(old))))


def _alike(gone: list[Version], fresh: list[Version]) -> Matches:
    everywhere = len(gone) * len(fresh) <= MOST_COMPARISONS
    nearby: dict[str, list[Version]] = {}
    for new in fresh:
        nearby.setdefault("" if everywhere else new.module.path, []).append(new)
    candidates = ((old, new) for old in gone for new in nearby.get("" if everywhere else old.module.path, [])[:200])
    scores = {pair: score for pair in candidates if (score := _likeness(*pair))}
    return iter(sorted(scores, key=lambda pair: -scores[pair]))


def _likeness(old: Version, new: Version) -> float:
    """0 unless half of the assertions are left, or half of the code, or some code and half of the name's words."""
    if len(old.words & new.words) < len(old.words) / 3:
        return 0
    name = _overlap(set(old.function.name.split("_")[1:]), set(new.function.name.split("_")[1:]))
    code = _overlap(old.function.statements, new.function.statements)
    kept = (old.claims & new.claims).total() / max(1, old.claims.total())
    return name + code + kept if kept >= 0.5 or code >= 0.5 or (code and name >= 0.5) else 0


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / max(1, len(ours), len(theirs))
