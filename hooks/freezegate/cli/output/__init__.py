"""Renderers: text, JSON, SARIF and CI annotations."""
