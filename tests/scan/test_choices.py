"""A field is chosen only where no other could be meant, and a table ends where another begins."""

from scanning import ScanCase, summary

NO_SUGGESTION = r"\A(?!.*try:).*the file has"


class Extent(ScanCase):
    def test_a_table_ends_at_another_and_goes_on_at_its_own_header(self):
        for log in ("| tool | ms |\n|---|---|\n| a | 1 |\n\n## Versions\n\n| program | release |\n|---|---|\n| a | 8.6 |\n\n"
                    "|  tool |  ms |\n| --- | --- |\n|     a |   3 |\n",
                    "| tool | ms |\n|---|---|\n| a | 1 |\nThreads\n| n | 4 |\n|---|---|\n| a | 8 |\n| tool | ms |\n| a | 3 |\n",
                    "tool,ms\na,1\n\nprogram,release\na,8.6\ntool,ms\na,3\n",
                    "tool,ms\na,1\ntool,release\na,8.6\ntool,ms\na,3\n"):
            with self.subTest(log):
                self.expect(log, {"a": [1e6, 3e6]}, warning="table with other columns")

    def test_it_ends_in_the_same_place_for_any_number_of_jobs(self):
        log = "tool,ms\n" + "a,1\n" * 200000 + "\nprogram,release\n" + "a,8\n" * 200000
        for jobs in "13":
            self.expect(log, {"a": [1e6] * 200000}, "--jobs", jobs, warning="line 200003 heads")

    def test_a_failed_run_or_a_rule_ends_nothing(self):
        for log in ("tool,ms\na,1\nb,timeout\na,3\n", "tool,ms\na,1\nretrying\nb,timeout\na,3\n",
                    "tool,ms\n\na,1\n\nb,timeout\n\na,3\n", "tool,ms\na,1\n\nb,nan\na,3\n"):
            with self.subTest(log):
                self.expect(log, {"a": [1e6, 3e6]}, warning=r"(?s)\A(?!.*heads).*gave no sample")
        self.expect("+---+---+\n| tool | ms |\n+---+---+\n| a | 1 |\n+---+---+\n| a | 3 |\n+---+---+\n", {"a": [1e6, 3e6]})

    def test_tables_of_other_widths_are_pooled_with_a_warning(self):
        log = "# M1\n| cpu | n | enc |\n| --- | --- | --- |\n| a | 1 | 2.5 |\n\n# M2\n|   cpu | n | enc |\n| --- | --- | --- |\n| b c | 1 | 4 |\n"
        self.expect(log, {"a": [2.5], "b c": [4]}, "--name", "cpu", "--value", "enc", warning="2 tables")
        self.refuse(log, "no header", "--as", "aligned")

    def test_headings_that_an_empty_cell_fuses(self):
        self.refuse(" seconds  errors call\n   0.003         mmap\n   0.002      13 open\n", "no header", "--as", "aligned")


class Choice(ScanCase):
    def test_the_only_readable_number_need_not_be_the_measurement(self):
        for log in ("model,top-1 (%),latency (ms)\na,69.5,20*\n", "size,fast,slow\n4 B,1.3 GB/s,1.2 GB/s\n",
                    "codec,ratio,packing\nz,2.8,510 MB/s (cold)\n", '{"ei":0,"event":"login","user":"ann"}\n',
                    "name,value,time_ms\na,7,2\n", '{"host":"a","keep_days":10,"pool":4}\n', "n,note\n4,12 laps\n"):
            with self.subTest(log):
                self.refuse(log, "say which fields")

    def test_a_date_or_a_setting_is_not_chosen(self):
        for field in '"creationTime":1687987892000', '"seen_time":1687987892000000', '"modified_time":1687987892', '"target_duration_s":1':
            with self.subTest(field):
                self.refuse('{"name":"a",%s}\n' % field, NO_SUGGESTION)

    def test_the_table_says_what_was_chosen(self):
        self.write("log", "tool,calls,wall_ms\na,3,1\n")
        self.assertIn("from the column 'wall_ms'", self.stint("scan", "log").stdout)
        self.assertNotIn("from the column", self.stint("scan", "log", "--value", "wall_ms").stdout)

    def test_only_a_time_or_a_rate_is_suggested(self):
        for log in ("Set  Orbital  Exponent\n  1       1s    1336.5\n  2       1s     444.25\n",
                    '{"user":"a","geo":{"lat":48.1,"long":11.5}}\n', "Step  Time  Calls  Time\n   a   1.5      3   2.5\n"):
            with self.subTest(log):
                self.refuse(log, NO_SUGGESTION)

    def test_columns_of_one_name(self):
        log = "size,bw,bw\n8,1.5,2.5\n"
        self.refuse(log, "2 columns are called 'bw'.*'bw#1'", "--name", "size", "--value", "bw")
        self.expect(log, {("8", "bw#1"): [1.5], ("8", "bw#2"): [2.5]}, "--name", "size", "--value", "bw#1", "--value", "bw#2",
                    keys=("metric",))

    def test_a_table_among_reports_of_progress(self):
        self.refuse("Column=8 Fraction=1% Gflops=5\n" * 9 + "Test    N   Time  Gflops\nW11   100   1.25   7.5\n", "--as aligned")


