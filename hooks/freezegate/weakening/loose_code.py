"""Code of the test side that is run, though no test reaches it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from posixpath import basename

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

MOST_HOMES = 3  # new files in which the checks of one that is gone are looked for
Runs = tuple["Run", list["Run"]]  # that of the target, and those of the head that may stand for it


def findings(change: Change, affected: Affected) -> Iterator[Finding]:
    reach = affected.reach
    scripts = {*filter(affected.base.is_a_script, reach.stale), *_run_by_a_recipe(change.base, reach.stale)}
    for path in reach.stale:
        fate = _of_a_script(change, affected, path) if path in scripts else None
        if fate := fate or _of_names(affected, path):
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
    """One that is gone and had no tests is followed as a whole, or stops the recipe that runs it."""
    from freezegate.languages.script_runs import run_of_script

    homes = [path]
    if not change.head.tree.entry(path):
        if not (change.base.layout.holds_tests(path) and change.base.tests_in(path)):
            return None
        added = (one for one in change.test_files if not change.base.tree.entry(one) and affected.head.is_a_script(one))
        homes = sorted(added, key=lambda one: basename(one) != basename(path))[:MOST_HOMES] or homes
    fate = _fate(
        path, lambda: (run_of_script(affected.base, path), [run_of_script(affected.head, one) for one in homes])
    )
    return fate and fate._replace(message=f"changes what {path} checks outside any test: {fate.message}")


def _run_by_a_recipe(base: Snapshot, paths: Iterable[str]) -> set[str]:
    """Python's scripts of assertions."""
    likely = {path for path in paths if _may_be_a_python_script(base, path)}
    recipes = likely and base.tree.search({basename(path).removesuffix(".py") for path in likely}, names.GLOBS)
    if not recipes:
        return set()
    from freezegate.weakening.harness.rules import weaker_runs

    return weaker_runs.scripts_run(base, list(recipes), likely)


def _may_be_a_python_script(base: Snapshot, path: str) -> bool:
    if language_of(path) != PYTHON or (base.layout.holds_tests(path) and base.tests_in(path)):
        return False
    return not path.endswith(("conftest.py", "__init__.py")) and "assert" in base.tree.text(path)


def _fate(path: str, runs: Callable[[], Runs]) -> levels.Fate | None:
    from freezegate.weakening import fates, helpers

    try:
        search = helpers.compared(path, *runs())
        return fates.worst(search, search.pools[0]) if search.missing else None
    except (Invalid, RecursionError) as error:
        return levels.Fate(levels.LOST, "it cannot be compared", (f"cannot be compared: {error}",))
