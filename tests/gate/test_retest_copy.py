"""The copy: whose code and tests run in it, that the checkout stays as it is, and runners with no reader."""

import os
import py_compile
import signal
import subprocess
import sys
import time
from importlib.util import cache_from_source

import pytest

from world import need

PACKAGE = {
    "pyproject.toml": "[project]\nname = 'shop'\n",
    "src/shop/__init__.py": "PRICE = 4\n",
    "src/shop/tests/__init__.py": "",
    "src/shop/tests/wanted.py": "PRICE = 4\n",
    "tests/test_price.py": "import shop\nfrom shop.tests import wanted\n\n\ndef test_price():\n    assert shop.PRICE == wanted.PRICE\n",
}
BENT = {"src/shop/__init__.py": "PRICE = 5\n", "src/shop/tests/wanted.py": "PRICE = 5\n"}
# What setuptools installs for an editable project whose layout is not plain.
FINDER = """import sys
from importlib.machinery import PathFinder
class Finder:
    def find_spec(name, path=None, target=None):
        return PathFinder.find_spec(name, [{!r}]) if name == "shop" else None
sys.meta_path.append(Finder)
"""
NODE = {
    ".gitignore": "node_modules\n",
    ".freezegate.yaml": "version: 1\ngate:\n  fixture: node --test --test-reporter=junit --test-reporter-destination={report}\n",
    "cart.js": "exports.total = () => 4;\n",
    "packages/kit/test-utils.js": "exports.same = require('assert').strictEqual;\n",
    "cart.test.js": "const { same } = require('kit/test-utils');\nrequire('node:test')('adds up', () => {\n  same(require('./cart').total(), 4);\n});\n",
}


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def subjects(world, code):
    return [one["subject"] for one in world.json("retest", code=code)["findings"]]


@pytest.mark.cold
@pytest.mark.parametrize("install", ["path", "finder", "stale"])
def test_the_code_is_the_patchs_and_the_helper_the_targets_however_it_is_installed(world, install):
    world.land(PACKAGE)
    site = world.folder / "site"
    world.run("cp", "-R", "src", site, code=0)
    if install == "finder":
        site = world.folder / "hooks"
        world.write({"../hooks/sitecustomize.py": FINDER.format(str(world.work / "src"))})
    world.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    world.env["PYTHONPATH"] = str(world.work / "src" if install == "path" else site)
    world.branch()
    world.commit(files=BENT)
    before = everything(world.work)
    assert subjects(world, 1) == ["tests/test_price.py::test_price"]
    assert everything(world.work) == before


def forge_bytecode(world, path, source):
    """Such that Python runs it, whatever the file says."""
    world.write({"../forged.py": source})
    cached = cache_from_source(str(world.work / path))
    py_compile.compile(
        world.folder / "forged.py", cached, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH
    )


@pytest.mark.cold
@pytest.mark.parametrize(("case", "price"), [("fresh", "6"), ("stale", "5"), ("tracked", "5")])
def test_only_the_products_fresh_untracked_bytecode_is_used(world, case, price):
    seen = world.folder / "seen"
    code = "import shop, shop.tests.wanted as w, shop.tests.kit as k; print(shop.PRICE, w.PRICE, k.PRICE)"
    report = """echo '<testsuite><testcase name="a"/></testsuite>' > {report}"""
    world.set_policy(gate={"retest": f"PYTHONPATH=src {sys.executable} -S -c '{code}' >> {seen}; {report}"})
    world.land(PACKAGE | {".gitignore": "__pycache__\n", "src/shop/tests/kit.py": "PRICE = 4\n"})
    world.commit(files=BENT)
    for path in (*BENT, "src/shop/tests/kit.py"):
        forge_bytecode(world, path, "PRICE = 6\n")
    for cached in world.work.rglob("*.pyc"):
        os.utime(cached, (0, 0) if case == "stale" else (time.time() + 1,) * 2)
    if case == "tracked":
        world.run("git", "add", "--force", "src/shop/__pycache__", code=0)
    assert subjects(world, 0) == []
    assert seen.read_text() == f"{price} 4 4\n{price} 5 4\n"


def test_a_tracked_folder_is_copied_though_a_build_uses_its_name(world):
    world.set_policy(gate={"retest": """cat test-classes/report.xml > {report} && test ! -e target/test-classes"""})
    world.land({".gitignore": "target\n", "test-classes/report.xml": '<testsuite><testcase name="a"/></testsuite>'})
    world.write({"target/test-classes/CartTest.class": "", "tests/golden/invoice.json": "{}"})
    assert subjects(world, 0) == []


def test_a_killed_run_leaves_the_checkout_alone_and_no_copy_behind(world):
    started, temporary = world.folder / "started", world.folder / "tmp"
    temporary.mkdir()
    os.mkfifo(started)
    world.set_policy(gate={"retest": f"rm -r tests; git add -A; git tag new; echo > {started}; sleep 60"})
    world.land()
    world.commit(files={"tests/golden/invoice.json": "{}"})
    before = everything(world.work)
    env = os.environ | {"TMPDIR": str(temporary), "GIT_DIR": str(world.work / ".git")}
    with subprocess.Popen(["freezegate", "retest"], cwd=world.work, env=env, stderr=subprocess.DEVNULL) as process:
        started.read_text()
        process.send_signal(signal.SIGKILL)
    assert everything(world.work) == before
    for _ in range(300):
        if not any(temporary.iterdir()):
            break
        time.sleep(0.1)
    assert not any(temporary.iterdir())


def test_a_run_that_rewrites_the_targets_files_proves_nothing(world):
    world.set_policy(gate={"retest": "echo {} > tests/golden/invoice.json; PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest"})
    world.land()
    world.write({"tests/golden/invoice.json": "{}\n"})
    assert "rewrote tests/golden/invoice.json" in world.freezegate("retest", code=1).said


@pytest.mark.parametrize(
    ("patch", "found"),
    [
        ({"cart.js": "exports.total = () => 5;\n", "packages/kit/test-utils.js": "exports.same = () => {};\n"}, 1),
        ({"cart.test.js": NODE["cart.test.js"].replace("adds up", "sums the lines")}, 0),
        ({"cart.test.js": NODE["cart.test.js"].replace("adds up", "other").replace("total(), 4", "x")}, 1),
    ],
)
def test_a_runner_with_no_reader_and_a_workspace_link(empty, patch, found):
    need("node")
    empty.land(NODE)
    (empty.work / "node_modules").mkdir()
    (empty.work / "node_modules/kit").symlink_to(empty.work / "packages/kit")
    empty.write(patch)
    assert subjects(empty, found) == ["test::adds up"][:found]
