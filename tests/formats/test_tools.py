"""The line formats of other tools, from fixtures and from the tools themselves."""

import json
import re

from scanning import FormatCase


def enter(name, at=0.0):
    return f"(enter) {name:<35}\t[             ]\t({at:.4f}s x1.00 from start)\n"


def leave(name, seconds, ratio=1.0, at=0.0):
    return f"(leave) {name:<35}\t[{seconds:.4f}s x{ratio:.2f}]\t({at:.4f}s x1.00 from start)\n"


class Libff(FormatCase):
    def test_tree_with_cpu_and_counts(self):
        log = (
            "====\n(enter) A banner\n====\n"
            + enter("prove")
            + enter("fft [0]")
            + "..... DONE!\n"
            + leave("fft [0]", 0.25, 4)
            + "(opcounts) = (Fradd=3, Frmul=5)\n"
            + "mark\t[0.1s x1.00]\t(0.3s x1.00 from start)\n(opcounts) = (Fradd=1000, Frmul=1000)\n"
            + leave("prove", 1, 2)
            + "(opcounts) = (Fradd=10, Frmul=5)\n(leave) A banner\n"
        )
        stats = "count,sum,self"
        self.assertEqual(self.scan(log, stats=stats), {"prove": (1, 1000, 750), "prove;fft [0]": (1, 250, 250)})
        self.assertEqual(
            self.scan(log, stats=stats, metric="cpu"), {"prove": (1, 2000, 1000), "prove;fft [0]": (1, 1000, 1000)}
        )
        self.assertEqual(self.scan(log, stats=stats, metric="Fradd"), {"prove": (1, 10, 7), "prove;fft [0]": (1, 3, 3)})
        self.assertEqual(self.scan(re.sub(r"[ \t]+", " ", log)), self.scan(log))

    def test_the_form_of_2014_has_no_cpu(self):
        log = "(enter) a\t[0s]\t(0.0000s from start)\n(leave) a\t[0.0102s]\t(0.0104s from start)\n"
        self.assertEqual(self.scan(log), {"a": (1, 10.2)})
        self.assertEqual(self.scan(log, metric="cpu"), {})

    def test_an_outer_recursive_call_is_timed_from_start(self):
        epoch = 1622710624
        log = (
            enter("r", epoch)
            + enter("r", epoch + 0.5)
            + leave("r", 0.1, at=epoch + 0.6)
            + leave("r", 0.2, at=epoch + 0.7)
        )
        self.assertEqual(self.scan(log, warns="outer calls of 'r'"), {"r": (1, 700), "r;r": (1, 100)})

    def test_threads_may_leave_out_of_order(self):
        log = enter("a") + enter("b") + leave("a", 1) + enter("c") + leave("b", 2) + leave("c", 3)
        self.assertEqual(self.scan(log), {"a": (1, 1000), "a;b": (1, 2000), "c": (1, 3000)})

    def test_a_crashed_run_does_not_swallow_the_next(self):
        log = enter("a") + "Reset time counters for profiling\n" + enter("a") + leave("a", 1)
        self.assertEqual(self.scan(log, warns="^"), {"a": (1, 1000)})

    def test_nesting_has_a_limit(self):
        self.assertIn("limit of 1024", self.refusal(enter("a") * 2000))


