"""Saved results from a busy machine, and unclear rows that must not pass."""

import json
import random

from harness import Case
from planted import MS, Profile

BATCH = {"better": "lower", "combine": "level", "each": "batch", "figure": "median", "unit": "ns"}


class Waiting(Case):
    def compare(self, *options, status):
        document = json.loads(self.stint("compare", "old", "new", "--format", "json", *options, status=status).stdout)
        self.notes, self.headline = " ".join(document["notes"]), document["headline"]
        return {row["name"]: row["verdict"] for row in reversed(document["rows"])}

    def zones(self, side, wait, busy=100, items=None, **zones):
        """In milliseconds. A zone is one time or a list of calls, and `wait` may be a list with one for each run."""
        for run in range(5):
            waited = wait[run] if isinstance(wait, list) else wait
            profile = Profile(elapsed_ns=(busy + waited) * MS, busy_ns=busy * MS, cpu_wait_ns=waited * MS, cores=2)
            for name, calls in zones.items():
                profile.zone(name, [time * MS + run for time in (calls if isinstance(calls, list) else [calls])],
                             run=f"{side}{run}", fields={"items": items})
            self.write(f"{side}/{run}.json", profile.text())

    def benchmarks(self, side, wait, rows):
        """`rows` has the times and the CPU time of each (name, threads), in ns."""
        for run in range(6):
            profile = Profile("bench", elapsed_ns=(200 + wait) * MS, busy_ns=200 * MS, cpu_wait_ns=wait * MS, cores=2)
            for (name, threads), (times, cpu) in rows.items():
                time = times[run] if isinstance(times, list) else times
                for metric, value in ("time", time), ("cpu", cpu):
                    profile.add(name, [value + run], metric=metric, run=f"{side}{run}", threads=threads)
            self.write(f"{side}/{run}.json", json.dumps({
                **json.loads(profile.text()), "version": 2, "labels": [{"key": "threads", "counts_threads": True}, {"key": "run"}],
                "metrics": [{**BATCH, "name": "time", "role": "time", "main": True},
                            {**BATCH, "name": "cpu", "role": "cpu", "derived": True}]}))

    def test_one_row_may_hold_all_of_the_waiting(self):
        for old_wait, new_wait in (40, 40), (60, 30), (0, 8):
            self.zones("old", old_wait, a=95 + old_wait, b=5)
            self.zones("new", new_wait, a=87 + new_wait, b=13)
            self.assertEqual(self.compare("--filter", "b", status=3)["b"], "unclear")
            self.assertIn("waited for a CPU long enough", self.notes)
            self.stint("compare", "new", "old", "--filter", "b", status=3)

    def test_a_small_row_is_judged_on_a_quiet_machine(self):
        for busy, old_wait, new_wait in (1000, 3, 6), (100, 4, 4), (1, 0.1, 0.3), (100, 0, [0, 0, 90, 0, 0]):
            self.zones("old", old_wait, busy, b=0.1)
            self.zones("new", new_wait, busy, b=0.2)
            self.compare(status=1)
            self.stint("compare", "new", "old")

    def test_more_than_all_the_waiting_is_slower(self):
        self.zones("old", 20, b=5)
        self.zones("new", 20, b=50)
        self.compare(status=1)

    def test_waiting_makes_no_calls(self):
        self.zones("old", 40, b=[0.2] * 20)
        for calls, status in ([0.2] * 30, 1), ([0.3] * 21, 3):
            self.zones("new", 40, b=calls)
            self.compare(status=status)

    def test_a_row_that_fills_the_run_held_the_old_waiting_too(self):
        self.zones("old", 100, 100, a=200)
        self.zones("new", 150, 150, a=300)
        self.compare(status=1)

    def test_a_tail_needs_less_waiting_than_a_median(self):
        self.zones("old", 20, b=[0.1] * 200)
        self.zones("new", 20, b=[0.1] * 196 + [4] * 4)
        self.compare("--stat", "p99", status=3)
        self.zones("new", 20, b=[0.5] * 200)
        for statistic in "median", "mean":
            self.compare("--stat", statistic, status=1)

    def test_a_total_has_the_waiting_of_its_runs(self):
        self.zones("old", 0, a=50, b=50)
        self.zones("new", 50, a=50, c=100)
        self.assertEqual(self.compare(status=3)["total"], "unclear")
        self.zones("new", 20, 500, a=60, b=50, c=400)
        self.assertEqual(self.compare(status=1), {"a": "unclear", "b": "same", "c": "added", "total": "slower", "geomean": "unclear"})

    def test_a_rate_follows_its_time(self):
        self.zones("old", 30, items=1000, b=5)
        self.zones("new", 30, items=1000, b=15)
        self.compare("--metric", "items_per_second", status=3)
        self.zones("new", 30, items=300, b=5)
        self.compare(status=1)

    def test_the_old_sides_waiting_hides_no_regression(self):
        for names in "a", "abcd":
            zones = dict.fromkeys(names, 200 / len(names))
            self.zones("old", 100, 100, **zones)
            self.zones("new", 0, 200, **zones)
            self.compare(status=3)
            self.stint("compare", "old", "old")

    def test_only_a_benchmark_with_threads_holds_waiting(self):
        for threads, cpu, status in (2, 1000, 3), (1, 1000, 1), (2, 2000, 1):
            self.benchmarks("old", 0, {("a", threads): (1000, 1000)})
            self.benchmarks("new", 20, {("a", threads): (2000, cpu)})
            self.compare(status=status)

    def test_an_unclear_loss_with_a_slower_cpu_time_is_no_pass(self):
        times = [1000, 1000, 1050, 1900, 2000, 2400]
        self.benchmarks("old", 0, {("a", 2): (times, 1000)})
        for factor, cpu, status in (1.4, 1400, 3), (1.4, 1000, 0), (0.9, 1400, 3), (0.9, 1080, 0):
            self.benchmarks("new", 0, {("a", 2): ([time * factor for time in times], cpu)})
            self.assertEqual(self.compare(status=status)["a"], "unclear")
            self.assertEqual("CPU time" in self.notes, status == 3)

    def logs(self, side, runs):
        for run, rows in enumerate(runs):
            self.write(f"{side}/{run}.log", "".join(f"{name} {time + run / 100:.3f}ms\n" for name, time in rows.items()))

    def test_one_disturbed_old_run_lets_no_large_loss_pass(self):
        others = {f"step{i}": 100 for i in range(19)}
        self.logs("old", [{"a": time, **others} for time in (100, 100, 100, 100, 100, 190)])
        for times, status in ([160] * 6, 3), ([160] * 5 + [100], 0):
            self.logs("new", [{"a": time, **others} for time in times])
            self.assertEqual(self.compare(status=status)["a"], "unclear")
            self.assertEqual("a looks over 25% worse in every new run" in self.notes, status == 3)

    def test_a_doubled_row_with_no_interval_is_no_pass(self):
        self.logs("old", [{"a": 100, "b": 100}, {"a": 100}, {"a": 100}])
        self.logs("new", [{"a": 100, "b": 900}] * 3)
        self.compare(status=3)
        self.assertIn("b looks at least twice as bad", self.notes)

    def test_noisy_results_of_one_program_pass(self):
        generator = random.Random(1)
        for _ in range(20):
            for side in "old", "new":
                self.logs(side, [{f"step{i}": 100 * generator.lognormvariate(0, 0.15) for i in range(20)} for _ in range(6)])
            self.compare(status=0)

    def test_a_removed_benchmark_is_named_in_every_format(self):
        self.benchmarks("old", 0, {("a", 1): (1000, 1000), ("b", 1): (1000, 1000)})
        self.benchmarks("new", 0, {("a", 1): (1000, 1000)})
        self.compare(status=0)
        self.assertEqual(self.headline, "Nothing got slower; b with threads=1 is gone.")
        self.assertIn("b with threads=1 is only on the old side", self.stint("compare", "old", "new", "--format", "csv").stderr)

    def turns(self, side, main_end, worker_start):
        """In ms. The main thread and a worker each work for 20, and the run ends with the later of them."""
        for run in range(5):
            profile = Profile(elapsed_ns=(max(main_end, worker_start + 20) + 1) * MS + run)
            lives = {"1": (0, main_end), "2": (worker_start, worker_start + 20)}
            for thread in lives:
                profile.zone("work", [20 * MS + run], thread=thread, run=f"{side}{run}")
            threads = [{"labels": {"run": f"{side}{run}", "thread": thread}, "start": 1 + start * MS, "end": 1 + end * MS + run}
                       for thread, (start, end) in lives.items()]
            self.write(f"{side}/{run}.json", json.dumps({**json.loads(profile.text()), "participants": threads}))

    def test_a_thread_s_last_zone_neither_makes_nor_hides_a_regression(self):
        for old, new, status, words in ((41, 21), (20, 21), 3, "lives overlap less"), ((21, 0), (42, 21), 3, "waiting for each other"), \
                                       ((20, 0), (20, 21), 1, ""), ((42, 21), (42, 21), 0, ""):
            self.turns("old", *old)
            self.turns("new", *new)
            self.compare(status=status)
            self.assertIn(words, self.notes)
