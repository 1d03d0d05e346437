"""STINT_KEEP and STINT_HIDE against each compiler's best effort. Load can only make a kept body slower."""

import re

from harness import BUILD, CLANG, CLANGXX, ROOT, needs_plain_build, parse_csv
from support import BenchCase


@needs_plain_build
class Compilers(BenchCase):
    def check(self, *compiler):
        self.execute(*compiler, "-O3", "-flto", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror",
                     "-I", ROOT / "include", ROOT / "tests" / "bench" / "keep.c", "-x", "none",
                     BUILD / "lib" / "libstint-bench.a", "-lm", "-o", "keep")
        done = self.bench("./keep", "--format", "csv", "--unit", "ns", "--metric", "time", "--stats", "min",
                          "--min-time", "3ms")
        shortest = {row["name"]: float(row["min"]) for row in parse_csv(done.stdout)}
        self.assertEqual(list(shortest)[:2], ["dropped", "integer"])
        self.assertLess(shortest.pop("dropped"), 50)
        self.assertLess(shortest.pop("free_of_charge"), 5000)
        self.assertEqual([name for name, ns in shortest.items() if ns < 200], [])
        self.assertLessEqual(set(re.findall(r"(\w+) takes no longer", done.stderr)), {"dropped", "free_of_charge"})

    def test_gcc(self):
        self.check("gcc", "-std=c99")

    def test_gcc_as_cpp(self):
        self.check("g++", "-std=c++11", "-x", "c++")

    def test_clang(self):
        self.check(CLANG, "-std=c11", "-fuse-ld=lld")

    def test_clang_as_cpp(self):
        self.check(CLANGXX, "-std=c++17", "-fuse-ld=lld", "-x", "c++")
