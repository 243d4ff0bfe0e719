"""What a CI system's variables say about the change that it is building."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from freezegate.errors import Problem

# GitHub and Gitea, GitLab, Jenkins, Buildkite, Azure.
TARGET = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
    "CHANGE_TARGET",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
)
PUSHED = ("CI_COMMIT_BRANCH", "BRANCH_NAME", "BUILDKITE_BRANCH", "BUILD_SOURCEBRANCH")
BEFORE = ("CI_COMMIT_BEFORE_SHA", "GIT_PREVIOUS_COMMIT")
DEFAULT = ("CI_DEFAULT_BRANCH", "BUILDKITE_PIPELINE_DEFAULT_BRANCH")


class Build(NamedTuple):
    target: str = ""  # the branch that a pull request is for
    target_commit: str = ""  # only in a merge queue; elsewhere the stated commit can be stale
    pushed: str = ""  # the branch that was pushed
    before: str = ""  # and its previous tip
    default: str = ""
    created: bool = False  # the push made the branch


def build() -> Build:
    event = _github_event()
    queue = event.get("merge_group") or {}
    on_a_branch = _first("GITHUB_REF").startswith("refs/heads/")
    return Build(
        target=_branch(queue.get("base_ref") or _first(*TARGET)),
        target_commit=queue.get("base_sha", ""),
        pushed=_branch(_first("GITHUB_REF") if on_a_branch else _first(*PUSHED)),
        before=before if (before := event.get("before") or _first(*BEFORE)).strip("0") else "",
        default=(event.get("repository") or {}).get("default_branch") or _first(*DEFAULT),
        created=bool(event.get("created")),
    )


def _branch(ref: str) -> str:
    return ref.removeprefix("refs/heads/")


def _first(*names: str) -> str:
    return next(filter(None, map(os.environ.get, names)), "")


def _github_event() -> Any:
    """Gitea and Forgejo write the same file."""
    if not (path := _first("GITHUB_EVENT_PATH")):
        return {}
    import json

    try:
        with open(path, "rb") as stream:
            return dict(json.load(stream))
    except (OSError, ValueError, TypeError) as error:
        raise Problem(f"GITHUB_EVENT_PATH: cannot read {path} ({error}); pass --base instead") from None
