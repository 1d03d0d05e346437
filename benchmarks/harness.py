"""What the benchmarks share: timing of commands, and one line for each target.

Each folder's bench.py passes its cases to `main`. Arguments pick cases by a part of their name.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("STINT_BUILD", ROOT / "build"))
STINT = BUILD / "bin" / "stint"
PEERS = BUILD / "peers" / "bin"
DATA = Path(os.environ.get("STINT_BENCH_DATA", BUILD / "bench-data"))

Command = Sequence[str | Path]

missed: list[str] = []


def output(command: Command, env: Mapping[str, str] | None = None) -> str:
    """What the command prints; it must succeed."""
    return subprocess.run(command, env={**os.environ, **(env or {})}, check=True, stdout=subprocess.PIPE,
                          text=True).stdout


def seconds(command: Command, env: Mapping[str, str] | None = None) -> float:
    """The wall time of one run, whose output is thrown away."""
    environment = {**os.environ, **(env or {})}
    start = time.perf_counter()
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def race(commands: Sequence[Command], rounds: int, env: Mapping[str, str] | None = None) -> list[float]:
    """The median seconds of each command. They take turns, so that drift falls on all alike."""
    times = [[seconds(command, env) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


def printed_medians(commands: Sequence[Command], rounds: int) -> list[list[float]]:
    """For each command, the median of each figure that it prints. They take turns."""
    runs = [[[float(word) for word in output(command).split()] for command in commands] for _ in range(rounds)]
    return [[statistics.median(figure) for figure in zip(*own)] for own in zip(*runs)]


def under_stint(option: str, command: Command) -> Command:
    """`stint run`, without the table that would get between the figures."""
    return ["sh", "-c", 'exec "$@" 2>/dev/null', "sh", STINT, "run", option, "--", *command]


def peak_megabytes(command: Command) -> float:
    """Through GNU time, because a child inherits the peak of the process that spawns it."""
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], check=True, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def show(case: str, value: float, unit: str, *, at_most: float | None = None, at_least: float | None = None,
         detail: str = "") -> None:
    """Prints a figure, and whether it meets its target if it has one."""
    target = f"<= {at_most:g}" if at_most is not None else f">= {at_least:g}" if at_least is not None else ""
    met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    if not met:
        missed.append(case)
    verdict = "" if not target else "met" if met else "MISSED"
    figure = f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    print(f"{case:<56} {figure:>7} {unit:<20} {target:<9} {verdict:<6} {detail}".rstrip(), flush=True)


def main(*cases: Callable[[], None]) -> None:
    """Runs the chosen cases, and exits with 1 if a target was missed."""
    DATA.mkdir(parents=True, exist_ok=True)
    chosen = [case for case in cases if len(sys.argv) == 1 or any(word in case.__name__ for word in sys.argv[1:])]
    if not chosen:
        sys.exit(f"no such case; there are {', '.join(case.__name__ for case in cases)}")
    for case in chosen:
        case()
    sys.exit(1 if missed else 0)
