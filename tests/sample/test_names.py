"""The names of sampled functions."""

import json
import re

from harness import CLANGXX, Case, needs_plain_build, not_emulated

SPIN = """
#include <time.h>
static volatile unsigned long sink;
#define SPIN for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;) for (int i = 0; i < 200000; i++) sink = sink + i
#define APART __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))
"""
C = SPIN + """
static INLINED void inner(void) { SPIN; }
APART void outer(void) { inner(); sink = 1; }
static APART void init(void) { SPIN; }
APART int even(int n);
APART int odd(int n) { if (n) return even(n - 1) * sink; SPIN; return 0; }
APART int even(int n) { return odd(n - 1) * sink; }
void other(void);
int main(void) { outer(); init(); other(); odd(2000); sink = 2; }
"""
OTHER = SPIN + "static APART void init(void) { SPIN; }\nvoid other(void) { init(); sink = 1; }\n"
CPP = SPIN + """
#include <string>
namespace io { struct Parser {
    APART std::string run(const std::string &text) { SPIN; return text; }
    APART void put(int) { SPIN; }
    APART void put(double) { SPIN; }
}; }
namespace { struct Hidden { static INLINED void step() { SPIN; } }; }
namespace ns { template <typename T> APART auto next(T x) -> decltype(x + 1) { SPIN; return x; } }
template <typename T> APART void only(T) { SPIN; }
int main() {
    io::Parser parser;
    parser.run("x"), parser.put(1), parser.put(1.0), only(std::string("y")), Hidden::step(), sink = ns::next(sink);
    auto work = [](int) APART { SPIN; };
    work(3);
    sink = 2;
}
"""


@needs_plain_build
@not_emulated("qemu-user has its own threads and stacks")
class Names(Case):
    def sample(self):
        """The paths from `main` on that have time of their own, or else the program's stripped functions."""
        self.done = self.stint("run", "--sample", "-o", "p.json", "./app")
        rows = self.rows("report", "p.json", "--metric", "on_cpu")
        return {re.sub(r"^.*?;(main(;|$)|app\+)", r"\1", row["name"]) for row in rows if float(row["self"]) > 0.015}

    def build_c(self, *flags):
        self.execute("gcc", "-O1", *flags, self.write("a.c", C), self.write("b.c", OTHER), "-o", "app")

    def test_inlined_static_and_recursive_functions(self):
        self.build_c("-g")
        self.assertEqual(self.sample(), {"main;outer;inner", "main;init (a.c)", "main;other;init (b.c)", "main;odd;even;odd"})
        self.assertRegex(self.done.stderr, rf"\ninner .* a\.c:{C[:C.index('void inner')].count(chr(10)) + 1}\n")

    def test_a_separate_debug_file(self):
        self.build_c("-g")
        self.execute("objcopy", "--only-keep-debug", "app", "app.debug")
        self.execute("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
        self.assertIn("main;outer;inner", self.sample())

    def test_a_stripped_function_is_one_row_named_by_its_start(self):
        self.build_c()
        symbols = re.findall(r"(?m)^(\w+) [Tt] (outer|init|odd)$", self.execute("nm", "app").stdout)
        self.execute("strip", "app")
        self.assertEqual({name.split(";")[-1] for name in self.sample()}, {f"app+{int(start, 16):#x}" for start, _ in symbols})

    def test_lambdas_stay_apart_without_debug_information(self):
        body = "[]() APART { SPIN; }"
        self.execute("g++", "-O1", "-fno-ipa-icf", self.write("a.cpp", f"{SPIN}int main() {{ {body}(); {body}(); }}"), "-o", "app")
        self.assertEqual(self.sample(), {"main;main::lambda (#1)", "main;main::lambda (#2)"})

    def test_cpp_names_are_short_unless_they_collide(self):
        for compiler in "g++", CLANGXX:
            with self.subTest(compiler):
                self.execute(compiler, "-O1", "-g", self.write("a.cpp", CPP), "-o", "app")
                self.assertEqual(self.sample(), {f"main;{name}" for name in (
                    "io::Parser::run", "io::Parser::put (int)", "io::Parser::put (double)", "only", "ns::next", "Hidden::step", "main::lambda")})
                paths = json.loads((self.folder / "p.json").read_text())["paths"]
                [run] = {(path["full_name"][:15], path["file"].split("/")[-1], path["line"]) for path in paths
                         if path["name"] == "io::Parser::run"}
                self.assertEqual(run, ("io::Parser::run", "a.cpp", CPP[:CPP.index("run(")].count("\n") + 1))

    def test_rust_names(self):
        symbols = {"_ZN60_$LT$app..Grid$LT$T$GT$$u20$as$u20$core..ops..drop..Drop$GT$4drop17h0123456789abcdefE": "app::Grid::drop",
                   "_RINvNtCs1234_3app5solve4stepmEB4_": "app::solve::step"}
        source = SPIN + "".join(f'void f{i}(void) __asm__("{symbol}");\nAPART void f{i}(void) {{ SPIN; }}\n'
                                for i, symbol in enumerate(symbols))
        self.execute("gcc", "-O1", self.write("a.c", source + "int main(void) { f0(); f1(); sink = 2; }"), "-o", "app")
        self.assertEqual(self.sample(), {f"main;{name}" for name in symbols.values()})

    def test_a_file_that_was_replaced_gives_no_false_names(self):
        self.build_c("-g")
        done = self.stint("run", "--sample", "sh", "-c", "./app && cp app copy && mv copy app")
        self.assertIn("is gone or has changed", done.stderr)
        self.assertNotIn("outer", done.stderr)
