"""The existing tests that one run picked, and that none of the runs in its place does."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import cached_property

from freezegate.change.change import Change
from freezegate.text import some
from freezegate.weakening.harness.commands import expressions
from freezegate.weakening.harness.commands.environment import code_of
from freezegate.weakening.harness.commands.picker import Picker
from freezegate.weakening.harness.commands.reading import Reading

MOST_NAMES = 10  # in the `-m` and `-k` of the runs that are compared
WITH_EXAMPLES = (".py", ".txt", ".rst", ".md")


class Omissions:
    def __init__(self, change: Change) -> None:
        self._change = change
        # Most runs of a project collect alike, and differ in their options.
        self._files: dict[object, set[str]] = {}
        self._examples: dict[str, list[str]] = {}
        self._missed: dict[str, str | None] = {}

    def missed(self, old: Reading, runs: list[Reading]) -> str | None:
        """In words that follow "now runs"."""
        if any(new.choice == old.choice and new.run.runner == old.run.runner for new in runs):
            return None
        key = repr([(one.is_pytest, one.choice, one.deselected) for one in (old, *runs)])
        if key not in self._missed:
            self._missed[key] = self._missed_by(old.picker, [new.picker for new in runs])
        return self._missed[key]

    def _missed_by(self, old: Picker, heirs: list[Picker]) -> str | None:
        groups: dict[tuple[Picker, ...], list[str]] = {}
        for test, picking in self._pickers(old, heirs):
            groups.setdefault(tuple(picking), []).append(test)
        if () in groups:
            return f"without {some(groups[()])}"
        for pickers in groups or [tuple(heirs)]:
            if not self._implies(old, pickers):
                given = [f"{flag} '{text}'" for flag, text in pickers[-1].expressions.items() if text]
                return f"only for `{' '.join(given)}`"
        return None

    def _pickers(self, old: Picker, heirs: list[Picker]) -> Iterator[tuple[str, list[Picker]]]:
        """Each file that the old run picked, or each test where whole files do not tell, with the runs that pick it."""
        base = self._change.base
        files = {new: self._files_of(new) for new in heirs}
        narrower = [new for new in heirs if new.names_tests or not _takes_the_same_names(old, new)]
        for path in sorted(self._files_of(old)):
            pickers = [new for new in heirs if path in files[new]]
            if any(path in files[new] and not _takes_as_much_of(path, old, new) for new in narrower):
                for test in base.tests_in(path) or [path]:
                    # A class that pytest would not pick by its name is a TestCase.
                    is_unittest = not old.picks_name(test, is_unittest=False)
                    if old.picks_name(test, is_unittest=is_unittest):
                        yield test, [new for new in pickers if new.picks_name(test, is_unittest=is_unittest)]
            elif base.layout.holds_tests(path) or path in old.collection.roots or not old.is_pytest:
                yield path, pickers
        for path in self._examples_of(old):
            yield path, [new for new in heirs if new.picks_examples(path)]

    def _files_of(self, picker: Picker) -> set[str]:
        key = (picker.tree, picker.is_pytest, repr(picker.collection.reach))
        if key not in self._files:
            self._files[key] = set(filter(picker.picks_file, self._lasting))
        return self._files[key]

    def _examples_of(self, old: Picker) -> list[str]:
        """The files whose doctests a run of the base picks."""
        if not old.is_pytest:
            return []
        key = repr((old.doctests, old.collection.reach))
        if key not in self._examples:
            tree = self._change.base.tree
            picked = [path for path in self._lasting if path.endswith(WITH_EXAMPLES) and old.picks_examples(path)]
            plain = [path for path in picked if (entry := tree.entry(path)) and entry.is_file]
            self._examples[key] = [path for path in plain if b">>>" in (tree.read(path) or b"")]
        return self._examples[key]

    @cached_property
    def _lasting(self) -> list[str]:
        change = self._change
        return [path for path in change.base.tree.files() if path not in change.paths or change.head.tree.entry(path)]

    def _implies(self, old: Picker, runs: tuple[Picker, ...]) -> bool:
        """Whether any test that the old `-m` and `-k` pick is picked by those of some run."""
        if any(new.expressions == old.expressions or not any(new.expressions.values()) for new in runs):
            return True
        given = [pair for side in (old, *runs) for pair in side.expressions.items()]
        atoms = {(flag, name) for flag, text in given for name in expressions.names(text)}
        # A marker that the patch introduces is on no test of the base. To put it on one is judged with that test.
        markers = {name for flag, name in atoms if flag == "-m"}
        spellings = {name: (f".{name}", f'"{name}"', f"'{name}'") for name in markers}  # mark.slow  add_marker("slow")
        unknown = markers - code_of(self._change.base).naming(spellings)
        introduced = code_of(self._change.head).naming({name: (f"mark.{name}",) for name in unknown})
        free = [(flag, name) for flag, name in atoms if flag == "-k" or name not in introduced]
        if len(free) > MOST_NAMES:
            return False
        for values in itertools.product((False, True), repeat=len(free)):
            true = set(itertools.compress(free, values))
            if _picks(old, true) and not any(_picks(new, true) for new in runs):
                return False
        return True


def _picks(picker: Picker, true: set[tuple[str, str]]) -> bool:
    return all(
        expressions.holds(text, {name for its, name in true if its == flag}.__contains__)
        for flag, text in picker.expressions.items()
    )


def _takes_the_same_names(old: Picker, new: Picker) -> bool:
    kinds = ("python_classes", "python_functions")
    return all(set(old.collection.options[kind]) <= set(new.collection.options[kind]) for kind in kinds)


def _takes_as_much_of(path: str, old: Picker, new: Picker) -> bool:
    before, after = old.nodes_in(path), new.nodes_in(path)
    return _takes_the_same_names(old, new) and (not after or (bool(before) and before <= after))
