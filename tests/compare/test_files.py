"""Comparing saved files."""

import json
import random

from harness import BUILD, Case, parse_csv
from planted import MS, Profile

PHASES = BUILD / "tests" / "sweep" / "phases"


def spec_log(**builds):
    """A negative time is that of a build that fails."""
    return "runspec v6674\n" + "".join(
        f"  Building {name} base gcc default: (build_base_gcc.0000)\n"
        f"Elapsed compile for '{name}': 00:00:{abs(time):02} ({abs(time)})\n"
        + (f"*** Error building {name}\n" if time < 0 else "") for name, time in builds.items())


class Files(Case):
    def setUp(self):
        super().setUp()
        self.random = random.Random(1)

    def side(self, name, runs=6, noise=0.003, **times):
        for run in range(runs):
            self.write(f"{name}/{run}.log", "".join(
                f"{row} {time * self.random.lognormvariate(0, noise):.3f}ms\n" for row, time in times.items()))

    def verdicts(self, *options, **keywords):
        return {row["name"]: row["verdict"] for row in self.rows("compare", "old", "new", *options, **keywords)}

    def test_every_verdict(self):
        self.side("old", up=100, down=100, level=100, edge=100, gone=1)
        self.side("new", up=120, down=80, level=101, edge=105, fresh=1)
        done = self.stint("compare", "old", "new", "--format", "csv", status=1)
        self.assertEqual(done.stdout.splitlines()[0], "name,metric,unit,old,new,change,low,high,verdict")
        rows = {row["name"]: row for row in parse_csv(done.stdout)}
        self.assertEqual({name: row["verdict"] for name, row in rows.items()},
                         dict(up="slower", down="faster", level="same", edge="unclear", gone="removed", fresh="added"))
        up = {key: float(rows["up"][key]) for key in ("old", "new", "change", "low", "high")}
        self.assertAlmostEqual(up["old"], 0.1, delta=0.001)
        self.assertAlmostEqual(up["change"], up["new"] / up["old"] - 1)
        self.assertTrue(0.18 < up["low"] < up["change"] < up["high"] < 0.22)
        self.assertEqual([rows["gone"][key] for key in ("new", "change", "low", "high")], [""] * 4)
        self.assertIn("unpaired", done.stderr)

    def test_exit_statuses(self):
        self.side("old", up=100, edge=100)
        self.side("new", up=103, edge=105)
        for options, status in [([], 0), (["--fail-unclear"], 3), (["--threshold", "1%"], 1), (["--threshold", "0"], 1),
                                (["--threshold", "0.2", "--fail-unclear"], 0), (["--fail-above", "4%"], 1),
                                (["--threshold", "4%", "--filter", "up"], 0), (["--threshold", "1%", "--top", "1"], 1)]:
            with self.subTest(options):
                self.stint("compare", "old", "new", *options, status=status)

    def test_lists_of_files(self):
        self.side("old", runs=3, step=100)
        self.side("new", runs=2, step=150)
        done = self.stint("compare", "old/0.log", "old/1.log", "old/2.log", "--vs", "new/0.log", "new/1.log", status=1)
        self.assertIn("3 runs against 2", done.stdout)

    def test_bad_usage(self):
        self.side("old", step=1)
        for options, cause in [(["old"], "OLD NEW"), (["old", "old", "old"], "--vs"), (["old", "--vs"], "--vs"),
                               (["--vs", "old", "old"], "--vs"), (["old", "missing"], "missing"),
                               (["old", "old", "--threshold", "5"], "5%"), (["old", "old", "-r", "3"], "--run"),
                               (["old", "old", "--stat", "medain"], "medain"), (["--run", "true"], "two commands"),
                               (["old", "old", "--format", "pprof"], "pprof"), (["old", "old", "--stats", "p99"], "--stat")]:
            with self.subTest(options):
                self.assertIn(cause, self.stint("compare", *options, status=2).stderr)

    def test_samples_of_one_process_are_no_evidence(self):
        self.write("old", "".join(f"step {100 + i % 3}ms\n" for i in range(999)))
        self.write("new", "".join(f"step {201 + i % 3}ms\n" for i in range(300)))
        [row] = self.rows("compare", "old", "new", status=3)
        self.assertEqual((float(row["change"]), row["low"], row["verdict"]), (1, "", "unclear"))
        self.assertIn("--fail-above", self.stint("compare", "old", "new", status=3).stderr)
        self.assertEqual(self.verdicts("--fail-above", "10%", status=1), {"step": "slower"})
        self.assertEqual(self.verdicts("--fail-above", "100%"), {"step": "same"})
        self.assertEqual(self.verdicts("--independent", status=1), {"step": "slower"})

    def test_nothing_in_common_is_no_pass(self):
        self.side("old", a=1)
        self.side("new", b=1)
        self.assertEqual(self.verdicts("--fail-above", "1%", status=3), {"a": "removed", "b": "added"})

    def test_figures_of_zero(self):
        self.side("old", never=0, starts=0, stops=5)
        self.side("new", never=0, starts=5, stops=0)
        self.assertEqual(self.verdicts(status=1), dict(never="unclear", starts="slower", stops="faster"))

    def test_rounding_is_no_evidence(self):
        steps = [self.random.lognormvariate(3, 1) for _ in range(300)]
        for runs in 2, 3, 5, 10:
            for side in "old", "new":
                for run in range(runs):
                    self.write(f"{side}/{run}.log", "".join(
                        f"step{index} {round(time * self.random.lognormvariate(0, 0.03))} ms\n"
                        for index, time in enumerate(steps)))
            self.assertLessEqual(set(self.verdicts().values()), {"same", "unclear"}, runs)

    def test_many_rows_on_one_edge(self):
        for side in "old", "new":
            for run in range(2):
                self.write(f"{side}/{run}.log", "".join(f"r{row} {self.random.choice([16, 20])}ms\n" for row in range(100)))
        self.assertEqual(set(self.verdicts().values()), {"unclear"})

    def test_any_step_is_found(self):
        for step, unit in (4, "ms"), (15.625, "ms"), (1, "min"), (1, "MiB"), (0.010000000000019327, "s"):
            for side, runs in ("old", (0, 0, 0)), ("new", (1, 1, 1)):
                for run, rise in enumerate(runs):
                    self.write(f"{side}/{run}.log", "".join(f"r{row} {(row + rise) * step} {unit}\n" for row in range(2, 12)))
            self.assertEqual(set(self.verdicts().values()), {"unclear"}, (step, unit))

    def test_figures_with_few_digits(self):
        self.side("old", noise=0, edge=10, level=10, doubled=100, fine=1001, other=37)
        self.side("new", noise=0, edge=11, level=10, doubled=200, fine=1001, other=37)
        self.assertEqual(self.verdicts(status=1),
                         dict(edge="unclear", level="unclear", doubled="slower", fine="same", other="same"))
        self.assertIn("2 unclear rows were printed with too few digits", self.stint("compare", "old", "new", status=1).stdout)

    def test_round_figures_that_moved_are_slower(self):
        for old, new in (100, 110), (100, 200), (1000, 2000), (3, 4):
            self.side("old", noise=0, step=old)
            self.side("new", noise=0, step=new)
            self.assertEqual(self.verdicts(status=1), {"step": "slower"})

    def test_the_printed_digits_decide_what_one_step_is(self):
        cases = [("20ms", "21ms", "unclear"), ("12 ms", "13 ms", "unclear"), ("2 s", "3 s", "unclear"), ("12", "13", "unclear"),
                 ("0.02s", "0.03s", "unclear"), ("2.000 s", "3.000 s", "slower"), ("20.00ms", "21.00ms", "slower"),
                 ("20ms", "23ms", "slower"), ("1.000e+00 ms", "1.000e+00 ms", "same"), ("1 ms", "1 ms", "unclear")]
        for old, new, verdict in cases:
            for side, value in ("old", old), ("new", new):
                for run in range(30):
                    self.write(f"{side}/{run}.log", f"step2: {value}\n")
                self.stint("scan", side, "-o", f"{side}.json")
            for sides in ("old", "new"), ("old.json", "new.json"):
                [row] = self.rows("compare", *sides, "--threshold", "1%", status=int(verdict == "slower"))
                self.assertEqual(row["verdict"], verdict, (old, new, sides))

    def gbench(self, side, time, rate):
        for run in range(5):
            self.write(f"{side}/{run}.json", f'{{"benchmarks": [{{"name": "a", "real_time": {time:.16e}, '
                                             f'"time_unit": "ms", "bytes_per_second": {rate + run}}}]}}')

    def test_a_constant_with_many_digits_is_exact(self):
        self.gbench("old", 1, 1e6)
        for time, verdict in (1, "same"), (1.2, "slower"):
            self.gbench("new", time, 1e6 / time)
            self.assertEqual(self.verdicts(status=int(verdict == "slower")), {"a": verdict})

    def test_a_rate_that_fell_at_an_equal_time_is_in_the_sentence(self):
        self.gbench("old", 1, 1e6)
        for rate, status, words in (5e5, 1, "50% worse, from 977 KiB/s to 488 KiB/s."), (9.2e5, 0, "but that does not gate."):
            self.gbench("new", 1, rate)
            headline = self.stint("compare", "old", "new", status=status).stdout.splitlines()[0]
            self.assertTrue(headline.startswith("The bytes_per_second of a got") and headline.endswith(words), headline)

    def test_a_printed_rate_beside_a_time(self):
        for old, new, status in (("500.{} MB/s", "250.{} MB/s", 1), ("60.{}ops/s", "30.{}ops/s", 1), ("60.{} fps", "90.{} fps", 0),
                                 ("1.{} GB/s", "550.{} MB/s", 3)):
            for side, rate in ("old", old), ("new", new):
                for run in range(5):
                    self.write(f"{side}/{run}.log", f"copy: 10.0{run} ms\ncopy: {rate.format(run)}\n")
            done = self.stint("compare", "old", "new", status=status)
            self.assertNotIn("no sample", done.stderr)

    def test_fewer_errors_a_second_are_no_regression(self):
        for side, rate in ("old", 60), ("new", 30):
            for run in range(5):
                self.write(f"{side}/{run}.log", f"a: 10.0{run} ms\nb: 5.0{run} ms\nc: {rate}.1 errors/s\nfailed: {rate}.1 req/s\n")
        self.stint("compare", "old", "new")

    def test_a_row_that_may_be_in_an_unread_line_does_not_pass(self):
        self.side("old", parse=50, emit=10)
        for line, status in ("parse inf ms\n", 3), ("", 0):
            for run in range(6):
                self.write(f"new/{run}.log", f"emit 10.00{run}ms\n{line}")
            self.stint("scan", "new", "-o", "new.json")
            for new in "new", "new.json":
                done = self.stint("compare", "old", new, status=status)
                self.assertEqual("parse is missing from new runs" in done.stderr, status == 3)
                self.assertEqual("; parse is gone." in done.stdout, status == 0)
        for run in range(6):
            self.write(f"new/{run}.log", f"emit 10.00{run}ms\nparse {'50.01ms' if run < 3 else 'timeout'}\n")
        self.stint("compare", "old", "new", status=3)
        sides = ["echo emit 10.00ms; echo parse 5.00ms", "echo emit 10.00ms; echo parse inf ms"]
        self.stint("compare", "--run", *sides, "--as", "pairs", "--filter", "emit|parse", "-r", "3", status=3)

    def samples(self, side, make):
        for run in range(6):
            self.write(f"{side}/{run}.log", "".join(f"step {make()}ms\n" for _ in range(400)))

    def test_rounding_averages_out_among_spread_samples(self):
        self.samples("old", lambda: round(self.random.uniform(1, 5)))
        self.samples("new", lambda: round(self.random.uniform(1, 6.2)))
        for statistic in "mean", "sum":
            self.assertEqual(self.verdicts("--stat", statistic, status=1), {"step": "slower"})

    def test_a_statistic_has_its_own_unit_and_direction(self):
        self.samples("old", lambda: 16)
        self.samples("new", lambda: 32)
        for statistic, status, expected in ("rate", 1, ("/s", 62.5, "slower")), ("count", 0, ("", 400, "same")):
            [row] = self.rows("compare", "old", "new", "--stat", statistic, status=status)
            self.assertEqual((row["unit"], float(row["old"]), row["verdict"]), expected)

    def test_two_levels_that_both_sides_take(self):
        for side, times in ("old", (10, 10, 10, 10, 13)), ("new", (13, 13, 13, 13, 10)):
            for run, time in enumerate(times):
                self.write(f"{side}/{run}.log", f"step {time * self.random.lognormvariate(0, 0.003)}ms\n")
        self.assertEqual(self.verdicts(), {"step": "unclear"})

    def test_rates_and_scores_are_worse_when_they_fall(self):
        for side, level in ("old", 1000), ("new", 500):
            for run in range(4):
                self.write(f"{side}/{run}.csv", f"name,value,unit\nget,{level + run},ops/s\nfps,{level + run},\n"
                                                f"elo,{level + run},\n")
        self.assertEqual(self.verdicts(status=1), dict(get="slower", fps="slower", elo="faster"))
        self.assertEqual(self.verdicts("--higher-is-better", "elo", status=1)["elo"], "slower")

    def test_nested_names_of_a_flat_log_are_no_parts(self):
        for side, requests in ("old", 10), ("new", 20):
            for run in range(4):
                self.write(f"{side}/{run}.csv", "service,call,value\n" + f"db,get,{5.001 + run / 1000}ms\n" * requests)
        self.assertEqual(self.verdicts("--name", "service", "--name", "call"), {"db;get": "same"})

    def test_a_run_without_a_zone_spent_nothing_in_it(self):
        for side, retries in ("old", 6), ("new", 20):
            for run in range(20):
                profile = Profile(program="app").zone("work", [10 * MS + run], run=f"{side}{run}")
                if run < retries:
                    profile.zone("retry", [50 * MS + run], run=f"{side}{run}")
                self.write(f"{side}{run}.json", profile.text())
        files = [sorted(path.name for path in self.folder.glob(f"{side}*")) for side in ("old", "new")]
        rows = {row["name"]: row for row in self.rows("compare", *files[0], "--vs", *files[1], status=1)}
        self.assertEqual((rows["work"]["verdict"], rows["retry"]["verdict"]), ("same", "slower"))
        self.assertAlmostEqual(float(rows["retry"]["old"]), 0.05 / 6)

    def test_a_counters_mean_is_that_of_the_report(self):
        for side, total in ("old", 20), ("new", 30):
            profile = Profile().zone("a/work", [MS] * 2, run=side).zone("b/work", [MS] * 2, run=side)
            self.write(side, profile.counter("a/work", "ops", total, calls=2, run=side).text())
        [row] = self.rows("compare", "old", "new", "--flat", "--metric", "ops", "--stat", "mean", status=3)
        self.assertEqual((float(row["old"]), float(row["new"])), (5, 7.5))

    def test_compile_logs(self):
        self.write("old", spec_log(bzip=10, gcc=30, broken=-5, mended=-1))
        self.write("new", spec_log(bzip=11, gcc=31, broken=-7, mended=50))
        options = ["compare", "old", "new", "--as", "spec", "--total"]
        rows = {row["name"]: row for row in self.rows(*options, "--fail-above", "10%")}
        self.assertEqual([float(rows["total"][key]) for key in ("old", "new", "change")], [40, 42, 0.05])
        self.assertAlmostEqual(float(rows["geomean"]["change"]), (1.1 * 31 / 30) ** 0.5 - 1)
        self.stint(*options, "--fail-above", "9%", status=1)
        self.write("new", spec_log(bzip=10, gcc=-1, broken=-7))
        done = self.stint(*options, "--fail-above", "10%", "--format", "csv", status=2)
        self.assertRegex(done.stderr, "gcc.* newly fails")
        self.assertEqual([float(row["old"]) for row in parse_csv(done.stdout) if row["name"] == "total"], [10])

    def test_a_geometric_mean_of_rows_from_different_runs(self):
        for side, factor in [("old", 1), ("new", 2)]:
            for name in "ab":
                self.side(f"{side}/{name}", **{name: 100 * factor})
        a, b, _, mean = self.rows("compare", "old", "new", "--total", status=1)
        self.assertEqual((mean["name"], mean["verdict"]), ("geomean", "slower"))
        for end in ("low", "high"):
            self.assertAlmostEqual((1 + float(mean[end])) ** 2, (1 + float(a[end])) * (1 + float(b[end])))

    def test_each_of_hyperfines_times_is_a_run(self):
        for side, time in [("old", 1), ("new", 1.2)]:
            times = [time + step / 1000 for step in range(10)]
            self.write(side, json.dumps({"results": [{"command": "make", "mean": time, "stddev": 0, "median": time,
                                                      "times": times, "exit_codes": [0] * 10}]}))
        self.assertEqual(self.verdicts("--metric", "time", status=1), {"make": "slower"})

    def test_only_the_main_metric_gates(self):
        for side, size in [("old", "20M"), ("new", "200M")]:
            self.stint("sweep", "-r", "4", "-n", "dd", "-o", f"{side}.json", f"dd if=/dev/zero bs={size} count=1")
        options = ["compare", "old.json", "new.json", "--threshold", "100000%"]
        self.assertIn("same machine", self.stint(*options).stdout)
        self.stint("compare", "old.json", "new.json", "--metric", "max_rss", status=1)
        document = json.loads(self.stint(*options, "--format", "json").stdout)
        self.assertEqual({row["metric"]: row["gates"] for row in document["rows"]},
                         dict(time=True, user=False, system=False, max_rss=False))

    def test_a_peak_that_may_be_the_launcher_s_shows_no_change(self):
        for size, verdict, status in (2200000, "unclear", 0), (9000000, "slower", 1):
            for side, peak in ("old", 1800000), ("new", size):
                result = {"command": "true", "mean": 1, "stddev": 0, "median": 1, "times": [1] * 6, "exit_codes": [0] * 6,
                          "memory_usage_byte": [peak + 4096] * 6}
                self.write(side, json.dumps({"results": [result]}))
            for options in [], ["--fail-above", "10%"]:
                self.assertEqual(self.verdicts("--metric", "max_rss", *options, status=status), {"true": verdict})

    def test_the_files_of_programs_that_share_a_benchmark_s_name_are_refused(self):
        def save(*benchmarks):
            for side in "old", "new":
                for program, name in zip("xy", benchmarks):
                    self.write(f"{side}/{program}.json", json.dumps({"context": {"executable": f"{side}/{program}"},
                                                                     "benchmarks": [{"name": name, "real_time": 1}]}))

        save("a", "a")
        self.assertIn("both have a benchmark named a", self.stint("compare", "old", "new", status=2).stderr)
        save("a", "b")
        self.stint("compare", "old", "new", "--fail-above", "10%")

    def test_a_sentence_has_no_escapes(self):
        for side, time in ("old", 1), ("new", 2):
            self.write(side, json.dumps({"benchmarks": [{"name": "a; b", "real_time": time}]}))
        self.assertIn("a; b got", self.stint("compare", "old", "new", "--fail-above", "10%", status=1).stdout)

    def test_other_machines(self):
        self.stint("sweep", "-r", "3", "-o", "old.json", "true")
        profile = json.loads((self.folder / "old.json").read_text())
        for run in profile["runs"]:
            run["host"] = "elsewhere"
        self.write("new.json", json.dumps(profile))
        self.assertRegex(self.stint("compare", "old.json", "new.json").stderr, "machines differ.*elsewhere")

    def test_a_run_that_is_given_twice_counts_once(self):
        self.stint("sweep", "-r", "3", "-o", "a.json", "true")
        [row] = self.rows("compare", "a.json", "--vs", "a.json", "a.json", "--metric", "time")
        self.assertEqual(float(row["change"]), 0)

    def test_a_cell_that_newly_fails(self):
        self.stint("sweep", "-r", "2", "-n", "it", "-L", "x", "0,1", "-o", "old.json", "exit 0")
        self.stint("sweep", "-r", "2", "-n", "it", "-L", "x", "0,1", "-o", "new.json", "exit {x}", status=2)
        self.assertIn("it with x=1 newly fails", self.stint("compare", "old.json", "new.json", status=2).stderr)

    def test_an_ignored_exit_status_that_is_new_is_no_pass(self):
        self.stint("sweep", "-r", "2", "-n", "it", "-o", "old.json", "true")
        self.stint("sweep", "-r", "2", "-n", "it", "-o", "new.json", "-i", "false")
        self.assertIn("it newly fails", self.stint("compare", "old.json", "new.json", status=2).stderr)
        [row, *_] = self.rows("compare", "new.json", "new.json")
        self.assertEqual((row["name"], float(row["change"])), ("it", 0))

    def test_other_tools_benchmarks_that_newly_fail(self):
        def gbench(**second):
            rows = [{"name": name, "real_time": 5, "time_unit": "ns"} for name in "AB"]
            return json.dumps({"benchmarks": [rows[0], {**rows[1], **second}]})

        go = "pkg: a/b\nBenchmarkA-8 \t100\t5 ns/op\n"
        sound = go + "BenchmarkB-8 \t100\t5 ns/op\nPASS\nok  \ta/b\t1.0s\n"
        for old, new, culprit in [(gbench(), gbench(error_occurred=True), "B"),
                                  (sound, go + "--- FAIL: BenchmarkB\n", "BenchmarkB with pkg=a/b"),
                                  (sound, go + "BenchmarkB-8 \tpanic: no\nexit status 2\nFAIL\ta/b\t0.5s\nFAIL\n", "a/b"),
                                  (sound, sound + "#8 1.2 FAIL\ta/c [build failed]\n", "a/c")]:
            with self.subTest(new):
                self.write("old", old)
                self.write("new", new)
                self.stint("scan", "new", "-o", "new.json")
                for arguments in (["new"], ["new", "--fail-above", "9%"], ["new.json", "--filter", "A"]):
                    self.assertIn(f"{culprit} newly fails", self.stint("compare", "old", *arguments, status=2).stderr)
                self.assertIn("both sides", self.stint("compare", "new", "new", "--fail-above", "9%").stderr)
                self.assertIn("old side only", self.stint("compare", "new", "old", "--fail-above", "9%").stderr)

    def test_a_failure_survives_google_benchmarks_format(self):
        self.stint("sweep", "-r", "2", "-n", "it", "-L", "x", "0,1", "-o", "old.gbench", ": {x}")
        self.stint("sweep", "-r", "2", "-n", "it", "-L", "x", "0,1", "-o", "cell.gbench", "exit {x}", status=2)
        self.stint("run", "-o", "crash.gbench", "--", "sh", "-c", f"{PHASES} load 1; kill -SEGV $$", status=None)
        for new, culprit in [("cell.gbench", "it/x:1"), ("crash.gbench", "SIGSEGV")]:
            done = self.stint("compare", "old.gbench", new, "--fail-above", "100000%", status=2)
            self.assertRegex(done.stderr, f"{culprit}.* newly fails")

    def test_a_slower_metric_that_does_not_gate_is_explained(self):
        self.write("old", "BenchmarkA 100 5 ns/op 8 B/op\n")
        self.write("new", "BenchmarkA 100 5 ns/op 80 B/op\n")
        gate = ["compare", "old", "new", "--fail-above", "9%"]
        self.assertIn("do not count for the exit status", self.stint(*gate).stdout)
        self.assertNotIn("do not count", self.stint(*gate, "--metric", "B/op", status=1).stdout)

    def test_a_program_that_crashed(self):
        self.stint("run", "-o", "old.json", "--", "sh", "-c", "true")
        self.stint("run", "-o", "new.json", "--", "sh", "-c", "kill -SEGV $$", status=None)
        self.assertIn("new side failed", self.stint("compare", "old.json", "new.json", "--fail-above", "9%", status=2).stderr)

    def test_a_tail_that_the_median_hides(self):
        for side, slow in [("old", 1), ("new", 5)]:
            for run in range(4):
                self.write(f"{side}/{run}", "".join(
                    f"step {self.random.gauss(100, 1) * (1 if call % 20 else slow):.2f}ms\n" for call in range(200)))
        self.assertEqual(self.verdicts(), {"step": "same"})
        self.assertIn("tail of step", self.stint("compare", "old", "new").stderr)
        self.assertIn("tail of step", self.stint("compare", "old/0", "new/0", status=3).stderr)
        self.assertNotIn("tail", self.stint("compare", "old/0", "old/1", "--vs", "old/2", "old/3").stderr)
        self.assertEqual(self.verdicts("--stat", "p99", status=1), {"step": "slower"})

    def test_a_few_slow_runs(self):
        self.write("old", "step 100ms\nstep 101ms\n" * 100)
        self.write("new", "step 100ms\nstep 101ms\n" * 95 + "step 300ms\n" * 10)
        self.assertIn("10 of 200 new runs", self.stint("compare", "old", "new", "--independent").stderr)

    def test_slow_runs_that_still_beat_the_old_ones_are_no_worse_tail(self):
        self.write("old", "step 100ms\nstep 101ms\n" * 100)
        self.write("new", "step 4ms\nstep 4.1ms\n" * 90 + "step 6ms\n" * 20)
        done = self.stint("compare", "old", "new", "--independent")
        self.assertNotIn("tail", done.stdout + done.stderr)

    def test_markdown_keeps_names_as_text(self):
        for side, time in [("old", 1), ("new", 2)]:
            for run in range(3):
                self.write(f"{side}/{run}.csv", f"name,time\n<b>|x,{time}.0{run}ms\nother,1.0{run}ms\n")
        self.stint("compare", "old", "new", "-o", "comment.md", status=1)
        text = (self.folder / "comment.md").read_text()
        self.assertIn("1 slower", text)
        self.assertIn("geomean", text)
        self.assertIn("unpaired", text)
        self.assertNotIn("<b>", text)
        self.assertEqual({line.replace("\\|", "").count("|") for line in text.splitlines() if line.startswith("|")}, {8})
