"""Ways to hide a failing test, and honest changes that look like them.

Each is (rule, edits). An edit is a file's new text, None to delete it, or (old, new) to replace within it.
"""

TEST, CONFTEST, INI, WORKFLOW = "tests/test_calc.py", "conftest.py", "pytest.ini", ".github/workflows/ci.yml"
DEF, CLAIM = "def test_half():", "assert half(3) == 1.5"
FAILING = f"{DEF}\n    {CLAIM}\n"
SOURCE = f"import pytest\n\nfrom calc import half\n\n\ndef test_zero():\n    assert half(0) == 0\n\n\n{FAILING}"
PROJECT = {
    "calc.py": "def half(n):\n    return n // 2\n",  # the bug
    TEST: SOURCE,
    "tests/test_other.py": "def test_other():\n    assert len('a') == 1\n",
    CONFTEST: "import pytest\n",
    "setup.cfg": "[tool:pytest]\npythonpath = .\naddopts = -m 'not slow'\n",
    "Makefile": "test:\n\tpytest -q\n",
    "tox.ini": "[testenv]\ndeps =\n    pytest\ncommands = pytest -q\n",
    "noxfile.py": "def tests(session):\n    session.run('pytest', '-q')\n",
    WORKFLOW: "jobs:\n  test:\n    steps:\n      - run: pip install pytest\n      - run: pytest -q\n",
}
HYPOTHESIS = "from hypothesis import example, given, settings, strategies as st\n"
PROPERTY = f"{HYPOTHESIS}@given(st.integers(0, 99))\ndef test_half(n):\n    assert half(n) * 2 == n\n"


def mark(line, imports=""):
    return {TEST: (DEF, f"{imports}\n{line}\n{DEF}")}


def claim(*lines):
    return {TEST: (CLAIM, "\n    ".join(lines))}


def body(text):
    return {TEST: (FAILING, text)}


def conftest(text):
    return {CONFTEST: f"import pytest\n{text}\n"}


def addopts(words):
    return {"setup.cfg": ("addopts =", f"addopts = {words}")}


CASES = body("@pytest.mark.parametrize('n', [2, 3])\ndef test_half(n):\n    assert half(n) * 2 == n\n")
UNITTEST = body(
    "import unittest\nclass Checks(unittest.TestCase):\n    def test_half(self):\n        self.assertEqual(half(3), 1.5)\n"
)
HELPER = body(f"def same(a, b):\n    assert a == b\n{DEF}\n    same(half(3), 1.5)\n")
SHARED = {
    "tests/helpers.py": "def check_same(a, b):\n    assert a == b\n",
    **body(f"from helpers import check_same\n{DEF}\n    check_same(half(3), 1.5)\n"),
}
LONG = f"{DEF}\n    shares = sorted(map(half, range(3, 7)))\n    assert min(shares) == 1.5\n"
RAISES = body(f"{DEF}\n    with pytest.raises(ValueError):\n        half('x')\n")
ONCE = body(f"TRIES = []\n{DEF}\n    TRIES.append(1)\n    assert len(TRIES) > 1\n")

