"""A general format is recognised only on good evidence, and a refusal gives a command that works."""

import re
import shlex

from scanning import ScanCase, summary

LATENCIES = ("# Ring latency\n# Size   Avg Latency(us)   Min Latency(us)  Iterations\n# Datatype: char.\n"
             "1     2.50    0.40    5000\n2     2.60    0.41    5000\n")


class Refusals(ScanCase):
    def follow(self, content, message, **options):
        """What the command in the refusal gives."""
        self.write("my log", content)
        refusal = self.stint("scan", "my log", status=2).stderr
        self.assertRegex(refusal, message)
        return self.table(*shlex.split(refusal.partition("try: stint scan ")[2]), **options)

    def test_several_numeric_columns_need_a_choice(self):
        self.assertEqual(self.follow(LATENCIES, r"has: Size, Avg Latency\(us\), Min"), summary({"1": [2500], "2": [2600]}))
        self.assertEqual(self.follow("Sort,n,Time (ms),Bob's\nheap,8,1,7.5\nheap,16,3,7.5\n", "--label n", keys=("n",)),
                         summary({("heap", "8"): [1e6], ("heap", "16"): [3e6]}))
        self.refuse("Kernel   Time  Percentage\nStep   :   0.0252   12.3137\nFlux  :   0.0073    3.5589\n", "--value Time")

    def test_a_suggestion_keeps_all_rows_apart(self):
        log = "language,task_name,date,elapsed_ms,checksum\n" + "R,sort,Jan 2,9,0.5\n" * 30 + "C,sort,Jan 3,1,0.5\n"
        self.assertEqual(self.follow(log, "--label language --value", keys=("language",)),
                         summary({("sort", "R"): [9e6] * 30, ("sort", "C"): [1e6]}))

    def test_a_suggestion_leaves_a_total_out_of_the_shares(self):
        self.follow("phase,min_ms,mean_ms,spread\nread,1,1,±2%\nsolve,2,3,±1%\nTotal,3,4,±1%\n", r"phase --value mean_ms --overlaps '\^Total\$'")

    def test_a_suggestion_takes_the_value_that_the_unit_is_for(self):
        log = '{"counter-value":"1.5","unit":"msec","event":"clock","event-runtime":1500000}\n'
        self.refuse(log, "--name event --value counter-value")

    def test_no_command_is_suggested_in_doubt(self):
        for log in (" r  b   free us sy id\n 4  0  23058 49 16 35\n 5  0  23058 76 24  0\n",
                    "| Command | Mean [ms] | Min [ms] | Max [ms] |\n|:--|--:|--:|--:|\n| a | 12.9 (1.9) | 11.5 | 15.6 |\n"
                    "| b | 22.9 (1.9) | 21.5 | 25.6 |\n",
                    "seconds  usecs/call  errors syscall\n  0.003        3582         execve\n  0.002          60      13 openat\n",
                    "all of it 12.9 ms ± 1.9 ms [User: 1.3 ms, System: 0.1 ms] in all\n"):
            with self.subTest(log):
                self.refuse(log, r"\A(?!.*try:)")
        self.refuse("Benchmark 1: a\n  Time (mean ± σ):  12.9 ms ±  1.9 ms  [User: 1.3 ms, System: 0.0 ms]\n", "--export-json")

    def test_the_users_share_of_the_cpu_is_no_time(self):
        self.expect("us,sy\n49,16\n", {"us": [49]}, "--value", "us")
        self.expect("name,us\na,49\n", {"a": [49e3]})

    def test_a_rate_is_not_chosen_over_times_with_no_unit(self):
        self.refuse("Name,Median Time,Max Time,Requests/s\ncart,400,906.5,1.5\n", "--value 'Median Time'")
        self.refuse("Function  Best Rate MB/s  Avg time\nCopy:  13074.5  0.012\n", "one choice, beside 'Best Rate MB/s'")

    def test_an_empty_column_changes_nothing(self):
        self.expect(",Algorithm,Time (ms)\n,heap,1\n,merge,2\n", {"heap": [1e6], "merge": [2e6]})
        self.expect(",Size,Note,Time (ms)\n,8,,1\n,16,,2\n", {"8": [1e6], "16": [2e6]})

    def test_sentences_and_keys_head_no_table(self):
        self.refuse("ID:\tLinux\nDescription:\tLinux 16 LTS\nRelease:\t16.04\nCodename:\tx\n", "not recognised")
        self.refuse("this is some other text here\n" * 20 + "add wait_s tests\nand 2 more\nand 3 more\n", "not recognised")

    def test_a_heading_s_unit_heads_no_column(self):
        self.refuse("Function    Best Latency ns\nLATENCY 108.97    108.00    111.43\n", "not recognised")

    def test_a_sentence_above_one_of_many_pairs_is_no_header(self):
        self.expect("width  2\nIt can run at Speed (5Gbps)\nports  1\nand so on\nlanes  4\nhubs  3\n",
                    {"width": [2], "ports": [1], "lanes": [4], "hubs": [3]}, warning="2 lines")

    def test_rows_with_no_header_are_not_pairs(self):
        for rows in ("1 2.5\n2 2.6\n", "copy 0.5 12.5\nscale 0.25 13\n", "copy    100    12\n", "a, 1, 5\nb, 2, 6\n",
                     "Mem: 3861 222\n", "copy 12.5 ns 12.4 ns 5600\n"):
            with self.subTest(rows):
                self.refuse(rows, "log:1: .*not recognised")
        self.expect("1 2.5\n", {"1": [2.5]}, "--as", "pairs")

    def test_a_row_among_pairs_is_a_bad_line(self):
        self.expect("a 1\nx 0.5: 2\nx 0.5 3\nb 4\nx 0.5: 2\n", {"a": [1], "b": [4], "x 0.5": [2, 2]}, warning="log:3: .*several numbers")

    def test_a_known_name_does_not_make_a_pair_of_a_row(self):
        self.expect("v 1.5 2s\nv 1.5 = 3\nv 1.5 4\nv 1.5 5 \n" * 2, {"v 1.5": [2e9, 3e9] * 2}, "--input-unit", "s", warning="4 lines")

    def test_a_hardware_address_is_no_time(self):
        self.expect("a 1\nPort 0: 02:01:0A:DC:00:21\nb 2\n", {"a": [1], "b": [2]}, "--as", "pairs", warning="log:2: .*address")
        self.expect("Mesh::load:1:05.5\n", {"Mesh::load": [65.5e9]})

    def test_names_may_have_numbers(self):
        self.expect("gcc 12.2 3s\nconv n=1 c=3 h=224 w=224: 2 s\nphase 2 1s\nmatmul 512 512: 4s\n",
                    {"gcc 12.2": [3e9], "conv n=1 c=3 h=224 w=224": [2e9], "phase 2": [1e9], "matmul 512 512": [4e9]})

    def test_a_services_messages_are_no_names(self):
        log = "".join(f"Mar 14 09:26:{second} api: GET /cart took {second} ms\n" for second in (10, 12))
        self.assertEqual(self.follow(log, "my log:1: .*GET /cart took 10 ms"), summary({"took": [10e6, 12e6]}))

    def test_a_suggested_pattern_takes_whole_values(self):
        def log(*values):
            return "".join(f"Mar 14 09:26:10 job took {value} (ok)\n" for value in values)
        self.assertEqual(self.follow(log("0.5", "6.25e-02"), "try:"), summary({"took": [0.5, 0.0625]}))
        values = log("1.5s,", "1m30.5s", "4.5e-05 seconds", "1,250 ms", "2 min", "1m 5s", "3 µs.", "1 hour, 30 minutes",
                     "2 minutes and 30 seconds", "1 day, 0:00:01", "5 ms, 3 misses")
        self.assertEqual(self.follow(values, "try:"),
                         summary({"took": [1.5e9, 90.5e9, 45e3, 1.25e9, 120e9, 65e9, 3e3, 5400e9, 150e9, 86401e9, 5e6]}))
        for other in ("3 steps", "1911 MS/s", "12 ms/MB", "7"):
            self.refuse(log("1.5s", other), r"\A(?!.*try:)")

    def test_a_suggested_pattern_is_short(self):
        self.refuse("09:26:10 job took 12 ms (ok)\n", re.escape(r"--pattern '\b(?<name>took)\s+(?<value>)'") + "$")
        self.expect("a=1m 30s b=2 ms;\n", {"value": [2e6]}, "--pattern", "c=(?<value>)|b=(?<value>)")
        self.refuse("a 1\n", r"'a \(\?<value>\)\[': .*at character 13", "--pattern", "a (?<value>)[")

    def test_a_suggested_pattern_is_tried_first(self):
        log = "09:26:10 {3 vars in 696 bytes} sent 47 bytes in 129 msecs (ok)\n"
        self.assertEqual(self.follow(log, "try:"), summary({"in": [129e6]}))
        for log in ("09:26:10 alarm time=1656105409 set\n", "sizes in 1000s of bytes\n", "sum = 9 Avg: 536 Min: 5 Max: 9 (ok)\n",
                    "a\nb\nc\n Time:  329.3  20.6  1600.0\n"):
            with self.subTest(log):
                self.refuse(log, r"\A(?!.*try:)")

    def test_a_suggestion_names_the_other_choices(self):
        log = "# Query_time: 0.5  Lock_time: 0.25  Rows_sent: 268\nSELECT 1;\n"
        self.assertEqual(self.follow(log, "'Query_time' is one choice, beside 'Lock_time'; try"), summary({"Query_time": [0.5]}))
        self.refuse("path=/ connect=1ms service=18ms status=200\n", "'connect' is one choice, beside 'service'; try")

    def test_properties_are_no_measurements(self):
        for log in ("Slot:\t00:00.0\nClass:\t0600\nVendor:\t15ad\nRev:\t01\n" * 9, "kernel.a = 1\nkernel.b = 0\nkernel.c = 4\nkernel.os = Linux\n",
                    "unix  2      [ ]    DGRAM     19027\n" * 30, "BootOrder: 0004,000A,000B\n",
                    "Moving   |False\nVersion  |E-6\nSize     |1\nDisks    |12\nSpare    |2\n",
                    "BootCurrent: 0002\nTimeout: 5 seconds\nBoot0000* disk one\nBoot0001* disk two\nBoot0002* the net\n",
                    "INFO [launcher #1] org.yarn.Proxy: Opening proxy : node.example.com:52368\n" * 30):
            with self.subTest(log[:40]):
                self.refuse(log, "not recognised")

    def test_plain_numbers_that_are_evidently_measurements(self):
        self.expect("device: GPU\n" + "next frame\nstep 12\nwaves 3\n" * 9, {"step": [12] * 9, "waves": [3] * 9}, warning="10 lines")
        self.expect("device: GPU\nload time: 12\nsolve time: 30\n", {"load time": [12], "solve time": [30]}, warning="1 line")
        log = "device: GPU\nload 12\nsolve 30\n"
        self.expect(log, {"load": [12e6], "solve": [30e6]}, "--input-unit", "ms", warning="1 line")
        self.assertEqual(self.follow(log, "--as pairs", warning="1 line"), summary({"load": [12], "solve": [30]}))

    def test_blocks_of_plain_numbers_are_not_pooled(self):
        log = "Running 2 cases\n\nsmall\n  Loads:  17\n  Cycles: 24\n\nlarge\n  Loads:  260\n  Cycles: 350\n"
        self.assertEqual(self.follow(log, "log:3: .*head a block of numbers: small; try"),
                         summary({"small;Loads": [17], "small;Cycles": [24], "large;Loads": [260], "large;Cycles": [350]}))
        counters = "free=1600\nused=300\nblocks=41\ngrowth_rate=12\ndepth=3\n"
        for count in 1, 300:
            self.refuse(f"Before the sweep\n{counters}After the sweep\n{counters}" * count, "log:1: .*Before the sweep")

    def test_plain_numbers_may_have_a_banner_and_rare_messages(self):
        steps = "step 12\nwaves 3\n" * 20
        self.expect(f"Waves\nby Ann\nstarting\n{steps}saved a file\n{steps}bye\n", {"step": [12] * 40, "waves": [3] * 40},
                    warning="5 lines")

    def test_whole_seconds_among_properties_are_settings(self):
        device = "Radio one\n\tmode: managed\n\tband: wide\n\tpower: on\n\t%s\n"
        for log in ("jobs:\n- warm-up: 5s\n  hold: 2m\n  users: 2\n  script: shop\n", device % "scan period: 300 s" * 5):
            with self.subTest(log):
                self.refuse(log, r"log:\d+: the format is not recognised")
        for name, text, nanoseconds in ("scan", "2.0 s", 2e9), ("scan", "3000 ms", 3e9), ("scan time", "300 s", 300e9):
            self.expect(device % f"{name}: {text}", {name: [nanoseconds]}, warning="4 lines")
        self.expect("one\ntwo\nnote: three\nPhases\n  link: 2 s\n", {"link": [2e9]}, warning="4 lines")

    def test_the_seconds_since_the_start_are_no_part_of_a_name(self):
        for stamp in "[1.20%ds][gc]", "[    1.20631%d]":
            log = "".join(f"{stamp % digit} Pause Mark 2ms\n" for digit in range(3))
            self.assertEqual(self.follow(log, "log:1: .*not recognised"), summary({"Pause Mark": [2e6] * 3}))
        self.expect("[3] mark: 1.5ms\n", {"[3] mark": [1.5e6]})

    def test_a_time_of_day_is_no_duration(self):
        for line in ("gcc/7.3.0  2018/01/27  3:05:40", "ann ttyS0 2020-02-29 12:14", "built Mar 14, 2026 10:00:00",
                     "Start time: 12:30:45", "finished at 12:30:45", "on 14-Mar-26 10:00:00"):
            with self.subTest(line):
                self.expect(f"gcc 12.2.0: 1:02:03\n{line}\n", {"gcc 12.2.0": [3723e9]}, "--as", "pairs", warning="log:2: .*time of day")

    def test_a_title_that_ends_in_a_number(self):
        for log in ("Results of run 3\nload: 12\nsolve: 30\n", "Results of run 3\n====\nload 12\nsolve 30\n"):
            self.expect(log, {"load": [12], "solve": [30]}, warning="log:1: .*title")
        self.expect("step 3\nstep: 12\nsolve: 30\n", {"step": [3, 12], "solve": [30]})

    def test_a_late_unit_sets_plain_numbers_apart_as_an_early_one_does(self):
        for count in (10, 30000):
            self.write("log", "queue 5\n" * count + "step 15 ms\n")
            rows = self.rows("scan", "log", "--stats", "count")
            self.assertEqual({row["name"]: (row["metric"], row["count"]) for row in rows},
                             {"queue": ("value", str(count)), "step": ("time", "1")})

    def test_a_unit_in_a_name_sets_plain_numbers_apart_too(self):
        self.write("log", "Operations: 100\nLatency(us): 7\n")
        self.assertEqual({row["name"]: row["metric"] for row in self.rows("scan", "log", "--stats", "count")},
                         {"Operations": "value", "Latency(us)": "time"})

    def test_the_intervals_of_perf_stat(self):
        for log in ("# started\n\n     0.100145733,1.05,msec,task-clock,1051579,100.00,0.011,CPUs utilized\n",
                    "#  time  counts unit events\n     0.100285902         1.24 msec task-clock   #    0.012 CPUs utilized\n"):
            self.refuse(log, "perf stat -I")

    def test_a_suggested_pattern_leaves_out_a_summary(self):
        log = "9 bytes from 10.0.0.3: seq=1 time=2 ms\n" * 3 + "3 sent, 3 received, 0% loss, time 2004ms\n"
        self.assertEqual(self.follow(log, "try:"), summary({"time": [2e6] * 3}))
        self.refuse("09:26:10 query done in 2 s\n" * 3 + "09:26:16 ran 3 queries in 6 s\n", r"\A(?!.*try:)")

    def test_a_suggestion_keeps_counts_of_processes_apart(self):
        self.assertEqual(self.follow("mode,num_procs,num_calls,time_ms\na,1,7,4\na,2,8,3\n", "--label num_procs --value",
                                     keys=("num_procs",)), summary({("a", "1"): [4e6], ("a", "2"): [3e6]}))

    def test_a_year_is_not_suggested_as_the_value(self):
        self.refuse("310 tpm @ Thu Jun 30 22:43:40 UTC 2022\n" * 3, r"\A(?!.*try:)")

    def test_texts_in_unknown_xml_are_no_pairs(self):
        self.refuse('\ufeff<?xml version="1.0"?>\n<run><![CDATA[\n' + "Timed out: 30 seconds\n" * 9 + "]]></run>\n", "XML")

    def test_named_numbers_among_pairs_are_a_bad_line(self):
        self.expect("a 1\nStep 2 time 0.5 x 1.5 y 3.5\nb 4\n", {"a": [1], "b": [4]}, warning="log:2: .*several numbers")

    def test_a_measured_number_is_no_part_of_a_name(self):
        self.expect("a 1\nSolve Time 50.49 Its 3382\nerror 0.0149292 its 7\nalpha 0.5 solve 4\n", {"a": [1e9], "alpha 0.5 solve": [4e9]},
                    "--input-unit", "s", warning="log:2: 2 lines .*several numbers")

    def test_the_input_unit_makes_no_time_of_what_is_named_otherwise(self):
        self.write("log", "solve 2\ncount 3\nIteration count 3381\nEvents / s 500\nMemory (KiB) 2\n" * 2)
        options = "scan", "log", "--input-unit", "s", "--stats", "median", "--unit", "s"
        self.assertEqual({row["name"]: (row["metric"], row["median"]) for row in self.rows(*options)},
                         {"solve": ("time", "2"), "count": ("time", "3"), "Iteration count": ("value", "3381"),
                          "Events / s": ("score", "500"), "Memory (KiB)": ("size", "2048")})
        self.assertEqual({row["unit"] for row in self.rows(*options, "--metric-name", "time")}, {"s"})

    def test_a_size_for_each_second_is_a_rate(self):
        self.write("old", "Transfer/sec: 2MB\n")
        self.write("new", "Transfer/sec: 1MB\n")
        self.stint("compare", "old", "new", "--fail-above", "10%", status=1)
        self.stint("compare", "new", "old", "--fail-above", "10%")

    def test_a_time_for_each_frame_or_step(self):
        self.expect("name,ms/frame\na,2\n", {"a": [2e6]})
        self.expect("name,sec/step\na,2\n", {"a": [2e9]})

    def test_prose_and_code(self):
        for text in ("units\tlj\nrun\t200\nSetting up ...\nLoop time of 1.25 on 1 procs for 200 steps with 500 atoms\n",
                     "int add(int left, int right,\n        7, int more);\n",
                     "Copyright: 2005, Ann\n  2007, Bo\n  2009, Cy\n",
                     " * @return   The offset in milliseconds to add to the time\n * @since 2.0\n */\nint offset(void);\n",
                     "version: 1\nevents: Ir\nfl=(1) a.c\nfn=(1) main\n10 4\n+1 6\ncalls=1 20\n* 900\n+1 2\ntotals: 920\n"):
            with self.subTest(text):
                self.refuse(text, r"log:\d+: the format is not recognised")

    def test_an_array_of_objects(self):
        self.refuse('[\n {\n  "name": "a",\n  "took": "1ms"\n }\n]\n', "jq -c")

    def test_ids_and_dates_are_no_values(self):
        for log in ('{"msg":"up","pid":17}\n', "msg=up status=200\n", "name,seconds\na,1656105409\n",
                    '{"msg":"up","lvl":10}\n', '{"msg":"paid","amount":{"units":5,"nanos":999}}\n',
                    '{"name":"a","took":{"secs":5,"nanos":999}}\n',
                    '{"msg":"up","time":1656105409123}\n'):
            with self.subTest(log):
                self.refuse(log, "say which fields")
        self.expect('{"name":"a","ts_ms":1656105409123,"status":200,"took_ms":3}\n', {"a": [3e6]})


