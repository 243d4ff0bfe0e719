"""What pytest, unittest and the standard library do, as far as a test's meaning goes."""

from __future__ import annotations

import ast
from functools import cache

from freezegate.languages import model
from freezegate.languages.python.lower import lazily
from freezegate.languages.python.source import Def

CLAIMS = {
    **dict.fromkeys(("Equal", "Equals", "ListEqual", "DictEqual", "TupleEqual", "SetEqual"), "first == second"),
    **{"MultiLineEqual": "first == second", "SequenceEqual": "list(first) == list(second)"},
    **dict.fromkeys(("NotEqual", "NotEquals"), "first != second"),
    **{"Is": "first is second", "IsNot": "first is not second"},
    **{"In": "first in second", "NotIn": "first not in second"},
    **{"Less": "first < second", "LessEqual": "first <= second"},
    **{"Greater": "first > second", "GreaterEqual": "first >= second"},
    **{"IsInstance": "isinstance(first, second)", "NotIsInstance": "not isinstance(first, second)"},
    **{"Regex": "re.search(second, first)", "NotRegex": "not re.search(second, first)"},
    "CountEqual": "sorted(first) == sorted(second)",
}
CLAIMS_OF_ONE = {
    **{"True": "expr", "_": "expr", "False": "not expr"},
    **{"IsNone": "expr is None", "IsNotNone": "expr is not None"},
}
EXPECTS = """(expected_exception=Warning, *call, match=None, **named):
    if __left_out__(match): expected = {0}(expected_exception)
    else: expected = {0}(expected_exception, match=match)
    if not call: return expected if not named else {0}(expected, **named)
    function, *given = call
    with expected as caught: function(*given, **named)
    return caught"""
# Each is the text of a function after its name.
FUNCTIONS = {
    **{f"self.assert{name}": f"(first, second, msg=None): assert {claim}" for name, claim in CLAIMS.items()},
    **{f"self.assert{name}": f"(expr, msg=None): assert {claim}" for name, claim in CLAIMS_OF_ONE.items()},
    **dict.fromkeys(("pytest.raises", "self.assertRaises"), EXPECTS.format(model.RAISES)),
    **dict.fromkeys(("pytest.warns", "self.assertWarns"), EXPECTS.format(model.WARNS)),
    **dict.fromkeys(("pytest.fail", "self.fail"), "(*why, **how): assert False"),
    **dict.fromkeys(("pytest.skip", "pytest.xfail", "self.skipTest"), f"(*why, **how): {model.SKIP}()"),
    "pytest.exit": f"(*why, **how): pytest.exit(); {model.SKIP}()",
    **dict.fromkeys(("self.subTest", "subtests.test"), f"(*why, **how): return {model.PLAIN_BLOCK}(None)"),
    **{f"self.{name}": "(): pass" for name in ("setUp", "tearDown", "setUpClass", "tearDownClass")},
    "self.assertRaisesRegex": (
        "(error, match, *call, **named): return pytest.raises(error, *call, match=match, **named)"
    ),
    "self.assertWarnsRegex": "(error, match, *call, **named): return pytest.warns(error, *call, match=match, **named)",
    "contextlib.nullcontext": f"(enter_result=None): return {model.PLAIN_BLOCK}(enter_result)",
    "__strict_zip__": """(*columns, strict):
    first, *others = columns
    for other in others:
        if strict and len(first) != len(other): assert False
    return zip(*columns)""",
    "typing.cast": "(kind, value): return value",
    "hypothesis.assume": f"(condition):\n    if not condition: {model.SKIP}()",
    "pytest.importorskip": f"""(modname, minversion=None, **how):
    if __missing__(modname, minversion): {model.SKIP}()
    return __import__(modname)""",
    "pytest.approx": f"""(expected, rel=None, abs=None):
    if rel is None: rel = 1e-6 if abs is None else 0
    return {model.NEAR}(expected, rel, 1e-12 if abs is None else abs)""",
    "self.assertAlmostEqual": f"""(first, second, places=7, msg=None, delta=None):
    assert first == {model.NEAR}(second, 0, 0.5 * 10 ** -places if delta is None else delta)""",
    "math.isclose": f"(a, b, *, rel_tol=1e-9, abs_tol=0): return a == {model.NEAR}(b, rel_tol, abs_tol)",
    "unittest.skip": "(reason): return pytest.mark.skip",
    "unittest.skipIf": "(condition, reason): return pytest.mark.skipif(condition, is_evaluated=False)",
    "unittest.skipUnless": "(condition, reason): return pytest.mark.skipif(not condition)",
}


def function(name: str) -> model.Function | None:
    return written(name, FUNCTIONS[name]) if name in FUNCTIONS else None


@cache
def written(name: str, text: str) -> model.Function:
    """A runner's function of any language, from the text of a Python one after its name."""

    def node() -> Def:
        parsed = ast.parse(f"def it{text}").body[0]
        assert isinstance(parsed, ast.FunctionDef)
        return parsed

    return model.Function(name, lazily(None, node, ""))
