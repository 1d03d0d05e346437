"""The cost of recording: time as a multiple of two bare clock reads, memory, and start-up."""

import statistics
import sys
from pathlib import Path

from harness import BUILD, DATA, STINT, main, output, race, show

PROGRAMS = BUILD / "benchmarks" / "zones"
SILENT = {"STINT_OUTPUT": "none"}
READS = "x two clock reads"

CASES: list[tuple[str, str, float | None]] = [
    ("zone", "STINT_ZONE", 1.10),
    ("begin", "STINT_BEGIN and STINT_END", 1.10),
    ("nested", "3 nested", 1.20),
    ("siblings", "1,000 siblings in random order", 1.20),
    ("parents", "one site under 100 parents", 1.20),
    ("threads", "2 threads at once", 1.20),
    ("next", "STINT_NEXT", 0.65),
    ("hot", "STINT_HOT", 0.15),
    ("count", "STINT_COUNT", 0.08),
    ("value", "STINT_VALUE", None),
    ("tag", "STINT_TAG", 0.08),
    ("tagged_zone", "STINT_ZONE with a STINT_TAG", 1.18),
    ("tag_text", "stint_tag of 36 bytes", None),
    ("runtime", "stint_begin and stint_end", 1.6),
]


def ratios(command: list[str | Path], **env: str) -> dict[str, tuple[float, float]]:
    lines = (line.split() for line in output(command, {**SILENT, **env}).splitlines())
    return {name: (float(ratio), float(bare)) for name, ratio, bare in lines}


def cost() -> None:
    for linkage in ("shared", "static"):
        program = PROGRAMS / f"cost_{linkage}"
        measured = ratios([program, "hdr", "hdr_siblings", *(name for name, _, _ in CASES)])
        for name, title, target in CASES:
            ratio, bare = measured[name]
            show(f"{title}, {linkage}", ratio, READS, at_most=target, detail=f"{ratio * bare:.1f} ns")
        off = ratios([program, "zone", "begin", "hot", "count", "next", "tag"], STINT="off")
        show(f"the dearest macro under STINT=off, {linkage}", max(ratio for ratio, _ in off.values()), READS,
             at_most=0.08)
    if "hdr" not in measured:
        sys.exit("HdrHistogram_c is not installed: run `make bench`")
    show("peer: HdrHistogram_c and two reads", measured["hdr"][0], READS)
    show("peer: the same at 1,000 sites in random order", measured["hdr_siblings"][0], READS)
    show("two clock reads", measured["zone"][1], "ns")


def trace() -> None:
    run: list[str | Path] = ["sh", "-c", '"$@" 2>/dev/null', "sh", STINT, "run"]
    program: list[str | Path] = ["--", PROGRAMS / "cost_shared", "zone"]
    timeline = DATA / "timeline.json"
    plain = ratios([*run, *program])["zone"][0]
    traced = ratios([*run, "--trace", timeline, *program])["zone"][0]
    with timeline.open("rb") as file:
        file.seek(-64, 2)
        dropped = file.read().decode().rpartition(":")[2].strip("}\n")
    timeline.unlink()
    filtered = ratios([*run, "--trace", timeline, "--trace-over", "1ms", *program])["zone"][0]
    timeline.unlink()
    show("STINT_ZONE under stint run", plain, READS, at_most=1.10)
    show("added by --trace", traced - plain, READS, at_most=0.3, detail=f"{dropped} of 3 million events dropped")
    show("added by --trace with --trace-over", filtered - plain, READS, at_most=0.3)


def hot_sum() -> None:
    for shape, steps, target in (("steady", 40, 3), ("varied", 40, 3), ("periodic", 40, 3), ("steady", 2, None),
                                 ("varied", 8, None), ("tail", 20, None), ("rare", 2, None)):
        trials = [[float(word) for word in output([PROGRAMS / "hot", shape, str(steps)], SILENT).split()]
                  for _ in range(9)]
        misses = [abs(estimate / truth - 1) * 100 for truth, estimate, _ in trials]
        covered = sum(abs(estimate - truth) <= error for truth, estimate, error in trials)
        show(f"STINT_HOT's sum, {shape} calls of {trials[0][0] * 1000:.0f} ns", statistics.median(misses), "% off, median",
             at_most=target, detail=f"worst {max(misses):.1f}%; within its stated error in {covered} of {len(trials)}")


def memory() -> None:
    def used(calls: int, zones: int) -> int:
        return int(output([PROGRAMS / "calls_static", str(calls), str(zones)], SILENT))

    show("memory for a zone on a thread", (used(20_000 * 1001, 1001) - used(20_000, 1)) / 1e6, "KB", at_most=4)
    show("memory added from a million calls to a billion", (used(10**9, 1) - used(10**6, 1)) / 1e3, "KB", at_most=8.2,
         detail="counted in pages of 4 KiB")


def names() -> None:
    def least(count: int) -> list[float]:
        trials = [output([PROGRAMS / "names", str(count)], SILENT).split() for _ in range(5)]
        return [min(map(float, column)) for column in zip(*trials)]

    for title, few, many in zip(("a phase", "stint_read"), least(10), least(10_000)):
        show(f"{title} among 10,000 names", many / few, "x among 10", at_most=1.2, detail=f"{many / 1e3:.1f} µs")


def size() -> None:
    lines = (BUILD / "two-files" / "record-only" / "stint.c").read_text().count("\n")
    show("stint.c of the copy that only records", lines, "lines", at_most=7000)


def start_up() -> None:
    none, shared, static, run = race([[PROGRAMS / "calls_disabled"], [PROGRAMS / "calls_shared"],
                                      [PROGRAMS / "calls_static"], [STINT, "run", PROGRAMS / "calls_shared"]], 200)
    show("added to start-up and exit, with the table, shared", (shared - none) * 1e3, "ms", at_most=1)
    show("added to start-up and exit, with the table, static", (static - none) * 1e3, "ms", at_most=1)
    show("added by stint run", (run - shared) * 1e3, "ms", at_most=5)


main(cost, trace, hot_sum, memory, names, size, start_up)
