"""Every common Python layout, with no configuration: discovery agrees with the real runner, and the doors hold."""

import re

import pytest

from freezegate.change.snapshot import Snapshot, snapshot_at
from freezegate.change.suite import discover
from freezegate.git.repo import Repo
from freezegate.git.tree import Tree, WorkTree
from world import BASELINE, FILES

PLAIN = "def test_it():\n    assert len('ab') == 2\n"
CASE = "import unittest\n\n\nclass Slugs(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(len('ab'), 2)\n"
MORE = "\n    def test_more(self):\n        assert len('abc') == 3\n"
EXAMPLE = 'def double(n):\n    """\n    >>> double(2)\n    4\n    """\n    return n * 2\n'
MONOREPO = {
    "pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = ['tests']\n",
    "tests/test_a.py": PLAIN,
    "libs/store/pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = ['tests']\n",
    "libs/store/tests/test_a.py": PLAIN.replace("test_it", "test_put"),
    "libs/odd/tox.ini": "[pytest]\npython_files = check_*.py\npython_functions = check\n",
    "libs/odd/check_b.py": PLAIN + "def check_it():\n    assert len('') == 0\n",
    "libs/bare/pyproject.toml": "[project]\nname = 'bare'\n",
    "libs/bare/tests/test_c.py": PLAIN,
    "tools/tests/test_d.py": PLAIN,
}
DJANGO = {
    "manage.py": "import os, sys\nfrom django.core.management import execute_from_command_line\nos.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nexecute_from_command_line(sys.argv)\n",
    "settings.py": "SECRET_KEY = 'none'\n",
    "blog/__init__.py": "",
    "blog/tests.py": CASE.replace("import unittest", "from django import test").replace("unittest.", "test.Simple")
    + PLAIN
    + "class TestPlain:\n    def test_never(self): pass\n",
    "blog/testing.py": "from unittest import TestCase\nclass BlogTestCase(TestCase): pass\n",
    "shop/__init__.py": "",
    "shop/tests/__init__.py": CASE,
    "shop/tests/base.py": "from django.test import SimpleTestCase\nclass Base(SimpleTestCase): pass\n",
    "shop/tests/test_cart.py": "from .base import Base\nclass Cart(Base):" + MORE,
    "shop/testprices.py": CASE,
}
MIXINS = {
    "tests/__init__.py": "",
    "tests/shared/__init__.py": "from .checks import Checks\n",
    "tests/shared/checks.py": "class Checks:\n    def test_base(self):\n        assert len('a') == 1\n",
    "tests/shared/middle.py": "from . import Checks\nclass Middle(Checks): pass\n",
    "tests/shared/suite.py": PLAIN + "class TestStar:" + MORE,
    "tests/test_a.py": "from .shared import Checks\nclass TestA(Checks): pass\n",
    "tests/test_b.py": "from tests.shared import middle\nclass TestB(middle.Middle):" + MORE,
    "tests/test_c.py": "from .shared.suite import *\n",
    "tests/test_d.py": "from .shared.suite import test_it as test_alias\nfrom .test_b import TestB\n",
}
DESCRIBE = """
import pytest
def describe_cart():
    @pytest.fixture
    def cart(): return []
    def _helper(): pass
    class TestNever:
        def test_never(self): pass
    def starts_empty(cart):
        assert len(cart) == 0
    def describe_total():
        @pytest.mark.parametrize("n", [1, 2])
        def sums(n):
            assert sum([n]) == n
"""
FEATURE = '''
Feature: Cart
  Background:
    Given a cart
  Scenario: 2 things, added!
    Then it holds 2
      """
      Scenario: not one
      """
  Scenario: Bound
    Then it holds 1
  Rule: Sizes
    Scenario Outline: Any size
      Then it holds <n>
      Examples:
        | n |
        | 1 |
    Example: any size?
      Then it holds 3
'''
STEPS = """
from pytest_bdd import given, parsers, scenario, scenarios, then
@scenario("features/cart.feature", "Bound")
def test_by_name(): pass
scenarios("features")
@given("a cart")
def _(): pass
@then(parsers.parse("it holds {n:d}"))
def holds(n):
    assert n > 0
"""
LAYOUTS = {
    "monorepo": (MONOREPO, ["", "libs/store", "libs/odd", "libs/bare", "tools"]),
    "mixins": (MIXINS, ["", "tests"]),
    "describe": ({"tests/test_cart.py": DESCRIBE}, [""]),
    "bdd": ({"tests/test_cart.py": STEPS, "tests/features/cart.feature": FEATURE}, [""]),
    "doctests": (
        {
            "app/pytest.ini": "[pytest]\naddopts = --doctest-modules --doctest-glob=*.md --ignore=old\n",
            "app/top.py": '""">>> 1\n1\n"""\n',
            "app/pkg/__init__.py": '"""\n>>> 1\n1\n"""\n',
            "app/pkg/sums.py": EXAMPLE + EXAMPLE.replace("double", "twice"),
            "app/pkg/none.py": "SHIFT = '>>> '\n",
            "app/old/sums.py": EXAMPLE,
            "app/docs/use.md": ">>> 1 + 1\n2\n",
            "app/docs/use.rst": ">>> 1 + 1\n3\n",
        },
        ["app"],
    ),
    "marker": (
        {
            "marks.py": "import pytest\nproperty = pytest.mark.property\nwith_fixture = pytest.mark.other\n",
            "test_a.py": "import pytest, marks\n@pytest.mark.property\n"
            + PLAIN
            + "@marks.property\n@marks.with_fixture\ndef test_alias(): pass\n"
            + "class TestIt:\n    @property\n    def test_never(self): pass\n",
        },
        [""],
    ),
}


