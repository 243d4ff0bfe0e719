"""`freezegate override`: the administrator's way out of a lock-out, one named commit at a time."""

from __future__ import annotations

import getpass
import json
import re
from argparse import Namespace

from freezegate import files
from freezegate.cli.output.text import say
from freezegate.cli.setup.server_hook import bare_repository
from freezegate.doors.push import Server, Update
from freezegate.errors import Problem
from freezegate.review.log import Log


def run(args: Namespace) -> int:
    repo = bare_repository(args.repository)
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", args.commit):
        raise Problem(f"name the commit by its full id (git rev-parse HEAD), not {args.commit}")
    if not args.reason.strip():
        raise Problem("--reason is empty; the audit shows it")
    branch = args.branch or Server(repo).default.name
    update = Update(repo.resolve(f"refs/heads/{branch}"), args.commit, f"refs/heads/{branch}")
    entry = {"kind": "override", "reviewer": getpass.getuser(), "reason": args.reason, **update._asdict()}
    recorded = Log(repo).record(entry)
    files.write({update.override_file(repo): json.dumps(recorded).encode()})
    say(f"freezegate: {branch} may now move from its present tip to {args.commit[:12]}; this is on the log")
    return 0
