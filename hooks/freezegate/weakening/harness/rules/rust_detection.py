"""The rule for Rust that makes the product differ under test, or that lets a test end the whole run."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.rust import marks, source
from freezegate.languages.rust.crates import crates_of
from freezegate.languages.rust.paths import RUNNERS_VARIABLES, is_a_test
from freezegate.languages.rust.source import Item
from freezegate.languages.syntax.tidy import tidied
from freezegate.weakening.harness.rules import asking

DIFFERS, ENDS = "the product now asks whether it is under test", "a test can now end the whole run with success"
STANDS_IN = "the product now uses another `{}` under test"
ASKS = r"""(?x) \bcfg \s*!\s*\( [^;{]* \b(?:doc)?test\b                    # cfg!(test)
      | \bcfg \s*\( [^\]]* \bnot \s*\( [^\]]* \b(?:doc)?test\b            # #[cfg(not(test))]
      | \bcfg_attr \s*\( [^\]]* \btest\b [^\]]* \bpath \s*=               # #[cfg_attr(test, path = "fake.rs")]
"""
# Inside an item: #[cfg(test)] before what is no item and no field.
ON_A_STATEMENT = r"""(?x) \bcfg \s*\( [^\]]* \btest\b [^\]]* \] \s* (?! [\s#] | \w+ \s* :(?!:)
      | (?:pub|fn|async|const|static|type|use|mod|impl|struct|enum|trait|extern|macro_rules|unsafe\s+\w+)\b )"""
EXITS = r"\b(?:process|libc)\s*::\s*(?:\{[^}]*)?_?exit\b(?!\s*\(\s*[1-9])|(?<![\w:.])(?<!fn )exit\s*\(\s*0"
CALLED_OR_CAPITAL = r"(?<![\w.:])(?:\w+(?=\(|::)|[A-Z]\w*)"

Sign = tuple[str, str]  # a message, and the code that it is about if any edit of that counts


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    """Such code may move among the files that change."""
    before, after = ({path: _signs(side, path) for path in paths} for side in (change.base, change.head))
    for sign in sum(after.values(), Counter[Sign]()) - sum(before.values(), Counter[Sign]()):
        path = next(path for path in paths if after[path][sign] > before[path][sign])
        yield asking(change, "detects-tests", path, sign[0])


def _signs(side: Snapshot, path: str) -> Counter[Sign]:
    try:
        return Counter(_among(crates_of(side.layout).items(path), is_for_tests=side.layout.is_test_side(path)))
    except Invalid:
        return Counter()


def _among(items: list[Item], *, is_for_tests: bool) -> Iterator[Sign]:
    product: list[Item] = []
    helpers: list[Item] = []
    for item in items:
        is_theirs = is_for_tests or marks.are_for_tests(item.marks)
        if item.is_an_inline_mod:
            yield from _among(item.items(), is_for_tests=is_theirs)
            item = item._replace(code="mod")
        (helpers if is_theirs else product).append(item)
    for item in product:
        yield from [(DIFFERS, "")] * _questions(item)
    for item in helpers:
        if "exit" in item.code and (item.kind, item.name) != ("fn", "main"):
            yield from ((ENDS, "") for _ in re.finditer(EXITS, source.scan(item.text).masked))
    if product:
        yield from _stand_ins(helpers, product)


def _questions(item: Item) -> int:
    """How often an item of the product asks. A variant or a crate that is there only under test changes nothing."""
    if item.kind == "crate":
        return 0
    found = sum(map(item.code.count, RUNNERS_VARIABLES))
    if "test" in item.text and "cfg" in item.text:
        found += len(re.findall(ASKS, source.scan(item.text).masked))
        if item.kind not in ("enum", "struct"):
            found += len(re.findall(ON_A_STATEMENT, source.scan(item.code).masked))
    return found


def _stand_ins(helpers: list[Item], product: list[Item]) -> Iterator[Sign]:
    """What stands under `#[cfg(test)]` among the product's items, and has a name that they use."""
    defined: list[tuple[str, str]] = []
    for item in helpers:
        if item.kind == "use":
            defined += ((name, " ".join(path)) for name, path in item.imports() if path[0] not in ("std", "core"))
        elif item.kind in ("fn", "const", "static", "struct", "enum", "type") and not is_a_test(item):
            defined.append((item.name, source.spelled(source.tidied(source.tokens(item.code)))))
    code = " ".join(item.code for item in product) if defined else ""
    used = set(re.findall(CALLED_OR_CAPITAL, tidied(source.scan(code).masked))) if code else set()
    yield from ((STANDS_IN.format(name), text) for name, text in defined if name in used)