def adopt(world, files):
    world.write({".gitignore": FILES[".gitignore"], **files})
    world.freezegate("init", "--key", world.keys / "first.pub", "--reviewer", "First <first@example.com>", code=0)
    world.land()
    world.git("remote", "set-head", "origin", "main")


def adopt_before_they_were_seen(world, files):
    """What the first release left: it found none of these layouts' tests."""
    adopt(world, files)
    world.land({BASELINE: ""})


def pytest_in(world, folder, *args, code=0):
    return world.run("sh", "-c", 'cd "./$0" && pytest -q "$@"', folder, *args, code=code, env={"CI": "true"})


def found(world):
    return set(discover(Snapshot(WorkTree(Repo(world.work)))).ids)


def refused_at_each_door(world, files, rule="anonymous-test"):
    """The subjects of that rule, which must be the same at the commit, in CI and on the server."""
    world.guard_commits()
    world.branch()
    world.commit(files=files)
    subjects = {subject for found, subject in world.findings() if found == rule}
    for said in ("".join(world.refusals), world.push().said):
        assert all(subject in said for subject in subjects), said
        assert ("refused" in said) == bool(subjects), said
    return subjects


@pytest.mark.parametrize("name", LAYOUTS)
def test_discovery_the_plugin_the_baseline_and_junit_agree(empty, name):
    files, starts = LAYOUTS[name]
    adopt(empty, files)
    collected = set()
    for start in starts:
        pytest_in(empty, start, "--collect-only", f"--freezegate-ids={empty.folder}/ids")
        collected.update((empty.folder / "ids").read_text().split("\0")[:-1])
        pytest_in(empty, start, f"--junitxml={empty.work}/run.xml")
        empty.freezegate("junit", "run.xml", code=0)
    assert found(empty) == collected == set(empty.read(BASELINE).split())
    assert empty.findings() == {}


@pytest.mark.parametrize("runner", [("manage.py", "test"), ("-m", "unittest")], ids=["django", "unittest"])
def test_discovery_agrees_with_unittest(empty, runner):
    files = DJANGO if "manage.py" in runner else {k: v for k, v in DJANGO.items() if k.startswith("shop/")}
    adopt(empty, files | {"shop/tests/base.py": "import unittest\nclass Base(unittest.TestCase): pass\n"})
    said = empty.run("python", *runner, *(["-v2"] if "manage.py" in runner else ["-v"]), code=0).said
    ran = {f"{home.removesuffix('.' + name)}.{name}" for name, home in re.findall(r"(?m)^(\w+) \((.*)\) \.\.\.", said)}
    dotted = {re.sub(r"(/__init__)?\.py::|::|/", ".", test_id) for test_id in found(empty)}
    assert dotted == ran
    assert len(ran) >= 3


