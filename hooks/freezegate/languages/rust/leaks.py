"""The state that Rust's tests share, since `cargo test` runs those of a crate in one process."""

from __future__ import annotations

import re
from collections.abc import Container
from contextlib import suppress

from freezegate.errors import Invalid
from freezegate.languages.rust.crates import Module
from freezegate.languages.rust.reader import Reader
from freezegate.languages.syntax.leaks import Leaks
from freezegate.languages.syntax.reader import Test
from freezegate.languages.syntax.sharing import Patch
from freezegate.languages.syntax.tidy import tidied
from freezegate.text import words


class RustLeaks(Leaks):
    SUSPECT = r"""(?x)
        set_var|set_current_dir
      | \b[A-Z][A-Z_\d]+ (\s*\.\s*(store|set|swap|lock|write|get_or_init)\( | [\w.]*\s*[-+*|]?=[^=>])  # RATE.store(1)
      | (?<![.\w])(set|enable|disable|configure|init|use)(_\w+)?\("""
    VARIABLE = r"\bstatic +(?:mut +|ref +)?(\w+)\s*:(?!\s*(?:Ref)?Cell\b)"  # a cell is one thread's, and so one test's
    PATCHES = {  # noqa: RUF012
        **dict.fromkeys(("std.env.set_var", "std.env.remove_var"), Patch("the environment's {}")),
        "std.env.set_current_dir": Patch("the working directory"),
    }
    LEAD_ON = ("lock", "write", "unwrap", "expect", "unwrap_or_else", "get_or_init", "get_mut", "borrow_mut")

    @property
    def _reader(self) -> Reader:
        assert isinstance(self.side.reader, Reader)
        return self.side.reader

    def helper_files(self, path: str) -> list[str]:
        """Those that it brings in, or that bring it in, and that are all for tests."""
        home = self._reader.crates.home(path)
        near = [*self._reader.crates.below(home), *home.outwards()]
        return sorted({one.path for one in near if one.is_for_tests} - {path})

    def is_the_products(self, name: str) -> bool:
        return not name.startswith(("std.", "core."))

    def is_in_a_variable(self, name: str) -> bool:
        """A `static`. What is done to a `const` is done to a copy."""
        return any(word in self.variables(home) for word in words(name) if word.isupper() for home in self.homes(word))

    is_shared = is_in_a_variable

    def over_the_run(self, path: str, tests: Container[str] | None = None) -> set[str]:
        """A crate's only test has the process to itself."""
        found = super().over_the_run(path, tests)
        return set() if found and self._has_one_test(self._reader.crates.home(path).root) else found

    def _has_one_test(self, root: Module) -> bool:
        files = (one.path for one in (root, *self._reader.crates.below(root)))
        with suppress(Invalid):
            return sum(len(self._reader.unit(path).tests) for path in files) == 1
        return False

    def undoers(self, test: Test, texts: list[str]) -> set[str] | None:
        """A guard puts things back when it is dropped."""
        files = " ".join(map(self.side.text_of, [test.path, *self.helpers_of(test.path)]))
        guards = {"defer", "scopeguard", *re.findall(r"\bDrop\s+for\s+(\w+)", tidied(files))}
        return None if guards & words(" ".join([test.written, *texts])) else set()
