"""The vector code of AArch64, cross-compiled and run under qemu."""

import platform
import unittest

from harness import ROOT, Case, needs_plain_build


class Neon(Case):
    @needs_plain_build
    @unittest.skipIf(platform.machine() == "aarch64", "scan.vector runs it here")
    def test_neon_agrees_with_plain_loops(self):
        sources = ["tests/scan/vector_check.c", "src/scan/engine/vector.c", "src/scan/engine/filter.c", "src/base/random.c"]
        self.execute("aarch64-linux-gnu-gcc", "-O2", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Wconversion", "-Werror",
                     "-static", "-ffunction-sections", "-Wl,--gc-sections",
                     f"-I{ROOT}/src", *(ROOT / source for source in sources), "-o", "check")
        self.assertEqual(self.execute("qemu-aarch64", "./check").stdout.split(), ["NEON", "portable"])
