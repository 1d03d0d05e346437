"""What a sweep runs, in which order, and what it keeps."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

from harness import BUILD, STINT, Case, needs_own_memory, parse_csv

PHASES = BUILD / "tests" / "sweep" / "phases"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


class Runs(Case):
    def log(self):
        return (self.folder / "log").read_text().split()

    def test_counts(self):
        for options, count in [(["-r", "3"], 3), (["-M", "4"], 4), (["--max-time", "1us"], 10),
                               (["-m", "12", "--max-time", "1us"], 12), (["-m", "2", "-M", "5", "--max-time", "100s"], 5)]:
            with self.subTest(options):
                rows = self.rows("sweep", "--stats", "count", *options, "true")
                self.assertEqual({row["metric"]: row["count"] for row in rows},
                                 dict.fromkeys(["time", "user", "system", "max_rss"], str(count)))

    def test_rounds_are_shuffled(self):
        self.stint("sweep", "-r", "20", "--param", "x=a,b,c", "echo {x} >> log")
        rounds = ["".join(self.log()[start:start + 3]) for start in range(0, 60, 3)]
        self.assertEqual({"".join(sorted(order)) for order in rounds}, {"abc"})
        self.assertGreater(len(set(rounds)), 1)

    def test_hooks_and_warm_up(self):
        rows = self.rows("sweep", "-r", "2", "-w", "1", "--stats", "count", "--setup", "echo setup >> log", "--prepare",
                         "echo prepare >> log", "--cleanup", "echo cleanup >> log", "echo run >> log")
        self.assertEqual(self.log(), ["setup", *["prepare", "run"] * 3, "cleanup"])
        self.assertEqual(rows[0]["count"], "2")

    def test_each_command_has_its_own_prepare(self):
        self.stint("sweep", "-r", "3", "-p", "echo a > state", "-p", "echo b > state", "grep a state", "grep b state")

    def test_a_cell_runs_under_its_own_set_up(self):
        self.stint("sweep", "-r", "3", "--param", "x=a,b", "--setup", "echo {x} > state", "grep {x} state")
        self.stint("sweep", "-r", "3", "--param", "x=a,b", "--env", "X={x}", "-s", "echo $X > state", "grep {x} state")

    def test_hooks_are_not_timed(self):
        rows = self.rows("sweep", "-r", "2", "--stats", "min", "--metric", "time", "-p", "sleep 0.7", "sleep 0.05")
        self.assertTrue(0.05 <= float(rows[0]["min"]) < 0.7)

    @needs_own_memory
    def test_peak_memory_is_the_childs_own(self):
        big = "dd if=/dev/zero of=/dev/null bs=200M count=1"
        rows = self.rows("sweep", "-r", "2", "--stats", "max", "--metric", "max_rss", big, "true")
        peak = {row["name"]: float(row["max"]) for row in rows}
        self.assertGreater(peak[big], 200 << 20)
        self.assertLess(peak["true"], 50 << 20)
        # These cells make stint itself 12 MB larger.
        rows = self.rows("sweep", "-r", "1", "--stats", "max", "--metric", "max_rss", "--param", "x=1..60", "--env",
                         "A=" + "a" * 100000, "--env", "B=" + "b" * 100000, "true")
        self.assertLess(max(float(row["max"]) for row in rows), peak["true"] + (4 << 20))

    def test_cpu_time_includes_the_commands_children(self):
        self.write("spin.py", "import time\nwhile time.process_time() < 0.3: pass\n")
        rows = self.rows("sweep", "-r", "1", "--stats", "sum", f"'{sys.executable}' spin.py; true")
        self.assertGreater(sum(float(row["sum"]) for row in rows if row["metric"] in ("user", "system")), 0.29)

    def test_streams(self):
        done = self.stint("sweep", "-r", "1", "echo OUT | tr O 0; echo ERR | tr E 3 >&2; ! read line", input="line\n")
        self.assertNotRegex(done.stdout + done.stderr, "0UT|3RR")
        done = self.stint("sweep", "-r", "2", "--show-output", "echo OUT | tr O 0; echo ERR | tr E 3 >&2")
        self.assertEqual((done.stdout.count("0UT"), done.stderr.count("3RR")), (2, 2))

    def test_equal_commands_stay_apart(self):
        rows = self.rows("sweep", "-r", "2", "--metric", "time", "--stats", "count", "true", "true")
        self.assertEqual([(row["name"], row["count"]) for row in rows], [("true", "2"), ("true (2)", "2")])

    def test_zones_of_each_cell(self):
        rows = self.rows("sweep", "-r", "3", "-w", "2", "--metric", "time", "--stats", "count,min", "--param", "ms=1,30",
                         "-n", "program", f"{PHASES} work {{ms}}")
        self.assertEqual([(row["ms"], row["name"], row["count"]) for row in rows],
                         [(ms, name, "3") for ms in ("1", "30") for name in ("program", "all", "all;work")])
        self.assertGreater(float(rows[-1]["min"]), 0.029)

    def test_a_command_is_marked_as_outside_the_total_only_beside_one(self):
        for options in ([], ["--total"]):
            table = self.stint("sweep", "-r", "1", *options, f"{PHASES} work 1").stdout
            self.assertEqual("not in total" in table, bool(options))

    def test_zones_of_two_commands_stay_apart(self):
        rows = self.rows("sweep", "-r", "2", "--filter", "work$", "--stats", "count", "-n", "a", "-n", "b",
                         f"{PHASES} work 1", f"{PHASES} work 2")
        self.assertEqual([(row["command"], row["count"]) for row in rows], [("a", "2"), ("b", "2")])

    def test_a_zone_named_like_the_command_stays_apart(self):
        for options in ([f"{PHASES}"], ["--as", "pairs", "echo all 1ms"]):
            rows = self.rows("sweep", "-r", "2", "--metric", "time", "--stats", "count", "-n", "all", *options)
            self.assertEqual({row["name"]: row["count"] for row in rows}, {"all": "2", "all (command)": "2"})

    def test_the_last_value_of_a_variable_wins(self):
        done = self.stint("sweep", "-r", "1", "--env", "A=1", "--env", "AB=2", "--env", "A=3", "--show-output", "env",
                          env={"A": "0"})
        self.assertEqual(sorted(line for line in done.stdout.splitlines() if line.startswith(("A=", "AB="))), ["A=3", "AB=2"])

    def test_with_standard_input_closed(self):
        self.stint("sweep", "-r", "2", "-p", "cat", "--as", "pairs", "cat; echo a 1ms", preexec_fn=lambda: os.close(0))

    def test_printed_timings_give_speedup(self):
        done = self.stint("sweep", "-r", "2", "--param", "threads=1,2,4096", "--speedup", "threads", "--format", "csv",
                          "--pattern", r"(?<name>\w+) took (?<value>\d+)(?<unit>us)", "--filter", "^solve$",
                          "echo solve took $((1024 + 4096 * 3 / {threads}))us >&2")
        rows = parse_csv(done.stdout)
        self.assertAlmostEqual(float(rows[1]["speedup"]), 13 / 7)
        self.assertAlmostEqual(float(rows[1]["efficiency"]), 13 / 14)
        for row in rows[1:]:
            self.assertAlmostEqual(float(row["serial_fraction"]), 1 / 13)
        self.assertIn("cores", done.stderr)

    def test_much_output_and_a_job_left_behind(self):
        rows = self.rows("sweep", "-r", "1", "--as", "pairs", "--filter", "^step$", "--stats", "count",
                         "sleep 600 & echo $! > log; yes 'step 1ms' | head -n 100000")
        os.kill(int(self.log()[0]), signal.SIGKILL)
        self.assertEqual(rows[0]["count"], "100000")

    def test_output_without_timings_is_a_warning(self):
        self.assertIn("no timings", self.stint("sweep", "-r", "1", "--as", "pairs", "true").stderr)

    def test_failed_cells_are_marked_and_the_others_finish(self):
        done = self.stint("sweep", "-r", "3", "--param", "x=good,exit,crash,hang", "--timeout", "2s", "--format", "csv",
                          "--metric", "time", "--stats", "count", "-n", "it",
                          "case {x} in exit) exit 7;; crash) kill -SEGV $$;; hang) sleep 600 & echo $! > log; wait;; esac",
                          status=2)
        self.assertEqual([(row["x"], row["status"], row["count"]) for row in parse_csv(done.stdout)],
                         [("good", "", "3"), ("exit", "failed", "1"), ("crash", "failed", "1"), ("hang", "timeout", "1")])
        for message in ["x=exit exited with status 7", "x=crash was killed by SIGSEGV", "x=hang timed out"]:
            self.assertIn(message, done.stderr)
        wait_for(lambda: has_ended(self.log()[0]))

    def test_other_ways_to_fail(self):
        for options, message in [(["./missing"], "No such file"), (["-w", "1", "false"], "status 1"),
                                 (["-s", "false", "true"], "--setup of"), (["-p", "false", "true"], "--prepare of"),
                                 (["-c", "false", "true"], "--cleanup of"), (["-i", "kill -KILL $$"], "SIGKILL"),
                                 (["-s", "sleep 600", "--timeout", "0.1", "true"], "timed out")]:
            with self.subTest(options):
                done = self.stint("sweep", "-r", "1", "--format", "csv", *options, status=2)
                self.assertIn(message, done.stderr)

    def test_ignored_failures(self):
        done = self.stint("sweep", "-r", "2", "-i", "--export-json", "out.json", "exit 3")
        self.assertIn("status 3", done.stderr)
        self.assertEqual(json.loads((self.folder / "out.json").read_text())["results"][0]["exit_codes"], [3, 3])

    def test_exports_ignore_the_view_and_take_names_as_they_are(self):
        done = self.stint("sweep", "-r", "2", "--metric", "user", "--export-json", "5%p", "--export-csv", "-", "true")
        self.assertEqual(len(json.loads((self.folder / "5%p").read_text())["results"][0]["times"]), 2)
        self.assertIn("command,mean,stddev", done.stdout)

    def test_an_interrupt_keeps_what_was_measured(self):
        script = "echo >> count; if [ $(wc -l < count) = 4 ]; then trap '' INT TERM; echo $$ > log; exec sleep 600; fi"
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(number), subprocess.Popen(
                    [STINT, "sweep", "-r", "9", "-o", "out.json", "-c", "touch cleaned", script], cwd=self.folder,
                    env=self.environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
                wait_for(lambda: (self.folder / "log").exists() and self.log())
                process.send_signal(number)
                self.assertEqual(process.wait(60), 128 + number)
                self.assertEqual([row["count"] for row in self.rows("report", "out.json", "--metric", "time")], ["3"])
                self.assertTrue(has_ended(self.log()[0]))
                for name in ("count", "log", "cleaned"):
                    (self.folder / name).unlink()

    def test_under_a_parent_that_ignores_sigchld(self):
        done = self.stint("sweep", "-r", "2", "false", status=2,
                          preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
        self.assertIn("'false' exited with status 1", done.stderr)
        self.stint("sweep", "-r", "2", "true", preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))

    def test_on_a_terminal(self):
        child, terminal = pty.fork()
        if child == 0:
            os.execve(STINT, ["stint", "sweep", "-r", "4", "sleep 0.4", "read line < /dev/tty"],
                      self.environment(TERM="xterm"))
        shown = b""
        try:
            while piece := os.read(terminal, 4096):
                shown += piece
        except OSError:
            pass
        os.close(terminal)
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 2)
        self.assertRegex(shown, rb"\r[^\n]*\d%")
        self.assertIn(b"tried to use the terminal", shown)

    def test_files_have_hyperfines_shape(self):
        options = ["-N", "-w", "1", "-r", "3", "-L", "t", "0.01,0.02", "sleep {t}"]
        for name, command in [("ours", [STINT, "sweep"]), ("theirs", ["hyperfine"])]:
            self.execute(*command, *options, *[f"--export-{kind}={name}.{kind}" for kind in ("json", "csv", "markdown")])

        def both(kind, read):
            return [read((self.folder / f"{name}.{kind}").read_text()) for name in ("ours", "theirs")]

        for ours, theirs in zip(*both("json", lambda text: json.loads(text)["results"]), strict=True):
            self.assertLessEqual(set(theirs), set(ours))
            for key in ("command", "parameters", "exit_codes"):
                self.assertEqual(ours[key], theirs[key])
            self.assertEqual(len(ours["times"]), 3)
        for ours, theirs in zip(*both("csv", parse_csv), strict=True):
            self.assertEqual(list(ours), list(theirs))
            self.assertEqual((ours["command"], ours["parameter_t"]), (theirs["command"], theirs["parameter_t"]))
            self.assertTrue(float(ours["parameter_t"]) <= float(ours["min"]) <= float(ours["mean"]) < 60)
        ours, theirs = both("markdown", lambda text: [cell.strip(" `") for cell in text.replace("\\", "").split("|")])
        self.assertEqual(ours[:6], theirs[:6])
        self.assertIn("sleep 0.02", ours)
