"""One tree as freezegate reads it: policy, ledger, owners and tests, each parsed on first use.

The imports are inside the methods, so that a change pays only for the files that it touches.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.formats import codeowners, policy
from freezegate.formats.policy import Policy
from freezegate.git.repo import Repo
from freezegate.git.tree import Tree
from freezegate.languages.python.settings import CONFIG_FILES, Settings
from freezegate.ledger import baseline, names, outline
from freezegate.ledger.outline import Outline, Row

if TYPE_CHECKING:
    from freezegate.languages.python.module import Module, Test

T = TypeVar("T")


class Snapshot:
    def __init__(self, tree: Tree, target: Snapshot | None = None) -> None:
        """`target` says where the ledger is when this tree's own policy cannot."""
        self.tree = tree
        self._target = target
        self._modules: dict[str, Module | None] = {}

    def state(self, path: str) -> str:
        """A path's value as the subject of a finding."""
        return " ".join(self.tree.entry(path) or ("absent",))

    def _parsed(self, path: str, limit: int, parse: Callable[[bytes], T], variant: str = "") -> T:
        key = f"{path} {self.state(path)} {variant}"
        return self.tree.repo.cache.get(key, lambda: parse(self.tree.read(path, limit) or b""))

    @cached_property
    def policy(self) -> Policy:
        def parse(data: bytes) -> dict[str, Any]:
            from freezegate.formats import policy_schema

            return policy_schema.parse(data)

        return Policy(self._parsed(policy.PATH, limits.POLICY, parse) if self.has_policy else None)

    @property
    def has_policy(self) -> bool:
        return self.tree.entry(policy.PATH) is not None

    @cached_property
    def policy_error(self) -> str:
        try:
            _ = self.policy
        except Invalid as error:
            return str(error)
        return ""

    @cached_property
    def ledger_path(self) -> str:
        if self.has_policy and not self.policy_error:
            return self.policy.ledger
        places = (self._target.ledger_path, *policy.LEDGERS) if self._target else policy.LEDGERS
        return next((path for path in places if self.tree.entry(path)), places[0])

    @property
    def has_ledger(self) -> bool:
        return self.tree.entry(self.ledger_path) is not None

    @cached_property
    def ledger(self) -> dict[str, Any]:
        """The whole document. Raises Invalid if it is not a ledger at all."""
        from freezegate.ledger import document

        data = self.tree.read(self.ledger_path, limits.LEDGER)
        return document.empty() if data is None else document.load(data, self.ledger_path)

    @cached_property
    def rows(self) -> dict[str, Row]:
        return outline.named_rows(self.ledger)

    @cached_property
    def tokens(self) -> dict[str, Row]:
        from freezegate.ledger import tokens

        return {tokens.key(token): token for token in self.ledger.get("tokens", []) if isinstance(token, dict)}

    @cached_property
    def outline(self) -> Outline:
        """Never raises: a ledger that cannot be read has no rows, and one problem under its own path."""

        def arrange() -> dict[str, Any]:
            from freezegate.ledger import document, schema

            try:
                return outline.arrange(self.ledger, list(schema.problems(self.ledger)))
            except Invalid as error:
                return outline.arrange(document.empty(), [("", str(error))])

        return Outline(self.tree.repo.cache.get(f"{self.ledger_path} {self.state(self.ledger_path)}", arrange))

    @property
    def ledger_error(self) -> str:
        """Why the ledger cannot be read at all."""
        return dict(self.outline.problems).get("", "")

    @property
    def baseline_path(self) -> str:
        return baseline.path_beside(self.ledger_path)

    @cached_property
    def baseline(self) -> set[str]:
        return baseline.parse(self.tree.read(self.baseline_path, limits.BASELINE) or b"", self.baseline_path)

    def is_listed(self, node_id: str) -> bool:
        """Whether the test has a row or a baseline line."""
        return bool(self.outline.rows_for(node_id)) or baseline.line_for(node_id) in self.baseline

    def codeowners(self, dialect: str) -> codeowners.CodeOwners:
        path = next((path for path in codeowners.LOCATIONS[dialect] if self.tree.entry(path)), None)
        if path is None:
            return codeowners.NOBODY

        def parse(data: bytes) -> codeowners.Table:
            from freezegate.formats import codeowners_syntax

            return codeowners_syntax.parse(data, path, dialect)

        return codeowners.CodeOwners(self._parsed(path, limits.CODEOWNERS, parse, dialect), path)

    def settings_in(self, folder: str) -> Settings | None:
        """The pytest settings that a folder (empty, or ending in a slash) holds. Raises Invalid."""
        for path in (folder + name for name in CONFIG_FILES if self.tree.entry(folder + name)):

            def parse(data: bytes, path: str = path) -> list[dict[str, list[str]] | None]:
                from freezegate.languages.python import config_files

                return [config_files.parse(data, path)]

            if (options := self._parsed(path, limits.CONFIG, parse)[0]) is not None:
                return Settings(path, options)
        return None

    @cached_property
    def settings(self) -> Settings:
        """pytest runs nothing under settings that it cannot read, so the defaults stand in for those."""
        try:
            found = self.settings_in("") or Settings("", {})
        except Invalid:
            return Settings("", {})
        globs = any(set(root) & set("*?[") for root in found.roots)
        if not globs and not any(self.tree.has_folder(root) or self.tree.entry(root) for root in found.roots):
            found.roots = []  # pytest then starts from the top
        return found

    def module(self, path: str) -> Module | None:
        """A Python file; None if it is absent. Raises Invalid."""
        if path not in self._modules:
            from freezegate.languages.python.module import Module
            from freezegate.languages.python.source import Source

            data = self.tree.read(path, limits.SOURCE)
            self._modules[path] = None if data is None else Module(Source(data, path), self.settings)
        return self._modules[path]

    def readable_module(self, path: str) -> Module | None:
        """None if the file is absent or cannot be parsed."""
        try:
            return self.module(path) if path.endswith(".py") else None
        except Invalid:
            return None

    def tests_in(self, path: str) -> dict[str, Test]:
        module = self.readable_module(path)
        return module.tests if module else {}

    def test(self, node_id: str) -> Test | None:
        return self.tests_in(names.file_of(node_id)).get(names.without_parameters(node_id))

    def forget(self, path: str) -> None:
        """Free a parsed file, so that memory follows the largest file and not their number."""
        self._modules.pop(path, None)

    def locked_content(self, item: str) -> bytes | None:
        """What a lock covers: a file's bytes, or the meaning of a test's code. Raises Invalid."""
        if "::" not in item:
            return self.tree.read(item)
        module = self.module(names.file_of(item))
        test = module and module.tests.get(names.without_parameters(item))
        return test.function.code.encode() if test else None


def snapshot_at(repo: Repo, commit: str | None) -> Snapshot:
    return Snapshot(Tree.of(repo, commit))
