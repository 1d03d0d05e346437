"""A benchmark program's command line, its definitions, and what it does when a benchmark goes wrong."""

import json
import time

from harness import BUILD, limit_memory, parse_csv
from support import EXACT, FAULTY, BenchCase


class Choosing(BenchCase):
    def names(self, *arguments, **options):
        return self.execute(EXACT, *arguments, **options).stdout.splitlines()

    def custom(self, arguments, **options):
        return self.execute(EXACT, "--list", "--filter", "^custom", env={"ARGUMENTS": arguments}, **options)

    def test_list_follows_the_source_and_the_filter(self):
        names = self.names("--list")
        self.assertEqual(names[:3] + names[-2:], ["plain", "cold", "slow", "added 0", "added 1"])
        self.assertEqual(self.names("--list", "--filter", "size:400$"),
                         ["grid/order:sorted/size:400", "grid/order:random/size:400"])

    def test_lists_and_ranges(self):
        for text, values in {"1..3": "1 2 3", "0..10+4": "0 4 8 10", "8..64*2": "8 16 32 64", "-1..1,x": "-1 0 1 x",
                             "5..5": "5", "../a,1.5": "../a 1.5",
                             "0..10:4": "0 4 8", "8..100:x4": "8 32", "0..0.3:0.1,7": "0 0.1 0.2 0.3 7",
                             "1..9223372036854775807*4294967296": "1 4294967296 9223372036854775807"}.items():
            self.assertEqual(self.custom("n=" + text).stdout.split(), ["custom/n:" + value for value in values.split()])
        self.assertEqual(self.custom("text='two words'").stdout, "custom/text:two words\n")

    def test_bad_definitions_are_named(self):
        for arguments, message in {"n": "not an argument", "n=": "empty value", "n=1, 2": "empty value",
                                   "n=3..1": "n: the range is empty", "n=0..8*2": "must start above 0",
                                   "n=1..8+0": "no step", "n=1..x": "not a range", "n=0.5..2": "needs a step",
                                   "n=1,1": "two benchmarks are named custom/n:1", "n=1 n=2": "two arguments",
                                   "file=a,b": "stint sets the label file", "n='1": "quote",
                                   "n=" + "x" * 3000: "at most 2000 bytes",
                                   " ".join(f"n{i}=1" for i in range(17)): "at most 16 arguments"}.items():
            with self.subTest(arguments[:20]):
                self.assertRegex(self.custom(arguments, status=2).stderr, "benchmark custom: .*" + message)
        done = self.execute(EXACT, env={"ARGUMENTS": "", "THREADS": "0..2"}, status=2)
        self.assertIn("threads is from 1 to 1024, not 0", done.stderr)
        done = self.execute(EXACT, env={"ARGUMENTS": "", "THREADS": "1025"}, status=2, preexec_fn=limit_memory)
        self.assertIn("threads is from 1 to 1024, not 1025", done.stderr)

    def test_too_many_benchmarks_are_refused_in_little_memory(self):
        for arguments in ("n=1..9000000000000", "a=1..9999 b=1..9999 c=1..9999"):
            self.assertIn("100000", self.custom(arguments, status=2, preexec_fn=limit_memory).stderr)

    def test_bad_usage(self):
        for arguments, message in {"--filter nothing": "leaves no benchmark", "--filter (": "not a POSIX extended regex",
                                   "plain": "use --filter", "--processes 0": "from 1 to", "--min-time 0x": "iterations",
                                   "--min-time soon": "--min-time", "--cpu-mhz 3.2": "in MHz",
                                   "--processes 1 --timeout 1s": "does not go with", "--format html": "stint report",
                                   "-o missing/x.json": "cannot write", "--benchmark_out=missing/%": "cannot write",
                                   "--benchmark_perf_counters=CYCLES": "perf stat", "--benchmark_context=a": "KEY=VALUE",
                                   "--benchmark_time_unit=h": "ns|us|ms|s",
                                   "--benchmark_repetitions=2 --benchmark_display_aggregates_only "
                                   "--benchmark_format=csv": "use json",
                                   "--benchmark_format=xml": "console|json|csv"}.items():
            with self.subTest(arguments):
                done = self.execute(EXACT, *arguments.split(), status=2)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_help_has_every_group(self):
        text = self.execute(EXACT, "--help").stdout
        for option in ("--processes", "--stats", "--benchmark_out"):
            self.assertIn(option, text)

    def test_warmup_lasts_as_long_as_asked(self):
        start = time.monotonic()
        self.execute(EXACT, "--filter", "^plain", "--warmup", "300ms")
        self.assertGreater(time.monotonic() - start, 0.3)

    def test_a_saved_result_reports_the_same(self):
        printed = self.bench(EXACT, "--filter", "^(plain|line)", "-o", "saved.json").stdout
        self.assertEqual(self.stint("report", "saved.json").stdout, printed)

    def test_the_library_exports_only_its_interface(self):
        symbols = self.execute("nm", "-g", "--defined-only", "-j", BUILD / "lib" / "libstint-bench.a").stdout.split()
        self.assertIn("stint_bench_main", symbols)
        self.assertEqual([name for name in symbols if not name.startswith(("stint_bench_", "stint-bench.o", "__"))], [])


