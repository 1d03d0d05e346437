"""`stint run` and the library's variables, as seen from outside."""

import os
import shutil
import subprocess

from harness import BUILD, STINT, needs_other_users, needs_own_memory, needs_plain_build, parse_csv
from zones import FIGURES, LIVES, PROGRAMS, REAL_CLOCK, ZoneCase


class Run(ZoneCase):
    def test_the_program_keeps_its_streams_descriptors_and_status(self):
        script = "cat; ls /proc/$$/fd; echo oops >&2; exit 7"
        plain = self.execute("sh", "-c", script, input="in\n", status=7)
        done = self.stint("run", "--", "sh", "-c", script, input="in\n", status=7)
        self.assertEqual(done.stdout, plain.stdout)
        self.assertRegex(done.stderr, "(?s)^oops\n.*sh recorded no zones")

    def test_the_run_has_its_elapsed_and_cpu_time_unless_the_clock_is_replaced(self):
        self.record("sh", "-c", 'sleep 0.05; exec "$0" child', LIVES, env=REAL_CLOCK)
        (run,) = self.load("profile.json")["runs"]
        self.assertGreaterEqual(run["elapsed_ns"], 50e6)
        self.assertGreater(run["busy_ns"], 0)
        self.record(LIVES, "child")
        self.assertNotIn("elapsed_ns", self.load("profile.json")["runs"][0])

    def test_own_failures(self):
        self.assertIn("absent", self.stint("run", "./absent", status=127).stderr)
        self.assertIn("Permission denied", self.stint("run", self.write("text", "text"), status=126).stderr)
        self.assertIn("name a program", self.stint("run", status=125).stderr)
        done = self.stint("run", "--stats", "nonsense", "echo", "ran", status=125)
        self.assertIn("nonsense", done.stderr)
        self.assertEqual(done.stdout, "")

    def test_arguments_are_saved_only_on_request(self):
        self.record(FIGURES, "frames", "secret", env={"TOKEN": "secret"})
        self.assertNotIn("secret", (self.folder / "profile.json").read_text())
        self.record(FIGURES, "frames", "secret", options=["--save-args"])
        self.assertEqual(self.load("profile.json")["runs"][0]["arguments"], "frames secret")

    @needs_plain_build
    def test_a_file_that_cannot_be_written_leaves_the_table(self):
        for done in (self.stint("run", "-o", "absent/p.json", FIGURES, "frames", status=125),
                     self.execute(FIGURES, "frames", env={"STINT_OUTPUT": "absent/p.json"}),
                     self.execute(FIGURES, "frames", env={"STINT_OUTPUT": "/dev/full"}),
                     self.execute("sh", "-c", 'ulimit -f 0; STINT_OUTPUT=p.json "$0" frames', FIGURES)):
            self.assertIn("cannot write", done.stderr)
            self.assertIn("pressure", done.stderr)
        self.assertEqual(os.listdir(self.folder), [])

    @needs_plain_build
    def test_a_limit_on_file_size_kills_nothing(self):
        for blocks in (0, 4096):
            for prefix in (f'"{STINT}" run', "STINT=live"):
                self.assertIn("pressure", self.execute("sh", "-c", f'ulimit -f {blocks}; {prefix} "$0" frames', FIGURES).stderr)

    @needs_own_memory
    def test_a_limit_on_address_space(self):
        self.assertIn("pressure", self.execute("sh", "-c", 'ulimit -v 100000; "$0" run "$1" frames', STINT, FIGURES).stderr)

    def test_a_closed_pipe_does_not_change_the_exit_status(self):
        reader, writer = os.pipe()
        os.close(reader)
        for command in ([FIGURES, "phases"], [STINT, "run", LIVES, "dies", "exit"]):
            done = subprocess.run(command, stderr=writer, env=self.environment(STINT_LOG="1"), check=False)
            self.assertEqual(done.returncode, 3 if "exit" in command else 0)
        os.close(writer)


class Variables(ZoneCase):
    def test_output_formats_and_escapes(self):
        for name, mark in (("%e-%%.csv", "step;waves,time"), ("a.tsv", "step;waves\ttime"), ("a.md", "| name"),
                           ("a.txt", "├─ waves"), ("a.json", '"series"')):
            self.assertEqual(self.execute(FIGURES, "frames", env={"STINT_OUTPUT": name}).stderr, "")
            self.assertIn(mark, (self.folder / name.replace("%e-%%", "figures-%")).read_text())

    def test_the_output_is_relative_to_where_the_program_started(self):
        (self.folder / "100%" / "inner").mkdir(parents=True)
        self.execute("sh", "-c", 'cd 100% && exec "$0" moves inner', FIGURES, env={"STINT_OUTPUT": "out.csv"})
        self.assertIn("moved", (self.folder / "100%" / "out.csv").read_text())

    def test_view(self):
        done = self.execute(FIGURES, "frames", env={"STINT_VIEW": "--flat --format csv --filter '^wav' --metric time"})
        self.assertEqual([row["name"] for row in parse_csv(done.stderr)], ["waves"])

    def test_silence(self):
        for env in ({"STINT": "off", "STINT_OUTPUT": "p.json", "STINT_LOG": "1"}, {"STINT_OUTPUT": "none"}):
            for scenario in (["phases"], ["pool"], ["hot", "uniform"], ["reset"]):
                self.assertEqual(self.execute(FIGURES, *scenario, env=env).stderr, "")
        self.assertEqual(self.execute(LIVES, "nothing").stderr, "")
        self.assertEqual(os.listdir(self.folder), [])

    def test_a_stale_arena_is_not_joined(self):
        victim = self.write("victim", "keep")
        self.assertIn("pressure", self.execute(FIGURES, "frames", env={"STINT_RUN_ARENA": f"1:{victim}"}).stderr)
        self.assertEqual(victim.read_text(), "keep")

    @needs_plain_build
    @needs_other_users
    def test_a_setuid_program_ignores_the_variables(self):
        if os.statvfs(self.folder).f_flag & os.ST_NOSUID:
            self.skipTest("the temporary folder is mounted nosuid")
        program = shutil.copy(PROGRAMS / "copies", self.folder)
        plugin = shutil.copy(PROGRAMS / "plugin_static.so", self.folder)
        self.folder.chmod(0o777)
        os.chown(program, 65534, 65534)
        os.chmod(program, 0o4755)
        done = self.execute(program, "plugins", plugin, env={"STINT_OUTPUT": "stolen.json", "STINT": "off"})
        self.assertIn("host", done.stderr)
        self.assertFalse((self.folder / "stolen.json").exists())


