"""What a CI system's variables say about the change that it is building."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from freezegate.errors import Problem


class Build(NamedTuple):
    target: str = ""  # the branch that a pull request is for
    target_commit: str = ""  # only in a merge queue; elsewhere the stated commit can be stale
    pushed: str = ""  # the branch that was pushed
    before: str = ""  # and its previous tip
    default: str = ""


def build() -> Build:
    event = _github_event()
    queue = event.get("merge_group") or {}
    ref = _first("GITHUB_REF")
    found = Build(
        queue.get("base_ref")
        or _first(
            "GITHUB_BASE_REF",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
            "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
            "CHANGE_TARGET",
            "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
            "SYSTEM_PULLREQUEST_TARGETBRANCH",
        ),
        queue.get("base_sha", ""),
        ref
        if ref.startswith("refs/heads/")
        else _first("CI_COMMIT_BRANCH", "BRANCH_NAME", "BUILDKITE_BRANCH", "BUILD_SOURCEBRANCH"),
        event.get("before") or _first("CI_COMMIT_BEFORE_SHA", "GIT_PREVIOUS_SUCCESSFUL_COMMIT"),
        (event.get("repository") or {}).get("default_branch")
        or _first("CI_DEFAULT_BRANCH", "BUILDKITE_PIPELINE_DEFAULT_BRANCH"),
    )
    return Build(*(value.removeprefix("refs/heads/") if value.strip("0") else "" for value in found))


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
