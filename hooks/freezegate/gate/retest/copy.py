"""A copy of the working directory with its own `.git`, in which some files are as another tree has them."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator

from freezegate.errors import Problem
from freezegate.git.repo import GIT
from freezegate.git.tree import Edits, Tree
from freezegate.git.uncommitted import PATHS_A_CALL, QUIETLY
from freezegate.languages.python.conventions import TEST_FILE
from freezegate.text import decoded

# Caches, some of which could stand in for a file that was put back, and environments that a tool makes again.
LEFT_OUT = {".git", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox"}
BYTECODE = r"\w+\.[a-z]+-?\d+\.pyc"  # cart.cpython-312.pyc, and not what pytest makes of a test
# These would lead git from the copy back to the user's repository.
GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")
# It waits until our end of standard input closes, which happens however we die.
SWEEPER = 'read -r _; [ ! -d "$0" ] || { sleep 1; chmod -R u+w "$0"; rm -rf "$0"; }'


@contextlib.contextmanager
def scratch(top: str) -> Iterator[str]:
    """A folder outside the checkout, which is removed even if we are killed."""
    if is_inside(os.path.realpath(tempfile.gettempdir()), top):
        raise Problem(f"the temporary folder {tempfile.gettempdir()} is inside the checkout; set TMPDIR to another")
    folder = tempfile.TemporaryDirectory(prefix="freezegate-", ignore_cleanup_errors=True)
    quiet = subprocess.DEVNULL
    command = ["/bin/sh", "-c", SWEEPER, folder.name]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True), folder:
        yield os.path.realpath(folder.name)


def is_inside(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


class Copy:
    def __init__(self, head: Tree, folder: str) -> None:
        """`head` says which files the patch tracks."""
        self._repo = repo = head.repo
        self._head = head
        self._bytecode: dict[str, str] = {}  # the checkout's untracked files of it, each with its tracked source
        self.top = os.path.join(folder, os.path.basename(repo.top))
        # Python's cannot be moved, so they are used where they are.
        self.environments = [os.path.join(repo.top, name) for name in (".tox", ".nox")]
        self._copy("")
        self._start_git()

    def put(self, edits: Edits) -> None:
        """git writes the files, with their filters and line ends, and through no link."""
        for path in edits:
            full = os.path.join(self.top, path)
            is_ours = is_inside(os.path.realpath(os.path.dirname(full)), self.top)
            if is_ours and (os.path.islink(full) or os.path.isfile(full)):
                os.unlink(full)
                with contextlib.suppress(OSError):  # an empty folder could be imported
                    os.removedirs(os.path.dirname(full))
        entries = [f"{entry.mode},{entry.oid},{path}" for path, entry in edits.items() if entry]
        with tempfile.TemporaryDirectory(dir=os.path.dirname(self.top)) as folder:
            env = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            for start in range(0, len(entries), PATHS_A_CALL):
                arguments = [word for one in entries[start : start + PATHS_A_CALL] for word in ("--cacheinfo", one)]
                self._repo.run(*QUIETLY, "update-index", "--add", *arguments, env=env)
            if entries:
                self._repo.run(*QUIETLY, "checkout-index", "--all", "--force", f"--prefix={self.top}/", env=env)

    def take_bytecode(self, is_wanted: Callable[[str], bool]) -> None:
        """That of the wanted sources, if it was written after their last change. Compiling can outlast the tests.

        Python's own check goes by whole seconds and the size, and so can miss an edit.
        """
        for path, source in self._bytecode.items():
            here, there = os.path.join(self._repo.top, path), os.path.join(self.top, path)
            with contextlib.suppress(OSError):  # then Python compiles it
                changed = os.stat(os.path.join(self._repo.top, source)).st_ctime_ns
                if is_wanted(source) and os.stat(here).st_mtime_ns > changed:
                    os.makedirs(os.path.dirname(there), exist_ok=True)
                    shutil.copyfile(here, there)

    def redirected(self, text: str) -> str:
        """A command or a variable, with the paths that lead into the checkout leading into the copy."""
        kept = "".join(f"(?!{re.escape(one.removeprefix(self._repo.top))}(?![^/:]))" for one in self.environments)
        return re.sub(rf"(?<![\w./-]){re.escape(self._repo.top)}{kept}(?![\w.+@~-]|/\.\.)", lambda _: self.top, text)

    def _copy(self, folder: str) -> None:
        os.makedirs(os.path.join(self.top, folder))
        for entry in list(os.scandir(os.path.join(self._repo.top, folder))):
            path = folder + entry.name
            there = os.path.join(self.top, path)
            if entry.name in LEFT_OUT or self._is_a_built_test(path):
                continue
            if entry.name == "__pycache__":
                self._note_bytecode(path)
            elif entry.is_symlink():
                os.symlink(self._link(entry.path), there)
            elif entry.is_dir() and self._is_an_environment(path):
                self.environments.append(entry.path)
                os.symlink(entry.path, there)
            elif entry.is_dir() and os.access(entry.path, os.R_OK | os.X_OK):
                self._copy(f"{path}/")
            elif entry.is_file() and os.access(entry.path, os.R_OK):
                shutil.copy2(entry.path, there)  # with its time, by which a build knows what is stale

    def _note_bytecode(self, folder: str) -> None:
        if self._head.entry(folder) or self._head.has_folder(folder):  # a patch may not bring its own
            return
        with contextlib.suppress(OSError):
            for name in os.listdir(os.path.join(self._repo.top, folder)):
                source = f"{folder.removesuffix('__pycache__')}{name.partition('.')[0]}.py"
                if re.fullmatch(BYTECODE, name) and (entry := self._head.entry(source)) and entry.is_file:
                    self._bytecode[f"{folder}/{name}"] = source

    def _is_an_environment(self, folder: str) -> bool:
        signs = (f"{folder}/pyvenv.cfg", f"{folder}/conda-meta/history")
        return any(os.path.exists(os.path.join(self._repo.top, sign)) and not self._head.entry(sign) for sign in signs)

    def _is_a_built_test(self, path: str) -> bool:
        """`dist/cart.test.js` was compiled from the patch's test. The command must build the target's."""
        if os.path.basename(path) == "test-classes":  # Maven's
            return not self._head.has_folder(path)
        is_javascript = path.endswith((".js", ".mjs", ".cjs")) and "node_modules/" not in path
        return is_javascript and bool(re.search(TEST_FILE, path)) and not self._head.entry(path)

    def _link(self, path: str) -> str:
        """A link to a file of the checkout leads to its copy, as a workspace's do. Any other leads where it did."""
        given = os.readlink(path)
        end = os.path.normpath(os.path.join(os.path.dirname(path), given))
        if not is_inside(end, self._repo.top):
            return end
        return self.top + end.removeprefix(self._repo.top) if os.path.isabs(given) else given

    def _start_git(self) -> None:
        """Builds ask git for a version, and tests for the top. It borrows the objects, and writes only its own."""
        repo, head = self._repo, self._repo.head()
        self._git("init", "--template=", f"--object-format={'sha256' if len(head or '') == 64 else 'sha1'}")
        files = {
            "objects/info/alternates": os.path.join(repo.common_dir, "objects") + "\n",
            "packed-refs": repo.run("for-each-ref", "--format=%(objectname) %(refname)"),
        }
        if head:
            files["HEAD"] = f"{head}\n"
        for name, text in files.items():
            with open(os.path.join(self.top, ".git", name), "w", errors="surrogateescape") as stream:
                stream.write(text)
        if repo.shallow:
            shutil.copy(os.path.join(repo.common_dir, "shallow"), os.path.join(self.top, ".git"))
        if head:
            self._git("read-tree", head)

    def _git(self, *args: str) -> None:
        env = {name: value for name, value in os.environ.items() if name not in GIT_PLACES}
        done = subprocess.run([*GIT, *QUIETLY, *args], cwd=self.top, env=env, capture_output=True, check=False)
        if done.returncode:
            raise Problem(f"`git {args[0]}` failed in the copy: {decoded(done.stderr).strip()}")
