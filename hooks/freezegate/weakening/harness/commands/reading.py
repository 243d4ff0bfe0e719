"""What a test command asks for and on what terms, once its settings and argument files are read."""

from __future__ import annotations

import posixpath
import shlex
from functools import cached_property

from freezegate.languages.python import config_files
from freezegate.languages.python.folders import above
from freezegate.languages.python.settings import CONFIG_FILES, DEFAULTS, Settings
from freezegate.weakening.harness import names, pyproject, runners
from freezegate.weakening.harness.commands import coverage, expressions, options
from freezegate.weakening.harness.commands.picker import Choice, Picker
from freezegate.weakening.harness.commands.run import (
    COVERAGE_REPORT,
    DIFF_COVER,
    PYTEST,
    PYTEST_8,
    RECORDED,
    UNITTESTS,
    Run,
)
from freezegate.weakening.harness.files import Files, joined
from freezegate.weakening.harness.shell import words_of
from freezegate.weakening.harness.terms import FLOOR, ONLY, Terms, demand, exact, limit

UNITTEST_FLAGS = {"-s": "start-directory", "-p": "pattern", "-t": "top-level-directory"}
# The options that take a value for one runner only.
WITH_VALUE = {
    "unittest": tuple(UNITTEST_FLAGS),
    "django": ("-v", "-t"),
    COVERAGE_REPORT: ("-d", "directory", "title", "data-file"),
    DIFF_COVER: ("compare-branch", "exclude", "diff-file"),
}
# These runners have many options for output, and few that decide.
DECIDING = {
    COVERAGE_REPORT: ("fail-under", "ignore-errors", "-i", "contexts"),
    DIFF_COVER: ("fail-under", "compare-branch", "exclude", "include", "diff-file", "-c"),
    "pre-commit": ("files", "hook-stage", "config", "-c"),
}
RUNS_NOTHING = {"help", "-h", "version", "collect-only", "co", "fixtures", "setup-only", "setup-plan"}
CHOOSING = ("testpaths", *DEFAULTS)
READ_APART = {*CHOOSING, "addopts", "filterwarnings"}
# The starts of the variables that Python, a runner or a common plugin reads.
READ_BY_RUNNERS = ("PYTEST_PLUGINS", "PYTEST_DISABLE", "PYTHONOPTIMIZE", "PYTHONPATH", "HYPOTHESIS_", "DJANGO_SETTINGS")
MOST_SHOWN = 1  # of a setting's values that both commands have
MOST_DOTS = 20  # in the name of a module


