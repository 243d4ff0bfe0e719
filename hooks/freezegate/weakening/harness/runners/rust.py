"""Cargo.toml, cargo's and nextest's settings, and the flags of `cargo test` and `cargo nextest run`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from freezegate.change.snapshot import Snapshot
from freezegate.hints import Any
from freezegate.languages.python.folders import above
from freezegate.languages.rust import manifest
from freezegate.languages.rust.crates import crates_of
from freezegate.languages.rust.manifest import TESTED, Package, Target, listed, table, tables
from freezegate.weakening.harness.files import joined
from freezegate.weakening.harness.runners import Command
from freezegate.weakening.harness.shell import flags_of
from freezegate.weakening.harness.terms import NONE, Terms, demand, exact, limit, only

CHECKS_AT_RUN_TIME = ("debug-assertions", "overflow-checks")
TOOLS_OF_TESTS = ("pretty_assertions", "similar-asserts", "assert_matches", "rstest", "test-case", "std", "core")
ON_A_MOD_LINE = r"not\([^;{]{0,500}\bmod \w+;"  # #[cfg(not(feature = "x"))] mod tests;
# Keys of the settings files, each with all that is below it.
HARMLESS_FOR_CARGO = r"""(?x) (term | net | http | registry | registries | doc | cargo-new | install | resolver
       | future-incompat-report | build\.(jobs|incremental|target-dir|build-dir|rustdocflags) | target\..*\.linker
       | profile\.[^.]*\.(debug|opt-level|lto|strip|incremental|codegen-units|split-debuginfo)
       | alias\.(?!(test|t|nextest)$)[^.]* )(\..*)?"""
HARMLESS_FOR_NEXTEST = r"""(?x) (nextest-version | store | test-groups | experimental
       | profile\.[^.]*\.(overrides\.)?(junit | fail-fast | (final-)?status-level | (failure|success)-output
           | test-threads | threads-required | test-group | leak-timeout | priority | archive
           | slow-timeout(\.period|\.terminate-after|\.grace-period)?$))(\..*)?"""
HARMLESS_RUSTFLAGS = (  # each by its start
    *("-A", "-D", "-W", "-F", "--allow", "--deny", "--warn", "--forbid"),
    *("-Clink", "-Ctarget-cpu", "-Cdebuginfo", "-Cforce-frame"),
)

HARMLESS = (
    *("v", "vv", "verbose", "q", "quiet", "no-fail-fast", "fail-fast", "locked", "frozen", "offline", "timings"),
    *("nocapture", "no-capture", "show-output", "report-time"),
)
HARMLESS_WITH_A_VALUE = (
    *("j", "jobs", "color", "message-format", "target-dir", "test-threads", "format", "status-level"),
    *("final-status-level", "failure-output", "success-output"),
)
WIDENING = {"all": "workspace", "workspace": "workspace", "include-ignored": "include-ignored"}
NARROWING = ("no-run", "list", "ignored", "exact", "no-default-features")
NARROWING_WITH_A_VALUE = ("skip", "exclude", "retries")
TARGETS = ("lib", "bins", "tests", "doc", "examples", "benches", "test", "bin", "example", "bench")
CHOOSING = (*TARGETS, "p", "package", "exclude", "manifest-path")
OTHERS_WITH_A_VALUE = ("manifest-path", "target", "profile", "P", "config", "E", "filterset", "partition", "Z")
WITH_A_VALUE = {*HARMLESS_WITH_A_VALUE, *NARROWING_WITH_A_VALUE, *OTHERS_WITH_A_VALUE}
WITH_A_VALUE |= {"F", "features", "p", "package", "test", "bin", "example", "bench"}


def settings(side: Snapshot, path: str) -> Terms:
    document = manifest.document(side.layout, path)
    if not document:
        return NONE
    if path.endswith("Cargo.toml"):
        package = crates_of(side.layout).package(path)
        return _features(side, package) | limit(*_limits(side, package))
    harmless = HARMLESS_FOR_NEXTEST if path.endswith("nextest.toml") else HARMLESS_FOR_CARGO
    return exact(*(f"`{key} = {json.dumps(value)}`" for key, value in _flat(document, harmless)))


def _flat(owner: dict[str, Any], harmless: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each dotted key that is not harmless, with its value."""
    for name, value in owner.items():
        key = prefix + name
        if re.fullmatch(harmless, key):
            continue
        if isinstance(value, dict):
            yield from _flat(value, harmless, f"{key}.")
        elif name == "overrides":
            for override in (dict(_flat(one, harmless, f"{key}.")) for one in tables(listed(owner, name))):
                if not all(one.endswith(("filter", "platform")) for one in override):  # which only say whom it is for
                    yield key, override
        elif name.endswith("rustflags"):
            if flags := _unknown_flags(value):
                yield key, flags
        else:
            yield key, value


