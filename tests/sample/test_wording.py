"""What is said about samples fits the case."""

from harness import STINT, Case, needs_plain_build, not_emulated

SPINNER = "volatile long sum;\nint main(void) { for (long i = 0; i < 100000000; i++) sum += i; }\n"
# Two stacks whose long inner names fill the line.
TWINS = """#include <stdlib.h>
void an_inner_function_with_a_rather_long_name(void) { free(malloc(1)); }
void its_caller_that_has_a_long_name(void) { an_inner_function_with_a_rather_long_name(); }
void left(void) { its_caller_that_has_a_long_name(); }
void right(void) { its_caller_that_has_a_long_name(); }
int main(void) { left(); right(); }
"""


@needs_plain_build
@not_emulated("it builds for the host")
class Wording(Case):
    def build(self, source):
        self.execute("gcc", "-g", "-fno-builtin", self.write("app.c", source), "-o", "app")

    def test_samples_alone(self):
        self.build(SPINNER)
        done = self.execute("prlimit", "--sigpending=1000", STINT, "run", "--sample=10000", "--trace", "t.json", "-o", "p.json", "./app")
        self.assertRegex(done.stderr, "`ulimit -i` allows too few|perf events are denied")
        self.assertIn("estimate from samples", self.stint("report", "p.json", "--metric", "on_cpu_by_line").stdout)
        refusal = self.stint("scan", "t.json", status=2).stderr
        self.assertIn("stint run -o", refusal)
        self.assertNotIn("--pattern", refusal)

    def test_stacks_that_would_look_alike(self):
        self.build(TWINS)
        shown = self.stint("run", "--heap", "./app").stderr
        for caller in "left", "right":
            self.assertRegex(shown, f"{caller} > its_caller.* > an_inner")
