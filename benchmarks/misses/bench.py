"""How often `stint compare --run` finds a slowdown of a little over 10%, for many kinds of slowdown.

A trial counts only if it exits with 1. Each kind has twice STINT_BENCH_TRIALS (10) trials.
"""

import collections
import contextlib
import functools
import json
import os
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import BUILD, DATA, STINT, main, show
from hog import hogs

TRIALS = 2 * int(os.environ.get("STINT_BENCH_TRIALS", "10"))


class Kind(NamedTuple):
    group: str
    name: str
    program: str
    arguments: str
    options: tuple[str, ...] = ()


class Trial(NamedTuple):
    status: int
    change: float
    seconds: float


KINDS = [
    *(Kind("benchmark", name, "functions", f"--filter ^{name}")
      for name in ("steady", "new_flush", "dearer_flush", "frequent_flush", "rarest_flush", "tail", "rare_sleep",
                   "cache_misses", "system_calls", "page_faults", "one_thread", "lock_waits", "slope")),
    *(Kind("command", name, "program", name)
      for name in ("steady", "sleeping", "system_calls", "page_faults", "one_thread", "lock_waits")),
    Kind("command", "rare_run", "program", "rare_run", ("-m", "30")),
    *(Kind("zones", name, "program", name) for name in ("small_zone", "zone_tail", "more_calls", "new_zone")),
]


@functools.cache
def build(program: str, side: str) -> Path:
    """A file for each side, as two builds would be."""
    return Path(shutil.copy(BUILD / "benchmarks" / "misses" / f"misses_{program}", DATA / f"{program}-{side}"))


def command(kind: Kind, side: str) -> str:
    """The count of runs starts anywhere, so that a rare run may come early or late."""
    runs = DATA / f"runs-{side}"
    runs.write_text("x" * random.randrange(10))
    return f"env SIDE={side} RUNS='{runs}' '{build(kind.program, side)}' {kind.arguments}"


def trial(kind: Kind) -> Trial:
    old, new = command(kind, "old"), command(kind, "new")
    start = time.perf_counter()
    done = subprocess.run([STINT, "compare", "--run", old, new, "--format", "json", *kind.options], check=False,
                          capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        raise RuntimeError(done.stderr)
    changes = [row["change"] for row in json.loads(done.stdout)["rows"]
               if row["metric"] in ("time", "slope") and row.get("change") is not None]
    return Trial(done.returncode, max(changes), time.perf_counter() - start)


def case(kind: Kind, machine: str) -> Callable[[], None]:
    def run() -> None:
        with hogs() if machine == "busy" else contextlib.nullcontext():
            trials = [trial(kind) for _ in range(TRIALS)]
        statuses = collections.Counter(one.status for one in trials)
        others = "".join(f"; {count} with status {status}" for status, count in statuses.items() if status != 1)
        show(f"{kind.group}, {kind.name.replace('_', ' ')}, {machine}: found", 100 * statuses[1] / TRIALS,
             f"% of {TRIALS}", at_least=95,
             detail=f"{statistics.median(one.change for one in trials):+.0%} "
             f"in {statistics.median(one.seconds for one in trials):.2f} s{others}")

    run.__name__ = f"{kind.group}_{kind.name}_{machine}"
    return run


if __name__ == "__main__":
    main(*(case(kind, machine) for machine in ("idle", "busy") for kind in KINDS))
