"""Verdicts on sampled functions."""

import json
import random

from harness import Case, needs_plain_build, not_emulated
from stacks import sampled

OLD = {"main;parse;lex": 2000, "main;check;lex": 1000, "main;check": 4000, "main;emit": 2950, "main;log": 50}


class Saved(Case):
    def compare(self, new, status, old=OLD):
        noise = random.Random(7)
        for side, stacks in ("old", old), ("new", new):
            for run in range(8):
                times = {stack: round(time * noise.gauss(1, 0.003)) for stack, time in stacks.items()}
                self.write(f"{side}/{run}.json", sampled({"main": {"on_cpu": times}}, run=f"{side}{run}"))
        document = json.loads(self.stint("compare", "old", "new", "--format", "json", status=status).stdout)
        self.headline = document["headline"]
        return {row["name"]: row["verdict"] for row in document["rows"] if row["name"] not in ("total", "geomean")}

    def test_the_function_is_named_whatever_called_it(self):
        verdicts = self.compare({**OLD, "main;parse;lex": 2300, "main;check;lex": 1150}, 1)
        self.assertEqual(verdicts, {"lex": "slower", "check": "same", "emit": "same"})
        self.assertRegex(self.headline, r"^lex .*1[45]")

    def test_a_function_under_one_percent_does_not_gate(self):
        self.assertNotIn("log", self.compare({**OLD, "main;log": 90}, 0))
        self.assertEqual(self.compare({**OLD, "main;log": 200}, 1)["log"], "slower")

    def test_a_new_caller_or_a_detail_is_no_change(self):
        new = {**OLD, "main;wrapper;emit [int]": OLD["main;emit"]}
        del new["main;emit"]
        self.assertEqual(set(self.compare(new, 0).values()), {"same"})

    def test_the_sampler_s_start_in_each_process_is_no_change(self):
        for side, threads, unsampled in ("old", 1, 1), ("new", 101, 36):
            for run in range(8):
                document = json.loads(sampled({"main": {"on_cpu": {"main": 100 + run / 100, "(not sampled)": unsampled + run / 100}}},
                                              run=f"{side}{run}"))
                everyone = [{"labels": {"run": f"{side}{run}", "thread": str(thread)}} for thread in range(threads)]
                self.write(f"{side}/{run}.json", json.dumps({**document, "participants": everyone}))
        for sides in ("old", "new"), ("new", "old"):
            self.assertIn("compare them without --sample", self.stint("compare", *sides, status=3).stderr)

    def test_a_few_samples_more_leave_no_doubt(self):
        for side, rare in ("old", [1, 1, 1, 1, 1, 1, 4, 1]), ("new", [1, 4, 4, 1, 5, 1, 4, 4]):
            for run, time in enumerate(rare):
                self.write(f"{side}/{run}.json", sampled({"main": {"on_cpu": {"main": 100 - time + run / 100, "copy": time}}},
                                                         run=f"{side}{run}"))
        self.assertEqual(self.stint("compare", "old", "new").stderr, "")

    def test_an_interval_allows_for_an_old_side_with_few_samples(self):
        for run in range(20):
            self.write(f"old/{run}.json", sampled({"main": {"on_cpu": {"main": 100, **({"parse": 1} if run < 3 else {})}}}, run=f"o{run}"))
            self.write(f"new/{run}.json", sampled({"main": {"on_cpu": {"main": 100, "parse": 15 + run / 100}}}, run=f"n{run}"))
        rows = json.loads(self.stint("compare", "old", "new", "--format", "json", status=1).stdout)["rows"]
        [row] = [row for row in rows if row["name"] == "parse"]
        self.assertAlmostEqual(row["change"], 15.095 / 0.15 - 1, places=3)
        self.assertGreater(row["high"], 4 * row["low"])

    def test_ticks_in_the_kernel_blame_no_other_function(self):
        for run in range(100):
            read = 4 if run % 6 == 0 else 0
            for side, stacks in ("old", {"work": 26}), ("new", {"work": 26.67 - read, **({"read": read} if read else {})}):
                self.write(f"{side}/{run}.json", sampled({"main": {"on_cpu": stacks}}, run=f"{side}{run}"))
        rows = json.loads(self.stint("compare", "old", "new", "--threshold", "1%", "--format", "json", status=None).stdout)["rows"]
        [row] = [row for row in rows if row["name"] == "work"]
        self.assertNotEqual(row["verdict"], "slower")

    def test_a_new_function_counts_in_the_total(self):
        self.assertEqual(self.compare({**OLD, "main;audit": 2000}, 1)["audit"], "added")


PROGRAM = """
#include <time.h>
static volatile unsigned long sink;
#define SPIN(name, ms) __attribute__((noinline)) void name(void) { \\
    for (clock_t end = clock() + ms * 1000; clock() < end;) for (int i = 0; i < 200000; i++) sink += i; }
SPIN(steady, 30) SPIN(changed, MS)
int main(void) { steady(); changed(); }
"""


@needs_plain_build
@not_emulated("qemu-user has its own threads and stacks")
class Paired(Case):
    def test_two_programs_that_know_nothing_of_stint(self):
        for side, time in ("old", 30), ("new", 120):
            self.execute("gcc", "-O1", f"-DMS={time}", self.write("a.c", PROGRAM), "-o", side)
        done = self.stint("compare", "--run", "--sample", "-r", "10", "--threshold", "40%", "--format", "json", "./old", "./new", status=1)
        verdicts = {row["name"]: row["verdict"] for row in json.loads(done.stdout)["rows"] if row["metric"] == "on_cpu"}
        self.assertEqual(verdicts["changed"], "slower")
        self.assertNotEqual(verdicts["steady"], "slower")
