"""What a column's name says is kept: its unit, its direction and its name."""

import random

from scanning import ScanCase


class Meanings(ScanCase):
    def read(self, content, *arguments):
        """The sum of each metric, with times in seconds, and its unit."""
        self.write("log", content)
        rows = self.rows("scan", "log", *arguments, "--stats", "sum")
        return {row["metric"]: (float(row["sum"]), row["unit"]) for row in rows}

    def test_a_name_gives_the_unit_and_the_metric(self):
        for field, metric, value, unit in [
            ("Time(ms)", "time", 2e-3, "s"), ("duration_us", "time", 2e-6, "s"), ("TotalDurationNs", "time", 2e-9, "s"),
            ("t_avg[usec]", "time", 2e-6, "s"), ("seconds", "time", 2, "s"), ("wall_s", "time", 2, "s"),
            ("latency_ms_p99", "time", 2e-3, "s"), ("ns/op", "time", 2e-9, "s"), ("Time/s", "time", 2, "s"),
            ("ms_per_step", "time", 2e-3, "s"), ("Memory(KB)", "Memory", 2000, "B"), ("peakRssMiB", "peakRss", 2 << 20, "B"),
            ("bytes_sent", "bytes_sent", 2, "B"), ("Bandwidth(MB/s)", "Bandwidth", 2, "MB/s"),
            ("Requests/s", "Requests/s", 2, ""), ("ops_per_sec", "ops_per_sec", 2, ""), ("mb_s", "mb_s", 2, ""),
            ("throughput", "throughput", 2, ""), ("Overlap(%)", "Overlap", 2, "%"), ("swaps", "swaps", 2, ""),
            ("time_min", "time_min", 2, ""), ("Energy(J)", "Energy(J)", 2, ""), ("items", "items", 2, ""),
            ("ns/byte", "ns/byte", 2e-9, "s/byte"), ("Time(ms/MB)", "Time", 2, "ms/MB"), ("ms_per_mb", "ms_per_mb", 2, ""),
            ("cycles/byte", "cycles/byte", 2, ""), ("FLOP/byte", "FLOP/byte", 2, ""), ("Size/MB", "Size", 2e6, "B"),
            ("Bandwidth(GB)", "Bandwidth", 2, "GB"), ("retries_sec", "retries_sec", 2, ""), ("forces_ms", "time", 2e-3, "s"),
            ("time_queries_sec", "time", 2, "s"), ("forces_seconds", "time", 2, "s"), ("process_s", "time", 2, "s"),
            ("bandwidth_test_time_s", "time", 2, "s"), ("Speed(ms)", "time", 2e-3, "s"),
            ("ns/day", "ns/day", 2, ""), ("Speed(hour/ns)", "Speed(hour/ns)", 2, ""), ("Time(10^-6s)", "time", 2e-6, "s"),
            ("Time(1e-3s)", "time", 2e-3, "s"), ("Time(ms)x1000", "Time(ms)x1000", 2, ""), ("Size(100*MB)", "Size(100*MB)", 2, ""),
            ("thousands_ms", "thousands_ms", 2, ""), ("latency_99_ms", "time", 2e-3, "s"),
            ("time_to_first_byte", "time_to_first_byte", 2, ""), ("firstByteTime", "time", 2, ""), ("bytes_read_time", "time", 2, ""),
            ("first_byte_ms", "time", 2e-3, "s"), ("latency_4_KB", "latency_4_KB", 2, ""), ("rss_1_kb", "rss_1", 2000, "B"),
            ("requests_over_100_ms", "requests_over_100_ms", 2, ""), ("took_seconds_count", "took_seconds_count", 2, ""),
            ("elapsedMilliSeconds", "time", 2e-3, "s"), ("durationMicroSec", "time", 2e-6, "s"), ("time_mSec", "time", 2e-3, "s"),
            ("time_nano_sec", "time", 2e-9, "s"), ("Time(milli-seconds)", "time", 2e-3, "s"), ("time_u_s", "time", 2e-6, "s"),
            ("time_mS", "time", 2e-3, "s"), ("n_seconds", "time", 2, "s"), ("micro_time_s", "time", 2, "s"),
            ("time_centi_sec", "time_centi_sec", 2, ""), ("memoryMegaBytes", "memory", 2e6, "B"),
            ("Hour(s)", "time", 7200, "s"), ("millisecond(s)", "time", 2e-3, "s"), ("Min(s)", "time", 2, "s"),
            ("Query(s)", "time", 2, "s"), ("Thread(s)", "Thread(s)", 2, ""),
        ]:
            for log in (f"name,{field}\na,2\n", f'{{"name":"a","{field}":2}}\n', f"name=a {field}=2\n"):
                with self.subTest(log):
                    self.assertEqual(self.read(log), {metric: (value, unit)})

    def test_a_unit_is_converted_or_stays_in_the_name(self):
        for field, seconds in [("Time (ps)", 2e-12), ("time_ps", 2e-12), ("Time (hr)", 7200), ("Time (minute)", 120),
                               ("time_minutes", 120), ("sec/epoch", 2), ("Latency (ms/token)", 2e-3), ("mean(time_s)", 2),
                               ("log_write_s", 2), ("sqrt_ns", 2e-9)]:
            with self.subTest(field):
                self.assertEqual(self.read(f"name,{field}\na,2\n", "--input-unit", "us"), {"time": (seconds, "s")})
        for field in ("Time (min)", "time_h", "Time (ks)", "time_centiseconds", "duration_100ns", "Time [a.u.]", "1/time_s",
                      "log10(time_s)", "ln_time_ms", "Time (log ms)", "time_ms_squared", "log2(bytes)", "Size (Mb)", "size_Kb"):
            with self.subTest(field):
                self.assertEqual(self.read(f"name,{field}\na,2\n"), {field: (2, "")})
        for field in "request_time", "time_avg", "latency_p99", "min_time":
            self.assertEqual(self.read(f"name,{field}\na,2\n"), {"time": (2, "")})
        self.assertEqual(self.read("name,Time (s^-1)\na,2\n"), {"Time": (2, "s^-1")})

    def test_input_unit_settles_a_doubt_but_overrules_no_unit(self):
        self.assertEqual(self.read("name,Time (min)\na,2\n", "--input-unit", "min"), {"time": (120, "s")})
        for field in "Time (ks)", "duration_100ns", "log10(time_s)":
            self.assertEqual(self.read(f"name,{field}\na,2\n", "--input-unit", "ns"), {field: (2, "")})
        self.assertEqual(self.read("name,Time (ks)\na,2\n", "--input-unit", "Time (ks)=s"), {"time": (2, "s")})
        self.assertEqual(self.read("Time (ks): 2\n", "--input-unit", "ns"), {"value": (2, "")})

    def test_bits_are_not_taken_for_bytes(self):
        for field in "size_mb", "sizeMb", "size (MB)":
            self.assertEqual(self.read(f"name,{field}\na,2\n"), {"size": (2e6, "B")})
        self.assertEqual(self.read("name,Rate (Mb/s)\na,2\n"), {"Rate": (2, "Mb/s")})
        self.expect("sent: 2 MB\nsent: 8 Mb\n", {"sent": [2e6]}, "--as", "pairs", warning="1 line")

    def test_negative_values_have_no_shares(self):
        self.write("log", "name,change\na,-1\nb,3\nc,2\n")
        shown = self.stint("scan", "log").stdout
        self.assertIn("'change' has negative values", shown)
        self.assertNotIn("%", shown)
        self.assertIn("75.0%", self.stint("scan", "log", "--combine", "sum").stdout)

    def test_a_limit_is_not_taken_for_the_measurement(self):
        self.refuse('{"msg":"req","timeout":"30s","response_time":12}\n', "--value response_time")
        self.assertEqual(self.read('{"msg":"req","timeout_ms":500,"took_ms":12}\n'), {"time": (0.012, "s")})

    def test_a_prefix_may_stand_apart_from_its_unit(self):
        for heading in "Time (micro seconds)", "Time (µ s)":
            self.assertEqual(self.read(f"name,{heading}\na,2\n"), {"time": (2e-6, "s")})
        self.assertEqual(self.read("Elapsed (milli seconds): 2\n"), {"time": (2e-3, "s")})
        self.assertEqual(self.read("name,Time ($\\mu$s)\na,2\n"), {"Time ($\\mu$s)": (2, "")})

    def test_a_heading_says_which_parts_a_clock_has(self):
        self.expect("job,Duration (hh:mm)\na,01:30\n", {"a": [5400e9]})
        self.expect("job,Duration (mm:ss)\na,01:30\n", {"a": [90e9]})

    def test_megabytes_and_millicores_are_no_minutes(self):
        for heading, cell, *options in [("RES", "12.7m"), ("CPU(cores)", "250m"), ("x", "3m", "--input-unit", "x=MiB")]:
            self.refuse(f"name,{heading}\n" + f"a,{cell}\n" * 300, "stands for minutes", "--value", heading, *options)
        self.expect("name,build\na,1.5m\n", {"a": [90e9]}, "--value", "build")

    def test_r_gives_its_row_names_no_heading(self):
        self.expect('"algo","time_ms"\n"1","quick",12.5\n"2","merge",14\n', {"quick": [12.5e6], "merge": [14e6]})
        self.refuse('"id","algo","time_ms"\n"1","quick",12,5\n', "more cells", "--name", "algo", "--value", "time_ms")

    def test_a_value_that_fills_its_width_makes_no_header(self):
        self.expect("parse:1200 ms\nload:  50 ms\nsave:  40 ms\n", {"parse": [1200e6], "load": [50e6], "save": [40e6]})

    def test_dots_may_lead_to_a_value(self):
        self.expect("parse...12 ms\nload ....5.5 ms\nsave: 4 ms\nsha256....7 ms\n" * 2,
                    {"parse": [12e6] * 2, "load": [5.5e6] * 2, "save": [4e6] * 2, "sha256": [7e6] * 2})
        self.expect("a 1\nsizes 1...5\nb..5\nc .5\n", {"a": [1], "c": [0.5]}, "--as", "pairs", warning="log:2: 2 lines")

    def test_times_of_day_are_not_the_value(self):
        for log in ("Time,Event\n09:26:53,start\n09:27:10,stop\n", "Time,Host,Load\n09:26,a,3\n09:27,b,4\n",
                    "Time      User  Sessions\n09:26:53  ann          3\n09:27:10  bo           4\n"):
            with self.subTest(log):
                self.refuse(log, r"\A(?!.*--value Time)")
        self.expect("Time,name,wait_ms\n09:26:53,a,2\n", {"a": [2e6]})
        self.expect("name,Time\na,01:00:02\n", {"a": [3602e9]}, "--value", "Time")
        self.expect("name,Time\na,1:00:02\n", {"a": [3602e9]})

    def test_psql_s_slow_queries_count(self):
        self.expect("Time: 12.5 ms\nTime: 1234.5 ms (00:01.235)\n", {"Time": [12.5e6, 1234.5e6]})

    def test_an_empty_cell_shifts_no_column_of_durations(self):
        self.refuse("name    variant    setup   solve   io mode\nlu                 1.0s    2.0s    3.0s sync\n",
                    "no header", "--name", "name", "--value", "setup")

    def test_metres_are_no_minutes(self):
        self.expect("walk: 5 s\n" * 300 + "walk: 100 m\nwalk: 2m\n", {"walk": [5e9] * 300 + [120e9]}, warning="1 line")

    def test_settings_before_colons_are_no_table(self):
        log = " strategy          : maximize speed(+++)\n processors in node : 4\n\nTotal time = 180.5 s\n"
        self.write("log", log)
        self.assertNotIn("speed", self.stint("scan", "log", status=None).stdout)

    def test_a_markdown_table_s_rule_is_no_row(self):
        self.expect("| name | ms |\n|:---|---:|\n| a | 2 |\n", {"a": [2e6]}, "--name", "name", "--value", "ms")

    def test_a_document_with_several_arrays_is_no_log(self):
        self.refuse('{"host": {\n"a": [\n{"name": "x", "value": 1}\n],\n"b": [\n{"name": "y", "value": 2}\n]}}\n', "log")

    def test_several_values_lose_their_units_unless_they_would_clash(self):
        log = "name,Time (%),Time (ms),Setup in us,Peak [MiB]\na,50,2,3,1\n"
        self.assertEqual(self.read(log, "--value", "Time (ms)", "--value", "Setup in us", "--value", "Peak [MiB]"),
                         {"Time": (2e-3, "s"), "Setup": (3e-6, "s"), "Peak": (1 << 20, "B")})
        self.assertEqual(self.read(log, "--value", "Time (ms)", "--value", "Time (%)"),
                         {"Time (ms)": (2e-3, "s"), "Time (%)": (50, "%")})

    def test_a_row_of_units_below_the_header(self):
        log = '==7== Profiling result:\n"Time(%)","Time","Calls","Name"\n%,us,,\n60,1.5,3,"fill"\n40,1,2,"copy"\n'
        self.expect(log, {"fill": [1500], "copy": [1000]})

    def test_a_row_of_groups_above_the_header(self):
        self.expect("Keys,Values\nname,Time(ms)\na,1\n", {"a": [1e6]})

    def test_a_values_own_unit_goes_first(self):
        self.expect("name,time_ms\na,1\na,2s\n", {"a": [1e6, 2e9]}, "--input-unit", "us")

    def test_input_unit_leaves_sizes_counts_and_rates(self):
        log = "name,elapsed,p99,bytes,size,retries,swaps,throughput\na,2,2,2,2,2,2,2\n"
        values = [word for field in log.split()[0].split(",")[1:] for word in ("--value", field)]
        self.assertEqual(self.read(log, *values, "--input-unit", "ms"), {
            "elapsed": (2e-3, "s"), "p99": (2e-3, "s"), "bytes": (2, "B"), "size": (2, ""), "retries": (2, ""),
            "swaps": (2, ""), "throughput": (2, "")})
        self.assertIn("--input-unit FIELD=UNIT", self.stint("scan", "log", "--value", "size", "--input-unit", "ms").stdout)
        self.assertEqual(self.read(log, "--value", "size", "--value", "elapsed", "--input-unit", "KiB"),
                         {"size": (2048, "B"), "elapsed": (2, "")})

    def test_a_unit_for_one_field_or_metric(self):
        log = "name,wall,rss,count\na,2,3,4\n"
        self.assertEqual(self.read(log, "--value", "wall", "--value", "rss", "--value", "count", "--input-unit", "ms",
                                   "--input-unit", "RSS=KiB", "--input-unit", "count=s"),
                         {"wall": (2e-3, "s"), "rss": (3072, "B"), "count": (4, "s")})
        self.refuse(log, "rs=KiB: this unit went to no value", "--value", "rss", "--input-unit", "rs=KiB")
        self.assertEqual(self.read("t=2 m=3\n", "--pattern", r"t=(?<value>\d)", "--metric-name", "heap", "--pattern",
                                   r"m=(?<value>\d)", "--input-unit", "ms", "--input-unit", "heap=kB"),
                         {"time": (2e-3, "s"), "heap": (3000, "B")})

    def test_units_in_the_names_of_pairs_are_converted(self):
        self.expect("Time (ms): 12.5\nwait_us 400\nsolve (s): 2\nsave: 3 ms\n" * 300,
                    {"Time (ms)": [12.5e6] * 300, "wait_us": [4e5] * 300, "solve (s)": [2e9] * 300, "save": [3e6] * 300})

    def test_a_size_is_not_in_minutes(self):
        self.expect("build: 2m\nlink: 3 s\ntest: 1 s\nMaxPermSize=256m\n", {"build": [120e9], "link": [3e9], "test": [1e9]},
                    warning="stands for minutes")

    def test_one_of_several_times_is_not_chosen(self):
        self.refuse('{"view":{"secondsPerPixel":0.01,"selectionDuration":15}}\n', "--value")

    def test_plain_numbers_beside_times_are_no_times(self):
        self.assertEqual(self.read("points = 512\nsolve = 2.5 s\n"), {"value": (512, ""), "time": (2.5, "s")})


