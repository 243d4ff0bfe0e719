"""One tree's Go tests, with the patterns by which its commands pick them."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cached_property

from freezegate.formats.pattern_timer import PatternTimer
from freezegate.hints import TYPE_CHECKING
from freezegate.languages.go import paths
from freezegate.languages.syntax.typed import TypedSide

if TYPE_CHECKING:
    from freezegate.languages.expansion.trace import Step
    from freezegate.languages.protocols import Test

PICKING = r"""(?<![\w-])--?(?:test\.)?(run|skip)[= ]+['"]?([^\s'"]+)"""  # -run 'TestA|TestB'  -skip=Slow


class GoSide(TypedSide):
    def restate(self, check: Step) -> None:
        from freezegate.languages.go import equality  # a change that only adds tests never needs it

        check.claim = equality.plainest(check.claim)
        check.value = check.claim.subject
        super().restate(check)

    def watchers(self, test: Test) -> set[str]:
        """The flags that leave a test out by its name, so that it cannot be renamed into one."""
        found = set()
        for path, flag, pattern in self._patterns:
            of_the_test = pattern.replace("$$", "$").partition("/")[0]  # the rest is for subtests
            with suppress(re.error), PatternTimer(path):
                if bool(re.search(of_the_test, test.name)) == (flag == "skip"):
                    found.add(f"`-{flag} {pattern}` in {path}, which leaves it out")
        return found

    @cached_property
    def _patterns(self) -> list[tuple[str, str, str]]:
        """Each file, flag and pattern."""
        files = self.reader.tree.search(["-run", "-skip", "test.run", "test.skip"], paths.RECIPES)
        return [(path, one[1], one[2]) for path in files for one in re.finditer(PICKING, self.text_of(path))]
