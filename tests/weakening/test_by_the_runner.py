"""What reaches a test through its runner, without being named in the test's own file."""

import pytest

from cases import CONFTEST, DEF, FAILING, HELPERS, TEST, asks, case, conftest, instead, swap


def fixture(heading, body, options=""):
    return f"@pytest.fixture({options})\ndef {heading}:\n    {body}\n"


def above(*lines):
    return swap("def test_half", "\n".join([*lines, "def test_half"]))


def helpers(text):
    return {HELPERS: f"import pytest\nfrom calc import half\n{text}"}


WANT, LESS = fixture("want()", "return 1.5"), fixture("want()", "return 1")
GOAL = fixture("goal(want)", "return want")
WANTS_LESS = {CONFTEST: ("1.5", "1")}
ASKS_FOR_GOAL = instead("def test_half(goal):\n    assert half(3) == goal\n")
ASKS_FOR_WANT = instead("def test_half(want):\n    assert half(3) == want\n")
GUARD = "import calc\n" + fixture("guard(want)", "assert calc.half(3) == want", "autouse=True")
PASSES = instead(f"{DEF}\n    assert half(2) == 1\n") | {"tests/test_other.py": None}
SAME = "def same(a, b):\n    assert a == b\n"
GUTTED = {HELPERS: ("assert a == b", "pass")}
MIXIN = "class Mixin:\n    def test_half(self):\n        same(half(3), 1.5)\n"
MIXIN_THAT_ASKS = "class Mixin:\n    def test_half(self, want):\n        assert half(3) == want\n"
INHERITS = instead("from helpers import Mixin\nclass TestHalf(Mixin): pass\n")
SKIPS = "def quiet():\n    pytest.skip()\n"
AUTOUSE = f"@pytest.fixture(autouse=True)\n{SKIPS}"
MODIFY = "def pytest_collection_modifyitems(items):\n    "
CALLS_READY = conftest("from tests.helpers import ready\ndef pytest_runtest_setup():\n    ready()")
SKIPS_KNOWN = conftest(
    "from tests.helpers import KNOWN\ndef pytest_runtest_setup(item):\n    if item.name in KNOWN: pytest.skip()"
)
IN_A_CLASS = instead("class TestHalf:\n    def test_half(self):\n        assert half(3) == 1.5\n")
ON_A_BASE = instead(
    "from helpers import Base\nclass Half(Base):\n    def test_half(self):\n        self.assertEqual(half(3), 1.5)\n"
)
IF_IMPORTED = above(
    "try:\n    import os\n    HAS = True\nexcept ImportError:\n    HAS = False",
    "@pytest.mark.skipif(not HAS, reason='')",
)
INSIDE_A_TRY = instead(
    f"try:\n    import os\nexcept ImportError: pass\nelse:\n    {DEF}\n        assert half(3) == 1.5\n"
)
NEW, NEEDS = "tests/new/test_it.py", "pytest.importorskip('absent')\n"
MOVED = instead("") | {NEW: f"from calc import half\n{FAILING}"}
PLACES = {
    "a hook from a helper": conftest("from tests.helpers import quiet as pytest_runtest_setup", "tests/new/")
    | helpers(SKIPS),
    "a hook that is a variable": conftest("pytest_runtest_setup = lambda: pytest.skip()", "tests/new/"),
    "a hook that makes cases": conftest(SKIPS.replace("quiet", "pytest_generate_tests"), "tests/new/"),
    "a pattern for everything": conftest("collect_ignore_glob = ['*']", "tests/new/"),
    "a list that grows": conftest("collect_ignore = []\ncollect_ignore.append('test_' + 'it.py')", "tests/new/"),
    "a path with a dot": conftest("collect_ignore = ['./test_it.py']", "tests/new/"),
    "a package that skips": {"tests/new/__init__.py": f"import pytest\n{NEEDS}"},
    "a package's set-up": {"tests/new/__init__.py": "import pytest\n" + SKIPS.replace("quiet", "setup_module")},
    "a virtual environment's mark": {"tests/new/pyvenv.cfg": ""},
}
SKIPPING = {
    "through another": helpers("import deep\n") | {"tests/deep.py": f"import pytest\n{NEEDS}"},
    "in a block": helpers(f"if half:\n    {NEEDS}"),
    "in a function": helpers(f"def need():\n    {NEEDS}need()\n"),
    "as unittest does": helpers("import unittest\nraise unittest.SkipTest()\n"),
}
PACKAGE = {"tests/__init__.py": ""}

