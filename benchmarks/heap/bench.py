"""What --heap costs, against heaptrack, and whether its totals are Valgrind's."""

import csv
import re
import statistics
import subprocess

from harness import BUILD, DATA, STINT, Command, main, output, race, seconds, show

PAIRS = BUILD / "benchmarks" / "heap" / "pairs"
PROFILE = DATA / "heap.json"

SQL = """
create table t(a integer primary key, b text, c real);
with recursive n(i) as (select 1 union all select i + 1 from n where i < {rows})
  insert into t select i, printf('row %d of %x', i * 7919 % {rows}, i), i * 1.5 from n;
create index by_b on t(b);
select count(*), sum(length(upper(b) || lower(b))) from t where b like '%1%';
select substr(b, 1, 7), count(*), avg(c) from t group by 1 order by 2 desc limit 1;
select count(*) from t x join t y on y.b = x.b where x.a % 3 = 0;
"""
# These hardly allocate. The target is for a mixture that takes about twice as long under heaptrack.
SCANS = "".join(f"select count(*), max(c) from t x where exists (select 1 from t y where y.a = x.a * {factor} % 299993);\n"
                for factor in range(7, 17))


def under_heap(command: Command) -> Command:
    return [STINT, "run", "--heap", "-o", PROFILE, "--", *command]


def under_heaptrack(command: Command) -> Command:
    return ["heaptrack", "-o", DATA / "heaptrack", *command]


def sqlite(rows: int, more: str = "") -> Command:
    return ["sqlite3", ":memory:", SQL.format(rows=rows) + more]


def added_to_a_pair() -> None:
    result = DATA / "pairs.txt"

    def pair_ns(command: Command) -> float:
        seconds(command)
        return float(result.read_text())

    for threads, paths, name in (1, 1, "one thread"), (2, 1, "two threads"), (1, 2, "no frame like the last"):
        plain: Command = [PAIRS, str(threads), str(paths), result]
        rounds = [[pair_ns(command) for command in (plain, under_heap(plain), under_heaptrack(plain))] for _ in range(5)]
        alone, ours, theirs = (statistics.median(column) for column in zip(*rounds))
        show(f"--heap, malloc and free 20 deep, {name}", (ours - alone) / (theirs - alone), "x heaptrack's",
             at_most=0.2 if paths == 1 else None, detail=f"adds {ours - alone:.0f} ns; heaptrack {theirs - alone:.0f} ns")


def sqlite_slowdown() -> None:
    for name, plain, target in ("mixed queries", sqlite(300_000, SCANS), 20), ("text and sorting", sqlite(300_000), None):
        alone, ours, theirs = race([plain, under_heap(plain), under_heaptrack(plain)], 5)
        show(f"--heap on sqlite3 with its report, {name}", 100 * (ours / alone - 1), "% slower", at_most=target,
             detail=f"{totals()[0] / alone / 1e6:.1f} million allocations a second; heaptrack {100 * (theirs / alone - 1):.0f}%")


def totals() -> list[int]:
    rows = list(csv.DictReader(output([STINT, "report", PROFILE, "--format", "csv", "--stats", "self"]).splitlines()))
    return [sum(int(row["self"]) for row in rows if row["metric"] == metric)
            for metric in ("allocations", "allocated", "leaked")]


def sqlite_totals() -> None:
    plain = sqlite(20_000)
    told = subprocess.run(["valgrind", "--run-libc-freeres=no", "--undef-value-errors=no", *plain], check=True,
                          capture_output=True, text=True).stderr.replace(",", "")
    theirs = [int(re.findall(pattern, told)[0]) for pattern in (r"(\d+) allocs", r"(\d+) bytes allocated", r"at exit: (\d+)")]
    seconds(under_heap(plain))
    ours = totals()
    show("--heap on sqlite3, totals that differ from Valgrind's", sum(a != b for a, b in zip(ours, theirs)), "of 3",
         at_most=0, detail=f"{ours[0]:,} allocations of {ours[1]:,} B, {ours[2]:,} B left")


main(added_to_a_pair, sqlite_slowdown, sqlite_totals)
