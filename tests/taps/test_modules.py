"""What is true of every tap's module."""

import json
import platform
import unittest

from harness import BUILD, needs_plain_build, not_emulated
from support import PROGRAMS, TapCase

MODULES = BUILD / "lib" / "stint"


@needs_plain_build
class Modules(TapCase):
    @unittest.skipIf(platform.machine() != "x86_64", "the limits are for x86-64")
    @not_emulated("the limits are for x86-64")
    def test_they_are_small_and_hold_no_tables(self):
        for name, most_kib in ("functions", 108), ("opencl", 120):
            self.execute("strip", "-o", "stripped.so", MODULES / f"{name}.so")
            self.assertLess((self.folder / "stripped.so").stat().st_size, most_kib * 1024, name)
            symbols = self.execute("nm", MODULES / f"{name}.so").stdout
            self.assertIn(" profile_write\n", symbols)
            self.assertNotRegex(symbols, r" (render|table|view)_\w+\n")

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
