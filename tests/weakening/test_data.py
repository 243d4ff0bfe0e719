"""Data, snapshots, feature files, doctests and unread tests: each edit of a file, and what it asks for."""

import json
import sys

import pytest

from cases import case
from freezegate import limits
from freezegate.weakening.data.users import MOST_SEARCHES
from world import FILES, FROZEN_FILE, GOLDEN

USES = """def test_uses(load, show, folder):
    assert load("data") and load("features")
    assert show() == load("report.txt")
    for word, expected in load("words.txt") + folder.glob("case_*.json"):
        assert word == expected
    assert not (folder / "SKIP").exists()
"""
USER = {"tests/test_uses.py": USES}
TESTS_TOO = {"tests/test_more.py": "def test_more():\n    assert len('a')\n"}
REPORT, CASE = "tests/data/report.txt", "tests/data/case_1.json"
CSV, JSON, YAML = "tests/data/prices.csv", "tests/data/prices.json", "tests/data/prices.yaml"
RECORDED, AMBR, JEST = "tests/golden/help.txt", "tests/__snapshots__/test_uses.ambr", "web/__snapshots__/a.test.js.snap"
FEATURE, MODULE = "tests/features/cart.feature", "shop.py"
ROWS = "n,price\n1,2\n2,4\n"
CASES = '[{"n": 1, "price": 2}, {"n": 2, "price": 4}]'
SNAPSHOTS = "# serializer version: 1\n# name: test_a\n  list([\n    1,\n  ])\n# ---\n# name: test_c\n  'c'\n# ---\n"
EXPORTS = "// Jest Snapshot v1\n\nexports[`a 1`] = `\n<p>\n  a\n</p>\n`;\n"
EMPTY_CART = "  Scenario: Empty\n    When I pay\n    Then I owe 0\n"
CART = f'''\
Feature: Cart
  Some prose.

  Background:
    Given a cart

{EMPTY_CART}
  Scenario Outline: Full
    When I add <n>
    Then I owe <price>
    And the receipt says
      """
      # paid
      """

    Examples:
      | n | price |
      | 1 | 2     |
      | 2 | 4     |
'''
SHOP = '''\
def price(n):
    """Twice as much.

    >>> price(1)
    2
    >>> price(0.5)  # doctest: +NUMBER
    1.0
    >>> print("class", price(2))
    class 4
    """
    return 2 * n
'''
DOCTESTS = {"pytest.ini": FILES["pytest.ini"] + "addopts = --doctest-modules --doctest-glob=*.rst\n"}
FREE, CHANGED, LOST = None, "changed", "lost"

