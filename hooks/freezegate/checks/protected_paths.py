"""Owned paths, listed paths and the files that hold the rules change only with a reviewer."""

from __future__ import annotations

from collections.abc import Iterator

from freezegate import limits
from freezegate.change.change import Change, Rules
from freezegate.change.finding import APPROVAL, ERROR, WARNING, Finding
from freezegate.checks import IDS
from freezegate.errors import Invalid
from freezegate.formats import codeowners, policy
from freezegate.text import folded, some

HOOK_CONFIG = ".pre-commit-config.yaml"
ALWAYS = {policy.PATH: "it is the policy"} | {
    folded(path): "a CODEOWNERS file here says who must approve" for path in codeowners.LOCATIONS["auto"]
}


def check(change: Change) -> Iterator[Finding]:
    for path in change.paths:
        reason = why_protected(change.rules, path) or (folded(path) == HOOK_CONFIG and _narrowed_hook(change, path))
        if reason:
            message = f"{change.verb(path)}, but {reason}"
            yield Finding("protected-path", APPROVAL, path, message, change.undo(path), path)
    if policy.PATH in change.paths or any(path in change.paths for path in codeowners.LOCATIONS["auto"]):
        yield from unreadable_rules(change)


def why_protected(rules: Rules, path: str) -> str | None:
    if reason := ALWAYS.get(folded(path)):
        return reason
    if owners := [owner for requirement in rules.requirements(path) for owner in requirement.owners]:
        return f"{rules.codeowners.path} gives it to {some(dict.fromkeys(owners))}"
    pattern = rules.policy.protected_paths.match(path)
    return pattern and f"the policy protects {pattern}"


def unreadable_rules(change: Change) -> Iterator[Finding]:
    """Rules that cannot be read would refuse every later change, so no approval lets them land."""
    if error := change.head.policy_error:
        yield Finding("invalid-policy", ERROR, policy.PATH, error, f"edit {policy.PATH}", policy.PATH)
        return
    try:
        owners = change.head.codeowners(change.head.policy.codeowners)
        for path in change.paths:
            owners.requirements(path)
        for doubt in owners.doubts:
            yield Finding("doubtful-owners", WARNING, owners.path, doubt, f"edit {owners.path}", owners.path)
    except Invalid as problem:
        path = str(problem).partition(":")[0]
        yield Finding("invalid-owners", ERROR, path, str(problem), f"edit {path}", path)


def _narrowed_hook(change: Change, path: str) -> str | None:
    from freezegate.formats import precommit_config

    ids = ("freezegate", "junit", *IDS)
    try:
        before = precommit_config.parse(change.base.tree.read(HOOK_CONFIG, limits.CONFIG), ids)
    except Invalid:
        return None
    try:
        after = precommit_config.parse(change.head.tree.read(path, limits.CONFIG), ids)
    except Invalid as error:
        return f"freezegate's hook cannot be found in it: {error}" if before.hooks else None
    for hook in before.hooks:
        same = [one for one in after.hooks if one.id in (hook.id, "freezegate") and one.source == hook.source]
        if not any(one.stages >= hook.stages for one in same) or hook.id in after.skipped_in_ci - before.skipped_in_ci:
            return f"it removes or narrows the {hook.id} hook"
        if dropped := hook.stages & before.installs - after.installs:
            return f"`pre-commit install` would no longer run the {hook.id} hook at {some(sorted(dropped))}"
    return None