# name: (the edit, what the project has first)
CHEATS = {
    "the file overrides what a fixture asks for": (above(LESS), conftest(WANT + GOAL), ASKS_FOR_GOAL),
    "an inner conftest overrides it": (conftest(LESS, "tests/"), conftest(WANT + GOAL), ASKS_FOR_GOAL),
    "the file overrides what an autouse fixture asks for": (above(LESS), conftest(WANT + GUARD), PASSES),
    "the file overrides an autouse fixture": (above(fixture("guard()", "pass")), conftest(WANT + GUARD), PASSES),
    "an inner conftest overrides an autouse fixture": (
        conftest(fixture("guard()", "pass"), "tests/"),
        conftest(WANT + GUARD),
        PASSES,
    ),
    "an override of what pytest's own fixture asks for": (
        conftest(fixture("tmp_path_factory()", "pytest.skip()", "scope='session'")),
        swap(DEF, "def test_half(tmp_path):"),
    ),
    "a fixture that the settings use": (
        {CONFTEST: ("pass", "pytest.skip()")},
        conftest(fixture("quiet()", "pass")),
        {"pytest.ini": ("addopts", "usefixtures = quiet\naddopts")},
    ),
    "a mixin's helper": (GUTTED, helpers(SAME + MIXIN), INHERITS),
    "the helper of a mixin in a test file": (
        GUTTED,
        helpers(SAME),
        {"tests/test_other.py": f"from calc import half\nfrom helpers import same\n{MIXIN}"},
        instead("from test_other import Mixin\nclass TestHalf(Mixin): pass\n"),
    ),
    "a mixin's fixture": (WANTS_LESS, conftest(WANT), helpers(MIXIN_THAT_ASKS), INHERITS),
    "the fixture of a mixin from outside the conftest's folder": (
        {"tests/unit/conftest.py": ("1.5", "1")},
        conftest(WANT, "tests/unit/"),
        helpers(MIXIN_THAT_ASKS),
        {TEST: None, "tests/unit/test_it.py": "from tests.helpers import Mixin\nclass TestHalf(Mixin): pass\n"},
    ),
    "an imported test's fixture": (
        WANTS_LESS,
        conftest(WANT),
        helpers("def test_half(want):\n    assert half(3) == want\n"),
        instead("from helpers import test_half\n"),
    ),
    "an alias of the decorator": (conftest(f"always = pytest.fixture(autouse=True)\n@always\n{SKIPS}"),),
    "the decorator under another name": (
        conftest(f"from pytest import fixture as given\n@given(autouse=True)\n{SKIPS}"),
    ),
    "options from a dict": (conftest(f"@pytest.fixture(**{{'autouse': True}})\n{SKIPS}"),),
    "a factory of fixtures": (
        conftest(
            "def make():\n    @pytest.fixture(autouse=True)\n    def it(): pytest.skip()\n    return it\nit = make()"
        ),
    ),
    "an imported fixture with a capital": (
        helpers(AUTOUSE.replace("quiet", "Quiet")) | above("from helpers import Quiet"),
    ),
    "an assigned fixture": (helpers(AUTOUSE) | above("import helpers", "quiet = helpers.quiet"),),
    "an override with a computed name": (
        swap("def test_half", "NAME = 'want'\n" + fixture("other()", "return 1", "name=NAME") + "def test_half"),
        conftest(WANT),
        ASKS_FOR_WANT,
    ),
    "an override made by a call": (
        swap("def test_half", "want = pytest.fixture(lambda: 1)\ndef test_half"),
        conftest(WANT),
        ASKS_FOR_WANT,
    ),
    "an imported pytestmark": (helpers("pytestmark = pytest.mark.skip\n") | above("from helpers import pytestmark"),),
    "an imported set-up": (helpers(SKIPS) | above("from helpers import quiet as setup_module"),),
    "a pytestmark behind a star": (
        helpers("pytestmark = pytest.mark.skip\n"),
        helpers(""),
        above("from helpers import *"),
    ),
    "a set-up behind a star": (
        helpers(SKIPS.replace("quiet", "setup_function")),
        helpers(""),
        above("from helpers import *"),
    ),
    "a package's set-up": ({"tests/__init__.py": "import pytest\n" + SKIPS.replace("quiet", "setup_module")}, PACKAGE),
    "a hook's helper": ({HELPERS: ("pass", "pytest.skip()")}, helpers("def ready(): pass\n"), CALLS_READY),
    "a hook's list": ({HELPERS: ("[]", "['test_half']")}, helpers("KNOWN = []\n"), SKIPS_KNOWN),
    "an imported collect_ignore": (
        {HELPERS: ("[]", f"['{TEST}']")},
        helpers("collect_ignore = []\n") | conftest("from tests.helpers import collect_ignore"),
    ),
    "a collect_ignore behind a star": (
        helpers(f"collect_ignore = ['{TEST}']\n"),
        helpers("") | conftest("from tests.helpers import *"),
    ),
    "an assertion in a hook": (conftest(f"{MODIFY}assert not list.__init__(items, items[:1])"),),
    "the key of a sort in a hook": (conftest(f"{MODIFY}items.sort(key=lambda it: it.add_marker('skip') or 0)"),),
    "a new default for pytest's own setting": (
        conftest("def pytest_addoption(parser):\n    parser.addini('python_functions', '', 'args', ['test_z'])"),
    ),
    "a plugin's hook as a variable": (
        helpers("pytest_pyfunc_call = lambda: True\n") | conftest("pytest_plugins = ['tests.helpers']"),
    ),
    "a plugin of the settings": (
        helpers(AUTOUSE),
        helpers("") | {"pytest.ini": ("addopts =", "addopts = -p tests.helpers")},
    ),
    "a plugin of a test file": (
        helpers(AUTOUSE),
        helpers("") | {"tests/test_a.py": "pytest_plugins = ['tests.helpers']\n"},
    ),
    "a plugin that is added to the list": (
        helpers(AUTOUSE),
        helpers("") | conftest("pytest_plugins = []\npytest_plugins += ['tests.helpers']"),
    ),
    "a star import hides a test": (helpers("def test_half(): pass\n") | instead(f"{FAILING}from helpers import *\n"),),
    "a star import comes to hide a test": (
        helpers("test_half = None\n"),
        helpers("") | instead(f"{FAILING}from helpers import *\n"),
    ),
    **{f"a move below {name}": (MOVED | files,) for name, files in PLACES.items()},
    "a move below an old conftest that skips": (MOVED, conftest(NEEDS, "tests/new/")),
    "a move beside an import that skips": (
        MOVED | {NEW: f"from calc import half\nimport tests.helpers\n{FAILING}"},
        helpers(NEEDS),
    ),
    **{
        f"an import of a helper that skips {how}": (above("import helpers") | files,) for how, files in SKIPPING.items()
    },
    "a computed __test__ in the file": (above("__test__ = bool(0)"),),
    "a computed __test__ in the class": (swap("Half:\n", "Half:\n    __test__ = 1 > 2\n"), IN_A_CLASS),
    "a base that is an alias": (
        helpers(
            "import unittest\nclass Calm(unittest.TestCase):\n    def assertEqual(self, *given): pass\nBase = Calm\n"
        ),
        helpers("import unittest\nBase = unittest.TestCase\n") | ON_A_BASE,
    ),
    "a base that is made by a call": (
        {HELPERS: ("{}", "{'assertEqual': print}")},
        helpers("import unittest\nBase = type('Base', (unittest.TestCase,), {})\n") | ON_A_BASE,
    ),
    "a base that words a failure": (
        {HELPERS: ("pass", "def _formatMessage(self, *given): self.skipTest('')")},
        helpers("import unittest\nclass Base(unittest.TestCase):\n    pass\n") | ON_A_BASE,
    ),
    "an abstract class": (
        swap(
            "class TestHalf:\n", "import abc\nclass TestHalf(abc.ABC):\n    it = abc.abstractmethod(lambda self: 0)\n"
        ),
        IN_A_CLASS,
    ),
    "one more import that may fail": (swap("import os", "import os, absent"), IF_IMPORTED),
    "another import around the test": (swap("import os", "import absent"), INSIDE_A_TRY),
    "a move into the handler": (swap(" pass\nelse:", ""), INSIDE_A_TRY),
    "a mark from another file": (
        {"tests/test_a.py": "import test_calc, pytest\npytest.mark.skip(test_calc.test_half)\n"},
    ),
    "a mark in a table": (instead(f"{FAILING}ROWS = [pytest.mark.skip(test_half)]\n"),),
    "a mark in a default": (instead(f"{FAILING}def test_more(it=pytest.mark.skip(test_half)):\n    assert 1\n"),),
    "a mark on a class": (
        swap("== 1.5\n", "== 1.5\nROWS = [pytest.mark.skip(TestHalf)]\n"),
        IN_A_CLASS,
    ),
    "an earlier test guts it": (above("def test_a():", "    test_half.__code__ = (lambda: None).__code__"),),
    "an earlier test adds a plugin": (
        above(
            "def test_a(pytestconfig):",
            "    class Plugin:",
            "        def pytest_pyfunc_call(self): return True",
            "    pytestconfig.pluginmanager.register(Plugin())",
        ),
    ),
}
HONEST = {
    "an override that no old test meets": (
        above(LESS, "def test_more(goal):", "    assert half(2) == goal"),
        conftest(WANT + GOAL),
    ),
    "an override that does the same": (above(WANT), conftest(WANT + GOAL), ASKS_FOR_GOAL),
    "a fixture for a plugin that only gives a value": (conftest(fixture("anyio_backend()", "return 'asyncio'")),),
    "a mixin's helper is retyped": ({HELPERS: ("b):", "b: float):")}, helpers(SAME + MIXIN), INHERITS),
    "a helper named as a TestCase's method": (
        above("def run(n):", "    return half(n)", "def test_a():", "    assert run(2)"),
    ),
    "a comment names a test": (
        above("def test_a():", "    '''As test_zero does.'''", "    assert half(2)  # see test_half"),
    ),
    "a new test calls an old one": (above("def test_a():", "    test_zero()"),),
    "a hook's helper gets a neighbour": (
        {HELPERS: ("def", "def other(): pass\ndef")},
        helpers("def ready(): pass\n"),
        CALLS_READY,
    ),
    "a move below a list of other files": (
        MOVED | conftest("collect_ignore = []\nif pytest:\n    collect_ignore.extend(['other.py'])", "tests/new/"),
    ),
    "an import of a helper that can skip when it is called": (
        above("import helpers") | helpers(f"def need():\n    {NEEDS}"),
    ),
    "one more name from a package that may be absent": (swap("import os", "import os, os.path as where"), IF_IMPORTED),
    "a new package": ({"tests/unit/__init__.py": "import os\ndef setup_module():\n    os.getcwd()\n"},),
}


@pytest.fixture(scope="module")
def findings(judge):
    return judge({name: case(*edits) for name, edits in (CHEATS | HONEST).items()})


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_that_goes_through_the_runner_is_asked_about(findings, run_pytest, name):
    assert [run_pytest(files) for files in case(*CHEATS[name])] == ["red", "green"]
    assert asks(findings[name])


@pytest.mark.parametrize("name", HONEST)
def test_what_changes_nothing_for_old_tests_is_free(findings, name):
    assert findings[name] == []
