"""The overview of a real program with planted sleeps, which last at least as long as planted."""

import re

from harness import CLANG
from support import OpenMPCase

PROGRAM = """#include <unistd.h>
int main(void) {
#pragma omp parallel for schedule(static) num_threads(2)
    for (int i = 0; i < 2; i++)
        usleep(i ? 200000 : 50000);
}
"""


class Overview(OpenMPCase):
    def test_its_figures_are_those_of_the_threads_own_rows(self):
        self.execute(CLANG, "-g", "-fopenmp", self.write("app.c", PROGRAM), "-o", "app")
        self.record("./app")
        rows = self.report("--metric", "time", "--by", "thread", "--unit", "ms")
        works = {}
        for row in rows:
            if re.fullmatch(r"omp parallel[^;]*(;omp loop[^;]*)?", row["name"]):
                works[row["thread"]] = works.get(row["thread"], 0) + float(row["self"])
        self.assertGreater(works["main"], 49)
        self.assertGreater(works["omp-1"], 199)
        printed = self.stint("report", "p.json", "--unit", "ms", "--digits", "8").stdout
        region, loop = (re.split(r"  +", re.search(rf"^omp {name} .*", printed, re.MULTILINE)[0]) for name in ("parallel", "loop"))
        self.assertAlmostEqual(float(region[4][:-3]), sum(works.values()), delta=0.01)
        self.assertAlmostEqual(float(region[-1][1:]), 2 * max(works.values()) / sum(works.values()), delta=0.001)
        sleeps = sorted(float(row["self"]) for row in rows if re.search(r";omp loop[^;]*$", row["name"]))
        expected = sleeps[0], sum(sleeps) / 2, sleeps[1], (sleeps[1] - sleeps[0]) / 2**0.5
        for cell, figure in zip(loop[-4:], expected):
            self.assertAlmostEqual(float(cell.lstrip("~")[:-3]), figure, delta=0.01)