class Time(FormatCase):
    def figures(self, log, name="run"):
        return [
            self.scan(log, metric=metric).get(name, (0, None))[1] for metric in ("time", "user", "system", "max_rss")
        ]

    def test_each_dialect(self):
        for log, memory in [
            ("done.1.50user 0.25system 1:02.00elapsed 2%CPU (0avgtext+0avgdata 2000maxresident)k\n0inputs\n", 2048000),
            ("real 62.00\nuser 1.50\nsys 0.25\n", None),
            ("real 62.00\nuser 1.50\nsys 0.25\nthe ratio is real 3.50\n", None),
            ("donereal 62.00\nuser 1.50\nsys 0.25\n", None),
            ("real\t1m2.000s  # cold cache\nuser\t0m1.500s\nsys\t0m0.250s\n", None),
            ("user 42\n\nreal\t1m2,000s\nuser\t0m1,500s\nsys\t0m0,250s\n", None),
            ("#8 63.1 real\t1m2.000s\n#8 63.1 user\t0m1.500s\n#8 63.1 sys\t0m0.250s\n", None),
            ("real 1m2.000s user 0m1.500s sys 0m0.250s\n", None),
            (
                "[job] User time (seconds): 1.50\n[job] System time (seconds): 0.25\n"
                "[job] Elapsed (wall clock) time (h:mm:ss or m:ss): 1:02.00\n",
                None,
            ),
            ("real\t1m 2.00s\nuser\t0m 1.50s\nsys\t0m 0.25s\n", None),
            ("       62.00 real         1.50 user         0.25 sys\n    688128  maximum resident set size\n", 688128),
            ("run  1.50s user 0.25s system 2% cpu 1:02.00 total\n", None),
            ("    1m02.00s real     0m01.50s user     0m00.25s system\n", None),
            ("1.500u 0.250s 1:02.00 2.8%\t0+0k 96+0io 1pf+0w\n", None),
            ("the menu is 100% done1.500u 0.250s 1:02.00 2.8% 0+0k 96+0io 1pf+0w\n", None),
            (
                "Executed in 5 secs\nsys time 3 secs\n\n________\nExecuted in   62,00 secs    fish           external\n"
                "   usr time    1,50 secs    0,00 micros    1,50 secs\n"
                "   sys time  250,00 millis  223,00 micros  249,78 millis\n",
                None,
            ),
        ]:
            with self.subTest(log):
                self.assertEqual(self.figures(log), [62000, 1500, 250, memory])

    def test_verbose_names_the_command_and_marks_failures(self):
        def report(clock):
            return (
                '\tCommand being timed: "make -j4"\n\tUser time (seconds): 2.00\n'
                f"\tElapsed (wall clock) time (h:mm:ss or m:ss): {clock}\n\tExit status: 0\n"
            )

        log = report("0:01.50") + "Command terminated by signal 9\n" + report("1:00:01") + report("0:02.00")
        self.assertEqual(
            self.scan(log, labels=("status",)), {("", "make -j4"): (2, 3500), ("failed", "make -j4"): (1, 3601000)}
        )

    def test_memory_that_cannot_be_bytes_is_questioned(self):
        self.scan("1.00 real 0.50 user 0.10 sys\n  2312  maximum resident set size\n", warns="FreeBSD")

    def test_a_run_that_lost_its_wall_time_is_reported(self):
        run = "real 1.00\nuser 0.50\nsys 0.10\n"
        self.assertEqual(self.scan(run + run[10:], warns="no wall time was found for 1 of its 2"), {"run": (1, 1000)})

    def test_pairs_are_not_lost_to_time(self):
        pairs = "real 2.5\nuser 1.5\nsolve 3.5\n"
        self.assertEqual(self.scan(pairs, "--input-unit", "ms"), {"real": (1, 2.5), "user": (1, 1.5), "solve": (1, 3.5)})
        timed = "step 12\n" * 20 + "\nreal\t0m1.000s\nuser\t0m0.500s\nsys\t0m0.100s\n"
        self.assertEqual(self.scan(timed, warns="give --as pairs"), {"run": (1, 1000)})

    def test_a_cut_value_is_no_sample(self):
        log = "real\t0m1.000s\nuser\t0m0.500s\nsys\t0m0.100s\nreal\t0m12.3"
        self.assertEqual(self.scan(log, warns="1 line gave no sample"), {"run": (1, 1000)})

    def test_real_output(self):
        for command in (
            ["/usr/bin/time"],
            ["/usr/bin/time", "-p"],
            ["/usr/bin/time", "-v"],
            ["bash", "-c", 'time "$@"', "-"],
        ):
            with self.subTest(command):
                ((count, total),) = self.scan(self.execute(*command, "sleep", "0.05").stderr).values()
                self.assertEqual(count, 1)
                self.assertGreaterEqual(total, 40)


class Ninja(FormatCase):
    def test_the_last_build_counts_and_a_command_counts_once_in_the_total(self):
        log = (
            "# ninja log v5\n0\t900\t1\ta b.o\tf1\n0\t30\t1\tgen.c\tf2\n0\t30\t1\tgen.h\tf2\n0\t30\t1\tc.o\tf3\n"
            "5\t105\t2\ta b.o\tf1\n7\t9\t2\tcut"
        )
        self.assertEqual(
            self.scan(log, warns="input.log:7: 1 line"),
            {"a b.o": (1, 100), "gen.c": (1, 30), "gen.h": (1, 30), "c.o": (1, 30)},
        )
        self.assertEqual(self.total(), 160)

    def test_an_excerpt_needs_no_header(self):
        self.assertEqual(self.scan("4\t96\t1713425052\ta.o\tf726adc34751945e\n"), {"a.o": (1, 92)})

    def test_real_output(self):
        self.write("build.ninja", "rule make\n  command = sleep 0.03; touch $out\nbuild one two: make\n")
        self.execute("ninja")
        table = self.scan(None, name=".ninja_log")
        self.assertEqual(table["one"], table["two"])
        self.assertGreaterEqual(table["one"][1], 25)
        self.assertEqual(self.total(name=".ninja_log"), table["one"][1])


