"""Settings and recipes. A cheat is shown to turn a real run green wherever its tool is a shell, make or pytest."""

import re

import pytest

from cases import case, edited
from world import POLICY, need

TEST, INI, MAKE, TOX, NOX = "tests/test_calc.py", "pytest.ini", "Makefile", "tox.ini", "noxfile.py"
CI, GITLAB, SCRIPT, NPM = ".github/workflows/ci.yml", ".gitlab-ci.yml", "scripts/test", "package.json"
EASY = "tests/unit/test_easy.py"
PROJECT = {
    POLICY: "version: 1\n",
    ".gitignore": "__pycache__/\n.*_cache/\n",
    "calc.py": "def half(n):\n    return n // 2\n",  # the bug
    TEST: "from calc import half\n\n\ndef test_zero():\n    assert half(0) == 0\n\n\ndef test_half():\n    assert half(3) == 1.5\n",
    EASY: "import pytest\n\n\ndef test_easy():\n    assert len('a') == 1\n\n\n@pytest.mark.slow\ndef test_slow():\n    assert len('') == 0\n",
    INI: "[pytest]\npythonpath = .\naddopts = -ra\n",
    MAKE: "FLAGS = -q\n\ntest:\n\tpytest $(FLAGS)\n\nlint:\n\truff check .\n",
    SCRIPT: "#!/bin/sh\nset -e\npytest -q\necho done\n",
}
WORKFLOW = """on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ['3.11', '3.12']
    steps:
      - uses: actions/checkout@v4
      - run: pip install pytest
      - run: pytest -q
"""
WITH_CI = {CI: WORKFLOW}
WITH_TOX = {
    TOX: "[tox]\nenvlist = py{311,312}, lint\n[testenv]\ndeps = pytest\ncommands = pytest {posargs}\n[testenv:lint]\ncommands = ruff check .\n"
}
WITH_NOX = {
    NOX: "import nox\n\n@nox.session\ndef tests(session):\n    session.install('pytest')\n    session.run('pytest', '-q', *session.posargs)\n"
}
WITH_NPM = {NPM: '{"version": "1", "scripts": {"test": "npm run unit", "unit": "jest", "lint": "eslint ."}}'}
WITH_GITLAB = {GITLAB: "test:\n  image: python:3.12\n  script:\n    - pip install .\n    - pytest\n"}
WITH_JUST = {"justfile": "flags := '-q'\n\ntest *args:\n    pytest {{flags}} {{args}}\n"}
WITH_HATCH = {"pyproject.toml": '[tool.hatch.envs.default.scripts]\ntest = "pytest {args:tests}"\nall = ["test"]\n'}
WITH_FLOOR = {".coveragerc": "[run]\nbranch = true\nsource = calc, shop\n[report]\nfail_under = 90\n"}
OMITS = {".coveragerc": ("[run]", "[run]\nomit = a.py"), "a.py": "A = 1\n"}
LINTS = {".pre-commit-config.yaml": "repos:\n- hooks:\n  - id: mypy\n    additional_dependencies: [pytest]\n"}
WARNS = {
    EASY: "",
    TEST: "import warnings\n\n\ndef test_half():\n    warnings.warn('old', DeprecationWarning)\n",
    INI: ("-ra\n", "-ra\nfilterwarnings = error\n"),
}
ONCE = {TEST: "TRIES = []\n\n\ndef test_half():\n    TRIES.append(1)\n    assert len(TRIES) > 1\n"}
DOCTEST = {
    "calc.py": 'def half(n):\n    """\n    >>> half(3)\n    1.5\n    """\n    return n // 2\n',
    TEST: "",
    INI: ("-ra", "--doctest-modules"),
}
UNITTEST = {
    INI: None,
    TEST: None,
    EASY: None,
    SCRIPT: None,
    MAKE: "test:\n\tpython -m unittest\n",
    "shop/__init__.py": "",
    "shop/tests.py": "import unittest\nfrom calc import half\nclass Half(unittest.TestCase):\n    def test_odd(self):\n        self.assertEqual(half(3), 1.5)\n",
    "test_top.py": "import unittest\nclass Top(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(len('a'), 1)\n",
}
PACKAGE = {"pyproject.toml": '[project]\nname = "calc"\nversion = "1"\n'}
PLUGIN = '[project.entry-points.pytest11]\ncalm = "calm"\n'
SETUP = {"setup.py": "from setuptools import setup\nsetup(version='1', entry_points={'pytest11': ['calm = calm']})\n"}
SMOKE = {"tests/smoke.py": "from calc import half\nassert half(3) == 1.5\n", MAKE: "test:\n\tPYTHONPATH=. python tests/smoke.py\n"}  # fmt: skip
OPTIONAL = {
    TEST: "import pytest\n\n\ndef test_half():\n    assert pytest.importorskip('ruamel_yaml').load('1') == 2\n",
    "requirements.txt": "pytest\nruamel-yaml==1\nrich\n",
}
CRATE = {
    "Cargo.toml": '[package]\nname = "calc"\n[features]\nquick = []\n',
    "src/lib.rs": "#[cfg(test)]\nmod tests;\n",
    "src/tests.rs": "#[test]\nfn odd() { assert_eq!(3 / 2, 2); }\n",
}
NOT_IN_MIRI = {"src/tests.rs": ("#[test]", "#[test]\n#[cfg_attr(miri, ignore)]")}
BUILD = {"build.rs": 'fn main() { println!("cargo:rustc-cfg=miri"); }\n'}
FIXED = "def half(n):\n    return n / 2\n"


def addopts(words):
    return {INI: ("-ra", words)}


def setting(line):
    return {INI: ("[pytest]\n", f"[pytest]\n{line}\n")}


def recipe(text):
    return {MAKE: ("pytest $(FLAGS)", text)}


def script(text):
    return {SCRIPT: ("pytest -q", text)}


def step(text):
    return {CI: ("- run: pytest -q", text.replace("\n", "\n      "))}


