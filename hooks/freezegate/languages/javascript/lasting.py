"""The state that the tests of one JavaScript file share, as their traces show it."""

from __future__ import annotations

import re
from functools import cache

from freezegate.hints import TYPE_CHECKING
from freezegate.languages.javascript.projects import project_of
from freezegate.languages.javascript.reader import Reader
from freezegate.languages.syntax.leaks import Leaks
from freezegate.languages.syntax.reader import Test
from freezegate.languages.syntax.sharing import ITS_ARGUMENTS, ITS_RECEIVER, Patch, overlap
from freezegate.text import words

if TYPE_CHECKING:
    from freezegate.languages import protocols
    from freezegate.languages.syntax.side import SyntaxSide

RESTORING = (
    *("mockRestore", "restoreAllMocks", "restoreMocks", "mockReset", "resetAllMocks", "resetMocks"),
    *("restore", "restoreAll", "verifyAndRestore", "reset", "using"),
)
STUBS = ("mockReturnValue", "mockImplementation", "mockResolvedValue", "mockRejectedValue")
# What a runner hands to a test, and what a test that looks at it replaces itself.
NOT_SHARED = ("t.", "this.", "console", "process.std", "process.exit", "document.")

GLOBALS = ("process", "globalThis", "global", "window", "Math", "Date")


class JsLeaks(Leaks):
    SUSPECT = r"""(?x)
        \[\w+\]\ *=[^=>]
      | \b(mock(ReturnValue|Implementation|ResolvedValue|RejectedValue)|stub\w*|replaceProperty|definePropert\w+)\(
      | Object\.assign|sinon\.replace|mock\.method|useFakeTimers|setSystemTime|chdir"""
    VARIABLE = r"(?m)^(?:export +)?(?:let|var|const) +(?![\w$]+ *= *(?:require|async|function|\())(\w+)"
    PATCHES = {  # noqa: RUF012
        **dict.fromkeys(STUBS, Patch(ITS_RECEIVER, RESTORING)),
        **dict.fromkeys(("stub", "sinon.replace", "replaceProperty", "mock.method"), Patch(ITS_ARGUMENTS, RESTORING)),
        **dict.fromkeys(("Object.assign", "Object.defineProperty", "Object.defineProperties"), Patch(ITS_ARGUMENTS)),
        **dict.fromkeys(("useFakeTimers", "setSystemTime"), Patch("the clock", ("useRealTimers", "restore"))),
        "stubEnv": Patch("process.env.{}", ("unstubAllEnvs", "unstubEnvs")),
        "stubGlobal": Patch("globalThis.{}", ("unstubAllGlobals", "unstubGlobals")),
        "process.chdir": Patch("the working directory"),
    }
    LEAD_ON = ("getInstance",)
    WATCH = ("spyOn",)

    def __init__(self, side: SyntaxSide) -> None:
        super().__init__(side)
        self.are_alike = cache(self._are_alike)

    @property
    def _reader(self) -> Reader:
        assert isinstance(self.side.reader, Reader)
        return self.side.reader

    def felt_by(self, test: protocols.Test) -> set[str]:
        """What the tests before it leave changed, and it does not set for itself."""
        trails = self.of(test.path)
        earlier = (one for name, one in trails.items() if one.left and one.line <= test.line and name != test.id)
        left = {place for one in earlier for place in one.left}
        own = trails[test.id].touched if test.id in trails else ()
        return {place for place in left if not any(overlap(place, one) for one in own)}

    def _are_alike(self, head: JsLeaks, path: str, altered: frozenset[str]) -> bool:
        """Whether each test of a file feels the same in the head. Only the altered tests are written out to tell."""
        before, after = self._order(path), head._order(path)
        staying = set(before) & set(after)
        if [test for test in before if test in staying] != [test for test in after if test in staying]:
            return False
        return self._effects(path, altered, staying) == head._effects(path, altered, staying)

    def _order(self, path: str) -> list[str]:
        return [test.id for test in sorted(self._reader.unit(path).tests, key=lambda test: test.line)]

    def _effects(self, path: str, among: frozenset[str], staying: set[str]) -> dict[str, tuple[set[str], set[str]]]:
        """A test that comes or goes matters only for what it leaves."""
        trails = self.of(path, among).items()
        return {test: (one.left, one.touched) for test, one in trails if one.left or (one.touched and test in staying)}

    def helper_files(self, path: str) -> list[str]:
        return self._reader.helper_files(path)

    def suspect(self, path: str) -> str:
        """Also what is done to a global or an import: `a.b = 1`, `(a as any).b = 1`, `const c = a.b;`, `a.b();`.

        A call such as `setCookie(event, "a")` is taken to change what it is given. A very long target is suspect
        whatever follows it, which keeps the search linear.
        """
        names = "|".join(map(re.escape, self._reader.taken_from_the_product(path))) or "(?!)"
        roots = "|".join([names, *GLOBALS])
        return rf"""{self.SUSPECT}
          | \b({roots})(\ as\ \w+\))?[.\[]([^\s(]{{0,200}}\ *[-+*|?]*=[^=>]|[^\s(]{{200}})
          | =\ ({roots})\b[\w.]*(\ as\ \w+)?[,;\n]
          | ([;{{]|[^,(\[>]\n)[\ \t]*(await\ )?({names})(\.|\((?!\w+,))"""

    def homes_of(self, name: str) -> list[str]:
        """Past an index that exports it."""
        return super().homes_of(self.side.signatures.origin("", name)[0])

    def definitions(self, path: str) -> list[tuple[str, str]]:
        return [*super().definitions(path), *self._reader.definitions_in_suites(path)]

    def is_the_products(self, name: str) -> bool:
        return name.startswith("./")

    def is_shared(self, name: str) -> bool:
        return not name.startswith(NOT_SHARED)

    def alters(self, method: str) -> bool:
        return method == "set" or super().alters(method)

    def undoers(self, test: Test, texts: list[str]) -> set[str]:
        """With the runner's settings and the teardowns that a set-up returns."""
        project = project_of(self._reader.layout, test.path)
        found = words(" ".join([test.around, project.text, *map(self._reader.text, project.set_up_files)]))
        return found | set(re.findall(r"\b(using) \w+ =", test.written))