def _unknown_flags(rustflags: object) -> str:
    written = " ".join(map(str, rustflags)) if isinstance(rustflags, list) else str(rustflags)
    flags = re.sub(r"(-[A-Z]|--[a-z]+) ", r"\1", written).split()  # `-D warnings` as one word
    return " ".join(flag for flag in flags if not flag.startswith(HARMLESS_RUSTFLAGS))


def _features(side: Snapshot, package: Package) -> Terms:
    features = package.default_features()
    turning_off = features & _denied_features(side, package) if features else set()
    kept = demand(*(f"the default feature {name}" for name in features if "/" not in name))
    return kept | limit(*(f"the default feature {name}, which turns tests off" for name in turning_off))


def _denied_features(side: Snapshot, package: Package) -> set[str]:
    """Those that stand after a `not` in some test's `cfg`."""
    crates, found = crates_of(side.layout), set()
    holding = side.tree.search(["not(feature", "not(any(", "not(all("], ["*.rs"])
    denying = [path for path in holding if path.startswith(package.folder)]
    for path in [path for path in denying if re.search(ON_A_MOD_LINE, side.tree.text(path))]:
        denying += (module.path for module in crates.below(crates.home(path)) if "not" in str(module.marks))
    for test in (test for path in denying for test in side.tests_in(path).values()):
        said = test.written.partition("fn ")[0] + side.side("rust").surroundings(test)
        found.update(re.findall(r'feature\s*=\s*"([^"]+)"', said.partition("not")[2]))
    return found


def _limits(side: Snapshot, package: Package) -> Iterator[str]:
    """Most of a manifest is about the product. Which files are run is for `picks`."""
    for path, target in package.targets.items():
        if target.kind in TESTED and not target.is_tested and (target.kind == "lib" or side.tests_in(path)):
            yield f"`test` or `harness` off for {path}"
        if target.kind == "lib" and target.settings.get("doctest") is False:
            yield "`doctest = false`"
    for name in ("dev", "test"):
        profile = table(table(package.manifest, "profile"), name)
        for one in tables([profile, *table(profile, "package").values()]):
            yield from (f"`{key} = false` in [profile.{name}]" for key in CHECKS_AT_RUN_TIME if one.get(key) is False)
    groups = [package.manifest.get("dependencies"), package.manifest.get("dev-dependencies")]
    for group in tables([*groups, *table(package.manifest, "patch").values()]):
        for name in group.keys() & {*TOOLS_OF_TESTS, package.name, package.crate}:
            origin = {key: value for key, value in table(group, name).items() if key in ("path", "git", "package")}
            if origin and origin != {"path": "."}:
                yield f"{name} taken from {', '.join(map(str, origin.values()))}"


def picks(side: Snapshot, test_file: str) -> bool:
    """Whether `cargo test` builds it with its tests, in its package and for its whole workspace."""
    root, package = _crate_of(side, test_file)
    target = package.targets.get(root)
    if not target or not target.is_tested or "package" not in package.manifest:
        return False
    if not package.default_features().issuperset(map(str, listed(target.settings, "required-features"))):
        return False
    for folder in above(package.folder):
        document = manifest.document(side.layout, folder + "Cargo.toml")
        if document and (folder != package.folder or "workspace" in document):
            return _is_a_member(table(document, "workspace"), package.folder[len(folder) : -1] or ".")
    return True


