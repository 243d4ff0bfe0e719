"""The rule for a Rust build script, which can set any `cfg` and so switch off a test that stands under one."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.rust import source
from freezegate.languages.rust.crates import crates_of
from freezegate.languages.rust.manifest import table
from freezegate.text import digest, some
from freezegate.weakening.harness.rules import asking


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    """`paths` are the changed manifests, and the changed files that are named as build scripts are."""
    packages = {crates_of(change.base.layout).package(path).folder: path for path in paths}
    for folder, path in packages.items():
        if _code(folder, change.base) != _code(folder, change.head) and (tests := _under_a_cfg(change, folder)):
            message = f"the build script can set a `cfg` that switches off {some(tests)}"
            yield asking(change, "settings", path, message, partial(_code, folder))


def _code(folder: str, side: Snapshot) -> str:
    """A digest of the package's script and its modules, without comments and layout. Empty if it has none."""
    crates = crates_of(side.layout)
    name = table(crates.package(folder + "Cargo.toml").manifest, "package").get("build", True)
    script = posixpath.normpath(folder + (name if isinstance(name, str) else "build.rs"))
    if not name or not side.tree.entry(script):
        return ""
    try:
        files = [script, *(module.path for module in crates.below(crates.home(script)))]
        return digest([source.spelled(source.tidied(source.tokens(crates.text(path)))) for path in files])
    except Invalid:
        return side.state(script)


def _under_a_cfg(change: Change, folder: str) -> list[str]:
    """The package's old tests that stay, and that have a `cfg` but `cfg(test)` on them, in them or around them."""
    base, found = change.base, []
    for path in base.tree.files():
        is_ours = path.endswith(".rs") and crates_of(base.layout).package(path).folder == folder
        if is_ours and base.layout.holds_tests(path) and change.head.tree.entry(path):
            for test in base.tests_in(path).values():
                said = test.written + base.side("rust").surroundings(test)
                if "cfg" in "".join(said.split()).replace("cfg(test)", ""):
                    found.append(test.id)
    return found
