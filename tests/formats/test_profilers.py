"""Folded stacks, perf script and perf stat."""

import random
from collections import Counter

from scanning import FormatCase


def random_stacks(seed):
    generator, stacks = random.Random(seed), Counter()
    for _ in range(300):
        frames = generator.choices(["f", "add", "a<b, c>::operator()(int) const", "7z"], k=generator.randint(1, 5))
        stacks[("my app", *frames)] += generator.randint(1, 1000)
    return stacks


def expected_tree(stacks):
    sums = Counter()
    for stack, weight in stacks.items():
        for depth in range(len(stack)):
            sums[stack[: depth + 1]] += weight
    return {";".join(path): (total, stacks[path]) for path, total in sums.items()}


class Folded(FormatCase):
    def tree(self, text, *options, **rest):
        return self.scan(text, *options, **{"metric": "weight", "stats": "sum,self", **rest})

    def test_a_weight_may_end_in_a_point(self):
        self.assertEqual(self.tree("a;b 6.\na;c 4\n"), self.tree("a;b 6\na;c 4\n"))

    def test_random_stacks(self):
        stacks = random_stacks(1)
        text = "".join(f"{';'.join(stack)} {weight}\n" for stack, weight in stacks.items())
        self.assertEqual(self.tree(text), expected_tree(stacks))

    def test_an_export_reads_back(self):
        events = '[{"ph":"X","name":"a;b","ts":0,"dur":9000},{"ph":"X","name":"step 2","ts":1,"dur":2000}]'
        self.write("trace.json", events)
        self.stint("scan", "trace.json", "-o", "out.folded")
        table = self.tree(None, "--input-unit", "ns", name="out.folded", metric="time")
        self.assertEqual(table, {r"a\;b": (9, 7), r"a\;b;step_2": (2, 2)})

    def test_a_differential_file_has_two_sides(self):
        self.assertEqual(
            self.tree("main;f 1 5\nmain 2 7\n", labels=("side",)),
            {("old", "main"): (3, 2), ("old", "main;f"): (1, 1), ("new", "main"): (12, 7), ("new", "main;f"): (5, 5)},
        )

    def test_a_bad_line_is_reported(self):
        self.assertEqual(self.tree("title\n" + "a;b 1\n" * 3 + "a;b\n", warns=":1: 2 lines")["a"], (3, 0))

    def test_a_title_that_ends_in_a_number_is_pointed_out(self):
        self.assertEqual(self.tree("Results of run 3\na;b 1\n", warns="title.*Results of run 3")["a"], (1, 0))
        self.assertIn("load the mesh", self.tree("load the mesh 3\nload the mesh;read 1\n"))

    def test_an_access_log_is_not_taken(self):
        for line in "10.0.0.7 GET / Agent/5.0+(like;+bot) 200 283\n", "GET /a;v=b 200 0 1405 283\n":
            self.assertIn("not recognised", self.refusal(line * 3))

    def test_pairs_and_tables_with_semicolons_are_not_taken(self):
        table = "name;value;note\nstep;12;try 1\nstep;14;try 2\n"
        for text in "step;12 ms\nstep;14 ms\n", "step; 12\nstep; 14\n", table:
            self.assertEqual(self.scan(text, "--input-unit", "ms"), {"step": (2, 26)})


class PerfScript(FormatCase):
    def test_random_call_chains(self):
        stacks = random_stacks(2)
        text = "# ========\n# cmdline : perf record\n#\n" + "".join(
            f"my app 12/13 [001]  2954.140205: {weight} cycles:uP: \n"
            + "".join(f"\t    1146 {frame}+0x1d (/bin/app (deleted))\n  app.c:12\n" for frame in stack[:0:-1])
            + "\n"
            for stack, weight in stacks.items()
        )
        self.assertEqual(self.scan(text.rstrip(), metric="cycles:u", stats="sum,self"), expected_tree(stacks))

    def test_one_frame_on_each_line_and_clocks_as_times(self):
        text = (
            "     dd 20166  2955.926184:   10000000 cpu-clock:ppp:      5606f6be313a dot+0x11 (/tmp/dd)\n"
            "     dd 20166  2955.926185: PERF_RECORD_EXIT(20166:20166):(1:1)\n"
            "     dd 20166  2955.958082:    5000000 cpu-clock:ppp:      7f06f6be3146 [unknown] (/lib/libz.so.1)\n"
            "     dd 20166  2955.958083:          7 page-faults:      5606f6be313a dot+0x11 (/tmp/dd)\n"
        )
        self.assertEqual(
            self.scan(text, metric="cpu-clock", stats="sum"), {"dd": (15,), "dd;dot": (10,), "dd;[libz.so.1]": (5,)}
        )
        self.assertEqual(self.scan(text, metric="page-faults", stats="sum"), {"dd": (7,), "dd;dot": (7,)})

    def test_with_no_period_samples_are_counted(self):
        text = "java 19983 cycles:\nffffffff8103d0ca write_msr ([kernel.kallsyms])\n\n" * 2
        self.assertEqual(self.scan(text, metric="cycles samples", stats="sum"), {"java": (2,), "java;write_msr": (2,)})

    def test_binary_data_names_the_command_that_converts_it(self):
        self.assertIn("perf script -i", self.refusal("PERFILE2h\0\0\0\0\0\0\0"))
        self.write("logs/perf.data", "PERFILE2h\0\0\0\0\0\0\0")
        self.write("logs/run.log", "step 2 ms\n")
        self.assertEqual(self.scan(None, name="logs", warns="left out.*perf script"), {"step": (1, 2)})


