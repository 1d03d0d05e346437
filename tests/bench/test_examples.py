"""The libgcrypt suite, and benchmarks together with zones."""

from harness import BUILD, parse_csv
from support import BenchCase

SUITE, ZONED = BUILD / "examples" / "gcrypt" / "suite", BUILD / "tests" / "bench" / "zoned"


class Examples(BenchCase):
    def test_every_benchmark_of_the_libgcrypt_suite_runs(self):
        names = self.execute(SUITE, "--list").stdout.splitlines()
        self.assertIn("AES/mode:CTR/offset:1", names)
        rows = self.measure(SUITE, ".", "--min-time", "1x", "--processes", "1", "--metric", "slope")
        self.assertEqual(len(rows), len(names))

    def test_zones_print_one_table(self):
        self.assertEqual(self.bench(ZONED, "--min-time", "9x").stderr.count("adding"), 1)

    def test_stint_run_collects_every_processs_zones(self):
        self.stint("run", "-o", "zones.csv", "--", ZONED, "--min-time", "9x", "--warmup", "0")
        rows = parse_csv((self.folder / "zones.csv").read_text())
        self.assertEqual([row["count"] for row in rows if row["name"] == "adding"], ["60"])
