"""The text of Google Benchmark, Catch2 and cargo bench, and JMeter's CSV."""

import itertools

from scanning import FormatCase


class GoogleBenchmarkText(FormatCase):
    CONSOLE = (
        "Run on (2 X 2445.4 MHz CPU s)\nLoad Average: 4.70, 3.20, 2.01\n-----------\n"
        "Benchmark               Time             CPU   Iterations UserCounters...\n-----------\n"
        "pack/8                  1.00 ms        0.500 ms        500 rate=1.4G/s took 3 ms\n"
        "pack/8                  3.00 ms         1.50 ms        500 rate=1.4G/s\n"
        "pack/8_mean             2.00 ms         1.00 ms          2\n"
        "pack/8_median           2.00 ms         1.00 ms          2\n"
        "pack/8_cv              70.71 %         70.71 %           2\n"
        "pack/8_max              3.00 ms         1.50 ms          2\n"
        "pack_BigO               8.23 (1)        4.87 (1)\n"
        "pack_RMS                  39 %             3 %\n"
        "running_mean            4000 us         2000 us        100\n"
        "fill<unsigned int, 4>   5.00 s          2.50 s           1\n"
        "bad                  ERROR OCCURRED: 'no input'\n"
        "absent               SKIPPED: 'no GPU'\n"
    )
    CSV = (
        "Running ./bench\nname,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,"
        'error_occurred,error_message\n"pack/8",500,1,0.5,ms,,,"a, ""b""",,\n"pack/8",500,3,1.5,ms,,,,,\n'
        '"pack/8_mean",2,2,1,ms,,,,,\n"pack/8_cv",2,1.7e+08,1.7e+08,ms,,,,,\n"pack_BigO",,7.5,4.7,(1),,,,,\n'
        '"pack/8_percent",2,0.7,0.7,,,,,,\n'
        '"running_mean",100,4000,2000,us,,,,,\n"fill<unsigned int, 4>",1,5,2.5,s,,,,,\n'
        '"bad",,,,,,,"x, y",true,"no input"\n"absent",,,,,,,,false,"no GPU"\n'
    )
    TIMES = {"pack/8": (2, 4), "running_mean": (1, 4), "fill<unsigned int, 4>": (1, 5000)}

    def test_each_reporter_gives_the_same(self):
        prefixed = "".join(f"12: {line}\n" for line in self.CONSOLE.splitlines())
        for text in self.CONSOLE, prefixed, self.CSV:
            self.assertEqual(self.scan(text, warns=r"\A[^\n]*bad failed[^\n]*\n\Z"), self.TIMES)
            self.assertEqual(self.scan(text, "--as", "gbench", metric="cpu", warns="bad failed")["pack/8"], (2, 2))

    def test_a_mixture_of_forms_is_refused_unless_the_text_repeats_the_json(self):
        def document(name):
            return f'{{"benchmarks": [{{"name": "{name}", "real_time": 7, "cpu_time": 7, "time_unit": "ms"}}]}}\n'

        forms = self.CONSOLE, self.CSV, document("other")
        for one, other in itertools.permutations(forms, 2):
            self.assertIn("it mixes Google Benchmark's", self.refusal(one + other))
        for text in forms[:2]:
            self.assertEqual(self.scan(text + document("pack/8")), {"pack/8": (1, 7)})

    def test_benchmarks_of_one_name_stay_apart(self):
        def report(program, *rows):
            context = f"Running {program}\nRun on (2 X 1 MHz CPU s)\n" if program else ""
            return context + "Benchmark Time CPU Iterations\n" + "".join(
                f"{name} {time} ms {time} ms {count}\n" for name, time, count in rows)

        one, two, other = ("a", 1, 9), ("a", 2, 9), ("b", 4, 9)
        for text, expected in [
            (report("", one, two), {"a": (1, 1), "a #2": (1, 2)}),
            (report("", one, other, two) * 2, {"a": (2, 2), "b": (2, 8), "a #2": (2, 4)}),
            (report("", one, two, two, ("a_mean", 2, 2)), {"a": (1, 1), "a #2": (2, 4)}),
            (report("", one, one, ("a_mean", 1, 2), two, two, ("a_mean", 2, 2)), {"a": (2, 2), "a #2": (2, 4)}),
            ((report("./x", one) + report("./y", two)) * 2, {"a": (2, 2), "a #2": (2, 4)}),
            (report("", one) + report("", other, two), {"a": (1, 1), "b": (1, 4), "a #2": (1, 2)}),
            ('name,iterations,real_time,cpu_time,time_unit\na,9,1,1,ms\na,9,2,2,ms\n' * 2, {"a": (2, 2), "a #2": (2, 4)}),
        ]:
            self.assertEqual(self.scan(text), expected, text)

    def test_csv_from_a_spreadsheet(self):
        text = 'name;iterations;real_time;cpu_time;time_unit\r\n"f(""a"")";10;1,5;1;ms\r\n;;;;\r\n'
        self.assertEqual(self.scan(text), {'f("a")': (1, 1.5)})

    def test_csv_with_an_index_or_in_capitals(self):
        for text in (",name,iterations,real_time,cpu_time,time_unit\n0,f,10,2,1,ms\n",
                     "NAME,ITERATIONS,REAL_TIME,CPU_TIME,TIME_UNIT\nf,10,2,1,ms\n"):
            self.assertEqual(self.scan(text), {"f": (1, 2)})

    def test_a_row_with_an_unknown_unit_is_reported(self):
        self.scan("name,iterations,real_time,cpu_time,time_unit\na,1,1,1,ms\nb,1,1,1,x\n", warns=":3: .*time_unit")

    def test_aggregates_alone_give_the_median(self):
        rows = {"mean": 9, "median": 7, "stddev": 1}
        text = "".join(f"BM_{name}_{key} {time} ms {time} ms 5\n" for name in "ab" for key, time in rows.items())
        self.assertEqual(self.scan(text, warns="only aggregates"), {"BM_a": (1, 7), "BM_b": (1, 7)})

    def test_a_name_that_extends_the_last_is_no_aggregate_of_it(self):
        rows = {"mean": 9, "median": 7, "stddev": 1, "max": 12}
        names = "BM_a", "BM_a_b", "BM_a_c/8", "BM_a_c/8_median"
        text = "".join(f"{name}_{key} {time} ms {time} ms 5\n" for name in names for key, time in rows.items())
        self.assertEqual(self.scan(text, warns="only aggregates"), dict.fromkeys(names, (1, 7)))

    def test_a_name_may_end_in_a_time(self):
        self.assertEqual(self.scan("BM_a 1 ms 1 ms 5\nBM_poll every 10 ms   3 ms   2.5 ms   5\n"),
                         {"BM_a": (1, 1), "BM_poll every 10 ms": (1, 3)})

    def test_output_without_a_newline_is_no_part_of_a_name(self):
        text = "BM_a 1 ms 1 ms 5\nwarming... BM_b<int, BM_c> 2 ms 2 ms 5\n...BM_d 3 ms 3 ms 5\nSuite/BM_e 4 ms 4 ms 5\n"
        self.assertEqual(list(self.scan(text)), ["BM_a", "BM_b<int, BM_c>", "BM_d", "Suite/BM_e"])

    def test_a_time_printed_as_zero_gets_a_warning(self):
        self.scan("BM_a 0.000 ms 0.000 ms 990274\n", warns="printed as 0")