def _crate_of(side: Snapshot, test_file: str) -> tuple[str, Package]:
    """Its first file, and its package."""
    crates = crates_of(side.layout)
    root = crates.home(test_file).root.path
    return root, crates.package(root)


def _is_a_member(workspace: dict[str, Any], folder: str) -> bool:
    def is_among(key: str) -> bool:
        return any(
            fnmatchcase(folder, str(one).removeprefix("./").rstrip("/") or ".") for one in listed(workspace, key)
        )

    if "default-members" in workspace:
        return is_among("default-members")
    return folder == "." or (is_among("members") and not is_among("exclude"))


def takes(side: Snapshot, run: Command, test_file: str) -> Terms | None:
    root, package = _crate_of(side, test_file)
    target = package.targets.get(root)
    given: dict[str, list[str]] = {}
    for flag, value in _split(run.words):
        given.setdefault(flag.lstrip("-") or flag, []).append(value)
    if run.runner == "cargo check" or not target:
        return None
    if any("$" in value for name in CHOOSING for value in given.get(name, ())):
        return limit(f"a choice that may leave out {root}")
    if not _takes_the_package(side, run.folder, given, package) or not _takes_the_target(given, target):
        return None
    has_unknown_flags = any("$" in word for word in given.get("", ()))
    return limit(f"flags that may leave out {package.folder}Cargo.toml") if has_unknown_flags else NONE


def filters(run: Command) -> list[str]:
    words = run.words[1:] if run.runner == "cargo nextest" else run.words  # after `run`
    return [value for flag, value in _split(words) if flag in ("", "--skip", "-E", "--filterset") and "$" not in value]


def _takes_the_package(side: Snapshot, folder: str, given: dict[str, list[str]], package: Package) -> bool:
    """That a package is a member of its workspace is for `picks`."""
    if named := [*given.get("p", ()), *given.get("package", ())]:
        return _fits(package.name, named)
    start = crates_of(side.layout).package(joined(folder, given.get("manifest-path", ["Cargo.toml"])[-1]))
    if given.keys() & {"workspace", "all"}:
        return package.folder.startswith(start.folder) and not _fits(package.name, given.get("exclude", []))
    if "package" in start.manifest and "default-members" not in table(start.manifest, "workspace"):
        return package.folder == start.folder
    return package.folder.startswith(start.folder)


def _takes_the_target(given: dict[str, list[str]], target: Target) -> bool:
    if given.keys().isdisjoint(TARGETS) or given.keys() & {"tests", "all-targets"}:
        return True
    if target.kind == "lib":
        return "lib" in given
    return f"{target.kind}s" in given or _fits(target.name, given.get(target.kind, []))


def _fits(name: str, globs: list[str]) -> bool:
    return any(fnmatchcase(name, glob.partition("@")[0]) for glob in globs)  # shop@1.0


def _split(words: list[str]) -> Iterator[tuple[str, str]]:
    return flags_of(words, lambda flag, _: flag.lstrip("-") in WITH_A_VALUE)


def command(runner: str, words: list[str]) -> Terms:
    found = NONE
    for flag, value in _split(words):
        if not flag:
            found |= only("the names", [value])
        elif not re.fullmatch(r"--|-j\d+", flag):
            found |= _of_a_flag(flag.lstrip("-"), value)
    return found


def _of_a_flag(name: str, value: str) -> Terms:
    written = f"`{'--' if name[1:] else '-'}{name} {value}`".replace(" `", "`")
    if name in HARMLESS or name in HARMLESS_WITH_A_VALUE:
        return NONE
    if name in WIDENING:
        return demand(f"`--{WIDENING[name]}`")
    if name in ("F", "features"):
        return exact(*(f"the feature {one}" for one in re.split(r"[ ,]+", value) if one))
    if name in ("p", "package"):
        return only("the packages", [value])
    if name in TARGETS:
        return only("the targets", [written])
    return limit(written) if name in NARROWING + NARROWING_WITH_A_VALUE else exact(written)
