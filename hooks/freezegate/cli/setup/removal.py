"""Taking out of a working copy what `init` put in."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Iterator
from functools import partial

from freezegate.change.snapshot import Snapshot
from freezegate.checks.protected_paths import HOOK_IDS
from freezegate.cli.setup import agents, configs
from freezegate.errors import Problem
from freezegate.formats import agent_edit, policy, precommit_config, precommit_edit
from freezegate.git import local
from freezegate.git.repo import Repo
from freezegate.git.tree import WorkTree
from freezegate.text import some


def stage(repo: Repo, last: Snapshot) -> list[str]:
    """Gives the paths that changed. `last` is HEAD. The policy, which names the ledger, goes at the very end."""
    here = Snapshot(WorkTree(repo), last)
    own = list(filter(here.is_ledger_file, here.tree.files_in(here.rows_folder)))
    own += filter(here.tree.entry, (here.baseline_path, here.ledger_path, policy.PATH))
    committed = list(filter(last.tree.entry, own))
    edited = repo.run("diff", "--name-only", "-z", "HEAD", "--", *committed).split("\0")[:-1] if committed else []
    if edited:
        raise Problem(f"{some(edited)} would be lost with changes that are not committed; commit or undo them first")
    results = dict(_shared_files(here)) | dict.fromkeys(own)
    new = {path: data for path, data in results.items() if data is not None}
    agents.write_the_ignored(repo, new)
    if new:
        local.save(repo, new)
    gone = [path for path, data in results.items() if data is None]
    if gone:
        local.run(repo, "update-index", "--force-remove", "--", *gone)
    for path in gone:
        os.unlink(os.path.join(repo.top, path))
        with contextlib.suppress(OSError):
            os.removedirs(os.path.join(repo.top, os.path.dirname(path)))
    return sorted(results)


def _shared_files(here: Snapshot) -> Iterator[tuple[str, bytes | None]]:
    """Each that mentions freezegate, without that; None if it held nothing else."""
    read = configs.reader(here.tree)
    edits: dict[str, Callable[[bytes], bytes | None]] = {".gitattributes": _without_the_driver}
    for path in precommit_config.paths(read):
        edits[path] = partial(precommit_edit.without_hooks, ids=HOOK_IDS, path=path)
    for agent in agents.guarded(here.tree):
        edits[agent.path] = partial(agent_edit.without_hooks, agent=agent)
    for path, edit in edits.items():
        old = read(path)
        if old and (new := edit(old)) != old:
            yield path, new


def _without_the_driver(attributes: bytes) -> bytes | None:
    rest = re.sub(rb"(?m)^\S+[ \t]+merge=freezegate[ \t]*(\r?\n|\Z)", b"", attributes)
    return re.sub(rb"[ \t]+merge=freezegate(?!\S)", b"", rest) or None
