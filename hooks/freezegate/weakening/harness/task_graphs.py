"""The settings of Turborepo, Nx and Lerna, which decide what `turbo run test` and its like start in each package."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from freezegate.hints import Any
from freezegate.languages.javascript.configs import flat, items_of
from freezegate.weakening.harness.files import table
from freezegate.weakening.harness.terms import NONE, Terms, demand, exact, limit, only

TASK_TABLES = ("tasks", "pipeline", "targets", "targetDefaults")
ABOUT_TESTS = r"test(?!s?[:_-](\w*lint|format|size|docs|build|knip)\b)|e2e|\bspec\b|jest|mocha|playwright|cypress"
FOR_MANY_TASKS = r"\*|^nx:run-"  # as the name of a default
# These change only the output or the pace, or are for other commands.
HARMLESS_SETTINGS = """$schema ui experimentalUI daemon concurrency noUpdateNotifier agentGuidance boundaries setup
    cacheMaxAge cacheMaxSize dangerouslyDisablePackageManagerCheck generators cli release sync parallel tui analytics
    useDaemonProcess defaultProject workspaceLayout nxCloudId nxCloudAccessToken neverConnectToCloud installation
    npmScope sourceRoot projectType prefix metadata description outputs outputLogs outputMode cache persistent
    interactive interruptible parallelism continuous syncGenerators pluginsConfig"""
HARMLESS = set(HARMLESS_SETTINGS.split())
# Each dotted key, with the values that it may take freely.
USUAL_VALUES = {
    r"(affected\.)?defaultBase": r"(origin/)?(main|master|develop)",
    r"tasksRunnerOptions\.\w+\.runner": r"(@nrwl/)?nx-cloud|nx/tasks-runners/default",
    r"tasksRunnerOptions\.\w+\.options\.(?!cacheDirectory|url).*": r".*",
    r"extends": r"\['//'\]",
    r"envMode": r"strict",
}
VARIABLES = ("env", "passThroughEnv", "globalEnv", "globalPassThroughEnv")
LABELS = ("name", "tags")
INHERITED = "$TURBO_EXTENDS$"
WHOLE_PACKAGE = (INHERITED, "$TURBO_DEFAULT$", "default", "{projectRoot}/**/*", "{workspaceRoot}/**/*")
STEERS_LERNA = r"scope|ignore|since|private|extends|exclude-?[dD]ependents|npm-?[cC]lient(-?[aA]rgs)?"

Table = dict[str, Any]
Matters = Callable[[str, str], bool]  # asked about a "task", a "variable" or a "label", with its name


def terms(settings: Table, top: Table, matters: Matters) -> Terms:
    """`top` has the settings at the top of the workspace, which a package's own refine."""
    found = NONE
    for key, value in settings.items():
        if key in TASK_TABLES and isinstance(value, dict):
            for name in value:
                found = found.union(*_of_a_task(name, key, settings, top, matters))
        elif key in LABELS:
            found |= exact(*(f"`{key}: {one}`" for one in items_of(value) if matters("label", str(one))))
        elif key == "plugins":
            found |= exact(*(f"the plugin {one}" for one in items_of(value) if _may_define_tests(one)))
        elif key == "namedInputs":
            found |= _of_inputs("the default inputs", table(value).get("default"))
        elif key in ("implicitDependencies", "globalDependencies"):
            found |= _of_inputs(key, [INHERITED, *items_of(value)])
        elif key == "includedScripts":
            found |= only(key, ["some", *(str(one) for one in items_of(value) if re.search(ABOUT_TESTS, str(one)))])
        elif key not in VARIABLES:
            found |= _of_a_setting(key, value, "")
    return found


