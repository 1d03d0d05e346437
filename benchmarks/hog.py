"""Neighbours that take the CPU for a while, and then leave it alone."""

import contextlib
import multiprocessing
import os
import random
import time
from collections.abc import Iterator


def come_and_go(seed: int) -> None:
    generator = random.Random(seed)
    while True:
        end = time.monotonic() + generator.uniform(0.05, 0.5)
        while time.monotonic() < end:
            pass
        time.sleep(generator.uniform(0.05, 0.5))


@contextlib.contextmanager
def hogs() -> Iterator[None]:
    """One for each core, or the scheduler would simply give the command a free one."""
    cores = len(os.sched_getaffinity(0))
    processes = [multiprocessing.Process(target=come_and_go, args=(seed,), daemon=True) for seed in range(cores)]
    for process in processes:
        process.start()
    try:
        yield
    finally:
        for process in processes:
            process.terminate()
            process.join()
