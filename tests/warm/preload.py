"""The work that a server does once, so that no fork has to. None of it depends on a fork's folder or environment."""

import argparse
import contextlib
import functools
import inspect
import marshal
import pkgutil
import re
import socket
import sys
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path

IMPORT = re.compile(r"(?m)^ *(?:from ([\w.]+) import |import ([\w.]+)$)")
ONLY_UNDER_PYTEST = ("pytest", "_pytest", "hypothesis")
ENCODINGS = [f"encodings.{name}" for name in ("ascii", "idna", "unicode_escape", "utf_8_sig")]
LATE = {
    "freezegate": ENCODINGS,
    "pytest": [
        *ENCODINGS,
        "hypothesis.strategies",
        "unittest.mock",
        "pdb",
        "doctest",
        "faulthandler",
        "readline",
        "tomllib",
        "pytest_bdd.hooks",
    ],
    "pre_commit": ["pre_commit.main", "pre_commit.resources", "importlib.readers"],
}


def load(program):
    for name in (*modules_of(program), *LATE[program]):
        with contextlib.suppress(Exception):  # a fork that needs the module will fail, where a test sees it
            import_module(name)
    argparse._ = lambda message: message  # it would look for a translation of each, on disk
    if program == "freezegate" and (arguments := sys.modules.get("freezegate.cli.arguments")):
        arguments.parser = functools.cache(arguments.parser)
        arguments.parser()
    if program == "pytest":
        for module in list(sys.modules.values()):  # or pytest warns that a plugin was imported too early
            module.__doc__ = f"{module.__doc__} PYTEST_DONT_REWRITE"
        inspect.getmodule(compile("", "nowhere", "exec"))  # lists every module's file
        for attribute in ("metadata", "entry_points", "files"):
            read_once(attribute)
        configure_once()
        find_fixtures_once()


def modules_of(program):
    if program == "pre_commit":
        return
    top = Path(find_spec("freezegate").origin).parent
    for path in sorted(top.rglob("*.py")):
        needs = [one or other for one, other in IMPORT.findall(path.read_text(encoding="utf-8"))]
        if path.stem != "__main__" and (program == "pytest" or not any(n.startswith(ONLY_UNDER_PYTEST) for n in needs)):
            yield ".".join(path.relative_to(top.parent).with_suffix("").parts).removesuffix(".__init__")
            yield from needs
    if program == "pytest":
        yield from (
            one.name for one in pkgutil.iter_modules(find_spec("_pytest").submodule_search_locations, "_pytest.")
        )
        yield from (plugin.module for plugin in metadata.entry_points(group="pytest11"))


def configure_once():
    """A run begins by registering pytest's own plugins and their options, which is a third of a short one."""
    module = import_module("_pytest.config")
    anew = module.get_config
    ready = [anew()]

    def get_config(args=None, plugins=None, **more):  # `-p no:NAME` then unregisters a plugin, as it does in addopts
        if not ready:
            return anew(args, plugins, **more)
        config = ready.pop()
        config.invocation_params = config.InvocationParams(args=args or (), plugins=plugins, dir=Path.cwd())
        return config

    module.get_config = get_config


def find_fixtures_once():
    """pytest examines each name that `dir` gives for a plugin. Its own objects have no fixture, and its modules few."""
    plugins = [f"_pytest.{name}" for name in import_module("_pytest.config").default_plugins]
    plugins += (plugin.module for plugin in metadata.entry_points(group="pytest11"))
    known = {module: fixtures_in(module) for module in map(sys.modules.get, plugins) if module}

    def names(holder):
        if inspect.ismodule(holder) and holder in known:
            return known[holder]
        return [] if type(holder).__module__.startswith("_pytest.") else dir(holder)

    import_module("_pytest.fixtures").dir = names


def fixtures_in(module):
    marker_of = import_module("_pytest.fixtures").getfixturemarker
    return [name for name in dir(module) if marker_of(getattr(module, name))]


def read_once(attribute):
    """Of each installed package. pytest reads them all, to find its plugins."""
    read = getattr(metadata.PathDistribution, attribute).fget
    known = {}
    for package in metadata.distributions():
        if getattr(package, "_path", None) and (attribute == "entry_points" or package.entry_points):
            known[package._path] = read(package)
    setattr(
        metadata.PathDistribution, attribute, property(lambda it: known[it._path] if it._path in known else read(it))
    )


class Patterns:
    """A fork tells the server which regular expressions it had to compile, and later forks have them ready."""

    def __init__(self):
        self._ready = {}
        self._told, self._tell = socket.socketpair(type=socket.SOCK_DGRAM)
        self._compile, re._compile = re._compile, self._get

    def _get(self, pattern, flags):
        key = (pattern, flags)
        if key not in self._ready:
            self._ready[key] = self._compile(pattern, flags)
            with contextlib.suppress(OSError, ValueError):  # the socket is full, or the pattern is not a text
                self._tell.send(marshal.dumps((pattern, int(flags))), socket.MSG_DONTWAIT)
        return self._ready[key]

    def learn(self):
        with contextlib.suppress(BlockingIOError):
            while True:
                key = marshal.loads(self._told.recv(1 << 18, socket.MSG_DONTWAIT))
                if key not in self._ready:
                    self._ready[key] = self._compile(*key)
