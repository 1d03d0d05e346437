"""What the tests of benchmark programs share."""

from harness import BUILD, Case, parse_csv

EXACT, FAULTY, REAL = (BUILD / "tests" / "bench" / name for name in ("exact", "faulty", "real"))


class BenchCase(Case):
    def bench(self, program, *arguments, **options):
        return self.execute(program, "--warmup", "0", *arguments, **options)

    def measure(self, program, pattern, *arguments, **options):
        """The CSV rows of the chosen benchmarks, with times in nanoseconds."""
        return parse_csv(self.bench(program, "--filter", pattern, "--format", "csv", "--unit", "ns", *arguments,
                                    **options).stdout)

    def medians(self, program, pattern, *arguments, **options):
        """The median of each metric of one benchmark."""
        rows = self.measure(program, pattern, "--stats", "median", *arguments, **options)
        medians = {row["metric"]: float(row["median"]) for row in rows}
        self.assertEqual(len(medians), len(rows))
        return medians

    def assert_close(self, actual, expected, share=1e-9):
        self.assertAlmostEqual(float(actual), expected, delta=abs(expected) * share)
