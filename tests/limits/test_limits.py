"""Past a limit, the refusal is quick and clear and needs little memory. Inputs are endless wherever they can be.

The limits of profile files are in tests/profile, those of benchmark programs in tests/bench, and most of those of the
recorder, which warns instead of refusing, in tests/zones.
"""

import json
import lzma
import struct
import zlib

from harness import BUILD, STINT, Case, needs_own_memory, parse_csv


@needs_own_memory
class Limited(Case):
    def capped(self, script, status, megabytes=400):
        """The cap is on CPU time, which a loaded machine does not use up."""
        return self.execute("bash", "-c", f"ulimit -v {megabytes << 10} -t 20; {script}", status=status,
                            env={"PATH": f"{STINT.parent}:{self.environment()['PATH']}"})

    def refused(self, script, message, status=2, **options):
        self.assertIn(message, self.capped(script, status, **options).stderr)


class Logs(Limited):
    def scan(self, source, options, message, **limits):
        self.refused(f"({source}) | stint scan --jobs 1 {options}", message, **limits)

    def test_a_line(self):
        self.scan("echo a 1; tr '\\0' x </dev/zero", "--as pairs", "input:2: the line is longer than the limit of 16 MiB")

    def test_series(self):
        self.scan("seq -f 'n%.0f 1' inf", "", "more than 1000000 series", megabytes=1200)

    def test_a_csv_row(self):
        self.scan("""echo name,value; yes a,1 | head -n 100; echo '"'; yes""", "--as csv", "input:102: a quote in this row is never closed")

    def test_a_csv_header(self):
        self.scan("yes column | tr '\\n' , | head -c 1000000; echo", "--as csv", "64 KiB")
        self.scan("yes title | head -n 200; echo name,value; echo a,1", "--as csv --name name --value value", "100 lines")

    def test_a_name_and_a_label(self):
        line = """printf '{"value":1,"short":"a","long":"%070000d"}\\n' 0"""
        self.scan(line, "--name long", "limit of 64 KiB")
        self.scan(line, "--name short --label long", "limit of 64 KiB")

    def test_begins_without_an_end(self):
        self.scan("seq -f '1 start %.0f' inf", "--begin '(?<at>.) start (?<_id>.+)' --end '(?<at>.) done (?<_id>.+)'",
                  "1000000")

    def test_nested_names(self):
        self.scan("yes '(enter) step   [             ]\t(0.0000s x1.00 from start)'", "--as libff", "limit of 1024")

    def test_fields_and_groups(self):
        self.scan("yes a=1", "--as logfmt $(seq -f '--label f%g' 31)", "limit of 30")
        self.scan("yes 1", "--pattern \"$(printf '(?<g%d>.)' $(seq 32))(?<value>.)\"", "limit of 32")
        self.scan("yes 1", f"--pattern '{'(.)' * 255}(?<value>.)'", "over 255 groups")

    def test_labels_in_a_template(self):
        self.refused("stint scan $(seq -s- -f '{p%g}' 33)", "more than 32 labels")

    def test_json(self):
        self.scan("""echo '[{"args":'; yes [""", "--as trace", "limit of 4096")
        self.scan("""printf '[{"name":"'; tr '\\0' x </dev/zero""", "--as trace", "limit of 64 MiB")

    def test_a_regex_that_backtracks(self):
        self.scan(f"yes '{'a' * 60}! 1'", r"--pattern '^(a+)+ (?<value>\d)'", "input:1: --pattern: the regex passed the limit on backtracking")

    def test_a_regex_that_needs_much_stack(self):
        self.scan("printf '%08000000d 1\\n' 0", r"--pattern '^(0|1)* (?<value>\d)'", "limit on backtracking")

    def test_a_value(self):
        self.scan("echo a 1; echo a 1e101", "--as pairs --strict", "1e101")

    def test_strict_stops_at_the_first_bad_line(self):
        for jobs in 1, 3:
            self.scan("echo a 1; echo oops; yes a 1", f"--as pairs --strict --jobs {jobs}", "input:2: --strict")
        self.scan("""echo '[{"ph":"E"},'; yes '{"ph":"i"},'""", "--as trace --strict", "no usable ts")

    def test_a_recipe(self):
        self.scan("yes", "--as /dev/zero", "too long for a recipe")

    def test_names_in_a_trace(self):
        self.scan("""echo [; seq -f '{"ph":"X","name":"%.0f","ts":1,"dur":1},' inf""", "--as trace",
                  "2097152 different names")

    def test_begins_in_a_trace(self):
        begins = """echo [; yes '{"ph":"B","name":"a","ts":1},'"""
        self.scan(f"{begins} | head -n 2000", "", "limit of 1024", megabytes=200)
        self.scan(begins, "", "more than 1048576 events lack their begin or end", megabytes=200)

    def test_labels_on_a_series(self):
        self.scan("""echo '{"results":[{"command":"a","parameters":{'; seq -f '"p%.0f":"1",' inf""", "--as hyperfine",
                  "limit of 150 labels")

    def test_a_compressed_file_that_asks_for_a_huge_window(self):
        xz = bytearray(lzma.compress(b"a 1\n"))
        xz[16] = 40
        xz[20:24] = struct.pack("<I", zlib.crc32(xz[12:20]))
        for name, content in {"log.xz": bytes(xz), "log.zst": b"\x28\xb5\x2f\xfd\x00\xa8\x21\x00\x00a 1\n"}.items():
            self.write(name, content)
            self.refused(f"stint scan {name}", "out of memory for the window")

    def test_a_line_to_split(self):
        self.refused("stint split /dev/zero --section a --into pieces", "longer than 16 MiB")

    def test_sections_to_split(self):
        done = self.capped(f"'{BUILD}/tests/limits/sections'", 2)
        self.assertEqual(done.stdout.split(), ["pieces/999998-part.log", "pieces/999999-part.log"])
        self.assertIn("more than 999999 sections", done.stderr)
        self.assertEqual(list((self.folder / "pieces").iterdir()), [])


