"""Checks the two builds that scripts/test-conda has made in the folder STINT_CONDA, from outside their environment."""

import json
import os
import re
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from harness import ROOT, Case, parse_csv

WORK = Path(os.environ["STINT_CONDA"])
ENVIRONMENT, PREFIX, PLANTED = WORK / "environment", WORK / "prefix", WORK / "planted"
OLD_GLIBC = next(ENVIRONMENT.glob("*/sysroot/lib64"))
ON_OLD_GLIBC = next(OLD_GLIBC.glob("ld-2.28.so")), "--library-path", OLD_GLIBC

LOG = "load: 2 ms\nload: 4 ms\nload: 9 ms\n"
JUNIT = '<testsuite name="s"><testcase classname="a" name="b" time="0.25"/></testsuite>\n'
PACKERS = {"gz": "gzip", "zst": "zstd", "xz": "xz"}


def setUpModule():
    """The system's compiler builds the program, as it would a user's."""
    subprocess.run(["g++", "-O1", "-g", "-fopenmp", "-finstrument-functions", Path(__file__).with_name("planted.cpp"),
                    f"-I{PREFIX}/include", f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", "-lstint", "-o", PLANTED],
                   check=True)


class Build(Case):
    command = None

    def stint(self, *arguments, **options):
        return self.execute(self.command, *arguments, **options)

    def profile(self, *options):
        """The rows of the planted program, by the last name of their path and their metric."""
        done = self.stint("run", "-o", "p.json", *options, "--", PLANTED)
        self.assertNotIn("warning", done.stderr)
        rows = self.rows("report", "p.json", "--flat", "--stats", "count,sum")
        return {(row["name"], row["metric"]): row for row in rows}

    def pack(self, extension):
        self.write("a.log", LOG)
        self.execute(PACKERS[extension], "-k", "-q", "a.log")
        return f"a.log.{extension}"

    def assert_scans(self, *arguments, count=3, seconds=0.015):
        [row] = self.rows("scan", *arguments, "--stats", "count,sum")[-1:]
        self.assertEqual((int(row["count"]), float(row["sum"])), (count, seconds))


class Everything(Build):
    command = PREFIX / "bin" / "stint"

    def test_nothing_is_left_out(self):
        self.assertEqual(re.findall(r"needs .* on conda-forge", (WORK / "everything.log").read_text()), [])
        taps = re.findall(r"X\((\w+)\) ", (ROOT / "src/taps/list.h").read_text())
        self.assertIn("opencl", taps)
        self.assertLessEqual(set(taps), {module.stem for module in PREFIX.glob("lib/stint/*.so")})

    def test_the_demo(self):
        self.assertRegex((WORK / "everything.log").read_text(), r"(?s)compress .*no rebuild.*lzma")

    def test_zones(self):
        self.assertEqual(self.profile()["step", "time"]["count"], "7")

    def test_samples_have_names(self):
        rows = self.profile("--sample")
        self.assertGreater(float(rows["planted::spin", "on_cpu"]["sum"]), 0.05)
        self.assertIn("planted.cpp", (self.folder / "p.json").read_text())

    def test_heap(self):
        rows = self.profile("--heap")
        self.assertEqual(float(rows["planted::leak", "allocations"]["sum"]), 7)
        self.assertEqual(float(rows["planted::leak", "leaked"]["sum"]), 7000)

    def test_openmp(self):
        rows = self.profile("--openmp")
        self.assertEqual([row["count"] for (name, metric), row in rows.items()
                          if metric == "time" and re.match(r"omp parallel.*planted::share", name)], ["14"], rows)

    def test_functions(self):
        rows = self.profile("--functions", "--functions-include", "^planted::leak")
        self.assertEqual({name: row["count"] for (name, _), row in rows.items()}, {"step": "7", "planted::leak(int)": "7"})

    def test_calls(self):
        self.assertEqual(self.profile("--calls", "^getppid$")["getppid", "time"]["count"], "7")

    def test_no_library_of_the_environment_enters_the_program(self):
        maps = self.stint("run", "--sample", "--heap", "--openmp", "--opencl", "--mpi", "--calls", "getppid",
                          "--functions", "--functions-include", "leak", "--", PLANTED, "maps").stdout
        self.assertIn("symbols.so", maps)
        self.assertNotIn(str(ENVIRONMENT), maps)
        for name in set(re.findall(r"lib/stint/\w+\.so", maps)):
            self.assertNotIn(str(ENVIRONMENT), self.execute("readelf", "-d", PREFIX / name).stdout, name)

    def test_compressed_logs(self):
        for extension in PACKERS:
            self.assert_scans(self.pack(extension))

    def test_a_log_in_utf16(self):
        self.assert_scans(self.write("a.log", LOG.encode("utf-16")))

    def test_junit(self):
        self.assert_scans(self.write("a.xml", JUNIT), count=1, seconds=0.25)

    def test_a_regex_and_a_template(self):
        self.write("n8.log", LOG)
        self.assert_scans("n{size}.log", "--pattern", r"(?<name>\w+): (?<value>\d) ms", "--input-unit", "ms")

    def test_the_live_view(self):
        tmux = "tmux", "-S", self.folder / "socket", "-f", "/dev/null"
        loop = f"while {PLANTED}; do :; done"
        self.execute(*tmux, "new-session", "-d", f"{self.command} top --interval 100ms -- sh -c '{loop}'",
                     env={"SHELL": "/bin/sh"})
        self.addCleanup(self.execute, *tmux, "kill-server")
        deadline, screen = time.monotonic() + 60, ""
        while not re.search(r"step .*%", screen) and time.monotonic() < deadline:
            time.sleep(0.1)
            screen = self.execute(*tmux, "capture-pane", "-p").stdout
        self.assertRegex(screen, r"step .*%")

    def test_reports(self):
        self.stint("scan", self.write("a.log", LOG), "-o", "a.html", "-o", "a.json.zst", "-o", "a.pdf")
        self.assertIn("load", self.execute("pdftotext", "a.pdf", "-").stdout)
        self.assertRegex((self.folder / "a.html").read_text(), r"(?is)^<!doctype html>.*load.*</html>")
        self.assertEqual(self.rows("report", "a.json.zst", "--stats", "count")[0]["count"], "3")

    def test_glibc_2_28_refuses_what_it_cannot_run(self):
        for option in "--sample", "--heap", "--calls=getppid":
            done = self.execute(*ON_OLD_GLIBC, self.command, "run", option, "--", "touch", "ran", status=125)
            self.assertIn(f"{option.split('=')[0]} is not available: it needs glibc 2.35", done.stderr)
        self.assertFalse((self.folder / "ran").exists())

    def test_glibc_2_28_runs_the_rest(self):
        done = self.execute(*ON_OLD_GLIBC, self.command, "scan", self.pack("xz"), "--format", "csv")
        self.assertEqual(parse_csv(done.stdout)[0]["count"], "3")
        # This program has the old glibc's loader, so the library and the modules run on that too.
        self.write("old.c", '#include <stint/stint.h>\nvoid leaf(void) { STINT_ZONE("zone"); }\n'
                            "int main(void) { for (int i = 0; i < 5; i++) leaf(); }\n")
        self.execute(next(ENVIRONMENT.glob("bin/*-linux-gnu-cc")), "-finstrument-functions", "old.c", f"-I{PREFIX}/include",
                     f"-L{PREFIX}/lib", "-lstint", f"-Wl,--dynamic-linker={ON_OLD_GLIBC[0]}")
        self.stint("run", "-o", "p.json", "--functions", "--functions-include", "leaf", "--openmp", "--mpi",
                   "--", "env", f"LD_LIBRARY_PATH={PREFIX}/lib:{OLD_GLIBC}", "./a.out")
        series = json.loads((self.folder / "p.json").read_text())["series"]
        self.assertEqual({each["name"]: each["count"] for each in series}, {"leaf": 5, "leaf;zone": 5})


class NoLibrary(Build):
    command = WORK / "bare" / "bin" / "stint"

    def assert_refuses(self, library, *arguments, status=2):
        done = self.stint(*arguments, status=status)
        self.assertRegex(done.stderr, rf"built without {library}\b.* on Debian, \S.* on conda-forge")
        self.assertEqual(done.stdout, "")

    def test_configuring_names_each_library_and_so_does_the_manual(self):
        needs = re.findall(r"needs (\w+).*: (.+) on Debian, (.+) on conda-forge", (WORK / "bare.log").read_text())
        listed = re.findall(r"(?m)^stint_library\((\w+)", (ROOT / "cmake/libraries.cmake").read_text())
        self.assertEqual([name for name, _, _ in needs], listed)
        manual = (ROOT / "docs/install.md").read_text()
        installed_by_make = " ".join(file.read_text() for file in ROOT.glob("src/**/packages.txt")).split()
        for name, debian, conda in needs:
            self.assertRegex(manual, rf"\| `{name}`.* \| {debian} \| {conda} \|")
            self.assertLessEqual(set(debian.split()), set(installed_by_make))

    def test_the_tests_do_not_do_without(self):
        self.assertIn("The tests need every library", (WORK / "develop.log").read_text())

    def test_what_needs_no_library(self):
        self.assertEqual(self.profile()["step", "time"]["count"], "7")
        self.assert_scans(self.write("a.log", LOG))
        self.assertIn("step", self.stint("top", "--once", "--", PLANTED).stderr)

    def test_wide_characters_still_line_up(self):
        lines = self.stint("scan", self.write("a.log", "読込: 2 ms\nload: 2 ms\n" * 2), "--stats", "count").stdout
        rows = sorted(line for line in lines.splitlines() if line.startswith(("読込", "load")))
        self.assertEqual(rows[0].replace("load", "読込"), rows[1])

    def test_taps(self):
        for option, library in ("--sample", "libdw"), ("--heap", "libdw"), ("--functions", "libdw"), \
                               ("--calls=getppid", "libiberty"), ("--openmp", "openmp"), ("--opencl", "opencl"):
            self.assert_refuses(library, "run", option, "--", "echo", "ran", status=125)

    def test_inputs(self):
        for extension, library in ("gz", "zlib"), ("zst", "zstd"), ("xz", "liblzma"):
            self.assert_refuses(library, "scan", self.pack(extension))
        self.assert_refuses("expat", "scan", self.write("a.xml", JUNIT))
        self.assert_refuses("pcre2", "scan", "a.log", "--pattern", r"(?<name>\w+): (?<value>)")
        self.assert_refuses("pcre2", "scan", "{name}.log")

    def test_a_folder_is_not_read_in_part(self):
        self.pack("xz")
        self.assert_refuses("liblzma", "scan", ".")

    def test_outputs(self):
        self.write("a.log", LOG)
        for file, library in ("a.html", "zlib"), ("a.pb.gz", "zlib"), ("a.json.zst", "zstd"), ("a.pdf", "cairo"):
            done = self.stint("report", "a.log", "-o", file, status=2)
            self.assertIn(f"built without {library}", done.stderr)
            self.assertFalse((self.folder / file).exists())

    def test_the_live_view(self):
        self.assert_refuses("ncurses", "top", "--", "echo", "ran")


class NoTools(Case):
    def test_make_says_how_to_get_them(self):
        for tool in "cat", "dirname", "find", "grep", "make", "paste", "sort":
            (self.folder / tool).symlink_to(shutil.which(tool))
        done = self.execute(self.folder / "make", "-C", ROOT, env={"PATH": str(self.folder)}, status=2)
        self.assertIn("A build needs CMake 3.21 or later and a C compiler", done.stderr)
        self.assertIn("conda env create -f environment.yml", done.stderr)


if __name__ == "__main__":
    unittest.main()