class Gcc(FormatCase):
    ROWS = [("phase setup", 0.1), ("phase parsing", 0.9), ("|name lookup", 0.3), ("parser (global)", 0.8)]
    EXPECTED = {**{name: (1, wall * 1000) for name, wall in ROWS}, "TOTAL": (1, 1000)}

    def report(self, header, row, total):
        return [header, *(f" {name:<35}:{row.format(wall)}" for name, wall in self.ROWS), f" {'TOTAL':<35}:{total}"]

    def test_each_version_with_and_without_a_prefix(self):
        versions = [
            (
                "Execution times (seconds)",
                "   0.07 ( 9%) usr   0.02 ( 5%) sys{:7.2f} (10%) wall    1093 kB (88%) ggc",
                "   0.50             0.20             1.00               1243 kB",
            ),
            (
                "Time variable      usr      sys      wall      GGC",
                "   0.07 (  9%)   0.02 (  5%){:7.2f} ( 10%)  1407k ( 66%)",
                "   0.50          0.20          1.00         2134k",
            ),
            ("Time variable      wall      GGC", "{:7.2f} ( 10%)     0  (  0%)", "   1.00           41M"),
        ]
        for version in versions:
            for prefix in "", "[build] ", "#8 12.34 ", "10:30:01 node: ", "1>":
                with self.subTest(header=version[0], prefix=prefix):
                    log = "a.c:3:1: warning: 1.50 is odd\n" + "".join(
                        f"{prefix}{line}\n" for line in self.report(*version)
                    )
                    self.assertEqual(self.scan(log), self.EXPECTED)
                    self.assertEqual(self.total(), 1000)

    def test_real_output(self):
        self.write("a.c", '#include <stdio.h>\nint main(void) { return puts(""); }\n')
        report = self.execute("gcc", "-O2", "-ftime-report", "-ftime-report-details", "-c", "a.c").stderr
        table = self.scan(report)
        self.assertEqual(sum(count or 0 for count, _ in table.values()), report.count(":  "))
        self.assertAlmostEqual(
            self.total(), sum(row[1] for name, row in table.items() if re.fullmatch("phase [^;]*", name))
        )


class Strace(FormatCase):
    def test_prefixes_and_broken_lines(self):
        log = (
            'execve("/bin/sh", ["sh"], 0x7ffd /* 2 vars */) = 0 <0.000300>\n'
            "clone(child_stack=NULL, flags=SIGCHLDstrace: Process 12 attached\n"
            ", child_tidptr=0x7f70) = 12 <0.000100>\n"
            "[pid    12] 08:09:33.814936 read(0,  <unfinished ...>\n"
            '11<sh> 1700000000.5 (+     0.000031) [   1] write(1, "f(x) = 1\\n", 9g(x)\n'
            ") = 9 <0.000020>\n"
            '12    <... read resumed>"<0.5>", 5) = 5 <1.500000>\n'
            "12    close(3</etc/passwd>) = -1 EBADF (Bad file descriptor) <0.000004>\n"
            "--- SIGCHLD {si_signo=SIGCHLD, si_status=0} ---\n"
            "exit_group(0)                           = ?\n+++ exited with 0 +++\n"
        )
        self.assertEqual(
            self.scan(log),
            {"execve": (1, 0.3), "clone": (1, 0.1), "write": (1, 0.02), "read": (1, 1500), "close": (1, 0.004)},
        )

    def test_a_trace_without_times_names_the_option(self):
        self.assertIn("run strace with -T", self.refusal('execve("/bin/ls", ["ls"], 0x7f) = 0\nclose(3)     = 0\n'))

    def test_real_output(self):
        for options in ["-f"], ["-f", "-tt", "-y", "-o", "/dev/stderr"], ["-r", "-i"]:
            done = self.execute("strace", "-T", *options, "sh", "-c", "seq 3 | sort | wc -l", status=None)
            if "PTRACE" in done.stderr.partition("\n")[0].upper():
                self.skipTest("this container forbids ptrace")
            times = [float(time) * 1000 for time in re.findall(r" <(\d+\.\d+)>$", done.stderr, re.MULTILINE)]
            self.assertTrue(times, done.stderr)
            table = self.scan(done.stderr)
            self.assertEqual(sum(count for count, _ in table.values()), len(times))
            self.assertAlmostEqual(sum(total for _, total in table.values()), sum(times))
            self.assertTrue(all(re.fullmatch(r"[a-z0-9_]+", name) for name in table))


