"""Each general format, as people write it."""

from scanning import ScanCase, summary

CSV = "--name", "name", "--value", "time"


class Pairs(ScanCase):
    def test_separators_units_and_names(self):
        # Twice, because a name's first line takes the slow path and its later ones the quick path.
        lines = ("load mesh: 1.5 ms\nfft = 22393us\nphase 2\t7ns\n  計算 3 s \nlink=1m30.5s\nlap: 1:02:03\nwait: 1m 30s\n"
                 "stage2:15ns\nrow,8ns\n# a comment 5s\n\nidle -\n")
        self.expect(lines * 2, {name: [value] * 2 for name, value in {
            "load mesh": 1.5e6, "fft": 22393e3, "phase 2": 7, "計算": 3e9, "link": 90.5e9, "lap": 3723e9, "wait": 90e9,
            "stage2": 15, "row": 8}.items()})

    def test_a_known_name_does_not_change_how_a_later_line_is_read(self):
        self.expect("sleep 1m: 59s\nsleep 1m 30s\nt 1: 5s\nt 1:05\nn 1 7s\nn 1,5s\n",
                    {"sleep 1m": [59e9], "sleep": [90e9], "t 1": [5e9], "t": [65e9], "n 1": [7e9], "n": [1.5e9]})

    def test_durations_in_words(self):
        for text, seconds in [("2 minutes and 30 seconds", 150), ("1 hour, 30 minutes", 5400), ("1 min, 30.5 sec", 90.5),
                              ("0 days, 2 hours, 5 minutes, and 10 seconds", 7510), ("1 week 1 day", 691200),
                              ("2 seconds and 250 milliseconds", 2.25), ("1 day, 2:03:04", 93784), ("2d 3h", 183600),
                              ("01:23 min", 83), ("01:02 h", 3720)]:
            with self.subTest(text):
                self.expect(f"a: {text}\na {text}\n" * 2, {"a": [seconds * 1e9] * 4})

    def test_no_part_of_a_duration_or_a_list_is_taken_for_the_whole(self):
        for text in ("2 years, 3 days", "1 month and 2 days", "2 s, 300 ms", "1 min, 200 s", "0.2 / 0.3 / 0.4 ms"):
            with self.subTest(text):
                self.expect(f"a 1 s\nb: {text}\nb {text}\n", {"a": [1e9]}, "--as", "pairs", warning="2 lines")
        self.expect("fft 2d 12ms\nfft 3d 2 s\n" * 2, {"fft 2d": [12e6] * 2, "fft 3d": [2e9] * 2})

    def test_the_unit_may_change_from_line_to_line(self):
        self.expect("a 1.1ms\na 1100us\na 1100\n", {"a": [1.1e6] * 3}, "--input-unit", "us")

    def test_numbers_stay_plain_without_a_unit(self):
        self.write("log", "a 5\n")
        [row] = self.rows("scan", "log", "--stats", "sum")
        self.assertEqual((row["unit"], row["sum"]), ("", "5"))

    def test_long_names_that_differ_only_at_the_end(self):
        names = ["x" * length + end for length in (30, 31, 32, 100) for end in "ab"]
        self.expect("".join(f"{name} {index}\n" for index, name in enumerate(names)) * 2,
                    {name: [index] * 2 for index, name in enumerate(names)})

    def test_other_values_settle_what_a_comma_means(self):
        self.expect("a 1,250\na 2,5\n", {"a": [1.25, 2.5]})
        self.expect("a 1,250\na 1,000,000\n", {"a": [1250, 1e6]})
        self.refuse("a 7\na 1,250\n", r"log:2: the comma in '1,250'.*--decimal-mark")
        self.expect("a 7\na 1,250\n", {"a": [7, 1.25]}, "--decimal-mark", "comma")

    def test_three_cells_are_no_name_and_decimal(self):
        for digits in (1, 7, 12):
            log = f"step;2,5\nstep,{'1' * digits},5\nstep,3\n" * 300
            self.expect(log, {"step": [2.5, 3] * 300}, "--as", "pairs", warning="log:2: 300 lines .*more cells")

    def test_other_lines_are_counted(self):
        lines = "a 1\nall done\na 2\na 3x\na 3\n"
        self.expect(lines, {"a": [1, 2, 3]}, warning=r"log:2: 2 lines gave no sample; the first .*: all done")
        self.refuse(lines, r"log:2: --strict: a line gave no sample; it is not a name.*: all done", "--strict")

    def test_clashing_units(self):
        self.refuse("a 1ms\na 2\n", r"log:2: 'a' has clashing units.*--input-unit")
        self.refuse("a 1ms\na 2KiB\n", r"log:2: 'a' has clashing units, times and then sizes")


