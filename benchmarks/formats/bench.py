"""stint split against csplit, and how fast and in how much memory each other tool's format is read."""

import json
import os
import random
import shutil
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

import harness
from harness import DATA, STINT

MEGABYTES = int(os.environ.get("STINT_BENCH_MEGABYTES", "500"))
BLOCK_SIZE = 4_000_000
JMETER_HEADER = (
    "timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,failureMessage,bytes,sentBytes,"
    "grpThreads,allThreads,Latency,IdleTime,Connect\n"
)

Lines = Callable[[random.Random], Iterator[str]]


def names(generator: random.Random, count: int) -> list[str]:
    return ["".join(generator.choices("abcdefghijklmnopqrstuvwxyz_", k=generator.randint(5, 16))) for _ in range(count)]


def scheduler_lines(generator: random.Random) -> str:
    start, size = generator.randrange(3), generator.randrange(300)
    end = start + int(generator.expovariate(0.05))
    return (
        f'EVENT: {{"event_id": "ProcessDag", "name": "f{size}:0", "num_instructions": {size}, "time": {start}}}\n'
        f"INFO: Lower bound of cost before scheduling: {size * 7} (Time = {start} ms)\n"
        f'EVENT: {{"event_id": "HeuristicResult", "length": {size}, "cost": {size // 3}, "time": {start}}}\n'
        f'EVENT: {{"event_id": "ScheduleVerifiedSuccessfully", "time": {end}}}\n'
    )


def spec(generator: random.Random) -> Iterator[str]:
    while True:
        name = f"{generator.randrange(400, 430)}.bench"
        yield (
            f"  Building {name} base llvm default: (build_base_llvm.0000)\n"
            + "".join(scheduler_lines(generator) for _ in range(6000))
            + f"  Elapsed compile for '{name}': 00:00:09 (9)\n"
        )


def plaidml(generator: random.Random) -> Iterator[str]:
    while True:
        yield (
            f"Running 1024 examples with net{generator.randrange(13)}, batch size 1, on backend plaid\n"
            'INFO:plaidml:Opening device "opencl_amd_gfx906.0"\nCompiling network... Warming up... Running...\n'
            f"Example finished, elapsed: {generator.uniform(1, 9):.3f}s (compile), "
            f"{generator.uniform(9, 99):.3f}s (execution)\n\n{'-' * 89}\n"
            f"Network Name         Inference Latency         Time / FPS\n{'-' * 89}\n"
        )


def shoc(generator: random.Random) -> Iterator[str]:
    while True:
        yield scheduler_lines(generator) + f"Finished compiling; total ns = {generator.randrange(10**9)}\n"


def libff(generator: random.Random) -> Iterator[str]:
    blocks = names(generator, 6)

    def block(depth: int) -> str:
        name, indent = f"Call to {generator.choice(blocks)}{depth}", "  " * depth
        children = "".join(block(depth + 1) for _ in range(generator.randrange(4) if depth < 3 else 0))
        return (
            f"{indent}(enter) {name:<35}\t[             ]\t(12.3456s x1.00 from start)\n{children}"
            f"{indent}(leave) {name:<35}\t[{generator.random() / 4**depth:.4f}s x1.00]\t(12.3456s x1.00 from start)\n"
        )

    while True:
        yield block(0)


def time(generator: random.Random) -> Iterator[str]:
    while True:
        yield "\nreal\t0m{:.3f}s\nuser\t0m{:.3f}s\nsys\t0m{:.3f}s\n".format(
            *(generator.uniform(0, 9) for _ in range(3))
        )


def ninja(generator: random.Random) -> Iterator[str]:
    outputs = [f"src/CMakeFiles/library.dir/{name}.cpp.o" for name in names(generator, 5000)]
    yield "# ninja log v5\n"
    while True:
        start = generator.randrange(100_000)
        yield (
            f"{start}\t{start + generator.randrange(9000)}\t1713425052198401990\t{generator.choice(outputs)}\t"
            f"{generator.getrandbits(64):x}\n"
        )


