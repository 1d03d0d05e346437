"""`stint scan` against the faster of DuckDB and Polars, ripgrep and the decompressors, with a warm cache.

The job is the count and exact median of each name. STINT_BENCH_MEGABYTES sets the size of the logs (default 250).
"""

import csv
import hashlib
import math
import os
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import shapes
from harness import BUILD, DATA, PEERS, STINT, Command, main, output, peak_megabytes, race, seconds, show
from shapes import Shape

MEGABYTES = int(os.environ.get("STINT_BENCH_MEGABYTES", "250"))
TOOLS = BUILD / "benchmarks" / "scan"
ROUNDS = 3
MEMORY_LIMIT = 64

Answer = dict[str, tuple[int, float]]
Peer = Callable[[], tuple[float, Answer]]


def made(command: Command, suffix: str = "") -> Path:
    """The file with what the command prints, which is kept for later runs."""
    path = DATA / f"scan-{hashlib.sha256(repr(command).encode()).hexdigest()[:12]}{suffix}"
    if not path.exists():
        partial = path.with_name(path.name + ".partial")
        with partial.open("wb") as out:
            subprocess.run(command, stdout=out, check=True)
            os.fsync(out.fileno())  # or the system would write it out during the timings
        partial.rename(path)
    return path


def log(shape: Shape, megabytes: int = MEGABYTES) -> Path:
    return made([TOOLS / "scan_generate", str(megabytes), shape.header, shape.names, shape.record])


def scan(path: Path | str, *options: str) -> list[str | Path]:
    return [STINT, "scan", path, *options, "--stats", "count,median", "--format", "csv"]


def scan_options(form: str, shape: Shape) -> list[str]:
    if form == "pairs":
        return []
    if form == "regex":
        return ["--pattern", shape.pattern]
    return ["--name", shape.name, "--value", shape.value, *(["--unit", shape.unit] if shape.unit else [])]


def piped(paths: list[Path], command: Command) -> Command:
    return ["sh", "-c", f"cat {shlex.join(map(str, paths))} | {shlex.join(map(str, command))}"]


def parse_answer(lines: list[str]) -> Answer:
    return {row["name"]: (int(row["count"]), float(row["median"])) for row in csv.DictReader(lines)}


def value_type(shape: Shape) -> str:
    return "INTEGER" if shape.whole else "DOUBLE"


def duckdb_members(fields: list[tuple[str, str]]) -> dict[str, str]:
    """The type of each outermost member, given those of dotted fields."""
    members = dict(fields)
    for outer in {field.split(".")[0] for field, _ in fields if "." in field}:
        inner = duckdb_members([(field.removeprefix(outer + "."), members.pop(field))
                                for field, _ in fields if field.startswith(outer + ".")])
        members[outer] = f"STRUCT({', '.join(f'{key} {kind}' for key, kind in inner.items())})"
    return members


def duckdb_samples(form: str, shape: Shape, path: Path) -> str:
    """DuckDB is told the types, and whether anything is quoted, so it has nothing to find out."""
    def table(columns: dict[str, str], delimiter: str, quote: str = "") -> str:
        return f"read_csv('{path}', delim='{delimiter}', header={bool(shape.header)}, auto_detect=false, " \
               f"quote='{quote}', escape='{quote}', columns={columns})"

    types = {shape.name: "VARCHAR", shape.value: value_type(shape)}
    if form == "regex":
        lines = table({"line": "VARCHAR"}, "\t")
        return f"SELECT groups.name AS name, groups.value::DOUBLE AS value FROM (SELECT regexp_extract(line, " \
               f"'{shape.pattern}', ['name', 'value']) AS groups FROM {lines}) WHERE groups.name != ''"
    if form == "jsonl":
        source = f"read_ndjson('{path}', columns={duckdb_members(list(types.items()))})"
    elif form == "csv":
        columns = {column: types.get(column, "VARCHAR") for column in next(csv.reader([shape.header]))}
        source = table(columns, ",", '"' if '"' in shape.record else "")
    else:
        source = table(types, " ")
    return f"SELECT {shape.name} AS name, {shape.value} AS value FROM {source}"


def peers(form: str, shape: Shape, path: Path) -> dict[str, Peer]:
    def duckdb() -> tuple[float, Answer]:
        query = "SET preserve_insertion_order = false; SELECT name, count(*) AS count, median(value) AS median " \
                f"FROM ({duckdb_samples(form, shape, path)}) GROUP BY name"
        start = time.perf_counter()
        text = output([PEERS / "duckdb", "-csv", "-c", query])
        return time.perf_counter() - start, parse_answer(text.splitlines())

    def polars() -> tuple[float, Answer]:
        lines = output([PEERS / "python", "-I", Path(__file__).with_name("polars_query.py"), form, path, shape.name,
                        shape.value, value_type(shape), shape.pattern]).splitlines()
        return float(lines[0]), parse_answer(lines[1:])

    return {"DuckDB": duckdb, "Polars": polars}


def agree(ours: Answer, theirs: Answer) -> bool:
    return ours.keys() == theirs.keys() and all(
        ours[name][0] == count and math.isclose(ours[name][1], median, rel_tol=1e-12)
        for name, (count, median) in theirs.items())


