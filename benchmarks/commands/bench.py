"""`stint compare --run` on a 10 ms command, and the cost of `stint sweep`, beside hyperfine.

STINT_BENCH_TRIALS is the number of trials with a planted change (10). Five times as many have none.
"""

import json
import math
import os
import statistics
import subprocess
import time

from harness import BUILD, DATA, STINT, main, output, race, show
from hog import hogs

SPIN = BUILD / "benchmarks" / "commands" / "spin"
TRIALS = int(os.environ.get("STINT_BENCH_TRIALS", "10"))
PEER_TRIALS = max(1, TRIALS // 2)


def commands(change: float) -> tuple[str, str]:
    """A command of 10 ms, and one that takes so much longer, start-up included."""
    steps = 10_000_000
    table = output([STINT, "sweep", "-r", "30", "--format", "csv", "--metric", "time", "--stats", "p25",
                    "--param", f"steps=0,{steps}", f"'{SPIN}' {{steps}}"])
    empty, full = (float(line.split(",")[-1]) for line in table.splitlines()[1:])
    old, new = (round(steps * (wanted - empty) / (full - empty)) for wanted in (0.01, 0.01 * (1 + change)))
    return f"'{SPIN}' {old}", f"'{SPIN}' {new}"


def our_trial(old: str, new: str) -> tuple[str, float, float]:
    """The verdict, the change and the seconds. The limit only cuts short a trial that has missed its 5 s."""
    start = time.perf_counter()
    done = subprocess.run([STINT, "compare", "--run", old, new, "--format", "json", "--max-time", "4.8s"], check=False,
                          capture_output=True, text=True)
    row = json.loads(done.stdout)["rows"][0]
    return row["verdict"], row["change"], time.perf_counter() - start


def peer_trial(old: str, new: str) -> tuple[bool, float]:
    """Whether Welch's test on hyperfine's times finds the new side over 1% slower, and the change."""
    path = DATA / "hyperfine.json"
    subprocess.run(["hyperfine", "-N", "-w", "1", "-r", "50", "--export-json", path, old, new], check=True,
                   capture_output=True)
    before, after = json.loads(path.read_text())["results"]
    error = math.hypot(before["stddev"], after["stddev"]) / math.sqrt(50)
    return after["mean"] - 1.01 * before["mean"] > 2 * error, after["mean"] / before["mean"] - 1


def slower(machine: str, old: str, new: str) -> None:
    ours = [our_trial(old, new) for _ in range(TRIALS)]
    theirs = [peer_trial(old, new) for _ in range(PEER_TRIALS)]
    found = sum(verdict == "slower" and took <= 5 for verdict, _, took in ours)
    show(f"10 ms command +3%, {machine}: slower within 5 s", 100 * found / TRIALS, f"% of {TRIALS}", at_least=90,
         detail=f"median {statistics.median(took for _, _, took in ours):.2f} s, "
         f"off by {statistics.median(abs(change - 0.03) for _, change, _ in ours):.2%}; hyperfine, 50 runs each: "
         f"{sum(alarm for alarm, _ in theirs)} of {PEER_TRIALS}, "
         f"off by {statistics.median(abs(change - 0.03) for _, change in theirs):.2%}")


def same(machine: str, old: str, new: str) -> None:
    ours = [our_trial(old, new) for _ in range(5 * TRIALS)]
    verdicts = [verdict for verdict, _, _ in ours]
    alarms = sum(peer_trial(old, new)[0] for _ in range(PEER_TRIALS))
    show(f"10 ms command unchanged, {machine}: false alarms", 100 * verdicts.count("slower") / len(ours),
         f"% of {len(ours)}", at_most=1, detail=f"hyperfine: {alarms} of {PEER_TRIALS}")
    show(f"10 ms command unchanged, {machine}: same", 100 * verdicts.count("same") / len(ours), f"% of {len(ours)}",
         at_least=90, detail=f"median {statistics.median(took for _, _, took in ours):.2f} s")


def slower_idle() -> None:
    slower("idle", *commands(0.03))


def slower_busy() -> None:
    pair = commands(0.03)
    with hogs():
        slower("busy", *pair)


def same_idle() -> None:
    same("idle", *commands(0))


def same_busy() -> None:
    pair = commands(0)
    with hogs():
        same("busy", *pair)


def cost(machine: str, rounds: int) -> None:
    runs = 200
    ours, theirs = race([[STINT, "sweep", "-r", str(runs), "true"], ["hyperfine", "-N", "-r", str(runs), "true"]], rounds)
    show(f"sweep, each run of `true`, {machine}", ours / theirs, "x hyperfine -N", at_most=1,
         detail=f"{ours / runs * 1e6:.0f} us against {theirs / runs * 1e6:.0f} us")


def cost_idle() -> None:
    cost("idle", 11)


def cost_busy() -> None:
    with hogs():
        cost("busy", 21)


if __name__ == "__main__":
    main(cost_idle, cost_busy, slower_idle, slower_busy, same_idle, same_busy)