class Reading:
    """Raises Invalid."""

    def __init__(self, files: Files, run: Run, *, has_settings: bool = True) -> None:
        self.files, self.run = files, run
        self.is_pytest = run.runner in (PYTEST, PYTEST_8)
        self.picks_files = self.is_pytest or run.runner in UNITTESTS
        self.words = list(run.arguments)
        self.runs_nothing = any(name in RUNS_NOTHING for name, _ in options.split(self.words))
        self.variables = dict(run.variables)
        self.terms: Terms = run.terms
        self.named: list[str] = []  # paths and node ids, from the top
        self.deselected: list[str] = []
        self.expressions = {"-m": "", "-k": ""}
        self.settings: dict[str, list[str]] = {}
        self.source = ""  # the file of those settings
        self.named_files: set[str] = set()  # of arguments or settings, that the command names
        self._ignored: list[str] = []  # as options
        self._filters = self.variables.get("PYTHONWARNINGS", "").split(",")
        self._rcfile = self.variables.get("COVERAGE_RCFILE", "")
        with files.noting() as self.answers:
            self._read(has_settings)
            choice = Choice(self.named, self.deselected, self._doctests(), self.expressions)
            self.picker = Picker(files.snapshot.tree, self._collection(), choice, is_pytest=self.is_pytest)

    def _read(self, has_settings: bool) -> None:
        if self.is_pytest and has_settings:
            self._read_settings()
        if self.run.runner in runners.RUNNERS:
            self.words, terms = runners.read(self.run.runner, self.words, self.variables)
            self.terms |= terms
        else:
            self._read_words()
        self.terms |= options.warning_terms(list(filter(None, self._filters)))
        if has_settings and (self.run.runner == COVERAGE_REPORT or self._rcfile or self.terms >= coverage.MEASURED):
            self.named_files.add(joined(self.run.folder, self._rcfile))
            overridden = {term.name for term in self.terms if term.kind in (FLOOR, ONLY)}
            configured = coverage.configured(self.files, self.run.folder, self._rcfile)
            self.terms |= {term for term in configured if term.name not in overridden}

    def _read_settings(self) -> None:
        self.words = self._with_files(words_of(self.variables.get("PYTEST_ADDOPTS", "")) + self.words)
        given = list(options.split(self.words))
        self._find_settings(given)
        overrides = [value for name, value in given if name == "-o"]
        for key, _, value in (override.partition("=") for override in overrides):
            self.settings[key] = words_of(value) if key in config_files.LISTS else value.splitlines()
        self.words = self._with_files(self.settings.get("addopts", [])) + self.words
        self._filters += self.settings.get("filterwarnings", [])
        self.terms |= options.setting_terms({key: self.settings[key] for key in self.settings.keys() - READ_APART})
        self.terms |= pyproject.plugin_terms(self.files, posixpath.dirname(self.source) or self.run.folder)
        if any(override.startswith("pythonpath") for override in overrides):
            self.terms |= limit(f"`pythonpath={' '.join(self.settings.get('pythonpath', []))}`")

    def _find_settings(self, given: list[tuple[str, str]]) -> None:
        """Those of `-c`, or else the nearest at or above all the paths that are named."""
        folder, files = self.run.folder, self.files
        candidates = [joined(folder, value) for name, value in given if name == "-c"][-1:]
        self.named_files.update(candidates)
        if not candidates:
            paths = [joined(folder, value.partition("::")[0]) for name, value in given if not name]
            paths = [path for path in paths if files.has(path) and not path.startswith("/")]
            start = posixpath.commonpath(paths) if paths else folder
            candidates = [one + name for one in above(start and start + "/") for name in CONFIG_FILES]
        elif candidates[0].endswith(names.INERT) or not files.is_file(candidates[0]):
            self.terms |= exact(f"the settings of {candidates[0]}")
        for path in candidates:
            found = files.pytest_settings(path, 8 if self.run.runner == PYTEST_8 else 9)
            if found is not None:
                self.source, self.settings = path, dict(found)
                return

    def _with_files(self, words: list[str]) -> list[str]:
        """`@name` stands for the lines of a file. One that is not followed stays, as a word that is not understood."""
        found: list[str] = []
        for word in words:
            path = joined(self.run.folder, word[1:]) if word.startswith("@") else ""
            if path and not path.endswith(names.INERT) and self.files.is_file(path):
                self.named_files.add(path)
                found += filter(None, self.files.text(path).splitlines())
            else:
                found.append(word)
        return found

    def _read_words(self) -> None:
        runner = self.run.runner
        given = list(options.split(self.words, WITH_VALUE.get(runner, ()), bundles=self.picks_files))
        if runner in UNITTESTS:
            given = self._read_for_unittest(given)
        for name, value in given:
            if not name:
                if runner != DIFF_COVER:  # where its reports are
                    self._read_a_name(value)
            elif not (self.is_pytest and self._read_for_pytest(name, value)):
                self._read_an_option(name, value)

    def _read_for_unittest(self, given: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """Gives the rest. Tags and patterns become expressions like pytest's."""
        listed: dict[str, list[str]] = {"tag": [], "exclude-tag": [], "-k": []}
        rest = []
        for flag, value in given:
            name = UNITTEST_FLAGS.get(flag, flag)
            if name in listed:
                listed[name].append(value.strip("*"))
            elif name == "pattern":
                self.settings["python_files"] = [value]
            elif name != "top-level-directory":
                rest.append(("" if name == "start-directory" else name, value))
        tags = [f"({' or '.join(listed['tag'])})"] if listed["tag"] else []
        self.expressions["-m"] = " and ".join(tags + [f"not {tag}" for tag in listed["exclude-tag"]])
        self.expressions["-k"] = " or ".join(listed["-k"])
        self.terms |= limit(*(f"`{one}`" for one in self.expressions.values() if not expressions.parsed(one)))
        return rest

    def _read_for_pytest(self, name: str, value: str) -> bool:
        """Whether that is all there is to the option."""
        if name in self.expressions and expressions.parsed(value):
            self.expressions[name] = value
            return True
        if name in ("ignore", "ignore-glob") and "$" not in value:
            self._ignored.append(f"--{name}={joined(self.run.folder, value)}")
            return True
        if name == "deselect":
            self.deselected.append(joined(posixpath.dirname(self.source), value))
        return name in ("-c", "-o")

    def _read_an_option(self, name: str, value: str) -> None:
        runner = self.run.runner
        if name == "-W":
            self._filters.append(value)
        elif name == "rcfile":
            self._rcfile = value
        elif name in ("omit", "include", "source") and (self.picks_files or runner == COVERAGE_REPORT):
            self.terms |= coverage.setting(name, [value])
        elif runner not in DECIDING or name in DECIDING[runner]:
            self.terms |= options.terms_of(name, value, name if name.startswith("-") else f"--{name}")

    def _read_a_name(self, word: str) -> None:
        written, colons, inner = word.partition("::")
        path = joined(self.run.folder, written)
        if self.run.runner in UNITTESTS and not self.files.has(path):
            path, colons, inner = (self._dotted(word) or path + colons + inner).partition("::")
        if self.picks_files and "$" not in word and "[" not in inner and (self.files.has(path) or "*" in path):
            self.named.append((path or ".") + colons + inner)
        elif word not in ("discover", "--", "run", ""):
            self.terms |= limit(f"`{word}`") if self.picks_files else exact(f"`{word}`")

    def _dotted(self, name: str) -> str:
        """`shop.tests.CartTests` as `shop/tests.py::CartTests`. Empty if it names nothing."""
        parts = name.split(".")
        for end in range(min(len(parts), MOST_DOTS), 0, -1):
            module = joined(self.run.folder, "/".join(parts[:end]))
            if self.files.has(module + ".py"):
                return "::".join([module + ".py", *parts[end:]])
            if end == len(parts) and self.files.has(module):
                return module
        return ""

    @property
    def measures(self) -> bool:
        return f"--{RECORDED}" in self.words or self.terms >= coverage.MEASURED or self.run.runner == COVERAGE_REPORT

    def _collection(self) -> Settings:
        home = posixpath.dirname(self.source)
        roots = [name.partition("::")[0] for name in self.named]
        if not roots and home == self.run.folder:
            roots = [joined(home, root) or "." for root in self.settings.get("testpaths", [])]
            roots = [root for root in roots if "*" in root or self.files.has(root.strip("."))]
        keys = {key: self.settings[key] for key in CHOOSING if key in self.settings}
        if not self.is_pytest:
            keys = {"python_files": ["test*.py"], "norecursedirs": [], **keys}
        return Settings("", {**keys, "testpaths": roots or [self.run.folder or "."], "addopts": self._ignored})

    def _doctests(self) -> list[str]:
        if not self.is_pytest:
            return []
        globs = [value for name, value in options.split(self.words) if name == "doctest-glob"] or ["test*.txt"]
        return [*globs, "*.py"] if self.terms >= demand("doctest-modules") else globs

    @cached_property
    def choice(self) -> tuple[object, ...]:
        """All that decides which tests it picks."""
        picker = self.picker
        return picker.collection.reach, sorted(self.named), picker.doctests, sorted(self.expressions.items())

    @cached_property
    def facts(self) -> str:
        """All about it that is not harmless. Approvals sign this."""
        variables = sorted(pair for pair in self.variables.items() if pair[0].startswith(READ_BY_RUNNERS))
        return repr((self.run.runner, self.run.folder, sorted(self.terms), self.choice, variables))

    def __str__(self) -> str:
        words = [word for word in self.words if word != f"--{RECORDED}"]
        return f"{PYTEST if self.is_pytest else self.run.runner} {shlex.join(words)}".strip()

    def beside(self, other: Reading | None) -> str:
        """The command, and what sets it apart from another that its words do not show."""
        if not other:
            return str(self)
        parts = [f"{name}={value}" for name, value in self.variables.items() - other.variables.items()]
        for key, values in self.settings.items():
            if key != "addopts" and values != other.settings.get(key):
                own = [value for value in values if value not in other.settings.get(key, ())]
                parts.append(f"{key} = {' '.join(['...', *own] if len(values) > len(own) + MOST_SHOWN else values)}")
        unwritten = [term for term in self.terms if term in self.run.terms or term.name.startswith(coverage.PREFIX)]
        parts += [str(term) for term in unwritten if term not in other.terms]
        if self.run.folder not in ("", other.run.folder):
            parts.append(f"in {self.run.folder}")
        return "; ".join([str(self), *sorted(set(parts))])