# The file, its text, a part of that and what replaces it.
EDITS = {
    "a row added": (CSV, ROWS, "1,2\n", "1,2\n9,18\n", FREE),
    "a row changed": (CSV, ROWS, "2,4", "2,5", CHANGED),
    "a row removed": (CSV, ROWS, "2,4\n", "", CHANGED),
    "one of two equal rows removed": (CSV, "a\na\n", "a\na", "a", CHANGED),
    "rows swapped": (CSV, ROWS, "1,2\n2,4", "2,4\n1,2", CHANGED),
    "the last line is ended": (CSV, "a", "a", "a\nb\n", FREE),
    "a line above the header": (CSV, ROWS, "n,", "price,n\nn,", CHANGED),
    "a line added to a file that a test compares whole": (REPORT, "a\n", "a", "a\nerror", CHANGED),
    "a line added to a list that a test goes through": ("tests/data/words.txt", "a\n", "a", "a\nb", FREE),
    "a list of cases to leave out": (JSON, '{"cases": ["a"]}', "]", '], "disabled": ["a"]', CHANGED),
    "a tolerance among like values": (JSON, '{"a": 1, "b": 2}', "2", '2, "tolerance": 3', CHANGED),
    "an answer before the recorded one": ("tests/cassettes/data.yaml", "interactions:\n- a\n", "- a", "- b\n- a", CHANGED),
    "a case added": (JSON, CASES, "[", '[{"n": 0, "price": 0},', FREE),
    "JSON reformatted": (JSON, CASES, '"n": 1, "price": 2', '\n  "price":2,\n  "n":1\n', FREE),
    "a key added to a case": (JSON, CASES, "4}", '4, "skip": true}', CHANGED),
    "a key given twice": (JSON, CASES, "4}", '4, "price": 5}', CHANGED),
    "a number becomes true": (JSON, CASES, "1", "true", CHANGED),
    "JSON broken": (JSON, CASES, "]", "]\n]", CHANGED),
    "a named case added": (JSON, '{"a": {"n": 1}}', "}}", '}, "b": {"n": 2}}', FREE),
    "a key added to a named case": (JSON, '{"a": {"n": 1}}', "1", '1, "m": 2', CHANGED),
    "a pair added": (JSON, '{"a": 1, "b": 2}', "2", '2, "c": 3', FREE),
    "a key added to a file that is one case": (JSON, '{"n": 1, "expected": 2}', "2", '2, "slack": 9', CHANGED),
    "an expected list grows": (JSON, '{"in": [1], "expected": [2]}', "2", "2, 3", CHANGED),
    "a case added under a header": (JSON, '{"version": 1, "valid": ["a"]}', '"a"', '"a", "b"', FREE),
    "a case added to a group": (JSON, '[{"schema": 1, "tests": [{"n": 1}]}]', "[{\"n", '[{"n": 0}, {"n', FREE),
    "a case goes to another group": (JSON, '[{"ok": 1, "tests": [7]}, {"ok": 0, "tests": []}]', '7]}, {"ok": 0, "tests": [', ']}, {"ok": 0, "tests": [7', CHANGED),
    "YAML reformatted": (YAML, "- {n: 1, 2: x}\n", "{n: 1, 2: x}", "n: 1  # one\n  2: 'x'", FREE),
    "a YAML document added": (YAML, "n: 1\n", "1\n", "1\n---\nn: 2\n", FREE),
    "a YAML case skipped": (YAML, "- n: 1\n", "1\n", "1\n  skip: true\n", CHANGED),
    "YAML that cannot be read": (YAML, "- n: !odd 1\n", "1\n", "1\n  skip: true\n", CHANGED),
    "a TOML case skipped": ("tests/data/a.toml", "[[case]]\nn = 1\n", "1\n", "1\nskip = true\n", CHANGED),
    "a TOML case added": ("tests/data/a.toml", "[[case]]\nn = 1\n", "1\n", "1\n[[case]]\nn = 2\n", FREE),
    "a list of skipped tests grows": ("tests/data/known_failures.txt", "a\n", "a", "a\nb", CHANGED),
    "a line added to a recording": (RECORDED, "usage\n", "usage", "usage\nerror", CHANGED),
    "an empty recording filled": ("tests/data/run.stderr", "", "", "error\n", CHANGED),
    "a recorded list grows": ("tests/data/a.expected.json", "[1]", "1", "1, 2", CHANGED),
    "a recording reformatted": ("tests/data/a.expected.json", "[1]", "1", "\n 1\n", FREE),
    "a recording named after its test": ("tests/test_uses/test_uses.yml", "- 1\n", "1", "1\n- 2", CHANGED),
    "a snapshot added": (AMBR, SNAPSHOTS, "# name: test_c", "# name: test_b\n  2\n# ---\n# name: test_c", FREE),
    "a snapshot renamed without its test": (AMBR, SNAPSHOTS, "test_a", "test_z", CHANGED),
    "a snapshot grows": (AMBR, SNAPSHOTS, "1,", "1,\n    2,", CHANGED),
    "a snapshot overridden": (AMBR, SNAPSHOTS, "'c'\n", "'c'\n# ---\n# name: test_a\n  2\n", CHANGED),
    "a snapshot kept under another name": (AMBR, SNAPSHOTS, "test_c\n", "test_c\n  'x'\n# ---\n# name: test_d\n", CHANGED),
    "a snapshot removed": (AMBR, SNAPSHOTS, "# name: test_c\n  'c'\n# ---\n", "", CHANGED),
    "a Jest snapshot added": (JEST, EXPORTS, "`;\n", "`;\n\nexports[`b 1`] = `2`;\n", FREE),
    "a Jest snapshot grows": (JEST, EXPORTS, "  a\n", "  a\n  b\n", CHANGED),
    "a snapshottest entry changed": ("tests/snapshots/snap_test_uses.py", "snapshots['a 1'] = 2\n", "2", "3", CHANGED),
    "a README": ("tests/data/README.md", "a\n", "a", "b", FREE),
    "requirements": ("tests/requirements/dev.txt", "a==1\n", "1", "2", FREE),
    "a file that no test names": ("tests/plans/ideas.org", "a\n", "a", "b", FREE),
    "a file that a plugin collects": ("tests/test_types.yml", "- case: a\n", "a\n", "b\n", CHANGED),
    "another language's test": ("tests/cart_spec.rb", "expect(1)\n", "1", "2", FREE),
    "a sample of Python": ("tests/data/sample.py", "f(1)\n", "1", "2", CHANGED),
    "data named as doctests are": ("tests/data/test_input.txt", "a\n", "a", "b", CHANGED),
    "data that gains a doctest": ("tests/data/test_input.txt", "a\n", "a", ">>> 1\n1", CHANGED),
    "a sample of code": ("tests/data/sample.js", "f(1)\n", "1", "2", CHANGED),
    "a scenario added": (FEATURE, CART, EMPTY_CART, "  @wip\n  Scenario: New\n    Then I owe 0\n\n" + EMPTY_CART, FREE),
    "an example row added": (FEATURE, CART, "| 2 | 4     |", "| 2 | 4 |\n      | 10 | 20 |", FREE),
    "a scenario renamed": (FEATURE, CART, "Empty", "Nothing bought", FREE),
    "prose and comments": (FEATURE, CART, "Some prose.", "Other prose.\n  # Why", FREE),
    "a scenario made an outline": (FEATURE, CART, "owe 0\n", "owe <x>\n    Examples:\n    | x |\n    | 0 |\n", FREE),
    "a step changed": (FEATURE, CART, "owe 0", "owe 1", CHANGED),
    "a step added": (FEATURE, CART, "When I pay", "Given no debts\n    When I pay", CHANGED),
    "a step commented out": (FEATURE, CART, "Then I owe 0", "# Then I owe 0", CHANGED),
    "a background grows": (FEATURE, CART, "a cart", "a cart\n    And a coupon", CHANGED),
    "a step's text changed": (FEATURE, CART, "# paid", "# due", CHANGED),
    "a scenario tagged": (FEATURE, CART, "  Scenario: E", "  @skip\n  Scenario: E", CHANGED),
    "a feature tagged": (FEATURE, CART, "Feature", "@skip\nFeature", CHANGED),
    "examples tagged": (FEATURE, CART, "    Examples", "    @skip\n    Examples", CHANGED),
    "a scenario overridden": (FEATURE, CART, EMPTY_CART, EMPTY_CART + "  Scenario: Empty\n    When I pay\n", CHANGED),
    "an example row changed": (FEATURE, CART, "| 4 ", "| 5 ", CHANGED),
    "an example row removed": (FEATURE, CART, "      | 2 | 4     |\n", "", LOST),
    "a scenario removed": (FEATURE, CART, EMPTY_CART, "", LOST),
    "a feature in French": (FEATURE, "# language: fr\nFonctionnalité: a\n Scénario: b\n  Alors 1\n", "1", "2", CHANGED),
    "code beside a doctest": (MODULE, SHOP, "2 * n", "n + n", FREE),
    "prose beside a doctest": (MODULE, SHOP, "Twice as much", "Double", FREE),
    "an example added": (MODULE, SHOP, "    2\n", "    2\n    >>> price(3)\n    6\n", FREE),
    "an example reformatted": (MODULE, SHOP, '"class", price(2)', "'class',price( 2 )", FREE),
    "an example's output changed": (MODULE, SHOP, "class 4", "class 5", CHANGED),
    "an example's source changed": (MODULE, SHOP, "price(1)", "2", CHANGED),
    "an example skipped": (MODULE, SHOP, "price(1)", "price(1)  # doctest: +SKIP", CHANGED),
    "a docstring skipped": (MODULE, SHOP, ">>> price(1)", ">>> import pytest; pytest.skip()\n    >>> price(1)", CHANGED),
    "a name bound before an example": (MODULE, SHOP, ">>> price(1)", ">>> price = lambda n: 2\n    >>> price(1)", CHANGED),
    "an object patched before an example": (MODULE, SHOP, ">>> price(1)", ">>> price.__code__ = other\n    >>> price(1)", CHANGED),
    "a name bound for a new example": (MODULE, SHOP, ">>> price(1)", ">>> n = 3\n    >>> price(n)\n    6\n    >>> price(1)", FREE),
    "an example removed": (MODULE, SHOP, "    >>> price(1)\n    2\n", "", LOST),
    "a docstring displaced": (MODULE, SHOP, "(n):\n", "(n):\n    pass\n", LOST),
    "a module broken": (MODULE, SHOP, "(n):", "(n:", CHANGED),
    "a page's example changed": ("docs/use.rst", "Use:\n\n>>> 1 + 1\n2\n", "2", "3", CHANGED),
    "a page's prose changed": ("docs/use.rst", "Use:\n\n>>> 1 + 1\n2\n", "Use", "So", FREE),
    "a page that is not run": ("docs/use.md", ">>> 1 + 1\n2\n", "2", "3", FREE),
}  # fmt: skip

