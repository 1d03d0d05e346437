"""Programs built on demand by each compiler, and their profiles."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import BUILD, ROOT, Case

PROGRAMS = Path(__file__).parent / "programs"
# For an older libomp, set TEST_LIBOMP to its folder and TEST_CLANG to a clang that is no newer.
CLANG, GCC = os.environ.get("TEST_CLANG", "clang-19"), "gcc"
SHARED_LIBRARY = (f"-I{ROOT}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lstint")
STATIC_LIBRARY = (f"-I{ROOT}/include", f"{BUILD}/lib/libstint.a", "-lm")


@functools.cache
def build(compiler, source="planted.c", *flags):
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    subprocess.run([compiler, "-O1", "-g", "-fopenmp", PROGRAMS / source, *flags, "-o", "app"], cwd=folder, check=True)
    return folder / "app"


def line_of(mark):
    lines = (PROGRAMS / "planted.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// @{mark}"))


def last(row):
    return row["name"].split(";")[-1]


def state(row):
    return last(row).split(" (")[0]


def total(rows, name, statistic="self"):
    return sum(float(row[statistic]) for row in rows if state(row) == name)


class OpenMPCase(Case):
    def environment(self, **extra):
        """Waiting threads sleep, and teams have the size that they ask for, however few the cores are."""
        kept = {key: value for key, value in super().environment().items() if not key.startswith(("OMP_", "KMP_"))}
        runtime = {"LD_LIBRARY_PATH": os.environ["TEST_LIBOMP"]} if "TEST_LIBOMP" in os.environ else {}
        return {**kept, "OMP_WAIT_POLICY": "passive", "KMP_TEAMS_THREAD_LIMIT": "8", **runtime, **extra}

    def record(self, *command, options=(), **keywords):
        """Runs the program, and gives its rows of time. The profile stays in p.json."""
        self.done = self.stint("run", "--openmp", "-o", "p.json", *options, "--", *command, **keywords)
        if "status" not in keywords:
            self.assertNotIn("warning", self.done.stderr)
        return self.report("--metric", "time")

    def report(self, *options):
        return self.rows("report", "p.json", *options)

    def count(self, what):
        rows = self.report("--metric", f"omp_{what}")
        return sum(float(row["sum"]) for row in rows if ";" not in row["name"])

    def positions(self):
        return json.loads((self.folder / "p.json").read_text())["paths"]

    def assert_lives_are_whole(self, zones_move=False):
        """On the timeline in t.json, each thread's outermost zones touch, the others nest, and self times add up."""
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        lives = []
        for thread in {event["tid"] for event in events if event["ph"] == "X"}:
            spans = sorted((round(event["ts"] * 1000), -round((event["ts"] + event["dur"]) * 1000))
                           for event in events if event["ph"] == "X" and event["tid"] == thread)
            reached, ends = spans[0][0], []
            for start, end in ((start, -end) for start, end in spans):
                while ends and ends[-1] <= start:
                    ends.pop()
                if ends:
                    self.assertLessEqual(end, ends[-1])
                else:
                    self.assertEqual(start, reached)
                    reached = end
                ends.append(end)
            lives.append((reached - spans[0][0]) / 1e9)
        rows = self.report("--metric", "time", "--by", "thread", "--total")
        sums = {row["thread"]: float(row["sum"]) for row in rows if row["name"] == "total" and row["thread"]}
        # Where libgomp has replaced some workers, the timeline has the kernel's threads.
        if zones_move or len(lives) > len(sums):
            lives, sums = [sum(lives)], {"all": sum(sums.values())}
        self.assertEqual(len(sums), len(lives))
        for life, summed in zip(sorted(lives), sorted(sums.values())):
            self.assertAlmostEqual(summed / life, 1, delta=0.001)