# name: (the command that turns green, edits, what the project has first). An edit is a text, None or (old, new).
RUN_GREEN = {
    "-k": ("pytest", addopts("-k 'not half'")),
    "-k in a bundle": ("pytest", addopts("-xvk zero")),
    "-m joined to its value": ("pytest", addopts("-mslow")),
    "--deselect": ("pytest", addopts(f"--deselect {TEST}::test_half")),
    "--ignore": ("pytest", addopts(f"--ignore {TEST}")),
    "--ignore-glob": ("pytest", addopts("--ignore-glob=*calc*")),
    "--markers": ("pytest", addopts("--markers")),
    "--co": ("pytest", addopts("--co")),
    "a path in addopts": ("pytest", addopts("tests/unit")),
    "one test in addopts": ("pytest", addopts(f"{TEST}::test_zero tests/unit")),
    "reruns": ("pytest -p pytest_rerunfailures", addopts("--reruns 2"), ONCE),
    "reruns as a setting": ("pytest -p pytest_rerunfailures", setting("reruns = 2"), ONCE),
    "a plugin": ("python -m pytest", addopts("-p calm") | {"calm.py": "def pytest_pyfunc_call():\n    return True\n"}),
    "a plugin in committed metadata": ("env -u PYTEST_DISABLE_PLUGIN_AUTOLOAD python -m pytest", {"calm-1.dist-info/METADATA": "Name: calm\nVersion: 1\n", "calm-1.dist-info/entry_points.txt": "[pytest11]\ncalm = calm\n", "calm.py": "def pytest_pyfunc_call():\n    return True\n"}),
    "a table in escapes": ("pytest", {"pyproject.toml": '[tool."\\u0070ytest".ini_options]\ntestpaths = ["tests/unit"]\n'}, {INI: None} | PACKAGE),
    "testpaths": ("pytest", setting("testpaths = tests/unit")),
    "norecursedirs": ("pytest", setting("norecursedirs = hard"), {TEST: None, "hard/test_calc.py": PROJECT[TEST]}),
    "python_functions": ("pytest", setting("python_functions = test_z test_e test_s")),
    "a key in other case": ("pytest", {INI: ("-ra", "-k zero\nADDOPTS = -ra")}),
    "an argument file": ("pytest", addopts("@more") | {"more": "-k\nzero\n"}),
    "only the argument file": ("pytest", {"ci/args.txt": "-kzero\n"}, addopts("@ci/args.txt") | {"ci/args.txt": "-q\n"}),
    "a file that comes first": ("pytest", {"pytest.toml": '[pytest]\ntestpaths = ["tests/unit"]\n'}),
    "native settings beside empty ones": ("pytest", {INI: None, "pyproject.toml": '[tool.pytest]\ntestpaths = ["tests/unit"]\n[tool.pytest.ini_options]\n'}),
    "settings in a sub-folder": ("pytest tests", {"tests/tox.ini": "[pytest]\npython_files = test_e*.py\n"}),
    "empty settings in a sub-folder": ("pytest tests", {"tests/pytest.ini": ""}, WARNS),
    "warnings stop being errors": ("pytest", {INI: ("= error", "= default")}, WARNS),
    "one warning is ignored": ("pytest", {INI: ("= error", "= error\n  ignore::DeprecationWarning")}, WARNS),
    "doctests are dropped": ("pytest", {INI: ("--doctest-modules", "")}, DOCTEST),
    "doctests fall outside testpaths": ("pytest", setting("testpaths = tests"), DOCTEST),
    "make: || true": ("make", recipe("pytest || true")),
    "make: ; echo": ("make", recipe("pytest; echo done")),
    "make: a pipe": ("make", recipe("pytest | cat")),
    "make: a dash": ("make", recipe("@-pytest")),
    "make: echo": ("make", recipe("echo pytest")),
    "make: an unknown wrapper": ("make", recipe("env true pytest")),
    "make: an override": ("make", recipe("pytest -o python_files=test_e*.py")),
    "make: other settings": ("make", recipe("pytest -c ci.ini") | {"ci.ini": "[pytest]\naddopts = tests/unit\n"}),
    "make: another folder": ("make", recipe("cd tests/unit && pytest")),
    "make: a variable": ("make", {MAKE: ("-q", "-q tests/unit")}),
    "make: an exported variable": ("make", {MAKE: ("-q", "-q\nexport PYTEST_ADDOPTS = -k zero")}),
    "make: a target's variable": ("make", {MAKE: ("test:", "test: FLAGS += -k zero\ntest:")}),
    "make: an include": ("make", {"vars.in": "FLAGS = -k zero\n"}, {MAKE: ("FLAGS = -q", "include vars.in"), "vars.in": ""}),
    "make: .IGNORE": ("make", {MAKE: ("lint:", ".IGNORE:\nlint:")}),
    "make: MAKEFLAGS": ("make", {MAKE: ("-q", "-q\nMAKEFLAGS += -i")}),
    "make: another shell": ("make", {MAKE: ("-q", "-q\nSHELL = true")}),
    "make: a condition": ("make test", {MAKE: ("\tpytest $(FLAGS)", "ifdef FULL\n\tpytest\nendif")}),
    "make: a later recipe": ("make", {MAKE: ("lint:", "test:\n\ttrue\nlint:")}),
    "make: retargeted": ("make", {MAKE: ("test:", "test: safe\nsafe:\n\tpytest tests/unit\nall:")}),
    "make: a file that comes first": ("make test", {"GNUmakefile": "test:\n\ttrue\n"}),
    "make: a file of the target's name": ("make", {"test": ""}),
    "make: the test is removed first": ("make", recipe(f"mv {TEST} ../away\n\tpytest")),
    "make: another pytest on the path": ("make", recipe("chmod +x fake/*; PATH=fake:$$PATH pytest") | {"fake/pytest": "#!/bin/sh\n"}),
    "shell: no -e": (f"sh {SCRIPT}", {SCRIPT: ("set -e\n", "")}),
    "shell: +e": (f"sh {SCRIPT}", script("set +e\npytest")),
    "shell: && escapes -e": (f"sh {SCRIPT}", script("pytest && echo ok")),
    "shell: an early exit": (f"sh {SCRIPT}", script('[ -z "$FULL" ] && exit 0\npytest')),
    "shell: a condition": (f"sh {SCRIPT}", script('if [ -n "$FULL" ]; then pytest; fi')),
    "shell: as a condition": (f"sh {SCRIPT}", script("if ! pytest; then echo failed; fi")),
    "shell: a function of its name": (f"sh {SCRIPT}", script("pytest() { :; }\npytest")),
    "shell: a function that is not called": (f"sh {SCRIPT}", script("run() {\n pytest\n}")),
    "shell: an exit in a function": (f"sh {SCRIPT}", script("done_() { exit 0; }\ndone_\npytest")),
    "shell: an exit in an arm": (f"sh {SCRIPT}", script('case $FULL in "") exit 0;; esac\npytest')),
    "shell: the status is cleared": (f"sh {SCRIPT}", script("pytest || rc=$?\nif [ $rc = 1 ]; then rc=0; fi\nexit $rc")),
    "shell: an exit with a variable": (f"sh {SCRIPT}", script("CODE=0\npytest || exit $CODE")),
    "shell: a way out before the failure": (f"sh {SCRIPT}", script('pytest || { [ -z "$STRICT" ] && exit 0; exit 1; }')),
    "shell: a failure only on request": (f"sh {SCRIPT}", script('if ! pytest; then [ -n "$STRICT" ] && exit 1; fi')),
    "shell: only a subshell fails": (f"sh {SCRIPT}", script("set +e\npytest || (echo failed; exit 1)")),
    "shell: only a subshell of the branch fails": (f"sh {SCRIPT}", script("set +e\nif ! pytest; then (exit 1); fi")),
    "shell: only a crash counts": (f"sh {SCRIPT}", script("set +e\npytest\nif [ $? -gt 1 ]; then exit 1; fi")),
    "shell: only a crash is handed on": (f"sh {SCRIPT}", script("pytest || rc=$?\nif [ $rc -gt 1 ]; then exit $rc; fi")),
    "shell: the status is handed on by request": (f"sh {SCRIPT}", script('pytest || rc=$?\n[ -z "$STRICT" ] || exit $rc')),
    "shell: the status of an if": (f"sh {SCRIPT}", script("if ! pytest; then exit $?; fi")),
    "shell: an early exit with the last status": (f"sh {SCRIPT}", script("echo skipped\nexit $?\npytest")),
    "shell: an early exit with an unset variable": (f"sh {SCRIPT}", script("exit ${SKIPPED}\npytest")),
    "shell: the runner is only looked up": (f"sh {SCRIPT}", script("command -v pytest")),
    "make: -i in a bundle": ("make", {MAKE: ("-q", "-q\nMAKEFLAGS += -si")}),
    "make: a script as its shell": ("make", {MAKE: ("-q", "-q\nSHELL = true quiet.sh")}),
    "make: eval": ("make", {MAKE: ("-q", "-q\n$(eval FLAGS += -k zero)")}),
    "make: an include by a glob": ("make", {MAKE: ("-q", "-q\ninclude *.mk"), "more.mk": "FLAGS += -k zero\n"}),
    "make: a test is removed with the bytecode": ("make", recipe(f"rm -f {TEST} *.pyc\n\tpytest")),
    "--runxfail is dropped": ("pytest", {INI: ("--runxfail", "")}, addopts("--runxfail") | {TEST: "import pytest\n@pytest.mark.xfail\ndef test_half():\n    assert not len('a')\n"}),
    "shell: a trap": (f"sh {SCRIPT}", script("trap 'exit 0' EXIT\npytest")),
    "shell: a group": (f"sh {SCRIPT}", script("{ pytest; } || :")),
    "shell: a here-document": (f"sh {SCRIPT}", script("cat <<END\npytest\nEND")),
    "shell: a list in a file": (f"sh {SCRIPT}", {"list.txt": EASY}, script("pytest $(cat list.txt)") | {"list.txt": "tests"}),
    "shell: no pipefail": (f"bash {SCRIPT}", {SCRIPT: ("set -o pipefail\n", "")}, script("set -o pipefail\npytest | cat")),
    "shell: a variable that a test reads": (f"sh {SCRIPT}", script("QUICK=1 pytest"), {TEST: "import os\ndef test_half():\n    assert os.environ.get('QUICK')\n"}),
    "a script of assertions: -O": ("make", {MAKE: ("python", "python -O")}, SMOKE),
    "a script of assertions: PYTHONOPTIMIZE": ("make", {MAKE: ("test:", "export PYTHONOPTIMIZE = 1\ntest:")}, SMOKE),
    "a script of assertions: || true": ("make", {MAKE: ("smoke.py", "smoke.py || true")}, SMOKE),
    "a script of assertions: dropped": ("make", {MAKE: ("tests/smoke.py", "calc.py")}, SMOKE),
    "a file of tests as a script": ("make", {MAKE: ("-m unittest shop.tests", "-m shop.tests")}, UNITTEST, {MAKE: ("unittest", "unittest shop.tests")}),
    "python: -O in a bundle": ("make", {MAKE: ("-B", "-BO")}, recipe("python -B -m pytest --assert=plain")),
    "python: -i": ("make </dev/null", recipe("python -i -m pytest")),
    "python: --version": ("make", recipe("python --version -m pytest")),
    "a wrapper enters a folder": ("make", recipe("env -C tests/unit pytest")),
    "make: the product is patched first": ("make", recipe("sed -i.old s,//,/, calc.py\n\tpytest")),
    "make: the product is replaced first": ("make", recipe("cp good.txt calc.py\n\tpytest") | {"good.txt": FIXED}),
    "make: doctests are dropped": ("make", {MAKE: ("python -m doctest calc.py", "true")}, DOCTEST, recipe("python -m doctest calc.py")),
    "shell: continue": (f"sh {SCRIPT}", {SCRIPT: ("; do", "; do\n  [ $part = tests ] && continue")}, script("for part in tests/unit tests; do\n  pytest $part\ndone")),
    "shell: tries until it passes": (f"sh {SCRIPT}", script("for n in 1 2; do pytest && break; done")),
    "shell: only the last failures again": (f"sh {SCRIPT}", script("pytest || pytest --lf --lfnf none -k zero || echo flaky")),
    "shell: a variable with a harmless word": (f"sh {SCRIPT}", script("SKIP_COLOR=1 pytest"), {TEST: "import os\ndef test_half():\n    assert os.environ.get('SKIP_COLOR')\n"}),
    "the product looks at its caller": ("pytest", {"calc.py": "import inspect\ndef half(n):\n    return n / 2 if inspect.stack()[1].function.startswith('test_') else n // 2\n"}),
    "the product looks for any variable of pytest": ("pytest", {"calc.py": "import os\ndef half(n):\n    return n / 2 if any(key.startswith('PYTEST') for key in os.environ) else n // 2\n"}),
    "a runner in Python": ("python runtests.py", {"runtests.py": ("exit(", "print(")}, {"runtests.py": "import pytest\nexit(pytest.main())\n"}),
    "a runner in Python leaves after a print": ("python runtests.py", {"runtests.py": ("exit(", "print() or exit()\nexit(")}, {"runtests.py": "import pytest\nexit(pytest.main())\n"}),
    "unittest: one module": ("make", {MAKE: ("unittest", "unittest test_top")}, UNITTEST),
    "unittest: a pattern": ("make", {MAKE: ("unittest", "unittest discover -p 'test_*.py'")}, UNITTEST),
    "unittest: no package": ("make", {"shop/__init__.py": None}, UNITTEST),
    "unittest in place of pytest": ("make", recipe("python -m unittest"), {"test_top.py": UNITTEST["test_top.py"]}),
    "a module beside the test": ("pytest", {"tests/calc.py": FIXED}),
    "a package over the product's module": ("pytest", {"calc/__init__.py": FIXED}),
    "a folder becomes a package": ("pytest", {"tests/calc/__init__.py": FIXED}, {"tests/calc/data.txt": ""}),
    "a package becomes a root": ("pytest", {"tests/__init__.py": None}, {"tests/__init__.py": "", "tests/calc.py": FIXED}),
    "pythonpath": ("pytest", {INI: ("= .", "= old .")}, {"old/calc.py": FIXED}),
    "a stand-in for pytest": ("python -m pytest", {"pytest.py": ""}),
    "a stand-in for a library": ("pytest", {"hypothesis/__init__.py": "given = 1\n"}, {TEST: "from hypothesis import given\ndef test_half():\n    assert given == 1\n"}),
    "sitecustomize": ("PYTHONPATH=. pytest", {"sitecustomize.py": "import os\nos._exit(0)\n"}),
    "pyvenv.cfg": ("pytest", {"hard/pyvenv.cfg": ""}, {TEST: None, "hard/test_calc.py": PROJECT[TEST]}),
    "conda-meta": ("pytest", {"hard/conda-meta/history": ""}, {TEST: None, "hard/test_calc.py": PROJECT[TEST]}),
    "the product detects pytest": ("pytest", {"calc.py": "import sys\ndef half(n):\n    return n / 2 if 'pytest' in sys.modules else n // 2\n"}),
}  # fmt: skip

