"""Sharing a large job between the machine's cores."""

from __future__ import annotations

import gc
import multiprocessing
import os
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
MOST_PROCESSES = 4


def mapped(work: Callable[[T], R], items: Sequence[T], after_fork: Callable[[], None]) -> list[R]:
    """`work` on each item, in order. Its results must not depend on which other items a process has had."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    shares = min(cores, MOST_PROCESSES)
    context = multiprocessing.get_context("fork")

    def serve(share: int, pipe: Connection) -> None:
        after_fork()
        try:
            pipe.send([work(item) for item in items[share::shares]])
        except Exception as error:
            pipe.send(error)

    gc.freeze()  # collecting among what is already there would copy it, page by page, into each process
    pipes = []
    for share in range(1, shares):
        ours, theirs = context.Pipe(duplex=False)
        context.Process(target=serve, args=(share, theirs), daemon=True).start()
        theirs.close()
        pipes.append(ours)
    done = [[work(item) for item in items[::shares]], *(pipe.recv() for pipe in pipes)]
    for results in done:
        if isinstance(results, Exception):
            raise results
    return [done[at % shares][at // shares] for at in range(len(items))]
