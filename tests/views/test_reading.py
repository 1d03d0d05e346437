"""The tables that people read."""

import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata

from harness import STINT
from profiles import MS, Profile, ViewCase, simulation


def columns(line):
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) == "W" else 1 for c in line)


class Reading(ViewCase):
    def on_terminal(self, profile, width, *options, **variables):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, width, 0, 0))
        with subprocess.Popen([STINT, "report", self.write("p.json", profile.text()), *options], stdout=theirs,
                              env=self.environment(**{"TERM": "xterm", **variables})):
            os.close(theirs)
            shown = b""
            try:
                while some := os.read(ours, 65536):
                    shown += some
            except OSError:  # how Linux says that the other side is closed
                pass
        return shown.decode()

    def test_zones(self):
        profile = simulation().zone("step", [197 * MS], metric="cpu").zone("step", [5 << 20], metric="max_rss", unit="B")
        profile.zone("step/waves", [1, 5, 9], metric="queue", unit="")
        self.assertEqual(self.report(profile).stdout, """\
name      calls    total     self  share   median      p99  per item  threads  imbalance    mul    cpu   max_rss
step          2   100 ms  70.0 ms  35.0%  50.0 ms  59.8 ms                                1,300  x1.97  5.00 MiB
├─ waves      2  30.0 ms  30.0 ms  15.0%  15.0 ms  19.9 ms   10.0 µs                      1,000
└─ work       2   100 ms   100 ms  50.0%  50.0 ms  74.5 ms                  2      x1.50    100

name      metric  count  mean  min  median   p99  max
step
└─ waves  queue       3     5    1       5  8.92    9
""")

    def test_ascii_outside_utf8_locales(self):
        self.assertIn("|- waves", self.report(simulation(), env={"LC_ALL": "C"}).stdout)
        for locale, is_ascii in [({"LC_ALL": "C", "LANG": "C.UTF-8"}, True), ({"LC_ALL": "", "LC_CTYPE": "de_DE.utf8"}, False),
                                 ({"LC_ALL": "", "LC_CTYPE": "", "LANG": ""}, True)]:
            self.assertEqual(self.report(simulation(), "--histogram", env=locale).stdout.isascii(), is_ascii)

    def test_names_without_series_lead_to_the_open_zone(self):
        self.assertEqual(self.lines(Profile().zone("main/save", [], fields={"open": 2}).zone("main/load", [MS])), [
            "name     calls    total     self   share   median      p99  note",
            "main",
            "├─ save                                                     2 still open",
            "└─ load      1  1.00 ms  1.00 ms  100.0%  1.00 ms  1.00 ms"])

    def test_short_zones_are_flagged_unless_they_are_hot(self):
        profile = Profile(zone_cost_ns=25).hot("hot", [20, 30], variance=4).zone("long", [260])
        text = self.report(profile).stdout
        self.assertRegex(text, r"hot +2 +~50.0 ns +±3.92 ns")
        self.assertNotIn("too short", text)
        text = self.report(profile.zone("tiny", [240])).stdout
        self.assertRegex(text, r"tiny .* too short\n")
        self.assertIn("use STINT_HOT", text)

    def test_logs_of_single_times(self):
        profile = Profile("scan").add("gcc", [30 * 10**9], metric="compile", main=True, tune="base")
        profile.add("mcf", [10**9], metric="compile", main=True, tune="base", fields={"outside_total": True})
        self.assertEqual(self.lines(profile, "--total"), [
            "compile  tune=base", "name   count   total   share  note", "gcc        1  30.0 s  100.0%",
            "mcf        1  1.00 s          not in total", "total      1  30.0 s  100.0%"])

    def test_sweeps_and_benchmarks_have_a_line_for_each_name(self):
        sweep, bench = Profile("sweep"), Profile("bench")
        for run in 1, 2, 3:
            sweep.add("app", [run * MS], run=run).add("app", [run << 20], metric="max_rss", unit="B", run=run)
            bench.add("parse", [90, 100, 100 + run], first=[90], run=run)
            bench.add("parse", [1 << 30], metric="bytes_per_second", unit="B/s", run=run)
        self.assertEqual(self.lines(sweep), ["name  runs   median     mean        sd      min      max   max_rss",
                                             "app      3  2.00 ms  2.00 ms  ±1.00 ms  1.00 ms  3.00 ms  2.00 MiB"])
        self.assertEqual(self.lines(bench), ["name   median  spread    first  samples  bytes_per_second",
                                             "parse  100 ns   ±5.5%  90.0 ns        9        1.00 GiB/s"])

    def test_a_benchmark_s_arguments_stay_together(self):
        profile = Profile("bench").add("sort", [1], n=10).add("sort", [1], n=2).add("hash", [1], n=2)
        self.assertEqual([line.split()[:2] for line in self.lines(profile)],
                         [["name", "n"], ["sort", "2"], ["sort", "10"], ["hash", "2"]])

    def test_a_mark_shows_its_last_time_since_the_start(self):
        profile = Profile().zone("mark", [MS, MS]).zone("mark", [MS, 5 * MS], metric="time_since_start")
        self.assertRegex(self.report(profile).stdout, r"^name .* time_since_start\nmark .* 5.00 ms\n$")

    def test_marks_have_their_own_sheet_and_do_not_crowd_out_zones(self):
        profile = Profile().zone("a", [2 * MS]).zone("b", [MS]).zone("(marks)/done", [3 * MS], fields={"outside_total": True})
        self.assertEqual(self.lines(profile)[3:], ["", "name     count    total", "(marks)", "└─ done      1  3.00 ms"])
        self.assertEqual(self.lines(profile, "--flat")[3:], ["", "(marks)", "name  count    total", "done      1  3.00 ms"])
        self.assertEqual(self.figures(profile, "sum", "--top", "2"), ["a,time,ms,2", "b,time,ms,1"])

    def test_counters_that_do_not_fit_move_to_a_second_sheet(self):
        sheets = self.on_terminal(simulation(), 60, NO_COLOR="1").split("\r\n\r\n")
        self.assertNotIn("mul", sheets[0])
        self.assertEqual(sheets[1].split(), "name mul step 1,300 ├─ waves 1,000 └─ work 100".split())
        self.assertNotIn("\r\n\r\n", self.on_terminal(simulation(), 120, NO_COLOR="1"))

    def test_more_counters_than_columns_are_all_shown(self):
        profile = Profile().zone("a", [MS])
        for number in range(30):
            profile.counter("a", f"c{number}", 7000 + number)
        self.assertEqual(set(re.findall(r"7,0(\d\d)", self.report(profile).stdout)), {f"{number:02}" for number in range(30)})

    def test_any_script_is_aligned_and_controls_are_shown(self):
        profile = Profile()
        for name in "時間の計測", "e\u0301te\u0301", "время", "🚀", "a\x1b[2J\nb", "\u202eabc":
            profile.zone((name,), [MS])
        text = self.report(profile).stdout
        self.assertEqual([columns(line) for line in text.splitlines()], [columns(text.splitlines()[0])] * 7)
        self.assertNotRegex(text, "[\x1b\u202e]")
        self.assertNotIn("\x1b", self.on_terminal(profile, 80, "--format", "csv"))

    def test_colour_only_on_a_terminal_that_wants_it(self):
        self.assertIn("\x1b[1m", self.on_terminal(simulation(), 200))
        self.assertNotIn("\x1b", self.on_terminal(simulation(), 200, NO_COLOR="1"))
        self.assertNotIn("\x1b", self.on_terminal(simulation(), 200, TERM="dumb"))

    def test_fitted_to_the_terminal(self):
        profile = simulation().zone(("step", "begin" + "時間" * 60 + "end"), [MS])
        for width in 40, 61, 80, 132:
            for locale in "C", "C.UTF-8":
                text = self.on_terminal(profile, width, "--histogram", "--metric", "time", NO_COLOR="1", LC_ALL=locale)
                table = text.split("\r\n\r\n")[0]
                self.assertLessEqual(max(map(columns, table.splitlines())), width, table)
                self.assertRegex(table, r"begin.*(…|\.\.).*end +1 +1.00 ms")
                self.assertEqual("No room for" in table, width < 132)

    def test_histogram(self):
        lines = self.lines(Profile("scan").add("a", [100] * 997 + [101, 150, 220]), "--histogram", env={"LC_ALL": "C"})
        self.assertEqual(lines[3:6], ["a: time", "  from      to  count", "100 ns  110 ns    998  " + "#" * 40])
        self.assertEqual(lines[-1], "210 ns  220 ns      1  #")
        self.assertEqual(sum(int(line.split()[4]) for line in lines[5:]), 1000)

    def test_nothing_to_show(self):
        self.assertEqual(self.lines(simulation(), "--filter", "absent"), ["No rows match."])
        self.assertEqual(self.lines(Profile()), ["Nothing was measured."])
        self.assertEqual(self.csv(Profile(), "--stats", "sum"), ["name,metric,unit,sum"])
