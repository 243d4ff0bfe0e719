"""The recipes of a file that someone can start, each followed to its test commands."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress

from freezegate.errors import Invalid
from freezegate.weakening.harness import names
from freezegate.weakening.harness.commands.run import Run
from freezegate.weakening.harness.files import Files, files_read, joined
from freezegate.weakening.harness.recipes.books import Books
from freezegate.weakening.harness.terms import exact
from freezegate.weakening.harness.ways.walk import Walk
from freezegate.weakening.harness.ways.way import Key, Way

UNREAD = "a file that cannot be read"
TEST_COMMAND = r"\b(py\.?test|unittest|tox|nox|runtests|(make|manage\.py|npm) test)\b"  # make test


class Entries:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._books = Books(files)

    def ways(self, kind: str, place: str) -> list[Way]:
        path = joined(place, names.TOOL_FILES[kind][-1]) if kind in names.TOOL_FILES else place
        try:
            if kind in names.TOOL_FILES:
                path = self._books.find(kind, place) or ""
            walk, ways = Walk(self._books), []
            for name, arguments in self._entries(kind, path).items():
                with self._files.noting() as answers:
                    runs = walk.entry(kind, path, arguments)
                ways.append(Way(Key(kind, place, name), path, tuple(dict.fromkeys(runs)), files_read(answers)))
            return ways
        except (Invalid, RecursionError) as error:
            return [self._unread(Key(kind, place, ""), path, str(error))]

    def _entries(self, kind: str, path: str) -> dict[str, list[str]]:
        """The arguments that start each recipe. For a script, they are the whole command."""
        if not path:
            return {}
        if kind not in ("shell", "python"):
            return self._books.get(kind, path).entries
        if "." not in path and "/" not in path and not self._files.text(path).startswith("#!"):
            return {}
        return {"": ["./manage.py", "test"] if posixpath.basename(path) == "manage.py" else [f"./{path}"]}

    def _unread(self, key: Key, path: str, error: str) -> Way:
        """If it may run tests, it must stay as it is."""
        may_run_tests = False
        with suppress(Invalid):
            may_run_tests = bool(re.search(TEST_COMMAND, self._files.text(path)))
        run = Run(UNREAD, (), "", exact(f"another text ({self._files.short_id(path)})"))
        return Way(key, path, (run,) if may_run_tests else (), error=error)