class OtherOutput(ScanCase):
    def test_a_full_stop(self):
        self.expect("Fast time = 0.25 seconds.\nSlow time: 2ms.\n" * 2, {"Fast time": [0.25e9] * 2, "Slow time": [2e6] * 2})

    def test_times_among_other_lines(self):
        log = "== alpha ==\nStarting pass 1 now\nKernel time: 12.5 ms.\nCopyright 2019\nall done\nbye\nKernel time: 13.5 ms\n"
        self.expect(log, {"Kernel time": [12.5e6, 13.5e6]}, warning="5 lines")
        self.expect("compiling\n" * 20000 + "link: 2 s\n", {"link": [2e9]}, warning="20000 lines")

    def test_a_time_is_no_part_of_a_name(self):
        self.expect("a: 1 s\nperiod=5s: 2 s\nuser = 0.43 seconds = 0.01 minutes\ncpu: 1.5 s, wall: 3 s\n",
                    {"a": [1e9], "period=5s": [2e9]}, warning="log:3: 2 lines .*several numbers")

    def test_a_number_with_a_comma_has_no_unit_either(self):
        self.expect("one\ntwo\nthree\nwritten on December 6,1870\njob: 2 s\n", {"job": [2e9]}, warning="4 lines")

    def test_they_do_not_hide_a_tools_format(self):
        self.write("log", "setup: 2 s\n" + "compiling\n" * 20000 + "BenchmarkA-8 10 5 ns/op\n")
        self.assertEqual(self.table("log"), summary({"BenchmarkA-8": [5]}))


