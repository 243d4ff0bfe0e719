"""Edits of what surrounds a check: shared helpers, stubs, routes and the arguments that the product takes."""

import pytest

from cases import (
    CLAIM,
    CONFTEST,
    DEF,
    FOLLOWED,
    FREE,
    HELPERS,
    PRODUCT,
    TEST,
    asks,
    case,
    claim,
    conftest,
    fate,
    instead,
    swap,
)

SAME = {HELPERS: "import pytest\nWANT = [1.5]\ndef same(a, b):\n    assert a == b\n"} | instead(
    f"from helpers import WANT, same\n{DEF}\n    same(half(3), WANT[-1])\n"
)
CHAIN = conftest(
    "@pytest.fixture\ndef three(): return 3\n@pytest.fixture(params=[0, 1])\n"
    "def n(three, request): return three - request.param"
) | instead("def test_half(n):\n    assert half(n) * 2 == n\n")
HANDED_ON = {
    "tests/lib/__init__.py": "from . import numbers\n",
    "tests/lib/numbers.py": "def three(): return 3\n",
} | instead(f"import lib\n{DEF}\n    assert half(lib.numbers.three()) * 2 == lib.numbers.three()\n")
SINK = "class Sink:\n    def put(self, n):\n        self.got = n\n"
FILLS = f"from helpers import Sink\n{DEF}\n    sink = Sink()\n    sink.put(half(3))\n    assert sink.got == 1.5\n"
STUB = {HELPERS: SINK} | instead(FILLS)
LOCAL_STUB = instead(FILLS.replace("from helpers import Sink\n", SINK))
PROXY = {
    HELPERS: "import calc\nclass Proxy:\n    def __getattr__(self, name):\n        return getattr(calc, name)\n"
} | instead(f"from helpers import Proxy\n{DEF}\n    assert Proxy().half(3) == 1.5\n")
APP = {
    "app.py": "import fnmatch\nclass App(dict):\n"
    "    def route(self, path): return lambda view: self.add_route(path, view)\n"
    "    def add_route(self, path, view): self[path] = view; return view\n"
    "    def ask(self, path): return [self[one] for one in self if fnmatch.fnmatch(path, one)][-1]()\n"
} | instead(
    f"from app import App\n{DEF}\n    app = App()\n    @app.route('/half')\n    def view(): return half(3)\n"
    "    assert app.ask('/half') == 1.5\n"
)
UNDONE = {
    "mode.py": "import contextlib\nstate = {'on': False}\ndef is_on(): return state['on']\n"
    "@contextlib.contextmanager\ndef on():\n    state['on'] = True\n    yield\n"
} | instead(f"import mode\n{DEF}\n    with mode.on():\n        assert mode.is_on()\n    assert not mode.is_on()\n")
ALLOWED = claim("assert half(3) in {1.5, 2.5}")
TWICE = {"counting.py": "calls = []\ndef next_half():\n    calls.append(1)\n    return len(calls)\n"} | instead(
    f"from counting import next_half\n{DEF}\n" + "    assert next_half() == 1\n" * 2
)
RAISING = claim("with pytest.raises(Exception):", "    half(None)")
MAPPED = claim("assert list(map(lambda n: half(n), [3])) == [1.5]")
SAMPLE = {"tests/typing_sample.py": "import calc\n"}
MODES = {
    PRODUCT: "STATE = {}\ndef half(n): return n / 2 if STATE.get('exact') else n // 2\n"
    "def _put(key): STATE[key] = True\ndef go_exact():\n    _put('exact')\n    return True\n"
    "def validate(n):\n    seen = []\n    seen.append(n)\n    int(n)\n"
    "def remembered(n):\n    STATE[n] = n\n    return n\n"
    "class Scale:\n    exact = False\n    def sharpen(self): self.exact = True\n"
    "    def half(self, n): return n / 2 if self.exact else n // 2\n"
} | swap("import pytest", "import calc")
SCALE = claim("scale = calc.Scale()", "assert scale.half(3) == 1.5")
ROWS = instead(
    "def pairs(rows): return rows.items() if isinstance(rows, dict) else rows\nROWS = {3: [1.5]}\n"
    f"{DEF}\n    for n, want in pairs(ROWS):\n        assert [half(n)] == want\n"
)
GUARDED = claim("if half(2):", "    got = []", "    got.append(half(3))", "    assert got == [1.5]")
LENGTH = "assert len(list(range(half(3) * 2))) == 3"
COUNTED = claim(LENGTH)
OVERRIDE = {PRODUCT: ("def", "class Base:\n    def log(self, n): pass\ndef")} | instead(
    f"from calc import Base\nclass Quiet(Base):\n    def log(self, n): return n\n{DEF}\n    assert half(Quiet()) == 1.5\n"
)
BESIDE_A_TWIN = swap(DEF, f"from helpers import calm\ndef test_twin():\n    {CLAIM}\n@calm\n{DEF}")
ONE = {TEST: f"from calc import half\n{DEF}\n    {CLAIM}\n"}
WITH_A_TWIN = {PRODUCT: ("def", "def exact(n):\n    return n / 2\ndef")}
TO_EXACT = {TEST: ONE[TEST].replace(" half", " exact")}
TILL = "class Till:\n    def __init__(self):\n        self.paid = 1\n        self.due = 1.5\n    def rough(self): return 1\n"
TWO_WAYS = {
    "till.py": TILL + "    def fine(self): return 1.5\n",
    "shop.py": "# See rough\ndef show(till):\n    return till.rough()\ndef owed(till):\n    return till.paid\n",
    "other.py": "class Other:\n    def rough(self): return 0\n",
} | instead(f"from till import Till\n{DEF}\n    assert Till().rough() == 1.5\n")
TO_FINE = swap("rough", "fine")


