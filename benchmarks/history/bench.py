"""`stint history` on 200 commits with planted steps, and on 200 with none. The command takes 3 ms.

STINT_BENCH_TRIALS is the number of trials of each kind (10). The targets speak of 20.
"""

import csv
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, DATA, STINT, main, output, show

SPIN = BUILD / "benchmarks" / "commands" / "spin"
TRIALS = int(os.environ.get("STINT_BENCH_TRIALS", "10"))
COMMITS = 200
SECONDS = 0.003


@dataclass
class Trial:
    changes: dict[tuple[int, int], float]  # by the numbers of the two commits
    builds: int
    seconds: float


def loop_counts(steps: list[int]) -> list[int]:
    """For each commit, so that each step adds 5% to the whole command, start-up included."""
    count = 3_000_000
    table = output([STINT, "sweep", "-r", "30", "--format", "csv", "--metric", "time", "--stats", "p25",
                    "--param", f"count=0,{count}", f"'{SPIN}' {{count}}"])
    empty, full = (float(row["p25"]) for row in csv.DictReader(table.splitlines()))
    return [round(count * (SECONDS * 1.05 ** sum(step <= commit for step in steps) - empty) / (full - empty))
            for commit in range(COMMITS + 1)]


def plant(folder: Path, steps: list[int]) -> None:
    """Each commit's source is a script whose interpreter is the loop, so a build is a copy."""
    stream = ""
    for commit, count in enumerate(loop_counts(steps)):
        source = f"#!{SPIN} {count}\n# version {commit}\n"
        stream += f"commit refs/heads/main\ncommitter bench <bench> 0 +0000\ndata <<END\nCommit {commit}\nEND\n"
        stream += f"M 755 inline source\ndata {len(source.encode())}\n{source}\n"
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=stream, text=True, check=True)


def trial(steps: list[int]) -> Trial:
    with tempfile.TemporaryDirectory(dir=DATA) as name:
        folder = Path(name).resolve()
        plant(folder / "repository", steps)
        start = time.perf_counter()
        done = subprocess.run([STINT, "history", f"HEAD~{COMMITS}..HEAD", "--build", "cp source program", "./program",
                               "--cache", folder / "cache", "--format", "json"],
                              cwd=folder / "repository", check=True, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        history = json.loads(done.stdout)
        number = {commit["commit"]: index for index, commit in enumerate(history["commits"])}
        return Trial({(number[change["since"]], number[change["commit"]]): change["row"]["change"]
                      for change in history["changes"]}, len(list(folder.glob("cache/*/*.built"))), seconds)


def three_steps() -> None:
    planted = [random.Random(seed).sample(range(1, COMMITS + 1), 3) for seed in range(TRIALS)]
    trials = [trial(steps) for steps in planted]
    exact = sum(set(each.changes) == {(step - 1, step) for step in steps} for each, steps in zip(trials, planted))
    sizes = [size for each in trials for size in each.changes.values()]
    show("200 commits, 3 steps of 5%: all three and no other", 100 * exact / TRIALS, f"% of {TRIALS}", at_least=95,
         detail=f"median {statistics.median(each.seconds for each in trials):.1f} s, "
         f"median step {statistics.median(sizes or [0]):+.1%}")
    show("200 commits, 3 steps of 5%: most builds", max(each.builds for each in trials), "builds", at_most=50)


def no_change() -> None:
    trials = [trial([]) for _ in range(TRIALS)]
    show("200 commits, no change: a false step", 100 * sum(bool(each.changes) for each in trials) / TRIALS,
         f"% of {TRIALS}", at_most=5, detail=f"median {statistics.median(each.seconds for each in trials):.1f} s, "
         f"at most {max(each.builds for each in trials)} builds")


main(three_steps, no_change)
