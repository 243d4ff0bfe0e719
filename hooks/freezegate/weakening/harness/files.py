"""The harness files of one tree, as text and as tables."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from freezegate import limits
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.formats import policy
from freezegate.hints import TYPE_CHECKING, Any
from freezegate.languages.python import config_files

if TYPE_CHECKING:
    import ast

TOP = "/top"  # stands for the working copy's absolute path
QUESTIONS: dict[str, Callable[[Snapshot, str], object]] = {
    "state": lambda side, path: side.tree.state(path),
    "is a file": lambda side, path: side.tree.entry(path) is not None,
    "is a folder": lambda side, path: side.tree.has_folder(path),
    "is on the test side": lambda side, path: side.layout.is_test_side(path),
    "holds tests": lambda side, path: side.layout.holds_tests(path),
}
Answers = dict[tuple[str, str], object]  # by question and path


def files_read(answers: Answers) -> tuple[str, ...]:
    return tuple(path for question, path in answers if question == "state")


@lru_cache(maxsize=4096)
def joined(folder: str, path: str) -> str:
    """A path as written in a folder, from the top of the tree. The top itself is empty."""
    return posixpath.normpath(posixpath.join(TOP, folder, path)).removeprefix(TOP).removeprefix("/")


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def table(value: Any, *keys: Any) -> dict[Any, Any]:
    """The table under these keys; empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def syntax(path: str, text: str) -> ast.Module:
    import ast

    try:
        return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Invalid(f"{path}: not valid Python ({error}); correct it") from None


class Files:
    """Each question about the tree is noted with its answer. What was read holds in any tree that answers alike."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._tree = snapshot.tree
        self._known: Answers = {}
        self._noted: Answers = {}
        self._texts: dict[str, str] = {}

    @contextmanager
    def noting(self) -> Iterator[Answers]:
        """Gives the answers that the block rests on. A block around it rests on them too."""
        outer, self._noted = self._noted, {}
        try:
            yield self._noted
        finally:
            outer.update(self._noted)
            self._noted = outer

    def note(self, answers: Answers) -> None:
        """For something that was read earlier and is used again."""
        self._noted.update(answers)

    def agrees(self, answers: Answers) -> bool:
        return all(self._ask(*question) == answer for question, answer in answers.items())

    def _ask(self, question: str, path: str) -> object:
        if (question, path) not in self._known:
            self._known[question, path] = QUESTIONS[question](self.snapshot, path)
        answer = self._noted[question, path] = self._known[question, path]
        return answer

    def state(self, path: str) -> str:
        return str(self._ask("state", path))

    def short_id(self, path: str) -> str:
        """For a term that must change whenever the file does. Empty if it is absent."""
        return self.state(path).partition(" ")[2][:8]

    def is_file(self, path: str) -> bool:
        return bool(self._ask("is a file", path))

    def has(self, path: str) -> bool:
        """A file or a folder."""
        return not path or self.is_file(path) or bool(self._ask("is a folder", path))

    def is_test_side(self, path: str) -> bool:
        return bool(self._ask("is on the test side", path))

    def holds_tests(self, path: str) -> bool:
        return bool(self._ask("holds tests", path))

    def guarded_branches(self) -> list[str]:
        """Those that the policy names."""
        self.state(policy.PATH)
        return [] if self.snapshot.policy_error else self.snapshot.policy.named_branches()

    def text(self, path: str) -> str:
        """Empty if the file is absent. Raises Invalid, as do the methods below."""
        self.state(path)
        if path not in self._texts:
            data = self._tree.read(path, limits.CONFIG) or b""
            self._texts[path] = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        return self._texts[path]

    def may_name(self, path: str, word: str) -> bool:
        """A quick no, without parsing. TOML can spell a key in escapes."""
        text = self.text(path)
        return word in text or (path.endswith(".toml") and any(escape in text for escape in ("\\u", "\\U", "\\x")))

    def pytest_settings(self, path: str, major: int) -> dict[str, list[str]] | None:
        """None if that version of pytest finds none in the file."""
        if not self.is_file(path) or not (self.may_name(path, "pytest") or "pytest" in path):
            return None
        return self.snapshot.layout.options_in(path, major)

    def toml(self, path: str) -> dict[str, Any]:
        try:
            return config_files.toml(self.text(path))
        except (ValueError, RecursionError) as error:
            raise Invalid(f"{path}: not valid TOML ({error}); correct it") from None

    def json(self, path: str) -> dict[str, Any]:
        import json

        try:
            return table(json.loads(self.text(path)))
        except (ValueError, RecursionError) as error:
            raise Invalid(f"{path}: not valid JSON ({error}); correct it") from None

    def yaml(self, path: str, text: str | None = None) -> dict[Any, Any]:
        from freezegate.formats import yaml_text

        return table(yaml_text.load(self.text(path) if text is None else text, path))

    def ini(self, path: str, text: str | None = None) -> dict[str, dict[str, str]]:
        import configparser

        parser = configparser.RawConfigParser(strict=False)
        try:
            parser.read_string(self.text(path) if text is None else text, path)
        except configparser.Error as error:
            raise Invalid(f"{path}: cannot be read ({' '.join(str(error).split())}); correct it") from None
        return {name: dict(parser.items(name)) for name in parser.sections()}