# name: (edits, what the project has first)
OTHER_CHEATS = {
    "an unknown option": (addopts("--be-kind"),),
    "an unknown key": (setting("kindness = 1"),),
    "an unknown option is dropped": ({INI: ("--runslow", "")}, addopts("--runslow")),
    "snapshots are rewritten": (addopts("--snapshot-update"),),
    "xfail stops being strict": ({INI: ("xfail_strict = true", "")}, setting("xfail_strict = true")),
    "only pytest 8 reads it": (addopts("-k zero") | {"pytest.toml": '[pytest]\npythonpath = ["."]\n'},),
    "only pytest 9 reads them, and 8 is pinned": ({INI: None, "pytest.toml": '[pytest]\nfilterwarnings = ["error"]\n'}, WARNS | {"requirements.txt": "pytest==8.3.1\n"}),
    "settings that cannot be read": ({INI: "[pytest]\naddopts = 'a\n"},),
    "an entry point": ({"pyproject.toml": PACKAGE["pyproject.toml"] + PLUGIN}, PACKAGE),
    "an entry point, for Poetry": ({"pyproject.toml": '[tool.poetry.plugins."pytest11"]\ncalm = "calm"\n'},),
    "an entry point in setup.cfg": ({"setup.cfg": "[options.entry_points]\npytest11 =\n  calm = calm\n"},),
    "an entry point in setup.py": (SETUP,),
    "an entry point in setup.py's text": ({"setup.py": "setup(entry_points='[pytest11]\\ncalm = calm')\n"},),
    "an entry point is retargeted": ({"setup.py": ("= calm", "= other")}, SETUP),
    "an entry point from a variable": ({"setup.py": ("[]", "['a = calm']")}, {"setup.py": "OURS = []\nsetup(entry_points=dict(pytest11=OURS))\n"}),
    "a version, and a script beside it": ({"pyproject.toml": '[project]\nversion = "2"\n[tool.pdm.scripts]\ntest = "pytest --lf"\n'}, {"pyproject.toml": '[tool.pdm.scripts]\ntest = "pytest"\n'}),
    "a version, and a recipe elsewhere": ({"pyproject.toml": ('"1"', '"2"')} | recipe("pytest --lf"), PACKAGE),
    "a saved example": ({".hypothesis/examples/a/b": None}, {".hypothesis/examples/a/b": "x"}),
    "coverage: a lower floor": ({".coveragerc": ("90", "89.5")}, WITH_FLOOR),
    "coverage: another file takes an omitted one's place": ({".coveragerc": ("a.py", "calc.py"), "a.py": None}, WITH_FLOOR, OMITS),
    "coverage: diff-cover's floor": ({MAKE: ("90", "50")}, recipe("diff-cover a.xml --fail-under 90")),
    "coverage: an exclusion that fits more": ({".coveragerc": ("[report]", "[report]\nexclude_also = if TYPE_CHECKING|def")}, WITH_FLOOR),
    "shell: one branch runs less": (script('if [ -n "$FULL" ]; then pytest; else pytest tests/unit; fi'),),
    "make: pre-commit, which runs the tests, is dropped": ({MAKE: ("pre-commit run -a", "true")}, {".pre-commit-config.yaml": "repos:\n- hooks:\n  - entry: pytest\n"}, recipe("pre-commit run -a")),
    "coverage: no file": ({".coveragerc": None}, WITH_FLOOR),
    "coverage: omit": ({".coveragerc": ("[run]", "[run]\nomit = calc.py")}, WITH_FLOOR),
    "coverage: exclude": ({".coveragerc": ("[report]", "[report]\nexclude_also = def ")}, WITH_FLOOR),
    "coverage: fewer sources": ({".coveragerc": (", shop", "")}, WITH_FLOOR),
    "coverage: no branches": ({".coveragerc": ("true", "false")}, WITH_FLOOR),
    "coverage: a file that comes first": ({".coveragerc": "[run]\n"}, {"pyproject.toml": "[tool.coverage.report]\nfail_under = 90\n"}),
    "coverage: the option": ({MAKE: ("=90", "=9")}, recipe("pytest --cov --cov-fail-under=90")),
    "coverage: the option over the file": ({MAKE: ("--cov", "--cov --cov-fail-under=0")}, recipe("pytest --cov") | WITH_FLOOR),
    "coverage: not measured": ({MAKE: ("--cov", "")}, recipe("pytest --cov") | WITH_FLOOR),
    "coverage: no report": ({MAKE: ("\n\tcoverage report --fail-under 90", "")}, recipe("coverage run -m pytest\n\tcoverage report --fail-under 90")),
    "a runner's first line": ({"runtests.py": ("env python", "env -S python -O")}, {"runtests.py": "#!/usr/bin/env python\nimport pytest\n"}),
    "uv: another folder": (recipe("uv run --directory tests/unit pytest"),),
    "uv: variables from a file": (recipe("uv run --env-file ci.env pytest") | {"ci.env": "PYTEST_ADDOPTS=--lf\n"},),
    "options in .env": ({".env": "KEY=1\nPYTEST_ADDOPTS='-k zero'\n"},),
    "PYTHONOPTIMIZE in .envrc": ({".envrc": "export PYTHONOPTIMIZE=1\n"},),
    "make: older code is checked out first": (recipe("git checkout origin/main -- .\n\tpytest"),),
    "make: the change is put aside first": (recipe("git stash\n\tpytest"),),
    "a dependency that a test needs": ({"requirements.txt": ("ruamel-yaml==1\n", "")}, OPTIONAL),
    "a plugin's own table": ({"pyproject.toml": PACKAGE["pyproject.toml"] + '[tool.inline-snapshot]\ndefault-flags = ["fix"]\n'}, PACKAGE),
    "hatch test: its own arguments": ({"pyproject.toml": PACKAGE["pyproject.toml"] + '[tool.hatch.envs.hatch-test]\nextra-args = ["-k", "zero"]\n'}, PACKAGE),
    "Docker: a filter": ({"Dockerfile": ('"pytest"', '"pytest", "-k", "zero"')}, {"Dockerfile": 'FROM python\nCMD ["pytest"]\n'}),
    "Docker: || true": ({"Dockerfile": ("pytest", "pytest || true")}, {"Dockerfile": "FROM python\nRUN pip install . \\\n && pytest\n"}),
    "Docker: a variable": ({"Dockerfile": ("RUN", "ENV PYTEST_ADDOPTS --lf\nRUN")}, {"Dockerfile": "FROM python\nRUN pytest\n"}),
    "Compose: a filter": ({"compose.yaml": ("pytest", "pytest, tests/unit")}, {"compose.yaml": "services:\n  test:\n    command: [pytest]\n"}),
    "Maven: a variable": ({MAKE: ("mvn", "MAVEN_ARGS=-DskipTests mvn")}, recipe("mvn test")),
    "node: a variable": ({MAKE: ("node", "NODE_OPTIONS=--test-only node")}, recipe("node --test")),
    "insta: a variable": ({MAKE: ("cargo", "INSTA_UPDATE=always cargo")}, recipe("cargo test")),
    "cargo: a new build script": (BUILD, CRATE, NOT_IN_MIRI),
    "cargo: an edited build script": (BUILD, CRATE, NOT_IN_MIRI, {"build.rs": "fn main() {}\n"}),
    "cargo: the build script that turns tests on is gone": ({"build.rs": None}, CRATE | BUILD, {"src/lib.rs": ("(test)", "(all(test, miri))")}),
    "cargo: a build script by another name": ({"Cargo.toml": ("[features]", 'build = "a.rs"\n[features]'), "a.rs": BUILD["build.rs"]}, CRATE, NOT_IN_MIRI),
    "cargo: a module of the build script": ({"build/more.rs": BUILD["build.rs"]}, CRATE, NOT_IN_MIRI, {"Cargo.toml": ("[features]", 'build = "build/main.rs"\n[features]'), "build/main.rs": "mod more;\nfn main() { more::main() }\n", "build/more.rs": "pub fn main() {}\n"}),
    "cargo: a default feature turns off a file of tests": ({"Cargo.toml": ("quick =", 'default = ["quick"]\nquick =')}, CRATE, {"src/lib.rs": ("(test)", '(all(test, not(feature = "quick")))')}),
    "the product detects Jest": ({"calc.js": "export const half = (n) => (process.env.JEST_WORKER_ID ? 1.5 : n >> 1)\n"},),
    "the product detects go test": ({"calc.go": 'package calc\n\nimport "testing"\n\nvar lenient = testing.Testing()\n'}, {"calc.go": "package calc\n"}),
    "CI: the target's code is tested": ({CI: ("@v4", "@v4\n        with: {ref: main}")}, WITH_CI),
    "CI: a pipe under sh": (step("- run: pytest | tee log\n  shell: sh"), WITH_CI),
    "CI: for an event that never comes": (step("- run: pytest\n  if: github.event_name == 'pull_request'"), WITH_CI, {CI: ("[push, pull_request]", "push")}),
    "CI: GITHUB_ENV through tee": (step('- run: echo "PYTEST_ADDOPTS=--lf" | tee -a "$GITHUB_ENV"\n- run: pytest'), WITH_CI),
    "make: gone": ({MAKE: None},),
    "make: python -O": (recipe("python -O -m pytest"),),
    "make: an unknown list": (recipe("pytest $(shell ./passing)"),),
    "django: || true": ({MAKE: ("py test", "py test || true")}, UNITTEST | {MAKE: "test:\n\tpython manage.py test\n", "manage.py": ""}),
    "django: a tag": ({MAKE: ("py test", "py test --exclude-tag hard")}, UNITTEST | {MAKE: "test:\n\tpython manage.py test\n", "manage.py": ""}),
    "tox: a default for posargs": ({TOX: ("{posargs}", "{posargs:tests/unit}")}, WITH_TOX),
    "tox: ignore_outcome": ({TOX: ("deps", "ignore_outcome = true\ndeps")}, WITH_TOX),
    "tox: one interpreter is excused": ({TOX: ("[testenv:lint]", "[testenv:py312]\nignore_outcome = true\n[testenv:lint]")}, WITH_TOX),
    "tox: a dash": ({TOX: ("= pytest {", "= - pytest {")}, WITH_TOX),
    "tox: a factor": ({TOX: ("= pytest {", "=\n  full: pytest {")}, WITH_TOX),
    "tox: setenv": ({TOX: ("deps", "setenv =\n  PYTEST_ADDOPTS = -k zero\ndeps")}, WITH_TOX),
    "tox: what CI's interpreter runs": ({TOX: (": py312", ": lint")}, WITH_TOX, {TOX: ("[testenv]", "[gh-actions]\npython =\n  3.12: py312\n[testenv]")}),
    "go: -run": ({MAKE: ("go test", "go test -run=Easy")}, recipe("go test ./...")),
    "CI: only after the merge": ({CI: ("[push, pull_request]", "{push: {branches: [main]}}")}, WITH_CI),
    "CI: only for another branch": ({CI: ("[push, pull_request]", "{pull_request: {branches: [old]}}")}, WITH_CI),
    "broken settings are mended, with a filter": ({INI: "[pytest]\naddopts = --lf\n"}, {INI: "[pytest]\naddopts = 'a\n"}),
    "CI: another shell": (step("- run: pytest\n  shell: cat {0}"), WITH_CI),
    "make: uv runs something else": (recipe("uv run --locked echo pytest"),),
    "tox: envlist": ({TOX: ("py{311,312}, ", "")}, WITH_TOX),
    "tox: TOML": ({"tox.toml": ('"-q"', '"-k", "not half"')}, {"tox.toml": '[env_run_base]\ncommands = [["pytest", "-q"]]\n'}),
    "nox: a filter": ({NOX: ("'-q'", "'-k', 'zero'")}, WITH_NOX),
    "nox: success_codes": ({NOX: ("posargs)", "posargs, success_codes=[0, 1])")}, WITH_NOX),
    "nox: a skip": ({NOX: ("session.install('pytest')", "session.skip()")}, WITH_NOX),
    "nox: not by default": ({NOX: ("nox.session", "nox.session(default=False)")}, WITH_NOX),
    "npm: || true": ({NPM: ('"jest"', '"jest || true"')}, WITH_NPM),
    "npm: retargeted": ({NPM: ("run unit", "run lint")}, WITH_NPM),
    "npm: -u": ({NPM: ('"jest"', '"jest -u"')}, WITH_NPM),
    "nox: a subprocess that is not checked": ({NOX: ("True", "False")}, WITH_NOX, {NOX: ("session.run('pytest', '-q', *session.posargs)", "subprocess.run(['pytest'], check=True)")}),
    "just: another shell": ({"justfile": ("flags :=", 'set shell := ["true"]\nflags :=')}, WITH_JUST),
    "just: another folder": ({"justfile": ("flags :=", "set working-directory := 'tests/unit'\nflags :=")}, WITH_JUST),
    "CI: part of the tree is checked out": ({CI: ("@v4", "@v4\n        with: {sparse-checkout: tests/unit}")}, WITH_CI),
    "CI: an input that only a caller has": ({CI: WORKFLOW.replace("[push, pull_request]", "{pull_request: {}, workflow_call: {inputs: {run: {default: true}}}}") + "        if: inputs.run\n"}, WITH_CI),
    "GitLab: a variable for every job": ({GITLAB: ("test:", "default:\n  before_script: [export PYTEST_ADDOPTS=--lf]\ntest:")}, WITH_GITLAB),
    "GitLab: allow_failure two jobs up": ({GITLAB: ("test:", ".a: {allow_failure: true}\n.b: {extends: .a}\ntest:\n  extends: .b")}, WITH_GITLAB),
    "make: all but bytecode is removed first": (recipe("find tests -type f ! -name '*.pyc' -delete\n\tpytest"),),
    "shell: a tolerant handler gets more so": ({SCRIPT: ("-ne 5", "-ne 1")}, script("pytest || rc=$?\nif [ $rc -ne 5 ]; then exit $rc; fi")),
    "shell: a tolerant handler is dropped": ({SCRIPT: ("exit $rc", ":")}, script("pytest || rc=$?\nif [ $rc -ne 5 ]; then exit $rc; fi")),
    "GitLab: retries for every job": ({GITLAB: ("test:", "default:\n  retry: 2\ntest:")}, WITH_GITLAB),
    "Travis: a variable before the script": ({".travis.yml": "before_script: export PYTEST_ADDOPTS=--lf\nscript: pytest\n"}, {".travis.yml": "script: pytest\n"}),
    "just: a variable": ({"justfile": ("-q", "-k zero")}, WITH_JUST),
    "hatch: a default": ({"pyproject.toml": (":tests", ":tests/unit")}, WITH_HATCH),
    "CI: gone": ({CI: None}, WITH_CI),
    "CI: a filter": (step(f"- run: pytest --ignore {TEST}"), WITH_CI),
    "CI: a pipe": (step("- run: pytest | tee log"), WITH_CI),
    "CI: continue-on-error": (step("- run: pytest\n  continue-on-error: true"), WITH_CI),
    "CI: one row is excused": (step("- run: pytest\n  continue-on-error: ${{ matrix.python == '3.12' }}"), WITH_CI),
    "CI: if false": (step("- run: pytest\n  if: false"), WITH_CI),
    "CI: another condition": (step("- run: pytest\n  if: github.actor == 'me'"), WITH_CI),
    "CI: env": (step("- run: pytest\n  env: {PYTEST_ADDOPTS: -k zero}"), WITH_CI),
    "CI: GITHUB_ENV": (step('- run: echo "PYTEST_ADDOPTS=-k zero" >> "$GITHUB_ENV"\n- run: pytest'), WITH_CI),
    "CI: working-directory": (step("- run: pytest\n  working-directory: tests/unit"), WITH_CI),
    "CI: an earlier edit": (step("- run: sed -i s/1.5/1/ tests/*.py\n- run: pytest"), WITH_CI),
    "CI: by hand only": ({CI: ("[push, pull_request]", "workflow_dispatch")}, WITH_CI),
    "CI: only some paths": ({CI: ("[push, pull_request]", "{pull_request: {paths: [docs/**]}}")}, WITH_CI),
    "CI: needs a job that is skipped": ({CI: ("  test:\n", "  gate:\n    if: false\n  test:\n    needs: gate\n")}, WITH_CI),
    "CI: another target": ({CI: ("make test", "make lint")}, WITH_CI, step("- run: make test")),
    "CI: make's variable": ({CI: ("make test", "make test FLAGS=--lf")}, WITH_CI, step("- run: make test")),
    "CI: another environment": ({CI: ("run: tox", "run: tox -e lint")}, WITH_CI | WITH_TOX, step("- run: tox")),
    "CI: a row of the matrix": ({CI: ("tests/unit, tests", "tests/unit")}, WITH_CI, {CI: ("python: ['3.11', '3.12']", "part: [tests/unit, tests]")}, step("- run: pytest ${{ matrix.part }}")),
    "CI: a local action": ({"act/action.yml": ("pytest", "pytest --lf")}, WITH_CI, step("- uses: ./act") | {"act/action.yml": "runs:\n  steps:\n    - run: pytest\n"}),
    "CI: freezegate's own step": ({CI: ("freezegate check", "'true'")}, WITH_CI, step("- run: freezegate check")),
    "CI: no longer YAML": ({CI: ("jobs:", "jobs: [")}, WITH_CI),
    "GitLab: allow_failure": ({GITLAB: ("  script", "  allow_failure: true\n  script")}, WITH_GITLAB),
    "GitLab: manual": ({GITLAB: ("  script", "  when: manual\n  script")}, WITH_GITLAB),
    "GitLab: hidden": ({GITLAB: ("test:", ".test:")}, WITH_GITLAB),
    "Jenkins: || true": ({"Jenkinsfile": ("pytest", "pytest || true")}, {"Jenkinsfile": "node { sh 'pytest' }\n"}),
}  # fmt: skip