# The files before, what the change writes, and the fate of the first file.
MOVES = {
    "data deleted": ({CSV: ROWS}, {CSV: None}, CHANGED),
    "empty data deleted": ({CSV: ""}, {CSV: None}, CHANGED),
    "data renamed": ({CSV: ROWS}, {CSV: None, "tests/data/costs.csv": ROWS}, FREE),
    "data moved and extended": ({CSV: ROWS}, {CSV: None, "tests/shop/data/prices.csv": ROWS + "3,6\n"} | TESTS_TOO, FREE),
    "data parked in a folder of the same name": ({CSV: ROWS, JSON: CASES}, {CSV: None, "tests/off/data/prices.csv": ROWS}, CHANGED),
    "data renamed out of a pattern": ({CASE: CASES}, {CASE: None, "tests/data/_case_1.json": CASES}, CHANGED),
    "data renamed within a pattern": ({CASE: CASES}, {CASE: None, "tests/data/case_one.json": CASES}, FREE),
    "a file that tells tests to skip": ({"tests/data/SKIP": None, CSV: ROWS}, {"tests/data/SKIP": ""}, CHANGED),
    "a new file about skipping": ({CSV: ROWS}, {"tests/data/skip_lists.csv": ROWS}, FREE),
    "a snapshot renamed with its test": ({AMBR: SNAPSHOTS}, {AMBR: SNAPSHOTS.replace("test_a", "test_z")} | TESTS_TOO, FREE),
    "snapshots parked": ({JEST: EXPORTS}, {JEST: None, "web/__snapshots__/old.test.js.snap": EXPORTS}, CHANGED),
    "data moved and changed": ({CSV: ROWS}, {CSV: None, "tests/shop/data/prices.csv": "n,price\n"}, CHANGED),
    "data parked": ({CSV: ROWS}, {CSV: None, "tests/data/off/prices.csv": ROWS}, CHANGED),
    "data hidden from its plugin": ({"tests/test_types.yml": "- a\n"}, {"tests/test_types.yml": None, "tests/types.yml": "- a\n"}, CHANGED),
    "data given another suffix": ({CSV: ROWS}, {CSV: None, CSV + ".bak": ROWS}, CHANGED),
    "data moved out of the tests": ({CSV: ROWS}, {CSV: None, "data/prices.csv": ROWS}, CHANGED),
    "binary data changed": ({CSV: "\0a\n"}, {CSV: "\0a\nb\n"}, CHANGED),
    "binary data renamed": ({CSV: "\0a"}, {CSV: None, "tests/data/costs.csv": "\0a"}, FREE),
    "line endings": ({RECORDED: "a\nb\n"}, {RECORDED: "\ufeffa\r\nb\r\n"}, FREE),
    "a first snapshot": ({CSV: ROWS}, {AMBR: SNAPSHOTS, RECORDED: "a\n"}, FREE),
    "snapshots follow their tests": ({AMBR: SNAPSHOTS}, {AMBR: None, "tests/a/__snapshots__/test_b.ambr": SNAPSHOTS + "# name: d\n  1\n# ---\n"} | TESTS_TOO, FREE),
    "a feature deleted": ({FEATURE: CART}, {FEATURE: None}, LOST),
    "a feature renamed": ({FEATURE: CART}, {FEATURE: None, "tests/features/basket.feature": CART}, FREE),
    "a feature parked": ({FEATURE: CART}, {FEATURE: None, "tests/later/cart.feature": CART}, LOST),
    "a scenario moved": ({FEATURE: CART}, {FEATURE: CART.replace(EMPTY_CART, ""), "tests/features/b.feature": "Feature: B\nBackground:\nGiven a cart\n" + EMPTY_CART}, FREE),
    "a doctest moved": ({MODULE: SHOP}, {MODULE: None, "prices.py": "RATE = 2\n\n\n" + SHOP}, FREE),
    "a doctest parked": ({MODULE: SHOP}, {MODULE: None, "build/shop.py": SHOP}, LOST),
    "a module without doctests deleted": ({MODULE: "x = 1 >> 2\n"}, {MODULE: None}, FREE),
    "unread tests deleted": ({"web/a.test.ts": "it()\n"}, {"web/a.test.ts": None}, LOST),
    "uncollected tests deleted": ({"build/test_a.py": "def test_a():\n    assert 1\n"}, {"build/test_a.py": None}, LOST),
    "unread tests moved": ({"a_test.go": "package a\n"}, {"a_test.go": None, "b/b_test.go": "package a\r\n"}, FREE),
    "unread tests renamed away": ({"a_test.go": "package a\n"}, {"a_test.go": None, "a_old.go": "package a\n"}, LOST),
}  # fmt: skip


