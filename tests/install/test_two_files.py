"""stint.c and stint.h, dropped into another tree."""

import shutil

from harness import BUILD, CLANG
from user import PROGRAM, UserCase, pinned


class TwoFiles(UserCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(BUILD / "two-files", self.folder, dirs_exist_ok=True)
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