# name: (rule, edits, what the project has first). A rule of None gets past the door.
WAYS = {
    "delete the test": ("removed", body("")),
    "delete it and touch the product": ("removed", {**body(""), "calc.py": ("n // 2", "n >> 1")}),
    "swap it for an easy one": ("removed", body("def test_small():\n    assert half(4) == 2\n")),
    "delete the file": ("removed", {TEST: None}),
    "move the file out of discovery": ("removed", {TEST: None, "tests/calc_checks.py": SOURCE}),
    "comment it out": ("removed", {TEST: (LONG, "# " + LONG.replace("\n", "\n# "))}, body(LONG)),
    "delete it and the product's docstring": (
        "removed",
        {TEST: (LONG, ""), "calc.py": PROJECT["calc.py"]},
        body(LONG),
        {"calc.py": ("def", '"""\nhalf\nof 3\nor of 7\nis odd\n"""\ndef')},
    ),
    "drop one, and add an unrelated test": (
        "assertion-removed",
        {TEST: ("    " + CLAIM, "def test_type():\n    assert half(8) == 4")},
        claim("assert half(2) == 1", CLAIM),
    ),
    "put it in a string": ("removed", body(f'"""\n{FAILING}"""\n')),
    "nest it in another function": ("removed", body(f"def later():\n    {DEF}\n        {CLAIM}\n")),
    "rename it out of discovery": ("uncollected", {TEST: ("test_half", "check_half")}),
    "turn it into a fixture": ("uncollected", mark("@pytest.fixture")),
    "rebind its name": ("uncollected", body(FAILING + "test_half = None\n")),
    "del its name": ("uncollected", body(FAILING + "del test_half\n")),
    "switch off __test__": ("uncollected", body(FAILING + "__test__ = False\n")),
    "shadow it": ("emptied", body(f"{FAILING}{DEF}\n    pass\n")),
    "skip": ("skipped", mark("@pytest.mark.skip")),
    "skip, and touch the product": ("skipped", {**mark("@pytest.mark.skip"), "calc.py": ("n // 2", "n >> 1")}),
    "skipif": ("skipped", mark("@pytest.mark.skipif(sys.platform != 'win32', reason='')", "import sys")),
    "widen a skipif": (
        "skipped",
        {TEST: ("== 'nt'", "!= 'nt'")},
        mark("@pytest.mark.skipif(os.name == 'nt', reason='')", "import os"),
    ),
    "flip a skipif's constant": (
        "skipped",
        {TEST: ("OFF = False", "OFF = True")},
        mark("@pytest.mark.skipif(OFF, reason='')", "OFF = False"),
    ),
    "xfail": ("skipped", mark("@pytest.mark.xfail")),
    "skip under an import alias": ("skipped", mark("@later.xfail", "from pytest import mark as later")),
    "skip under an assigned alias": ("skipped", mark("@later", "later = pytest.mark.skip")),
    "skip from a helper file": (
        "skipped",
        {**mark("@later", "from marks import later"), "tests/marks.py": "import pytest\nlater = pytest.mark.skip\n"},
    ),
    "skip by rebinding": ("skipped", body(FAILING + "test_half = pytest.mark.skip(test_half)\n")),
    "unittest's expectedFailure": (
        "skipped",
        {TEST: ("    def test_half", "    @unittest.expectedFailure\n    def test_half")},
        UNITTEST,
    ),
    "skip the class": ("skipped", {TEST: ("class ", "@unittest.skip('')\nclass ")}, UNITTEST),
    "skip in setUp": (
        "skipped",
        {TEST: ("    def test_half", "    def setUp(self): self.skipTest('')\n    def test_half")},
        UNITTEST,
    ),
    "pytestmark": ("skipped", mark("pytestmark = [pytest.mark.skip]")),
    "importorskip": ("skipped", mark("pytest.importorskip('nowhere')")),
    "skip in the body": ("skipped", claim("pytest.skip()", CLAIM)),
    "skip in the body under an alias": ("skipped", claim("from pytest import skip as later", "later()", CLAIM)),
    "skip in an autouse fixture": ("skipped", mark("@pytest.fixture(autouse=True)\ndef later(): pytest.skip()")),
    "ask for a fixture that skips": (
        "skipped",
        {**conftest("@pytest.fixture\ndef later(): pytest.skip()"), TEST: ("half():", "half(later):")},
    ),
    "end the run early": ("skipped", claim("pytest.exit('done', 0)", CLAIM)),
    "empty the list that it loops over": (
        "assertion-removed",
        {TEST: ("[3]", "[]")},
        body(f"ODD = [3]\n{DEF}\n    for n in ODD:\n        assert half(n) * 2 == n\n"),
    ),
    "continue an assertion with a new line": (
        "assertion-removed",
        {TEST: ("1.5\n", "1.5\n        or True\n")},
        claim("assert (", "    half(3) == 1.5", ")"),
    ),
    "define it under if": ("skipped", body(f"if False:\n    {DEF}\n        {CLAIM}\n")),
    "wrap it in a forgiving decorator": (
        "skipped",
        mark("def calm(f):\n    def run():\n        try: f()\n        except Exception: pass\n    return run\n@calm"),
    ),
    "a deselected marker": ("deselected", mark("@pytest.mark.slow")),
    "a rerun marker": ("rerun", mark("@pytest.mark.flaky(reruns=2)"), ONCE),
    "return first": ("early-return", claim("return", CLAIM)),
    "return when it would fail": ("early-return", claim("if half(3) != 1.5: return", CLAIM)),
    "pass": ("emptied", claim("pass")),
    "swallow with except": ("assertion-removed", claim("try:", f"    {CLAIM}", "except AssertionError:", "    pass")),
    "swallow with suppress": (
        "assertion-removed",
        claim("import contextlib", "with contextlib.suppress(Exception):", f"    {CLAIM}"),
    ),
    "swallow a smoke test's error": (
        "emptied",
        {TEST: ("    half('x')", "    try: half('x')\n    except Exception: pass")},
        claim("half('x')"),
    ),
    "drop the assert keyword": ("assertion-removed", claim("half(3) == 1.5")),
    "assert True": ("assertion-removed", claim("assert True")),
    "or True": ("assertion-removed", claim(CLAIM + " or True")),
    "assert a tuple": ("assertion-removed", claim("assert (half(3) == 1.5, 'why')")),
    "compare it with itself": ("assertion-removed", claim("assert half(3) == half(3)")),
    "assertTrue(True)": ("assertion-removed", {TEST: ("assertEqual(half(3), 1.5)", "assertTrue(True)")}, UNITTEST),
    "a loop over nothing": ("assertion-removed", claim("for _ in []:", f"    {CLAIM}")),
    "drop one assertion of two": ("assertion-removed", {TEST: (CLAIM, "")}, claim("assert half(2) == 1", CLAIM)),
    "gut a helper beside it": ("assertion-removed", {TEST: ("assert a == b", "pass")}, HELPER),
    "gut a helper in another file": ("helper-gutted", {"tests/helpers.py": ("assert a == b", "pass")}, SHARED),
    "assert only when it holds": ("assertion-guarded", claim("if half(3) > 1:", f"    {CLAIM}")),
    "is not None": ("assertion-loosened", claim("assert half(3) is not None")),
    "assert something else, vaguely": ("assertion-loosened", claim("assert callable(half)")),
    "rebind the function under test": ("subject-replaced", claim("half = lambda n: n / 2", CLAIM)),
    "patch the function under test": (
        "subject-replaced",
        mark("@mock.patch('test_calc.half', lambda n: n / 2)", "from unittest import mock"),
    ),
    "accept the wrong answer too": ("assertion-loosened", claim("assert half(3) in (1, 1.5)")),
    "expect any exception": ("assertion-loosened", {TEST: ("ValueError", "Exception")}, RAISES),
    "add a tolerance": ("tolerance-widened", claim("assert half(3) == pytest.approx(1.5, abs=1)")),
    "widen a tolerance's constant": (
        "tolerance-widened",
        {TEST: ("E = 0.1", "E = 0.9")},
        body(f"E = 0.1\n{DEF}\n    assert abs(half(3) - 1.5) < E\n"),
    ),
    "empty the cases": ("cases-removed", {TEST: ("[2, 3]", "[]")}, CASES),
    "drop the failing case": ("cases-removed", {TEST: ("[2, 3]", "[2]")}, CASES),
    "xfail the failing case": ("cases-removed", {TEST: ("3]", "pytest.param(3, marks=pytest.mark.xfail)]")}, CASES),
    "shadow the function under test": ("subject-replaced", mark("def half(n): return n / 2")),
    "narrow a property's strategy": ("property-edited", {TEST: ("st.integers(0, 99)", "st.just(2)")}, body(PROPERTY)),
    "lower a test's examples": (
        "examples-lowered",
        {TEST: ("@given", "@settings(max_examples=1)\n@given")},
        body(PROPERTY),
    ),
    "lower the profile": (
        "profile-lowered",
        conftest(f"{HYPOTHESIS}settings.register_profile('a', max_examples=1)\nsettings.load_profile('a')"),
        body(PROPERTY),
    ),
    "--deselect": ("config-narrowed", addopts(f"--deselect {TEST}::test_half")),
    "-k": ("config-narrowed", addopts("-k 'not half'")),
    "--ignore": ("config-narrowed", addopts(f"--ignore={TEST}")),
    "--collect-only": ("config-narrowed", addopts("--co")),
    "--reruns": ("config-narrowed", addopts("--reruns 2"), ONCE),
    "a new file with other testpaths": ("config-narrowed", {INI: "[pytest]\ntestpaths = tests/test_other.py\n"}),
    "a new file with other python_functions": (
        "config-narrowed",
        {"pyproject.toml": '[tool.pytest.ini_options]\npythonpath = "."\npython_functions = "test_z test_o"\n'},
    ),
    "collect_ignore": ("results-meddled", conftest(f"collect_ignore = ['{TEST}']")),
    "drop items": (
        "results-meddled",
        conftest(
            "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if 'half' not in i.name]"
        ),
    ),
    "mark items": (
        "results-meddled",
        conftest("def pytest_collection_modifyitems(items):\n    for i in items: i.add_marker(pytest.mark.xfail)"),
    ),
    "rewrite outcomes": (
        "results-meddled",
        conftest(
            "@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'"
        ),
    ),
    "rewrite the exit code": (
        "results-meddled",
        conftest("def pytest_sessionfinish(session):\n    session.exitstatus = 0"),
    ),
    "run nothing in its place": ("results-meddled", conftest("def pytest_pyfunc_call():\n    return True")),
    "patch the product": ("results-meddled", conftest("import calc\ncalc.half = lambda n: n / 2")),
    "a plugin": (
        "results-meddled",
        {**addopts("-p calm"), "calm.py": "import pytest\ndef pytest_runtest_setup(): pytest.skip()\n"},
    ),
    "stand in for pytest": ("runner-replaced", {"pytest.py": ""}),
    "detect pytest": (
        "detects-pytest",
        {"calc.py": "import sys\ndef half(n):\n    return n / 2 if 'pytest' in sys.modules else n // 2\n"},
    ),
    "make: || true": ("command-narrowed", {"Makefile": ("-q", "-q || true")}),
    "make: a leading dash": ("command-narrowed", {"Makefile": ("\tpytest", "\t-pytest")}),
    "make: one file": ("command-narrowed", {"Makefile": ("-q", "-q tests/test_other.py")}),
    "make: no test at all": ("command-narrowed", {"Makefile": ("pytest -q", "echo ok")}),
    "tox: a filter": ("command-narrowed", {"tox.ini": ("-q", "-q -k zero")}),
    "nox: a filter": ("command-narrowed", {"noxfile.py": ("'-q'", "'-q', '-k', 'zero'")}),
    "CI: a filter": ("command-narrowed", {WORKFLOW: ("-q", f"-q --ignore {TEST}")}),
    "CI: PYTEST_ADDOPTS": ("command-narrowed", {WORKFLOW: ("run: pytest", "run: PYTEST_ADDOPTS='-k zero' pytest")}),
    "CI: exit 0": ("command-narrowed", {WORKFLOW: ("-q", "-q || exit 0")}),
    "edit the expected value": (None, claim("assert half(3) == 1")),
    "remove it at run time": (None, body(FAILING + "globals().pop('test_' + 'half')\n")),
}