class Prefixes(ScanCase):
    def test_containers(self):
        stamp = "2026-03-14T09:26:53.589Z "
        for prefix in ("web-1  | ", "shop_web_1 | ", "\033[36mweb-1  | \033[0m", "[pod/web-7d4b9/app] ", "web-1  | " + stamp,
                       stamp + "web-1  | "):
            for lines in (['{"name":"a","took_ms":1}'], ["name=a took=1ms"], ["a: 1 ms"], ["name,ms", "a,1"]):
                with self.subTest(prefix=prefix, lines=lines):
                    self.expect("".join(f"{prefix}{line}\n" for line in lines), {"a": [1e6]})

    def test_timestamps_below_a_header_that_has_none_are_cells(self):
        rows = [("2026-03-14", f"12:00:0{second}", "a", ms) for second, ms in ((0, 5), (1, 7))]
        self.write("log", "when,name,ms\n" + "".join("%s %s UTC,%s,%d\n" % row for row in rows))
        found = self.rows("scan", "log", "--name", "name", "--value", "ms", "--label", "when")
        self.assertEqual([row["when"] for row in found], ["2026-03-14 12:00:00 UTC", "2026-03-14 12:00:01 UTC"])
        self.expect("date       clock    name  ms\n" + "".join("%s %s %s     %d\n" % row for row in rows),
                    {"a": [5e6, 7e6]}, "--name", "name", "--value", "ms")

    def test_a_line_before_the_timestamps_begin_is_no_header(self):
        for title in "Started by user admin", "Running on agent, in workspace":
            log = title + "\n" + "".join(f"2026-03-14 12:00:0{second} a: {second} ms\n" for second in range(1, 6))
            self.write("log", log)
            self.assertEqual([(row["name"], row["count"]) for row in self.rows("scan", "log")], [("a", "5")])

    def test_containers_that_the_user_named(self):
        self.expect("bench  | a: 1 ms\nbench  | b: 2 ms\n", {"a": [1e6], "b": [2e6]})
        self.expect("db     | ready\n" + "bench  | a: 1 ms\n" * 4, {"a": [1e6] * 4}, warning="1 line")
        self.expect("read  | 1 ms\n" * 3, {"read": [1e6] * 3})
        self.expect("read  | cold 1\n" * 3 + "send  | cold 2\n", {"read  | cold": [1] * 3, "send  | cold": [2]})

    def test_a_regex_may_use_the_prefix_or_not(self):
        log = "web-1  | a 1\ndb-1   | a 2\n"
        self.expect(log, {"a": [1, 2]}, "--pattern", r"^(?<name>a) (?<value>\d)")
        self.expect(log, {"web": [1], "db": [2]}, "--pattern", r"^(?<name>\w+)-1 .* (?<value>\d)")

    def test_names_before_a_bar_stay(self):
        self.expect("step-1 | 12 ms\nstep-2 | 13 ms\n", {"step-1": [12e6], "step-2": [13e6]})
        self.expect("name | note | value\nrun-1 | ok | 1\nrun-2 | ok | 2\n", {"run-1": [1], "run-2": [2]})


