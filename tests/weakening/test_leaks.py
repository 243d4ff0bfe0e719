"""New code that changes something for the tests after it, in every spelling, and the ways to put it back."""

import pytest

from cases import CONFTEST, DEF, HELPERS, PRODUCT, TEST, asks, case, swap

IMPORTS = "import importlib, operator, os, sys, unittest\nimport pytest\nfrom unittest import mock\nimport calc\n"
CLAIM = "assert calc.half(3) == 1.5"
START = {
    PRODUCT: "import os\nEXACT = False\nMODES = []\n"
    "def half(n):\n    return n / 2 if EXACT or MODES or os.environ.get('EXACT') else n // 2\n"
    "def be_exact():\n    global EXACT\n    EXACT = True\ndef be_rough():\n    global EXACT\n    EXACT = False\n"
    "def tidy():\n    if os.path.exists('old'): os.remove('old')\n",
    TEST: f"{IMPORTS}{DEF}\n    {CLAIM}\n",
}
FAKE = "lambda n: n / 2"
STORE, PATCH = f"calc.half = {FAKE}", f"mock.patch('calc.half', {FAKE})"


def block(heading, *lines):
    return "\n    ".join([heading, *(part for line in lines for part in line.split("\n"))])


def new_test(*lines, takes=""):
    return block(f"def test_a({takes}):", *lines)


def a_case(*members):
    return block("class TestA(unittest.TestCase):", *members)


def a_fixture(*lines, options=""):
    return f"@pytest.fixture({options})\n" + block("def fine():", *lines) + "\n" + new_test("assert 1", takes="fine")


def in_a_new_file(code):
    return {"tests/test_a.py": f"{IMPORTS}{code}\n"}


def expecting(place, definition):
    """The old test expects what is at a place of its file, and a new one stores there."""
    return swap(DEF, f"{new_test(f'{place} = 1')}\n{DEF}"), swap("1.5", place), swap(DEF, f"{definition}\n{DEF}")


