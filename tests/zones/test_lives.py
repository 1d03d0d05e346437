"""Finished zones survive however a program, a child or a thread ends."""

import os
import signal
import time

from harness import needs_plain_build
from zones import LIVES, PROGRAMS, REAL_CLOCK, ZoneCase


class Deaths(ZoneCase):
    def expect_survivors(self, messages):
        rows = self.table()
        self.expect(rows["finished"], count=100, sum=505000, min=100, max=10000)
        self.expect(rows["outer;fatal"], open=1)
        self.assertRegex(messages, r'was open: "outer;fatal" at \S*lives.c:\d+')
        self.assertEqual(os.listdir(self.folder), ["profile.json"])

    def test_by_itself(self):
        for how, status in (("segfault", -signal.SIGSEGV), ("abort", -signal.SIGABRT), ("_exit", 3), ("exec", 0)):
            with self.subTest(how):
                self.record(LIVES, "dies", how, status=status)
                self.expect_survivors(self.done.stderr)
                self.assertEqual("failure" in self.load("profile.json")["runs"][0], status != 0)
        self.expect(self.table()["child"], count=1)

    def test_by_signal(self):
        senders = {signal.SIGKILL: lambda stint, program: os.kill(program, signal.SIGKILL),
                   signal.SIGINT: lambda stint, program: os.killpg(stint, signal.SIGINT),
                   signal.SIGTERM: lambda stint, program: os.kill(stint, signal.SIGTERM)}
        for number, send in senders.items():
            with self.subTest(number):
                process, program = self.start("-o", "profile.json", LIVES, "dies", "waiting", start_new_session=True,
                                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
                send(process.pid, program)
                _, messages = process.communicate(timeout=60)
                self.assertEqual(process.returncode, -number)
                self.expect_survivors(messages)

    def test_exit_ends_the_blocks_it_is_called_in(self):
        self.expect(self.record(LIVES, "dies", "exit", status=3)["outer;fatal"], count=1)
        self.assertEqual(self.warnings(), [])

    @needs_plain_build
    def test_results_and_exit_on_a_small_stack(self):
        for arguments in ([], ["in a handler"]):
            for output in ("", "out.json"):
                done = self.execute(LIVES, "exits_on_small_stack", *arguments, env={"STINT_OUTPUT": output}, status=3)
                self.assertIn("level", (self.folder / output).read_text() if output else done.stderr)


class Descriptors(ZoneCase):
    def data(self, how, **env):
        self.done = self.execute(LIVES, "reuses_standard_error", how, env=env)
        return (self.folder / "data").read_text()

    def test_a_file_that_takes_the_place_of_standard_error_is_left_alone(self):
        for env in ({}, {"STINT_LOG": "all"}, {"STINT_OUTPUT": "absent/p.json"}, {"STINT_VIEW": "--nonsense"},
                    {"STINT_VIEW": "-o view.json"}, {"STINT_VIEW": "-o view.json", "STINT_OUTPUT": "out.json"}):
            self.assertEqual(self.data("accident", **env), "data")
            self.assertIn("phase", self.done.stdout)
        self.expect(self.table(files=["view.json", "out.json"])["phase"], count=1)

    def test_a_redirection_that_is_meant_gets_the_table(self):
        for way in "daemon", "append", "freopen":
            self.assertIn("extra end", self.data(way), way)
        self.assertIn("begin phase", self.data("log"))
        self.assertIn("extra end", self.data("accident", STINT_OUTPUT="/dev/stderr"))

    def test_the_arena_does_not_take_the_place_of_a_closed_stream(self):
        self.execute("sh", "-c", '"$0" babbles 2>&-', LIVES, env={"STINT": "live", "STINT_OUTPUT": "profile.json"})
        self.assertEqual(self.counts(self.table()), {"before": 1})


class Children(ZoneCase):
    def test_fork_counts_nothing_twice(self):
        for env in ({}, REAL_CLOCK):
            for arguments in ([], ["exec"]):
                counts = self.counts(self.record(LIVES, "forks", *arguments, env=env))
                self.assertEqual(counts, {"parent": 1, "parent;by hand": 1, "parent;by hand;before": 1, "child": 1})
                self.assertEqual(self.warnings(), [])

    def test_a_child_has_its_own_file(self):
        for arguments in ([], ["exec"]):
            self.execute(LIVES, "forks", *arguments, env={"STINT_OUTPUT": "out.json"})
            [child] = self.folder.glob("out-*.json")
            self.assertEqual(list(self.table(files=[child])), ["child"])
            self.assertNotIn("child", self.table(files=["out.json"]))
            child.unlink()

    def test_grandchildren_that_close_their_descriptors(self):
        script = f"import subprocess; [subprocess.run(['{LIVES}', 'child']) for _ in range(3)]"
        self.expect(self.record("/usr/bin/python3", "-c", script)["child"], count=3)

    def test_fork_while_threads_record(self):
        self.expect(self.record(LIVES, "forks_while_threads_record")["child"], count=20)

    def test_a_child_that_outlives_the_run_reports_for_itself(self):
        os.mkfifo(self.folder / "input")
        holder = os.open(self.folder / "input", os.O_RDWR)
        os.write(holder, b"x")
        process, _ = self.start("sh", "-c", f'"{LIVES}" serves <input & read -r line')
        process.stdin.write("\n")
        process.stdin.flush()
        process.wait(timeout=60)
        os.close(holder)
        self.assertIn("request", process.communicate(timeout=60)[1])


class Threads(ZoneCase):
    def test_exit_while_threads_record(self):
        for env in ({}, REAL_CLOCK):
            self.execute(LIVES, "exits_while_threads_record", env={"STINT_OUTPUT": "profile.json", **env})
            row = self.table()["spin"]
            self.assertGreaterEqual(int(row["count"]), 1000)
            self.assertAlmostEqual(float(row["items"]), int(row["count"]), delta=3)  # a call across the reset

    def test_an_idle_worker_is_not_in_the_zone_that_it_adopted(self):
        printed = self.execute(LIVES, "exits_with_an_idle_worker").stderr
        self.assertIn("job", printed)
        self.assertNotIn("still in", printed)

    def test_10000_short_threads_are_pooled(self):
        self.expect(self.record(LIVES, "short_threads")["brief"], count=20000, sum=1100000)
        self.expect(self.table(stats="first.count,first.mean")["brief"], **{"first.count": 10000, "first.mean": 100})
        self.assertLess(int(self.done.stdout), 1 << 20)

    def test_pthread_exit_and_destructors(self):
        counts = self.counts(self.record(LIVES, "thread_exits"))
        self.assertEqual(sum(counts.values()), 2)
        self.assertEqual(counts["left"], 1)

    @needs_plain_build
    def test_zones_in_an_allocator(self):
        for env in ({}, {"STINT_LOG": "all"}):
            counts = self.counts(self.record(PROGRAMS / "allocator", "threads", env={**REAL_CLOCK, **env}))
            self.assertEqual(counts["work"], 600)
            self.assertGreaterEqual(counts["free"], 900)

    @needs_plain_build
    def test_a_zone_in_a_signal_handler_does_not_allocate(self):
        rows = self.record(PROGRAMS / "allocator", "alternate_stack", env={"STINT_LOG": "all"})
        self.assertEqual(self.counts(rows)["interrupted;handler"], 1)

    @needs_plain_build
    def test_a_signal_as_a_thread_first_records(self):
        counts = self.counts(self.record(PROGRAMS / "allocator", "interrupted_start"))
        self.assertEqual((counts["handler"], counts["work"]), (1, 1))

    def test_constructors_and_destructors(self):
        self.execute(LIVES, "nothing", env={"STINT_OUTPUT": "profile.json", "EARLY_AND_LATE": "1", **REAL_CLOCK})
        self.assertEqual(self.counts(self.table()), {"constructor": 1, "atexit": 1, "destructor": 1})


class Copies(ZoneCase):
    def test_all_copies_share_one_recorder_and_names_outlive_dlclose(self):
        for plugin in ("plugin_stint.so", "plugin_static.so"):
            done = self.execute(PROGRAMS / "copies", "plugins", PROGRAMS / plugin,
                                env={"STINT_VIEW": "--format csv --stats count --metric time"})
            self.assertEqual(done.stderr, "name,metric,unit,count\nhost,time,s,3\nhost;plugin,time,s,3\n")


class Intervals(ZoneCase):
    def test_every_leaves_no_gap(self):
        process, _ = self.start("--every", "20ms", "-o", "server.json", LIVES, "serves")
        for _ in range(5):
            seen = len(list(self.folder.glob("server-*")))
            process.stdin.write("x")
            process.stdin.flush()
            while len(list(self.folder.glob("server-*"))) < seen + 2:
                time.sleep(0.005)
        _, messages = process.communicate(timeout=60)
        self.assertRegex(messages, r"request +500 ")
        files = sorted(self.folder.iterdir())
        rows = self.table(files=files)
        self.expect(rows["request"], count=500, sum=1525250)
        self.expect(rows["request@ops"], sum=500)
        self.expect(rows["request;hot"], count=500)
        busy = [row for row in self.rows("report", *files, "--by", "run", "--metric", "time", "--unit", "ns")
                if row["name"] == "request"]
        self.assertGreater(len(busy), 1)
        self.assertGreater(max(float(row["min"]) for row in busy), 1900)
