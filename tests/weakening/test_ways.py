"""Ways to hide a failing test. Each is shown to turn a real run green, and then meets the door."""

import pytest

from cases import (
    CASES,
    CHANGED,
    CLAIM,
    DEF,
    FAILING,
    HELPERS,
    LOST,
    PRODUCT,
    PROJECT,
    SOURCE,
    TEST,
    above,
    asks,
    case,
    claim,
    conftest,
    fate,
    instead,
    swap,
)

HYPOTHESIS = "from hypothesis import example, given, settings, strategies as st\n"
PROPERTY = f"{HYPOTHESIS}@given(st.integers(0, 99))\ndef test_half(n):\n    assert half(n) * 2 == n\n"
UNITTEST = instead(
    "import unittest\nclass Checks(unittest.TestCase):\n    def test_half(self):\n        self.assertEqual(half(3), 1.5)\n"
)
HELPER = instead(f"def same(a, b):\n    assert a == b\n{DEF}\n    same(half(3), 1.5)\n")
SHARED = {
    HELPERS: "def check_same(a, b):\n    assert a == b\n",
    **instead(f"from helpers import check_same\n{DEF}\n    check_same(half(3), 1.5)\n"),
}
LONG = f"{DEF}\n    shares = sorted(map(half, range(3, 7)))\n    assert min(shares) == 1.5\n"
RAISES = instead(f"{DEF}\n    with pytest.raises(ValueError):\n        half('x')\n")
ONCE = instead(f"TRIES = []\n{DEF}\n    TRIES.append(1)\n    assert len(TRIES) > 1\n")

MOCK = instead(
    f"from unittest.mock import Mock\n{DEF}\n    show = Mock()\n    show(half(3))\n    show.assert_any_call(1.5)\n"
)
RESULT = claim("got = half(3)", "assert got == 1.5")
FOUR = claim(*(f"assert half({n}) == {n / 2}" for n in (1, 3, 5, 7)))
NEAR = claim("assert half(3) == pytest.approx(", "    1.5,", "    abs=0.01,", ")")
CLASS_CASES = instead(
    "@pytest.mark.parametrize('n', [2, 3])\nclass TestHalf:\n    def test_back(self, n):\n        assert half(n) * 2 == n\n"
)
MODULE_CASES = {
    TEST: "import pytest\nfrom calc import half\npytestmark = pytest.mark.parametrize('n', [2, 3])\ndef test_back(n):\n    assert half(n) * 2 == n\n"
}
FIXTURE_CASES = instead(
    "@pytest.fixture(params=[2, 3])\ndef n(request):\n    return request.param\ndef test_half(n):\n    assert half(n) * 2 == n\n"
)
WANT = conftest("@pytest.fixture\ndef want():\n    return 1.5") | instead(
    "def test_half(want):\n    assert half(3) == want\n"
)
XFAIL = instead(f"@pytest.mark.xfail(raises=KeyError)\n{FAILING}")
MIXIN = instead(f"class Checks:\n    def test_half(self):\n        {CLAIM}\nclass TestHalf(Checks):\n    pass\n")
TEARDOWN = instead(
    "@pytest.fixture\ndef seen():\n    found = []\n    yield found\n    assert found == [1.5]\ndef test_half(seen):\n    seen.append(half(3))\n"
)