def against_peers(case: str, ours: Command, rivals: dict[str, Peer], at_least: float | None,
                  memory_limit: float = MEMORY_LIMIT) -> None:
    """Every peer runs once, and must give stint's answer. Those that came near the fastest then take turns with it."""
    answer, times = parse_answer(output(ours).splitlines()), {}
    for name, peer in rivals.items():
        taken, theirs = peer()
        if not answer or not agree(answer, theirs):
            raise SystemExit(f"{case}: stint and {name} disagree")
        times[name] = [taken]
    near = [name for name in rivals if times[name][0] < 1.3 * min(times.values())[0]]
    own = [seconds(ours)]
    for _ in range(ROUNDS - 1):
        for name in near:
            times[name].append(rivals[name]()[0])
        own += [seconds(ours), seconds(ours)]
    best, fastest = min((statistics.median(times[name]), name) for name in near)
    stint, megabytes = statistics.median(own), peak_megabytes(ours)
    show(f"scan: {case}", best / stint, f"x {fastest}", at_least=at_least,
         detail=f"{stint:.3f} s against {best:.2f} s, in {megabytes:.0f} MB")
    if megabytes > memory_limit:
        show(f"scan: {case}, peak memory", megabytes, "MB", at_most=memory_limit)


def measure(title: str, form: str, chosen: list[Shape], at_least: float | None,
            memory_limit: float = MEMORY_LIMIT) -> None:
    for shape in chosen:
        against_peers(f"{title}, {shape.title}{' (held out)' * shape.held_out}",
                      scan(log(shape), *scan_options(form, shape)), peers(form, shape, log(shape)),
                      at_least, memory_limit)


def pairs() -> None:
    measure("pairs", "pairs", shapes.PAIRS, 8)


def distinct_values() -> None:
    measure("pairs", "pairs", [shapes.DISTINCT], None)


def many_names() -> None:
    measure("pairs", "pairs", [shapes.MANY_NAMES], 2, math.inf)  # the profile itself grows with its names


def slowest_lines() -> None:
    path = log(shapes.DECIMALS)
    plain, listed = race([scan(path), scan(path, "--slowest", "16")], 3 * ROUNDS)
    show("scan: pairs with --slowest", listed / plain, "x without it", at_most=1.1)


def csv_rows() -> None:
    measure("CSV", "csv", shapes.CSV, 5)


def json_lines() -> None:
    measure("JSON Lines", "jsonl", shapes.JSON_LINES, 4)


def regex() -> None:
    measure("regex", "regex", shapes.REGEXES, 10)


def logfmt() -> None:
    [taken] = race([scan(log(shapes.LOGFMT), *scan_options("logfmt", shapes.LOGFMT))], ROUNDS)
    show("scan: logfmt", MEGABYTES / taken, "MB/s", at_least=300)


def spec() -> None:
    for shape in shapes.SPEC:
        ripgrep: Command = [PEERS / "rg", "--no-line-number", "--no-unicode", "--text", "--fixed-strings",
                            "-e", "  Building ", "-e", "Elapsed compile for ", log(shape)]
        builds = sum(int(row["count"]) for row in csv.DictReader(output(scan(log(shape))).splitlines()))
        if 2 * builds != len(output(ripgrep).splitlines()):
            raise SystemExit(f"SPEC times {shape.title}: stint and ripgrep disagree")
        stint, peer = race([scan(log(shape)), ripgrep], 3 * ROUNDS)
        show(f"scan: SPEC times {shape.title}", peer / stint, "x ripgrep", at_least=2,
             detail=f"{stint:.3f} s against {peer:.3f} s")


def compressed() -> None:
    for tool, suffix in ("gzip", ".gz"), ("zstd", ".zst"):
        path = made([tool, "-c", log(shapes.INTEGERS)], suffix)
        stint, library = race([scan(path), [TOOLS / "scan_decompress", path]], ROUNDS)
        show(f"scan: {tool}", stint / library, "x decompression", at_most=1.2,
             detail=f"{stint:.3f} s against {library:.3f} s")


def pipe() -> None:
    paths = [log(shapes.INTEGERS)]
    stint, copy = race([piped(paths, scan("-")), piped(paths, ["cat"])], ROUNDS)
    show("scan: a pipe", MEGABYTES / stint, "MB/s", detail=f"{stint:.3f} s; cat alone takes {copy:.3f} s")


def memory() -> None:
    for copies in 1, 10:
        show(f"scan: peak memory, {copies * MEGABYTES} MB of differing values",
             peak_megabytes(piped([log(shapes.DISTINCT)] * copies, scan("-"))), "MB", at_most=MEMORY_LIMIT)


def small_files() -> None:
    folder = DATA / "scan-small"
    if not folder.exists():
        lines = log(shapes.INTEGERS, 12).read_text().splitlines(keepends=True)
        folder.mkdir()
        for number in range(10000):
            (folder / f"{number}.log").write_text("".join(lines[number * 52:number * 52 + 52]))
    against_peers("10,000 files of 1 KB", scan(folder), peers("pairs", shapes.INTEGERS, folder / "*.log"), None)
    [taken] = race([scan(folder / "0.log")], 101)
    show("scan: one file of 1 KB", taken * 1000, "ms", at_most=3)


main(pairs, csv_rows, json_lines, regex, logfmt, spec, compressed, memory, distinct_values, many_names, small_files,
     pipe, slowest_lines)
