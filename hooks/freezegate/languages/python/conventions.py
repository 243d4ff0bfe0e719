"""The names and idioms by which projects mark their tests. `re` compiles each pattern on its first use."""

from __future__ import annotations

# Folders that are on the test side wherever they stand.
TEST_FOLDERS = {
    *("tests", "__tests__", "unittests", "testsuite", "step_defs"),
    *(
        f"{kind}{joint}tests"
        for kind in ("unit", "integration", "functional", "acceptance", "regression", "system", "smoke", "e2e")
        for joint in "_-"
    ),
    *("testdata", "test_data", "test-data", "__snapshots__", "__fixtures__", "__mocks__"),
}
# Inside a package these may be tools that the product ships, as `django/test/` and `numpy/testing/` are.
TOOL_FOLDERS = {"test", "testing", "testutils", "test_utils", "test_helpers", "test_support", "e2e"}
# These are test data at the top of a project, or beside its tests.
DATA_FOLDERS = {"fixtures", "golden", "goldens", "snapshots", "cassettes"}
DATA_ENDINGS = (".feature", ".ambr", ".snap", ".golden")
# Nobody starts a runner inside these: a project there is a sample, or someone else's.
FOREIGN_FOLDERS = {"fixtures", "testdata", "test_data", "node_modules", "site-packages", "venv", "build", "dist"}

TEST_PREFIXES = ("tests.", "tests_", "test_")  # any other `test*.py` may be a tool, as `testing.py` is
PROJECT_FILES = {"pyproject.toml", "setup.py", "setup.cfg"}
DJANGO_FILES = {"manage.py", "runtests.py"}

# The names of modules beside flat test files: those that only tests use, and those that a product may have too.
HELPER_NAMES = {"testutil", "testutils", "testhelpers", "testlib", "testing_utils", "fakes", "mocks", "fixtures"}
SHARED_NAMES = {"helper", "helpers", "support", "util", "utils", "common", "base", "testing"}

# The functions that a runner calls around a test.
FILE_SET_UP = ("setUpModule", "setup_module")
CLASS_SET_UP = ("setUpClass", "setup_class", "setUpTestData")
SET_UP = ("setup_method", "setup", "setUp", "asyncSetUp")
TEARDOWN = ("asyncTearDown", "tearDown", "teardown", "teardown_method", "teardown_class", "tearDownClass")
FILE_TEARDOWN = ("teardown_function", "teardown_module", "tearDownModule")
ANY_SET_UP = {*FILE_SET_UP, *CLASS_SET_UP, *SET_UP, "setup_function"}
# The members by which a file, or a class, takes over from its runner.
FILE_TAKES_OVER = {"load_tests", "pytest_generate_tests", "__getattr__"}
CLASS_TAKES_OVER = {
    *("run", "debug", "fail", "failureException", "doCleanups", "defaultTestResult", "_outcome", "_baseAssertEqual"),
    *("_callTestMethod", "_callSetUp", "_callTearDown", "_getAssertEqualityFunc", "_type_equality_funcs"),
    *(f"assert{kind}Equal" for kind in ("Dict", "List", "Tuple", "Set", "MultiLine", "Sequence")),
    *(f"__{name}__" for name in ("call", "init", "new", "getattr", "getattribute", "setattr", "init_subclass")),
    *("_formatMessage", "_testMethodName", "_callMaybeAsync"),
    *("__unittest_skip__", "__unittest_expecting_failure__", "pytest_generate_tests"),
}
# The names of a file that bear on all its tests.
FOR_THE_FILE = {"pytestmark", "__test__", "setup_function", *FILE_SET_UP, *FILE_TEARDOWN, *FILE_TAKES_OVER}
# The hooks that pytest calls only for the tests below their conftest, by how their names start.
FOR_ITS_FOLDER = (
    *("pytest_runtest_setup", "pytest_runtest_call", "pytest_runtest_teardown", "pytest_runtest_makereport"),
    *("pytest_pyfunc_call", "pytest_ignore_collect", "pytest_collect_file", "pytest_pycollect"),
    "pytest_generate_tests",
)
PLUGINS = "pytest_plugins"
IGNORED = ("collect_ignore", "collect_ignore_glob")
# The fixtures that those of pytest and its usual plugins ask for.
ASKED_BY_PLUGINS = {"tmp_path_factory", "tmpdir_factory", "django_db_setup", "anyio_backend", "event_loop_policy"}

IMPORTS_A_TEST_LIBRARY = (
    rb"(?m)^(?:from|import) (?:pytest|pytest_bdd|unittest|mock|hypothesis|factory|django\.test(?!\.signals))\b"
)
SHOWS_AN_EXAMPLE = rb"""(?m)^\s*(?:r?["']{3})?>>> +[^\s#]"""
ASSERTS = rb"(?m)^\s+(?:assert\b|self\.assert|raise AssertionError)"
DEFINES_A_CHECK = rb"(?m)^def _?(?:assert|check|expect|verify)"
DEFINES_A_TEST_METHOD = rb"def test\w*\(\s*self\b"
LONG_STRING = rb"""(?s)("{3}|'{3}).*?\1"""
MAY_BIND_A_TEST_CASE = rb"(?m)^class |TestCase|^from \S+ import .*(?:\*|Test|\($)"

# A test file's path in any language.
TEST_FILE = r"""(?x)(?:^|/)(?:
      test_[^/]*\.(?:py|rb|c|cc|cpp|sh|lua|R)                           # test_cart.py
    | [^/]+_(?:test|unittest)\.(?:py|go|rb|rs|c|cc|cpp|exs|dart|sh|ts|js) # cart_test.go
    | [^/]+_(?:spec\.(?:rb|lua)|tests\.(?:py|rs))                       # cart_spec.rb
    | [^/]+\.(?:test|spec|cy)\.[cm]?[jt]sx?                             # cart.test.ts
    | [^/]+Tests?\.(?:java|kt|scala|groovy|cs|php|swift)                # CartTest.java
    | __tests__/.*\.[cm]?[jt]sx?                                        # __tests__/cart.js
    | tests/[^/]+\.rs                                                   # tests/cart.rs
    | [^/]+\.(?:bats|robot)                                             # cart.bats
)$"""


def is_see_through(decorator: str) -> bool:
    """Whether it leaves a function as it is for a caller of the test side, as `pytest.mark.slow` does."""
    if decorator in ("staticmethod", "classmethod", "abc.abstractmethod", "property") or decorator.endswith("fixture"):
        return True
    return decorator.startswith("pytest.mark.") or decorator.rpartition(".")[0] in ("typing", "typing_extensions")
