from harness import BUILD, Case


class VectorPaths(Case):
    def test_each_path_of_this_cpu_agrees_with_plain_loops(self):
        names = self.execute(BUILD / "tests/scan/vector_check").stdout.split()
        self.assertEqual(names[-1], "portable")
        with open("/proc/cpuinfo") as facts:
            # Under an emulator, the facts are those of the machine outside.
            self.assertEqual("AVX2" in names, " avx2 " in facts.read() and "NEON" not in names)

    def test_the_loops_are_right_at_the_widest_width(self):
        self.assertEqual(self.execute(BUILD / "tests/scan/wide_check").stdout.split()[-1], "portable")
