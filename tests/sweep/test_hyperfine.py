"""Options that mean what they do in hyperfine."""

import json
import os
import signal

from harness import STINT, Case, parse_csv


class Hyperfine(Case):
    def take(self, name="log"):
        lines = (self.folder / name).read_text().splitlines()
        (self.folder / name).unlink()
        return lines

    def test_every_run_reads_the_input_from_its_start(self):
        self.write("input", "a\nb\n")
        for options in ([], ["--output", "pipe"], ["--show-output"], ["--as", "pairs"]):
            with self.subTest(options):
                self.stint("sweep", "-r", "2", "-w", "1", "--input", "input", *options, "cat >> log")
                self.assertEqual(self.take(), ["a", "b"] * 3)
        self.stint("sweep", "-r", "1", "--input", "null", "! read line")
        self.stint("sweep", "-r", "1", "--input", "made", "-s", "echo a > made", "grep a")
        self.assertIn("missing", self.stint("sweep", "--input", "missing", "true", status=2).stderr)
        self.assertIn("cannot read gone", self.stint("sweep", "--input", "gone", "-s", "true", "true", status=2).stderr)

    def test_a_name_gets_the_values_unless_its_cells_are_set_side_by_side(self):
        for options, names in ([], {"x1", "x2"}), (["--speedup", "n"], {"x{n}"}):
            rows = self.rows("sweep", "-r", "1", "-L", "n", "1,2", "-n", "x{n}", *options, "true {n}")
            self.assertEqual({row["name"] for row in rows}, names)

    def test_time_unit_style_and_other_exports(self):
        rows = self.rows("sweep", "-r", "1", "-u", "microsecond", "--style", "basic", "true")
        self.assertEqual({row["unit"] for row in rows if row["metric"] == "time"}, {"us"})
        done = self.stint("sweep", "-r", "1", "--time-unit", "second", "--style", "none", "--export-markdown", "-", "true")
        self.assertTrue(done.stdout.startswith(r"| Command | Mean \[s\]"), done.stdout)
        self.assertIn("--export-markdown", self.stint("sweep", "--export-orgmode", "a", "true", status=2).stderr)
        self.assertIn("basic", self.stint("sweep", "--style", "plain", "true", status=2).stderr)

    def test_sort(self):
        for order, first in ("auto", "sleep"), ("command", "sleep"), ("mean-time", "true"), ("median", "sleep"):
            done = self.stint("sweep", "-r", "1", "--sort", order, "--style", "none", "--export-markdown", "-", "sleep 0.3", "true")
            self.assertIn(first, done.stdout.splitlines()[2])
        self.assertIn("speed", self.stint("sweep", "--sort", "speed", "true", status=2).stderr)

    def test_input_that_cannot_be_read_again_is_refused(self):
        self.execute("mkfifo", "pipe")
        self.assertIn("only the first run", self.stint("sweep", "--input", "pipe", "cat", status=2).stderr)

    def test_markdown_is_relative_to_the_reference(self):
        for names in [], ["--reference-name", "base"]:
            self.stint("sweep", "-r", "2", "--reference", "sleep 0.1", *names, "--export-markdown", "out.md", "true")
            lines = (self.folder / "out.md").read_text().splitlines()
            reference, other = (line.split("|")[-2].strip() for line in lines[2:4])
            self.assertEqual((reference, "±" in other), ("1.00", True))

    def test_runs_are_numbered_and_concluded(self):
        steps = [f"echo {step} $HYPERFINE_ITERATION >> log" for step in ("prepare", "conclude", "run")]
        self.stint("sweep", "-r", "2", "-w", "2", "-p", steps[0], "-C", steps[1], steps[2])
        self.assertEqual(self.take(), [f"{step} {number}" for number in ("warmup-0", "warmup-1", "0", "1")
                                       for step in ("prepare", "run", "conclude")])
        self.stint("sweep", "-r", "2", "-L", "x", "a,b", "echo {x}$HYPERFINE_ITERATION >> log")
        self.assertEqual(sorted(self.take()), ["a0", "a1", "b0", "b1"])

    def test_conclude_follows_a_failure_and_may_fail_itself(self):
        self.stint("sweep", "--conclude", "echo done >> log", "false", status=2)
        self.assertEqual(self.take(), ["done"])
        self.assertIn("--conclude of", self.stint("sweep", "--conclude", "false", "true", status=2).stderr)

    def test_a_list_of_ignored_statuses(self):
        for option, command, status in [("--ignore-failure=1, 3", "exit 3", 0), ("--ignore-failure=1,3", "exit 2", 2),
                                        ("--ignore-failure=all-non-zero", "exit 2", 0), ("--ignore-failure", "exit 2", 0),
                                        ("-iN", "false", 0), ("--ignore-failure=143", "kill $$", 0),
                                        ("--ignore-failure=1", "kill $$", 2)]:
            with self.subTest(option=option, command=command):
                self.stint("sweep", "-r", "1", option, command, status=status)
        for listed in ("x", "1,", "256", "-1", "1 2"):
            self.assertIn("not a list", self.stint("sweep", f"--ignore-failure={listed}", "true", status=2).stderr)

    def test_where_the_output_goes(self):
        kind = "if [ -p /dev/stdout ]; then kind=pipe; else kind=other; fi; echo $kind >> log; echo OUT | tr O 0"
        for where, seen in [("pipe", "pipe"), ("null", "other")]:
            done = self.stint("sweep", "-r", "1", "--output", where, f"{kind}; head -c 3000000 /dev/zero")
            self.assertEqual((self.take(), "0UT" in done.stdout, os.listdir(self.folder)), ([seen], False, []))
        self.assertIn("0UT", self.stint("sweep", "-r", "1", "--output=inherit", "echo OUT | tr O 0").stdout)
        done = self.stint("sweep", "-r", "1", "--output=null", "--output=inherit", "--output=./pipe", "expr 100 + 11",
                          "expr 200 + 22")
        self.assertEqual([line for line in done.stdout.splitlines() if line.isdigit()], ["222"])
        self.assertIn("expr 100 + 11", "".join(self.take("pipe")))
        self.stint("sweep", "--output=null", "--output=pipe", "true", status=2)
        self.stint("sweep", "--output=pipe", "--show-output", "true", status=2)
        self.assertIn("timed out", self.stint("sweep", "--output=pipe", "--timeout", "0.1", "yes", status=2).stderr)

    def test_names_and_preparations_reach_the_same_cells(self):
        grid = ["-r", "1", "-L", "a", "1,2", "-L", "b", "x,y,z", "echo A{a}{b} $(cat state) >> log",
                "echo B{a}{b} $(cat state) >> log", "--export-json", "out.json"]
        each = [word for index in range(12) for word in ("-n", f"n{index}", "-p", f"echo {index} > state")]
        for options in (each, ["-n", "only", "-p", "echo 0 > state"]):
            seen = []
            for command in ([STINT, "sweep"], ["hyperfine"]):
                self.execute(*command, *grid, *options)
                results = json.loads((self.folder / "out.json").read_text())["results"]
                seen.append((sorted(self.take()), sorted((result["command"].split()[0], result["parameters"]["a"],
                                                          result["parameters"]["b"]) for result in results)))
            self.assertEqual(*seen)

    def test_the_reference_runs_first_and_without_parameters(self):
        done = self.stint("sweep", "-r", "1", "-L", "x", "a,b", "--reference", "echo {x} >> log", "--reference-name", "base",
                          "-n", "it", "-p", "echo p0 >> log", "-p", "echo p1 >> log", "-p", "echo p2 >> log",
                          "--export-csv", "out.csv", "echo {x} >> log")
        self.assertEqual(self.take(), ["p0", "{x}", "p1", "a", "p2", "b"])
        self.assertRegex(done.stdout, r"'it' with x=a took [\d.]+ times as long as 'base'\.\n'it' with x=b took")
        self.assertEqual([(row["command"], row["parameter_x"]) for row in parse_csv("\n".join(self.take("out.csv")))],
                         [("base", ""), ("it", "a"), ("it", "b")])
        self.assertIn("the reference first",
                      self.stint("sweep", "--reference", "true", "-p", ":", "-p", ":", "true", "true", status=2).stderr)
        self.assertIn("needs --reference", self.stint("sweep", "--reference-name", "a", "true", status=2).stderr)

    def test_a_saved_result_is_set_against_any_command(self):
        self.write("saved.json", json.dumps({"results": [{"command": name, "times": [time]}
                                                         for name, time in [("a", 1), ("b", 2), ("c", 8)]]}))
        self.assertIn("'c' took 8.00 times as long as 'a'.", self.stint("report", "saved.json").stdout)
        self.assertIn("'a' took 0.50 times as long as 'b'.\n'c' took 4.00 times as long as 'b'.",
                      self.stint("report", "saved.json", "--reference", "b").stdout)
        self.assertIn("named 'd'", self.stint("report", "saved.json", "--reference", "d").stderr)

    def test_exports_with_ignored_failures_are_compared(self):
        for name, time, code in ("old", 1, 1), ("new", 5, 1), ("good", 1, 0), ("killed", 1, None):
            self.write(name, json.dumps({"results": [{"command": "grep", "times": [time + run / 1000 for run in range(5)],
                                                      "exit_codes": [code] * 5}]}))
        for arguments, status in [("old new -i", 1), ("new old -i", 0), ("old new --ignore-failure=1,2", 1),
                                  ("good old -i", 2), ("good killed -i", 2)]:
            with self.subTest(arguments):
                self.stint("compare", *arguments.split(), status=status)
        for options in ([], ["--ignore-failure=2"]):
            self.assertNotIn(self.stint("compare", "old", "new", *options, status=None).returncode, (0, 1))

    def test_a_process_that_is_left_running(self):
        done = self.stint("sweep", "-r", "1", "sleep 600 & echo $! > log")
        os.kill(int(self.take()[0]), signal.SIGKILL)
        self.assertIn("left a process running", done.stderr)
        self.assertNotIn("left a process", self.stint("sweep", "-r", "3", "true | true; true & wait").stderr)
