"""stint run --functions"""

import json

from harness import BUILD, CLANG, CLANGXX, ROOT, needs_plain_build, not_emulated
from support import PROGRAMS, TapCase

CALLS = PROGRAMS / "calls"
MODES = "--functions", "--functions=hot"
BRANCH = "tree;branch;own zone"
JUMPS = {"jumps": 1, "jumps;jumper": 5, "jumps;jumper;jumper": 5, "jumps;large_frame": 5, "jumps;leaf": 5,
         "jumps;returns_after_jump": 5, "jumps;returns_after_jump;jumper": 5, "jumps;returns_after_jump;jumper;jumper": 5}

THROWER = """
#define CALLED __attribute__((noinline))
volatile int sink;
namespace shapes {
template <class T> struct Box {
    CALLED ~Box() { sink = 1; }
    CALLED void open(T) { throw 1; }
};
}
CALLED static void first() { shapes::Box<int>().open(1); sink = 2; }
CALLED static void second() { throw 2; }
CALLED static void after() { sink = 3; }
void (*volatile cases[])() = {first, second};
int main() {
    for (int i = 0; i < 6 + sink / 9; i++)
        try { cases[i % 2](); } catch (int) {}
    after();
}
"""

GENERATOR = """
#include <coroutine>
#include <sys/mman.h>
#include <ucontext.h>
#define CALLED __attribute__((noinline))
struct Generator {
    struct promise_type {
        Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(int) { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<promise_type> handle;
};
volatile int sink;
CALLED void produce() { sink = 1; }
CALLED void consume() { sink = 2; }
Generator numbers() { for (int i = 0; i < 10; i++) { produce(); co_yield i; } }
CALLED void drain() {
    Generator generator = numbers();
    for (generator.handle.resume(); !generator.handle.done(); generator.handle.resume())
        consume();
    generator.handle.destroy();
}
int main() {
    drain();
    enum { SIZE = 1 << 18 };
    char *stack = (char *)mmap(0, 2 * SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack + SIZE, SIZE, PROT_NONE);
    static ucontext_t fiber, back;
    getcontext(&fiber);
    fiber.uc_stack = {stack, 0, SIZE};
    fiber.uc_link = &back;
    makecontext(&fiber, drain, 0);
    swapcontext(&back, &fiber);
}
"""

INLINED_JUMP = """
#include <setjmp.h>
static jmp_buf escape;
__attribute__((noinline)) void fail(void) { longjmp(escape, 1); }
__attribute__((always_inline)) static inline void parse(void) { fail(); }
int main(void) { if (!setjmp(escape)) parse(); }
"""


