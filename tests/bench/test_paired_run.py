"""Two benchmark programs taking turns under `stint compare --run`."""

import os
import sys

from harness import needs_one_thread, parse_csv
from support import EXACT, FAULTY, REAL, BenchCase


class PairedRun(BenchCase):
    def compare(self, old, new, *arguments, status):
        return self.stint("compare", "--format", "csv", "--unit", "ns", *arguments, "--run", old, new, status=status)

    def verdicts(self, old, new, *arguments, status):
        rows = parse_csv(self.compare(old, new, *arguments, status=status).stdout)
        return {row["name"]: row for row in rows if row["metric"] in ("time", "slope") and not row.get("point_size")}

    def test_exact_changes(self):
        command = f"'{EXACT}' --filter '^(plain|cold|line)'"
        rows = self.verdicts(command, "env COST=2100 EACH=2 " + command, status=1)
        for name, old, new, verdict in (("plain", 2000, 2100, "slower"), ("cold", 300, 300, "same"),
                                        ("line", 3, 2, "faster")):
            self.assertEqual(rows[name]["verdict"], verdict)
            self.assert_close(rows[name]["old"], old)
            self.assert_close(rows[name]["new"], new)
            self.assertAlmostEqual(float(rows[name]["change"]), new / old - 1)

    def test_code_that_the_other_side_cools_down_gets_long_turns(self):
        self.write("turn", "none")
        command = f"'{EXACT.with_name('warming')}'"
        row = self.verdicts(command, "env COST=110000 " + command, status=1)["learns"]
        self.assert_close(row["old"], 100000)
        self.assert_close(row["new"], 110000)

    def test_the_fixed_cost_of_a_slope_gates_where_it_matters(self):
        command = f"'{EXACT}' --filter ^line"
        for old, new, status in (500, 5500, 1), (5000, 5001, 0):
            sides = [f"env FIXED={fixed} {command}" for fixed in (old, new)]
            for name, side in zip(("old", "new"), sides):
                self.execute("sh", "-c", f"{side} -o {name}.json")
            for rows in (parse_csv(self.compare(*sides, status=status).stdout),
                         self.rows("compare", "old.json", "new.json", "--unit", "ns", status=status)):
                call, largest = (row for row in rows if row["metric"] == "time")
                self.assertEqual(largest["point_size"], "4096")
                self.assertEqual((call["point_size"], call["verdict"]), ("16", "slower" if status else "same"))
                self.assert_close(call["new"], new + 3 * 16)
        self.compare(f"env EACH=100 FIXED=1 {command}", f"env EACH=100 FIXED=5 {command}", status=0)

    def test_a_step_at_any_size_of_a_slope_gates(self):
        command = f"'{EXACT}' --filter ^line"
        for low, high in (4000, 4096), (2000, 2200):
            done = self.compare(command, f"env STEP_FROM={low} STEP_TO={high} {command}", status=1)
            sizes = [int(row["point_size"]) for row in parse_csv(done.stdout) if row["verdict"] == "slower" and row["point_size"]]
            self.assertTrue(sizes and all(low <= size <= high for size in sizes), sizes)
            self.assertIn("new: line: a line fits its times poorly", done.stderr)

    def test_a_derived_metric_is_shown_where_it_alone_moved(self):
        command = f"'{EXACT}' --filter ^plain"
        for setting, status, shown in (("ITEMS=5", 1, [("time", "same"), ("items_per_second", "slower")]),
                                       ("COST=4000", 1, [("time", "slower")])):
            rows = parse_csv(self.compare(command, f"env {setting} {command}", status=status).stdout)
            self.assertEqual([(row["metric"], row["verdict"]) for row in rows if row["metric"] != "cycles_per_item"], shown)

    def test_threads(self):
        command = f"'{EXACT}' --filter shared/threads:2"
        row = self.verdicts(command, command, status=0)["shared"]
        self.assertEqual((row["threads"], float(row["new"]), row["verdict"]), ("2", 30000, "same"))

    @needs_one_thread
    def test_set_up_is_pinned_too_once_it_has_shown_no_threads(self):
        command = f"sh -c \"'{REAL}' --filter 'alone|makes_threads' >> log\""
        self.compare(command, command, "--runs", "3", status=None)
        lines, cpus = (self.folder / "log").read_text().splitlines(), len(os.sched_getaffinity(0))
        self.assertEqual(set(lines[-4:]), {"alone: 1 then 1", f"makes_threads: {cpus}"})

    @needs_one_thread
    def test_only_a_side_with_threads_is_stopped_between_its_turns(self):
        command = f"sh -c \"'{REAL}' --filter takes_turns >> log\""
        self.compare(command, command, "--runs", "2", status=None)
        self.assertEqual(set((self.folder / "log").read_text().splitlines()), {"1: was left alone", "2: was stopped"})

    def test_added_and_removed(self):
        rows = self.verdicts(f"'{EXACT}' --filter 'plain|cold'", f"'{EXACT}' --filter 'plain|chatty'", status=3)
        self.assertEqual([rows[name]["verdict"] for name in ("plain", "cold", "chatty")], ["same", "removed", "added"])

    def test_behind_a_wrapper_that_closes_descriptors_and_runs_two_programs(self):
        self.write("wrapper.py", "import subprocess, sys\n"
                   "for name in ('cold', 'plain'):\n"
                   f"    subprocess.run([{str(EXACT)!r}, '--filter', name], check=True)\n")
        wrapper = f"'{sys.executable}' -IS wrapper.py"
        rows = self.verdicts(wrapper, "env COST=3000 " + wrapper, "--runs", "6", status=1)
        self.assertEqual((rows["cold"]["verdict"], rows["plain"]["verdict"]), ("same", "slower"))

    def test_programs_that_share_a_name_stay_apart(self):
        def script(*costs):
            return "; ".join(f"COST={cost} '{EXACT}' --filter ^plain" for cost in costs)

        rows = self.verdicts(script(1000, 3000, 9000), script(1000, 3000, 27000), status=1)
        self.assertEqual({name: (round(float(row["new"])), row["verdict"]) for name, row in rows.items()},
                         {"plain": (1000, "same"), "plain #2": (3000, "same"), "plain #3": (27000, "slower")})

    def test_a_far_faster_side_has_its_own_iterations(self):
        fast = f"'{EXACT}' --filter ^restarts"
        slow = f"env COST=2000000 {fast}"
        for sides, column, status in ((fast, slow), "old", 1), ((slow, fast), "new", 0):
            self.assert_close(self.verdicts(*sides, "--runs", "3", status=status)["restarts"][column], 3, share=0.01)

    def test_a_script_that_also_runs_another_kind_of_program_is_refused(self):
        zoned, ours = f"env ZONE_IN_MAIN=1 '{EXACT.with_name('zoned')}'", f"'{EXACT}' --filter ^plain"
        go = "echo BenchmarkParse 100 25 ns/op"
        for other, message, silenced in ((go, "prints its benchmark results", go + " > /dev/null"),
                                         (zoned + " zones", "a program with zones", f"STINT=off {zoned} zones")):
            for script in f"{ours}; {other}", f"{other}; {ours}":
                self.assertIn(message, self.compare(script, script, status=2).stderr)
            self.compare(f"{ours}; {silenced}", f"{ours}; {silenced}", status=0)
        self.assertIn("with_zone", self.verdicts(zoned, zoned, "--runs", "2", "--threshold", "1000000%", status=None))

    def test_a_side_that_goes_wrong_is_named(self):
        sound = f"'{FAULTY}'"
        for fault, message in {"crash": "killed by SIGKILL in subject; it printed: the index is damaged",
                               "exit": "broke off in subject", "fail": "failed in subject: wrong answer",
                               "end": "exited with status 9", "start": "exited with status 7"}.items():
            with self.subTest(fault):
                faulty = f"env FAULT={fault} {sound}"
                self.assertRegex(self.compare(sound, faulty, status=2).stderr, "the new side.*" + message)
                self.assertRegex(self.compare(faulty, sound, status=2).stderr, "the old side.*" + message)

    def test_a_hang(self):
        done = self.compare(f"'{FAULTY}'", f"env FAULT=hang '{FAULTY}'", "--timeout", "2s", status=2)
        self.assertRegex(done.stderr, "the new side.*no answer for 2 s.* in subject")

    def test_only_a_new_skip_fails(self):
        runs = f"'{FAULTY}' --filter 'subject|after'"
        skips = "env FAULT=skip " + runs
        self.assertIn("skips subject, which the old side runs: no such device",
                      self.compare(runs, skips, status=2).stderr)
        self.assertEqual(self.verdicts(skips, runs, status=0)["subject"]["verdict"], "added")
        self.assertNotIn("subject", self.verdicts(skips, skips, status=0))

    def test_nothing_to_compare_is_no_pass(self):
        for pattern, status, message in ("nothing", 2, "neither side has a benchmark"), ("absent", 3, "no row to judge"):
            command = f"'{EXACT}' --filter {pattern}"
            self.assertIn(message, self.compare(command, command, status=status).stderr)
