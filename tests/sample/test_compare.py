"""Verdicts on sampled functions."""

import json
import random
from collections import Counter

from harness import Case, needs_plain_build, not_emulated
from stacks import sampled

OLD = {"main;parse;lex": 2000, "main;check;lex": 1000, "main;check": 4000, "main;emit": 2950, "main;log": 50}


class Planted(Case):
    def verdicts(self, *options, status, sides=("old", "new")):
        document = json.loads(self.stint("compare", *sides, "--format", "json", *options, status=status).stdout)
        self.headline, self.notes = document["headline"], " ".join(document["notes"])
        self.figures = {row["name"]: row for row in document["rows"]}
        return {row["name"]: row["verdict"] for row in document["rows"] if row["name"] not in ("total", "geomean")}

    def compare(self, new, status, old=OLD, runs=8, options=(), waits=({}, {})):
        noise = random.Random(7)
        for side, stacks, waited in zip(("old", "new"), (old, new), waits):
            for run in range(runs):
                times = {stack: round(time * noise.gauss(1, 0.003)) for stack, time in stacks.items()}
                self.write(f"{side}/{run}.json", sampled({"main": {"on_cpu": times, "off_cpu": waited}}, run=f"{side}{run}"))
        return self.verdicts(*options, status=status)

    def draw(self, runs, old, new):
        """Each side is a function that gives the stacks of a run."""
        for side, stacks in ("old", old), ("new", new):
            for run in range(runs):
                times = {stack: time for stack, time in stacks(run).items() if time}
                self.write(f"{side}/{run}.json", sampled({"main": {"on_cpu": times}}, run=f"{side}{run}"))


REST = {"main;emit": 3000, "main;emit;copy": 1000}
# The same 6,000 ms under other names.
MOVES = {
    "no debug information": ({"main;scan": 1000, "main;scan;seen": 4000, "main;scan;seen;map": 1000}, {"main;scan": 6000}),
    "all is inlined": ({"main;scan": 5000, "main;scan;seen": 1000}, {"main": 6000}),
    "inlined in one caller": ({"main;scan": 2000, "main;scan;copy": 4000}, {"main;scan": 6000}),
    "inlined at one call": ({"main;scan": 2000, "main;scan;copy": 4000}, {"main;scan": 5000, "main;scan;copy": 1000}),
    "two levels": ({"main;scan": 2000, "main;scan;emit;copy": 4000}, {"main;scan": 6000}),
    "renamed": ({"main;scan": 6000}, {"main;search": 6000}),
    "split": ({"main;scan": 6000}, {"main;scan": 2000, "main;finish": 4000}),
    "stripped": ({"main;scan": 2000, "main;scan;seen": 4000}, {"main;app+0x10": 2000, "main;app+0x10;app+0x90": 4000}),
    "out of reach": ({"main;scan": 6000}, {"main;scan": 1000, "(not sampled)": 5000}),
}