class Csv(ScanCase):
    def test_forms_of_one_table(self):
        for form in ["name,time\na,1.5\nb c,2\na,3.25\n",
                     "Timings, March\n\nName,TIME\n\na,1.5\nb c,2\n,\na,3.25",
                     "sep=;\nname;time\na;1,5\nb c;2\na;3,25\n",
                     "name;time\na;1,500\nb c;2,000\na;3,250\n",
                     "id\ttime\tname\n1\t1.5\ta\n2\t2\tb c\n3\t3.25\ta\n",
                     "name | time\na | 1.5\nb c | 2\na | 3.25\n",
                     '"","name","time"\r\n"1","a","1.5"\r\n"2","b c",2\r\n"3", "a",3.25\r\n',
                     'name,time\na,"1,5"\nb c,2\na,"3,25"\n',
                     "name,time,\na,1.5,\nb c,2\nname,time,\na,3.25,,\na,-\na,\n",
                     "# name,time\na,1.5\n# a note\nb c,2\na,3.25\n"]:
            with self.subTest(form):
                self.expect(form, {"a": [1.5, 3.25], "b c": [2]}, *CSV)

    def test_quotes(self):
        self.expect('name,note,time\n"a, ""b""","x\n,y,9\n",1\n5" disk,,2\n"a, ""b""",,3\n',
                    {'a, "b"': [1, 3], '5" disk': [2]}, *CSV)
        self.refuse('name,time\na,1\n"b,2\nc,3\n', r"log:3: a quote in this row is never closed", *CSV)

    def test_a_shifted_row_is_not_read(self):
        self.expect("name,time\na,1\na,2,5\nb\n,4\n", {"a": [1]}, *CSV, warning=r"log:3: 3 lines.*more cells")

    def test_evident_columns_need_no_options(self):
        self.expect("phase,cost\na,1\na,2\n", {"a": [1, 2]})
        self.expect("id,name,host,duration\n1,a,x,5\n", {"a": [5]})
        self.refuse("phase,user,system\na,1,2\n", r"--name and --value; the file has: phase, user, system")

    def test_a_row_of_text_among_the_data_is_no_header(self):
        self.expect("name,time,note\na,5\nb,6\nc,7\nd,timeout,killed\ne,8,retry\n", dict(a=[5], b=[6], c=[7], e=[8]),
                    warning="timeout")
        self.expect("name,time\na,5\na,6\nb,NaN\nb,timeout\nb,error\nb,8\n", dict(a=[5, 6], b=[8]), warning="3 lines")
        self.expect("Instrument,A\nRuns,5\nname,value,node\na,1,x\na,2,y\n", dict(a=[1, 2]))

    def test_a_first_row_that_failed_is_no_header(self):
        for header, cell in ("name,cost", "NaN"), ("name,time", "timeout"):
            self.expect(f"{header}\na,{cell}\nb,2\n", dict(b=[2]), warning="log:2: 1 line")

    def test_points_that_may_group_thousands(self):
        self.refuse("name;time\na;1.234\na;12.000\na;987\n", "--decimal-mark")
        self.expect("name;time\na;1.234\na;12.000\na;987\n", dict(a=[1234, 12000, 987]), "--decimal-mark", "comma")
        self.expect("name;time\na;1.250\na;12.000\n", dict(a=[1.25, 12]))
        self.expect("name;time\na;1.250\na;2.5\na;987\n", dict(a=[1.25, 2.5, 987]))

    def test_a_spread_is_not_the_value(self):
        self.expect("a 1 ms\nb: 12 ms ± 3 ms\nc 12 +/- 3\n", dict(a=[1e6]), warning="2 lines .*spread")

    def test_metres_are_no_minutes(self):
        self.expect("name,value,unit\na,5,m\nb,5,min\n", {("a", "m"): [5], ("b", ""): [300e9]}, keys=("label.unit",))

    def test_a_title_as_wide_as_the_header(self):
        for title in ("Results, first try\n\n", "# Results, first try\n"):
            self.expect(title + "name,value\na,1\na,2\n", {"a": [1, 2]})
        self.expect("# name,value\n\na,1\na,2\n", {"a": [1, 2]})

    def test_a_field_of_units_scales_times_and_keeps_others_apart(self):
        rows = [("a", 1, "ms"), ("a", 2, "s"), ("a", 3, "MB"), ("a", 5, "ops/s"), ("a", 4, "ms"), ("a", 6, "")] * 2
        others = {("a", "MB"): [3, 3], ("a", "ops/s"): [5, 5]}
        for header, row in [
            ("name,id,value,time_unit\n", "{},7,{}, {}\n"),
            ("", "name={} value={} time_unit={}\n"),
            ("", '{{"name": "{}", "value": {}, "time_unit": "{}"}}\n'),
        ]:
            log = header + "".join(row.format(*cells) for cells in rows)
            self.expect(log, {("a", ""): [1e6, 2e9, 4e6, 6e3] * 2, **others}, "--input-unit", "us", keys=("time_unit",))
            self.expect(log, {("a", "ms"): [1, 4] * 2, ("a", "s"): [2, 2], ("a", ""): [6, 6], **others},
                        "--label", "time_unit", keys=("time_unit",))
        self.expect("name,value,unit\na,1,cron\na,2,sshd\n", {"a": [1, 2]})
        self.expect("score,unit\n1,ms\n2,s\n", {"score": [1e6, 2e9]}, "--value", "score")
        self.expect("name,score,Unit\na,1,ms/op\na,2,ops/s\n", {("a", "ms/op"): [1], ("a", "ops/s"): [2]}, keys=("Unit",))

    def test_a_field_of_units_is_not_meant_for_every_number(self):
        log = "name,iterations,real_time,time_unit\na,1000,2.5,us\n"
        self.expect(log, {"a": [2500]}, "--value", "real_time")
        self.expect(log, {("a", "us"): [1000]}, "--value", "iterations", keys=("time_unit",))

    def test_a_table_with_no_evident_fields_is_left_out_of_a_folder(self):
        self.write("logs/table.csv", "test,median,mean\nfft,1,2\n")
        self.assertIn("--value", self.stint("scan", "logs", status=2).stderr)
        self.write("logs/run.log", "step 3\n")
        self.assertEqual(self.table("logs", warning="left out logs/table.csv"), summary({"step": [3]}))
        self.assertRegex(self.stint("scan", "logs", "--strict", status=2).stderr, "table.csv.*--value")

    def test_one_column(self):
        self.expect("latency\n1\n2\n", {"latency": [1, 2]}, "--value", "latency")

    def test_labels_nested_names_and_several_values(self):
        self.expect("suite,case,n,cold,warm\ns,a,2,9,1\ns,a,4,,2\n",
                    {("s;a", "2", "cold"): [9], ("s;a", "2", "warm"): [1], ("s;a", "4", "warm"): [2]},
                    "--name", "suite", "--name", "case", "--label", "n", "--value", "cold", "--value", "warm",
                    keys=("n", "metric"))

    def test_an_unknown_column_lists_the_real_ones(self):
        self.refuse("Title\nname,took\na,1\n", r"--value: no column is called 'time'; the file has: name, took", *CSV)