class Comparing(ScanCase):
    def compare(self, old, old_value, new, new_value, status):
        jitter = random.Random(1)
        for folder, field, value in (("old", old, old_value), ("new", new, new_value)):
            for run in range(8):
                self.write(f"{folder}/{run}.csv", f"name,{field}\na,{value * jitter.uniform(0.99, 1.01):.4f}\n")
        return self.stint("compare", "old", "new", status=status)

    def test_the_direction_comes_from_the_name(self):
        for field in ("Bandwidth (MB/s)", "throughput", "Requests/s", "tokens_per_second"):
            with self.subTest(field):
                self.compare(field, 100, field, 200, 0)
                self.compare(field, 200, field, 100, 1)
        self.compare("Memory(KB)", 100, "Memory(KB)", 200, 1)
        self.compare("errors_per_sec", 100, "errors_per_sec", 200, 1)
        self.compare("Power (J/s)", 100, "Power (J/s)", 200, 1)

    def verdict(self, log, status, *arguments):
        """Compares a log whose number fell to a third."""
        self.write("old.log", log % 900)
        self.write("new.log", log % 300)
        done = self.stint("compare", "old.log", "new.log", "--fail-above", "10%", *arguments, status=status)
        return done.stdout + done.stderr

    def test_a_rate_that_ends_in_a_unit_is_no_time_or_size(self):
        for field in ("throughput_img_s", "throughput_widgets_sec", "throughput_ops_ms", "gflops_s", "images_sec",
                      "avg_records_sec", "FRAMES_S", "Bandwidth (GB)", "throughput_mb", "transfer_rate_kb", "bytes/cycle"):
            with self.subTest(field):
                self.assertNotIn("assumed", self.verdict(f"name,{field}\na,%d\n", 1))
        self.verdict("images_sec %d\n", 1)
        self.verdict("name,value,unit\na,%d,GFLOPS\n", 1)

    def test_more_of_what_is_unwanted_is_not_better(self):
        for field in ("Reciprocal throughput", "allocs/s", "dropped_fps"):
            with self.subTest(field):
                self.assertIn("assumed", self.verdict(f"name,{field}\na,%d\n", 0))

    def test_a_time_for_each_time_has_no_direction(self):
        for field in ("hour/ns", "ns/day", "Performance (ns/day)", "hours_per_ns"):
            with self.subTest(field):
                self.assertIn("assumed", self.verdict(f"name,{field}\na,%d\n", 0))

    def test_a_cost_for_each_byte_is_better_lower(self):
        for field in ("ns/byte", "cycles/byte", "cycles_per_byte", "Time (us/KB)"):
            with self.subTest(field):
                self.assertNotIn("assumed", self.verdict(f"name,{field}\na,%d\n", 0))

    def test_a_name_that_may_be_a_time_or_a_rate_is_pointed_out(self):
        for field in ("retries_sec", "requests_ms", "stats_s", "load_images_sec", "throughput_sec", "Throughput (s)",
                      "Wall/s", "t/ms", "Laufzeit/ms"):
            with self.subTest(field):
                log = f"name,{field}\na,%d\n"
                self.assertIn("lower was assumed", self.verdict(log, 0))
                self.assertIn("a time or a rate", self.stint("scan", "old.log").stdout)
                self.assertNotIn("assumed", self.verdict(log, 0, "--input-unit", "s"))
                self.verdict(log, 1, "--better", "higher")

    def test_times_are_converted(self):
        self.compare("time_s", 2, "time_ms", 2000, 0)
        self.compare("time_ms", 2, "time_s", 2, 1)

    def test_other_units_are_never_taken_as_equal(self):
        self.compare("Bandwidth (GB/s)", 5, "Bandwidth (MB/s)", 5, 3)
        self.assertEqual({row["unit"] for row in self.rows("scan", "old", "new")}, {"GB/s", "MB/s"})


