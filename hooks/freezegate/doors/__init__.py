"""The doors build a Change; `verdict` runs the checks on it and applies approvals."""
