"""The flags of `go test` and gotestsum, and what go.mod and go.work decide."""

from __future__ import annotations

import re
from collections.abc import Iterator

from freezegate.change.snapshot import Snapshot
from freezegate.languages.go.paths import text_of
from freezegate.languages.python.folders import above, folder_of
from freezegate.weakening.harness.files import joined
from freezegate.weakening.harness.runners import Command
from freezegate.weakening.harness.shell import flags_of
from freezegate.weakening.harness.terms import NONE, Terms, demand, exact, limit, only

HARMLESS = {"v", "json", "cover", "failfast", "fullpath", "trimpath", "benchmem", "x", "a", "buildvcs", "modcacherw"}
HARMLESS |= {"no-color", "debug", "format-hide-empty-pkg", "junitfile-hide-empty-pkg"}
HARMLESS_WITH_A_VALUE = {"timeout", "parallel", "p", "shuffle", "vet", "bench", "benchtime", "outputdir"}
HARMLESS_WITH_A_VALUE |= {"coverprofile", "covermode", "coverpkg", "cpuprofile", "memprofile"}
HARMLESS_WITH_A_VALUE |= {"format", "f", "format-icons", "hide-summary", "jsonfile", "junitfile", "max-fails"}
STRICTER = {"race", "msan", "asan"}
NARROWING = {"run", "skip", "list", "short", "rerun-fails"}
SWITCHES = {*HARMLESS, *STRICTER, "short", "rerun-fails", "c", "n"}  # any other flag takes a value
EVERY_PACKAGE = "./..."
A_FOLDER = r"\.\.?(/[\w-]+(\.[\w-]+)*)*(/\.\.\.|/)?"  # .  ./cmd/shop  ./internal/...
ASSERTING = r"testify|go-cmp|gomega|gotest\.tools|quicktest|check\.v1|matryer/is"


def settings(side: Snapshot, path: str) -> Terms:
    found = NONE
    if path.endswith("go.mod") and side.tree.entry(path) and not picks(side, path):
        found |= limit(f"{folder_of(path)} as a module of its own, where `{EVERY_PACKAGE}` does not look")
    for verb, rest in _directives(text_of(side.layout, path)):
        if verb == "ignore" or (verb == "replace" and re.search(ASSERTING, rest.partition("=>")[0])):
            found |= limit(f"`{verb} {rest}`")
        elif verb == "go" and path.endswith("go.mod") and re.match(r"1\.(2[2-9]|[3-9]\d)", rest):
            found |= demand("Go 1.22's loop variables, so that parallel subtests may see only a table's last row")
    return found


def _directives(text: str) -> Iterator[tuple[str, str]]:
    group = ""
    for line in text.split("\n"):
        words = re.findall(r"[()]|[^\s()]+", line.partition("//")[0])
        if words[-1:] in (["("], [")"]):
            group = words[0] if words[-1] == "(" else ""
        elif words:
            verb, *rest = [group, *words] if group else words
            yield verb, " ".join(rest)


def picks(side: Snapshot, test_file: str) -> bool:
    """`./...` stops at a folder that is a module of its own."""
    return sum(bool(side.tree.entry(folder + "go.mod")) for folder in above(folder_of(test_file))) <= 1


def takes(side: Snapshot, run: Command, test_file: str) -> Terms | None:
    flags, packages = _split(run.runner, run.words)
    folder = folder_of(test_file)
    if "C" in dict(flags) or not all(re.fullmatch(A_FOLDER, one) for one in packages):
        return limit(f"a choice of packages that may leave out {folder or '.'}")
    module = next((one for one in above(folder) if side.tree.entry(one + "go.mod")), "")
    for package in packages:
        top = joined(run.folder, package.removesuffix("..."))
        top += "/" if top else ""
        if folder == top or (package.endswith("...") and folder.startswith(top) and top.startswith(module)):
            return NONE
    return None


def filters(_: Command) -> list[str]:
    """`-run` and `-skip` can be matched exactly, which `GoSide.watchers` does."""
    return []


def _split(runner: str, words: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The flags' names with their values, and the packages."""
    words = [word for word in words if word != "--"]
    if "-args" in words:  # all that follows is for the tests
        start = words.index("-args") + 1
        words = [*words[:start], " ".join(words[start:])]
    flags, packages = [], []
    for flag, value in flags_of(words, lambda flag, word: flag.lstrip("-") not in SWITCHES and word != "-args"):
        if flag.lstrip("-") in ("", "packages"):
            packages += [value] if "$" in value else value.split()
        else:
            flags.append((flag.lstrip("-"), value))
    return flags, packages or [EVERY_PACKAGE if runner == "gotestsum" else "."]


def command(runner: str, words: list[str]) -> Terms:
    flags, packages = _split(runner, words)
    found = NONE
    for name, value in flags:
        shown = f"`-{name} {value}`" if value else f"`-{name}`"
        if name in STRICTER and not value:
            found |= demand(shown)
        elif name in NARROWING:
            found |= limit(shown)
        elif name == "tags":
            found |= exact(*(f"`-tags {tag}`" for tag in value.replace(",", " ").split()))
        elif not _is_harmless(name, value):
            found |= exact(shown)
    found |= exact(*(f"`{word}`" for word in packages if "$" in word))
    return found if EVERY_PACKAGE in packages else found | only("its packages", packages)


def _is_harmless(name: str, value: str) -> bool:
    if name == "count":
        return value.isdecimal() and bool(value.strip("0"))
    return name in HARMLESS | HARMLESS_WITH_A_VALUE or (name == "mod" and value != "vendor") or "junitfile-" in name
