"""The file and line of a log's slowest samples."""

import gzip
import random

from harness import Case


class Slowest(Case):
    def lines(self, *arguments, command="scan", count=16):
        found = {}
        for row in self.rows(command, *arguments, "--slowest", count, "--unit", "ms"):
            found.setdefault(row["name"], []).append((float(row["duration"]), row["file"], int(row["line"])))
        return found

    def test_every_general_format_across_many_chunks(self):
        chance = random.Random(16)
        samples = [(chance.choice("abc"), chance.randrange(1, 20000)) for _ in range(120000)]
        forms = {"pairs.log": ("", "{} {}ms\n", []),
                 "plain.csv": ("name,time_ms\n", "{},{}\n", []),
                 "lines.jsonl": ("", '{{"name":"{}","time_ms":{}}}\r\n', []),
                 "noisy.log.gz": ("", "{} took {}\nidle\n", ["--pattern", r"(?<name>\w) took (?<value>\d+)", "--input-unit", "ms"])}
        for file, (header, record, options) in forms.items():
            text = (header + "".join(record.format(*sample) for sample in samples)).encode()
            self.write(file, gzip.compress(text, 1) if file.endswith(".gz") else text)
            ranked = sorted((-value, 1 + bool(header) + index * record.count("\n"), name) for index, (name, value) in enumerate(samples))
            expected = {name: [(-value, file, line) for value, line, own in ranked if own == name][:16] for name in "abc"}
            with self.subTest(file):
                self.assertEqual(self.lines(file, "--jobs", 3, *options), expected)

    def test_of_equal_samples_the_earliest_are_kept(self):
        self.write("log", "".join(f"same 5ms\nsteps {1 + index // 30000}ms\n" for index in range(100000)))
        self.assertEqual(self.lines("log", "--jobs", 3), {"same": [(5, "log", line) for line in range(1, 33, 2)],
                                                          "steps": [(4, "log", line) for line in range(180002, 180034, 2)]})

    def test_files_merge_and_a_saved_profile_keeps_the_lines(self):
        self.write("one.log", "get 1ms\nget 9ms\nget 3ms\n")
        self.write("two.log", "get 7ms\nget 2ms\n")
        expected = {"get": [(9, "one.log", 2), (7, "two.log", 1), (3, "one.log", 3)]}
        self.assertEqual(self.lines("one.log", "two.log", count=3), expected)
        self.stint("scan", "one.log", "two.log", "-o", "saved.json")
        self.assertEqual(self.lines("saved.json", command="report", count=3), expected)
        self.assertRegex(self.stint("report", "saved.json", "--slowest", 1).stdout, r"\nget +9.00 ms +one.log:2\n")

    def test_the_path_is_named_where_the_label_file_is_something_else(self):
        self.write("logs/x.log", "get 1ms\n")
        self.assertEqual(self.lines("logs/{file}.log"), {"get": [(1, "logs/x.log", 1)]})

    def test_sections_skip_and_take(self):
        self.write("log", "# run\nget 9ms\nget 2ms\n# run\nget 3ms\nget 4ms\n")
        for options, expected in ((["--skip", 1], [(4, 6), (3, 5), (2, 3)]), (["--take", "last"], [(4, 6), (2, 3)]),
                                  (["--take", "sum"], [(11, 2), (7, 5)])):
            self.assertEqual(self.lines("log", "--as", "pairs", "--section", "^# run", *options),
                             {"get": [(value, "log", line) for value, line in expected]})

    def test_a_row_of_several_lines_has_its_first(self):
        self.write("log.csv", 'name,time_ms,note\nget,1,"a\nb"\nget,5,"c\nd"\nget,3,e\n')
        self.assertEqual(self.lines("log.csv", "--name", "name", "--value", "time_ms"),
                         {"get": [(5, "log.csv", 4), (3, "log.csv", 6), (1, "log.csv", 2)]})

    def test_the_largest_rate_is_not_called_slow(self):
        self.write("log", "name,requests/s\nget,5\nget,9\n")
        self.assertEqual(self.lines("log"), {})