class GoogleBenchmark(BenchCase):
    def entries(self, *arguments):
        return json.loads(self.bench(EXACT, "--benchmark_format=json", *arguments).stdout)["benchmarks"]

    def test_filter_and_list(self):
        def listed(pattern):
            return self.execute(EXACT, "--benchmark_list_tests", "--benchmark_filter=" + pattern).stdout.splitlines()

        self.assertEqual(listed("^s[a-z]*$"), ["slow"])
        self.assertEqual(listed("all"), self.execute(EXACT, "--list").stdout.splitlines())
        self.assertEqual(listed("-^s[a-z]*$"), [name for name in listed("") if name != "slow"])
        self.assertEqual(len(self.entries("--benchmark_list_tests=false", "--benchmark_filter=plain")), 6)

    def test_json_has_an_entry_for_each_repetition(self):
        entries = self.entries("--benchmark_filter=plain", "--benchmark_repetitions=3", "--benchmark_min_time=0.01")
        self.assertEqual([(entry["name"], entry["real_time"], entry["cpu_time"], entry["time_unit"],
                           round(entry["iterations"], -3), entry["bytes_per_second"]) for entry in entries],
                         [("plain", 2000, 2000, "ns", 5000, 2e9)] * 3)

    def test_a_number_of_iterations(self):
        entries = self.entries("--benchmark_filter=plain", "--benchmark_min_time=7x")
        self.assertEqual({(entry["iterations"], entry["real_time"]) for entry in entries}, {(7, 2000)})

    def test_time_unit(self):
        options = "--benchmark_filter=plain", "--benchmark_time_unit=us"
        self.assertEqual({(entry["real_time"], entry["time_unit"]) for entry in self.entries(*options)}, {(2, "us")})
        rows = parse_csv(self.bench(EXACT, *options, "--benchmark_format=csv").stdout)
        self.assertEqual({(float(row["cpu_time"]), row["time_unit"]) for row in rows}, {(2, "us")})

    def test_a_dry_run_overrides_the_rest(self):
        entries = self.entries("--benchmark_filter=plain", "--benchmark_dry_run", "--benchmark_repetitions=4",
                               "--benchmark_min_time=9s")
        self.assertEqual([entry["iterations"] for entry in entries], [1])

    def test_the_warm_up_is_left_out(self):
        for warm_up, expected in ("0", 2000), ("0.2", 1000):
            entries = self.entries("--benchmark_filter=warms_up", "--benchmark_min_warmup_time=" + warm_up)
            self.assertEqual({entry["real_time"] for entry in entries}, {expected})

    def test_interleaving_keeps_the_rows(self):
        options = "--benchmark_filter=grid", "--benchmark_min_time=1x"
        self.assertEqual(self.entries(*options, "--benchmark_enable_random_interleaving=true"), self.entries(*options))

    def test_aggregates_only(self):
        for flag, saved in ("report", 4), ("display", 3):
            entries = self.entries("--benchmark_filter=plain", "--benchmark_repetitions=3", "--benchmark_out=out.json",
                                   f"--benchmark_{flag}_aggregates_only=true", "--benchmark_time_unit=us")
            self.assertEqual([(entry["name"], entry["run_type"], entry["real_time"], entry["bytes_per_second"])
                              for entry in entries],
                             [("plain_mean", "aggregate", 2, 2e9), ("plain_median", "aggregate", 2, 2e9),
                              ("plain_stddev", "aggregate", 0, 0), ("plain_cv", "aggregate", 0, 0)])
            self.assertEqual(len(json.loads((self.folder / "out.json").read_text())["benchmarks"]), saved)
        entries = self.entries("--benchmark_filter=plain", "--benchmark_report_aggregates_only")
        self.assertEqual({entry["run_type"] for entry in entries}, {"iteration"})

    def test_context_and_the_flags_that_change_nothing(self):
        done = self.bench(EXACT, "--benchmark_filter=plain", "--benchmark_format=json", "--benchmark_color=false",
                          "--benchmark_counters_tabular=true", "--v=2", "--benchmark_perf_counters=",
                          '--benchmark_context=cc="gcc",empty=')
        context = json.loads(done.stdout)["context"]
        self.assertEqual((context["cc"], context["empty"]), ('"gcc"', ""))

    def test_names_are_those_of_the_list_whatever_the_filter(self):
        environment = {"ARGUMENTS": "size=1 offset=2", "THREADS": "1"}
        for pattern in ("custom", "custom|shared/threads:1|buffers|grid"):
            listed = self.execute(EXACT, "--list", "--filter", pattern, env=environment).stdout.splitlines()
            done = self.bench(EXACT, "--filter", pattern, "--format", "gbench", "--min-time", "0", env=environment)
            self.assertEqual({entry["name"] for entry in json.loads(done.stdout)["benchmarks"]}, set(listed))

    def test_csv_reads_back_as_repetitions(self):
        done = self.bench(EXACT, "--benchmark_filter=^plain", "--benchmark_format=csv", "--benchmark_repetitions=3")
        rows = self.rows("scan", self.write("b.csv", done.stdout), "--metric", "time", "--stats", "count")
        self.assertEqual([(row["name"], row["count"]) for row in rows], [("plain", "3")])

    def test_csv_has_its_columns(self):
        done = self.bench(EXACT, "--benchmark_filter=plain|grid/order:random/size:400", "--benchmark_format=csv",
                          "--benchmark_repetitions=1", "--benchmark_min_time=10x", "--benchmark_out=100%.csv",
                          "--benchmark_out_format=csv")
        rows = parse_csv(done.stdout)
        self.assertEqual(list(rows[0]), ["name", "iterations", "real_time", "cpu_time", "time_unit", "bytes_per_second",
                                         "items_per_second", "label", "error_occurred", "error_message"])
        self.assertEqual({row["name"]: (row["iterations"], float(row["real_time"])) for row in rows},
                         {"plain": ("10", 2000), "grid/order:random/size:400": ("10", 1200)})
        self.assertEqual((self.folder / "100%.csv").read_text(), done.stdout)