RULE = "-" * 79 + "\n"


def catch_case(title, rows, heading="est run time\n  mean  low mean  high mean\n  std dev  low std dev  high std dev"):
    return f"{RULE}{title}\n{RULE}t.cpp:5\n{'.' * 79}\n\n{'benchmark name':37}samples  iterations  {heading}\n{RULE}{rows}\n"


def catch_row(name, mean):
    return f"{name:<45}100    4378    459.69 us \n{'':40}{mean}  1 ns  2 ns \n{'':40}3 ns  4 ns  5 ns \n{'':79}\n"


class Rates(FormatCase):
    def test_google_benchmark_in_each_form(self):
        for text in ("BM_a 1.00 ms 1.00 ms 500 bytes_per_second=2M/s items_per_second=1.5k/s\n",
                     "BM_a 1.00 ms 1.00 ms 500 bytes_per_second=2Mi/s items_per_second=1.5k/s my_items_per_second=1/s\n",
                     "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second\nBM_a,5,1,1,ms,2097152,1500\n",
                     '{"benchmarks": [{"name": "BM_a", "real_time": 1, "bytes_per_second": 2097152, "items_per_second": 1.5e3}]}'):
            for metric, rate in ("bytes_per_second", 2 << 20), ("items_per_second", 1500):
                self.assertEqual(self.scan(text, metric=metric, stats="median"), {"BM_a": (rate,)}, text)

    def test_google_benchmark_s_counters_in_columns(self):
        text = ("Benchmark Time CPU Iterations best_bytes_per_second bytes_per_second items_per_second\n"
                "a 1.00 ms 1.00 ms 500 9G 2M/s 1.5k/s a label\n"
                "Benchmark Time CPU Iterations items_per_second\nb 1.00 ms 1.00 ms 500 3k/s\n")
        self.assertEqual(self.scan(text, metric="bytes_per_second", stats="median"), {"a": (2 << 20,)})
        self.assertEqual(self.scan(text, metric="items_per_second", stats="median"), {"a": (1500,), "b": (3000,)})

    def test_google_benchmark_s_rates_below_one(self):
        text = "BM_a 1.00 ms 1.00 ms 500 bytes_per_second=512m/s items_per_second=250m/s\n"
        for metric, rate in ("bytes_per_second", 0.5), ("items_per_second", 0.25):
            self.assertEqual(self.scan(text, metric=metric, stats="median"), {"BM_a": (rate,)})