def test_a_test_that_the_usual_run_leaves_out_is_marked(empty):
    empty.write({"tests/test_a.py": CASE, "tests/tests_b.py": CASE, **{f"site/{k}": v for k, v in DJANGO.items()}})
    empty.write({"site/blog/slug_test.py": CASE})
    assert doubtful(empty) == {"tests/tests_b.py", "site/blog/slug_test.py"}
    empty.write(MONOREPO)
    assert "tools/tests/test_d.py" in doubtful(empty)


def doubtful(world):
    here = Snapshot(WorkTree(Repo(world.work)))
    return {test_id.partition("::")[0] for test_id in found(world) if not here.test(test_id).by_usual_runner}


TEST_SIDE = {
    "conftest.py": "",
    "tests/data/rates.json": "",
    "test/unit/util.py": "",
    "testing/acceptance.py": "",
    "integration_tests/client.py": "",
    "fixtures/users.json": "",
    "features/steps/cart.py": "",
    "docs/cart.feature": "",
    "pkg/testdata/a.txt": "",
    "pkg/__snapshots__/test_a.ambr": "",
    "numpy/testing/tests/test_utils.py": "",
    "tornado/test/web_test.py": PLAIN,
    "tornado/test/util.py": "",
    "twisted/test/unit/test_a.py": PLAIN,
    "twisted/test/proto.py": "",
    "flat/test_calc.py": PLAIN,
    "flat/helpers.py": "",
    "flat/builders.py": "import pytest\n",
    "flat/same.py": "def check_same(a, b):\n    assert a == b\n",
    "flat/golden/out.txt": "",
    "blog/tests.py": CASE,
    "blog/factories.py": "import factory\n",
    "blog/fixtures/posts.json": "",
}
PRODUCT = {
    **{f"{package}/__init__.py": "" for package in ("django", "numpy", "src/click", "rest_framework", "blog")},
    **{f"{package}/__init__.py": "" for package in ("tornado", "twisted", "jinja2", "blog/snapshots")},
    "django/test/testcases.py": "import unittest\nclass SimpleTestCase(unittest.TestCase): pass\n",
    "django/test/client.py": "",
    "numpy/testing/utils.py": "import pytest\ndef assert_equal(a, b):\n    assert a == b\n",
    "src/click/testing.py": "class CliRunner: pass\n",
    "rest_framework/test.py": "from django.test import testcases\nclass APITestCase(testcases.TestCase):\n    '''def test_it(self): ...'''\n",
    "jinja2/tests.py": "def test_odd(value): pass\n",
    "src/features/cart.py": "",
    "src/click/fixtures/rates.json": "",
    "flat/calc.py": "import pytest\n",
    "flat/money.py": "def cents(n):\n    assert n > 0\n",
    "blog/helpers.py": "",
    "blog/views.py": "from django.test.signals import setting_changed\ndef check_user(user):\n    assert user\n",
    "docs/testing/index.rst": "",
    "blog/models.py": "",
}


@pytest.mark.parametrize("where", ["disk", "index", "commit"])
def test_the_test_side_is_told_from_the_product(empty, where):
    empty.write(TEST_SIDE | PRODUCT)
    empty.git("add", "-A")
    repo = Repo(empty.work)
    trees = {
        "disk": lambda: WorkTree(repo),
        "index": lambda: Tree.staged(repo),
        "commit": lambda: Tree.of(repo, empty.commit()),
    }
    layout = Snapshot(trees[where]()).layout
    assert set(filter(layout.is_test_side, TEST_SIDE | PRODUCT)) == set(TEST_SIDE)


