"""The header, under the compilers and warnings that users have."""

from pathlib import Path

from harness import BUILD, CLANG, CLANGXX, ROOT, Case, needs_plain_build, parse_csv

SOURCE = Path(__file__).with_name("every_call.c")
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wsign-conversion", "-Wshadow", "-Wcast-qual",
          "-Wcast-align", "-Wundef", "-Werror", f"-I{ROOT}/include"]
C, CXX = ["-std=c11", "-x", "c"], ["-std=c++17", "-Wold-style-cast", "-x", "c++"]
COMPILERS = [["gcc", "-O0", *C], [CLANG, "-O3", *C], ["g++", "-O3", "-flto", *CXX], [CLANGXX, "-O0", *CXX]]


@needs_plain_build
class Header(Case):
    def test_every_call_records(self):
        for compiler in COMPILERS:
            with self.subTest(compiler[0]):
                self.execute(*compiler, *STRICT, SOURCE, "-x", "none", BUILD / "lib/libstint.a", "-lm", "-o", "program")
                done = self.execute("./program")
                counts = {row["name"]: row["count"] for row in parse_csv(done.stdout)}
                self.assertEqual(counts["macros;phase;zone;hot;next"], "1")
                self.assertEqual(counts.get("throws"), "1" if "++" in compiler[0] else None)
                self.assertNotIn("warning", done.stderr)

    def test_disabled_it_leaves_nothing(self):
        for compiler in COMPILERS:
            with self.subTest(compiler[0]):
                self.execute(*compiler, *STRICT, "-DSTINT_DISABLE", SOURCE, "-o", "program")
                self.assertNotIn("stint", self.execute("nm", "program").stdout)
                done = self.execute("./program")
                self.assertEqual(done.stdout + done.stderr, "")

    def test_a_program_whose_macros_have_the_names_of_attributes(self):
        words = "unused cleanup likely unlikely visibility nothrow noplt tls_model always_inline no_instrument_function constructor"
        self.write("bench.c", "#include <stint/bench.h>\nSTINT_BENCH(one, b) { STINT_LOOP(b) { STINT_KEEP(1); } }\n")
        self.write("macros.h", "#include <errno.h>\n#include <stdint.h>\n#include <stdio.h>\n" +
                   "".join(f"#define {word} @\n" for word in [*words.split(), "inline", "volatile"]))
        for compiler in COMPILERS:
            for switch in "-DSTINT_DISABLE", "-USTINT_DISABLE":
                self.execute(*compiler, switch, f"-I{ROOT}/include", "-w", "-include", "macros.h", "-fsyntax-only", SOURCE, "bench.c")

    def test_a_fully_static_program(self):
        done = self.execute("gcc", "-static", *STRICT, SOURCE, BUILD / "lib/libstint.a", "-lm", "-o", "program")
        self.assertEqual(done.stderr, "")
        self.assertIn("macros;phase", self.execute("./program").stdout)

    def test_a_macro_refuses_a_name_made_at_run_time(self):
        for macro in ("ZONE(NAME)", "HOT(NAME)", "PHASE(NAME)", "BEGIN(NAME)", "NEXT(NAME)", "COUNT(NAME, 1)",
                      "VALUE(NAME, 1)"):
            self.write("work.c", f"#include <stint/stint.h>\nvoid work(const char *text) {{ STINT_{macro}; }}\n")
            for compiler in ["gcc", *C], ["g++", *CXX]:
                with self.subTest(macro, compiler=compiler[0]):
                    command = [*compiler, f"-I{ROOT}/include", "-fsyntax-only", "work.c"]
                    self.execute(*command, '-DNAME="literal"')
                    errors = self.execute(*command, "-DNAME=text", status=1, env={"LC_ALL": "C"}).stderr
                    self.assertRegex(errors.partition("error: ")[2], r"^.*needs a string literal.*STINT_ZONE_NAMED")
