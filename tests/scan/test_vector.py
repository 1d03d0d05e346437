import platform
import unittest

from harness import BUILD, ROOT, Case, needs_plain_build


class VectorPaths(Case):
    def test_each_path_of_this_cpu_agrees_with_plain_loops(self):
        names = self.execute(BUILD / "tests/scan/vector_check").stdout.split()
        self.assertEqual(names[-1], "portable")
        with open("/proc/cpuinfo") as facts:
            # Under an emulator, the facts are those of the machine outside.
            self.assertEqual("AVX2" in names, " avx2 " in facts.read() and "NEON" not in names)

    @needs_plain_build
    @unittest.skipIf(platform.machine() == "aarch64", "the other test runs it here")
    def test_neon_agrees_with_plain_loops(self):
        sources = ["tests/scan/vector_check.c", "src/scan/engine/vector.c", "src/scan/engine/filter.c", "src/base/random.c"]
        self.execute("aarch64-linux-gnu-gcc", "-O2", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Wconversion", "-Werror",
                     "-static", "-ffunction-sections", "-Wl,--gc-sections",
                     f"-I{ROOT}/src", *(ROOT / source for source in sources), "-o", "check")
        self.assertEqual(self.execute("qemu-aarch64", "./check").stdout.split(), ["NEON", "portable"])
