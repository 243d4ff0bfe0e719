"""Runs in the project's Python: one forked pytest run for each line of JSON. A fork saves pytest's start-up."""

import gc
import importlib
import json
import os
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = os.getcwd() + os.sep


class Narrow:
    """Leaves out the project's other tests, so that whatever an edit adds or renames still runs."""

    def __init__(self, files, names, trace):
        self.files, self.names, self.trace = files, names, trace
        self.passed, self.lines, self.failures = [], set(), []

    def pytest_ignore_collect(self, collection_path):
        return str(collection_path).removeprefix(ROOT) in self.files or None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector, name):
        return [] if isinstance(collector, pytest.Module) and name in self.names else None

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if item.nodeid.partition("::")[2].partition("[")[0] not in self.names]

    def pytest_runtest_logstart(self):
        sys.settrace(self.follow if self.trace else None)

    def follow(self, frame, event, argument):
        path = frame.f_code.co_filename
        if not path.startswith(ROOT) or path.startswith(ROOT + "tests"):
            return None
        self.lines.add((path.removeprefix(ROOT), frame.f_lineno or 0))
        return self.follow

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and "test_witness" not in report.nodeid:
            self.passed.append(report.passed)

    def pytest_exception_interact(self, call):
        lines = [entry.lineno + 1 for entry in call.excinfo.traceback if entry.name.startswith("test")]
        self.failures.append({"lines": lines, "message": str(call.excinfo.value)})


def stay_inside(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.getaddrinfo", "subprocess.Popen", "os.system"):
        raise OSError("tests that use the network or start programs are left out")


def run(request, answer):
    signal.alarm(5)  # a seeded bug can loop, or fill the memory
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    sys.addaudithook(stay_inside)
    seen = Narrow(**request)
    code = pytest.main(["tests", "--assert=plain", "--tb=no", "-p", "no:cacheprovider"], plugins=[seen])
    result = {"code": code, "passed": seen.passed, "lines": sorted(seen.lines), "failures": seen.failures}
    answer.write_text(json.dumps(result | {"libraries": modules(own=False)}))


def modules(own):
    files = {name: getattr(module, "__file__", None) for name, module in list(sys.modules.items())}
    return [name for name, file in files.items() if file and file.startswith(ROOT) == own]


def preload(libraries):
    """Imports what the last run needed, for the next ones. The project itself must be read anew each time."""
    for name in libraries:
        with suppress(Exception):
            importlib.import_module(name)
    for name in modules(own=True):
        if name != "__main__":
            del sys.modules[name]
    gc.freeze()  # or each fork would search and copy all of it


def main():
    answer = Path(".git/answer.json").resolve()
    for line in sys.stdin:
        answer.write_text(json.dumps({"code": None, "passed": [], "lines": [], "failures": []}))
        if os.fork() == 0:
            try:
                run(json.loads(line), answer)
            finally:
                os._exit(0)
        os.wait()
        result = json.loads(answer.read_text())
        preload(result.pop("libraries", ()))
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
