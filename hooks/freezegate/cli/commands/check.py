"""`freezegate check`: the range door."""

from __future__ import annotations

from argparse import Namespace

from freezegate.checks import IDS
from freezegate.cli.output import markdown
from freezegate.cli.output.report import report
from freezegate.doors import range as range_door
from freezegate.doors import working
from freezegate.git.repo import Repo
from freezegate.review import verdict


def run(args: Namespace) -> int:
    proposal = range_door.propose(Repo(), args.base, args.head) if args.head else working.propose(Repo(), args.base)
    result = verdict.judge(proposal, args.checks or IDS)
    if args.format != "markdown":
        return report(result, args.format)
    print(markdown.report(result, proposal.change), end="")
    return int(result.refused)