class PerfStat(FormatCase):
    REPORT = (
        "solver's own 12 lines\n\n Performance counter stats for './solver -n '3'' (5 runs):\n\n"
        "          1_500^25 msec task-clock          #    0^999 CPUs utilized     ( +-  0^95% )\n"
        "     2_000_000_001      cycles:u            #    4^000 GHz\n"
        "             1_234      page-faults\n"
        "                                            #    0^31  stalled cycles per insn\n"
        "   <not supported>      branches\n\n"
        "             1^501 +- 0^007 seconds time elapsed  ( +-  2^53% )\n\n"
        "       1^250000000 seconds user\n       0^250000000 seconds sys\n\n12 more lines\n"
    )

    def values(self, text):
        self.write("input.log", text)
        rows = self.rows("scan", "input.log", "--unit", "ms", "--stats", "mean")
        return {(row["name"], row.get("part", ""), row["metric"]): float(row["mean"]) for row in rows}

    def test_any_locale(self):
        figures = {"time": 1501, "user": 1250, "system": 250}
        figures |= {"task-clock": 1500.25, "cycles:u": 2000000001, "page-faults": 1234}
        for group, mark in ("", "."), (",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("\xa0", ","), ("’", "."):
            values = self.values(self.REPORT.replace("_", group).replace("^", mark))
            self.assertEqual(values, {("./solver -n '3'", "", name): value for name, value in figures.items()})

    def test_the_clock_in_each_version(self):
        for line in "1500.250000 task-clock (msec)", "1500,250000 task-clock", "1,500,250,000 task-clock":
            values = self.values(f" Performance counter stats for 'x':\n\n   {line}  # 1 CPUs utilized\n")
            self.assertEqual(values, {("x", "", "task-clock"): 1500.25})

    def test_cpus_and_cores_stay_apart(self):
        text = " Performance counter stats for 'system wide':\nCPU1    19   cs\nS0-D0-C0    2    44   cs\n"
        self.assertEqual(self.values(text), {("system wide", "CPU1", "cs"): 19, ("system wide", "S0-D0-C0", "cs"): 44})

    def test_each_report_is_a_run(self):
        text = self.REPORT.replace("_", ",").replace("^", ".")
        self.assertEqual(self.scan(text * 3, stats="count,wall"), {"./solver -n '3'": (3, 1501)})

    def test_separated_values(self):
        text = "# started on Sat\n\n97.33,msec,task-clock,97331467,100.00,0.384,CPUs utilized\n"
        text += "<not supported>,,cycles,0,100.00,,\n28,,cs,1.20%,97331467,100.00,287.677,/sec\n"
        for report in text, text.replace(",", ";").replace(".", ","), "Run 3, 2 threads\n" + text, text.replace("\n", "  \n  "):
            self.assertEqual(self.values(report), {("run", "", "task-clock"): 97.33, ("run", "", "cs"): 28})

    def test_separated_values_of_each_cpu(self):
        for part, cells in ("CPU1", "CPU1"), ("S0-D0-C1", "S0-D0-C1,2"):
            self.assertEqual(self.values(f"{cells},28,,cs,97331467,100.00,287.677,/sec\n"), {("run", part, "cs"): 28})

    def test_scaled_counters_are_called_estimates(self):
        self.scan(" Performance counter stats for 'x':\n  12  cycles  (50,10%)\n", warns="estimates")