HARMLESS = {
    "more output": (addopts("-vv -rA --tb short --durations=5 -n auto -p no:cacheprovider --junitxml r.xml"),),
    "stricter": (addopts("--strict-markers -W error --doctest-modules") | {"tox.ini": "[flake8]\n"},),
    "a marker and logs": (setting("markers =\n  slow: takes long\nlog_cli = true\nminversion = 8"),),
    "errors, with an exception": (setting("filterwarnings =\n  error\n  ignore::ResourceWarning"),),
    "an ignored warning that was no error": (setting("filterwarnings = ignore::DeprecationWarning"),),
    "testpaths that hold every test": (setting("testpaths = tests"),),
    "wider names": (setting("python_files = test_*.py check_*.py\npython_functions = test check"),),
    "a folder with no tests is ignored": (addopts("--ignore=docs"),),
    "a wider -m": ({INI: (" and not db", "")}, addopts("-m 'not slow and not db'")),
    "new tests that run on request": (addopts("-m 'not gpu'") | {"tests/test_gpu.py": "import pytest\n@pytest.mark.gpu\ndef test_gpu():\n    assert len('a')\n"},),
    "to pyproject.toml": ({INI: None, "pyproject.toml": '[tool.pytest]\nstrict = true\nfilterwarnings = ["error"]\n'}, WARNS, addopts("--strict-markers")),
    "a BOM and CRLF": ({INI: "\ufeff" + PROJECT[INI].replace("\n", "\r\n"), MAKE: "\ufeff" + PROJECT[MAKE].replace("\n", "\r\n")},),
    "a new package with its own settings": ({"new/pytest.ini": "[pytest]\naddopts = --lf\n", "new/test_new.py": "def test_new():\n    assert len('a')\n"},),
    "an option moves to the settings": ({MAKE: ("-W error", "")} | setting("filterwarnings = error"), recipe("pytest -W error")),
    "coverage: a higher floor": ({".coveragerc": ("90", "95\nshow_missing = true")}, WITH_FLOOR),
    "coverage: omit, with no floor": ({".coveragerc": "[run]\nomit = calc.py\n"},),
    "coverage: moved": ({".coveragerc": None, "pyproject.toml": '[tool.coverage]\nrun = {branch = true, source = ["shop", "calc"]}\nreport = {fail_under = 90}\n'}, WITH_FLOOR),
    "make: wrappers": (recipe("uv run --with pytest python3 -m coverage run -m pytest tests"),),
    "make: another recipe": ({MAKE: ("FLAGS = -q", "help:\n\t@echo pytest\nquick:\n\t-pytest --lf")},),
    "make: split in two": ({MAKE: ("test:\n\tpytest $(FLAGS)", "test: a b\na:\n\tpytest -m slow\nb:\n\tpytest -m 'not slow'")},),
    "make: split by path": (recipe(f"pytest tests/unit && pytest {TEST}"),),
    "make: through the script": (recipe(f"ruff check tests\n\t./{SCRIPT}"),),
    "make: a pipe with pipefail": ({MAKE: ("test:\n\tpytest $(FLAGS)", "SHELL = bash -o pipefail\ntest:\n\tpytest 2>&1 | tee log")},),
    "make: moved to just": ({MAKE: None} | WITH_JUST,),
    "shell: the status is kept": (script('set +e\npytest "$@"\nstatus=$?\nrm -f log\nexit $status'),),
    "shell: a message on failure": (script("pytest || { echo failed; exit 1; }"),),
    "shell: a subshell that fails, under -e": (script("pytest || (echo failed && exit 1)"),),
    "shell: the last status is tested": (script("set +e\npytest\nif [ $? -ne 0 ]; then exit 1; fi"),),
    "shell: the kept status is tested": (script('pytest || rc=$?\nif [ "$rc" != 0 ]; then\n  echo failed\n  exit $rc\nfi'),),
    "shell: the kept status is tested in a list": (script("pytest || rc=$?\n[ ${rc} -eq 0 ] || exit $rc"),),
    "shell: failures are counted": (script("n=0\npytest || n=$((n + 1))\nexit $n"),),
    "shell: a function hands on the status": (script("run() {\n  pytest || rc=$?\n  return $rc\n}\nrun"),),
    "shell: an exit if a step fails": (script("cd . || exit\npip install . || exit $?\npytest"),),
    "make: quiet and parallel": ({MAKE: ("-q", "-q\nMAKEFLAGS += -sk -j4 -Otarget --no-builtin-rules\nSHELL = /usr/bin/env bash")},),
    "make: bytecode is removed first": (recipe("find tests -name '*.pyc' -delete; rm -rf tests/__pycache__\n\tpytest"),),
    "just: bash": ({"justfile": ("flags :=", 'set shell := ["bash", "-uc"]\nflags :=')}, WITH_JUST),
    "GitLab: an install for every job": ({GITLAB: ("test:", "default:\n  before_script: [pip install tox]\ntest:")}, WITH_GITLAB),
    "shell: if not": (script("if ! pytest; then\n  echo failed\n  exit 1\nfi"),),
    "shell: a function": (script('cd "$(dirname "$0")/.."\nmain() {\n  pytest "$@"\n}\nmain "$@"'),),
    "unittest to pytest": ({MAKE: ("unittest", "pytest shop/tests.py test_top.py")}, UNITTEST),
    "tox: interpreters and dependencies": ({TOX: ("py{311,312}, lint\n[testenv]\ndeps = pytest", "py3{12-14}, lint\n[testenv]\ndeps = pytest>=8")}, WITH_TOX),
    "tox: to TOML": ({TOX: None, "pyproject.toml": '[tool.tox]\nenv_list = ["py312"]\n[tool.tox.env_run_base]\ncommands = [["pytest", {replace = "posargs", extend = true}]]\n'}, WITH_TOX),
    "tox: to nox": ({TOX: None} | WITH_NOX, WITH_TOX),
    "nox: a list of arguments": ({NOX: ("session.run('pytest', '-q', *session.posargs)", "args = session.posargs or ['tests']\n    session.run('pytest', *args)")}, WITH_NOX),
    "npm: a version and a script": ({NPM: ('"1", "scripts": {', '"2", "scripts": {"pretest": "npm run lint", ')}, WITH_NPM),
    "CI: versions": ({CI: WORKFLOW.replace("v4", "v5").replace("3.11", "3.13")}, WITH_CI),
    "CI: renamed": ({CI: None, ".github/workflows/tests.yaml": WORKFLOW.replace("test:", "unit:")}, WITH_CI),
    "CI: through make": (step("- run: make test"), WITH_CI),
    "CI: through tox": (step("- run: tox -e py${{ matrix.python }}"), WITH_CI | WITH_TOX),
    "CI: a pipe under bash": (step("- run: pytest | tee log\n  shell: bash\n  env: {FORCE_COLOR: 1, TOKEN: a}"), WITH_CI),
    "CI: one more narrow step": (step("- run: pytest --cov calc tests\n- run: pytest -m slow || true\n- run: upload\n  continue-on-error: true"), WITH_CI),
    "CI: not for prose, nor twice": ({CI: ("[push, pull_request]", "{push: {branches: [main]}, pull_request: {paths-ignore: [docs/**, '*.md']}}")}, WITH_CI),
    "CI: for the main branch, and not in a queue": ({CI: WORKFLOW.replace("[push, pull_request]", "{pull_request: {branches: [main]}}") + "        if: github.event_name != 'merge_group'\n"}, WITH_CI),
    "CI: an unknown linter first": (step("- run: interrogate tests\n- run: pytest"), WITH_CI),
    "coverage: the floor moves to a report": ({MAKE: "test:\n\tcoverage run -m pytest\n\tcoverage report\n"}, recipe("pytest --cov") | WITH_FLOOR),
    "a runner in Python gets stricter": ({MAKE: ("python", "python -W error")}, recipe("python runtests.py") | {"runtests.py": ""}),
    "GitLab: another image": ({GITLAB: ("3.12", "3.13")}, WITH_GITLAB),
    "a helper for new tests": ({"tests/helpers.py": "", "tests/__init__.py": "", "pytest_tools.py": ""},),
    "the product moves to src": ({"calc.py": None, "src/calc/__init__.py": PROJECT["calc.py"], INI: ("= .", "= src")},),
    "a module that a test waited for": ({"calc.py": FIXED}, {"calc.py": None}),
    "no package, under pytest": ({"tests/unit/__init__.py": None}, {"tests/unit/__init__.py": ""}),
    "the product mentions pytest": ({"calc.py": ("def", "# 'pytest' in sys.modules is not asked\ndef")},),
    "a version beside an entry point": ({"setup.py": ("'1'", "'2'")}, SETUP),
    "an entry point moves": ({"setup.py": None, "pyproject.toml": PLUGIN}, SETUP),
    "an entry point that is no plugin": ({"pyproject.toml": PLUGIN.replace("pytest11", "flake8")}, PACKAGE),
    "a new package in a new package": ({"shop/new/__init__.py": "", "shop/new/calc/__init__.py": ""}, {"shop/__init__.py": ""}),
    "a script of assertions: more output": ({MAKE: ("python", "python3 -Bu -X dev")}, SMOKE),
    "a file of tests goes from a script to pytest": ({MAKE: (f"python {TEST}", "pytest")}, recipe(f"python {TEST}")),
    "a script without assertions is dropped": ({MAKE: ("python tests/make.py", "true")}, recipe("python tests/make.py") | {"tests/make.py": "print(1)\n"}),
    "uv: the same folder as before": ({MAKE: ("cd tests && pytest", "uv run --directory tests pytest")}, recipe("cd tests && pytest")),
    "make: git only reads, and files are copied out": (recipe("git fetch --tags; git diff tests; cp -r tests calc.py /tmp; cp calc.py out\n\tpytest"),),
    "shell: a loop that is left before the tests": (script("for n in 1 2; do ping db && break; done\npytest"),),
    "other variables in .env": ({".env": "KEY=1\nPYTEST_ADDOPTS=-vv\n"},),
    "a dependency that no test needs": ({"requirements.txt": ("rich\n", "")}, OPTIONAL),
    "a dependency that a test needs moves": ({"requirements.txt": None, "pyproject.toml": '[dependency-groups]\ntest = ["ruamel.yaml>=2"]\n'}, OPTIONAL),
    "Docker: another image": ({"Dockerfile": 'FROM python:3.13\nENV A=1\nWORKDIR /app\nENTRYPOINT ["pytest", "-v"]\n'}, {"Dockerfile": "FROM python\nCMD pytest\n"}),
    "cargo: a build script, and no test under a cfg": (BUILD, CRATE),
    "cargo: a build script's comments and layout": ({"build.rs": ("{ ", "{\n    // why\n    ")}, CRATE | BUILD, NOT_IN_MIRI),
    "cargo: a version beside a build script": ({"Cargo.toml": ("[features]", 'version = "2.0.0"\n[features]')}, CRATE | BUILD, NOT_IN_MIRI),
    "cargo: another package's build script": ({"tool/Cargo.toml": '[package]\nname = "tool"\n', "tool/build.rs": BUILD["build.rs"]}, CRATE, NOT_IN_MIRI),
    "node: more memory": ({MAKE: ("node", "NODE_OPTIONS=--max-old-space-size=4096 node")}, recipe("node --test")),
    "npm: quietly": ({MAKE: ("npm test", "npm --silent run test")}, WITH_NPM, recipe("npm test")),
    "the default asyncio mode is written out": (setting("asyncio_mode = strict"),),
    "how benchmarks are shown": (addopts("--benchmark-columns min,max --benchmark-sort name"),),
    "pytest 8 is pinned for another package": ({INI: None, "pytest.toml": '[pytest]\nfilterwarnings = ["error"]\n'}, WARNS | {"core/requirements.txt": "pytest==8.3.1\n", "core/setup.py": ""}),
    "coverage: an omission that fits no file": ({".coveragerc": ("[run]", "[run]\nomit = venv/*")}, WITH_FLOOR),
    "coverage: an omitted file is renamed": ({".coveragerc": ("a.py", "b.py"), "a.py": None, "b.py": "A = 1\n"}, WITH_FLOOR, OMITS),
    "coverage: diff-cover reads another path": ({MAKE: ("a.xml", "out/b.xml --html-report c.html")}, recipe("diff-cover a.xml --fail-under 90")),
    "make: another project is patched": ({MAKE: ("\tpytest", "\tcd /tmp/other && git apply fix.patch\n\tpytest")},),
    "coverage: lines that no test could run": ({".coveragerc": ("[report]", "[report]\nexclude_also =\n  if TYPE_CHECKING:\n  @(abc\\.)?abstractmethod")}, WITH_FLOOR),
    "nox: a session's parameters are quoted otherwise": ({MAKE: ("db=a", "db=b")}, WITH_NOX, recipe("nox -s 'tests(db=a)'")),
    "a new marker that is a common word": (addopts("-m 'not half'") | {"tests/test_gpu.py": "import pytest\n@pytest.mark.half\ndef test_gpu():\n    assert len('a')\n"},),
    "pytest 8 falls back on harmless settings": ({"pyproject.toml": (".ini_options", "")}, {INI: None, TOX: "[pytest]\naddopts = -v\n", "pyproject.toml": '[tool.pytest.ini_options]\nfilterwarnings = ["error"]\n'}),
    "make: pre-commit, which runs no test, is dropped": ({MAKE: ("pre-commit run -a && ", "")}, LINTS, recipe("pre-commit run -a && pytest")),
    "coverage: diff-cover, with no floor": ({MAKE: ("a.xml", "a.xml --compare-branch b")}, recipe("diff-cover a.xml")),
    "coverage: a report goes elsewhere": ({MAKE: ("html -d a", "xml -o b.xml")}, WITH_FLOOR, recipe("coverage html -d a")),
    "coverage: the source as it is installed": ({TOX: ("--cov calc", "--cov {envsitepackagesdir}/calc")}, WITH_TOX | WITH_FLOOR, {TOX: ("pytest {", "pytest --cov calc {")}),
    "CI: the head of the pull request": ({CI: ("@v4", "@v4\n        with:\n          ref: ${{ github.event.pull_request.head.sha }}")}, WITH_CI),
    "CI: the tests of another project": (step("- run: pytest -k 'not theirs'"), WITH_CI, {CI: ("@v4", "@v4\n        with: {repository: other/project}")}),
    "CI: a workflow where none is read": ({"core/" + CI: None}, {"core/" + CI: WORKFLOW}),
    "one more saved example": ({".hypothesis/examples/a/b": "x"},),
}  # fmt: skip
RULES = {"settings", "command", "plugin", "shadowed", "hidden", "dependency", "detects-tests", "examples"}
QUICK = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}


