"""Optimised code gives no construct a false place."""

import platform
import re

from support import CLANG, GCC, OpenMPCase, build, last, state, total

WAITS = ("omp taskwait", "omp barrier", "omp lock wait")


class Places(OpenMPCase):
    def test_a_tail_call_is_not_placed_in_the_caller(self):
        linkings = [(), ("-fno-plt",), ("-fcf-protection", "-Wl,-z,ibtplt")] if platform.machine() == "x86_64" else [()]
        for compiler in GCC, CLANG:
            for flags in linkings:
                with self.subTest(compiler=compiler, flags=flags):
                    rows = self.record(build(compiler, "tails.c", "-O2", *flags))
                    places = {(state(row), function) for row in rows if state(row) in WAITS
                              for function in re.findall(r"\((\w+)\+", last(row))}
                    self.assertEqual({place for place in places if not place[1].startswith("ends_with_")},
                                     {(wait, "goes_on") for wait in WAITS})
                    self.assertEqual(total(rows, "omp taskwait", "count"), 8)

    def test_gcc_names_no_construct_after_the_code_beside_it(self):
        for debug in "-gdwarf-4", "-gdwarf-5":
            with self.subTest(debug):
                names = {last(row) for row in self.record(build(GCC, "inlined.c", "-O2", "-falign-functions=1", debug))}
                self.assertEqual({name for name in names if name.startswith("omp task ")},
                                 {f"omp task (spawn+{line})" for line in (1, 3, 5)})
                loops = {re.sub(r"\+\d+", "", name) for name in names if name.startswith("omp loop ")}
                self.assertEqual(loops, {"omp loop (rank, dynamic)", "omp loop (orphan, guided)"})
