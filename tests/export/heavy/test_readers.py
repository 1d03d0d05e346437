"""Exports, loaded in the large programs that they are meant for. speedscope is tested with the page, in the browser."""

import re

import profiles
from exporting import Exports

GBENCH_COMPARE = "/usr/share/benchmark/compare.py"


class Pprof(Exports):
    def pprof(self, *arguments):
        done = self.execute("go", "tool", "pprof", *arguments, "p.pprof", env={"HOME": str(self.folder)})
        self.assertEqual(done.stderr, "")
        return done.stdout

    def top(self, *arguments):
        rows = re.findall(r"^ *(\S+) +\S+% +\S+% +(\S+) +\S+% +(.+)$", self.pprof("-top", *arguments), re.MULTILINE)
        return {name: (flat, cumulative) for flat, cumulative, name in rows if name != "cum%"}

    def test_times_calls_and_lines(self):
        self.export(profiles.tree(), "p.pprof")
        self.assertEqual(self.top(), {"fft": ("40ms", "40ms"), "solve": ("40ms", "70ms"), "load": ("20ms", "30ms"),
                                      "main": ("10ms", "110ms")})
        self.assertEqual(self.top("-sample_index=calls")["fft"][0], "22")
        self.assertIn("solve solver.c:42", self.top("-lines"))

    def test_labels_are_tags(self):
        self.export(profiles.tree(), "p.pprof", "--by", "thread")
        self.assertEqual(self.top("-tagfocus=thread=worker")["fft"], ("10ms", "10ms"))

    def test_small_figures_are_not_rounded_away(self):
        self.export(profiles.flat({"a": [0.25], "b": [0.75]}, unit=""), "p.pprof")
        self.assertRegex(self.pprof("-top"), r"75\.00% +b\n.*25\.00% +a\n")

    def test_names_send_nothing_to_the_terminal(self):
        self.export(profiles.hostile(), "p.pprof")
        printed = self.pprof("-traces")
        self.assertIn("\\x1b[31mred", printed)
        self.assertNotIn("\x1b", printed)


class Gbench(Exports):
    def test_compare_py_finds_the_change(self):
        for name, time in ("old", 100), ("new", 125):
            profile = profiles.Profile("bench")
            for run in range(9):
                profile.add("parse", [time], size=16, run=f"{name}{run}")
            self.export(profile, f"{name}.gbench.json")
        printed = self.execute("/usr/bin/python3", GBENCH_COMPARE, "--no-color", "benchmarks", "old.gbench.json",
                               "new.gbench.json").stdout
        self.assertRegex(printed, r"(?m)^parse/size:16 +\+0\.2500 ")
        self.assertIn("U Test, Repetitions: 9 vs 9", printed)


class Svg(Exports):
    def test_a_converter_for_papers_reads_it(self):
        self.write("p.json", profiles.sweep().text())
        self.stint("report", "p.json", "-o", "p.svg")
        self.assertEqual(self.execute("rsvg-convert", "--format", "pdf", "--output", "p.pdf", "p.svg").stderr, "")
        self.assertGreater((self.folder / "p.pdf").stat().st_size, 3000)
