"""The run-time gate: answers, signatures, the decision table and the log."""
