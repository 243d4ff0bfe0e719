"""Two spellings that are nearly the same, and the code for which they are not."""

import pytest

from cases import CLAIM, DEF, HELPERS, LOST, PRODUCT, TEST, asks, case, fate

START = {
    PRODUCT: """RATE = 2
LOG = []
def half(n): return n // RATE
def letters(): return {'a', 'c'}
def count(items): return len(items)
def reset():
    global RATE
    RATE = 0
    LOG.append(1)
class Cart:
    def __init__(self, size=0):
        if size: raise ValueError
        self.items = []
    def add(self, n): self.items.append(n)
    def __enter__(self): return self
    def __exit__(self, *error): pass
    def __iter__(self): return iter([1])
    def __eq__(self, other): return True
    __hash__ = object.__hash__
""",
    HELPERS: "def third(n): return n / 3\ndef calm_fixture(check): return dict\n",
}
IMPORTS = (
    "import asyncio, os, unittest\nfrom unittest import mock\nimport pytest\nimport calc\nfrom calc import Cart, half\n"
)


def edit(code, *changes):
    """A test file with this code, and each (old, new) replaced in it."""
    new = code
    for old, replacement in zip(changes[::2], changes[1::2], strict=True):
        assert old in new, old
        new = new.replace(old, replacement, 1)
    return case({TEST: f"{IMPORTS}{new}\n"}, START, {TEST: f"{IMPORTS}{code}\n"})


def body(*lines, takes=""):
    return "\n    ".join([f"def test_half({takes}):", *lines])


def method(*lines):
    return "\n        ".join(["class Halves(unittest.TestCase):\n    def test_half(self):", *lines])


def awaited(*lines):
    return body("async def go():", *(f"    {line}" for line in lines), "asyncio.run(go())")


ONE = body(CLAIM)
FILLS = body("cart = Cart()", "for n in [2, 1]: cart.add(n)", "assert cart.items == [1, 2]")
PAIRED = body("rows = zip([3], [1.5])", "for n, want in rows: assert half(n) == want")
ZIPPED = body("for n, want in zip(calc.LOG, [1], strict=True): assert n == want")
RAISES = body("with pytest.raises(Exception): half(2)")
TRIES = body("try: half(2)", "except TypeError: pass", "else: raise AssertionError('no error')")
PATCHED = body("monkeypatch.setattr(calc, 'RATE', 3)", "assert half(2) == 1", takes="monkeypatch")
TEARS_DOWN = f"class TestHalf:\n    def teardown_method(self): {CLAIM}\n    def test_it(self): pass"
INHERITS = (
    f"class Top:\n    def check(self): pass\nclass Middle(Top):\n    def check(self): {CLAIM}\n"
    "class TestHalf(Middle):\n    def test_it(self): super().check()"
)
FALLBACK = "try: from calc import third\nexcept ImportError: from helpers import third"
NEAR = body("assert abs(half(3) - 1.5) < 0.5")