class Tree(TapCase):
    def test_times_and_own_zones(self):
        rows = self.profile("--functions", CALLS, "tree")
        self.assertEqual({name: (row["count"], row["sum"], row["self"]) for name, row in rows.items()}, {
            "tree": ("1", "43", "5"), "tree;branch": ("4", "36", "0"), BRANCH: ("4", "36", "0"),
            f"{BRANCH};inlined": ("12", "36", "12"), f"{BRANCH};inlined;slow_leaf": ("12", "24", "24"),
            "tree;slow_leaf": ("1", "2", "2")})
        self.assertNotIn("warning", self.done.stderr)

    def test_a_function_has_its_position(self):
        self.profile("--functions", CALLS, "busy")
        [leaf] = [path for path in json.loads((self.folder / "p.json").read_text())["paths"] if path["name"] == "leaf"]
        lines = (ROOT / "tests" / "taps" / "calls.c").read_text().splitlines()
        self.assertEqual((leaf["file"][-7:], lines[leaf["line"] - 1]), ("calls.c", "CALLED void leaf(void) {"))

    def test_hot_counts_every_call_and_times_long_ones(self):
        rows = self.profile("--functions=hot", CALLS, "busy")
        self.assertEqual((rows["busy;leaf"]["count"], rows["busy;leaf"]["estimated"]), ("300000", "1"))
        self.assertLessEqual(float(rows["busy;leaf"]["sum"]), float(rows["busy"]["sum"]) * 1.01)
        rows = self.profile("--functions=hot", CALLS, "tree")
        self.assertEqual((rows["tree"]["sum"], rows[f"{BRANCH};inlined"]["self"]), ("43", "12"))

    def test_the_hooks_cost_is_overhead_and_no_total_exceeds_the_outermost_call(self):
        for mode in MODES:
            with self.subTest(mode):
                self.profile(mode, CALLS, "branching")
                rows = self.report("--total", "--stats", "sum,self,overhead")
                total, outermost = rows.pop("total"), rows["branching"]
                self.assertAlmostEqual(float(total["sum"]), float(outermost["sum"]), delta=1e-5)
                self.assertAlmostEqual(float(total["self"]) + float(outermost["overhead"]), float(outermost["sum"]), delta=1e-5)
                self.assertGreater(float(outermost["overhead"]), 0.03)  # a tenth of a nanosecond for each call
                self.assertGreaterEqual(min(float(row["self"]) for row in rows.values()), 0)

    def test_recursion_is_summed_once(self):
        outermost = self.profile("--functions", CALLS, "recursion", "50")["recursion;descend"]
        flat = self.report("--flat")["descend"]
        self.assertEqual((flat["count"], flat["sum"]), ("50", outermost["sum"]))

    def test_past_the_depth_limit(self):
        self.done = self.stint("run", "--functions", "--flat", "-o", "p.json", CALLS, "recursion", "20000")
        self.assertEqual(self.report("--flat")["descend"]["count"], "999")
        self.assertEqual(list(self.report("--filter", "leaf")), ["recursion;leaf"])
        self.assertIn("19001 calls were dropped, past the depth limit", self.done.stderr)

    def test_callbacks_and_alloca(self):
        self.assertEqual(self.counts("--functions", CALLS, "odd_frames"), {
            "odd_frames": 1, "odd_frames;compare": 3, "odd_frames;grows_its_frame": 3,
            "odd_frames;grows_its_frame;leaf": 3})
        self.assertNotIn("longjmp", self.done.stderr)

    def test_threads_and_children(self):
        for mode in MODES:
            self.assertEqual(self.counts(mode, CALLS, "threads"), {"threads": 1, "worker": 4, "worker;leaf": 4000})
            self.assertEqual(self.counts(mode, CALLS, "forks"), {"forks": 1, "forks;leaf": 1, "leaf": 1})

    def test_signals_lose_no_call_of_the_program(self):
        for mode in MODES:
            self.assertEqual(self.counts(mode, CALLS, "interrupted")["interrupted;leaf"], int(self.done.stdout))
            self.assertNotIn("longjmp", self.done.stderr)

    def test_exit_and_kill(self):
        self.assertEqual(self.counts("--functions", CALLS, "exits", status=7), {"exits": 1})
        self.assertEqual(self.counts("--functions", CALLS, "crashes", status=None)["crashes;leaf"], 1)
        self.assertIn('this zone was open: "crashes"', self.done.stderr)

    def test_timeline(self):
        self.profile("--functions", "--trace", "t.json", CALLS, "threads")
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        self.assertEqual(sum(event["name"] == "leaf" for event in events), 4000)

    def test_a_zone_that_outlives_its_function_gets_the_cure(self):
        self.profile("--functions", CALLS, "wrapped")
        self.assertIn("--functions-exclude", self.done.stderr)
        self.assertEqual(self.counts("--functions-exclude", "_zone$", CALLS, "wrapped"),
                         {"wrapped": 1, "wrapped;wrapped": 1, "wrapped;wrapped;leaf": 1})

    def test_a_program_that_is_not_instrumented(self):
        self.assertIn("-finstrument-functions", self.stint("run", "--functions", "sh", "-c", "exit 5", status=5).stderr)


class Filters(TapCase):
    @needs_plain_build
    @not_emulated("it builds for the host")
    def test_on_the_smallest_stack(self):
        self.write("app.c", """#include <limits.h>
            #include <pthread.h>
            void leaf(void) {}
            void *work(void *unused) { leaf(); return unused; }
            int main(void) {
                pthread_t thread;
                pthread_attr_t small;
                return pthread_attr_init(&small) || pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN) ||
                       pthread_create(&thread, &small, work, 0) || pthread_join(thread, 0);
            }""")
        self.execute("gcc", "-g", "-finstrument-functions", "-pthread", "app.c", "-o", "app")
        self.assertEqual(self.counts("--functions-exclude", "leaf", "./app"), {"main": 1, "work": 1})

    def test_exclude_gives_the_time_to_the_caller(self):
        rows = self.profile("--functions-exclude", "^inl", "--functions-exclude", "branch", CALLS, "tree")
        self.assertEqual({name: row["self"] for name, row in rows.items()}, {
            "tree": "5", "tree;own zone": "12", "tree;own zone;slow_leaf": "24", "tree;slow_leaf": "2"})

    def test_include(self):
        self.assertEqual(self.counts("--functions-include", "leaf|tree", "--functions-exclude", "tree", CALLS, "tree"),
                         {"own zone": 4, "own zone;slow_leaf": 12, "slow_leaf": 1})

    def test_depth_counts_timed_functions(self):
        self.assertEqual(self.counts("--functions-depth", "2", "--functions-exclude", "branch", CALLS, "tree"),
                         {"tree": 1, "tree;own zone": 4, "tree;own zone;inlined": 12, "tree;slow_leaf": 1})
        self.assertEqual(self.counts("--functions-depth", "3", CALLS, "recursion", "5000"), {
            "recursion": 1, "recursion;descend": 1, "recursion;descend;descend": 1, "recursion;leaf": 1})


