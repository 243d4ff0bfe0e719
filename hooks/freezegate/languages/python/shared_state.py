"""Which steps of a trace change something that every test meets, and what that thing is called."""

from __future__ import annotations

import ast
from collections.abc import Collection
from functools import cache

from freezegate.hints import NamedTuple
from freezegate.languages import model
from freezegate.languages.expansion.names import Space
from freezegate.languages.expansion.values import Value, callee_of, is_operator, owner_of, shapes_within, within
from freezegate.languages.python import commands
from freezegate.languages.python.modules import Modules
from freezegate.languages.python.natures import nature
from freezegate.languages.python.signatures import Signatures

RUNNERS = ("pytest", "_pytest", "unittest", "hypothesis", "builtins")
TABLES = ("sys.modules", "os.environ")
OWN = "globals"  # the file's own variables
LOADERS = ("importlib.import_module", "__import__")
SETTERS = ("setattr", "setitem", "operator.setitem", ".__setattr__", "object.__setattr__", "type.__setattr__")
IN_PLACE = ("+=", "-=", "*=", "|=", "&=", "^=")
PATCH = "unittest.mock.patch"
# A place that cannot be named ends in one of these.
A_PATCH, A_COMMAND = "a patch", "a command"


class Store(NamedTuple):
    place: str  # dotted: shop.RATE, os.environ.HOME
    value: Value | None = None  # None if a call alters the place, as `clear` does


class SharedState:
    """The product, the runner, the environment, the test side's other files, and the old variables of this one."""

    def __init__(self, modules: Modules, path: str, spaces: Collection[Space], old_names: Collection[str]) -> None:
        """`spaces` is a view of the files and classes that the expansion has met."""
        self._modules = modules
        self._path = path
        self._spaces = spaces
        self._old_names = old_names
        self._within = cache(lambda value: within([value]))

    def store_by(self, step: Value, *, on_import: bool) -> Store | None:
        if is_operator(step, "="):
            return self._if_shared(Store(self.name_of(step.parts[0]), step.parts[1]))
        if step.kind == "operator" and step.label in IN_PLACE:
            table = self.name_of(step.parts[0])
            return self._if_shared(Store(table)) if self._is_written_as_a_table(table, step.parts[0]) else None
        if step.kind != "call":
            return None
        callee, *given = step.parts
        name = callee_of(step)
        if _patches_by_hand(step):
            return Store(f"{step.shape}.{A_PATCH}")
        if name in SETTERS and len(given) == 3:
            return self._if_shared(Store(self._inside(given[0], given[1].held), given[2]))
        table, _, method = self.name_of(callee).rpartition(".")
        if method == "__setattr__" and len(given) == 2:
            return self._if_shared(Store(f"{table}.{given[0].held}", given[1]))
        if "register" in method or table.startswith("hypothesis"):
            return None
        if nature(f".{method}") in (model.ALTERS, model.TAKES) and (on_import or self._is_a_table(table, callee)):
            return self._if_shared(Store(table))
        is_a_command = callee.kind == "outside" and commands.of(self._modules).sets_a_global(self._path, name)
        return Store(f"{name}.{A_COMMAND}") if is_a_command else None

    def name_of(self, value: Value) -> str:
        """The dotted name of a thing from outside the function; empty for one that it made or was given."""
        callee = callee_of(value)
        if value.kind == "outside":
            return str(value.label).replace(".__dict__", "")
        if value.kind == "attribute" and value.label == "__globals__":
            return "sys.modules"
        if value.kind == "attribute" and value.label == "option" and is_pytests(value):
            return "pytest.option"
        if value.kind == "attribute":
            return self._inside(value.parts[0], value.label).removesuffix(".__dict__")
        if value.kind == "index":
            return self._inside(value.parts[0], value.parts[1].held)
        if value.kind == "members" and value.held.kind != "instance":
            return self._name_of_space(value.held.held[0])
        if value.kind in ("list", "set", "dict", "call") and value.parts and (name := self._variable_with(value)):
            return name
        if callee in LOADERS and value.parts[1:]:
            return str(value.parts[1].held or "sys.modules")
        if callee == OWN:
            return OWN
        if callee == "getattr" or is_operator(value, "if"):
            return next(filter(None, map(self.name_of, value.parts[1:])), "")
        return ""

    def _inside(self, owner: Value, key: object) -> str:
        name = self.name_of(owner)
        return name and f"{name}.{key}"

    def _name_of_space(self, space: Space) -> str:
        """A class inside a function has none."""
        scope = space.scope
        file = OWN if scope.path == self._path else self._modules.name_of(scope.path)
        if not scope.name:
            return file
        return f"{file}.{scope.name}" if space in self._spaces else ""

    def _variable_with(self, value: Value) -> str:
        """The one at the top of a file or a class that is, or holds, this object."""
        for space in sorted(self._spaces, key=lambda space: space.scope.path == self._path):  # before an import of it
            for name, held in (pair for names in space.bound.values() for pair in names.items()):
                if value in self._within(held):
                    return f"{self._name_of_space(space)}.{name}"
        return ""

    def _if_shared(self, store: Store) -> Store | None:
        """Tests often leave a library's settings changed, so only its code counts."""
        top, _, rest = store.place.partition(".")
        if top == OWN:
            is_shared = rest.partition(".")[0] in self._old_names if rest else bool(self._old_names)
        elif top in RUNNERS or store.place.startswith(TABLES) or self._modules.locate(self._path, store.place):
            is_shared = True
        else:
            is_shared = bool(top and store.value and holds_test_code(store.value))
        return store if is_shared else None

    def _is_a_table(self, name: str, method: Value) -> bool:
        """A list or a dict, as against an object that tests may well alter, such as a database's session."""
        owner = method.parts[0] if method.parts else method
        if name in (*TABLES, OWN) or owner.kind == "index" or "__dict__" in str(owner.label):
            return True
        return self._is_written_as_a_table(name, owner)

    def _is_written_as_a_table(self, name: str, value: Value) -> bool:
        return value.kind in ("list", "set", "dict") or isinstance(self.written_at(name), ast.List | ast.Dict | ast.Set)

    def written_at(self, place: str) -> object:
        """What the project's source binds a variable to."""
        home, _, variable = Signatures(self._modules).origin(self._path, place)[0].partition(":")
        module = self._modules.readable(home)
        return module and module.top.names.get(variable)


def is_pytests(attribute: Value) -> bool:
    """Whether it is part of the running pytest, as against one that a test has started."""
    owner = owner_of(attribute)
    return owner.kind == "given" and owner.label in ("request", "pytestconfig")


def holds_test_code(value: Value) -> bool:
    inside = shapes_within([value]).values()
    return any(one.kind in ("function", "members") or "Mock" in callee_of(one) for one in inside)


def _patches_by_hand(call: Value) -> bool:
    """Nothing ends such a patch by itself. What a string of code does cannot be told."""
    name, made_by = callee_of(call), callee_of(owner_of(call.parts[0]))
    if made_by.startswith(PATCH):
        return name in (".start", ".__enter__")
    if made_by.endswith("MonkeyPatch"):
        return nature(name) == model.PATCHES
    return name == "exec" and len(call.parts) == 2