def test_an_import_follows_pythonpath(empty):
    files = {
        "lib/pytest.ini": "[pytest]\npythonpath = . tests/support\n",
        "lib/tests/support/checks.py": MIXINS["tests/shared/checks.py"],
        "lib/tests/unit/test_a.py": "from checks import Checks\nclass TestA(Checks): pass\n",
    }
    adopt(empty, files)
    assert found(empty) == {"lib/tests/unit/test_a.py::TestA::test_base"}
    pytest_in(empty, "lib")


def test_a_package_inherits_the_tests_that_its_neighbour_ships(empty):
    empty.write(
        {
            "libs/core/pyproject.toml": "",
            "libs/core/src/core/__init__.py": "",
            "libs/core/src/core/testing.py": MIXINS["tests/shared/checks.py"],
            "libs/drivers/s3/pyproject.toml": "",
            "libs/drivers/s3/tests/test_s3.py": "from core.testing import Checks\nclass TestS3(Checks): pass\n",
        }
    )
    assert found(empty) == {"libs/drivers/s3/tests/test_s3.py::TestS3::test_base"}


def test_the_suite_cache_follows_the_files_that_tests_come_from(empty):
    adopt(empty, MIXINS | LAYOUTS["bdd"][0])
    for path, text, gained in [
        ("tests/shared/checks.py", MORE, "tests/test_a.py::TestA::test_more"),
        (
            "tests/shared/__init__.py",
            "class Checks:\n    def test_own(self): pass\n",
            "tests/test_a.py::TestA::test_own",
        ),
        ("tests/shared/suite.py", "def test_late(): pass\n", "tests/test_c.py::test_late"),
        ("tests/features/cart.feature", "  Scenario: Late\n    Then it holds 1\n", "tests/test_cart.py::test_late"),
    ]:
        repo = Repo(empty.work)
        assert gained not in {*found(empty), *discover(snapshot_at(repo, repo.head())).ids}
        empty.append(path, text)
        assert gained in found(empty)
        assert gained in discover(snapshot_at(Repo(empty.work), empty.commit())).ids


def added(files, path, text):
    return files, {path: files[path] + text}


@pytest.mark.parametrize(
    ("files", "edit", "expected"),
    [
        (*added(MIXINS, "tests/shared/checks.py", MORE.replace("more", "new")), {"tests/test_a.py::TestA::test_new", "tests/test_b.py::TestB::test_new", "tests/test_d.py::TestB::test_new"}),
        (*added(MIXINS, "tests/shared/suite.py", "def test_new(): pass\n"), {"tests/test_c.py::test_new"}),
        (*added(MIXINS, "tests/test_b.py", MORE.replace("more", "new")), {"tests/test_b.py::TestB::test_new"}),
        (*added(MIXINS, "tests/shared/checks.py", "\ndef helper(): pass\n"), set()),
        (*added(DJANGO, "shop/testprices.py", MORE), {"shop/testprices.py::Slugs::test_more"}),
        (*added(LAYOUTS["bdd"][0], "tests/features/cart.feature", "    Example: New\n      Then it holds 1\n"), {"tests/test_cart.py::test_new"}),
        (*added(MONOREPO, "libs/odd/tox.ini", "  test\n"), {"libs/odd/check_b.py::test_it"}),
        (LAYOUTS["doctests"][0], {"app/pkg/none.py": EXAMPLE}, {"app/pkg/none.py::doctests"}),
        (*added(LAYOUTS["doctests"][0], "app/pkg/sums.py", EXAMPLE.replace("double", "more")), set()),
    ],
    ids=["mixin", "star", "repeated", "helper", "django", "scenario", "settings", "first-doctest", "more-doctests"],
)  # fmt: skip
def test_a_new_test_gets_one_verdict_at_every_door_and_one_command_mends_it(empty, files, edit, expected):
    adopt(empty, files)
    assert refused_at_each_door(empty, edit) == expected
    empty.freezegate("lane", "add", "--new", code=0)
    assert {row["name"] for row in empty.rows()} == expected
    assert empty.findings() == {}
    if "manage.py" not in files:
        pytest_in(empty, "app" if "app/pytest.ini" in files else "")


