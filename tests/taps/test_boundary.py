"""The build refuses an include that crosses a boundary."""

import re
import shutil
import time

from harness import ROOT, Case, not_emulated

REFUSED = [
    ("os/clock.c", '"base/text.h"'),
    ("os/pages.c", '"../base/text.h"'),
    ("snapshot/walk.c", '"record/recorder.h"'),
    ("symbols/symbols.c", '"taps/taps.h"'),
    ("taps/taps.c", '"record/probe.h"'),
    ("taps/functions/hooks.c", '"record/threads.h"'),
    ("taps/functions/stack.h", "<arena/layout.h>"),
    ("taps/functions/settings.h", '"taps/taps.h"'),
    ("taps/opencl/rows.c", '"record/probe/inline.h"'),
    ("taps/opencl/layer.c", '"taps/openmp/states.h"'),
    ("taps/openmp/tap.c", '"record/probe.h"'),
]


@not_emulated("it builds for the host")
class Boundary(Case):
    def copy_project(self):
        for name in "src", "cmake", "include", "examples/demo":
            shutil.copytree(ROOT / name, self.folder / name)
        shutil.copy(ROOT / "CMakeLists.txt", self.folder)

    def append(self, file, line):
        with (self.folder / "src" / file).open("a") as source:
            source.write(line + "\n")

    def configure(self, status=0):
        return self.execute("cmake", "-S", ".", "-B", "build", "-G", "Ninja", "-DSTINT_INSTALL=OFF", status=status)

    def test_includes(self):
        self.copy_project()
        self.configure()
        self.execute("ninja", "-C", "build", "stint_includes")
        # A file's time moves in steps of a kernel tick, and the changes must be newer than the check.
        time.sleep(0.05)
        for file, header in REFUSED:
            self.append(file, f"#include {header}")
        printed = self.execute("ninja", "-C", "build", "stint_so_functions", status=1).stdout
        self.assertCountEqual(re.findall(r"src/(\S+)\s+may\s+not\s+include\s+(\S+):", printed),
                              [(file, header[1:-1]) for file, header in REFUSED])

    def test_a_dependency_that_runs_the_wrong_way(self):
        self.copy_project()
        self.append("arena/CMakeLists.txt", "target_link_libraries(stint_arena PUBLIC stint_record)")
        self.assertIn("src/arena depends on itself", self.configure(status=1).stderr)

    def test_a_tap_cannot_reach_the_records_behind_probe_h(self):
        def compile_statement(statement, status):
            self.write("tap.c", f'#include "record/probe.h"\nvoid event(void) {{ {statement}; }}\n')
            return self.execute("gcc", "-D_GNU_SOURCE", f"-I{ROOT}/src", f"-I{ROOT}/include", "-fsyntax-only", "tap.c",
                                status=status).stderr

        compile_statement("probe_root(probe_thread())", 0)
        self.assertIn("undefined type", compile_statement("probe_thread()->root", 1))
        self.assertIn("undefined type", compile_statement("probe_root(probe_thread())->depth", 1))
        self.assertIn("poisoned", compile_statement("recorder->skip", 1))
