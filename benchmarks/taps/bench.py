"""What --functions adds to a call, beside uftrace, and what --opencl adds to a launch, beside profiling by hand;
the modules' sizes; and the merging of a large job's profiles.
"""

import json
import shutil

from harness import BUILD, DATA, STINT, Command, main, output, peak_megabytes, printed_medians, race, show, under_stint

PROGRAMS = BUILD / "benchmarks" / "taps"
SHAPES = {"one": "one function", "nested": "3 nested", "many": "1,000 functions"}


def functions() -> None:
    folder = DATA / "uftrace"
    for shape, title in SHAPES.items():
        calls: Command = [PROGRAMS / "calls", shape, "40"]
        [bare], [ours], [hot], [peer] = printed_medians([calls, under_stint("--functions", calls),
                                                         under_stint("--functions=hot", calls),
                                                         ["uftrace", "record", "-d", folder, *calls]], 5)
        for option, cost, target in ("--functions", ours, 1 / 3), ("--functions=hot", hot, None):
            show(f"{option}, {title}", (cost - bare) / (peer - bare), "x uftrace", at_most=target and round(target, 3),
                 detail=f"adds {cost - bare:.1f} ns to a call of {bare:.1f} ns; uftrace adds {peer - bare:.1f} ns")
    for path in folder, folder.with_suffix(".old"):
        shutil.rmtree(path, ignore_errors=True)


def opencl() -> None:
    enqueue = PROGRAMS / "enqueue"
    plain, by_hand, ours = printed_medians([[enqueue, "plain"], [enqueue, "profiled"],
                                            under_stint("--opencl", [enqueue, "plain"])], 5)
    for index, title in enumerate(("in the enqueue call", "in all, with reading the event")):
        show(f"--opencl beyond profiling, {title}", (ours[index] - by_hand[index]) / 1e3, "µs", at_most=2,
             detail=f"a launch takes {plain[index] / 1e3:.2f} µs, and {by_hand[index] / 1e3:.2f} µs profiled by hand")


def sizes() -> None:
    prefix = DATA / "prefix"
    output(["cmake", "--install", BUILD, "--prefix", prefix])
    for name in "functions.so", "opencl.so":
        show(f"{name}, as installed", next(prefix.rglob(name)).stat().st_size, "bytes", at_most=100_000)
    shutil.rmtree(prefix)


def ranks() -> None:
    folder = DATA / "ranks"
    folder.mkdir(exist_ok=True)
    template = json.dumps({
        "format": "stint", "version": 1, "metrics": [{"name": "time", "unit": "ns", "better": "lower", "main": True}],
        "paths": [{"name": f"zone_{index}"} for index in range(100)],
        "runs": [{"id": "RANK", "source": "zones", "job": "1"}],
        "series": [{"path": index, "labels": {"run": "RANK", "rank": "RANK", "thread": "main"}, "metric": "time",
                    "unit": "ns", "count": 1, "sum": "TIME", "squares": "SQUARE", "min": "TIME", "max": "TIME",
                    "values": ["TIME"], "estimated": False} for index in range(100)]})
    files = [folder / f"{rank}.json" for rank in range(10_000)]
    for rank, file in enumerate(files):
        time = 10**6 + rank * 7919 % 10_007
        file.write_text(template.replace("RANK", str(rank)).replace('"TIME"', str(time)).replace('"SQUARE"', str(time**2)))
    command: Command = [STINT, "report", *files, "--across", "rank"]
    show("report --across rank: 10,000 ranks of 100 series", race([command], 3)[0], "s", at_most=10,
         detail=f"{peak_megabytes(command):.0f} MB at the peak")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(functions, opencl, sizes, ranks)