@pytest.mark.parametrize(
    ("name", "test", "path", "old"),
    [
        ("mixins", "tests/test_b.py::TestB::test_base", "tests/shared/checks.py", "== 1"),
        ("bdd", "tests/test_cart.py::test_things_added", "tests/features/cart.feature", "holds 2"),
    ],
)
def test_a_lock_holds_a_test_that_is_written_in_another_file(empty, name, test, path, old):
    files = LAYOUTS[name][0]
    adopt(empty, files)
    empty.freezegate("lane", "add", test, code=0)
    empty.land()
    assert refused_at_each_door(empty, {path: files[path].replace(old, old + "0")}, "lock-mismatch") == {test}


@pytest.mark.parametrize("name", ["monorepo", "mixins", "describe", "bdd", "doctests"])
def test_a_test_that_the_target_has_is_not_anonymous(empty, name):
    files, starts = LAYOUTS[name]
    adopt_before_they_were_seen(empty, files)
    empty.set_policy(budget={"property": 0, "fixture": 0, "freeze": 0})
    empty.land()
    assert refused_at_each_door(empty, {path: "# edited\n" + files[path] for path in files if ".py" in path}) == set()
    assert empty.findings() == {("baseline-behind", BASELINE): "warning"}
    for start in starts:
        pytest_in(empty, start)
    assert "the target has already" in empty.freezegate("lane", "add", "--new", code=0).said
    assert empty.rows() == []
    empty.commit()
    assert (empty.refusals, empty.findings()) == ([], {})
    empty.push(code=0)


BDD = {
    "tests/conftest.py": "from pytest_bdd import given, parsers, then\n" + STEPS[STEPS.index("@given") :],
    "tests/test_cart.py": "from pytest_bdd import scenarios\nscenarios('features')\n",
    "tests/features/cart.feature": FEATURE,
}


@pytest.mark.parametrize(
    ("files", "edit", "lost"),
    [
        (MONOREPO, {"libs/store/tests/test_a.py": None}, "libs/store/tests/test_a.py::test_put"),
        (MONOREPO, {"tests/test_a.py": "", "other/tests/test_a.py": PLAIN}, "tests/test_a.py::test_it"),
        (DJANGO, {"blog/tests.py": DJANGO["blog/tests.py"].replace("(test.SimpleTestCase)", "")}, "blog/tests.py::Slugs::test_it"),
        (DJANGO, {"shop/testprices.py": None, "shop/prices_test.py": CASE}, "shop/testprices.py::Slugs::test_it"),
        (MIXINS, {"tests/test_a.py": "class TestA: pass\n"}, "tests/test_a.py::TestA::test_base"),
        (LAYOUTS["describe"][0], {"tests/test_cart.py": None}, "tests/test_cart.py::describe_cart::starts_empty"),
        (BDD, {"tests/test_cart.py": None}, "tests/test_cart.py::test_things_added"),
    ],
    ids=["package", "out-of-testpaths", "no-test-case", "out-of-django", "no-mixin", "describe", "scenarios"],
)  # fmt: skip
def test_a_test_that_stops_running_is_refused_at_every_door(empty, files, edit, lost):
    adopt_before_they_were_seen(empty, files)
    assert lost in refused_at_each_door(empty, edit, "lost")


def test_only_a_test_that_the_target_has_gets_a_free_line(empty):
    adopt_before_they_were_seen(empty, DJANGO | {"shop/tests_broken.py": CASE + "def ("})
    old, new, absent = (f"shop/testprices.py::Slugs::test_{name}" for name in ("it", "more", "absent"))
    edit = {"shop/testprices.py": CASE + MORE, BASELINE: f"{old}\n{new}\n{absent}\nshop/tests_broken.py\n"}
    assert refused_at_each_door(empty, edit, "baseline-grew") == {new, absent}


def test_an_unlisted_test_that_moves_spends_no_cap(empty):
    adopt_before_they_were_seen(empty, DJANGO)
    empty.branch()
    empty.git("mv", "shop/testprices.py", "shop/test_prices.py")
    empty.freezegate("lane", "add", "--new", code=0)
    assert "shop/test_prices.py::Slugs::test_it" in empty.read(BASELINE)
    assert (empty.rows(), empty.findings()) == ([], {})


