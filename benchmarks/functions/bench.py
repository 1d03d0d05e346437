"""The benchmark harness and `stint compare --run` on functions, beside Google Benchmark.

STINT_BENCH_TRIALS (10) scales every case: a planted change gets twice as many trials, or a fifth where it is slow,
and false alarms are counted in ten times as many.
"""

import csv
import functools
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import BUILD, DATA, STINT, main, output, show
from hog import hogs

OURS, GOOGLE, PLAIN, GCRYPT = (BUILD / "benchmarks" / "functions" / f"functions_{name}"
                               for name in ("ours", "google", "plain", "gcrypt"))
TRIALS = int(os.environ.get("STINT_BENCH_TRIALS", "10"))
FEW_TRIALS = max(1, TRIALS // 5)


class Answer(NamedTuple):
    ns: float
    seconds: float


class Trial(NamedTuple):
    verdicts: list[str]
    change: float
    seconds: float


def our_answer(program: Path, pattern: str, metric: str) -> Answer:
    start = time.perf_counter()
    table = subprocess.run([program, "--filter", pattern, "--format", "csv", "--unit", "ns", "--metric", metric],
                           check=True, capture_output=True, text=True).stdout
    return Answer(float(next(csv.DictReader(table.splitlines()))["median"]), time.perf_counter() - start)


def run_google(name: str, extra: int, path: Path, *options: str) -> list[float]:
    subprocess.run([GOOGLE, f"--benchmark_filter={name}", f"--benchmark_out={path}", *options], check=True,
                   env={**os.environ, "EXTRA": str(extra)}, capture_output=True)
    return [row["real_time"] for row in json.loads(path.read_text())["benchmarks"] if row["run_type"] == "iteration"]


def google_answer(name: str) -> Answer:
    start = time.perf_counter()
    return Answer(run_google(name, 0, DATA / "google.json")[0], time.perf_counter() - start)


@functools.cache
def builds() -> list[Path]:
    """Two files, as two builds would be: one file run twice would share its pages of code."""
    return [shutil.copy(OURS, DATA / name) for name in ("old", "new")]


def our_trial(name: str, extra: int, *options: str) -> Trial:
    """`extra` is in thousandths. Both sides' environments have the same length."""
    old, new = (f"env EXTRA={amount:03} '{program}' --filter {name}" for amount, program in zip((0, extra), builds()))
    start = time.perf_counter()
    done = subprocess.run([STINT, "compare", "--run", old, new, "--format", "csv", *options], check=False,
                          capture_output=True, text=True)
    rows = [row for row in csv.DictReader(done.stdout.splitlines()) if row["name"] == name and row["metric"] == "time"]
    return Trial([row["verdict"] for row in rows], float(rows[0]["change"]), time.perf_counter() - start)


def google_trial(name: str, extra: int) -> Trial:
    """Nine repetitions a side, judged by its own U test. The script's start-up is not counted."""
    start = time.perf_counter()
    paths = [DATA / "old.json", DATA / "new.json"]
    options = ("--benchmark_repetitions=9", "--benchmark_min_time=0.03")
    old, new = (statistics.median(run_google(name, amount, path, *options)) for amount, path in zip((0, extra), paths))
    seconds = time.perf_counter() - start
    report = output([sys.executable, "/usr/share/benchmark/compare.py", "--no-color", "benchmarks", *paths])
    [chance] = (float(line.split()[1]) for line in report.splitlines() if "_pvalue" in line)
    return Trial(["unclear" if chance >= 0.05 else "slower" if new > old else "faster"], new / old - 1, seconds)


def share(trials: list[Trial], holds: Callable[[Trial], bool]) -> float:
    return 100 * sum(map(holds, trials)) / len(trials)


def describe(trials: list[Trial], extra: int) -> str:
    return (f"{statistics.median(trial.seconds for trial in trials):.2f} s, "
            f"off by {statistics.median(abs(trial.change - extra / 1000) for trial in trials):.2%}")


def describe_google(name: str, extra: int) -> str:
    trials = [google_trial(name, extra) for _ in range(FEW_TRIALS)]
    found = sum(trial.verdicts == ["slower"] for trial in trials)
    return f"Google Benchmark: {found} of {len(trials)}, {describe(trials, extra)}"


def errors(answer: Callable[[], Answer], work: str, steps: int, trials: int) -> tuple[float, float]:
    """The median distance in percent from a plain loop run just before, and the median seconds."""
    pairs = [(steps * float(output([PLAIN, work])), answer()) for _ in range(trials)]
    return (100 * statistics.median(abs(found.ns / truth - 1) for truth, found in pairs),
            statistics.median(found.seconds for _, found in pairs))


def answer(machine: str) -> None:
    error, seconds = errors(lambda: our_answer(OURS, "tiny", "time"), "step", 2, TRIALS)
    their_error, their_seconds = errors(lambda: google_answer("tiny"), "step", 2, FEW_TRIALS)
    show(f"one benchmark's answer, {machine}", seconds, "s", at_most=0.25,
         detail=f"Google Benchmark: {their_seconds:.2f} s")
    show(f"a 2 ns body, {machine}", error, "% from a plain loop", at_most=5,
         detail=f"Google Benchmark: {their_error:.1f}%")


def slope(machine: str) -> None:
    error, seconds = errors(lambda: our_answer(OURS, "slope", "slope"), "step", 1, FEW_TRIALS + 3)
    show(f"a slope, {machine}", error, "% from a plain loop", at_most=2)
    show(f"a slope's answer, {machine}", seconds, "s", at_most=1)


def gcrypt(machine: str) -> None:
    for work, name in (("SHA256", "SHA256"), ("AES", "AES/mode:CTR")):
        error, _ = errors(lambda: our_answer(GCRYPT, f"^{name}/offset:0", "slope"), work, 1, FEW_TRIALS + 1)
        show(f"libgcrypt's {name}, {machine}", error, "% from a plain loop", at_most=5)


def slower(title: str, name: str, extra: int, seconds: float, target: float, count: int, *options: str) -> None:
    trials = [our_trial(name, extra, "--max-time", str(seconds), *options) for _ in range(count)]
    show(f"{title}: slower in {seconds:g} s",
         share(trials, lambda trial: trial.verdicts == ["slower"] and trial.seconds <= seconds), f"% of {count}",
         at_least=target, detail=f"{describe(trials, extra)}; {describe_google(name, extra)}")


def plus_two(machine: str) -> None:
    slower(f"function +2%, {machine}", "compute", 20, 0.5, 95, 2 * TRIALS)


def plus_little(machine: str) -> None:
    slower(f"function +0.3%, {machine}", "compute", 3, 1, 95, 2 * TRIALS, "--threshold", "0.1%")


def plus_chase(machine: str) -> None:
    slower(f"64 MB pointer chase +5%, {machine}", "chase", 50, 30, 90, FEW_TRIALS)


def unchanged(title: str, name: str, count: int, *options: str) -> list[Trial]:
    trials = [our_trial(name, 0, *options) for _ in range(count)]
    peer = "" if name == "suite" else "; " + describe_google(name, 0)
    show(f"{title}: false alarms", share(trials, lambda trial: "slower" in trial.verdicts), f"% of {count}", at_most=1,
         detail=describe(trials, 0) + peer)
    return trials


def show_same(title: str, trials: list[Trial]) -> None:
    show(f"{title}: same", share(trials, lambda trial: set(trial.verdicts) == {"same"}), f"% of {len(trials)}",
         at_least=90)


def same_function(machine: str) -> None:
    title = f"function unchanged, {machine}"
    show_same(title, unchanged(title, "compute", 10 * TRIALS))


def same_strictly(machine: str) -> None:
    title = f"function unchanged to 0.1%, {machine}"
    show_same(title, unchanged(title, "compute", 2 * TRIALS, "--threshold", "0.1%"))


def same_suite(machine: str) -> None:
    title = f"suite of 50 unchanged, {machine}"
    show_same(title, unchanged(title, "suite", 10 * TRIALS))


def same_chase(machine: str) -> None:
    """Its verdict may stay unclear until the time is up, so the time is short."""
    unchanged(f"64 MB pointer chase unchanged, {machine}", "chase", 10 * TRIALS, "--max-time", "3s")


def on_machine(case: Callable[[str], None], machine: str) -> Callable[[], None]:
    def run() -> None:
        if machine == "idle":
            case(machine)
        else:
            with hogs():
                case(machine)

    run.__name__ = f"{case.__name__}_{machine}"
    return run


if __name__ == "__main__":
    CASES = (answer, slope, gcrypt, plus_two, plus_little, plus_chase, same_function, same_strictly, same_suite,
             same_chase)
    main(*(on_machine(case, machine) for machine in ("idle", "busy") for case in CASES))