class Moves(Planted):
    def test_time_that_only_moves_is_no_change(self):
        for case, (old, new) in MOVES.items():
            self.compare({**REST, **new}, None, {**REST, **old})
            for sides in ("old", "new"), ("new", "old"):
                with self.subTest(case=case, sides=sides):
                    self.assertFalse({"slower", "faster"} & set(self.verdicts(status=0, sides=sides).values()))
                    self.assertRegex(self.headline, r"^Nothing (got|was shown to be) slower\.$")

    def test_nor_is_it_by_the_plain_change_of_one_run(self):
        for case, (old, new) in MOVES.items():
            self.compare({**REST, **new}, None, {**REST, **old}, runs=1)
            for sides in ("old", "new"), ("new", "old"):
                with self.subTest(case=case, sides=sides):
                    self.verdicts("--fail-above", "10%", status=0, sides=sides)

    def test_each_of_many_callers_may_lose_too_little_to_notice(self):
        noise = random.Random(5)

        def stacks(inlined, slower=0):
            calls = {f"main;c{i};outer;helper": inlined + slower for i in range(8) if inlined + slower}
            return lambda run: {"main;outer;helper": 5, **calls,
                                **{f"main;c{i}": round(noise.gauss(110 - inlined, 15)) for i in range(8)}}

        for _ in range(10):
            self.draw(8, stacks(0), stacks(10))
            for sides in ("old", "new"), ("new", "old"):
                self.assertEqual(self.verdicts(status=0, sides=sides)["helper"], "unclear")
                self.assertNotIn("helper", self.headline)
        self.draw(8, stacks(0), stacks(0, slower=30))
        self.assertEqual(self.verdicts(status=1)["helper"], "slower")

    def test_a_function_that_is_partly_inlined(self):
        noise = random.Random(2)
        for _ in range(5):
            self.draw(12, lambda run: {"main;match": round(noise.gauss(300, 40)), "main;match;single": 30, "main;match;class": 200},
                      lambda run: {"main;match": round(noise.gauss(275, 40)), "main;match;expand;single": 55,
                                   "main;match;expand;single;class": 200})
            for sides in ("old", "new"), ("new", "old"):
                self.assertEqual(self.verdicts(status=0, sides=sides)["single"], "unclear")

    def test_a_function_under_another_name_is_not_why_the_runs_got_longer(self):
        self.compare({**REST, "main;app+0x10": 6000}, None, {**REST, "main;scan": 6000})
        for file in self.folder.glob("*/*.json"):
            document = json.loads(file.read_text())
            document["runs"][0]["elapsed_ns"] = 2e10 if file.parent.name == "new" else 1e10
            file.write_text(json.dumps(document))
        self.verdicts(status=0)

    def test_the_headline_blames_no_function_that_chance_explains(self):
        old = {f"main;f{i}": 40 for i in range(10)}
        self.compare({**dict.fromkeys(old, 46), "main;f0": 68}, 1, old, runs=1, options=("--fail-above", "10%"))
        self.assertRegex(self.headline, "^The total got")

    def test_a_real_loss_below_a_new_caller_fails_with_one_run(self):
        self.compare({"main": 300, "main;push": 1, "main;push;print": 74}, 1, {"main": 300, "main;push": 1, "main;print": 12},
                     runs=1, options=("--fail-above", "50%"))
        self.assertRegex(self.headline, "^print got")

    def test_nor_does_it_fail_the_total_of_a_filter(self):
        for case, (old, new) in MOVES.items():
            self.compare({**REST, **new}, None, {**REST, **old})
            for sides in ("old", "new"), ("new", "old"):
                with self.subTest(case=case, sides=sides):
                    self.verdicts("--filter", "^(scan|emit)$", status=0, sides=sides)

    def test_a_filter_does_not_hide_where_the_time_came_from(self):
        old, new = MOVES["inlined at one call"]
        self.assertNotEqual(self.compare({**REST, **new}, None, {**REST, **old}, options=("--filter", "scan"))["scan"], "slower")

    def test_a_function_is_slower_with_what_is_inlined_in_it(self):
        for old, new in (({"main;scan": 1000, "main;scan;seen": 5000}, {"main;scan": 7200}),
                         ({"main;scan": 6000}, {"main;scan": 1000, "main;scan;seen": 6200})):
            verdicts = self.compare({**new, "main;emit": 1800}, 1, {**old, "main;emit": 3000})
            self.assertEqual(verdicts, {"scan": "slower", "emit": "faster"})
            self.assertRegex(self.headline, r"^scan got 20% slower, from (5\.99|6\.0\d) s to 7\.[12]")

    def test_a_function_is_slower_although_another_is_faster(self):
        verdicts = self.compare({**OLD, "main;emit": 3950, "main;check": 3000}, 1)
        self.assertEqual(verdicts, {"emit": "slower", "check": "faster", "lex": "same"})

    def test_a_caller_explains_only_what_lies_below_it(self):
        self.assertEqual(self.compare({**OLD, "main;parse;lex": 3000, "main;check": 3000}, 1)["lex"], "slower")

    def test_a_function_is_slower_by_more_than_its_callee_has_lost(self):
        self.assertEqual(self.compare({**OLD, "main;check": 5000, "main;check;lex": 700}, 1)["check"], "slower")

    def test_what_may_have_moved_is_still_named(self):
        self.assertEqual(self.compare({**OLD, "main;check": 4600, "main;check;lex": 400}, 0)["check"], "unclear")
        self.assertIn("The time that check gained", self.notes)
        self.assertRegex(self.stint("compare", "old", "new").stdout, r"\ncheck .* unclear\n")

    def test_a_function_that_gave_a_little_time_stays_in_the_table(self):
        self.compare({**OLD, "main;emit": 2800, "main;twin": 150}, 0)
        self.assertRegex(self.stint("compare", "old", "new").stdout, r"\nemit .*\n")

    def test_a_renamed_function_that_is_slower_fails_the_total(self):
        self.compare({"main;search": 7000}, 1, {"main;scan": 6000})
        self.assertRegex(self.headline, "^The total got 1[67]% slower")

    def test_addresses_match_by_the_layout_of_their_files(self):
        def compare(new_file, new_layout, new, status):
            for side, file, layout, times in ("old", "old", "aaaaaa", (4000, 2000)), ("new", new_file, new_layout, new):
                for run in range(8):
                    stacks = {f"start;{file}+{address}": time + run for address, time in zip(("0x10", "0x90"), times)}
                    document = json.loads(sampled({"main": {"on_cpu": stacks}}, run=f"{side}{run}"))
                    for path in document["paths"][1:]:
                        path.update(file=f"/bin/{file}", full_name=path["name"].replace(file, layout))
                    self.write(f"{side}/{run}.json", json.dumps(document))
            return self.verdicts(status=status)

        self.assertEqual(compare("new", "aaaaaa", (5000, 1000), 1), {"old+0x10": "slower", "old+0x90": "faster"})
        self.assertEqual(sorted(compare("old", "bbbbbb", (2000, 4000), 0).values()), ["added"] * 2 + ["removed"] * 2)