class GoOutput(FormatCase):
    def test_what_benchmarks_print_hides_no_result(self):
        name, result = "BenchmarkQ-2   \t", "    1605\t   2000000 ns/op\t  36.54 MB/s\n"
        for text in (f"warm... {name}warm... {result}", f"warm{name}warm{result}", f"BenchmarkQ\nwarm.{name}{result}",
                     f"dot{name}one\ntwo...{result}", f"{name}one\ncache: warm{result}", f"cache: warm{name}one\n{result}"):
            self.assertEqual(self.scan("goos: linux\n" + text), {"BenchmarkQ-2": (1, 2)}, text)

    def test_a_benchmark_that_never_ends_is_a_bad_line(self):
        self.scan("BenchmarkA \t5\t1 ns/op\nBenchmarkB \tsignal: killed\n", warns="no result: BenchmarkB")


class Catch2(FormatCase):
    def test_means_by_test_case_and_section(self):
        text = (
            catch_case("Sort\n  small", catch_row("std::sort 100", "2.5 ms") + catch_row("slow", "1.5 m"))
            + catch_case("Bad", "throws        Benchmark failed (no) \n\nt.cpp:7: FAILED:\n")
            + catch_case("Sort\n  big", catch_row("std::sort 100", "7 s"))
        )
        self.assertEqual(
            self.scan(text, labels=("test",), warns="throws failed"),
            {
                ("Sort / small", "std::sort 100"): (1, 2.5),
                ("Sort / small", "slow"): (1, 90000),
                ("Sort / big", "std::sort 100"): (1, 7000),
            },
        )

    def test_wrapped_names_are_joined(self):
        rows = (
            "a name that is too long for its\n" + catch_row("column 12", "1 ms")
            + "x" * 34 + "-\n" + catch_row("xx", "2 ms")
            + "std::unordered_map<std::string,std:\n" + catch_row(":string>", "3 ms")
        )
        names = ["a name that is too long for its column 12", "x" * 36, "std::unordered_map<std::string,std::string>"]
        self.assertEqual(self.scan(catch_case("T", rows)), {name: (1, time) for time, name in enumerate(names, 1)})

    def test_generated_cases_stay_apart_and_runs_are_pooled(self):
        run = catch_case("T", catch_row("a", "1 ms")) + catch_case("T", catch_row("a", "9 ms")) + "=" * 79 + "\nAll tests passed\n"
        self.assertEqual(self.scan(run * 2), {"a": (2, 2), "a #2": (2, 18)})

    def test_a_crash_or_an_assertion_is_a_new_failure(self):
        first = catch_case("T", catch_row("a", "1 ms"))
        self.write("old", first + catch_case("U", catch_row("b", "1 ms")))
        failure = "t.cpp:8: FAILED:\ndue to a fatal error condition:\n  SIGABRT\n"
        for rest, name in (catch_case("U", f"{'b':37}\n{failure}"), "b"), (f"{RULE}U\n{RULE}t.cpp:5\n\n{failure}", "test case"):
            self.write("new", first + rest)
            self.assertIn(f"{name} failed", self.stint("scan", "new").stderr)
            self.stint("compare", "old", "new", "--fail-above", "10%", status=2)

    def test_a_name_may_go_on_beside_the_mean(self):
        rows = (f"{'a name that':37}100  208  7.1 ms\n{'goes on':37}4 ms  3 ms  5 ms\n{'':37}2 ms  1 ms  3 ms\n\n"
                + catch_row("next", "1 ms"))
        self.assertEqual(self.scan(catch_case("T", rows)), {"a name that goes on": (1, 4), "next": (1, 1)})

    def test_what_benchmarks_print_is_no_part_of_a_name(self):
        counts, times = f"{20:13} {4:13}    1.56152 ms ", "\n" + " " * 37 + "      2 ms          1 ms          3 ms \n"
        first = f"{'a name that is too long for its':79}\n"
        outputs = [("", "miss\n", ""), ("", "\none\ntwo\n", ""), ("", "dots...", ""), ("", "", "12 misses\nagain"),
                   ("set up\n", "", ""), ("", "took 3 ms\nthen", "more")]
        for before, early, late in outputs:
            rows = "".join(f"{before}{start}{name:37}{early}{counts}{late}{times}" for start, name in (("", "a"), (first, "cell")))
            self.assertEqual(self.scan(catch_case("T", rows)), {"a": (1, 2), "a name that is too long for its cell": (1, 2)}, rows)

    def test_without_analysis(self):
        self.assertEqual(self.scan(catch_case("T", "a   100   12   4.5 ms \n", "mean")), {"a": (1, 4.5)})

    def test_the_estimate_of_a_benchmark_that_crashed_is_no_time(self):
        text = catch_case("T", catch_row("a", "1 ms") + "b   100   12   4.5 s \n")
        self.assertEqual(self.scan(text, warns="b failed"), {"a": (1, 1)})