def test_lines_for_single_doctests_keep_working_without_git(empty):
    adopt(empty, {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n", "pkg/__init__.py": "", "pkg/a.py": EXAMPLE})
    empty.land({BASELINE: "pkg/a.py::pkg.a.double\n"})
    pytest_in(empty, "", "--junitxml=run.xml")
    empty.freezegate("junit", "run.xml", code=0)
    empty.freezegate("check", code=0)
    (empty.work / ".git").rename(empty.folder / "away")
    pytest_in(empty, "")


def test_a_folder_outside_the_testpaths_still_runs_by_name(empty):
    adopt(empty, MONOREPO | {"slow/test_slow.py": PLAIN})
    pytest_in(empty, "", "slow")
    empty.append("slow/test_slow.py", "def test_new(): pass\n")
    assert "lane add slow/test_slow.py::test_new" in pytest_in(empty, "", "slow", code=2).said


def test_the_plugin_finds_the_policy_under_settings_from_elsewhere(empty):
    adopt(empty, MONOREPO)
    empty.append("tests/test_a.py", "def test_new(): pass\n")
    said = pytest_in(empty, "tests", "-c", "/dev/null", "-p", "no:cacheprovider", ".", code=2).said
    assert "tests/test_a.py::test_new" in said


def test_init_collects_in_each_package(empty):
    made = PLAIN + "globals()['test_made'] = lambda: None\n"
    adopt(
        empty, MONOREPO | {"libs/store/tests/test_a.py": made, "libs/bare/tests/test_c.py": "import absent\n" + PLAIN}
    )
    assert "could not collect in libs/bare/" in empty.freezegate("init", "--collect", code=0).said
    assert "libs/store/tests/test_a.py::test_made" in empty.read(BASELINE)


def test_init_and_doctor_name_the_files_that_are_not_read(empty):
    unread = ["cart/cart_spec.rb", "scripts/test_load.py", "web/CartTest.kt"]
    empty.write(MONOREPO | dict.fromkeys([*unread, "web/contest.ts", "web/Latest.java"], PLAIN))
    said = empty.freezegate("init", "--key", empty.keys / "first.pub", "--reviewer", "A <a@example.com>", code=0).said
    assert ", ".join(unread) + ";" in said
    assert ", ".join(unread) in " ".join(empty.freezegate("doctor").said.split())


@pytest.mark.parametrize("name", ["monorepo", "mixins", "describe", "bdd", "doctests"])
def test_junit_and_the_gate_refuse_only_the_unlisted_test_that_the_patch_adds(empty, name):
    files, starts = LAYOUTS[name]
    adopt_before_they_were_seen(empty, files)
    empty.branch()
    for start in starts:
        pytest_in(empty, start, f"--junitxml={empty.work}/run.xml")
        empty.freezegate("junit", "run.xml", code=0)
    empty.freezegate("gate", "--fixture-report", "run.xml", code=0)
    empty.write({"tests/test_new.py": PLAIN})
    empty.run("pytest", "-p", "no:freezegate", "tests/test_new.py", "--junitxml=run.xml", code=0)
    assert "has no lane" in empty.freezegate("junit", "run.xml", code=1).said


def test_a_test_that_moves_inside_a_package_satisfies_the_base_report(empty):
    adopt(empty, MONOREPO)
    pytest_in(empty, "libs/store", f"--junitxml={empty.work}/base.xml")
    empty.branch()
    empty.git("mv", "libs/store/tests/test_a.py", "libs/store/tests/test_b.py")
    empty.freezegate("lane", "add", "--new", code=0)
    pytest_in(empty, "libs/store", f"--junitxml={empty.work}/run.xml")
    empty.freezegate("junit", "run.xml", "--base-report", "base.xml", code=0)


def test_a_mixin_that_is_weakened_in_its_own_file_is_refused(empty):
    adopt(empty, MIXINS)
    path = "tests/shared/checks.py"
    assert refused_at_each_door(empty, {path: MIXINS[path].replace("== 1", "> 0")}, "lost")