class Chance(Planted):
    def test_a_function_without_samples_is_a_measured_zero(self):
        self.draw(20, lambda run: {"main": 10 + run / 100}, lambda run: {"main": 10 + run / 100, "main;copy": int(run % 5 == 0)})
        for sides, side in (("old", "new"), "old"), (("new", "old"), "new"):
            self.assertEqual(self.verdicts(status=0, sides=sides)["copy"], "unclear")
            self.assertEqual((self.figures["copy"][side], self.figures["copy"]["runs"]), (0, [20, 20]))
            self.assertNotIn("copy", self.headline)

    def test_a_filter_keeps_the_runs_without_a_sample(self):
        self.draw(20, *[lambda run: {"main": 10, "main;copy": 2 * (run % 4 == 0)}] * 2)
        self.verdicts("--filter", "copy", status=None)
        self.assertAlmostEqual(self.figures["copy"]["old"], 0.5e6)

    def test_a_few_samples_that_agree_prove_nothing(self):
        self.draw(4, lambda run: {"main;work": 50, "main;copy": 1}, lambda run: {"main;work": 50, "main;copy": 2})
        self.assertEqual(self.verdicts("--threshold", "3%", status=0)["copy"], "unclear")

    def test_one_program_against_itself(self):
        generator = random.Random(3)
        shares = {"main;deflate": 50, "main;deflate;match": 30, "main;crc": 8, **{f"main;small{i}": 1 for i in range(12)}}
        for _ in range(20):
            self.draw(10, *[lambda run: Counter(generator.choices(list(shares), list(shares.values()), k=15))] * 2)
            self.assertLessEqual(set(self.verdicts(status=0).values()), {"unclear", "same"})
            self.assertRegex(self.headline, r"^Nothing (got|was shown to be) slower\.$")

    def test_time_in_no_function_gets_no_verdict(self):
        waits = [{"(not sampled)": time, "(waiting for a CPU)": time} for time in (10, 700)]
        verdicts = self.compare({**OLD, "(not sampled)": 300}, 0, {**OLD, "(not sampled)": 110}, waits=waits)
        self.assertEqual((verdicts["(not sampled)"], verdicts["(waiting for a CPU)"]), ("unclear", "unclear"))
        self.assertEqual(self.headline, "Nothing got slower.")
        self.compare({"main": 1000, "(not sampled)": 900}, 1, {"main": 1000, "(not sampled)": 100})
        self.assertRegex(self.headline, "^The total got")

    def test_a_tiny_change_does_not_take_the_headline(self):
        self.assertEqual(self.compare({**OLD, "main;log": 20}, 0, {**OLD, "main;log": 150})["log"], "faster")
        self.assertEqual(self.headline, "Nothing got slower.")

    def test_a_new_wait_is_shown(self):
        self.assertEqual(self.compare(OLD, 0, waits=({}, {"main;usleep;(sleep)": 3000}))["(sleep)"], "slower")
        self.assertRegex(self.stint("compare", "old", "new").stdout, r"(?s)^The off_cpu of \(sleep\).*\n\(sleep\) +off_cpu")


