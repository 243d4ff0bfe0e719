"""What the programs in a recipe are for."""

from __future__ import annotations

import re
from functools import lru_cache

from freezegate.weakening.harness.commands.run import COVERAGE_REPORT, PYTEST, RECORDED

# The words that start a run of Python's tests, and the runner's name.
RUNNERS: dict[tuple[str, ...], str] = {
    **dict.fromkeys((("pytest",), ("py.test",), ("setup.py", "test"), ("hatch", "test")), PYTEST),
    **{(name,): name for name in ("unittest", "doctest", "nose2", "nosetests", "behave", "diff-cover")},
    **{(name, "test"): "django" for name in ("manage.py", "django-admin", "django-admin.py", "django")},
    **{("freezegate", name): f"freezegate {name}" for name in ("gate", "junit", "check", "retest")},
    **{("coverage", name): COVERAGE_REPORT for name in ("report", "xml", "html", "json")},
    **{(name, "run"): "pre-commit" for name in ("pre-commit", "prek")},
}
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
TOOLS = {
    **{name: name for name in ("make", "just", "tox", "nox", "invoke", "task")},
    **{"gmake": "make", "inv": "invoke"},
    **dict.fromkeys(PACKAGE_MANAGERS, "npm"),
    **dict.fromkeys(("hatch", "pdm", "poe", "pixi", "rye"), "hatch"),
}
# These run what follows them, and give its exit code.
WRAPPERS = """python py pypy uv uvx pipx poetry pipenv pdm hatch pixi rye conda mamba micromamba npx yarn pnpm bun tool
    run exec env time timeout nice sudo command xvfb-run coverage sh bash zsh source .""".split()  # noqa: SIM905
# After one of these options of a wrapper, `pytest` or `tox` is a package or a group.
NAMING = ("--with", "-w", "--from", "--spec", "--group", "--only-group", "--no-group", "--extra", "--package", "--name")
# These options of a wrapper take no value, so a program follows them.
SWITCHES = "-m -- -q --locked --frozen --no-sync --all-extras --all-groups --isolated --dev".split()  # noqa: SIM905
# Almost any option of these wrappers changes what runs: `command -v pytest`, `env -u PYTHONWARNINGS pytest`.
WITHOUT_OPTIONS = ("command", "env", "exec", "sudo")
# With one of these a wrapper runs nothing, or sets variables that are not read.
STEERING = ("-h", "--help", "-V", "--version", "--dry-run", "--env-file")
ENTERING = ("-C", "--chdir", "--cwd", "--directory")
PYTHON_SWITCHES = re.compile(r"-[bBdEIPqRsSuvm]+")  # the harmless ones; -O drops assertions, and -i the exit code
# These run no test and alter none, whatever files and programs they name.
BYSTANDERS = """echo printf cat ls cd pushd mkdir test [ [[ grep which type head tail wc diff du chmod pip pip3 install
    add sync uninstall download show pip-compile ruff black isort flake8 pylint mypy pyright ty pyrefly bandit codespell
    pyflakes pycodestyle pydocstyle eslint prettier tsc shellcheck sphinx-build mkdocs""".split()  # noqa: SIM905
INTERPRETER = re.compile(r"(python|pypy)[\d.t]*|\$\W*\w*(?i:python|py)\w*\W*")  # python3.12  $PYTHON
VARIABLE_PREFIX = re.compile(r"^\$\{\w+\}(?=\w)")  # ${PREFIX}pytest


@lru_cache(maxsize=4096)
def name_of(word: str) -> str:
    """`.venv/bin/python3.12` is python."""
    name = VARIABLE_PREFIX.sub("", word.rpartition("/")[2]).removesuffix(".exe")
    return "python" if INTERPRETER.fullmatch(name) else name.partition("@")[0]


class Prefix:
    """What the words before a runner add to its run."""

    def __init__(self) -> None:
        self.program = ""  # the last wrapper
        self.option = ""  # the last word, if it is an option that may take the next as its value
        self.last = ""
        self.folder = ""
        self.options: list[str] = []  # in the runner's own spelling
        self.strangers: list[str] = []  # programs and options that are not understood

    def add(self, word: str) -> None:
        option, self.last = self.option, word
        flag, has_value, value = word.partition("=")
        is_a_switch = word in SWITCHES or (self.program == "python" and PYTHON_SWITCHES.fullmatch(word))
        self.option = word if word.startswith("-") and not has_value and not is_a_switch else ""
        if self.program and (option in ENTERING or (flag in ENTERING and has_value)):
            self.folder = value or word
        elif name_of(word) in WRAPPERS and option not in NAMING:
            self.program = self.program if word == "run" else name_of(word)
            if word == "coverage":
                self.options.append(f"--{RECORDED}")
        elif self.program == "python" and "-W" in (option, word[:2]):
            self.options += ["-W" + word.removeprefix("-W")] if word != "-W" else []
        elif self.program == "coverage":
            if word not in ("-m", "-p", "-a", "--parallel-mode", "--append"):
                self.options.append(word)
        elif not is_a_switch and self._is_a_stranger(word, option):
            self.strangers.append(word)

    def _is_a_stranger(self, word: str, option: str) -> bool:
        if not word.startswith("-"):
            return not (option and self.program) and not word[:1].isdecimal()  # timeout 60
        if self.program == "python":
            return not word.startswith("-X")
        if self.program in WITHOUT_OPTIONS:
            return word not in ENTERING
        return word.partition("=")[0] in STEERING or (self.program.endswith("sh") and word == "-n")