def gcc(generator: random.Random) -> Iterator[str]:
    rows = ["phase setup", "phase parsing", *names(generator, 60)]
    while True:
        yield f"\n{'Time variable':<35}{'usr':>16}{'sys':>14}{'wall':>14}{'GGC':>14}\n" + "".join(
            f" {row:<35}:   0.01 (  2%)   0.00 (  0%){generator.random():7.2f} (  4%)  1482k (  3%)\n" for row in rows
        )


def strace(generator: random.Random) -> Iterator[str]:
    calls = [
        'openat(AT_FDCWD, "/etc/ld.so.cache", O_RDONLY|O_CLOEXEC) = 3',
        "close(3)                    = 0",
        'read(3, "\\177ELF\\2\\1\\1\\3\\0\\0\\0\\0"..., 832) = 832',
        "<... futex resumed>)        = 0",
        "mmap(NULL, 8192, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS, -1, 0) = 0x7f9100b03000",
    ]
    while True:
        yield f"[pid 12099] 08:09:33.814936 {generator.choice(calls)} <{generator.expovariate(20000):.6f}>\n"


def gobench(generator: random.Random) -> Iterator[str]:
    benchmarks = names(generator, 200)
    while True:
        yield (
            f"{'Benchmark_' + generator.choice(benchmarks) + '-8':<36}\t 3000000\t"
            f"{generator.uniform(9, 999):12.1f} ns/op"
            f"\t{generator.randrange(9) * 16:8} B/op\t{generator.randrange(9):8} allocs/op\n"
        )


def bench_slope(generator: random.Random) -> Iterator[str]:
    while True:
        yield f" CIPHER{generator.randrange(20):<8} |  nanosecs/byte   mebibytes/sec   cycles/byte\n" + "".join(
            f"{mode:>11} {way} | {generator.random():9.3f} ns/B      2123 MiB/s      2.50 c/B\n"
            for mode in ("ECB", "CBC", "CFB", "CTR", "XTS", "GCM")
            for way in ("enc", "dec")
        )


def gbench(generator: random.Random) -> Iterator[str]:
    benchmarks = names(generator, 200)
    while True:
        name = generator.choice(benchmarks)
        yield json.dumps(
            {
                "name": name,
                "run_name": name,
                "run_type": "iteration",
                "repetitions": 9,
                "threads": 1,
                "iterations": 3070566,
                "real_time": generator.uniform(9, 999),
                "cpu_time": generator.uniform(9, 999),
                "time_unit": "ns",
            },
            indent=6,
        ) + ",\n"


def gbench_text(generator: random.Random) -> Iterator[str]:
    benchmarks = names(generator, 200)
    while True:
        yield (
            f"{'BM_' + generator.choice(benchmarks) + '/4096':<32}{generator.uniform(9, 99):10.1f} ns"
            f"{generator.uniform(9, 99):13.1f} ns      3070566 bytes_per_second=1.48685Gi/s\n"
        )


def catch2(generator: random.Random) -> Iterator[str]:
    benchmarks, rule = names(generator, 40), "-" * 79

    def test_case(title: str) -> str:
        return (
            f"{rule}\n{title}\n{rule}\nbench.cpp:5\n{'.' * 79}\n\n"
            f"{'benchmark name':<37}samples       iterations    est run time\n{rule}\n"
        ) + "".join(
            f"{name:<47}100          4378     459.69 us \n"
            f"{generator.uniform(1, 9):47.5f} ns    8.93138 ns    10.1219 ns \n"
            f"{'0.790238':>47} ns  0.0042182 ns   0.970956 ns \n{'':79}\n"
            for name in benchmarks[:5]
        )

    while True:
        yield "".join(map(test_case, benchmarks)) + f"{'=' * 79}\ntest cases: 40 | 40 passed\nassertions: - none -\n\n"


