"""`stint scan` against DuckDB, ripgrep and the decompressors: the count and median of each name, with a warm cache.

STINT_BENCH_MEGABYTES sets the size of the logs, which is 500 by default.
"""

import csv
import math
import os
import shlex
import subprocess
from pathlib import Path

from harness import BUILD, DATA, PEERS, STINT, Command, main, output, peak_megabytes, race, show

MEGABYTES = int(os.environ.get("STINT_BENCH_MEGABYTES", "500"))
TOOLS = BUILD / "benchmarks" / "scan"
ROUNDS = 3
ACCESS = r'"[A-Z]+ (?P<name>\S+) HTTP/[\d.]+" .* (?P<value>[\d.]+)$'


def made(name: str, command: Command) -> Path:
    """The file with what the command prints, which is kept for later runs."""
    path = DATA / f"scan-{MEGABYTES}-{name}"
    if not path.exists():
        partial = path.with_name(path.name + ".partial")
        with partial.open("wb") as out:
            subprocess.run(command, stdout=out, check=True)
        partial.rename(path)
    return path


def log(kind: str) -> Path:
    return made(kind, [TOOLS / "scan_generate", kind, str(MEGABYTES)])


def scan(path: Path | str, *options: str) -> list[str | Path]:
    return [STINT, "scan", path, *options, "--stats", "count,median", "--format", "csv"]


def piped(paths: list[Path], command: Command) -> Command:
    return ["sh", "-c", f"cat {shlex.join(map(str, paths))} | {shlex.join(map(str, command))}"]


def duckdb(source: str) -> Command:
    query = f"SET preserve_insertion_order = false; SELECT name, count(*) AS count, median(value) AS median " \
            f"FROM {source} GROUP BY name"
    return [PEERS / "duckdb", "-csv", "-c", query]


def columns(path: Path, types: str, delimiter: str, header: bool = False) -> str:
    """DuckDB is told the types, and that nothing is quoted, so it has nothing to find out."""
    return f"read_csv('{path}', delim='{delimiter}', header={header}, auto_detect=false, quote='', escape='', " \
           f"columns={{{types}}})"


def answers(command: Command) -> dict[str, tuple[int, float]]:
    return {row["name"]: (int(row["count"]), float(row["median"]))
            for row in csv.DictReader(output(command).splitlines())}


def against_duckdb(case: str, ours: Command, source: str, at_least: float | None = None) -> None:
    mine, theirs = answers(ours), answers(duckdb(source))
    if mine.keys() != theirs.keys() or any(
            mine[name][0] != count or not math.isclose(mine[name][1], median, rel_tol=1e-12)
            for name, (count, median) in theirs.items()):
        raise SystemExit(f"{case}: stint and DuckDB disagree")
    stint, peer = race([ours, duckdb(source)], ROUNDS)
    show(f"scan: {case}", peer / stint, "x DuckDB", at_least=at_least, detail=f"{stint:.3f} s against {peer:.2f} s")


def pairs(case: str, kind: str, value_type: str, at_least: float | None = None) -> None:
    source = columns(log(kind), f"name: 'VARCHAR', value: '{value_type}'", " ")
    against_duckdb(case, scan(log(kind)), source, at_least)


def pairs_integers() -> None:
    pairs("pairs, integers", "integers", "INTEGER", 10)


def pairs_decimals() -> None:
    pairs("pairs, decimals", "decimals", "DOUBLE", 10)


def distinct_values() -> None:
    pairs("pairs, nearly every value different", "distinct", "DOUBLE")


def many_names() -> None:
    pairs("pairs, 100,000 names", "names", "INTEGER", 2)


def csv_rows() -> None:
    types = "frame: 'BIGINT', node: 'VARCHAR', name: 'VARCHAR', status: 'VARCHAR', value: 'DOUBLE'"
    against_duckdb("CSV", scan(log("csv"), "--name", "name", "--value", "value"),
                   columns(log("csv"), types, ",", header=True), 5)


def json_lines() -> None:
    source = f"read_ndjson('{log('jsonl')}', columns={{name: 'VARCHAR', value: 'DOUBLE'}})"
    against_duckdb("JSON Lines", scan(log("jsonl"), "--name", "name", "--value", "value"), source, 3)


def regex() -> None:
    lines = columns(log("access"), "line: 'VARCHAR'", "\t")
    source = f"(SELECT groups.name AS name, groups.value::DOUBLE AS value FROM " \
             f"(SELECT regexp_extract(line, '{ACCESS}', ['name', 'value']) AS groups FROM {lines}))"
    against_duckdb("a regex over an access log", scan(log("access"), "--pattern", ACCESS), source, 15)


def logfmt() -> None:
    [seconds] = race([scan(log("logfmt"), "--name", "name", "--value", "value")], ROUNDS)
    show("scan: logfmt", MEGABYTES / seconds, "MB/s", at_least=300)


def spec() -> None:
    ripgrep: Command = [PEERS / "rg", "--no-line-number", "--no-unicode", "--text", "--fixed-strings",
                        "-e", "  Building ", "-e", "Elapsed compile for ", log("spec")]
    stint, peer = race([scan(log("spec")), ripgrep], 3 * ROUNDS)
    show("scan: SPEC compile times", peer / stint, "x ripgrep", at_least=2, detail=f"{stint:.3f} s against {peer:.3f} s")


def compressed() -> None:
    for tool, suffix in ("gzip", "gz"), ("zstd", "zst"):
        path = made(f"integers.{suffix}", [tool, "-c", log("integers")])
        stint, library = race([scan(path), [TOOLS / "scan_decompress", path]], ROUNDS)
        show(f"scan: {tool}", stint / library, "x decompression", at_most=1.2,
             detail=f"{stint:.3f} s against {library:.3f} s")


def pipe() -> None:
    stint, copy = race([piped([log("integers")], scan("-")), piped([log("integers")], ["cat"])], ROUNDS)
    show("scan: a pipe", MEGABYTES / stint, "MB/s", detail=f"{stint:.3f} s; cat alone takes {copy:.3f} s")


def memory() -> None:
    show(f"scan: peak memory, {MEGABYTES} MB", peak_megabytes(scan(log("decimals"))), "MB", at_most=64)
    for copies in 1, 10:
        show(f"scan: peak memory, {copies * MEGABYTES} MB of differing values",
             peak_megabytes(piped([log("distinct")] * copies, scan("-"))), "MB", at_most=64)


def small_files() -> None:
    folder = DATA / "scan-small"
    if not folder.exists():
        lines = output([TOOLS / "scan_generate", "integers", "10"]).splitlines(keepends=True)
        folder.mkdir()
        for number in range(10000):
            (folder / f"{number}.log").write_text("".join(lines[number * 52:number * 52 + 52]))
    source = columns(folder / "*.log", "name: 'VARCHAR', value: 'INTEGER'", " ")
    against_duckdb("10,000 files of 1 KB", scan(folder), source)
    [seconds] = race([scan(folder / "0.log")], 101)
    show("scan: one file of 1 KB", seconds * 1000, "ms", at_most=3)


main(pairs_integers, pairs_decimals, csv_rows, json_lines, regex, logfmt, spec, compressed, memory, distinct_values,
     many_names, small_files, pipe)
