"""The run-time gate: answers, signatures, the decision table and the log."""

LOG_BRANCH = "freezegate/log"
