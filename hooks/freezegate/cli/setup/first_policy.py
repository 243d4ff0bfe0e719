"""The policy that `init` writes."""

from __future__ import annotations

import json
from collections.abc import Iterable

from freezegate.change.snapshot import Snapshot
from freezegate.formats.policy import DEFAULTS, Reviewer

CI_FOLDERS = (
    ".github/workflows",
    ".github/actions",
    ".gitea/workflows",
    ".forgejo/workflows",
    ".gitlab/ci",
    ".buildkite",
    ".circleci",
    ".ci",
)
CI_FILES = (
    ".gitlab-ci.yml",
    "Jenkinsfile",
    "azure-pipelines.yml",
    ".travis.yml",
    "bitbucket-pipelines.yml",
    ".woodpecker.yml",
)

TEMPLATE = """\
# freezegate's policy. Every edit needs a reviewer's approval.
version: 1
ledger: {ledger}
branches: {branches}  # guarded; patterns such as "release/*" work
approval: {approval}  # signed, or trailer
self_approval: {self_approval}  # whether a reviewer may approve their own work
reviewers:
  - name: {name}
    email: {email}
    handles: {handles}  # the CODEOWNERS owners that this reviewer speaks for
    keys: {keys}
budget: {budget}  # rows in each lane; 0 forbids a lane, null lifts its cap
min_promotions: {min_promotions}  # failed attempts before a test may be frozen
max_freeze_days: {max_freeze_days}
max_replays: {max_replays}
on_expiry: {on_expiry}  # block: an expired freeze stops merges; lapse: only its tokens die
# changed_tests: warning  # lets a test check something else without a reviewer
protected_paths: {protected_paths}  # gitignore patterns
protected_owners: null  # null: every owner in CODEOWNERS; else a list of those that count
codeowners: {codeowners}  # the dialect: auto, github, gitlab or gitea
frozen_paths: []
normalize: []  # {{pattern, replace}} pairs for failure messages
gate: {{}}  # property: CMD, fixture: CMD, lint: {{reason-code: CMD}}; pytest by default
"""


def budget_for(tests: int, rows: dict[str, int]) -> dict[str, int]:
    """Room for the suite to grow by a tenth in properties and by half in fixtures."""
    room = {"property": tests // 10, "fixture": tests // 2, "freeze": 0}
    return {lane: max(least, rows[lane] + room[lane]) for lane, least in DEFAULTS["budget"].items()}


def text(here: Snapshot, reviewer: Reviewer, branch: str, approval: str, alone: bool, budget: dict[str, int]) -> str:
    ci = [f"/{folder}/" for folder in CI_FOLDERS if here.tree.has_folder(folder)]
    ci += [f"/{file}" for file in CI_FILES if here.tree.entry(file)]
    on_gitlab = "/.gitlab-ci.yml" in ci and not here.tree.has_folder(".github")
    quoted = {"ledger": here.ledger_path, "branches": [branch], "protected_paths": ci, "self_approval": alone}
    values = {key: json.dumps(value, ensure_ascii=False) for key, value in (quoted | reviewer._asdict()).items()}
    values |= {"approval": approval, "codeowners": "gitlab" if on_gitlab else "auto", "budget": _flow(budget.items())}
    return TEMPLATE.format_map(DEFAULTS | values)


def _flow(pairs: Iterable[tuple[str, int]]) -> str:
    return "{" + ", ".join(f"{key}: {value}" for key, value in pairs) + "}"
