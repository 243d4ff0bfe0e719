"""Editing the configuration of pre-commit or prek as text, so that its comments and layout stay."""

from __future__ import annotations

import json

from freezegate.errors import Invalid
from freezegate.formats import plain_text, prek_edit, yaml_edit
from freezegate.formats.precommit_config import HOOK_TYPES, PATH, parse, repos, section
from freezegate.hints import Any

USUAL_STAGES = ["pre-commit", "pre-merge-commit", "pre-push", "manual"]
INSTALLS = "default_install_hook_types"
LISTS = (INSTALLS, "repos")


def with_hook(data: bytes, entry: dict[str, Any] | None, path: str = PATH) -> bytes:
    """With `entry` under repos, if one is given, and the hook types that freezegate needs."""
    table, config = section(data, path)
    config = config or {}
    if not isinstance(config, dict) or b"\0" in data:
        raise Invalid(f"{path}: must be a mapping with a list of repos, in UTF-8")
    if odd := next((key for key in LISTS if not isinstance(config.get(key) or [], list)), None):
        raise Invalid(f"{path}: {odd} must be a list")
    installed = config.get(INSTALLS) or []
    additions: dict[str, list[Any]] = {INSTALLS: [one for one in HOOK_TYPES if one not in installed]}
    if "commit-msg" not in installed and "default_stages" not in config and config.get("repos"):
        # Hooks that name no stage would now also run on the commit message.
        additions["default_stages"] = [*USUAL_STAGES, *(one for one in installed if one not in USUAL_STAGES)]
    additions["repos"] = [entry] if entry else []
    additions = {key: items for key, items in additions.items() if items}
    if not additions:
        return data
    text = plain_text.opened(data)
    for key, items in additions.items():
        if path.endswith(".toml"):
            text = prek_edit.extended(text, table, key, items)
        else:
            text = yaml_edit.extended(text, key, items, above="repos")
    if not _only_adds(data, text.encode(), path, additions):
        raise Invalid(
            f"{path}: cannot be edited safely; add this by hand, then run init again: {json.dumps(additions)}"
        )
    return plain_text.saved_like(data, text)


def without_hooks(data: bytes, ids: tuple[str, ...], path: str = PATH) -> bytes | None:
    """Without the hooks that have one of `ids`. None if the file held nothing else."""
    if not parse(data, ids, path).hooks:
        return data
    table, config = section(data, path)
    text, kept = plain_text.opened(data), []
    for number, repo in reversed(list(enumerate(repos(config)))):
        hooks = repo.get("hooks") or []
        ours = [n for n, hook in enumerate(hooks) if isinstance(hook, dict) and hook.get("id") in ids]
        if not ours:
            kept.append(repo)
        elif len(ours) < len(hooks):
            kept.append(repo | {"hooks": [hook for n, hook in enumerate(hooks) if n not in ours]})
            if not path.endswith(".toml"):  # which is left to the user, below
                for n in reversed(ours):
                    text = yaml_edit.without_item(text, ["repos", number, "hooks"], n)
        elif path.endswith(".toml"):
            text = prek_edit.without_repo(text, table, number, repo)
        else:
            text = yaml_edit.without_item(text, ["repos"], number)
    if not kept and not table and config.keys() <= {*LISTS, "default_stages"}:
        return None
    if not _reads_as(text, path, config | {"repos": kept[::-1]}):
        raise Invalid(f"{path}: cannot be edited safely; take freezegate's hook out by hand, then run this again")
    return plain_text.saved_like(data, text)


def _reads_as(text: str, path: str, wanted: dict[str, Any]) -> bool:
    try:
        return bool({"repos": []} | (section(text.encode(), path)[1] or {}) == wanted)
    except Invalid:
        return False


def _only_adds(old: bytes, new: bytes, path: str, additions: dict[str, list[Any]]) -> bool:
    """Whether the new settings are the old ones, with the additions at either end of their lists."""
    try:
        before, after = (section(data, path)[1] or {} for data in (old, new))
    except Invalid:
        return False
    for key, items in additions.items():
        had = before.pop(key, None) or []
        if after.pop(key, None) not in (had + items, items + had):
            return False
    return before == after
