"""`freezegate install-server`: put the pre-receive hook in a bare repository, beside whatever is there."""

from __future__ import annotations

import shutil
import subprocess
from argparse import Namespace

from freezegate.cli.output.text import say
from freezegate.cli.setup import server_hook
from freezegate.errors import Problem
from freezegate.text import decoded


def run(args: Namespace) -> int:
    repo = server_hook.bare_repository(args.repository)
    if not shutil.which("ssh-keygen"):
        raise Problem("the hook verifies approvals with ssh-keygen, which is not on PATH; install OpenSSH 8.2 or later")
    script, kept = server_hook.install(repo)
    say(f"freezegate: installed {script}")
    if kept:
        say(f"  the hook that was there runs after it, as {kept}")
        return 0
    trial = subprocess.run([script], input=b"", capture_output=True, env={}, check=False)
    if trial.returncode:
        raise Problem(f"the hook does not start, so it would refuse every push: {decoded(trial.stderr)}")
    return 0
