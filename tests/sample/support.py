"""What the tests of the sampler share."""

import math
from collections import defaultdict

from harness import BUILD, STINT, Case, needs_plain_build, not_emulated

PROGRAMS = BUILD / "tests" / "sample"


class Run:
    """A sampled run. Its times are in milliseconds."""

    def __init__(self, done, rows):
        self.done, self.rows = done, rows

    def measured(self, name):
        """The sum of the program's own lines NAME MILLISECONDS."""
        values = [float(line.split()[1]) for line in self.done.stdout.splitlines() if line.split()[0] == name]
        assert values, f"the program printed no {name}"
        return sum(values)

    def time(self, *frames, metric="on_cpu", thread=None):
        """The time of the stacks that have all these frames, in this order."""
        return sum(ms for stack, ms in self.stacks(metric, thread).items()
                   if all(frame in rest for rest in [iter(stack)] for frame in frames))

    def stacks(self, metric, thread=None):
        stacks = defaultdict(float)
        for row in self.rows:
            if row["metric"] == metric and thread in (None, row.get("thread")):
                stacks[tuple(row["name"].split(";"))] += float(row["self"] or 0)
        return stacks

    def __str__(self):
        return "\n".join([self.done.stdout, *(" ".join(row.values()) for row in self.rows if float(row["self"] or 0))])


@needs_plain_build
@not_emulated("qemu has no perf events or seccomp, and /proc shows its own stacks")
class SampledCase(Case):
    """Perf events are used if the machine allows them. A subclass with `launcher = DENIED` gets timers."""

    launcher: tuple = ()
    command = STINT

    def sample(self, *command, rate=1000, before=(), **options):
        done = self.execute(*self.launcher, *before, self.command, "run", f"--sample={rate}", "-o", "run.json", "--",
                            *command, **options)
        return Run(done, self.rows("report", "run.json", "--by", "thread", "--stats", "self", "--unit", "ms", "--all"))

    def assert_near(self, run, actual, expected, share=0.2, ms=20):
        self.assertAlmostEqual(actual, expected, delta=share * expected + ms, msg=f"\n{run}")

    def assert_sampled(self, run, actual, expected):
        """For a part of a thread's CPU time. On a busy machine it is chance which ticks fall in it."""
        by_ticks = self.launcher or "perf events are denied" in run.done.stderr
        self.assertGreater(actual, 0, run)
        self.assert_near(run, actual, expected, ms=(8 if by_ticks else 3) * math.sqrt(expected))


DENIED = (PROGRAMS / "confined", "deny")
