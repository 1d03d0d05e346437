"""Speedups with intervals and verdicts, baselines of several labels, and weak scaling."""

import json
import random

from harness import Case
from planted import MS, Profile


def add_runs(profile, chance, milliseconds, runs=10, noise=0.01, name="solve", **labels):
    for run in range(runs):
        profile.zone(name, [round(milliseconds * MS * chance.lognormvariate(0, noise))],
                     run=f"{labels}.{run}", **labels)


class Variants(Case):
    def report(self, profile, *options):
        return self.rows("report", self.write("p.json", profile.text()), *options)

    def cells(self, times, runs=1):
        profile = Profile()
        for labels, time in times:
            add_runs(profile, random.Random(1), time, runs, noise=0, **labels)
        return profile

    def test_verdicts_are_those_of_compare(self):
        chance, profile = random.Random(1), Profile()
        for compiler, time in ("gcc", 100), ("clang", 80), ("icx", 100), ("tcc", 300), ("pcc", 105):
            add_runs(profile, chance, time, cc=compiler)
        rows = {row["cc"]: row for row in self.report(profile, "--speedup", "cc=gcc")}
        self.assertEqual({name: row["verdict"] for name, row in rows.items()},
                         {"gcc": "baseline", "clang": "faster", "icx": "same", "tcc": "slower", "pcc": "unclear"})
        for name in "gcc", "clang":
            document = json.loads(profile.text())
            document["series"] = [series for series in document["series"] if series["labels"]["cc"] == name]
            document["runs"] = [run for run in document["runs"] if name in run["id"]]
            self.write(f"{name}.json", json.dumps(document))
        change = self.rows("compare", "gcc.json", "clang.json", "--merge", "cc")[0]
        self.assertAlmostEqual(float(rows["clang"]["speedup.low"]), 1 / (1 + float(change["high"])))
        self.assertAlmostEqual(float(rows["clang"]["speedup.high"]), 1 / (1 + float(change["low"])))

    def test_intervals_cover_and_many_rows_give_no_false_verdict(self):
        chance, profile = random.Random(2), Profile()
        for zone in range(400):
            for build, time in ("a", 100), ("b", 105):
                add_runs(profile, chance, time, runs=8, noise=0.1, name=f"zone{zone}", build=build)
        rows = [row for row in self.report(profile, "--speedup", "build") if row["build"] == "b"]
        covered = sum(float(row["speedup.low"]) <= 1 / 1.05 <= float(row["speedup.high"]) for row in rows)
        self.assertTrue(368 <= covered <= 394, covered)
        self.assertGreater(sum(float(row["speedup.high"]) < 1 / 1.05 for row in rows), 2)
        self.assertEqual({row["verdict"] for row in rows} - {"unclear", "same"}, set())

    def test_one_run_has_no_interval(self):
        row = self.report(self.cells([({"cc": "a"}, 100), ({"cc": "b"}, 50)]), "--speedup", "cc")[1]
        self.assertEqual([row[key] for key in ("speedup", "speedup.low", "verdict")], ["2", "", ""])

    def test_figures_one_printed_step_apart_are_unclear(self):
        for run in range(5):
            for build, time in ("a", 3), ("b", 4), ("c", 9):
                self.write(f"{build}/{run}.log", f"solve {time}ms\n")
        rows = self.rows("scan", "{build}/*.log", "--speedup", "build")
        self.assertEqual([row["verdict"] for row in rows], ["baseline", "unclear", "slower"])

    def test_speedup_over_the_sequential_build(self):
        parallel = [({"build": "omp", "threads": threads}, 120 / threads) for threads in (1, 2, 4)]
        for serial, options in (({"threads": 1}, ["build=seq,threads=1", "threads=1,build=seq", "threads,build=seq"]),
                                ({}, ["threads,build=seq"])):
            for option in options:
                rows = self.report(self.cells([*parallel, ({"build": "seq", **serial}, 90)]), "--speedup", option)
                self.assertEqual([(row["speedup"], row["efficiency"]) for row in rows],
                                 [("0.75", "0.75"), ("1.5", "0.75"), ("3", "0.75"), ("1", "1")], option)
        for option, words in [("build=seq,threads=4", "no row has build=seq and threads=4"), ("threads,", "LABEL"),
                              ("build=seq,threads", "without a value first"), ("threads,threads=1", "twice"),
                              ("threads,mode=x", "no label 'mode'")]:
            self.assertIn(words, self.stint("report", "p.json", "--speedup", option, status=2).stderr)

    def test_a_value_may_have_commas(self):
        profile = self.cells([({"flags": "-O1"}, 100), ({"flags": "-O2,-march=x,y"}, 50)])
        self.assertEqual(self.report(profile, "--speedup", "flags=-O2,-march=x,y")[0]["speedup"], "0.5")

    def test_weak_scaling(self):
        profile = self.cells([({"np": ranks, "n": 120 * ranks}, time) for ranks, time in ((1, 100), (4, 100), (8, 125))])
        rows = self.report(profile, "--speedup", "np", "--weak", "--digits", "3")
        self.assertEqual([(row["efficiency"], row["speedup"], row["serial_fraction"]) for row in rows],
                         [("1.00", "1.00", ""), ("1.00", "4.00", "0"), ("0.800", "6.40", "0.229")])
        self.assertIn("Give --weak if the work grows with np", self.stint("report", "p.json", "--speedup", "np").stdout)
        self.assertIn("needs --speedup", self.stint("report", "p.json", "--weak", status=2).stderr)

    def test_a_rounded_size_follows_the_ranks(self):
        profile = self.cells([({"np": ranks, "n": n}, time) for ranks, n, time in ((1, 2, 100), (2, 3, 125), (4, 3, 200))])
        rows = self.report(profile, "--speedup", "np", "--weak", "--digits", "3")
        self.assertEqual([row["efficiency"] for row in rows], ["1.00", "0.800", "0.500"])

    def test_a_serial_fraction_out_of_range_is_explained(self):
        self.report(self.cells([({"threads": threads}, time) for threads, time in ((1, 100), (2, 40), (4, 25), (8, 150))]))
        text = self.stint("report", "p.json", "--speedup", "threads").stdout
        self.assertRegex(text, r"-20.0% +superlinear\n4 .* 0.0%\n8 .*157.1% +no gain\n")
        self.assertRegex(text, r"below 0 means a superlinear.*\n.*above 1 means that raising threads")
        self.assertNotIn("serial", self.stint("report", "p.json", "--speedup", "threads", "--stats", "sum").stdout)

    def test_commands_have_verdicts(self):
        chance = random.Random(3)
        self.write("h.json", json.dumps({"results": [
            {"command": name, "times": [time * chance.gauss(1, 0.002) for _ in range(10)]}
            for name, time in (("a", 1), ("b", 2), ("c", 1.003), ("d", 1.01))]}))
        text = self.stint("report", "h.json").stdout
        self.assertIn("'b' took 2.00 times as long as 'a'. That is slower (95% interval: ", text)
        self.assertRegex(text, r"'c' took .* That is the same .*\n'd' took .* That may be chance")
        self.assertEqual([row["verdict"] for row in self.rows("report", "h.json", "--reference", "b")],
                         ["faster", "baseline", "faster", "faster"])

    def test_a_sweep_and_its_saved_file_agree(self):
        options = "--speedup", "t=0.001", "--metric", "time"
        live = self.rows("sweep", "-r", "4", "--param", "t=0.001,0.05", "-o", "s.json", *options, "sleep {t}")
        self.assertLess(float(live[1]["speedup.low"]), float(live[1]["speedup.high"]))
        self.assertEqual(self.rows("report", "s.json", *options), live)
