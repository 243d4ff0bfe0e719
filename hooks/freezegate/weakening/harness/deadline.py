"""One bound on the work of reading and comparing recipes, whatever makes them large."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from freezegate.git.repo import Repo

SECONDS = 3  # of processor time
WHY = f"the recipes take more than {SECONDS} s to follow"


class Overdue(Exception):
    """Not an Invalid, which readers take for the fault of one file."""


@contextmanager
def limited(repo: Repo) -> Iterator[None]:
    """Raises Overdue. The timer is not the one that bounds users' patterns, so either can run inside the other."""
    if not hasattr(signal, "setitimer"):
        yield
        return
    earlier = signal.signal(signal.SIGPROF, _expire)
    signal.setitimer(signal.ITIMER_PROF, SECONDS, SECONDS)  # and again, since a finalizer swallows what is raised in it
    try:
        yield
    except Overdue:
        repo.refresh()  # its reader may be halfway through an object
        raise
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)


def _expire(*_: object) -> None:
    raise Overdue