class JsonLines(ScanCase):
    OPTIONS = "--name", "req.route", "--value", "took"

    def test_nesting_escapes_and_strings(self):
        self.expect('{"req":{"route":"/\\u00e9\\/"},"took":"1.5ms"}\n{"took":2e6, "req": {"x":[{"route":1}],"route":"/é/"}}\n'
                    '{"req.route":"b","took":3}\n{"msg":"no timing"}\n{"req":{"route":"b"},"took":null}\n',
                    {"/é/": [1.5e6, 2e6], "b": [3]}, *self.OPTIONS, "--input-unit", "ns")

    def test_lines_that_nearly_have_a_known_shape(self):
        known = '{"req":{"route":"a","n":1},"took":1}\n'
        self.expect(known * 2 + '{"req":{"route":"a","n":1},"tool":2}\n{"req":{"route":"a\\"","n":1},"took":3}\n'
                    '{"req":{"route":"a","n":[1]},"took":4}\n{"req":{"route":"a","n":1},"took":1,500}\n'
                    '{"req":{"route":"a","n":1},"took":5\n{"req":{"route":"a","n":1,"took":6}}\n'
                    '{"req":{"route":"a","n":1},"took":null}\n{"req":{"route":"a","n":1},"took":-7.5e1}\n',
                    {"a": [1, 1, 4, -75], 'a"': [3]}, *self.OPTIONS, warning=r"log:6: 2 lines.*not a whole JSON object")

    def test_an_array_with_a_record_on_each_line(self):
        self.expect('[\n{"name":"a","value":1},\n{"name":"a","value":2}\n]\n', {"a": [1, 2]})
        self.refuse('[\n {\n  "took": 1\n }\n]\n', r"one JSON document.*jq", "--value", "took")

    def test_an_unknown_key_lists_the_real_ones(self):
        line = '{"req":{"route":"a"},"ms":1}\n'
        self.refuse(line, r"--value: no record has 'took'; the file has: req.route, ms; it was read as jsonl", *self.OPTIONS)
        self.refuse(line, r"--label: no record has 'host'", "--value", "ms", "--label", "host")

    def test_a_key_that_first_comes_late(self):
        self.expect('{"msg":"starting"}\n' * 9000 + '{"req":{"route":"a"},"took":1}\n', {"a": [1]}, *self.OPTIONS)