def cargo_bench(generator: random.Random) -> Iterator[str]:
    benchmarks = names(generator, 200)
    while True:
        name = generator.choice(benchmarks)
        yield (
            f"Benchmarking {name}: Warming up for 3.0000 s\nBenchmarking {name}: Analyzing\n"
            f"{name:<24}time:   [1.0533 ms {generator.uniform(2, 8):.4f} ms 9.2067 ms]\n"
            f"{'':24}thrpt:  [33.944 GiB/s {generator.uniform(34, 38):.3f} GiB/s 38.889 GiB/s]\n"
            "Found 3 outliers among 100 measurements (3.00%)\n"
        )


def call_stacks(generator: random.Random) -> Iterator[list[str]]:
    """Stacks of a program with 5,000 call paths, outermost first."""
    functions, stacks = names(generator, 400), [["main"]]
    while len(stacks) < 5000:
        stacks.append([*generator.choice(stacks), generator.choice(functions)])
    while True:
        yield generator.choice(stacks)


def folded(generator: random.Random) -> Iterator[str]:
    for stack in call_stacks(generator):
        yield f"{';'.join(stack)} {generator.randrange(1, 999)}\n"


def perf_script(generator: random.Random) -> Iterator[str]:
    for stack in call_stacks(generator):
        frames = "".join(f"\t    5606f6be313a {name}+0x1d (/usr/local/bin/solver)\n" for name in reversed(stack))
        yield f"solver 20117 [001]  2954.140205: {generator.randrange(10**6):10} cycles:P: \n{frames}\n"


def perf_stat(generator: random.Random) -> Iterator[str]:
    counters = "context-switches", "page-faults", "cycles", "instructions", "branches", "branch-misses"
    while True:
        yield "\n Performance counter stats for './solver':\n\n" + "".join(
            f"{generator.randrange(10**9):18,}      {name:<33}#    1.234 M/sec                  \n" for name in counters
        ) + f"\n{generator.random():18.9f} seconds time elapsed\n\n"


def ctest(generator: random.Random) -> Iterator[str]:
    tests, rule = names(generator, 2000), "-" * 58
    while True:
        name = generator.choice(tests)
        yield (
            f'7/2000 Testing: {name}\n7/2000 Test: {name}\nCommand: "/src/build/tests/{name}"\nOutput:\n{rule}\n'
            + "[       OK ] Parser.ReadsAnEmptyFile (0 ms)\n" * 5
            + f"<end of output>\nTest time = {generator.uniform(0, 9):6.2f} sec\n{rule}\nTest Passed.\n{rule}\n\n"
        )


def junit(generator: random.Random) -> Iterator[str]:
    words = names(generator, 50)
    while True:
        yield (
            f'    <testcase name="{generator.choice(words)}" file="tests/parser_test.cc" line="42" status="run" '
            f'time="{generator.random():.3f}" classname="{generator.choice(words)}"/>\n'
        )


def jmeter(generator: random.Random) -> Iterator[str]:
    requests = names(generator, 40)
    while True:
        yield (
            f"1766362285195,{generator.randrange(900)},GET /{generator.choice(requests)},200,OK,Thread Group 1-5,text,"
            f"{'true' if generator.random() < 0.99 else 'false'},,468,231,10,10,104,0,1\n"
        )


def hyperfine(generator: random.Random) -> Iterator[str]:
    """Many exports, joined end to end."""
    while True:
        result = {
            "command": f"tool {generator.randrange(4)}",
            "stddev": 0.01,
            "times": [generator.uniform(0.1, 0.2) for _ in range(500)],
            "exit_codes": [0] * 500,
        }
        yield json.dumps({"results": [result]}, indent=2) + "\n"