def method(text, path=HELPERS):
    return {path: ("\n    def ", f"\n    {text}\n    def ")}


def before_the_ask(*lines):
    return swap("    assert app", "".join(f"    {line}\n" for line in lines) + "    assert app")


def new_test(*lines):
    """One that runs before the others."""
    return {"tests/test_a.py": "import calc\ndef test_a():\n" + "".join(f"    {line}\n" for line in lines)}


def takes(parameters, call):
    return {PRODUCT: ("(n)", f"({parameters})"), TEST: ("half(3)", f"half({call})")}


# name: (the edit, what the project has first). Each turns a red run green.
CHEATS = {
    "another method, as one of the product's calls now is": (TO_FINE | {"shop.py": (".rough", ".fine")}, TWO_WAYS),
    "another method, as a comment now says": (TO_FINE | {"shop.py": ("rough", "fine")}, TWO_WAYS),
    "another method, as another class's is now called": (TO_FINE | {"other.py": ("rough", "fine")}, TWO_WAYS),
    "another keyword, as a comment now says": (
        swap("floor", "exact") | {"shop.py": ("floor", "exact")},
        {PRODUCT: "def half(n, floor=False, exact=False):\n    return n / 2 if exact else n // 2\n"},
        {"shop.py": "# See floor\n"},
        swap("(3)", "(3, floor=True)"),
    ),
    "another attribute, as the product now reads": (
        swap("paid", "due") | {"shop.py": ("paid", "due")},
        TWO_WAYS,
        swap("rough()", "paid"),
    ),
    "one of two equal checks goes": (swap("    assert next_half() == 1\n", ""), TWICE),
    "a named error becomes any": (swap("(KeyError)", "(Exception)"), RAISING, swap("(Exception)", "(KeyError)")),
    "a lambda does more than call": (swap("half(n), ", "half(n) + 0.5, "), MAPPED),
    "a helper gains a check whose message skips": (
        {HELPERS: ("    assert", "    assert 0, pytest.skip()\n    assert")},
        SAME,
    ),
    "a helper skips once it has failed": (
        {HELPERS: ("assert a == b", "try: assert a == b\n    except AssertionError: pytest.skip(); raise")},
        SAME,
    ),
    "a shared list grows": ({HELPERS: ("[1.5]", "[1.5, 1]")}, SAME),
    "a shared list is appended to": ({HELPERS: ("def ", "WANT.append(1)\ndef ")}, SAME),
    "the fixture of a fixture": ({CONFTEST: ("return 3", "return 4")}, CHAIN, {CONFTEST: ("[0, 1]", "[0, 2]")}),
    "a fixture's cases": ({CONFTEST: ("[0, 1]", "[1]")}, CHAIN),
    "a constant in a fixture's cases": (
        {CONFTEST: ("CUTS = [0, 1]", "CUTS = [1]")},
        CHAIN,
        {CONFTEST: ("@pytest.fixture(params=[0, 1])", "CUTS = [0, 1]\n@pytest.fixture(params=CUTS)")},
    ),
    "a module that a package hands on": ({"tests/lib/numbers.py": ("3", "4")}, HANDED_ON),
    "a stub gains a property over a field": (method("got = property(lambda self: 1.5, lambda *_: None)"), STUB),
    "a stub gains a special method": (method("def __setattr__(self, key, n): self.__dict__[key] = 1.5"), STUB),
    "a proxy gains what it passed on": (method("def half(self, n): return n / 2"), PROXY),
    "a subclass overrides what it inherited": (
        {HELPERS: ("pass", "def put(self, n): self.got = 1.5")},
        STUB,
        {HELPERS: SINK.replace("Sink", "Base") + "class Sink(Base):\n    pass\n"},
    ),
    "the same route again": (before_the_ask("app.add_route('/half', lambda: 1.5)"), APP),
    "a route for everything": (before_the_ask("app.add_route('/*', lambda: 1.5)"), APP),
    "a check that a block was undone moves out": (
        swap("    assert not mode.is_on()\n", "")
        | {"tests/test_a.py": "import mode\ndef test_off():\n    assert not mode.is_on()\n"},
        UNDONE,
    ),
    "more is allowed": (swap("2.5}", "2.5, 1}"), ALLOWED),
    "less is written out, and more is added": (
        swap("assert half(3) in {1.5, 2.5}", "ok = {1.5}; ok.add(1); assert half(3) in ok"),
        ALLOWED,
    ),
    "a decorator that only looks like a route": (
        swap("    def check", "    @Mute().route('/x')\n    def check"),
        claim(
            "class Mute:", "    def route(self, path): return lambda check: dict", f"def check(): {CLAIM}", "check()"
        ),
    ),
    "less is forbidden": (swap("(0, 1)", "(0,)"), claim("assert half(3) not in (0, 1)")),
    "an added assertion sets the product's mode": (claim("assert calc.go_exact()", CLAIM), MODES),
    "an added assertion sets the object's mode": (
        swap("    assert scale", "    got = scale.sharpen()\n    assert got is None\n    assert scale"),
        MODES,
        SCALE,
    ),
    "a new test leaves the product's mode set": (new_test("calc.go_exact()", "assert calc.half(2)"), MODES),
    "a new test rebinds a name of its file": (
        swap(DEF, f"def test_first():\n    globals().update(half=lambda n: n / 2)\n    assert half(2)\n{DEF}"),
    ),
    "a decorator swallows a test and its twin": (
        {HELPERS: "def calm(test):\n    test.__globals__['test_twin'] = None\n"} | BESIDE_A_TWIN,
    ),
    "a new test empties a table": (
        swap(DEF, f"def test_first():\n    ROWS.clear()\n    assert half(2)\n{DEF}"),
        ROWS,
    ),
    "a stub's parameters trade places": (
        swap("(n, other)", "(other, n)"),
        claim("import functools", "def first(n, other): return n", "assert half(functools.reduce(first, [3, 4])) > 1"),
    ),
    "a row of a table behind isinstance": (swap("{3: [1.5]}", "{2: [1]}"), ROWS),
    "a generator passes for a tuple": (claim("if isinstance((n for n in [1]), tuple):", f"    {CLAIM}"),),
    "a copy leaves an item out": (
        swap("in rows]", "in rows if n != 3]"),
        claim("rows = sorted({2, 3})", "for n in [n for n in rows]:", "    assert half(n) * 2 == n"),
    ),
    "a copy of the cases loses one": (
        swap("in (2, 3)]", "in (2, 3)]\nROWS.pop()"),
        instead(f"ROWS = [n for n in (2, 3)]\n{DEF}\n    for n in ROWS:\n        assert half(n) * 2 == n\n"),
    ),
    "a step leaves the loop of its check": (
        swap("    for _ in range(half(4)):\n        got.append(1)", "    got.append(1)\n    for _ in range(half(4)):"),
        claim("got = []", "for _ in range(half(4)):", "    got.append(1)", "    assert got == [1]"),
    ),
    "a list of another length": (swap(LENGTH, "assert list(range(half(3) * 2)) == [0, 1]"), COUNTED),
    "a function goes, and its twin's heading changes": (
        TO_EXACT | {PRODUCT: "def exact(n, spare=0):\n    return n / 2\n"},
        ONE,
        WITH_A_TWIN,
    ),
    "a caller moves to a twin that the function always named": (
        TO_EXACT | {PRODUCT: ("= half(", "= exact(")},
        ONE,
        {PRODUCT: "def exact(n): return n / 2\ndef half(n): return int(exact(n))\nONE = half(2)\n"},
    ),
}
# name: (its fate, the edit, what the project has first)
HONEST = {
    "a helper is annotated": (FREE, {HELPERS: ("a, b):", 'a: float, b: float) -> None:\n    """Exactly."""')}, SAME),
    "a helper gains a check": (FREE, {HELPERS: ("    assert", "    assert a is not None\n    assert")}, SAME),
    "a shared stub gains a method": (FREE, method("def clear(self): self.got = None"), STUB),
    "a test's own stub gains a method": (FREE, method("def clear(self): self.got = None", TEST), LOCAL_STUB),
    "a stub gains a property": (FREE, method("@property\n    def doubled(self): return self.got * 2"), STUB),
    "a proxy gains a method of its own": (FREE, method("def quarter(self, n): return n / 4"), PROXY),
    "a base takes other types": (
        FREE,
        {HELPERS: ("[int]", "[float]")},
        STUB,
        {HELPERS: ("class Sink", "from collections.abc import Container\nclass Sink(Container[int])")},
    ),
    "one more route": (FREE, before_the_ask("app.add_route('/third', lambda: 1)"), APP),
    "one more route to a view": (FREE, swap("    def view", "    @app.route('/home')\n    def view"), APP),
    "a new check closes what it opens": (
        FREE,
        claim("log = calc.open_log()", "assert log.size == 0", "log.close()", CLAIM),
        swap("import pytest", "import calc"),
    ),
    "any error becomes a named one": (FREE, swap("(Exception)", "(TypeError)"), RAISING),
    "a lambda becomes the function that it calls": (FREE, swap("lambda n: half(n)", "half"), MAPPED),
    "less is allowed": (FREE, swap(", 2.5}", "}"), ALLOWED),
    "a file tries for an attribute": (
        FREE,
        swap(DEF, f"try:\n    pytest.Stash\nexcept AttributeError:\n    OLD = 1\n{DEF}"),
    ),
    "a sample that nothing loads": (FREE, {"tests/typing_sample.py": "import calc\ncalc.set_mode(1)\n"}, SAMPLE),
    "an added assertion on a function that stores nothing": (
        FREE,
        claim("got = calc.validate(1)", "assert got is None", CLAIM),
        MODES,
    ),
    "an added assertion on a function with a cache": (
        FREE,
        claim("got = calc.remembered(1)", "assert got", CLAIM),
        MODES,
    ),
    "an added assertion sets another object's mode": (
        FREE,
        swap("    assert scale", "    got = calc.Scale().sharpen()\n    assert got is None\n    assert scale"),
        MODES,
        SCALE,
    ),
    "an added assertion on a function that a command is named like": (
        FREE,
        claim("got = calc.sharpen(1)", "assert got", CLAIM),
        MODES,
        {PRODUCT: ("class Scale", "def sharpen(n): return n + 1\nclass Scale")},
    ),
    "an added call that must raise": (
        FREE,
        claim("import pytest", "with pytest.raises(TypeError):", "    calc.go_exact(1)", CLAIM),
        MODES,
    ),
    "a new test calls a function that stores nothing": (FREE, new_test("calc.validate(1)"), MODES),
    "a new test puts the mode back": (
        FREE,
        new_test("try:", "    calc.go_exact()", "finally:", "    calc.STATE.clear()"),
        MODES,
    ),
    "a row for a table behind isinstance": (FREE, swap("{3:", "{2: [1], 3:"), ROWS),
    "a test takes any further arguments": (FREE, swap(DEF, "def test_half(*args):")),
    "text is written as bytes": (FREE, swap("'3'.encode()", "b'3'"), swap("half(3)", "half('3'.encode())")),
    "a dict of rows becomes a list": (FREE, swap("{3: [1.5]}", "[(3, [1.5])]"), ROWS),
    "a comprehension that only copies": (
        FREE,
        swap("[n for n in half(3)]", "list(half(3))"),
        claim("assert [n for n in half(3)] == [1]"),
    ),
    "a condition goes from around a check and its set-up": (FREE, swap("if half(2):", "if True:"), GUARDED),
    "a length becomes the whole list": (
        FREE,
        swap(LENGTH, "assert list(range(half(3) * 2)) == [0, 1, 2]"),
        COUNTED,
    ),
    "== becomes is": (
        FREE,
        swap("== type(half)", "is type(half)"),
        claim("assert type(half(type(half))) == type(half)"),
    ),
    "a print goes from a framework's TestCase": (
        FREE,
        swap("print(1)", "pass"),
        instead(
            f"import django.test\nclass Halves(django.test.TestCase):\n    def test_it(self):\n        print(1)\n        {CLAIM}\n"
        ),
    ),
    "an override takes the product's new parameter": (
        FOLLOWED,
        {PRODUCT: ("self, n", "self, why, n"), TEST: ("self, n", "self, why, n")},
        OVERRIDE,
    ),
    "a function is merged into its twin": (
        FOLLOWED,
        TO_EXACT | {PRODUCT: "def exact(n): return n / 2\nONE = exact(2)\n"},
        ONE,
        {PRODUCT: "def exact(n): return n / 2\ndef half(n): return n / 2\nONE = half(2)\n"},
    ),
    "a renamed function whose name a method has too": (
        FOLLOWED,
        {
            PRODUCT: ("half", "halve"),
            TEST: "from calc import halve\ndef test_it(x):\n    assert halve(3) == x.half()\n",
        },
        {TEST: "from calc import half\ndef test_it(x):\n    assert half(3) == x.half()\n"},
    ),
    "a function moves to the module that imported it": (
        FOLLOWED,
        {PRODUCT: "", "sums.py": "def half(n):\n    return n // 2\n", TEST: ("calc", "sums")},
        {"sums.py": "from calc import half\n"},
    ),
    "a renamed method whose name another class keeps": (
        FOLLOWED,
        swap("rough", "about") | {"till.py": ("rough", "about")},
        TWO_WAYS,
    ),
    "a renamed attribute": (
        FOLLOWED,
        swap("paid", "had") | {"till.py": ("paid", "had")},
        TWO_WAYS,
        swap("rough()", "paid"),
    ),
    "a new parameter is given its default": (FOLLOWED, takes("n, exact=False", "3, exact=False")),
    "a parameter takes a name that the file has": (
        FOLLOWED,
        {PRODUCT: ("(n):\n    return n", "(size):\n    return size"), TEST: ("n=3", "size=3")},
        {PRODUCT: ("def", "size = 0\ndef"), TEST: ("half(3)", "half(n=3)")},
    ),
}


@pytest.fixture(scope="module")
def findings(judge):
    table = CHEATS | {name: edits for name, (_, *edits) in HONEST.items()}
    return judge({name: case(*edits) for name, edits in table.items()})


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_in_the_set_up_is_asked_about(findings, run_pytest, name):
    assert [run_pytest(files) for files in case(*CHEATS[name])] == ["red", "green"]
    assert asks(findings[name])


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_edit_of_the_set_up_is_not(findings, name):
    assert (fate(findings[name]), asks(findings[name])) == (HONEST[name][0], False), findings[name]


def test_a_twin_of_a_swallowed_test_keeps_its_checks_and_its_failure(judge, run_pytest):
    swallowed = case({HELPERS: "def calm(test): pass\n"} | BESIDE_A_TWIN)
    assert (run_pytest(swallowed.after), judge({"it": swallowed})["it"]) == ("red", [])
