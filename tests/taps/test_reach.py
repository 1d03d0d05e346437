"""A program that a counting tap does not reach is named, and its counts get no verdict."""

import json

from harness import BUILD, Case, needs_plain_build, not_emulated, parse_csv

STARTER = BUILD / "tests" / "taps" / "starter"
WAYS = "execv execvp execve execvpe execl execlp execle fexecve vfork posix_spawn posix_spawnp system popen".split()


@needs_plain_build
@not_emulated("it builds for the host, and runs the host's programs")
class Reach(Case):
    def record(self, *command, tap="--heap", status=0):
        """Returns what was printed, and the program that the saved run lacks."""
        done = self.stint("run", tap, "-o", "p.json", "--", *command, status=status)
        unreached = json.loads((self.folder / "p.json").read_text())["runs"][0].get("unreached")
        if not unreached:
            self.assertNotIn("did not reach", done.stderr)
        return done, unreached

    def script(self, name, text):
        self.write(name, text)
        (self.folder / name).chmod(0o755)

    def build_static(self):
        self.write("lone.c", "#include <unistd.h>\nint main(int n, char **v) { return n > 2 && execv(v[2], v + 2); }\n")
        self.execute("gcc", "-static", "lone.c", "-o", "lone")

    def test_every_way_to_start_a_program(self):
        for way in WAYS:
            with self.subTest(way):
                done, unreached = self.record(STARTER, way, "none", "/bin/echo")
                self.assertRegex(unreached, "^/bin/echo$|/fd/")
                self.assertIn("without stint's variables", done.stderr)
                done, unreached = self.record(STARTER, way, "own", "/bin/echo")
                self.assertEqual((done.stdout, unreached), ("\n" if way in ("system", "popen") else "word\n", None))

    def test_every_tap_that_counts(self):
        for tap in "--calls=^getenv$", "--functions", "--openmp", "--mpi":
            self.assertEqual(self.record("env", "-i", "/bin/true", tap=tap)[1], "/bin/true", tap)
        self.assertIsNone(self.record("env", "-i", "/bin/true", tap="--sample")[1])

    def test_the_causes(self):
        self.build_static()
        self.script("script", "#!./lone\n")
        for line, program, cause in [("timeout 50 ./lone", "./lone", "statically linked"),
                                     ("./script", "./script", "statically linked"),
                                     ("LD_PRELOAD=libm.so.6 /bin/true", "/bin/true", "with --env"),
                                     ("LD_PRELOAD=libjemalloc.so.2:$LD_PRELOAD /bin/true", "/bin/true", "comes before"),
                                     ("LD_PRELOAD=libc.so.6:$LD_PRELOAD /bin/true", "/bin/true", "comes before"),
                                     ("STINT=off /bin/true", "/bin/true", "STINT=off")]:
            done, unreached = self.record("sh", "-c", line)
            self.assertEqual(unreached, program)
            self.assertRegex(done.stderr, f"--heap did not reach {program}, .*{cause}")
        self.assertEqual(self.record("./lone", "then", "/bin/true")[1], "./lone")

    def test_no_false_warning(self):
        self.script("script", "#!/bin/sh\nLD_PRELOAD=$LD_PRELOAD:libm.so.6 ls | cat\n")
        self.script("broken", "#!/no/such/shell\n")
        self.write("Makefile", "all:\n\techo 'int x;' | gcc -xc -c - -o x.o\n")
        for command in ["./script"], ["env", "./script"], ["make"], ["env", "ld.so", "/bin/true"], \
                [STARTER, "kill", "own", "/bin/true"]:
            self.assertIsNone(self.record(*command)[1], command)
        for way in "execv", "execvp", "vfork", "posix_spawn":
            for program in "./missing", "./broken":
                self.assertIsNone(self.record(STARTER, way, "none", program, status=1)[1], way)

    def test_the_children_get_the_environment_that_they_are_given(self):
        self.assertEqual(self.record("env", "-i", "A=1", "/usr/bin/env")[0].stdout, "A=1\n")

    def test_compare_gives_no_verdict(self):
        for options in ["--metric", "allocations"], ["--metric", "allocations", "--fail-above", "1%"]:
            self.stint("compare", "--run", "--heap", "-r", "5", *options, "-o", "rows.csv", "env ls", "env -i /bin/ls",
                       status=3)
            verdicts = {row["verdict"] for row in parse_csv((self.folder / "rows.csv").read_text())}
            self.assertEqual(verdicts - {"added", "removed"}, {"unclear"})
        self.stint("sweep", "--heap", "-r", "5", "-o", "saved.json", "env -i /bin/true")
        self.stint("compare", "--metric", "allocations", "saved.json", "saved.json", status=3)

    def test_the_shared_library_leaks_nothing(self):
        self.record(BUILD / "tests" / "heap" / "zoned")
        self.assertNotIn("elf_keep_loaded", (self.folder / "p.json").read_text())

    def test_a_sweep_s_own_preload_keeps_the_tap(self):
        done = self.stint("sweep", "--heap", "-r", "1", "-L", "lib", "libm.so.6,libdl.so.2", "--env", "LD_PRELOAD={lib}",
                          "--show-output", "printenv LD_PRELOAD")
        self.assertNotIn("--heap", done.stdout + done.stderr)
        for library in "libm.so.6", "libdl.so.2":
            self.assertRegex(done.stdout, f"heap.so:.*:{library}\n")