class Faults(BenchCase):
    def outcome(self, fault, *arguments, status=2):
        done = self.bench(FAULTY, "--format", "csv", "--metric", "time", "--stats", "first.count", "--min-time", "3ms",
                          *arguments, env={"FAULT": fault}, status=status)
        return {row["name"]: row["first.count"] for row in parse_csv(done.stdout)}, done.stderr

    def test_the_culprit_is_named_and_the_others_finish(self):
        for fault, message in {"crash": "its process was killed by signal 9",
                               "exit": "its process exited with status 0",
                               "fail": "wrong answer", "no loop": "it returned without a STINT_LOOP",
                               "break": "it left STINT_LOOP", "two loops": "it has more than one",
                               "argument": "it has no argument size", "buffer": "there is no memory"}.items():
            with self.subTest(fault):
                runs, errors = self.outcome(fault)
                self.assertEqual(runs, {"before": "6", "crowd": "6", "after": "6"})
                self.assertIn("subject failed: " + message, errors)

    def test_a_saved_failure_is_never_a_pass(self):
        self.outcome("", "-o", "old.json", status=0)
        self.outcome("fail", "-o", "new.json")
        self.stint("compare", "old.json", "old.json")
        self.assertIn("failed in subject: wrong answer", self.stint("compare", "old.json", "new.json", status=2).stderr)

    def test_a_hang_ends_at_the_timeout(self):
        runs, errors = self.outcome("hang", "--timeout", "2s")
        self.assertEqual(runs, {"before": "6", "crowd": "6", "after": "6"})
        self.assertIn("subject failed: its process took longer than --timeout", errors)

    def test_one_thread_that_leaves_ends_the_others(self):
        for fault in ("first thread breaks", "other threads break"):
            runs, errors = self.outcome(fault)
            self.assertEqual(set(runs), {"before", "subject", "after"})
            self.assertIn("crowd/threads:3 failed: it left STINT_LOOP", errors)

    def test_a_skip_is_no_failure(self):
        self.assertIn("subject was skipped: no such device", self.outcome("skip", status=0)[1])
        self.assertIn("crowd/threads:3 was skipped: too few cores", self.outcome("one thread skips", status=0)[1])
        self.assertIn("absent was skipped: no such device", self.bench(EXACT, "--filter", "absent").stdout)

    def test_a_failure_in_one_process_reaches_the_exit_status(self):
        self.assertIn("subject failed: wrong answer", self.outcome("fail", "--processes", "1")[1])

    def test_a_process_that_fails_outside_its_benchmarks(self):
        self.assertIn("exited with status 7 before its benchmarks", self.outcome("start")[1])
        self.assertIn("after its benchmarks, a process exited with status 9", self.outcome("end")[1])
