"""The ledger and the baseline: parse, validate, write."""