class GoBench(FormatCase):
    LOG = (
        "goos: linux\npkg: example.com/a\nBenchmarking is slow 3 times\nBenchmarkSum\n"
        "BenchmarkSum/n=10-8   \t 1000\t      2000 ns/op\t 343.87 MB/s\t 64 B/op\t 2 allocs/op\n"
        "BenchmarkSum/n=10-8   \t 1000\t      4000 ns/op\t 171.50 MB/s\t 64 B/op\t 2 allocs/op\n"
        "PASS\nok  \texample.com/a\t2.649s\npkg: example.com/b\n"
        "BenchmarkSum/n=10-8   \tstarting a server\n 500\t 0.5 ns/op\n"
        "BenchmarkBad-8   \t--- FAIL: BenchmarkBad-8\n"
    )

    def test_packages_metrics_and_results_parted_from_their_names(self):
        def scan(metric):
            return self.scan(self.LOG, metric=metric, labels=("pkg",), warns="BenchmarkBad-8 failed")

        first = ("example.com/a", "BenchmarkSum/n=10-8")
        self.assertEqual(scan("time"), {first: (2, 0.006), ("example.com/b", "BenchmarkSum/n=10-8"): (1, 0.0000005)})
        self.assertEqual(scan("B/op"), {first: (2, 128)})
        self.assertEqual(scan("MB/s"), {first: (2, 515.37)})

    def test_the_events_of_json_give_what_their_output_does(self):
        log = self.LOG.replace("n=10", "n<10")
        parts = re.split(r"(?<=\n)|(?<=-8   \t)", log)
        events = "".join(json.dumps({"Action": "output", "Package": "p", "Output": part}).replace("<", r"\u003c") + "\n"
                         for part in parts) + '{"Action":"fail","Package":"p","Test":"BenchmarkBad","Elapsed":0.025}\n'
        for metric in "time", "B/op":
            options = {"metric": metric, "labels": ("pkg",), "warns": r"\A[^\n]*BenchmarkBad-8 failed[^\n]*\n\Z"}
            self.assertEqual(self.scan(events, **options), self.scan(log, **options))

    def test_a_result_with_no_time_also_under_json(self):
        parts = "goos: linux\n", "BenchmarkQueue-2 \t", "    1000\t 1500 widgets\t 3 2xx\n"
        events = "".join(json.dumps({"Action": "output", "Output": part}) + "\n" for part in parts)
        for log in "".join(parts), events, events.replace("{", "    {"):
            self.assertEqual(self.scan(log, metric="widgets"), {"BenchmarkQueue-2": (1, 1500)})
            self.assertEqual(self.scan(log, metric="2xx"), {"BenchmarkQueue-2": (1, 3)})

    def test_figures_that_are_no_numbers_give_no_sample(self):
        log = "BenchmarkX 10 2000 ns/op NaN hit/op +Inf MB/s 64 B/op\n"
        self.assertEqual(self.scan(log, metric="B/op"), {"BenchmarkX": (1, 64)})
        self.assertEqual(self.scan(log, metric="hit/op"), {})

    def test_only_settings_that_differ_become_labels(self):
        log = "commit: 1\nrun: a\nBenchmarkX 1 1000 ns/op\nrun: b\nBenchmarkX \tseed: 1\nseed: 2\n 1\t9000 ns/op\n"
        expected = {("a", "", "", "BenchmarkX"): (1, 0.001), ("b", "", "", "BenchmarkX"): (1, 0.009)}
        self.assertEqual(self.scan(log, labels=("config_run", "commit", "seed")), expected)

    def test_a_key_that_a_benchmark_prints_is_no_setting(self):
        for printed in ("size: 5\nBenchmarkY-2 \tsize: 5\n 9\t2000 ns/op\n",
                        "size: 5\nBenchmarkY-2 \thello\nsize: 6\n 9\t2000 ns/op\n",
                        "BenchmarkY\nsize: 5\nsize: 6\nBenchmarkY-2 \t9\t2000 ns/op\n"):
            log = f"BenchmarkX-2 1 1000 ns/op\n{printed}BenchmarkZ-2 1 3000 ns/op\n"
            self.assertEqual(list(self.scan(log, labels=("size",))), [("", f"Benchmark{name}-2") for name in "XYZ"])

    def test_a_setting_after_a_skipped_benchmark_still_counts(self):
        run = "cc: {}\npkg: p\nBenchmarkX\nBenchmarkX \t1\t1000 ns/op\nBenchmarkSkipped\nPASS\n"
        self.assertEqual(list(self.scan(run.format("a") + run.format("b"), labels=("cc",))),
                         [("a", "BenchmarkX"), ("b", "BenchmarkX")])

    def test_a_failure_before_the_settings_makes_no_labels_of_them(self):
        self.write("log", "--- FAIL: BenchmarkDB\ngoos: linux\npkg: a\nBenchmarkX 1 1000 ns/op\n")
        self.assertNotIn("linux", self.stint("scan", "log", "--format", "csv").stdout)

    def test_a_setting_that_changes_late_still_parts_the_results(self):
        log = "cc: a\n" + "BenchmarkX 1 1000 ns/op\n" * 5000 + "cc: b\nBenchmarkX 1 9000 ns/op\n"
        expected = {("", "BenchmarkX"): (5000, 5), ("b", "BenchmarkX"): (1, 0.009)}
        self.assertEqual(self.scan(log, labels=("cc",)), expected)

    def test_unit_lines_say_which_way_is_better(self):
        for better, status in ("higher", 0), ("lower", 1):
            for name, hits in ("old", 100), ("new", 200):
                results = "".join(f"BenchmarkX\t10\t{hits + run} hits\n" for run in range(10))
                self.write(name, f"commit: {name}\n{results}Unit hits better={better}\n")
            self.stint("compare", "old", "new", "--independent", status=status)

    def test_a_prefix_is_passed_over_and_an_edited_line_is_reported(self):
        log = "#8 1.2 pkg: a\n#8 1.3 BenchmarkA 10 2000 ns/op\nBenchmarkB 1,000 5 ns/op\nBenchmarkC 523 68.6 -86.88%\n"
        self.assertEqual(
            self.scan(log, labels=("pkg",), warns="input.log:3: 1 line"), {("a", "BenchmarkA"): (1, 0.002)}
        )


