"""`stint run --sample` beside perf and gperftools: whether it is right, what it costs, and what a comparison finds.

STINT_BENCH_TRIALS (10) scales the numbers of runs.
"""

import functools
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness import STINT, Command, main, output, printed_medians, seconds, show
from profilers import (CLOCKS, EVENTS, FOLDER, GPERFTOOLS_DATA, PERF, PERF_DATA, PROFILE, PROGRAMS, TIMERS, gperftools,
                       gperftools_stacks, gperftools_whole_share, perf, perf_whole_share, profile_rows, run, sample,
                       stint)

TRIALS = int(os.environ.get("STINT_BENCH_TRIALS", "10"))

SQL = """create table t(a, b);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 500000)
insert into t select i * 7919 % 100003, printf('%x', i * 2654435761) from n;
create index by_b on t(b);
select count(*), max(length(c)) from (select group_concat(b) c from t group by a);"""
PYTHON = """import json, re
for _ in range(12):
    text = json.dumps([{"name": f"item {i}", "size": i * 7919 % 1009} for i in range(40000)])
    rows = sorted(json.loads(text), key=lambda row: row["size"])
    words = {word.upper() for word in re.findall(r"\\w+", text)}"""


@functools.cache
def real_programs() -> dict[str, Command]:
    """Each has one thread, and takes a second or two. All but the last are stripped, as Debian ships them."""
    source = FOLDER / "containers.ii"
    output(["g++", "-E", Path(__file__).with_name("containers.cpp"), "-o", source])
    compiler = output(["g++", "-print-prog-name=cc1plus"]).strip()
    return {"sqlite3": ["/usr/bin/sqlite3", ":memory:", SQL], "python3": ["/usr/bin/python3", "-c", PYTHON],
            "xz": ["/usr/bin/xz", "-9", "-T1", "--keep", "--force", source],
            "cc1plus": [compiler, "-quiet", "-fpreprocessed", "-fsyntax-only", source, "-o", os.devnull],
            "C++ with -g": [PROGRAMS / "containers"]}


def outermost_shares() -> dict[str, float]:
    sums = {row["name"]: float(row["sum"]) for row in profile_rows("--metric", "on_cpu", "--depth", "1")}
    return {name: own / sum(sums.values()) for name, own in sums.items()}