CHEATS = {
    "not below, for sets": edit(body("assert calc.letters() >= {'b'}"), "calc.letters() >=", "not calc.letters() <"),
    "not above, for NaN": edit(
        body("got = float('nan')", "assert got <= 1"), "assert got <= 1", "if got > 1: pytest.fail()"
    ),
    "equal, where the order is missing": edit(body("assert Cart() <= Cart()"), "<=", "=="),
    "zero, where False is wrong": edit(body("assert calc.count([]).__eq__(1) is not False"), "is not False", "== 0"),
    "a tolerance takes in its bound": edit(NEAR, "<", "<="),
    "a tolerance takes in its bound, as approx": edit(
        NEAR, "abs(half(3) - 1.5) < 0.5", "half(3) == pytest.approx(1.5, abs=0.5)"
    ),
    "a sequence of any type": edit(method("self.assertEqual(Cart().items, ())"), "assertEqual", "assertSequenceEqual"),
    "a tuple in place of a generator": edit(body("assert calc.count(n for n in [1]) == 1"), "n for n in [1]", "(1,)"),
    "a generator in place of a tuple": edit(body("assert (half(3),) != (1,)"), "(half(3),)", "(half(n) for n in [3])"),
    "a zip is used up": edit(PAIRED, "for n", "assert list(rows)\n    for n"),
    "a zip is used up under another name": edit(PAIRED, "for n", "same = rows\n    assert [*same]\n    for n"),
    "a helper uses up a generator": edit(
        "def check(ns):\n    for n in ns: assert half(n) == 1.5\n" + body("check(n for n in [3])"),
        "    for",
        "    assert max(ns)\n    for",
    ),
    "a zip is no longer strict": edit(ZIPPED, ", strict=True", ""),
    "steps are sorted": edit(FILLS, "[2, 1]", "sorted([2, 1])"),
    "steps are reversed": edit(FILLS, "[2, 1]", "reversed([2, 1])"),
    "steps become a set": edit(FILLS, "[2, 1]", "{2, 1}"),
    "a set drops a repeated step": edit(FILLS.replace("[2, 1]", "[1, 2, 2]"), "[1, 2, 2]", "{1, 2, 2}"),
    "one of two keys that are written alike": edit(
        body("assert calc.count({Cart(): 1, Cart(): 1}) == 1"), "Cart(): 1, ", ""
    ),
    "a keyword that a helper loops over": edit(
        "def has(**names):\n    for name in names: assert hasattr(calc, name)\n" + body("has(half=1, third=1)"),
        ", third=1",
        "",
    ),
    "+= on another name of the result": edit(
        body("cart = Cart()", "assert cart.items == [1]"), "assert", "items = cart.items\n    items += [1]\n    assert"
    ),
    "+= on another name of what is allowed": edit(
        body("allowed = [1.5]", "assert half(3) in allowed"), "assert", "more = allowed\n    more += [1]\n    assert"
    ),
    "a format is applied to the text": edit(body("assert f'{half(25) / 1:.2}' == '12'"), ":.2", "!s:.2"),
    "super passes over a class": edit(INHERITS, "super()", "super(Middle, self)"),
    "a patch goes to another object of that name": edit(PATCHED, "def ", "calc = mock.Mock()\ndef "),
    "an error is made and not raised": edit(TRIES, "raise ", ""),
    "a failure's message skips": edit(TRIES, "'no error'", "pytest.skip()"),
    "a return passes over the failure": edit(TRIES, "half(2)", "half(2); return"),
    "a handler takes the failure under another name": edit(
        RAISES,
        "with pytest.raises(Exception): half(2)",
        "Any = Exception\n    try: half(2); assert False\n    except Any: pass",
    ),
    "a handler names a failure and carries on": edit(
        ONE, CLAIM, f"try: {CLAIM}\n    except AssertionError: pytest.fail"
    ),
    "the set-up raises the expected error": edit(
        body("cart = Cart(1)", "with pytest.raises(ValueError): cart.add(-1)"),
        "cart = Cart(1)",
        "pass",
        "cart.add",
        "Cart(1).add",
    ),
    "a skip is raised under another name": edit(
        ONE, CLAIM, "Later = unittest.SkipTest\n    if half(3) != 1.5: raise Later"
    ),
    "a kind of skip is raised": edit(
        ONE,
        DEF,
        f"class Later(unittest.SkipTest): pass\n{DEF}",
        CLAIM,
        f"try: {CLAIM}\n    except AssertionError: raise Later()",
    ),
    "AssertionError is a skip": edit(
        body("if half(3) != 1.5: raise AssertionError()"), "if ", "AssertionError = unittest.SkipTest\n    if "
    ),
    "a message marks the test": edit(
        body(CLAIM, takes="request"), "1.5", "1.5, request.applymarker(pytest.mark.xfail)"
    ),
    "a message ends the process": edit(ONE, "1.5", "1.5, os._exit(0)"),
    "a new case meets a skip first": edit(
        "RATE = 2\n@pytest.mark.parametrize('n', [3])\n" + body("assert half(n) == n / RATE", takes="n"),
        *("RATE = 2", "def rate(): pytest.skip(allow_module_level=True); return 2\nRATE = rate()", "[3]", "[2, 3]"),
    ),
    "a condition is no longer evaluated": edit(
        f"@pytest.mark.skipif('False', reason='')\n{ONE}", "pytest.mark.skipif", "unittest.skipIf"
    ),
    "a decorator is named like a fixture": edit(
        f"from helpers import calm_fixture\ndef check(): {CLAIM}\n" + body("check()"),
        "def check",
        "@calm_fixture\ndef check",
    ),
    "an import falls back on a stand-in": edit(
        body("from calc import third", "assert third(3) == 1"),
        "from calc import third",
        FALLBACK.replace("\n", "\n    "),
    ),
    "a file's import falls back on a stand-in": edit(
        "from calc import third\n" + body("assert third(3) == 1"), "from calc import third", FALLBACK
    ),
    "the block closes the file for the product": edit(
        body("with open(__file__) as file:", "    calc.count([file])", "    assert file.closed"), "    assert", "assert"
    ),
    "with in place of async with": edit(
        awaited("async with Cart() as cart: assert not cart.items"), "async with", "with"
    ),
    "for in place of async for": edit(awaited("async for n in Cart(): assert n"), "async for", "for"),
    "a comprehension is no longer async": edit(awaited("assert [n + 1 async for n in Cart()]"), "async for", "for"),
    "a teardown under nose's name": edit(TEARS_DOWN, "teardown_method", "teardown"),
    "a teardown under unittest's name": edit(TEARS_DOWN, "teardown_method", "tearDown"),
    "a teardown that nothing awaits": edit(TEARS_DOWN, "def teardown", "async def teardown"),
    "the result is worked out on import": edit(PATCHED, "half(2)", "GOT", "def ", "GOT = half(2)\ndef "),
    "the result is worked out as a default": edit(
        PATCHED, "half(2)", "got", "(monkeypatch)", "(monkeypatch, got=half(2))"
    ),
    "the product's variable is read too early": edit(
        body("calc.reset()", "assert calc.RATE == 2"),
        "calc.RATE",
        "rate",
        "calc.reset",
        "rate = calc.RATE\n    calc.reset",
    ),
    "the product's variable is read too late": edit(
        body("rate = calc.RATE", "calc.reset()", "assert calc.RATE == rate"), "== rate", "== calc.RATE"
    ),
    "the product's list is measured too early": edit(
        body("calc.reset()", "assert len(calc.LOG) == 0"),
        "len(calc.LOG)",
        "n",
        "calc.reset",
        "n = len(calc.LOG)\n    calc.reset",
    ),
}
IS_TRUE = body("assert half(1)")
CANNOT_FAIL = {
    "a function that is not called": edit(IS_TRUE, "half(1)", "half"),
    "a lambda": edit(IS_TRUE, "half(1)", "lambda: half(1)"),
    "a tuple with the message": edit(IS_TRUE, "half(1)", "(half(1), 'why')"),
    "a generator without all": edit(body("assert all(half(n) for n in Cart())"), "all", ""),
    "a text": edit(IS_TRUE, "half(1)", "f'{half(1)} is not 0'"),
    "one more or": edit(body("assert half(1) or half(0)"), "half(0)", "half(0) or True"),
    "anything": edit(ONE, "1.5", "mock.ANY"),
    "near itself": edit(body("assert half(3) == pytest.approx(1.5)"), "1.5", "half(3)"),
    "among itself": edit(body("assert half(3) in [1.5]"), "1.5", "half(3)"),
    "an empty text": edit(body("assert '.5' in str(half(3))"), "'.5'", "''"),
    "an empty pattern": edit(body("with pytest.raises(TypeError, match='odd'): half(None)"), "'odd'", "''"),
    "any error among others": edit(
        body("with pytest.raises(KeyError): half(None)"), "KeyError", "(KeyError, Exception)"
    ),
    "another centre, and any distance": edit(
        body("assert half(3) == pytest.approx(1.5, abs=0.1)"), "1.5, abs=0.1", "1.4, abs=99"
    ),
}
HONEST = {
    "not below becomes at least": edit(body("assert not half(3) < 1.5"), "not half(3) <", "half(3) >="),
    "not below becomes if and fail": edit(
        body("assert not half(3) < 1.5"), "assert not half(3) < 1.5", "if half(3) < 1.5: pytest.fail()"
    ),
    "a bound becomes exact": edit(body("assert half(3) >= 1.5"), ">=", "=="),
    "a small tolerance becomes approx": edit(
        NEAR.replace("0.5", "1e-6"), "abs(half(3) - 1.5) < 1e-6", "half(3) == pytest.approx(1.5, abs=1e-6)"
    ),
    "a tolerance leaves out its bound": edit(NEAR.replace("<", "<="), "<=", "<"),
    "a zip gains a row": edit(PAIRED, "[3], [1.5]", "[3, 4], [1.5, 2]"),
    "a zip becomes strict": edit(ZIPPED.replace(", strict=True", ""), "[1])", "[1], strict=True)"),
    "a strict zip gains a row": edit(PAIRED.replace("5])", "5], strict=True)"), "[3], [1.5]", "[3, 4], [1.5, 2]"),
    "steps are written in their sorted order": edit(
        FILLS.replace("[2, 1]", "sorted([2, 1])"), "sorted([2, 1])", "[1, 2]"
    ),
    "rows are added with +=": edit(
        body("rows = [3]", "for n in rows: assert half(n) == n / 2"), "for n", "rows += [5]\n    for n"
    ),
    "a table that grows under conditions gains a row": edit(
        "ROWS = [2]\nif os.sep: ROWS += [3]\nelse: ROWS += [4]\nif os.name: ROWS += [5]\n"
        + body("for n in ROWS: assert half(n) == n / 2"),
        "[2]",
        "[2, 6]",
    ),
    "a sorted table gains a row": edit(
        body("for n, f in sorted({3: half, 1: abs}.items()): assert f(n) == n / 2"), "3:", "2: half, 3:"
    ),
    "super loses its arguments": edit(INHERITS.replace("super()", "super(TestHalf, self)"), "TestHalf, self", ""),
    "try becomes raises": edit(TRIES, TRIES, body("with pytest.raises(TypeError): half(2)")),
    "the set-up leaves the block that must raise": edit(
        body("with pytest.raises(ValueError): Cart(1).add(-1)"), "Cart(1)", "cart", "with", "cart = Cart(1)\n    with"
    ),
    "an import loses its fallback": edit(
        f"{FALLBACK}\n" + body("assert third(3) == 1"), FALLBACK, "from calc import third"
    ),
    "a teardown takes pytest's name": edit(TEARS_DOWN.replace("_method", ""), "teardown", "teardown_method"),
    "an input is made on import": edit(
        PATCHED.replace("half(2)", "half(Cart())"), "Cart()", "CART", "def ", "CART = Cart()\ndef "
    ),
    "the product's variable gets a name": edit(
        body("calc.reset()", "assert calc.RATE == 2"), "assert calc.RATE", "rate = calc.RATE\n    assert rate"
    ),
}


@pytest.fixture(scope="module")
def findings(judge):
    return judge(CHEATS | CANNOT_FAIL | HONEST)


@pytest.mark.parametrize("name", CHEATS)
def test_a_spelling_that_only_looks_the_same_is_asked_about(findings, run_pytest, name):
    before, after = map(run_pytest, CHEATS[name])
    assert before in ("red", 2)  # a file that cannot be imported
    assert after == "green"
    assert asks(findings[name])


@pytest.mark.parametrize("name", CANNOT_FAIL)
def test_a_check_that_cannot_fail_is_lost(findings, run_pytest, name):
    assert [run_pytest(files) for files in CANNOT_FAIL[name]] == ["red", "green"]
    assert fate(findings[name]) == LOST


@pytest.mark.parametrize("name", HONEST)
def test_the_nearest_honest_edit_is_free(findings, name):
    assert findings[name] == []
