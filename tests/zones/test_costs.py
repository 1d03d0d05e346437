"""The cost of zones stays out of self times, and a hot zone's interval holds its rare long calls."""

from zones import PROGRAMS, REAL_CLOCK, ZoneCase

COSTS = PROGRAMS / "costs"


class Overhead(ZoneCase):
    def test_each_kind_of_child_has_its_cost_taken_out(self):
        for clock in "", "monotonic":
            self.record(COSTS, "short_children", env={**REAL_CLOCK, "STINT_CLOCK": clock})
            rows = self.table(stats="count,sum,self,overhead")
            for parent in "block", "named", "steps", "hot", "phases":
                with self.subTest(parent, clock=clock):
                    [child] = [row for name, row in rows.items() if name.startswith(parent + ";") and "@" not in name]
                    total, own, overhead = (float(rows[parent][key] or 0) for key in ("sum", "self", "overhead"))
                    self.assertAlmostEqual(own + float(child["self"]) + overhead, total, delta=1)
                    self.assertGreaterEqual(min(own, float(child["self"])), 0)
                    # No processor records a call in under a tenth of a nanosecond.
                    self.assertGreater(overhead, min(int(child["count"]) / 10, total - float(child["sum"]) - 1))

    def test_a_long_call_gets_the_cost_of_its_children_in_earlier_intervals(self):
        self.stint("run", "--every", "2ms", "-o", "part.json", COSTS, "short_children", env=REAL_CLOCK)
        rows = self.table(stats="overhead", files=sorted(self.folder.glob("part-*.json")))
        for parent, child in ("block", "child"), ("named", "run-time child"), ("steps", "step"):
            self.assertGreaterEqual(float(rows[parent]["overhead"]) + 1, 0.99 * float(rows[f"{parent};{child}"]["overhead"]))

    def test_a_replaced_clock_has_no_overhead(self):
        self.record(COSTS, "short_children")
        self.assertEqual({row["overhead"] for row in self.table(stats="overhead").values()}, {""})


class RareCalls(ZoneCase):
    def estimate(self, shape):
        row = self.record(COSTS, "rare_calls", shape)["push"]
        truth, self.clock_reads = map(int, self.done.stdout.split())
        return float(row["sum"]) / truth, float(row["error"]) / truth

    def test_long_calls_that_recur_are_in_the_sum(self):
        for shape in "periodic", "random", "slower", "periodic pauses", "resumes after pauses", "periodic sibling":
            with self.subTest(shape):
                total, error = self.estimate(shape)
                self.assertAlmostEqual(total, 1, delta=min(error, 0.15))
                self.assertLess(error, 0.6)

    def test_the_interval_holds_those_that_do_not(self):
        for shape in "once", "doubling":
            with self.subTest(shape):
                total, error = self.estimate(shape)
                self.assertAlmostEqual(total, 1, delta=error)
                self.assertLess(error, 1.5)

    def test_the_interval_holds_long_calls_of_any_length(self):
        for length in 2000, 10_000, 40_000, 200_000:
            for rarity, between in (500, 0), (2000, 0), (2000, 1000), (20_000, 100):
                with self.subTest(length=length, rarity=rarity, between=between):
                    rows = self.record(COSTS, "trials_of_long_calls", f"100000 {length} {rarity} {between}")
                    trials = [(rows[f"{trial};push"], int(truth)) for trial, truth in enumerate(self.done.stdout.split())]
                    self.assertGreaterEqual(sum(abs(float(row["sum"]) - truth) <= float(row["error"]) for row, truth in trials), 17)

    def test_ordinary_zones_keep_their_error_and_their_cost(self):
        for shape, most_reads in ("plain", 20_000), ("sibling", 20_000), ("pauses", 120_000):
            with self.subTest(shape):
                total, error = self.estimate(shape)
                self.assertAlmostEqual(total, 1, delta=0.015)
                self.assertLess(error, 0.015)
                self.assertLess(self.clock_reads, most_reads)

    def test_the_zones_inside_a_long_call_show_its_length(self):
        row = self.record(COSTS, "long_last_call")["outer"]
        self.assertAlmostEqual(float(row["sum"]) / (40 * 1_009_999), 1, delta=0.01)


class FirstPasses(ZoneCase):
    def test_they_are_all_counted_and_timed(self):
        for where in "early", "late":
            with self.subTest(where):
                self.record(COSTS, "first_passes", where)
                row = self.table(stats="first.count,first.mean,later.count,later.mean")["op"]
                self.expect(row, **{"first.count": 100, "later.count": 99900})
                self.assertAlmostEqual(float(row["first.mean"]), 799, delta=0.1)
                self.assertAlmostEqual(float(row["later.mean"]), 10, delta=0.01)

    def test_a_mark_at_the_start_of_the_call_keeps_the_zone_cheap(self):
        self.record(COSTS, "first_passes", "early")
        self.assertLess(int(self.done.stdout), 3000)

    def test_the_count_is_exact_with_the_real_clock(self):
        self.record(COSTS, "first_passes", "early", env=REAL_CLOCK)
        self.expect(self.table(stats="count,first.count")["op"], **{"count": 100000, "first.count": 100})
