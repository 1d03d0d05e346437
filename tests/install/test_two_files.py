"""stint.c and stint.h, dropped into another tree."""

import json
import shutil
import subprocess
import tempfile

from harness import BUILD, CLANG
from user import PROGRAM, UserCase, pinned


class TwoFiles(UserCase):
    SOURCE = BUILD / "two-files"

    def setUp(self):
        super().setUp()
        shutil.copytree(self.SOURCE, self.folder, dirs_exist_ok=True)
        self.write("program.c", PROGRAM.replace("<stint/stint.h>", '"stint.h"'))

    def test_they_build_cleanly_and_export_only_the_interface(self):
        for compiler in ("gcc", CLANG):
            with self.subTest(compiler):
                self.shell(f"""{compiler} -std=c11 -Wall -Wextra -Wpedantic -Werror -fPIC -c stint.c
                               {compiler} program.c stint.o -lm
                               {compiler} -shared -o libuser.so stint.o""")
                self.assertEqual([name for name in self.symbols("stint.o") if not name.startswith("stint_")], [])
                self.assertEqual(self.symbols("--dynamic", "libuser.so"), pinned("stint"))
                self.assert_profiles("./a.out")

    def test_a_static_musl_program(self):
        self.shell("musl-gcc -static program.c stint.c -lm")
        self.assert_profiles("./a.out")

    def test_disabled_they_are_nothing(self):
        self.shell("cc -DSTINT_DISABLE -c stint.c")
        self.assertEqual(self.symbols("stint.o"), [])

    def test_fast_math_is_refused(self):
        self.assertIn("-fno-fast-math", self.shell("cc -Ofast -E stint.c -o /dev/null", status=1).stderr)


ASKS = r"""
#include "stint.h"

int main(void) {
    { STINT_ZONE("work"); }
    struct stint_stats stats = {.count = 1};
    return stint_report(stdout, NULL) != -ENOTSUP || stint_read("work", &stats, sizeof stats) != -ENOTSUP ||
           stats.count != 0 || stint_save("asked.csv") != -ENOTSUP || stint_save("asked.json") != 0;
}
"""


class RecordOnly(TwoFiles):
    SOURCE = BUILD / "two-files" / "record-only"

    @classmethod
    def setUpClass(cls):
        cls.object = cls.enterClassContext(tempfile.TemporaryDirectory()) + "/stint.o"
        subprocess.run(["cc", "-fPIC", "-c", cls.SOURCE / "stint.c", "-o", cls.object], check=True)

    def calls(self, *files):
        return {row["name"]: row["count"] for row in self.rows("report", *files, "--metric", "time")}

    def test_its_size(self):
        code = (self.SOURCE / "stint.c").read_text()
        self.assertNotRegex(code, "---- (query|render)/")
        self.assertLess(code.count("\n"), 0.6 * (TwoFiles.SOURCE / "stint.c").read_text().count("\n"))

    def test_the_command_reports_or_else_it_saves_a_new_file(self):
        self.shell(f"cc program.c {self.object} -lm")
        self.assertRegex(self.stint("run", "./a.out").stderr, r"inner +7 ")
        self.assertEqual(self.execute("./a.out", env={"STINT_OUTPUT": "none"}).stderr, "")
        self.assertEqual(list(self.folder.glob("*.json")), [])
        for env in ({}, {}, {"STINT_OUTPUT": "table.csv"}, {"STINT_OUTPUT": "absent/p.json"}):
            (line,) = self.execute("./a.out", env=env).stderr.splitlines()
            self.assertEqual(self.calls(line.split()[-1]), {"outer": "7", "outer;inner": "7"})
        self.assertEqual(len(list(self.folder.glob("stint-a.out-*.json"))), 4)
        self.assertFalse((self.folder / "table.csv").exists())

    def test_the_files_of_a_program_and_its_children_are_one_run(self):
        self.write("forks.c", '#include "stint.h"\n#include <unistd.h>\n#include <sys/wait.h>\n'
                              'int main(void) { if (fork()) wait(0); STINT_ZONE("work"); return 0; }\n')
        self.shell(f"cc forks.c {self.object} -lm && ./a.out")
        wholes = [json.loads(file.read_text())["runs"][0]["whole"] for file in self.folder.glob("stint-*.json")]
        self.assertEqual(wholes, [wholes[0]] * 2)

    def test_the_calls_for_results(self):
        self.write("asks.c", ASKS)
        done = self.shell(f"cc asks.c {self.object} -lm && ./a.out", env={"STINT_OUTPUT": "none"})
        self.assertEqual(done.stdout, "")
        self.assertIn("only records; stint_report failed", done.stderr)
        self.assertEqual(self.calls("asked.json"), {"work": "1"})

    def test_a_full_copy_in_the_process_makes_the_table(self):
        self.shell(f"""cc -shared -fPIC -o minimal.so {self.object} -lm
                       cc -o minimal program.c {self.object} -lm
                       cc -o full program.c {BUILD}/lib/libstint.a -lm""")
        for program, library in (("./minimal", BUILD / "lib" / "libstint.so"), ("./full", "./minimal.so")):
            self.assertRegex(self.execute(program, env={"LD_PRELOAD": str(library)}).stderr, r"inner +7 ")
        self.assertEqual(list(self.folder.glob("*.json")), [])
