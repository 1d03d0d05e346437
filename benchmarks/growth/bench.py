"""Ten times the input should cost about ten times as much, for every command, view and export.

The cost is CPU time, which a busy disk or a sleeping program does not disturb.
"""

import math
import resource
import shlex
import shutil
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import shapes
from harness import BUILD, DATA, STINT, main, output, peak_megabytes, show

TARGET = 15
FOLDER = DATA / "growth"
SCRATCH = FOLDER / "scratch"
ZONES = BUILD / "benchmarks" / "growth" / "zones"

Arguments = list[str | Path]

SHAPES: list[tuple[shapes.Shape, int]] = [
    (shapes.wide, 3000), (shapes.long_names, 6000), (shapes.deep, 100), (shapes.threads, 4096),
    (shapes.label_values, 3000), (shapes.label_keys, 25), (shapes.sparse, 3000), (shapes.runs, 3000),
    (shapes.metrics, 2000), (shapes.distinct, 100)]
VIEWS = ["--format table", "--all",
         "--flat --sort p99", "--by thread,run --total", "--across thread", "--across run", "--histogram",
         "--top 1000 --sort name", "--speedup n", "--filter '[0-4]$'", "--column 'a=zone 0:median' --total",
         "--model n"]
EXPORTS = [f"--format {name}"
           for name in "markdown latex csv json json.zst gbench html folded speedscope pprof hyperfine".split()]
PLOTS = [f"--format svg --plot {name}" for name in ["flame", "histogram", "threads --across n", "scaling", "phases"]]
PLOTS += ["--format pdf"]


