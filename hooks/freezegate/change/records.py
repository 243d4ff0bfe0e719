"""freezegate's own files in one tree: the policy, the ledger, the baseline and the owners, each parsed on first use.

The parsers are imported inside the methods, since the cache usually spares a hook all of them.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property, partial

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.formats import codeowners, policy
from freezegate.formats.policy import Policy
from freezegate.git.tree import Tree, WorkTree
from freezegate.hints import Any
from freezegate.ledger import baseline, names, outline
from freezegate.ledger.outline import Outline, Plain, Row
from freezegate.text import digest


class Records:
    def __init__(self, tree: Tree, target: Records | None = None) -> None:
        """`target` says where the ledger is when this tree's own policy cannot, and has most of its rows."""
        self.tree = tree
        self._target = target
        self._rows_by_file: dict[str, dict[str, Row]] = {}

    def state(self, path: str) -> str:
        """A path's value as the subject of a finding. The ledger's takes in its files of rows."""
        if path == self.ledger_path and (files := self.tree.files_in(self.rows_folder)):
            return f"{self.tree.state(path)} {digest([(name, *entry) for name, entry in files.items()])}"
        return self.tree.state(path)

    @cached_property
    def policy(self) -> Policy:
        def parse(data: bytes) -> dict[str, Any]:
            from freezegate.formats import policy_schema

            return policy_schema.parse(data)

        if not self.has_policy:
            return Policy(None)
        return Policy(self.tree.parsed(policy.PATH, limits.POLICY, parse), partial(self.tree.derived, policy.PATH))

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

    def codeowners(self, dialect: str) -> codeowners.CodeOwners:
        path = next((path for path in codeowners.LOCATIONS[dialect] if self.tree.entry(path)), None)
        if path is None:
            return codeowners.NOBODY

        def parse(data: bytes) -> codeowners.Table:
            from freezegate.formats import codeowners_syntax

            return codeowners_syntax.parse(data, path, dialect)

        table = self.tree.parsed(path, limits.CODEOWNERS, parse, dialect)
        return codeowners.CodeOwners(table, path, lambda what, make: self.tree.derived(path, what + dialect, make))

    @cached_property
    def ledger_path(self) -> str:
        if self.has_policy and not self.policy_error:
            return self.policy.ledger
        places = (self._target.ledger_path, *policy.LEDGERS) if self._target else policy.LEDGERS
        return next((path for path in places if self.tree.entry(path)), places[0])

    @property
    def rows_folder(self) -> str:
        return self.ledger_path.removesuffix(".json") + ".rows"

    @property
    def baseline_path(self) -> str:
        return baseline.path_beside(self.ledger_path)

    @property
    def has_ledger(self) -> bool:
        return self.tree.entry(self.ledger_path) is not None

    def is_ledger_file(self, path: str) -> bool:
        """The ledger, the baseline, or one in the folder of rows."""
        return self.holds_rows(path) or path in (self.baseline_path, f"{self.rows_folder}/.gitattributes")

    def holds_rows(self, path: str) -> bool:
        return path == self.ledger_path or (path.endswith(".json") and path.rpartition("/")[0] == self.rows_folder)

    @cached_property
    def baseline(self) -> set[str]:
        return baseline.parse(self.tree.read(self.baseline_path, limits.BASELINE) or b"", self.baseline_path)

    @cached_property
    def ledger(self) -> dict[str, Any]:
        """The ledger's own file. Raises Invalid if it is not a ledger at all."""
        from freezegate.ledger import document

        data = self.tree.read(self.ledger_path, limits.LEDGER)
        return document.empty() if data is None else document.load(data, self.ledger_path)

    @cached_property
    def tokens(self) -> dict[str, Row]:
        from freezegate.ledger import tokens

        return {tokens.key(token): token for token in self.ledger.get("tokens", []) if isinstance(token, dict)}

    def _rows_in(self, paths: list[str]) -> tuple[list[Any], int]:
        """What these of the ledger's files list, and the size of those in the folder of rows. Raises Invalid."""
        from freezegate.ledger import row_files

        rows = list(self.ledger["tests"]) if self.ledger_path in paths else []
        contents = row_files.read(self.tree, [path for path in paths if path != self.ledger_path])
        for path, data in contents.items():
            rows += row_files.parse(data, path)
        return rows, sum(map(len, contents.values()))

    def rows_against(self, earlier: Records, changed: Iterable[str]) -> tuple[list[Any], list[Any], int]:
        """The rows that these changed files have lost and gained, and how many bytes they grew by. Raises Invalid."""
        paths = list(filter(self.holds_rows, changed))
        (old, old_size), (new, new_size) = earlier._rows_in(paths), self._rows_in(paths)
        return *outline.difference(old, new), new_size - old_size

    def rows_of_file(self, path: str) -> dict[str, Row]:
        if path not in self._rows_by_file:
            self._rows_by_file[path] = outline.named_rows(self._rows_in([path])[0])
        return self._rows_by_file[path]

    def file_of_row(self, name: str) -> str:
        """The other files are read only if it is in neither of the usual two."""
        from freezegate.ledger import row_files

        for path in (row_files.path_for(names.file_of(name), self.rows_folder), self.ledger_path):
            if name in self.rows_of_file(path):
                return path
        return self._files_of_rows.get(name, self.ledger_path)

    # These read every file of rows, so a check uses `outline` where it can.

    @cached_property
    def row_files(self) -> dict[str, list[Any]]:
        from freezegate.ledger import row_files

        return {path: row_files.parse(data, path) for path, data in self._row_contents.items()}

    @cached_property
    def whole_ledger(self) -> dict[str, Any]:
        filed = [row for rows in self.row_files.values() for row in rows]
        return self.ledger | {"tests": self.ledger["tests"] + filed}

    @cached_property
    def rows(self) -> dict[str, Row]:
        return outline.named_rows(self.whole_ledger["tests"])

    @cached_property
    def _files_of_rows(self) -> dict[str, str]:
        return {name: path for path, rows in self.row_files.items() for name in outline.named_rows(rows)}

    @cached_property
    def _row_contents(self) -> dict[str, bytes]:
        from freezegate.ledger import row_files

        return row_files.read(self.tree, list(filter(self.holds_rows, self.tree.files_in(self.rows_folder))))

    @cached_property
    def outline(self) -> Outline:
        """Never raises: a ledger that cannot be read has no rows, and one problem under its own path."""
        key = f"{self.ledger_path} {self.tree.state(self.ledger_path)} {self.tree.cache_key(self.rows_folder)}"
        return Outline(self.tree.repo.cache.get(key, lambda: self._outline_from_the_target() or self._outline_anew()))

    @property
    def ledger_error(self) -> str:
        """Why the ledger cannot be read at all."""
        return dict(self.outline.problems).get("", "")

    def _outline_anew(self) -> Plain:
        from freezegate.ledger import schema

        try:
            problems = list(schema.problems(self.whole_ledger))
        except Invalid as error:
            return outline.arrange([], [("", str(error))], 0)
        return outline.arrange(self.rows.values(), problems, sum(map(len, self._row_contents.values())))

    def _outline_from_the_target(self) -> Plain | None:
        """At the cost of the rows that differ. None unless both ledgers are valid."""
        from freezegate.ledger import schema

        target = self._target
        if not target or isinstance(self.tree, WorkTree):  # which cannot tell what has changed
            return None
        if target.ledger_path != self.ledger_path or target.outline.problems:
            return None
        paths = target.tree.changed_paths(self.tree)
        try:
            removed, added, growth = self.rows_against(target, paths)
        except Invalid:
            return None
        edited = (self.ledger if self.ledger_path in paths else {}) | {"tests": added}
        size = target.outline.size + growth
        if any(schema.problems(edited)) or size > limits.LEDGER:
            return None
        return target.outline.with_rows(removed, added, size)
