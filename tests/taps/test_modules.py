"""What is true of every tap's module."""

import json
import os
import platform
import subprocess
import unittest

from harness import BUILD, ROOT, STINT, needs_plain_build, not_emulated
from support import PROGRAMS, TapCase

MODULES = BUILD / "lib" / "stint"


@needs_plain_build
class Modules(TapCase):
    @unittest.skipIf(platform.machine() != "x86_64", "the limits are for x86-64")
    @not_emulated("the limits are for x86-64")
    def test_they_are_small_and_hold_no_tables(self):
        for name in "functions", "opencl":
            self.execute("strip", "-o", "stripped.so", MODULES / f"{name}.so")
            self.assertLess((self.folder / "stripped.so").stat().st_size, 100_000, name)
            symbols = self.execute("nm", MODULES / f"{name}.so").stdout
            self.assertIn(" recorder_start\n", symbols)
            self.assertNotRegex(symbols, r" (render|table|view|snapshot)_\w+\n")

    @not_emulated("it builds for the host")
    def test_a_program_keeps_the_shared_library_s_reports(self):
        self.write("app.c", '''#include <stint/stint.h>
            int main(void) { { STINT_ZONE("a"); } return stint_report(stdout, "--format csv --filter ^a$ --stats count"); }''')
        self.execute("gcc", f"-I{ROOT}/include", "app.c", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lstint", "-o", "app")
        for tap in "--functions", "--opencl", "--openmp":
            self.assertIn("a,time,s,1\n", self.stint("run", tap, "./app").stdout)

    @not_emulated("it builds for the host")
    def test_a_program_that_outlives_the_command_leaves_a_file(self):
        self.write("app.c", "#include <stdio.h>\nint main(void) { puts(\"\"); fflush(stdout); return getchar() != EOF; }\n")
        self.execute("gcc", "-finstrument-functions", "app.c", "-o", "app")
        os.mkfifo(self.folder / "started")
        reading, writing = os.pipe()
        command = STINT, "run", "--functions", "sh", "-c", "exec 3<&0; ./app <&3 > started & read line < started"
        with subprocess.Popen(command, cwd=self.folder, env=self.environment(), stdin=reading, stderr=subprocess.PIPE) as stint:
            os.close(reading)
            stint.wait()
            os.close(writing)
            stint.stderr.read()
        [saved] = self.folder.glob("stint-app-*.json")
        self.assertEqual([row["count"] for row in self.rows("report", saved)], ["1"])

    def test_without_the_command_the_saved_profile_has_the_remarks(self):
        done = self.execute(PROGRAMS / "kernels", "failing",
                            env={"OPENCL_LAYERS": str(MODULES / "opencl.so"), "STINT_OUTPUT": "p.json",
                                 "OCL_ICD_VENDORS": str(PROGRAMS / "driver.so")})
        self.assertEqual(self.report()["outer;opencl kernels;planted"]["count"], "10000", done.stderr)
        self.assertIn("ended with an error", str(json.loads((self.folder / "p.json").read_text())["notes"]))

    @not_emulated("it builds for the host")
    def test_a_program_without_the_library_leaves_a_file(self):
        self.write("app.c", "int twice(int x) { return 2 * x; }\nint main(void) { return twice(twice(0)); }\n")
        self.execute("gcc", "-finstrument-functions", "app.c", "-o", "app")
        done = self.execute("./app", env={"LD_PRELOAD": str(MODULES / "functions.so")})
        [saved] = self.folder.glob("stint-app-*.json")
        self.assertIn(saved.name, done.stderr)
        self.assertEqual([row["count"] for row in self.rows("report", saved)], ["1", "2"])

    @not_emulated("it builds for the host")
    def test_a_program_may_use_names_that_iso_c_leaves_free(self):
        names = "stat fstat open close read write access getpid mmap mprotect realpath flock sysconf clock_gettime".split()
        self.write("app.c", "#include <stdlib.h>\nint prctl = 1;\n"
                   + "".join(f"void {name}(void) {{ abort(); }}\n" for name in names)
                   + "int twice(int x) { return 2 * x; }\nint main(void) { return twice(0); }\n")
        self.execute("gcc", "-std=c11", "-finstrument-functions", "app.c", "-o", "app")
        self.assertEqual(self.counts("--functions", "./app"), {"main": 1, "main;twice": 1})
        for tap in "--opencl", "--openmp":
            self.stint("run", tap, "./app")
        self.execute("./app", env={"LD_PRELOAD": str(MODULES / "functions.so"), "STINT_OUTPUT": "own.json"})
        self.assertEqual([row["count"] for row in self.rows("report", "own.json")], ["1", "1"])
