"""A program works as it does without stint, and its results reach the user."""

import os
import shutil
import subprocess
import time
from datetime import datetime

from harness import BUILD, CLANG, CLANGXX, ROOT, STINT, needs_other_users, needs_own_memory, needs_plain_build, not_emulated
from zones import PROGRAMS, REAL_CLOCK, ZoneCase

HOST = PROGRAMS / "host"


@needs_own_memory
class Memory(ZoneCase):
    def expect_all_zones(self, *command, stint=STINT, before=()):
        for way in ([], [stint, "run"], [stint, "run", "--functions"]):
            done = self.execute(*before, *way, *(["-o", "profile.json"] if way else []), *command,
                                env={"STINT_OUTPUT": "" if way else "profile.json", "LD_LIBRARY_PATH": "lib", **REAL_CLOCK})
            self.assertNotIn("full", done.stderr)
            self.assertEqual(sum(self.counts(self.table()).values()), 4001, way)

    def test_a_limit_on_address_space_that_the_program_sets(self):
        self.expect_all_zones(HOST, "limits_address_space")

    def test_large_mappings_leave_the_arena_room(self):
        self.expect_all_zones(HOST, "maps_much")

    @needs_other_users
    def test_mlockall_as_an_ordinary_user(self):
        self.folder.chmod(0o777)
        shutil.copytree(BUILD / "lib", self.folder / "lib", ignore=shutil.ignore_patterns("*.a"))
        (self.folder / "bin").mkdir()
        stint, host = (shutil.copy(program, self.folder / "bin") for program in (STINT, HOST))
        user = ["sh", "-c", 'ulimit -l 8192; exec "$@"', "sh", "setpriv", "--reuid", 65534, "--regid", 65534, "--clear-groups"]
        self.expect_all_zones(host, "locks_memory", stint=stint, before=user)
        self.execute(*user, host, "exits_with_locked_memory", env={"STINT_OUTPUT": "locked.json", "LD_LIBRARY_PATH": "lib"})
        self.assertEqual(sum(self.counts(self.table(files=["locked.json"])).values()), 4000)
        self.write("team.c", "#include <sys/mman.h>\nint main(void) {\n#pragma omp parallel num_threads(3)\n"
                             "{\n#pragma omp barrier\n}\nreturn mlockall(MCL_CURRENT); }\n")
        self.execute("gcc", "-fopenmp", "team.c", "-o", "team")
        self.assertIn("omp parallel", self.execute(*user, stint, "run", "--openmp", "./team", env={"OMP_STACKSIZE": "256K"}).stderr)


