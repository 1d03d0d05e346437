"""What needs no MPI library: a program without one, and the tables of ranks."""

import time

from harness import BUILD, Case, needs_plain_build, not_emulated

ZONES = BUILD / "tests" / "model" / "scenes", "script", "solve:5"


@needs_plain_build
@not_emulated("it builds for the host")
class WithoutMpi(Case):
    def test_a_program_finds_none_of_the_tap_s_functions(self):
        self.write("app.c", """#include <dlfcn.h>
            int MPI_Barrier(int) __attribute__((weak));
            int main(void) { return MPI_Barrier ? 1 : dlsym(RTLD_DEFAULT, "MPI_Init") ? 2 : 0; }""")
        self.execute("gcc", "-D_GNU_SOURCE", "-Wl,-z,now", "app.c", "-o", "app")
        self.assertIn("--mpi saw nothing in ./app: no process", self.stint("run", "--mpi", "./app").stderr)

    def test_an_unknown_library_has_times_and_no_bytes(self):
        self.write("stub.c", "int MPI_Send(char *buffer, int count) { return buffer[count]; }")
        self.write("app.c", 'int MPI_Send(char *, int);\nint main(void) { return MPI_Send("abc", 2) + 1; }')
        self.execute("gcc", "-shared", "-fPIC", "stub.c", "-o", "stub.so")
        self.execute("gcc", "-g", "app.c", "./stub.so", "-o", "app")
        done = self.stint("run", "--mpi", "-o", "p.json", "./app", status=ord("d"))
        self.assertIn("so its calls have no bytes", done.stderr)
        self.assertEqual([(row["name"], row["metric"]) for row in self.rows("report", "p.json")], [("MPI_Send (main+0)", "time")])


class Tables(Case):
    def printed(self, rank, *options, status=0):
        return self.stint("run", *options, "--", *ZONES, env={"PMI_RANK": rank}, status=status).stderr

    def test_a_rank_that_saves_prints_no_table(self):
        self.assertRegex(self.printed("0", "-o", "p.json"), r"^stint: note: each rank saves its own results.*\n$")
        self.assertEqual(self.printed("1", "-o", "p.json"), "")
        self.assertEqual(self.printed("2", "-o", "i.json", "--every", "1h"), "")
        self.assertEqual(self.execute(*ZONES, env={"PMI_RANK": "2", "STINT_VIEW": "-o p.json"}).stderr, "")
        self.assertEqual([row["count"] for row in self.rows("report", "p-0.json", "p-1.json", "p-2.json")], ["3"])

    def test_a_rank_is_saved_when_its_whole_group_is_killed(self):
        script = " ".join(map(str, ZONES)) + "; sleep 0.3; kill -KILL 0"
        self.execute("setsid", "--wait", BUILD / "bin/stint", "run", "-o", "p.json", "sh", "-c", script, env={"PMI_RANK": "3"}, status=None)
        deadline = time.monotonic() + 30
        while not (self.folder / "p-3.json").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertEqual([(row["name"], row["count"]) for row in self.rows("report", "p-3.json")], [("solve", "1")])

    def test_the_results_are_never_lost(self):
        self.assertIn("solve", self.printed("1"))
        printed = self.printed("1", "-o", "missing/p.json", status=125)
        self.assertRegex(printed, r"(?s)missing/p-1.json.*solve")