def whole_stacks() -> None:
    for name in "sqlite3", "python3", "xz", "cc1plus":
        command = real_programs()[name]
        # One run has too few samples to show a loss of one in a thousand.
        shares = []
        for _ in range(max(1, TRIALS // 2)):
            sample(command, TIMERS)
            shares.append(outermost_shares())
        incomplete, escaped = (statistics.mean(one.get(row, 0) for one in shares)
                               for row in ("(incomplete stack)", "(not sampled)"))
        run(perf(command))
        run(gperftools(command))
        show(f"whole stacks, {name}, perf events denied", 100 * (1 - incomplete / (1 - escaped)), "% of sampled time",
             at_least=99.9, detail=f"{1 - incomplete - escaped:.2%} of all, with {escaped:.2%} not sampled; "
             f"perf, where allowed, {perf_whole_share():.1%}; gperftools {gperftools_whole_share(Path(command[0])):.1%}")


def planted_run(work: str, clock: str) -> tuple[float, float]:
    """How far the planted share is from the truth, and its stated error."""
    truth = float(sample([PROGRAMS / "planted", work], clock))
    rows = profile_rows("--metric", "on_cpu", "--flat")
    total = sum(float(row["self"]) for row in rows)
    for row in rows:
        if row["name"] == "planted":
            return float(row["sum"]) / total - truth, float(row["error"]) / total
    return -truth, 0


def planted_shares() -> None:
    works = {"random": "random work", "kernel": "work in the kernel", "1ms": "a 1 ms cycle", "4ms": "a 4 ms cycle"}
    for clock in CLOCKS:
        for work, title in works.items():
            runs = [planted_run(work, clock) for _ in range(10 * TRIALS)]
            misses, errors = zip(*runs)
            is_promised = clock == EVENTS or not work.endswith("ms")
            show(f"share within its error, {title}, {clock}",
                 100 * statistics.mean(abs(miss) <= error for miss, error in runs), f"% of {len(runs)}",
                 at_least=90 if is_promised else None,
                 detail=f"off by {100 * statistics.mean(misses):+.1f} points on average, "
                 f"with sd {100 * statistics.stdev(misses):.1f}; stated ±{100 * statistics.mean(errors):.1f}")


def thread_lives() -> None:
    for clock in CLOCKS:
        gaps: dict[str, list[float]] = {}
        for _ in range(max(1, TRIALS // 2)):
            lives = [line.split() for line in sample([PROGRAMS / "lives"], clock).splitlines()]
            rows = profile_rows("--metric", "on_cpu", "--metric", "off_cpu", "--by", "thread", "--depth", "1")
            for thread, life in lives:
                total = sum(float(row["sum"]) for row in rows if row["thread"] == thread)
                gaps.setdefault(thread, []).append(total / float(life) - 1)
        medians = {thread: statistics.median(own) for thread, own in gaps.items()}
        worst = max(medians, key=lambda thread: abs(medians[thread]))
        show(f"on_cpu + off_cpu against a thread's life, {clock}", 100 * abs(medians[worst]), "% off", at_most=2,
             detail=f"the worst of {len(medians)} threads is `{worst}`, at {medians[worst]:+.2%}; "
             f"in a single run at most {max(abs(gap) for own in gaps.values() for gap in own):.2%}")


def own_times(commands: Mapping[str, Command], rounds: int) -> dict[str, list[float]]:
    """The seconds that each command prints. They take turns in a random order, since one may disturb the next."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name in random.sample(list(commands), len(commands)):
            times[name].append(float(run(commands[name]).stdout))
    return times


def change(new: Sequence[float], old: Sequence[float]) -> tuple[float, str]:
    """The median change of the pairs in percent, and that with its 95% interval by the sign test."""
    changes = sorted(100 * (one / other - 1) for one, other in zip(new, old))
    outside = max(0, math.floor((len(changes) - 1.96 * math.sqrt(len(changes)) - 1) / 2))
    median = statistics.median(changes)
    return median, f"{median:+.2f}% ({changes[outside]:+.2f} to {changes[-1 - outside]:+.2f})"


def slowdown() -> None:
    work: Command = [PROGRAMS / "work", "compute"]
    for rate, target in (250, 1), (1000, 3):
        times = own_times({"none": work, EVENTS: stint(work, rate=rate), TIMERS: stint(work, rate=rate, clock=TIMERS),
                           "perf": perf(work, rate), "gperftools": gperftools(work, rate)}, 4 * TRIALS)
        for clock in CLOCKS:
            cost, interval = change(times[clock], times["none"])
            show(f"slowdown at {rate} Hz, {clock}", cost, "%", at_most=target, detail=interval)
        # gperftools has only timers, which come no more often than the kernel's tick.
        reached = sum(count for count, _ in gperftools_stacks()[0]) / times["gperftools"][-1]
        for peer, clock, remark in ("perf", EVENTS, ""), ("gperftools", TIMERS, f" at {reached:.0f} Hz"):
            cost, interval = change(times[clock], times[peer])
            show(f"slowdown at {rate} Hz, {clock}, beyond {peer}", cost, "%", at_most=0,
                 detail=f"{interval}; {peer} costs {change(times[peer], times['none'])[1]}{remark}")


def starts() -> None:
    for kind, title in ("thread", "starting and joining a thread"), ("process", "fork, exec and wait"):
        work: Command = [PROGRAMS / "work", kind]
        times = own_times({"none": work, EVENTS: stint(work), TIMERS: stint(work, clock=TIMERS), "perf": perf(work),
                           "gperftools": gperftools(work)}, TRIALS)
        added = {name: 1e6 * statistics.median(one - bare for one, bare in zip(own, times["none"]))
                 for name, own in times.items()}
        show(f"added to {title}", added[EVENTS], "µs",
             detail=f"to {1e6 * statistics.median(times['none']):.0f} µs; with timers {added[TIMERS]:.0f}, "
             f"perf {added['perf']:.0f}, gperftools {added['gperftools']:.0f}")


def unwinding() -> None:
    [[ours, libgcc, frames]] = printed_medians([[PROGRAMS / "unwinding"]], 9)
    show("unwinding", ours, "ns a frame", at_most=6, detail=f"{frames:.0f} frames; libgcc takes {libgcc:.0f} ns")


def added_time() -> None:
    inside = FOLDER / "seconds"
    for name in "sqlite3", "python3", "cc1plus", "C++ with -g":
        command: Command = [PROGRAMS / "timed", inside, *real_programs()[name]]
        rounds = [(seconds(stint(command)) - float(inside.read_text()), seconds(perf(command)) - float(inside.read_text()),
                   seconds([*PERF, "report", "-i", PERF_DATA, "--stdio"])) for _ in range(max(1, TRIALS // 3))]
        ours, record, report = (statistics.median(column) for column in zip(*rounds))
        show(f"time added before and after {name}", ours / (record + report), "x perf", at_most=0.2,
             detail=f"{1e3 * ours:.0f} ms; perf record adds {1e3 * record:.0f} ms, and report {1e3 * report:.0f} ms")


def profile_size() -> None:
    compressed = FOLDER / "profile.json.zst"
    for name, command in real_programs().items():
        for profiler in stint(command, "-o", PROFILE, "-o", compressed), perf(command), gperftools(command):
            run(profiler)
        plain, small, peer, other = (file.stat().st_size / 1e3 for file in (PROFILE, compressed, PERF_DATA, GPERFTOOLS_DATA))
        show(f"saved profile of {name}, as .json.zst", small / peer, "x perf.data", at_most=0.02,
             detail=f"{small:.0f} kB, and {plain:.0f} kB ({plain / peer:.3f}) as .json; perf {peer:.0f} kB; "
             f"gperftools {other:.0f} kB, with no names")


def compare(percent: int, *options: str) -> tuple[set[str], int, float]:
    """The rows that are `slower`, the exit status and the seconds. Each side has a file, as two builds would."""
    old, new = (shutil.copy(PROGRAMS / "stages", FOLDER / side) for side in ("old", "new"))
    start = time.perf_counter()
    done = subprocess.run([STINT, "compare", "--run", "--sample", f"'{old}' 100", f"'{new}' {percent}", "--format", "json",
                           *options], check=False, capture_output=True, text=True)
    elapsed = time.perf_counter() - start
    verdicts = [(row["name"], row["verdict"]) for row in json.loads(done.stdout)["rows"]] if done.stdout else []
    if done.returncode not in (0, 1, 3) or "transform" not in dict(verdicts):
        raise RuntimeError(f"no verdict on the function:\n{done.stderr}")
    return {name for name, verdict in verdicts if verdict == "slower"}, done.returncode, elapsed


def slower_function() -> None:
    trials = [compare(110) for _ in range(TRIALS)]
    named = sum("transform" in slower and status == 1 and elapsed <= 60 for slower, status, elapsed in trials)
    blamed = sum(bool(slower - {"transform", "(command)"}) for slower, _, _ in trials)
    times = [elapsed for _, _, elapsed in trials]
    show("30% of the time gets 10% slower: named within 60 s", 100 * named / TRIALS, f"% of {TRIALS}", at_least=90,
         detail=f"in {statistics.median(times):.1f} s, and at most {max(times):.1f} s; {blamed} named another function")


def false_alarms() -> None:
    trials = [compare(100, "--max-time", "1s") for _ in range(10 * TRIALS)]
    alarms = sum(bool(slower) or status == 1 for slower, status, _ in trials)
    show("identical programs: false alarms", 100 * alarms / len(trials), f"% of {len(trials)}", at_most=1,
         detail=f"{sum(status == 3 for _, status, _ in trials)} with status 3; "
         f"{statistics.median(elapsed for _, _, elapsed in trials):.1f} s each")


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    try:
        main(whole_stacks, planted_shares, thread_lives, slowdown, starts, unwinding, added_time, profile_size,
             slower_function, false_alarms)
    finally:
        shutil.rmtree(FOLDER)
