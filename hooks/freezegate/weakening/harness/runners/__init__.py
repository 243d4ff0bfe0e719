"""The runners of other languages than Python.

These tables tell their commands and variables by name, with no import. One module for each language says what
they mean.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from importlib import import_module

from freezegate.change.snapshot import Snapshot
from freezegate.hints import NamedTuple, Protocol, cast
from freezegate.weakening.harness.shell import words_of
from freezegate.weakening.harness.terms import Terms


class Command(NamedTuple):
    runner: str
    words: list[str]
    folder: str  # where it is started, with a slash at the end; empty for the top


class Runners(Protocol):
    def settings(self, side: Snapshot, path: str) -> Terms:
        """All that a file, which may be absent, says and that is not harmless. Raises Invalid."""

    def picks(self, side: Snapshot, test_file: str) -> bool:
        """Whether the settings let a runner take this file. Raises Invalid."""

    def command(self, runner: str, words: list[str]) -> Terms:
        """All that a command's arguments say and that is not harmless."""

    def takes(self, side: Snapshot, run: Command, test_file: str) -> Terms | None:
        """None if the command does not run this file. Raises Invalid.

        Where the command's choice is not understood, a limit names all that it could depend on.
        """

    def filters(self, run: Command, /) -> list[str]:
        """The patterns by which the command takes tests by their names, or leaves them out."""


class Runner(NamedTuple):
    language: str
    programs: tuple[str, ...]
    subcommand: str = ""  # the word after the program; or an option, which may stand anywhere
    goals: str = ""  # for a build tool, a pattern for the goals that run tests
    variable: str = ""  # one that holds more arguments


BUILD_GOALS = r"(.*:)?(test|\w+Test|package|verify|install|check|build)"  # test  :app:integrationTest
RUNNERS = {
    "go test": Runner("go", ("go",), "test", variable="GOFLAGS"),
    "gotestsum": Runner("go", ("gotestsum",), variable="GOFLAGS"),
    "jest": Runner("javascript", ("jest",)),
    "vitest": Runner("javascript", ("vitest",)),
    "mocha": Runner("javascript", ("mocha",), variable="MOCHA_OPTIONS"),
    "node --test": Runner("javascript", ("node", "tsx"), "--test"),
    "playwright test": Runner("javascript", ("playwright",), "test"),
    "mvn": Runner("java", ("mvn", "mvnw"), goals=BUILD_GOALS, variable="MAVEN_ARGS"),
    "gradle": Runner("java", ("gradle", "gradlew"), goals=BUILD_GOALS),
    "cargo test": Runner("rust", ("cargo",), "test"),
    "cargo nextest": Runner("rust", ("cargo",), "nextest"),
    "cargo check": Runner("rust", ("cargo",), "check"),
}
BY_FOLDER = {"go test", "gotestsum"}  # each takes all the tests below its folder, so one can stand for the other
# The settings by which npm, pnpm and Yarn run a script otherwise, or not at all. Each has several spellings.
SCRIPT_SETTINGS = (
    r"(?i:script[-_]?shell|node[-_]?options|onload[-_]?script|usage|(user|global)[-_]?config|workspaces?"
    r"|include[-_]?workspace[-_]?root|filter([-_]?prod)?|dir|(global[-_]?)?pnpmfile|yarn[-_]?path|plugins"
    r"|env(\..+)?|inject[-_]?environment[-_]?files)"
)
HARMLESS_FOR_NODE = (
    r"--(?:max[-_]\w+[-_]space[-_]size=\d+|stack-trace-limit=\d+|no-warnings|no-deprecation|disable-warning=\w+"
    r"|trace-[\w-]+|enable-source-maps|experimental-vm-modules|openssl-legacy-provider|dns-result-order=\w+)(?!\S)"
)
# The variables that they read: a pattern for the name, and one for the parts of the value that can reach a test.
VARIABLES = {
    r"\w*RUSTFLAGS": r"--cfg[ =]\S+|(?:debug.assertions|overflow.checks)\S*",
    r"CARGO_TARGET_\w+_RUNNER|NEXTEST_(RETRIES|PROFILE)|INSTA_(UPDATE|FORCE_PASS)|UPDATE_EXPECT|TRYBUILD": r".+",
    r"NODE_OPTIONS": rf"(?<!\S)(?!{HARMLESS_FOR_NODE})\S+",
    rf"(?i:p?npm_config|yarn)_{SCRIPT_SETTINGS}": r".+",
    r"(MAVEN|GRADLE)_OPTS|JAVA_TOOL_OPTIONS": r"-D\S*(?i:test|skip)\S*|-da\b\S*|-disableassertions\S*",
}


def of(language: str) -> Runners:
    return cast("Runners", import_module(f"{__name__}.{language}"))


def started(program: str, words: list[str]) -> tuple[str, list[str]] | None:
    """The runner that a command starts, and its arguments."""
    if program == "react-scripts" and words[:1] == ["test"]:
        return "jest", words[1:]
    if program == "cargo" and words and words[0].startswith("+"):  # a toolchain
        words = words[1:]
    for name, runner in RUNNERS.items():
        if program in runner.programs and (arguments := _arguments(runner, words)) is not None:
            return name, arguments
    return None


def _arguments(runner: Runner, words: list[str]) -> list[str] | None:
    """None if the words ask the runner's program for something else. Given no goal, Maven runs the default one."""
    if runner.goals:
        goals = [word for word in words if not word.startswith("-")]
        runs_tests = not goals or any(re.fullmatch(runner.goals, goal) for goal in goals)
        return words if runs_tests and {"-v", "--version"}.isdisjoint(words) else None
    if not runner.subcommand:
        return words
    if runner.subcommand not in (words if runner.subcommand.startswith("-") else words[:1]):
        return None
    index = words.index(runner.subcommand)
    return words[:index] + words[index + 1 :]


def read(name: str, words: list[str], variables: Mapping[str, str]) -> tuple[list[str], Terms]:
    """All of a command's arguments, and their terms."""
    runner = RUNNERS[name]
    words = words_of(variables.get(runner.variable, "")) + words
    return words, of(runner.language).command(name, words)


def part_that_counts(variable: str, value: str) -> str | None:
    """None for a variable that none of them reads."""
    for name, part in VARIABLES.items():
        if re.fullmatch(name, variable):
            return " ".join(re.findall(part, value))
    return None
