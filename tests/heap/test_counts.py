"""The figures of programs whose allocations are planted."""

import re
import signal

from support import PLANTED, PROGRAMS, HeapCase

ALLOCATORS = "", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"


class Counts(HeapCase):
    def with_each_allocator(self, *command):
        for allocator in ALLOCATORS:
            with self.subTest(allocator):
                run = self.count(*command, env={"LD_PRELOAD": allocator})
                self.assertNotIn("ld.so", run.done.stderr)
                yield run

    def test_each_function_of_c(self):
        for run in self.with_each_allocator(PLANTED, "kinds"):
            self.assertEqual(run.figures("every_kind"), (8, 1111111, 1111111, 0))
            self.assertEqual(run.figures("resize"), (4, 5037, 0, 20))

    def test_each_operator_of_cpp(self):
        for run in self.with_each_allocator(PROGRAMS / "objects"):
            self.assertEqual(run.figures("main", "every_form"), (8, 1 + 10 + 0 + 8 + 100 + 256 + 1024 + 1000, 0, 0))
            self.assertEqual(run.figures("main", "fill_map"), (50, 2000, 2000, 0))
            self.assertEqual(run.figures("main", "leak_text"), (2, 1032, 0, 1032))

    def test_who_held_the_peak_and_what_was_left(self):
        run = self.count(PLANTED, "peak")
        self.assertEqual(run.figures("early"), (1, 3000000, 0, 0))
        self.assertEqual(run.figures("held"), (1, 2000000, 2000000, 0))
        self.assertEqual(run.figures("spike"), (1, 4000000, 4000000, 0))
        self.assertEqual(run.figures("leak"), (1, 1000, 0, 1000))
        self.assertEqual(run.figures(), (104, 309001000, 6000000, 1000))

    def test_random_work_of_threads_agrees_with_its_model(self):
        for seed in range(4):
            run = self.count(PLANTED, "modelled", seed, env={"LD_PRELOAD": ALLOCATORS[seed % 3]})
            lines = [line.split() for line in run.done.stdout.splitlines()]
            self.assertEqual(len(lines), 4)
            for name, *figures in lines:
                self.assertEqual(run.figures(name), tuple(map(int, figures)), (seed, name))

    def test_threads_that_race_lose_nothing(self):
        allocations, allocated, peak, leaked = self.count(PLANTED, "racing", 300000).figures("site_0")
        self.assertEqual((allocations, allocated, leaked), (900000, 900000000, 8000))
        self.assertIn(peak, (9000, 10000, 11000))

    def test_short_threads_and_their_last_destructors(self):
        run = self.count(PLANTED, "churn", 120)
        self.assertEqual(run.figures("temporary")[:2], (1080, 10800))
        allocations, _, _, leaked = run.figures("in_destructor")
        self.assertEqual((allocations, leaked), (360 * 5, 360 * 8))

    def test_a_child_does_not_free_its_parent_s_blocks(self):
        run = self.count(PLANTED, "forking")
        self.assertEqual(run.figures("held"), (1, 2000000, 2000000, 2000000))
        self.assertEqual(run.figures("temporary"), (5, 50, 10, 0))
        self.assertIn("The peaks of 2 processes add up to", run.done.stderr)

    def test_a_process_has_one_peak_and_one_end_across_exec(self):
        self.assertEqual(self.count(PLANTED, "replaced").figures(), (105, 312001000, 6000000, 1000))

    def test_resident_memory_outside_the_heap_also_after_a_kill(self):
        for number in 0, signal.SIGKILL.value:
            run = self.count(PLANTED, "mapped", number, status=None)
            self.assertEqual(run.figures("spike"), (1, 4000000, 4000000, 4000000))
            self.assertAlmostEqual(run.total("(outside the heap)", "resident") / 2**20, 67, delta=3)
            self.assertRegex(run.done.stderr, r"Resident memory peaked 6\d\.\d MiB above the heap")

    def test_a_block_of_over_four_gigabytes(self):
        run = self.count(PLANTED, "huge")
        size = 5 << 30 if run.done.stdout == "yes\n" else 0
        self.assertEqual(run.figures("huge")[1:], (size, size, 0))

    def test_recursion_fibers_and_signal_handlers(self):
        run = self.count(PLANTED, "shapes")
        self.assertEqual(run.figures("main", "shapes", "descend", "temporary")[0], 4)
        self.assertEqual(run.figures("in_fiber", "temporary")[0], 3)
        [handler] = [row for row in run.rows if row["name"].endswith("in_handler") and row["metric"] == "allocations"]
        self.assertRegex(handler["name"], "^_start;.*;main;shapes;")
        self.assertEqual(handler["sum"], "4")

    def test_libraries_that_come_and_go_keep_their_own_operators(self):
        run = self.count(PLANTED, "plugins", *(PROGRAMS / name for name in ("first.so", "second.so", "first.so")))
        self.assertEqual(run.figures("run", "in_first"), (2, 8, 0, 0))
        self.assertEqual(run.figures("run", "in_second"), (1, 4, 0, 0))

    def test_the_file_does_not_grow_with_time(self):
        sizes = []
        for count in 100, 1000000:
            self.assertEqual(self.count(PLANTED, "counted", count, 0, 0).figures()[0], count)
            sizes.append((self.folder / "run.json").stat().st_size)
        self.assertLess(sizes[1], sizes[0] + 300)

    def test_totals_equal_valgrind_s(self):
        query = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 500) select max(hex(i)) from n"
        for command in ["sqlite3", ":memory:", query], [PROGRAMS / "planted", "peak"]:
            told = self.execute("valgrind", "--run-libc-freeres=no", "--undef-value-errors=no", *command).stderr
            found = re.search(r"at exit: (\d+) bytes.*?usage: (\d+) allocs \d+ frees (\d+) bytes", told.replace(",", ""), re.S)
            allocations, allocated, _, leaked = self.count(*command).figures()
            self.assertEqual((leaked, allocations, allocated), tuple(map(int, found.groups())))


class Refusals(HeapCase):
    def build(self, source, *options):
        self.write("app.c", source)
        self.execute("gcc", "app.c", "-o", "app", *options)
        return self.stint("run", "--heap", "./app").stderr

    def test_a_program_that_never_allocates(self):
        told = self.build("int main(void) { return 0; }")
        self.assertIn("0 allocations", told)
        self.assertNotIn("warning", told)

    def test_a_full_arena(self):
        told = self.stint("run", "--heap", PLANTED, "churn", 100, env={"STINT_ARENA_MB": "1"}).stderr
        self.assertRegex(told, r"arena of 1024 KiB is full: [1-9]\d* calls were dropped")

    def test_a_static_program(self):
        self.assertIn("statically linked", self.build("int main(void) { return 0; }", "-static"))

    def test_a_program_with_its_own_allocator(self):
        told = self.build("""#include <stdio.h>
            static char pool[1 << 20], *next = pool;
            void *malloc(size_t size) { return (next += (size + 15) & -16) - ((size + 15) & -16); }
            void free(void *block) {}
            int main(void) { return puts("hello") < 0; }""")
        self.assertIn("has a malloc of its own", told)
        self.assertNotIn("0 allocations", told)

    def test_a_program_with_a_sanitizer(self):
        told = self.build("#include <stdlib.h>\nint main(void) { free(malloc(1)); }", "-fsanitize=address")
        self.assertIn("has a sanitizer", told)
