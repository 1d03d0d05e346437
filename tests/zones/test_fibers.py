"""Zones that cross have no times, and suspended ones have the right ones."""

from harness import BUILD, CLANGXX, ROOT, needs_plain_build
from zones import PROGRAMS, REAL_CLOCK, ZoneCase

FIBERS = PROGRAMS / "fibers"


@needs_plain_build
class Crossing(ZoneCase):
    def expect_crossed(self, rows, *names):
        for name in names:
            self.assertFalse(float(rows[name]["sum"] or 0), name)
            self.assertGreater(int(rows[name]["open"]), 0)
            self.assertRegex(self.done.stderr, f'zones cross.*stint_suspend.*"{name}"')

    def test_ends_by_hand_on_other_stacks(self):
        for scenario in ("cross", "cross_within_the_stack"):
            for env in (REAL_CLOCK, {}):
                self.record(FIBERS, scenario, "by hand", env=env, options=["--trace", "trace.json"])
                rows = self.table("--flat")
                self.expect_crossed(rows, "a", "c")
                slices = [event["name"] for event in self.load("trace.json")["traceEvents"] if event["ph"] == "X"]
                self.assertEqual(set(slices) - {"scheduler"}, {"b"})
            self.expect(rows["b"], count=1, sum=130)  # the middle one got its own end

    def test_the_zone_around_them_gets_their_time_back(self):
        self.expect(self.record(FIBERS, "cross", "by hand")["scheduler"], sum=245, self=245 - 130)

    def test_blocks(self):
        for env in (REAL_CLOCK, {}):
            rows = self.record(FIBERS, "cross", "in blocks", env=env)
            self.assertIn("zones cross", self.done.stderr)
            self.assertEqual(sum(int(row["count"] or 0) for name, row in rows.items() if name.endswith(";request;request")), 0)
        self.expect(rows["scheduler;request"], count=1, sum=144)

    def test_what_only_looks_like_it(self):
        for env in (REAL_CLOCK, {}):
            self.assertEqual(self.counts(self.record(FIBERS, "distant_frames", env=env)), {"all": 1, "all;step 1": 6})
            self.assertEqual(self.warnings(), [])
            self.assertEqual(self.counts(self.record(FIBERS, "next_while_paused", env=env)), {"block": 3, "next": 2})
            self.assertEqual(self.warnings(), [])


@needs_plain_build
class Suspension(ZoneCase):
    def on_both_paths(self, *scenario):
        counts = self.counts(self.record(FIBERS, *scenario, env=REAL_CLOCK))
        self.assertEqual(self.warnings(), [])
        rows = self.record(FIBERS, *scenario)
        self.assertEqual((self.counts(rows), self.warnings()), (counts, []))
        return rows

    def test_each_call_has_the_time_in_which_it_ran(self):
        rows = self.on_both_paths("suspend", "by hand")
        for name in "abc":
            self.expect(rows[name], count=1, sum=15)
        self.expect(rows["scheduler"], count=1, sum=200, self=200)
        rows = self.on_both_paths("suspend", "in blocks")
        self.expect(rows["request"], count=3, sum=54, min=8, max=28, self=33, items=9)
        self.expect(rows["request;reply"], count=3, sum=12)

    def test_phases_and_next(self):
        rows = self.on_both_paths("suspend", "in phases")
        self.expect(rows["phase"], count=3, sum=45, self=0)
        self.expect(rows["phase;first"], count=3, sum=9)
        self.expect(rows["phase;second"], count=3, sum=36)
        self.expect(rows["phase@ops"], sum=3)

    def test_calls_that_never_go_on_are_open(self):
        self.expect(self.on_both_paths("never_resume", "in blocks")["request"], count=0, open=3)

    def test_another_thread_inside_its_own_zone(self):
        rows = self.on_both_paths("move")
        self.expect(rows["worker;moved"], count=1, sum=27)
        self.expect(rows["worker"], sum=1007, self=1000)
        self.expect(self.on_both_paths("move", "with a reset")["worker;moved"], sum=7)

    def test_the_timeline_has_each_stretch(self):
        self.record(FIBERS, "suspend", "by hand", options=["--trace", "trace.json"])
        events = self.load("trace.json")["traceEvents"]
        self.assertEqual([(event["ts"], event["dur"]) for event in events if event["name"] == "a"],
                         [(0.001, 0.010), (0.131, 0.005)])

    def test_the_example(self):
        source = (ROOT / "examples/coroutines/coroutines.cpp").read_text()
        self.write("plain.cpp", source.replace("stint_suspend()", "nullptr"))
        self.write("whole.cpp", source)
        for name in ("plain", "whole"):
            self.execute(CLANGXX, "-std=c++20", f"-I{ROOT}/include", f"{name}.cpp", BUILD / "lib/libstint.a", "-o", name)
        for program in (BUILD / "examples/coroutines/coroutines", "./whole"):
            counts = self.counts(self.record(program))
            self.assertEqual(counts, {"Queue::drain": 2, "request": 50, "request;parse": 50, "request;query": 50,
                                      "request;reply": 50, "latency": 50})
            self.assertEqual(self.warnings(), [])
        self.record("./plain")
        self.assertRegex(self.done.stderr, 'zones cross.*"request"')