class Timeline(ZoneCase):
    def events(self, *command, **options):
        self.record(*command, options=["--trace", "trace.json"], **options)
        return self.load("trace.json")["traceEvents"]

    def test_scan_of_a_trace_agrees_with_the_profile(self):
        for scenario, env in (("frames", {}), ("sleeps", REAL_CLOCK), ("next_in_block", REAL_CLOCK)):
            self.events(FIGURES, scenario, env=env)
            profile, trace = self.table("--metric", "time"), self.table("--metric", "time", files=["trace.json"])
            self.assertEqual(self.counts(trace), self.counts(profile))
            for name, row in profile.items():
                self.assertAlmostEqual(float(trace[name]["sum"]), float(row["sum"]), delta=int(row["count"]))

    def test_tracks_counters_marks_and_spans(self):
        names = {event["args"]["name"] for event in self.events(FIGURES, "workers") if event["ph"] == "M"}
        self.assertLessEqual({"figures", "boss", "worker", "worker#3"}, names)
        events = self.events(FIGURES, "phases")
        self.assertEqual([(event["name"], event["ts"]) for event in events if event["ph"] == "i"],
                         [("loaded", 3000.001), ("done", 3500.001)])
        self.assertEqual([event["args"]["value"] for event in events if event["name"] == "ops"][-1], 9)
        self.assertEqual([event["ph"] for event in self.events(FIGURES, "spans") if event["name"] == "request"],
                         list("bebe"))

    def test_a_crash_leaves_the_timeline(self):
        events = self.events(LIVES, "dies", "abort", status=-6)
        self.assertEqual(sum(event["name"] == "finished" for event in events), 100)
        self.assertEqual([event["name"] for event in events if event["ph"] == "B"], ["outer", "fatal"])
        self.assertCountEqual(os.listdir(self.folder), ["profile.json", "trace.json"])

    def test_a_reset_also_clears_the_timeline(self):
        slices = [event["name"] for event in self.events(FIGURES, "reset") if event["ph"] == "X"]
        self.assertEqual(slices, ["kept", "kept", "kept", "open"])

    def test_later_processes_get_smaller_rings(self):
        events = self.events("sh", "-c", 'for i in $(seq 30); do "$0" frames; done', FIGURES, env={"STINT_ARENA_MB": "32"})
        self.assertEqual(sum(event["ph"] == "X" for event in events), 900)

    def test_dropped_events_are_counted(self):
        script = 'kill -STOP $PPID; "$0" tight; kill -CONT $PPID'
        kept = sum(event["ph"] == "X" for event in self.events("sh", "-c", script, FIGURES, env=REAL_CLOCK))
        dropped = self.load("trace.json")["otherData"]["dropped_events"]
        self.assertGreater(dropped, 0)
        self.assertEqual(kept + dropped, 900000)
        self.assertIn(f"the timeline dropped {dropped} events", self.done.stderr)
        self.expect(self.table()["outer"], count=300000)


class Examples(ZoneCase):
    def example(self, name):
        return BUILD / "examples" / name / name

    def test_demo(self):
        for number in range(20):
            self.write(f"files/{number % 3}/{number}", "text " * 30000 * (number % 2 * 2))
        rows = self.record(self.example("demo"), "files", "3")
        self.assertIn("20 files (0 unreadable), 3000000 bytes", self.done.stdout)
        self.expect(rows["pack;file"], count=20)
        self.expect(rows["pack;file;compress"], count=20, items=3e6)

    def test_blocks(self):
        rows = self.record(self.example("blocks"))
        self.expect(rows["Prove@field_mul"], sum=3 * 2 * 20000 * 121)
        self.expect(rows["Prove;Round 2;Evaluate;inverses"], count=2)
        self.assertGreater(float(rows["Prove@cpu"]["sum"]), 0)

    def test_interpreter(self):
        rows = parse_csv(self.execute(self.example("interpreter"), "--format csv --unit ns").stdout)
        [add] = [row for row in rows if row["name"] == "add"]
        self.expect(add, **{"first.count": 3, "later.count": 1497, "items": 1500 * 4096})

    def test_simulation(self):
        self.expect(self.record(self.example("simulation"))["step;pressure"], count=400)
        self.assertIn("frames per second", self.done.stdout)