class Cells(ScanCase):
    def test_rates_keep_their_units(self):
        log = "codec,packing,unpacking\nz,510 MB/s,1.5 GB/s\nq,2 GB/s,3 GB/s\n"
        self.expect(log, {("z", "packing", "MB/s"): [510], ("q", "packing", "GB/s"): [2], ("z", "unpacking", "GB/s"): [1.5],
                          ("q", "unpacking", "GB/s"): [3]}, "--value", "packing", "--value", "unpacking", keys=("metric", "unit"))
        self.expect('{"io":"5 MB/s"}\n', {("io", "MB/s"): [5]}, keys=("unit",))

    def test_a_spread_is_dropped(self):
        self.expect("name,Mean [ms]\na,3.5 ± 1.4\na,2±1 s\na,4 us +/- 1 us\na,5 ± 2%\na,6 ± 1 laps\n",
                    {"a": [3.5e6, 2e9, 4e3, 5e6]}, warning="1 line")

    def test_a_unit_in_brackets(self):
        self.expect("Total time: 0.004 [sec]\nElapsed = 12.5 (s)\n", {"Total time": [4e6], "Elapsed": [12.5e9]})

    def test_a_field_of_units_that_is_named_after_the_value(self):
        log = "Metric Name,ID,Metric Unit,Metric Value\nclock,0,hz,40\nspan,0,usecond,2\nspan,1,ns,5\n"
        self.expect(log, {("clock", "hz"): [40], ("span", ""): [2000, 5]}, "--name", "Metric Name", "--value", "Metric Value",
                    keys=("Metric Unit",))
        self.expect("name,wait_unit,wait,duration\na,h,1,2\n", {"a": [2]}, "--value", "duration")

    def test_a_count_among_times_stays_a_count(self):
        self.write("log", '{"counter-value":"1.5","unit":"msec","event":"clock","metric-value":1,"metric-unit":"/sec"}\n'
                          '{"counter-value":"100","unit":"","event":"faults","metric-value":2,"metric-unit":"K/sec"}\n')
        self.assertEqual(self.table("log", "--name", "event", "--value", "counter-value", "--input-unit", "ms"),
                         summary({"clock": [1.5e6], "faults": [100]}))

    def test_a_ratio_of_speeds_has_no_direction(self):
        for field, is_assumed in ("mean of speed ratios", True), ("ratio of time", True), ("speedup ratio", False):
            self.write("log", f"name,{field}\na,2\n")
            self.write("new", f"name,{field}\na,2\n")
            done = self.stint("compare", "log", "new", "--fail-above", "10%")
            self.assertEqual("assumed" in done.stdout + done.stderr, is_assumed, field)


class Tools(ScanCase):
    def test_strace_summary(self):
        self.write("log", "% time     seconds  usecs/call     calls    errors syscall\n"
                    " 75.00    0.000300          10        30           mmap\n"
                    " 25.00    0.000100          25         4         2 openat\n"
                    "100.00    0.000400          11        34         2 total\n")
        rows = self.rows("scan", "log", "--stats", "sum", "--unit", "us")
        self.assertEqual({(row["name"], row["metric"]): row["sum"] for row in rows},
                         {("mmap", "time"): "300", ("mmap", "calls"): "30", ("openat", "time"): "100",
                          ("openat", "calls"): "4", ("openat", "errors"): "2"})

    def test_a_panic_in_criterion(self):
        self.expect("a  time:   [1.0 ns 2.0 ns 3.0 ns]\nthread 'main' panicked at 'no', b.rs:4:5\n", {"a": [2]}, warning="panic")