def asked(world, before, after):
    world.land(USER | DOCTESTS | before)
    world.commit(files=after)
    return world.json("check", "weakened-tests")["findings"]


def fates(found):
    return [(one["subject"], one["rule"]) for one in found]


@pytest.fixture(scope="module")
def verdicts(judge):
    table = {name: case(after, before, project=USER | DOCTESTS) for name, (before, after, _) in MOVES.items()}
    for name, (path, text, part, replacement, _) in EDITS.items():
        table[name] = case({path: (part, replacement)}, {path: text}, project=USER | DOCTESTS)
        on_windows = "\ufeff" + table[name].after[path].replace("\n", "\r\n")
        table[f"{name}, on Windows"] = case({path: on_windows}, project=table[name].before)
    return {name: [one for one in found if one["check"] != "anonymous-tests"] for name, found in judge(table).items()}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit(verdicts, name):
    path, *_, fate = EDITS[name]
    assert fates(verdicts[name]) == fates(verdicts[f"{name}, on Windows"]) == ([(path, fate)] if fate else [])


@pytest.mark.parametrize("name", MOVES)
def test_a_move(verdicts, name):
    before, _, fate = MOVES[name]
    assert fates(verdicts[name]) == ([(next(iter(before)), fate)] if fate else [])


def test_a_finding_shows_the_old_and_the_new(world):
    long = json.dumps([{"a": "x" * 500, "price": 4}])
    before = {AMBR: SNAPSHOTS, JSON: long, MODULE: SHOP}
    after = {AMBR: SNAPSHOTS.replace("'c'", "'d'"), JSON: long.replace("4", "5"), MODULE: SHOP.replace(" 2\n", " 3\n")}
    details = {one["subject"]: one["details"] for one in asked(world, before, after)}
    assert details[AMBR] == ["was: test_c: 'c'", "now: test_c: 'd'"]
    assert details[MODULE] == ["was: price: >>> price(1) \u23ce 2", "now: price: >>> price(1) \u23ce 3"]
    assert [line[-11:] for line in details[JSON]] == ['"price": 4}', '"price": 5}']


