"""`freezegate check`: the range door."""

from __future__ import annotations

from argparse import Namespace

from freezegate.checks import IDS
from freezegate.cli.output.report import report
from freezegate.doors import range as range_door
from freezegate.git.repo import Repo
from freezegate.review import verdict


def run(args: Namespace) -> int:
    return report(verdict.judge(range_door.propose(Repo(), args.base, args.head), args.checks or IDS), args.format)
