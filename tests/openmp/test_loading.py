"""What all taps share: finding and loading them, naming code, and saying why one saw nothing."""

import json
import os
import re
import shutil

from harness import BUILD, ROOT, STINT, not_emulated
from support import CLANG, GCC, PROGRAMS, OpenMPCase, build, last, line_of, state

OPEN_AND_CLOSE = """
#include <dlfcn.h>
#include <unistd.h>
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        usleep(50000);
        ((void (*)(void))dlsym(library, "enter"))();
        usleep(200000); /* libgomp goes too, and a worker that is not yet asleep in it would crash */
        dlclose(library);
    }
}
"""
FORK_WHILE_LISTING = """
#define _GNU_SOURCE
#include <link.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
static pthread_barrier_t turn;
static void in_child(void) {}
static int hold(struct dl_phdr_info *object, size_t size, void *unused) {
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    return 1;
}
static void *list(void *unused) { dl_iterate_phdr(hold, NULL); return NULL; }
int main(void) {
    pthread_t thread;
    int status = 0;
    pthread_barrier_init(&turn, NULL, 2);
    pthread_create(&thread, NULL, list, NULL);
    pthread_barrier_wait(&turn);
    if (fork() == 0) {
        alarm(30);
        in_child();
        _exit(0);
    }
    pthread_barrier_wait(&turn);
    return pthread_join(thread, NULL) || wait(&status) < 0 || status;
}
"""
PLUGIN = "volatile int sink;\nstatic void NAME(void) {\n#pragma omp parallel num_threads(2)\nsink++;\n}\nvoid enter(void) { NAME(); }\n"


def regions(rows):
    return [last(row) for row in rows if state(row) == "omp parallel"]


