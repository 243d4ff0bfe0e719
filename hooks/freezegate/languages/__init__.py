"""Tests as plain data: the model, its expansion, and one reader for each language."""