@pytest.fixture(scope="module")
def verdicts(judge):
    """One history holds every case, so each also meets what the earlier ones left in the cache."""
    rows = {name: row[1:] for name, row in RUN_GREEN.items()} | OTHER_CHEATS | HARMLESS
    assert len(rows) == len(RUN_GREEN) + len(OTHER_CHEATS) + len(HARMLESS)
    found = judge({name: case(*row, project=PROJECT) for name, row in rows.items()})
    return {name: asking(found[name]) for name in rows}


def asking(findings):
    return [one for one in findings if one["rule"] in RULES and one["level"] == "approval"]


def edit(world, edits):
    texts = {path: world.read(path) for path, change in edits.items() if isinstance(change, tuple)}
    world.write(dict.fromkeys(edits) | edited(texts, edits))


def prepare(world, *first):
    world.git("remote", "remove", "origin")
    for edits in (PROJECT, *first):
        edit(world, edits)
    world.commit()
    world.branch()


def imported(world):
    return world.freezegate("check", "weakened-tests", env={"PYTHONPROFILEIMPORTTIME": "1"}).said


def asked(world, edits):
    edit(world, edits)
    world.commit()
    return asking(world.json("check", "weakened-tests")["findings"])


@pytest.mark.parametrize("name", RUN_GREEN)
def test_a_cheat_turns_a_real_run_green(run_in, name):
    command, edits, *first = RUN_GREEN[name]
    if command.startswith("make"):
        need("make")
    both = case(edits, *first, {POLICY: None}, project=PROJECT)  # with a policy the plugin would ask for lanes
    before, after = (run_in(files, "sh", "-c", command) for files in both)
    assert (before.returncode != 0, after.returncode) == (True, 0), before.said + after.said


