"""Code of the test side that is run, though no test reaches it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from freezegate.change.change import Change
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot
from freezegate.errors import Invalid
from freezegate.hints import TYPE_CHECKING
from freezegate.languages import PYTHON, language_of
from freezegate.weakening import levels
from freezegate.weakening.affected import Affected
from freezegate.weakening.harness import names

if TYPE_CHECKING:
    from freezegate.languages.expansion.trace import Run

Runs = tuple["Run", list["Run"]]  # that of the target, and those of the head that may stand for it


def findings(change: Change, affected: Affected) -> Iterator[Finding]:
    reach = affected.reach
    for path in reach.stale:
        if fate := _of_a_script(change, affected, path) or _of_names(affected, path):
            causes = [path] if path in change.paths else sorted(reach.causes[path])
            for cause in causes:
                yield levels.finding(change, fate.kind, cause, cause, fate.message)._replace(details=fate.details)


def _of_names(affected: Affected, path: str) -> levels.Fate | None:
    """What a framework finds by itself, such as a step of a feature or a test project's settings."""
    stale = affected.reach.stale[path]
    for name in affected.base.loose_names(path, stale, is_imported=path in affected.reach.imported):
        if fate := _fate(path, partial(_runs_of_name, affected, path, name)):
            message = f"changes {name or 'what is done'} in {path}, which a runner finds by itself"
            return fate._replace(message=message)
    return None


def _runs_of_name(affected: Affected, path: str, name: str) -> Runs:
    from freezegate.languages.definition_runs import run_of_name

    heirs = [name, *affected.head.renamed_steps(path, name, affected.reach.stale[path])]
    return run_of_name(affected.base, path, name), [run_of_name(affected.head, path, one) for one in heirs]


def _of_a_script(change: Change, affected: Affected, path: str) -> levels.Fate | None:
    """A file that is itself one test. One that is gone is followed as a whole, or stops the recipe that runs it."""
    if not change.head.tree.entry(path) or not (
        affected.base.is_a_script(path) or _is_run_by_a_recipe(change.base, path)
    ):
        return None
    from freezegate.languages.script_runs import run_of_script

    fate = _fate(path, lambda: (run_of_script(affected.base, path), [run_of_script(affected.head, path)]))
    return fate and fate._replace(message=f"changes what {path} checks outside any test: {fate.message}")


def _is_run_by_a_recipe(base: Snapshot, path: str) -> bool:
    """As a Python script of assertions."""
    if language_of(path) != PYTHON or (base.layout.holds_tests(path) and base.tests_in(path)):
        return False
    if path.endswith(("conftest.py", "__init__.py")) or "assert" not in base.tree.text(path):
        return False
    recipes = base.tree.search([path.rpartition("/")[2].removesuffix(".py")], names.GLOBS)
    if not recipes:
        return False
    from freezegate.weakening.harness.rules import weaker_runs

    return weaker_runs.may_run(base, recipes, path)


def _fate(path: str, runs: Callable[[], Runs]) -> levels.Fate | None:
    from freezegate.weakening import fates, helpers

    try:
        search = helpers.compared(path, *runs())
        return fates.worst(search, search.pools[0]) if search.missing else None
    except (Invalid, RecursionError) as error:
        return levels.Fate(levels.LOST, "it cannot be compared", (f"cannot be compared: {error}",))