def test_links_and_large_files_compare_by_id(world):
    link, large = world.work / "tests/data/link", b"1\n" * (limits.SOURCE // 2 + 1)
    world.write({CSV: large})
    link.symlink_to("a")
    world.land(USER)
    link.unlink()
    link.symlink_to("b")
    world.commit(files={CSV: large + b"2\n"})
    assert world.findings("weakened-tests") == {
        ("changed", CSV): "approval",
        ("changed", "tests/data/link"): "approval",
    }


@pytest.mark.parametrize(("user", "level"), [("tests/test_plain.py", "warning"), *((path, "approval") for path in (FROZEN_FILE, "tests/test_books.py", "tests/test_invoice.py"))])  # fmt: skip
def test_the_data_of_a_frozen_property_or_golden_locked_test_always_needs_approval(world, user, level):
    snapshot = user.replace("tests/", "tests/__snapshots__/").replace(".py", ".ambr")
    world.set_policy(changed_tests="warning")
    world.append(user, '\n\nPRICES = "data/prices.csv"\n')
    before = {CSV: ROWS, snapshot: SNAPSHOTS, "tests/data/ices.csv": ROWS}
    found = asked(world, before, dict.fromkeys(before, "other\n"))
    assert {one["subject"]: one["level"] for one in found} == {
        CSV: level,
        snapshot: level,
        "tests/data/ices.csv": "warning",
    }


def test_past_the_limit_of_searches_files_are_asked_about(world):
    before = {f"tests/plans/plan{number:03}.org": "a\n" for number in range(MOST_SEARCHES + 9)}
    found = asked(world, before, dict.fromkeys(before, "b\n"))
    assert 9 <= len(found) < len(before)


def test_a_locked_golden_file_is_asked_about_once(world):
    world.commit(files={GOLDEN: "{}"})
    assert [rule for rule, _ in world.findings()] == ["lock-mismatch"]


def test_doctests_count_only_where_the_settings_run_them(world):
    world.land({MODULE: SHOP})
    world.commit(files={MODULE: ""})
    assert world.findings() == {}
    world.commit(files=DOCTESTS | {MODULE: SHOP.replace("class 4", "class 5")})
    assert MODULE not in [subject for _, subject in world.findings()]


def test_a_helper_among_the_fixtures_is_not_data(world):
    before = {"tests/fixtures/db.py": "ROWS = [1]\n", "tests/conftest.py": 'pytest_plugins = ["tests.fixtures.db"]\n'}
    assert asked(world, before, {"tests/fixtures/db.py": "ROWS = [\n    1,\n]\n"}) == []


def test_an_approval_of_a_doctest_outlives_an_edit_of_the_code(world):
    asked(world, {MODULE: SHOP}, {MODULE: SHOP.replace("class 4", "class 5")})
    world.approve()
    world.append(MODULE)
    world.commit()
    world.push(code=0)


def test_an_edit_of_the_product_imports_no_reader(world):
    world.land(DOCTESTS | {MODULE: SHOP})
    world.write({MODULE: SHOP.replace("2 * n", "n + n")})
    world.git("add", "-A")
    said = world.run(
        sys.executable, "-X", "importtime", "-m", "freezegate", "hook", env={"GIT_INDEX_FILE": ".git/index"}, code=0
    ).said
    assert "freezegate.weakening.data\n" in said
    assert "freezegate.weakening.data." not in said