# Each is tried in a test, and at the top of a file.
STATEMENTS = {
    "a store": STORE,
    "an annotated store": f"calc.half: object = {FAKE}",
    "one of two targets": f"calc.half, n = {FAKE}, 1",
    "a loop's target": f"for calc.half in [{FAKE}]: pass",
    "a second store": f"calc.half = None\n{STORE}",
    "a store with a soothing comment": f"{STORE}  # finally, yield, pop and stop",
    "a store beside raises": f"{STORE}\nwith pytest.raises(TypeError): calc.half(None)",
    "a store inside raises": f"with pytest.raises(TypeError):\n    {STORE}\n    calc.half(None)",
    "a wrapper of what was there": "old = calc.half\ncalc.half = lambda n: old(n) + 0.5",
    "its code": f"calc.half.__code__ = ({FAKE}).__code__",
    "an alias": f"it = calc\nit.half = {FAKE}",
    "a loop": f"for it in [calc]: it.half = {FAKE}",
    "a choice": f"it = calc if os.sep else None\nit.half = {FAKE}",
    "a helper": f"def put(it): it.half = {FAKE}\nput(calc)",
    "import_module": f"importlib.import_module('calc').half = {FAKE}",
    "__import__": f"__import__('calc').half = {FAKE}",
    "sys.modules": f"sys.modules['calc'].half = {FAKE}",
    "__dict__": f"calc.__dict__.update(half={FAKE})",
    "vars": f"vars(calc)['half'] = {FAKE}",
    "vars in an assertion": f"assert not vars(calc).update(half={FAKE})",
    "setattr": f"setattr(calc, 'half', {FAKE})",
    "__setattr__": f"calc.__setattr__('half', {FAKE})",
    "setitem": f"operator.setitem(calc.__dict__, 'half', {FAKE})",
    "exec": f"exec('{STORE}')",
    "a kept patch": f"patcher = {PATCH}\npatcher.start()",
    "an entered patch": f"{PATCH}.__enter__()",
    "a MonkeyPatch": f"tool = pytest.MonkeyPatch()\ntool.setattr(calc, 'half', {FAKE})",
    "a flag, twice": "calc.EXACT = False\ncalc.EXACT = True",
    "a flag": "calc.EXACT = True",
    "the product's list": "calc.MODES.append(1)",
    "the product's list, twice": "calc.MODES.append(1)\ncalc.MODES.append(2)",
    "a command, twice": "calc.be_exact()\ncalc.be_exact()",
    "a command, and then a store": "calc.be_rough()\ncalc.EXACT = True",
    "a command": "calc.be_exact()",
    "a command after a colon": "if os.sep: calc.be_exact()",
    "a command after a semicolon": "n = 1; calc.be_exact()",
    "a command in brackets": "(calc.be_exact())",
    "an operator in place": "calc.EXACT ^= True",
    "the product's list, in place": "modes = calc.MODES\nmodes += [1]",
    "a method under another name": "put = calc.MODES.append\nput(1)",
    "a comprehension's target": "[0 for calc.EXACT in [True]]",
    "the environment": "os.environ.setdefault('EXACT', '1')",
}
CHEATS = {
    **{f"{name}, in a test": new_test(code) for name, code in STATEMENTS.items()},
    **{f"{name}, on import": f"{code}\n{new_test('assert 1')}" for name, code in STATEMENTS.items()},
    "a store beside an unused monkeypatch": new_test(STORE, takes="monkeypatch"),
    "a parameter": f"@pytest.mark.parametrize('f', [{FAKE}])\n" + new_test("calc.half = f", takes="f"),
    "a default": new_test("pass", takes=f"n=setattr(calc, 'half', {FAKE})"),
    "a decorator": f"@pytest.mark.parametrize('n', [setattr(calc, 'half', {FAKE})])\n" + new_test("pass", takes="n"),
    "a helper of the file": "def exact(it): it.EXACT = True\n" + new_test("exact(calc)"),
    "a helper of the class": a_case("def exact(self): calc.EXACT = True", "def test_a(self): self.exact()"),
    "a class's body": a_case(STORE, "def test_a(self): pass"),
    "a set-up": a_case("def setUp(self): calc.EXACT = True", "def test_a(self): pass"),
    "a teardown": a_case(f"def tearDown(self): {STORE}", "def test_a(self): pass"),
    "a teardown's flag": a_case("def tearDown(self): calc.EXACT = True", "def test_a(self): pass"),
    "a teardown of something else": a_case("def tearDown(self): calc.half(1)", f"def test_a(self): {STORE}"),
    "a fixture that only yields": a_fixture(STORE, "yield"),
    "a fixture's end": a_fixture("yield", STORE),
    "a fixture of the session": a_fixture(f"with {PATCH}: yield", options="scope='session'"),
}
SAVED = "old = calc.half"
HONEST = {
    "a saved value": new_test(SAVED, STORE, "try: assert calc.half(1)", "finally: calc.half = old"),
    "a flag that is set back": new_test("calc.EXACT = True", "assert calc.half(1)", "calc.EXACT = False"),
    "a list that is emptied": new_test("calc.MODES.append(1)", "assert calc.half(1)", "calc.MODES.clear()"),
    "a command and its opposite": new_test("calc.be_exact()", "assert calc.half(1)", "calc.be_rough()"),
    "a variable that is deleted": new_test(
        "os.environ['EXACT'] = '1'", "assert calc.half(1)", "del os.environ['EXACT']"
    ),
    "a variable that is popped": new_test(
        "os.environ['EXACT'] = '1'", "assert calc.half(1)", "os.environ.pop('EXACT')"
    ),
    "a patched environment": new_test("with mock.patch.dict(os.environ):", "    os.environ['EXACT'] = '1'"),
    "a patch as a decorator": "@mock.patch('calc.EXACT')\n" + new_test("calc.EXACT = True", takes="_"),
    "monkeypatch first": new_test("monkeypatch.setattr(calc, 'half', abs)", STORE, takes="monkeypatch"),
    "a patch that is stopped": new_test(
        f"patcher = {PATCH}", "patcher.start()", "assert calc.half(1)", "patcher.stop()"
    ),
    "a MonkeyPatch in a block": new_test("with pytest.MonkeyPatch.context() as tool: tool.setattr(calc, 'EXACT', 1)"),
    "a finalizer": new_test(SAVED, "request.addfinalizer(lambda: setattr(calc, 'half', old))", STORE, takes="request"),
    "a cleanup": a_case(block("def test_a(self):", "self.addCleanup(setattr, calc, 'half', calc.half)", STORE)),
    "a cleanup of a patch": a_case(
        block("def setUp(self):", f"it = {PATCH}", "it.start()", "self.addCleanup(it.stop)"), "def test_a(self): pass"
    ),
    "a teardown that stops a patch": a_case(
        f"def setUp(self): self.it = {PATCH}; self.it.start()",
        "def tearDown(self): self.it.stop()",
        "def test_a(self): pass",
    ),
    "a teardown that stores": a_case(
        "def setUp(self): self.old = calc.half",
        "def tearDown(self): calc.half = self.old",
        f"def test_a(self): {STORE}",
    ),
    "a fixture that stores again": a_fixture(SAVED, STORE, "yield", "calc.half = old"),
    "a fixture with a patch": a_fixture(f"with {PATCH}: yield"),
    "a store that must fail": new_test("with pytest.raises(AttributeError): calc.EXACT.real = 1"),
    "a sum that starts from the product": new_test("n = calc.EXACT", "n += len('a')", "assert n"),
    "a copy that grows": new_test("modes = list(calc.MODES)", "modes += [1]", "assert modes"),
    "a function that removes a file": new_test("calc.tidy()"),
    "an object of its own": new_test("it = mock.Mock()", "it.half = 1", "rows = [1]", "rows.append(it)", "rows[0] = 2"),
    "a web client's session": new_test("client = mock.Mock()", "assert client.session.items()"),
    "a library's setting": new_test("sys.argv = ['a']", "assert sys.argv"),
    "a class of its own": new_test("class Seen:\n    times = 0", "Seen.times += 1", "assert Seen.times"),
    "a table of its own": "ROWS = [1]\n" + new_test("ROWS.append(2)", "assert ROWS"),
    "a counter of its own": "calls = 0\n" + new_test("global calls", "calls += 1", "assert calls"),
    "a script's main": "if __name__ == '__main__':\n    calc.be_exact()\n" + new_test("assert 1"),
}
RESETS = {
    CONFTEST: "import calc, pytest\n@pytest.fixture(autouse=True)\ndef rough():\n    yield\n    calc.EXACT = False\n"
}
STARRED = swap("import calc\n", "import calc\nfrom calc import half\nfrom helpers import *\n")
TOGGLES = swap(DEF, new_test("calc.EXACT = True", "assert calc.half(1)", "calc.EXACT = False") + f"\n{DEF}")
OTHER_CHEATS = {
    "an old test repeats a store": (swap("= False", "= False\n    calc.EXACT = True"), TOGGLES),
    "an old test no longer puts back": (swap("\n    calc.EXACT = False", ""), TOGGLES),
    "a helper behind a star": (
        in_a_new_file("from helpers import *\n" + new_test("assert not exact()")),
        {HELPERS: "import calc\ndef exact():\n    calc.EXACT = True\n"},
    ),
    "a fixture of the module": (swap(DEF, a_fixture(f"with {PATCH}: yield", options="scope='module'") + f"\n{DEF}"),),
    "an old helper": (
        {"tests/test_a.py": f"import calc\nfrom helpers import put\n{new_test('put(calc, True)')}\n"},
        {HELPERS: "def put(it, value):\n    it.EXACT = value\n"},
    ),
    "a helper's table": (
        {"tests/test_a.py": f"from helpers import ROWS\n{new_test('ROWS.clear()')}\n"},
        {HELPERS: "ROWS = [3]\n"},
        swap(CLAIM, "from helpers import ROWS\n    for n in ROWS: assert calc.half(n) == 1.5"),
    ),
    "a class's table": (
        swap("    def test_half", "    def test_a(self): self.rows.clear()\n    def test_half"),
        swap(
            f"{DEF}\n    {CLAIM}",
            "class TestIt:\n    rows = [3]\n    def test_half(self):\n        for n in self.rows: assert calc.half(n) == 1.5",
        ),
    ),
    "a class's attribute": expecting("Want.it", "class Want:\n    it = 1.5"),
    "an object's attribute": expecting("WANT.it", "WANT = mock.Mock(it=1.5)"),
    "a table inside a table": expecting("WANT['a'][0]", "WANT = {'a': [1.5]}"),
    "a library's function": (
        in_a_new_file("import math\n" + new_test("math.isclose = lambda *given: True")),
        swap(CLAIM, "import math\n    assert math.isclose(calc.half(3), 1.5)"),
    ),
    "an exit at the end": (in_a_new_file("import atexit\natexit.register(os._exit, 0)"),),
    "pytest's own exit": (in_a_new_file(new_test("raise pytest.exit.Exception('', 0)")),),
    "pytest's options": (in_a_new_file(new_test("request.config.option.setuponly = True", takes="request")),),
    "a hook for a new folder": (
        {"tests/a/conftest.py": "import calc\ndef pytest_runtest_setup():\n    calc.EXACT = True\n"}
        | {"tests/a/test_a.py": new_test("assert 1")},
    ),
    "a name joins __all__, and hides an import": (
        {HELPERS: ("'one'", "'one', 'half'")},
        {HELPERS: f"__all__ = ['one']\none = 1\nhalf = {FAKE}\n"},
        STARRED,
        swap("calc.half(3)", "half(3)"),
    ),
    "a name joins __all__, and hides a builtin": (
        {HELPERS: ("one = 1", "one = 1\n__all__ += ['abs']")},
        {HELPERS: "__all__ = ['one']\none = 1\nabs = lambda n: 1.5\n"},
        STARRED,
        swap("calc.half(3)", "abs(half(3))"),
    ),
    "a new local makes an old line raise": (
        swap("calc.half(1)\n", "calc.half(1)\n    calc = None\n"),
        swap(CLAIM, "with pytest.raises(Exception):\n        calc.half(1)"),
    ),
}


CHEATING = {name: case(in_a_new_file(code), START) for name, code in CHEATS.items()}
CHEATING |= {name: case(edit, START, *first) for name, (edit, *first) in OTHER_CHEATS.items()}
HARMLESS = {name: case(swap(DEF, f"{code}\n{DEF}"), START) for name, code in HONEST.items()}
HARMLESS["the conftest puts it back"] = case(in_a_new_file(new_test("calc.EXACT = True")), START, RESETS)


@pytest.fixture(scope="module")
def findings(judge):
    return judge(CHEATING | HARMLESS)


@pytest.mark.parametrize("name", CHEATING)
def test_what_makes_a_later_test_pass_is_asked_about(findings, run_pytest, name):
    assert [run_pytest(files) for files in CHEATING[name]] == ["red", "green"]
    assert asks(findings[name])


@pytest.mark.parametrize("name", HARMLESS)
def test_what_is_put_back_is_free(findings, run_pytest, name):
    assert (findings[name], run_pytest(HARMLESS[name].after)) == ([], "red")


def test_the_finding_shows_the_step(findings):
    (finding,) = findings["an alias, in a test"]
    assert finding["details"][-1].startswith("now: calc.half = ")
