"""Printing a verdict in the format that was asked for."""

from __future__ import annotations

import os

from freezegate.cli.output import text
from freezegate.review.verdict import Verdict


def report(verdict: Verdict, form: str = "text", title: str = "", **more: object) -> int:
    """Print it, and give the exit code. `more` goes into the JSON."""
    if form == "text":
        print("\n".join(text.lines(verdict, title)))
    if form != "text" or (verdict.findings and os.environ.get("GITHUB_ACTIONS")):
        from freezegate.cli.output import machine

        if form == "text":
            print("\n".join(machine.github_annotations(verdict)))
        else:
            machine.emit(machine.as_sarif(verdict) if form == "sarif" else {**more, **machine.as_json(verdict)})
    return int(verdict.refused)