class CargoBench(FormatCase):
    LOG = (
        "     Running unittests src/lib.rs (target/release/deps/demo-082227469f052f83)\n\nrunning 4 tests\n"
        "test unit ... ignored\ntest old   ... bench:   6,500,000 ns/iter (+/- 84,674) = 382 MB/s\n"
        "test new   ... bench:       1,500.50 ns/iter (+/- 0.25)\ntest bad   ... FAILED\n"
        "     Running benches/hash.rs (target/release/deps/hash-c6cf155adbf86470)\n"
        "Benchmarking fib 20: Analyzing\nfib 20                  time:   [1.0 ms 2.0 ms 4.0 ms]\n"
        "                        thrpt:  [1.0 Kelem/s 1.5 Kelem/s 2.0 Kelem/s]\n"
        "                 change:\n                        time:   [-4.3% -3.6% -3.0%] (p = 0.00 < 0.05)\n"
        "                        thrpt:  [+3.1% +3.8% +4.5%]\nFound 2 outliers among 100 measurements (2.00%)\n"
        "a/name/that/is/too/long/for/one/line\n                        time:   [999.00 ns 1.0000 µs 1.1000 µs]\n"
        "                        thrpt:  [1023.0 MiB/s 2.0000 GiB/s 3.0000 GiB/s]\n"
        "new                     time:   [400.00 ps 1000.0 ps 1.2000 ns]\n"
    )

    def test_both_harnesses_in_one_log(self):
        long = "a/name/that/is/too/long/for/one/line"
        self.assertEqual(
            self.scan(self.LOG, stats="sum", labels=("target",), warns=r"\A[^\n]*bad failed[^\n]*\n\Z"),
            {
                ("", "old"): (6.5,),
                ("", "new"): (0.0015005,),
                ("", "fib 20"): (2,),
                ("", long): (0.001,),
                ("hash", "new"): (0.000001,),
            },
        )
        rates = {"stats": "median", "warns": "failed"}
        self.assertEqual(self.scan(None, metric="bytes_per_second", **rates), {"old": (382e6,), long: (2**31,)})
        self.assertEqual(self.scan(None, metric="items_per_second", **rates), {"fib 20": (1500,)})


class Ruby(FormatCase):
    def test_the_real_time_of_each_report_after_the_rehearsal(self):
        text = ("Rehearsal ----------\nfill   0.300000   0.010000   0.310000 (  0.400000)\n---- total: 0.310000sec\n\n"
                "           user     system      total        real\nfill   0.100000   0.000000   0.100000 (  0.125000)\n"
                ">avg:  0.100000   0.000000   0.100000 (  0.125000)\n")
        self.write("log", text)
        rows = self.rows("scan", "log", "--stats", "sum")
        self.assertEqual({(row["pass"], row["name"]): float(row["sum"]) for row in rows},
                         {("Rehearsal", "fill"): 0.4, ("", "fill"): 0.125})


class JMeter(FormatCase):
    def test_headings_in_capitals(self):
        self.assertEqual(self.scan("TIMESTAMP,ELAPSED,LABEL,SUCCESS\n1700000000000,120,cart,true\n"), {"cart": (1, 120)})

    def test_failed_requests_are_outside_the_total(self):
        text = (
            "timeStamp,elapsed,label,responseCode,responseMessage,success,Latency\n"
            '1700000000000,120,cart,200,"OK, and\nmore",true,100\n1700000000100,140,cart,200,OK,true,110\n'
            "1700000000200,9,cart,500,Error,false,9\n"
        )
        for delimiter in ",", "\t", ";":
            table = self.scan(text.replace(",", delimiter), labels=("success",))
            self.assertEqual(table, {("true", "cart"): (2, 260), ("false", "cart"): (1, 9)})
            self.assertEqual(self.total("--where", "success=true"), 260)
        self.assertIn("not in total", self.stint("scan", "input.log").stdout)