def _of_a_task(name: str, kind: str, settings: Table, top: Table, matters: Matters) -> Iterator[Terms]:
    written = settings[kind][name]
    task, script = table(written), name.rpartition("#")[2]
    is_for_tests = _may_run_tests(script, task) and matters("task", script)

    def needs(one: Table) -> set[str]:
        """The test tasks that it starts first, and the variables that it may see. A test may skip without one."""
        earlier = {str(each) for each in items_of(one.get("dependsOn")) if re.search(ABOUT_TESTS, str(each))}
        variables = (each for each in _variables(one, settings) if is_for_tests and each[:1] not in "!$")
        return earlier | {f"the variable {each}" for each in variables if matters("variable", each)}

    usual, in_force = _refined(name, kind, settings, top)
    yield limit(*(f"the task {name} without {one}" for one in needs(usual or {}) - needs(in_force)))
    inherited = set() if usual is None else needs(usual)
    yield demand(*(f"{one} for the task {name}" for one in needs(task) - inherited))
    if not is_for_tests:
        return
    if kind == "targets" or (kind != "targetDefaults" and usual is None):
        yield demand(f"the task {name}")
    hiding = (one for one in _variables(task, settings) if one.startswith("!") and matters("variable", one[1:]))
    yield limit(*(f"`{one}` in the task {name}" for one in hiding))
    if not isinstance(written, dict):
        yield exact(f"`{name}: {written}`")
    for key, value in task.items():
        if key == "inputs":
            yield _of_inputs(f"the inputs of {name}", value)
        elif key not in ("dependsOn", *VARIABLES):
            yield _of_a_setting(key, value, f" in the task {name}")


def _refined(name: str, kind: str, settings: Table, top: Table) -> tuple[Table | None, Table]:
    """The task that this one replaces for a package, if any, and what is then in force.

    `shop#test` replaces all of `test`. In a package's own file, each key replaces the one of the top.
    """
    task = table(settings, kind, name)
    package, _, script = name.rpartition("#")
    if package not in ("", "//") and script in settings[kind]:
        return table(settings, kind, script), task
    usual = next((table(top, one, name) for one in TASK_TABLES if name in table(top, one)), None)
    return usual, (usual or {}) | {key: value for key, value in task.items() if INHERITED not in items_of(value)}


def _may_run_tests(name: str, task: Table) -> bool:
    options = table(task, "options")
    started = [task.get("executor"), task.get("command"), options.get("command"), options.get("commands")]
    return bool(re.search(ABOUT_TESTS, f"{name} {started}") or re.search(FOR_MANY_TASKS, name))


def _variables(*tables: Table) -> list[str]:
    return [str(one) for each in tables for key in VARIABLES for one in items_of(each.get(key))]


def _of_a_setting(key: str, value: Any, place: str) -> Terms:
    return exact(*(f"`{name}: {one}`{place}" for name, one in flat(key, value) if not _is_harmless(name, str(one))))


def _is_harmless(key: str, value: str) -> bool:
    words = key.split(".")
    is_usual = any(re.fullmatch(name, key) and re.fullmatch(usual, value) for name, usual in USUAL_VALUES.items())
    return is_usual or words[0] in HARMLESS or words[-1] in HARMLESS


def _may_define_tests(plugin: object) -> bool:
    """Nx's own plugins for other tools do not."""
    name = plugin.get("plugin") if isinstance(plugin, dict) else plugin
    return not str(name).startswith("@nx/") or bool(re.search(f"{ABOUT_TESTS}|vite|gradle|maven", str(plugin)))


def _of_inputs(name: str, value: Any) -> Terms:
    """A change of any other file replays an earlier result from the cache."""
    inputs = [str(one) for one in items_of(value) if not str(one).endswith(".md")]
    taken = [one for one in inputs if not one.startswith("!")]
    found = limit(*(f"`{one}` in {name}" for one in inputs if one.startswith("!")))
    return found if any(one in WHOLE_PACKAGE for one in taken) else found | only(name, taken)


def of_lerna(settings: Table) -> Terms:
    """Most of its settings are for publishing. Any flag of `lerna run` can be one."""
    tables = [settings, *(table(settings, key, "run") for key in ("command", "commands"))]
    given = (one for each in tables for one in each.items() if re.fullmatch(STEERS_LERNA, one[0]))
    return exact(*(f"`{key}: {value}`" for key, value in given if value not in ("npm", "pnpm", "yarn")))