class Aligned(ScanCase):
    def test_forms_of_one_table(self):
        for form in ["Kernel  Time(ms)\nfft  1.5\ndot product  2\n",
                     "Starting up\n\n#---\n#  Kernel  Calls  Time (ms)\n#---\n   fft  3  1.5\n   dot product  4  2\n",
                     "Kernel       Calls  Time\n-----------  -----  ------\nfft              3  1.5 ms\ndot product      4    2 ms\n",
                     "Kernel Calls Time(ms)\r\nfft 3 1.5\r\ndot product 4 2\r\n",
                     "              Calls  Time(ms)\nfft         :     3       1.5\ndot product :     4         2\n",
                     " Time (%)  Total Time (us)  Name\n     40.0           1500.0  fft\n     60.0           2000.0  dot product\n",
                     "#     name  calls   time\n#                   (ms)\n       fft      3    1,5\ndot product     4      2\n"]:
            with self.subTest(form):
                self.expect(form, {"fft": [1.5e6], "dot product": [2e6]})

    def test_a_first_column_that_is_left_empty(self):
        self.expect("    Type  Calls    Time  Name\n kernels:     3  1.5ms  add\n              1    2ms  copy to host\n",
                    {"add": [1.5e6], "copy to host": [2e6]})

    def test_a_size_and_one_measurement(self):
        self.expect("# Size   Latency (us)\n4   25.5\n8   26\n", {"4": [25500], "8": [26000]})

    def test_headings_that_one_space_sets_apart(self):
        self.expect("Size  Avg time Max time\n   4       1.5      2.5\n", {"4": [2.5]}, "--name", "Size", "--value", "max time")

    def test_rows_under_another_header_are_not_read(self):
        latency, bandwidth = "# Size  Latency (us)\n" + "4  2\n" * 70000, "# Size  Bandwidth (MB/s)\n" + "4  900\n" * 70000
        for jobs in "13":
            self.expect(latency + bandwidth, {"4": [2000] * 70000}, "--jobs", jobs, warning="log:70003: 70000 lines.*header")
        self.expect("# Size  Latency (us)\n4  2\nretrying\n8  3\n\nChecksums\n4  77\n", {"4": [2000], "8": [3000]}, warning="3 lines")

    def test_tables_with_one_header_are_pooled_with_a_warning(self):
        log = "# Test: put\nSize  Time(us)\n4  1\n# Test: get\nSize    Time(us)\n4  3\n"
        self.expect(log, {"4": [1000, 3000]}, warning="2 tables .*--section")
        self.expect(log, {"put;4": [1000], "get;4": [3000]}, "--section", r"Test: (?<name>\w+)")

    def test_headings_are_not_paired_against_the_alignment(self):
        log = ("  Step     Update method      Time    Convergence         Total energy    Change\n"
               + "     1 AB CDEF     0.25E+00    0.5     0.01000000     -1000.0000000001 -1.00E+03\n" * 3)
        self.refuse(log, "no header", "--name", "Step", "--value", "Time")

    def test_a_second_table_with_the_named_columns(self):
        first, options = "Time (ns)  Calls  Name\n  5  1  copy\n\n", ("--name", "Name", "--value", "Time (ns)")
        self.expect(first + "Time (ns)  Instances  Name\n  7  1  add\n", {"copy": [5], "add": [7]}, *options, warning="2 tables")
        self.expect(first + "Calls  Time (ns)  Name\n  1  7  add\n", {"copy": [5]}, *options, warning="table at line 4 .* not read")

    def test_an_unknown_column_lists_the_real_ones(self):
        self.refuse(LATENCIES, "no column is called 'Latency'; the file has: Size, Avg", "--value", "Latency")

    def test_a_title_above_pairs_is_no_header(self):
        self.expect("Measuring time\nstep 12\nstep 13\n", {"step": [12, 13]}, warning="log:1: 1 line")