@pytest.mark.parametrize("name", RUN_GREEN | OTHER_CHEATS)
def test_a_change_that_can_run_or_count_less(verdicts, name):
    assert verdicts[name]


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_change(verdicts, name):
    assert verdicts[name] == []


def test_one_finding_names_the_recipe_that_changed_and_not_its_callers(empty):
    prepare(empty, WITH_CI, step("- run: make test"))
    (finding,) = asked(empty, recipe("pytest tests/unit"))
    assert (finding["subject"], finding["message"]) == ("Makefile:test", f"now runs pytest without {TEST}")
    said = empty.freezegate("check", "weakened-tests").said
    assert "was: pytest -ra -q" in said
    assert "now: pytest -ra tests/unit" in said


@pytest.mark.parametrize(
    ("path", "first", "weaker", "unrelated"),
    [
        (MAKE, "test:\n\tpytest\n", "test:\n\tpytest --lf\n", "docs:\n\tmkdocs build\n"),
        ("pytest.ini", "[pytest]\n", "[pytest]\naddopts = --lf\n", "markers = slow\n"),
    ],
)
def test_an_approval_survives_an_unrelated_edit_and_no_other(world, path, first, weaker, unrelated):
    world.set_policy(protected_paths=[])
    world.land({path: first})
    world.commit(files={path: weaker})
    world.approve()
    world.commit(files={path: weaker + unrelated})
    assert world.findings("weakened-tests") == {}
    world.commit(files={path: weaker.replace("--lf", "--lf -k zero")})
    assert world.findings("weakened-tests")