def trace(generator: random.Random) -> Iterator[str]:
    """Children before parents. Each repeat of the block becomes another process."""
    functions, clock = names(generator, 5), 0.0

    def call(depth: int, tid: int) -> str:
        nonlocal clock
        start = clock = clock + generator.uniform(0.1, 9)
        children = "".join(call(depth + 1, tid) for _ in range(generator.randrange(5) if depth < 3 else 0))
        clock += generator.uniform(0.1, 9)
        return (
            f'{children}{{"pid":@PID,"tid":{tid},"ph":"X","ts":{start:.3f},"dur":{clock - start:.3f},'
            f'"name":"{generator.choice(functions[:depth + 1])}"}},'
        )

    while True:
        yield call(0, generator.randrange(4))


def make_input(lines: Lines, head: str = "", tail: str = "") -> Path:
    """A seeded block of text, repeated up to the size."""
    block, size = [], 0
    for text in lines(random.Random(1)):
        block.append(text)
        if (size := size + len(text)) >= BLOCK_SIZE:
            break
    content = "".join(block).encode()
    path = DATA / f"formats-{lines.__name__}.log"
    with path.open("wb") as file:
        file.write(head.encode())
        for repeat in range(max(1, MEGABYTES * 1_000_000 // size)):
            file.write(content.replace(b"@PID", b"%d" % (1000 + repeat)))
        file.write(tail.encode())
    return path


def reading(name: str, lines: Lines, head: str = "", tail: str = "") -> Callable[[], None]:
    def case() -> None:
        path = make_input(lines, head, tail)
        stats = "sum,self" if lines in (folded, perf_script) else "count,median"
        command: harness.Command = [STINT, "scan", path, "--as", name, "--strict", "--stats", stats]
        megabytes = harness.peak_megabytes(command)
        (seconds,) = harness.race([command], 3)
        harness.show(f"scan {name}", path.stat().st_size / 1e6 / seconds, "MB/s", at_least=300)
        harness.show(f"scan {name}, peak memory", megabytes, "MB", at_most=64)
        path.unlink()

    case.__name__ = f"read_{name}"
    return case


def split() -> None:
    path, folder = make_input(spec), DATA / "formats-pieces"

    def timed(command: harness.Command) -> float:
        """After a run that is not counted, since a virtual machine's first touch of a page costs more than the copy."""
        times = []
        for _ in range(4):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            times.append(harness.seconds(command, {"LC_ALL": "C"}))
        return statistics.median(times[1:])

    ours = timed([STINT, "split", path, "--into", folder])
    copy = timed(["cp", "--reflink=never", path, folder])
    theirs = timed(["csplit", "--quiet", "--digits=6", f"--prefix={folder}/", path, "/^  Building /", "{*}"])
    harness.show(
        "split a SPEC log",
        theirs / ours,
        "x csplit",
        at_least=8,
        detail=f"{ours:.2f} s against {theirs:.2f} s; cp takes {copy:.2f} s",
    )
    shutil.rmtree(folder)
    path.unlink()


harness.main(
    split,
    reading("optsched", spec),
    reading("plaidml", plaidml),
    reading("shoc", shoc),
    reading("libff", libff),
    reading("time", time),
    reading("ninja", ninja),
    reading("gcc", gcc),
    reading("strace", strace),
    reading("gobench", gobench),
    reading("bench-slope", bench_slope),
    reading("trace", trace, '{"traceEvents":[', "{}]}"),
    reading("gbench", gbench, '{"benchmarks": [', '{"name": "last", "real_time": 1}]}'),
    reading("gbench-text", gbench_text),
    reading("catch2", catch2),
    reading("cargo-bench", cargo_bench),
    reading("hyperfine", hyperfine),
    reading("folded", folded),
    reading("perf-script", perf_script),
    reading("perf-stat", perf_stat),
    reading("ctest", ctest),
    reading("junit", junit, "<testsuite>\n", "</testsuite>\n"),
    reading("jmeter", jmeter, JMETER_HEADER),
)