def cost(arguments: Arguments) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of a stint command, which finds SCRATCH empty."""
    shutil.rmtree(SCRATCH, ignore_errors=True)
    SCRATCH.mkdir()
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = peak_megabytes([STINT, *arguments])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, megabytes


def grow(case: str, size: int, command: Callable[[int], Arguments], options: str = "") -> None:
    """Noise only adds time, so after a miss both sizes run again, and the least time of each counts."""
    small = large = math.inf
    for _ in range(3):
        small = min(small, cost(command(size) + [*shlex.split(options)])[0])
        seconds, megabytes = cost(command(10 * size) + [*shlex.split(options)])
        large = min(large, seconds)
        if large <= TARGET * small:
            break
    show(f"{case} {options}", large / small, "x for 10x the size", at_most=TARGET,
         detail=f"{large:.3f} s and {megabytes:.0f} MB at {10 * size:,}")


def profile(shape: shapes.Shape, size: int, name: str = "a") -> Path:
    return shapes.write_profile(FOLDER / f"{shape.__name__}-{size}-{name}.json", shape, size)


def report_on(shape: shapes.Shape, size: int) -> Arguments:
    return ["report", profile(shape, size)]


def report(choices: Iterable[str]) -> None:
    for shape, size in SHAPES:
        for options in choices:
            grow(f"report, {shape.__name__}:", size, partial(report_on, shape), options)


def views() -> None:
    report(VIEWS)


def exports() -> None:
    report(EXPORTS)


def plots() -> None:
    report(PLOTS)


def states_and_slopes() -> None:
    """These plots refuse the other shapes."""
    for plot, shape, size in [("states", shapes.omp_threads, 6000), ("states", shapes.omp_depth, 100),
                              ("slope", shapes.slopes, 6000), ("slope", shapes.slope_points, 6000)]:
        grow(f"report, {shape.__name__}:", size, partial(report_on, shape), f"--format svg --plot {plot}")


def sides(shape: shapes.Shape, size: int) -> Arguments:
    return ["compare", "--threshold", "1000%", *(profile(shape, size, name) for name in "abc"), "--vs",
            *(profile(shape, size, name) for name in "def")]


def compare() -> None:
    for shape, size in SHAPES:
        grow(f"compare, {shape.__name__}:", size, partial(sides, shape))
    for options in ["--format html", "--format svg --plot flame", "--format svg --plot change", "--format csv --total",
                    "--format json"]:
        for shape, size in SHAPES[0], SHAPES[2]:
            grow(f"compare, {shape.__name__}:", size, partial(sides, shape), options)
    grow("compare --run, zones:", 2000, lambda size: ["compare", "--threshold", "100000%", "--run", "-r", "4",
                                                      *[f"{shlex.quote(str(ZONES))} names {size}"] * 2])


def recording(shape: str, options: Arguments, size: int) -> Arguments:
    return ["run", *options, "--", ZONES, shape, str(size)]


def run() -> None:
    modes: dict[str, Arguments] = {"": [], "-o": ["-o", SCRATCH / "p.json"], "--trace": ["--trace", SCRATCH / "t.json"],
                                   "--every": ["--every", "100ms", "-o", SCRATCH / "p.json"],
                                   "--slowest": ["--slowest", "5"],
                                   "timeline": ["--trace", SCRATCH / "t.json", "-o", SCRATCH / "p.html"]}
    for shape, size in [("names", 5000), ("long-names", 300), ("deep", 1), ("calls", 100_000), ("counters", 3000),
                        ("counted-zones", 1000), ("marks", 1000), ("spans", 100_000), ("threads", 26),
                        ("threads", 256), ("processes", 50), ("server", 100)]:
        for mode, options in modes.items():
            grow(f"run, {shape}: {mode}", size, partial(recording, shape, options))


def heap_profile(size: int, name: str = "a") -> Path:
    file = FOLDER / f"stacks-{size}-{name}.json"
    if not file.exists():
        output([STINT, "run", "--heap", "--top", "1", "-o", file, "--", ZONES, "stacks", str(size)])
    return file


def stacks() -> None:
    size = 500
    for tap, count in ("--heap", size), ("--sample", 400 * size):
        grow(f"run, stacks: {tap}", count, partial(recording, "stacks", [tap, "-o", SCRATCH / "p.json"]))
    formats = "table csv json json.zst html svg pdf latex folded speedscope pprof".split()
    for options in ["--flat", "--callers step_15_0", *(f"--format {name}" for name in formats)]:
        grow("report, stacks:", size, lambda count: ["report", heap_profile(count)], options)
    grow("compare, stacks:", size, lambda count: ["compare", "--fail-above", "1000%", heap_profile(count),
                                                  heap_profile(count, "b")])


def sweep() -> None:
    grow("sweep, cells:", 200, lambda size: ["sweep", "-r", "1", "--param", f"n=1..{size}", "true {n}"])
    grow("sweep, cells with set-ups:", 100,
         lambda size: ["sweep", "-r", "1", "--param", f"n=1..{size}", "--setup", "true {n}", "true {n}"])
    grow("sweep, runs:", 200, lambda size: ["sweep", "-r", str(size), "true"])
    grow("sweep, zones:", 2000, lambda size: ["sweep", "-r", "3", f"{shlex.quote(str(ZONES))} names {size}"])


def log(name: str, line: Callable[[int], str], size: int) -> Path:
    file = FOLDER / f"{name.replace(' ', '-')}-{size}.log"
    if not file.exists():
        file.write_text("".join(line(index) + "\n" for index in range(size)))
    return file


def scan_of(name: str, line: Callable[[int], str], size: int) -> Arguments:
    return ["scan", log(name, line, size)]


def many_files(size: int) -> Arguments:
    folder = FOLDER / f"files-{size}"
    if not folder.exists():
        folder.mkdir()
        for index in range(size):
            (folder / f"{index}.log").write_text(f"read {index}ms\nwrite 2ms\n")
    return ["scan", folder / "{n}.log"]


def scan() -> None:
    logs: list[tuple[str, int, Callable[[int], str], str]] = [
        ("many names", 30_000, lambda n: f"name{n} 5ms", ""),
        ("long names", 100, lambda n: f"name{n:060000} 5ms", ""),
        ("distinct values", 200_000, lambda n: f"step {n * 7919 % 10_000_019}us", ""),
        ("distinct values of many names", 100_000, lambda n: f"name{n // 50} {n * 7919 % 10_000_019}us", ""),
        ("bad lines", 50_000, lambda n: f"step {n}" + "?" * (n % 2), "--as pairs"),
        ("labels", 10_000, lambda n: f'{{"name":"get","user":"u{n}","value":{n}}}', "--label user"),
        ("nested names", 10_000, lambda n: f"a=x{n % 100} b=y{n} value={n}", "--name a --name b --value value"),
        ("sections", 10_000, lambda n: f"case {n}\nname{n} 5ms", "--as pairs --section '^case (?<n>.*)' --take last"),
        ("open begins", 10_000, lambda n: f"{n} start {n}\n" + (f"{n + 1} done {n // 2}" if n % 2 else ""),
         "--begin '(?<at>.+) start (?<_id>.+)' --end '(?<at>.+) done (?<_id>.+)'"),
        ("Go benchmarks", 5000, lambda n: f"BenchmarkA{n}/size={n}-8 100 5 ns/op 3 B/op", ""),
        ("Ninja targets", 5000, lambda n: f"{n}\t{n + 9}\t1\tsrc/{n}.o\t{n:x}" if n else "# ninja log v5", ""),
        ("trace names and threads", 5000, lambda n: ("," if n else "[") +
         f'{{"ph":"X","name":"zone {n}","ts":{n},"dur":1,"pid":1,"tid":{n // 2}}}', "--as trace")]
    for name, size, line, options in logs:
        grow(f"scan, {name}:", size, lambda count: scan_of(name, line, count) + [*shlex.split(options)])
    grow("scan, many files:", 1000, many_files)


def split() -> None:
    grow("split, pieces:", 1000, lambda size: ["split", log("pieces", lambda n: f"case {n}\ntext", size),
                                              "--section", "^case (.*)", "--into", SCRATCH])


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    main(views, exports, plots, states_and_slopes, compare, run, stacks, sweep, scan, split)