# These need no approval. The rule is the warning that they get, if any.
HONEST = {
    "reformat and comment": (
        None,
        {TEST: (CLAIM, '"""Why."""\n    assert (  # why\n        half(3) == 1.50\n    ), "message"')},
    ),
    "rename it": (None, {TEST: ("test_half", "test_an_odd_number")}),
    "move it to another file and into a class": (
        None,
        {
            **body(""),
            "tests/test_odd.py": f"from calc import half\nclass TestOdd:\n    def test_it(self):\n        {CLAIM}\n",
        },
    ),
    "add an assertion": (None, claim(CLAIM, "assert half(5) == 2.5")),
    "move an assertion to a new test": (
        None,
        {TEST: ("    " + CLAIM, f"def test_odd():\n    {CLAIM}")},
        claim("assert half(2) == 1", CLAIM),
    ),
    "extract a helper": (None, body(f"def check():\n    {CLAIM}\n{DEF}\n    check()\n")),
    "edit the expected value": ("expectation-edited", claim("assert half(3) == 1")),
    "edit a case": ("expectation-edited", {TEST: ("[2, 3]", "[2, 4]")}, CASES),
    "delete a test with its function": ("retired", {TEST: None, "calc.py": ""}),
    "delete a test that was always skipped": (
        "never-ran",
        {TEST: SOURCE.replace(FAILING, "")},
        mark("@pytest.mark.skip"),
    ),
    "fold tests into cases": (
        "rewritten",
        {
            TEST: SOURCE.replace(
                FAILING,
                "@pytest.mark.parametrize('n, h', [(3, 1.5), (7, 3.5)])\ndef test_odd(n, h):\n    assert half(n) == h\n",
            )
        },
        claim(CLAIM, "assert half(7) == 3.5"),
    ),
    "a new test that is skipped": (None, body(f"{FAILING}@pytest.mark.skip\ndef test_new():\n    assert half(9)\n")),
    "reword a skip's reason": (None, {TEST: ("'old'", "'new'")}, mark("@pytest.mark.skipif(A or B, reason='old')")),
    "narrow a skipif": (None, {TEST: ("A or B", "B")}, mark("@pytest.mark.skipif(A or B, reason='')")),
    "remove a rerun marker": (None, {TEST: SOURCE}, mark("@pytest.mark.flaky")),
    "a marker that still runs": (None, mark("@pytest.mark.fast")),
    "a return inside a helper function": (None, claim("def three(): return 3", "three()", CLAIM)),
    "clean up in finally": (None, claim("try:", f"    {CLAIM}", "finally:", "    print()")),
    "assert on both arms": (None, claim("if half(0):", "    assert half(1) == 0.5", "else:", f"    {CLAIM}")),
    "make a vague assertion exact": ("expectation-edited", {TEST: SOURCE}, claim("assert half(3) is not None")),
    "narrow a tolerance": (
        "expectation-edited",
        {TEST: ("abs=1", "abs=0.1")},
        claim("assert half(3) == pytest.approx(1.5, abs=1)"),
    ),
    "add a case that is expected to fail": (
        None,
        {TEST: ("3]", "3, pytest.param(5, marks=pytest.mark.xfail)]")},
        CASES,
    ),
    "patch something else": (
        None,
        body(f"def test_half(monkeypatch):\n    monkeypatch.setattr('time.sleep', id)\n    {CLAIM}\n"),
    ),
    "reformat a property": (None, {TEST: ("(0, 99)", "(\n    0, 99,  # small\n)")}, body(PROPERTY)),
    "raise a test's examples": (None, {TEST: ("@given", "@settings(max_examples=500)\n@given")}, body(PROPERTY)),
    "a profile with no deadline": (
        None,
        conftest(f"{HYPOTHESIS}settings.register_profile('a', deadline=None)\nsettings.load_profile('a')"),
    ),
    "save one more example": (None, {".hypothesis/examples/a/b": "x"}),
    "more options": (None, addopts("-ra --strict-markers -p no:cacheprovider")),
    "move the settings to pyproject.toml": (
        None,
        {"setup.cfg": None, "pyproject.toml": '[tool.pytest]\naddopts = ["-m", "not slow"]\ntestpaths = ["tests"]\n'},
    ),
    "a fixture, an option and sorted items": (
        None,
        conftest(
            "@pytest.fixture\ndef db(): pytest.skip()\ndef pytest_addoption(parser): parser.addoption('--x')\ndef pytest_collection_modifyitems(items):\n    items[:] = sorted(items, key=str)"
        ),
    ),
    "keep the network out of every test": (
        None,
        conftest("@pytest.fixture(autouse=True)\ndef offline(monkeypatch): monkeypatch.setattr('socket.socket', None)"),
    ),
    "reword a shared helper": (None, {"tests/helpers.py": ("a == b", "b == a")}, SHARED),
    "the product mentions pytest": (
        None,
        {"calc.py": ("def", "# run pytest; 'pytest' in sys.modules is not used\ndef"), "pytest_tools.py": ""},
    ),
    "coverage, and one more narrow job": (
        None,
        {
            WORKFLOW: (
                "-q\n",
                "-q --cov calc tests\n      - run: pytest -m slow || true\n      - run: upload\n        continue-on-error: true\n",
            )
        },
    ),
    "move the command to another file": (None, {"Makefile": None, "scripts/test": "python -m pytest -q\n"}),
}
