"""Exports, loaded in the programs that they are meant for. Those that need a large program are in heavy/."""

import json
import re

import profiles
from exporting import Exports
from profiles import MS

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


class Folded(Exports):
    def frames(self, profile):
        done = self.execute("perl", FLAMEGRAPH, self.export(profile, "p.folded"))
        self.assertEqual(done.stderr, "")
        titles = re.findall(r"<title>(.*) \(([\d,]+) samples", done.stdout)
        return sorted((name, int(count.replace(",", ""))) for name, count in titles)

    def test_flamegraph_finds_the_totals(self):
        self.assertEqual(self.frames(profiles.tree()), [("all", 110 * MS), ("fft", 10 * MS), ("fft", 30 * MS),
                                                        ("load", 30 * MS), ("main", 110 * MS), ("solve", 70 * MS)])

    def test_names_add_no_frame_line_or_count(self):
        names = {"a;b": [100], "phase 2": [200], "x\ny 7\nz": [300], "\x1b[2J": [400]}
        self.assertEqual(self.frames(profiles.flat(names)),
                         [("\\x1b[2J", 400), ("a\\x3bb", 100), ("all", 1000), ("phase_2", 200), ("x\\ny 7\\nz", 300)])

    def test_labels_are_the_outermost_frame(self):
        lines = self.export(profiles.tree(), "p.folded", "--by", "thread").read_text().splitlines()
        self.assertIn(f"thread=worker;main;solve;fft {10 * MS}", lines)

    def test_flat_rows_have_their_self_time(self):
        lines = self.export(profiles.tree(), "p.folded", "--flat", "--top", "2", "--sort", "self").read_text()
        self.assertEqual(sorted(lines.splitlines()), [f"fft {40 * MS}", f"solve {40 * MS}"])

    def test_small_figures_keep_their_fractions(self):
        lines = self.export(profiles.flat({"a": [0.25], "b": [0.5]}, unit=""), "p.folded").read_text().splitlines()
        self.assertEqual([float(line.split()[1]) for line in lines], [0.25, 0.5])

    def test_rows_outside_the_total_and_totals_are_left_out(self):
        profile = profiles.flat({"a": [5]})
        profile.add("failed", [7], outside=True)
        self.assertEqual(self.export(profile, "p.folded", "--total").read_text(), "a 5\n")

    def test_peaks_are_not_added_up(self):
        profile = profiles.tree()
        for path in "main", "main/load":
            profile.add(path, [1 << 20], metric="max_rss", unit="B")
        self.write("p.json", profile.text())
        done = self.stint("report", "p.json", "--format", "folded", "--metric", "max_rss", status=2)
        self.assertIn("max_rss does not add up", done.stderr)


class Hyperfine(Exports):
    def test_a_sweep_gives_what_hyperfine_gives(self):
        options = ["-r", "3", "-i", "-L", "code", "0,3", "exit {code}"]
        self.execute("hyperfine", "--export-json", "theirs.json", *options)
        self.stint("sweep", "--export-json", "ours.json", *options)
        ours, theirs = (json.loads((self.folder / name).read_text())["results"]
                        for name in ("ours.json", "theirs.json"))
        self.assertEqual(len(ours), 2)
        for our, their in zip(ours, theirs, strict=True):
            self.assertLessEqual(set(their) - {"memory_usage_byte"}, set(our))
            for key in "command", "exit_codes", "parameters":
                self.assertEqual(our[key], their[key])
            self.assertEqual([our["min"], our["median"], our["max"]], sorted(our["times"]))

    def test_exit_codes_are_in_the_order_of_the_runs(self):
        self.stint("sweep", "-r", "12", "-i", "--export-json", "p.json", "echo >> runs; exit $(wc -l < runs)")
        self.assertEqual(json.loads((self.folder / "p.json").read_text())["results"][0]["exit_codes"], [*range(1, 13)])

    def test_figures_are_seconds_and_scan_reads_them_back(self):
        [result] = json.loads(self.export(profiles.sweep([4]), "p.hyperfine.json").read_text())["results"]
        self.assertEqual([result[key] for key in ("command", "times", "median", "user")],
                         ["./solver -j 4", [0.314, 0.32, 0.335], 0.32, 0.9])
        [row] = self.rows("scan", "p.hyperfine.json", "--metric", "time")
        self.assertEqual((row["threads"], row["count"], float(row["median"])), ("4", "3", 0.32))

    def test_other_units_are_refused(self):
        self.write("p.json", profiles.flat({"a": [1]}, unit="").text())
        self.assertIn("only times", self.stint("report", "p.json", "--format", "hyperfine", status=2).stderr)


class Comparisons(Exports):
    def compare(self, *options, status):
        for name, profile in profiles.changes().items():
            self.write(name, profile.text())
        return self.stint("compare", "old.json", "new.json", *options, status=status)

    def test_flamegraph_draws_the_difference(self):
        self.compare("-o", "p.folded", status=1)
        lines = {line.split()[0]: [round(int(figure) / MS) for figure in line.split()[1:]]
                 for line in (self.folder / "p.folded").read_text().splitlines()}
        self.assertEqual([lines[f"main;{name}"] for name in ("solve", "warm", "check")], [[100, 150], [5, 0], [0, 5]])
        self.assertRegex(self.execute("perl", FLAMEGRAPH, "p.folded").stdout, r"solve \(.*; \+23\.\d+%\)")

    def test_formats_for_one_profile_are_refused(self):
        for name in "speedscope", "pprof", "hyperfine":
            self.assertIn("a comparison", self.compare("--format", name, status=2).stderr)
