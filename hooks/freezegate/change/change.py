"""What a check receives."""

from __future__ import annotations

import time
from collections.abc import Collection
from functools import cached_property

from freezegate.change.snapshot import Snapshot
from freezegate.formats import policy
from freezegate.formats.codeowners import Requirement
from freezegate.hints import TYPE_CHECKING
from freezegate.languages import language_of
from freezegate.ledger import outline
from freezegate.ledger.outline import Row
from freezegate.text import digest, quote

if TYPE_CHECKING:
    from freezegate.change.suite import Suite


class Rules:
    """What the target branch says. The patch has no say in it."""

    def __init__(self, target: Snapshot, default: Snapshot) -> None:
        """A target that was cut before adoption takes the default branch's policy."""
        self.target = target
        self.policy = (target if target.has_policy else default).policy
        self.trusted = (default if default.has_policy else target).policy  # for reviewers and guarded branches
        self.codeowners = target.codeowners(self.policy.codeowners)

    def requirements(self, path: str) -> list[Requirement]:
        """The owners who must approve a change to the path."""
        found = [one for one in self.codeowners.requirements(path) if one.approvals]
        if self.policy.protected_owners is None:
            return found
        chosen = {owner.lower() for owner in self.policy.protected_owners}
        narrowed = (one._replace(owners=tuple(o for o in one.owners if o.lower() in chosen)) for one in found)
        return [one for one in narrowed if one.owners]


class Change:
    """The net difference between two trees, and the rules to judge it by."""

    def __init__(self, base: Snapshot, head: Snapshot, rules: Rules, origin: str, *, adopting: bool = False) -> None:
        self.base = base
        self.head = head
        self.rules = rules
        self.origin = origin  # how a command can name the base
        self.whole = False  # also check what did not change
        self.unstaged: Collection[str] = ()  # the paths that come from the working directory, not from the index
        self.untracked: Collection[str] = ()  # those of them that the index lacks
        self.adopting = adopting  # the head introduces the policy
        self.now = time.time()
        self.paths = dict.fromkeys(base.tree.changed_paths(head.tree))

    @property
    def policy_changed(self) -> bool:
        """Whether the patch brings a policy of its own that can be read."""
        return policy.PATH in self.paths and self.head.has_policy and not self.head.policy_error

    @property
    def removes_freezegate(self) -> bool:
        """Whether the policy goes, and leaves no ledger behind."""
        return self.base.has_policy and not self.head.has_policy and not self.head.has_ledger

    @property
    def ledger_file_changed(self) -> bool:
        """Whether the ledger's own file did, which alone has tokens."""
        return self.base.ledger_path != self.head.ledger_path or self.head.ledger_path in self.paths

    @cached_property
    def ledger_changed(self) -> bool:
        folder = self.head.rows_folder + "/"
        return self.ledger_file_changed or any(path.startswith(folder) for path in self.paths)

    @cached_property
    def edited_rows(self) -> tuple[dict[str, Row], dict[str, Row]]:
        """The rows that differ, as they were and as they are. Both ledgers must be readable."""
        base, head = self.base, self.head
        if base.ledger_path != head.ledger_path:
            return base.rows, head.rows
        removed, added, _ = head.rows_against(base, self.paths)
        edited = outline.named_rows(removed + added)
        before, after = ({name: row for name in edited if (row := side.outline.row(name))} for side in (base, head))
        return before, after

    @property
    def baseline_changed(self) -> bool:
        return self.base.baseline_path != self.head.baseline_path or self.head.baseline_path in self.paths

    @cached_property
    def ledger_files(self) -> set[str]:
        """The ledger, the baseline, and the changed files of rows."""
        sides = (self.base, self.head)
        changed = {path for side in sides for path in filter(side.is_ledger_file, self.paths)}
        return changed | {path for side in sides for path in (side.ledger_path, side.baseline_path)}

    @property
    def bookkeeping_only(self) -> bool:
        """Whether it changes the ledger, the baseline or the policy, and nothing else."""
        return bool(self.paths) and self.paths.keys() <= {policy.PATH, *self.ledger_files}

    @cached_property
    def test_files(self) -> list[str]:
        """The changed files that hold tests on the target, or will once this lands."""
        sides = (self.rules.target.layout, self.head.layout)
        paths = filter(self.may_alter_tests, self.paths)
        return [path for path in paths if any(side.holds_tests(path) for side in sides)]

    def may_alter_tests(self, path: str) -> bool:
        """False where a file holds both tests and product, and only the product changed."""
        return self._mixed.get(path, True)

    @cached_property
    def _mixed(self) -> dict[str, bool]:
        """For each changed file that could be both the tests' and the product's, whether the tests' part changed."""
        before = {path: self.base.layout.for_tests(path) for path in self.paths}
        return {path: part != self.head.layout.for_tests(path) for path, part in before.items() if part is not None}

    @cached_property
    def test_side(self) -> list[str]:
        """The changed files that are not the product's, before or after."""
        sides = (self.base.layout, self.head.layout)
        return [path for path in self.paths if any(side.is_test_side(path) for side in sides)]

    @cached_property
    def test_code(self) -> dict[str, list[str]]:
        """For each language, the changed files that hold tests or serve them."""
        found: dict[str, list[str]] = {}
        for path in sorted({*self.test_side, *self.test_files, *filter(self._mixed.get, self._mixed)}):
            if language := language_of(path):
                found.setdefault(language, []).append(path)
        return found

    @cached_property
    def suite(self) -> Suite:
        from freezegate.change.suite import discover

        return discover(self.head)

    @cached_property
    def fingerprint(self) -> str:
        return digest([(path, self.base.state(path), self.head.state(path)) for path in self.paths])

    def verb(self, path: str) -> str:
        return "added" if not self.base.tree.entry(path) else "changed" if self.head.tree.entry(path) else "removed"

    def undo(self, path: str) -> str:
        """The command that puts a file back."""
        word = quote(":(literal)" + path if path.startswith(":") or set(path) & set("*?[\\") else path)
        if self.base.tree.entry(path):
            return f"git checkout {quote(self.origin)} -- {word}"
        return f"git clean -fx -- {word}" if path in self.untracked else f"git rm -f -- {word}"
