"""The rows whose tests need not run here, because the tests say so themselves.

A test with a platform skip or a deselected marker gets its row with no reviewer, so that row must not stop later
patches. It must run after all if the patch changes what its condition reads.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Sequence
from functools import cache, cached_property

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.moves import moved
from freezegate.change.snapshot import Snapshot
from freezegate.change.suite import discover
from freezegate.errors import Invalid
from freezegate.gate import conditions
from freezegate.gate.conditions import Condition
from freezegate.languages import language_of
from freezegate.languages.python.collect import Test
from freezegate.languages.python.dependencies import code_behind
from freezegate.ledger import names
from freezegate.ledger.outline import Row, locked_items

RAISES_A_SKIP = re.compile(r"SkipTest|\bskipTest\b|pytest\.(?:importorskip|skip|xfail)|from _?pytest\S* import")
# it.skip  t.Skip  test.todo  xit  @Disabled  @EnabledOnOs  #[ignore]  assumeTrue
SKIPS_IN_ANY_LANGUAGE = re.compile(
    r"(?i)skip|\.todo\b|\bx(?:it|test|describe)\b|[@\[](?:disabled|enabled|ignore)|\bassum[ep]"
)

Reader = Callable[[Snapshot, Test], Condition | None]


class OptionalTests:
    def __init__(
        self,
        here: Snapshot,
        base: Snapshot | None,
        change: Change | None = None,
        settled: Container[str] = (),
        approved: Sequence[Finding] = (),
    ) -> None:
        """With no `change`, the product is taken to be as it was. `settled` are rows that the base's report judges."""
        self._here, self._base, self._change, self._settled = here, base, change, settled
        self._reviewed = {one.subject for one in approved if one.check == "weakened-tests"}
        self._answer = cache(self._is_optional)

    def may_skip(self, row: Row) -> bool:
        name = row["name"]
        return row.get("lane") != "freeze" and (name in self._settled or self._answer(name, conditions.to_skip))

    def may_be_left_out(self, row: Row) -> bool:
        return row.get("lane") != "freeze" and self._answer(row["name"], conditions.to_be_left_out)

    def _is_optional(self, name: str, read: Reader) -> bool:
        test, row = self._test_called(name), self._here.rows[name]
        try:
            if not test and self._here.test(name):
                return self._has_a_condition(name)
            if not test:
                return read is conditions.to_skip and self._own_file_skips(row) and not self._product_skips_more
            condition = read(self._here, test)
            if condition is None:
                return False
            if self._gains_its_condition(test, read):  # a property must leave its lane first
                return row.get("lane") == "fixture" and any(one == test.id or "::" not in one for one in self._reviewed)
            return self._is_new(name) or not (self._product_skips_more or self._is_affected(test, condition))
        except (Invalid, RecursionError):
            return False

    def _has_a_condition(self, test_id: str) -> bool:
        """For a test of another language. `weakened-tests` has seen to it that the condition is not new."""
        test = self._here.test(test_id)
        assert test
        runs = self._here.side(language_of(test.path)).runs(test)
        return any(step.mutes for run in runs for step in run.steps) or not any(run.steps for run in runs)

    def _gains_its_condition(self, test: Test, read: Reader) -> bool:
        """A new marker is free at the doors, which cannot know that a plugin or a gate command acts on it."""
        base, head = self._base, self._change.head if self._change else self._here
        if not base:
            return False
        old_id = moved(base, head, base.rows.keys() - head.rows.keys(), [test.id]).get(test.id, test.id)
        before, after = base.python_test(old_id), head.python_test(test.id)
        if not before or not after or not base.outline.rows_for(old_id):
            return False
        return read(head, after) is not None and read(base, before) is None

    def _is_new(self, name: str) -> bool:
        """If a row has gone, this one may be that one under another name."""
        change = self._change
        return bool(change and name not in change.base.rows and change.base.rows.keys() <= change.head.rows.keys())

    def _is_affected(self, test: Test, condition: Condition) -> bool:
        if not self._change:
            return False
        sides = (self._change.base, self._change.head)
        before, after = (code_behind(side.python, test.module.path, condition) for side in sides)
        return before != after

    @cached_property
    def _product_skips_more(self) -> bool:
        """Any test can be skipped by an exception from the code that it calls."""
        if not self._change:
            return False
        base, head = self._change.base, self._change.head
        code = (path for path in self._change.paths if path.endswith(".py") and not head.layout.is_test_side(path))
        return any(_times(RAISES_A_SKIP, head, path) > _times(RAISES_A_SKIP, base, path) for path in code)

    def _own_file_skips(self, row: Row) -> bool:
        """For a test that is not read. Its lock keeps its file as it is, and doctests have a rule of their own."""
        layout = self._here.layout
        own = [path for path in locked_items(row) if layout.holds_tests(path) or layout.looks_like_tests(path)]
        if names.is_doctests(row["name"]):
            own.append(names.file_of(row["name"]))
        return any(_times(SKIPS_IN_ANY_LANGUAGE, self._here, path) for path in own)

    def _test_called(self, name: str) -> Test | None:
        plain = names.without_parameters(name)
        return self._here.python_test(plain if names.is_python(plain) else self._ids.get(plain, ""))

    @cached_property
    def _ids(self) -> dict[str, str]:
        return {name: test_id for test_id in discover(self._here).ids for name in names.spellings(test_id)}


def _times(pattern: re.Pattern[str], side: Snapshot, path: str) -> int:
    return len(pattern.findall((side.tree.read(path, limits.SOURCE) or b"").decode(errors="replace")))
