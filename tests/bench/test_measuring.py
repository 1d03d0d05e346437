"""The figures of a benchmark program, mostly on a clock that makes them exact."""

import json
import os
import random
import re

from harness import needs_one_thread, parse_csv, sizes
from support import EXACT, REAL, BenchCase


class Plain(BenchCase):
    def test_time_leaves_out_the_set_up_and_the_clock_reads(self):
        medians = self.medians(EXACT, "^plain", "--cpu-mhz", "3000")
        self.assertEqual(list(medians), ["time", "cpu", "items_per_second", "bytes_per_second", "cycles_per_byte"])
        for metric, expected in zip(medians, (2000, 2000, 5e6, 2e9, 1.5)):
            self.assert_close(medians[metric], expected)

    @needs_one_thread
    def test_first_pass_is_apart_and_does_not_set_the_iterations(self):
        [row] = self.measure(EXACT, "^cold", "--metric", "time", "--stats",
                             "median,first.count,first.mean,later.mean,later.count")
        self.assertEqual([float(row[name]) for name in ("median", "first.count", "first.mean", "later.mean")],
                         [300, 6, 50000300, 300])
        # The first process takes 25 ms, and the others a sixth of 0.1 s each.
        self.assertAlmostEqual(int(row["later.count"]), 250 + 5 * 167, delta=20)

    @needs_one_thread
    def test_a_delay_that_does_not_recur_does_not_count(self):
        self.assertEqual(self.medians(EXACT, "^interrupted")["time"], 1000)

    def test_a_slow_body_runs_only_three_times_in_each_process(self):
        [row] = self.measure(EXACT, "^slow", "--metric", "time", "--stats", "count,median")
        self.assertEqual((int(row["count"]), float(row["median"])), (18, 3e9))

    def test_untimed_set_up_short_and_long(self):
        for set_up in ("900", "900000"):
            medians = self.medians(EXACT, f"^untimed/set_up:{set_up}$")
            self.assert_close(medians["time"], 70)
            self.assert_close(medians["cpu"], 70, 0.01)

    def test_arguments_become_labels(self):
        rows = self.measure(EXACT, "^grid", "--metric", "time", "--stats", "median", "--min-time", "1ms")
        self.assertEqual({(row["order"], int(row["size"])): float(row["median"]) for row in rows},
                         {(order, size): size * factor for order, factor in (("sorted", 1), ("random", 3))
                          for size in (100, 400, 1000)})

    def test_benchmarks_added_at_run_time_see_the_programs_own_options(self):
        done = self.execute(EXACT, "--double", "--filter", "^added", "--format", "csv", "--metric", "time",
                            "--unit", "ns")
        self.assertEqual([(row["name"], float(row["median"])) for row in parse_csv(done.stdout)],
                         [("added 0", 2200), ("added 1", 2200)])

    def test_latency_and_throughput_are_apart(self):
        for threads in (1, 2, 4):
            medians = self.medians(EXACT, f"^shared/threads:{threads}")
            latency = 10000 * threads + 10000
            self.assert_close(medians["time"], latency)
            self.assert_close(medians["throughput"], threads * 1e9 / latency, 0.001)
            self.assert_close(medians["items_per_second"], 5 * threads * 1e9 / latency, 0.001)

    def test_more_threads_than_cores_is_said(self):
        one_core = lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        done = self.bench(EXACT, "--filter", "^shared/threads:[12]", preexec_fn=one_core)
        self.assertEqual(re.findall(r"(\S+) has more threads", done.stderr), ["shared/threads:2"])


