"""freezegate's entry in `.pre-commit-config.yaml`."""

from __future__ import annotations

from typing import Any, NamedTuple

from freezegate.formats import yaml_text

PATH = ".pre-commit-config.yaml"
STAGES = frozenset({"pre-commit", "commit-msg", "pre-push", "manual"})  # as in .pre-commit-hooks.yaml
OLD_STAGE_NAMES = {"commit": "pre-commit", "push": "pre-push", "merge-commit": "pre-merge-commit"}
COSMETIC = {"id", "name", "description", "stages", "verbose", "language_version", "fail_fast", "log_file", "priority"}


class Hook(NamedTuple):
    id: str
    stages: frozenset[str]
    source: str  # the repository, and every setting that changes what runs


class Config(NamedTuple):
    hooks: list[Hook]
    installs: frozenset[str]  # the hook types that `pre-commit install` writes
    skipped_in_ci: frozenset[str]


def parse(data: bytes | None, ids: tuple[str, ...]) -> Config:
    """The hooks that have one of `ids`."""
    config = _mapping(yaml_text.load(data or b"", PATH))
    hooks = []
    for repo in map(_mapping, _list(config.get("repos"))):
        unstated = _list(config.get("default_stages")) if repo.get("repo") == "local" else []
        for hook in map(_mapping, _list(repo.get("hooks"))):
            if hook.get("id") in ids:
                stages = _names(_list(hook.get("stages")) or unstated) or STAGES
                settings = sorted(f"{key}={value}" for key, value in hook.items() if key not in COSMETIC)
                hooks.append(Hook(hook["id"], stages, f"{repo.get('repo')} {settings}"))
    installs = _names(_list(config.get("default_install_hook_types")) or ["pre-commit"])
    return Config(hooks, installs, _names(_list(_mapping(config.get("ci")).get("skip"))))


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _names(values: list[Any]) -> frozenset[str]:
    return frozenset(OLD_STAGE_NAMES.get(str(value), str(value)) for value in values)
