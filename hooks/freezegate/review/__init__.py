"""The verdict: findings, less what reviewers have approved."""

LOG_BRANCH = "freezegate/log"
