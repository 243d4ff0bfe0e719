"""The rule for the settings of npm, pnpm and Yarn, which stand between `npm test` and the script.

Most of them are about installing, and are free. One that steers a script asks, and so does a line that is not plain.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.languages.javascript.projects import MANIFEST
from freezegate.languages.python.folders import folder_of
from freezegate.text import digest
from freezegate.weakening.harness import names, runners
from freezegate.weakening.harness.files import Files, table
from freezegate.weakening.harness.rules import asking
from freezegate.weakening.harness.terms import NONE, Terms, exact, limit, loss

PLAIN_KEY = r"(//|@).*|\w[\w.-]*"  # //host/:_authToken  @scope:registry  save-exact
YARNS_LINE = r'"?([^\s",]+?)"?:? +("(?:[^"\\]|\\.)*"|[^\s",]+) *'  # "@scope:registry" "https://host"
# `.yarnrc` may add flags to any command. These are for other commands than `run`.
INSTALL_FLAG = r"--((install|add|upgrade|remove|publish)\..+|(frozen|pure|no)-lockfile|ignore-engines|exact|registry)"
USUAL_SHELL = r"((/usr)?/bin/)?(ba)?sh"


def findings(change: Change, paths: list[str]) -> Iterator[Finding]:
    for path in paths:
        why = loss(_terms(path, change.base), _terms(path, change.head))
        if why and tested_packages(change, names.project_folder(path)):
            yield asking(change, "settings", path, f"the test scripts now run {why}", partial(_value, path))


def tested_packages(change: Change, folder: str) -> list[str]:
    """The folders at or below this one whose manifest stays, and may run tests."""
    below = (path for path in change.base.tree.files() if path.startswith(folder))
    manifests = [path for path in below if path == folder_of(path) + MANIFEST and change.head.tree.entry(path)]
    return [folder_of(path) for path in manifests if _may_run_tests(path, change.base)]


def _may_run_tests(manifest: str, side: Snapshot) -> bool:
    try:
        return bool(re.search("test|jest|mocha", str(table(Files(side).json(manifest), "scripts"))))
    except Invalid:
        return True


def _terms(path: str, side: Snapshot) -> Terms:
    files = Files(side)
    if not side.tree.entry(path):
        return NONE
    if not path.endswith(names.PACKAGE_MANAGER_FILES):
        return limit(f"the code of {path} ({files.short_id(path)})")
    try:
        return NONE.union(*_settings(path, files))
    except Invalid as error:
        return limit(f"settings that cannot be read ({error}; {files.short_id(path)})")


def _settings(path: str, files: Files) -> Iterator[Terms]:
    """Raises Invalid."""
    if path.endswith((".yml", ".yaml")):
        yield from (_setting(str(key), str(value)) for key, value in files.yaml(path).items())
        return
    for line in re.split(r"[\r\n]", files.text(path)):
        if not line.strip() or line.lstrip().startswith(("#", ";")):
            continue
        if path.endswith(".npmrc"):
            key, _, value = line.partition("=")
            yield _setting(key.strip().removesuffix("[]"), value.strip().strip('"'))
        elif found := re.fullmatch(YARNS_LINE, line):
            yield _setting(found[1], found[2].strip('"'))
        else:
            yield exact(f"`{line}`")


def _setting(key: str, value: str) -> Terms:
    name = re.sub("[-_]", "", key).lower()
    if re.fullmatch(INSTALL_FLAG, key) or (name == "scriptshell" and re.fullmatch(USUAL_SHELL, value)):
        return NONE
    if re.fullmatch(PLAIN_KEY, key) and not re.fullmatch(runners.SCRIPT_SETTINGS, key):
        return NONE
    if name == "nodeoptions":
        value = runners.part_that_counts("NODE_OPTIONS", value) or ""
        if not value:
            return NONE
    written = f"`{key}={value}`" if value else f"`{key}`"
    return limit(written) if name in ("yarnpath", "plugins") else exact(written)  # to drop such code is free


def _value(path: str, side: Snapshot) -> str:
    return digest(sorted(_terms(path, side)))
