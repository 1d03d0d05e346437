"""Logs of many chunks give exact results, the same for any number of jobs and from any kind of source."""

import collections
import csv
import gzip
import io
import json
import random

from scanning import ScanCase, summary

NAMES = ["step", "generate waves", "a_name_that_is_longer_than_thirty_two_bytes", "fft"]


class Order(ScanCase):
    def setUp(self):
        super().setUp()
        self.random = random.Random(1)
        self.groups = collections.defaultdict(list)

    def check(self, text, *options, **more):
        self.assertGreater(len(text), 1 << 20)
        self.write("log", text)
        self.write("log.gz", gzip.compress(text.encode(), 1))
        wanted = summary(self.groups)
        for source, jobs in ("log", 1), ("log", 5), ("log.gz", 2), ("-", 3):
            with self.subTest(source=source, jobs=jobs):
                piped = text if source == "-" else None
                self.assertEqual(self.table(source, "--jobs", jobs, *options, input=piped, **more), wanted)

    def test_sections_skip_and_take(self):
        lines, sections, seen = [], [], collections.Counter()
        for _ in range(60):
            size, samples = self.random.choice("SML"), collections.defaultdict(list)
            lines.append(f"== size {size}\n")
            sections.append((size, samples))
            for _ in range(self.random.choice([0, 3, 300, 5000])):
                name, value = self.random.choice(NAMES), self.random.randrange(100000) / 8
                lines.append(f"{name} {value}\n")
                seen[name] += 1
                if seen[name] > 4000:
                    samples[name].append(value)
        for take, choose in {"all": list, "first": lambda values: values[:1], "last": lambda values: values[-1:],
                             "sum": lambda values: [sum(values)]}.items():
            self.groups.clear()
            for size, samples in sections:
                for name, values in samples.items():
                    self.groups[name, size] += choose(values)
            self.check("".join(lines), "--section", r"== size (?<size>\w)", "--skip", 4000, "--take", take, keys=["size"])

    def test_quoted_cells_that_span_chunks(self):
        out = io.StringIO()
        rows = csv.writer(out, lineterminator="\n")
        rows.writerow(["name", "note", "value"])
        for row in range(12000):
            name, value = self.random.choice(NAMES), self.random.randrange(1000)
            rows.writerow([name, 'decoy,"",5\n' * (60000 if row == 5000 else self.random.choice([0, 0, 20])), value])
            self.groups[name].append(value)
        line = out.getvalue().count("\n") + 1
        self.check(out.getvalue() + "step,,oops\n", "--name", "name", warning=f":{line}: 1 line gave no sample")

    def test_chunks_agree_on_where_a_row_starts_whatever_its_quotes_suggest(self):
        """A cell that starts with a separator looks like the end of one, also just after a line of several chunks."""
        text = io.StringIO()
        text.write("name,note,value\n")
        for chunk in range(2, 20, 3):
            while text.tell() < chunk * (250 << 10) + 3000:
                name, value = self.random.choice(NAMES), self.random.randrange(1000)
                note = self.random.choice(["", '",a"', '",a"', '"\nb"', '"a\nb,c,1\n"', '"a,\n""b"",c"'])
                missing = chunk * (250 << 10) - text.tell()
                if 200000 * (1 + chunk % 2) < missing < 420000:
                    note = "w" * (missing + self.random.randrange(-60, 60))
                text.write(f"{name},{note},{value}\n")
                self.groups[name].append(value)
        self.check(text.getvalue(), "--as", "csv", "--name", "name", "--value", "value")

    def test_a_pattern_that_some_lines_match(self):
        """Other lines have a part of its literal, or are long, and the lines may have timestamps."""
        for stamp, ending in ("", "\n"), ("2026-03-14T10:00:00.5Z ", "\r\n"):
            lines = []
            self.groups.clear()
            for _ in range(25000):
                name, value = self.random.choice(["step", "fft"]), self.random.randrange(1000)
                other = self.random.choice([None, None, "", "w" * 300, "fft finished 3", "fft after 3", "x finished after"])
                lines.append(stamp + (f"{name} finished after {value}" if other is None else other))
                if other is None:
                    self.groups[name].append(value)
            self.check(ending.join(lines), "--pattern", r"^(?<name>\w+) finished after (?<value>\d+)$")

    def test_json_of_many_shapes(self):
        lines = []
        for _ in range(20000):
            name, value = self.random.choice(NAMES + ['"q"']), self.random.randrange(10 ** 6) / 64
            members = [("name", name), ("value", value), ("tags", self.random.choice([[], [1, 2], ["x"], None, True])),
                       ("inner", self.random.choice([{}, {"name": "decoy", "value": 1}, "value"]))]
            if self.random.random() < 0.2:
                self.random.shuffle(members)
            lines.append(json.dumps(dict(members)) + "\n")
            self.groups[name].append(value)
        self.check("".join(lines), "--name", "name", "--value", "value")

    def test_a_dotted_field_is_found_however_its_keys_divide_it(self):
        for field in "v", "a.v", "a.b.xy", "a..v", "ab.a_long_last_key", ".".join("abcdefghijk"):
            lines, values = [], []
            for value in range(300):
                keys = field.split(".")
                for _ in range(self.random.randrange(len(keys))):
                    at = self.random.randrange(len(keys) - 1)
                    keys[at:at + 2] = [".".join(keys[at:at + 2])]
                record = value
                for key in reversed(keys):
                    record = {"x" + key: -1, key: record, "y" + key: {keys[-1]: -1}}
                lines.append(json.dumps({"name": "n", **record}) + "\n")
                values.append(value)
            with self.subTest(field=field):
                self.expect("".join(lines), {"n": values}, "--name", "name", "--value", field)

    def test_intervals_that_span_chunks(self):
        lines, begun = [], {}
        for now in range(50000):
            request = self.random.randrange(9000)
            name = NAMES[request % 4]
            lines.append(f"{now} {'end' if request in begun else 'begin'} {request} {name}\n")
            if request in begun:
                self.groups[name].append(now - begun.pop(request))
            else:
                begun[request] = now
        regex = r"^(?<at>\d+) {} (?<_id>\d+) (?<name>.*)"
        self.check("".join(lines), "--begin", regex.format("begin"), "--end", regex.format("end"),
                   warning=f"{len(begun)} lines gave no sample; the first begins what never ends: {min(begun.values())} ")

    def test_a_regex_over_dense_and_over_sparse_lines(self):
        for share in 1, 0.01:
            self.groups.clear()
            lines = []
            for line in range(40000):
                name, value = self.random.choice(NAMES + ["été"] * (line > 30000)), self.random.randrange(1000)
                timed = self.random.random() < share
                lines.append(f"[worker] {name} {'took' if timed else 'too'} {value}\r\n")
                if timed:
                    self.groups[name].append(value)
            self.check("".join(lines), "--pattern", r"\] (?<name>[\w ]+) took (?<value>\d+)$")

    def test_a_bad_line_has_its_number_after_chunks_that_gave_nothing(self):
        self.groups["a"] = [1]
        self.check("a took 1\n" + "some other line\n" * 500000 + "a took ages\n", "--pattern",
                   r"(?<name>a) took (?<value>.*)", warning=":500002: 1 line")

    def test_many_rows_of_values_that_all_differ(self):
        for name, count in ("a", 150000), ("b", 100001), *((f"row{row}", 1 + row) for row in range(600)):
            self.groups[name] = [self.random.randrange(1 << 40) / 1024 for _ in range(count)]
        lines = [f"{name} {value!r}\n" for name, values in self.groups.items() for value in values]
        self.random.shuffle(lines)
        self.write("log", "".join(lines))
        self.assertEqual(self.table("log", "--jobs", 4), summary(self.groups))
        tables = {self.stint("scan", "log", "--jobs", jobs, "--top", 9, "--stats", "p10,spread,p99").stdout
                  for jobs in (1, 4)}
        self.assertEqual(len(tables), 1)

    def test_values_that_all_differ(self):
        self.groups["a"] = [self.random.random() for _ in range(450001)]
        self.write("log", "".join(f"a {value!r}\n" for value in self.groups["a"]))
        for jobs in 1, 16:
            self.assertEqual(self.table("log", "--jobs", jobs), summary(self.groups))
        self.write("log", "".join(f"a {number}e-7\n" for number in range(1, 1500000)))  # more than memory takes
        self.assertIn("set TMPDIR", self.stint("scan", "log", env={"TMPDIR": "/no/such/folder"}, status=2).stderr)
