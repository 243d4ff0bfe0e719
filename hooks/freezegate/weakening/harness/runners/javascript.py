"""The settings and flags of Jest, Vitest, Mocha, node:test and Playwright."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.formats.pattern_timer import PatternTimer
from freezegate.hints import Any
from freezegate.languages.javascript import configs, projects
from freezegate.languages.javascript.configs import Code, Settings
from freezegate.languages.javascript.projects import JEST, MOCHA, NODE, PLAYWRIGHT, VITEST, Project, project_of, stem_of
from freezegate.languages.python.folders import above, folder_of
from freezegate.weakening.harness.files import as_list
from freezegate.weakening.harness.runners import Command
from freezegate.weakening.harness.shell import flags_of, words_of
from freezegate.weakening.harness.terms import NONE, Terms, demand, exact, floor, limit, only

# Settings and flags go by their names in lower case, without dashes. These change only the output or the pace.
HARMLESS_SWITCHES = """verbose silent color colors nocolor bail b watchall run runinband cache nocache
    detectopenhandles logheapusage notify nostacktrace fulltrace diff inlinediffs exit forceexit parallel fullyparallel
    fileparallelism nofileparallelism quiet ui clearscreen enablesourcemaps nowarnings"""
HARMLESS_VALUES = """reporter reporters reporteroption reporteroptions R O testreporter testreporterdestination
    outputfile outputdir timeout t testtimeout hooktimeout teardowntimeout actiontimeout navigationtimeout
    globaltimeout slow s slowtestthreshold pool maxworkers minworkers workers jobs j maxconcurrency testconcurrency
    workeridlememorylimit cachedirectory displayname name watchplugins watchfiles watchignore watchpathignorepatterns
    coveragedirectory coveragereporters trace video screenshot $schema"""
HARMLESS = {*HARMLESS_SWITCHES.split(), *HARMLESS_VALUES.split()}
# Of the settings inside these, only the first word tells.
HARMLESS_INSIDE = {
    "use": HARMLESS,
    "expect": {"timeout"},
    "webserver": {"timeout"},
    "coverage": {*HARMLESS, "reportsdirectory"},
    configs.VITE: {"build", "server", "preview", "base", "optimizedeps", "cachedir", "publicdir", "loglevel"},
}
HARMLESS_FOR = {JEST: {"i"}, VITEST: {"watch", "w", "globals"}, MOCHA: {"watch", "w"}, NODE: {"watch", "test"}}
LIMITS = {"testnamepattern", "grep", "g", "shard", "onlychanged", "changed"}
BY_TITLE = {"testnamepattern", "testskippattern", "grep", "grepinvert", "fgrep", "g", "f"}
RUNS_CODE = r"""\(|(\.|<rootDir>)/[\w/-]+(\.[cm]?[jt]s)?(["']|$)"""  # a call, or a reporter of the project's own
MAY_RUN_CODE = ("reporter", "reporters", "R", "testreporter", "pool")
STRICTER = "ci forbidonly forbidpending checkleaks failzero errorondeprecated recursive typecheck".split()  # noqa: SIM905
MEASURING = ("coverage", "collectcoverage", "experimentaltestcoverage")
# For each runner, the settings that `picks` reads: what it takes, what it leaves out, and where it looks.
CHOOSING = {
    JEST: ("testMatch", "testRegex", "testPathIgnorePatterns", "roots"),
    VITEST: ("include", "exclude", "dir"),
    MOCHA: ("spec", "ignore", "exclude", "recursive"),
    PLAYWRIGHT: ("testMatch", "testIgnore", "testDir"),
}
CHOOSING_FLAG = r"config|c|(select|ignore)?projects?|workspace|test(path\w+|match|regex)|roots?|(root)?dir|exclude"
LEAVING_OUT = ("testPathIgnorePatterns", "exclude", "ignore", "testIgnore")
CODE = "?([cm])[jt]s?(x)"
USUAL = {
    JEST: [f"**/__tests__/**/*.{CODE}", f"**/?(*.)+(spec|test).{CODE}"],
    VITEST: [f"**/*.{{test,spec}}.{CODE}"],
    PLAYWRIGHT: [f"**/*.{{test,spec}}.{CODE}"],
    NODE: [f"**/{{test,test-*,*[._-]test}}.{CODE}", f"**/test/**/*.{CODE}"],
    MOCHA: ["test"],
}
GLOB_PIECES = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")", ",": "|", "|": "|"}

Flags = list[tuple[str, str]]  # each with its value


def settings(side: Snapshot, path: str) -> Terms:
    found = limit(*_imports_led_to_fakes(side, path))
    for runner, values, is_usual in configs.governed_by(side.layout, path):
        has_a_floor = any(map(_is_a_floor, values))
        for key, value in values.items():
            is_read_by_picks = is_usual and key in CHOOSING[runner] and not isinstance(value, Code)
            if not is_read_by_picks:
                found |= _setting(runner, key, value, has_a_floor=has_a_floor)
    return found


def _imports_led_to_fakes(side: Snapshot, path: str) -> Iterator[str]:
    """The aliases that lead to the test side, and not where the reader looks for their names."""
    project = project_of(side.layout, path)
    for name, target in configs.aliases(side.layout, path):
        if side.layout.is_test_side(target) and stem_of(target) not in map(stem_of, project.places(path, name)):
            yield f"`{name}` imported from {target}"


def _is_a_floor(key: str) -> bool:
    return "coverage" in key.lower() and "threshold" in key.lower()


def _setting(runner: str, key: str, value: Any, *, has_a_floor: bool) -> Terms:
    first, *inner = map(_plain, key.split("."))
    is_a_count = type(value) in (int, float) and value >= 0
    if is_a_count and _is_a_floor(key):
        return floor(f"`{key}`", str(value))
    if is_a_count and key in ("retry", "retries"):
        return floor(f"`{key}`", str(value), sign=-1)
    if first.startswith(MEASURING) and not has_a_floor:
        return NONE
    if first in STRICTER and not inner:
        return demand(f"`{key}: {value}`") if value else NONE
    is_the_default = first in ("environment", "testenvironment") and value == "node"
    is_inside = bool(inner) and inner[0] in HARMLESS_INSIDE.get(first, ())
    return NONE if is_the_default or is_inside or _is_harmless(runner, first, value) else exact(f"`{key}: {value}`")


def _is_harmless(runner: str, name: str, value: object) -> bool:
    is_listed = name in HARMLESS or name in HARMLESS_FOR.get(runner, ())
    may_run_code = isinstance(value, Code) or name in MAY_RUN_CODE
    return is_listed and not (may_run_code and re.search(RUNS_CODE, str(value)))


def _plain(name: str) -> str:
    return name if len(name) == 1 else name.replace("-", "").lower()


def command(runner: str, words: list[str]) -> Terms:
    flags, paths = _split(runner, words)
    found, named = NONE, [path.removesuffix("/") for path in paths]
    for flag, value in flags:
        name = _plain(flag.lstrip("-").partition(".")[0])
        written = f"`{flag} {value}`" if value else f"`{flag}`"
        if name in (*STRICTER, *MEASURING) and not value and "." not in flag:  # coverage may have a floor
            found |= demand(written)
        elif name in LIMITS or (name == "t" and runner != MOCHA):
            found |= limit(written)
        elif not _is_harmless(runner, name, value):
            found |= exact(written)
    if runner == MOCHA:  # to which a path adds tests, where the others take it for a filter
        return found | demand(*(f"`{one}`" for one in named or USUAL[MOCHA]))
    return found | only("files", named)


def _split(runner: str, words: list[str]) -> tuple[Flags, list[str]]:
    """The flags with their values, and the files. A word after a flag that is not known is taken for its value."""
    switches = {"", *HARMLESS_SWITCHES.split(), *HARMLESS_FOR.get(runner, ()), *STRICTER, *MEASURING}
    modes = ("run", "watch", "dev") if runner == VITEST else ()

    def takes(flag: str, word: str) -> bool:
        return _plain(flag.lstrip("-")) not in switches and not word.startswith("-")

    given = list(flags_of(words, takes))
    paths = (word for flag, word in given if not flag and word not in modes)
    named = [posixpath.normpath(path) + ("/" if path.endswith("/") else "") for path in paths]  # `test` fits a.test.js
    return [(flag, value) for flag, value in given if flag not in ("", "--")], named


def picks(side: Snapshot, test_file: str) -> bool:
    project = project_of(side.layout, test_file)
    runner = project.runner_of(test_file) or JEST
    return _is_taken(project, runner, _commands(project, runner), test_file)


def takes(side: Snapshot, run: Command, test_file: str) -> Terms | None:
    start = projects.project_at(side.layout, run.folder)
    own = project_of(side.layout, test_file)
    if not test_file.startswith(start.folder) or own.runner_of(test_file) not in ("", run.runner):
        return None
    flags, named = _split(run.runner, run.words)
    if any(re.fullmatch(CHOOSING_FLAG, _plain(flag.lstrip("-"))) for flag, _ in flags) or "$" in str(named):
        kind = test_file.rpartition("/")[2].partition(".")[2]
        return limit(f"a choice of files that may leave out {folder_of(test_file)}*.{kind}")
    folder, values = configs.in_force(start, run.runner)
    listed = [one.removeprefix("<rootDir>/") for one in configs.items_of(values.get("projects")) if type(one) is str]
    if listed or any(name.startswith("vitest.workspace.") for name in side.layout.folders.names(folder)):
        with PatternTimer(folder + "its runner's settings"):  # each project's own settings are for `picks`
            if any(fits_a_list(one, listed, folder) for one in above(folder_of(test_file)) if one.startswith(folder)):
                return NONE
        return limit(f"a list of projects that may leave out {own.folder or folder_of(test_file)}")
    return NONE if _is_taken(start, run.runner, [(flags, named)], test_file) else None


def filters(run: Command) -> list[str]:
    flags, _ = _split(run.runner, run.words)
    names = [(_plain(flag.lstrip("-")), value) for flag, value in flags]
    return [value for name, value in names if name in BY_TITLE or (name == "t" and run.runner != MOCHA)]


def _is_taken(project: Project, runner: str, commands: list[tuple[Flags, list[str]]], test_file: str) -> bool:
    folder, values = configs.in_force(project, runner)
    with PatternTimer(folder + "its runner's settings"):
        for one in map(_as_far_as_known, _projects_in(values, runner)):
            root = posixpath.normpath(f"/{folder}{one.get('rootDir' if runner == JEST else 'root', '')}").rstrip("/")
            if any(_takes(runner, one, root, f"/{test_file}", *command) for command in commands):
                return True
    return False


def _projects_in(values: Settings, runner: str) -> Iterator[Settings]:
    """Each of `projects` takes files of its own. One that is named by its file of settings is found by that."""
    for one in configs.items_of(values.get("projects")) or [{}]:
        if isinstance(one, dict):
            yield values | (one["test"] if runner == VITEST and isinstance(one.get("test"), dict) else one)
        elif isinstance(one, Code) or "config" not in str(one):
            yield values


def _as_far_as_known(values: Settings) -> Settings:
    """A list that is partly code leaves out at least what it has written out."""
    known = {key: value for key, value in values.items() if not isinstance(value, Code)}
    for key in LEAVING_OUT:
        if isinstance(values.get(key), Code):
            known[key] = [one for one in values[key].items if type(one) is str]
    return known


@lru_cache(maxsize=16)
def _commands(project: Project, runner: str) -> list[tuple[Flags, list[str]]]:
    """The arguments that the `test` script gives the runner; if it does not start it, those that the others give."""
    scripts = projects.table_of(project.layout, project.folder, "scripts")
    start = r"\b(?:node|tsx)(?= [^&|;]*--test\b)" if runner == NODE else rf"\b_?{runner}"
    for group in ([scripts.get("test")], scripts.values()):
        if found := re.findall(rf"{start}(?= |$)([^&|;\n]*)", "\n".join(map(str, group)), re.MULTILINE):
            return [_split(runner, words_of(one)) for one in found]
    return [([], [])]


def _takes(runner: str, values: Settings, root: str, file: str, flags: Flags, named: list[str]) -> bool:
    def listed(key: str) -> list[str]:
        return [str(one).replace("<rootDir>", root) for one in as_list(values.get(key))]

    def fits(globs: list[str], top: str = root) -> bool:
        fitting = [one for one in globs if fits_glob(file, posixpath.join(top or "/", one.lstrip("!")))]
        return bool(fitting) and not any(one.startswith("!") for one in fitting)

    def is_in(folders: list[str]) -> bool:
        return fits([f"{one}/**" for one in folders or ["."]])

    if runner in (MOCHA, NODE):
        globs = listed("spec") + named or USUAL[runner]
        is_deep = runner == NODE or values.get("recursive") or ("--recursive", "") in flags
        inside = [f"{one}/**/*" if is_deep else f"{one}/*" for one in globs]
        return fits(globs + inside) and not fits(listed("ignore") + listed("exclude"))
    if named and not any(name in file or _search(name, file) for name in named):
        return False
    if runner == VITEST:
        top = posixpath.join(root or "/", *listed("dir"))
        return fits(listed("include") or USUAL[runner], top) and not fits(listed("exclude"), top)
    if runner == PLAYWRIGHT:
        taken, ignored = ([f"**/{one}" for one in listed(key)] for key in ("testMatch", "testIgnore"))
        return is_in(listed("testDir")) and fits(taken or USUAL[runner]) and not fits(ignored)
    patterns = listed("testRegex")
    is_named = any(_search(one, file) for one in patterns) if patterns else fits(listed("testMatch") or USUAL[runner])
    is_ignored = any(_search(one, file) for one in listed("testPathIgnorePatterns"))
    return is_named and is_in(listed("roots")) and not is_ignored


def fits_a_list(folder: str, globs: list[str], top: str) -> bool:
    """Such as `["packages/*", "!**/fixtures/**"]`, written in the folder `top`. Raises Invalid."""
    path = f"/{folder}".rstrip("/") or "/"
    if any(fits_glob(path + end, f"/{top}{glob[1:]}") for glob in globs if glob[:1] == "!" for end in ("", "/")):
        return False
    return any(fits_glob(path, f"/{top}{glob}") for glob in globs if glob[:1] != "!")


def fits_glob(path: str, glob: str) -> bool:
    """Raises Invalid."""
    return _search(_pattern(glob), path)


def _search(pattern: str, file: str) -> bool:
    try:
        return bool(re.search(pattern, file))
    except re.error as error:
        raise Invalid(f"the pattern {pattern!r} cannot be read ({error})") from None


@lru_cache(maxsize=64)
def _pattern(glob: str) -> str:
    """With braces, classes, and groups such as `?(x)` and `+(a|b)`."""
    found, ends = [], []
    for piece in re.findall(r"\*\*/?|[?*+@!]?\(|\[[^\]]+\]|.", posixpath.normpath(glob)):
        if piece.endswith("("):
            found.append("(?!" if piece == "!(" else "(?:")
            ends.append({"!(": ")[^/]*", "@(": ")"}.get(piece, ")" + piece[:-1]))
        elif piece == ")" and ends:
            found.append(ends.pop())
        elif piece[1:].endswith("]"):
            found.append(piece.replace("[!", "[^"))
        else:
            found.append(GLOB_PIECES.get(piece, re.escape(piece)))
    return f"^(?:{''.join(found)})$"
