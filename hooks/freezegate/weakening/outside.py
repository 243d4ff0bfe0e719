"""Rules for Python files other than the test's own: conftest, plugins, helpers and the product."""

from __future__ import annotations

import re
from collections.abc import Iterator

from freezegate import limits
from freezegate.change.change import Change
from freezegate.change.finding import APPROVAL, Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.python.meaning import meaning
from freezegate.languages.python.module import Module
from freezegate.languages.python.scopes import Function
from freezegate.weakening.assertions import assertions
from freezegate.weakening.properties import effort
from freezegate.weakening.syntax import called, calls, shown

DETECTS_PYTEST = re.compile(
    rb"(?m)^[^#\n]*?(PYTEST_CURRENT_TEST|PYTEST_VERSION|PYTEST_XDIST_WORKER|[\"']_?pytest[\"'] +(?:not +)?in\b"
    rb"|(?:modules(?:\.get\(|\[)|argv\[0\]\.endswith\()[\"']_?pytest)"
)
STANDS_IN = re.compile(r"(src/)?(_?pytest(\.py|/__init__\.py|/__main__\.py)|(site|user)customize\.py)")


def findings(change: Change, support: list[str], product: list[str]) -> Iterator[Finding]:
    scopes = {"any": list(change.paths), "support": support, "product": product, "python": support + product}
    for rule, scope in RULES.items():
        for path in scopes[scope]:
            try:
                message = rule(change, path)
            except Invalid as error:  # a test's data may be broken on purpose, and `inside` reports test files
                message = str(error) if rule is results_meddled and path.endswith("conftest.py") else None
            if message:
                yield Finding(rule.__name__.replace("_", "-"), APPROVAL, path, message, change.undo(path), path)


def examples_deleted(change: Change, path: str) -> str | None:
    """An example that Hypothesis once failed on, and that was committed, is deleted or rewritten."""
    saved = ".hypothesis/examples/" in path and change.base.tree.entry(path)
    return "a saved Hypothesis example is gone" if saved else None


def runner_replaced(change: Change, path: str) -> str | None:
    """A new file that Python would import in place of pytest, or before it."""
    new = STANDS_IN.fullmatch(path) and not change.base.tree.entry(path)
    return "Python would run this in place of pytest, or before it" if new else None


def detects_pytest(change: Change, path: str) -> str | None:
    """Product code starts to ask whether it is under test."""
    after = DETECTS_PYTEST.findall(_text(change.head, path))
    if after and len(after) > len(DETECTS_PYTEST.findall(_text(change.base, path))):
        return f"the product now looks for pytest, by {after[-1].decode()}"
    return None


def profile_lowered(change: Change, path: str) -> str | None:
    """A Hypothesis profile tries fewer examples than before, or another one is loaded."""
    if not any(b"_profile" in _text(side, path) for side in (change.head, change.base)):
        return None
    (tried, loaded), (tries, loads) = _profiles(change.base.readable_module(path)), _profiles(change.head.module(path))
    usual = effort((), change.head.module(path) or change.base.module(path))  # type: ignore[arg-type]
    for name in sorted(tried.keys() & tries.keys()):
        if tries[name] < tried[name]:
            return f"the Hypothesis profile {name} tries {tries[name]:g} examples, where it tried {tried[name]:g}"
    before = min((tried.get(name, usual) for name in loaded), default=usual)
    after = min((tries.get(name, usual) for name in loads), default=usual)
    return f"Hypothesis now tries {after:g} examples, where it tried {before:g}" if after < before else None


def results_meddled(change: Change, path: str) -> str | None:
    """Conftest or plugin code newly drops, skips or patches existing tests, or rewrites their results."""
    folder, _, name = path.rpartition("/")
    text, is_test_file = _text(change.head, path), path in change.test_files
    is_shared = name == "conftest.py" or (not is_test_file and "test" in folder and b"skip" in text)
    if not (is_shared or b"def pytest_" in text or b"autouse" in text):
        return None
    if name == "conftest.py" and folder and not change.base.tree.has_folder(folder):
        return None  # it bears only on new tests
    from freezegate.weakening import meddling

    before, after = change.base.readable_module(path), change.head.module(path)
    if not after or (is_test_file and not before):
        return None
    act = meddling.new_act(before, after, change.base, is_shared=is_shared, is_test_file=is_test_file)
    return act and f"now {act.what}: {shown(act.node)}"


def helper_gutted(change: Change, path: str) -> str | None:
    """A function in a helper file, such as a shared check or a mixin's test, had assertions and has none left."""
    if path in change.test_files or b"assert" not in _text(change.base, path):
        return None
    before, after = change.base.readable_module(path), change.head.module(path)
    if not before or not after:
        return None
    texts = {function.text for function in after.functions}
    for old in (function for function in before.functions if function.text not in texts and _is_a_check(function)):
        successors = [new for new in after.functions if new.name == old.name]
        if (
            successors
            and assertions(old, before)
            and not all(assertions(new, after) or new.text in {f.text for f in before.functions} for new in successors)
        ):
            return f"{old.name} no longer asserts anything"
    return None


RULES = {
    examples_deleted: "any",
    runner_replaced: "any",
    detects_pytest: "product",
    profile_lowered: "python",
    results_meddled: "python",
    helper_gutted: "support",
}


def _is_a_check(function: Function) -> bool:
    return bool(re.search(r"test|assert|check|verify|expect|same|equal", function.name))


def _profiles(module: Module | None) -> tuple[dict[str, float], list[str]]:
    """How many examples each profile tries, and the profiles that may be loaded."""
    tries: dict[str, float] = {}
    loaded = []
    for call in calls(module.source.whole()) if module else ():
        assert module
        names = re.findall(r"'([^']*)'", meaning(call.args[:1]))
        if called(call) == "register_profile" and names:
            tries[names[0]] = effort(calls(call), module)
            loaded += [name for name in names if name in ("default", "ci")]  # Hypothesis loads these by itself
        elif called(call) == "load_profile":
            loaded += [name for name in names if name in tries]
    return tries, loaded


def _text(side: Snapshot, path: str) -> bytes:
    return side.tree.read(path, limits.SOURCE) or b""
