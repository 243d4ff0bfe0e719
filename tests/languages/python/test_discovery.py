"""Discovery agrees with pytest, and a lock is the same on every Python."""

import ast
import sysconfig
from pathlib import Path

import pytest

from freezegate.change.snapshot import Snapshot
from freezegate.change.suite import discover
from freezegate.git.repo import Repo
from freezegate.git.tree import WorkTree
from freezegate.languages.python.meaning import meaning
from freezegate.languages.python.module import Module
from freezegate.languages.python.source import Source
from freezegate.ledger import locks

SOURCE = '''
import abc, unittest, pytest
from unittest import TestCase as Base
TEXT = """
def test_in_a_string(): pass
"""
def test_plain():
    data = [
1, 2]
    def test_nested(): pass
async def test_async(): pass
def check_other(): pass
@pytest.fixture
def test_fixture(): pass
if TEXT:
    def test_guarded(): pass
def test_deleted(): pass
del test_deleted
class Mixin:
    def test_mixed(self): pass
class TestOuter(Mixin):
    @staticmethod
    def test_static(): pass
    class TestInner:
        def test_inner(self): "def test_no(): '"
class TestWithInit:
    def __init__(self): pass
    def test_never(self): pass
class TestOff:
    __test__ = False
    def test_never(self): pass
class TestAbstract(abc.ABC):
    @abc.abstractmethod
    def test_never(self): pass
class Legacy(Mixin, Base):
    def testCamel(self): pass
class Child(Legacy):
    test_mixed = None
class CheckThis:
    def check_it(self): pass
'''
PATHS = [
    "test_a.py",
    "pkg/b_test.py",
    "pkg/check_c.py",
    "pkg/old/test_d.py",
    "build/test_e.py",
    ".hidden/test_f.py",
    "more/test_g.py",
]


@pytest.mark.parametrize(
    "config",
    [
        {},
        {"pytest.ini": "", "pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = ['pkg']"},
        {"pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = ['pkg', 'build']\nnorecursedirs = 'old'"},
        {"tox.ini": "[pytest]\npython_files =\n  check_*.py\npython_classes = Check\npython_functions = *_it check_o"},
        {"setup.cfg": "[tool:pytest]\r\naddopts = --ignore pkg/old --ignore-glob=*_g.py\r\ntestpaths = absent"},
        {"pyproject.toml": "[project]\nname = 'a'", "tox.ini": "[pytest]\ntestpaths = m*"},
    ],
)
def test_discovery_agrees_with_pytest(empty, config):
    empty.write({**dict.fromkeys(PATHS, SOURCE), **config})
    collected = [
        line
        for line in empty.run("pytest", "--collect-only", "-q", code=0).stdout.splitlines()
        if "::" in line and line[0] != " "
    ]
    assert sorted(discover(Snapshot(WorkTree(Repo(empty.work)))).ids) == sorted(collected)


@pytest.mark.parametrize("name", ["argparse", "doctest", "tokenize", "typing", "unittest/mock", "_pydecimal"])
def test_cutting_functions_out_of_real_code_changes_none(name):
    data = (Path(sysconfig.get_path("stdlib")) / f"{name}.py").read_bytes()
    whole = {
        node.lineno: node
        for node in ast.walk(ast.parse(data))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    }
    functions = Module(Source(lambda: data, name)).functions
    assert functions
    assert all(
        meaning(one.node.args, one.node.body) == meaning(whole[one.stub.lineno].args, whole[one.stub.lineno].body)
        for one in functions.values()
    )


LOCKED = '''
@mark.parametrize("a", [u"é\\U0001fae8", b"x", 1e3, 10**2, -1j, ...])
async def test_it(a, /, *b, c: int = 1, **d) -> None:
    """Prose."""
    with (one() as x, two()):
        assert f"{a!r:>{c}} {b=}" "tail" f"{d:{c}}", x[1:2, ::3]
    match a:
        case [1, *rest] | {"k": Point(x=0)} if (n := rest):
            class Inner(Base, meta=None): y: int
    try: await [i async for i in a if not i]
    except (A, B) as error: raise C from error
    return lambda: {**d, 0: {*b}}
'''


def test_a_lock_hash_is_the_same_on_every_python():
    """The hash is stored in users' ledgers, so it may never change."""
    (function,) = Module(Source(LOCKED.encode, "test_a.py")).functions.values()
    assert (
        locks.of_contents({"test_a.py::test_it": function.code.encode()})
        == "sha256:17ad58c2c36e8ff822ac698e6a510de1723aded4313de421db6b3421d941b6de"
    )