class BenchSlope(FormatCase):
    def slopes(self, log, metric="slope"):
        self.write("input.log", log)
        rows = self.rows("scan", "input.log", "--unit", "ns", "--stats", "sum", "--strict")
        return {row["name"]: (float(row["sum"]), row["unit"]) for row in rows if row["metric"] == metric}

    def test_tables(self):
        log = (
            "Cipher:\n AES            |  nanosecs/byte   mebibytes/sec   cycles/byte  auto Mhz\n"
            "        ECB enc |     0.250 ns/B      3815 MiB/s      1.00 c/B      4000±1\n                =\n"
            "Hash:\n                |  nanosecs/byte   mebibytes/sec   cycles/byte\n"
            " SHA256         |      2.50 ns/B     381.5 MiB/s         - c/B\n                =\n"
            "ECC:\n Ed25519        |  nanosecs/iter   cycles/iter\n           sign |         106928             -\n"
            "         verify |    <<skipped>>             -\n                =\n"
        )
        self.assertEqual(
            self.slopes(log),
            {"AES ECB enc": (0.25, "ns/B"), "SHA256": (2.5, "ns/B"), "Ed25519 sign": (106928, "ns/iter")},
        )
        self.assertEqual(self.slopes(log, "cycles"), {"AES ECB enc": (1, "c/B")})

    def test_csv(self):
        log = "cipher,AES,CBC dec,,,0.050,ns/B,19233,MiB/s,,c/B\necc,X448,mult,,,,,,,,,35637,ns/iter,185313,c/iter\n"
        expected = {"AES CBC dec": (0.05, "ns/B"), "X448 mult": (35637, "ns/iter")}
        self.assertEqual(self.slopes(log), expected)
        self.assertEqual(self.slopes(log.replace(",", ";").replace(".", ",")), expected)
