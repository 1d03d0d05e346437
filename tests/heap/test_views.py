"""Allocations beside zones and other taps, and in each command and view."""

import re

from harness import ROOT
from support import PLANTED, PROGRAMS, HeapCase


class Views(HeapCase):
    def test_the_summary_fits_a_screen(self):
        told = self.count(PLANTED, "peak").done.stderr
        self.assertIn("104 allocations of 295 MiB. The peak was 5.72 MiB, and 0.977 KiB was left at the end.", told)
        self.assertRegex(told, r"\ntemporary +100 +286 MiB +planted\.c:\d+\n")
        self.assertRegex(told, r"(?s)held at the peak.*spike +3\.81 MiB +66\.7%.*left at the end.*leak +0.977 KiB")
        self.assertLess(len(self.count("sqlite3", ":memory:", "select 1").done.stderr.splitlines()), 36)

    def test_a_line_is_that_of_the_program_and_not_of_a_container(self):
        source = ROOT / "tests" / "heap" / "objects.cpp"
        self.count(PROGRAMS / "objects")
        lines = {row["name"]: row["sum"] for row in self.rows("report", "run.json", "--metric", "allocations_by_line")}
        line = 1 + [text.strip() for text in source.read_text().splitlines()].index("numbers[i] = i;")
        self.assertEqual(lines[f"fill_map;objects.cpp:{line}"], "50")

    def test_pruning_keeps_a_function_that_is_large_by_any_metric(self):
        self.count(PLANTED, "peak")
        names = [row["name"] for row in self.rows("report", "run.json", "--flat", "--min-share", "10%")]
        self.assertLessEqual({"temporary", "spike", "leak"}, set(names))

    def test_callers_and_exports(self):
        self.count(PLANTED, "shapes")
        callers = self.rows("report", "run.json", "--callers", "temporary", "--metric", "allocations")
        self.assertEqual({row["name"]: row["sum"] for row in callers if row["name"].count(";") < 2},
                         {"temporary": "11", "temporary;descend": "4", "temporary;in_fiber": "3", "temporary;in_handler": "4"})
        self.assertIn(";descend;temporary 4\n", self.stint("report", "run.json", "--format", "folded").stdout)
        self.assertIn(";descend;temporary 40\n",
                      self.stint("report", "run.json", "--format", "folded", "--metric", "allocated").stdout)
        self.stint("report", "run.json", "-o", "heap.svg", "-o", "heap.html", "-o", "heap.pb.gz")
        self.assertIn("in_handler", (self.folder / "heap.svg").read_text())

    def test_allocations_lie_under_their_zones(self):
        run = self.count(PROGRAMS / "zoned")
        self.assertEqual([run.total(zone, metric) for zone in ("outer", "outer;inner") for metric in ("allocations", "allocated")],
                         [21, 1560, 15, 1500])
        self.assertEqual(run.figures("temporary")[:3], (22, 2560, 1000))
        self.assertRegex(run.done.stderr, r"(?s)calls.*allocations.*\nouter +3 .* 21 .*The peak was")

    def test_a_reset_and_a_pause(self):
        self.assertEqual(self.count(PROGRAMS / "zoned", "reset").figures("temporary")[:3], (21, 1560, 1000))

    def test_other_taps_change_no_figure(self):
        alone = self.count(PLANTED, "peak").figures()
        run = self.count(PLANTED, "peak", options=["--sample", "--openmp", "--opencl", "--functions"])
        self.assertEqual(run.figures(), alone)
        self.assertRegex(run.done.stderr, r"(?s)on the CPU.*104 allocations")

    def test_intervals_add_up_to_the_run(self):
        self.stint("run", "--heap", "--every", "0.1", "-o", "part.json", PLANTED, "slow")
        parts = sorted(self.folder.glob("part-*.json"))
        self.assertGreater(len(parts), 1)
        sums = {row["metric"]: row["sum"] for row in self.rows("report", *parts, "--filter", "^_start$")}
        self.assertEqual(sums, {"allocations": "201", "allocated": "2001600", "heap_peak": "2000008", "leaked": "2000000"})

    def test_top_shows_the_tree(self):
        shown = self.stint("top", "--heap", "--once", "--interval", "0.2", "--", PLANTED, "slow").stderr
        self.assertRegex(shown, r"(?s)calls/s.*slow +100\.0% +0\.0% +[\d.]+ k?/s.*201 allocations")

    def test_a_sweep_gives_each_cell_the_figures_of_one_run(self):
        shown = self.stint("sweep", "--heap", "-r", "3", "-L", "n", "10,2000", f"{PLANTED} counted {{n}} 0 0").stdout
        self.assertEqual(re.findall(r"n=(\d+): ([\d,]+) allocations .* The peak was (\d+) B", shown),
                         [("10", "10", "8"), ("2000", "2,000", "8")])
