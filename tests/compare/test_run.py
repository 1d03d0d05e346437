"""Comparing two commands that take turns."""

import json
import signal

from harness import BUILD, Case, needs_one_thread

PHASES = BUILD / "tests" / "sweep" / "phases"
PRINTED = ["--as", "pairs", "--filter", "^(solve|load)$"]


class Run(Case):
    def document(self, *arguments, **keywords):
        return json.loads(self.stint("compare", "--run", "--format", "json", *arguments, **keywords).stdout)

    def test_pairs_in_balanced_random_order(self):
        self.stint("compare", "--run", "printf o >> log", "printf n >> log", "-r", "60", "-w", "2", "-s",
                   "printf S >> log", "-c", "printf C >> log", "--threshold", "1000%")
        log = (self.folder / "log").read_text()
        self.assertEqual((log[:5], log[-1], len(log)), ("Sonon", "C", 126))
        self.assertEqual({log[start:start + 4] for start in range(5, 125, 4)}, {"onno", "noon"})

    def test_a_clear_case_stops_early(self):
        document = self.document("echo solve 100.5ms; echo load 5.001ms", "echo solve 102.51ms; echo load 5.001ms",
                                 *PRINTED, status=1)
        self.assertEqual([(row["name"], row["verdict"], row["runs"]) for row in document["rows"][:2]],
                         [("load", "same", [10, 10]), ("solve", "slower", [10, 10])])
        self.assertEqual((document["threshold"], document["paired"]), (0.01, True))
        self.assertAlmostEqual(document["rows"][1]["change"], 0.02)

    def test_timings_printed_with_few_digits_are_not_the_same(self):
        document = self.document("echo solve 0.3s", "echo solve 0.3s", *PRINTED, "-r", "10")
        self.assertEqual([row["verdict"] for row in document["rows"]], ["unclear"])
        self.assertIn("too few digits", " ".join(document["notes"]))

    def test_a_total_only_on_request(self):
        both = ["echo solve 100ms; echo load 5ms"] * 2
        for options, totals in [([], []), (["--total"], [105e6])]:
            rows = self.document(*both, *PRINTED, "-r", "2", *options)["rows"]
            self.assertEqual([row["old"] for row in rows if row["kind"] == "total"], totals)

    def test_a_doubtful_case_goes_on_to_its_limit(self):
        swinging = "if rm flip; then echo solve 90ms; else touch flip; echo solve 110ms; fi 2> /dev/null"
        [row] = self.document("echo solve 100ms", swinging, *PRINTED, "-M", "25", "--max-time", "100s")["rows"]
        self.assertEqual((row["verdict"], row["runs"]), ("unclear", [25, 25]))
        self.document("echo solve 100ms", swinging, *PRINTED, "--max-time", "1us", "--fail-unclear", status=3)

    def test_an_ignored_failure_must_be_on_both_sides(self):
        self.stint("compare", "--run", "-i", "-r", "3", "--threshold", "100000%", "false", "exit 3")
        self.assertIn("newly fails", self.stint("compare", "--run", "-i", "-r", "3", "true", "false", status=2).stderr)

    def test_one_pair_is_too_few(self):
        self.assertIn("two pairs", self.stint("compare", "--run", "true", "true", "-r", "1", status=3).stderr)

    def test_the_slower_zone_is_named(self):
        document = self.document(f"{PHASES} load 9 solve 1 gone 1", f"{PHASES} load 9 fresh 1 solve 90", "--threshold",
                                 "100%", status=1)
        verdicts = {row["name"]: row["verdict"] for row in document["rows"] if row["gates"]}
        self.assertEqual(list(verdicts), ["(command)", "all", "all;load", "all;solve", "all;gone", "all;fresh"])
        self.assertEqual([verdicts[f"all;{name}"] for name in ("solve", "gone", "fresh")], ["slower", "removed", "added"])
        self.assertRegex(document["headline"], r"^all;solve got \d+% slower, from ")
        self.assertIn(verdicts["all;load"], ("same", "unclear"))

    @needs_one_thread
    def test_a_benchmarks_slow_calls_are_reported(self):
        program = BUILD / "tests" / "compare" / "hiccups"
        done = self.stint("compare", "--run", f"{program}", f"env HICCUPS=140000 {program}", "--max-time", "100s")
        self.assertRegex(done.stdout, r"call .* same")
        self.assertIn("tail of call", done.stderr)
        self.assertEqual(self.stint("compare", "--run", f"{program}", f"{program}").stderr, "")

    @needs_one_thread
    def test_a_benchmarks_slow_processes_earn_pairs_and_do_not_pass(self):
        program, until_settled = BUILD / "tests" / "compare" / "hiccups", ["--max-time", "200s"]
        for old, new, options, status in (1, 6, until_settled, 1), (1, 2, until_settled, 1), (1, 6, ["-r", "10"], 3), (6, 6, ["-r", "20"], 0):
            self.write("old", "xx")
            self.write("new", "")
            done = self.stint("compare", "--run", f"env SLOW_PROCESSES=old FACTOR={old} {program}",
                              f"env SLOW_PROCESSES=new FACTOR={new} {program}", *options, status=status)
            self.assertEqual("times as bad as their partners" in done.stderr, status != 0)

    def test_a_benchmark_program_is_never_judged_by_its_run_time(self):
        hidden = f"env -u STINT_BENCH_CHANNEL {BUILD / 'tests' / 'compare' / 'hiccups'} --processes 1 --warmup 0"
        self.write("go", "BenchmarkA-8 \t100\t5 ns/op\n")
        self.write("rust", "test parse ... bench:       1,234 ns/iter (+/- 56)\n")
        self.write("xml", '<BenchmarkResults name="a">\n<mean value="1"/>\n')
        for command, cure in [(hidden, "STINT_BENCH_CHANNEL"), (f"{hidden} --format json", "STINT_BENCH_CHANNEL"),
                              (f"{hidden} --format csv", "STINT_BENCH_CHANNEL"), ("cat xml", "--reporter xml"),
                              (f"cat go; {hidden} --format gbench", "each kind of program by itself")]:
            with self.subTest(command):
                self.assertIn(cure, self.stint("compare", "--run", command, command, status=2).stderr)
        for command, options, names in [(f"{hidden} --format gbench", [], {"call"}), ("cat go", [], {"BenchmarkA-8"}),
                                        ("cat go", ["--as", "gobench"], {"BenchmarkA-8"}),
                                        ("cat go", ["--pattern", r"(?<name>A)\S+\s+\d+\s+(?<value>\d) (?<unit>ns)"], {"A"}),
                                        ("cat rust", [], {"parse"}), ("cat go > /dev/null", [], {"(command)"})]:
            with self.subTest(command):
                rows = self.document(*[f"{command}; echo $$"] * 2, "-r", "1", *options, status=3)["rows"]
                self.assertEqual({row["name"] for row in rows if row["gates"]}, names)
        self.assertIn("nothing in common", self.stint("compare", "--run", "true", "cat go", status=2).stderr)

    def test_a_command_s_benchmarks_of_one_name_are_never_pooled(self):
        for time in 1, 3, 9, 27:
            self.write(f"g{time}", f"Running ./g\nRun on (1 X 1 MHz CPU)\nBenchmark   Time   CPU   Iterations\na {time}.00 ms 1 ms 9\n")
        rows = self.document("cat g1 g3 g9", "cat g1 g3 g27", "-r", "3", status=1)["rows"]
        self.assertEqual([(row["name"], row["new"]) for row in rows if row["gates"]], [("a", 1e6), ("a #2", 3e6), ("a #3", 27e6)])
        for package in "mn":
            self.write(package, f"goos: linux\npkg: {package}\n" + "BenchmarkA-8 \t100\t5.000 ns/op\n" * 2)
        self.document("cat m n", "cat m n; echo", "-r", "3")
        rule = "-" * 79
        self.write("catch", f"{rule}\nT\n{rule}\n\n{'benchmark name':37}samples  iterations  mean\n{rule}\n"
                   + "a   100   12   4.5 ms \n" * 2 + "=" * 79 + "\n")
        self.assertEqual([row["name"] for row in self.document("cat catch", "cat catch; echo", "-r", "3")["rows"] if row["gates"]], ["a", "a #2"])
        for command in "cat m n m", "cat catch catch":
            self.assertIn("several benchmarks named", self.stint("compare", "--run", command, command, status=2).stderr)

    def test_the_zones_of_a_benchmark_program_are_left_out(self):
        self.write("go", "BenchmarkA \t100\t5.000 ns/op\n")
        document = self.document(f"{PHASES} BenchmarkA 1; cat go", f"{PHASES} BenchmarkA 30; cat go; echo", "-r", "3")
        self.assertEqual([(row["name"], row["runs"]) for row in document["rows"] if row["gates"]], [("BenchmarkA", [3, 3])])
        self.assertIn("Zones are left out", " ".join(document["notes"]))

    def test_a_printed_timing_is_not_pooled_with_a_zone(self):
        rows = self.document(f"{PHASES}; echo all 5.000s", f"{PHASES}; echo all 9.000s", "--as", "pairs", "-r", "3", status=1)["rows"]
        self.assertEqual({row["name"]: row["runs"] for row in rows if row["gates"]},
                         dict.fromkeys(["(command)", "all", "all (printed)"], [3, 3]))

    def test_a_filter_that_leaves_no_benchmark_is_an_error(self):
        for command in ("echo Failed to match any benchmarks against regex: a >&2", "echo \"No test cases matched 'a'\"",
                        "echo PASS # go test -bench a", "sh -c 'echo PASS' -test.bench=a"):
            self.assertIn("runs no benchmark", self.stint("compare", "--run", command, command, status=2).stderr)
        self.document("echo PASS", "echo PASS", "-r", "1", status=3)

    def test_output_without_timings_is_an_error(self):
        self.assertIn("no timings", self.stint("compare", "--run", "--as", "gbench", "true", "true", status=2).stderr)

    def test_hyperfines_options(self):
        self.write("input", "line\n")
        command = "test -p /dev/stdout && echo $(cat) $HYPERFINE_ITERATION >> log"
        self.stint("compare", "--run", "-r", "1", "--input", "input", "--output", "pipe", "-C", "echo end >> log", command,
                   command, status=3)
        self.assertEqual((self.folder / "log").read_text(), "line warmup-0\nend\n" * 2 + "line 0\nend\n" * 2)

    def test_shown_output_includes_that_of_the_first_run(self):
        done = self.stint("compare", "--run", "-r", "1", "--show-output", "echo one", "echo two", status=3)
        self.assertEqual(sorted(done.stdout.splitlines()[:4]), ["one", "one", "two", "two"])

    def test_a_side_that_fails_is_named(self):
        late = "echo >> count; [ $(wc -l < count) -lt 4 ]"
        for options, message in [(["true", "kill -ABRT $$"], "new side.*SIGABRT"), (["false", "true"], "old side.*status 1"),
                                 (["true", "./missing"], "new side.*missing"), (["true", late], "new side"),
                                 (["true", "sleep 600", "--timeout", "1.5s"], "new side.*timed out"),
                                 (["true", "true", "-s", "false"], "--setup")]:
            with self.subTest(options):
                done = self.stint("compare", "--run", "-c", "touch cleaned", *options, status=2)
                self.assertRegex(done.stderr, message)
                self.assertEqual(done.stdout, "")
                (self.folder / "cleaned").unlink()

    def test_an_interrupt_shows_the_pairs_so_far_and_is_no_pass(self):
        script = "echo >> count; [ $(wc -l < count) -lt 5 ] || { kill -TERM $PPID; sleep 600; }"
        document = self.document("true", script, status=128 + signal.SIGTERM)
        self.assertEqual(document["rows"][0]["runs"], [3, 3])
