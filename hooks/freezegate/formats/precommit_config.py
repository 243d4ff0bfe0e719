"""freezegate's entry in the configuration of pre-commit or prek."""

from __future__ import annotations

from collections.abc import Callable

from freezegate.errors import Invalid
from freezegate.formats import HOOK_CONFIGS
from freezegate.hints import Any, NamedTuple
from freezegate.text import some

PATH = ".pre-commit-config.yaml"
# Where each runner looks. Without its own file pre-commit stops with an error, so the project must be prek's.
RUNNERS = {"pre-commit": (PATH, *HOOK_CONFIGS), "prek": HOOK_CONFIGS}
# The files that prek shares with other tools, and its tables there.
TABLES = {"pyproject.toml": ("tool.prek",), "Cargo.toml": ("package.metadata.prek", "workspace.metadata.prek")}
# These two are as in .pre-commit-hooks.yaml. A path that starts with a dash would be taken for an option.
STAGES = frozenset({"pre-commit", "commit-msg", "pre-push", "manual"})
MESSAGE_FILES = "^([^-].*/)?(COMMIT_EDITMSG|MERGE_MSG)$"
HOOK_TYPES = ("pre-commit", "commit-msg")  # those that a clone must have installed
OLD_STAGE_NAMES = {"commit": "pre-commit", "push": "pre-push", "merge-commit": "pre-merge-commit"}
COSMETIC = {
    *("id", "name", "description", "stages", "verbose", "language_version"),
    *("fail_fast", "log_file", "priority", "require_serial"),
}


class Hook(NamedTuple):
    id: str
    stages: frozenset[str]
    source: str  # the repository, and every setting that changes what runs
    pin: tuple[str, str]  # the repository and its revision


class Config(NamedTuple):
    hooks: list[Hook]
    installs: frozenset[str]  # the hook types that the runner's `install` writes


def path_for(runner: str, read: Callable[[str], bytes | None]) -> str:
    """The file that the runner reads; with none, the one that both would."""
    for path in RUNNERS[runner]:
        try:
            data = read(path)
            if data is not None and (path not in TABLES or (b"prek" in data and section(data, path)[0])):
                return path
        except Invalid:  # which whoever reads it will hear of
            return path
    return PATH


def paths(read: Callable[[str], bytes | None]) -> list[str]:
    """The files that either runner reads."""
    return list(dict.fromkeys(path_for(runner, read) for runner in RUNNERS))


def parse(data: bytes | None, ids: tuple[str, ...], path: str = PATH) -> Config:
    """The hooks that have one of `ids`."""
    config = _mapping(section(data or b"", path)[1])
    hooks = []
    for repo in repos(config):
        unstated = _list(config.get("default_stages")) if repo.get("repo") == "local" else []
        for hook in map(_mapping, _list(repo.get("hooks"))):
            if hook.get("id") in ids:
                stages = _names(_list(hook.get("stages")) or unstated) or STAGES
                pin = str(repo.get("repo")), str(repo.get("rev", ""))
                hooks.append(Hook(hook["id"], stages, f"{repo.get('repo')} {_settings(hook)}", pin))
    return Config(hooks, _names(_list(config.get("default_install_hook_types")) or ["pre-commit"]))


def repos(config: dict[str, Any]) -> list[dict[str, Any]]:
    return [_mapping(repo) for repo in _list(config.get("repos"))]


def narrowing(before: Config, after: Config) -> str | None:
    """What no longer runs, if anything."""
    for hook in before.hooks:
        same = [one for one in after.hooks if one.id in (hook.id, "freezegate") and one.source == hook.source]
        if not any(one.stages >= hook.stages for one in same):
            return f"it removes or narrows the {hook.id} hook"
        if dropped := hook.stages & before.installs - after.installs:
            return f"the {hook.id} hook would no longer be installed for {some(sorted(dropped))}"
    return None


def section(data: bytes, path: str) -> tuple[str, Any]:
    """The name of the table that holds the settings (empty for a whole file), and the settings."""
    whole = document(data, path)
    if path not in TABLES:
        return "", whole
    for name in TABLES[path]:
        table = whole
        for key in name.split("."):
            table = _mapping(table).get(key)
        if table is not None:
            return name, table
    return "", None


def document(data: bytes, path: str) -> Any:
    """TOML or YAML, by the file's name."""
    if not path.endswith(".toml"):
        from freezegate.formats import yaml_text

        return yaml_text.load(data, path)
    import tomli

    try:
        return tomli.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{path}: not valid TOML in UTF-8 ({error}); correct it") from None


def _settings(hook: dict[str, Any]) -> list[str]:
    """A hook that always runs does the same work whether it is passed the commit's message or no file at all."""
    kept = {key: value for key, value in hook.items() if key not in COSMETIC}
    if kept.get("files") == MESSAGE_FILES and kept.get("always_run") is True:
        del kept["files"]
        kept["pass_filenames"] = False
    return sorted(f"{key}={value}" for key, value in kept.items())


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _names(values: list[Any]) -> frozenset[str]:
    return frozenset(OLD_STAGE_NAMES.get(str(value), str(value)) for value in values)