class Labels(ScanCase):
    def test_the_users_label_file_is_kept(self):
        apart = {("read", "a"): [1], ("read", "b"): [9]}
        self.expect("name,file,value\nread,a,1\nread,b,9\n", apart, "--label", "file", keys=("file",))
        self.expect("read a 1\nread b 9\n", apart, "--pattern", r"(?<name>\w+) (?<file>\w) (?<value>\d)", keys=("file",))
        self.expect("[a]\nread 1\n[b]\nread 9\n", apart, "--section", r"\[(?<file>\w)", "--as", "pairs", keys=("file",))
        self.write("a.log", "read 1\n")
        self.write("b.log", "read 9\n")
        self.assertEqual(set(self.table("{file}.log", keys=("file",))), set(apart))
        self.stint("scan", "{file}.log", "-o", "saved.json")
        self.assertEqual([row["file"] for row in self.rows("report", "saved.json")], ["a", "b"])

    def test_label_keeps_threads_apart(self):
        self.expect("name,thread,value\na,1,1\na,2,9\n", {("a", "1"): [1], ("a", "2"): [9]}, "--label", "thread",
                    keys=("thread",))


class Containing(ScanCase):
    LOG = "forces 30 s\nwaves 10 s\nstep 50 s\nforces 30 s\nwaves 10 s\nstep 50 s\nsave 20 s\nTotal 200 s\n"

    def shares(self, *arguments):
        self.write("log", self.LOG)
        return {row["name"]: (float(row["self"]), float(row["share"]))
                for row in self.rows("scan", "log", *arguments, "--stats", "self,share")}

    def test_time_counts_once(self):
        expected = {"Total": (80, 0.4), "Total;step": (20, 0.1), "Total;step;forces": (60, 0.3),
                    "Total;step;waves": (20, 0.1), "Total;save": (20, 0.1)}
        options = ["--contains", "Total"], ["--contains", "step=^(forces|waves)$"]
        self.assertEqual(self.shares(*options[0], *options[1]), expected)
        self.assertEqual(self.shares(*options[1], *options[0]), expected)
        self.assertEqual(self.shares("--contains", "Total=.", *options[1]), expected)

    def test_the_parts_of_a_container_that_overlaps_count_once(self):
        self.write("log", "forces 30 ms\nwaves 10 ms\nstep 50 ms\nsave 20 ms\nTotal 100 ms\n")
        rows = self.rows("scan", "log", "--contains", "Total", "--contains", "step=^(forces|waves)$", "--overlaps", "^step$",
                         "--stats", "self", "--unit", "ms", "--total", "--sort", "name")
        self.assertEqual([row["self"] for row in rows], ["40", "20", "10", "30", "10", "100"])

    def test_each_section_has_its_own_parts(self):
        self.write("log", "n 1\npart 1 s\nall 3 s\nn 2\npart 4 s\nall 5 s\n")
        rows = self.rows("scan", "log", "--section", r"^n (?<n>\d)", "--contains", "all", "--filter", "^all$", "--stats", "self")
        self.assertEqual([row["self"] for row in rows], ["2", "1"])

    def test_a_total_is_pointed_out(self):
        self.write("log", "read 1 s\nsolve 2 s\nTOTAL 3.1 s\n")
        self.assertIn("give --contains TOTAL", self.stint("scan", "log").stdout)
        self.assertNotIn("--contains", self.stint("scan", "log", "--contains", "TOTAL").stdout)

    def test_mistakes(self):
        self.refuse(self.LOG, "--contains: no log has a name total", "--contains", "total")
        self.assertIn("add up to more", self.stint("scan", "log", "--contains", "save").stderr)
        for cycle in ["step=waves", "waves=step"], ["Total", "step"], ["step=waves", "waves=save", "save=step"]:
            self.refuse(self.LOG, "would contain each other", *(f"--contains={each}" for each in cycle))


class Clocks(ScanCase):
    def test_two_parts_between_begin_and_end_need_a_unit(self):
        log, options = "09:26 start\n09:27 done\n", ("--begin", r"^(?<at>\S+) start", "--end", r"^(?<at>\S+) done")
        self.refuse(log, "--input-unit min", *options)
        self.expect(log, {"value": [60e9]}, *options, "--input-unit", "min")
        self.expect(log, {"value": [1e9]}, *options, "--input-unit", "s")

    def test_a_value_that_may_be_hours_gives_a_warning(self):
        self.expect("lap 09:26\n", {"lap": [566e9]}, warning="minutes and seconds.*lap 09:26")
        self.expect("lap 09:26\n", {"lap": [566e9]}, "--input-unit", "s")
        self.expect("lap 09:26\n", {"lap": [566 * 60e9]}, "--input-unit", "h")
        self.expect("lap 09:26.5\nlap 45:10\n", {"lap": [566.5e9, 2710e9]})