class Amortised(BenchCase):
    # How often, over how many iterations, and how many nanoseconds each of those adds to 1000.
    COSTS = ((5000, 1, 10000000), (17000, 1, 3000000), (1000, 1, 19000000), (400, 1, 100000), (130, 1, 500000),
             (10000, 2000, 5000), (15000, 5000, 1000), (10000, 7000, 1000))

    def each_cost(self, stride=1):
        for every, spread, flush in self.COSTS[::stride]:
            yield {"EVERY": str(every), "SPREAD": str(spread), "FLUSH": str(flush)}, 1000 + flush * spread / every

    def test_the_figure_is_the_average_cost(self):
        for env, average in self.each_cost():
            medians = self.medians(EXACT, "^flushes", env=env)
            self.assert_close(medians["time"], average, 0.06)
            self.assert_close(medians["cpu"], average, 0.06)
            self.assert_close(medians["items_per_second"], 1e9 / average, 0.06)

    @sizes(5, 1)
    def test_on_several_threads(self, stride):
        for env, average in self.each_cost(stride):
            medians = self.medians(EXACT, "^all_flush", env=env)
            self.assert_close(medians["time"], average, 0.1)
            self.assert_close(medians["throughput"], 2e9 / average, 0.1)

    def test_in_a_slope(self):
        for env, average in self.each_cost():
            self.assert_close(self.medians(EXACT, "^sizes_flush", env=env)["slope"], average / 1000, 0.1)

    @sizes(5, 1)
    def test_between_two_builds(self, stride):
        command = f"'{EXACT}' --filter flush"
        for env, average in self.each_cost(stride):
            dearer = " ".join(["env", *(f"{key}={value}" for key, value in env.items()), command])
            done = self.stint("compare", "--run", command, dearer, "--runs", "2", "--format", "csv", status=None)
            changes = [float(row["change"]) for row in parse_csv(done.stdout) if row["metric"] in ("time", "slope")]
            self.assertEqual(len(changes), 5)
            for change in changes:
                self.assert_close(1 + change, average / 1000, 0.1)

    @staticmethod
    def grid():
        """Costs of 3% to 50% with periods from 1 iteration to 20 ms, and those that fill about half of the batches."""
        generator = random.Random(1)
        periods = [round(19000 ** ((step + generator.random()) / 60)) for step in range(60)]
        for every in 1, 19000, *periods, *range(60, 260, 10):
            for share in 0.031, 0.05 * 10 ** generator.random():
                count = min(every, int(20000 / (1 + share)))
                spread = generator.choice((1, 1, 1 + count // 10))
                flush = round(1000 * share * count / spread)
                yield {"EVERY": str(count), "SPREAD": str(spread), "FLUSH": str(flush)}, flush * spread / count / 1000

    @sizes(15, 1)
    def test_no_period_hides_a_cost(self, stride):
        command = f"'{EXACT}' --filter ^flushes"
        for env, share in list(self.grid())[::stride]:
            with self.subTest(**env):
                self.assert_close(self.medians(EXACT, "^flushes", env=env)["time"], 1000 * (1 + share), 0.05)
                dearer = " ".join(["env", *(f"{key}={value}" for key, value in env.items()), command])
                row = self.rows("compare", "--run", command, dearer, "--runs", "5", status=1)[0]
                self.assertAlmostEqual(float(row["change"]), share, delta=max(0.006, share / 10))

    def test_more_time_finds_a_rarer_cost(self):
        env = {"EVERY": "50000", "FLUSH": "50000000"}
        self.assert_close(self.medians(EXACT, "^flushes", env=env)["time"], 1000)
        self.assert_close(self.medians(EXACT, "^flushes", "--min-time", "5s", env=env)["time"], 2000, 0.01)

    def test_a_rare_sleep_counts(self):
        self.assertGreater(self.medians(REAL, "^sleeps_rarely", "--processes", "2")["time"], 4000)

    @needs_one_thread
    def test_threads_that_start_late_are_not_pinned(self):
        expected = {f"late: {len(os.sched_getaffinity(0))}"}
        for length in ("1ms", "10x"):
            done = self.bench(REAL, "--filter", "late/stays:0", "--min-time", length)
            self.assertEqual(set(done.stderr.splitlines()), expected)
        for stays in "01":
            self.assertEqual(set(self.bench(REAL, "--filter", "late/stays:" + stays).stderr.splitlines()), expected)
            command = f"sh -c \"'{REAL}' --filter late/stays:{stays} >> log\""
            self.stint("compare", "--run", command, command, "--runs", "2", status=None)
            self.assertEqual(set((self.folder / "log").read_text().splitlines()), expected)


class Processes(BenchCase):
    def processes_and_samples(self, *arguments):
        done = self.bench(EXACT, "--filter", "^chatty", "--format", "csv", "--by", "run", "--metric", "time", "--stats",
                          "later.count", *arguments)
        # A sample is a little under 100 µs, so the counts are rounded to tens.
        rows = parse_csv(re.sub(r"process \d+\n", "", done.stdout))
        processes = set(re.findall(r"process (\d+)", done.stdout + done.stderr))
        return len(processes), [round(int(row["later.count"]), -1) for row in rows]

    @needs_one_thread
    def test_each_process_is_a_run_and_they_share_the_time(self):
        self.assertEqual(self.processes_and_samples("--min-time", "6ms"), (6, [10] * 6))
        self.assertEqual(self.processes_and_samples("--min-time", "6ms", "--processes", "2"), (2, [30] * 2))

    @needs_one_thread
    def test_each_repetition_has_all_the_time(self):
        self.assertEqual(self.processes_and_samples("--min-time", "6ms", "--repetitions", "3"), (3, [60] * 3))
        self.assertEqual(self.processes_and_samples("--min-time", "6ms", "--repetitions", "3", "--processes", "1"),
                         (1, [190]))

    def test_a_run_records_the_waiting_that_is_in_its_figures(self):
        self.bench(EXACT, "--filter", "^plain", "--min-time", "100x", "-o", "saved.json")
        runs = json.loads((self.folder / "saved.json").read_text())["runs"]
        self.assertEqual({(run["elapsed_ns"], run["busy_ns"], run.get("cpu_wait_ns", 0)) for run in runs},
                         {(200000, 200000, 0)})

    def test_one_process_is_the_one_that_was_started(self):
        done = self.execute("sh", "-c", f"echo process $$; exec '{EXACT}' --filter ^chatty --processes 1")
        shell, benchmark = re.findall(r"process (\d+)", done.stdout)
        self.assertEqual(shell, benchmark)

    def test_what_benchmarks_print_stays_out_of_the_results(self):
        done = self.bench(EXACT, "--filter", "^chatty", "--format", "csv")
        self.assertNotIn("process", done.stdout)
        self.assertIn("process", done.stderr)


class Slopes(BenchCase):
    def test_slope_and_intercept(self):
        medians = self.medians(EXACT, "^line", "--cpu-mhz", "2000")
        expected = {"slope": 3, "intercept": 500, "bytes_per_second": 1e9 / 3, "cycles_per_byte": 6, "fit": 1,
                    "slope_low": 3, "slope_high": 3}
        self.assertEqual(medians.keys(), expected.keys())
        for metric, value in expected.items():
            self.assert_close(medians[metric], value)

    def test_a_slope_is_for_each_declared_item(self):
        rows = {row["metric"]: row for row in self.measure(EXACT, "^pairs")}
        self.assertEqual(rows["slope"]["unit"], "ns/item")
        self.assert_close(rows["slope"]["median"], 7)
        self.assert_close(rows["items_per_second"]["median"], 1e9 / 7)

    def test_points_are_kept(self):
        rows = self.measure(EXACT, "^line", "--metric", "point", "--stats", "median")
        self.assertEqual((len(rows), rows[0]["point_size"], rows[-1]["point_size"]), (32, "16", "4096"))
        for row in rows:
            self.assert_close(row["median"], 500 + 3 * int(row["point_size"]))

    def test_only_a_line_that_bends_or_fits_poorly_is_warned_of(self):
        warnings = self.bench(EXACT, "--filter", "^(line|bent|flat)", "--processes", "2").stderr.splitlines()
        self.assertEqual(len(warnings), 2)
        self.assertRegex(warnings[0], r"bent: the line bends near size (16384|17408), from 1.00 ns/B to 3.00 ns/B")
        self.assertIn("flat: a line fits its times poorly", warnings[1])

    def test_buffers_have_their_offset(self):
        self.assert_close(self.medians(EXACT, "^buffers/offset:0")["slope"], 10)
        self.assert_close(self.medians(EXACT, "^buffers/offset:3")["slope"], 13)

    def test_the_output_says_where_cycles_come_from(self):
        self.assertIn("from --cpu-mhz: 2500 MHz", self.bench(EXACT, "--filter", "^plain", "--cpu-mhz", "2500").stdout)
        self.assertRegex(self.bench(EXACT, "--filter", "^plain").stdout, "kernel's counter|chain of dependent")


class RealClock(BenchCase):
    def test_sleep_takes_time_but_no_cpu(self):
        medians = self.medians(REAL, "^sleeps$", "--min-time", "0", "--processes", "2")
        self.assertGreater(medians["time"], 10e6)
        self.assertLess(medians["cpu"], 3e6)

    def test_untimed_sleep_is_left_out(self):
        self.assertLess(self.medians(REAL, "^sleeps_untimed$")["time"], 1e6)

    @needs_one_thread
    def test_only_code_without_threads_is_pinned(self):
        cpus = len(os.sched_getaffinity(0))
        lines = self.bench(REAL, "--filter", "alone|makes_threads", "--min-time", "1ms").stderr.splitlines()
        self.assertEqual(set(lines), {f"alone: {cpus} then 1", f"makes_threads: {cpus}"})