class Loading(OpenMPCase):
    def copy_of_stint(self, prefix):
        command = self.folder / prefix / "bin" / "stint"
        command.parent.mkdir(parents=True)
        shutil.copy(STINT, command)
        return command

    def test_a_tool_that_is_displaced_is_named(self):
        self.write("a.c", "int main(void) {\n#pragma omp parallel\n;\n}\n")
        self.execute(CLANG, "-fopenmp", "a.c")
        self.record("./a.out", env={"OMP_TOOL_LIBRARIES": "libother.so"}, status=0)
        self.assertIn("did not load libother.so", self.done.stderr)

    def test_a_moved_prefix_with_a_space_and_a_colon(self):
        command = self.copy_of_stint("my tools:$LIB")
        modules = next(BUILD.glob("lib*/**/stint/openmp.so")).parent
        shutil.copytree(modules, command.parents[1] / modules.relative_to(BUILD))
        done = self.execute(command, "run", "--openmp", "--", "sh", "-c", f"{build(CLANG)} twins; true")
        self.assertIn("omp loop (twins+", done.stderr)
        self.assertNotIn("ld.so", done.stderr)

    def test_a_missing_module(self):
        done = self.execute(self.copy_of_stint("bare"), "run", "--openmp", "--", "sh", "-c", "exit 7", status=7)
        self.assertIn("--openmp did nothing: its module is not in", done.stderr)

    @not_emulated("a cross-built program has no run path to its runtime")
    def test_a_runtime_that_only_the_program_finds(self):
        self.write("libomp.so.5", "not a library")
        rows = self.record("env", "-u", "LD_LIBRARY_PATH", build(CLANG), "twins", env={"LD_LIBRARY_PATH": "."})
        self.assertEqual(sum(state(row) == "omp loop" for row in rows), 2)
        self.assertEqual(sum(float(row["sum"]) for row in self.report("--metric", "iterations")), 27)

    def test_a_static_program(self):
        self.execute(GCC, "-static", "-o", "fixed", self.write("fixed.c", "int main(void) { return 3; }"))
        self.assertIn("statically linked", self.stint("run", "--openmp", "./fixed", status=3).stderr)
        done = self.stint("sweep", "--openmp", "--runs", "1", "./fixed an argument", status=None)
        self.assertIn("statically linked", done.stdout + done.stderr)

    def test_a_program_without_openmp(self):
        done = self.stint("run", "--openmp", "--", "sh", "-c", "echo out; exit 4", status=4)
        self.assertEqual(done.stdout, "out\n")
        self.assertIn("--openmp saw nothing in sh: it started no OpenMP runtime", done.stderr)

    def test_the_users_own_preload_is_kept(self):
        self.execute(GCC, "-shared", "-fPIC", "-o", "own.so", self.write("own.c", "int omp_get_num_procs(void) { return 77; }"))
        rows = self.record(build(CLANG), "processors", "twins", env={"LD_PRELOAD": "./own.so"})
        self.assertEqual((self.done.stdout, regions(rows)), ("77\n", ["omp parallel (twins+2)"]))

    @not_emulated("qemu-user cannot run AddressSanitizer's runtime")
    def test_a_program_built_with_a_sanitizer(self):
        self.assertTrue(regions(self.record(build(GCC, "planted.c", "-fsanitize=address"), "twins", env={"ASAN_OPTIONS": "detect_leaks=0"})))

    def test_a_librarys_constructor_is_serial_time(self):
        self.write("slow.c", "#include <unistd.h>\n__attribute__((constructor)) static void load(void) { usleep(300000); }\n"
                             "void use(void) {}\n")
        self.write("a.c", "void use(void);\nint main(void) {\n#pragma omp parallel\nuse();\n}\n")
        self.execute(GCC, "-shared", "-fPIC", "-o", "libslow.so", "slow.c")
        for compiler, clock in (GCC, "counter"), (GCC, "monotonic"), (CLANG, "counter"):
            with self.subTest(compiler=compiler, clock=clock):
                self.execute(compiler, "-fopenmp", "a.c", "./libslow.so")
                rows = self.record("./a.out", env={"STINT_CLOCK": clock})
                serial = float(next(row["self"] for row in rows if row["name"] == "omp serial"))
                run = json.loads((self.folder / "p.json").read_text())["runs"][0]
                self.assertTrue(0.299 <= serial <= run["elapsed_ns"] / 1e9, serial)

    def test_bad_options(self):
        for option, words in (("--functions=warm", "hot"), ("--functions-include=(", "Unmatched"),
                              ("--functions-depth=0", "at least 1")):
            self.assertIn(words, self.stint("run", option, "true", status=125).stderr)


