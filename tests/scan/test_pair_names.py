"""A line of pairs gives no sample if its name would hold a measurement, or its value is none."""

from scanning import ScanCase

STEPS = "step: 2 ms\n" * 300


class PairNames(ScanCase):
    def expect_bad(self, lines, reason):
        for line in lines:
            with self.subTest(line):
                self.expect(f"{STEPS}{line}\n", {"step": [2e6] * 300}, warning=f"log:301: 1 line .*{reason}")

    def test_a_measurement_is_no_part_of_a_name(self):
        self.expect_bad(["time = 16.1259442 , rate = 121.5 MiB/s", "time: 16, rate: 5 MB/s", "time=1.5, rate=5 MB/s",
                         "loss: 0.52, time: 3 s", "rate: 100 MB/s, time: 3 s", "took 1.5 s, rate: 5 MB/s",
                         "residual=1.234567e-05 solve: 3 s", "shift: -0.5; solve: 3 s"], "has several numbers")
        self.refuse("time = 1.25 , rate = 12.5 MiB/s\ntime = 1.5 , rate = 11.5 MiB/s\n", "not recognised")

    def test_a_setting_may_be(self):
        for name in ("period=5s", "alpha=0.5 solve", "alpha = 0.5", "lr=0.00001", "n: 100, solve", "gcc 12.2.0 -O2",
                     "host: 10.0.0.1 ping", "size: 4 KB, copy", "sort<int>"):
            with self.subTest(name):
                self.expect(f"{STEPS}{name}: 3 ms\n", {"step": [2e6] * 300, name: [3e6]})

    def test_a_date_is_no_sample(self):
        self.expect_bad(["Started at Mon Apr 25 19:56:23 BST 2016", "Mon Apr  5 07:56:23 PM UTC 2016", "Built Apr 25 2016",
                         "Built on 25 April 2016", "Built April 25, 2016", "Date: 2016-04-25 19:56:23 +0100"], "ends in a date")
        self.expect("Decode 8 2016\nDecode 8 2017\n", {"Decode 8": [2016, 2017]}, "--as", "pairs")

    def test_a_version_is_no_sample(self):
        for line in "left-pad==16.8", "left-pad == 16.8", "left-pad>=1.2", "left-pad ~= 1.2":
            self.refuse(line + "\n", "not recognised")
        self.expect("a=1\n" * 300 + "a==2\n", {"a": [1] * 300}, "--as", "pairs", warning="is a comparison")
        self.expect("elapsed == 2 s\n", {"elapsed": [2e9]})

    def test_a_pattern_reads_a_rate(self):
        self.write("log", "time = 1.5 , rate = 12.5 MiB/s\ntime = 1.5 , rate = 2 GiB/s\n")
        rows = self.rows("scan", "log", "--pattern", r"rate =\s*(?<value>)", "--stats", "median")
        self.assertEqual({row["unit"]: float(row["median"]) for row in rows}, {"MiB/s": 12.5, "GiB/s": 2})

    def test_the_warning_shows_a_lost_time_before_a_banner(self):
        self.expect(f"Welcome\n{STEPS}step: 3 ms (cached)\n", {"step": [2e6] * 300}, warning=r"log:302: 2 lines .*\(cached\)")
