"""What zones record, with a clock that moves only when the program says so."""

import re
import statistics
import time

from harness import parse_csv
from zones import FIGURES, REAL_CLOCK, ZoneCase


class Figures(ZoneCase):
    def test_tree_of_statistics(self):
        rows = self.record(FIGURES, "frames")
        self.assertEqual(self.warnings(), [])
        self.expect(rows["step"], count=10, sum=106000, self=1000, min=6100, max=15100)
        self.expect(rows["step;waves"], count=10, sum=55000, self=55000, mean=5500, estimated=1, items=None)
        self.assertAlmostEqual(float(rows["step;waves"]["sd"]), statistics.stdev(range(1000, 10001, 1000)))
        self.assertAlmostEqual(float(rows["step;waves"]["median"]), 5500, delta=55)
        self.expect(rows["step;pressure"], items=500, per_item=100, median=5000)
        self.expect(rows["step@field_mul"], count=10, sum=130, self=0, mean=13)
        self.expect(rows["step;pressure@field_mul"], sum=120, self=120, median=None)
        self.expect(rows["step;pressure@queue"], count=10, sum=55, median=5.5, min=1, max=10)
        self.assertEqual({row["ship"] for row in rows.values()}, {"aurora"})

    def test_the_library_and_the_command_give_one_table(self):
        alone = self.execute(FIGURES, "frames")
        self.assertEqual(alone.stdout, "")
        self.assertIn("pressure", alone.stderr)
        self.assertEqual(self.stint("run", FIGURES, "frames").stderr, alone.stderr)

    def test_skip_leaves_out_all_that_the_first_calls_recorded(self):
        rows = self.record(FIGURES, "frames", env={"STINT_SKIP": "4"})
        self.expect(rows["step"], count=6, self=600, min=10100)
        self.expect(rows["step;pressure"], count=6, items=300)
        self.expect(rows["step@field_mul"], sum=78)
        self.expect(rows["step;pressure@queue"], count=6, min=5)

    def test_skipping_every_call_is_said(self):
        self.assertEqual(self.record(FIGURES, "frames", env={"STINT_SKIP": "10"}), {})
        self.assertEqual(self.warnings(), ["stint: warning: STINT_SKIP left out every call"])

    def test_first_passes(self):
        self.record(FIGURES, "first_passes")
        row = self.table(stats="first.count,first.mean,later.count,later.mean,later.sd")["op"]
        self.expect(row, **{"first.count": 2, "first.mean": 800, "later.count": 8, "later.mean": 100, "later.sd": 0})

    def test_recursion_is_not_counted_twice(self):
        self.record(FIGURES, "recursion", "5")
        self.expect(self.table("--flat")["descend"], count=5, sum=50, self=50)

    def test_calls_past_the_depth_limit_are_counted_as_dropped(self):
        self.record(FIGURES, "recursion", "3000")
        rows = self.table("--flat")
        self.expect(rows["descend"], count=1000, sum=30000)
        self.expect(rows["later"], count=1, sum=7)
        self.assertIn("2000 calls were dropped, past the depth limit of 1000", self.done.stderr)

    def test_next_after_a_block_zone(self):
        for env in ({}, REAL_CLOCK):
            self.assertEqual(self.counts(self.record(FIGURES, "next_in_block", env=env)), {"one": 3, "two": 3, "later": 1})
            self.assertEqual(self.warnings(), [])

    def test_workers_appear_under_the_zone_that_gave_the_work(self):
        rows = self.record(FIGURES, "workers")
        self.expect(rows["job;phase"], count=1, sum=4000, self=0)
        self.expect(rows["job;phase;work"], count=4, sum=10000, wall=4000)
        self.expect(rows["job;phase;work@ops"], sum=20)
        self.expect(rows["job;phase@ops"], sum=120)
        self.expect(rows["(outside zones)@ops"], sum=100)
        self.expect(self.table("--across", "thread")["job;phase;work"], count=4, min=1000, max=4000)
        threads = {row["thread"] for row in self.rows("report", "profile.json", "--by", "thread", "--metric", "time")}
        self.assertEqual(threads, {"boss", "worker", "worker#2", "worker#3"})

    def test_a_pool_thread_changes_its_context(self):
        rows = self.record(FIGURES, "pool")
        self.assertEqual(self.counts(rows), {"left": 1, "left;task": 2, "right": 1, "right;task": 2, "serve": 1,
                                             "serve;idle": 1, "after": 1})
        self.expect(rows["serve"], sum=435, self=5)
        self.assertEqual(self.warnings(), [])

    def test_spans_overlap_and_are_not_subtracted(self):
        rows = self.record(FIGURES, "spans")
        self.expect(rows["serve"], sum=700, self=700)
        self.expect(rows["serve;request"], count=2, min=300, max=600)

    def test_phases_and_marks(self):
        rows = self.record(FIGURES, "phases")
        inner = "outer;inner\033[31m"
        self.expect(rows["outer"], sum=3e6, self=0)
        self.assertGreaterEqual(float(rows[inner + "@cpu"]["sum"]), 19e6)
        self.assertLess(float(rows["outer@cpu"]["self"]), float(rows["outer@cpu"]["sum"]) - 19e6)
        self.assertGreater(float(rows[inner + "@max_rss"]["max"]), 64 << 20)
        self.assertGreater(float(rows["outer@max_rss"]["max"]), 64 << 20)
        self.expect(rows["outer@ops"], sum=5)
        self.expect(rows["(marks);loaded"], sum=3e6)
        self.expect(rows["(marks);done"], sum=5e5)
        self.expect(rows["(marks);done@ops"], sum=4)
        self.expect(rows["(marks);done@time_since_start"], sum=3.5e6)

    def test_log(self):
        def lines(setting):
            log = self.execute(FIGURES, "phases", env={"STINT_LOG": setting, "STINT_OUTPUT": "none"}).stderr
            return re.sub(r"  x[\d.]+  peak [\d.]+ \w+", " +", log).splitlines()

        self.assertEqual(lines("1"), [
            "[   0.000000 s] begin outer",
            "[   0.000000 s]   begin inner\\x1b[31m",
            "[   0.002000 s]   end   inner\\x1b[31m  2.00 ms +  ops=3",
            "[   0.003000 s] end   outer  3.00 ms +  ops=5",
            "[   0.003000 s] mark  loaded  3.00 ms +  ops=5",
            "[   0.003500 s] mark  done  500 us +  ops=4"])
        self.assertIn("[   0.003000 s]   end   plain  1.00 ms", lines("all"))

    def test_a_long_log_line_is_whole(self):
        name = "\033日本語" * 300
        before, begin, end = self.execute(FIGURES, "long_log_lines", name).stdout.splitlines()
        self.assertEqual((before, begin), ("before", "[   0.000000 s] begin " + name.replace("\033", "\\x1b")))
        self.assertCountEqual(re.findall(r"  counter(\d+)=1", end), map(str, range(500)))

    def test_enable_keeps_begins_and_ends_paired(self):
        for env in (REAL_CLOCK, {}):
            rows = self.record(FIGURES, "enable", env=env)
            self.assertEqual(list(rows), ["on", "on;inside", "later"])
            self.assertEqual(self.warnings(), [])
        self.expect(rows["on"], sum=15)

    def test_reset(self):
        rows = self.record(FIGURES, "reset")
        self.assertEqual(self.counts(rows), {"open": 1, "open;kept": 3})
        self.expect(rows["open"], sum=6000, self=0)
        self.expect(rows["open;kept"], min=1000, max=3000, median=2008)
        self.expect(rows["open@ops"], sum=3)
        self.expect(rows["open;kept@level"], count=3, max=-1)

    def test_hot_zones(self):
        for shape, tolerance in (("uniform", 0.03), ("periodic", 0.03), ("long", 1e-12), ("tail", 0.5)):
            with self.subTest(shape):
                rows = self.record(FIGURES, "hot", shape)
                row, truth = rows["outer;hot"], int(self.done.stdout)
                self.expect(row, count=1e6, items=2e6, min=None, max=None, estimated=1)
                self.expect(rows["outer@ops"], sum=1e6)
                self.assertAlmostEqual(float(row["sum"]), truth, delta=min(truth * tolerance, float(row["error"]) + 1))
                self.assertLessEqual(float(row["error"] or 0), truth * tolerance)
                self.assertAlmostEqual(float(rows["outer"]["self"]), 2 * truth - float(row["sum"]), delta=1)

    def test_a_preempted_sample_does_not_outgrow_the_zones_around_it(self):
        rows = self.record(FIGURES, "hot_family", "preempted", options=["--total"])
        self.assertAlmostEqual(sum(float(row["self"]) for row in rows.values()), 64e6, delta=1e3)
        self.assertAlmostEqual(float(rows["outer;parent;sibling"]["sum"]), 30e6, delta=1e3)
        child = rows["outer;parent;child"]
        self.assertAlmostEqual(float(child["sum"]), 24e6, delta=1e3)

    def test_a_hot_zone_lasts_at_least_as_long_as_its_children(self):
        rows = self.record(FIGURES, "hot_family", "rare")
        self.assertAlmostEqual(float(rows["outer;parent"]["sum"]), 555e6, delta=5.1e6)
        self.assertAlmostEqual(sum(float(row["self"]) for row in rows.values()), 560e6, delta=1e3)

    def test_calls_that_were_timed_never_give_way_to_an_estimate(self):
        rows = self.record(FIGURES, "hot_late_calls")
        self.assertAlmostEqual(float(rows["all;dispatch;call;slow"]["sum"]), 90e6, delta=1)
        self.assertAlmostEqual(float(rows["all;dispatch"]["sum"]), 90e6, delta=1e5)

    def test_threads_with_hot_zones_can_follow_one_another(self):
        self.record(FIGURES, "hot_in_turn")
        self.expect(self.table("--stats", "sum,wall")["parse"], sum=2e6, wall=2e6)

    def test_a_hot_zone_does_not_outlast_the_program(self):
        start = time.monotonic_ns()
        row = self.record(FIGURES, "hot_alone", env=REAL_CLOCK)["alone"]
        self.assertTrue(1e8 <= float(row["sum"]) <= time.monotonic_ns() - start, row)

    def test_skip_takes_what_children_counted_out_of_the_skipped_calls(self):
        for threads in (1, 260):
            rows = self.record(FIGURES, "counted_frames", str(threads), env={"STINT_SKIP": "4"})
            for name in ["ops", *"abcdefghi"]:
                self.expect(rows[f"frame@{name}"], count=6 * threads, mean=100, self=0)
                self.expect(rows[f"frame;body@{name}"], count=996 * threads, mean=1)

    def test_a_workers_items_belong_to_the_zone_that_it_adopted(self):
        self.expect(self.record(FIGURES, "workers_items")["job"], count=1, sum=100, items=10, per_item=10, wall=100)

    def test_skip_takes_what_workers_counted_out_of_the_skipped_calls(self):
        for workers, tasks in (("each", 10), ("once", 10), ("new", 6), ("idle", 6)):  # a new thread skips 4 of its own
            with self.subTest(workers):
                rows = self.record(FIGURES, "delegates", workers, env={"STINT_SKIP": "4"})
                self.expect(rows["frame;solve"], count=26, items=130, per_item=20)
                self.expect(rows["frame;solve@level"], count=26)
                self.expect(rows["frame;solve@direct"], count=26, mean=2, self=52)
                self.expect(rows["frame;solve@ops"], count=26, mean=tasks, self=0)
                self.expect(rows["frame@direct"], count=6, mean=6, self=0)
                self.expect(rows["frame@ops"], count=6, mean=3 * tasks, self=0)

    def test_a_counters_mean_is_over_the_calls_of_all_threads(self):
        rows = self.record(FIGURES, "one_thread_counts")
        self.expect(rows["request@errors"], count=400, sum=100, mean=0.25)
        self.expect(rows["request@retries"], count=400, sum=0)
        self.expect(self.record(FIGURES, "delegates", "new")["frame;solve@ops"], count=30, mean=10)

    def test_what_was_counted_under_a_namesake_of_a_phase_counts_once(self):
        self.expect(self.record(FIGURES, "namesake_phases")["a;work@bytes"], sum=300)
        self.expect(self.table("--flat")["work@bytes"], sum=300)

    def test_a_mark_counts_from_the_reset(self):
        rows = self.record(FIGURES, "mark_after_reset")
        self.expect(rows["(marks);done"], sum=1000)
        self.expect(rows["(marks);done@ops"], sum=3)

    def test_a_span_named_like_a_zone_gets_a_warning(self):
        self.record(FIGURES, "span_and_zone")
        self.assertIn('"request" is both a span and a zone', self.done.stderr)

    def test_hot_counts_are_exact_with_the_real_clock_and_skip(self):
        rows = self.record(FIGURES, "hot", "uniform", env={**REAL_CLOCK, "STINT_SKIP": "1000"})
        self.expect(rows["outer;hot"], count=999000, items=1998000)

    def test_values_of_any_sign(self):
        rows = self.record(FIGURES, "values")
        row = rows["(outside zones)@level"]
        self.expect(row, count=1501, min=-685, max=1370)
        self.assertAlmostEqual(float(row["median"]), 342.5, delta=3.4)
        self.assertIn('values of "level" that were NaN', self.done.stderr)
        shared = [row["sum"] for row in self.rows("report", "profile.json", "--metric", "shared")]
        self.assertCountEqual(shared, ["3", "-4"])

    def test_results_from_inside(self):
        done = self.execute(FIGURES, "results")
        self.assertEqual([(row["name"], row["count"]) for row in parse_csv(done.stdout)],
                         [("step", "10"), ("step;waves", "10"), ("step;pressure", "10")])
        self.expect(self.table(files=["saved-figures.json"])["step"], sum=106000)

    def test_real_clocks_agree_with_the_system(self):
        for clock in ("", "monotonic"):
            row = self.record(FIGURES, "sleeps", env={**REAL_CLOCK, "STINT_CLOCK": clock})["sleep"]
            self.assertGreater(float(row["min"]), 19.9e6)
            self.assertLess(float(row["sum"]), int(self.done.stdout) * 1.001)
            self.assertGreater(self.load("profile.json")["runs"][0]["zone_cost_ns"], 0)

    def test_the_fast_path_adds_up(self):
        rows = self.record(FIGURES, "tight", env=REAL_CLOCK)
        self.assertEqual(self.counts(rows), dict.fromkeys(["outer", "outer;one", "outer;two"], 300000))
        self.expect(rows["outer;two"], items=300000)
        overhead = float(self.table(stats="overhead")["outer"]["overhead"])
        self.assertAlmostEqual(sum(float(row["self"]) for row in rows.values()) + overhead, float(rows["outer"]["sum"]), delta=1)
