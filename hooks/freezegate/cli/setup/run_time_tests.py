"""The tests that only a run can see: generated ones, inherited ones and those of other runners."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile

from freezegate.change.snapshot import Snapshot
from freezegate.errors import Problem
from freezegate.formats import junit
from freezegate.gate.listing import Listing, listed_name


def unseen(here: Snapshot, known: list[str], collect: bool, reports: list[str]) -> list[str]:
    found = _collected(here.tree.repo.top) if collect else []
    if reports:
        listing = Listing(here.rows, {*here.baseline, *known, *found})
        found += [listed_name(case) for case in junit.read(reports).cases if case.is_test and not listing.has(case)]
    return found


def _collected(top: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "ids")
        argv = (sys.executable, "-m", "pytest", "--collect-only", "-qq", f"--freezegate-ids={path}")
        done = subprocess.run(argv, cwd=top, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode not in (0, 5) or not os.path.exists(path):
            last = "\n".join((done.stdout + done.stderr).strip().splitlines()[-8:])
            raise Problem(
                f"pytest could not collect the tests; install freezegate in the project's environment:\n{last}"
            )
        with open(path, encoding="utf-8", errors="surrogateescape") as stream:
            return stream.read().split("\0")[:-1]
