"""Misuse and limits cost the user as little as they can, and are said."""

import re

from harness import sizes
from zones import FAULTS, FIGURES, REAL_CLOCK, ZoneCase


class Faults(ZoneCase):
    def on_both_paths(self, scenario, counts, *warnings):
        for env in (REAL_CLOCK, {}):
            rows = self.record(FAULTS, scenario, env=env)
            self.assertEqual(self.counts(rows), counts)
            self.assertEqual(len(self.warnings()), len(warnings), self.done.stderr)
            for warning in warnings:
                self.assertRegex(self.done.stderr, warning)
        return rows

    def test_missing_end_inside_a_block(self):
        rows = self.on_both_paths("missing_end_in_block", {"frame": 10, "frame;leaky": 5, "later": 1},
                                  r'missing end.*"leaky" at \S*faults.c:9')
        self.expect(rows["frame;leaky"], sum=50, open=5)

    def test_missing_end_in_a_loop_does_not_pile_up(self):
        self.on_both_paths("missing_end_in_loop", {"leaky": 5000, "leaky;later": 9999, "later": 1},
                           r'missing end.*"leaky"')

    def test_extra_end(self):
        rows = self.on_both_paths("extra_end", {"frame": 10, "frame;inner": 10, "later": 1},
                                  r"extra end at \S*faults.c:\d+", r'stint_end\(\) after "frame"')
        self.expect(rows["frame"], sum=70)

    def test_a_phases_end_checks_the_name(self):
        self.on_both_paths("wrong_phase", {"outer": 1, "outer;inner": 0, "later": 1}, r'stint_phase_end\("other"\)',
                           r'missing end.*"inner"')

    def test_longjmp(self):
        counts = {"outer": 1, "outer;jumped": 0, "outer;jumped;finished": 2001, "outer;later": 667}
        rows = self.on_both_paths("jumps", counts, r'missing end.*"jumped"')
        self.expect(rows["outer"], self=0)

    def test_exit_does_not_end_a_block_that_longjmp_left(self):
        for depth in *range(0, 640, 16), 20000:
            with self.subTest(depth):
                self.expect(self.record(FAULTS, "last_call_jumps", str(depth))["jumped"], count=0, open=1)
                self.assertRegex(self.done.stderr, r'missing end.*"jumped"')
        rows = self.record(FAULTS, "jumps_and_exits", "0")
        self.expect(rows["running"], count=1, sum=1003)
        self.expect(rows["running;jumped"], count=0, open=1)

    def test_a_hot_zone_that_longjmp_left(self):
        rows = self.record(FAULTS, "hot_call_jumps")
        self.assertEqual(list(rows), ["hot"])
        self.expect(rows["hot"], open=1)
        self.assertLessEqual(float(rows["hot"]["sum"]), 200)
        self.assertRegex(self.done.stderr, r'missing end.*"hot"')

    def test_a_hot_zone_inside_calls_that_longjmp_left_counts_once(self):
        for jumps in "1", "4":
            self.record(FAULTS, "jumps_over_hot_calls", jumps)
            rows = self.table("--total")
            self.expect(rows["outer"], sum=16, self=0)
            self.expect(rows["total"], sum=16)

    def test_reading_a_name_that_is_not_utf8(self):
        self.record(FAULTS, "reads_latin1")

    def test_ends_still_pair_past_the_depth_limit(self):
        rows = self.record(FAULTS, "deep_by_hand")
        self.expect(rows["outer;later"], count=1)
        levels = self.table("--flat")["level"]
        self.assertEqual(int(levels["count"]) + int(levels["open"]), 5000)
        self.assertNotIn("extra end", self.done.stderr)

    def test_100000_names_from_one_buffer(self):
        rows = self.record(FAULTS, "many_names", options=["--top", "1"])
        self.assertEqual(len(rows), 100000)
        self.expect(rows["name 99999"], count=1, sum=99999)
        self.expect(rows["name 0"], count=2)

    def test_a_full_arena_counts_what_it_drops(self):
        rows = self.record(FAULTS, "many_names", env={"STINT_ARENA_MB": "1"})
        dropped = int(re.search(r"arena of 1024 KiB is full: (\d+) calls", self.done.stderr)[1])
        self.assertEqual(sum(self.counts(rows).values()) + dropped, 100001)
        self.expect(rows["name 0"], count=2)

    def test_odd_names(self):
        self.assertEqual(list(self.record(FAULTS, "odd_names")),
                         ["(null)", "", "a\\;b", "\\\\xff\\\\xfe", "日本語", "x" * 4096])

    def test_a_clock_that_steps_back(self):
        self.expect(self.record(FAULTS, "step_back")["zone"], count=2, sum=100, min=0)
        self.assertIn("the clock stepped back during 1 call", self.done.stderr)

    def test_zones_in_signal_handlers(self):
        self.record(FAULTS, "signals", env=REAL_CLOCK, options=["--top", "1"])
        counts = self.counts(self.table("--flat"))
        dropped = re.search(r"(\d+) calls were dropped", self.done.stderr)
        self.assertEqual(counts.pop("handler", 0) + (int(dropped[1]) if dropped else 0), int(self.done.stdout))
        self.assertEqual(sum(counts.values()), 200000)

    def test_errno_is_kept(self):
        self.execute(FAULTS, "keeps_errno", env={"STINT_LOG": "all"})
        self.execute("sh", "-c", '"$0" keeps_errno 2>&-', FAULTS, env={"STINT_LOG": "all", **REAL_CLOCK})

    @sizes(5, 60)
    def test_an_overwritten_arena_does_not_hurt_the_reader(self, seeds):
        noticed = 0
        for seed in range(seeds):
            done = self.stint("run", "-o", "profile.json", "--trace", "trace.json", FAULTS, "scribble", seed)
            noticed += "overwrote the recorder's memory" in done.stderr
            self.load("trace.json")
        self.assertGreater(noticed, 0)

    def test_bad_settings_are_named(self):
        done = self.execute(FIGURES, "frames", env={"STINT_SKIP": "-1", "STINT_VIEW": "--stats nonsense"})
        self.assertIn("STINT_SKIP is not a whole number", done.stderr)
        self.assertIn("STINT_VIEW is ignored", done.stderr)
        self.assertIn("pressure", done.stderr)
