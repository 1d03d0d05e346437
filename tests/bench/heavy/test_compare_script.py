"""Google Benchmark's compare.py, which needs SciPy, on the files of a benchmark program."""

import sys

from support import EXACT, BenchCase


class CompareScript(BenchCase):
    def test_it_reads_the_files(self):
        for name, cost in (("old.json", "2000"), ("new.json", "2500")):
            done = self.bench(EXACT, "--benchmark_filter=plain", "--benchmark_out=" + name, env={"COST": cost})
            self.assertIn("median", done.stdout)
        done = self.execute(sys.executable, "/usr/share/benchmark/compare.py", "--no-color", "benchmarks", "old.json",
                            "new.json")
        self.assertRegex(done.stdout, r"plain +\+0\.2500 +\+0\.2500 +2000 +2500")
        self.assertIn("U Test, Repetitions: 6 vs 6", done.stdout)
