"""Sharing a large job between the machine's cores."""

from __future__ import annotations

import gc
import multiprocessing
import os
from collections.abc import Callable, Sequence

from freezegate.hints import TypeVar

T = TypeVar("T")
R = TypeVar("R")
MOST_PROCESSES = 4
BATCHES = 64  # neighbouring items tend to need the same things, so they go to one process


def meanwhile(work: Callable[[], R], after_fork: Callable[[], None]) -> Callable[[], R]:
    """Starts `work` in a fork of this process. The function that it gives waits for the result."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)

    def serve() -> None:
        after_fork()
        try:
            theirs.send(work())
        except Exception as error:
            theirs.send(error)

    def result() -> R:
        answer: R = ours.recv()
        if isinstance(answer, Exception):
            raise answer
        return answer

    gc.freeze()  # collecting among what is already there would copy it, page by page, into each process
    context.Process(target=serve, daemon=True).start()
    gc.unfreeze()
    theirs.close()
    return result


def mapped(work: Callable[[T], R], items: Sequence[T], after_fork: Callable[[], None]) -> list[R]:
    """`work` on each item, in order. Its results must not depend on which other items a process has had."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    size = len(items) // BATCHES + 1
    waiting, offer = os.pipe()  # each process takes the next batch by reading its number
    os.write(offer, bytes(range(BATCHES)))
    os.close(offer)

    def share() -> dict[int, R]:
        done = {}
        while batch := os.read(waiting, 1):
            for at in range(len(items))[batch[0] * size :][:size]:
                done[at] = work(items[at])
        return done

    others = [meanwhile(share, after_fork) for _ in range(1, min(cores, MOST_PROCESSES))]
    gc.freeze()
    results = share()
    gc.unfreeze()
    os.close(waiting)
    for other in others:
        results |= other()
    return [results[at] for at in range(len(items))]
