"""Running the policy's commands in a copy: with the target's test side, or with the patch's."""

from __future__ import annotations

import json
import os
import shlex
import sys
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from freezegate import files
from freezegate.errors import Problem
from freezegate.formats.junit import Case
from freezegate.gate import runner
from freezegate.gate.retest import copy
from freezegate.gate.retest.copy import Copy
from freezegate.gate.retest.scope import Scope
from freezegate.gate.retest.sides import Sides
from freezegate.git import uncommitted
from freezegate.hints import NamedTuple
from freezegate.languages.python.conventions import PROJECT_FILES
from freezegate.review.proposal import Proposal
from freezegate.text import raw, some

INSIDE = Path(__file__).with_name("inside")
# As an installed plugin, it is loaded just where it can be imported, whatever a command does to the environment.
PLUGIN = {
    "freezegate_retest-1.dist-info/METADATA": b"Name: freezegate-retest\nVersion: 1\n",
    "freezegate_retest-1.dist-info/entry_points.txt": b"[pytest11]\nfreezegate_retest = freezegate_retest\n",
}


class Outcome(NamedTuple):
    cases: list[Case]
    trouble: str = ""  # why they are not those of a whole run
    is_green: bool = False  # by its exit code


class Runs:
    def __init__(self, proposal: Proposal, sides: Sides, scope: Scope, seconds: int) -> None:
        self._repo, self._change, self._staged = proposal.repo, proposal.change, proposal.staged
        self._sides, self._scope, self._seconds = sides, scope, seconds

    def of_the_target(self) -> Outcome:
        base, head = self._change.base.tree, self._change.head.tree
        entries = [(path, tree.entry(path)) for path in self._sides.paths for tree in (base, head)]
        if submodules := {path for path, entry in entries if entry and entry.mode == "160000"}:
            return Outcome([], f"the submodule {some(sorted(submodules))} cannot be put back")
        return self._run("the target's", self._sides.paths + self._sides.own_files, self._sides.blended())

    def of_the_patch(self) -> Outcome:
        return self._run("the patch's", put_back=[], blended={})

    def _run(self, whose: str, put_back: list[str], blended: dict[str, bytes]) -> Outcome:
        print(f"freezegate: running {whose} tests on the patch's code, in a copy", file=sys.stderr, flush=True)
        change = self._change
        with copy.scratch(self._repo.top) as folder:
            place = Copy(change.head.tree, os.path.join(folder, "copy"))
            edits = {path: change.head.tree.entry(path) for path in self._not_on_disk}
            edits |= {path: change.base.tree.entry(path) for path in put_back}
            place.put(edits)
            place.take_bytecode(lambda source: source not in edits and not change.head.layout.is_test_side(source))
            files.write({os.path.join(place.top, path): data for path, data in blended.items()})
            watched = {path: Path(place.top, path) for path in put_back if change.base.tree.entry(path)}
            before = {path: _bytes(file) for path, file in watched.items()}
            outcome = self._run_commands(place, folder)
            if altered := [path for path, file in watched.items() if _bytes(file) != before[path]]:
                return outcome._replace(trouble=f"the run rewrote {some(altered)}, so it was not of {whose} tests")
            return outcome

    def _run_commands(self, place: Copy, folder: str) -> Outcome:
        env = self._environment(place, os.path.join(folder, "python"))
        cases: list[Case] = []
        is_green = True
        for command in self._commands():
            run = runner.run_tests(place.redirected(command), place.top, self._seconds, folder, env, may_be_empty=True)
            cases += (_without(f"{place.top}/", case) for case in run.report.cases + run.report.suite_errors)
            is_green = is_green and run.code == 0
            if run.trouble and not (run.code == 1 and run.report.cases):  # as when old tests miss a coverage floor
                return Outcome(cases, run.trouble)
        return Outcome(cases, "", is_green)

    def _commands(self) -> list[str]:
        policy = self._change.rules.policy
        if policy.gate.get("retest"):
            return [policy.gate["retest"]]
        if "fixture" not in policy.gate and "property" not in policy.gate:
            pytest = shlex.join([sys.executable, "-m", "pytest"]) if find_spec("pytest") else "pytest"
            return [f"{pytest} -q -p freezegate_retest"]  # also where plugins are not loaded by themselves
        if "fixture" in policy.gate and not self._change.base.outline.counts["property"]:
            return [policy.gate["fixture"]]
        return [runner.command_for(policy, "property"), runner.command_for(policy, "fixture")]

    def _environment(self, place: Copy, folder: str) -> dict[str, str | None]:
        plan = {
            "checkout": self._repo.top,
            "copy": place.top,
            "environments": place.environments,
            "packages": {name: os.path.join(place.top, home) for name, home in self._packages.items()},
            "changed": list(self._change.paths),
            "scope": self._scope,
        }
        made = PLUGIN | {
            "plan.json": raw(json.dumps(plan)),
            "sitecustomize.py": (INSIDE / "imports.py").read_bytes(),
            "freezegate_retest.py": (INSIDE / "plugin.py").read_bytes(),
        }
        files.write({os.path.join(folder, name): data for name, data in made.items()})
        env = {name: place.redirected(value) for name, value in os.environ.items()}
        env["PYTHONPATH"] = os.pathsep.join(filter(None, (folder, env.get("PYTHONPATH"))))
        # A linked environment is the user's: no bytecode goes there, and uv must not point it at the copy.
        env |= {"FREEZEGATE_RETEST": "1", "PYTHONDONTWRITEBYTECODE": "1", "UV_NO_SYNC": "1"}
        return {**env, **dict.fromkeys((*copy.GIT_PLACES, "PYTEST_CURRENT_TEST", "FREEZEGATE_RUN"))}

    @cached_property
    def _not_on_disk(self) -> list[str]:
        """Where the working directory may differ from the patch as it would merge."""
        if self._staged is None:
            raise Problem("the patch is not checked out here, so its code cannot run; in CI, use `pull_request`")
        return self._staged.changed_paths(self._change.head.tree) + uncommitted.status(self._repo).edited

    @cached_property
    def _packages(self) -> dict[str, str]:
        """The folder of each top-level package or module of the repository's Python projects."""
        tracked = self._change.head.tree.files()
        projects = {path.rpartition("/")[0] for path in tracked if path.rpartition("/")[2] in PROJECT_FILES}
        homes = {f"{project}/{inner}".strip("/") for project in projects | {""} for inner in ("", "src", "lib")}
        found: dict[str, str] = {}
        for path in sorted(tracked, key=len):
            home, _, name = path.removesuffix("/__init__.py").removesuffix(".py").rpartition("/")
            is_own = path.endswith(".py") and home in homes and name not in sys.stdlib_module_names
            is_top_level = f"{home}/__init__.py" not in tracked
            if is_own and is_top_level and not self._change.head.layout.is_test_side(path):
                found.setdefault(name, home)
        return found


def _without(folder: str, case: Case) -> Case:
    """A name may hold the copy's path, which is another in each run."""
    return case._replace(classname=case.classname.replace(folder, ""), name=case.name.replace(folder, ""))


def _bytes(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None