class Naming(OpenMPCase):
    def test_positions(self):
        self.record(build(CLANG), "schedules")
        loops = [path for path in self.positions() if path["name"] == "omp loop"]
        self.assertEqual({os.path.basename(path["file"]) for path in loops}, {"planted.c"})
        self.assertLessEqual({line_of("static"), line_of("dynamic")}, {path["line"] for path in loops})

    def test_names_hold_when_lines_shift(self):
        shifted = self.write("planted.c", "\n" * 17 + (PROGRAMS / "planted.c").read_text())
        names = [sorted(row["name"] for row in self.record(program, "twins"))
                 for program in (build(GCC), build(GCC, shifted))]
        self.assertEqual(*names)

    def test_libraries_that_came_and_went_at_one_address(self):
        self.execute(GCC, "-o", "host", self.write("host.c", OPEN_AND_CLOSE))
        for name in ("first", "other"):
            self.execute(GCC, "-g", "-fopenmp", "-shared", "-fPIC", f"-DNAME={name}", "-o", f"{name}.so", self.write("plugin.c", PLUGIN))
        rows = self.record("./host", "./first.so", "./other.so")
        self.assertEqual(regions(rows), ["omp parallel (first+1)", "omp parallel (other+1)"])
        self.assertGreaterEqual(float(next(row["sum"] for row in rows if row["name"] == "omp serial")), 0.1)

    def test_a_child_names_code_though_a_thread_held_the_loaders_lock_at_the_fork(self):
        self.execute(GCC, "-finstrument-functions", "-pthread", "-o", "host", self.write("host.c", FORK_WHILE_LISTING))
        self.assertIn("in_child", self.stint("run", "--functions", "./host").stderr)

    def test_a_cpp_method(self):
        source = self.write("grid.cpp", "namespace sea {\nstruct grid { void step(int); int cells; };\nvoid grid::step(int) {\n"
                            "auto one = [] { return 1; };\n#pragma omp parallel\ncells = one();\n}\n}\nint main() { sea::grid().step(1); }\n")
        for compiler in ("g++", "clang++-19"):
            self.assertEqual(regions(self.record(build(compiler, source))), ["omp parallel (sea::grid::step+2)"])

    def test_instances_of_a_constrained_template_stay_apart(self):
        source = self.write("work.cpp", "#include <type_traits>\nvolatile long sink;\n"
                            "template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0> void work(T n) {\n"
                            "#pragma omp parallel\nsink = n;\n}\nint main() { work(1); work(1L); }\n")
        names = sorted(regions(self.record(build("clang++-19", source))))
        self.assertEqual(len(names), 2)
        for name, argument in zip(names, ("int", "long")):
            self.assertRegex(name, rf"^omp parallel \((void )?work<{argument}\b")

    def test_gcc_and_clang_agree(self):
        expected = ["overloaded(double)+1", "overloaded(float)+1", "hidden::operator()+1",
                    "void instance<long>(long)+1", "void instance<int>(int)+1", "each+1", "with_lambda+2", "sea::tagged+1", "main+3", "main+9"]
        for compiler in ("g++", "clang++-19"):
            for level in ("-O0", "-O2"):
                self.assertCountEqual(regions(self.record(build(compiler, "names.cpp", level))), [f"omp parallel ({name})" for name in expected])

    def test_debug_information_in_its_own_file_then_none_then_no_symbols(self):
        shutil.copy(build(GCC), self.folder)
        self.execute("objcopy", "--only-keep-debug", "app", "app.debug")
        self.execute("objcopy", "--strip-debug", "--add-gnu-debuglink=app.debug", "app")
        self.assertEqual(regions(self.record("./app", "twins")), ["omp parallel (twins+2)"])
        (self.folder / "app.debug").unlink()
        self.assertRegex(*regions(self.record("./app", "twins")), r"^omp parallel \(twins at 0x\w+\)$")
        self.execute("strip", "app")
        self.assertRegex(*regions(self.record("./app", "twins")), r"^omp parallel \(app\+0x\w+\)$")
        self.assertIn("lacks symbols", self.done.stderr)

    def test_a_file_that_was_replaced_gives_no_false_names(self):
        shutil.copy(build(GCC), self.folder)
        rows = self.record("sh", "-c", f"./app twins && cp {build(CLANG)} app")
        self.assertRegex(*regions(rows), r"^omp parallel \(app\+0x\w+\)$")
        self.assertIn("is gone or has changed", self.done.stderr)


class Commands(OpenMPCase):
    def test_sweep_has_a_summary_for_each_cell(self):
        done = self.stint("sweep", "--openmp", "--runs", "3", "--param", "scene=twins,regions", f"{build(CLANG)} {{scene}}")
        self.assertEqual(sorted(re.findall(r"OpenMP, scene=(\w+):.* (\d+) parallel regions", done.stdout)), [("regions", "9"), ("twins", "3")])

    def test_compare_has_a_summary_for_each_side(self):
        done = self.stint("compare", "--openmp", "--runs", "4", "--run", f"{build(CLANG)} twins", f"{build(CLANG)} twins twins", status=None)
        self.assertEqual(re.findall(r"OpenMP, (\w+):.* (\d+) parallel regions", done.stdout), [("old", "3"), ("new", "6")])

    def test_the_example(self):
        self.record(build(CLANG, ROOT / "examples" / "openmp" / "mandelbrot.c"), "120", env={"OMP_NUM_THREADS": "2"})
        self.assertEqual([float(row["sum"]) for row in self.report("--metric", "iterations")], [120, 120])
