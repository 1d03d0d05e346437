"""What the tests of --heap share."""

from collections import Counter

from harness import BUILD, Case, needs_plain_build, not_emulated

PROGRAMS = BUILD / "tests" / "heap"
PLANTED = PROGRAMS / "planted"
METRICS = "allocations", "allocated", "heap_peak", "leaked"


class Run:
    def __init__(self, done, rows):
        self.done, self.rows = done, rows

    def figures(self, *frames):
        """The four figures of the stacks that end with these frames."""
        sums = Counter()
        for row in self.rows:
            if row["name"].split(";")[-len(frames):] == list(frames) or not frames:
                sums[row["metric"]] += float(row["self"] or 0)
        return tuple(sums[metric] for metric in METRICS)

    def total(self, name, metric):
        [row] = [row for row in self.rows if row["name"] == name and row["metric"] == metric]
        return float(row["sum"])


@needs_plain_build
@not_emulated("it uses the host's allocators, programs and Valgrind")
class HeapCase(Case):
    def count(self, *command, options=(), **keywords):
        done = self.stint("run", "--heap", *options, "-o", "run.json", "--", *command, **keywords)
        self.assertNotIn("dropped", done.stderr)
        return Run(done, self.rows("report", "run.json", "--stats", "sum,self"))
