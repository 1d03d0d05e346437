"""An install that has been moved, used from outside the checkout."""

import re
from pathlib import Path

from harness import ROOT, InstalledCase, parse_csv
from user import BENCHMARK, PROGRAM, UserCase, pinned


class Prefix(UserCase, InstalledCase):
    def test_pkg_config(self):
        self.write("program.c", PROGRAM)
        self.write("bench.c", BENCHMARK)
        self.shell("""cc program.c -o shared $(pkg-config --cflags --libs stint)
                      cc program.c -o static -static $(pkg-config --static --cflags --libs stint)
                      cc bench.c -o bench $(pkg-config --cflags --libs stint-bench)""")
        self.assertIn(str(self.prefix), self.execute("ldd", "shared").stdout)
        for program in ("./shared", "./static"):
            self.assert_profiles(program)
            table = self.execute("stint", "run", "--format", "csv", "--metric", "things", "--", program).stderr
            self.assertEqual(parse_csv(table)[0]["sum"], "21")
        self.assertIn("nothing", self.execute("./bench", "--list").stdout)

    def test_cmake_package(self):
        self.write("program.c", PROGRAM)
        self.write("bench.c", BENCHMARK)
        self.write("CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.21)
            project(user C)
            add_subdirectory({ROOT}/examples/cpp cpp)
            find_package(stint 0.1 REQUIRED)
            add_executable(shared program.c)
            target_link_libraries(shared PRIVATE stint::stint)
            add_executable(static program.c)
            target_link_libraries(static PRIVATE stint::static)
            add_executable(bench bench.c)
            target_link_libraries(bench PRIVATE stint::bench stint::static)""")
        self.shell("cmake -B build -G Ninja && cmake --build build")
        self.assert_profiles("build/shared")
        self.assert_profiles("build/static")
        self.assertIn("nothing", self.execute("build/bench", "--list").stdout)
        self.assertEqual(self.counts("build/cpp/example_sort"),
                         {"round": 20, "round;generate": 20, "round;sort": 20, "round;stable_sort": 20})

    def fortran(self, source):
        self.shell(f"""gfortran -std=f2008 -Wall -Werror "$(pkg-config --variable=includedir stint)/stint/stint.f90" \
                       {source} $(pkg-config --libs stint)""")

    def test_fortran_example(self):
        self.fortran(ROOT / "examples/fortran/heat.f90")
        self.assertEqual(self.counts("./a.out"), {"solve": 1, "solve;diffuse": 200})

    def test_fortran_passes_each_kind_of_argument(self):
        self.fortran(Path(__file__).with_name("calls.f90"))
        self.assertIn("padded", self.execute("./a.out", env={"STINT_OUTPUT": "none"}).stderr)
        rows = {(row["name"], row["metric"]): row for row in self.rows("report", "saved.json", "--stats", "count,sum,items")}
        self.assertEqual({name for name, _ in rows}, {"padded", "padded;span"})
        self.assertEqual([rows["padded", "time"][column] for column in ("solver", "count", "items")], ["cg", "1", "5"])
        self.assertEqual((rows["padded", "operations"]["sum"], rows["padded", "residual"]["sum"]), ("5000000001", "0.75"))

    def test_python_example(self):
        self.write("text", "one two one")
        self.assertEqual(self.counts("python3", ROOT / "examples/python/words.py", "text", "text",
                                     env={"LD_LIBRARY_PATH": str(self.libraries)}),
                         {"file": 2, "file;read": 2, "file;count": 2})

    def test_the_command_finds_its_taps(self):
        self.write("plain.c", "void work(void) {}\nint main(void) { work(); work(); }")
        self.shell("cc -finstrument-functions plain.c")
        table = self.execute("stint", "run", "--functions", "--format", "csv", "--", "./a.out").stderr
        self.assertEqual({row["name"]: row["count"] for row in parse_csv(table)}, {"main": "1", "main;work": "2"})

    def test_exported_symbols_are_pinned(self):
        self.assertEqual(self.symbols("--dynamic", self.libraries / "libstint.so"),
                         sorted(["STINT_0"] + [f"{name}@@STINT_0" for name in pinned("stint")]))
        self.assertEqual(self.symbols(self.libraries / "libstint.a"), pinned("stint"))
        self.assertEqual(self.symbols(self.libraries / "libstint-bench.a"), pinned("stint-bench"))

    def test_the_library_needs_only_libc_and_libm(self):
        needed = re.findall(r"NEEDED.*\[(?:lib)?([a-z]+)", self.execute("readelf", "-d", self.libraries / "libstint.so").stdout)
        self.assertIn("c", needed)
        self.assertLessEqual(set(needed), {"c", "m", "ld", "dl", "pthread"})

    def test_man_pages_have_every_option(self):
        pages = self.prefix / "share/man/man1"
        done = self.execute("mandoc", "-Tlint", "-Wwarning", *pages.iterdir(), status=None)
        complaints = done.stdout + done.stderr
        self.assertEqual([line for line in complaints.splitlines() if "missing date" not in line], [])
        for name in re.findall(r"^  (\w+)  +\w", self.stint("--help").stdout, re.MULTILINE):
            page = re.sub(".\b", "", self.execute("mandoc", "-Tutf8", "-Owidth=500", pages / f"stint-{name}.1").stdout)
            options = self.stint(name, "--help").stdout.split("\nOther options:")[0]
            examples = options.split("Examples:\n")[1].split("\n\n")[0]
            for text in re.findall(r"--[a-z-]+", options) + examples.splitlines():
                self.assertIn(text.strip(), page)

    def assert_completes(self, complete):
        for line, word in [("stint rep", "report"), ("stint report --hist", "--histogram"),
                           ("stint report --format spe", "speedscope"), ("stint scan --take la", "last")]:
            with self.subTest(line):
                self.assertEqual(complete(line), word)

    def test_bash_completions(self):
        script = """source "$1"; COMP_WORDS=($2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                    _stint stint "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        file = self.prefix / "share/bash-completion/completions/stint"
        self.assert_completes(lambda line: self.execute("bash", "-c", script, "bash", file, line).stdout.strip())

    def test_fish_completions(self):
        file = self.prefix / "share/fish/vendor_completions.d/stint.fish"
        self.assert_completes(lambda line: self.execute("fish", "--no-config", "-c", f"source {file}; complete -C '{line}'",
                                                        env={"HOME": str(self.folder)}).stdout.split()[0])

    def test_zsh_completions(self):
        """Zsh completes only at a terminal, so the line is typed at one, and `stint` there notes its last word."""
        self.write(".zshrc", f"""fpath=({self.prefix}/share/zsh/site-functions $fpath)
                                 autoload compinit; compinit -u; stint() {{ print -r -- $@[-1] > word; exit }}""")
        script = 'zmodload zsh/zpty; zpty shell zsh -di; zpty -w shell "$1\t"; zpty -r shell > /dev/null; cat word'
        self.assert_completes(lambda line: self.execute("zsh", "-fc", script, "zsh", line,
                                                        env={"ZDOTDIR": str(self.folder), "TERM": "xterm"}).stdout.strip())