class Results(ZoneCase):
    def rescued(self, folder=None):
        (file,) = (folder or self.folder).glob("stint-*.json")
        counts = self.counts(self.table(files=[file]))
        file.unlink()
        return counts

    def test_a_standard_error_that_is_gone(self):
        for target in ("daemon.log", "/dev/null"):
            self.execute(HOST, "redirects", target)
            self.assertEqual(self.rescued(), {"serve": 1})
        self.assertEqual((self.folder / "daemon.log").read_text(), "")
        for redirection in ("2>&-", "2>/dev/full"):
            self.execute("sh", "-c", f'"$0" empty_phases {redirection}', HOST)
            self.assertEqual(self.rescued(), {"nothing": 100})

    def test_no_file_where_the_user_chose(self):
        self.execute("sh", "-c", '"$0" empty_phases 2>/dev/null', HOST)
        for env in ({"STINT_OUTPUT": "none"}, {"STINT_OUTPUT": "p.csv"}, {"STINT_VIEW": "-o p.csv"}):
            self.execute(HOST, "redirects", "/dev/null", env=env)
        self.assertEqual(os.listdir(self.folder), ["p.csv"])

    def test_a_folder_that_cannot_be_written(self):
        self.execute("sh", "-c", 'cd /proc; "$0" redirects /dev/null', HOST,
                     env={"TMPDIR": str(self.folder), "STINT_OUTPUT": "p.json"})
        self.assertEqual(self.rescued(), {"serve": 1})

    def test_a_standard_error_of_wide_characters(self):
        self.assertRegex(self.execute(HOST, "prints_wide_characters").stderr, r"^hello\nname.*\nserve +1 ")
        self.assertRegex(self.execute(HOST, "prints_wide_characters", env={"STINT_OUTPUT": "no/p.json"}).stderr,
                         r"\nserve +1 (?s:.*)cannot write.*the table above")

    @needs_plain_build
    @not_emulated("qemu answers for /proc/self")
    def test_after_the_main_thread_has_ended(self):
        with subprocess.Popen([HOST, "ends_main_thread", "wait"], cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              env=self.environment(STINT="live", STINT_OUTPUT="profile.json")) as program:
            rows = self.rows("top", "--once", "--interval", "20ms", int(program.stdout.readline()))
            self.assertEqual(rows[0]["name"], "serve")
        self.assertGreater(float(self.table()["serve@max_rss"]["max"]), 0)
        self.write("late.c", '#include <pthread.h>\n#include <unistd.h>\n'
                             '#define UNTIMED __attribute__((no_instrument_function))\nvoid late(void) {}\n'
                             'UNTIMED void *run(void *p) { while (!access("/proc/self/exe", F_OK)) usleep(1000); late(); return p; }\n'
                             'UNTIMED int main(void) { pthread_t t; pthread_create(&t, 0, run, 0); pthread_exit(0); }\n')
        self.execute("gcc", "-finstrument-functions", "-pthread", "late.c", "-o", "late")
        self.assertEqual(self.counts(self.record("./late", options=["--functions"])), {"late": 1})

    @needs_plain_build
    @needs_other_users
    def test_a_daemon_in_a_jail(self):
        jail = self.folder / "jail"
        jail.mkdir()
        self.execute(HOST, "becomes_jailed_daemon")
        self.assertEqual(self.rescued(jail), {"serve": 1})
        self.execute(HOST, "becomes_jailed_daemon", env={"STINT_OUTPUT": "p.json"})
        self.assertEqual(self.counts(self.table(files=list(jail.glob("p-*.json")))), {"serve": 1})
        for command in [HOST, "becomes_jailed_daemon"], ["sh", "-c", "exec 3<&0; (read line <&3) 2>&- &"]:
            with subprocess.Popen([STINT, "run", *command], cwd=self.folder, env=self.environment(), text=True,
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
                run.wait()
                self.assertIn("left a process running", run.communicate()[1])
        self.assertEqual(self.rescued(jail), {"serve": 1})

    def test_run_without_standard_error(self):
        script = '"$0" run {} sh -c \'test ! -e /proc/$$/fd/2 && "$0" empty_phases\' "$1" 2>&-'
        self.execute("sh", "-c", script.format("-o profile.json --trace trace.json"), STINT, HOST)
        self.assertCountEqual(os.listdir(self.folder), ["profile.json", "trace.json"])
        self.assertEqual(self.counts(self.table(files=["trace.json"])), {"nothing": 100})
        self.execute("sh", "-c", script.format(""), STINT, HOST)
        self.assertEqual(self.rescued(), {"nothing": 100})

    @needs_plain_build
    def test_a_program_under_a_tap_forks_and_reads_its_own_zones(self):
        self.stint("run", "--functions", HOST, "reads_in_a_child")


class Floats(ZoneCase):
    def test_no_exception_is_raised(self):
        for clock in ({}, REAL_CLOCK):
            self.assertIn("left open", self.execute(PROGRAMS / "floats", "traps", env={"STINT_LOG": "1", **clock}).stderr)
            rows = self.record(PROGRAMS / "floats", "traps", env=clock)
            self.expect(rows["phase@odd"], count=6, min=0, max=1e140)
            self.expect(rows["phase@tiny"], count=10, min=1e-200, sum=1e-199)
            self.expect(rows["phase@late"], count=3, min=5e-324, sum=2)

    def test_the_program_keeps_its_flags(self):
        self.execute(PROGRAMS / "floats", "keeps_flags")

    def test_rounding_changes_no_result(self):
        view = {"STINT_VIEW": "--format csv --metric time,odd,zero,tenth,tiny,late --stats count,sum,mean,min,max,median"}
        nearest, down, up = (self.execute(PROGRAMS / "floats", "rounds", way, env=view).stderr for way in ("", "down", "up"))
        self.assertIn("phase,tenth,,10,1,0.1,0.1,0.1,", nearest)
        self.assertEqual(down, nearest)
        self.assertEqual(up, nearest)


class Threads(ZoneCase):
    def test_names_that_look_like_labels(self):
        rows = self.record(HOST, "takes_labels_as_names")
        times = {row["thread"]: row["sum"] for row in self.rows("report", "profile.json", "--by", "thread", "--unit", "ns")}
        self.assertEqual(times, {"main#1": "1", "pool": "2", "pool#4": "3", "pool#4#4": "4", "pool#4#4#5": "5", "main": "6"})
        self.expect(rows["work"], count=6)

    def test_the_kernels_names(self):
        self.execute(HOST, "names_threads", env={"STINT_OUTPUT": "own.json"})
        self.record(HOST, "names_threads")
        for file in ("own.json", "profile.json"):
            names = sorted(row["thread"] for row in self.rows("report", file, "--by", "thread"))
            self.assertRegex(" ".join(names), r"^\d \d io main pool pool#\d still running$")
            self.expect(self.table(files=[file])["work"], sum=1400, wall=200)
            self.expect(self.table("--across", "thread", files=[file], stats="count,max")["work"], count=7, max=200)

    def test_a_phase_across_its_workers(self):
        self.record(HOST, "hands_out_a_phase", env=REAL_CLOCK)
        rows = self.table("--across", "thread", stats="count,min")
        self.assertEqual(rows["batch@cpu"]["count"], "1")
        self.expect(rows["batch@ops"], count=2, min=5)

    def test_a_counter_has_the_same_workers_at_every_depth(self):
        self.record(HOST, "hands_out_an_inner_zone")
        rows = self.table("--across", "thread", stats="count,min")
        for name in "outer", "outer;inner", "outer;inner;job":
            self.expect(rows[name + "@ops"], count=2, min=0)

    def test_the_timeline_has_the_kernels_ids_and_the_time_of_day(self):
        before = time.time()
        self.record(HOST, "prints_thread_ids", options=["--trace", "trace.json"], env=REAL_CLOCK)
        trace = self.load("trace.json")
        ids = [event["tid"] for event in trace["traceEvents"] if event["name"] == "work"]
        self.assertCountEqual(ids, map(int, self.done.stdout.split()))
        self.assertEqual([event["tid"] >= 1 << 22 for event in trace["traceEvents"] if event["name"] == "done"], [True])
        start = trace["otherData"]["start_unix_us"] / 1e6
        self.assertTrue(before - 1 < start < time.time() + 1)
        written = datetime.strptime(trace["otherData"]["start_time"], "%Y-%m-%dT%H:%M:%S.%f%z")
        self.assertAlmostEqual(written.timestamp(), start, places=5)


class Names(ZoneCase):
    def test_ids_get_a_warning_while_the_program_runs(self):
        self.assertRegex(self.execute(HOST, "uses_ids_as_names").stderr,
                         r'^stint: warning: there are 10000 names.*"request 99\d\d", have not repeated.*\n$')
        self.assertEqual(self.execute(HOST, "uses_ids_as_names", "twice").stderr, "")
        self.assertEqual(self.execute(HOST, "uses_ids_as_names", env={"STINT_OUTPUT": "none"}).stderr, "")

    @needs_own_memory
    def test_a_phase_and_a_read_do_not_look_at_other_names(self):
        self.assertEqual(self.execute(HOST, "ignores_other_names", env={"STINT_OUTPUT": "none"}).stdout, "13 2 11\n")

    def test_counters_count_after_long_rests(self):
        for env in (REAL_CLOCK, {}):
            rows = self.record(HOST, "counts_after_long_rests", env=env)
            expected = {"worker@rows": 111, "worker@bytes": 111, "(marks);first@bytes": 1, "(marks);second@bytes": 2110,
                        "(marks);second@rows": 110, "outer@bytes": 2110, "outer@rows": 110, "outer@cells": 2000,
                        "outer;inner@bytes": 2110, "outer;inner@rows": 110}
            self.assertEqual({name: float(rows[name]["sum"]) for name in expected}, expected)
            self.assertNotIn("outer;nothing@bytes", rows)

    @not_emulated("qemu has a thread of its own")
    def test_an_empty_phase_has_no_more_cpu_time_than_time(self):
        rows = self.record(HOST, "empty_phases", env=REAL_CLOCK)
        self.assertLess(float(rows["nothing@cpu"]["sum"]), 1.1 * float(rows["nothing"]["sum"]))

    def test_a_child_reads_its_own_zones(self):
        self.execute(HOST, "reads_in_a_child")
        self.record(HOST, "reads_in_a_child")


@needs_plain_build
@not_emulated("it compiles programs for this machine")
class Compiled(ZoneCase):
    def test_functions_of_one_name(self):
        reads = {"run": 2, "step;run": 1, "Parser::run": 1, "step;io::Writer::run": 1, "add": 2, "add (int)": 1,
                 "Box::fill": 3, "fill": 3, "operator()": 8, "main::lambda (line 80)": 2, "Writer::run": 1,
                 "step;Writer::run": 1, "riter::run": 0, "other::Writer::run": 0}
        for compiler in ("g++", CLANGXX):
            self.execute(compiler, "-std=c++17", f"-I{ROOT}/include", ROOT / "tests/zones/functions.cpp",
                         BUILD / "lib/libstint.a", "-o", "program")
            counts = self.counts(self.record("./program", *reads))
            self.assertEqual(dict(zip(reads, map(int, self.done.stdout.split()))), reads)
            self.assertEqual([name.split()[0] for name in counts if "(" in name and counts[name] == 1],
                             ["Parser::get", "Parser::operator()", *["Box::fill"] * 3, *["scale"] * 2, *["apply"] * 2, "add", "add"])
            self.assertEqual([name for name in counts if "(" not in name],
                             ["Parser::Parser", "Parser::run", "Parser::get", "Parser::operator<", "Parser::operator bool",
                              "Parser::visit::lambda", "Parser::~Parser", "step", "step;io::Writer::run", "alone", "find"])
            self.assertLessEqual({"Parser::get (const)", "Box::fill (int, T = char)", "add (double, char)",
                                  "main::lambda (line 79)", "main::lambda (line 80 #2)"}, set(counts))

    def test_conversions_and_quoted_arguments(self):
        self.write("odd.cpp", """#include <stint/stint.h>
            template <typename> struct Box {};
            struct A { operator Box<int>() { STINT_FUNCTION(); return {}; } operator Box<char>() { STINT_FUNCTION(); return {}; } };
            template <char C> struct Tag {};
            template <char C> void cut(Tag<C>) { STINT_FUNCTION(); }
            int main() { Box<int> i = A(); Box<char> c = A(); cut<';'>({}); cut<'('>({}); cut<'\\''>({}); }""")
        for compiler in ("g++", CLANGXX):
            self.execute(compiler, "-std=c++17", f"-I{ROOT}/include", "odd.cpp", BUILD / "lib/libstint.a", "-o", "program")
            counts = self.counts(self.record("./program"))
            self.assertEqual(list(counts.values()), [1] * 5)
            self.assertRegex(list(counts)[2], r"^cut \(Tag<.*>, (char )?C = '\\;'\)$")
            self.assertRegex(list(counts)[3], r"^cut \(Tag<.*>, (char )?C = '\('\)$")

    def test_timed_functions_cannot_be_suspended(self):
        self.write("pause.c", "#include <stint/stint.h>\nvoid yield(void) { stint_resume(stint_suspend()); }\n"
                              'int main(void) { STINT_ZONE("task"); yield(); }\n')
        self.execute("gcc", "-finstrument-functions", f"-I{ROOT}/include", "pause.c", BUILD / "lib/libstint.a", "-lm", "-o", "program")
        self.expect(self.record("./program", options=["--functions"])["main;task;yield"], open=1)
        self.assertIn("stint_suspend cannot take", self.done.stderr)
        self.assertNotIn("missing end", self.done.stderr)

    def test_memory_sanitizer(self):
        compiler = [CLANG, "-fsanitize=memory", "-D_GNU_SOURCE", f"-I{ROOT}/include"]
        runs = {"every_call": [[]], "host": [["names_threads"], ["counts_after_long_rests"], ["redirects", "log"]],
                "figures": [[name] for name in ("frames", "workers", "phases", "values", "results", "reset")],
                "faults": [["keeps_errno"], ["extra_end"], ["odd_names"]], "lives": [["forks"]], "fibers": [["move"]]}
        self.execute(*compiler, "-c", BUILD / "two-files/stint.c", *(ROOT / f"tests/zones/{name}.c" for name in runs))
        for library in (["stint.o", "-lm"], [BUILD / "lib/libstint.so", f"-Wl,-rpath,{BUILD}/lib"]):
            for name, scenarios in runs.items():
                self.execute(*compiler, f"{name}.o", *library, "-o", name)
                for arguments in scenarios:
                    with self.subTest(name, arguments=arguments, library=library[0]):
                        self.execute(f"./{name}", *arguments, env={"STINT_LOG": "1" if arguments == ["reset"] else "all"})
                        self.stint("run", f"./{name}", *arguments)
            self.execute("./host", "maps_much", env={"STINT_OUTPUT": "profile.json", **REAL_CLOCK})
            self.assertEqual(sum(self.counts(self.table()).values()), 4001)