class Logfmt(ScanCase):
    def test_a_commands_options_are_no_fields(self):
        self.write("log", "cc -DA=1 -DB=2 -std=c11 -march=native -c a.c\n" * 3000 + "BenchmarkA-8 10 5 ns/op\n")
        self.assertEqual(self.table("log"), summary({"BenchmarkA-8": [5]}))

    def test_quotes_and_escapes(self):
        self.expect('level=info msg="say \\"took=9s\\"" took=1ms\nlevel=info msg=b\nmsg=b code=7 took=2s\nmsg=b took="3\n',
                    {('say "took=9s"', ""): [1e6], ("b", "7"): [2e9]}, "--name", "msg", "--value", "took", "--label",
                    "code", keys=("code",), warning=r"log:4: 1 line.*never closed")

    def test_a_backslash_that_starts_no_escape_stays(self):
        names = [r"C:\Users\me", r"\x1b[0m", r"\u", r"a\u12", r"\u12zz\d"]
        self.expect("".join(f'name="{name}" value=1\n' for name in names),
                    {name.replace("\\", "\\\\"): [1] for name in names})


class Patterns(ScanCase):
    def test_groups(self):
        self.expect("GET /é took 5 msecs\nnoise\nPUT /é took 68 micros\nGET /b took 7 furlongs\n",
                    {("/é", "GET"): [5e6], ("/é", "PUT"): [68e3]},
                    "--pattern", r"(?<verb>\w+) (?<name>/\w+) took (?<value>\d+) (?<unit>\w+)", keys=("verb",),
                    warning=r"log:4: 1 line.*unknown unit")

    def test_each_pattern_takes_a_value_but_no_value_counts_twice(self):
        self.expect("load=1 save=2\n", {"load": [1], "save": [2]}, "--pattern", r"(?<name>load)=(?<value>\d+)",
                    "--pattern", r"(?<name>save)=(?<value>\d+)", "--pattern", r"(?<name>\w+)=(?<value>\d+)")

    def test_alternatives_may_share_group_names(self):
        self.expect("a took 1\n2 for b\n", {"a": [1], "b": [2]},
                    "--pattern", r"(?<name>\w+) took (?<value>\d+)|(?<value>\d+) for (?<name>\w+)")

    def test_a_dot_stops_only_at_what_the_regex_calls_a_line_end(self):
        self.expect("a 1 \f 2\nb 3\n", {"a": [2], "b": [3]}, "--pattern", r"^(?<name>\w).* (?<value>\d)")
        self.expect("a 1 \f 2\nb 3\n", {"a": [1], "b": [3]}, "--pattern", r"(*ANY)^(?<name>\w).* (?<value>\d)")

    def test_bad_regexes(self):
        self.refuse("a 1\n", r"--pattern: bad regex '\(a': missing closing parenthesis", "--pattern", "(a")
        self.refuse("a 1\n", r"no group `value`", "--pattern", "a")
        self.refuse("a 1\n", r"no samples: .*matches the regex", "--pattern", r"b (?<value>\d)")

    def test_begin_and_end(self):
        self.expect("> a t1 10\n> a t2 11\n> a t1 12\n< a t1 13 ok\n< a t1 20 ok\n< a t2 31 late\n< b t1 40 ok\n> c t1 50\n",
                    {("a", "ok"): [1e3, 10e3], ("a", "late"): [20e3]},
                    "--begin", r"> (?<name>\w+) (?<_thread>\w+) (?<at>\d+)", "--input-unit", "us", "--filter", "a",
                    "--end", r"< (?<name>\w+) (?<_thread>\w+) (?<at>\d+) (?<status>\w+)", keys=("status",),
                    warning=r"log:7: 2 lines.*ends what never began")

    def test_begin_and_end_with_the_lines_own_timestamps(self):
        self.expect("2024-12-31T23:59:59.5Z start a\n2025-01-01T00:00:01Z stop a\n", {"a": [1.5e9]},
                    "--begin", r"^(?<at>\S+) start (?<name>.*)", "--end", r"^(?<at>\S+) stop (?<name>.*)")

    def test_a_line_may_end_one_interval_and_begin_the_next(self):
        frame = r"(?<name>frame) (?<at>\d+)"
        self.expect("frame 0\nframe 16\nframe 33\n", {"frame": [16, 17]}, "--begin", frame, "--end", frame,
                    warning="log:3: 1 line.*never ends")