class Views(Limited):
    def setUp(self):
        super().setUp()
        self.write("a.log", "a" * 200 + " 1ms\n")

    def test_a_regex_that_would_grow_without_bound(self):
        for regex in ("a" * 10001, "a{1001}", "a{1000,}", "(a{40}){40}", "(" + "a" * 100 + "){200}", "a" + "+" * 40,
                      "a" + "*" * 9000, "(" * 30 + "a" + ")+" * 30, "(" * 101 + ")" * 101, "([)]" * 30 + ")+" * 30):
            with self.subTest(regex[:50]):
                self.refused(f"stint scan a.log --filter '{regex}'", "a regex may have")
        self.refused(f"stint run --functions-include 'a{'+' * 40}' -- true", "a regex may have", status=125)

    def test_back_references(self):
        self.refused(r"stint scan a.log --filter '(a*)*(a*)*(a*)*\1\2\3b'", "no back-references")

    def test_regexes_within_the_limits(self):
        for regex in ("a|" + "b" * 9998, "a|b{1000}", "a|" + r"\+" * 40, "a|[]" + "+" * 40 + "]", r"a|[[:digit:]\1]",
                      "(" * 100 + "a" + ")" * 100, "a?" * 2000):
            with self.subTest(regex[:50]):
                self.assertIn("1.00 ms", self.capped(f"stint scan a.log --filter '{regex}'", 0).stdout)

    def test_columns(self):
        self.refused("stint scan a.log --stats $(seq -s, -f p0.%g 121)", "120")
        self.refused("stint scan a.log $(seq -f '--column c%g=a:sum' 121)", "120")

    def test_the_cause_outlasts_a_long_argument(self):
        self.refused(f"stint scan a.log --filter '{'a' * 5000}('", "is not a POSIX extended regex")


class Commands(Limited):
    def test_cells_of_a_sweep(self):
        self.refused("stint sweep $(seq -f '--param p%g=1,2' 70) true", "at most 100000 cells")

    def test_parameters_of_a_sweep(self):
        self.refused("stint sweep $(seq -f '--param p%g=1' 101) true", "at most 100 parameters")
        self.capped("stint sweep -r 1 $(seq -f '--param p%g=1' 100) true -o saved.json && stint report saved.json", 0)

    def test_labels_of_a_process(self):
        errors = self.capped(f"stint run -o zones.csv -- '{BUILD}/tests/limits/labels'", 0).stderr
        self.assertEqual(errors.count("a process may have 64"), 1)
        row, = parse_csv((self.folder / "zones.csv").read_text())
        self.assertEqual((row["name"], sum(key.startswith("key") for key in row)), ("work", 64))

    def write_many_samples(self):
        count = 10 ** 12
        self.write("many.json", json.dumps({
            "format": "stint", "version": 1, "paths": [{"name": "a"}],
            "metrics": [{"name": "time", "unit": "ns", "better": "lower", "main": True}],
            "series": [{"path": 0, "labels": {}, "metric": "time", "unit": "ns", "count": count, "sum": count,
                        "squares": count, "min": 1, "max": 1, "values": [1], "counts": [count], "estimated": False}]}))

    def test_samples_that_count_as_runs(self):
        self.write_many_samples()
        self.refused("cp many.json more.json; stint compare --independent many.json more.json", "at most 10000000")

    def test_no_format_lists_samples_without_bound(self):
        self.write_many_samples()
        for name in "table csv json gbench html svg folded speedscope pprof hyperfine".split():
            with self.subTest(name):
                self.capped(f"stint report many.json --format {name} > out", 0)
                self.assertLess((self.folder / "out").stat().st_size, 1 << 20)