class Compilers(TapCase):
    def compile(self, compiler, *arguments):
        self.execute(compiler, "-g", "-finstrument-functions", *arguments)

    def test_libraries_that_share_an_address(self):
        for name in "one", "two":
            self.write(f"{name}.c", f"static void {name}(void) {{}}\nvoid start(void) {{ {name}(); }}\n")
            self.compile("cc", "-shared", "-fPIC", f"{name}.c", "-o", f"{name}.so")
        self.assertEqual(self.counts("--functions", CALLS, "plugins", "./one.so", "./two.so", "./one.so"),
                         {"plugins": 1, "plugins;start": 3, "plugins;start;one": 2, "plugins;start;two": 1})

    @not_emulated("qemu-user cannot run AddressSanitizer's runtime")
    def test_a_program_with_address_sanitizer(self):
        self.write("a.c", "static int get(int i) { int a[99] = {0}; return a[i]; }\nint main(void) { return get(1); }\n")
        self.compile("gcc", "-fsanitize=address", "a.c")
        self.assertEqual(self.counts("--functions-exclude", "none", "./a.out"), {"main": 1, "main;get": 1})

    @not_emulated("qemu-user cannot run ThreadSanitizer's runtime")
    def test_a_filter_is_no_race_for_thread_sanitizer(self):
        self.write("a.c", """#include <pthread.h>
            #include <unistd.h>
            void first(void) {} void second(void) {} void third(void) {}
            void *other(void *p) { usleep(50000); second(); return p; }
            int main(void) { pthread_t t; pthread_create(&t, 0, other, 0); first(); usleep(150000); third(); return pthread_join(t, 0); }""")
        self.compile(CLANG, "-fsanitize=thread", "a.c")
        self.assertEqual(self.counts("--functions-exclude", "third", "./a.out"),
                         {"main": 1, "main;first": 1, "other": 1, "other;second": 1})

    @not_emulated("on AArch64 the frame pointers decide")
    def test_alloca_after_longjmp(self):
        source = self.write("a.c", """
            #include <setjmp.h>
            static jmp_buf escape;
            void fail(void) { longjmp(escape, 1); }
            void parse(void) { fail(); }
            void report(volatile char *text) { *text = 0; }
            int main(int count, char **words) {
                if (!setjmp(escape))
                    parse();
                char text[count * 4096];
                report(text);
            }""")
        for compiler, level in ("gcc", "-O0"), ("gcc", "-O2"), (CLANG, "-O2"):
            self.compile(compiler, level, "-fno-inline", source)
            self.assertEqual(list(self.counts("--functions", "./a.out")), ["main", "main;parse", "main;parse;fail", "main;report"])

    def test_longjmp(self):
        for compiler, level in ("gcc", "-O0"), ("gcc", "-O2"), (CLANG, "-O2"):
            self.compile(compiler, level, f"-I{ROOT}/include", ROOT / "tests" / "taps" / "calls.c",
                         BUILD / "lib" / "libstint.a", "-lm")
            for mode in MODES:
                self.assertEqual(self.counts(mode, "./a.out", "jumps"), JUMPS, (compiler, level, mode))
                self.assertIn("longjmp", self.done.stderr)

    def test_an_inlined_function_that_was_left_is_said(self):
        self.write("a.c", INLINED_JUMP)
        self.compile(CLANG, "-O2", "a.c")
        self.profile("--functions", "./a.out")
        self.assertIn("an inlined function was left", self.done.stderr)

    def test_coroutines_on_the_threads_stack_and_on_a_fibers(self):
        self.write("generator.cpp", GENERATOR)
        for compiler, level in ("g++", "-O2"), (CLANGXX, "-O0"), (CLANGXX, "-O2"):
            self.compile(compiler, level, "-std=c++20", "generator.cpp")
            for mode in MODES:
                counts = self.counts(mode, "./a.out")
                produced = sum(count for name, count in counts.items() if name.endswith(";produce()"))
                self.assertEqual((counts["main;drain()"], counts["main;drain();consume()"], produced), (2, 20, 20),
                                 (compiler, level, mode))

    def test_exceptions_and_demangled_names(self):
        self.write("thrower.cpp", THROWER)
        for compiler in "g++", CLANGXX:
            for level in "-O0", "-O2":
                self.compile(compiler, level, "thrower.cpp")
                self.assertEqual(self.counts("--functions", "./a.out"), {
                    "main": 1, "main;first()": 3, "main;first();shapes::Box<int>::open(int)": 3,
                    "main;first();shapes::Box<int>::~Box()": 3, "main;second()": 3, "main;after()": 1},
                                 (compiler, level))
        self.assertEqual(self.counts("--functions-include", "^shapes::.*open", "./a.out"),
                         {"shapes::Box<int>::open(int)": 3})