class Sections(ScanCase):
    LOG = "a 9\nthreads 1\na 1\na 2\nthreads 2\na 3\nthreads 1\na 4\na 8\n"

    def test_take(self):
        for take, one in {"all": [1, 2, 4, 8], "first": [1, 4], "last": [2, 8], "sum": [3, 12]}.items():
            with self.subTest(take):
                self.expect(self.LOG, {("a", ""): [9], ("a", "1"): one, ("a", "2"): [3]},
                            "--section", r"^threads (?<n>\d+)", "--take", take, keys=("n",))

    def test_a_section_gives_names_and_units(self):
        self.expect("== x in ms\nt=1.5\n== y in s\nt=2\nt=3us\n", {"x": [1.5e6], "y": [2e9, 3e3]},
                    "--section", r"== (?<name>\w+) in (?<unit>\w+)", "--pattern", r"t=(?<value>\S+)")
        self.expect("[x]\na 1\n[y]\na 2\n", {"x;a": [1], "y;a": [2]}, "--section", r"\[(?<name>\w+)\]", "--as", "pairs")


class Recipes(ScanCase):
    def test_a_recipe_holds_options_and_the_command_line_wins(self):
        self.write("mine", "\ufeff# mine\r\n--pattern '(?<name>\\w+) took (?<value>\\d+)$'\r\ninput-unit = ms\r\nskip 1\r\n"
                           "expect took\r\n")
        self.expect("a took 1\na took 2\na took ages\n", {"a": [2e3]}, "--as", "mine", "--input-unit", "us",
                    warning="log:3: 1 line.*expected form")

    def test_a_recipe_may_name_a_format_and_its_fields(self):
        self.write("mine", "as csv\nname the phase\nvalue b\n")
        self.expect("the phase,a,b\nx,1,2\n", {"x": [2]}, "--as", "mine")

    def test_mistakes(self):
        self.write("mine", "skip 1\npatern x\n")
        self.refuse("a 1\n", r"mine:2: 'patern' is not a scan option", "--as", "mine")
        self.refuse("a 1\n", r"'yaml' is neither a format nor a recipe", "--as", "yaml")
        self.refuse("a 1\n", r"--input-unit: 'moons' is unknown", "--input-unit", "moons")

    def test_the_list_has_readers_and_recipes(self):
        names = {line.split()[0] for line in self.stint("scan", "--list").stdout.splitlines()}
        self.assertLessEqual({"pairs", "csv", "jsonl", "logfmt", "spec", "plaidml", "shoc"}, names)