class Saved(Planted):
    def test_the_function_is_named_whatever_called_it(self):
        verdicts = self.compare({**OLD, "main;parse;lex": 2300, "main;check;lex": 1150}, 1)
        self.assertEqual(verdicts, {"lex": "slower", "check": "same", "emit": "same"})
        self.assertRegex(self.headline, r"^lex .*1[45]")

    def test_a_function_that_looks_twice_as_slow_does_not_pass(self):
        old, new = [11, 24, 15, 15, 13, 11, 12, 16], [20, 41, 23, 36, 37, 39, 39, 39]
        others = {f"main;other{i}": 30 for i in range(40)}
        self.draw(8, lambda run: {**others, "main;intern": old[run] * 2}, lambda run: {**others, "main;intern": new[run] * 2})
        self.assertEqual(self.verdicts(status=3)["intern"], "unclear")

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
#include <unistd.h>
static volatile unsigned long sink;
#define SPIN(name, ms) __attribute__((noinline)) void name(void) { \\
    for (clock_t end = clock() + ms * 1000; clock() < end;) for (int i = 0; i < 200000; i++) sink += i; }
SPIN(steady, 30) SPIN(changed, MS)
int main(void) { steady(); changed(); if (NAP) usleep(NAP); }
"""


@needs_plain_build
@not_emulated("qemu-user has its own threads and stacks")
class Paired(Case):
    def test_two_programs_that_know_nothing_of_stint(self):
        for side, time in ("old", 30), ("new", 120):
            self.execute("gcc", "-O1", f"-DMS={time}", "-DNAP=0", self.write("a.c", PROGRAM), "-o", side)
        done = self.stint("compare", "--run", "--sample", "-r", "10", "--threshold", "40%", "--format", "json", "./old", "./new", status=1)
        verdicts = {row["name"]: row["verdict"] for row in json.loads(done.stdout)["rows"] if row["metric"] == "on_cpu"}
        self.assertEqual(verdicts["changed"], "slower")
        self.assertNotEqual(verdicts["steady"], "slower")

    def test_a_stripped_file_under_another_name_with_a_new_wait(self):
        for side, nap in ("old", 1), ("new", 600000):
            self.execute("gcc", "-O1", "-s", "-DMS=10", f"-DNAP={nap}", self.write("a.c", PROGRAM), "-o", side)
        done = self.stint("compare", "--run", "--sample", "-r", "6", "--threshold", "40%", "--format", "json", "./old", "./new", status=None)
        rows = json.loads(done.stdout)["rows"]
        unnamed = [row for row in rows if row["name"].startswith(("old+", "new+"))]
        self.assertTrue(any(row["old"] and row["new"] for row in unnamed), rows)
        self.assertEqual({row["name"][:3] for row in unnamed if row["old"] and row["new"]}, {"old"})
        self.assertGreater(next(row["new"] for row in rows if row["name"] == "(sleep)"), 3e8)