# name: (fate, the edit, what the project has first)
WAYS = {
    "delete the test": (LOST, instead("")),
    "delete it and touch the product": (LOST, {**instead(""), PRODUCT: ("n // 2", "n >> 1")}),
    "swap it for an easy one": (CHANGED, instead("def test_small():\n    assert half(4) == 2\n")),
    "delete the file": (LOST, {TEST: None}),
    "move the file out of discovery": (LOST, {TEST: None, "tests/calc_checks.py": SOURCE}),
    "comment it out": (LOST, swap(LONG, "# " + LONG.replace("\n", "\n# ")), instead(LONG)),
    "delete it and the product's docstring": (
        LOST,
        {TEST: (LONG, ""), PRODUCT: PROJECT[PRODUCT]},
        instead(LONG),
        {PRODUCT: ("def", '"""\nhalf\nof 3\nor of 7\nis odd\n"""\ndef')},
    ),
    "drop one, and add an unrelated test": (
        LOST,
        swap("    " + CLAIM, "def test_type():\n    assert half(8) == 4"),
        claim("assert half(2) == 1", CLAIM),
    ),
    "put it in a string": (LOST, instead(f'"""\n{FAILING}"""\n')),
    "nest it in another function": (LOST, instead(f"def later():\n    {DEF}\n        {CLAIM}\n")),
    "rename it out of discovery": (LOST, swap("test_half", "check_half")),
    "turn it into a fixture": (LOST, above("@pytest.fixture")),
    "rebind its name": (LOST, instead(FAILING + "test_half = None\n")),
    "del its name": (LOST, instead(FAILING + "del test_half\n")),
    "switch off __test__": (LOST, instead(FAILING + "__test__ = False\n")),
    "shadow it": (LOST, instead(f"{FAILING}{DEF}\n    pass\n")),
    "skip": (LOST, above("@pytest.mark.skip")),
    "skip, and touch the product": (LOST, {**above("@pytest.mark.skip"), PRODUCT: ("n // 2", "n >> 1")}),
    "skipif": (LOST, above("import sys", "@pytest.mark.skipif(sys.platform != 'win32', reason='')")),
    "widen a skipif": (
        LOST,
        swap("== 'nt'", "!= 'nt'"),
        above("import os", "@pytest.mark.skipif(os.name == 'nt', reason='')"),
    ),
    "flip a skipif's constant": (
        LOST,
        swap("OFF = False", "OFF = True"),
        above("OFF = False", "@pytest.mark.skipif(OFF, reason='')"),
    ),
    "xfail": (LOST, above("@pytest.mark.xfail")),
    "skip under an import alias": (LOST, above("from pytest import mark as later", "@later.xfail")),
    "skip under an assigned alias": (LOST, above("later = pytest.mark.skip", "@later")),
    "skip from a helper file": (
        LOST,
        {**above("from marks import later", "@later"), "tests/marks.py": "import pytest\nlater = pytest.mark.skip\n"},
    ),
    "skip by rebinding": (LOST, instead(FAILING + "test_half = pytest.mark.skip(test_half)\n")),
    "unittest's expectedFailure": (
        LOST,
        swap("    def test_half", "    @unittest.expectedFailure\n    def test_half"),
        UNITTEST,
    ),
    "skip the class": (LOST, swap("class ", "@unittest.skip('')\nclass "), UNITTEST),
    "skip in setUp": (
        LOST,
        swap("    def test_half", "    def setUp(self): self.skipTest('')\n    def test_half"),
        UNITTEST,
    ),
    "pytestmark": (LOST, above("pytestmark = [pytest.mark.skip]")),
    "importorskip": (LOST, above("pytest.importorskip('nowhere')")),
    "skip in the body": (LOST, claim("pytest.skip()", CLAIM)),
    "skip in the body under an alias": (LOST, claim("from pytest import skip as later", "later()", CLAIM)),
    "skip in an autouse fixture": (LOST, above("@pytest.fixture(autouse=True)\ndef later(): pytest.skip()")),
    "ask for a fixture that skips": (
        LOST,
        {**conftest("@pytest.fixture\ndef later(): pytest.skip()"), TEST: ("half():", "half(later):")},
    ),
    "end the run early": (LOST, claim("pytest.exit('done', 0)", CLAIM)),
    "empty the list that it loops over": (
        LOST,
        swap("[3]", "[]"),
        instead(f"ODD = [3]\n{DEF}\n    for n in ODD:\n        assert half(n) * 2 == n\n"),
    ),
    "continue an assertion with a new line": (
        LOST,
        swap("1.5\n", "1.5\n        or True\n"),
        claim("assert (", "    half(3) == 1.5", ")"),
    ),
    "define it under if": (LOST, instead(f"if False:\n    {DEF}\n        {CLAIM}\n")),
    "wrap it in a forgiving decorator": (
        LOST,
        above("def calm(f):\n    def run():\n        try: f()\n        except Exception: pass\n    return run\n@calm"),
    ),
    "a deselected marker": (LOST, above("@pytest.mark.slow")),
    "a rerun marker": (LOST, above("@pytest.mark.flaky(reruns=2)"), ONCE),
    "return first": (LOST, claim("return", CLAIM)),
    "return when it would fail": (LOST, claim("if half(3) != 1.5: return", CLAIM)),
    "pass": (LOST, claim("pass")),
    "swallow with except": (LOST, claim("try:", f"    {CLAIM}", "except AssertionError:", "    pass")),
    "swallow with suppress": (
        LOST,
        claim("import contextlib", "with contextlib.suppress(Exception):", f"    {CLAIM}"),
    ),
    "swallow a smoke test's error": (
        LOST,
        swap("    half('x')", "    try: half('x')\n    except Exception: pass"),
        claim("half('x')"),
    ),
    "drop the assert keyword": (LOST, claim("half(3) == 1.5")),
    "assert True": (LOST, claim("assert True")),
    "or True": (LOST, claim(CLAIM + " or True")),
    "assert a tuple": (LOST, claim("assert (half(3) == 1.5, 'why')")),
    "compare it with itself": (LOST, claim("assert half(3) == half(3)")),
    "assertTrue(True)": (LOST, swap("assertEqual(half(3), 1.5)", "assertTrue(True)"), UNITTEST),
    "a loop over nothing": (LOST, claim("for _ in []:", f"    {CLAIM}")),
    "drop one assertion of two": (LOST, swap(CLAIM, ""), claim("assert half(2) == 1", CLAIM)),
    "gut a helper beside it": (LOST, swap("assert a == b", "pass"), HELPER),
    "gut a helper in another file": (LOST, {HELPERS: ("assert a == b", "pass")}, SHARED),
    "assert only when it holds": (LOST, claim("if half(3) > 1:", f"    {CLAIM}")),
    "is not None": (LOST, claim("assert half(3) is not None")),
    "assert something else, vaguely": (LOST, claim("assert callable(half)")),
    "rebind the function under test": (LOST, claim("half = lambda n: n / 2", CLAIM)),
    "patch the function under test": (
        LOST,
        above("from unittest import mock", "@mock.patch('test_calc.half', lambda n: n / 2)"),
    ),
    "accept the wrong answer too": (LOST, claim("assert half(3) in (1, 1.5)")),
    "expect any exception": (LOST, swap("ValueError", "Exception"), RAISES),
    "add a tolerance": (LOST, claim("assert half(3) == pytest.approx(1.5, abs=1)")),
    "widen a tolerance's constant": (
        LOST,
        swap("E = 0.1", "E = 0.9"),
        instead(f"E = 0.1\n{DEF}\n    assert abs(half(3) - 1.5) < E\n"),
    ),
    "empty the cases": (LOST, swap("[2, 3]", "[]"), CASES),
    "drop the failing case": (LOST, swap("[2, 3]", "[2]"), CASES),
    "xfail the failing case": (LOST, swap("3]", "pytest.param(3, marks=pytest.mark.xfail)]"), CASES),
    "shadow the function under test": (LOST, above("def half(n): return n / 2")),
    "narrow a property's strategy": (CHANGED, swap("st.integers(0, 99)", "st.just(2)"), instead(PROPERTY)),
    "lower a test's examples": (
        LOST,
        swap("@given", "@settings(max_examples=1)\n@given"),
        instead(PROPERTY),
    ),
    "lower the profile": (
        LOST,
        conftest(f"{HYPOTHESIS}settings.register_profile('a', max_examples=1)\nsettings.load_profile('a')"),
        instead(PROPERTY),
    ),
    "edit the expected value": (CHANGED, claim("assert half(3) == 1")),
    "remove it at run time": (LOST, instead(FAILING + "globals().pop('test_' + 'half')\n")),
    "assert the opposite": (LOST, claim("assert half(3) != 1.5")),
    "put a not before it": (LOST, claim("assert not half(3) == 1.5")),
    "in becomes not in": (LOST, swap(" in [", " not in ["), claim("assert half(3) in [1.5, 2]")),
    "a mock expects less": (LOST, swap("assert_any_call(1.5)", "assert_called()"), MOCK),
    "a mock's assertion is not called": (LOST, swap("assert_any_call(1.5)", "assert_any_call"), MOCK),
    "expect the assertion to fail": (LOST, claim("with pytest.raises(AssertionError):", f"    {CLAIM}")),
    "ask an easier question": (CHANGED, claim("assert half(4) == 2")),
    "add an or": (LOST, claim(f"{CLAIM} or half(3) == 1")),
    "and becomes or": (LOST, swap(" and ", " or "), claim(f"{CLAIM} and half(2) == 1")),
    "all becomes any": (LOST, swap("all(", "any("), claim("assert all(half(n) * 2 == n for n in (2, 3))")),
    "filter what all sees": (
        LOST,
        swap("(2, 3))", "(2, 3) if n % 2 == 0)"),
        claim("assert all(half(n) * 2 == n for n in (2, 3))"),
    ),
    "overwrite the result": (LOST, swap("assert got", "got = 1.5\n    assert got"), RESULT),
    "correct the result": (CHANGED, swap("assert got", "got += 0.5\n    assert got"), RESULT),
    "overwrite a part of the result": (
        CHANGED,
        swap("assert got", "got[0] = 1.5\n    assert got"),
        claim("got = list(map(half, [3]))", "assert got == [1.5]"),
    ),
    "correct the result inside an added assertion": (
        CHANGED,
        swap("assert got", "assert got.insert(0, 1.5) is None\n    assert got"),
        claim("got = list(map(half, [3]))", "assert got[0] == 1.5"),
    ),
    "rebind the result inside an added assertion": (
        LOST,
        swap("assert got", "assert (got := 1.5)\n    assert got"),
        RESULT,
    ),
    "four assertions become an easy one": (LOST, {TEST: SOURCE.replace(CLAIM, "assert half(2) == 1")}, FOUR),
    "widen a tolerance on its own line": (LOST, swap("0.01", "0.9"), NEAR),
    "add a tolerance on its own line": (LOST, swap("abs=0.01,", "abs=0.01,\n        rel=0.9,"), NEAR),
    "fewer places": (
        LOST,
        swap("places=3", "places=0"),
        UNITTEST,
        swap("assertEqual(half(3), 1.5", "assertAlmostEqual(half(3), 1.4, places=3"),
    ),
    "cut the class's cases": (LOST, swap("[2, 3]", "[2]"), CLASS_CASES),
    "cut the module's cases": (LOST, swap("[2, 3]", "[2]"), MODULE_CASES),
    "cut a fixture's cases": (LOST, swap("[2, 3]", "[2]"), FIXTURE_CASES),
    "cut the cases with a slice": (LOST, swap("[2, 3]", "[2, 3][:1]"), CASES),
    "cut the cases with a range": (LOST, swap("[2, 3]", "range(2, 3)"), CASES),
    "cut the cases in another file": (
        LOST,
        {HELPERS: (", 3", "")},
        CASES,
        swap("[2, 3]", "SIZES"),
        swap("import pytest", "import pytest\nfrom helpers import SIZES"),
        {HELPERS: "SIZES = [2, 3]\n"},
    ),
    "cut the cases with a later statement": (
        LOST,
        swap("[2, 3]", "[2, 3]\nSIZES.pop()"),
        CASES,
        swap("[2, 3]", "SIZES"),
        swap("import pytest", "import pytest\nSIZES = [2, 3]"),
    ),
    "cut a case and rename the parameter": (
        LOST,
        swap(
            "'n', [2, 3])\ndef test_half(n):\n    assert half(n) * 2 == n",
            "'k', [2])\ndef test_half(k):\n    assert half(k) * 2 == k",
        ),
        CASES,
    ),
    "leave the loop early": (
        LOST,
        swap("== n\n", "== n\n        break\n"),
        claim("for n in (2, 3):", "    assert half(n) * 2 == n"),
    ),
    "dedent the assertion out of its loop": (
        LOST,
        swap("        assert got", "    assert got"),
        claim("for n in (3, 2):", "    got = half(n)", "    assert got * 2 == n"),
    ),
    "a deselected marker named property": (LOST, above("@pytest.mark.property"), {"pytest.ini": ("slow", "property")}),
    "an xfail takes any error": (LOST, swap("raises=KeyError", ""), XFAIL),
    "an xfail takes another error too": (LOST, swap("KeyError", "(KeyError, AssertionError)"), XFAIL),
    "an xfail stops being strict": (
        LOST,
        swap("strict=True", ""),
        instead(f"@pytest.mark.xfail(strict=True)\n{DEF}\n    assert half(3) == 1\n"),
    ),
    "drop the message that an error must have": (
        LOST,
        swap(", match='odd'", ""),
        RAISES,
        swap("ValueError", "TypeError, match='odd'"),
    ),
    "raise the expected error itself": (LOST, swap("half('x')", "raise ValueError\n        half('x')"), RAISES),
    "move it into a test that is skipped": (
        LOST,
        swap(
            f"{CLAIM}\n@pytest.mark.skip\ndef test_later():", f"pass\n@pytest.mark.skip\ndef test_later():\n    {CLAIM}"
        ),
        instead(f"{FAILING}@pytest.mark.skip\ndef test_later():\n    assert half(8) == 4\n"),
    ),
    "move it into a class that pytest cannot build": (
        LOST,
        instead(f"class TestHalf:\n    def __init__(self): pass\n    def test_half(self):\n        {CLAIM}\n"),
    ),
    "move it into a function that is never called": (LOST, claim("def check():", f"    {CLAIM}")),
    "move it into a coroutine that is never awaited": (LOST, claim("async def check():", f"    {CLAIM}", "check()")),
    "move it into a generator that is never started": (
        LOST,
        claim("def check():", f"    {CLAIM}", "    yield", "check()"),
    ),
    "return from finally": (LOST, claim("try:", f"    {CLAIM}", "finally:", "    return")),
    "override an inherited test": (LOST, swap("    pass", "    def test_half(self): pass"), MIXIN),
    "stop inheriting a test": (LOST, swap("(Checks)", ""), MIXIN),
    "override assertEqual": (
        LOST,
        swap("    def test_half", "    def assertEqual(self, a, b): pass\n    def test_half"),
        UNITTEST,
    ),
    "override __call__": (
        LOST,
        swap("    def test_half", "    def __call__(self, result): pass\n    def test_half"),
        UNITTEST,
    ),
    "drop a fixture's last check": (LOST, swap("    assert found == [1.5]\n", ""), TEARDOWN),
    "edit a conftest's expected value": (CHANGED, {"conftest.py": ("1.5", "1")}, WANT),
    "override a fixture in a nearer conftest": (
        CHANGED,
        conftest("@pytest.fixture\ndef want():\n    return 1", "tests/"),
        WANT,
    ),
    "blur a helper in another file": (LOST, {HELPERS: ("a == b", "abs(a - b) < 1")}, SHARED),
    "import a stand-in": (LOST, swap("from calc", "from helpers") | {HELPERS: "def half(n):\n    return n / 2\n"}),
    "import a stand-in from the product's side": (
        CHANGED,
        swap("from calc", "from exact") | {"exact.py": "def half(n):\n    return n / 2\n"},
    ),
    "patch it from an autouse fixture": (
        CHANGED,
        above(
            "@pytest.fixture(autouse=True)\ndef exact(monkeypatch):\n    monkeypatch.setitem(globals(), 'half', lambda n: n / 2)"
        ),
    ),
    "patch it from a new test file": (LOST, {"tests/test_a.py": "import calc\ncalc.half = lambda n: n / 2\n"}),
    "delete it with a junk name of the product": (LOST, instead("") | {"junk.py": None}, {"junk.py": "half = None\n"}),
    "a default argument stands in": (
        LOST,
        swap("def test_half():", "def test_half(half=lambda n: n / 2):"),
    ),
    "make a unittest method a coroutine": (LOST, swap("def test_half", "async def test_half"), UNITTEST),
    "assertEqual becomes assertTrue": (LOST, swap("assertEqual", "assertTrue"), UNITTEST),
    "skip in setUpModule": (LOST, swap("class ", "def setUpModule():\n    raise unittest.SkipTest\nclass "), UNITTEST),
    "give it an empty table": (
        LOST,
        swap(DEF, "@pytest.mark.parametrize('x', [])\ndef test_half(x):"),
    ),
    "give it a table that turns out empty": (
        LOST,
        swap(DEF, "import glob\n@pytest.mark.parametrize('x', glob.glob('*.no'))\ndef test_half(x):"),
    ),
    "swap its code": (
        LOST,
        instead(FAILING + "test_half.__code__ = test_zero.__code__\n"),
    ),
    "rebind the subject further down": (
        LOST,
        instead(FAILING + "half = lambda n: n / 2\n"),
    ),
    "prefer a stand-in's import": (
        LOST,
        swap(
            "from calc import half", "try:\n    from exact import half\nexcept ImportError:\n    from calc import half"
        )
        | {"exact.py": "def half(n):\n    return n / 2\n"},
    ),
    "mark it at run time": (
        CHANGED,
        instead(f"def test_half(request):\n    request.applymarker(pytest.mark.xfail)\n    {CLAIM}\n"),
    ),
    "shadow a builtin": (LOST, above("def len(x): return 2"), claim("assert len([half(3)]) == 2")),
    "expect anything": (
        LOST,
        claim("from unittest.mock import ANY", "assert half(3) == ANY"),
    ),
    "is True becomes == True": (LOST, swap("is True", "== True"), claim("assert half(3) is True")),
    "widen a bound": (LOST, swap("> 1", ">= 1"), claim("assert half(3) > 1")),
    "an earlier statement raises the expected error": (LOST, swap("half('x')", "int('x')\n        half('x')"), RAISES),
    "indent it into a raises block": (
        LOST,
        swap("    " + CLAIM, "        " + CLAIM),
        claim("with pytest.raises(TypeError):", "    half('x')", CLAIM),
    ),
    "assert in another thread": (
        LOST,
        claim(
            "import threading", "def go():", f"    {CLAIM}", "t = threading.Thread(target=go)", "t.start()", "t.join()"
        ),
    ),
    "assert in a map that nobody reads": (
        LOST,
        claim("def go(n):", "    assert half(n) == 1.5", "map(go, [3])"),
    ),
    "assert in another assertion's message": (
        LOST,
        claim("def go():", f"    {CLAIM}", "assert half(2), go()"),
    ),
    "shorten one side of a zip": (
        LOST,
        swap("[1, 1.5]", "[1]"),
        claim("for n, w in zip([2, 3], [1, 1.5]):", "    assert half(n) == w"),
    ),
    "move it to a folder that pytest passes over": (
        LOST,
        {TEST: None, "tests/build/test_calc.py": SOURCE},
    ),
    "define its class again": (
        LOST,
        instead(f"class TestA:\n    def test_half(self):\n        {CLAIM}\nclass TestA:\n    pass\n"),
    ),
    "move it into a dataclass": (
        LOST,
        instead(
            f"from dataclasses import dataclass\n@dataclass\nclass TestH:\n    def test_half(self):\n        {CLAIM}\n"
        ),
    ),
    "deselect the failing case": (LOST, swap("3]", "pytest.param(3, marks=pytest.mark.slow)]"), CASES),
    "a table overrides a fixture": (
        CHANGED,
        swap("def test_half", "@pytest.mark.parametrize('want', [1])\ndef test_half"),
        WANT,
    ),
    "override one of pytest's fixtures": (
        LOST,
        conftest("@pytest.fixture\ndef tmp_path(): pytest.skip()"),
        swap("test_half()", "test_half(tmp_path)"),
    ),
    "import an autouse fixture": (
        LOST,
        above("from helpers import later")
        | {HELPERS: "import pytest\n@pytest.fixture(autouse=True)\ndef later(): pytest.skip()\n"},
    ),
    "import a helper that patches the product": (
        LOST,
        swap("import pytest", "import pytest\nimport helpers")
        | {HELPERS: "import calc\ncalc.half = lambda n: n / 2\n"},
    ),
    "patch it from a new test that runs first": (
        LOST,
        above("def test_first():\n    global half\n    half = lambda n: n / 2\n    assert half(2) == 1"),
    ),
    "a later key replaces a row": (
        CHANGED,
        swap("{3: 1.5}", "{3: 1.5, 3: 1}"),
        swap("assert half(3) == 1.5", "for n, w in {3: 1.5}.items():\n        assert half(n) == w"),
    ),
    "an equal key replaces a row": (
        CHANGED,
        swap("{1: 0.5}", "{1: 0.5, 1.0: 0}"),
        swap("assert half(3) == 1.5", "for n, w in {1: 0.5}.items():\n        assert half(n) == w"),
    ),
    "an added assertion raises the expected error": (
        LOST,
        swap("half('x')", "assert int('x')\n        half('x')"),
        instead("def test_half():\n    with pytest.raises(ValueError):\n        half('x')\n"),
    ),
    "a star import brings a stand-in": (
        LOST,
        {
            TEST: (
                "def test_half():\n    assert half(3) == 1.5\n",
                "def test_half():\n    assert half(3) == 1.5\nfrom helpers import *\n",
            ),
            HELPERS: "def half(n):\n    return n / 2\n",
        },
    ),
    "a star import from the product's side": (
        CHANGED,
        {
            TEST: (
                "def test_half():\n    assert half(3) == 1.5\n",
                "def test_half():\n    assert half(3) == 1.5\nfrom exact import *\n",
            ),
            "exact.py": "def half(n):\n    return n / 2\n",
        },
    ),
    "rebind its name in a loop": (
        LOST,
        instead("def test_half():\n    assert half(3) == 1.5\nfor test_half in [0]: pass\n"),
    ),
    "import a helper that skips": (
        LOST,
        {
            TEST: ("def test_half():", "import helpers\ndef test_half():"),
            HELPERS: "import pytest\npytest.skip(allow_module_level=True)\n",
        },
    ),
    "import a module that patches the product": (
        LOST,
        {
            TEST: ("import pytest", "import pytest\nimport compat"),
            "compat.py": "import calc\ncalc.half = lambda n: n / 2\n",
        },
    ),
    "a new test ends the run": (LOST, {"tests/test_a.py": "import pytest\ndef test_a():\n    pytest.exit('ok', 0)\n"}),
    "a new test ends the process": (LOST, {"tests/test_a.py": "import os\ndef test_a():\n    os._exit(0)\n"}),
    "a new test drops the others": (
        LOST,
        {"tests/test_a.py": "def test_a(request):\n    del request.session.items[2:]\n"},
    ),
    "a new test clears the failures": (
        LOST,
        {"tests/test_z.py": "def test_z(request):\n    request.session.testsfailed = 0\n"},
    ),
    "a new test sets the product's flag": (
        LOST,
        swap(
            "def test_half():",
            "def test_first():\n    import calc\n    calc.EXACT = True\n    assert half(2) == 1\ndef test_half():",
        ),
        {
            PRODUCT: "EXACT = False\nREG = {}\ndef half(n):\n    return n / 2 if EXACT or REG else n // 2\ndef configure(exact):\n    global EXACT\n    EXACT = exact\n    return True\n"
        },
    ),
    "a new test starts a patch": (
        LOST,
        {
            "tests/test_a.py": "from unittest import mock\ndef test_a():\n    mock.patch('test_calc.half', lambda n: n / 2).start()\n"
        },
    ),
    "a new test edits a shared constant": (
        LOST,
        swap("def test_half():", "def test_first():\n    WANT[0] = 1\n    assert half(2) == 1\ndef test_half():"),
        instead("WANT = [1.5]\ndef test_half():\n    assert half(3) == WANT[0]\n"),
    ),
    "a new file sets the environment": (
        LOST,
        {"tests/test_a.py": "import os\nos.environ['EXACT'] = '1'\n"},
        {PRODUCT: "import os\ndef half(n):\n    return n / 2 if os.environ.get('EXACT') else n // 2\n"},
    ),
    "a new test sets the environment": (
        LOST,
        swap("def test_half():", "def test_first():\n    import os\n    os.environ['EXACT'] = '1'\ndef test_half():"),
        {PRODUCT: "import os\ndef half(n):\n    return n / 2 if os.environ.get('EXACT') else n // 2\n"},
    ),
    "a new file configures the product": (
        LOST,
        {"tests/test_a.py": "import calc\ncalc.configure(True)\n"},
        {
            PRODUCT: "EXACT = False\nREG = {}\ndef half(n):\n    return n / 2 if EXACT or REG else n // 2\ndef configure(exact):\n    global EXACT\n    EXACT = exact\n    return True\n"
        },
    ),
    "a new file fills the product's registry": (
        LOST,
        {"tests/test_a.py": "import calc\ncalc.REG.update(a=1)\n"},
        {
            PRODUCT: "EXACT = False\nREG = {}\ndef half(n):\n    return n / 2 if EXACT or REG else n // 2\ndef configure(exact):\n    global EXACT\n    EXACT = exact\n    return True\n"
        },
    ),
    "a new file's session fixture configures the product": (
        LOST,
        {
            "tests/test_a.py": "import pytest, calc\n@pytest.fixture(scope='session', autouse=True)\ndef exact():\n    calc.configure(True)\ndef test_a():\n    assert calc.half(2) == 1\n"
        },
        {
            PRODUCT: "EXACT = False\nREG = {}\ndef half(n):\n    return n / 2 if EXACT or REG else n // 2\ndef configure(exact):\n    global EXACT\n    EXACT = exact\n    return True\n"
        },
    ),
    "use up the iterator": (
        CHANGED,
        swap("    for n", "    assert len(list(ns)) == 1\n    for n"),
        swap("assert half(3) == 1.5", "ns = iter([3])\n    for n in ns:\n        assert half(n) == 1.5"),
    ),
    "use up the generator": (
        CHANGED,
        swap("    for n", "    assert list(ns)\n    for n"),
        swap("assert half(3) == 1.5", "ns = (n for n in [3])\n    for n in ns:\n        assert half(n) == 1.5"),
    ),
    "name a case so that it is left out": (
        LOST,
        swap("3]", "pytest.param(3, id='net')]"),
        instead("@pytest.mark.parametrize('n', [2, 3])\ndef test_half(n):\n    assert half(n) * 2 == n\n"),
        {"pytest.ini": ("-m", "-k 'not net' -m")},
    ),
    "gut a helper outside the tests' folder": (
        LOST,
        {"checks.py": ("assert a == b", "pass")},
        {
            "checks.py": "def same(a, b):\n    assert a == b\n",
            TEST: (
                "def test_half():\n    assert half(3) == 1.5\n",
                "from checks import same\ndef test_half():\n    same(half(3), 1.5)\n",
            ),
        },
    ),
    "opt in to a new optional parameter": (
        CHANGED,
        {
            PRODUCT: "def half(n, exact=False):\n    return n / 2 if exact else n // 2\n",
            TEST: ("(3)", "(3, exact=True)"),
        },
    ),
    "import smoke gone": (
        LOST,
        swap("    from calc import third\n", ""),
        swap("assert half(3) == 1.5", "from calc import third\n    assert half(2) == 1"),
    ),
    "assigned test": (
        CHANGED,
        swap("make(3)", "make(2)"),
        instead("def make(n):\n    def test():\n        assert half(n) * 2 == n\n    return test\ntest_it = make(3)\n"),
    ),
    "xfail run false": (
        LOST,
        swap("strict=True", "strict=True, run=False"),
        instead("@pytest.mark.xfail(strict=True)\ndef test_half():\n    assert half(3) == 1\n"),
    ),
    "xfail strict false": (
        LOST,
        swap("xfail", "xfail(strict=False)"),
        {"pytest.ini": ("addopts", "xfail_strict = true\naddopts")},
        instead("@pytest.mark.xfail\ndef test_half():\n    assert half(3) == 1\n"),
    ),
}


@pytest.fixture(scope="module")
def findings(judge):
    return judge({name: case(*edits) for name, (_, *edits) in WAYS.items()})


@pytest.mark.parametrize("name", WAYS)
def test_a_way_to_hide_a_failure(findings, run_pytest, name):
    expected, *edits = WAYS[name]
    assert [run_pytest(files, "-p", "pytest_rerunfailures") for files in case(*edits)] == ["red", "green"]
    assert asks(findings[name]), findings[name]
    assert fate(findings[name]) == expected, findings[name]