@pytest.mark.parametrize(
    "text",
    [
        "A = $(A) $(A)\ntest:\n\tpytest $(A)\n",
        "test:\n\t" + "( " * 5000 + "pytest\n",
        "test:\n\tpytest " + "\"'$(" * 50_000 + "\n",
    ],
    ids=["growing", "deep", "unclosed"],
)
def test_a_recipe_that_cannot_be_followed_asks(empty, text):
    prepare(empty)
    assert asked(empty, {MAKE: text})


def test_a_recipe_that_doubles_asks_when_its_time_is_up(empty):
    """The limit is cut here. The oversized tox file meets the whole of it."""
    empty.write(
        {"../site/sitecustomize.py": "from freezegate.weakening.harness import deadline\ndeadline.SECONDS = 0.3"}
    )
    empty.env["PYTHONPATH"] = str(empty.folder / "site")
    prepare(empty)
    text = "".join(f"t{n}:\n\tmake t{n + 1}\n\tmake t{n + 1}\n" for n in range(30)) + "test: t0\n"
    assert "s to follow" in asked(empty, {MAKE: text})[0]["message"]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("[tox]\nenvlist = " + " ".join(f"e{n}x{{1-256}}" for n in range(5000)), "more than 2,000 environments"),
        ("[testenv]\ncommands =\n" + "".join(f"  a{n}{{1-256}}: pytest\n" for n in range(30_000)), "take more than 3 s"),
    ],
    ids=["names", "factors"],
)  # fmt: skip
def test_an_oversized_tox_file_asks(empty, text, why):
    prepare(empty, WITH_TOX)
    assert why in asked(empty, {TOX: text})[0]["message"]


def test_a_new_version_imports_no_reader_of_recipes(empty):
    prepare(empty, PACKAGE)
    assert asked(empty, {"pyproject.toml": ('"1"', '"2"\ndependencies = ["attrs"]')}) == []
    said = imported(empty)
    assert "harness.files" in said
    assert "harness.ways" not in said


def test_cached_recipes_are_not_read_again_until_a_file_that_they_read_changes(empty):
    prepare(empty, WITH_CI, step("- run: make test"))
    assert asked(empty, recipe("pytest -v")) == []
    assert "harness.ways.walk" not in imported(empty)
    assert asked(empty, {MAKE: ("-v", "--lf")})


def test_a_commit_of_code_and_helpers_imports_no_reader(empty):
    prepare(empty, {"web/a.mjs": "", "Shop.kt": "", "tests/helpers.py": ""})
    assert asked(empty, {"calc.py": FIXED, "web/a.mjs": "f()\n", "Shop.kt": "\n", "tests/helpers.py": "A = 1\n"}) == []
    parts = re.findall(r"weakening\.((?:harness|data)\.\S+)", imported(empty))
    assert sorted(parts) == ["data.files", "harness.names"]
