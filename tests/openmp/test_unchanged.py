"""A program does the same with the tap as without it, on the runtime that it would have had."""

import shutil

from harness import not_emulated
from support import CLANG, GCC, PROGRAMS, OpenMPCase, build, last, total


class UnchangedCase(OpenMPCase):
    def assert_prints(self, expected, *command, **keywords):
        """Without the tap and with it. Gives the rows."""
        self.assertEqual(self.execute(*command, **keywords).stdout.strip(), expected)
        rows = self.record(*command, **keywords)
        self.assertEqual(self.done.stdout.strip(), expected)
        return rows


class OnLibgomp(UnchangedCase):
    def play(self, scene, expected, **keywords):
        rows = self.assert_prints(expected, build(GCC, "behaviour.c"), scene, **keywords)
        self.assertGreater(total(rows, "omp parallel", "count"), 0)
        self.assertNotIn("still in", self.done.stderr)
        return rows

    def test_the_default_schedule(self):
        self.assertIn("runtime: dynamic", " ".join(map(last, self.play("default_schedule", "2 1 28"))))

    def test_scan(self):
        self.play("scan", "4950")

    def test_conditional_lastprivate(self):
        self.play("conditional_lastprivate", "98")

    @not_emulated("qemu-user keeps the limit of the stack to itself")
    def test_workers_have_the_stacks_that_the_limit_gives(self):
        self.assert_prints("256", "sh", "-c", f"ulimit -s 262144; exec {build(GCC, 'behaviour.c')} stack_size")

    def test_entry_points_that_the_tap_does_not_know(self):
        self.play("allocator_and_target", "45")

    def test_a_tasks_data_is_whole_and_aligned(self):
        self.assertEqual(total(self.play("task_data", "4"), "omp task", "count"), 4)

    def test_detached_tasks_get_their_events(self):
        self.assertEqual(total(self.play("detached", "26"), "omp task", "count"), 4)

    def test_task_reductions(self):
        self.play("task_reductions", "3 10 4950 10100 7")
        self.assertEqual((self.count("reductions"), self.count("tasks")), (5, 3 + 5 + 4 + 4 + 1))

    def test_cancelled_tasks_are_still_discarded(self):
        rows = self.play("cancelled_tasks", "0", env={"OMP_CANCELLATION": "true"})
        self.assertEqual((self.count("tasks"), total(rows, "omp task", "count")), (6, 1))

    def test_doacross_loops_of_any_depth(self):
        self.assertEqual(total(self.play("doacross", "100 512"), "omp lock wait", "count"), 98)

    def test_copyprivate_is_one_barrier_for_all(self):
        rows = self.play("copyprivate", "15")
        self.assertEqual(total(rows, "omp single", "count"), 1)
        self.assertEqual(total(rows, "omp barrier", "count"), 3 * self.count("barriers"))

    def test_the_calls_of_an_old_compiler(self):
        self.assertEqual(total(self.play("old_compiler", "50"), "omp loop", "count"), 3)
        self.assertEqual([float(row["sum"]) for row in self.report("--metric", "iterations")], [50])

    def test_threads_that_exit(self):
        self.assertEqual(total(self.play("thread_exits", "3 3"), "omp parallel", "count"), 9)

    def test_a_fork_inside_a_task(self):
        self.assertEqual(total(self.play("fork_in_task", "3 3"), "omp parallel", "count"), 7)

    def test_an_exit_inside_a_region(self):
        self.assert_prints("leaving", build(GCC, "behaviour.c"), "exit_in_region")
        self.assertIn("still in", self.done.stderr)

    def test_dlsym_finds_only_the_runtimes_own_functions(self):
        self.play("look_up", "3 libgomp 0")

    def test_objects_and_exceptions(self):
        self.assertEqual(total(self.assert_prints("10 10 0", build("g++", "objects.cpp")), "omp task", "count"), 5)

    def test_libomp_is_not_needed(self):
        self.write("libomp.so.5", "not a library")
        self.play("scan", "4950", env={"LD_LIBRARY_PATH": "."})


class Libraries(UnchangedCase):
    def setUp(self):
        super().setUp()
        self.execute(GCC, "-o", "host", PROGRAMS / "host.c")

    def plugin(self, name, *flags, compiler=GCC):
        self.execute(compiler, "-O2", "-g", "-fopenmp", "-shared", "-fPIC", *flags, "-o", name, PROGRAMS / "plugin.c")
        return f"./{name}"

    def plugin_with_own_copy(self, name, *flags):
        """As Python's wheels bring libgomp under another name."""
        runtime = self.execute(GCC, "-print-file-name=libgomp.so.1").stdout.strip()
        shutil.copy(runtime, self.folder / "libgomp-2.so")
        self.plugin(name, "-Wl,-rpath,$ORIGIN", *flags)
        for file in self.folder / "libgomp-2.so", self.folder / name:
            file.write_bytes(file.read_bytes().replace(b"libgomp.so.1\0", b"libgomp-2.so\0"))
        return f"./{name}"

    def assert_works(self, times, *command, **keywords):
        rows = self.assert_prints(" ".join(["6"] * times), *command, **keywords)
        counts = [total(rows, f"omp {name}", "count") / times for name in ("parallel", "loop", "critical")]
        self.assertEqual(counts, [3, 3, 7])
        self.assertEqual(sum(float(row["sum"]) for row in self.report("--metric", "iterations")), 3 * times)
        self.assertNotIn("still in", self.done.stderr)

    def test_each_compilers_runtime_may_come_by_dlopen(self):
        self.assert_works(2, "./host", self.plugin("gcc.so", "-fno-plt"))
        self.assert_works(2, "./host", self.plugin("clang.so", compiler=CLANG))
        self.assert_works(4, "./host", "./gcc.so", "./clang.so")

    def test_each_library_keeps_its_own_copy_of_libgomp(self):
        first, second = self.plugin("first.so"), self.plugin_with_own_copy("second.so")
        for binding in "", "1":
            self.assert_works(4, "./host", first, second, env={"LD_BIND_NOW": binding})
            self.assert_works(4, "./host", first, f"+{second}", env={"LD_BIND_NOW": binding})

    def test_regions_in_constructors_and_destructors(self):
        first, second = self.plugin("first.so", "-DUNASKED"), self.plugin_with_own_copy("second.so", "-DUNASKED")
        self.assert_works(8, "./host", first, second)
        self.execute(GCC, "-o", "linked", self.write("main.c", "int main(void) {}"), "-Wl,--no-as-needed", first)
        self.assert_works(2, "./linked")

    def test_a_library_that_was_linked_without_the_runtime(self):
        self.execute(GCC, "-O2", "-fopenmp", "-fPIC", "-c", PROGRAMS / "plugin.c")
        self.execute(GCC, "-shared", "-o", "bare.so", "plugin.o")
        self.execute(GCC, "-fopenmp", "-Wl,--no-as-needed", "-o", "host", PROGRAMS / "host.c")
        self.assert_works(2, "./host", "./bare.so")
