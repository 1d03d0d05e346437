"""Attaching, and the figures of an interval."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

from harness import STINT, needs_other_users, needs_plain_build, parse_csv
from live import SERVED, LiveCase

NOBODY = 65534


class Once(LiveCase):
    def once(self, pid, *options):
        return {row["name"]: row for row in self.rows("top", "--once", "--interval", "20ms", *options, pid)}

    def interval_with(self, *orders, options=("--format", "csv")):
        """Holds stint in its interval while the program carries out the orders."""
        top = self.start(STINT, "top", str(self.pid), "--once", "--interval", "1s", *options)
        process = Path(f"/proc/{top.pid}")
        while "stint-arena" not in (process / "maps").read_text() or ") S " not in (process / "stat").read_text():
            time.sleep(0.002)
        top.send_signal(signal.SIGSTOP)
        self.order(*orders)
        top.send_signal(signal.SIGCONT)
        return top.communicate()[0]

    def test_only_the_interval_counts(self):
        self.serve(STINT="live", FAKE_CLOCK="1")
        self.order("call idle 5 1", "call read 1000 50")
        rows = parse_csv(self.interval_with("begin outer", "call read 30 2", "end", "call read 10 4"))
        rows = {row["name"]: row for row in rows}
        self.assertEqual(list(rows), ["outer", "outer;read", "read", "idle"])
        figures = {name: [round(float(row[key]), 9) for key in ("share", "self%", "calls")] for name, row in rows.items()}
        self.assertEqual(figures, {"outer": [0.6, 0, 1], "outer;read": [0.6, 0.6, 30], "read": [0.4, 0.4, 1010],
                                   "idle": [0, 0, 5]})
        self.assertAlmostEqual(float(rows["read"]["p99"]), 0.004, delta=0.00004)
        self.assertEqual((rows["idle"]["calls/s"], rows["idle"]["median"]), ("0", ""))
        self.assertTrue(0.1 < float(rows["read"]["calls/s"]) <= 10)
        self.assertAlmostEqual(float(rows["read"]["busy"]), float(rows["read"]["calls/s"]) * 0.004)

    def test_json_is_the_profile_of_the_interval(self):
        self.serve(STINT="live", FAKE_CLOCK="1")
        self.order("call read 1000 50")
        profile = json.loads(self.interval_with("call read 7 2", options=("--format", "json")))
        self.assertEqual([(series["count"], series["sum"]) for series in profile["series"]], [(7, 14e6)])

    def test_a_long_call_counts_for_its_part_of_each_interval(self):
        self.serve(STINT="live")
        self.order("begin outer", "begin inner")
        time.sleep(1)
        rows = self.once(self.pid, "--interval", "500ms")
        self.assertAlmostEqual(float(rows["outer;inner"]["self%"]), 1, delta=0.05)
        self.assertAlmostEqual(float(rows["outer"]["busy"]), 1, delta=0.3)
        rows = {row["name"]: row for row in parse_csv(self.interval_with("end"))}
        self.assertGreater(float(rows["outer;inner"]["max"]), 1.5)
        self.assertLess(float(rows["outer;inner"]["busy"]), 1.2)
        self.assertAlmostEqual(float(rows["outer"]["busy"]), 1, delta=0.3)

    def test_short_zones_leave_their_parent_busy(self):
        self.serve(STINT="live")
        self.order("begin outer")
        rows = {row["name"]: row for row in parse_csv(self.interval_with("call inner 10000000 0"))}
        self.assertAlmostEqual(float(rows["outer"]["busy"]), 1, delta=0.1)
        self.assertAlmostEqual(float(rows["outer"]["share"]), 1)

    def test_view_options(self):
        self.serve(STINT="live", FAKE_CLOCK="1")
        self.order("call b 1 1", "begin a", "call c 1 1", "call d 1 1", "end")
        self.assertEqual(list(self.once(self.pid, "--sort", "name")), ["a", "a;c", "a;d", "b"])
        self.assertEqual(list(self.once(self.pid, "--sort", "name", "--top", "2")), ["a", "a;c"])
        self.assertEqual(list(self.once(self.pid, "--filter", "^d$")), ["a", "a;d"])
        self.assertEqual(list(self.once(self.pid, "--stats", "p99.9")["a"])[-2:], ["calls", "p99.9"])
        for options, cause in (["--flat"], "one tree"), (["--filter", "("], "regex"), (["--openmp"], "-- PROGRAM"):
            self.assertIn(cause, self.stint("top", "--once", *options, self.pid, status=2).stderr)

    def test_under_stint_run(self):
        run = self.serve(STINT, "run", "--")
        self.order("call read 3 1")
        for pid in run.pid, self.pid:
            self.assertEqual(self.once(pid)["read"]["calls"], "3")

    def test_it_maps_the_arena_only_to_read(self):
        self.serve(STINT="live")
        maps = Path(f"/proc/{self.start(STINT, 'top', '--once', '--interval', '60s', str(self.pid)).pid}/maps")
        while not (modes := {line.split()[1] for line in maps.read_text().splitlines() if "stint-arena" in line} - {"---s"}):
            time.sleep(0.002)
        self.assertEqual(modes, {"r--s"})

    def test_refusals(self):
        self.serve()
        self.assertIn("STINT=live", self.stint("top", self.pid, status=2).stderr)
        self.assertIn("no process 99999999", self.stint("top", "99999999", status=2).stderr)
        self.assertIn("name a process", self.stint("top", status=2).stderr)

    def test_without_a_terminal(self):
        self.serve(STINT="live")
        self.assertIn("use --once", self.stint("top", self.pid, status=2, start_new_session=True).stderr)
        self.write("script", "call read 3 1\nsay hello\nexit 7\n")
        done = self.stint("top", "--format", "csv", "--", SERVED, "script", "/dev/null", status=7, start_new_session=True)
        self.assertEqual(done.stdout, "hello\n")
        self.assertRegex(done.stderr, r"no live view\nname,.*\nread,time,s,3,")
        self.assertIn("cannot run ./absent", self.stint("top", "--", "./absent", status=127, start_new_session=True).stderr)

    @needs_plain_build
    @needs_other_users
    def test_root_is_refused_too(self):
        shutil.copy(SERVED, self.folder)
        for path in self.folder, *self.folder.iterdir():
            os.chown(path, NOBODY, NOBODY)
        self.start("./served", "orders", "answers", env={"STINT": "live"}, user=NOBODY)
        self.connect()
        self.assertIn("another user", self.stint("top", "--once", self.pid, status=2).stderr)
