"""The pre-receive hook in a bare repository, beside whatever hook was there."""

from __future__ import annotations

import filecmp
import os
import re
import shutil
from pathlib import Path

from freezegate import files
from freezegate.cli.setup import server_script
from freezegate.errors import Problem
from freezegate.git.repo import Repo

RENAMED, MOVED = "pre-receive.before-freezegate", "before-freezegate/pre-receive"  # where an earlier hook is kept


def bare_repository(path: str) -> Repo:
    repo = Repo(path, cached=False) if os.path.isdir(path) else None
    if not repo or not repo.bare or not os.path.samefile(repo.git_dir, path):
        raise Problem(f"{path} is not a bare repository; name the server's NAME.git folder")
    return repo


def is_installed(repo: Repo) -> bool:
    script = _script(repo.hooks_dir())
    return repo.bare and _is_ours(script) and os.access(script, os.X_OK)


def libraries(repo: Repo) -> str:
    """The folder that the installed hook imports freezegate from."""
    script = _script(repo.hooks_dir())
    return server_script.libraries(os.fsdecode(_text(script)), os.path.dirname(script))


def install(repo: Repo) -> tuple[str, str | None]:
    """Gives the script's path, and the name under which an earlier hook now runs after it."""
    hooks = repo.hooks_dir()
    script, kept = _script(hooks), None
    if not _runs_a_folder(hooks):
        if os.path.lexists(script) and not _is_ours(script):
            _keep(hooks, script)
        kept = next(iter(_kept(hooks)), None)
    files.write({script: server_script.installed(kept)}, 0o755)
    return script, kept


def uninstall(path: str) -> str:
    """Puts back the hook that was there before, and says what it did."""
    hooks = bare_repository(path).hooks_dir()
    script, kept = _script(hooks), _kept(hooks)
    if not _is_ours(script):
        return f"{path} has no hook of freezegate's"
    if not kept:
        os.unlink(script)
        return f"removed {script}"
    os.replace(os.path.join(hooks, kept[0]), script)
    shutil.rmtree(os.path.join(hooks, "before-freezegate"), ignore_errors=True)  # links to its neighbours
    return f"put back the earlier {script}"


def _script(hooks: str) -> str:
    return os.path.join(hooks, "pre-receive.d/freezegate" if _runs_a_folder(hooks) else "pre-receive")


def _runs_a_folder(hooks: str) -> bool:
    """Whether the host's own pre-receive runs everything in pre-receive.d."""
    script = os.path.join(hooks, "pre-receive")
    return (
        os.path.isdir(script + ".d")
        and os.access(script, os.X_OK)
        and not _is_ours(script)
        and bool(re.search(rb"\.d\b", _text(script)))
    )


def _kept(hooks: str) -> list[str]:
    return [name for name in (RENAMED, MOVED) if os.path.lexists(os.path.join(hooks, name))]


def _keep(hooks: str, script: str) -> None:
    """Under a new name in the same folder, unless it acts on its own name. There is never a moment with no hook."""
    name = MOVED if re.search(rb"basename|\$\{0##", _text(script)) else RENAMED
    kept, earlier = os.path.join(hooks, name), _kept(hooks)
    is_copied = earlier == [name] and os.path.exists(kept) and filecmp.cmp(script, kept, shallow=False)
    if earlier and not is_copied:  # a copy is what an install leaves that was cut short
        raise Problem(f"{script} has replaced freezegate's hook, and an earlier one is kept too; merge the two first")
    folder = os.path.dirname(kept)
    os.makedirs(folder, exist_ok=True)
    if not os.path.islink(script):
        files.write({kept: Path(script).read_bytes()}, os.stat(script).st_mode)
    elif not is_copied:
        os.symlink(os.path.realpath(script), kept)
    if name == MOVED:  # where it must still find the files that lay beside it
        for neighbour in set(os.listdir(hooks)) - {"before-freezegate", *os.listdir(folder)}:
            os.symlink(os.path.join("..", neighbour), os.path.join(folder, neighbour))


def _is_ours(script: str) -> bool:
    return server_script.MARK.encode() in _text(script)


def _text(script: str) -> bytes:
    if not os.path.isfile(script):
        return b""
    with open(script, "rb") as stream:
        return stream.read(65536)
