"""The copy of a project: runs its tests with some files replaced, and stores such files as commits."""

import json
import os
import subprocess
from pathlib import Path


class Scratch:
    def __init__(self, clone, root, python):
        subprocess.run(["git", "clone", "-q", clone, root], check=True)
        self.root, self.results = root, {}
        self.start = self.git("rev-parse", "HEAD")
        self.test_files = self.git("ls-files", ":(glob)tests/**/test_*.py").split("\n")
        # With one test that always passes, a run that loses the chosen test is green, as the whole suite would be.
        (root / "tests/test_witness.py").write_text("def test_witness():\n    pass\n")
        # Bytecode that is checked by its time would hide a quick edit of the same size.
        subprocess.run([python, "-m", "compileall", "-qq", "--invalidation-mode=checked-hash", root])
        environment = {
            "PATH": os.defpath,
            "PYTHONPATH": f"{root / 'src'}{os.pathsep}{root}",
            "PYTHONHASHSEED": "0",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        command = [python, "-B", Path(__file__).resolve().with_name("worker.py")]
        pipe = subprocess.PIPE
        self.worker = subprocess.Popen(command, cwd=root, env=environment, stdin=pipe, stdout=pipe, text=True)

    def git(self, *arguments, **how):
        return subprocess.check_output(["git", *arguments], cwd=self.root, **how).decode().strip()

    def read(self, path):
        file = self.root / path
        return file.read_text() if file.exists() else None

    def write(self, files):
        for path, text in files.items():
            if text is None:
                (self.root / path).unlink(missing_ok=True)
            else:
                (self.root / path).write_text(text)

    def run(self, draft, files, trace=False):
        """Runs the draft's test. In files, a text of None removes the file."""
        other_files = [path for path in self.test_files if path != draft.path]
        request = json.dumps({"files": other_files, "names": draft.other_tests, "trace": trace})
        key = (request, frozenset(files.items()))
        if key not in self.results:
            before = {path: self.read(path) for path in files}
            self.write(files)
            print(request, file=self.worker.stdin, flush=True)
            self.results[key] = json.loads(self.worker.stdout.readline())
            self.write(before)
            self.git("checkout", "-q", ".")  # a seeded bug can make a test overwrite its own data
        return self.results[key]

    def commit(self, ref, parent, files):
        script = f"commit {ref}\ncommitter A <a@example.com> 1700000000 +0000\ndata 5\nEdit\nfrom {parent}\n"
        for path, text in files.items():
            if text is None:
                script += f"D {path}\n"
            else:
                script += f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n"
        self.git("fast-import", "--quiet", input=script.encode())
        return self.git("rev-parse", ref)
