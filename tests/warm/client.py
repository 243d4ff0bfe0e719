"""What a stand-in runs. It starts thousands of times, so it imports only what is written in C: not even `os`."""

import _socket
import marshal
import posix
import resource
import sys

SERVERS = "WARM_SERVERS"  # the variable that names their folder
PROGRAMS = {"freezegate": "freezegate", "pytest": "pytest", "pre_commit": "pre-commit"}  # module: command
HONOURED = ("PYTHONDONTWRITEBYTECODE", "PYTHONPATH")  # of the variables that Python reads as it starts
LIMITS = (resource.RLIMIT_AS, resource.RLIMIT_CPU, resource.RLIMIT_FSIZE)


def program_for(argv, env):
    """The server that can run this command, and how it is started; or None."""
    if not env.get(SERVERS) or any(name.startswith("PYTHON") and name not in HONOURED for name in env):
        return None
    if any(resource.getrlimit(limit)[0] != resource.RLIM_INFINITY for limit in LIMITS):
        return None
    for module, command in PROGRAMS.items():
        if argv[0] == command:
            return module, "script", argv[1:]
        if argv[:3] == ["python", "-m", module]:
            return module, "module", argv[3:]
        if argv[:2] == ["python", f"-m{module}"]:
            return module, "module", argv[2:]
    if argv[:4] == ["python", "-I", "-S", "-c"] and argv[-1] == "pre-receive":
        return "freezegate", "code", argv[4:]
    if argv[:3] == ["python", "-u", "-c"] and "PYTHONPATH" not in env:
        return "pytest", "code", argv[3:]  # how xdist starts a worker
    return None


def call(program, argv, cwd, env, streams, timeout=None):
    """The exit code, which is negative for a signal. The fork is killed if we go first."""
    module, form, arguments = program
    server = _socket.socket(_socket.AF_UNIX)
    try:
        server.connect(f"{env[SERVERS]}/{module}.socket")
        server.settimeout(timeout)
        descriptors = b"".join(number.to_bytes(4, sys.byteorder) for number in streams)
        server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
        server.sendall(marshal.dumps((form, argv, arguments, cwd, env)))
        return int(server.recv(16))
    finally:
        server.close()


def main():
    argv = [sys.argv[0].rpartition("/")[2], *sys.argv[1:]]
    encoding = sys.getfilesystemencoding(), "surrogateescape"
    env = {name.decode(*encoding): value.decode(*encoding) for name, value in posix.environ.items()}
    if program := program_for(argv, env):
        code = call(program, argv, posix.getcwd(), env, [0, 1, 2])
        posix._exit(code if code >= 0 else 128 - code)
    real = f"{sys.executable.rpartition('/')[0]}/{argv[0]}"
    posix.execv(real, [real, *argv[1:]])
